//! Which part of a creature moves each bone of its meshes.
//!
//! Part 0 is the trunk. The legs' segments follow in order, and then the bones that are posed. Every
//! other bone goes with the nearest part above it.

use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert};
use crate::bridge::rig_resource::StandingPose;
use crate::bridge::skeleton::ancestry;
use crate::creature::{MeasuredWalker, into_creature};
use glam::{Affine3A, Mat3A, Vec3, Vec3A};
use godot::classes::mesh::ArrayType;
use godot::classes::{BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::obj::IndexEnum;
use godot::prelude::*;
use skitter_motion::Transform;
use std::ops::Range;

/// The number of the trunk's part.
pub(super) const TRUNK: usize = 0;

/// A vertex's four heaviest parts, heaviest first, as the shader reads them. Each number is a part
/// plus half its weight, so that a weight of 1 stays in the fraction.
pub(super) type PackedWeights = [f32; 4];

/// What one bone index of a mesh stands for.
#[derive(Clone, Copy)]
pub(super) struct PartBind {
    /// From the mesh's space to the creature's, at rest.
    pub rest: Affine3A,
    /// The part that moves it from there.
    pub part: usize,
}

/// A bone that is a part, or a loose bone that such a bone carries.
struct PartBone {
    skeleton: InstanceId,
    bone: i32,
    part: usize,
}

/// Binds meshes to parts.
///
/// It keeps legs in the pose that they were skinned in, which need not be the rest pose. Only in
/// that pose do two segments agree on the position of a vertex between them.
pub(super) struct PartBinder {
    bones: Vec<PartBone>,
    /// For each part, the transform from the pose that it was skinned in to its rest pose.
    pub to_rest: Vec<Transform>,
    /// The parts of a body that bends, which count as its trunk.
    pub body_parts: Range<usize>,
}

impl PartBinder {
    /// `posed` are the bones of the parts that come after the legs' segments.
    pub fn new(instances: &[Gd<MeshInstance3D>], survey: &MeasuredWalker, posed: &[usize]) -> Self {
        let mut bones = Vec::new();
        for leg in &survey.legs {
            add_parts(&mut bones, leg.skeleton, &leg.bones);
        }
        let first_posed = 1 + bones.len();
        if let Some(skeleton) = survey.posed_skeleton {
            add_parts(&mut bones, skeleton, posed);
        }
        let part_count = 1 + bones.len();
        for loose in &survey.loose {
            if let Some(part) = own_part(loose.skeleton, loose.carrier as i32, &bones) {
                bones.push(PartBone { skeleton: loose.skeleton, bone: loose.bone as i32, part });
            }
        }
        let body_bone_count = survey.build.body().map_or(0, |body| body.bones().count());
        Self {
            to_rest: transforms_to_rest(instances, &bones, part_count),
            body_parts: first_posed..first_posed + body_bone_count,
            bones,
        }
    }

    /// A bind for each bone index of a mesh. It has none unless it is skinned.
    pub fn skin_binds(&self, instance: &Gd<MeshInstance3D>) -> Vec<PartBind> {
        skin_binds(instance, &self.bones)
    }

    /// The bind of vertices that have no bones: to a `BoneAttachment3D` above the mesh, or else to
    /// the trunk.
    pub fn rigid_bind(&self, instance: &Gd<MeshInstance3D>) -> PartBind {
        let space = into_creature(&instance.clone().upcast());
        attachment_bind(instance, space, &self.bones)
            .unwrap_or(PartBind { rest: space, part: TRUNK })
    }

    /// The inverse of what skinning with these weights does in the rest pose.
    pub fn undo_rest(&self, weights: PackedWeights) -> Affine3A {
        let mut blend = Affine3A::ZERO;
        for packed in weights {
            let to_rest = self.to_rest[packed as usize];
            let weight = 2.0 * packed.fract();
            blend.matrix3 += Mat3A::from_quat(to_rest.rotation) * weight;
            blend.translation += Vec3A::from(to_rest.position) * weight;
        }
        invert(&blend).unwrap_or_default()
    }
}

/// Gives each of `new_bones` the next part.
fn add_parts(bones: &mut Vec<PartBone>, skeleton: InstanceId, new_bones: &[usize]) {
    for &bone in new_bones {
        bones.push(PartBone { skeleton, bone: bone as i32, part: 1 + bones.len() });
    }
}

/// Each part's transform to its rest pose, going by the first skinned mesh that has that part.
///
/// A part goes by its bind with the most skin. Exporters write anything for a bone that has none.
fn transforms_to_rest(
    instances: &[Gd<MeshInstance3D>],
    bones: &[PartBone],
    part_count: usize,
) -> Vec<Transform> {
    let mut to_rest: Vec<Option<Transform>> = vec![None; part_count];

    for instance in instances {
        let binds = skin_binds(instance, bones);
        let weights = total_weights(instance, binds.len());
        let mut used: Vec<usize> = (0..binds.len()).filter(|&bind| weights[bind] > 0.0).collect();
        // A skin lists parents first, so this is the nearest to the first leg.
        let trunk = used.iter().take_while(|&&bind| binds[bind].part == TRUNK).last();
        let from_trunk = trunk.or(used.first()).and_then(|&bind| invert(&binds[bind].rest));
        let Some(from_trunk) = from_trunk else { continue };
        used.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
        for PartBind { rest, part } in used.into_iter().map(|bind| binds[bind]) {
            if part != TRUNK && to_rest[part].is_none() {
                let joint = joint_of(part, bones);
                to_rest[part] = joint.and_then(|joint| rigid_about(rest * from_trunk, joint));
            }
        }
    }
    to_rest.into_iter().map(Option::unwrap_or_default).collect()
}

/// For each bind of a mesh, the sum of its weights over all vertices.
fn total_weights(instance: &Gd<MeshInstance3D>, bind_count: usize) -> Vec<f32> {
    let mut totals = vec![0.0; bind_count];
    let Some(mesh) = instance.get_mesh().filter(|_| bind_count > 0) else { return totals };
    for surface in 0..mesh.get_surface_count() {
        let arrays = mesh.surface_get_arrays(surface);
        let binds: Vec<i32> = read(&arrays, ArrayType::BONES);
        for (bind, weight) in binds.into_iter().zip(read::<f32>(&arrays, ArrayType::WEIGHTS)) {
            if let Some(total) = totals.get_mut(bind as usize) {
                *total += weight;
            }
        }
    }
    totals
}

/// One of a surface's arrays. It is empty if the surface has none.
pub(super) fn read<T: godot::meta::PackedElement>(arrays: &VarArray, slot: ArrayType) -> Vec<T> {
    let packed = arrays.get(slot.to_index()).and_then(|it| it.try_to::<PackedArray<T>>().ok());
    packed.map(|packed| packed.to_vec()).unwrap_or_default()
}

/// Where a part's own bone starts at rest, in the creature's space.
fn joint_of(part: usize, bones: &[PartBone]) -> Option<Vec3> {
    let own = bones.iter().find(|bone| bone.part == part)?;
    let skeleton = Gd::<Skeleton3D>::try_from_instance_id(own.skeleton).ok()?;
    let joint = Vec3::from(StandingPose::of(&skeleton).bone(own.bone as usize).translation);
    Some(into_creature(&skeleton.upcast()).transform_point3(joint))
}

/// `movement` without its scale. It is exact at the `joint`, where parts share their skin.
fn rigid_about(movement: Affine3A, joint: Vec3) -> Option<Transform> {
    let rotation = Placement::of(movement.engine())?.pose.rotation;
    let skinned_joint = invert(&movement)?.transform_point3(joint);
    Some(Transform { rotation, position: joint - rotation * skinned_joint })
}

/// The part of a bone that is listed itself.
fn own_part(skeleton: InstanceId, bone: i32, bones: &[PartBone]) -> Option<usize> {
    let listed = bones.iter().find(|listed| listed.skeleton == skeleton && listed.bone == bone)?;
    Some(listed.part)
}

/// The part that moves a bone: its own, or that of the nearest bone above it that has one.
fn part_of(skeleton: &Gd<Skeleton3D>, bone: i32, bones: &[PartBone]) -> usize {
    let id = skeleton.instance_id();
    ancestry(skeleton, bone).find_map(|bone| own_part(id, bone, bones)).unwrap_or(TRUNK)
}

fn skin_binds(instance: &Gd<MeshInstance3D>, bones: &[PartBone]) -> Vec<PartBind> {
    let path = instance.get_skeleton_path();
    if path.is_absolute() {
        return Vec::new();
    }
    let Some(skeleton) = instance.try_get_node_as::<Skeleton3D>(&path) else { return Vec::new() };
    let space = into_creature(&instance.clone().upcast());
    let all_bones = 0..skeleton.get_bone_count();
    let Some(skin) = instance.get_skin() else {
        let bind = |bone| PartBind { rest: space, part: part_of(&skeleton, bone, bones) };
        return all_bones.map(bind).collect();
    };
    let standing = StandingPose::of(&skeleton);
    let bind = |index: i32| {
        let name = GString::from(&skin.get_bind_name(index));
        let bone =
            if name.is_empty() { skin.get_bind_bone(index) } else { skeleton.find_bone(&name) };
        if !all_bones.contains(&bone) {
            return PartBind { rest: space, part: TRUNK };
        }
        let rest = standing.bone(bone as usize) * skin.get_bind_pose(index).glam();
        PartBind { rest: space * rest, part: part_of(&skeleton, bone, bones) }
    };
    (0..skin.get_bind_count()).map(bind).collect()
}

/// The bind of a mesh under a `BoneAttachment3D`. `space` takes the mesh to the creature's space.
fn attachment_bind(
    instance: &Gd<MeshInstance3D>,
    space: Affine3A,
    bones: &[PartBone],
) -> Option<PartBind> {
    let mut ancestors = std::iter::successors(instance.get_parent(), |node| node.get_parent());
    let attachment = ancestors.find_map(|node| node.try_cast::<BoneAttachment3D>().ok())?;
    let skeleton = attachment.get_parent()?.try_cast::<Skeleton3D>().ok()?;
    let bone = skeleton.find_bone(&attachment.get_bone_name());
    if bone < 0 {
        return None;
    }
    let bone_rest =
        into_creature(&skeleton.clone().upcast()) * StandingPose::of(&skeleton).bone(bone as usize);
    let into_attachment = invert(&into_creature(&attachment.upcast()))? * space;
    Some(PartBind { rest: bone_rest * into_attachment, part: part_of(&skeleton, bone, bones) })
}
