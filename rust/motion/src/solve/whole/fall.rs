//! Between a pose and a ragdoll: its joints, how it is shown, and how it lies.

use super::chain::Hinge;
use super::footing::{Footing, Held};
use super::move_body;
use crate::base::math::{arc, facing, ramp, rotation_by, turn_between};
use crate::rig::Articulation;
use crate::rig::articulation::{MAX_LINKS, Role};
use crate::{Bones, Pose};
use arrayvec::ArrayVec;
use glam::{Mat3, Quat, Vec3};

/// The share of its range that a slack joint uses, and the radians that it has beyond the pose it starts in.
const SLACK: (f32, f32) = (0.8, 0.1);
/// A hinge stops this many radians short of straight.
const UNLOCKED: f32 = 0.05;
/// Where a curled leg's tip goes from its hip: outward and down, in its own length.
const CURLED: (f32, f32) = (-0.04, 0.22);

/// How a squat moves the hips, in their standing height, and the radians that the trunk leans forward.
const SQUAT: (Vec3, f32) = (Vec3::new(0.0, -0.55, 0.14), 0.7);
/// The heights of the hips, in their standing height, between which a pose counts more and more as standing.
const STANDING: (f32, f32) = (0.6, 0.9);

/// A joint between two bodies, as they are posed. Its range always holds that pose.
#[derive(Clone, Copy, Debug)]
pub enum Socket {
    /// Both frames have +X along the link. The parent's is in the middle of the cone.
    Ball { parent: Pose, child: Pose, swing: f32, twist: f32 },
    /// It turns about the frame's +Z, by these radians from where it is.
    Hinge { frame: Pose, range: (f32, f32) },
}

impl Socket {
    /// The same in another space.
    pub fn placed(self, place: impl Fn(Pose) -> Pose) -> Self {
        match self {
            Self::Ball { parent, child, swing, twist } => {
                Self::Ball { parent: place(parent), child: place(child), swing, twist }
            }
            Self::Hinge { frame, range } => Self::Hinge { frame: place(frame), range },
        }
    }

    /// The joint of a link that has a parent.
    pub fn of(body: &Articulation, link: usize, bones: &impl Bones) -> Option<Self> {
        let link = &body.links[link];
        let above = &body.links[link.parent?];
        let [outer, inner] = [above, link].map(|it| it.movement(bones).rotation);
        let (along, position) = ((inner * link.along).normalize(), bones.pose(link.bone).position);
        let frame = |x: Vec3, z: Vec3| {
            let rotation = Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z)).normalize();
            Pose { rotation, position }
        };
        if link.role == Role::Hinge {
            let upper = (outer * above.along).normalize();
            let Hinge { axis, angle, room, .. } = Hinge::new(link, position, outer, [upper, along]);
            let range = ((UNLOCKED - angle).min(0.0), (room - SLACK.1).max(0.0));
            return Some(Self::Hinge { frame: frame(upper, axis), range });
        }
        let middle = (outer * rotation_by(link.joint.middle) * link.along).normalize();
        let child = frame(along, along.any_orthonormal_vector());
        let parent = Pose { rotation: (arc(along, middle) * child.rotation).normalize(), position };
        let swing =
            (SLACK.0 * link.joint.limit).max(turn_between(middle, along).length() + SLACK.1);
        Some(Self::Ball { parent, child, swing, twist: link.joint.twist })
    }
}

/// Turns each link a `share` of the way to where `fallen` has its bone. Only the first is moved, so
/// nothing stretches. A link that is `None` there goes along with its parent.
pub fn show(body: &Articulation, fallen: &[Option<Pose>], share: f32, bones: &mut impl Bones) {
    let posed: ArrayVec<Pose, MAX_LINKS> = body.bones().map(|bone| bones.pose(bone)).collect();
    for (index, link) in body.links.iter().enumerate() {
        let Some(own) = fallen[index] else { continue };
        let above = body.ancestry(index).skip(1).find(|&above| fallen[above].is_some());
        let Some(parent) = above.or(link.parent) else {
            // About the hips, since the first bone may be far from the body.
            let hips = link.rest.local_point(body.pivot);
            let pivots = [posed[index], own].map(|pose| pose.point(hips));
            let rotation = posed[index].rotation.slerp(own.rotation, share);
            let position = pivots[0].lerp(pivots[1], share) - rotation * hips;
            move_body(body, &(Pose { rotation, position } * posed[index].inverse()), bones);
            continue;
        };
        let from = posed[parent].rotation.conjugate() * posed[index].rotation;
        let to = fallen[parent].unwrap_or(posed[parent]).rotation.conjugate() * own.rotation;
        let wanted = bones.pose(body.links[parent].bone).rotation * from.slerp(to, share);
        bones.turn(link.bone, (wanted * bones.pose(link.bone).rotation.conjugate()).normalize());
    }
}

