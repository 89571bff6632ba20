//! The modifier that fits a clip's feet to the ground.

use super::binding::{Binding, skeleton_of};
use super::marker::drawn;
use super::plan_of;
use super::posing::Posing;
use crate::bridge::checks;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::gizmo::{Drag, Ink, Sketch, Sketched};
use crate::bridge::monitors::Stage;
use crate::bridge::number::Number;
use crate::bridge::number::number;
use crate::bridge::physics::{Probe, Relay, collider};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{bone_list, model_in, model_of, offer_bones};
use crate::bridge::ticking::is_editor;
use crate::bridge::ticking::{Emission, GAIT_PRIORITY, is_on_main_thread, is_physics_threaded};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, RigidBody3D};
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use skitter_motion::grounding::{GroundRig, GroundSettings, Grounder, MAX_FEET, Stand};
use skitter_motion::{Hit, Pose};
use std::f32::consts::FRAC_PI_2;

/// Fits a biped's or a quadruped's clips to the ground: feet onto slopes and stairs, soles aligned, pelvis lowered, and planted feet held still.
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
    /// With the model's origin in the skeleton's space, and the node that is the whole character.
    binding: Binding<(GroundRig, Pose, Gd<Node>)>,
    probe: Option<Probe>,
    /// Present while physics runs on its own thread.
    relay: Option<Relay>,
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
            (self.probe, self.grounder) = Default::default();
            self.relay = (is_physics_threaded() && !is_editor()).then(Relay::default);
            let is_relayed = self.relay.is_some();
            self.base_mut().set_physics_process_internal(is_relayed);
            // After the game has moved its platforms.
            if is_relayed && self.base().get_physics_process_priority() == 0 {
                self.base_mut().set_physics_process_priority(GAIT_PRIORITY);
            }
        } else if what == Node3DNotification::INTERNAL_PHYSICS_PROCESS
            && let (Some(relay), true) = (&mut self.relay, Probe::is_ready(&self.probe))
        {
            self.probe.iter_mut().for_each(|probe| relay.cast_all(probe.begin_tick()));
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
        let legs = self.find_rig(&skeleton).map(|((rig, ..), _)| rig.legs).unwrap_or_default();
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
    fn pose(&mut self, delta: f32) -> Result<(), String> {
        if !is_on_main_thread(&mut self.reporter) {
            return Ok(());
        }
        let settings = self.settings();
        let character = self.binding.bound()?.rig.2.clone();
        // A node cannot be added while the skeleton is entering the tree, which is its first update.
        if !self.base().is_node_ready() {
            return Ok(());
        }
        if !Probe::is_ready(&self.probe) {
            let probe = Probe::new(&mut self.base_mut(), character.clone());
            self.probe = Some(probe);
        }
        let (Ok(mut bound), Some(probe)) = (self.binding.bound(), &mut self.probe) else {
            return Ok(());
        };
        let (rig, model, _) = bound.rig;
        let placed = Placement::of(drawn(bound.skeleton).engine()).ok_or(report::BAD_TRANSFORM)?;
        let is_off_floor =
            character.try_cast::<CharacterBody3D>().is_ok_and(|body| !body.is_on_floor());
        let scale = placed.scale.y;
        let model = placed.pose * Pose { position: model.position * scale, ..*model };
        let stand = Stand {
            skeleton: placed.pose,
            scale,
            model,
            is_airborne: self.airborne || is_off_floor,
        };

        let before: [Option<Hit>; MAX_FEET] =
            std::array::from_fn(|foot| self.grounder.planted_on(foot));
        bound.run(|bones| match &mut self.relay {
            Some(relay) => self.grounder.solve(
                rig,
                &stand,
                &settings,
                delta,
                relay.begin_frame(model.position),
                bones,
            ),
            None => self.grounder.solve(rig, &stand, &settings, delta, probe.begin_tick(), bones),
        })?;
        probe.blindness().iter().for_each(|problem| self.reporter.problem(problem));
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
        settings.mask = self.collision_mask as u32;
        settings
    }

    fn find_rig(
        &self,
        skeleton: &Gd<Skeleton3D>,
    ) -> super::binding::Found<(GroundRig, Pose, Gd<Node>)> {
        let (plan, model) = (plan_of(skeleton), model_in(skeleton));
        let mut ankles = bone_list(skeleton, "foot_bones", &self.foot_bones, MAX_FEET)?;
        if ankles.is_empty() {
            ankles = plan.ankles(model.position);
        }
        let rig = plan.ground(&ankles, model.position).filter(|rig| rig.legs.len() <= MAX_FEET);
        let rig = rig.ok_or(
            "it cannot find 1 to 8 legs that hang from one bone. List the ankles in `foot_bones`.",
        )?;
        let mut above = std::iter::successors(skeleton.get_parent(), |node| node.get_parent());
        let body = above.find(|node| {
            node.clone().try_cast::<CharacterBody3D>().is_ok()
                || node.clone().try_cast::<RigidBody3D>().is_ok()
        });
        let posing = Posing::new(plan.skeleton(), rig.bones())?;
        Ok(((rig, model, body.unwrap_or_else(|| model_of(skeleton).upcast())), posing))
    }

    /// What is wrong with where it is in the scene.
    fn misplacements(&self) -> Vec<String> {
        checks::uneven_scale(&self.base()).into_iter().collect()
    }

    fn blind_mask(&self) -> Option<String> {
        let ((.., character), _) = self.find_rig(&skeleton_of(&self.base())?).ok()?;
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
        let Some((skeleton, (rig, model, _))) = self.binding.rig() else { return };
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
