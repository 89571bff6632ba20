//! Rays for a modifier, when physics runs on its own thread and so cannot be asked in a drawn frame.
//!
//! A frame's rays are cast in the next physics tick, where they were and where they may soon be.
//! In the frames after, each ray is answered from the planes that the nearest of those hit.

use super::probe::Probe;
use glam::Vec3;
use skitter_motion::{Hit, SurfaceId, Transform, World};

/// A swinging foot goes up to this many times as fast as the body.
const MAX_FOOT_SPEED_RATIO: u8 = 3;
/// An answer counts if its ray was at most this many times as far away as the nearest.
const NEIGHBOUR_RATIO: f32 = 3.0;

/// A ray that a frame has asked for.
struct RayRequest {
    from: Vec3,
    to: Vec3,
    mask: u32,
}

/// Where a ray started in the last tick, and what it hit.
struct RayAnswer {
    from: Vec3,
    hit: Option<Hit>,
}

/// Where a surface that was hit was in the last tick.
struct SurfacePose {
    surface: SurfaceId,
    pose: Option<Transform>,
}

/// A [`World`] that answers from the rays of the last physics tick.
#[derive(Default)]
pub struct Relay {
    requests: Vec<RayRequest>,
    answers: Vec<RayAnswer>,
    poses: Vec<SurfacePose>,
    /// Where the body is.
    body: Vec3,
    /// Where it was at the last cast.
    body_before: Option<Vec3>,
}

impl Relay {
    /// Call before a frame's rays, with the position of the character.
    pub fn begin_frame(&mut self, body: Vec3) {
        self.requests.clear();
        self.body = body;
    }

    /// Casts the last frame's rays. Call it in a physics tick.
    pub fn cast_all(&mut self, probe: &mut Probe) {
        // Asking first tells the probe which surfaces have moved in this tick.
        for known in &self.poses {
            probe.surface_pose(known.surface);
        }
        self.answers.clear();
        self.poses.clear();
        let movement = self.body - self.body_before.unwrap_or(self.body);
        self.body_before = Some(self.body);
        let max_lead = if movement == Vec3::ZERO { 0 } else { MAX_FOOT_SPEED_RATIO };
        for lead in 0..=max_lead {
            let offset = movement * f32::from(lead);
            for request in &self.requests {
                let from = request.from + offset;
                let hit = probe.cast_ray(from, request.to + offset, request.mask);
                self.answers.push(RayAnswer { from, hit });
                if let Some(Hit { surface, .. }) = hit {
                    self.poses.push(SurfacePose { surface, pose: probe.surface_pose(surface) });
                }
            }
        }
    }
}

impl World for Relay {
    /// Between two answers it takes the higher, so that a foot does not sink into a stair.
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        self.requests.push(RayRequest { from, to, mask });
        let direction = (to - from).try_normalize()?;
        let distance =
            |answer: &RayAnswer| (answer.from - from).reject_from_normalized(direction).length();
        let nearest = self.answers.iter().map(distance).reduce(f32::min)?;
        let near =
            self.answers.iter().filter(|answer| distance(answer) <= NEIGHBOUR_RATIO * nearest);
        let crossings = near.filter_map(|answer| {
            let hit = answer.hit?;
            let fraction = (hit.point - from).dot(hit.normal) / (to - from).dot(hit.normal);
            (0.0..=1.0).contains(&fraction).then_some((fraction, hit))
        });
        let (fraction, hit) = crossings.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
        Some(Hit { point: from.lerp(to, fraction), ..hit })
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Transform> {
        self.poses.iter().find(|known| known.surface == surface)?.pose
    }
}
