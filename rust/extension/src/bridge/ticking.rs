//! When nodes advance, and how they emit signals afterwards.

use crate::bridge::choice::choice;
use crate::bridge::report::Reporter;
use godot::classes::object::ConnectFlags;
use godot::classes::{Engine, ProjectSettings};
use godot::obj::WithBaseField;
use godot::prelude::*;

/// The physics priority of what moves a creature's root. The game moves platforms and calls `drive`
/// first, at 0.
pub const CRAWLER_PRIORITY: i32 = 100;
/// That of gaits, which follow the root.
pub const GAIT_PRIORITY: i32 = 200;
/// That of ragdolls, after all that moves a creature's root.
pub const RAGDOLL_PRIORITY: i32 = 300;

/// When a node advances.
#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum UpdateMode {
    #[default]
    Physics,
    Manual,
}
choice!(UpdateMode);

impl UpdateMode {
    /// For a node under construction, so that its priority is a default that a scene can override.
    pub fn physics_at(priority: i32, base: &Base<Node3D>) -> Self {
        base.to_init_gd().set_physics_process_priority(priority);
        Self::Physics
    }

    /// Starts or stops the node's tick. The internal one is used because a user's
    /// `_physics_process` would replace ours.
    pub fn apply(self, node: &mut Node) {
        node.set_physics_process_internal(self == Self::Physics && !is_editor());
    }
}

/// Sets a node's `update_mode` field from a number, and starts or stops its tick.
macro_rules! change_update_mode {
    ($node:expr, $mode:expr) => {{
        let mode: Option<UpdateMode> =
            $crate::bridge::choice::chosen(&$node.base(), "update_mode", $mode);
        if let Some(mode) = mode {
            $node.update_mode = mode;
            mode.apply(&mut $node.base_mut());
        }
    }};
}
pub(crate) use change_update_mode;

/// Whether this is the editor, and not a running game.
#[inline]
pub fn is_editor() -> bool {
    static IS_EDITOR: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *IS_EDITOR.get_or_init(|| Engine::singleton().is_editor_hint())
}

/// A drawn frame's place between two physics ticks.
#[derive(Clone, Copy)]
pub struct Moment {
    frame: u64,
    fraction: f32,
}

impl Moment {
    /// `None` unless `node` is being drawn with physics interpolation.
    pub fn of(node: &Node) -> Option<Self> {
        if !node.is_physics_interpolated_and_enabled() {
            return None;
        }
        let engine = Engine::singleton();
        let fraction = engine.get_physics_interpolation_fraction() as f32;
        (!engine.is_in_physics_frame())
            .then(|| Self { frame: engine.get_physics_frames(), fraction })
    }

    /// How far the frame being drawn is from the tick before `frame` to that one.
    #[inline]
    pub fn fraction(moment: Option<Self>, frame: Option<u64>) -> f32 {
        moment.filter(|moment| Some(moment.frame) == frame).map_or(1.0, |moment| moment.fraction)
    }
}

/// Whether physics runs on its own thread.
pub fn is_physics_threaded() -> bool {
    ProjectSettings::singleton()
        .get_setting_with_override("physics/3d/run_on_separate_thread")
        .booleanize()
}

/// Whether this is the main thread, which alone can cast rays. Elsewhere, even reading a node's
/// transform has been seen to reset its rotation, in Godot 4.6.
#[inline]
pub fn is_on_main_thread(reporter: &mut Reporter) -> bool {
    let is_main = godot::sys::is_main_thread();
    if !is_main {
        reporter.problem("it cannot run in a sub-thread process group or on another thread, so it does nothing. Set `process_thread_group` on it or above it to Main Thread.");
    }
    is_main
}

/// Whether a method that casts rays can run now.
pub fn can_query(method: &str, node: &Node, reporter: &mut Reporter) -> bool {
    if !is_on_main_thread(reporter) {
        return false;
    }
    let problem = if !node.is_inside_tree() {
        "outside the scene tree. Add the node first."
    } else if !Engine::singleton().is_in_physics_frame() && is_physics_threaded() {
        "outside the physics tick, while physics runs on its own thread. Call it from `_physics_process`."
    } else {
        return true;
    };
    reporter.problem(&format!("`{method}` was called {problem}"));
    false
}

/// Whether `advance` can run now, with this `delta`.
pub fn can_advance(delta: f32, node: &Node, reporter: &mut Reporter) -> bool {
    if delta < 0.0 {
        reporter.problem("`advance` was given a negative time, and did nothing. Pass 0 or more.");
        return false;
    }
    reporter.finite("advance", delta.is_finite()) && can_query("advance", node, reporter)
}

/// The body of an `advance` that has signals. It runs `step` if it can, logs any problem, and emits the
/// signals once the node is no longer borrowed.
pub fn advance_and_emit<T: WithBaseField + Inherits<Node>>(
    mut this: Gd<T>,
    delta: f32,
    reporter_of: impl Fn(&mut T) -> &mut Reporter,
    step: impl FnOnce(&mut T, &Gd<Node>) -> Vec<Emission>,
) {
    let node = this.clone().upcast::<Node>();
    let mut borrowed = this.bind_mut();
    let can_run = can_advance(delta, &node, reporter_of(&mut borrowed));
    let emissions = if can_run { step(&mut borrowed, &node) } else { Vec::new() };
    reporter_of(&mut borrowed).flush(|| node.clone());
    drop(borrowed);
    Emission::emit_all(emissions, node);
}

/// A signal's name and arguments, ready to emit once its node is no longer borrowed.
pub struct Emission(pub StringName, pub Vec<Variant>);

impl Emission {
    /// Emits it from a physics tick. Handlers run when that tick's nodes are done, so they may free
    /// anything.
    pub fn defer(self, node: &mut Object) {
        let Self(name, mut arguments) = self;
        arguments.insert(0, name.to_variant());
        node.call_deferred("emit_signal", &arguments);
    }

    /// Emits them at once, from a method that holds no borrow.
    pub fn emit_all(emissions: Vec<Self>, mut node: Gd<Node>) {
        for Self(name, arguments) in emissions {
            if node.is_instance_valid() {
                node.emit_signal(&name, &arguments);
            }
        }
    }
}

/// Runs `work` when `source` next emits a signal, unless `node` has been freed by then.
pub fn on_next<T: GodotClass + Inherits<Object>>(
    source: &mut Object,
    signal: &str,
    node: &Gd<T>,
    mut work: impl FnMut(Gd<T>) + 'static,
) {
    let this = node.clone();
    let call = node.linked_callable("on_next", move |_| work(this.clone()));
    // gdext warns of every plain closure that has been connected in the editor, as that closes. The
    // warning is about reloading, which this library does not allow, and a bound closure is exempt.
    source.connect_flags(signal, &call.bind(vslice![true]), ConnectFlags::ONE_SHOT);
}

/// Runs `work` at the end of the frame, unless `node` has been freed by then.
pub fn defer<T: GodotClass + Inherits<Object>>(
    node: &Gd<T>,
    mut work: impl FnMut(Gd<T>) + 'static,
) {
    let id = node.instance_id();
    let call = Callable::from_fn("deferred", move |_| {
        if let Ok(node) = Gd::try_from_instance_id(id) {
            work(node);
        }
    });
    call.call_deferred(&[]);
}