/// Does what [`show`] does with the share `down`, for a person who gets up by way of a squat, and is a
/// share `low` of the way into that. A pose that is low already, as in a clip of getting up, gets none.
pub fn rise(
    body: &Articulation,
    fallen: &[Option<Pose>],
    (down, low): (f32, f32),
    bones: &mut impl Bones,
) {
    let hips = body.links[0].movement(bones).point(body.pivot);
    let [height, standing] = [hips, body.pivot].map(|it| body.stance.local_point(it).y);
    let upright = ramp(STANDING.0, STANDING.1, height / standing);
    let has = |leg: usize| body.chains[leg].segments.iter().all(|&it| fallen[it].is_some());
    let (footing, axes, low) =
        (Footing::read(body, has, bones), body.stance.rotation, low * upright);
    let lean = Pose::about(hips, rotation_by(axes * Vec3::NEG_X * (SQUAT.1 * low)));
    let lowered = axes * SQUAT.0 * (standing * low);
    move_body(body, &Pose { position: lean.position + lowered, ..lean }, bones);
    footing.restore(body, bones);
    show(body, fallen, down, bones);

    // The hips stay down until the feet have been drawn in along the ground.
    let Some(first) = fallen[0] else { return };
    let (up, risen) = (body.stance.up(), 1.0 - down);
    let climb = (hips + lowered - first.point(body.links[0].rest.local_point(body.pivot))).dot(up);
    let lag = upright * climb * (risen - risen.powi(4));
    move_body(body, &Pose { position: -up * lag, ..Pose::IDENTITY }, bones);
    for stood in &footing.limbs {
        let Some(lay) = body.chains[stood.chain].end.and_then(|end| fallen[end]) else { continue };
        let leg = Held::read(body, stood.chain, bones);
        let target = leg.target.lerp(stood.target.lerp(lay.position, down), upright);
        let rotation = leg.rotation.zip(stood.rotation);
        let rotation =
            rotation.map(|(now, flat)| now.slerp(flat.slerp(lay.rotation, down), upright));
        Held { target, rotation, ..leg }.restore(body, bones);
    }
}

/// Lifts the body by a `share` of how far it is under the plane through `floor`.
pub fn keep_above(body: &Articulation, floor: &Pose, share: f32, bones: &mut impl Bones) {
    let up = floor.up();
    let depths = body.links.iter().map(|link| {
        let movement = link.movement(bones);
        let middle = movement.point(link.shape.frame.position) - floor.position;
        link.shape.extent(movement.rotation.conjugate() * up) - middle.dot(up)
    });
    let lift = depths.fold(0.0, f32::max) * share;
    move_body(body, &Pose { position: up * lift, ..Pose::IDENTITY }, bones);
}

/// Draws the legs in under the body, as a dead spider's are, by a share of the way.
pub fn curl(body: &Articulation, share: f32, bones: &mut impl Bones) {
    let down = body.links[0].movement(bones).rotation * -body.stance.up();
    for (index, _) in body.legs() {
        let leg = Held::read(body, index, bones);
        let outward = (leg.target - leg.span.root).reject_from_normalized(down).normalize_or_zero();
        let curled = leg.span.root + (outward * CURLED.0 + down * CURLED.1) * leg.span.longest;
        // The way there is an arc about the hip, so that the tip never passes through that.
        let (from, to) = (leg.target - leg.span.root, curled - leg.span.root);
        let swing = turn_between(from.normalize_or(down), to.normalize_or(down)) * share;
        let length = from.length() + (to.length() - from.length()) * share;
        let target = leg.span.root + rotation_by(swing) * from.normalize_or(down) * length;
        Held { target, rotation: None, ..leg }.restore(body, bones);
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
    /// `turn` takes the first link from rest, in the skeleton's space, to the space that `up` is in.
    pub fn of(body: &Articulation, turn: Quat, up: Vec3) -> Self {
        let [forward, top] = [Vec3::NEG_Z, Vec3::Y].map(|axis| turn * body.stance.rotation * axis);
        let is_face_up = if body.is_erect { forward.dot(up) > 0.0 } else { top.dot(up) < 0.0 };
        let along = if is_face_up { -top } else { top };
        let way =
            if body.is_erect { along + forward * top.dot(up).max(0.0) * 4.0 } else { forward };
        Self { is_face_up, heading: facing(way, up) }
    }
}
