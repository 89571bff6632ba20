//! Ticks all creatures, in one loop for each class and physics priority.
//!
//! The engine's own tick costs a callback and several queries for each node. So a node takes that
//! only once, and then joins a group. It leaves as it is disabled or taken out of the tree, and is
//! passed over while it is paused.

use super::monitors::Stage;
use super::physics;
use super::ticking::is_editor;
use godot::classes::Engine;
use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::notify::{Node3DNotification, NodeNotification};
use godot::obj::{Bounds, WithBaseField, bounds};
use godot::prelude::*;
use skitter_motion::base::prefetch::prefetch_bytes;
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

/// The engine does not say when a priority or an array changes. So in each tick this many members
/// are audited: they look for such changes.
const AUDITS_PER_TICK: usize = 16;
/// How many members ahead their memory is loaded.
const PREFETCH_DISTANCE: usize = 2;

/// What is the same for every node in one tick.
#[derive(Clone, Copy)]
pub struct Tick {
    /// Seconds.
    pub delta: f32,
    /// The physics frame, if drawn frames are interpolated toward it.
    pub frame: Option<u64>,
    /// Whether the node should look for changes that it is not told of.
    pub is_audit: bool,
    /// False if a script has asked for it.
    pub is_automatic: bool,
    /// It differs from that of any earlier physics tick or drawn frame.
    pub serial: u64,
}

impl Tick {
    /// The engine's physics tick, for a node that is in the tree.
    fn automatic(node: &Node) -> Self {
        let delta = node.get_physics_process_delta_time() as f32;
        Self { is_automatic: true, ..Self::manual(node, delta) }
    }

    /// One that a script has asked of such a node.
    pub fn manual(node: &Node, delta: f32) -> Self {
        let engine = Engine::singleton();
        let physics_frame = engine.get_physics_frames();
        let is_interpolated =
            node.get_tree().is_physics_interpolation_enabled() && engine.is_in_physics_frame();
        Self {
            delta,
            frame: is_interpolated.then_some(physics_frame),
            is_audit: true,
            is_automatic: false,
            serial: physics_frame + engine.get_process_frames(),
        }
    }
}

/// Addresses and sizes. They are only ever hints to the cache, so they may dangle.
pub type Footprint = arrayvec::ArrayVec<(usize, usize), 16>;

