//! Small scalar and vector helpers.

use glam::{Mat3A, Quat, Vec2, Vec3, Vec4};
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, PI};

/// The share of the remaining gap that closes in `delta`. It compounds the same at any rate.
#[inline]
pub fn approach(half_life: f32, delta: f32) -> f32 {
    if half_life > 0.0 { decayed(LN_2 * delta / half_life) } else { 1.0 }
}

/// 1 − e⁻ˣ. For the small values that a tick gives, a series is as exact and needs no library call.
#[inline]
pub(crate) fn decayed(x: f32) -> f32 {
    if x.abs() > 0.4 {
        return rarely(|| 1.0 - (-x).exp());
    }
    let squared = x * x;
    let odd =
        x * (1.0 + squared * (1.0 / 6.0 + squared * (1.0 / 120.0 + squared * (1.0 / 5040.0))));
    odd - squared * (0.5 + squared * (1.0 / 24.0 + squared * (1.0 / 720.0)))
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
/// because that commutes with every turn.
#[inline]
pub fn orientation_of(axes: &Mat3A) -> Quat {
    let sign = 1f32.copysign(axes.determinant());
    let [x, y, z] =
        [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.normalize_or_zero() * sign);
    Quat::from_vec4(Vec4::from(Quat::from_mat3a(&Mat3A::from_cols(x, y, z))).normalize_or(Vec4::W))
}

/// Undoes the drift in a product of unit quaternions, with no root or division.
#[inline]
pub(crate) fn renormalize(rotation: Quat) -> Quat {
    rotation * (1.5 - 0.5 * rotation.length_squared())
}

/// As [`approach`], but nothing happens in no time, even with no smoothing.
#[inline]
pub(crate) fn eased(half_life: f32, delta: f32) -> f32 {
    if delta > 0.0 { approach(half_life, delta) } else { 0.0 }
}

/// A share of a rotation, about the same axis.
#[inline]
pub(crate) fn partly(rotation: Quat, share: f32) -> Quat {
    if share == 1.0 { rotation } else { rotation_by(turn_of(rotation) * share) }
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

#[inline]
pub(crate) fn lerp(from: f32, to: f32, share: f32) -> f32 {
    from + (to - from) * share
}

/// The cosine of a number of whole turns, to within 1e-5, with no library call.
#[inline]
pub(crate) fn wave(turns: f32) -> f32 {
    cos_sin(2.0 * PI * (0.25 - wrap_cycle(turns).abs())).y
}

/// The orientation whose +Y is `up`, a unit vector, and whose −Z is as near to `forward` as can be.
#[inline]
pub fn facing(forward: Vec3, up: Vec3) -> Quat {
    let right = forward.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
    Quat::from_mat3a(&Mat3A::from_cols(right.into(), up.into(), right.cross(up).into())).normalize()
}

/// The shortest signed way round a cycle of length 1, in −0.5..0.5.
#[inline]
pub(crate) fn wrap_cycle(difference: f32) -> f32 {
    difference - floor(difference + 0.5)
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

/// Four of `f32::atan2` at once, to within 1e-6.
#[inline]
pub(crate) fn atan2(y: Vec4, x: Vec4) -> Vec4 {
    let (low, high) = (y.abs().min(x.abs()), y.abs().max(x.abs()).max(Vec4::splat(1e-30)));
    // Counting from the diagonal where that is nearer keeps the series short.
    let is_diagonal = low.cmpgt(high * 0.414);
    let pick = |diagonal: Vec4, square: Vec4| Vec4::select(is_diagonal, diagonal, square);
    let t = pick(low - high, low) / pick(low + high, high);
    let (t2, t4) = (t * t, t * t * (t * t));
    let tail = (1.0 / 9.0 - t2 * (1.0 / 11.0)) + t4 * (1.0 / 13.0);
    let series = (1.0 - t2 * (1.0 / 3.0)) + t4 * ((0.2 - t2 * (1.0 / 7.0)) + t4 * tail);
    let angle = pick(Vec4::splat(FRAC_PI_4), Vec4::ZERO) + t * series;
    let angle = Vec4::select(y.abs().cmpgt(x.abs()), FRAC_PI_2 - angle, angle);
    Vec4::select(x.cmplt(Vec4::ZERO), PI - angle, angle).copysign(y)
}

/// The shortest turn between vectors of any length but zero. Unlike glam's, exact when tiny.
#[inline]
pub(crate) fn arc(from: Vec3, to: Vec3) -> Quat {
    let lengths = (from.length_squared() * to.length_squared()).sqrt();
    let unscaled = from.cross(to).extend(lengths + from.dot(to));
    if unscaled.w > 0.01 * lengths && unscaled.w > 1e-15 && unscaled.w < 1e15 {
        return Quat::from_vec4(unscaled.normalize());
    }
    rarely(|| rotation_by(turn_between(from.normalize(), to.normalize())))
}

/// Axis times angle of the shortest turn between unit vectors. Unlike `acos`, exact when tiny.
#[inline]
pub(crate) fn turn_between(from: Vec3, to: Vec3) -> Vec3 {
    let cross = from.cross(to);
    let (squared, cosine) = (cross.length_squared(), from.dot(to));
    if cosine > 0.0 && squared < 0.05 {
        return cross * arcsine_ratio(squared);
    }
    let sine = squared.sqrt();
    if sine > 1e-6 {
        cross * (sine.atan2(cosine) / sine)
    } else {
        from.any_orthonormal_vector() * PI
    }
}

/// An angle over its sine, given that squared. The series is exact to a float's precision below 0.05.
#[inline]
fn arcsine_ratio(squared: f32) -> f32 {
    let tail = 3.0 / 40.0 + squared * (15.0 / 336.0 + squared * (105.0 / 3456.0));
    1.0 + squared * (1.0 / 6.0 + squared * tail)
}

/// Axis times angle of a rotation, the short way round.
#[inline]
pub(crate) fn turn_of(rotation: Quat) -> Vec3 {
    let rotation = if rotation.w < 0.0 { -rotation } else { rotation };
    let squared = rotation.xyz().length_squared();
    let scale = if squared < 0.05 {
        2.0 * arcsine_ratio(squared)
    } else {
        rarely(|| 2.0 * squared.sqrt().atan2(rotation.w) / squared.sqrt())
    };
    rotation.xyz() * scale
}

/// The rotation by `turn`, an axis times an angle.
#[inline]
pub(crate) fn rotation_by(turn: Vec3) -> Quat {
    let squared = turn.length_squared();
    if squared > PI * PI {
        return rarely(|| Quat::from_scaled_axis(turn));
    } else if squared > 0.09 {
        let (angle, half) = (squared.sqrt(), cos_sin(0.5 * squared.sqrt()));
        return renormalize(Quat::from_vec4((turn * (half.y / angle)).extend(half.x)));
    }
    let axis = turn * (0.5 - squared * (1.0 / 48.0) + squared * squared * (1.0 / 3840.0));
    Quat::from_xyzw(axis.x, axis.y, axis.z, 1.0 - squared / 8.0 + squared * squared * (1.0 / 384.0))
}

/// Carries `vector` along the shortest turn from `from` to `to`, which are unit vectors.
#[inline]
pub(crate) fn transport(vector: Vec3, from: Vec3, to: Vec3) -> Vec3 {
    let cosine = from.dot(to);
    if cosine < -0.9999 {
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
