//! Small scalar, vector and rotation helpers.
//!
//! Many replace a library call by a Taylor series, for the small arguments that a tick gives. The
//! fractions in them are the series' coefficients.

use glam::{Mat3A, Quat, Vec2, Vec3, Vec4};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI};

/// The largest exponent that the series in [`decayed`] is used for.
const MAX_SERIES_EXPONENT: f32 = 0.4;
/// The largest squared sine for which [`arcsine_ratio`] is exact to a float's precision.
const MAX_SERIES_SINE_SQUARED: f32 = 0.05;
/// The largest squared angle that the short series in [`rotation_by`] is used for.
const MAX_SERIES_ANGLE_SQUARED: f32 = 0.09;

/// The fraction of the remaining gap that closes in `delta`. It compounds the same at any rate.
#[inline]
pub fn approach(half_life: f32, delta: f32) -> f32 {
    if half_life > 0.0 { decayed(LN_2 * delta / half_life) } else { 1.0 }
}

/// 1 − e⁻ˣ. For the small values that a tick gives, a series is as exact and needs no library call.
#[inline]
pub(crate) fn decayed(x: f32) -> f32 {
    if x.abs() > MAX_SERIES_EXPONENT {
        return rarely(|| 1.0 - (-x).exp());
    }
    let squared = x * x;
    let odd =
        x * (1.0 + squared * (1.0 / 6.0 + squared * (1.0 / 120.0 + squared * (1.0 / 5040.0))));
    let even = squared * (0.5 + squared * (1.0 / 24.0 + squared * (1.0 / 720.0)));
    odd - even
}

/// Keeps a library call off the usual path, where the compiler would otherwise make it just in case.
#[cold]
#[inline(never)]
pub(crate) fn rarely<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Rounds down a number that an `i32` holds. Without SSE4, `floor` is a library call.
#[inline]
pub(crate) fn floor(value: f32) -> f32 {
    let truncated = value as i32 as f32;
    if truncated > value { truncated - 1.0 } else { truncated }
}

/// The orientation of scaled axes. Mirrored ones count as scaled by −1 on all three, as in Godot,
/// because that commutes with every rotation.
#[inline]
pub fn orientation_of(axes: &Mat3A) -> Quat {
    let sign = 1f32.copysign(axes.determinant());
    let [x, y, z] =
        [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.normalize_or_zero() * sign);
    let rotation = Quat::from_mat3a(&Mat3A::from_cols(x, y, z));
    Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W))
}

/// Undoes the drift in a product of unit quaternions, with no root or division.
#[inline]
pub(crate) fn renormalize(rotation: Quat) -> Quat {
    rotation * (1.5 - 0.5 * rotation.length_squared())
}

/// As [`approach`], but 0 when no time has passed, even with a half-life of 0.
#[inline]
pub(crate) fn eased(half_life: f32, delta: f32) -> f32 {
    if delta > 0.0 { approach(half_life, delta) } else { 0.0 }
}

/// A fraction of a rotation, about the same axis.
#[inline]
pub(crate) fn scale_rotation(rotation: Quat, fraction: f32) -> Quat {
    if fraction == 1.0 { rotation } else { rotation_by(scaled_axis_of(rotation) * fraction) }
}

/// 0 at `from`, 1 at `to`, and flat beyond both.
#[inline]
pub(crate) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// A ramp from 0 at `from` to 1 at `to`, which starts and ends at rest.
#[inline]
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ramp(from, to, value);
    t * t * (3.0 - 2.0 * t)
}

/// `from` at a weight of 0, and `to` at 1. The weight is not clamped.
#[inline]
pub fn lerp(from: f32, to: f32, weight: f32) -> f32 {
    from + (to - from) * weight
}

/// The cosine of an angle in cycles, to within 1e-5, with no library call.
#[inline]
pub(crate) fn cos_cycles(cycles: f32) -> f32 {
    cos_sin(2.0 * PI * (0.25 - wrap_cycle(cycles).abs())).y
}

/// The orientation whose +Y is `up`, a unit vector, and whose −Z is as near to `forward` as can be.
#[inline]
pub fn facing(forward: Vec3, up: Vec3) -> Quat {
    let right = forward.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
    Quat::from_mat3a(&Mat3A::from_cols(right.into(), up.into(), right.cross(up).into())).normalize()
}

/// The lowest and the highest corner of the box round some points, if there are any.
pub fn bounds_of(points: impl IntoIterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    let boxes = points.into_iter().map(|point| [point; 2]);
    boxes.reduce(|[low, high], [point, _]| [low.min(point), high.max(point)])
}

/// The shortest signed distance round a cycle of length 1, in −0.5..0.5.
#[inline]
pub(crate) fn wrap_cycle(difference: f32) -> f32 {
    difference - floor(difference + 0.5)
}

/// Cosine and sine of an angle within ±π/2, to within 1e-6, by series that need no library call.
#[inline]
pub(crate) fn cos_sin(angle: f32) -> Vec2 {
    let squared = angle * angle;
    // Horner's rule on both series at once, from the cosine's term of the highest power down.
    let mut series = Vec2::ONE;
    for power in [10.0, 8.0, 6.0, 4.0, 2.0] {
        let ratios = Vec2::new(1.0 / (power * (power - 1.0)), 1.0 / (power * (power + 1.0)));
        series = Vec2::ONE - series * (ratios * squared);
    }
    series.with_y(series.y * angle)
}

