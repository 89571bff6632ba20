//! Four vectors side by side, for SSE2 and NEON, which every x86-64 and ARM64 processor has.

use glam::{BVec4A, Mat4, Quat, Vec3, Vec4};
use std::ops::{Add, Mul, Sub};

/// Four vectors, one in each lane of the three components.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vec3x4 {
    pub x: Vec4,
    pub y: Vec4,
    pub z: Vec4,
}

impl Vec3x4 {
    #[inline]
    pub fn splat(vector: Vec3) -> Self {
        Self { x: Vec4::splat(vector.x), y: Vec4::splat(vector.y), z: Vec4::splat(vector.z) }
    }

    #[inline]
    pub fn from_fn(lane: impl Fn(usize) -> Vec3) -> Self {
        let [a, b, c, d] = [lane(0), lane(1), lane(2), lane(3)];
        let axis = |axis: usize| Vec4::new(a[axis], b[axis], c[axis], d[axis]);
        Self { x: axis(0), y: axis(1), z: axis(2) }
    }

    #[inline]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.as_ref()[lane], self.y.as_ref()[lane], self.z.as_ref()[lane])
    }

    #[inline]
    pub fn set_lane(&mut self, lane: usize, to: Vec3) {
        self.x.as_mut()[lane] = to.x;
        self.y.as_mut()[lane] = to.y;
        self.z.as_mut()[lane] = to.z;
    }

    #[inline]
    pub fn dot(self, other: Self) -> Vec4 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y * other.z - self.z * other.y,
            y: self.z * other.x - self.x * other.z,
            z: self.x * other.y - self.y * other.x,
        }
    }

    #[inline]
    pub fn length(self) -> Vec4 {
        self.dot(self).sqrt()
    }

    /// The part that is perpendicular to the unit vector `other`.
    #[inline]
    pub fn reject_from(self, other: Self) -> Self {
        self - other * self.dot(other)
    }

    #[inline]
    pub fn select(mask: BVec4A, yes: Self, no: Self) -> Self {
        Self {
            x: Vec4::select(mask, yes.x, no.x),
            y: Vec4::select(mask, yes.y, no.y),
            z: Vec4::select(mask, yes.z, no.z),
        }
    }

    /// Rotated by the unit quaternions whose vector parts are `axis` and whose scalar parts are `w`.
    #[inline]
    pub fn turned(self, axis: Self, w: Vec4) -> Self {
        let twice = axis.cross(self + self);
        self + twice * w + axis.cross(twice)
    }

    /// The quaternions whose vector parts are these, and whose scalar parts are `w`.
    #[inline]
    pub fn quaternions(self, w: Vec4) -> [Quat; 4] {
        let lanes = Mat4::from_cols(self.x, self.y, self.z, w).transpose();
        [lanes.x_axis, lanes.y_axis, lanes.z_axis, lanes.w_axis].map(Quat::from_vec4)
    }
}

impl Add for Vec3x4 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl Sub for Vec3x4 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl Mul<Vec4> for Vec3x4 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: Vec4) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// The indices of a mask's set bits, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        if mask == 0 {
            return None;
        }
        let bit = mask.trailing_zeros() as usize;
        mask &= mask - 1;
        Some(bit)
    })
}
