//! The inputs for one leg in one tick, and the step that they call for.

use crate::base::math::{lerp, ramp};
use crate::locomote::gait::LegLayout;
use crate::locomote::gait::natural::context::NaturalContext;
use crate::locomote::gait::natural::foothold::SoleSearch;
use crate::locomote::gait::natural::rhythm::Rhythm;
use crate::locomote::gait::natural::ride::stance_centre;
use crate::locomote::gait::natural::rig::{FORE, NaturalLeg};
use crate::locomote::gait::swing::Clearance;
use crate::locomote::gait::tick::tuck;
use crate::solve::body::WalkRun;
use glam::Vec3;

/// Heights are in the mean of h and the leg's own height.
struct Tuning {
    /// How high a hind foot lifts.
    hind_lift: WalkRun,
    /// How high a forefoot lifts.
    fore_lift: WalkRun,
    /// What a leaping gait adds to either.
    leap_lift: f32,
    /// The fraction of that for a foreleg with no carpus, which has to lift from the shoulder.
    stiff_lift: f32,
    /// The fraction that is left at a style's energy of 0.
    min_energy_lift: f32,
    /// The fraction that a wholly lame leg does without.
    lame_lift_cut: f32,
    /// How far a hind foot is still drawn up as the forefeet land, from 0 to 1.
    trailing_tuck: f32,
    /// Hind legs are stretched out while the body rises faster than this, in √(g·h).
    trailing_speed: f32,
    /// The most of a swing, at each end, in which a foot only rises or falls.
    max_vertical_fraction: f32,
}

const TUNING: Tuning = Tuning {
    hind_lift: WalkRun { walk: 0.075, run: 0.2 },
    fore_lift: WalkRun { walk: 0.13, run: 0.22 },
    leap_lift: 0.1,
    stiff_lift: 0.7,
    min_energy_lift: 0.4,
    lame_lift_cut: 0.55,
    trailing_tuck: 0.4,
    trailing_speed: 0.9,
    max_vertical_fraction: 0.08,
};

/// The inputs for one leg in one tick.
pub(in crate::locomote::gait::natural) struct LegContext<'a> {
    pub index: usize,
    pub leg: &'a NaturalLeg,
    pub rhythm: &'a Rhythm,
    pub context: &'a NaturalContext<'a>,
}

/// Where a step should end, in world space, before the ground is searched.
pub(super) struct StepTarget {
    pub toe: Vec3,
    /// The direction in which the foot should point.
    pub heading: Vec3,
}

impl<'a> LegContext<'a> {
    #[inline]
    pub fn new(index: usize, rhythm: &'a Rhythm, context: &'a NaturalContext<'a>) -> Self {
        Self { index, leg: &context.rig.legs[index], rhythm, context }
    }

    #[inline]
    pub(super) fn layout(&self) -> &LegLayout {
        self.context.walker.layout(self.index)
    }

    /// Whether its foot may be on the ground.
    #[inline]
    pub(super) fn can_stand(&self) -> bool {
        !self.context.is_airborne()
            && !self.context.is_raised[self.leg.girdle()]
            && self.layout().enabled
    }

    /// How far its foot is drawn up in a jump, from 0 to 1. `None` if it is in none.
    #[inline]
    pub(super) fn tuck(&self) -> Option<f32> {
        let is_fore = self.leg.girdle() == FORE;
        let is_raised = self.context.is_raised[self.leg.girdle()];
        let Some(tuck) = tuck(self.context.input) else {
            return is_raised.then_some(if is_fore { 1.0 } else { TUNING.trailing_tuck });
        };
        // Hind legs trail after the push, and are still drawn up when the forefeet land.
        let speed_unit = self.context.rig.height / self.context.time_unit();
        let rising = ramp(0.0, TUNING.trailing_speed * speed_unit, self.context.motion.velocity.y);
        Some(match (is_fore, self.context.rig.is_biped) {
            (true, _) => tuck,
            (false, true) => tuck * (1.0 - rising),
            (false, false) => tuck.max(TUNING.trailing_tuck) * (1.0 - rising),
        })
    }

    /// A search for this leg's foot, pointing along `heading`.
    #[inline]
    pub(super) fn search(&self, heading: Vec3) -> SoleSearch<'a> {
        SoleSearch::new(self.index, heading, self.context)
    }

    /// The target of a foot that lands after this fraction of a stride. It is under where the body will
    /// be in the middle of that stance.
    pub(super) fn step_target(&self, strides_to_landing: f32) -> StepTarget {
        let Self { leg, rhythm, context, .. } = *self;
        let mid_stance_root = if rhythm.is_moving {
            let seconds = (strides_to_landing + 0.5 * rhythm.duty) / rhythm.cadence;
            let mut root = context.motion.predict_level(context.walker.centre, seconds);
            root.position -= context.root().rotation * context.motion.braking_shortfall(seconds);
            root
        } else {
            *context.root()
        };
        let toe = mid_stance_root.point(stance_centre(self.index, rhythm, context));
        // On a slope, a girdle's ground is far from the level of the root.
        let up = context.root().up();
        let rise =
            context.grounds.map_or(0.0, |grounds| grounds[leg.girdle()].height_above(toe, up));
        StepTarget { toe: toe + up * rise, heading: mid_stance_root.rotation * Vec3::NEG_Z }
    }

    /// The height of a full step's arc for a sound leg, in metres.
    pub(super) fn step_height(&self) -> f32 {
        let Self { leg, rhythm, context, .. } = *self;
        let is_fore = leg.girdle() == FORE;
        let lifts = if is_fore { TUNING.fore_lift } else { TUNING.hind_lift };
        let mut lift = lifts.at(rhythm.run) + TUNING.leap_lift * rhythm.leap;
        if is_fore && !leg.shape.has_carpus() {
            lift *= TUNING.stiff_lift;
        }
        let energy_scale = lerp(TUNING.min_energy_lift, 1.0, context.style.energy);
        lift * leg.height.midpoint(context.rig.height) * energy_scale
    }

    /// What the arc of a step has to suit.
    pub(super) fn clearance(&self) -> Clearance {
        let layout = self.layout();
        Clearance {
            up: self.context.root().up(),
            height: self.step_height() * (1.0 - TUNING.lame_lift_cut * layout.lameness),
            length: self.leg.height,
            is_rough: false,
            max_vertical_fraction: TUNING.max_vertical_fraction,
            mask: (!self.context.input.coarse).then_some(layout.search.mask),
        }
    }
}
