//! The ground under one track, seen from the side. Points are (z, y) in the track's own space.

use super::MAX_WHEELS;
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::{Affine3A, Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// One under each wheel, one between each two, and two beyond each end.
const MAX_SAMPLES: usize = 2 * MAX_WHEELS + 3;
/// Two samples lie on one plane if they miss each other's by less than this share of their gap.
const FLAT: f32 = 0.04;
/// Any slope over this is the face of a step.
const STEEP: f32 = 2.0;
/// The slope at which the belt leads a wheel up to an edge. A bare wheel would jump there.
const LEAD: f32 = 0.8;
/// Samples within this share of the track's length of one plane are on level ground.
const LEVEL: f32 = 2e-4;
/// Rays under each wheel on rough ground.
pub(super) const CLOSE_RAYS: usize = 8;

/// Where one track's rays go.
pub(super) struct Scan<'a> {
    pub to_world: &'a Affine3A,
    pub to_local: &'a Affine3A,
    /// The track's centre line.
    pub x: f32,
    /// The height at which rays end.
    pub bottom: f32,
    pub mask: u32,
}

#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub point: Vec2,
    /// Rise for each unit of z.
    pub slope: f32,
    pub hit: Hit,
}

#[derive(Default)]
pub(super) struct Profile {
    /// One for each ray, front first.
    pub samples: ArrayVec<Option<Sample>, MAX_SAMPLES>,
    /// The samples, and the crests and edges between them.
    pub points: ArrayVec<Vec2, { 2 * MAX_SAMPLES }>,
    /// Whether any two neighbouring samples are not on one plane.
    pub is_rough: bool,
}

/// What a track remembers, so that on one plane two rays can stand for all. One goes ahead, where any
/// bump must come from, and the other takes each place in turn.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Lookout {
    /// Where the track was in the last scan, and when it last saw anything but one plane.
    last: Option<Vec3>,
    rough_at: Option<Vec3>,
    turn: u8,
}

impl Scan<'_> {
    fn cast(&self, world: &mut impl World, from: Vec2, to: Vec2) -> Option<Sample> {
        let place =
            |point: Vec2| self.to_world.transform_point3(Vec3::new(self.x, point.y, point.x));
        let hit = world.cast_ray(place(from), place(to), self.mask)?;
        let point = self.to_local.transform_point3(hit.point);
        let normal = self.to_local.transform_vector3(hit.normal);
        let slope = -normal.z / normal.y.max(1e-9);
        Some(Sample { point: Vec2::new(point.z, point.y), slope, hit })
    }

    /// Casts down. A ray that grazes the face of a step is cast again, to find its top.
    fn sample(&self, world: &mut impl World, from: Vec2) -> Option<Sample> {
        let mut sample = self.cast(world, from, from.with_y(self.bottom))?;
        if sample.slope.abs() > STEEP {
            let run = 1.0 / sample.slope + FLAT.copysign(sample.slope);
            let over = from + Vec2::X * run * (from.y - sample.point.y);
            let top = self.cast(world, over, over.with_y(sample.point.y));
            sample = top.unwrap_or(sample);
        }
        Some(Sample { slope: sample.slope.clamp(-STEEP, STEEP), ..sample })
    }

    /// The height of the centre of a wheel on rough ground, felt for across its width from `start`.
    /// Every point of ground that is met goes to `found`.
    pub fn wheel_height(
        &self,
        world: &mut impl World,
        start: Vec2,
        radius: f32,
        found: &mut Vec<Vec2>,
    ) -> Option<f32> {
        // The centre's height if the wheel touched at an offset, and which way that height grows.
        let mut feel = |offset: f32| {
            let from = start + Vec2::X * offset;
            let Sample { point, slope, .. } = self.cast(world, from, from.with_y(self.bottom))?;
            found.push(point);
            let under = (radius * radius - offset * offset).sqrt();
            Some((point.y + under, offset, (slope * under - offset).signum()))
        };
        let higher = |a: (f32, f32, f32), b: (f32, f32, f32)| if b.0 > a.0 { b } else { a };
        let mut step = 0.33 * radius;
        let spread = [0.0, -1.0, 1.0, -2.0, 2.0].into_iter().filter_map(|it| feel(it * step));
        let mut best = spread.reduce(higher)?;
        for _ in 0..CLOSE_RAYS - 5 {
            step /= 2.0;
            best = feel(best.1 + best.2 * step).map_or(best, |next| higher(best, next));
        }
        Some(best.0)
    }

    /// The top of the step that `high` stands on, looked for from `z`, `depth` under its plane.
    fn edge(&self, world: &mut impl World, high: &Sample, z: f32, depth: f32) -> Option<Vec2> {
        let under = Vec2::Y * depth;
        let face = self.cast(world, high.plane_at(z) - under, high.point - under)?;
        Some(high.plane_at(face.point.x))
    }
}

impl Sample {
    fn is_level_with(&self, other: &Self, span: f32) -> bool {
        self.hit.surface == other.hit.surface
            && (self.plane_at(other.point.x).y - other.point.y).abs()
                + (self.slope - other.slope).abs() * span
                < LEVEL * span
    }

    fn plane_at(&self, z: f32) -> Vec2 {
        Vec2::new(z, self.point.y + self.slope * (z - self.point.x))
    }
}

