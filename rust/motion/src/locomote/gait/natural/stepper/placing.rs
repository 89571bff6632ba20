//! Where a foot is in this tick, once the trunk is in place.
//!
//! A planted foot never slides: it raises its heel to stay in reach, and lifts if that is not enough. A
//! foot in the air is pulled into reach of its hip. Tuning has its lengths in the leg's own height.

use super::FootStepper;
use super::leg_context::LegContext;
use crate::base::math::{arc, cos_cycles, smoothstep};
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::natural::rig::{HIND, horizontal};
use crate::locomote::gait::swing::{Swing, rise};
use crate::locomote::gait::{Foot, FootEvent};
use crate::solve::body::WalkRun;
use crate::world::Tracking;
use crate::{Transform, World};
use glam::Vec3;

struct Tuning {
    /// A planted foot lifts when it is this far out of reach.
    max_overreach: f32,
    /// It does not in this fraction of its stance, if it is ahead of its home.
    landing_grace: f32,
    /// How far the top of a hind foot's arc comes before the middle of its swing, from 0 to 1.
    early_peak: WalkRun,
    /// What an `early_peak` of 1 adds to the arc's first half and takes off its second, in step heights.
    early_peak_height: f32,
    /// The fraction of its reach that a leg gives up in the middle of a swing, so that the knee bends.
    swing_slack: f32,
    /// The same for a free foot, as a fraction of that.
    free_slack: f32,
    /// How far a swinging ankle keeps under its hip.
    min_depth_under_hip: f32,
    /// The largest fraction of its arc that it gives up for that.
    max_arc_cut: f32,
    /// Where the toe of a hind foot is tucked to in the air, from its home.
    hind_tuck: Vec3,
    /// The same for a forefoot.
    fore_tuck: Vec3,
    /// How far a foot that has found no ground is tucked up, from 0 to 1.
    hanging_tuck: f32,
    /// A falling foot reaches ahead by the body's travel in this time, in √(h/g).
    reach_ahead_time: f32,
    /// The farthest that it does.
    max_reach_ahead: f32,
    /// The half-life of a free foot's position, in √(h/g).
    free_half_life: f32,
    /// How far ahead a swinging foot tests the ground, as a fraction of its swing.
    look_ahead: f32,
    /// The gap that it keeps from that ground, in the middle of its swing.
    ground_gap: f32,
    /// How fast it rises for that ground, for each √(h/g).
    rising_speed: f32,
    /// The half-life of the height that it adds for that, in √(h/g).
    extra_height_half_life: f32,
    /// The fraction of its swing from which it comes down regardless.
    extra_height_until: f32,
}

const TUNING: Tuning = Tuning {
    max_overreach: 0.004,
    landing_grace: 0.35,
    early_peak: WalkRun { walk: 0.35, run: 0.7 },
    early_peak_height: 0.8,
    swing_slack: 0.07,
    free_slack: 0.3,
    min_depth_under_hip: 0.3,
    max_arc_cut: 0.75,
    hind_tuck: Vec3::new(0.0, 0.4, 0.22),
    fore_tuck: Vec3::new(0.0, 0.42, -0.08),
    hanging_tuck: 0.2,
    reach_ahead_time: 0.25,
    max_reach_ahead: 0.3,
    free_half_life: 0.12,
    look_ahead: 0.2,
    ground_gap: 0.06,
    rising_speed: 1.5,
    extra_height_half_life: 0.06,
    extra_height_until: 0.92,
};

impl FootStepper {
    /// Sets the foot's position. `mount` takes the leg's top from rest to where it is.
    pub fn place<T: Tracking>(
        &mut self,
        foot: &mut Foot<T>,
        mount: &Transform,
        tick: &LegContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        if foot.contact().is_some()
            && !self.raise_heel_into_reach(foot.position, mount, tick)
            && self.has_better_place(foot, tick)
        {
            self.lift(foot, 0.0, true, tick, world, report);
        }
        match &mut foot.support {
            Support::Planted(_) => {}
            Support::Swinging(swing) => {
                foot.position = self.swinging_toe(swing, mount, tick, world)
            }
            Support::Free { held, .. } => {
                let blend = tick.context.blend(TUNING.free_half_life);
                *held = held.lerp(free_toe_goal(mount, tick), blend);
                let toe = tick.context.root().point(*held);
                let slack = TUNING.free_slack * TUNING.swing_slack;
                foot.position = self.pulled_into_reach(toe, slack, 0.0, mount, tick);
            }
        }
    }

