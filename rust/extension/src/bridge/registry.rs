//! Ticks all creatures, in one loop for each class and physics priority.
//!
//! The engine's own tick costs a callback and several queries for each node. So a node takes that
//! only once, and then joins a group. It leaves whenever the engine would stop ticking it.

use super::monitors::Stage;
use super::physics;
use super::ticking::is_editor;
use godot::classes::Engine;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::{Node3DNotification, NodeNotification};
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;
use skitter_motion::prefetch::prefetch_bytes;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The engine does not say when a priority or an array changes. This many members are asked in a tick.
const AUDITS: usize = 16;
/// How many members ahead their memory is loaded.
const LOOK_AHEAD: usize = 2;

/// What is the same for every node in one tick.
#[derive(Clone, Copy)]
pub struct Tick {
    pub delta: f32,
    /// The physics frame, if drawn frames are interpolated toward it.
    pub frame: Option<u64>,
    /// Whether the node should look for changes that it is not told of.
    pub is_audit: bool,
}

impl Tick {
    /// For one node, which is in the tree.
    pub fn alone(node: &Node, delta: f32) -> Self {
        let engine = node.get_tree().is_physics_interpolation_enabled().then(Engine::singleton);
        let frame = engine.filter(|it| it.is_in_physics_frame()).map(|it| it.get_physics_frames());
        Self { delta, frame, is_audit: true }
    }
}

/// Addresses and sizes. They are only ever hints to the cache, so they may dangle.
pub type Footprint = [(usize, usize); 5];

pub fn footprint_of<T: ?Sized>(value: &T) -> (usize, usize) {
    (std::ptr::from_ref(value).addr(), size_of_val(value))
}

pub trait Ticked:
    WithBaseField<Base = Node3D> + Inherits<Node> + Bounds<Declarer = bounds::DeclUser>
{
    const STAGE: Stage;

    /// Advances, and defers any signals.
    fn tick(&mut self, tick: &Tick);

    /// The memory that a tick reads.
    fn footprint(&self) -> Footprint;

    fn seat(&mut self) -> &mut Seat<Self>;

    /// Passes a notification on. `is_automatic` is false in manual mode.
    fn keep_time(&mut self, what: Node3DNotification, is_automatic: bool) {
        use Node3DNotification as N;
        match what {
            N::INTERNAL_PHYSICS_PROCESS => {
                let (_timer, node) = (Self::STAGE.time(), self.base().clone());
                self.tick(&Tick::alone(&node, node.get_physics_process_delta_time() as f32));
                // At the default priority, the order of the tree decides.
                if godot::sys::is_main_thread()
                    && node.is_instance_valid()
                    && node.is_physics_processing_internal()
                    && node.is_inside_tree()
                    && node.get_physics_process_priority() != 0
                {
                    Group::join(self);
                }
            }
            N::ENTER_TREE | N::EXIT_TREE | N::PAUSED | N::DISABLED => self.restart(is_automatic),
            _ => {}
        }
    }

    /// Hands its ticks back to the engine, or stops them. The internal tick is used because a
    /// user's `_physics_process` would replace ours.
    fn restart(&mut self, is_automatic: bool) {
        self.seat().leave();
        self.base_mut().set_physics_process_internal(is_automatic && !is_editor());
    }
}

/// A node's place in a group.
pub struct Seat<T: Ticked>(Option<(Rc<Group<T>>, InstanceId)>);

impl<T: Ticked> Default for Seat<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Ticked> Seat<T> {
    fn leave(&mut self) {
        let Some((group, id)) = self.0.take() else { return };
        let mut members = group.members.borrow_mut();
        let is_it = |slot: &&mut Option<Member<T>>| {
            slot.as_ref().is_some_and(|it| it.node.instance_id_unchecked() == id)
        };
        members.iter_mut().rev().find(is_it).map(Option::take);
        group.has_gaps.set(true);
    }
}

impl<T: Ticked> Drop for Seat<T> {
    fn drop(&mut self) {
        self.leave();
    }
}

struct Member<T: Ticked> {
    node: Gd<T>,
    footprint: Footprint,
    /// The physics frame in which it joined, and so has been ticked already.
    joined: u64,
}

struct Group<T: Ticked> {
    priority: i32,
    /// In the order of joining. One may leave in the middle of a tick, so it leaves a gap.
    members: RefCell<Vec<Option<Member<T>>>>,
    has_gaps: Cell<bool>,
    next_audit: Cell<usize>,
}

