//! The ground under one track, seen from the side. Points are (z, y) in the track's own space.
//!
//! A row of rays samples the ground. Where two neighbours disagree, the edge or the crest between
//! them is found too, so that a track does not jump as a ray crosses it. Rays are the main cost of a
//! vehicle, so on one plane two of them stand for the whole row.

use super::scanner::{GroundSample, TrackScanner};
use super::wheel::MAX_WHEELS;
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

/// One under each wheel, one between each two, and two beyond each end.
const MAX_SAMPLES: usize = 2 * MAX_WHEELS + 3;

/// A span is the distance from the first ray to the last.
struct Tuning {
    /// Two neighbours have no corner between them if each misses the other's plane by less than this
    /// fraction of their distance.
    corner_tolerance: f32,
    /// The most that a crest is above the higher of its two samples, in those tolerances.
    max_crest_height: f32,
    /// Samples that are within this many spans of one plane are all on that plane.
    plane_tolerance: f32,
    /// How far a ray that has slipped between two triangles is moved, as a fraction of the distance
    /// from the first ray to the one after it.
    retry_offset: f32,
    /// Spans for which every ray is cast, once the ground has not been one plane.
    rough_distance: f32,
    /// Every ray is also cast after a step of this many spans.
    max_step: f32,
    /// The slope at which the belt leads a wheel up to an edge. A bare wheel would jump there.
    lead_in_slope: f32,
}

const TUNING: Tuning = Tuning {
    corner_tolerance: 0.04,
    max_crest_height: 3.0,
    plane_tolerance: 2e-4,
    retry_offset: 2e-4,
    rough_distance: 1.1,
    max_step: 0.25,
    lead_in_slope: 0.8,
};

/// The ground under one track in one tick.
#[derive(Default)]
pub(super) struct GroundProfile {
    /// One for each ray, front first.
    pub samples: ArrayVec<Option<GroundSample>, MAX_SAMPLES>,
    /// The samples, and then the crests and edges between them.
    pub points: ArrayVec<Vec2, { 2 * MAX_SAMPLES }>,
    /// Whether any two neighbouring samples are not on one plane.
    pub is_rough: bool,
}

/// What a track remembers between scans, to tell when two rays are enough.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ScanHistory {
    /// Where the track was in the last scan, in world space.
    pub last_position: Option<Vec3>,
    /// Where it was when it last saw anything but one plane, until it has left that behind.
    pub rough_at: Option<Vec3>,
    /// Counts the scans, to move the second ray along the row.
    pub count: u8,
}

impl GroundProfile {
    /// Does what [`Self::scan`] does, with two rays where the ground is one plane. One of those
    /// leads, where any bump must come from, and the other takes each remaining position in turn.
    pub fn scan_adaptively(
        &mut self,
        scanner: &TrackScanner,
        starts: &[Vec2],
        history: &mut ScanHistory,
        world: &mut impl World,
    ) {
        let position = scanner.to_world.transform_point3(Vec3::X * scanner.x);
        let offset_from = |earlier: Vec3| scanner.to_local.transform_vector3(position - earlier);
        let last_ray = starts.len() - 1;
        let span = starts[last_ray].x - starts[0].x;
        let step = history.last_position.map(offset_from);
        history.last_position = Some(position);
        history.rough_at.take_if(|at| offset_from(*at).z.abs() > TUNING.rough_distance * span);
        history.count = history.count.wrapping_add(1);

        if let Some(step) = step
            && history.rough_at.is_none()
            && step.length() < TUNING.max_step * span
        {
            let roving = usize::from(history.count) % last_ray;
            let is_reversing = step.z > 0.0;
            let rays = if is_reversing { [last_ray, roving] } else { [0, roving + 1] };
            if let [Some(lead), Some(other)] = rays.map(|ray| scanner.cast_down(world, starts[ray]))
                && are_coplanar(&lead, &other, span)
                && starts.iter().all(|it| (scanner.bottom..it.y).contains(&lead.plane_at(it.x).y))
            {
                self.fill_from_plane(scanner, starts, &lead);
                return;
            }
        }
        self.scan(scanner, starts, world);
        if !self.is_one_plane(span) {
            history.rough_at = Some(position);
        }
    }

