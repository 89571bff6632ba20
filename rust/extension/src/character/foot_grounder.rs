//! The modifier that fits a clip's feet to the ground.

use super::binding::{Binding, Found, skeleton_of};
use super::legs::Legs;
use super::stride::Handover;
use crate::bridge::checks;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::{Number, number};
use crate::bridge::physics::{Probe, Rays, collider};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::offer_bones;
use crate::bridge::ticking::{Emission, is_editor, is_on_main_thread};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use parking_lot::Mutex;
use skitter_motion::Hit;
use skitter_motion::grounding::{GroundSettings, Grounder, MAX_FEET};
use std::f32::consts::FRAC_PI_2;
use std::sync::Arc;

/// Fits a biped's or a quadruped's clips to the ground: feet onto slopes and stairs, soles aligned, pelvis lowered, and planted feet held still. They take steps as a standing character is turned.
///
/// The clips must stand on a plane through the model's origin. Put it before any aiming modifiers. Lengths in L are shares of a leg's length.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct FootGrounder {
    /// Up to 8 ankle bones. If empty, they are found from the rest pose and the skin.
    #[export]
    #[var(set)]
    foot_bones: PackedStringArray,
    /// The physics layers that are ground. The character's own bodies are ignored.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: i64,
    /// While [code]true[/code], grounding fades out. It also does while a [CharacterBody3D] above it is off the floor, or no ground is in range.
    #[export]
    airborne: bool,
    /// How far above and below the model's origin the ground is looked for.
    #[export(range = (0.0, 1.5, 0.01, suffix = "L"))]
    #[init(val = Number::new(GroundSettings::default().step_height, 0.0..=10.0))]
    max_step_height: Number,
    /// The steepest ground that a sole lies flat on.
    #[export(range = (0.0, 80.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(GroundSettings::default().max_slope, 0.0..=FRAC_PI_2))]
    max_slope: Number,
    /// How far a planted foot is held against the clip before it is dragged. At 0 it is never held.
    #[export(range = (0.0, 1.0, 0.01, suffix = "L"))]
    #[init(val = Number::new(GroundSettings::default().lock_distance, 0.0..=2.0))]
    lock_distance: Number,
    /// The time in which the pelvis closes half the gap to its height. Feet take half as long.
    #[export(range = (0.0, 0.5, 0.001, suffix = "s"))]
    #[init(val = Number::new(GroundSettings::default().half_life, 0.0..=60.0))]
    half_life: Number,

    grounder: Grounder,
    binding: Binding<Legs>,
    rays: Rays,
    /// From the `SkitterStride` before it.
    handover: Option<Arc<Mutex<Handover>>>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for FootGrounder {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let _timer = Stage::Grounding.time();
        if self.binding.is_stale() {
            self.binding = Binding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            self.misplacements().iter().for_each(|problem| self.reporter.problem(problem));
        }
        if !is_editor()
            && let Err(problem) = self.pose(delta as f32)
        {
            self.reporter.problem(&problem);
        }
        if !is_editor() {
            flush!(self);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(
            what,
            Node3DNotification::READY
                | Node3DNotification::ENTER_TREE
                | Node3DNotification::EXIT_TREE
        ) {
            let node = self.base().clone().upcast();
            self.binding.notify(what, node);
            let rays = Rays::new(&mut self.base_mut());
            self.base_mut().set_physics_process_internal(rays.is_relayed());
            (self.rays, self.grounder) = (rays, Grounder::default());
        } else if what == Node3DNotification::INTERNAL_PHYSICS_PROCESS {
            self.rays.tick();
        }
    }

    fn on_validate_property(&self, property: &mut godot::register::info::PropertyInfo) {
        offer_bones(property, &["foot_bones"], skeleton_of(&self.base()));
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let unbound = skeleton_of(&self.base()).and_then(|skeleton| self.find_rig(&skeleton).err());
        report::warnings(unbound.into_iter().chain(self.misplacements()).chain(self.blind_mask()))
    }
}

#[godot_api]
impl FootGrounder {
    /// Emitted when a foot comes down. [param foot] counts [method get_feet].
    #[signal]
    fn foot_planted(foot: i32, position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>);

    /// Emitted when a foot comes up. [param foot] counts [method get_feet].
    #[signal]
    fn foot_lifted(foot: i32, position: Vector3, normal: Vector3, collider: Option<Gd<Node3D>>);

    /// Returns the names of the ankle bones in use.
    #[func]
    fn get_feet(&self) -> PackedStringArray {
        let Some(skeleton) = skeleton_of(&self.base()) else { return PackedStringArray::new() };
        let legs = self.find_rig(&skeleton).map(|(legs, _)| legs.ground.legs).unwrap_or_default();
        legs.iter().map(|leg| skeleton.get_bone_name(leg.limb.joints[2] as i32)).collect()
    }

