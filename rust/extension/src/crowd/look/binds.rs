//! Which part of a creature moves each bone of its meshes.
//!
//! Part 0 is the trunk. The legs' segments follow in order, and then the bones that are posed. Every
//! other bone goes with the nearest part above it.

use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert};
use crate::bridge::skeleton::ancestry;
use crate::creature::{Survey, into_creature};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Pose;

/// From a mesh's space to the creature's at rest, and the part that moves it from there.
pub(super) type Bind = (Affine3A, usize);

/// Keeps legs in the pose that they were skinned in, which need not be the rest pose. A vertex
/// between two segments has one place only in that pose.
pub(super) struct Binder {
    parts: PartList,
    /// For each part, the way from there to its rest place.
    pub to_rest: Vec<Pose>,
    /// The parts of a body that bends, which count as its trunk.
    pub body_parts: std::ops::Range<usize>,
}

/// Each bone that has a part of its own, with its skeleton.
type PartList = Vec<(InstanceId, i32, usize)>;

impl Binder {
    /// It goes by the first skinned mesh that has each part.
    pub fn new(instances: &[Gd<MeshInstance3D>], survey: &Survey, posed: &[usize]) -> Self {
        let segments =
            survey.legs.iter().flat_map(|leg| leg.bones.iter().map(|&bone| (leg.skeleton, bone)));
        let posed = posed.iter().filter_map(|&bone| Some((survey.posed_skeleton?, bone as i32)));
        let first_posed = 1 + segments.clone().count();
        let mut parts: PartList = segments
            .chain(posed)
            .zip(1..)
            .map(|((skeleton, bone), part)| (skeleton, bone, part))
            .collect();
        let mut to_rest = vec![None; 1 + parts.len()];
        for &(skeleton, bone, carrier) in &survey.loose {
            let part = parts.iter().find(|it| (it.0, it.1) == (skeleton, carrier)).map(|it| it.2);
            parts.extend(part.map(|part| (skeleton, bone, part)));
        }
        let body_parts = first_posed
            ..first_posed + survey.build.body().map_or(0, |body| body.selection.bones().len());
        for binds in instances.iter().map(|instance| skin_binds(instance, &parts)) {
            // A skin lists parents first, so this is the nearest to the first leg.
            let body = binds.iter().take_while(|bind| bind.1 == 0).last().or(binds.first());
            let Some(from_body) = body.and_then(|body| invert(&body.0)) else { continue };
            for (rest, part) in binds.into_iter().filter(|bind| bind.1 > 0) {
                to_rest[part] = to_rest[part]
                    .or_else(|| rigid_about(rest * from_body, joint_of(part, &parts)?));
            }
        }
        Self {
            parts,
            body_parts,
            to_rest: to_rest.into_iter().map(Option::unwrap_or_default).collect(),
        }
    }

    /// A bind for each bone index of a mesh, and one for vertices that have no bones.
    pub fn binds(&self, instance: &Gd<MeshInstance3D>) -> (Vec<Bind>, Bind) {
        (skin_binds(instance, &self.parts), rigid_bind(instance, &self.parts))
    }

    /// Undoes what skinning by these bindings does in the rest pose.
    pub fn undo_rest(&self, bindings: [f32; 4]) -> Affine3A {
        let mut blend = Affine3A::ZERO;
        for binding in bindings {
            let (Pose { rotation, position }, weight) =
                (self.to_rest[binding as usize], 2.0 * binding.fract());
            blend.matrix3 += Mat3A::from_quat(rotation) * weight;
            blend.translation += Vec3A::from(position) * weight;
        }
        invert(&blend).unwrap_or_default()
    }
}

/// Where a part's own bone starts at rest, in the creature's space.
fn joint_of(part: usize, parts: &PartList) -> Option<Vec3> {
    let &(skeleton, bone, _) = parts.iter().find(|it| it.2 == part)?;
    let skeleton = Gd::<Skeleton3D>::try_from_instance_id(skeleton).ok()?;
    let joint = skeleton.get_bone_global_rest(bone).origin.glam();
    Some(into_creature(&skeleton.upcast()).transform_point3(joint))
}

/// `movement` without its scale. It is exact at the `joint`, where parts share their skin.
fn rigid_about(movement: Affine3A, joint: Vec3) -> Option<Pose> {
    let rotation = Placement::of(movement.engine())?.pose.rotation;
    Some(Pose { rotation, position: joint - rotation * invert(&movement)?.transform_point3(joint) })
}

fn part_of(skeleton: &Gd<Skeleton3D>, bone: i32, parts: &PartList) -> usize {
    let own_part =
        |bone: i32| Some(parts.iter().find(|it| (it.0, it.1) == (skeleton.instance_id(), bone))?.2);
    ancestry(skeleton, bone).find_map(own_part).unwrap_or(0)
}

/// What the bone indices of a skinned mesh stand for, at rest.
fn skin_binds(instance: &Gd<MeshInstance3D>, parts: &PartList) -> Vec<Bind> {
    let path = instance.get_skeleton_path();
    let skeleton = (!path.is_absolute()).then(|| instance.try_get_node_as::<Skeleton3D>(&path));
    let Some(skeleton) = skeleton.flatten() else { return Vec::new() };
    let (space, bones) = (into_creature(&instance.clone().upcast()), 0..skeleton.get_bone_count());
    let Some(skin) = instance.get_skin() else {
        return bones.map(|bone| (space, part_of(&skeleton, bone, parts))).collect();
    };
    let bind = |index: i32| {
        let name = GString::from(&skin.get_bind_name(index));
        let bone =
            if name.is_empty() { skin.get_bind_bone(index) } else { skeleton.find_bone(&name) };
        if !bones.contains(&bone) {
            return (space, 0);
        }
        let rest = skeleton.get_bone_global_rest(bone).glam() * skin.get_bind_pose(index).glam();
        (space * rest, part_of(&skeleton, bone, parts))
    };
    (0..skin.get_bind_count()).map(bind).collect()
}

/// How a mesh with no skin is held: by a `BoneAttachment3D` above it, or else by the body.
fn rigid_bind(instance: &Gd<MeshInstance3D>, parts: &PartList) -> Bind {
    let space = into_creature(&instance.clone().upcast());
    let attached = || {
        let mut line = std::iter::successors(instance.get_parent(), |node| node.get_parent());
        let attachment = line.find_map(|node| node.try_cast::<BoneAttachment3D>().ok())?;
        let skeleton = attachment.get_parent()?.try_cast::<Skeleton3D>().ok()?;
        let bone =
            Some(skeleton.find_bone(&attachment.get_bone_name())).filter(|&bone| bone >= 0)?;
        let rest =
            into_creature(&skeleton.clone().upcast()) * skeleton.get_bone_global_rest(bone).glam();
        let below = invert(&into_creature(&attachment.upcast()))? * space;
        Some((rest * below, part_of(&skeleton, bone, parts)))
    };
    attached().unwrap_or((space, 0))
}
