//! Plans a jump from one place to another.
//!
//! Level rays at many heights find what stands between the two, down to a fence's rails. Of the arcs
//! that the legs can make and that clear all of it, the one that takes the least push is chosen. All is
//! in world space. Tuning has its lengths in ride heights.

use super::prober::Prober;
use crate::World;
use arrayvec::ArrayVec;
use glam::Vec3;

struct Tuning {
    /// The least that an arc rises over its higher end.
    min_rise: f32,
    /// How high the root can rise, against the tallest thing that is jumped.
    max_rise: f32,
    /// The number of arcs that are tried.
    arc_count: usize,
    /// The number of rays that follow an arc.
    arc_rays: usize,
    /// The gap between the level rays.
    ray_spacing: f32,
    /// How far over the root those that follow an arc are.
    arc_ray_height: f32,
}

const TUNING: Tuning = Tuning {
    min_rise: 0.25,
    max_rise: 1.25,
    arc_count: 10,
    arc_rays: 6,
    ray_spacing: 0.12,
    arc_ray_height: 0.6,
};

/// The most level rays.
const MAX_HURDLES: usize = 48;

/// What a creature can do in the air. Lengths are in metres.
#[derive(Clone, Copy)]
pub(super) struct Jumper {
    /// The tallest thing that it jumps over.
    pub jump_height: f32,
    /// How far over the root its feet are, once they are drawn up.
    pub tuck: f32,
    /// How far before and after the root its body must be clear too.
    pub half_length: f32,
    /// From its root to its top.
    pub height: f32,
    /// In m/s².
    pub gravity: Vec3,
}

/// A flight of the root.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arc {
    pub target: Vec3,
    /// In seconds.
    pub duration: f32,
}

/// Where a level ray has met something, from the start of a jump.
#[derive(Clone, Copy)]
pub(super) struct Hurdle {
    pub distance: f32,
    /// It may reach as high as this.
    pub height: f32,
}

impl Arc {
    /// The velocity that takes the root from `start` to the target.
    pub fn launch_velocity(&self, start: Vec3, gravity: Vec3) -> Vec3 {
        (self.target - start) / self.duration - gravity * (0.5 * self.duration)
    }
}

impl Jumper {
    /// The easiest arc from `start`, where it has this `velocity`. `None` if `target` is out of reach.
    pub fn plan(
        &self,
        start: Vec3,
        velocity: Vec3,
        target: Vec3,
        prober: &mut Prober<impl World>,
    ) -> Option<Arc> {
        let (down, gravity) = self.gravity.normalize_and_length();
        let climb = (start - target).dot(down);
        let lowest = climb.max(0.0) + TUNING.min_rise * prober.settings.ride_height;
        let highest = TUNING.max_rise * self.jump_height;
        if gravity <= 0.0 || climb > self.jump_height || self.jump_height <= 0.0 {
            return None;
        }
        let level = (target - start).reject_from_normalized(down);
        let max_push = (2.0 * gravity * self.jump_height).sqrt();
        let mut hurdles = None;
        let mut best = None;
        let mut least_push = f32::INFINITY;
        for index in 0..TUNING.arc_count {
            let fraction = index as f32 / (TUNING.arc_count - 1) as f32;
            let rise = lowest + (highest - lowest).max(0.0) * fraction;
            let duration = (2.0 * rise / gravity).sqrt() + (2.0 * (rise - climb) / gravity).sqrt();
            let arc = Arc { target, duration };
            let push = arc.launch_velocity(start, self.gravity) - velocity;
            if push.reject_from_normalized(down).length() > max_push || push.length() >= least_push
            {
                continue;
            }
            let hurdles = hurdles
                .get_or_insert_with(|| self.hurdles(start, level, highest + self.height, prober));
            let clears = |hurdle: &Hurdle| self.clears(hurdle, &arc, start, level.length());
            if hurdles.iter().all(clears) && self.is_open(&arc, start, prober) {
                best = Some(arc);
                least_push = push.length();
            }
        }
        best
    }

    /// What level rays meet along the offset `level` from `start`, up to the height `top`.
    pub fn hurdles(
        &self,
        start: Vec3,
        level: Vec3,
        top: f32,
        prober: &mut Prober<impl World>,
    ) -> ArrayVec<Hurdle, MAX_HURDLES> {
        let up = -self.gravity.normalize_or_zero();
        let spacing =
            (TUNING.ray_spacing * prober.settings.ride_height).max(top / MAX_HURDLES as f32);
        let mut hurdles = ArrayVec::new();
        for index in 1..=((top / spacing) as usize).min(MAX_HURDLES) {
            let height = index as f32 * spacing;
            let from = start + up * height;
            // Ground that rises gently is no hurdle. The rays along an arc find that.
            if let Some(hit) = prober.cast(from, from + level)
                && hit.normal.dot(up) < std::f32::consts::FRAC_1_SQRT_2
            {
                hurdles
                    .push(Hurdle { distance: hit.point.distance(from), height: height + spacing });
            }
        }
        hurdles
    }

    /// Whether the body passes over a hurdle, or under it. `length` is that of the jump along the ground.
    fn clears(&self, hurdle: &Hurdle, arc: &Arc, start: Vec3, length: f32) -> bool {
        let up = -self.gravity.normalize_or_zero();
        let velocity = arc.launch_velocity(start, self.gravity);
        let height_at = |distance: f32| {
            let time = arc.duration * (distance / length.max(1e-6)).clamp(0.0, 1.0);
            ((velocity + self.gravity * (0.5 * time)) * time).dot(up)
        };
        let [before, after] =
            [-self.half_length, self.half_length].map(|by| height_at(hurdle.distance + by));
        before.min(after) + self.tuck >= hurdle.height
            || height_at(hurdle.distance) + self.height < hurdle.height
    }

    /// Whether nothing lies along an arc.
    fn is_open(&self, arc: &Arc, start: Vec3, prober: &mut Prober<impl World>) -> bool {
        let up = -self.gravity.normalize_or_zero();
        let raised = start + up * (TUNING.arc_ray_height * prober.settings.ride_height);
        let velocity = arc.launch_velocity(start, self.gravity);
        let point_at = |index: usize| {
            let time = arc.duration * index as f32 / TUNING.arc_rays as f32;
            raised + (velocity + self.gravity * (0.5 * time)) * time
        };
        (0..TUNING.arc_rays).all(|ray| prober.cast(point_at(ray), point_at(ray + 1)).is_none())
    }
}
