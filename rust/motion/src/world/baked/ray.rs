//! The state of one ray cast.

use crate::base::lanes::Vec3x4;
use crate::{Hit, SurfaceId};
use glam::{Vec3, Vec3A};

/// Stands for the inverse of zero. It is finite, so that a ray in the plane of a box's face makes no NaN.
const MAX_INVERSE: f32 = 1e30;

/// A segment that is being cast, and its nearest hit so far.
pub(super) struct Ray {
    pub from: Vec3,
    /// From its start to its end.
    pub span: Vec3,
    /// The fraction of `span` that lies before the nearest hit.
    pub clear_fraction: f32,
    mask: u32,
    nearest: Option<HitSurface>,
}

struct HitSurface {
    /// A unit vector.
    normal: Vec3,
    layers: u32,
}

impl Ray {
    #[inline]
    pub fn new(from: Vec3, to: Vec3, mask: u32) -> Self {
        Self { from, span: to - from, clear_fraction: 1.0, mask, nearest: None }
    }

    /// Keeps a hit if it is the nearest so far, and on a layer in the mask.
    #[inline]
    pub fn record_hit(&mut self, fraction: f32, normal: Vec3, layers: u32) {
        if (0.0..=self.clear_fraction).contains(&fraction) && layers & self.mask != 0 {
            self.clear_fraction = fraction;
            self.nearest = Some(HitSurface { normal, layers });
        }
    }

    #[inline]
    pub fn into_hit(self) -> Option<Hit> {
        let HitSurface { normal, layers } = self.nearest?;
        let point = self.from + self.span * self.clear_fraction;
        point.is_finite().then_some(Hit { point, normal, surface: SurfaceId(layers.into()) })
    }
}

/// The same segment in all four lanes, to test four boxes or triangles at once.
pub(super) struct WideRay {
    pub from: Vec3x4,
    pub span: Vec3x4,
    /// One over each component of `span`.
    pub inverse_span: Vec3x4,
}

impl WideRay {
    #[inline]
    pub fn new(ray: &Ray) -> Self {
        let inverse = ray.span.to_vec3a().recip();
        let inverse = inverse.max(Vec3A::splat(-MAX_INVERSE)).min(Vec3A::splat(MAX_INVERSE));
        Self {
            from: Vec3x4::splat(ray.from),
            span: Vec3x4::splat(ray.span),
            inverse_span: Vec3x4::splat(inverse.into()),
        }
    }
}
