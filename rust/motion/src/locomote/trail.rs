//! The track of a long body's head, which the rest of it lies along.

use crate::base::math::wave;
use crate::base::plausible::{Plausible, plausible};
use crate::solve::body::LongSpine;
use crate::{Pose, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::f32::consts::TAU;

/// The marks on a track as long as the body, and on the spare length behind it.
const MARKS: (usize, usize) = (80, 16);
/// The waves on a slithering body, counted along its line of travel.
const WAVES: f32 = 2.6;
/// At a sway of 1, the tangent of the head's greatest angle to that line.
const STEEPEST: f32 = 1.15;
/// The share of the way to a wall that the head swings.
const WALL_ROOM: f32 = 0.7;
/// How fast the swing grows back after a narrow place, for each unit of length travelled.
const WIDENING: f32 = 0.3;

/// A point on the track and the up there, in world space.
type Mark = (Vec3, Vec3);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trail {
    /// The newest is first. The head is somewhere past it.
    marks: VecDeque<Mark>,
    head: Mark,
    /// The share of a wave that has passed, and how far to the side there is room to swing.
    pub phase: f32,
    room: f32,
}

/// What the head does in one tick.
pub(crate) struct Lead<'a> {
    pub spine: &'a LongSpine,
    /// The creature's root, in world space.
    pub root: Pose,
    /// How far it slithers: 1 as a snake does, and 0 not at all.
    pub sway: f32,
    /// The layers of the ground, or `None` in the air.
    pub mask: Option<u32>,
}

impl Lead<'_> {
    fn wavelength(&self) -> f32 {
        self.spine.length / WAVES
    }

    fn swing(&self, phase: f32) -> f32 {
        self.sway * STEEPEST * self.wavelength() / TAU * wave(phase - 0.25)
    }
}

impl Trail {
    /// Lays the track as if the creature had come straight here.
    pub fn start(&mut self, lead: &Lead) {
        let spacing = lead.spine.length / MARKS.0 as f32;
        let mark = |index: usize| {
            let behind = spacing * index as f32;
            let offset = Vec3::new(lead.swing(-behind / lead.wavelength()), 0.0, behind);
            (lead.root.point(lead.spine.front + offset), lead.root.up())
        };
        self.marks.clear();
        self.marks.reserve(MARKS.0 + MARKS.1 + 1);
        self.marks.extend((0..MARKS.0 + MARKS.1).map(mark));
        (self.head, self.phase, self.room) = (mark(0), 0.0, lead.spine.length);
    }

    pub fn is_started(&self) -> bool {
        self.marks.len() > 1
    }

    /// Goes along with a platform.
    pub fn carry(&mut self, movement: &Pose) {
        for (point, up) in self.marks.iter_mut().chain([&mut self.head]) {
            (*point, *up) = (movement.point(*point), (movement.rotation * *up).normalize_or_zero());
        }
    }

    /// Takes the head to its new place. `travel` is how far the root has gone forward, or back.
    pub fn extend(&mut self, lead: &Lead, travel: f32, world: &mut impl World) {
        self.phase = (self.phase + travel / lead.wavelength()).rem_euclid(1.0);
        self.room = (self.room + WIDENING * travel.abs()).min(lead.spine.length);
        self.head = self.place_head(lead, travel.abs(), world);
        let (spacing, ahead) =
            (lead.spine.length / MARKS.0 as f32, lead.root.rotation * Vec3::NEG_Z);
        // Backing up, the tail leads straight on.
        for _ in 0..if travel < 0.0 { MARKS.0 } else { 0 } {
            let [before, last] = [2, 1].map(|back| self.marks[self.marks.len() - back]);
            if (self.head.0 - self.marks[0].0).dot(ahead) > 0.0 {
                break;
            }
            self.marks.pop_front();
            self.marks
                .push_back((last.0 + (last.0 - before.0).normalize_or(-ahead) * spacing, last.1));
        }
        if travel >= 0.0 && self.head.0.distance(self.marks[0].0) >= spacing {
            self.marks.truncate(MARKS.0 + MARKS.1 - 1);
            self.marks.push_front(self.head);
        }
    }

    /// The head swings only as far as there is ground for it and no wall.
    fn place_head(&mut self, lead: &Lead, travel: f32, world: &mut impl World) -> Mark {
        let (front, up, right) =
            (lead.root.point(lead.spine.front), lead.root.up(), lead.root.rotation * Vec3::X);
        let swing = lead.swing(self.phase).clamp(-self.room, self.room);
        let Some(mask) = lead.mask.filter(|_| swing != 0.0) else {
            return (front + right * swing, up);
        };
        let (height, reach) = (lead.spine.front.y, swing.abs() + lead.spine.front.y);
        let (eye, spot) = (front + up * (2.0 * height), front + right * swing);
        let wall = world.cast_ray(eye, eye + right * (swing / WALL_ROOM), mask);
        let ground = world.cast_ray(spot + up * (2.0 * height), spot - up * (height + reach), mask);
        if wall.is_some() || ground.is_none() {
            self.room = (swing.abs() - travel).max(0.0);
        }
        // It follows a slope across its path, and not a step.
        let rise = ground.map_or(0.0, |hit| (hit.point - spot).dot(up) + height);
        (spot + up * rise.clamp(-0.5 * swing.abs(), 0.5 * swing.abs()), up)
    }

    /// Walks back along the track: each call gives the mark that is a distance from the last.
    /// Marks are given in the space of `root`.
    pub fn walk(&self, root: Pose) -> impl FnMut(f32) -> Mark {
        let (mut last, mut next, mut from) = (self.head.0, 0, self.head);
        move |distance| {
            while next + 1 < self.marks.len() && self.marks[next].0.distance(last) < distance {
                (from, next) = (self.marks[next], next + 1);
            }
            // Where the line from one mark to the next leaves the sphere about the last point.
            let (to, start) = (self.marks[next], from.0 - last);
            let (way, length) = (to.0 - from.0).normalize_and_length();
            let along = -start.dot(way);
            let out = along
                + (along * along + distance * distance - start.length_squared()).max(0.0).sqrt();
            last = from.0 + way * out;
            let up = from.1.lerp(to.1, (out / length.max(1e-9)).clamp(0.0, 1.0)).normalize_or(to.1);
            (root.local_point(last), root.rotation.conjugate() * up)
        }
    }
}

impl Plausible for Trail {
    fn is_plausible(&self) -> bool {
        let is_sound = |mark: &Mark| mark.0.is_plausible() && mark.1.is_normalized();
        let has_marks = self.marks.iter().chain([&self.head]).all(is_sound);
        (self.marks.is_empty() || has_marks)
            && plausible!(self.phase, self.room)
            && self.room >= 0.0
    }
}
