//! The modifier that seats a person on a creature.

mod leaving;
mod run_off;
mod seating;

use super::roles::Saved;
use super::state::RiderHeights;
use crate::bridge::convert::{ToGlam, invert};
use crate::bridge::node_ref::{NodeRef, descendants_of, parent_of, space_between};
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::shared_skeleton::{SkeletonWatch, rig_of};
use crate::bridge::skeleton::NO_SKELETON;
use crate::bridge::ticking::is_editor;
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use run_off::RunOff;
use seating::RidingGuard;
use skitter_motion::Transform;
use skitter_motion::base::scaled::Space;
use skitter_motion::creature::condition::Condition;
use skitter_motion::pose::{Fade, Mask, PooledPose};
use skitter_motion::rig::Rig;
use skitter_motion::solve::{Mount, RiderRig};
use std::sync::Arc;

pub(super) use leaving::dismount_all;
pub use leaving::{mount_under, throw_off, unseat_all};
pub use seating::MountLink;
pub(super) use seating::restore_mount;

const NO_PERSON: &str =
    "its skeleton does not stand on two legs, so it cannot ride. Seat a person.";
/// How high a person swings on the way into the saddle and out of it, against the length of that way.
const VAULT_HEIGHT: f32 = 0.3;
/// The pace that a mount counts as having in a jump, in √(g·h).
const JUMPING_PACE: f32 = 2.0;
/// Seconds in which a rider rises out of the saddle for a jump or ducks, and sits up again.
const JUMP_FADE_TIME: f32 = 0.3;

/// Seats a person on a creature that walks, with the feet in the stirrups and the hands on the reins.
///
/// [method seat] sets it up in one call. The hips go with the saddle and the chest stays upright over them. At speed and in a jump the rider stands in the stirrups and leans forward. A [LookAt] or a [WeaponAim] after it takes over the head or the arms.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterRider {
    /// The root of the creature that is ridden, which has a [LegGaitController] child. While this is empty, the person is left alone.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    mount: NodePath,
    /// Moves the seat from where it was found on the mount's back, in the mount's axes.
    #[export]
    seat_offset: Vector3,
    /// Moves both hands, in the same axes.
    #[export]
    rein_offset: Vector3,
    /// Scales the length of the stirrups.
    #[export(range = (0.3, 1.3, 0.01))]
    #[init(val = Number::new(1.0, 0.1..=2.0))]
    stirrup_length: Number,
    /// The time that getting on and getting off take.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.5, 0.0..=60.0))]
    fade_time: Number,

    bound: Option<BoundRider>,
    /// `None` until the mount has been found. It is kept while the person gets off.
    link: Option<MountLink>,
    /// Present while the person, who is a creature too, is on the mount.
    guard: Option<RidingGuard>,
    /// The node that [`Self::seat`] has moved under the mount, and its parent before that.
    person: NodeRef,
    home: Option<Gd<Node>>,
    /// Where the skeleton stood before it was moved under the mount, against where it is now.
    start: Option<Transform>,
    /// Whether it frees itself once the person is off.
    is_leaving: bool,
    /// Present while a person who has got off at speed is carried on.
    run_off: Option<RunOff>,
    fade: Fade,
    jump_fade: Fade,
    duck_fade: Fade,
    /// The height of the last roof that the mount has ducked under, in metres.
    roof: f32,
    /// The mount in the last frame, in the skeleton's space.
    last_mount: Option<Mount>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

/// The rider's bones.
struct BoundRider {
    watch: SkeletonWatch,
    rig: Arc<Rig>,
    /// `None` if it is not a person.
    parts: Option<(RiderRig, Mask)>,
}

impl BoundRider {
    fn new(skeleton: Gd<Skeleton3D>) -> Self {
        let rig = rig_of(&skeleton);
        let mut watch = SkeletonWatch::new(skeleton);
        watch.take_change(false);
        let parts = RiderRig::new(&rig).map(|rider| {
            let mask = Mask::new(&rig.skeleton, |bone| rider.bones().any(|it| it == bone));
            (rider, mask)
        });
        Self { watch, rig, parts }
    }
}

