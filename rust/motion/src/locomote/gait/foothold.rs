//! Finds somewhere to put a foot, in world space.
//!
//! A probe goes out from the body, which finds walls, and then down, which finds floors. Starting
//! from the body means that a foot is never put on the far side of a solid. On level ground the first
//! probe is taken, since rays are most of a gait's cost. Otherwise nearby spots are probed, then the
//! search curls back under the body, and the hit with the lowest cost wins. A cost is roughly the
//! distance from the ideal foothold, in L.

use super::layout::LegLayout;
use crate::{Hit, Transform, World};
use glam::Vec3;

/// The distance that feet keep between them, in L.
pub(super) const FOOT_SPACING: f32 = 0.12;

struct Tuning {
    /// A first hit on level ground that costs less than this is taken without looking further.
    good_cost: f32,
    /// The least cosine between up and ground that counts as level.
    level_cosine: f32,
    /// If the best hit costs more than this, the search curls back under the body.
    poor_cost: f32,
    /// The least height that a foot is put up a wall, in L.
    min_wall_height: f32,
    /// How far a ray goes on past its goal, in L.
    ray_overshoot: f32,
    /// How far above a floor a ray that curls back starts, in L.
    floor_gap: f32,
    /// How far under the wanted spot's level the upper ray that curls back ends, in L.
    shallow_curl_depth: f32,
    /// The same for the lowest such ray.
    deep_curl_depth: f32,
    /// The farthest that a foothold is from the hip, in L.
    max_span: f32,
    /// The nearest, as a multiple of [`LegLayout::min_span`].
    min_span_margin: f32,
    /// How far a knee stands out, as a fraction of the leg's slack.
    knee_bulge: f32,
    /// How far off the ground the ray along the shin ends, in L.
    toe_gap: f32,
}

const TUNING: Tuning = Tuning {
    good_cost: 0.14,
    level_cosine: 0.95,
    poor_cost: 0.3,
    min_wall_height: 0.08,
    ray_overshoot: 0.3,
    floor_gap: 0.02,
    shallow_curl_depth: 0.15,
    deep_curl_depth: 0.45,
    max_span: 0.97,
    min_span_margin: 1.05,
    knee_bulge: 0.45,
    toe_gap: 0.03,
};

/// What adds to a foothold's cost, besides its distance from the wanted spot.
struct CostTuning {
    /// The fraction of a difference in height that does not count toward that distance.
    height_discount: f32,
    /// The cost for each L that the leg is stretched past `landing_span` as it lands.
    landing_stretch: f32,
    /// In L.
    landing_span: f32,
    /// The cost for each L that it is stretched past `stance_span` in the middle of its stance.
    stance_stretch: f32,
    /// In L.
    stance_span: f32,
    /// The cost for each L that it is folded within `cramped_span`.
    cramp: f32,
    /// In L.
    cramped_span: f32,
    /// The cost for each L that the foot is too near a neighbour.
    crowding: f32,
    /// The cost for each L that it has crossed one.
    crossing: f32,
    /// The cost of a solid in the way of the thigh.
    blocked_thigh: f32,
    /// The cost of one in the way of the shin.
    blocked_shin: f32,
    /// The cost of a wall, compared with a floor.
    steepness: f32,
}

const COSTS: CostTuning = CostTuning {
    height_discount: 0.5,
    landing_stretch: 3.0,
    landing_span: 0.93,
    stance_stretch: 2.0,
    stance_span: 0.88,
    cramp: 2.0,
    cramped_span: 0.3,
    crowding: 8.0,
    crossing: 3.0,
    blocked_thigh: 0.6,
    blocked_shin: 0.35,
    steepness: 0.08,
};

/// An offset from the wanted spot, in L.
struct ProbeOffset {
    /// Toward the hip.
    inward: f32,
    /// At a right angle to that.
    sideways: f32,
}

