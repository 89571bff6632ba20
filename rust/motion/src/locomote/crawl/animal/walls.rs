//! Finds what stands in an animal's way, and the roofs that it can duck under.
//!
//! The world is known only through rays, and a few fixed ones would pass between a fence's rails. So
//! each tick casts two long ones from new places on the body, which cover its whole front long before it
//! gets there. What they hit is remembered, and followed to its nearest point as the body slides past.
//! All is in world space. Tuning has its lengths in h, unless it says otherwise.

use super::footprint::{Barrier, Footprint};
use crate::base::math::{floor, lerp};
use crate::base::plausible::{Plausible, Unit, plausible};
use crate::locomote::crawl::upright::UprightProber;
use crate::{Hit, Transform, World};
use arrayvec::ArrayVec;
use glam::Vec3;

struct Tuning {
    /// The lowest ray, in ride heights. The legs step over what is lower.
    lowest_ray: f32,
    /// The lowest ray for a pole, in ride heights. Any running stride clears what is lower.
    lowest_pole: f32,
    /// A wall is forgotten once its point is lower than this, in ride heights.
    lowest_wall: f32,
    /// Something is a rail, and not a step, if it has no top at this depth behind its face, in ride heights.
    tread_depth: f32,
    /// A wall that is nearer than this is followed in every tick.
    near_gap: f32,
    /// Two hits are on one wall if their normals are within this cosine.
    same_wall_cosine: f32,
    /// How far into a wall the ray that follows it is aimed, in half widths of the body.
    aim_depth: f32,
    /// How far past a point a ray goes, to be sure of hitting it.
    overshoot: f32,
    /// How far behind a lintel's face its underside is looked for.
    lintel_depth: f32,
    /// A roof counts up to this many times the body's height, since a head bobs.
    roof_margin: f32,
    /// A wall is deep in the body from this fraction of its half width.
    deep: f32,
}

const TUNING: Tuning = Tuning {
    lowest_ray: 0.6,
    lowest_pole: 0.18,
    lowest_wall: 0.4,
    tread_depth: 0.35,
    near_gap: 0.3,
    same_wall_cosine: 0.95,
    aim_depth: 0.5,
    overshoot: 0.03,
    lintel_depth: 0.015,
    roof_margin: 1.05,
    deep: 0.3,
};

/// The most walls that are remembered.
pub(super) const MAX_WALLS: usize = 4;
/// Repeated steps of this spread evenly through a cube. Its parts are a height, a side and a length.
const SCAN_STEP: Vec3 = Vec3::new(0.618_034, 0.754_878, 0.569_840);
/// The scan starts again after this many rays, while a float still holds its steps.
const SCAN_PERIOD: u16 = 987;

/// A point on something that is in the way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Wall {
    pub point: Vec3,
    /// Level, and out of the solid.
    pub normal: Vec3,
}

/// Something low that the body is under, or is about to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Roof {
    /// Over the ground, in metres.
    pub height: f32,
    /// How much farther the body has to go to be out from under it, as far as is known.
    pub distance_left: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Walls {
    pub known: ArrayVec<Wall, MAX_WALLS>,
    pub roof: Option<Roof>,
    /// Something ahead that is too low to be a wall, and too thin to be a step. A runner hops over it.
    pub pole: Option<Wall>,
    /// Counts the rays of the scan.
    pub scan_count: u16,
    /// False until it has scanned from the ground that it is on.
    pub has_looked: bool,
}

/// How a body is about to move, for a scan.
pub(super) struct Sweep {
    /// Level, in m/s.
    pub velocity: Vec3,
    /// To the left, in rad/s.
    pub turn_rate: f32,
    /// How far beyond the body to look, in metres.
    pub range: f32,
}

