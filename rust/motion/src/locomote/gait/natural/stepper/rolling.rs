//! How a foot is rotated: it rolls from heel to toe on the ground, and curls in the air.
//!
//! A pitch is in radians that the heel is up by.

use super::FootStepper;
use super::leg_context::LegContext;
use crate::base::math::{lerp, ramp, smoothstep};
use crate::locomote::gait::Foot;
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::natural::rig::{FORE, NaturalLeg};
use crate::locomote::gait::swing::Swing;
use crate::solve::body::WalkRun;
use crate::world::Tracking;
use glam::Vec3;

struct Tuning {
    /// The fraction of a stance by which the toe has come down.
    flat_by: f32,
    /// The fraction of a stance at which the heel starts to lift.
    heel_lift_from: f32,
    /// The pitch that a hind foot curls to in the air.
    hind_curl: WalkRun,
    /// The same for a forefoot.
    fore_curl: WalkRun,
    /// The fraction of that in a step backward or sideways.
    backward_curl: f32,
    /// The fraction of it that a plantigrade foot has.
    plantigrade_curl: f32,
    /// The fraction of a swing by which a foot has curled.
    curled_by: f32,
    /// The fraction of a swing from which a hind foot uncurls.
    hind_uncurl_from: f32,
    /// The same for a forefoot.
    fore_uncurl_from: f32,
    /// The fraction of a swing by which either has uncurled.
    uncurled_by: f32,
    /// The fraction of a swing by which a carpus has folded.
    folded_by: f32,
    /// The fraction of a swing from which it opens.
    unfold_from: f32,
    /// The fraction of a swing by which it has opened.
    unfolded_by: f32,
    /// The pitch of a free foot that is not tucked up.
    hanging_pitch: f32,
    /// The half-life of a free foot's rotation, in √(h/g).
    free_half_life: f32,
}

const TUNING: Tuning = Tuning {
    flat_by: 0.2,
    heel_lift_from: 0.5,
    hind_curl: WalkRun { walk: 0.75, run: 1.25 },
    fore_curl: WalkRun { walk: 1.25, run: 1.75 },
    backward_curl: 0.3,
    plantigrade_curl: 0.9,
    curled_by: 0.25,
    hind_uncurl_from: 0.15,
    fore_uncurl_from: 0.4,
    uncurled_by: 0.92,
    folded_by: 0.3,
    unfold_from: 0.55,
    unfolded_by: 0.95,
    hanging_pitch: 0.15,
    free_half_life: 0.15,
};

fn full_curl(leg: &NaturalLeg) -> WalkRun {
    if leg.girdle() == FORE { TUNING.fore_curl } else { TUNING.hind_curl }
}

impl FootStepper {
    /// Sets the heading, the normal, the pitch and the fold for this tick.
    pub(super) fn update_roll(&mut self, foot: &Foot<impl Tracking>, tick: &LegContext) {
        match &foot.support {
            Support::Planted(contact) => self.roll_planted(foot.phase, contact.normal, tick),
            Support::Swinging(swing) => self.roll_swinging(swing, tick),
            Support::Free { .. } => self.roll_free(tick),
        }
    }

    fn roll_planted(&mut self, phase: f32, normal: Vec3, tick: &LegContext) {
        let pitches = tick.rhythm.pitches(tick.leg);
        let stance_fraction = phase / self.duty(tick.rhythm);
        let toe_up = 1.0 - smoothstep(0.0, TUNING.flat_by, stance_fraction);
        let heel_up = ramp(TUNING.heel_lift_from, 1.0, stance_fraction).powi(2);
        self.pitch = pitches.landing * toe_up + pitches.lift_off * heel_up;
        self.fold = 0.0;
        self.heading = self.landing_heading;
        self.normal = normal;
    }

    fn roll_swinging(&mut self, swing: &Swing<impl Tracking>, tick: &LegContext) {
        let LegContext { leg, rhythm, .. } = *tick;
        let progress = swing.progress;
        let mut weight = rhythm.fullness * lerp(TUNING.backward_curl, 1.0, rhythm.forward.max(0.0));
        if leg.is_plantigrade {
            weight *= TUNING.plantigrade_curl;
        }
        let curl = (full_curl(leg).at(rhythm.run) * weight).max(self.lift_pitch).min(leg.max_curl);
        let curled = lerp(self.lift_pitch, curl, smoothstep(0.0, TUNING.curled_by, progress));
        let uncurl_from =
            if leg.girdle() == FORE { TUNING.fore_uncurl_from } else { TUNING.hind_uncurl_from };
        let uncurled = smoothstep(uncurl_from, TUNING.uncurled_by, progress);
        self.pitch = lerp(curled, rhythm.pitches(leg).landing, uncurled);

        let unfolded = smoothstep(TUNING.unfold_from, TUNING.unfolded_by, progress);
        self.fold = smoothstep(0.0, TUNING.folded_by, progress) * (1.0 - unfolded);

        let travel = swing.travel(progress);
        self.heading =
            self.lift_heading.lerp(self.landing_heading, travel).normalize_or(self.landing_heading);
        self.normal = swing.from.normal.lerp(swing.to.normal, travel).normalize_or(swing.to.normal);
    }

    fn roll_free(&mut self, tick: &LegContext) {
        let root = tick.context.root();
        let blend = tick.context.blend(TUNING.free_half_life);
        let tucked = tick.tuck().unwrap_or(1.0);
        let pitch = lerp(TUNING.hanging_pitch, full_curl(tick.leg).walk, tucked);
        self.pitch = lerp(self.pitch, pitch, blend);
        self.fold = lerp(self.fold, tucked, blend);
        let forward = root.rotation * Vec3::NEG_Z;
        self.heading = self.heading.lerp(forward, blend).normalize_or(self.heading);
        self.normal = self.normal.lerp(root.up(), blend).normalize_or(root.up());
    }
}
