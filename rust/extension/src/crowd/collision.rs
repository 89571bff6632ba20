//! Copies the static collision under a node into the core's ground.

use crate::bridge::convert::ToGlam;
use glam::{Affine3A, Vec3};
use godot::classes::{
    AnimatableBody3D, BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    CsgShape3D, CylinderShape3D, GridMap, HeightMapShape3D, Shape3D, SphereShape3D, StaticBody3D,
    World3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use skitter_motion::swarm::{Ground, GroundBuilder, GroundError, Solid};

struct Baker {
    builder: GroundBuilder,
    mask: u32,
    world: Option<Gd<World3D>>,
    /// About the first shape that was left out.
    problem: Option<String>,
}

/// Bakes what is at or under `root`, in `world` and on a layer in `mask`.
pub(super) fn bake(
    root: Gd<Node>,
    world: Option<Gd<World3D>>,
    mask: u32,
) -> (Ground, Option<String>) {
    let mut baker = Baker { builder: GroundBuilder::default(), mask, world, problem: None };
    let mut waiting = vec![root];
    while let Some(node) = waiting.pop() {
        if node.is_inside_tree() && !node.is_queued_for_deletion() {
            waiting.extend(node.get_children_ex().include_internal(true).done().iter_shared());
            baker.node(node);
        }
    }
    (baker.builder.build(), baker.problem)
}

impl Baker {
    fn node(&mut self, node: Gd<Node>) {
        let Some(node) =
            node.try_cast::<Node3D>().ok().filter(|it| it.get_world_3d() == self.world)
        else {
            return;
        };
        match_class! { node.clone(),
            _ @ AnimatableBody3D => {},
            body @ StaticBody3D => self.body(&body),
            csg @ CsgShape3D => self.csg(csg),
            map @ GridMap => self.grid_map(&map),
            _ => {}
        }
    }

    fn body(&mut self, body: &Gd<StaticBody3D>) {
        for owner in body.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
            let count = body.shape_owner_get_shape_count(owner);
            let shapes = (0..count).filter_map(|index| body.shape_owner_get_shape(owner, index));
            for shape in shapes.filter(|_| !body.is_shape_owner_disabled(owner)) {
                let local = body.shape_owner_get_transform(owner).glam();
                self.shape(body, shape, local, body.get_collision_layer());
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
            self.shape(&csg, shape.upcast(), Affine3A::IDENTITY, csg.get_collision_layer());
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
                        self.shape(map, shape, local, map.get_collision_layer());
                    }
                }
            }
        }
    }

    fn shape(&mut self, owner: &Node3D, shape: Gd<Shape3D>, local: Affine3A, layers: u32) {
        if layers & self.mask == 0 {
            return;
        }
        let transform = owner.get_global_transform().glam() * local;
        let mut add = |solid: Solid| self.builder.add(solid, transform, layers);
        let points = |points: PackedVector3Array| -> Vec<Vec3> {
            points.as_slice().iter().map(|point| point.glam()).collect()
        };
        let outcome = match_class! { shape,
            it @ BoxShape3D => add(Solid::Cuboid(it.get_size().glam())),
            it @ SphereShape3D => add(Solid::Capsule { radius: it.get_radius(), length: 0.0 }),
            it @ CapsuleShape3D => {
                let radius = it.get_radius();
                add(Solid::Capsule { radius, length: (it.get_height() - 2.0 * radius).max(0.0) })
            },
            it @ CylinderShape3D => {
                add(Solid::Cylinder { radius: it.get_radius(), length: it.get_height() })
            },
            it @ ConvexPolygonShape3D => add(Solid::Hull(&points(it.get_points()))),
            it @ ConcavePolygonShape3D => {
                let two_sided = it.is_backface_collision_enabled();
                add(Solid::Mesh { corners: &points(it.get_faces()), two_sided })
            },
            it @ HeightMapShape3D => {
                let width = it.get_map_width() as usize;
                add(Solid::Heights { heights: it.get_map_data().as_slice(), width })
            },
            it @ WorldBoundaryShape3D => {
                let plane = it.get_plane();
                add(Solid::HalfSpace { normal: plane.normal.glam(), distance: plane.d })
            },
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            let fix = match error {
                GroundError::TooLarge => "Point `collision_root` at less, or simplify the shape.",
                _ => "Fix the shape, or disable it.",
            };
            let path = owner.get_path();
            self.problem
                .get_or_insert(format!("a shape of \"{path}\" is left out, as {error}. {fix}"));
        }
    }
}