impl Walls {
    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        for wall in self.known.iter_mut().chain(&mut self.pole) {
            wall.point = movement.point(wall.point);
            wall.normal = (movement.rotation * wall.normal).normalize();
        }
    }

    /// Casts the next ray of the scan, along the path of one point of the body.
    pub fn scan(
        &mut self,
        body: &Footprint,
        sweep: &Sweep,
        terrain: &mut UprightProber<impl World>,
    ) {
        self.scan_count = (self.scan_count + 1) % SCAN_PERIOD;
        let place = (SCAN_STEP * f32::from(self.scan_count)).map(|it| it - floor(it));
        let on_axis = body.forward * lerp(-body.axis_rear(), body.axis_front(), place.z);
        let velocity = sweep.velocity + body.up.cross(on_axis) * sweep.turn_rate;
        let Some(direction) = velocity.try_normalize() else { return };
        let side = direction.cross(body.up) * ((2.0 * place.y - 1.0) * body.shape.half_width);
        let top = TUNING.roof_margin * body.shape.height;
        let height = lerp((TUNING.lowest_ray * terrain.height).min(0.5 * top), top, place.x);
        let from = body.root + body.along_ground(on_axis + side) + body.up * height;
        let length = body.reach(direction) - on_axis.dot(direction) + sweep.range;
        let to = from + body.along_ground(direction * length);
        if let Some(hit) = terrain.prober.cast(from, to)
            && is_in_the_way(&hit, body, terrain)
            // At the foot of a stair, a ray may have started in the ground and hit a buried face.
            && terrain.prober.cast(body.chest(), from).is_none()
        {
            self.take_hit(&hit, direction, body, terrain);
        }
    }

    /// Casts a ray for a pole along a level `direction`, unless it knows of one there.
    pub fn scan_for_pole(
        &mut self,
        body: &Footprint,
        direction: Vec3,
        range: f32,
        terrain: &mut UprightProber<impl World>,
    ) {
        self.pole = self.pole.filter(|pole| pole.barrier(body, direction).is_some());
        if self.pole.is_some() {
            return;
        }
        let fraction = (SCAN_STEP.x * f32::from(self.scan_count)).fract();
        let lowest = TUNING.lowest_pole * terrain.height;
        let from = body.root + body.up * lerp(lowest, TUNING.lowest_ray * terrain.height, fraction);
        let to = from + body.along_ground(direction * (body.reach(direction) + range));
        let flatness = TUNING.overshoot * body.shape.hip_height;
        let aside = direction.cross(body.up) * body.shape.half_width;
        if let Some(hit) = terrain.prober.cast(from, to)
            && drop_behind(&hit, body, terrain) > lowest
            // A stone's face is not as wide as the body.
            && [aside, -aside].into_iter().all(|by| {
                let beside = terrain.prober.cast(from + by, to + by);
                beside.is_some_and(|it| (it.point - hit.point).dot(hit.normal).abs() < flatness)
            })
        {
            let normal = body.level(hit.normal).normalize_or(-direction);
            self.pole = Some(Wall { point: hit.point, normal });
        }
    }

    /// Forgets all but a roof, as the body leaves the ground.
    pub fn forget(&mut self) {
        *self = Self { roof: self.roof, ..Self::default() };
    }

    /// Follows the walls that are near, checks one of the others, and forgets those that are gone or
    /// beyond `range`.
    pub fn follow(
        &mut self,
        body: &Footprint,
        range: f32,
        terrain: &mut UprightProber<impl World>,
    ) {
        let due = usize::from(self.scan_count / 2) % MAX_WALLS;
        let mut index = 0;
        self.known.retain(|wall| {
            let is_due = index == due;
            index += 1;
            let gap = body.gap_to(wall.point);
            let heights = TUNING.lowest_wall * terrain.height..2.0 * body.shape.height;
            if gap > 2.0 * range || !heights.contains(&body.height_of(wall.point)) {
                return false;
            }
            let is_near = gap < TUNING.near_gap * body.shape.hip_height;
            !(is_near || is_due) || wall.follow(body, terrain)
        });
        // Points on one wall come together as they are followed, and would leave no room for another.
        if self.known.len() > 1 {
            for wall in self.known.take() {
                self.remember(wall, body);
            }
        }
    }

    /// Call after the body has gone `distance` metres. Keeps a roof for as long as it is overhead.
    pub fn follow_roof(
        &mut self,
        body: &Footprint,
        distance: f32,
        terrain: &mut UprightProber<impl World>,
    ) {
        let Some(roof) = &mut self.roof else { return };
        roof.distance_left -= distance;
        if roof.distance_left > 0.0 {
            return;
        }
        let places = [body.axis_front(), 0.0, -body.axis_rear()];
        let heights = places.into_iter().filter_map(|along| {
            roof_over(body.root + body.along_ground(body.forward * along), body, terrain)
        });
        let distance_left = body.shape.half_width;
        self.roof = heights.reduce(f32::min).map(|height| Roof { height, distance_left });
    }

    /// The first wall that the body meets if it goes along a level `direction`.
    pub fn barrier(&self, body: &Footprint, direction: Vec3) -> Option<Barrier> {
        let barrier_of = |wall: &Wall| wall.barrier(body, direction);
        self.known.iter().filter_map(barrier_of).min_by(|a, b| a.gap.total_cmp(&b.gap))
    }

    /// The part of a level `step` that goes no farther into any wall that the body is deep in already.
    /// Such a wall is beside its axis, so it would only be pushed aside.
    pub fn step_no_deeper(&self, body: &Footprint, step: Vec3) -> Vec3 {
        let is_inside =
            |wall: &&Wall| body.gap_to(wall.point) < -TUNING.deep * body.shape.half_width;
        let without = |step: Vec3, wall: &Wall| step - wall.normal * step.dot(wall.normal).min(0.0);
        self.known.iter().filter(is_inside).fold(step, without)
    }

    /// The shortest level move that takes the body out of the wall that it is deepest in.
    pub fn push_out(&self, body: &Footprint) -> Vec3 {
        let push_of = |wall: &Wall| {
            let (inward, distance) = body.offset_from_axis(wall.point).normalize_and_length();
            let outward = if distance > 0.0 { -inward } else { wall.normal };
            outward * (body.shape.half_width - distance).max(0.0)
        };
        let pushes = self.known.iter().map(push_of);
        pushes.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
    }

    /// Remembers a hit on an obstacle: as a roof if the body can duck under it, and else as a wall.
    fn take_hit(
        &mut self,
        hit: &Hit,
        direction: Vec3,
        body: &Footprint,
        terrain: &mut UprightProber<impl World>,
    ) {
        let shape = body.shape;
        let normal = body.level(hit.normal).try_normalize().unwrap_or(-direction);
        let height = body.height_of(hit.point);
        if height > shape.ducked_height {
            let inside = hit.point - normal * (TUNING.lintel_depth * shape.hip_height);
            let underside = roof_over(inside - body.up * height, body, terrain);
            if let Some(underside) = underside.filter(|&it| it >= shape.ducked_height) {
                let distance = body.level(hit.point - body.root).length() + shape.rear;
                let known = self.roof.unwrap_or(Roof { height: underside, distance_left: 0.0 });
                self.roof = Some(Roof {
                    height: known.height.min(underside),
                    distance_left: known.distance_left.max(distance),
                });
            }
            // If it comes down any lower, a lower ray will find it.
            return;
        }
        self.remember(Wall { point: hit.point, normal }, body);
    }

    /// Keeps the nearer of two points on one wall, and the nearest of all walls.
    fn remember(&mut self, wall: Wall, body: &Footprint) {
        let is_same = |known: &Wall| {
            known.normal.dot(wall.normal) > TUNING.same_wall_cosine
                && body.level(known.point - wall.point).length() < 2.0 * body.shape.half_width
        };
        let gap_at = |index: usize| body.gap_to(self.known[index].point);
        let farthest = (0..self.known.len()).max_by(|&a, &b| gap_at(a).total_cmp(&gap_at(b)));
        match self.known.iter().position(is_same).or(farthest.filter(|_| self.known.is_full())) {
            Some(index) if body.gap_to(wall.point) < gap_at(index) => self.known[index] = wall,
            Some(_) => {}
            None => self.known.push(wall),
        }
    }
}

