//! Direct skin: poses a creature that nothing else poses or watches, without its `Skeleton3D`.
//!
//! In each frame the engine backs up every bone, recomputes them after a modifier, uploads them and
//! restores them. Here the skeleton's own frame is switched off instead. Our modifiers run on one pose,
//! and its matrices go straight to the renderer. No bone and no stored property is changed.
//!
//! The pass runs after the engine has updated all other skeletons. So it knows of anything that has
//! touched this one in the frame, and can still hand that frame back to the engine.

mod attachments;
mod census;
mod modifier;
mod route;
mod run;
mod skin;

pub use modifier::{DirectModifier, HoldSource, Outcome, Work};

use super::cameras::CutWatch;
use super::shared_skeleton::SharedSkeleton;
use super::ticking::is_editor;
use super::turn::Turn;
use census::Census;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, RenderingServer};
use godot::prelude::*;
use route::{Pass, Route};
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The writer sends this to itself, to run behind the skeletons' deferred updates.
const NOTIFICATION_WRITE: i32 = 9_901;

thread_local! {
    /// Skeletons that have been offered since the last pass.
    static OFFERED: RefCell<Vec<Route>> = const { RefCell::new(Vec::new()) };
    /// Whether the writer is in the tree, or is about to be added.
    static HAS_WRITER: Cell<bool> = const { Cell::new(false) };
}

/// Has the skeleton of this turn drawn directly, whenever it can be.
#[inline]
pub fn offer(turn: &Turn) {
    if !turn.shared().is_offered.get() {
        add_route(turn.shared());
    }
}

#[cold]
fn add_route(shared: &Rc<SharedSkeleton>) {
    if is_editor() || !godot::sys::is_main_thread() {
        return;
    }
    OFFERED.with_borrow_mut(|offered| offered.push(Route::new(shared)));
    if !HAS_WRITER.replace(true) {
        // The root may be busy with its children now.
        Callable::from_fn("add_skin_writer", |_| add_writer()).call_deferred(&[]);
    }
}

fn add_writer() {
    let tree = Engine::singleton().get_main_loop().and_then(|it| it.try_cast::<SceneTree>().ok());
    let Some(mut root) = tree.and_then(|tree| tree.get_root()) else { return };
    let mut writer = SkitterSkinWriter::new_alloc();
    writer.set_name("SkitterSkinWriter");
    writer.set_process_mode(ProcessMode::ALWAYS);
    writer.set_process_priority(i32::MAX);
    writer.set_process_internal(true);
    root.add_child_ex(&writer).internal(InternalMode::BACK).done();
}

/// Lets go of the engine's objects, as the game ends.
pub fn shut_down() {
    OFFERED.take();
}

/// A hidden child of the root, which runs the pass.
#[derive(GodotClass)]
#[class(init, internal, base = Node)]
struct SkitterSkinWriter {
    routes: Vec<Route>,
    census: Census,
    shared: run::Shared,
    cuts: CutWatch,
    /// Whether the last pass left any pose held.
    has_holds: bool,
    base: Base<Node>,
}

#[godot_api]
impl INode for SkitterSkinWriter {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::INTERNAL_PROCESS => {
                self.base_mut().notify_deferred_thread_group(NOTIFICATION_WRITE);
            }
            NodeNotification::Unknown(NOTIFICATION_WRITE) => self.write(),
            NodeNotification::ENTER_TREE => {
                let callable = self.base().callable("show_cut");
                RenderingServer::singleton().connect("frame_pre_draw", &callable);
            }
            NodeNotification::EXIT_TREE => {
                let callable = self.base().callable("show_cut");
                RenderingServer::singleton().disconnect("frame_pre_draw", &callable);
                self.routes.clear();
                OFFERED.take();
                HAS_WRITER.set(false);
            }
            _ => {}
        }
    }
}

#[godot_api]
impl SkitterSkinWriter {
    /// Brings held poses up to date if a camera has jumped. It runs just before the frame is drawn,
    /// since a timer or a tween moves a camera after the pass.
    #[func]
    fn show_cut(&mut self) {
        let node = self.base().clone();
        if self.has_holds && self.cuts.take_cut(&node) {
            for route in &mut self.routes {
                route.refresh(&self.shared);
            }
        }
    }
}

impl SkitterSkinWriter {
    fn write(&mut self) {
        let node = self.base().clone();
        OFFERED.with_borrow_mut(|offered| self.routes.append(offered));
        let mut pass = Pass {
            delta: node.get_process_delta_time() as f32,
            census: &self.census,
            shared: &mut self.shared,
            starts: 0,
            waiting: 0,
            has_holds: false,
        };
        for index in 0..self.routes.len() {
            if let Some(upcoming) = self.routes.get(index + 1) {
                upcoming.prefetch();
            }
            self.routes[index].run(&mut pass);
        }
        let waiting = pass.waiting;
        self.has_holds = pass.has_holds;
        self.routes.retain(Route::is_wanted);
        self.census.advance(&node, waiting);
    }
}
