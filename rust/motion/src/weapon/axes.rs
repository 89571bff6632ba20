//! Finds the plane that a gun lies in and the line of its barrel, in a mesh with any axes.

use glam::{Mat3, Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};

/// An axis within this cosine of one of the mesh's own is taken to be that one.
const SNAP_COSINE: f32 = 0.9997;
/// A grip tilts a gun's longest direction from its barrel by less than this, in radians.
const MAX_TILT: f32 = 0.75;
/// Faces count as parallel within this angle, in radians.
const PARALLEL_ANGLE: f32 = 0.03;
/// The directions that are tried for the barrel, over half a turn.
const DIRECTIONS: usize = 720;
/// A gun that is less than this many times as long as it is tall may be taller than it is long.
const MIN_CLEAR_ASPECT: f32 = 1.25;

/// The rotations that may take −Z along the barrel and +Y to the gun's top. Which end is the muzzle,
/// and which side is the top, are left open.
pub(super) fn candidate_axes(triangles: &[[Vec3; 3]]) -> Vec<Quat> {
    let spread = covariance(triangles);
    let longest = dominant_axis(spread);
    let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    let thinnest = dominant_axis(Mat3::IDENTITY * trace - spread);
    let side = snapped(thinnest);
    let along = longest.reject_from_normalized(side).normalize_or(side.any_orthonormal_vector());
    let back = barrel_line(triangles, side, along);
    let up = back.cross(side);
    let axes = Quat::from_mat3(&Mat3::from_cols(side, up, back)).normalize();

    let is_clear = extent(triangles, back) > MIN_CLEAR_ASPECT * extent(triangles, up);
    let quarter_turns = (0..4).step_by(if is_clear { 2 } else { 1 });
    let pitched = quarter_turns.map(|turns| axes * Quat::from_rotation_x(turns as f32 * FRAC_PI_2));
    pitched.flat_map(|axes| [axes, axes * Quat::from_rotation_y(PI)]).collect()
}

/// Twice a triangle's area, along its normal.
pub(super) fn area_normal([a, b, c]: &[Vec3; 3]) -> Vec3 {
    (*b - *a).cross(*c - *a)
}

/// How the surface spreads about its centre. It does not depend on how finely that is divided.
fn covariance(triangles: &[[Vec3; 3]]) -> Mat3 {
    let area = |triangle: &[Vec3; 3]| area_normal(triangle).length();
    let total: f32 = triangles.iter().map(area).sum();
    let weighted = triangles.iter().map(|it| it.iter().sum::<Vec3>() * (area(it) / total));
    let centre = weighted.sum::<Vec3>() / 3.0;
    let outer = |v: Vec3| Mat3::from_cols(v * v.x, v * v.y, v * v.z);
    let moment = |triangle: &[Vec3; 3]| {
        let [a, b, c] = triangle.map(|corner| corner - centre);
        (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (area(triangle) / total)
    };
    triangles.iter().map(moment).sum()
}

/// The eigenvector with the largest eigenvalue, by repeated squaring.
fn dominant_axis(mut matrix: Mat3) -> Vec3 {
    const SQUARINGS: usize = 16;
    let longest_column = |matrix: &Mat3| {
        let columns = [matrix.x_axis, matrix.y_axis, matrix.z_axis].into_iter();
        columns.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default()
    };
    for _ in 0..SQUARINGS {
        matrix *= longest_column(&matrix).length().recip();
        matrix *= matrix;
    }
    longest_column(&matrix).normalize_or(Vec3::X)
}

fn snapped(axis: Vec3) -> Vec3 {
    Vec3::AXES.into_iter().find(|own| own.dot(axis).abs() > SNAP_COSINE).unwrap_or(axis)
}

/// The direction near `along` that the most surface is parallel or square to, as a barrel's is.
fn barrel_line(triangles: &[[Vec3; 3]], side: Vec3, along: Vec3) -> Vec3 {
    let across = side.cross(along);
    let step = PI / DIRECTIONS as f32;
    let mut areas = [0.0; DIRECTIONS];
    for normal in triangles.iter().map(area_normal) {
        let angle = (-normal.dot(along)).atan2(normal.dot(across));
        let bin = ((angle / step).round() as i32).rem_euclid(DIRECTIONS as i32);
        areas[bin as usize] += normal.reject_from_normalized(side).length();
    }
    let window = (PARALLEL_ANGLE / step) as i32;
    let area_near = |bin: i32| -> f32 {
        let area = |offset: i32| areas[(bin + offset).rem_euclid(DIRECTIONS as i32) as usize];
        (-window..=window).map(|offset| area(offset) / (1 + offset.abs()) as f32).sum()
    };
    let support = |bin: i32| area_near(bin) + area_near(bin + DIRECTIONS as i32 / 2);
    let limit = (MAX_TILT / step) as i32;
    let best = (-limit..=limit).max_by(|&a, &b| support(a).total_cmp(&support(b))).unwrap_or(0);
    let (sine, cosine) = (best as f32 * step).sin_cos();
    let line = along * cosine + across * sine;
    snapped(line).reject_from_normalized(side).normalize_or(line)
}

fn extent(triangles: &[[Vec3; 3]], axis: Vec3) -> f32 {
    let distances = || triangles.iter().flatten().map(|point| point.dot(axis));
    distances().fold(f32::MIN, f32::max) - distances().fold(f32::MAX, f32::min)
}