    /// Forgets where the feet were held. Call it after a teleport; one of over three leg lengths is noticed without.
    #[func]
    fn reset(&mut self) {
        self.grounder = Grounder::default();
    }

    /// Sets [member foot_bones].
    #[func]
    fn set_foot_bones(&mut self, names: PackedStringArray) {
        self.foot_bones = names;
        self.unbind();
    }
}

impl FootGrounder {
    /// Takes on a stride's work, or with `None` gives it up.
    pub(super) fn share(&mut self, handover: Option<Arc<Mutex<Handover>>>) {
        (self.handover, self.binding) = (handover, Binding::default());
    }

    fn pose(&mut self, delta: f32) -> Result<(), String> {
        if !is_on_main_thread(&mut self.reporter) {
            return Ok(());
        }
        let (settings, handover) = (self.settings(), self.handover.clone());
        let warping = handover.as_ref().and_then(|it| it.lock().settings.take());
        if !self.rays.is_ready() {
            let character = self.binding.bound()?.rig.character.clone();
            // A node cannot be added while the skeleton is entering the tree, which is its first update.
            if !self.base().is_node_ready() {
                return Ok(());
            }
            let probe = Probe::new(&mut self.base_mut(), character);
            self.rays.set_probe(probe);
        }
        let mut bound = self.binding.bound()?;
        let legs = bound.rig;
        let stand = legs.stand(bound.skeleton, self.airborne)?;
        let before: [Option<Hit>; MAX_FEET] =
            std::array::from_fn(|foot| self.grounder.planted_on(foot));
        bound.run(|bones| {
            let mut handover = handover.as_ref().map(|it| it.lock());
            let stride = handover.as_mut().zip(legs.stride.as_ref()).zip(warping.as_ref());
            let stride = stride.map(|((it, rig), settings)| (&mut it.stride, rig, settings));
            let rays = self.rays.begin_frame(stand.model.position);
            self.grounder.solve_with(stride, &legs.ground, (&stand, &settings), delta, rays, bones)
        })?;
        self.rays.blindness().iter().for_each(|problem| self.reporter.problem(problem));
        for (foot, before) in before.into_iter().enumerate() {
            let (name, at) = match (before, self.grounder.planted_on(foot)) {
                (None, Some(at)) => ("foot_planted", at),
                (Some(at), None) => ("foot_lifted", at),
                _ => continue,
            };
            let arguments =
                vslice![foot as i32, at.point.engine(), at.normal.engine(), collider(at.surface)];
            Emission(name.into(), arguments.to_vec()).defer(&mut self.base().clone());
        }
        Ok(())
    }

    fn settings(&mut self) -> GroundSettings {
        let mut settings = GroundSettings::default();
        settings.step_height = number!(self.max_step_height);
        settings.max_slope = number!(self.max_slope);
        settings.lock_distance = number!(self.lock_distance);
        settings.half_life = number!(self.half_life);
        settings.may_skip_rays = !self.rays.is_relayed();
        settings.mask = self.collision_mask as u32;
        settings
    }

    fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Found<Legs> {
        Legs::find(skeleton, &self.foot_bones, self.handover.is_some())
    }

    /// What is wrong with where it is in the scene.
    fn misplacements(&self) -> Vec<String> {
        checks::uneven_scale(&self.base()).into_iter().collect()
    }

    fn blind_mask(&self) -> Option<String> {
        let (Legs { character, .. }, _) = self.find_rig(&skeleton_of(&self.base())?).ok()?;
        checks::blind_mask(&character, self.collision_mask as u32)
    }

    fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}

#[godot_dyn]
impl Sketched for FootGrounder {
    /// Each leg, and how far from its foot the ground is looked for.
    fn sketch(&self, sketch: &mut Sketch) {
        let Some((skeleton, Legs { ground: rig, model, .. })) = self.binding.rig() else { return };
        for leg in &rig.legs {
            let [hip, knee, ankle] = leg
                .limb
                .joints
                .map(|bone| skeleton.get_bone_global_pose(bone as i32).origin.glam());
            let unit = model.up() * (hip.distance(knee) + knee.distance(ankle));
            let origin: Vec3 = model.point(model.local_point(ankle).with_y(0.0));
            sketch.line(Ink::Main, [hip, knee, ankle]);
            sketch.circle(Ink::Faint, origin, unit, self.lock_distance.given * unit.length());
            sketch.line(
                Ink::Accent,
                [
                    origin + unit * self.max_step_height.given,
                    origin - unit * self.max_step_height.given,
                ],
            );
            sketch.handle(
                "max_step_height",
                origin - unit * self.max_step_height.given,
                Drag::Along { origin, unit: -unit, range: 0.0..=1.5 },
            );
        }
    }
}