trait Pass: Any {
    /// Returns whether it has any members.
    fn run(&self, tick: Tick) -> bool;
    fn disband(&self);
}

thread_local! {
    static GROUPS: RefCell<Vec<Rc<dyn Pass>>> = const { RefCell::new(Vec::new()) };
}

impl<T: Ticked> Group<T> {
    fn join(node: &mut T) {
        let priority = node.base().get_physics_process_priority();
        let known = GROUPS.with_borrow(|groups| {
            let mut own = groups
                .iter()
                .filter_map(|group| (group.clone() as Rc<dyn Any>).downcast::<Self>().ok());
            own.find(|group| group.priority == priority)
        });
        let Some(group) = known.or_else(|| Self::start(&node.base(), priority)) else { return };
        let member = Member {
            node: node.to_gd(),
            footprint: node.footprint(),
            joined: Engine::singleton().get_physics_frames(),
        };
        let id = member.node.instance_id();
        node.seat().leave();
        group.members.borrow_mut().push(Some(member));
        node.seat().0 = Some((group, id));
        node.base_mut().set_physics_process_internal(false);
    }

    fn start(node: &Node, priority: i32) -> Option<Rc<Self>> {
        let mut root = node.get_tree().get_root()?;
        let group = Rc::new(Self {
            priority,
            members: RefCell::default(),
            has_gaps: false.into(),
            next_audit: 0.into(),
        });
        let mut ticker =
            Gd::from_init_fn(|base| SkitterTicker { group: Some(group.clone()), base });
        ticker.set_name("SkitterTicker");
        ticker.set_process_mode(ProcessMode::ALWAYS);
        ticker.set_physics_process_priority(priority);
        ticker.set_physics_process_internal(true);
        // First among its equals, as a node's own tick comes before its script's.
        root.add_child_ex(&ticker).internal(InternalMode::FRONT).done();
        GROUPS.with_borrow_mut(|groups| groups.push(group.clone()));
        Some(group)
    }
}

impl<T: Ticked> Pass for Group<T> {
    fn run(&self, tick: Tick) -> bool {
        let (_timer, _shared) = (T::STAGE.time(), physics::share_surfaces());
        if self.has_gaps.take() {
            self.members.borrow_mut().retain(Option::is_some);
        }
        let (count, frame) =
            (self.members.borrow().len(), Engine::singleton().get_physics_frames());
        let first =
            self.next_audit.replace((self.next_audit.get() + AUDITS) % count.max(1)) % count.max(1);
        for index in 0..count {
            let members = self.members.borrow();
            for &(address, size) in
                members.get(index + LOOK_AHEAD).into_iter().flatten().flat_map(|it| &it.footprint)
            {
                prefetch_bytes(std::ptr::without_provenance(address), size);
            }
            let Some(member) = members[index].as_ref().filter(|it| it.joined != frame) else {
                continue;
            };
            let mut node = member.node.clone();
            drop(members);
            let is_audit = (if index < first { index + count } else { index }) - first < AUDITS;
            let mut node = node.bind_mut();
            node.tick(&Tick { is_audit, ..tick });
            if is_audit && let Some(member) = &mut self.members.borrow_mut()[index] {
                member.footprint = node.footprint();
            }
            if is_audit
                && node.seat().0.is_some()
                && node.base().get_physics_process_priority() != self.priority
            {
                node.restart(true);
            }
        }
        count > 0
    }

    fn disband(&self) {
        let members: Vec<_> =
            self.members.borrow_mut().iter_mut().filter_map(Option::take).collect();
        members.into_iter().for_each(|mut member| member.node.bind_mut().restart(true));
    }
}

/// A hidden child of the root, which the engine ticks for a whole group.
#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
struct SkitterTicker {
    group: Option<Rc<dyn Pass>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SkitterTicker {
    fn on_notification(&mut self, what: NodeNotification) {
        let Some(group) = self.group.clone() else { return };
        let is_over = match what {
            NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                let node = self.base_mut();
                !group.run(Tick::alone(&node, node.get_physics_process_delta_time() as f32))
            }
            _ => what == NodeNotification::EXIT_TREE,
        };
        if is_over {
            self.group = None;
            GROUPS.with_borrow_mut(|groups| groups.retain(|other| !Rc::ptr_eq(other, &group)));
            group.disband();
            self.base_mut().queue_free();
        }
    }
}
