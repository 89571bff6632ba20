//! The poses that a model may stand in.
//!
//! A file's rest pose is often whatever frame was showing when it was exported: in mid-stride, pecking
//! or in flight. The pose in which the mesh was bound to its bones is nearly always the neutral one, and
//! an idle clip usually stands. Each is put where the rest pose is, so that the model's clips still fit.

use super::clips;
use super::input::{Hints, SkinnedModel};
use super::measure::{extent, max_or_zero, mean, median, similarity};
use super::tree::BoneTree;
use crate::Transform;
use crate::base::scaled::ScaledTransform;
use glam::{Affine3A, Quat, Vec3, Vec4};

/// Lengths are in model sizes.
struct Tuning {
    /// What a reading pays for standing in the bind pose, and not at rest.
    bind_cost: f32,
    /// The same for a frame of a clip.
    clip_cost: f32,
    /// A pose whose joints are all this near to the rest pose's is that pose.
    min_difference: f32,
    /// Each axis of the mesh that is within this cosine of the rest pose's up is tried as the up.
    up_cosine: f32,
    /// A heading within this cosine of an axis snaps to it.
    snap_cosine: f32,
    /// A bind pose that would be moved by less than this stays where it is.
    min_shift: f32,
    /// The bind of a bone with no skin is believed if its length is within this ratio of that at rest.
    length_similarity: f32,
    /// An edge is torn if its length is not within this ratio of that at rest.
    edge_similarity: f32,
    /// A bind pose in which more of the seams are torn does not belong to this mesh.
    max_torn_fraction: f32,
}

const TUNING: Tuning = Tuning {
    bind_cost: 0.08,
    clip_cost: 0.3,
    min_difference: 0.015,
    up_cosine: 0.45,
    snap_cosine: 0.94,
    min_shift: 0.1,
    length_similarity: 0.9,
    edge_similarity: 0.4,
    max_torn_fraction: 0.15,
};

/// The model in another pose than its rest pose.
pub(super) struct OtherPose {
    pub model: SkinnedModel,
    /// What a reading of it pays.
    pub cost: f32,
}

/// Those that differ from the rest pose, which `rest` is in.
pub(super) fn others(rest: &BoneTree, hints: &Hints) -> Vec<OtherPose> {
    let differs = |pose: &Vec<Transform>| {
        let moves = rest.used().map(|bone| {
            let moved = |point: Vec3| pose[bone].point(rest.rest(bone).local_point(point));
            moved(rest.centre(bone)).distance(rest.centre(bone))
        });
        max_or_zero(moves) > TUNING.min_difference * rest.size
    };
    let mut poses = Vec::new();
    for pose in bind_poses(rest, hints).into_iter().filter(differs) {
        let model = rest.model.posed(&pose);
        if !is_torn(rest.model, &model) {
            poses.push(OtherPose { model, cost: TUNING.bind_cost });
        }
    }
    if let Some(frame) = clips::standing_frame(rest).filter(|frame| differs(frame)) {
        poses.push(OtherPose { model: rest.model.posed(frame), cost: TUNING.clip_cost });
    }
    poses
}

/// The bind pose, stood on each axis of the mesh that may be its up.
fn bind_poses(rest: &BoneTree, hints: &Hints) -> Vec<Vec<Transform>> {
    let Some(bound) = bound_bones(rest) else { return Vec::new() };
    let shown = clips::moving_frame(rest).filter(|_| hints.follows_clips);
    let target = |bone: usize| shown.map_or(rest.rest(bone), |frame| frame[bone]);
    let rotation = mean_rotation(rest, &bound, target);
    let up = rest.model.unit_ups()[0];
    let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let ups = axes.filter(|&axis| (rotation * axis).dot(up) > TUNING.up_cosine);
    ups.map(|axis| placed(rest, &bound, levelled(rotation, axis, up))).collect()
}

