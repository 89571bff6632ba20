//! Puts a fallen creature's root where its body lies.

use super::simulation::Simulation;
use crate::bridge::convert::{Placement, ToEngine, ToGlam};
use crate::whole_body::figure::{Figure, Space, root_of};
use glam::{Quat, Vec3};
use godot::classes::{PhysicsRayQueryParameters3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::solve::whole::Lying;

/// How far under the hips the ground is looked for, in leg lengths.
const DEEPEST: f32 = 2.0;

pub(super) struct Place {
    /// What takes the root there, and the ground, if there is any. Both are in world space.
    movement: Pose,
    pub floor: Option<Pose>,
}

impl Place {
    /// `first` is the first link's bone, in world space. Call it in a physics tick.
    pub fn find(
        skeleton: &Gd<Skeleton3D>,
        Figure { body, .. }: &Figure,
        simulation: &Simulation,
        (first, mask): (Pose, u32),
    ) -> Option<Self> {
        let (space, rest) = (Space::of(skeleton).ok()?, body.links[0].rest);
        let up = -simulation.gravity().normalize_or(Vec3::NEG_Y);
        let hips = first.point(rest.local_point(body.pivot) * space.scale);
        let under = hips - up * (DEEPEST * body.size * space.scale);
        let mut ray = PhysicsRayQueryParameters3D::create(hips.engine(), under.engine())?;
        ray.set_collision_mask(mask);
        ray.set_exclude(&simulation.own_bodies());
        let hit = skeleton.get_world_3d()?.get_direct_space_state()?.intersect_ray(&ray);
        let found = |key: &str| Some(hit.get(key)?.try_to::<Vector3>().ok()?.glam());
        let floor = found("position").zip(found("normal").and_then(Vec3::try_normalize));
        // The root stands on the ground, however high the model is held over it.
        let (root, standing) = (root_of(skeleton), space.outward(body.stance));
        let is_walker = root.is_class("SurfaceCrawler3D");
        let origin = if is_walker { root.get_global_position().glam() } else { standing.position };
        let standing = Pose { position: origin, ..standing };
        let posed_hips = standing.local_point(space.pose.point(body.pivot * space.scale));
        let heading = Lying::of(body, first.rotation * rest.rotation.conjugate(), up).heading;
        let ground = floor.map_or(hips - up * posed_hips.y, |floor| floor.0);
        let wanted =
            Pose { rotation: heading, position: ground - heading * posed_hips.with_y(0.0) };
        let plane = |(position, normal)| Pose {
            rotation: Quat::from_rotation_arc(Vec3::Y, normal),
            position,
        };
        Some(Self { movement: wanted.since(&standing), floor: floor.map(plane) })
            .filter(|it| it.movement.is_finite())
    }

    pub fn put(&self, skeleton: &Gd<Skeleton3D>) {
        let mut root = root_of(skeleton);
        let Some(placed) = Placement::of(root.get_global_transform()) else { return };
        let moved = Placement { pose: self.movement * placed.pose, ..placed }.affine().engine();
        if root.is_class("SurfaceCrawler3D") {
            root.call("teleport", vslice![moved]);
        } else {
            root.set_global_transform(moved);
            root.reset_physics_interpolation();
        }
    }
}
