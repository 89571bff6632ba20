//! The modifier that turns bones toward a target.

use super::binding::{Binding, skeleton_of};
use super::marker::Marker;
use super::order;
use super::plan_of;
use super::posing::Posing;
use crate::bridge::checks;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::gizmo::{Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{ancestry, bone_list, extent, find_bone, offer_bones};
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use glam::{Vec2, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::aim::{Look, LookRig, LookSettings};
use skitter_motion::solve::Switch;
use skitter_motion::{Bones, Pose};
use std::f32::consts::PI;

/// A fade is over, to the eye, after this many half-lives.
const FADE_HALVINGS: f32 = 4.0;
const HALF_TURN: f32 = PI + 1e-3;
const MAX_CHAIN: usize = 16;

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
    #[init(val = Number::new(0.0, 0.0..=60.0))]
    fade_time: Number,

    switch: Switch,
    look: Look,
    /// The bone as the clip had it and as it was posed, and the target, in the editor only.
    solved: Option<(Pose, Pose, Option<Vec3>)>,
    binding: Binding<LookRig>,
    found_target: Marker,
    found_origin: Marker,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for LookAt {
    fn process_modification_with_delta(&mut self, delta: f64) {
        if !is_on_main_thread(&mut self.reporter) {
            return flush!(self);
        }
        let _timer = Stage::Aim.time();
        if self.binding.is_stale() {
            (self.found_target, self.found_origin) = Default::default();
            self.binding = Binding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            self.misplacements().iter().for_each(|problem| self.reporter.problem(problem));
        }
        // With no history, the editor saves an attachment's transform the same every time.
        let is_editor = is_editor();
        if is_editor {
            self.reset();
        }
        if let Err(problem) = self.pose(delta as f32) {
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
        report::warnings(unbound.into_iter().chain(self.misplacements()))
    }
}

#[godot_api]
impl LookAt {
    /// Makes the next frame point straight at the target, with no smoothing. Call it after a teleport or a cut.
    #[func]
    fn reset(&mut self) {
        (self.look, self.switch) = Default::default();
    }

    /// Returns the way that [member bone] is taken to point, in its own space, or zero if there is no such bone.
    #[func]
    fn get_forward(&self) -> Vector3 {
        let rig = skeleton_of(&self.base()).and_then(|skeleton| self.find_rig(&skeleton).ok());
        rig.map_or(Vector3::ZERO, |(rig, _)| (rig.forward * Vec3::NEG_Z).engine())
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
            self.switch.start();
        }
        (self.target, self.found_target) = (target, Marker::default());
    }

    /// Sets [member origin].
    #[func]
    fn set_origin(&mut self, origin: NodePath) {
        (self.origin, self.found_origin) = (origin, Marker::default());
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
    /// The bones that it turns.
    pub(super) fn turned(&self) -> impl Iterator<Item = &GString> {
        self.chain_bones.as_slice().iter().chain([&self.bone])
    }

    fn pose(&mut self, delta: f32) -> Result<(), String> {
        let (settings, modifier) = (self.settings(), self.base().clone());
        let fade_time = number!(self.fade_time);
        let mut bound = self.binding.bound()?;
        let (skeleton, rig) = (&*bound.skeleton, bound.rig);
        let eye = self.found_origin.pose(&modifier, "origin", &self.origin, skeleton)?;
        if eye.is_some()
            && !self.found_origin.moves_with(rig.joints[rig.joints.len() - 1].0, skeleton)
        {
            return Err("`origin` does not move with `bone`. Put it under a BoneAttachment3D on that bone or on one below it.".into());
        }
        let target = self.found_target.pose(&modifier, "target", &self.target, skeleton);
        let found = target.as_ref().ok().copied().flatten();
        let point = found.and(self.switch.follow(found, fade_time, delta)).map(|it| it.0.position);
        bound.run(|bones| {
            let bone = rig.joints[rig.joints.len() - 1].0;
            let clip = is_editor().then(|| bones.pose(bone));
            self.look.solve(rig, eye, point, &settings, delta, bones);
            self.solved = clip.map(|clip| (clip, bones.pose(bone), point));
        })?;
        target.map(drop)
    }

    fn settings(&mut self) -> LookSettings {
        let mut settings = LookSettings::default();
        settings.max_yaw = number!(self.max_yaw);
        settings.max_pitch = number!(self.max_pitch);
        settings.max_speed = number!(self.max_speed);
        settings.half_life = number!(self.half_life);
        settings.fade_half_life =
            settings.fade_half_life.max(number!(self.fade_time) / FADE_HALVINGS);
        settings.offset = Vec2::new(number!(self.yaw_offset), number!(self.pitch_offset));
        settings
    }

    fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Result<(LookRig, Posing), String> {
        let bone = find_bone(skeleton, "bone", &self.bone)?;
        let (chain, weights) = (
            bone_list(skeleton, "chain_bones", &self.chain_bones, MAX_CHAIN)?,
            self.chain_weights.as_slice(),
        );
        if !weights.is_empty()
            && (weights.len() != chain.len()
                || !weights.iter().all(|weight| (0.0..=1.0).contains(weight)))
        {
            return Err("`chain_weights` does not match `chain_bones`. Give each bone a weight from 0 to 1, or leave it empty.".into());
        }
        if !self.forward_axis.is_finite() {
            return Err(
                "`forward_axis` is not finite. Give it a direction, or zero to have it worked out."
                    .into(),
            );
        }
        let share = |link: usize| {
            let index = chain.iter().position(|&listed| listed == link)?;
            Some((link, weights.get(index).copied().unwrap_or(1.0 / (chain.len() + 1) as f32)))
        };
        let mut joints: Vec<_> =
            ancestry(skeleton, bone).skip(1).filter_map(|link| share(link as usize)).collect();
        if joints.len() < chain.len() {
            return Err(
                "a bone in `chain_bones` is not above `bone`. List only bones that it hangs from."
                    .into(),
            );
        }
        joints.reverse();
        joints.push((bone as usize, 0.0));
        let plan = plan_of(skeleton);
        let rig = plan.look(joints, Some(self.forward_axis.glam()));
        Posing::new(plan.skeleton(), rig.bones()).map(|posing| (rig, posing))
    }

    /// What is wrong with where it is in the scene.
    fn misplacements(&self) -> Vec<String> {
        let scale = checks::uneven_scale(&self.base());
        let Some(skeleton) = skeleton_of(&self.base()) else { return Vec::new() };
        scale
            .into_iter()
            .chain(order::undone_later(&self.base(), &skeleton, &[skeleton.find_bone(&self.bone)]))
            .collect()
    }

    fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}

#[godot_dyn]
impl Sketched for LookAt {
    /// The limits about the clip's pose, and the way that the bone points now.
    fn sketch(&self, sketch: &mut Sketch) {
        let (Some((skeleton, rig)), Some((clip, posed, target))) =
            (self.binding.rig(), self.solved)
        else {
            return;
        };
        let (size, up) = (0.3 * extent(skeleton), rig.body * Vec3::Y);
        let ahead = clip.rotation * rig.forward * Vec3::NEG_Z;
        let left = up.cross(ahead).normalize_or(rig.body * Vec3::NEG_X);
        sketch.limit(
            "max_yaw",
            self.max_yaw.given,
            PI,
            posed.position,
            [left.cross(up), left],
            size,
        );
        sketch.limit(
            "max_pitch",
            self.max_pitch.given,
            PI,
            posed.position,
            [ahead, ahead.cross(left)],
            size,
        );
        sketch
            .line(Ink::Main, [posed.position, posed.point(rig.forward * Vec3::NEG_Z * 1.5 * size)]);
        target.into_iter().for_each(|target| sketch.ball(Ink::Main, target, 0.06 * size));
    }
}
