//! Small scalar and vector helpers.

use glam::{Quat, Vec2, Vec3};

/// The share of the remaining gap that closes in `delta`. It compounds the same at any rate.
pub(crate) fn approach(half_life: f32, delta: f32) -> f32 {
    if half_life > 0.0 { 1.0 - (-delta / half_life).exp2() } else { 1.0 }
}

/// As [`approach`], but nothing happens in no time, even with no smoothing.
pub(crate) fn eased(half_life: f32, delta: f32) -> f32 {
    if delta > 0.0 { approach(half_life, delta) } else { 0.0 }
}

/// A share of a rotation, about the same axis.
pub(crate) fn partly(rotation: Quat, share: f32) -> Quat {
    if share == 1.0 { rotation } else { rotation_by(turn_of(rotation) * share) }
}

/// 0 at `from`, 1 at `to`, and flat beyond both.
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// A [`ramp`] that starts and ends at rest.
pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ramp(from, to, value);
    t * t * (3.0 - 2.0 * t)
}

/// The shortest signed way round a cycle of length 1, in −0.5..0.5.
pub(crate) fn wrap_cycle(difference: f32) -> f32 {
    difference - (difference + 0.5).floor()
}

/// Cosine and sine of an angle within ±π/2, to within 1e-6, by series that need no library call.
#[inline]
pub(crate) fn cos_sin(angle: f32) -> Vec2 {
    let squared = angle * angle;
    let terms = [(90.0, 110.0), (56.0, 72.0), (30.0, 42.0), (12.0, 20.0), (2.0, 6.0)];
    let series = terms.into_iter().fold(Vec2::ONE, |inner, (cosine, sine)| {
        Vec2::ONE - inner * (Vec2::new(1.0 / cosine, 1.0 / sine) * squared)
    });
    series.with_y(series.y * angle)
}

/// Axis times angle of the shortest turn between unit vectors. Unlike `acos`, exact when tiny.
pub(crate) fn turn_between(from: Vec3, to: Vec3) -> Vec3 {
    let cross = from.cross(to);
    let (sine, cosine) = (cross.length(), from.dot(to));
    if sine > 1e-6 {
        cross * (sine.atan2(cosine) / sine)
    } else if cosine > 0.0 {
        Vec3::ZERO
    } else {
        from.any_orthonormal_vector() * std::f32::consts::PI
    }
}

/// Axis times angle of a rotation, the short way round.
pub(crate) fn turn_of(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let sine = rotation.xyz().length();
    // The series is exact to a float's precision below this, and needs no trigonometry.
    let scale =
        if sine < 0.05 { 2.0 + sine * sine / 3.0 } else { 2.0 * sine.atan2(rotation.w) / sine };
    rotation.xyz() * scale
}

/// The rotation by `turn`, an axis times an angle.
pub(crate) fn rotation_by(turn: Vec3) -> Quat {
    let squared = turn.length_squared();
    if squared > 0.09 {
        return Quat::from_scaled_axis(turn);
    }
    let axis = turn * (0.5 - squared / 48.0 + squared * squared / 3840.0);
    Quat::from_xyzw(axis.x, axis.y, axis.z, 1.0 - squared / 8.0 + squared * squared / 384.0)
}

/// Carries `vector` along the shortest turn from `from` to `to`, which are unit vectors.
pub(crate) fn transport(vector: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let cosine = from.dot(to);
    if cosine < -0.9999 {
        return -vector;
    }
    let cross = from.cross(to);
    vector * cosine + cross.cross(vector) + cross * (cross.dot(vector) / (1.0 + cosine))
}
