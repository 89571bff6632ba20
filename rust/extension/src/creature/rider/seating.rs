//! Moves a person's node onto a mount, and finds what a rider needs of that mount.

use super::leaving::{Exit, leave};
use super::{BoundRider, NO_PERSON, SkitterRider};
use crate::bridge::convert::{Placement, ToEngine, ToGlam, pose_of};
use crate::bridge::node_ref::{NodeRef, children_of, descendants_of, parent_of, space_between};
use crate::bridge::report::BAD_TRANSFORM;
use crate::bridge::rigs::record_for;
use crate::bridge::skeleton::main_skeleton;
use crate::creature::state::{RiderHeights, SharedState};
use crate::creature::{LegGaitController, WalkerHandle};
use glam::{Affine3A, Vec3};
use godot::classes::{CharacterBody3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::scaled::Space;
use skitter_motion::locomote::crawl::Drive;
use skitter_motion::pose::Fade;
use skitter_motion::solve::Saddle;

/// A rider goes before the first modifier of these classes, which work on top of its pose.
const LATER_MODIFIERS: [&str; 6] =
    ["LookAt", "WeaponAim", "TwoBoneIK", "SkitterFullBodyIK", "SkitterReaction", "SkitterRagdoll"];

/// A creature that is ridden.
#[derive(Clone)]
pub struct MountLink {
    pub controller: Gd<LegGaitController>,
    pub skeleton: Gd<Skeleton3D>,
    /// In the controller's own units.
    saddle: Saddle,
}

/// A mount at the moment that is drawn.
pub(super) struct MountMoment {
    /// What takes its seat from rest to where it is, in its own axes and in metres.
    pub saddle: Transform,
    /// In √(g·h).
    pub pace: f32,
    pub is_airborne: bool,
    /// The height of a roof over its root, in metres.
    pub headroom: Option<f32>,
}

impl MountLink {
    /// `root` is the mount's, and `rider` is a node of the person's.
    pub fn new(root: &Gd<Node3D>, rider: &Node) -> Result<Self, String> {
        let name = root.get_name();
        let no_gait = || {
            format!("the mount \"{name}\" does not walk. Pass the root that Rig Walker has made.")
        };
        let controller =
            children_of::<LegGaitController>(root).into_iter().next().ok_or_else(no_gait)?;
        let is_own = |skeleton: &Gd<Skeleton3D>| {
            WalkerHandle::of(skeleton).and_then(|walker| walker.root()).as_ref() == Some(root)
        };
        let skeleton =
            descendants_of::<Skeleton3D>(root).into_iter().find(is_own).ok_or_else(no_gait)?;
        if rider.get_parent() == Some(skeleton.clone().upcast()) {
            return Err("it cannot ride itself. Choose another creature as its mount.".into());
        }
        let placement = space_between(&skeleton.clone().upcast(), &controller.clone().upcast());
        let saddle =
            Saddle::measure(&record_for(&skeleton), &Space::new(placement.ok_or(BAD_TRANSFORM)?));
        let saddle = saddle.ok_or_else(|| {
            format!("the mount \"{name}\" has no back to sit on. Choose one with a trunk.")
        })?;
        Ok(Self { controller, skeleton, saddle })
    }

    pub fn is_valid(&self) -> bool {
        self.skeleton.is_instance_valid()
            && self.controller.is_instance_valid()
            && self.controller.is_inside_tree()
    }

    /// The mount's global scale.
    pub fn scale(&self) -> Vec3 {
        Vec3::splat(self.controller.get_global_transform().basis.col_b().length())
    }

    /// At rest, in its own axes and in metres.
    pub fn seat(&self) -> Vec3 {
        self.saddle.seat * self.scale()
    }

    /// In metres.
    pub fn half_width(&self) -> f32 {
        self.saddle.half_width * self.scale().x
    }

    /// `skeleton` is the rider's.
    pub(super) fn moment(&self, skeleton: &Node) -> MountMoment {
        let shared_state = self.controller.bind().state.clone();
        let state = shared_state.lock();
        let creature = &state.creature;
        MountMoment {
            saddle: creature.frames.saddle(&creature.build, state.alpha(skeleton)),
            pace: creature.locomotion.pace(&creature.build),
            headroom: state.crawler_link.headroom,
            is_airborne: state.crawler_link.time_to_land.is_some()
                || state.crawler_link.gather.is_some(),
        }
    }

    /// How fast it goes over its ground, in world space.
    pub(super) fn velocity(&self) -> Vec3 {
        match parent_of::<CharacterBody3D>(&self.controller) {
            Some(body) => body.get_velocity().glam().reject_from(body.get_up_direction().glam()),
            None => {
                self.controller.bind().state.lock().creature.locomotion.crawler.walking_velocity()
            }
        }
    }

    /// Where the seat is in the world, with `offset` added.
    pub fn global_seat(&self, offset: Vec3) -> Option<Transform3D> {
        let root = Placement::of(
            Some(self).filter(|it| it.is_valid())?.controller.get_global_transform(),
        )?;
        let shared_state = self.controller.bind().state.clone();
        let state = shared_state.lock();
        let saddle = state.creature.frames.saddle(&state.creature.build, 1.0);
        let pose = root.pose
            * saddle
            * Transform { position: self.seat() + offset, ..Transform::IDENTITY };
        Some(Placement { pose, scale: Vec3::ONE }.affine().engine())
    }
}

/// Until this is dropped, a person who is a creature too does not walk, and the mount minds the rider's head.
pub(super) struct RidingGuard {
    person: Option<SharedState>,
    mount: SharedState,
}

impl RidingGuard {
    pub fn new(skeleton: &Gd<Skeleton3D>, link: &MountLink) -> Self {
        let person = WalkerHandle::of(skeleton).map(|walker| walker.shared_state());
        if let Some(person) = &person {
            let mut person = person.lock();
            person.crawler_link.is_riding = true;
            person.crawler_link.teleported = true;
            person.creature.locomotion.crawler.drive(Drive::default());
        }
        Self { person, mount: link.controller.bind().state.clone() }
    }

    pub fn tell_mount(&self, heights: RiderHeights) {
        self.mount.lock().crawler_link.rider_heights = Some(heights);
    }
}

impl Drop for RidingGuard {
    fn drop(&mut self) {
        self.mount.lock().crawler_link.rider_heights = None;
        if let Some(state) = &self.person {
            state.lock().crawler_link.is_riding = false;
        }
    }
}

pub(super) fn seat(
    person: Option<Gd<Node3D>>,
    mount: Option<Gd<Node3D>>,
) -> Result<Gd<SkitterRider>, String> {
    let in_tree = |node: Option<Gd<Node3D>>| node.filter(|node| node.is_inside_tree());
    let (Some(person), Some(mount)) = (in_tree(person), in_tree(mount)) else {
        return Err(
            "`seat` needs a person and a mount that are in the scene tree. Add both first.".into(),
        );
    };
    let mut skeleton =
        main_skeleton(&person).ok_or("the person has no Skeleton3D. Pass a rigged model.")?;
    // A walker's model may be passed for the walker.
    let mut person = WalkerHandle::of(&skeleton)
        .and_then(|it| it.root())
        .filter(|it| it.is_ancestor_of(&person))
        .unwrap_or(person);
    if person == mount || person.is_ancestor_of(&mount) {
        return Err("the mount is the person, or a part of it. Pass two creatures.".into());
    }
    let link = MountLink::new(&mount, &person)?;
    let (rig, _) = BoundRider::new(skeleton.clone()).parts.ok_or(NO_PERSON)?;
    let before = skeleton.get_global_transform().glam();
    let standing =
        Space::new(before).transform(&Transform { rotation: rig.facing, position: rig.hips });
    let root = Placement::of(link.controller.get_global_transform()).ok_or(BAD_TRANSFORM)?.pose;
    let seated = root * Transform { position: link.seat(), ..Transform::IDENTITY };
    let movement = seated * standing.inverse();
    let movement = Affine3A::from_rotation_translation(movement.rotation, movement.position);

    let mut rider = children_of::<SkitterRider>(&skeleton)
        .into_iter()
        .find(|it| !it.is_queued_for_deletion())
        .unwrap_or_else(|| add_rider(&mut skeleton));
    let old_home = rider.bind().home.clone().filter(|_| !rider.bind().is_leaving);
    let home = old_home.or(person.get_parent());
    let global = movement * person.get_global_transform().glam();
    if person.get_parent() != Some(mount.clone().upcast()) {
        person.reparent(&mount);
    }
    person.set_global_transform(global.engine());
    person.reset_physics_interpolation();

    let path = rider.get_path_to(&mount);
    let mut bound = rider.bind_mut();
    bound.mount = path;
    bound.guard = None;
    bound.guard = Some(RidingGuard::new(&skeleton, &link));
    bound.link = Some(link);
    bound.person = NodeRef::from(person);
    bound.home = home;
    bound.start = pose_of((movement * before).inverse() * before);
    bound.is_leaving = false;
    bound.run_off = None;
    bound.fade = Fade::at(0.0);
    drop(bound);
    Ok(rider)
}

fn add_rider(skeleton: &mut Gd<Skeleton3D>) -> Gd<SkitterRider> {
    let is_later = |child: Gd<Node>| LATER_MODIFIERS.iter().any(|&class| child.is_class(class));
    let place = skeleton.get_children().iter_shared().position(is_later);
    let mut rider = SkitterRider::new_alloc();
    rider.set_name("SkitterRider");
    skeleton.add_child_ex(&rider).force_readable_name(true).done();
    if let Some(place) = place {
        skeleton.move_child(&rider, place as i32);
    }
    rider
}

/// Has the creature at `root` ride the mount at a saved `path`, or none. Returns whether it does.
pub(in crate::creature) fn restore_mount(root: &Gd<Node3D>, path: Option<&str>) -> bool {
    let is_own = |rider: &Gd<SkitterRider>| {
        let walker = rider.bind().skeleton().as_ref().and_then(WalkerHandle::of);
        walker.and_then(|walker| walker.root()).as_ref() == Some(root)
    };
    let mount = path.and_then(|path| NodeRef::find(root, &NodePath::from(path)).get().cloned());
    let rider = match mount {
        Some(mount) => seat(Some(root.clone()), Some(mount)).ok(),
        None => descendants_of::<SkitterRider>(root)
            .into_iter()
            .find(is_own)
            .inspect(|it| leave(it.clone(), Exit::Beside)),
    };
    let Some(mut rider) = rider else { return false };
    let mut rider = rider.bind_mut();
    rider.fade = Fade::default();
    rider.run_off = None;
    !rider.is_leaving
}