impl Wall {
    /// How it stops a body that goes along a level `direction`, if it does.
    pub fn barrier(&self, body: &Footprint, direction: Vec3) -> Option<Barrier> {
        let radius = body.shape.half_width;
        let offset = body.level(self.point - body.root - body.leading_end(direction));
        let ahead = offset.dot(direction);
        let aside_squared = offset.length_squared() - ahead * ahead;
        if ahead <= 0.0 || aside_squared >= radius * radius {
            return None;
        }
        Some(Barrier {
            point: self.point,
            gap: ahead - (radius * radius - aside_squared).sqrt(),
            distance: (self.point - body.root).dot(direction),
            aside: body.level(self.point - body.root).reject_from_normalized(direction),
            cosine: (-self.normal.dot(direction)).max(0.0),
            is_rim: false,
        })
    }

    /// Moves to a point of the wall that is nearer to the body. Returns false if the wall has gone.
    fn follow(&mut self, body: &Footprint, terrain: &mut UprightProber<impl World>) -> bool {
        let radius = body.shape.half_width;
        let overshoot = TUNING.overshoot * body.shape.hip_height;
        let to_wall = body.offset_from_axis(self.point);
        let on_axis = self.point - to_wall;
        let rise = body.up * (self.point - body.root).dot(body.up);
        let leading = body.root + body.leading_end(-self.normal) + rise;
        let distance = to_wall.length();
        // The first finds the nearest point of a flat wall, and the second works round a curved one.
        let rays = [
            (leading, leading - self.normal * distance),
            (on_axis, self.point - self.normal * (TUNING.aim_depth * radius)),
            (on_axis, self.point + to_wall.normalize_or_zero() * overshoot),
        ];
        for (from, to) in rays {
            if let Some(hit) = terrain.prober.cast(from, to)
                && !terrain.is_walkable(&hit)
                && body.offset_from_axis(hit.point).length() <= distance + overshoot
                // It may have met another face on the way, such as a stair's.
                && ((hit.point - self.point).dot(self.normal).abs() < overshoot && hit.normal.dot(self.normal) > TUNING.same_wall_cosine || is_in_the_way(&hit, body, terrain))
            {
                self.point = hit.point;
                self.normal = body.level(hit.normal).normalize_or(self.normal);
                return true;
            }
        }
        false
    }
}

