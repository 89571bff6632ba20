//! The modifier that shows blows and wounds: its properties, methods and signals.

mod frame;
mod severed;

use super::SkitterRagdoll;
use super::figure::{self, Figure, Space};
use crate::bridge::convert::ToGlam;
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::find_bone;
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::character::Binding;
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use skitter_motion::solve::whole::{Flinch, Stagger, Wounds};

/// The most blows that are taken in one frame.
const MOST_HITS: usize = 64;
/// The most that a blow can change a body's speed by, in m/s.
const HARDEST: f32 = 1e3;

/// Shows what is done to a creature: it flinches from a blow, staggers from a shove, limps on a hurt leg and sags where legs are gone.
///
/// It works on top of clips, gaits and aiming. In a game it moves itself after any [WeaponAim], which would cancel it. While there is nothing to show, it reads no bones.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterReaction {
    /// The creature's mass. At 0 it is estimated from the size of the skin.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, suffix = "kg"))]
    #[init(val = Number::new(0.0, 0.0..=1e6))]
    mass: Number,
    /// The time in which a flinch dies away. A longer one is also wider.
    #[export(range = (0.1, 3.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(1.1, 0.05..=10.0))]
    settle_time: Number,
    /// If [code]true[/code], a hard shove moves the creature, and its gait or its [FootGrounder] takes steps. A [CharacterBody3D] stops at walls. To move it yourself, turn this off and use [signal staggered].
    #[export]
    #[init(val = true)]
    moves_root: bool,

    /// Whether there is anything to show.
    is_busy: bool,
    /// Points and changes of velocity in world space, until the next frame.
    hits: Vec<(Vec3, Vec3)>,
    /// By the names of bones, so that they outlast a change to the skeleton.
    hurts: Vec<(GString, f32)>,
    cuts: Vec<severed::Cut>,
    flinch: Flinch,
    wounds: Wounds,
    stagger: Stagger,
    binding: Binding<Figure>,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterReaction {
    fn process_modification_with_delta(&mut self, delta: f64) {
        if !self.is_busy {
            return;
        }
        let _timer = Stage::WholeBody.time();
        if is_on_main_thread(&mut self.reporter)
            && let Err(problem) = self.pose(delta as f32)
        {
            self.reporter.problem(&problem);
            self.hits.clear();
        }
        flush!(self);
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => return self.drift(),
            Node3DNotification::EXIT_TREE => self.let_walker_go(),
            Node3DNotification::READY => {}
            _ => return,
        }
        let node = self.base().clone().upcast();
        self.binding.notify(what, node);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(figure::problems(&self.base()))
    }
}

#[godot_api]
impl SkitterReaction {
    /// Emitted when a blow is too hard to take standing. [param velocity] is global, along the ground.
    #[signal]
    fn staggered(velocity: Vector3);

    /// Emitted when a severed part has been dropped. The [param body] is beside the creature in the tree, and is yours to free.
    #[signal]
    fn part_dropped(bone_name: GString, body: Gd<godot::classes::RigidBody3D>);

    /// Strikes the part that is nearest to the global [param point] with the global [param impulse], in N·s. For a person, a bullet is about 10, a punch 30 and a shove 100. While a [SkitterRagdoll] beside it is limp, that takes the blow.
    #[func]
    fn hit(&mut self, point: Vector3, impulse: Vector3) {
        if self.reporter.finite("hit", point.is_finite() && impulse.is_finite()) {
            self.attempt("hit", |this| this.take_hit(point, impulse));
        }
        flush!(self);
    }

