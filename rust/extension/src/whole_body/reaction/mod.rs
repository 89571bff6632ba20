//! The modifier that shows blows and wounds: its properties, methods and signals.

mod frame;
mod part_keeper;
mod saving;
mod severed;

use super::body_rig::{self, WholeBodyRig};
use super::ragdoll::SkitterRagdoll;
use super::skeleton_space::SkeletonSpace;
use crate::bridge::convert::ToGlam;
use crate::bridge::direct::{DirectModifier, Outcome, Work};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::children_of;
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::find_bone;
use crate::bridge::ticking::{is_editor, is_on_main_thread};
use crate::bridge::turn::{AfterAiming, StackSeat, Turn, begin_turn};
use crate::character::RigBinding;
use crate::creature::Maimed;
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, SkeletonModifier3D};
use godot::prelude::*;
use severed::Cut;
use skitter_motion::solve::whole::{Flinch, Stagger, Wounds, startle};

/// The most blows that are taken in one frame.
const MAX_HITS: usize = 64;
/// The most that a blow can change a body's speed by, in m/s.
const MAX_KICK: f32 = 1e3;

/// A blow that waits for the next frame. It is in world space.
struct PendingHit {
    point: Vec3,
    /// The change of velocity that it flinches by, in m/s.
    kick: Vec3,
}

/// A leg that limps.
struct HurtLeg {
    /// A bone of the leg. It is kept by name, so that it outlasts a change to the skeleton.
    bone: GString,
    /// From 0, which is sound, to 1.
    amount: f32,
}

/// Shows what is done to a creature: it flinches from a blow, staggers from a shove, limps on a hurt leg and sags where legs are gone.
///
/// It works on top of clips, gaits and aiming. If a [WeaponAim] comes after it, which would cancel it, it waits until that has run. While there is nothing to show, it reads no bones.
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
    /// The fraction of its speed that its legs can make.
    #[init(val = 1.0)]
    pace: f32,
    hits: Vec<PendingHit>,
    hurts: Vec<HurtLeg>,
    cuts: Vec<Cut>,
    flinch: Flinch,
    wounds: Wounds,
    stagger: Stagger,
    /// The skeleton whose gait has been told of its wounds.
    impaired_skeleton: Option<InstanceId>,
    binding: RigBinding<WholeBodyRig>,
    seat: StackSeat,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterReaction {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let Some(turn) = begin_turn!(self) else { return };
        if self.is_busy && !turn.postpone() {
            self.run(&turn, delta as f32);
        }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => return self.tick_stagger(),
            Node3DNotification::UNPARENTED => self.release_walker(),
            Node3DNotification::READY | Node3DNotification::EXIT_TREE => {}
            _ => return,
        }
        let node = self.base().clone().upcast();
        self.binding.notify(what, node);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(body_rig::configuration_problems(&self.base()))
    }
}

#[godot_dyn]
impl DirectModifier for SkitterReaction {
    fn run_directly(&mut self, _turn: &Turn, _delta: f32) -> Outcome {
        Outcome::Idle
    }

    fn work(&self) -> Work {
        if self.is_busy { Work::Engine } else { Work::EveryFrame }
    }
}

#[godot_api]
impl SkitterReaction {
    /// Emitted when a blow is too hard to take standing. [param velocity] is global, along the ground.
    #[signal]
    fn staggered(velocity: Vector3);

    /// Emitted when a severed part has been dropped. The [param body] is beside the creature in the tree, or beside what carries that, and is yours to free. It has the layers of a [SkitterRagdoll] beside this node, and [CharacterBody3D]s walk through it.
    #[signal]
    fn part_dropped(bone_name: GString, body: Gd<godot::classes::RigidBody3D>);

    /// Strikes the part that is nearest to the global [param point] with the global [param impulse], in N·s. For a person, a bullet is about 10, a punch 30 and a shove 100. A bullet makes a creature of any size flinch, and only its momentum moves the root. While a [SkitterRagdoll] beside it is limp, that takes the blow.
    #[func]
    pub(super) fn hit(&mut self, point: Vector3, impulse: Vector3) {
        if self.reporter.finite("hit", point.is_finite() && impulse.is_finite()) {
            self.run_method("hit", |this| this.take_hit(point, impulse));
        }
        flush!(self);
    }

    /// Makes the leg that has this bone limp, by an [param amount] from 0, which is sound, to 1.
    #[func]
    fn hurt_leg(&mut self, bone_name: GString, amount: f32) {
        self.run_method("hurt_leg", |this| {
            let bone = this.bone_named(&bone_name)?;
            let body = &this.binding.bound()?.part.body;
            let chain = body.owner(bone).and_then(|link| body.links[link].chain);
            if !chain.is_some_and(|chain| body.chains[chain].is_leg) {
                return Err(format!("\"{bone_name}\" is not on a leg. Pass a bone that is."));
            }
            if !(0.0..=1.0).contains(&amount) {
                return Err("`amount` is not between 0 and 1. Pass one that is.".into());
            }
            this.hurts.retain(|hurt| hurt.bone != bone_name);
            this.hurts.push(HurtLeg { bone: bone_name, amount });
            this.update_wounds()
        });
    }