/// Each bone's bind, at the scale of the rest pose. Exporters write anything for bones with no skin.
fn bound_bones(rest: &BoneTree) -> Option<Vec<Option<Transform>>> {
    let bind = |bone: usize| rest.model.bind_pose.get(bone).copied().flatten();
    let volume = |affine: Affine3A| affine.matrix3.determinant();
    let scale_of = |bone| Some((volume(rest.affine(Some(bone))) / volume(bind(bone)?)).cbrt());
    let scale = median(rest.used().filter_map(scale_of));
    if !(rest.has_skin && scale.is_normal()) {
        return None;
    }
    // The binds of a model that was mirrored after it was skinned are reflections.
    let mirror = Affine3A::from_scale(Vec3::new(scale.signum(), 1.0, 1.0));
    let bind = |bone: usize| Some(mirror * bind(bone)?);
    let scale = scale.abs();
    let mut bound: Vec<Option<Transform>> = vec![None; rest.len()];
    for &bone in rest.order() {
        let Some(split) = bind(bone).and_then(|bind| ScaledTransform::from_affine(&bind)) else {
            continue;
        };
        let position = Vec3::from(split.position) * scale;
        let keeps_length = |parent: usize| {
            let length = rest.at(parent).distance(rest.at(bone));
            bound[parent].is_some_and(|above| {
                similarity(above.position.distance(position), length) > TUNING.length_similarity
            })
        };
        if rest.is_used(bone) || rest.parent(bone).is_some_and(keeps_length) {
            bound[bone] = Some(Transform { rotation: split.rotation, position });
        }
    }
    Some(bound)
}

/// The rotation from the bind pose to the `target`, averaged over the bones by their areas.
fn mean_rotation(
    rest: &BoneTree,
    bound: &[Option<Transform>],
    target: impl Fn(usize) -> Transform,
) -> Quat {
    let mut sum = Vec4::ZERO;
    for bone in rest.used() {
        let Some(bind) = bound[bone] else { continue };
        let rotation = Vec4::from(target(bone).rotation * bind.rotation.conjugate());
        sum += rotation * rest.surfaces[bone].area.copysign(sum.dot(rotation));
    }
    Quat::from_vec4(sum.normalize_or(Vec4::W))
}

/// The rotation near this one that takes `axis` exactly to `up`, and faces along an axis if it nearly does.
fn levelled(rotation: Quat, axis: Vec3, up: Vec3) -> Quat {
    let level = Quat::from_rotation_arc((rotation * axis).normalize(), up) * rotation;
    let heading = (level * axis.any_orthonormal_vector()).normalize();
    let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let mut near = axes.filter(|it| it.dot(heading) > TUNING.snap_cosine && it.dot(up) == 0.0);
    let snap = near.next().map_or(Quat::IDENTITY, |axis| Quat::from_rotation_arc(heading, axis));
    (snap * level).normalize()
}

/// The bind pose rotated, and put on the rest pose's ground. A bone with no bind goes with its parent.
fn placed(rest: &BoneTree, bound: &[Option<Transform>], rotation: Quat) -> Vec<Transform> {
    let turned = Transform { rotation, position: Vec3::ZERO };
    let bones = || rest.used().filter_map(|bone| Some((bone, turned * bound[bone]?)));
    let moved = |(bone, bind): (usize, Transform)| {
        rest.points(bone).map(move |point| bind.point(rest.rest(bone).local_point(point)))
    };
    let up = rest.model.unit_ups()[0];
    let rise = extent(rest.all_points(), up).low - extent(bones().flat_map(moved), up).low;
    let shift = mean(bones().map(|(bone, bind)| rest.at(bone) - bind.position));
    let aside = shift.reject_from_normalized(up);
    let is_in_place = aside.length() < TUNING.min_shift * rest.size;
    let position = up * rise + if is_in_place { Vec3::ZERO } else { aside };

    let mut pose: Vec<Transform> = (0..rest.len()).map(|bone| rest.rest(bone)).collect();
    for &bone in rest.order() {
        if let Some(bind) = bound[bone] {
            pose[bone] = Transform { rotation, position } * bind;
        } else if let Some(parent) = rest.carrier(bone) {
            pose[bone] = pose[parent] * rest.rest(parent).inverse() * rest.rest(bone);
        }
        pose[bone].rotation = pose[bone].rotation.normalize();
    }
    pose
}

fn is_torn(rest: &SkinnedModel, posed: &SkinnedModel) -> bool {
    let lengths = |model: &SkinnedModel| -> Vec<f32> {
        let seams = model.skin.seams(model.bones.len());
        seams.map(|[from, to]| from.position.distance(to.position)).collect()
    };
    let before = lengths(rest);
    let after = lengths(posed);
    let torn =
        before.iter().zip(&after).filter(|(a, b)| similarity(**a, **b) < TUNING.edge_similarity);
    torn.count() as f32 > TUNING.max_torn_fraction * before.len() as f32
}
