//! Finds a gun barrel among some facets: a thin thing that sticks out, roughly level.

use super::bounds::{bounds_of, centre_of};
use super::model::VehicleModel;
use glam::{Vec3, Vec3Swizzles};

/// A barrel's reach is how far it sticks out from where the search starts.
struct Tuning {
    /// Its outer end is what lies beyond this fraction of its reach.
    end_start: f32,
    /// The most that this end is wide, as a fraction of its reach.
    max_width: f32,
    /// An edge runs along the barrel if it is within this cosine of the barrel's rough direction.
    lengthwise_cosine: f32,
    /// The muzzle's corners are within this fraction of its reach from the farthest one.
    muzzle_depth: f32,
}

const TUNING: Tuning =
    Tuning { end_start: 0.8, max_width: 0.2, lengthwise_cosine: 0.7, muzzle_depth: 0.002 };

/// The heights above which a merged model is searched for a barrel, as fractions of its own.
const SEARCH_HEIGHTS: [f32; 5] = [0.3, 0.4, 0.5, 0.6, 0.7];

/// The end of a barrel.
#[derive(Clone, Copy)]
pub(super) struct Muzzle {
    pub position: Vec3,
    /// The line of fire, a unit vector.
    pub bore: Vec3,
}

/// The end of whatever sticks out farthest from `from`, if that is thin.
pub(super) fn find(model: &VehicleModel, facets: &[usize], from: Vec3) -> Option<Muzzle> {
    let corners = model.corners(facets);
    let offsets = corners.clone().map(|corner| (corner - from).with_y(0.0));
    let farthest = offsets.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?;
    let (direction, reach) = farthest.normalize_and_length();
    let is_in_end = |point: Vec3| (point - from).dot(direction) > TUNING.end_start * reach;
    let end = corners.clone().filter(|&corner| is_in_end(corner));
    let cross_section = bounds_of(end.map(|corner| corner.reject_from_normalized(direction)));
    let is_thin = cross_section.size().xz().length() < TUNING.max_width * reach;
    if !is_thin {
        return None;
    }

    // The bore is the mean of the edges that run along the end. Longer ones count for more.
    let mut edge_sum = Vec3::ZERO;
    for [a, b] in model.edges(facets).filter(|&[a, b]| is_in_end(a) || is_in_end(b)) {
        let edge = b - a;
        let along = edge.dot(direction);
        if along.abs() > TUNING.lengthwise_cosine * edge.length() {
            edge_sum += edge * along;
        }
    }
    let bore = edge_sum.try_normalize()?;
    let tip = corners.clone().map(|corner| corner.dot(bore)).fold(f32::MIN, f32::max);
    let rim = corners.filter(|corner| corner.dot(bore) > tip - TUNING.muzzle_depth * reach);
    Some(Muzzle { position: centre_of(bounds_of(rim)), bore })
}

/// The muzzle of a model whose turret is merged into its hull.
pub(super) fn find_in_merged_model(model: &VehicleModel) -> Option<Muzzle> {
    let top = model.facets.iter().map(|facet| facet.centre().y).fold(0.0, f32::max);
    SEARCH_HEIGHTS.into_iter().find_map(|fraction| {
        let is_above =
            |&facet: &usize| model.facets[facet].corners.iter().all(|it| it.y > fraction * top);
        let facets: Vec<usize> = (0..model.facets.len()).filter(is_above).collect();
        let centroid = model.centroid(&facets);
        if centroid.is_finite() { find(model, &facets, centroid) } else { None }
    })
}