/// The other spots to probe, roughly the nearest first.
const PROBE_OFFSETS: [ProbeOffset; 7] = [
    ProbeOffset { inward: 0.14, sideways: 0.0 },
    ProbeOffset { inward: 0.0, sideways: 0.16 },
    ProbeOffset { inward: 0.0, sideways: -0.16 },
    ProbeOffset { inward: -0.14, sideways: 0.0 },
    ProbeOffset { inward: 0.25, sideways: 0.2 },
    ProbeOffset { inward: 0.25, sideways: -0.2 },
    ProbeOffset { inward: 0.4, sideways: 0.0 },
];

/// Another foot to keep clear of, in world space.
#[derive(Clone, Copy, Debug)]
pub struct NeighbourFoot {
    /// Where it is or will be.
    pub point: Vec3,
    /// The unit direction from there to the side to stay on.
    pub side: Vec3,
}

/// A search for one foot. Vectors are in world space.
#[derive(Clone, Copy, Debug)]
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
    /// The feet to keep clear of.
    pub neighbours: &'a [NeighbourFoot],
}

/// The cheapest foothold that a search has found so far.
struct BestFoothold {
    hit: Option<Hit>,
    cost: f32,
}

impl<'a> FootholdQuery<'a> {
    /// A search around the leg's home, for a creature that stands at `root`.
    pub fn at_home(leg: &'a LegLayout, root: &Transform) -> Self {
        let hip = root.point(leg.hip);
        Self {
            leg,
            from: hip,
            wanted: root.point(leg.home),
            hip,
            stance_hip: hip,
            up: root.up(),
            forward: root.rotation * Vec3::NEG_Z,
            neighbours: &[],
        }
    }

    /// The best foothold within reach, if there is one. Level ground takes two rays.
    pub fn find(&self, world: &mut impl World) -> Option<Hit> {
        let reach = self.leg.reach;
        let first = self.probe(self.wanted, world);
        if let Some(hit) = &first
            && self.placement_cost(hit) < TUNING.good_cost
            && hit.normal.dot(self.up) > TUNING.level_cosine
        {
            return first;
        }
        let mut best = BestFoothold { hit: None, cost: f32::INFINITY };
        self.consider(first, &mut best, world);

        let to_hip = (self.stance_hip - self.wanted).reject_from_normalized(self.up);
        let inward = to_hip.normalize_or(self.forward) * reach;
        let sideways = self.up.cross(inward);
        for probe in &PROBE_OFFSETS {
            let offset = inward * probe.inward + sideways * probe.sideways;
            // A foothold there would cost at least its distance.
            if best.cost <= offset.length() / reach {
                return best.hit;
            }
            let hit = self.probe(self.wanted + offset, world);
            self.consider(hit, &mut best, world);
        }
        if best.cost > TUNING.poor_cost {
            self.probe_under_body(&mut best, world);
        }
        best.hit
    }

    /// Casts out from the body to above `spot`, which finds a wall, and then down, which finds a floor.
    fn probe(&self, spot: Vec3, world: &mut impl World) -> Option<Hit> {
        let LegLayout { search, reach, .. } = self.leg;
        let above = spot + self.up * (search.above * reach);
        let Some(wall) = world.cast_ray(self.from, above, search.mask) else {
            return world.cast_ray(above, spot - self.up * (search.below * reach), search.mask);
        };
        // The foot belongs as far up the wall as its spot lies behind it.
        let behind = (wall.point - spot).dot(wall.normal);
        let height = behind.max(0.0) + TUNING.min_wall_height * reach;
        let on_wall = spot + wall.normal * behind + self.up * height;
        let overshoot = (on_wall - self.from).normalize_or_zero() * (TUNING.ray_overshoot * reach);
        world.cast_ray(self.from, on_wall + overshoot, search.mask).or(Some(wall))
    }

