//! Counts the library's calls into the engine, for the benchmark.
//!
//! Only an export that names the second entry point pays for it. A call is one to a method of an
//! engine object, or the look-up of an object by its id.

use godot::sys::{GDExtensionInterfaceFunctionPtr as Function, GDExtensionInterfaceGetProcAddress};
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

type Pointer = *mut c_void;

static ENGINE: OnceLock<GDExtensionInterfaceGetProcAddress> = OnceLock::new();
static CALLS: AtomicU64 = AtomicU64::new(0);

/// The number of calls so far, or `None` unless they are being counted.
pub fn calls() -> Option<u64> {
    ENGINE.get().map(|_| CALLS.load(Relaxed))
}

/// Stands in for the engine's `get_proc_address`.
pub fn counting(engine: GDExtensionInterfaceGetProcAddress) -> GDExtensionInterfaceGetProcAddress {
    ENGINE.get_or_init(|| engine);
    Some(look_up)
}

/// A function with this signature that counts, and then calls `$real`.
macro_rules! counted {
    ($real:expr, ($($argument:ident: $kind:ty),*) -> $result:ty) => {{
        type Signature = unsafe extern "C" fn($($kind),*) -> $result;
        static REAL: OnceLock<Signature> = OnceLock::new();
        unsafe extern "C" fn wrapper($($argument: $kind),*) -> $result {
            CALLS.fetch_add(1, Relaxed);
            // SAFETY: the caller's arguments go on unchanged.
            unsafe { REAL.wait()($($argument),*) }
        }
        // SAFETY: the signature is the one in gdextension_interface.h, with untyped pointers.
        unsafe {
            REAL.get_or_init(|| transmute::<unsafe extern "C" fn(), Signature>($real));
            transmute::<Signature, unsafe extern "C" fn()>(wrapper)
        }
    }};
}

/// Looks up one of the engine's functions, and wraps it if it is one that counts.
unsafe extern "C" fn look_up(name: *const c_char) -> Function {
    // SAFETY: gdext passes a C string, as the engine's own function needs.
    let (real, name) = unsafe { ((*ENGINE.get()?)?(name)?, CStr::from_ptr(name)) };
    Some(match name.to_bytes() {
        b"object_method_bind_ptrcall" => {
            counted!(real, (method: Pointer, object: Pointer, args: Pointer, out: Pointer) -> ())
        }
        b"object_method_bind_call" => counted!(
            real,
            (method: Pointer, object: Pointer, args: Pointer, count: i64, out: Pointer, error: Pointer) -> ()
        ),
        b"object_get_instance_from_id" => counted!(real, (id: u64) -> Pointer),
        _ => real,
    })
}
