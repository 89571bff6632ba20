//! The body of a person with a gun: its properties, methods and signals.

pub mod animator;
mod parts;
mod stairs;
mod tick;

use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::ticking::{CRAWLER_PRIORITY, can_query, is_editor, is_physics_threaded};
use crate::character::{SkitterWeaponHolder, WeaponAim};
use crate::whole_body::{SkitterHit, SkitterRagdoll};
use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{CharacterBody3D, Engine, ICharacterBody3D};
use godot::prelude::*;
use parts::Parts;
use tick::Movement;

/// The largest speed, length or acceleration that is accepted.
const MAX_VALUE: f32 = 1e4;
/// The farthest from the origin that it is put, in metres.
const MAX_DISTANCE: f32 = 1e9;

/// What it does with its eyes and its gun.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Attention {
    #[default]
    Relaxed,
    Watching,
    Aiming,
}

/// A person with a gun, who walks, runs, strafes, crouches, jumps and takes stairs.
///
/// [method SkitterRigger.rig_shooter] makes one, with its model, clips and modifiers. Call [method move], [method aim_at], [method jump] and [method fire]. It moves itself after your [code]_physics_process[/code], so do not call [method CharacterBody3D.move_and_slide]. To move it yourself, as over a network, call [code]set_physics_process(false)[/code]; its clips still follow how it moves. Its origin is on the ground, and -Z is forward.
#[derive(GodotClass)]
#[class(init, tool, base = CharacterBody3D)]
pub struct SkitterShooter {
    /// While [code]true[/code], it moves at [member run_speed].
    #[export]
    running: bool,
    /// While [code]true[/code], it crouches and its collider is lower. It stands up only where there is room.
    #[export]
    crouching: bool,

    /// How fast it walks. The rigger sets this and the next two to the speeds of its clips.
    #[export_group(name = "Movement")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = Number::new(1.4, 0.0..=MAX_VALUE))]
    walk_speed: Number,
    /// How fast it moves while [member running].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = Number::new(4.0, 0.0..=MAX_VALUE))]
    run_speed: Number,
    /// How fast it moves while it crouches.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m/s"))]
    #[init(val = Number::new(1.0, 0.0..=MAX_VALUE))]
    crouch_speed: Number,
    /// How quickly it starts, stops and changes direction on the ground.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = Number::new(15.0, 0.0..=MAX_VALUE))]
    acceleration: Number,
    /// The fraction of [member acceleration] that it has in the air.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(0.2, 0.0..=1.0))]
    air_control: Number,
    /// The fastest that it turns, in radians per second.
    #[export(range = (0.0, 1080.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = Number::new(360f32.to_radians(), 0.0..=MAX_VALUE))]
    turn_speed: Number,
    /// How high [method jump] lifts it.
    #[export(range = (0.0, 3.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.7, 0.0..=MAX_VALUE))]
    jump_height: Number,
    /// How long it crouches before a jump leaves the ground. At 0 it leaves at once.
    #[export(range = (0.0, 0.5, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.1, 0.0..=10.0))]
    jump_delay: Number,
    /// The highest step that it walks up or down. Stairs need no ramp over them.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.35, 0.0..=MAX_VALUE))]
    step_height: Number,
    /// How much stairs and slopes slow it. At 1 it has half its speed on a slope of 45°, and at 0 all of it.
    #[export(range = (0.0, 3.0, 0.01))]
    #[init(val = Number::new(0.8, 0.0..=100.0))]
    slope_slowdown: Number,
    /// The height of its collider while it crouches, as a fraction of that when it stands.
    #[export(range = (0.1, 1.0, 0.01))]
    #[init(val = Number::new(0.7, 0.1..=1.0))]
    crouch_height: Number,

    /// How far a shot flies.
    #[export_group(name = "Shots", prefix = "shot_")]
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Number::new(200.0, 0.0..=MAX_VALUE))]
    shot_range: Number,
    /// How hard a shot strikes.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "N·s"))]
    #[init(val = Number::new(15.0, 0.0..=MAX_VALUE))]
    shot_impulse: Number,
    /// The physics layers that stop a shot. Characters are hit on any layer.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    shot_mask: i64,

    /// What [method move] was last given, in world space.
    direction: Vec3,
    attention: Attention,
    /// What it aims at or watches, in world space.
    focus: Vec3,
    #[init(val = {
        // A game's scripts give their orders at priority 0.
        base.to_init_gd().set_physics_process_priority(CRAWLER_PRIORITY);
        Movement::default()
    })]
    movement: Movement,
    /// Found when they are first needed.
    parts: Option<Parts>,
    has_entered_tree: bool,
    /// Whether a clip has it on the ground, where its collider stops nobody.
    is_off_layers: bool,
    /// A body that is added in a tick is in no space until the next, if physics has its own thread.
    waits_for_space: bool,
    reporter: Reporter,
    base: Base<CharacterBody3D>,
}

