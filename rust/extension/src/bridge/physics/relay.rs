//! Rays for a modifier, when physics runs on its own thread and so cannot be asked in a drawn frame.
//!
//! A frame's rays are cast in the next physics tick, where they were and where they may soon be.
//! In the frames after, each ray is answered from the planes that the nearest of those hit.

use super::probe::Probe;
use glam::Vec3;
use skitter_motion::{Hit, Pose, SurfaceId, World};

/// A swinging foot goes up to this many times as fast as the body.
const FASTEST_FOOT: u8 = 3;

#[derive(Default)]
pub struct Relay {
    asked: Vec<(Vec3, Vec3, u32)>,
    /// Where each ray started, and what it hit.
    answers: Vec<(Vec3, Option<Hit>)>,
    poses: Vec<(SurfaceId, Option<Pose>)>,
    /// Where the body is, and where it was at the last cast.
    body: Vec3,
    body_before: Option<Vec3>,
}

impl Relay {
    pub fn begin_frame(&mut self, body: Vec3) -> &mut Self {
        self.asked.clear();
        self.body = body;
        self
    }

    /// Call in a physics tick.
    pub fn cast_all(&mut self, probe: &mut Probe) {
        // Asking first tells the probe which surfaces have moved in this tick.
        for &(surface, _) in &self.poses {
            probe.surface_pose(surface);
        }
        self.answers.clear();
        self.poses.clear();
        let stride = self.body - self.body_before.replace(self.body).unwrap_or(self.body);
        for lead in 0..=if stride == Vec3::ZERO { 0 } else { FASTEST_FOOT } {
            for &(from, to, mask) in &self.asked {
                let shift = stride * f32::from(lead);
                let hit = probe.cast_ray(from + shift, to + shift, mask);
                self.answers.push((from + shift, hit));
                self.poses.extend(hit.map(|hit| (hit.surface, probe.surface_pose(hit.surface))));
            }
        }
    }
}

impl World for Relay {
    /// Between two answers it takes the higher, so that a foot does not sink into a stair.
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        self.asked.push((from, to, mask));
        let way = (to - from).try_normalize()?;
        let gap = |start: Vec3| (start - from).reject_from_normalized(way).length();
        let nearest = self.answers.iter().map(|answer| gap(answer.0)).reduce(f32::min)?;
        let near = self.answers.iter().filter(|answer| gap(answer.0) <= 3.0 * nearest);
        let crossings = near.filter_map(|answer| answer.1).filter_map(|hit| {
            let share = (hit.point - from).dot(hit.normal) / (to - from).dot(hit.normal);
            (0.0..=1.0).contains(&share).then_some((share, hit))
        });
        let (share, hit) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Hit { point: from.lerp(to, share), ..hit })
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Pose> {
        self.poses.iter().find(|known| known.0 == surface)?.1
    }
}
