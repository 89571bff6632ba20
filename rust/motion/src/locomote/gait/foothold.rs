//! Finds somewhere to put a foot.

use super::rig::LegLayout;
use crate::{Hit, Pose, World};
use glam::Vec3;

/// A foothold that costs less than this is taken without looking further.
const GOOD_ENOUGH: f32 = 0.14;
/// Feet keep this far apart, in L.
pub(super) const FOOT_ROOM: f32 = 0.12;
/// The least cosine between up and ground that needs no second look.
const LEVEL: f32 = 0.95;
/// Above this cost, the search curls back under the body.
const POOR: f32 = 0.3;
/// How far up a wall a foot is put at least, in L.
const UP_THE_WALL: f32 = 0.08;
/// How far a ray goes on past its goal, in L.
const OVERSHOOT: f32 = 0.3;
/// A foothold is at most this share of the reach from the hip, and at least this times the tightest fold.
const SPANS: (f32, f32) = (0.97, 1.05);
/// The cost for each L that a leg is stretched past this: as it lands.
const STRETCH_COST: (f32, f32) = (3.0, 0.93);
/// The same in the middle of its stance.
const STANCE_COST: (f32, f32) = (2.0, 0.88);
/// The same for each L that it is folded within this.
const CRAMP_COST: (f32, f32) = (2.0, 0.3);
/// The cost for each L that a foot is too near a neighbour, and that it has crossed one.
const CROWDING_COSTS: (f32, f32) = (8.0, 3.0);
/// How far a knee stands out, as a share of the leg's slack.
const KNEE_BULGE: f32 = 0.45;
/// The cost of a solid in the way of the thigh, and of the shin.
const BLOCKED_COSTS: (f32, f32) = (0.6, 0.35);
/// The cost of a wall against a floor.
const STEEPNESS_COST: f32 = 0.08;

/// A search for one foot. Vectors are in world space.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct FootholdQuery<'a> {
    /// The leg, for its reach and its search settings.
    pub leg: &'a LegLayout,
    /// A point in the body that is known to be in the open. Rays lead out from here.
    pub from: Vec3,
    /// Where the foot would go on level ground.
    pub wanted: Vec3,
    /// Where the hip will be as the foot lands.
    pub hip: Vec3,
    /// Where the hip will be halfway through the stance.
    pub stance_hip: Vec3,
    /// The creature's up.
    pub up: Vec3,
    /// The creature's forward.
    pub forward: Vec3,
    /// Where neighbouring feet are or will be, each with the direction to stay on from there.
    pub neighbours: &'a [(Vec3, Vec3)],
}

impl<'a> FootholdQuery<'a> {
    /// A search around the leg's home, for a creature that stands at `root`.
    pub fn at_home(leg: &'a LegLayout, root: &Pose) -> Self {
        let hip = root.point(leg.hip);
        let forward = root.rotation * Vec3::NEG_Z;
        Self {
            leg,
            from: hip,
            wanted: root.point(leg.home),
            hip,
            stance_hip: hip,
            up: root.up(),
            forward,
            neighbours: &[],
        }
    }

    /// The best foothold within reach, if there is one. Level ground takes two rays.
    pub fn find(&self, world: &mut impl World) -> Option<Hit> {
        let length = self.leg.reach;
        let first = self.drop_onto(self.wanted, world);
        if first.is_some_and(|hit| self.cost(&hit) < GOOD_ENOUGH && hit.normal.dot(self.up) > LEVEL)
        {
            return first;
        }
        let mut best = Best { query: self, found: None, cost: f32::INFINITY };
        best.consider(first, world);

        let inward = (self.stance_hip - self.wanted).reject_from_normalized(self.up);
        let along = inward.normalize_or(self.forward) * length;
        let aside = self.up.cross(along);
        let offsets = [
            along * 0.14,
            aside * 0.16,
            aside * -0.16,
            along * -0.14,
            along * 0.25 + aside * 0.2,
            along * 0.25 - aside * 0.2,
            along * 0.4,
        ];
        for offset in offsets {
            if best.cost <= offset.length() / length {
                return best.found;
            }
            best.consider(self.drop_onto(self.wanted + offset, world), world);
        }
        if best.cost > POOR {
            self.wrap_round(&mut best, world);
        }
        best.found
    }