#[godot_api]
impl ICharacterBody3D for SkitterShooter {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE if !is_editor() => self.enter(),
            // It comes after a script's `_physics_process`, and a script can switch it off.
            Node3DNotification::PHYSICS_PROCESS if !is_editor() => self.move_body(),
            Node3DNotification::INTERNAL_PROCESS if !is_editor() => self.animate(),
            Node3DNotification::INTERNAL_PHYSICS_PROCESS if !is_editor() => self.measure_travel(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        report::warnings(Parts::problem(&self.base()))
    }
}

#[godot_api]
impl SkitterShooter {
    /// Emitted by [method fire]. The shot went between these global points.
    #[signal]
    fn fired(from: Vector3, to: Vector3);

    /// Emitted when another shooter's [method fire] hits this one, just before the blow lands.
    #[signal]
    fn hit_taken(hit: Gd<SkitterHit>);

    /// Emitted when a clip that [method play_clip] started has reached its end.
    #[signal]
    fn clip_finished(clip: GString);

    /// Has it move in this global [param direction] until the next call. A length of 1 or more is full speed, and zero stops it.
    #[func(rename = move)]
    fn move_toward(&mut self, direction: Vector3) {
        if self.reporter.finite("move", direction.is_finite()) {
            self.direction =
                direction.glam().clamp(Vec3::splat(-MAX_VALUE), Vec3::splat(MAX_VALUE));
        }
        flush!(self);
    }

    /// Raises the gun and aims it at a global [param point], until the next call of this, [method watch] or [method relax]. It faces that way as it moves.
    #[func]
    fn aim_at(&mut self, point: Vector3) {
        self.attend("aim_at", Attention::Aiming, point);
    }

    /// Lowers the gun and looks at a global [param point].
    #[func]
    fn watch(&mut self, point: Vector3) {
        self.attend("watch", Attention::Watching, point);
    }

    /// Lowers the gun and looks ahead. It faces the way that it goes. It starts out like this.
    #[func]
    fn relax(&mut self) {
        self.attention = Attention::Relaxed;
    }

    /// Returns the global point that it last aimed at or watched.
    #[func]
    fn get_focus(&self) -> Vector3 {
        Vector3::from_array(self.focus.to_array())
    }

    /// Jumps after [member jump_delay], if it is on the ground, has only just left it, or is about to land.
    #[func]
    fn jump(&mut self) {
        self.movement.ask_for_jump();
    }

    /// Returns [code]true[/code] if it is aiming, has its gun up and pointing roughly at its target, is on its feet or in a saddle, and is playing no clip.
    #[func]
    fn can_fire(&mut self) -> bool {
        let is_aiming = self.attention == Attention::Aiming;
        let focus = self.focus;
        self.parts().is_some_and(|parts| is_aiming && parts.can_fire() && parts.points_at(focus))
    }

    /// Fires along the barrel, with recoil, and returns the [SkitterHit] or [code]null[/code] for a miss. A character who is hit flinches, and a loose body is pushed. Unless it [method can_fire], it does nothing. Call it in a physics tick. The rate of fire and the ammunition are yours to keep.
    #[func(gd_self)]
    fn fire(mut this: Gd<Self>) -> Option<Gd<SkitterHit>> {
        let shot = this.bind_mut().shoot()?;
        let arguments = [shot.from.to_variant(), shot.to.to_variant()];
        this.upcast_mut::<Node>().emit_signal("fired", &arguments);
        let hit = shot.hit?;
        let victim = hit.bind().get_victim().and_then(|victim| victim.try_cast::<Self>().ok());
        if let Some(mut victim) = victim {
            victim.upcast_mut::<Node>().emit_signal("hit_taken", vslice![hit]);
        }
        hit.bind().strike(shot.impulse);
        Some(hit)
    }

    /// Plays one of [method get_clip_names] in place of walking and aiming. With [param upper_body], the legs go on walking, as for a reload. Otherwise it ignores [method move] meanwhile, and goes wherever the clip does. A clip that loops, or ends on the ground, lasts until [method stop_clip].
    #[func]
    fn play_clip(&mut self, clip: GString, #[opt(default = false)] upper_body: bool) {
        let outcome = self.parts().map(|parts| parts.animator.play(&clip, upper_body));
        if let Some(Err(problem)) = outcome {
            self.reporter.problem_with("play_clip", || problem);
        }
        flush!(self);
    }

    /// Fades out the clip that [method play_clip] started.
    #[func]
    fn stop_clip(&mut self) {
        if let Some(parts) = self.parts() {
            parts.animator.stop();
        }
    }