/// A node that is ticked in a group.
pub trait Ticked:
    WithBaseField<Base = Node3D> + Inherits<Node> + Bounds<Declarer = bounds::DeclUser>
{
    /// The monitor that its time counts toward.
    const STAGE: Stage;

    /// Advances, and defers any signals.
    fn tick(&mut self, tick: &Tick);

    /// The memory that a tick reads.
    fn footprint(&self) -> Footprint;

    /// Its place in a group.
    fn seat(&mut self) -> &mut Seat<Self>;

    /// Passes a notification on. `is_automatic` is false in manual mode.
    fn keep_time(&mut self, what: Node3DNotification, is_automatic: bool) {
        use Node3DNotification as N;
        match what {
            N::INTERNAL_PHYSICS_PROCESS => {
                let _timer = Self::STAGE.time();
                let node = self.base().clone();
                self.tick(&Tick::automatic(&node));
                // At the default priority, the order of the tree decides.
                if godot::sys::is_main_thread()
                    && node.is_instance_valid()
                    && node.is_physics_processing_internal()
                    && node.is_inside_tree()
                    && node.get_physics_process_priority() != 0
                {
                    TickGroup::join(self);
                }
            }
            N::ENTER_TREE | N::EXIT_TREE | N::DISABLED => self.restart(is_automatic),
            N::PAUSED | N::UNPAUSED => self.seat().set_paused(what == N::PAUSED),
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
pub struct Seat<T: Ticked> {
    membership: Option<Membership<T>>,
}

struct Membership<T: Ticked> {
    group: Rc<TickGroup<T>>,
    /// Its index among the group's members, which the group keeps up to date.
    slot: Rc<Cell<usize>>,
}

impl<T: Ticked> Default for Seat<T> {
    fn default() -> Self {
        Self { membership: None }
    }
}

impl<T: Ticked> Seat<T> {
    fn set_paused(&self, is_paused: bool) {
        if let Some(Membership { group, slot }) = &self.membership
            && let Some(member) = &mut group.members.borrow_mut()[slot.get()]
        {
            member.is_paused = is_paused;
        }
    }

    fn leave(&mut self) {
        let Some(Membership { group, slot }) = self.membership.take() else { return };
        group.members.borrow_mut()[slot.get()] = None;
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
    slot: Rc<Cell<usize>>,
    footprint: Footprint,
    /// The physics frame in which it joined, and so has been ticked already.
    joined_frame: u64,
    is_paused: bool,
}

/// The nodes of one class and one physics priority.
struct TickGroup<T: Ticked> {
    priority: i32,
    /// In the order of joining. One may leave in the middle of a tick, so it leaves a gap.
    members: RefCell<Vec<Option<Member<T>>>>,
    has_gaps: Cell<bool>,
    /// The index of the first member to audit in the next tick.
    next_audit: Cell<usize>,
}

/// A [`TickGroup`] of any class.
trait AnyGroup: Any {
    /// Ticks its members, and returns whether it has any.
    fn run(&self, tick: Tick) -> bool;
    /// Hands its members' ticks back to the engine.
    fn disband(&self);
}

thread_local! {
    static GROUPS: RefCell<Vec<Rc<dyn AnyGroup>>> = const { RefCell::new(Vec::new()) };
}

impl<T: Ticked> TickGroup<T> {
    /// Takes over the ticks of `node` from the engine.
    fn join(node: &mut T) {
        let priority = node.base().get_physics_process_priority();
        let known = Self::find(priority);
        let Some(group) = known.or_else(|| Self::start(&node.base(), priority)) else { return };
        let slot = Rc::new(Cell::new(group.members.borrow().len()));
        let member = Member {
            node: node.to_gd(),
            slot: slot.clone(),
            footprint: node.footprint(),
            joined_frame: Engine::singleton().get_physics_frames(),
            is_paused: !node.base().can_process(),
        };

        node.seat().leave();
        group.members.borrow_mut().push(Some(member));
        node.seat().membership = Some(Membership { group, slot });
        node.base_mut().set_physics_process_internal(false);
    }

    /// The group of this class and priority, if there is one.
    fn find(priority: i32) -> Option<Rc<Self>> {
        let downcast =
            |group: &Rc<dyn AnyGroup>| (group.clone() as Rc<dyn Any>).downcast::<Self>().ok();
        GROUPS.with_borrow(|groups| {
            groups.iter().filter_map(downcast).find(|group| group.priority == priority)
        })
    }

    /// Makes an empty group, and the node that ticks it.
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

impl<T: Ticked> AnyGroup for TickGroup<T> {
    fn run(&self, tick: Tick) -> bool {
        let _timer = T::STAGE.time();
        let _shared = physics::share_surfaces();
        if self.has_gaps.take() {
            let mut members = self.members.borrow_mut();
            members.retain(Option::is_some);
            for (index, member) in members.iter().flatten().enumerate() {
                member.slot.set(index);
            }
        }
        let count = self.members.borrow().len();
        let frame = Engine::singleton().get_physics_frames();
        let first_audit = self.next_audit.get() % count.max(1);
        self.next_audit.set((first_audit + AUDITS_PER_TICK) % count.max(1));
        for index in 0..count {
            let members = self.members.borrow();
            if let Some(Some(upcoming)) = members.get(index + PREFETCH_DISTANCE)
                && !upcoming.is_paused
            {
                for &(address, size) in upcoming.footprint.iter() {
                    prefetch_bytes(std::ptr::without_provenance(address), size);
                }
            }
            let is_due = |member: &&Member<T>| member.joined_frame != frame && !member.is_paused;
            let member = members[index].as_ref().filter(is_due);
            let Some(member) = member else { continue };
            let mut node = member.node.clone();
            // The node may leave the group as it is ticked.
            drop(members);
            let unwrapped_index = if index < first_audit { index + count } else { index };
            let is_audit = unwrapped_index - first_audit < AUDITS_PER_TICK;
            let mut node = node.bind_mut();
            node.tick(&Tick { is_audit, ..tick });
            if !is_audit {
                continue;
            }
            if let Some(member) = &mut self.members.borrow_mut()[index] {
                member.footprint = node.footprint();
            }
            if node.seat().membership.is_some()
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
        for mut member in members {
            member.node.bind_mut().restart(true);
        }
    }
}

/// A hidden child of the root, which the engine ticks for a whole group.
#[derive(GodotClass)]
#[class(no_init, internal, base = Node)]
struct SkitterTicker {
    group: Option<Rc<dyn AnyGroup>>,
    base: Base<Node>,
}

#[godot_api]
impl INode for SkitterTicker {
    fn on_notification(&mut self, what: NodeNotification) {
        let Some(group) = self.group.clone() else { return };
        let is_over = match what {
            NodeNotification::INTERNAL_PHYSICS_PROCESS => {
                let node = self.base_mut();
                !group.run(Tick::automatic(&node))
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