    /// Whether a step would help a planted foot that is out of reach. It would not if the foot stands
    /// at its home, or if it has only just landed and the body is still coming over it.
    fn has_better_place(&self, foot: &Foot<impl Tracking>, tick: &LegContext) -> bool {
        let LegContext { leg, rhythm, context, .. } = *tick;
        if !rhythm.is_moving {
            return self.is_far_from_home(foot, leg, false, context);
        }
        let offset = context.root().local_point(foot.position) - leg.home;
        let is_ahead = offset.dot(context.home_velocity(leg)) > 0.0;
        !(is_ahead && foot.phase < TUNING.landing_grace * rhythm.duty)
    }

    /// Raises the heel of a planted foot as far as the leg needs. Returns whether that was enough.
    fn raise_heel_into_reach(&mut self, toe: Vec3, mount: &Transform, tick: &LegContext) -> bool {
        let leg = tick.leg;
        let hip = hip_in_world(self.ankle(toe, leg), mount, tick);
        let to_hip = self.roll().flat.conjugate() * (hip - toe);
        let mix = tick.context.mix;
        let reach = leg.shape.reach * mix.stretch(tick.index);
        self.pitch = leg.shape.pitch_in_reach(to_hip, self.pitch, reach);
        self.ankle(toe, leg).distance(hip) <= reach + TUNING.max_overreach * leg.height
    }

    /// Where the toe of a swinging foot would be, if the foot were flat.
    fn swinging_toe(
        &mut self,
        swing: &Swing<impl Tracking>,
        mount: &Transform,
        tick: &LegContext,
        world: &mut impl World,
    ) -> Vec3 {
        let up = tick.context.root().up();
        // It is the tip of the curled toe that follows the arc.
        let curl_offset = self.roll().flat * tick.leg.shape.toe_shift(self.pitch, self.fold);
        let flat_toe =
            self.on_clip_path(point_on_arc(swing, tick) - curl_offset, curl_offset, swing, tick);
        let tip = flat_toe + curl_offset;
        let own = 1.0 - tick.context.mix.weight;
        let under = swing.from.point.lerp(swing.to.point, swing.travel(swing.progress));
        let max_drop = own * TUNING.max_arc_cut * (tip - under).dot(up).max(0.0);
        let slack = own * TUNING.swing_slack * rise(swing.progress);
        let toe = self.pulled_into_reach(flat_toe, slack, max_drop, mount, tick);
        if swing.guarded && !tick.context.input.coarse {
            self.clear_rough_ground(swing, toe + curl_offset, tick, world);
        }
        let fade = 1.0 - smoothstep(TUNING.extra_height_until, 1.0, swing.progress);
        toe + up * (self.extra_height * fade)
    }

    /// Moves a toe in the air so that its ankle is in reach, with the fraction `slack` to spare. It is
    /// first lowered by up to `max_drop` metres, to keep the ankle under the hip.
    fn pulled_into_reach(
        &self,
        toe: Vec3,
        slack: f32,
        max_drop: f32,
        mount: &Transform,
        tick: &LegContext,
    ) -> Vec3 {
        let leg = tick.leg;
        let up = tick.context.root().up();
        let ankle = self.ankle(toe, leg);
        let from_hip = ankle - hip_in_world(ankle, mount, tick);
        let excess_height = from_hip.dot(up) + TUNING.min_depth_under_hip * leg.height;
        let lowered = from_hip - up * excess_height.clamp(0.0, max_drop);
        toe + (lowered.clamp_length_max(
            leg.shape.reach * tick.context.mix.stretch(tick.index) * (1.0 - slack),
        ) - from_hip)
    }

