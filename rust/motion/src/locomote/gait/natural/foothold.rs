//! Finds a place for a whole sole: on one tread of a stair, and not in the next one's riser.
//!
//! One ray finds the ground for the toe, and more rays test the ground under the rest of the sole. If
//! that does not fit, places ahead and behind are tried, and the one with the lowest cost is taken.
//! All is in world space. Tuning is in the leg's own height, unless it says otherwise.

use super::context::NaturalContext;
use super::rig::NaturalLeg;
use crate::base::math::arc;
use crate::{Hit, World};
use glam::Vec3;

struct Tuning {
    /// Ground that lies within this of a sole is flush with it.
    flush_tolerance: f32,
    /// A sole lies on ground up to this steep, in radians. On steeper ground it stays level.
    max_slope: f32,
    /// How far in front of the toe the ground is tested, so that a foot has room to roll.
    toe_room: f32,
    /// How far a toe stays from a wall.
    wall_gap: f32,
    /// How much deeper the search goes than the leg's layout says, in its reach or in h.
    extra_depth: f32,
    /// The places to try, in lengths of the sole ahead, nearest first.
    shifts: [f32; 7],
    /// The shortest that a sole counts as for those.
    min_sole_length: f32,
    /// The fractions of the distance to the body's centre to try, until one has ground.
    retreats: [f32; 3],
    /// How far behind its toe an elbow or a hock comes.
    elbow_behind: f32,
    /// How low it comes.
    elbow_height: f32,
    /// The cost of a metre of ground in the sole or the elbow, against a metre from the wanted place.
    penetration_cost: f32,
    /// The cost of a metre of air under the heel.
    overhang_cost: f32,
    /// The tallest step that a foot looks for over the root, in h.
    max_step: f32,
}

const TUNING: Tuning = Tuning {
    flush_tolerance: 0.008,
    max_slope: 0.7,
    toe_room: 0.04,
    wall_gap: 0.08,
    extra_depth: 0.25,
    shifts: [0.0, 0.35, -0.35, 0.7, -0.7, 1.1, -1.1],
    min_sole_length: 0.14,
    retreats: [0.0, 0.4, 0.8],
    elbow_behind: 0.55,
    elbow_height: 0.12,
    penetration_cost: 8.0,
    overhang_cost: 0.6,
    max_step: 0.62,
};

/// A point of a sole at which the ground is tested, besides the heel and the toe.
struct SolePoint {
    /// In half widths to the right.
    side: f32,
    /// In lengths back from the toe.
    back: f32,
}

const SOLE_POINTS: [SolePoint; 8] = [
    SolePoint { side: 1.0, back: 0.4 },
    SolePoint { side: -1.0, back: 0.4 },
    SolePoint { side: 0.0, back: 0.2 },
    SolePoint { side: 0.0, back: 0.7 },
    SolePoint { side: 1.1, back: -0.1 },
    SolePoint { side: -1.1, back: -0.1 },
    SolePoint { side: 0.8, back: 1.0 },
    SolePoint { side: -0.8, back: 1.0 },
];
/// A sole that is not broad uses only the first so many.
const NARROW_SOLE_POINTS: usize = 2;

/// One search for one foot.
pub(super) struct SoleSearch<'a> {
    leg: &'a NaturalLeg,
    up: Vec3,
    /// The direction in which the foot will point.
    heading: Vec3,
    /// How far above a place its ground may be, in metres.
    above: f32,
    /// How far below.
    below: f32,
    mask: u32,
    /// A point in the body that is known to be in the open.
    centre: Vec3,
    /// A point as high as the tallest step that the root takes.
    step_top: Vec3,
    /// Whether to cast only the ray for the toe.
    is_coarse: bool,
}

/// A place for the toe, and what is wrong with it, in metres.
struct SoleFit {
    hit: Hit,
    /// How far ground stands through the sole.
    sole_penetration: f32,
    /// How far ground stands into the room that an elbow or a hock needs.
    elbow_penetration: f32,
    /// How far the heel is over its own ground.
    overhang: f32,
}

impl<'a> SoleSearch<'a> {
    pub fn new(index: usize, heading: Vec3, context: &NaturalContext<'a>) -> Self {
        let layout = context.walker.layout(index);
        let length = layout.reach.max(context.rig.height);
        Self {
            leg: &context.rig.legs[index],
            up: context.root().up(),
            heading,
            above: layout.search.above * length,
            below: (layout.search.below + TUNING.extra_depth) * length,
            mask: layout.search.mask,
            centre: context.root().point(context.walker.centre),
            step_top: context.root().point(Vec3::Y * (TUNING.max_step * context.rig.height)),
            is_coarse: context.input.coarse,
        }
    }