    /// Curls back under the body, which finds the face beyond an edge and the underside of a slab.
    fn probe_under_body(&self, best: &mut BestFoothold, world: &mut impl World) {
        let LegLayout { search, reach, .. } = self.leg;
        let above = self.wanted + self.up * (search.above * reach);
        let below = self.wanted - self.up * (search.below * reach);
        if world.cast_ray(self.from, above, search.mask).is_some() {
            return;
        }
        let bottom = match world.cast_ray(above, below, search.mask) {
            Some(floor) => floor.point + self.up * (TUNING.floor_gap * reach),
            None => below,
        };
        let rays = [
            (self.wanted.midpoint(bottom), TUNING.shallow_curl_depth),
            (bottom, 0.0),
            (bottom, TUNING.deep_curl_depth),
        ];
        let to_body = (self.from - self.wanted).reject_from_normalized(self.up);
        let lengthwise = to_body.project_onto_normalized(self.forward);
        for inward in [lengthwise, to_body - lengthwise, to_body] {
            let overshoot = inward.normalize_or_zero() * (TUNING.ray_overshoot * reach);
            let under_body = self.wanted + inward + overshoot;
            for (start, depth) in rays {
                let end = under_body - self.up * (depth * reach);
                let hit = world.cast_ray(start, end, search.mask);
                self.consider(hit, best, world);
            }
        }
    }

    /// Makes `hit` the best if it costs less. The obstruction's rays are cast only if it might.
    fn consider(&self, hit: Option<Hit>, best: &mut BestFoothold, world: &mut impl World) {
        let Some(hit) = hit else { return };
        let steepness = COSTS.steepness * (1.0 - hit.normal.dot(self.up));
        let mut cost = self.placement_cost(&hit) + steepness;
        if cost < best.cost {
            cost += self.obstruction_cost(&hit, world);
        }
        if cost < best.cost {
            *best = BestFoothold { hit: Some(hit), cost };
        }
    }

    /// The cost of where a foothold is. Infinite if it is out of reach.
    fn placement_cost(&self, hit: &Hit) -> f32 {
        let reach = self.leg.reach;
        let span = hit.point.distance(self.hip);
        if span > TUNING.max_span * reach || span < TUNING.min_span_margin * self.leg.min_span() {
            return f32::INFINITY;
        }
        let miss = hit.point - self.wanted;
        let height = miss.dot(self.up);
        let landing_span = span / reach;
        let stance_span = hit.point.distance(self.stance_hip) / reach;

        let mut cost = (miss - self.up * (COSTS.height_discount * height)).length() / reach;
        cost += COSTS.landing_stretch * (landing_span - COSTS.landing_span).max(0.0);
        cost += COSTS.stance_stretch * (stance_span - COSTS.stance_span).max(0.0);
        cost += COSTS.cramp * (COSTS.cramped_span - landing_span).max(0.0);
        for neighbour in self.neighbours {
            let gap = (hit.point - neighbour.point) / reach;
            cost += COSTS.crowding * (FOOT_SPACING - gap.length()).max(0.0)
                + COSTS.crossing * (-gap.dot(neighbour.side)).max(0.0);
        }
        cost
    }

    /// The cost of the leg, bent toward up, passing through something.
    fn obstruction_cost(&self, hit: &Hit, world: &mut impl World) -> f32 {
        let reach = self.leg.reach;
        let mask = self.leg.search.mask;
        let (direction, span) = (hit.point - self.hip).normalize_and_length();
        let bulge = TUNING.knee_bulge * (reach * reach - span * span).max(0.0).sqrt();
        let bend_direction = self.up.reject_from_normalized(direction).normalize_or_zero();
        let knee = self.hip.midpoint(hit.point) + bend_direction * bulge;
        let toe = hit.point + hit.normal * (TUNING.toe_gap * reach);
        if world.cast_ray(self.from, knee, mask).is_some() {
            COSTS.blocked_thigh
        } else if world.cast_ray(knee, toe, mask).is_some() {
            COSTS.blocked_shin
        } else {
            0.0
        }
    }
}