    /// Casts down from each of `starts`, which are in order of z.
    pub fn scan(&mut self, scanner: &TrackScanner, starts: &[Vec2], world: &mut impl World) {
        self.is_rough = false;
        self.samples.clear();
        self.samples.extend(starts.iter().map(|&from| scanner.sample(world, from)));
        // A ray can slip between two triangles.
        for ray in 2..starts.len() {
            if let [Some(_), None, Some(_)] = self.samples[ray - 2..=ray] {
                let offset = TUNING.retry_offset * (starts[ray].x - starts[0].x);
                let shifted = TrackScanner { x: scanner.x + offset, ..*scanner };
                self.samples[ray - 1] = shifted.sample(world, starts[ray - 1] + Vec2::X * offset);
            }
        }
        self.reset_points();
        for (samples, starts) in self.samples.windows(2).zip(starts.windows(2)) {
            let front_z = starts[0].x;
            let back_z = starts[1].x;
            let tolerance = TUNING.corner_tolerance * (back_z - front_z);
            let corner = match (&samples[0], &samples[1]) {
                (Some(front), None) => scanner.step_edge(world, front, back_z, tolerance),
                (None, Some(back)) => scanner.step_edge(world, back, front_z, tolerance),
                (Some(front), Some(back)) => {
                    let mismatch = height_over(back, front).abs() + height_over(front, back).abs();
                    self.is_rough |= mismatch > 2.0 * tolerance;
                    corner_between(scanner, front, back, tolerance, world)
                }
                (None, None) => None,
            };
            if let Some(corner) = corner {
                self.is_rough = true;
                self.points.push(corner);
            }
        }
    }

    /// Fills in what every ray would find on the plane of one sample.
    fn fill_from_plane(&mut self, scanner: &TrackScanner, starts: &[Vec2], plane: &GroundSample) {
        self.is_rough = false;
        self.samples.clear();
        for start in starts {
            let point = plane.plane_at(start.x);
            let hit = Hit { point: scanner.world_point(point), ..plane.hit };
            self.samples.push(Some(GroundSample { point, hit, slope: plane.slope }));
        }
        self.reset_points();
    }

    fn reset_points(&mut self) {
        self.points.clear();
        self.points.extend(self.samples.iter().flatten().map(|sample| sample.point));
    }

    fn is_one_plane(&self, span: f32) -> bool {
        let Some(first) = &self.samples[0] else { return false };
        self.samples.iter().all(|sample| sample.is_some_and(|it| are_coplanar(&it, first, span)))
    }

    /// The height at `z` of a cloth laid over the ground, which falls from edges at `slope`.
    pub fn draped_height(&self, z: f32, slope: f32) -> Option<f32> {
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
    pub fn lead_in_height(&self, z: f32, radius: f32) -> Option<f32> {
        // From the centre to where a belt at that slope touches the wheel, unsigned.
        let tangent = Vec2::new(TUNING.lead_in_slope, 1.0).normalize() * radius;
        let heights = self.points.iter().filter_map(|point| {
            let gap = (point.x - z).abs() - tangent.x;
            (gap > 0.0).then_some(point.y + tangent.y - TUNING.lead_in_slope * gap)
        });
        heights.reduce(f32::max)
    }

    /// What the track stands on, nearest its middle.
    pub fn middle_hit(&self) -> Option<Hit> {
        let (front, back) = self.samples.split_at(self.samples.len() / 2);
        back.iter().chain(front.iter().rev()).flatten().next().map(|sample| sample.hit)
    }
}

/// How far `sample` is above the plane of `other`.
fn height_over(sample: &GroundSample, other: &GroundSample) -> f32 {
    sample.point.y - other.plane_at(sample.point.x).y
}

/// Whether two samples are on one plane of one surface, over a row of rays that is `span` long.
fn are_coplanar(a: &GroundSample, b: &GroundSample, span: f32) -> bool {
    let error = height_over(b, a).abs() + (a.slope - b.slope).abs() * span;
    a.hit.surface == b.hit.surface && error < TUNING.plane_tolerance * span
}

/// The edge of a step or the crest of a bump between two neighbouring samples, if there is one.
fn corner_between(
    scanner: &TrackScanner,
    front: &GroundSample,
    back: &GroundSample,
    tolerance: f32,
    world: &mut impl World,
) -> Option<Vec2> {
    let back_height = height_over(back, front);
    let front_height = height_over(front, back);
    let total = back_height + front_height;
    if back_height > tolerance && front_height < -tolerance {
        scanner.step_edge(world, back, front.point.x, tolerance)
    } else if front_height > tolerance && back_height < -tolerance {
        scanner.step_edge(world, front, back.point.x, tolerance)
    } else if back_height.max(front_height) < 0.0 && total < -tolerance {
        let z = front.point.x + (back.point.x - front.point.x) * front_height / total;
        // The planes of a round stone's flanks meet far above it.
        let highest = front.point.y.max(back.point.y) + TUNING.max_crest_height * tolerance;
        Some(Vec2::new(z, front.plane_at(z).y.min(highest)))
    } else {
        None
    }
}
