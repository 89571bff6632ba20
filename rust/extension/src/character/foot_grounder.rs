//! The modifier that fits a clip's feet to the ground.

use super::binding::{BoundRig, RigBinding, skeleton_of};
use super::legs::CharacterLegs;
use super::order::previous_modifier;
use super::stride::SkitterStride;
use crate::bridge::bones::present_pose;
use crate::bridge::checks;
use crate::bridge::convert::ToEngine;
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::{Number, number};
use crate::bridge::physics::{Probe, Rays, collider};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::offer_bones;
use crate::bridge::ticking::{Emission, is_editor, is_on_main_thread};
use crate::bridge::turn::{StackSeat, Turn, begin_turn};
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::Hit;
use skitter_motion::solve::grounding::{
    GroundInput, GroundSettings, Grounder, MAX_FEET, StrideWarp,
};
use std::f32::consts::FRAC_PI_2;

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
    binding: RigBinding<CharacterLegs>,
    rays: Rays,
    /// The modifier before it, if that is a stride. The two are then one job, which this node runs.
    stride: Option<Gd<SkitterStride>>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for FootGrounder {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        let _timer = Stage::Grounding.time();
        if turn.is_rearranged {
            self.stride = previous_modifier(&self.base()).and_then(|it| it.try_cast().ok());
        }
        if self.binding.is_stale() {
            self.binding = RigBinding::new(&self.base(), |skeleton| self.find_rig(skeleton));
            for problem in self.placement_problems() {
                self.reporter.problem(&problem);
            }
        }
        if is_editor() {
            return;
        }
        if let Err(problem) = self.pose(&turn, delta as f32) {
            self.reporter.problem(&problem);
        }
        flush!(self);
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
            self.rays = rays;
            self.grounder = Grounder::default();
        } else if what == Node3DNotification::INTERNAL_PHYSICS_PROCESS {
            self.rays.tick();
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        offer_bones(property, &["foot_bones"], skeleton_of(&self.base()));
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let unbound = skeleton_of(&self.base()).and_then(|skeleton| self.find_rig(&skeleton).err());
        report::warnings(
            unbound.into_iter().chain(self.placement_problems()).chain(self.mask_problem()),
        )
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
        let legs = self.find_rig(&skeleton).map(|legs| legs.ground.legs).unwrap_or_default();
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
    fn pose(&mut self, turn: &Turn, delta: f32) -> Result<(), String> {
        if !is_on_main_thread(&mut self.reporter) {
            return Ok(());
        }
        let settings = self.settings();
        if !self.rays.is_ready() {
            let character = self.binding.bound()?.part.character.clone();
            // A node cannot be added while the skeleton is entering the tree, which is its first update.
            if !self.base().is_node_ready() {
                return Ok(());
            }
            let probe = Probe::new(&mut self.base_mut(), character);
            self.rays.set_probe(probe);
        }
        let bound = self.binding.bound()?;
        let legs = bound.part;
        let placement = &legs.placement(bound.skeleton, self.airborne)?;
        let contacts_before = std::array::from_fn(|foot| self.grounder.planted_on(foot));

        let stride_node =
            self.stride.as_mut().filter(|it| it.is_instance_valid() && it.is_active());
        let mut stride_guard = stride_node.map(|node| node.bind_mut());
        let stride_settings = stride_guard.as_mut().map(|node| node.settings());
        let stride = stride_guard.as_mut().zip(stride_settings.as_ref()).map(|(node, settings)| {
            StrideWarp { stride: &mut node.state, rig: &legs.stride, settings }
        });
        bound.solve(turn, |pose| {
            let rays = self.rays.begin_frame(placement.model.position);
            let input = GroundInput { placement, stride };
            self.grounder.solve(&legs.ground, input, &settings, delta, rays, pose)
        })?;
        drop(stride_guard);

        if let Some(problem) = self.rays.blindness() {
            self.reporter.problem(&problem);
        }
        self.emit_steps(contacts_before);
        Ok(())
    }

    /// Defers a signal for each foot that has come down or up since it had these contacts.
    fn emit_steps(&self, contacts_before: [Option<Hit>; MAX_FEET]) {
        for (foot, before) in contacts_before.into_iter().enumerate() {
            let (signal, hit) = match (before, self.grounder.planted_on(foot)) {
                (None, Some(hit)) => ("foot_planted", hit),
                (Some(hit), None) => ("foot_lifted", hit),
                _ => continue,
            };
            let arguments = vslice![
                foot as i32,
                hit.point.engine(),
                hit.normal.engine(),
                collider(hit.surface)
            ];
            Emission(signal.into(), arguments.to_vec()).defer(&mut self.base().clone());
        }
    }

    fn settings(&mut self) -> GroundSettings {
        GroundSettings {
            step_height: number!(self.max_step_height),
            max_slope: number!(self.max_slope),
            lock_distance: number!(self.lock_distance),
            half_life: number!(self.half_life),
            may_skip_rays: !self.rays.is_relayed(),
            mask: self.collision_mask as u32,
        }
    }

    fn find_rig(&self, skeleton: &Gd<Skeleton3D>) -> Result<CharacterLegs, String> {
        CharacterLegs::find(skeleton, &self.foot_bones)
    }

    /// What is wrong with where it is in the scene.
    fn placement_problems(&self) -> Vec<String> {
        checks::uneven_scale(&self.base()).into_iter().collect()
    }

    /// A warning, if `collision_mask` finds no ground.
    fn mask_problem(&self) -> Option<String> {
        let CharacterLegs { character, .. } = self.find_rig(&skeleton_of(&self.base())?).ok()?;
        checks::blind_mask(&character, self.collision_mask as u32)
    }

    /// Has the rig found again in the next frame.
    fn unbind(&mut self) {
        let node = self.base().clone().upcast();
        self.binding.forget(node);
    }
}

#[godot_dyn]
impl Sketched for FootGrounder {
    /// Each leg, and how far from its foot the ground is looked for.
    fn sketch(&self, sketch: &mut Sketch) {
        let Ok(BoundRig { skeleton, rig, part }) = self.binding.bound() else { return };
        let CharacterLegs { ground, model, .. } = part;
        let pose = present_pose(skeleton, &rig.skeleton);
        for leg in &ground.legs {
            let [hip, knee, ankle] = leg.limb.joints.map(|bone| pose.transform(bone).position);
            let unit = model.up() * (hip.distance(knee) + knee.distance(ankle));
            let origin = model.point(model.local_point(ankle).with_y(0.0));
            sketch.line(Ink::Main, [hip, knee, ankle]);
            sketch.circle(Ink::Faint, origin, unit, self.lock_distance.given * unit.length());
            let step = unit * self.max_step_height.given;
            sketch.line(Ink::Accent, [origin + step, origin - step]);
            let drag = Drag::Along { origin, unit: -unit, range: 0.0..=1.5 };
            sketch.handle("max_step_height", origin - step, drag);
        }
    }
}
