//! Reads the meshes round a turret, to find how low its gun can point.

use crate::bridge::node_ref::children_of;
use crate::vehicles::measurements::{DECKS, DeckKey};
use crate::vehicles::meshes::{MeshReader, skeleton_of};
use crate::vehicles::parts::NodeOrBone;
use glam::Vec3;
use godot::classes::{CollisionObject3D, MeshInstance3D};
use godot::prelude::*;
use skitter_motion::tracks::{Deck, Mount};

/// Measures the hull that the gun must clear. `space` is the aiming node, which is a child of the
/// hull.
pub(super) fn measure(
    space: &Gd<Node3D>,
    turret: &NodeOrBone,
    gun: &NodeOrBone,
    mount: &Mount,
) -> Deck {
    let mut instances = Vec::new();
    if let Some(hull) = space.get_parent_node_3d() {
        collect_meshes(&hull, &mut instances);
    }
    let meshes: Vec<_> =
        instances.iter().filter_map(|it| Some(it.get_mesh()?.instance_id())).collect();
    let key = DeckKey { meshes, mount: *mount };
    let deck = DECKS.get_or_make(key, |_| measure_meshes(space, &instances, turret, gun, mount));
    deck.as_ref().clone()
}

fn measure_meshes(
    space: &Gd<Node3D>,
    instances: &[Gd<MeshInstance3D>],
    turret: &NodeOrBone,
    gun: &NodeOrBone,
    mount: &Mount,
) -> Deck {
    let mut reader = MeshReader::new(space.clone());
    let barrel = reader.points_of(gun);
    let reach = barrel.iter().map(|point| point.distance(mount.ring)).fold(0.0, f32::max);
    let is_near = |corners: &[Vec3; 3]| {
        let low = corners[0].min(corners[1]).min(corners[2]);
        let high = corners[0].max(corners[1]).max(corners[2]);
        mount.ring.clamp(low, high).distance(mount.ring) < reach
    };
    let mut hull = Vec::new();
    for instance in instances {
        for corners in hull_triangles(&reader, instance, turret, gun) {
            if corners.iter().all(|corner| corner.is_finite()) && is_near(&corners) {
                hull.push(corners);
            }
        }
    }
    Deck::measure(mount, &barrel, &hull)
}

/// Other bodies, such as a rider or the level round an emplacement, are no part of the hull.
fn collect_meshes(node: &Gd<Node3D>, found: &mut Vec<Gd<MeshInstance3D>>) {
    found.extend(node.clone().try_cast().ok());
    for child in children_of::<Node3D>(node) {
        if child.is_visible() && child.clone().try_cast::<CollisionObject3D>().is_err() {
            collect_meshes(&child, found);
        }
    }
}

/// The triangles of a mesh that move with neither the turret nor the gun.
fn hull_triangles(
    reader: &MeshReader,
    instance: &Gd<MeshInstance3D>,
    turret: &NodeOrBone,
    gun: &NodeOrBone,
) -> Vec<[Vec3; 3]> {
    let moves = |part: NodeOrBone| {
        part == *turret || part.is_under(turret) || part == *gun || part.is_under(gun)
    };
    if moves(NodeOrBone::Node(instance.clone().upcast())) {
        return Vec::new();
    }
    let mut bone_moves = Vec::new();
    if let Some(skeleton) = skeleton_of(instance) {
        for bone in 0..skeleton.get_bone_count() {
            bone_moves.push(moves(NodeOrBone::Bone(skeleton.clone(), bone)));
        }
    }
    let mut triangles = Vec::new();
    for corners in reader.surfaces(instance) {
        if corners[0].bone.is_none_or(|bone| !bone_moves[bone as usize]) {
            triangles.push(corners.map(|corner| corner.position));
        }
    }
    triangles
}
