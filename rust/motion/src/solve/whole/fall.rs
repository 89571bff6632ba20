//! Blends between an animated pose and a ragdoll's, as a body falls and gets up.
//!
//! `fallen` has the pose of each link's bone in the ragdoll, or `None` for a link that is not limp.
//! Joints are blended by their local rotations and only the first link is moved, so nothing stretches.

use super::pinned_feet::{PinnedFeet, PinnedLimb};
use super::root::{move_body, translate_body};
use crate::base::math::{facing, lerp, ramp, rotation_by, scaled_axis_between};
use crate::rig::Articulation;
use crate::rig::articulation::MAX_LINKS;
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

struct Tuning {
    /// How far outward from its hip a curled leg's tip is, as a fraction of the leg's length.
    curl_outward: f32,
    /// How far below its hip it is, likewise.
    curl_down: f32,
    /// How a squat moves the hips, in the stance's axes, as a fraction of their standing height.
    squat_offset: Vec3,
    /// Radians that the trunk leans forward in a squat.
    squat_lean: f32,
    /// The hips rise by the blend's progress to this power, so that they lag behind the feet.
    hip_rise_exponent: i32,
    /// The progress by which the feet are led along the ground.
    feet_take_over: f32,
    /// The fraction of their standing height from which the hips start to count as upright.
    upright_from_height: f32,
    /// The fraction from which they count fully.
    fully_upright_height: f32,
    /// Seconds that a person whose legs are 1 m long takes to get up through a squat.
    person_rising_time: f32,
    /// The same for an animal.
    animal_rising_time: f32,
    /// The same for a body that only has to blend: one with a limp limb, or one that a clip gets up.
    blending_time: f32,
    /// How strongly a person who sits or kneels gets up toward where the chest faces, compared with
    /// along the spine.
    chest_heading_weight: f32,
}

const TUNING: Tuning = Tuning {
    curl_outward: -0.04,
    curl_down: 0.22,
    squat_offset: Vec3::new(0.0, -0.55, 0.14),
    squat_lean: 0.7,
    hip_rise_exponent: 4,
    feet_take_over: 0.1,
    upright_from_height: 0.6,
    fully_upright_height: 0.9,
    person_rising_time: 1.6,
    animal_rising_time: 1.2,
    blending_time: 0.5,
    chest_heading_weight: 4.0,
};

/// Blends the pose toward `fallen` by `weight`. A link that is `None` there follows its parent.
pub fn blend_to_ragdoll(
    body: &Articulation,
    fallen: &[Option<Transform>],
    weight: f32,
    pose: &mut Pose,
) {
    let posed: ArrayVec<Transform, MAX_LINKS> =
        body.bones().map(|bone| pose.transform(bone)).collect();
    for (index, link) in body.links.iter().enumerate() {
        let Some(fallen_pose) = fallen[index] else { continue };
        let limp_ancestor = body.ancestry(index).skip(1).find(|&above| fallen[above].is_some());
        let Some(parent) = limp_ancestor.or(link.parent) else {
            // The blend is about the hips, since the first bone may be far from the body.
            let hips = link.rest.local_point(body.pivot);
            let blended = blend_about(hips, &posed[index], &fallen_pose, weight);
            move_body(body, &(blended * posed[index].inverse()), pose);
            continue;
        };
        let fallen_parent = fallen[parent].unwrap_or(posed[parent]);
        let from = posed[parent].rotation.conjugate() * posed[index].rotation;
        let to = fallen_parent.rotation.conjugate() * fallen_pose.rotation;
        let wanted = pose.transform(body.links[parent].bone).rotation * from.slerp(to, weight);
        pose.rotate(
            link.bone,
            (wanted * pose.transform(link.bone).rotation.conjugate()).normalize(),
        );
    }
}

/// Blends two transforms so that the local point `pivot` moves in a straight line.
fn blend_about(pivot: Vec3, from: &Transform, to: &Transform, weight: f32) -> Transform {
    let rotation = from.rotation.slerp(to.rotation, weight);
    let position = from.point(pivot).lerp(to.point(pivot), weight) - rotation * pivot;
    Transform { rotation, position }
}

