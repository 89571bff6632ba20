//! A wheel, and how its size and axle are read from its mesh.
//!
//! A modelled wheel's origin and axes may be anywhere, so several axles and centres are tried, and
//! the smallest cylinder wins.

use super::choice::cheapest;
use glam::{Affine3A, Mat3, Vec3};

/// The most wheels on one side of a vehicle.
pub const MAX_WHEELS: usize = 32;

struct Tuning {
    /// The fraction by which a less preferred centre must shrink the radius.
    centre_margin: f32,
    /// The fraction by which a less preferred axle must shrink the volume.
    axle_margin: f32,
    /// Added to a cylinder's width, in radii, since a flat disc would have no volume.
    extra_width: f32,
    /// A wheel is one of the lowest if no other reaches this many of its radii further down.
    lowest_tolerance: f32,
    /// Steps of the power iteration that finds the axis of symmetry.
    axis_iterations: usize,
    /// Where that starts: near the usual axle, but perpendicular to no coordinate axis.
    first_axis_guess: Vec3,
}

const TUNING: Tuning = Tuning {
    centre_margin: 0.002,
    axle_margin: 0.02,
    extra_width: 0.1,
    lowest_tolerance: 0.25,
    axis_iterations: 24,
    first_axis_guess: Vec3::new(1.0, 0.1, 0.1),
};

/// A wheel at rest, in the track's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wheel {
    /// The middle of its axle.
    pub centre: Vec3,
    /// A unit vector along the axle, in either direction.
    pub axle: Vec3,
    /// Above zero.
    pub radius: f32,
    /// Whether it is a road wheel, which follows the ground.
    pub is_sprung: bool,
}

impl Wheel {
    /// The smallest cylinder round `triangles`, or `None` if they have no area. `pivot` is the
    /// wheel's own space, whose origin and axes are preferred wherever they fit as well.
    pub fn measure(triangles: &[[Vec3; 3]], pivot: &Affine3A, axle: Option<Vec3>) -> Option<Self> {
        let (centroid, symmetry_axis) = centroid_and_symmetry_axis(triangles)?;
        let own = Mat3::from(pivot.matrix3);
        let guesses = [Vec3::X, own.x_axis, own.y_axis, own.z_axis, symmetry_axis];
        let axles = axle.as_ref().map_or(&guesses[..], std::slice::from_ref);
        let fits = axles.iter().filter_map(|axle| {
            let points = triangles.as_flattened();
            Self::fit_along(axle.try_normalize()?, points, pivot.translation.into(), centroid)
        });
        cheapest(fits, TUNING.axle_margin).filter(|wheel| wheel.radius.is_normal())
    }

    /// The smallest cylinder round `points` that is parallel to `axle`, and its volume over π. Its
    /// axis goes through `origin`, `centroid` or the middle of the points' bounds.
    fn fit_along(axle: Vec3, points: &[Vec3], origin: Vec3, centroid: Vec3) -> Option<(Self, f32)> {
        let (across, up) = axle.any_orthonormal_pair();
        let to_axle_space = Mat3::from_cols(axle, across, up).transpose();
        let mut low = Vec3::MAX;
        let mut high = Vec3::MIN;
        for &point in points {
            let local = to_axle_space * point;
            low = low.min(local);
            high = high.max(local);
        }
        let middle = to_axle_space.transpose() * low.midpoint(high);
        let candidates = [origin, centroid, middle].map(|through| {
            let centre = through + axle * (middle - through).dot(axle);
            let squares = points.iter().map(|&it| (it - centre).cross(axle).length_squared());
            let radius = squares.fold(0.0, f32::max).sqrt();
            (Self { centre, axle, radius, is_sprung: false }, radius)
        });
        let wheel = cheapest(candidates, TUNING.centre_margin)?;
        let width = high.x - low.x + TUNING.extra_width * wheel.radius;
        Some((wheel, wheel.radius.powi(2) * width))
    }

    /// Whether it is one of the lowest of `wheels`, on which the vehicle stands.
    pub fn is_lowest_of(&self, wheels: &[Self]) -> bool {
        let tolerance = TUNING.lowest_tolerance * self.radius;
        wheels.iter().all(|other| self.bottom() - other.bottom() < tolerance)
    }

    /// The height of its lowest point.
    pub fn bottom(&self) -> f32 {
        self.centre.y - self.radius
    }
}

/// A surface's centroid, and the axis about which it is most nearly symmetric.
fn centroid_and_symmetry_axis(triangles: &[[Vec3; 3]]) -> Option<(Vec3, Vec3)> {
    let outer = |it: Vec3| Mat3::from_cols(it * it.x, it * it.y, it * it.z);
    let origin = triangles.first()?[0];
    let mut total_area = 0.0;
    let mut first_moment = Vec3::ZERO;
    let mut second_moment = Mat3::ZERO;
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| corner - origin);
        // This is twice the area, and the factor cancels.
        let area = (b - a).cross(c - a).length();
        total_area += area;
        first_moment += (a + b + c) * (area / 3.0);
        second_moment += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (area / 12.0);
    }
    if !total_area.is_normal() {
        return None;
    }
    let mean = first_moment / total_area;
    let covariance = second_moment / total_area - outer(mean);
    // With the trace taken out, the axle's eigenvalue is twice the size of the two equal ones, so
    // power iteration finds it.
    let trace = covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z;
    let traceless = covariance / trace - Mat3::IDENTITY / 3.0;
    let mut axis = TUNING.first_axis_guess;
    for _ in 0..TUNING.axis_iterations {
        axis = (traceless * axis).normalize_or(axis);
    }
    Some((origin + mean, axis))
}