    /// Sets the extra height that takes a swinging sole over the ground under it and just ahead.
    fn clear_rough_ground(
        &mut self,
        swing: &Swing<impl Tracking>,
        toe: Vec3,
        tick: &LegContext,
        world: &mut impl World,
    ) {
        let leg = tick.leg;
        let up = tick.context.root().up();
        let progress = swing.progress;
        let gap = TUNING.ground_gap * leg.height * rise(progress);
        let travel = swing.point((progress + TUNING.look_ahead).min(1.0)) - swing.point(progress);
        let ahead = travel.reject_from_normalized(up) + self.heading * gap;
        let flat_heel = arc(up, self.normal) * self.heading * -leg.shape.sole_length();
        let heel_rise = flat_heel.length() * self.pitch.max(0.0).sin();
        let heel = flat_heel * self.pitch.cos() + self.normal * heel_rise;

        let search = tick.search(self.heading);
        let mut height_needed_at = |offset: Vec3| match search.ground_at(toe + offset, world) {
            Some(hit) => (hit.point - toe - offset).dot(up) + gap,
            None => 0.0,
        };
        let mut needed = 0f32;
        for offset in [Vec3::ZERO, heel, 0.5 * heel] {
            needed = needed.max(height_needed_at(offset));
        }
        // What is still ahead can be risen to over several ticks.
        let max_rise =
            TUNING.rising_speed * leg.height * tick.context.delta / tick.context.time_unit();
        needed = needed.max(height_needed_at(ahead).min(self.extra_height + max_rise));
        if leg.is_broad {
            let side = self.heading.cross(up) * (0.5 * leg.shape.sole_width);
            for side in [side, -side] {
                needed = needed.max(height_needed_at(side + 0.5 * ahead));
            }
        }
        let kept = 1.0 - tick.context.blend(TUNING.extra_height_half_life);
        self.extra_height = needed.max(self.extra_height * kept);
    }
}

/// Where the hip is for this ankle. Both are in world space.
fn hip_in_world(ankle: Vec3, mount: &Transform, tick: &LegContext) -> Vec3 {
    let root = tick.context.root();
    root.point(tick.leg.hip_for(mount, root.local_point(ankle)))
}

/// Where a free foot is held, in the creature's space. It is tucked up in flight, and reaches ahead for
/// a landing. `mount` takes the leg's top from rest to where it is.
fn free_toe_goal(mount: &Transform, tick: &LegContext) -> Vec3 {
    let LegContext { leg, context, .. } = *tick;
    let grounded_tuck = if tick.layout().enabled { TUNING.hanging_tuck } else { 1.0 };
    let tuck_weight = tick.tuck().unwrap_or(grounded_tuck);
    let travel =
        horizontal(context.motion.velocity) * (TUNING.reach_ahead_time * context.time_unit());
    let reaching = travel.clamp_length_max(TUNING.max_reach_ahead * leg.height);
    let tucked = if leg.girdle() == HIND { TUNING.hind_tuck } else { TUNING.fore_tuck };
    let on_trunk = mount.point(leg.home + reaching.lerp(tucked * leg.height, tuck_weight));
    if leg.girdle() == HIND || !context.is_airborne() {
        return on_trunk;
    }
    // A forefoot reaches for the ground, however the trunk is pitched.
    (leg.home + reaching).lerp(on_trunk, tuck_weight)
}

/// The toe's position on its swing. A hind foot is highest early on.
fn point_on_arc(swing: &Swing<impl Tracking>, tick: &LegContext) -> Vec3 {
    let progress = swing.progress;
    let early = if tick.leg.girdle() == HIND { TUNING.early_peak.at(tick.rhythm.run) } else { 0.0 };
    let skew = TUNING.early_peak_height * early * rise(progress) * cos_cycles(0.5 * progress);
    swing.point(progress) + tick.context.root().up() * (tick.step_height() * skew)
}
