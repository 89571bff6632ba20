//! Takes a body that lies on the ground back to its animated pose, in touch with the ground all the way.
//!
//! A person draws the feet in, pushes off with the hands and stands up from a squat. An animal rises.

use super::bracing::{axes_of, mirror_of, point_elbow};
use super::fall::{blend_to_ragdoll, rise, uprightness};
use super::ground_patch::GroundPatch;
use super::pinned_feet::{PinnedFeet, PinnedLimb};
use super::root::translate_body;
use crate::base::math::{ramp, rotation_by, scaled_axis_between, scaled_axis_of, smoothstep};
use crate::pose::PooledPose;
use crate::rig::Articulation;
use crate::rig::articulation::MAX_LINKS;
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

/// Times are fractions of the whole.
struct Tuning {
    /// A person has gathered into a squat by this time.
    gathered: f32,
    /// Standing up starts at this time. The two overlap, so that there is no pause.
    standing_from: f32,
    /// The ground and the limits on speed let go from this time.
    release_from: f32,
    /// The hands have found the ground by this time.
    hands_down: f32,
    /// They start to leave it at this time.
    hands_leaving: f32,
    /// They are back with the animation by this time.
    hands_free: f32,
    /// How far outside its shoulder a hand pushes, as a fraction of its arm's length.
    hand_spread: f32,
    /// The direction of the right elbow meanwhile, in the chest's axes.
    elbow: Vec3,
    /// The fastest that a joint of an arm rotates, in radians over the whole time.
    arm_speed: f32,
    /// The same for a leg.
    leg_speed: f32,
    /// Those speeds grow from 0 until this time.
    full_speed_from: f32,
    /// How far round the body the ground is sampled, as a multiple of how far its joints are spread.
    ground_extent: f32,
}

const TUNING: Tuning = Tuning {
    gathered: 0.62,
    standing_from: 0.45,
    release_from: 0.8,
    hands_down: 0.3,
    hands_leaving: 0.45,
    hands_free: 0.85,
    hand_spread: 0.25,
    elbow: Vec3::new(0.6, -0.3, 0.75),
    arm_speed: 7.0,
    leg_speed: 12.0,
    full_speed_from: 0.12,
    ground_extent: 1.15,
};

/// One body's way up from the ground.
#[derive(Clone, Debug)]
pub struct GettingUp {
    ground: GroundPatch,
    /// How far over the ground the body seemed to lie, once that is known. The ground is only sampled,
    /// and correcting that error would be a jump.
    lying_clearance: Option<f32>,
    /// One for each link.
    joints: Vec<SteadiedJoint>,
}

/// A joint as it was last posed.
#[derive(Clone, Copy, Debug, Default)]
struct SteadiedJoint {
    /// From its animated local rotation.
    offset: Quat,
    progress: f32,
}

impl GettingUp {
    /// `floor` is on the ground under the hips, with +Y up. `fallen` has each link's bone as it lies.
    /// `cast` gives the first point of the level between two others.
    pub fn begin(
        body: &Articulation,
        fallen: &[Option<Transform>],
        floor: Transform,
        cast: impl FnMut(Vec3, Vec3) -> Option<Vec3>,
    ) -> Self {
        let distances = fallen.iter().flatten().map(|bone| bone.position.distance(floor.position));
        let extent = TUNING.ground_extent * distances.fold(body.size, f32::max);
        Self {
            ground: GroundPatch::sample(body, floor, extent, cast),
            lying_clearance: None,
            joints: vec![SteadiedJoint::default(); body.links.len()],
        }
    }

    /// How much of the fallen pose is left when `progress` has gone from 0 to 1.
    pub fn fallen_weight(body: &Articulation, progress: f32) -> f32 {
        smoothstep(if body.is_erect { TUNING.gathered } else { 1.0 }, 0.0, progress)
    }

