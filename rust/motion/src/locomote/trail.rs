//! The path that a long body's head has taken, which the rest of it lies along.
//!
//! It is a list of evenly spaced marks in world space. Every joint passes through where the head has
//! been, so the body follows it over obstacles and round corners without rays of its own. To slither,
//! the head swings from side to side as it goes, which leaves a wave that stands still on the ground.

use crate::base::math::cos_cycles;
use crate::base::plausible::{Plausible, plausible};
use crate::solve::body::LongSpine;
use crate::{Transform, World};
use glam::Vec3;
use std::collections::VecDeque;
use std::f32::consts::TAU;

/// The number of marks on a length of trail as long as the body.
const BODY_MARKS: usize = 80;
/// The number on the whole trail, which has some to spare behind the tail.
const TOTAL_MARKS: usize = BODY_MARKS + 16;

struct Tuning {
    /// The number of waves on a slithering body, counted along its line of travel.
    wave_count: f32,
    /// At a sway of 1, the tangent of the head's greatest angle to that line.
    max_wave_slope: f32,
    /// The fraction of the distance to a wall that the head swings.
    wall_fraction: f32,
    /// How much the swing grows back after a narrow place, for each unit of length travelled.
    widening_rate: f32,
    /// How far above the head its rays start, as a multiple of its own height.
    probe_height: f32,
    /// The steepest slope across its path that the head follows, as rise over run.
    max_cross_slope: f32,
}

const TUNING: Tuning = Tuning {
    wave_count: 2.6,
    max_wave_slope: 1.15,
    wall_fraction: 0.7,
    widening_rate: 0.3,
    probe_height: 2.0,
    max_cross_slope: 0.5,
};

/// A point on the trail and the up there, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mark {
    pub point: Vec3,
    pub up: Vec3,
}

/// Where a long body's head has been.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Trail {
    /// The newest is first. The head is somewhere past it.
    pub(super) marks: VecDeque<Mark>,
    pub(super) head: Mark,
    /// The fraction of a wave that has passed.
    pub phase: f32,
    /// How far to the side there is room to swing, in metres.
    pub(super) room: f32,
}

/// What the head does in one tick.
pub(crate) struct Lead<'a> {
    pub spine: &'a LongSpine,
    /// The creature's root, in world space.
    pub root: Transform,
    /// How far it slithers: 1 as a snake does, and 0 not at all.
    pub sway: f32,
    /// The layers of the ground, or `None` in the air.
    pub mask: Option<u32>,
}

impl Lead<'_> {
    fn mark_spacing(&self) -> f32 {
        self.spine.length / BODY_MARKS as f32
    }

    fn wavelength(&self) -> f32 {
        self.spine.length / TUNING.wave_count
    }

    /// How far to the right the head is at this phase of its wave, in metres.
    fn side_offset(&self, phase: f32) -> f32 {
        let amplitude = self.sway * TUNING.max_wave_slope * self.wavelength() / TAU;
        amplitude * cos_cycles(phase - 0.25)
    }

    /// The mark with this index on a trail that has come straight here.
    fn starting_mark(&self, index: usize) -> Mark {
        let behind = self.mark_spacing() * index as f32;
        let offset = Vec3::new(self.side_offset(-behind / self.wavelength()), 0.0, behind);
        Mark { point: self.root.point(self.spine.front + offset), up: self.root.up() }
    }
}

impl Trail {
    /// Lays the trail as if the creature had come straight here.
    pub fn start(&mut self, lead: &Lead) {
        self.marks.clear();
        self.marks.reserve(TOTAL_MARKS + 1);
        self.marks.extend((0..TOTAL_MARKS).map(|index| lead.starting_mark(index)));
        self.head = lead.starting_mark(0);
        self.phase = 0.0;
        self.room = lead.spine.length;
    }

    /// Whether it has been laid. It cannot be extended or walked until it has.
    pub fn is_started(&self) -> bool {
        self.marks.len() > 1
    }

