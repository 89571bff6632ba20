//! Rays for a modifier, when physics runs on its own thread and so cannot be asked in a drawn frame.
//!
//! A frame's rays are cast in the next physics tick. The frame after must ask in the same order,
//! and is answered from the planes that they hit.

use super::probe::Probe;
use glam::Vec3;
use skitter_motion::{Hit, Pose, SurfaceId, World};

#[derive(Default)]
pub struct Relay {
    asked: Vec<(Vec3, Vec3, u32)>,
    answers: Vec<Option<Hit>>,
    poses: Vec<(SurfaceId, Option<Pose>)>,
}

impl Relay {
    pub fn begin_frame(&mut self) -> &mut Self {
        self.asked.clear();
        self
    }

    /// Call in a physics tick.
    pub fn cast_all(&mut self, probe: &mut Probe) {
        self.answers.clear();
        self.answers
            .extend(self.asked.iter().map(|&(from, to, mask)| probe.cast_ray(from, to, mask)));
        self.poses.clear();
        self.poses.extend(
            self.answers.iter().flatten().map(|hit| (hit.surface, probe.surface_pose(hit.surface))),
        );
    }
}

impl World for Relay {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        self.asked.push((from, to, mask));
        let hit = (*self.answers.get(self.asked.len() - 1)?)?;
        let share = (hit.point - from).dot(hit.normal) / (to - from).dot(hit.normal);
        (0.0..=1.0).contains(&share).then(|| Hit { point: from.lerp(to, share), ..hit })
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Pose> {
        self.poses.iter().find(|known| known.0 == surface)?.1
    }
}
