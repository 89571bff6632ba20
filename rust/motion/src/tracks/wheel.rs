//! A wheel, and how its size and axle are read from its mesh.

use glam::{Affine3A, Mat3, Vec3};

/// A wheel at rest, in the track's space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wheel {
    /// The middle of its axle.
    pub centre: Vec3,
    /// A unit vector, either way along the axle.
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
        let points = triangles.as_flattened();
        let (centroid, symmetry) = moments(triangles)?;
        let own = Mat3::from(pivot.matrix3);
        let guesses = [Vec3::X, own.x_axis, own.y_axis, own.z_axis, symmetry];
        let axles = axle.as_ref().map_or(&guesses[..], std::slice::from_ref);
        let fits = axles.iter().filter_map(|axle| axle.try_normalize()).map(|axle| {
            let (across, up) = axle.any_orthonormal_pair();
            let into = Mat3::from_cols(axle, across, up).transpose();
            let (low, high) = points.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), &point| {
                (low.min(into * point), high.max(into * point))
            });
            let middle = into.transpose() * low.midpoint(high);
            let wheels = [pivot.translation.into(), centroid, middle].map(|through: Vec3| {
                let centre = through + axle * (middle - through).dot(axle);
                let squares = points.iter().map(|&it| (it - centre).cross(axle).length_squared());
                let radius = squares.fold(0.0, f32::max).sqrt();
                (Self { centre, axle, radius, is_sprung: false }, radius)
            });
            let wheel = first_of_least(wheels, 0.002)?;
            // A flat disc has no volume, however it is turned.
            Some((wheel, wheel.radius.powi(2) * (high.x - low.x + 0.1 * wheel.radius)))
        });
        first_of_least(fits.flatten(), 0.02).filter(|wheel| wheel.radius.is_normal())
    }

    /// Whether it is one of the lowest of `wheels`, on which the vehicle stands.
    pub fn is_lowest_of(&self, wheels: &[Self]) -> bool {
        wheels.iter().all(|other| self.bottom() - other.bottom() < 0.25 * self.radius)
    }

    /// The height of its lowest point.
    pub fn bottom(&self) -> f32 {
        self.centre.y - self.radius
    }
}

/// A later item wins only by more than the share `margin` of its cost.
pub(super) fn first_of_least<T>(
    items: impl IntoIterator<Item = (T, f32)>,
    margin: f32,
) -> Option<T> {
    let least = |best: (T, f32), next: (T, f32)| {
        if next.1 < best.1 * (1.0 - margin) { next } else { best }
    };
    items.into_iter().reduce(least).map(|best| best.0)
}

/// A surface's centroid, and the axis about which it is most nearly symmetric.
fn moments(triangles: &[[Vec3; 3]]) -> Option<(Vec3, Vec3)> {
    let outer = |it: Vec3| Mat3::from_cols(it * it.x, it * it.y, it * it.z);
    let origin = triangles.first()?[0];
    let (mut total, mut first, mut second) = (0.0, Vec3::ZERO, Mat3::ZERO);
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| corner - origin);
        let area = (b - a).cross(c - a).length();
        total += area;
        first += (a + b + c) * (area / 3.0);
        second += (outer(a) + outer(b) + outer(c) + outer(a + b + c)) * (area / 12.0);
    }
    let mean = total.is_normal().then(|| first / total)?;
    let spread = second / total - outer(mean);
    // With the trace taken out, the odd axis has twice the eigenvalue of the two equal ones.
    let trace = spread.x_axis.x + spread.y_axis.y + spread.z_axis.z;
    let odd = spread / trace - Mat3::IDENTITY / 3.0;
    let axis = (0..24).fold(Vec3::new(1.0, 0.1, 0.1), |axis, _| (odd * axis).normalize_or(axis));
    Some((origin + mean, axis))
}