    /// Takes a bone and all that it carries out of the skin. If [param drop] is [code]true[/code], they fall as a [RigidBody3D]. A leg that has lost any part no longer walks.
    #[func]
    fn sever(&mut self, bone_name: GString, #[opt(default = false)] drop: bool) {
        self.run_method("sever", |this| {
            let bone = this.bone_named(&bone_name)?;
            let WholeBodyRig { body, rig } = this.binding.bound()?.part;
            if rig.skeleton.carries(bone, body.links[0].bone) {
                return Err(format!(
                    "\"{bone_name}\" carries the whole body. Pass a bone of a limb."
                ));
            }
            if !this.cuts.iter().any(|cut| cut.takes_off(bone, &rig.skeleton)) {
                this.cuts.push(Cut {
                    name: bone_name,
                    bone: Some(bone),
                    is_waiting_to_drop: drop,
                    is_removed_leg: false,
                });
            }
            this.update_wounds()
        });
    }

    /// Undoes every [method hurt_leg] and [method sever].
    #[func]
    fn heal(&mut self) {
        self.hurts.clear();
        self.cuts.retain(|cut| cut.is_removed_leg);
        if self.base().is_inside_tree() {
            self.run_method("heal", Self::update_wounds);
        } else {
            // A pool resets its creatures while they are outside the tree.
            self.release_walker();
        }
    }

    /// Returns the share of its speed that its legs can still make. A [SurfaceCrawler3D] slows by itself. Multiply any other creature's speed by this.
    #[func]
    fn get_speed_factor(&self) -> f32 {
        self.pace
    }

    /// Returns the mass in use, in kg, or 0 if there is no body to weigh.
    #[func]
    fn get_body_mass(&mut self) -> f32 {
        self.refresh_binding();
        let given = self.mass.usable();
        let Ok(bound) = self.binding.bound() else { return 0.0 };
        let Ok(space) = SkeletonSpace::of(bound.skeleton) else { return 0.0 };
        bound.part.mass(given, space.scale)
    }
}

#[godot_dyn]
impl AfterAiming for SkitterReaction {
    fn run(&mut self, turn: &Turn, delta: f32) {
        let _timer = Stage::WholeBody.time();
        if is_on_main_thread(&mut self.reporter)
            && let Err(problem) = self.pose(turn, delta)
        {
            self.reporter.problem(&problem);
            self.hits.clear();
        }
        flush!(self);
    }
}

#[godot_dyn]
impl Maimed for SkitterReaction {
    fn set_removed_legs(&mut self, bones: &[GString]) {
        self.cuts.retain(|cut| !cut.is_removed_leg);
        let cut =
            |name: &GString| Cut { name: name.clone(), is_removed_leg: true, ..Cut::default() };
        self.cuts.extend(bones.iter().map(cut));
        if self.base().is_inside_tree() {
            self.run_method("remove_leg", Self::update_wounds);
        }
    }
}

impl SkitterReaction {
    /// Runs the `action` of a script's call to `method`, and reports why if that does nothing.
    fn run_method(&mut self, method: &str, action: impl FnOnce(&mut Self) -> Result<(), String>) {
        if is_on_main_thread(&mut self.reporter) && !is_editor() {
            self.refresh_binding();
            let outcome = if self.base().is_inside_tree() {
                action(self)
            } else {
                Err("it is outside the scene tree. Add the creature first.".into())
            };
            match outcome {
                Ok(()) => self.is_busy = true,
                Err(why) => self.reporter.problem(&format!("`{method}` did nothing: {why}")),
            }
        }
        flush!(self);
    }

    fn bone_named(&mut self, name: &GString) -> Result<usize, String> {
        Ok(find_bone(self.binding.bound()?.skeleton, "bone_name", name)? as usize)
    }

    /// Passes a blow to a limp ragdoll, or else queues it for the next frame.
    fn take_hit(&mut self, point: Vector3, impulse: Vector3) -> Result<(), String> {
        let given = number!(self.mass);
        let bound = self.binding.bound()?;
        let ragdolls = children_of::<SkitterRagdoll>(bound.skeleton);
        if let Some(mut fallen) =
            ragdolls.into_iter().find(|ragdoll| ragdoll.bind().is_wholly_limp())
        {
            fallen.bind_mut().hit(point, impulse);
            return Ok(());
        }
        let space = SkeletonSpace::of(bound.skeleton)?;
        let mass = bound.part.mass(given, space.scale);
        let kick = (impulse.glam() / mass).clamp(-Vec3::splat(MAX_KICK), Vec3::splat(MAX_KICK));
        if self.hits.len() < MAX_HITS && self.base().is_active() {
            // A body that has been made heavier than it looks is startled less.
            let lightness = bound.part.mass(0.0, space.scale) / mass;
            let jerk = startle(&bound.part.body, impulse.glam()) * (space.scale * lightness);
            let flinch = if jerk.length() > kick.length() { jerk } else { kick };
            self.hits.push(PendingHit { point: point.glam(), kick: flinch });
            self.shove(kick, &space);
        }
        Ok(())
    }
}
