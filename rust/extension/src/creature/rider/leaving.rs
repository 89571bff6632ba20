//! Takes a person off a mount: onto the ground beside it, or in a fall.

use super::run_off::{Footing, RunOff};
use super::seating::MountLink;
use super::{BoundRider, SkitterRider};
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::node_ref::{NodeRef, descendants_of};
use crate::bridge::ticking::GAIT_PRIORITY;
use crate::creature::SurfaceCrawler3D;
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::base::scaled::Space;
use skitter_motion::pose::Fade;

/// Lengths are in the height of the person's hips.
struct Tuning {
    /// How far from a mount's flank a person gets off.
    gap: f32,
    /// The room that is needed beyond that place.
    room: f32,
    /// How far over or under the mount's own ground that of the place may be.
    max_step: f32,
}

const TUNING: Tuning = Tuning { gap: 0.6, room: 0.35, max_step: 0.8 };

/// Where a person goes from the saddle.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    /// To the ground, in a swing.
    Beside,
    /// Nowhere. Something else poses the person from now on.
    InPlace,
    /// There, at once.
    To(Placement),
}

pub(super) fn leave(mut rider: Gd<SkitterRider>, exit: Exit) {
    let Some(mount) = NodeRef::find(&rider, &rider.bind().mount).get().cloned() else { return };
    let mut bound = rider.bind_mut();
    let link = bound.link.take().filter(MountLink::is_valid).or_else(|| bound.find_mount().ok());
    let skeleton = bound.skeleton();
    // In a scene that was saved with its rider on, the person is the mount's child.
    let holds_rider = |child: &Gd<Node>| child.is_ancestor_of(&*bound.base());
    let under_mount = || mount.get_children().iter_shared().find(holds_rider)?.try_cast().ok();
    let person = bound.person.get().cloned().or_else(under_mount);
    let home = bound.home.take().filter(|home| home.is_instance_valid() && home.is_inside_tree());
    bound.mount = NodePath::default();
    bound.guard = None;
    bound.is_leaving = true;
    bound.last_mount = None;
    if !matches!(exit, Exit::Beside) {
        bound.fade = Fade::at(0.0);
    }
    drop(bound);

    let (Some(mut person), Some(link), Some(skeleton)) = (person, link, skeleton) else { return };
    let global = match exit {
        Exit::Beside => {
            beside(&link, &skeleton).map(|by| by * person.get_global_transform().glam())
        }
        Exit::InPlace => None,
        Exit::To(to) => Some(Placement { scale: person.get_scale().glam(), ..to }.affine()),
    };
    if let Some(home) = home.or(mount.get_parent()) {
        person.reparent(&home);
    }
    if let Some(global) = global {
        person.set_global_transform(global.engine());
        person.reset_physics_interpolation();
        if let Ok(mut crawler) = person.clone().try_cast::<SurfaceCrawler3D>() {
            crawler.bind_mut().teleport(person.get_global_transform());
        }
    }
    if matches!(exit, Exit::Beside) {
        keep_speed(&mut rider, person, &skeleton, link.velocity());
    }
    rider.bind_mut().link = Some(link);
}

/// Has a person who has just got off go on at the mount's `velocity`.
fn keep_speed(
    rider: &mut Gd<SkitterRider>,
    person: Gd<Node3D>,
    skeleton: &Gd<Skeleton3D>,
    velocity: Vec3,
) {
    if let Ok(crawler) = person.clone().try_cast::<SurfaceCrawler3D>() {
        return crawler.bind().state.lock().creature.locomotion.crawler.start_running(velocity);
    }
    let Some(footing) = footing_of(skeleton) else { return };
    let can_step =
        |child: Gd<Node>| child.is_class("FootGrounder") || child.is_class("SpiderLegIK3D");
    let max_time = if skeleton.get_children().iter_shared().any(can_step) {
        f32::INFINITY
    } else {
        rider.bind().fade_time.usable()
    };
    rider.bind_mut().run_off = RunOff::begin(person, &footing, velocity, max_time);
    // After the game's scripts, and after the mount has made its rays ready.
    rider.set_physics_process_priority(GAIT_PRIORITY + 1);
    rider.set_physics_process_internal(true);
}