/// Four of `f32::atan2` at once, to within 1e-6.
#[inline]
pub(crate) fn atan2(y: Vec4, x: Vec4) -> Vec4 {
    const TAN_PI_OVER_8: f32 = 0.414;
    let low = y.abs().min(x.abs());
    let high = y.abs().max(x.abs()).max(Vec4::splat(1e-30));
    // Counting from the diagonal where that is nearer keeps the series short.
    let is_diagonal = low.cmpgt(high * TAN_PI_OVER_8);
    let pick = |diagonal: Vec4, axial: Vec4| Vec4::select(is_diagonal, diagonal, axial);
    let t = pick(low - high, low) / pick(low + high, high);
    let t2 = t * t;
    let t4 = t2 * t2;
    let tail = (1.0 / 9.0 - t2 * (1.0 / 11.0)) + t4 * (1.0 / 13.0);
    let series = (1.0 - t2 * (1.0 / 3.0)) + t4 * ((0.2 - t2 * (1.0 / 7.0)) + t4 * tail);
    let angle = pick(Vec4::splat(FRAC_PI_4), Vec4::ZERO) + t * series;
    let angle = Vec4::select(y.abs().cmpgt(x.abs()), FRAC_PI_2 - angle, angle);
    Vec4::select(x.cmplt(Vec4::ZERO), PI - angle, angle).copysign(y)
}

/// The shortest rotation between vectors of any length but zero. Unlike glam's, exact when tiny.
#[inline]
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    // For nearly opposite vectors, one plus the cosine has lost too many digits.
    const MIN_ONE_PLUS_COSINE: f32 = 0.01;
    let lengths = (from.length_squared() * to.length_squared()).sqrt();
    let unscaled = from.cross(to).extend(lengths + from.dot(to));
    let can_normalize = unscaled.w > 1e-15 && unscaled.w < 1e15;
    if unscaled.w > MIN_ONE_PLUS_COSINE * lengths && can_normalize {
        return Quat::from_vec4(unscaled.normalize());
    }
    rarely(|| match from.try_normalize().zip(to.try_normalize()) {
        Some((from, to)) => rotation_by(scaled_axis_between(from, to)),
        None => Quat::IDENTITY,
    })
}

/// Axis times angle of the shortest rotation between unit vectors. Unlike `acos`, exact when tiny.
#[inline]
pub(crate) fn scaled_axis_between(from: Vec3, to: Vec3) -> Vec3 {
    let cross = from.cross(to);
    let sine_squared = cross.length_squared();
    let cosine = from.dot(to);
    if cosine > 0.0 && sine_squared < MAX_SERIES_SINE_SQUARED {
        return cross * arcsine_ratio(sine_squared);
    }
    let sine = sine_squared.sqrt();
    if sine > 1e-6 {
        cross * (sine.atan2(cosine) / sine)
    } else {
        from.any_orthonormal_vector() * PI
    }
}

/// A small angle divided by its sine, given the square of that sine.
#[inline]
fn arcsine_ratio(squared: f32) -> f32 {
    let tail = 3.0 / 40.0 + squared * (15.0 / 336.0 + squared * (105.0 / 3456.0));
    1.0 + squared * (1.0 / 6.0 + squared * tail)
}

/// Axis times angle of a rotation, the short way round.
#[inline]
pub(crate) fn scaled_axis_of(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let squared = rotation.xyz().length_squared();
    let scale = if squared < MAX_SERIES_SINE_SQUARED {
        2.0 * arcsine_ratio(squared)
    } else {
        rarely(|| 2.0 * squared.sqrt().atan2(rotation.w) / squared.sqrt())
    };
    rotation.xyz() * scale
}

/// The rotation by an axis times an angle.
#[inline]
pub(crate) fn rotation_by(scaled_axis: Vec3) -> Quat {
    let squared = scaled_axis.length_squared();
    if squared > PI * PI {
        return rarely(|| Quat::from_scaled_axis(scaled_axis));
    }
    if squared > MAX_SERIES_ANGLE_SQUARED {
        let angle = squared.sqrt();
        let Vec2 { x: cosine, y: sine } = cos_sin(0.5 * angle);
        return renormalize(Quat::from_vec4((scaled_axis * (sine / angle)).extend(cosine)));
    }
    let xyz = scaled_axis * (0.5 - squared * (1.0 / 48.0) + squared * squared * (1.0 / 3840.0));
    let w = 1.0 - squared / 8.0 + squared * squared * (1.0 / 384.0);
    Quat::from_xyzw(xyz.x, xyz.y, xyz.z, w)
}

/// Carries `vector` along the shortest rotation from `from` to `to`, which are unit vectors.
#[inline]
pub(crate) fn transport(vector: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    const OPPOSITE_COSINE: f32 = -0.9999;
    let cosine = from.dot(to);
    if cosine < OPPOSITE_COSINE {
        return -vector;
    }
    let cross = from.cross(to);
    vector * cosine + cross.cross(vector) + cross * (cross.dot(vector) / (1.0 + cosine))
}

#[test]
fn atan2_agrees_with_the_library() {
    for step in -3141..=3141 {
        let (y, x) = (step as f32 / 1000.0).sin_cos();
        assert!(
            (atan2(Vec4::splat(7.0 * y), Vec4::splat(7.0 * x)).x - y.atan2(x)).abs() < 1e-6,
            "at {step}"
        );
    }
    assert_eq!(atan2(Vec4::ZERO, Vec4::ZERO), Vec4::ZERO);
}