    /// Makes the leg that has this bone limp, by an [param amount] from 0, which is sound, to 1.
    #[func]
    fn hurt_leg(&mut self, bone_name: GString, amount: f32) {
        self.attempt("hurt_leg", |this| {
            let bone = this.bone_called(&bone_name)?;
            let body = &this.binding.bound()?.rig.body;
            let chain = body.owner(bone).and_then(|link| body.links[link].chain);
            if !chain.is_some_and(|chain| body.chains[chain].is_leg) {
                return Err(format!("\"{bone_name}\" is not on a leg. Pass a bone that is."));
            } else if !(0.0..=1.0).contains(&amount) {
                return Err("`amount` is not between 0 and 1. Pass one that is.".into());
            }
            this.hurts.retain(|hurt| hurt.0 != bone_name);
            this.hurts.push((bone_name, amount));
            this.assess()
        });
    }

    /// Takes a bone and all that it carries out of the skin. If [param drop] is [code]true[/code], they fall as a [RigidBody3D]. A leg that has lost any part no longer walks.
    #[func]
    fn sever(&mut self, bone_name: GString, #[opt(default = false)] drop: bool) {
        self.attempt("sever", |this| {
            let bone = this.bone_called(&bone_name)?;
            let Figure { body, plan } = this.binding.bound()?.rig;
            if plan.skeleton().carries(bone, body.links[0].bone) {
                return Err(format!(
                    "\"{bone_name}\" carries the whole body. Pass a bone of a limb."
                ));
            } else if this
                .cuts
                .iter()
                .all(|cut| cut.bone.is_none_or(|top| !plan.skeleton().carries(top, bone)))
            {
                this.cuts.push(severed::Cut {
                    name: bone_name,
                    bone: Some(bone),
                    is_to_drop: drop,
                });
            }
            this.assess()
        });
    }

    /// Undoes every [method hurt_leg] and [method sever].
    #[func]
    fn heal(&mut self) {
        self.hurts.clear();
        self.cuts.clear();
        self.attempt("heal", Self::assess);
    }

    /// Returns the share of its speed that its legs can still make. A [SurfaceCrawler3D] slows by itself. Multiply any other creature's speed by this.
    #[func]
    fn get_speed_factor(&self) -> f32 {
        self.binding.rig().map_or(1.0, |(_, figure)| self.wounds.pace(&figure.body))
    }

    /// Returns the mass in use, in kg, or 0 if there is no body to weigh.
    #[func]
    fn get_body_mass(&mut self) -> f32 {
        self.refresh();
        let given = self.mass.usable();
        let weighed = self.binding.rig().and_then(|(skeleton, figure)| {
            Some(figure.mass(given, Space::of(skeleton).ok()?.scale))
        });
        weighed.unwrap_or(0.0)
    }
}

impl SkitterReaction {
    fn attempt(&mut self, method: &str, action: impl FnOnce(&mut Self) -> Result<(), String>) {
        if is_on_main_thread(&mut self.reporter) && !is_editor() {
            self.refresh();
            match action(self) {
                Ok(()) => self.wake(),
                Err(why) => self.reporter.problem(&format!("`{method}` did nothing: {why}")),
            }
        }
        flush!(self);
    }

    fn bone_called(&mut self, name: &GString) -> Result<usize, String> {
        Ok(find_bone(self.binding.bound()?.skeleton, "bone_name", name)? as usize)
    }

    fn take_hit(&mut self, point: Vector3, impulse: Vector3) -> Result<(), String> {
        let (given, bound) = (number!(self.mass), self.binding.bound()?);
        let ragdolls = children_of::<SkitterRagdoll>(bound.skeleton);
        if let Some(mut fallen) =
            ragdolls.into_iter().find(|ragdoll| ragdoll.bind().is_wholly_limp())
        {
            fallen.bind_mut().hit(point, impulse);
            return Ok(());
        }
        let space = Space::of(bound.skeleton)?;
        let kick = (impulse.glam() / bound.rig.mass(given, space.scale))
            .clamp(-Vec3::splat(HARDEST), Vec3::splat(HARDEST));
        if self.hits.len() < MOST_HITS && self.base().is_active() {
            self.hits.push((point.glam(), kick));
            self.shove(kick, &space);
        }
        Ok(())
    }
}
