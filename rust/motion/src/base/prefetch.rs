//! With hundreds of creatures, each one's state has left the cache by the time that its turn comes.
//! Asking for all of it at once overlaps the waits.

/// Bytes.
const CACHE_LINE: usize = 64;

/// Starts loading `value` into the cache. It does nothing on processors other than x86-64.
#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    // A value that starts part of the way into a line may reach into one more.
    let span = size_of_val(value) + CACHE_LINE - align_of_val(value).min(CACHE_LINE);
    prefetch_bytes(std::ptr::from_ref(value).cast(), span);
}

/// The same for `span` bytes at any address, mapped or not.
#[inline]
pub fn prefetch_bytes(start: *const i8, span: usize) {
    for _line in (0..span).step_by(CACHE_LINE).map(|offset| start.wrapping_add(offset)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch cannot fault.
        unsafe {
            std::arch::x86_64::_mm_prefetch(_line, std::arch::x86_64::_MM_HINT_T0);
        }
    }
}

/// The address and the size of a value, for a later [`prefetch_bytes`].
#[inline]
pub fn footprint_of<T: ?Sized>(value: &T) -> (usize, usize) {
    (std::ptr::from_ref(value).addr(), size_of_val(value))
}
