//! Finds a place for a whole sole: on one tread of a stair, and not in the next one's riser.

use super::Context;
use super::rig::Leg;
use crate::base::math::arc;
use crate::{Hit, World};
use glam::Vec3;

/// Ground that lies within this share of a leg's height of a sole is flush with it.
const FLUSH: f32 = 0.008;
/// A sole lies on ground up to this steep, in radians. It stands level on the tip of steeper.
const STEEPEST: f32 = 0.7;
/// How far in front of the toe ground is felt, so that a foot has room to roll, in leg heights.
const TOE_ROOM: f32 = 0.04;
/// Other places to try, in lengths of the sole ahead.
const SHIFTS: [f32; 6] = [0.35, -0.35, 0.7, -0.7, 1.1, -1.1];
/// The shortest that a sole counts as for those, in leg heights.
const SHORTEST_SOLE: f32 = 0.14;
/// Where else a sole is felt under, in its half widths to the side and its lengths back from the toe.
/// A narrow one takes the first two.
const SPOTS: [(f32, f32); 8] = [
    (1.0, 0.4),
    (-1.0, 0.4),
    (0.0, 0.2),
    (0.0, 0.7),
    (1.1, -0.1),
    (-1.1, -0.1),
    (1.0, 0.9),
    (-1.0, 0.9),
];
/// An elbow or a hock comes this far behind its toe, and this low, in leg heights.
const ELBOW: (f32, f32) = (0.55, 0.12);
/// What a place costs for ground that stands through the sole and for a heel over nothing, against
/// 1 for the distance from the wanted place.
const COSTS: (f32, f32) = (8.0, 0.6);
/// With no ground at a place, it is tried this far toward the middle of the body.
const RETREATS: [f32; 2] = [0.4, 0.8];

/// One search. Vectors are in world space.
pub(super) struct Search<'a> {
    pub leg: &'a Leg,
    pub up: Vec3,
    /// The way that the foot will point.
    pub heading: Vec3,
    /// How far above and below a place its ground may be, in metres.
    pub range: (f32, f32),
    pub mask: u32,
    /// A point in the body that is known to be in the open.
    pub centre: Vec3,
    pub is_coarse: bool,
}

/// A place for the toe, and what is wrong with it.
struct Fit {
    hit: Hit,
    /// How far ground stands through the sole, and how far the heel is over its own.
    buried: f32,
    overhang: f32,
    /// How far ground stands into the room that an elbow or a hock needs.
    cramped: f32,
}

impl<'a> Search<'a> {
    pub fn new(index: usize, heading: Vec3, context: &Context<'a>) -> Self {
        let (leg, layout) = (&context.rig.legs[index], context.legs.layout(index));
        let length = layout.reach.max(context.rig.height);
        Self {
            leg,
            up: context.root().up(),
            heading,
            range: (layout.search.above * length, (layout.search.below + 0.25) * length),
            mask: layout.search.mask,
            centre: context.root().point(context.legs.centre),
            is_coarse: context.input.coarse,
        }
    }

    /// Where the toe goes, near `wanted`.
    pub fn find(&self, wanted: Vec3, world: &mut impl World) -> Option<Hit> {
        let inward = (self.centre - wanted).reject_from_normalized(self.up);
        let wall = (!self.is_coarse)
            .then(|| world.cast_ray(self.centre, wanted + self.up * self.range.0, self.mask));
        let wanted = wall.flatten().map_or(wanted, |wall| {
            let behind = (wall.point - wanted).reject_from_normalized(self.up);
            wanted + behind + inward.normalize_or_zero() * (2.0 * TOE_ROOM * self.leg.height)
        });
        let mut places = [0.0].into_iter().chain(RETREATS).map(|share| wanted + inward * share);
        places.find_map(|place| self.best_near(place, world))
    }

    fn best_near(&self, wanted: Vec3, world: &mut impl World) -> Option<Hit> {
        let (shape, flush) = (&self.leg.shape, FLUSH * self.leg.height);
        let length = shape.heel.distance(shape.toe).max(SHORTEST_SOLE * self.leg.height);
        let mut best: Option<(f32, Fit)> = None;
        for shift in [0.0].into_iter().chain(SHIFTS).map(|shift| shift * length) {
            if best.as_ref().is_some_and(|best| best.0 <= shift.abs().max(flush)) {
                break;
            }
            let Some(fit) = self.fit(wanted + self.heading * shift, world) else { continue };
            let cost = shift.abs()
                + COSTS.0 * ((fit.buried - flush).max(0.0) + fit.cramped)
                + COSTS.1 * fit.overhang.min(length);
            if best.as_ref().is_none_or(|best| cost < best.0) {
                best = Some((cost, fit));
            }
        }
        let (_, Fit { hit, buried, .. }) = best?;
        Some(Hit { point: hit.point + hit.normal * (buried - flush).max(0.0), ..hit })
    }

    fn fit(&self, place: Vec3, world: &mut impl World) -> Option<Fit> {
        let mut hit = self.ground_at(place, world)?;
        if hit.normal.dot(self.up) < STEEPEST.cos() {
            hit.normal = self.up;
        }
        if self.is_coarse {
            return Some(Fit { hit, buried: 0.0, overhang: 0.0, cramped: 0.0 });
        }
        let shape = &self.leg.shape;
        let ahead = arc(self.up, hit.normal) * self.heading;
        let (back, side) = (
            ahead * -shape.heel.distance(shape.toe),
            ahead.cross(hit.normal) * (0.5 * shape.sole_width),
        );
        let mut height = |offset: Vec3| {
            self.ground_at(hit.point + offset, world)
                .map_or(f32::MIN, |it| (it.point - hit.point).dot(hit.normal))
        };
        let [heel, tip] = [back, ahead * (TOE_ROOM * self.leg.height)].map(&mut height);
        let spots = &SPOTS[..if self.leg.is_broad { SPOTS.len() } else { 2 }];
        let middle =
            spots.iter().map(|spot| height(side * spot.0 + back * spot.1)).fold(0.0, f32::max);
        let elbow =
            (!self.leg.is_plantigrade).then(|| height(ahead * -(ELBOW.0 * self.leg.height)));
        let cramped = elbow.map_or(0.0, |ground| ground - ELBOW.1 * self.leg.height);
        Some(Fit {
            hit,
            buried: heel.max(tip).max(middle),
            overhang: (-heel).max(0.0),
            cramped: cramped.max(0.0),
        })
    }

    pub fn ground_at(&self, place: Vec3, world: &mut impl World) -> Option<Hit> {
        world.cast_ray(place + self.up * self.range.0, place - self.up * self.range.1, self.mask)
    }
}