    /// Turns the animated `pose` into the one that the body has on its way there.
    pub fn pose(
        &mut self,
        body: &Articulation,
        fallen: &[Option<Transform>],
        progress: f32,
        pose: &mut Pose,
    ) {
        let fallen_weight = Self::fallen_weight(body, progress);
        let upright = uprightness(body, pose);
        let animated: ArrayVec<Quat, MAX_LINKS> =
            body.bones().map(|bone| pose.local(bone).rotation).collect();
        let lying_clearance = match self.lying_clearance {
            Some(known) => known,
            None => self.note_lying(body, fallen, pose),
        };
        let standing_clearance = self.ground.clearance(body, pose);
        if body.is_erect {
            rise(
                body,
                fallen,
                fallen_weight,
                smoothstep(1.0, TUNING.standing_from, progress),
                pose,
            );
        } else {
            blend_to_ragdoll(body, fallen, fallen_weight, pose);
        }
        let ground = &self.ground;
        let clearance = ground.clearance(body, pose);
        // Only the feet of a standing body may seem to be in a stair, so that counts late.
        let wanted =
            lying_clearance * fallen_weight + standing_clearance * (1.0 - fallen_weight).powi(3);
        let hold = smoothstep(1.0, TUNING.release_from, progress);
        let lift = (wanted - clearance) * hold;
        let feet = PinnedFeet::read(body, |_| body.is_erect, pose);
        translate_body(body, ground.up() * lift, pose);
        for mut leg in feet.legs {
            // Hips that meet a stair in the squat must not take the feet off the ground.
            let foot =
                body.chains[leg.chain].end.map(|end| ground.clearance_of_link(body, end, pose));
            let room = foot.map_or(0.0, |clearance| (clearance - wanted.min(0.0)).max(0.0));
            let drop = lift.max(0.0) * (1.0 - fallen_weight).powi(2);
            leg.target += ground.up() * (lift - drop.min(room));
            leg.restore(body, pose);
        }
        if body.is_erect {
            let pushing = smoothstep(0.0, TUNING.hands_down, progress)
                * smoothstep(TUNING.hands_free, TUNING.hands_leaving, progress);
            for (index, _) in body.chains.iter().enumerate().filter(|(_, chain)| !chain.is_leg) {
                self.plant_hand(body, index, pushing * upright, pose);
            }
            self.steady_limbs(body, &animated, progress, pose);
        }
    }

    /// Starts from the pose in which the body was last shown, and returns that one's clearance.
    fn note_lying(
        &mut self,
        body: &Articulation,
        fallen: &[Option<Transform>],
        animated: &Pose,
    ) -> f32 {
        let mut lying = PooledPose::copy_of(animated);
        blend_to_ragdoll(body, fallen, 1.0, &mut lying);
        for (joint, bone) in self.joints.iter_mut().zip(body.bones()) {
            joint.offset = animated.local(bone).rotation.conjugate() * lying.local(bone).rotation;
        }
        *self.lying_clearance.insert(self.ground.clearance(body, &lying))
    }

    /// Limits how fast the joints of the limbs depart from their `animated` local rotations.
    /// A body can lie any way, and IK from some poses would flip a knee or an elbow.
    fn steady_limbs(
        &mut self,
        body: &Articulation,
        animated: &[Quat],
        progress: f32,
        pose: &mut Pose,
    ) {
        let start = ramp(0.0, TUNING.full_speed_from, progress);
        let release = smoothstep(TUNING.release_from, 1.0, progress);
        for (index, link) in body.links.iter().enumerate() {
            let Some(chain) = link.chain else { continue };
            let speed =
                start * if body.chains[chain].is_leg { TUNING.leg_speed } else { TUNING.arm_speed };
            let wanted = animated[index].conjugate() * pose.local(link.bone).rotation;
            let joint = &mut self.joints[index];
            let change = scaled_axis_of(wanted * joint.offset.conjugate());
            let change = change.clamp_length_max(speed * (progress - joint.progress).max(0.0));
            joint.offset = (rotation_by(change) * joint.offset).normalize();
            joint.progress = progress;
            pose.set_local_rotation(
                link.bone,
                animated[index] * joint.offset.slerp(wanted, release),
            );
        }
    }

    /// Takes a hand `weight` of the way to lying flat on the ground beside its shoulder.
    fn plant_hand(&self, body: &Articulation, index: usize, weight: f32, pose: &mut Pose) {
        let chain = &body.chains[index];
        let up = self.ground.up();
        let mut arm = PinnedLimb::read(body, index, pose);
        let axes = axes_of(body, chain.mount, pose);
        let mirror = mirror_of(body, chain);
        let outward = (axes * Vec3::X * mirror.x).reject_from_normalized(up);
        let beside = arm.measured.root + outward * (TUNING.hand_spread * arm.measured.max_length);
        let thickness = body.links[chain.segments[chain.segments.len() - 1]].shape.half.x;
        let level = (outward + axes * Vec3::Y).reject_from_normalized(up).normalize_or_zero();
        let hand_length = chain.end.map_or(0.0, |end| 2.0 * body.links[end].shape.half.y);
        let height =
            self.ground.height_of(beside).min(self.ground.height_of(beside + level * hand_length));
        let on_ground = beside - up * (height - thickness);
        // Under a shoulder that is on the ground there is no room, and the arm would whip round.
        let lacking = arm.measured.min_target_distance() - on_ground.distance(arm.measured.root);
        arm.target = arm.target.lerp(on_ground + outward * lacking.max(0.0), weight);
        arm.rotation = None;
        arm.restore(body, pose);
        point_elbow(body, index, axes * (TUNING.elbow * mirror), weight, pose);

        let Some(hand) = chain.end.map(|end| &body.links[end]) else { return };
        let fingers = hand.movement(pose).rotation * hand.along;
        let room = (self.ground.height_of(body.tip(chain, pose)) - thickness) / hand_length;
        let flatten = scaled_axis_between(fingers, level.normalize_or(fingers))
            * (1.0 - room).clamp(0.0, 1.0);
        pose.rotate(hand.bone, rotation_by(flatten * weight));
    }
}
