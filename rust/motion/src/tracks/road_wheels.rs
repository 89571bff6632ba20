//! The sprung wheels of one track, and where the rays that find the ground for them go.

use super::wheel::Wheel;
use glam::Vec2;

/// A wheel that is within this many radii of the last ray uses that one, as paired discs do.
const SHARED_RAY_DISTANCE: f32 = 0.01;
/// A road wheel stays put if it is within this many radii of where it should be.
const REST_TOLERANCE: f32 = 1e-4;

/// A wheel that follows the ground.
pub(super) struct RoadWheel {
    /// Its index among all the track's wheels.
    pub wheel: usize,
    /// The index of the ray under it.
    pub ray: usize,
    /// Its height above its rest in the last tick.
    lift: f32,
    /// The same in the tick before that.
    previous_lift: f32,
}

impl RoadWheel {
    /// Puts it at `lift`, with nothing to interpolate from.
    pub fn snap_to(&mut self, lift: f32) {
        self.previous_lift = lift;
        self.lift = lift;
    }

    /// Moves it for one tick. The ground pushes a wheel up to `goal` at once, but only its spring
    /// brings it down, by the fraction `blend` of the way.
    pub fn follow(&mut self, goal: f32, blend: f32, radius: f32) {
        self.previous_lift = self.lift;
        let gap = goal - self.lift;
        if gap.abs() > REST_TOLERANCE * radius {
            self.lift = goal.max(self.lift + gap * blend);
        }
    }

    /// Its lift at `fraction` of the way through the last tick.
    pub fn interpolated_lift(&self, fraction: f32) -> f32 {
        self.previous_lift + (self.lift - self.previous_lift) * fraction
    }

    /// Whether the last tick left it where it was.
    pub fn is_still(&self) -> bool {
        self.previous_lift == self.lift
    }
}

/// The road wheels among `wheels`, and the (z, 0) of each ray. Both are in order of z.
///
/// There is a ray under each road wheel, one in each wide gap, and one or two beyond each end.
pub(super) fn lay_out(wheels: &[Wheel], thickness: f32) -> (Vec<RoadWheel>, Vec<Vec2>) {
    let mut sprung: Vec<usize> = (0..wheels.len()).filter(|&it| wheels[it].is_sprung).collect();
    sprung.sort_by(|&a, &b| wheels[a].centre.z.total_cmp(&wheels[b].centre.z));
    let (Some(&first), Some(&last)) = (sprung.first(), sprung.last()) else {
        return (Vec::new(), Vec::new());
    };
    let mut road_wheels = Vec::new();
    let mut rays = rays_beyond(&wheels[first], -1.0, wheels, thickness);
    rays.reverse();
    for wheel in sprung {
        let Wheel { centre, radius, .. } = wheels[wheel];
        let last_ray = rays[rays.len() - 1];
        let gap = centre.z - last_ray;
        if wheel != first && gap > radius {
            rays.push(last_ray.midpoint(centre.z));
        }
        if gap > SHARED_RAY_DISTANCE * radius {
            rays.push(centre.z);
        }
        road_wheels.push(RoadWheel { wheel, ray: rays.len() - 1, lift: 0.0, previous_lift: 0.0 });
    }
    rays.extend(rays_beyond(&wheels[last], 1.0, wheels, thickness));
    (road_wheels, rays.into_iter().map(|z| Vec2::new(z, 0.0)).collect())
}

/// The z of the rays past an end road wheel, in the direction `sign`. The first is at its rim. If the
/// belt slopes up from there to another wheel, a second is under that.
fn rays_beyond(end: &Wheel, sign: f32, wheels: &[Wheel], thickness: f32) -> Vec<f32> {
    let near = end.centre.z * sign + end.radius + thickness;
    let far = wheels.iter().map(|it| it.centre.z * sign + it.radius / 2.0).fold(near, f32::max);
    if far > near + end.radius / 2.0 { vec![near * sign, far * sign] } else { vec![near * sign] }
}
