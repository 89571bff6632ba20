//! The shapes that can be baked, and the limits on them.

use glam::Vec3;

/// The most triangles that can be baked. A two-sided one counts twice, and a box is twelve.
pub const MAX_TRIANGLES: usize = 1 << 22;
/// Metres from the origin. Beyond this, squares of lengths would overflow.
pub(super) const FARTHEST: f32 = 1e9;

/// A piece of the ground, in its own space. Like a physics engine's rays, one that starts inside
/// a solid or behind a triangle passes through it.
#[derive(Clone, Copy, Debug)]
pub enum Solid<'a> {
    /// A box of this size about the origin.
    Cuboid(Vec3),
    /// A capsule about Y. With no length, it is a sphere.
    Capsule {
        /// Its radius.
        radius: f32,
        /// The length of its straight part.
        length: f32,
    },
    /// A cylinder about Y.
    Cylinder {
        /// Its radius.
        radius: f32,
        /// Its length.
        length: f32,
    },
    /// The convex hull of these points.
    Hull(&'a [Vec3]),
    /// Triangles whose corners run clockwise, seen from the open side.
    Mesh {
        /// Three for each triangle.
        corners: &'a [Vec3],
        /// Whether rays hit both sides.
        two_sided: bool,
    },
    /// Heights one unit apart, centred on the origin. One that is not finite is a hole.
    Heights {
        /// Row after row along Z.
        heights: &'a [f32],
        /// The length of a row, along X.
        width: usize,
    },
    /// All that lies behind an endless plane.
    HalfSpace {
        /// Out of the solid.
        normal: Vec3,
        /// From the origin to the plane, along the normal.
        distance: f32,
    },
}

/// Why a solid was left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GroundError {
    /// The ground is full.
    #[error("it would take the ground past {MAX_TRIANGLES} triangles")]
    TooLarge,
    /// Its transform or its size cannot be used.
    #[error("its size or its transform is zero, not finite or beyond {FARTHEST} m")]
    BadShape,
}

/// Whether a point is finite, and near enough to the origin to be baked.
pub(super) fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(FARTHEST)).all()
}