#[godot_api]
impl ISkeletonModifier3D for SkitterRider {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if let Err(problem) = self.ride(&turn, delta as f32) {
            self.reporter.problem(&problem);
        }
        if self.is_leaving && self.fade.weight() <= 0.0 && self.run_off.is_none() {
            self.base_mut().queue_free();
        }
        if is_editor() { self.reporter.discard() } else { flush!(self) }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.run_on(),
            Node3DNotification::EXIT_TREE => {
                self.bound = None;
                self.guard = None;
            }
            Node3DNotification::READY if !is_editor() && self.skeleton().is_none() => {
                self.reporter.problem(NO_SKELETON);
                flush!(self);
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let is_set = !self.mount.is_empty() && self.base().is_inside_tree();
        report::warnings(is_set.then(|| self.find_mount().err()).flatten())
    }
}

#[godot_api]
impl SkitterRider {
    /// Seats [param person] on [param mount], and returns its rider. Both must be in the tree. The person may be a bare model, a character or a walker, and becomes a child of the mount until [method dismount]. A script that moves it must stop meanwhile. If it cannot be seated, this logs why and returns [code]null[/code].
    #[func]
    fn seat(person: Option<Gd<Node3D>>, mount: Option<Gd<Node3D>>) -> Option<Gd<Self>> {
        seating::seat(person.clone(), mount)
            .inspect_err(|problem| {
                let name = person.map(|it| it.get_name().to_string()).unwrap_or_default();
                report::log_named("SkitterRider", &name, problem);
            })
            .ok()
    }

    /// Puts the person on the ground at the mount's left, or wherever else there is room, under the parent that it had before [method seat]. The person keeps the mount's speed and runs it off. This node then frees itself. It happens by itself if the mount goes limp, or if one that is a [SurfaceCrawler3D] is freed. A person who goes limp or is teleported leaves the mount too.
    #[func(gd_self)]
    fn dismount(this: Gd<Self>) {
        leaving::leave(this, leaving::Exit::Beside);
    }

    /// Returns the rider of [param person], or [code]null[/code] while that person is on foot. Ask again after restoring a snapshot.
    #[func]
    fn of(person: Option<Gd<Node>>) -> Option<Gd<Self>> {
        Self::riding(&person?)
    }

    /// Returns the global transform of the seat on the mount's back, as it is now. Put a saddle there.
    #[func]
    fn get_seat_transform(&mut self) -> Transform3D {
        if self.link.is_none() && self.base().is_inside_tree() {
            self.link = self.find_mount().ok();
        }
        let offset = self.seat_offset.glam();
        self.link
            .as_ref()
            .and_then(|link| link.global_seat(offset))
            .unwrap_or(Transform3D::IDENTITY)
    }

    /// Sets [member mount].
    #[func]
    fn set_mount(&mut self, mount: NodePath) {
        if !mount.is_empty() {
            self.link = None;
        }
        self.mount = mount;
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }
}

#[godot_dyn]
impl Saved for SkitterRider {
    fn save(&mut self, condition: &mut Condition) {
        if let Some(mount) = NodeRef::find(&self.base(), &self.mount).get() {
            condition.mount = Some(mount.get_path().to_string());
        }
    }

    /// Getting on or off moves nodes, so [`restore_mount`] has done that before.
    fn restore(&mut self, _condition: &Condition) {}
}

impl SkitterRider {
    /// The rider that has a person in the saddle. `person` may be the skeleton, or any node over it.
    fn riding(person: &Gd<Node>) -> Option<Gd<Self>> {
        let is_own = |rider: &Gd<Self>| {
            let mount = NodeRef::find(rider, &rider.bind().mount);
            let holds = |mount: &Gd<Node3D>| {
                mount.instance_id() == person.instance_id() || person.is_ancestor_of(mount)
            };
            mount.get().is_some_and(|mount| !holds(mount))
        };
        descendants_of::<Self>(person).into_iter().find(is_own)
    }

    /// One tick of running off the mount's speed.
    fn run_on(&mut self) {
        let Some(mut run_off) = self.run_off.take() else { return };
        let delta = self.base().get_physics_process_delta_time() as f32;
        let link = self.link.as_ref().filter(|link| link.is_valid()).cloned();
        // Moving the person can run the game's scripts, which may call this node.
        let reentrant = self.base_mut();
        let goes_on = run_off.advance(link.as_ref(), delta);
        drop(reentrant);
        self.run_off = Some(run_off).filter(|_| goes_on && self.is_leaving);
    }

