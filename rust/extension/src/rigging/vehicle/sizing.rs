//! Fits a vehicle's settings and its collision hull to the size of its model.
//!
//! Lengths scale with the model's tracks. Times go with the square root of that, as they do under
//! gravity, so that a toy and a giant both move as their size suggests.

use crate::rigging::settings::Settings;
use godot::prelude::*;
use skitter_motion::tracks::analyse::{TrackSide, TreadKind, VehicleAnalysis};
use skitter_motion::tracks::weight::DENSITY;
use skitter_motion::tracks::{GearSettings, VehicleSettings};

struct Tuning {
    /// The tallest step that a hull climbs, as a fraction of its height.
    max_step_fraction: f32,
    /// The fraction of its usual travel that a hull has over a tread that does not bend.
    stiff_travel_fraction: f32,
    /// The least travel of a hull, in metres.
    min_hull_travel: f32,
    /// The fraction of their usual travel that road wheels are given.
    wheel_travel_fraction: f32,
    /// The least `teleport_distance`, in metres.
    min_teleport_distance: f32,
    /// The `safe_margin` of a vehicle of the default size, in metres.
    safe_margin: f32,
    /// The least that the margin is scaled by.
    min_margin_scale: f32,
    /// The most that the margin is scaled by.
    max_margin_scale: f32,
    /// The height of the collision hull's underside, in step heights.
    ground_clearance: f32,
}

const TUNING: Tuning = Tuning {
    max_step_fraction: 0.28,
    stiff_travel_fraction: 0.5,
    min_hull_travel: 1e-3,
    wheel_travel_fraction: 0.75,
    min_teleport_distance: 0.5,
    safe_margin: 0.001,
    min_margin_scale: 0.1,
    max_margin_scale: 10.0,
    ground_clearance: 1.15,
};

/// The properties of the `TrackedVehicle3D`.
pub(super) fn vehicle_settings(analysis: &VehicleAnalysis) -> Settings {
    let defaults = VehicleSettings::default();
    let size = relative_size(analysis);
    let time_scale = size.sqrt();
    let [low, high] = analysis.hull;
    let side = &analysis.sides[0];
    let is_sprung = wheel_count(side) > 1 && tread_bends(side);
    let travel_fraction = if is_sprung { 1.0 } else { TUNING.stiff_travel_fraction };
    let travel = defaults.suspension_travel * size * travel_fraction;
    let margin_scale = size.clamp(TUNING.min_margin_scale, TUNING.max_margin_scale);
    let numbers = [
        ("mass", DENSITY * (high - low).element_product()),
        ("track_gauge", analysis.gauge),
        ("track_length", analysis.track_length),
        ("max_speed", defaults.drive.max_speed * time_scale),
        ("max_reverse_speed", defaults.drive.max_reverse_speed * time_scale),
        ("max_turn_rate", defaults.drive.max_turn_rate / time_scale),
        ("turn_acceleration", defaults.drive.turn_acceleration / size),
        ("suspension_travel", travel.max(TUNING.min_hull_travel)),
        ("max_step_height", step_height(analysis)),
        ("safe_margin", TUNING.safe_margin * margin_scale),
    ];
    numbers.into_iter().map(|(name, value)| (name, value.to_variant())).collect()
}

/// The properties of one side's `TrackAnimator3D` that depend on size.
pub(super) fn track_settings(analysis: &VehicleAnalysis, side: &TrackSide) -> Settings {
    let defaults = GearSettings::default();
    let size = relative_size(analysis);
    let teleport_distance = (defaults.teleport_distance * size).max(TUNING.min_teleport_distance);
    let travel = if tread_bends(side) {
        TUNING.wheel_travel_fraction * defaults.suspension_travel * size
    } else {
        0.0
    };
    vec![
        ("position", Vector3::new(side.x, 0.0, 0.0).to_variant()),
        ("teleport_distance", teleport_distance.to_variant()),
        ("suspension_travel", travel.to_variant()),
    ]
}

/// The corners of the collision hull. It is a box above the step height, with its lower edges cut
/// away at the front and the back so that they clear a slope.
pub(super) fn hull_points(analysis: &VehicleAnalysis) -> PackedVector3Array {
    let [low, high] = analysis.hull;
    let bottom = TUNING.ground_clearance * step_height(analysis);
    let half_belly = 0.5 * analysis.track_length + bottom;
    let bevel_top = bottom.midpoint(high.y).min(2.0 * bottom);
    let outline = [
        (bottom, low.z.max(-half_belly)),
        (bottom, high.z.min(half_belly)),
        (bevel_top, low.z),
        (bevel_top, high.z),
        (high.y, low.z),
        (high.y, high.z),
    ];
    let mut points = PackedVector3Array::new();
    for (y, z) in outline {
        points.push(Vector3::new(low.x, y, z));
        points.push(Vector3::new(high.x, y, z));
    }
    points
}

/// The wheels of one side, including those that have to be cut out of the hull.
pub(super) fn wheel_count(side: &TrackSide) -> usize {
    side.wheels.len() + side.merged_wheels.len()
}

/// The model's size, where the vehicle that the defaults are for is 1.
fn relative_size(analysis: &VehicleAnalysis) -> f32 {
    analysis.track_length / VehicleSettings::default().track_length
}

fn step_height(analysis: &VehicleAnalysis) -> f32 {
    let defaults = VehicleSettings::default();
    let [_, high] = analysis.hull;
    let scaled = defaults.max_step_height * analysis.track_length / defaults.track_length;
    scaled.min(TUNING.max_step_fraction * high.y)
}

/// Whether the tread can follow its road wheels.
fn tread_bends(side: &TrackSide) -> bool {
    match &side.tread {
        TreadKind::Rigid => false,
        TreadKind::Scrolling { bones, .. } => !bones.is_empty(),
        _ => true,
    }
}