    /// Goes along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        for mark in self.marks.iter_mut().chain([&mut self.head]) {
            mark.point = movement.point(mark.point);
            mark.up = (movement.rotation * mark.up).normalize_or_zero();
        }
    }

    /// Takes the head to its new place. `travel` is how far the root has gone forward, or back.
    pub fn extend(&mut self, lead: &Lead, travel: f32, world: &mut impl World) {
        self.phase = (self.phase + travel / lead.wavelength()).rem_euclid(1.0);
        self.room = (self.room + TUNING.widening_rate * travel.abs()).min(lead.spine.length);
        self.head = self.place_head(lead, travel.abs(), world);
        if travel < 0.0 {
            self.back_up(lead);
        } else if self.head.point.distance(self.marks[0].point) >= lead.mark_spacing() {
            self.marks.truncate(TOTAL_MARKS - 1);
            self.marks.push_front(self.head);
        }
    }

    /// Walks back along the trail from the head. Each call gives the point that is a distance in a
    /// straight line from the last one, and the up there, in the space of `root`.
    pub fn walk(&self, root: Transform) -> impl FnMut(f32) -> (Vec3, Vec3) {
        let mut point = self.head.point;
        // That point lies between `from` and the mark with the index `next`.
        let mut from = self.head;
        let mut next = 0;
        move |distance| {
            while next + 1 < self.marks.len() && self.marks[next].point.distance(point) < distance {
                from = self.marks[next];
                next += 1;
            }
            let to = self.marks[next];

            // Find where the line from one mark to the next leaves the sphere about the last point.
            let (direction, length) = (to.point - from.point).normalize_and_length();
            let start = from.point - point;
            let nearest = -start.dot(direction);
            let half_chord_squared =
                nearest * nearest + distance * distance - start.length_squared();
            let exit = nearest + half_chord_squared.max(0.0).sqrt();

            point = from.point + direction * exit;
            let fraction = (exit / length.max(1e-9)).clamp(0.0, 1.0);
            let up = from.up.lerp(to.up, fraction).normalize_or(to.up);
            (root.local_point(point), root.rotation.conjugate() * up)
        }
    }

    /// Drops the marks that the head has backed past, and adds as many straight on from the tail.
    fn back_up(&mut self, lead: &Lead) {
        let forward = lead.root.rotation * Vec3::NEG_Z;
        for _mark in 0..BODY_MARKS {
            if (self.head.point - self.marks[0].point).dot(forward) > 0.0 {
                break;
            }
            let last = self.marks[self.marks.len() - 1];
            let before_last = self.marks[self.marks.len() - 2];
            let direction = (last.point - before_last.point).normalize_or(-forward);
            let point = last.point + direction * lead.mark_spacing();
            self.marks.pop_front();
            self.marks.push_back(Mark { point, up: last.up });
        }
    }

    /// The head swings only as far as there is ground for it and no wall.
    fn place_head(&mut self, lead: &Lead, travel: f32, world: &mut impl World) -> Mark {
        let front = lead.root.point(lead.spine.front);
        let up = lead.root.up();
        let right = lead.root.rotation * Vec3::X;
        let offset = lead.side_offset(self.phase).clamp(-self.room, self.room);
        let point = front + right * offset;
        let Some(mask) = lead.mask.filter(|_| offset != 0.0) else { return Mark { point, up } };

        let height = lead.spine.front.y;
        let above = up * (TUNING.probe_height * height);
        let to_wall = right * (offset / TUNING.wall_fraction);
        let wall = world.cast_ray(front + above, front + above + to_wall, mask);
        let max_drop = offset.abs() + height;
        let ground = world.cast_ray(point + above, point - up * (height + max_drop), mask);
        if wall.is_some() || ground.is_none() {
            self.room = (offset.abs() - travel).max(0.0);
        }
        // It follows a slope across its path, and not a step.
        let rise = ground.map_or(0.0, |hit| (hit.point - point).dot(up) + height);
        let max_rise = TUNING.max_cross_slope * offset.abs();
        Mark { point: point + up * rise.clamp(-max_rise, max_rise), up }
    }
}

impl Plausible for Mark {
    fn is_plausible(&self) -> bool {
        self.point.is_plausible() && self.up.is_normalized()
    }
}

impl Plausible for Trail {
    fn is_plausible(&self) -> bool {
        let has_valid_marks = self.marks.iter().all(Mark::is_plausible) && self.head.is_plausible();
        (self.marks.is_empty() || has_valid_marks)
            && plausible!(self.phase, self.room)
            && self.room >= 0.0
    }
}