fn is_in_the_way(hit: &Hit, body: &Footprint, terrain: &mut UprightProber<impl World>) -> bool {
    terrain.is_obstacle(hit) || is_rail(hit, body, terrain)
}

/// Whether a hit is on something that is low enough for a step, but too thin to stand on.
fn is_rail(hit: &Hit, body: &Footprint, terrain: &mut UprightProber<impl World>) -> bool {
    drop_behind(hit, body, terrain) > TUNING.lowest_ray * terrain.height
}

/// How far the ground just behind a face is under a hit on it. It is 0 for a hit on the ground.
fn drop_behind(hit: &Hit, body: &Footprint, terrain: &mut UprightProber<impl World>) -> f32 {
    if terrain.is_walkable(hit) {
        return 0.0;
    }
    let inward = -body.level(hit.normal).normalize_or_zero();
    let behind = terrain.ground_near(hit.point + inward * (TUNING.tread_depth * terrain.height));
    behind.map_or(f32::INFINITY, |ground| (hit.point - ground.point).dot(body.up))
}

/// The height of what is over a place on the ground, if that is low enough to matter.
fn roof_over(
    ground: Vec3,
    body: &Footprint,
    terrain: &mut UprightProber<impl World>,
) -> Option<f32> {
    let from = ground + body.up * (0.5 * body.shape.ducked_height);
    let to = ground + body.up * (TUNING.roof_margin * body.shape.height);
    terrain.prober.cast(from, to).map(|hit| (hit.point - ground).dot(body.up))
}

impl Plausible for Walls {
    fn is_plausible(&self) -> bool {
        let is_sound =
            |wall: &Wall| plausible!(wall.point, Unit(wall.normal)) && wall.normal != Vec3::ZERO;
        self.known.iter().chain(&self.pole).all(is_sound)
            && self.roof.is_none_or(|roof| plausible!(roof.height, roof.distance_left))
            && self.scan_count < SCAN_PERIOD
    }
}