    /// Where the toe goes, near `wanted`.
    pub fn find(&self, wanted: Vec3, world: &mut impl World) -> Option<Hit> {
        // A search from the foot's own level would start inside a tall step that the root takes.
        let above = self.above.max((self.step_top - wanted).dot(self.up));
        Self { above, ..*self }.find_from_above(wanted, world)
    }

    fn find_from_above(&self, mut wanted: Vec3, world: &mut impl World) -> Option<Hit> {
        let inward = (self.centre - wanted).reject_from_normalized(self.up);
        if !self.is_coarse
            && let Some(wall) =
                world.cast_ray(self.centre, wanted + self.up * self.above, self.mask)
        {
            let to_wall = (wall.point - wanted).reject_from_normalized(self.up);
            let gap = inward.normalize_or_zero() * (TUNING.wall_gap * self.leg.height);
            wanted = wanted + to_wall + gap;
        }
        TUNING.retreats.iter().find_map(|&retreat| self.best_near(wanted + inward * retreat, world))
    }

    /// The ground straight above or below a place.
    pub fn ground_at(&self, place: Vec3, world: &mut impl World) -> Option<Hit> {
        world.cast_ray(place + self.up * self.above, place - self.up * self.below, self.mask)
    }

    /// The best of the places along the heading, raised until no ground stands through the sole.
    fn best_near(&self, wanted: Vec3, world: &mut impl World) -> Option<Hit> {
        let tolerance = TUNING.flush_tolerance * self.leg.height;
        let sole_length =
            self.leg.shape.sole_length().max(TUNING.min_sole_length * self.leg.height);
        let mut best: Option<SoleFit> = None;
        let mut best_cost = f32::INFINITY;
        for shift in TUNING.shifts {
            let shift = shift * sole_length;
            // A place costs at least its distance, and the distances only grow.
            if best.is_some() && best_cost <= shift.abs().max(tolerance) {
                break;
            }
            let Some(fit) = self.fit(wanted + self.heading * shift, world) else { continue };
            let penetration = (fit.sole_penetration - tolerance).max(0.0) + fit.elbow_penetration;
            let cost = shift.abs()
                + TUNING.penetration_cost * penetration
                + TUNING.overhang_cost * fit.overhang.min(sole_length);
            if best.is_none() || cost < best_cost {
                best = Some(fit);
                best_cost = cost;
            }
        }
        let SoleFit { hit, sole_penetration, .. } = best?;
        let rise = (sole_penetration - tolerance).max(0.0);
        Some(Hit { point: hit.point + hit.normal * rise, ..hit })
    }

    /// How the sole would lie with its toe at `place`. `None` if there is no ground there.
    fn fit(&self, place: Vec3, world: &mut impl World) -> Option<SoleFit> {
        let mut hit = self.ground_at(place, world)?;
        if hit.normal.dot(self.up) < TUNING.max_slope.cos() {
            hit.normal = self.up;
        }
        let mut fit = SoleFit { hit, sole_penetration: 0.0, elbow_penetration: 0.0, overhang: 0.0 };
        if self.is_coarse {
            return Some(fit);
        }
        let leg = self.leg;
        let ahead = arc(self.up, hit.normal) * self.heading;
        let to_heel = ahead * -leg.shape.sole_length();
        let to_side = ahead.cross(hit.normal) * (0.5 * leg.shape.sole_width);
        // The ground's height over the plane of the sole, at an offset from the toe.
        let mut height_at = |offset: Vec3| match self.ground_at(hit.point + offset, world) {
            Some(ground) => (ground.point - hit.point).dot(hit.normal),
            None => f32::MIN,
        };

        let at_heel = height_at(to_heel);
        let at_tip = height_at(ahead * (TUNING.toe_room * leg.height));
        let count = if leg.is_broad { SOLE_POINTS.len() } else { NARROW_SOLE_POINTS };
        let mut between = 0f32;
        for point in &SOLE_POINTS[..count] {
            between = between.max(height_at(to_side * point.side + to_heel * point.back));
        }
        fit.sole_penetration = at_heel.max(at_tip).max(between);
        fit.overhang = (-at_heel).max(0.0);
        if !leg.is_plantigrade {
            let at_elbow = height_at(ahead * -(TUNING.elbow_behind * leg.height));
            fit.elbow_penetration = (at_elbow - TUNING.elbow_height * leg.height).max(0.0);
        }
        Some(fit)
    }
}