    /// One frame.
    fn ride(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        let skeleton = self.skeleton().ok_or(NO_SKELETON)?;
        let is_mounted = !self.mount.is_empty();
        self.link.take_if(|link| !link.is_valid());
        if is_mounted && self.link.is_none() {
            self.guard = None;
            self.link = Some(self.find_mount()?);
        }
        if is_mounted != self.guard.is_some() {
            self.guard = self
                .link
                .as_ref()
                .filter(|_| is_mounted)
                .map(|link| RidingGuard::new(&skeleton, link));
        }
        let fade_time = if is_editor() { 0.0 } else { number!(self.fade_time) };
        self.fade.switch(is_mounted, fade_time, delta);
        let weight = self.fade.eased();
        if weight <= 0.0 {
            return Ok(());
        }
        if self.bound.as_mut().is_none_or(|bound| bound.watch.take_change(bound.parts.is_none())) {
            self.bound = Some(BoundRider::new(skeleton.clone()));
        }
        // A person who gets off swings down from where the saddle was then, though the mount goes on.
        if is_mounted || self.last_mount.is_none() {
            self.last_mount = self.mount_in(&skeleton, delta)?;
        }
        let Some(mut mount) = self.last_mount else { return Ok(()) };
        let Some(BoundRider { rig, parts: Some((rider, mask)), .. }) = &self.bound else {
            return Err(NO_PERSON.into());
        };
        let start = self.start.filter(|_| weight < 1.0 && is_mounted).unwrap_or_default();
        let way = start.point(rider.hips).distance(mount.seat.position);
        mount.seat.position +=
            mount.upright * Vec3::Y * (VAULT_HEIGHT * way * 4.0 * (1.0 - weight));
        turn.solve(&rig.skeleton, |pose| {
            if weight >= 1.0 {
                return rider.pose(&mount, pose);
            }
            let mut seated = PooledPose::copy_of(pose);
            rider.pose(&mount, &mut seated);
            pose.move_bone(mask.bones()[0], &start);
            pose.blend(&seated, mask, weight);
        })
    }

    /// The mount at this moment, in the skeleton's space. `None` if it has gone.
    fn mount_in(&mut self, skeleton: &Gd<Skeleton3D>, delta: f32) -> Result<Option<Mount>, String> {
        let stirrup_scale = number!(self.stirrup_length);
        if !(self.seat_offset.is_finite() && self.rein_offset.is_finite()) {
            return Err(
                "`seat_offset` or `rein_offset` is not finite. Give it a finite one.".into()
            );
        }
        let Some(link) = &self.link else { return Ok(None) };
        let placement =
            space_between(&skeleton.clone().upcast(), &link.controller.clone().upcast());
        let into_creature =
            placement.map(|placement| Affine3A::from_scale(link.scale()) * placement);
        let space =
            Space::new(into_creature.as_ref().and_then(invert).ok_or(report::BAD_TRANSFORM)?);
        let moment = link.moment(skeleton);
        let jumping = self.jump_fade.switch(moment.is_airborne, JUMP_FADE_TIME, delta);
        let at_rest = link.seat() + self.seat_offset.glam();
        let seat = moment.saddle * Transform { position: at_rest, ..Transform::IDENTITY };
        let ducking = self.duck_fade.switch(moment.headroom.is_some(), JUMP_FADE_TIME, delta);
        self.roof = moment.headroom.unwrap_or(self.roof);
        let mut headroom = f32::INFINITY;
        if let Some(BoundRider { parts: Some((rider, _)), .. }) = &self.bound {
            let over_root = |height: f32| at_rest.y + height / space.scale();
            let heights = RiderHeights {
                upright: over_root(rider.sitting_height),
                ducked: over_root(rider.ducked_height()),
            };
            if let Some(guard) = &self.guard {
                guard.tell_mount(heights);
            }
            headroom = rider.sitting_height.lerp((self.roof - at_rest.y) * space.scale(), ducking);
        }
        Ok(Some(Mount {
            headroom,
            seat: space.transform(&seat),
            upright: space.rotation,
            bounce: (seat.position.y - at_rest.y) * space.scale(),
            half_width: link.half_width() * space.scale(),
            pace: moment.pace.max(JUMPING_PACE * jumping),
            stirrup_scale,
            rein_offset: self.rein_offset.glam() * space.scale(),
        }))
    }

    fn find_mount(&self) -> Result<MountLink, String> {
        let found = NodeRef::find(&self.base(), &self.mount);
        let missing =
            "`mount` does not lead to a Node3D in the tree. Point it at a creature's root.";
        MountLink::new(found.get().ok_or(missing)?, &self.base())
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        parent_of(&self.base())
    }
}