    /// Out from the body to above `spot`, which finds a wall, and then down, which finds a floor.
    fn drop_onto(&self, spot: Vec3, world: &mut impl World) -> Option<Hit> {
        let (search, length) = (&self.leg.search, self.leg.reach);
        let above = spot + self.up * (search.above * length);
        let Some(wall) = world.cast_ray(self.from, above, search.mask) else {
            return world.cast_ray(above, spot - self.up * (search.below * length), search.mask);
        };
        // The foot belongs as far up the wall as its spot lies behind it.
        let behind = (wall.point - spot).dot(wall.normal);
        let lower =
            spot + wall.normal * behind + self.up * (behind.max(0.0) + UP_THE_WALL * length);
        let beyond = lower + (lower - self.from).normalize_or_zero() * (OVERSHOOT * length);
        world.cast_ray(self.from, beyond, search.mask).or(Some(wall))
    }

    /// Curls back under the body, which finds the face beyond an edge and the underside of a slab.
    fn wrap_round(&self, best: &mut Best, world: &mut impl World) {
        let (search, length) = (&self.leg.search, self.leg.reach);
        let inward = (self.from - self.wanted).reject_from_normalized(self.up);
        let lengthwise = inward.project_onto_normalized(self.forward);
        let above = self.wanted + self.up * (search.above * length);
        let deep = self.wanted - self.up * (search.below * length);
        if world.cast_ray(self.from, above, search.mask).is_some() {
            return;
        }
        let floor = world.cast_ray(above, deep, search.mask);
        let deep = floor.map_or(deep, |floor| floor.point + self.up * (0.02 * length));
        for inward in [lengthwise, inward - lengthwise, inward] {
            let under = self.wanted + inward + inward.normalize_or_zero() * (OVERSHOOT * length);
            for (start, depth) in [(self.wanted.midpoint(deep), 0.15), (deep, 0.0), (deep, 0.45)] {
                best.consider(
                    world.cast_ray(start, under - self.up * (depth * length), search.mask),
                    world,
                );
            }
        }
    }

    /// Roughly, how far a foothold is from ideal, in L. Infinite if it is out of reach.
    fn cost(&self, hit: &Hit) -> f32 {
        let length = self.leg.reach;
        let span = hit.point.distance(self.hip);
        if span > SPANS.0 * length || span < SPANS.1 * self.leg.tightest() {
            return f32::INFINITY;
        }
        let miss = hit.point - self.wanted;
        let rise = miss.dot(self.up);
        let mut cost = (miss - self.up * (0.5 * rise)).length() / length;
        cost += STRETCH_COST.0 * (span / length - STRETCH_COST.1).max(0.0);
        cost +=
            STANCE_COST.0 * (hit.point.distance(self.stance_hip) / length - STANCE_COST.1).max(0.0);
        cost += CRAMP_COST.0 * (CRAMP_COST.1 - span / length).max(0.0);
        for &(neighbour, side) in self.neighbours {
            let gap = (hit.point - neighbour) / length;
            cost += CROWDING_COSTS.0 * (FOOT_ROOM - gap.length()).max(0.0)
                + CROWDING_COSTS.1 * (-gap.dot(side)).max(0.0);
        }
        cost
    }

    /// What it costs that the leg, bent toward up, would pass through something.
    fn obstruction(&self, hit: &Hit, world: &mut impl World) -> f32 {
        let length = self.leg.reach;
        let (direction, span) = (hit.point - self.hip).normalize_and_length();
        let bulge = KNEE_BULGE * (length * length - span * span).max(0.0).sqrt();
        let knee = self.hip.midpoint(hit.point)
            + self.up.reject_from_normalized(direction).normalize_or_zero() * bulge;
        let toe = hit.point + hit.normal * (0.03 * length);
        let mut blocked =
            |from: Vec3, to: Vec3| world.cast_ray(from, to, self.leg.search.mask).is_some();
        if blocked(self.from, knee) {
            BLOCKED_COSTS.0
        } else if blocked(knee, toe) {
            BLOCKED_COSTS.1
        } else {
            0.0
        }
    }
}

struct Best<'a> {
    query: &'a FootholdQuery<'a>,
    found: Option<Hit>,
    cost: f32,
}

impl Best<'_> {
    fn consider(&mut self, hit: Option<Hit>, world: &mut impl World) {
        let Some(hit) = hit else { return };
        let steepness = STEEPNESS_COST * (1.0 - hit.normal.dot(self.query.up));
        let mut cost = self.query.cost(&hit) + steepness;
        if cost < self.cost {
            cost += self.query.obstruction(&hit, world);
        }
        if cost < self.cost {
            (self.found, self.cost) = (Some(hit), cost);
        }
    }
}
