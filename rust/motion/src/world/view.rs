//! What a camera sees, as far as the level of detail depends on it.

use crate::Transform;
use glam::{Vec3, Vec4};

/// A creature that is within this many of its radii of a view counts as seen, since its shadow may be.
const SHADOW_MARGIN: f32 = 5.0;

/// The least change in one frame that counts as a cut.
struct Cut {
    /// Metres.
    distance: f32,
    /// Of the angle that it turns by.
    cosine: f32,
    /// The factor by which things become larger.
    zoom: f32,
}

const CUT: Cut = Cut { distance: 5.0, cosine: 0.95, zoom: 1.3 };

/// One camera, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub eye: Vec3,
    /// The direction in which it looks.
    pub forward: Vec3,
    /// The sides of its frustum. Each is an outward normal, with the negated distance in W.
    pub planes: [Vec4; 6],
    /// The metres that a pixel covers at a depth of 1 m, or at any depth if it is orthogonal.
    pub pixel: f32,
    pub is_orthogonal: bool,
}

impl View {
    /// Whether `point` is more than `margin` beyond any side of the frustum.
    #[inline]
    pub fn excludes(&self, point: Vec3, margin: f32) -> bool {
        self.planes.iter().any(|plane| plane.dot(point.extend(1.0)) > margin)
    }

    /// Whether it differs from the view of the frame before by more than a camera usually moves.
    pub fn is_cut_from(&self, before: &Self) -> bool {
        self.eye.distance(before.eye) > CUT.distance
            || self.forward.dot(before.forward) < CUT.cosine
            || self.pixel * CUT.zoom < before.pixel
            || self.is_orthogonal != before.is_orthogonal
    }

    /// The same view in another space, which `space` takes to the world's.
    pub fn in_space(&self, space: &Transform) -> Self {
        let inverse = space.rotation.conjugate();
        let move_plane = |plane: Vec4| {
            let normal = plane.truncate();
            (inverse * normal).extend(plane.w + normal.dot(space.position))
        };
        Self {
            eye: space.local_point(self.eye),
            forward: inverse * self.forward,
            planes: self.planes.map(move_plane),
            ..*self
        }
    }

    /// The least that a point of a sphere must move to cross a pixel. Infinite if it is not seen.
    #[inline]
    fn pixel_size(&self, centre: Vec3, radius: f32) -> f32 {
        if self.excludes(centre, SHADOW_MARGIN * radius) {
            return f32::INFINITY;
        }
        if self.is_orthogonal {
            return self.pixel;
        }
        let offset = centre - self.eye;
        let depth = offset.dot(self.forward);
        if depth <= radius {
            return 0.0;
        }
        // Perspective stretches what is at the edge of the picture.
        let cosine = depth / offset.length();
        self.pixel * (depth - radius) * cosine
    }
}

/// The metres that a pixel covers at a sphere, in the view that shows it largest. It is infinite if
/// none shows it, and 0 if there are no views.
#[inline]
pub fn pixel_size(views: &[View], centre: Vec3, radius: f32) -> f32 {
    views.iter().map(|view| view.pixel_size(centre, radius)).reduce(f32::min).unwrap_or(0.0)
}

/// Whether a point is beyond `distance` from every view. None is, at a distance of 0 or with no views.
#[inline]
pub fn is_far(views: &[View], point: Vec3, distance: f32) -> bool {
    let is_beyond = |view: &View| view.eye.distance_squared(point) > distance * distance;
    distance > 0.0 && !views.is_empty() && views.iter().all(is_beyond)
}
