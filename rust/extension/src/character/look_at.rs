//! The modifier that rotates bones toward a target.

use super::binding::{BoundRig, RigBinding, skeleton_of};
use super::node_tracker::NodeTracker;
use super::order;
use crate::bridge::checks;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::shared_skeleton::rig_of;
use crate::bridge::skeleton::{ancestry, bone_list, extent, find_bone, offer_bones};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use glam::{Vec2, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::Transform;
use skitter_motion::rig::{LookJoint, LookRig};
use skitter_motion::solve::TargetBlend;
use skitter_motion::solve::aim::{Look, LookSettings};
use std::f32::consts::PI;

/// A fade looks finished after this many half-lives.
const HALF_LIVES_PER_FADE: f32 = 4.0;
/// The largest angle that is accepted, with a margin for the inspector's rounding.
const HALF_TURN: f32 = PI + 1e-3;
const MAX_CHAIN_BONES: usize = 16;

/// The last solution, for the gizmo. It is in the skeleton's space.
#[derive(Clone, Copy)]
struct SolvedLook {
    /// The bone as the clip had it.
    clip: Transform,
    /// The bone as it was posed.
    posed: Transform,
    target: Option<Vec3>,
}

/// Turns a bone, or a weighted chain of bones, toward a target, on top of the clip that is playing.
///
/// It keeps the clip's roll, and stays continuous when the target goes behind, overhead, very near, or is switched. Yaw is about the model's up.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct LookAt {
    /// The bone that points, or that carries [member origin].
    #[export]
    #[var(set)]
    bone: GString,
    /// The node to point at. While this is empty, the turn fades out.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    target: NodePath,
    /// A node whose -Z points instead of the bone, such as a muzzle or an eye. It must hang under a [BoneAttachment3D] on [member bone] or on a bone below it.
    #[export(node_path = ("Node3D"))]
    #[var(set)]
    origin: NodePath,
    /// The way that the bone points, in its own space. At zero it is worked out: along the bone for an arm or a hand, and the way that the character faces for any other.
    #[export]
    #[var(set)]
    forward_axis: Vector3,

    /// Up to 16 bones above [member bone] that share the turn.
    #[export_group(name = "Chain", prefix = "chain_")]
    #[export]
    #[var(set)]
    chain_bones: PackedStringArray,
    /// The share of the turn that each of [member chain_bones] takes, from 0 to 1. [member bone] takes the rest. If empty, all take the same.
    #[export]
    #[var(set)]
    chain_weights: PackedFloat32Array,

    /// How far to the left of the target to point, as a chest stands side-on to the line of fire.
    #[export_group(name = "Offset")]
    #[export(range = (-180.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(0.0, -HALF_TURN..=HALF_TURN))]
    yaw_offset: Number,
    /// How far above the target to point.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(0.0, -HALF_TURN..=HALF_TURN))]
    pitch_offset: Number,

    /// The largest turn from the clip's pose, to either side. At 180°, a bone with no chain spins freely.
    #[export_group(name = "Limits")]
    #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(LookSettings::default().max_yaw, 0.0..=HALF_TURN))]
    max_yaw: Number,
    /// The largest turn from the clip's pose, up or down.
    #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(LookSettings::default().max_pitch, 0.0..=HALF_TURN))]
    max_pitch: Number,
    /// The fastest turn, in radians per second.
    #[export(range = (1.0, 1440.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(LookSettings::default().max_speed, 0.0..=1e6))]
    max_speed: Number,
    /// The time in which half the gap to a target that has moved is closed. The clip's own sway is answered at once.
    #[export(range = (0.0, 1.0, 0.001, suffix = "s"))]
    #[init(val = Number::new(LookSettings::default().half_life, 0.0..=60.0))]
    half_life: Number,
    /// The least time that it takes to turn to a new [member target], and back to the clip when that is cleared.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.25, 0.0..=60.0))]
    fade_time: Number,

    target_blend: TargetBlend,
    look: Look,
    /// Present only in the editor.
    solved: Option<SolvedLook>,
    binding: RigBinding<LookRig>,
    target_tracker: NodeTracker,
    origin_tracker: NodeTracker,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for LookAt {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let _timer = Stage::Aim.time();
        if self.binding.is_stale() {
            self.target_tracker = NodeTracker::default();
            self.origin_tracker = NodeTracker::default();
            self.binding = RigBinding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            for problem in self.placement_problems() {
                self.reporter.problem(&problem);
            }
        }
        // With no history, the editor saves an attachment's transform the same every time.
        let is_editor = is_editor();
        if is_editor {
            self.reset();
        }
        if let Err(problem) = self.pose(&turn, delta as f32) {
            self.reporter.problem(&problem);
        }
        if !is_editor {
            flush!(self);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::READY | Node3DNotification::EXIT_TREE) {
            let node = self.base().clone().upcast();
            self.binding.notify(what, node);
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        offer_bones(property, &["bone", "chain_bones"], skeleton_of(&self.base()));
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let unbound = skeleton_of(&self.base()).and_then(|skeleton| self.find_rig(&skeleton).err());
        report::warnings(unbound.into_iter().chain(self.placement_problems()))
    }
}

#[godot_api]
impl LookAt {
    /// Makes the next frame point straight at the target, with no smoothing. Call it after a teleport or a cut.
    #[func]
    fn reset(&mut self) {
        self.look = Look::default();
        self.target_blend = TargetBlend::default();
    }

    /// Returns the way that [member bone] is taken to point, in its own space, or zero if there is no such bone.
    #[func]
    fn get_forward(&self) -> Vector3 {
        let rig = skeleton_of(&self.base()).and_then(|skeleton| self.find_rig(&skeleton).ok());
        rig.map_or(Vector3::ZERO, |rig| (rig.forward * Vec3::NEG_Z).engine())
    }

    /// Sets [member bone].
    #[func]
    fn set_bone(&mut self, bone: GString) {
        self.bone = bone;
        self.unbind();
    }

    /// Sets [member target].
    #[func]
    fn set_target(&mut self, target: NodePath) {
        if self.target != target {
            self.target_blend.start();
        }
        self.target = target;
        self.target_tracker = NodeTracker::default();
    }

    /// Sets [member origin].
    #[func]
    fn set_origin(&mut self, origin: NodePath) {
        self.origin = origin;
        self.origin_tracker = NodeTracker::default();
    }

    /// Sets [member forward_axis].
    #[func]
    fn set_forward_axis(&mut self, axis: Vector3) {
        self.forward_axis = axis;
        self.unbind();
    }

    /// Sets [member chain_bones].
    #[func]
    fn set_chain_bones(&mut self, bones: PackedStringArray) {
        self.chain_bones = bones;
        self.unbind();
    }

    /// Sets [member chain_weights].
    #[func]
    fn set_chain_weights(&mut self, weights: PackedFloat32Array) {
        self.chain_weights = weights;
        self.unbind();
    }
}

impl LookAt {
    fn pose(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        let settings = self.settings();
        let modifier = self.base().clone();
        let fade_time = number!(self.fade_time);
        let bound = self.binding.bound()?;
        let rig = bound.part;
        let bone = rig.joints[rig.joints.len() - 1].bone;
        let eye = self.origin_tracker.pose(&modifier, "origin", &self.origin, &bound, turn)?;
        if eye.is_some() && !self.origin_tracker.moves_with(bone, bound.skeleton) {
            return Err("`origin` does not move with `bone`. Put it under a BoneAttachment3D on that bone or on one below it.".into());
        }
        // A broken path is reported last, so that the look still fades out.
        let tracked = self.target_tracker.pose(&modifier, "target", &self.target, &bound, turn);
        let found = tracked.as_ref().ok().copied().flatten();
        let blended = self.target_blend.follow(found, fade_time, delta);
        // The look has its own fade, so the blend's weight is not used.
        let target = found.and(blended).map(|(goal, _)| goal.position);
        bound.solve(turn, |pose| {
            let clip = is_editor().then(|| pose.transform(bone));
            self.look.solve(rig, eye, target, &settings, delta, pose);
            self.solved = clip.map(|clip| SolvedLook { clip, posed: pose.transform(bone), target });
        })?;
        tracked?;
        Ok(())
    }

    fn settings(&mut self) -> LookSettings {
        let default = LookSettings::default();
        LookSettings {
            max_yaw: number!(self.max_yaw),
            max_pitch: number!(self.max_pitch),
            max_speed: number!(self.max_speed),
            half_life: number!(self.half_life),
            fade_half_life: default
                .fade_half_life
                .max(number!(self.fade_time) / HALF_LIVES_PER_FADE),
            offset: Vec2::new(number!(self.yaw_offset), number!(self.pitch_offset)),
            ..default
        }
    }

    fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Result<LookRig, String> {
        let bone = find_bone(skeleton, "bone", &self.bone)?;
        let chain = bone_list(skeleton, "chain_bones", &self.chain_bones, MAX_CHAIN_BONES)?;
        let weights = self.chain_weights.as_slice();
        let has_weight_for_each = weights.len() == chain.len()
            && weights.iter().all(|weight| (0.0..=1.0).contains(weight));
        if !weights.is_empty() && !has_weight_for_each {
            return Err("`chain_weights` does not match `chain_bones`. Give each bone a weight from 0 to 1, or leave it empty.".into());
        }
        if !self.forward_axis.is_finite() {
            return Err(
                "`forward_axis` is not finite. Give it a direction, or zero to have it worked out."
                    .into(),
            );
        }
        let equal_fraction = 1.0 / (chain.len() + 1) as f32;
        let mut joints = Vec::new();
        for above in ancestry(skeleton, bone).skip(1) {
            if let Some(index) = chain.iter().position(|&listed| listed == above as usize) {
                let fraction = weights.get(index).copied().unwrap_or(equal_fraction);
                joints.push(LookJoint { bone: above as usize, fraction });
            }
        }
        if joints.len() < chain.len() {
            return Err(
                "a bone in `chain_bones` is not above `bone`. List only bones that it hangs from."
                    .into(),
            );
        }
        joints.reverse();
        joints.push(LookJoint { bone: bone as usize, fraction: 0.0 });
        Ok(rig_of(skeleton).look(joints, Some(self.forward_axis.glam())))
    }

    /// What is wrong with where it is in the scene.
    fn placement_problems(&self) -> Vec<String> {
        let Some(skeleton) = skeleton_of(&self.base()) else { return Vec::new() };
        let scale = checks::uneven_scale(&self.base());
        let bone = skeleton.find_bone(&self.bone);
        let order = order::conflict_with_later(&self.base(), &skeleton, &[bone]);
        scale.into_iter().chain(order).collect()
    }

    /// Has the rig found again in the next frame.
    fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}

#[godot_dyn]
impl Sketched for LookAt {
    /// The limits about the clip's pose, and the direction in which the bone points now.
    fn sketch(&self, sketch: &mut Sketch) {
        /// The radius of the limits' arcs, as a fraction of the skeleton's extent.
        const ARC_RADIUS: f32 = 0.3;
        /// The length of the line of sight, in those radii.
        const SIGHT_LENGTH: f32 = 1.5;
        /// The radius of the ball on the target, likewise.
        const TARGET_RADIUS: f32 = 0.06;

        let Ok(BoundRig { skeleton, part: rig, .. }) = self.binding.bound() else { return };
        let Some(SolvedLook { clip, posed, target }) = self.solved else { return };
        let radius = ARC_RADIUS * extent(skeleton);
        let pivot = posed.position;
        let up = rig.body * Vec3::Y;
        let ahead = clip.rotation * rig.forward * Vec3::NEG_Z;
        let left = up.cross(ahead).normalize_or(rig.body * Vec3::NEG_X);
        let yaw_axes = [left.cross(up), left];
        let pitch_axes = [ahead, ahead.cross(left)];
        sketch.limit("max_yaw", self.max_yaw.given, PI, pivot, yaw_axes, radius);
        sketch.limit("max_pitch", self.max_pitch.given, PI, pivot, pitch_axes, radius);
        let sight_end = posed.point(rig.forward * Vec3::NEG_Z * SIGHT_LENGTH * radius);
        sketch.line(Ink::Main, [pivot, sight_end]);
        if let Some(target) = target {
            sketch.ball(Ink::Main, target, TARGET_RADIUS * radius);
        }
    }
}