impl Profile {
    /// Does what [`Self::scan`] does, with fewer rays where it can.
    pub fn survey(
        &mut self,
        scan: &Scan,
        starts: &[Vec2],
        lookout: &mut Lookout,
        world: &mut impl World,
    ) {
        let (place, span) = (
            scan.to_world.transform_point3(Vec3::X * scan.x),
            starts[starts.len() - 1].x - starts[0].x,
        );
        let moved =
            lookout.last.replace(place).map(|last| scan.to_local.transform_vector3(place - last));
        lookout
            .rough_at
            .take_if(|at| scan.to_local.transform_vector3(place - *at).z.abs() > 1.1 * span);
        lookout.turn = lookout.turn.wrapping_add(1);
        if let Some(moved) =
            moved.filter(|it| lookout.rough_at.is_none() && it.length() < 0.25 * span)
        {
            let other = usize::from(lookout.turn) % (starts.len() - 1);
            let rays = if moved.z > 0.0 { [starts.len() - 1, other] } else { [0, other + 1] };
            if let [Some(lead), Some(other)] =
                rays.map(|ray| scan.cast(world, starts[ray], starts[ray].with_y(scan.bottom)))
                && lead.is_level_with(&other, span)
                && starts.iter().all(|it| (scan.bottom..it.y).contains(&lead.plane_at(it.x).y))
            {
                let sample = |start: &Vec2| {
                    let point = lead.plane_at(start.x);
                    let hit = Hit {
                        point: scan.to_world.transform_point3(Vec3::new(scan.x, point.y, point.x)),
                        ..lead.hit
                    };
                    Some(Sample { point, hit, ..lead })
                };
                self.is_rough = false;
                self.samples.clear();
                self.samples.extend(starts.iter().map(sample));
                self.points.clear();
                return self
                    .points
                    .extend(self.samples.iter().flatten().map(|sample| sample.point));
            }
        }
        self.scan(scan, starts, world);
        if !self.samples.iter().all(|it| {
            it.zip(self.samples[0]).is_some_and(|(it, first)| it.is_level_with(&first, span))
        }) {
            lookout.rough_at = Some(place);
        }
    }

    /// Casts down from each of `starts`, which are in order of z.
    pub fn scan(&mut self, scan: &Scan, starts: &[Vec2], world: &mut impl World) {
        self.is_rough = false;
        self.samples.clear();
        self.samples.extend(starts.iter().map(|&from| scan.sample(world, from)));
        // A ray can slip between two triangles.
        for ray in 2..starts.len() {
            if let [Some(_), None, Some(_)] = self.samples[ray - 2..=ray] {
                let nudge = LEVEL * (starts[ray].x - starts[0].x);
                self.samples[ray - 1] = Scan { x: scan.x + nudge, ..*scan }
                    .sample(world, starts[ray - 1] + Vec2::X * nudge);
            }
        }
        self.points.clear();
        self.points.extend(self.samples.iter().flatten().map(|sample| sample.point));
        for (samples, starts) in self.samples.windows(2).zip(starts.windows(2)) {
            let (front, back) = (starts[0].x, starts[1].x);
            let tolerance = FLAT * (back - front);
            let corner = match (&samples[0], &samples[1]) {
                (Some(high), None) => scan.edge(world, high, back, tolerance),
                (None, Some(high)) => scan.edge(world, high, front, tolerance),
                (Some(a), Some(b)) => {
                    let (front, back) = (a.point.x, b.point.x);
                    // How far each stands over the other's plane.
                    let over_a = b.point.y - a.plane_at(back).y;
                    let over_b = a.point.y - b.plane_at(front).y;
                    self.is_rough |= over_a.abs() + over_b.abs() > 2.0 * tolerance;
                    if over_a > tolerance && over_b < -tolerance {
                        scan.edge(world, b, front, tolerance)
                    } else if over_b > tolerance && over_a < -tolerance {
                        scan.edge(world, a, back, tolerance)
                    } else if over_a.max(over_b) < 0.0 && over_a + over_b < -tolerance {
                        let crest = a.plane_at(front + (back - front) * over_b / (over_a + over_b));
                        // The flanks of a round stone meet far above it.
                        Some(crest.with_y(crest.y.min(a.point.y.max(b.point.y) + 3.0 * tolerance)))
                    } else {
                        None
                    }
                }
                (None, None) => None,
            };
            self.is_rough |= corner.is_some();
            self.points.extend(corner);
        }
    }

    /// The height at `z` of a cloth laid over the ground, which falls from edges at `slope`.
    pub fn draped(&self, z: f32, slope: f32) -> Option<f32> {
        self.points.iter().map(|point| point.y - slope * (point.x - z).abs()).reduce(f32::max)
    }

    /// The height of the centre of a wheel that stands on smooth ground, over one of the samples.
    pub fn wheel_height(&self, sample: usize, z: f32, radius: f32) -> Option<f32> {
        let on_plane =
            self.samples[sample].map(|it| it.point.y + radius * (1.0 + it.slope * it.slope).sqrt());
        let on_points = self.points.iter().filter_map(|point| {
            let squared = radius * radius - (point.x - z) * (point.x - z);
            (squared > 0.0).then(|| point.y + squared.sqrt())
        });
        on_points.chain(on_plane).reduce(f32::max)
    }

    /// The height to which the belt leads a wheel's centre, before the wheel itself meets an edge.
    pub fn wheel_led(&self, z: f32, radius: f32) -> Option<f32> {
        let touch = Vec2::new(LEAD, 1.0).normalize() * radius;
        let beyond = self.points.iter().map(|point| (point.y, (point.x - z).abs() - touch.x));
        beyond.filter(|it| it.1 > 0.0).map(|(y, gap)| y + touch.y - LEAD * gap).reduce(f32::max)
    }

    /// What the track stands on, nearest its middle.
    pub fn footing(&self) -> Option<Hit> {
        let (front, back) = self.samples.split_at(self.samples.len() / 2);
        back.iter().chain(front.iter().rev()).flatten().next().map(|sample| sample.hit)
    }
}
