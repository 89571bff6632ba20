//! Sets the trunk on its feet, over any ground.
//!
//! Each girdle has a height of its own, and the pitch follows from the two. That height is the ground's
//! (`ground`) plus the stride's (`ride`), less what the girdle has to sink to keep its feet in reach.
//! Leaning, swaying and breathing go on top. Heights are in metres, in the creature's space.

use super::context::{GirdleGround, NaturalContext};
use super::ground::{HEIGHT_HALF_LIFE, follow_feet};
use super::rhythm::Rhythm;
use super::ride::{Bob, ride_heights};
use super::rig::{FORE, HIND, horizontal};
use super::stepper::FootStepper;
use crate::base::math::{cos_cycles, lerp, rotation_by, smoothstep};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::locomote::gait::{Foot, PostureSettings};
use crate::world::Tracking;
use crate::{Transform, World};
use glam::{Vec2, Vec3, Vec4};

struct Tuning {
    /// How far a slope of 45° lowers the girdles, in h.
    slope_crouch: f32,
    /// The half-life with which it comes back up.
    sink_half_life: f32,
    /// The same in a stride that is a clip's, which is to keep its own heights.
    styled_sink_half_life: f32,
    /// The lowest that a hip comes over a planted toe, in its leg's height.
    min_hip_height: f32,
    /// How far ahead of its hips a level biped looks at the ground, in h.
    look_ahead: f32,
    /// How far above its hips that ray starts, in h.
    look_ahead_height: f32,
    /// The fraction of the slope to there that it pitches by.
    look_ahead_pitch: f32,
    /// The fraction of the lean that would balance a turn which the body takes.
    turn_lean: f32,
    /// The same for a person who speeds up.
    surge_lean: f32,
    /// The same for one who brakes.
    braking_lean: f32,
    /// The same for a biped with a level body, in either.
    level_surge_lean: f32,
    /// The same for a quadruped, whose nose comes up as it sets off.
    rearing: f32,
    /// The fraction of the slope that a person leans into, going up it.
    hill_lean: f32,
    /// The same going down.
    downhill_lean: f32,
    /// The largest lean about each axis, in radians.
    max_lean: f32,
    lean_half_life: f32,
    /// Radians that a person leans forward by at a pace of 1.
    erect_stoop: f32,
    /// The same for a biped with a level body.
    level_stoop: f32,
    /// The pace beyond which a runner leans no more.
    max_stoop_pace: f32,
    /// A full crouch leans as a run at this pace would.
    crouch_stoop: f32,
    /// The most that the posture's `lean` scales that by.
    max_stoop_scale: f32,
    /// How far a walking biped sways over its stance foot, in h.
    sway: f32,
    /// The fraction of that which a run does without.
    running_sway_cut: f32,
    /// The fullness of a step from which it has all of its sway.
    full_sway_step: f32,
    /// How far a standing body shifts its weight, in h.
    weight_shift: f32,
    /// How many times as far it does when it changes legs.
    idle_shift: f32,
    /// Breaths in one cycle of that shift.
    breaths_per_shift: f32,
    /// The most that the posture's `breath_depth` scales it by.
    max_shift_scale: f32,
    /// The shortest breath, in seconds.
    min_breath_period: f32,
    /// Every slow rhythm of a standing body repeats after this many breaths.
    breath_cycle: f32,
}

const TUNING: Tuning = Tuning {
    slope_crouch: 0.06,
    sink_half_life: 0.35,
    styled_sink_half_life: 0.15,
    min_hip_height: 0.62,
    look_ahead: 1.1,
    look_ahead_height: 0.3,
    look_ahead_pitch: 0.6,
    turn_lean: 0.75,
    surge_lean: 0.95,
    braking_lean: 0.45,
    level_surge_lean: 0.35,
    rearing: 0.14,
    hill_lean: 0.5,
    downhill_lean: 0.15,
    max_lean: 0.45,
    lean_half_life: 0.3,
    erect_stoop: 0.17,
    level_stoop: 0.05,
    max_stoop_pace: 1.6,
    crouch_stoop: 3.0,
    max_stoop_scale: 2.0,
    sway: 0.02,
    running_sway_cut: 0.7,
    full_sway_step: 0.5,
    weight_shift: 0.007,
    idle_shift: 2.0,
    breaths_per_shift: 3.0,
    max_shift_scale: 3.0,
    min_breath_period: 0.05,
    breath_cycle: 15.0,
};

