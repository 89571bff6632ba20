//! Half-spaces, and the nearest point that lies inside all of them.
//!
//! The search is incremental. When the best point so far is outside a half-space, the next best
//! must lie on its plane, which leaves a face, then an edge, then a corner to search. With the few
//! planes that a crawler knows, that is exact and cheap.

use crate::base::plausible::Plausible;
use glam::Vec3;

/// How far a point may be outside a half-space and still count as inside, in skins.
pub(super) const SLACK: f32 = 0.02;
/// How many times the slack the final point may be outside by.
const FINAL_SLACK_FACTOR: f32 = 8.0;

/// The space behind a plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct HalfSpace {
    /// A point on the plane.
    pub point: Vec3,
    /// The unit vector out of the half-space.
    pub normal: Vec3,
}

impl HalfSpace {
    /// Signed distance, positive on the normal's side.
    #[inline]
    pub fn height(&self, point: Vec3) -> f32 {
        (point - self.point).dot(self.normal)
    }
}

/// The point nearest to `from` that is at least `depth` behind every plane, or `None` if there is
/// no room. The tolerance follows from `skin`. All three lengths are in metres.
pub(super) fn nearest_behind(
    planes: &[HalfSpace],
    from: Vec3,
    depth: f32,
    skin: f32,
) -> Option<Vec3> {
    let slack = SLACK * skin;
    let excess = |plane: &HalfSpace, point: Vec3| plane.height(point) + depth;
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
            let is_parallel = across.length_squared() < 1e-6;
            if is_parallel {
                best = on_face - second.normal * excess(second, on_face);
                continue;
            }
            best = on_face - across * (excess(second, on_face) / across.length_squared());
            let edge = first.normal.cross(second.normal);
            for third in &planes[..j] {
                let rate = edge.dot(third.normal);
                if excess(third, best) > slack && rate.abs() > 1e-5 {
                    best -= edge * (excess(third, best) / rate);
                }
            }
        }
    }
    // Rounding grows with distance from the origin, and must not be taken for a lack of room.
    let allowed = FINAL_SLACK_FACTOR * slack + 1e-6 * best.abs().max_element();
    let fits = planes.len() < 2 || planes.iter().all(|plane| excess(plane, best) <= allowed);
    fits.then_some(best)
}

impl Plausible for HalfSpace {
    fn is_plausible(&self) -> bool {
        self.point.is_plausible() && self.normal.is_normalized()
    }
}
