//! The collision shapes of a body or an area.

use super::convert::ToGlam;
use glam::{Affine3A, Vec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConvexPolygonShape3D, CylinderShape3D, Shape3D,
    SphereShape3D,
};
use godot::prelude::*;
use skitter_motion::base::math::bounds_of;

/// A shape, as one body or area has it.
#[derive(Clone, PartialEq)]
pub struct OwnedShape {
    pub shape: Gd<Shape3D>,
    /// In the space of the body.
    pub transform: Affine3A,
    pub is_disabled: bool,
}

/// All the shapes of a body or an area, including disabled ones.
pub fn shapes_of(body: &CollisionObject3D) -> Vec<OwnedShape> {
    let mut found = Vec::new();
    for owner in body.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
        let transform = body.shape_owner_get_transform(owner).glam();
        let is_disabled = body.is_shape_owner_disabled(owner);
        let indices = 0..body.shape_owner_get_shape_count(owner);
        let shapes = indices.filter_map(|index| body.shape_owner_get_shape(owner, index));
        found.extend(shapes.map(|shape| OwnedShape { shape, transform, is_disabled }));
    }
    found
}

impl OwnedShape {
    /// The corners of the box round a convex shape, in the space of the body. Others have none.
    pub fn corners(&self) -> Vec<Vec3> {
        let centred = |size: Vec3| Some([-0.5 * size, 0.5 * size]);
        let round = |radius: f32, height: f32| centred(Vec3::splat(2.0 * radius).with_y(height));
        let bounds = match_class! { self.shape.clone(),
            it @ BoxShape3D => centred(it.get_size().glam()),
            it @ SphereShape3D => round(it.get_radius(), 2.0 * it.get_radius()),
            it @ CapsuleShape3D => round(it.get_radius(), it.get_height()),
            it @ CylinderShape3D => round(it.get_radius(), it.get_height()),
            it @ ConvexPolygonShape3D => bounds_of(it.get_points().as_slice().iter().map(|point| point.glam())),
            _ => None,
        };
        let Some([low, high]) = bounds else { return Vec::new() };
        let corner = |index: u8| {
            let sides = glam::BVec3::new(index & 1 > 0, index & 2 > 0, index & 4 > 0);
            self.transform.transform_point3(Vec3::select(sides, high, low))
        };
        (0..8).map(corner).collect()
    }
}