/// The hips or the shoulders.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Girdle {
    pub ground: GirdleGround,
    /// Its height over its rest height, before it bobs.
    pub ride_height: f32,
    /// How far it has sunk from there, to keep its feet in reach.
    pub sink: f32,
}

/// How the trunk is carried.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct NaturalTrunk {
    pub girdles: [Girdle; 2],
    /// The lean into acceleration, as axis times angle.
    pub lean: Vec3,
    /// How far the spine is bent into a turn, in radians to the left.
    pub bend: f32,
    /// Radians that the ground rises by ahead of a level biped.
    pub slope_ahead: f32,
    /// From 0 on the ground to 1 in the air.
    pub air: f32,
    /// Breaths taken since the slow rhythms last repeated.
    pub breaths: f32,
}

impl NaturalTrunk {
    /// At rest over these feet.
    pub fn new(feet: &[Foot<impl Tracking>], context: &NaturalContext) -> Self {
        let mut trunk = Self::default();
        trunk.follow_ground(feet, true, context);
        trunk
    }

    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        for Girdle { ground, .. } in &mut self.girdles {
            ground.point = movement.point(ground.point);
            ground.slope = movement.rotation * ground.slope;
        }
    }

    pub fn grounds(&self) -> [GirdleGround; 2] {
        self.girdles.map(|girdle| girdle.ground)
    }

    /// The steepest slope under a girdle, as rise over run.
    pub fn steepness(&self) -> f32 {
        let [hind, fore] = self.grounds();
        hind.slope.length().max(fore.slope.length())
    }

    /// Measures the slope ahead of a biped with a level body, whose chest is far ahead of its feet.
    pub fn look_ahead(&mut self, context: &NaturalContext, world: &mut impl World) {
        let NaturalContext { rig, walker, .. } = context;
        if !rig.is_biped || rig.is_erect {
            return;
        }
        let root = context.root();
        let distance = TUNING.look_ahead * rig.height;
        let mut rise = 0.0;
        if !context.is_airborne() && !context.input.coarse {
            let ahead = rig.girdles[HIND] + Vec3::NEG_Z * distance;
            let top = root.point(ahead + Vec3::Y * (TUNING.look_ahead_height * rig.height));
            let bottom = root.point(ahead.with_y(-rig.height));
            if let Some(hit) = world.cast_ray(top, bottom, walker.search_mask()) {
                rise = root.local_point(hit.point).y - walker.ground;
            }
        }
        let slope = (rise / distance).atan();
        self.slope_ahead = lerp(self.slope_ahead, slope, context.blend(HEIGHT_HALF_LIFE));
    }

    /// Advances by one tick, and returns the trunk's movement from rest. `mounts` has the movement of
    /// each leg's top on the trunk, and `jolt` is what pushes and landings add.
    pub fn settle(
        &mut self,
        feet: &[Foot<impl Tracking>],
        steppers: &[FootStepper],
        mounts: &[Transform],
        jolt: Transform,
        rhythm: &Rhythm,
        context: &NaturalContext,
    ) -> Transform {
        let heights = self.update_heights(feet, rhythm, context);
        self.update_lean(context);
        let breath_period =
            (context.posture.breath_period * context.breath_scale).max(TUNING.min_breath_period);
        self.breaths = (self.breaths + context.delta / breath_period) % TUNING.breath_cycle;
        let unjolted = self.movement(heights, rhythm, context);
        let movement = unjolted * jolt;

        let mut needed = Vec2::ZERO;
        // A leg whose foot stands high, as on a stair, is not crushed for the sake of a lower one.
        let mut allowed = Vec2::INFINITY;
        let mut room = Vec2::INFINITY;
        for (index, leg) in context.rig.legs.iter().enumerate() {
            let girdle = leg.girdle();
            let foot = &feet[index];
            let mount = movement * mounts[index];
            let for_foot = self.sink_needed(foot, &steppers[index], index, &mount, rhythm, context);
            needed[girdle] = needed[girdle].max(for_foot);
            room[girdle] = room[girdle].min(self.room_to_sink(
                index,
                foot,
                &(unjolted * mounts[index]),
                context,
            ));
            if foot.contact().is_some() {
                let toe = context.root().local_point(foot.position);
                let hip_height = mount.point(leg.shape.hip).y - toe.y;
                let spare = hip_height - TUNING.min_hip_height * leg.height;
                allowed[girdle] = allowed[girdle].min(spare);
            }
        }
        let rise = (-allowed * context.blend(HEIGHT_HALF_LIFE)).max(Vec2::ZERO);
        let sink = needed.min(allowed.max(Vec2::ZERO)).min(room.max(Vec2::ZERO))
            - rise * (1.0 - context.style.crouch);
        let propping = (-room).max(Vec2::ZERO);
        if sink == Vec2::ZERO && propping == Vec2::ZERO {
            return movement;
        }
        let for_all =
            |value: Vec2| if context.rig.is_biped { Vec2::splat(value[HIND]) } else { value };
        let sink = for_all(sink);
        self.girdles[HIND].sink += sink[HIND];
        self.girdles[FORE].sink += sink[FORE];
        self.movement(heights - sink + for_all(propping), rhythm, context) * jolt
    }

    /// How far a standing body has shifted its weight to the right, from −1 to 1 at the usual depth of
    /// breath.
    pub fn weight_shift(&self, rhythm: &Rhythm, context: &NaturalContext) -> f32 {
        let scale = context.posture.breath_depth / PostureSettings::default().breath_depth;
        let sine = cos_cycles(self.breaths / TUNING.breaths_per_shift - 0.25);
        scale.min(TUNING.max_shift_scale) * (1.0 - rhythm.fullness) * sine
            + TUNING.idle_shift * context.idling.shift
    }

    /// Updates the ground under each girdle, and returns its heights.
    fn follow_ground(
        &mut self,
        feet: &[Foot<impl Tracking>],
        snaps: bool,
        context: &NaturalContext,
    ) -> Vec2 {
        let hind = follow_feet(&mut self.girdles[HIND].ground, HIND, feet, snaps, context);
        if context.rig.is_biped {
            return Vec2::splat(hind);
        }
        Vec2::new(hind, follow_feet(&mut self.girdles[FORE].ground, FORE, feet, snaps, context))
    }

    /// Returns each girdle's height over its rest height, before it sinks any further in this tick.
    fn update_heights(
        &mut self,
        feet: &[Foot<impl Tracking>],
        rhythm: &Rhythm,
        context: &NaturalContext,
    ) -> Vec2 {
        let ground_heights = self.follow_ground(feet, false, context);
        let slope_crouch = TUNING.slope_crouch * self.steepness() * context.rig.height;
        let wanted = ride_heights(rhythm, context) - slope_crouch;
        let ride_blend = context.blend(HEIGHT_HALF_LIFE);
        let sink_blend = context.blend(lerp(
            TUNING.sink_half_life,
            TUNING.styled_sink_half_life,
            context.mix.weight,
        ));
        let mut heights =
            ground_heights + Bob::new(rhythm, context).at(rhythm.clock) * (1.0 - self.air);
        for (index, girdle) in self.girdles.iter_mut().enumerate() {
            girdle.ride_height = lerp(girdle.ride_height, wanted[index], ride_blend);
            girdle.sink *= 1.0 - sink_blend;
            heights[index] += girdle.ride_height - girdle.sink;
        }
        heights
    }

    fn update_lean(&mut self, context: &NaturalContext) {
        let limit = Vec3::splat(TUNING.max_lean);
        let blend = context.blend(TUNING.lean_half_life);
        self.lean = self.lean.lerp(wanted_lean(context).clamp(-limit, limit), blend);
        self.air = lerp(self.air, if context.is_airborne() { 1.0 } else { 0.0 }, blend);
    }

    /// The trunk's movement from rest, with its girdles at these heights.
    fn movement(&self, heights: Vec2, rhythm: &Rhythm, context: &NaturalContext) -> Transform {
        let NaturalContext { rig, posture, .. } = context;
        let pitch = if rig.is_biped {
            TUNING.look_ahead_pitch * self.slope_ahead
                - biped_stoop(rhythm, context)
                - self.hill_lean(rhythm, context)
        } else {
            let slope = (heights[FORE] - heights[HIND]) / rig.trunk_length();
            slope.atan().clamp(-posture.max_tilt, posture.max_tilt)
        };
        let pitched = Transform::about(rig.girdles[HIND], rotation_by(Vec3::X * pitch));

        let sway = if rig.is_biped { biped_sway(rhythm, context) } else { 0.0 };
        let mix = context.mix;
        let clip_shift = if mix.weight > 0.0 {
            mix.trunk_wave(rhythm.clock) + mix.mean(|it| it.styled.mean_trunk)
        } else {
            Vec4::ZERO
        };
        let sideways = (lerp(sway, clip_shift.z, mix.weight)
            + TUNING.weight_shift * self.weight_shift(rhythm, context))
            * rig.height;
        let breath_amplitude = 0.5 * posture.breath_depth * rig.height * (1.0 - rhythm.fullness);
        let breath = breath_amplitude * (cos_cycles(self.breaths) - 1.0);
        // Pitching shortens the trunk's extent over the ground. Its middle stays, so both ends move in.
        let middle = rig.girdles[HIND].midpoint(rig.girdles[FORE]);
        let back = lerp((middle - pitched.point(middle)).z, clip_shift.w * rig.height, mix.weight);
        let position = Vec3::new(sideways, heights[HIND] + breath, back);

        let surged = Transform::about(middle, rotation_by(Vec3::X * self.lean.x));
        let banked = Transform::about(Vec3::Y * heights[HIND], rotation_by(Vec3::Z * self.lean.z));
        banked * Transform { position, ..Transform::IDENTITY } * pitched * surged
    }

    /// Radians that a person leans forward by, for the slope that it walks up.
    fn hill_lean(&self, rhythm: &Rhythm, context: &NaturalContext) -> f32 {
        if !context.rig.is_erect {
            return 0.0;
        }
        let slope = self.girdles[HIND].ground.slope.dot(context.root().rotation * Vec3::NEG_Z);
        let fraction = if slope > 0.0 { TUNING.hill_lean } else { TUNING.downhill_lean };
        fraction * slope * rhythm.fullness * context.posture.lean.abs().min(TUNING.max_stoop_scale)
    }
}