/// `None` if it is not a person.
fn footing_of(skeleton: &Gd<Skeleton3D>) -> Option<Footing> {
    let bound = BoundRider::new(skeleton.clone());
    let (rig, _) = bound.parts?;
    let into_world = Space::new(skeleton.get_global_transform().glam());
    let feet = into_world.point(bound.rig.stance.position);
    Some(Footing { feet, height: feet.distance(into_world.point(rig.hips)) })
}

/// What takes a rider's nodes from the saddle to the ground, in world space. That is at the mount's left
/// or its right, or else behind it. With no room anywhere, it is where the mount stands.
fn beside(link: &MountLink, skeleton: &Gd<Skeleton3D>) -> Option<Affine3A> {
    let Footing { feet, height } = footing_of(skeleton)?;
    let root = Placement::of(link.controller.get_global_transform())?.pose;
    let mut controller = link.controller.clone();
    let mut cast =
        |from: Vec3, to: Vec3| controller.bind_mut().cast(root.point(from), root.point(to));

    let under_seat = Vec3::Z * link.seat().z;
    let step = Vec3::Y * (TUNING.max_step * height);
    let own_ground = cast(under_seat + step, under_seat - step);
    let aside = Vec3::X * (link.half_width() + TUNING.gap * height);
    let behind = Vec3::Z * (link.seat().y + TUNING.gap * height);
    let ground_at = |offset: Vec3| {
        let far = under_seat + offset + offset.normalize_or_zero() * (TUNING.room * height);
        let is_open = [0.5 * step, step, 2.0 * step]
            .into_iter()
            .all(|up| cast(under_seat + up, far + up).is_none());
        cast(far + step, far - step).filter(|_| is_open)?;
        cast(under_seat + offset + step, under_seat + offset - step)
    };
    let ground = [-aside, aside, behind].into_iter().find_map(ground_at).or(own_ground);
    let place = ground.map_or(root.point(under_seat - aside), |hit| hit.point);
    Some(Affine3A::from_translation(place - feet))
}

/// The riders of a mount.
fn riders_of(mount: &Gd<Node3D>) -> Vec<Gd<SkitterRider>> {
    let mut riders = descendants_of::<SkitterRider>(mount);
    riders.retain(|rider| NodeRef::find(rider, &rider.bind().mount).get() == Some(mount));
    riders
}

/// Gets everyone off a mount that is about to be freed, who would otherwise go with it.
pub(in crate::creature) fn dismount_all(mount: &Gd<Node3D>) {
    for rider in riders_of(mount) {
        leave(rider, Exit::Beside);
    }
}

/// What a person is riding.
pub fn mount_under(person: &Gd<Node>) -> Option<MountLink> {
    SkitterRider::riding(person)?.bind().link.as_ref().filter(|link| link.is_valid()).cloned()
}

/// Takes a person who falls, or who is teleported `to` a place, off any mount.
pub fn throw_off(person: &Gd<Node>, to: Option<Placement>) {
    if let Some(rider) = SkitterRider::riding(person) {
        leave_soon(rider, to.map_or(Exit::InPlace, Exit::To));
    }
}

/// Gets everyone off a mount that falls.
pub fn unseat_all(mount: &Gd<Node3D>) {
    for rider in riders_of(mount) {
        leave_soon(rider, Exit::Beside);
    }
}

/// Leaving moves nodes in the tree, which must wait until the caller's own node is no longer in use.
fn leave_soon(mut rider: Gd<SkitterRider>, exit: Exit) {
    rider.run_deferred_gd(move |rider| leave(rider, exit));
}
