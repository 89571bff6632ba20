//! Copies the collision under a node, so that the core can bake it on any thread.

use crate::bridge::convert::{Placement, ToGlam, affine_of};
use glam::{Affine3A, Vec3};
use godot::classes::{
    AnimatableBody3D, BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CsgShape3D, CylinderShape3D, GridMap, HeightMapShape3D, PhysicalBone3D, PhysicsBody3D, Shape3D,
    SphereShape3D, StaticBody3D, World3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use skitter_motion::swarm::{GroundBuilder, GroundError, Solid};
use std::collections::HashMap;
use std::sync::Arc;

/// A [`Solid`] that owns its points.
enum Owned {
    Plain(Solid<'static>),
    Hull(Vec<Vec3>),
    Mesh(Vec<Vec3>, bool),
    Heights(Vec<f32>, usize),
}

struct Placed {
    shape: Arc<Owned>,
    transform: Affine3A,
    layers: u32,
    owner: InstanceId,
}

#[derive(Default)]
pub struct Collision(Vec<Placed>);

/// The first shape that could not be used, and why.
pub struct LeftOut(InstanceId, GroundError);

impl LeftOut {
    /// `root` is the property that says what is baked.
    pub fn describe(&self, root: &str) -> String {
        let owner = Gd::<Node>::try_from_instance_id(self.0).ok().filter(|it| it.is_inside_tree());
        let fix = match self.1 {
            GroundError::TooLarge => format!("Point {root} at less, or simplify the shape."),
            _ => "Fix the shape, or disable it.".into(),
        };
        let path = owner.map(|owner| owner.get_path()).unwrap_or_default();
        format!("a shape of \"{path}\" is left out, as {}. {fix}", self.1)
    }
}

struct Baker {
    placed: Vec<Placed>,
    /// Each shape is copied once, however often it is used.
    copies: HashMap<InstanceId, Arc<Owned>>,
    mask: u32,
}

impl Collision {
    /// What is static at or under `root`, in `world` and on a layer in `mask`. Also the bodies that move.
    pub fn under(
        root: Gd<Node>,
        world: Option<Gd<World3D>>,
        mask: u32,
    ) -> (Self, Vec<Gd<PhysicsBody3D>>) {
        let mut baker = Baker { placed: Vec::new(), copies: HashMap::new(), mask };
        let (mut waiting, mut moving) = (vec![root], Vec::new());
        while let Some(node) = waiting.pop() {
            if node.is_inside_tree() && !node.is_queued_for_deletion() {
                waiting.extend(node.get_children_ex().include_internal(true).done().iter_shared());
                let node = node.try_cast::<Node3D>().ok().filter(|it| it.get_world_3d() == world);
                moving.extend(node.and_then(|node| baker.node(node)));
            }
        }
        (Self(baker.placed), moving)
    }

    /// One body's shapes, and what takes them into its own axes without its scale.
    pub fn of(body: &Gd<PhysicsBody3D>) -> Option<(Self, Affine3A)> {
        let mut baker = Baker { placed: Vec::new(), copies: HashMap::new(), mask: u32::MAX };
        baker.body(body);
        Some((
            Self(baker.placed),
            affine_of(&Placement::of(body.get_global_transform())?.pose.inverse()),
        ))
    }

    /// `space` is applied to all of it.
    pub fn builder(&self, space: Affine3A) -> (GroundBuilder, Option<LeftOut>) {
        let (mut builder, mut left_out) = (GroundBuilder::default(), None);
        for Placed { shape, transform, layers, owner } in &self.0 {
            let solid = match &**shape {
                Owned::Plain(solid) => *solid,
                Owned::Hull(points) => Solid::Hull(points),
                Owned::Mesh(corners, two_sided) => Solid::Mesh { corners, two_sided: *two_sided },
                Owned::Heights(heights, width) => Solid::Heights { heights, width: *width },
            };
            let outcome = builder.add(solid, space * *transform, *layers);
            left_out = left_out.or(outcome.err().map(|error| LeftOut(*owner, error)));
        }
        (builder, left_out)
    }
}

impl Baker {
    /// Returns the node if it is a body that moves.
    fn node(&mut self, node: Gd<Node3D>) -> Option<Gd<PhysicsBody3D>> {
        let is_solid = |body: &Gd<PhysicsBody3D>| body.get_collision_layer() & self.mask != 0;
        match_class! { node,
            _ @ PhysicalBone3D => {},
            body @ AnimatableBody3D => return Some(body.upcast()).filter(is_solid),
            body @ StaticBody3D => self.body(&body.upcast()),
            body @ PhysicsBody3D => return Some(body).filter(is_solid),
            csg @ CsgShape3D => self.csg(csg),
            map @ GridMap => self.grid_map(&map),
            _ => {}
        }
        None
    }

    fn body(&mut self, body: &Gd<PhysicsBody3D>) {
        for owner in body.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
            let count = body.shape_owner_get_shape_count(owner);
            let shapes = (0..count).filter_map(|index| body.shape_owner_get_shape(owner, index));
            for shape in shapes.filter(|_| !body.is_shape_owner_disabled(owner)) {
                let local = body.shape_owner_get_transform(owner).glam();
                self.shape(&body.clone().upcast(), shape, local, body.get_collision_layer());
            }
        }
    }

    fn csg(&mut self, mut csg: Gd<CsgShape3D>) {
        if !(csg.is_root_shape() && csg.is_using_collision()) {
            return;
        }
        // It is otherwise built at the end of the frame in which it was added or changed.
        if csg.has_method("_update_shape") {
            csg.call("_update_shape", &[]);
        }
        if let Some(shape) = csg.bake_collision_shape() {
            self.shape(
                &csg.clone().upcast(),
                shape.upcast(),
                Affine3A::IDENTITY,
                csg.get_collision_layer(),
            );
        }
    }

    fn grid_map(&mut self, map: &Gd<GridMap>) {
        let Some(library) = map.get_mesh_library() else { return };
        let scale = Affine3A::from_scale(Vec3::splat(map.get_cell_scale()));
        for &item in library.get_item_list().as_slice() {
            let listed: Vec<Variant> = library.get_item_shapes(item).iter_shared().collect();
            for cell in map.get_used_cells_by_item(item).iter_shared() {
                let placed =
                    Transform3D::new(map.get_cell_item_basis(cell), map.map_to_local(cell));
                for [shape, local] in listed.as_chunks().0 {
                    if let (Ok(shape), Ok(local)) = (shape.try_to(), local.try_to::<Transform3D>())
                    {
                        let local = placed.glam() * scale * local.glam();
                        self.shape(&map.clone().upcast(), shape, local, map.get_collision_layer());
                    }
                }
            }
        }
    }

    fn shape(&mut self, owner: &Gd<Node3D>, shape: Gd<Shape3D>, local: Affine3A, layers: u32) {
        if layers & self.mask == 0 {
            return;
        }
        let known = self.copies.get(&shape.instance_id()).cloned();
        let Some(copy) = known.or_else(|| copy_of(shape.clone()).map(Arc::new)) else { return };
        self.copies.insert(shape.instance_id(), copy.clone());
        let (transform, owner) = (owner.get_global_transform().glam() * local, owner.instance_id());
        self.placed.push(Placed { shape: copy, transform, layers, owner });
    }
}

fn copy_of(shape: Gd<Shape3D>) -> Option<Owned> {
    let points =
        |points: PackedVector3Array| points.as_slice().iter().map(|point| point.glam()).collect();
    Some(match_class! { shape,
        it @ BoxShape3D => Owned::Plain(Solid::Cuboid(it.get_size().glam())),
        it @ SphereShape3D => Owned::Plain(Solid::Capsule { radius: it.get_radius(), length: 0.0 }),
        it @ CapsuleShape3D => {
            let radius = it.get_radius();
            Owned::Plain(Solid::Capsule { radius, length: (it.get_height() - 2.0 * radius).max(0.0) })
        },
        it @ CylinderShape3D => {
            Owned::Plain(Solid::Cylinder { radius: it.get_radius(), length: it.get_height() })
        },
        it @ ConvexPolygonShape3D => Owned::Hull(points(it.get_points())),
        it @ ConcavePolygonShape3D => {
            Owned::Mesh(points(it.get_faces()), it.is_backface_collision_enabled())
        },
        it @ HeightMapShape3D => Owned::Heights(it.get_map_data().to_vec(), it.get_map_width() as usize),
        it @ WorldBoundaryShape3D => {
            let plane = it.get_plane();
            Owned::Plain(Solid::HalfSpace { normal: plane.normal.glam(), distance: plane.d })
        },
        _ => return None,
    })
}
