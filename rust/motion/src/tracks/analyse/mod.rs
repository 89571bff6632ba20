//! Reads a tank from its triangles: how it stands, its running gear, and its turret.
//!
//! Models come in any orientation and at any scale, often with unhelpful names or with parts merged,
//! so everything is found from shape, and every tolerance is relative to the model's size.
//!
//! The footprint is found first. It gives the vehicle's space, whose origin is on the ground between
//! the tracks, with +Y up and −Z forward. All the rest is found in that space.

mod barrel;
mod bounds;
mod footprint;
mod gear;
mod model;
mod tread;
mod turret;

pub use super::polyline::nearest_on_loop;
pub use gear::TrackSide;
pub use model::{Facet, MAX_FACETS, ModelPart};
pub use tread::TreadKind;
pub use turret::Armament;

use crate::Transform;
use crate::world::Bounds;
use bounds::bounds_of;
use footprint::{Footprint, LEFT, RIGHT};
use glam::{Affine3A, Quat, Vec3};
use model::VehicleModel;
use std::f32::consts::PI;

/// A gun shows which end is the front if the z of its bore is over this, in either direction.
const MIN_BORE_Z: f32 = 0.5;
/// Only what is this many gauges from the centre line counts for the hull's box. That leaves out a
/// gun that is merged into the hull.
const MIN_HULL_OFFSET: f32 = 0.3;

/// What was found in a model. All but `vehicle_pose` is in the vehicle's space.
#[derive(Clone, Debug)]
pub struct VehicleAnalysis {
    /// The vehicle's space within the model's.
    pub vehicle_pose: Transform,
    /// The distance between the tracks' centre lines.
    pub gauge: f32,
    /// The length of track on the ground.
    pub track_length: f32,
    /// The lowest and the highest corner of the box round the hull and the tracks.
    pub hull: [Vec3; 2],
    /// The left, and the right.
    pub sides: [TrackSide; 2],
    /// The turret and the gun.
    pub armament: Armament,
    /// What was not found or cannot move, each as the start of a sentence.
    pub problems: Vec<&'static str>,
}

impl VehicleAnalysis {
    /// Analyses a model, and leaves `facets` and `parts` in the vehicle's space.
    /// `None` if it does not stand on two tracks.
    pub fn of(facets: &mut [Facet], parts: &mut [ModelPart]) -> Option<Self> {
        let (mut vehicle_pose, mut footprint) = footprint::find(facets)?;
        transform_model(facets, parts, vehicle_pose.inverse());
        let mut problems = Vec::new();

        let muzzle = turret::find(&VehicleModel::new(facets, parts), &footprint).muzzle;
        let front = match muzzle {
            Some((_, bore)) if bore.z.abs() > MIN_BORE_Z => bore,
            _ => {
                problems.push("no gun shows which end is the front");
                // Models usually face +Z.
                vehicle_pose.rotation * Vec3::Z
            }
        };
        if front.z > 0.0 {
            let reversal = Transform { rotation: Quat::from_rotation_y(PI), ..Transform::IDENTITY };
            transform_model(facets, parts, reversal);
            vehicle_pose = vehicle_pose * reversal;
            footprint.widths.swap(LEFT, RIGHT);
        }

        let model = VehicleModel::new(facets, parts);
        let sides = [LEFT, RIGHT].map(|side| gear::find(&model, &footprint, side));
        let armament = turret::find(&model, &footprint);
        problems.extend(sides.iter().find_map(|side| side.tread.problem()));
        if sides.iter().any(|side| side.wheels.is_empty() && side.merged_wheels.is_empty()) {
            problems.push("no wheels could be told from the hull, so none turn");
        }
        problems.extend(armament.problem());
        let hull = hull_bounds(&model, &footprint, &armament);
        Some(Self {
            vehicle_pose,
            gauge: footprint.gauge,
            track_length: footprint.length,
            hull: hull.corners(),
            sides,
            armament,
            problems,
        })
    }
}

fn transform_model(facets: &mut [Facet], parts: &mut [ModelPart], transform: Transform) {
    for facet in facets {
        facet.corners = facet.corners.map(|corner| transform.point(corner));
    }
    let affine = Affine3A::from_rotation_translation(transform.rotation, transform.position);
    for part in parts {
        part.rest = affine * part.rest;
    }
}

fn hull_bounds(model: &VehicleModel, footprint: &Footprint, armament: &Armament) -> Bounds {
    let fixed = model.facets.iter().filter(|facet| !armament.moves(facet.part));
    let corners = fixed.flat_map(|facet| facet.corners);
    bounds_of(corners.filter(|corner| corner.x.abs() > MIN_HULL_OFFSET * footprint.gauge))
}