    /// Returns the name of the clip that [method play_clip] started, or an empty string once that is over.
    #[func]
    fn get_playing_clip(&mut self) -> GString {
        self.parts().and_then(|parts| parts.animator.playing()).unwrap_or_default()
    }

    /// Returns the names that [method play_clip] takes.
    #[func]
    fn get_clip_names(&mut self) -> PackedStringArray {
        self.parts().map(|parts| parts.animator.clip_names()).unwrap_or_default()
    }

    /// Puts it at this global [param transform], at rest, with no blend from where it was. It keeps its scale.
    #[func]
    fn teleport(&mut self, transform: Transform3D) {
        let Some(to) =
            Placement::of(transform).filter(|it| it.pose.position.length() <= MAX_DISTANCE)
        else {
            self.reporter.problem("`teleport` did nothing: the transform is not finite, is over a million kilometres away, or has a scale of zero. Pass another.");
            return flush!(self);
        };
        self.movement.forget();
        if let Some(parts) = self.parts.as_mut().filter(|parts| parts.is_valid()) {
            parts.reset();
        }
        let mut body = self.base_mut();
        body.set_velocity(Vector3::ZERO);
        let from =
            if body.is_inside_tree() { body.get_global_transform() } else { body.get_transform() };
        let scale = Placement::of(from).map_or(to.scale, |from| from.scale);
        let transform = Placement { scale, ..to }.affine().engine();
        if body.is_inside_tree() {
            body.set_global_transform(transform);
            body.reset_physics_interpolation();
        } else {
            body.set_transform(transform);
        }
    }

    /// Returns the modifier that aims its gun.
    #[func]
    fn get_weapon_aim(&mut self) -> Option<Gd<WeaponAim>> {
        self.parts()?.aim()
    }

    /// Returns the node that holsters, swaps and drops guns.
    #[func]
    fn get_weapon_holder(&mut self) -> Option<Gd<SkitterWeaponHolder>> {
        self.parts()?.holder()
    }

    /// Returns its ragdoll. It stands still while that is down.
    #[func]
    fn get_ragdoll(&mut self) -> Option<Gd<SkitterRagdoll>> {
        self.parts()?.ragdoll()
    }
}

/// A shot that has been traced, and has yet to strike.
struct Shot {
    from: Vector3,
    to: Vector3,
    hit: Option<Gd<SkitterHit>>,
    /// In N·s.
    impulse: f32,
}

impl SkitterShooter {
    fn enter(&mut self) {
        self.movement.forget();
        self.waits_for_space = is_physics_threaded() && Engine::singleton().is_in_physics_frame();
        let is_first = !std::mem::replace(&mut self.has_entered_tree, true);
        let mut node = self.base_mut();
        node.set_process_internal(true);
        node.set_physics_process_internal(true);
        if is_first {
            node.set_physics_process(true);
        }
    }

    fn has_parts(&self) -> bool {
        self.parts.as_ref().is_some_and(Parts::is_valid)
    }

    /// `None` if it has not been rigged, or in the editor.
    fn parts(&mut self) -> Option<&mut Parts> {
        if !self.has_parts() && !is_editor() {
            let node = self.base().clone();
            let reentrant = self.base_mut();
            let found = Parts::find(&node);
            drop(reentrant);
            self.parts = found.inspect_err(|problem| self.reporter.problem(problem)).ok();
            flush!(self);
        }
        self.parts.as_mut()
    }

    fn attend(&mut self, method: &str, attention: Attention, point: Vector3) {
        if self.reporter.finite(method, point.is_finite()) {
            self.attention = attention;
            self.focus = point.glam();
        }
        flush!(self);
    }

    fn shoot(&mut self) -> Option<Shot> {
        let node = self.base().clone();
        let can_trace = can_query("fire", &node, &mut self.reporter);
        let range = number!(self.shot_range);
        let impulse = number!(self.shot_impulse);
        flush!(self);
        if !can_trace || !self.can_fire() {
            return None;
        }
        let mut aim = self.parts()?.aim()?;
        let muzzle: Transform3D = aim.call("get_muzzle_transform", &[]).try_to().ok()?;
        aim.call("apply_recoil", &[]);
        let end = muzzle * (Vector3::FORWARD * range);
        // The barrel may stand through an enemy who is close, so the ray starts over the shooter's feet.
        let from_feet = (muzzle.origin - node.get_global_position()).glam();
        let reach = from_feet.reject_from(node.get_up_direction().glam()).length();
        let hit = SkitterHit::cast_ray(
            node.get_world_3d(),
            muzzle * (Vector3::BACK * reach),
            end,
            Some(node.upcast()),
            self.shot_mask,
        );
        let to = hit.as_ref().map_or(end, |hit| hit.bind().position);
        Some(Shot { from: muzzle.origin, to, hit, impulse })
    }
}
