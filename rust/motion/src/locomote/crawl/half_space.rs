//! Planes, and the nearest point that lies behind all of them.

use crate::base::plausible::Plausible;
use glam::Vec3;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Plane {
    pub point: Vec3,
    pub normal: Vec3,
}

impl Plane {
    /// Signed distance, positive on the normal's side.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }
}

/// The point nearest to `from` that is at least `depth` behind every plane, give or take `slack`,
/// or `None` if there is no room. Each plane that the best point so far breaks must be touched by
/// the next one, which leaves a face, then an edge, then a corner to search.
pub(super) fn nearest_behind(planes: &[Plane], from: Vec3, depth: f32, slack: f32) -> Option<Vec3> {
    let excess = |plane: &Plane, point: Vec3| plane.height(point) + depth;
    let mut best = from;
    for (i, first) in planes.iter().enumerate() {
        if excess(first, best) <= slack {
            continue;
        }
        let on_face = from - first.normal * excess(first, from);
        best = on_face;
        for (j, second) in planes[..i].iter().enumerate() {
            if excess(second, best) <= slack {
                continue;
            }
            let across = second.normal.reject_from_normalized(first.normal);
            if across.length_squared() < 1e-6 {
                best = on_face - second.normal * excess(second, on_face);
                continue;
            }
            best = on_face - across * (excess(second, on_face) / across.length_squared());
            let along = first.normal.cross(second.normal);
            for third in &planes[..j] {
                let rate = along.dot(third.normal);
                if excess(third, best) > slack && rate.abs() > 1e-5 {
                    best -= along * (excess(third, best) / rate);
                }
            }
        }
    }
    // Rounding grows with distance from the origin, and must not read as a lack of room.
    let allowed = 8.0 * slack + 1e-6 * best.abs().max_element();
    (planes.len() < 2 || planes.iter().all(|plane| excess(plane, best) <= allowed)).then_some(best)
}

impl Plausible for Plane {
    fn is_plausible(&self) -> bool {
        self.point.is_plausible() && self.normal.is_normalized()
    }
}