/// Does what [`blend_to_ragdoll`] does with `fallen_weight`, for a person who gets up through a
/// squat. `squat_weight` is how deep that is. A pose that is low already, as in a clip of getting up,
/// gets no squat.
pub(super) fn rise(
    body: &Articulation,
    fallen: &[Option<Transform>],
    fallen_weight: f32,
    squat_weight: f32,
    pose: &mut Pose,
) {
    let hips = hips_position(body, pose);
    let upright = uprightness(body, pose);
    let is_limp = |leg: usize| body.chains[leg].segments.iter().all(|&it| fallen[it].is_some());
    let pinned_feet = PinnedFeet::read(body, is_limp, pose);

    let depth = squat_weight * upright;
    let axes = body.stance.rotation;
    let lean = axes * Vec3::NEG_X * (TUNING.squat_lean * depth);
    let standing = pose.transform(body.links[0].bone).rotation;
    let squat_offset = axes * TUNING.squat_offset * (standing_hip_height(body) * depth);
    let mut squat = Transform::about(hips, rotation_by(lean));
    squat.position += squat_offset;
    move_body(body, &squat, pose);
    pinned_feet.restore(body, pose);
    blend_to_ragdoll(body, fallen, fallen_weight, pose);

    // The trunk goes by way of upright. From head down on a slope, the shortest way is a somersault.
    let Some(fallen_root) = fallen[0] else { return };
    let wanted = rotation_by(lean * (1.0 - fallen_weight))
        * standing.slerp(fallen_root.rotation, fallen_weight);
    let correction = wanted * pose.transform(body.links[0].bone).rotation.conjugate();
    move_body(body, &Transform::about(hips_position(body, pose), correction.normalize()), pose);

    // The hips stay down until the feet have been drawn in along the ground.
    let fallen_hips = fallen_root.point(body.links[0].rest.local_point(body.pivot));
    let up = body.stance.up();
    let climb = (hips + squat_offset - fallen_hips).dot(up);
    let progress = 1.0 - fallen_weight;
    let lag = upright * climb * (progress - progress.powi(TUNING.hip_rise_exponent));
    translate_body(body, -up * lag, pose);

    // A ragdoll's joints stretch, so its feet are not quite where they are shown.
    let upright = upright * ramp(0.0, TUNING.feet_take_over, progress);
    for standing in &pinned_feet.legs {
        let foot = body.chains[standing.chain].end;
        let Some(fallen_foot) = foot.and_then(|foot| fallen[foot]) else { continue };
        let mut leg = PinnedLimb::read(body, standing.chain, pose);
        let on_ground = standing.target.lerp(fallen_foot.position, fallen_weight);
        leg.target = leg.target.lerp(on_ground, upright);
        if let Some(current) = leg.rotation
            && let Some(flat) = standing.rotation
        {
            let on_ground = flat.slerp(fallen_foot.rotation, fallen_weight);
            leg.rotation = Some(current.slerp(on_ground, upright));
        }
        leg.restore(body, pose);
    }
}

fn hips_position(body: &Articulation, pose: &Pose) -> Vec3 {
    body.links[0].movement(pose).point(body.pivot)
}

fn standing_hip_height(body: &Articulation) -> f32 {
    body.stance.local_point(body.pivot).y
}

/// 1 for a pose that stands, and 0 for one whose hips are low.
pub(super) fn uprightness(body: &Articulation, pose: &Pose) -> f32 {
    let height = body.stance.local_point(hips_position(body, pose)).y;
    let fraction = height / standing_hip_height(body).max(1e-9);
    ramp(TUNING.upright_from_height, TUNING.fully_upright_height, fraction)
}

/// The seconds in which a recovery to `pose` looks right. `scale` is the metres in one of
/// the skeleton's units, and `is_lying` says that the whole body is on the ground.
pub fn rising_time(body: &Articulation, scale: f32, is_lying: bool, pose: &Pose) -> f32 {
    let at_one_metre = if !is_lying {
        TUNING.blending_time
    } else if body.is_erect {
        lerp(TUNING.blending_time, TUNING.person_rising_time, uprightness(body, pose))
    } else {
        TUNING.animal_rising_time
    };
    // Under gravity, times go with the square root of size.
    at_one_metre * (body.size * scale).sqrt()
}

/// Draws the legs in under the body by `weight`, as a dead spider's are.
pub fn curl(body: &Articulation, weight: f32, pose: &mut Pose) {
    let down = body.links[0].movement(pose).rotation * -body.stance.up();
    for (index, _) in body.legs() {
        let mut leg = PinnedLimb::read(body, index, pose);
        let hip = leg.measured.root;
        let from = leg.target - hip;
        let outward = from.reject_from_normalized(down).normalize_or_zero();
        let offset = outward * TUNING.curl_outward + down * TUNING.curl_down;
        let curled_tip = hip + offset * leg.measured.max_length;
        let to = curled_tip - hip;
        // The tip moves in an arc about the hip, so that it never passes through that.
        let direction = from.normalize_or(down);
        let swing = scaled_axis_between(direction, to.normalize_or(down)) * weight;
        let length = lerp(from.length(), to.length(), weight);
        leg.target = hip + rotation_by(swing) * direction * length;
        leg.rotation = None;
        leg.restore(body, pose);
    }
}

/// How a body has come to rest.
#[derive(Clone, Copy, Debug)]
pub struct Lying {
    /// Whether a person's chest, or an animal's belly, faces the sky.
    pub is_face_up: bool,
    /// The orientation to get up in. A person who is face up rises toward the feet.
    pub heading: Quat,
}

impl Lying {
    /// `rotation` takes the first link from rest, in the skeleton's space, to the space that `up` is in.
    pub fn of(body: &Articulation, rotation: Quat, up: Vec3) -> Self {
        let axes = rotation * body.stance.rotation;
        let forward = axes * Vec3::NEG_Z;
        let top = axes * Vec3::Y;
        if !body.is_erect {
            return Self { is_face_up: top.dot(up) < 0.0, heading: facing(forward, up) };
        }
        let is_face_up = forward.dot(up) > 0.0;
        let along_spine = if is_face_up { -top } else { top };
        let from_chest = forward * top.dot(up).max(0.0) * TUNING.chest_heading_weight;
        Self { is_face_up, heading: facing(along_spine + from_chest, up) }
    }
}
