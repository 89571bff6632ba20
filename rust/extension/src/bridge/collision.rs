//! Copies the collision under a node, so that the core can bake it on any thread.

use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::world_transform;
use crate::bridge::physics::mirrors_world_boundaries;
use crate::bridge::shapes::shapes_of;
use glam::{Affine3A, Vec3};
use godot::classes::collision_object_3d::DisableMode;
use godot::classes::node::ProcessMode;
use godot::classes::{
    AnimatableBody3D, BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D,
    ConvexPolygonShape3D, CsgShape3D, CylinderShape3D, GridMap, HeightMapShape3D, PhysicalBone3D,
    PhysicsBody3D, Shape3D, SphereShape3D, StaticBody3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use skitter_motion::world::baked::{Ground, GroundBuilder, GroundError, Solid};
use std::collections::HashMap;
use std::sync::Arc;

/// A [`Solid`] that owns its points.
enum ShapeCopy {
    Plain(Solid<'static>),
    Hull(Vec<Vec3>),
    Mesh { corners: Vec<Vec3>, two_sided: bool },
    Heights { heights: Vec<f32>, width: usize },
}

impl ShapeCopy {
    /// About how many triangles it bakes into.
    fn triangles(&self) -> usize {
        const BOX_TRIANGLES: usize = 12;
        match self {
            Self::Plain(_) => BOX_TRIANGLES,
            Self::Hull(points) => 2 * points.len(),
            Self::Mesh { corners, .. } => corners.len() / 3,
            Self::Heights { heights, .. } => 2 * heights.len(),
        }
    }
}

struct PlacedShape {
    shape: Arc<ShapeCopy>,
    transform: Affine3A,
    layers: u32,
    owner: InstanceId,
    /// What the baked ground knows its node by.
    number: u32,
}

/// Copies of the shapes of some nodes, in world space.
pub struct Collision {
    placed: Vec<PlacedShape>,
    /// Each shape is copied once, however often it is used.
    copies: HashMap<InstanceId, Arc<ShapeCopy>>,
    mask: u32,
}

/// The first shape that could not be used, and why.
pub struct LeftOut {
    owner: InstanceId,
    error: GroundError,
}

impl LeftOut {
    /// The message for the user. `root` is the property that says what is baked.
    pub fn describe(&self, root: &str) -> String {
        let owner =
            Gd::<Node>::try_from_instance_id(self.owner).ok().filter(|it| it.is_inside_tree());
        let fix = match self.error {
            GroundError::TooLarge => format!("Point {root} at less, or simplify the shape."),
            _ => "Fix the shape, or disable it.".into(),
        };
        let path = owner.map(|owner| owner.get_path()).unwrap_or_default();
        format!("a shape of \"{path}\" is left out, as {}. {fix}", self.error)
    }
}

/// How a node's collision behaves.
#[derive(Clone, Copy, PartialEq)]
pub enum Mobility {
    /// It is expected to stay where it is.
    Static,
    /// A door or a lift.
    Animated,
    /// A crate or a character.
    Loose,
}

impl Mobility {
    /// `None` for a node that has no collision to walk on.
    pub fn of(node: &Gd<Node>) -> Option<Self> {
        match_class! { node.clone(),
            _ @ PhysicalBone3D => None,
            _ @ AnimatableBody3D => Some(Self::Animated),
            _ @ StaticBody3D => Some(Self::Static),
            _ @ PhysicsBody3D => Some(Self::Loose),
            _ @ CsgShape3D => Some(Self::Static),
            _ @ GridMap => Some(Self::Static),
            _ => None,
        }
    }
}

/// The nodes at or under `root` that can have collision, in the order of the tree.
pub fn solids_under(root: Gd<Node>) -> Vec<(Gd<Node3D>, Mobility)> {
    let mut pending = vec![root];
    let mut found = Vec::new();
    while let Some(node) = pending.pop() {
        if node.is_queued_for_deletion() {
            continue;
        }
        let first_child = pending.len();
        pending.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        pending[first_child..].reverse();
        if let Some(mobility) = Mobility::of(&node) {
            found.push((node.cast(), mobility));
        }
    }
    found
}

/// Whether physics has `node` in the same world as `user`. Disabling them both does not count.
pub fn shares_physics(node: &Gd<Node3D>, user: &Gd<Node3D>) -> bool {
    let is_elsewhere = node.is_inside_tree() != user.is_inside_tree()
        || node.is_inside_tree() && node.get_world_3d() != user.get_world_3d();
    if is_elsewhere {
        return false;
    } else if node.is_inside_tree() && node.can_process() {
        return true;
    }
    let body = node.clone().try_cast::<CollisionObject3D>();
    let lineage = std::iter::successors(Some(node.clone().upcast::<Node>()), |it| it.get_parent());
    let mut modes =
        lineage.take_while(|it| !it.is_ancestor_of(user)).map(|it| it.get_process_mode());
    let is_disabled =
        modes.find(|&mode| mode != ProcessMode::INHERIT) == Some(ProcessMode::DISABLED);
    !(is_disabled && body.is_ok_and(|body| body.get_disable_mode() == DisableMode::REMOVE))
}

impl Collision {
    /// An empty one. Only layers in `mask` will be copied.
    pub fn new(mask: u32) -> Self {
        Self { placed: Vec::new(), copies: HashMap::new(), mask }
    }

    /// Copies one node's shapes, and returns about how many triangles those have. `number` can
    /// take them out of a baked ground again.
    pub fn add(&mut self, node: &Gd<Node3D>, number: u32) -> usize {
        let first = self.placed.len();
        match_class! { node.clone(),
            body @ CollisionObject3D => self.add_body(body),
            csg @ CsgShape3D => self.add_csg(csg),
            map @ GridMap => self.add_grid_map(&map),
            _ => {}
        }
        let transform = world_transform(node).glam();
        for placed in &mut self.placed[first..] {
            placed.transform = transform * placed.transform;
            placed.number = number;
        }
        self.placed[first..].iter().map(|placed| placed.shape.triangles()).sum()
    }

    /// Whether it has a `WorldBoundaryShape3D`.
    pub fn has_endless_plane(&self) -> bool {
        self.placed.iter().any(|it| matches!(*it.shape, ShapeCopy::Plain(Solid::HalfSpace { .. })))
    }

    /// A builder that has all the shapes, moved by `space`, and the first one that it refused.
    pub fn builder(&self, space: Affine3A) -> (GroundBuilder, Option<LeftOut>) {
        let mut builder = GroundBuilder::default();
        let mut left_out = None;
        for PlacedShape { shape, transform, layers, owner, number } in &self.placed {
            let solid = match &**shape {
                ShapeCopy::Plain(solid) => *solid,
                ShapeCopy::Hull(points) => Solid::Hull(points),
                ShapeCopy::Mesh { corners, two_sided } => {
                    Solid::Mesh { corners, two_sided: *two_sided }
                }
                ShapeCopy::Heights { heights, width } => Solid::Heights { heights, width: *width },
            };
            builder.set_owner(*number);
            let outcome = builder.add(solid, space * *transform, *layers);
            if let Err(error) = outcome
                && left_out.is_none()
            {
                left_out = Some(LeftOut { owner: *owner, error });
            }
        }
        (builder, left_out)
    }

    /// Bakes it in world space. It also returns the first shape that could not be used.
    pub fn ground(&self) -> (Ground, Option<LeftOut>) {
        let (builder, left_out) = self.builder(Affine3A::IDENTITY);
        (builder.build(), left_out)
    }

    /// About how many it bakes into.
    pub fn triangles(&self) -> usize {
        self.placed.iter().map(|placed| placed.shape.triangles()).sum()
    }

    fn add_body(&mut self, body: Gd<CollisionObject3D>) {
        // An area acts on bodies whether or not it is on a layer itself.
        let layers = if body.is_class("Area3D") { u32::MAX } else { body.get_collision_layer() };
        for owned in shapes_of(&body).into_iter().filter(|it| !it.is_disabled) {
            self.add_shape(&body.clone().upcast(), owned.shape, owned.transform, layers);
        }
    }

    fn add_csg(&mut self, mut csg: Gd<CsgShape3D>) {
        if !(csg.is_root_shape() && csg.is_using_collision()) {
            return;
        }
        // It is otherwise built at the end of the frame in which it was added or changed.
        if csg.has_method("_update_shape") {
            csg.call("_update_shape", &[]);
        }
        if let Some(shape) = csg.bake_collision_shape() {
            self.add_shape(
                &csg.clone().upcast(),
                shape.upcast(),
                Affine3A::IDENTITY,
                csg.get_collision_layer(),
            );
        }
    }

    fn add_grid_map(&mut self, map: &Gd<GridMap>) {
        let Some(library) = map.get_mesh_library() else { return };
        let scale = Affine3A::from_scale(Vec3::splat(map.get_cell_scale()));
        for &item in library.get_item_list().as_slice() {
            let listed: Vec<Variant> = library.get_item_shapes(item).iter_shared().collect();
            // Each shape is followed by its transform.
            let (pairs, _) = listed.as_chunks();
            for cell in map.get_used_cells_by_item(item).iter_shared() {
                let placed =
                    Transform3D::new(map.get_cell_item_basis(cell), map.map_to_local(cell));
                for [shape, local] in pairs {
                    if let Ok(shape) = shape.try_to()
                        && let Ok(local) = local.try_to::<Transform3D>()
                    {
                        let local = placed.glam() * scale * local.glam();
                        self.add_shape(
                            &map.clone().upcast(),
                            shape,
                            local,
                            map.get_collision_layer(),
                        );
                    }
                }
            }
        }
    }

    fn add_shape(&mut self, owner: &Gd<Node3D>, shape: Gd<Shape3D>, local: Affine3A, layers: u32) {
        if layers & self.mask == 0 {
            return;
        }
        let known = self.copies.get(&shape.instance_id()).cloned();
        let Some(copy) = known.or_else(|| copy_of(shape.clone()).map(Arc::new)) else { return };
        self.copies.insert(shape.instance_id(), copy.clone());
        let owner = owner.instance_id();
        self.placed.push(PlacedShape { shape: copy, transform: local, layers, owner, number: 0 });
    }
}

fn copy_of(shape: Gd<Shape3D>) -> Option<ShapeCopy> {
    let points =
        |points: PackedVector3Array| points.as_slice().iter().map(|point| point.glam()).collect();
    Some(match_class! { shape,
        it @ BoxShape3D => ShapeCopy::Plain(Solid::Cuboid(it.get_size().glam())),
        it @ SphereShape3D => {
            ShapeCopy::Plain(Solid::Capsule { radius: it.get_radius(), length: 0.0 })
        },
        it @ CapsuleShape3D => {
            let radius = it.get_radius();
            let length = (it.get_height() - 2.0 * radius).max(0.0);
            ShapeCopy::Plain(Solid::Capsule { radius, length })
        },
        it @ CylinderShape3D => {
            ShapeCopy::Plain(Solid::Cylinder { radius: it.get_radius(), length: it.get_height() })
        },
        it @ ConvexPolygonShape3D => ShapeCopy::Hull(points(it.get_points())),
        it @ ConcavePolygonShape3D => {
            let two_sided = it.is_backface_collision_enabled();
            ShapeCopy::Mesh { corners: points(it.get_faces()), two_sided }
        },
        it @ HeightMapShape3D => {
            let width = it.get_map_width() as usize;
            ShapeCopy::Heights { heights: it.get_map_data().to_vec(), width }
        },
        it @ WorldBoundaryShape3D => {
            let plane = it.get_plane();
            let distance = if mirrors_world_boundaries() { -plane.d } else { plane.d };
            ShapeCopy::Plain(Solid::HalfSpace { normal: plane.normal.glam(), distance })
        },
        _ => return None,
    })
}