/// The lean that suits the root's acceleration, as axis times angle.
fn wanted_lean(context: &NaturalContext) -> Vec3 {
    let NaturalContext { rig, motion, .. } = context;
    if context.is_airborne() {
        return Vec3::ZERO;
    }
    let balancing = horizontal(motion.acceleration) * (context.posture.lean / context.gravity);
    // A biped leans into a change of speed. A quadruped's nose comes up as it sets off.
    let is_braking = balancing.z * motion.velocity.z < 0.0;
    let pitch = match (rig.is_erect, rig.is_biped) {
        (true, _) if is_braking => TUNING.braking_lean * balancing.z,
        (true, _) => TUNING.surge_lean * balancing.z,
        (false, true) => TUNING.level_surge_lean * balancing.z,
        (false, false) => -TUNING.rearing * balancing.z,
    };
    Vec3::new(pitch, 0.0, -TUNING.turn_lean * balancing.x)
}

/// Radians that a biped leans forward by, for its speed and its crouch.
fn biped_stoop(rhythm: &Rhythm, context: &NaturalContext) -> f32 {
    let per_pace = if context.rig.is_erect { TUNING.erect_stoop } else { TUNING.level_stoop };
    let for_speed = per_pace
        * rhythm.froude.sqrt().min(TUNING.max_stoop_pace)
        * rhythm.forward
        * (1.0 - context.mix.weight);
    let for_crouch = context.style.crouch * TUNING.crouch_stoop * per_pace;
    (for_speed + for_crouch) * context.posture.lean.abs().min(TUNING.max_stoop_scale)
}

/// How far a biped has swayed to the right, in h. It is farthest in the middle of a stance.
fn biped_sway(rhythm: &Rhythm, context: &NaturalContext) -> f32 {
    let amplitude = TUNING.sway
        * context.style.weight
        * (1.0 - TUNING.running_sway_cut * rhythm.run)
        * smoothstep(0.0, TUNING.full_sway_step, rhythm.fullness);
    amplitude * rhythm.alternation(context.rig, HIND, 0.5 * rhythm.duty)
}

impl Plausible for NaturalTrunk {
    fn is_plausible(&self) -> bool {
        const MAX_SLOPE: f32 = 2.0;
        const MAX_LEAN: f32 = 2.0;
        let is_sound = |girdle: &Girdle| {
            plausible!(girdle.ground.point, girdle.ride_height, girdle.sink)
                && girdle.ground.slope.length() < MAX_SLOPE
        };
        self.girdles.iter().all(is_sound)
            && self.lean.length() < MAX_LEAN
            && plausible!(Share(self.bend), Share(self.slope_ahead))
            && plausible!(Share(self.air), Share(self.breaths))
    }
}
