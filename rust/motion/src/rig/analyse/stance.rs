//! Turns a rest pose into a stance: soles, knees, the body's height and a home for each foot.
//!
//! A rest pose is seldom one to walk in: its legs may be locked straight, lie flat, or be caught in
//! mid-stride. So the body is raised or lowered, and the feet are drawn in, until every leg has room
//! for a stride. L is the mean reach of the legs.

use super::anatomy::Anatomy;
use super::chain::{LimbChain, chain_length};
use super::input::{BodyPart, Hints};
use super::limbs::Limb;
use super::measure::{
    GroundPlane, extent, max_or_zero, mean, median, min_by_cost, mirror_x, similarity,
};
use super::tree::BoneTree;
use crate::Transform;
use crate::rig::{BodyBones, BodyType, Leg, MAX_SEGMENTS, Rig, STRAIGHT};
use glam::{Mat3, Quat, Vec3};
use std::sync::Arc;

struct StanceTuning {
    /// Legs are upright if the median one is within this cosine of vertical.
    upright_cosine: f32,
    /// The most of its reach that an upright leg spans as it stands.
    upright_extension: f32,
    /// The same for a sprawling leg.
    sprawling_extension: f32,
    /// The most of that span that is vertical. A sprawling leg needs the rest to clear the body.
    sprawling_vertical_fraction: f32,
    /// The legs lie flat at rest if the hips are lower than this, in L.
    flat_rest_height: f32,
    /// The height that the hips are then raised to, in L.
    flat_hip_height: f32,
    /// The height that any other low hips are raised to, in L.
    low_hip_height: f32,
    /// The hips are never lower than this, in L, however short one leg is.
    min_hip_height: f32,
    /// An upright leg's foot may always stay this far out from under its hip, in its reach.
    upright_spread: f32,
    /// The farthest that a sprawling leg's foot is from under its hip, in its reach.
    max_sprawling_spread: f32,
}

const STANCE: StanceTuning = StanceTuning {
    upright_cosine: 0.88,
    upright_extension: 0.89,
    sprawling_extension: 0.72,
    sprawling_vertical_fraction: 0.85,
    flat_rest_height: 0.12,
    flat_hip_height: 0.38,
    low_hip_height: 0.3,
    min_hip_height: 0.1,
    upright_spread: 0.1,
    max_sprawling_spread: 0.58,
};

/// Distances are fractions of the limb's length, unless they say otherwise.
struct FootTuning {
    /// A leg has a foot only if its hip is this far over its tip.
    min_hip_height: f32,
    /// An ankle is lower than this fraction of the hip's height.
    max_ankle_height: f32,
    /// Skin this near to the lowest is the sole.
    sole_thickness: f32,
    /// A sole with a smaller radius is only a point.
    min_sole_radius: f32,
    /// With no skin, a foot slopes down from the ankle by less than this sine.
    max_bare_slope: f32,
    /// The least distance from the ankle to the sole.
    min_length: f32,
    /// A pointed leg stands on the skin under its tip if that is between these distances down.
    min_thickness: f32,
    max_thickness: f32,
}

const FOOT: FootTuning = FootTuning {
    min_hip_height: 0.15,
    max_ankle_height: 0.2,
    sole_thickness: 0.025,
    min_sole_radius: 0.045,
    max_bare_slope: 0.7,
    min_length: 0.005,
    min_thickness: 0.025,
    max_thickness: 0.15,
};

/// Distances are fractions of the leg's reach.
struct TwinTuning {
    /// The farthest that a leg's hip is from the mirror image of its twin's.
    max_hip_error: f32,
    /// The same for their homes.
    max_home_error: f32,
    /// The least ratio of their reaches.
    min_similarity: f32,
    /// How much the homes' error counts against the hips', in choosing among several twins.
    home_error_weight: f32,
}

const TWIN: TwinTuning = TwinTuning {
    max_hip_error: 0.05,
    max_home_error: 0.6,
    min_similarity: 0.9,
    home_error_weight: 0.1,
};

/// A segment that is shorter than this fraction of its limb has no length.
const SEGMENT_EPSILON: f32 = 1e-3;

/// A model whose legs, ground and front are known.
pub(super) struct Standing<'a> {
    pub anatomy: &'a Anatomy<'a>,
    pub legs: Vec<&'a Limb>,
    /// The rest of its limbs.
    pub others: Vec<&'a Limb>,
    pub ground: GroundPlane,
    pub forward: Vec3,
    pub hints: &'a Hints,
}

/// Legs, and a stance in which patterns can walk them.
pub(super) struct SettledLegs {
    /// On the ground under the raised body, with +Y up and −Z forward. Homes are in its space.
    pub stance: Transform,
    /// From front to back, and left before right.
    pub legs: Vec<Leg>,
    /// Limbs that were not taken for legs, each set up as if it were one.
    pub other_limbs: Vec<Leg>,
    /// The bone that carries the body and all legs, if there is one.
    pub body_bone: Option<usize>,
    /// The mean length of the legs.
    pub leg_length: f32,
    /// Whether the legs stand under the body, as a dog's do, instead of sprawling.
    pub is_upright: bool,
}

impl SettledLegs {
    /// The rig with these legs. `stance` is on the model's own ground, and homes are moved to its space.
    pub fn into_rig(
        mut self,
        standing: &Standing,
        stance: Transform,
        body: BodyBones,
        build: BodyType,
    ) -> Rig {
        for leg in self.legs.iter_mut().chain(&mut self.other_limbs) {
            leg.home = stance.local_point(self.stance.point(leg.home)).with_y(0.0);
        }
        let fins = standing.others.iter().filter(|limb| limb.stated == Some(BodyPart::Fin));
        Rig {
            stance,
            fins: fins.map(|limb| limb.top()).collect(),
            build,
            legs: self.legs,
            other_limbs: self.other_limbs,
            body,
            body_bone: self.body_bone,
            leg_length: self.leg_length,
            lift: (stance.position - self.stance.position).dot(stance.up()),
            has_legs_under_body: self.is_upright,
            ..Rig::bare(Arc::new(standing.anatomy.tree.skeleton.clone()), stance.rotation)
        }
    }
}

/// Whether the legs stand under the body.
pub(super) fn is_upright(legs: &[LimbChain], ground: &GroundPlane) -> bool {
    let cosines = legs.iter().map(|leg| (leg.hip - leg.tip).normalize_or_zero().dot(ground.up));
    median(cosines) > STANCE.upright_cosine
}

/// From a leg's ankle to the middle of its foot, or zero if it has none.
pub(super) fn foot_offset(tree: &BoneTree, leg: &LimbChain, ground: &GroundPlane) -> Vec3 {
    if let Some(sole) = find_sole(tree, leg, ground) {
        sole.middle - tree.at(leg.bones[sole.ankle_index])
    } else if let Some(foot) = leg.foot_bone {
        mean(tree.points_below(foot)) - tree.at(foot)
    } else {
        Vec3::ZERO
    }
}

/// Finds the stance for the legs, which are to be solved as these chains.
pub(super) fn settle(standing: &Standing, legs: &[LimbChain], is_upright: bool) -> SettledLegs {
    let tree = &standing.anatomy.tree;
    let ground = &standing.ground;
    let forward = standing.forward;
    let up = ground.up;
    let measured: Vec<_> = legs.iter().map(|leg| MeasuredLeg::new(tree, leg, ground)).collect();
    let leg_length = measured.iter().map(|leg| leg.reach).sum::<f32>() / legs.len() as f32;
    let hips = mean(measured.iter().map(|leg| leg.hip));
    let height = hip_height(&measured, hips, up, leg_length, is_upright);
    let rotation = Quat::from_mat3(&Mat3::from_cols(forward.cross(up), up, -forward)).normalize();
    let mut stance = Transform { rotation, position: hips - up * height };

    let homes: Vec<Vec3> = measured.iter().map(|leg| leg.home(&stance, is_upright)).collect();
    let homes = symmetric_homes(&measured, &homes, &stance);
    // Turning on the spot is about the middle of the feet.
    let shift = mean(homes.iter().copied()).with_x(0.0);
    stance.position = stance.point(shift);

    let finish = |measured: &MeasuredLeg, home: Vec3| {
        // An animal's elbows point back and its knees forward. Other straight legs arch upward.
        let is_foreleg = legs.len() > 2 && (measured.hip - hips).dot(forward) > 0.0;
        let bend = if is_foreleg { -forward } else { forward };
        let knee = (measured.is_straight && is_upright).then_some(bend);
        Leg { home, knee, ..measured.leg.clone() }
    };
    let finished = measured.iter().zip(homes).map(|(leg, home)| finish(leg, home - shift));
    let others = standing.others.iter().map(|limb| &limb.chain);
    let other_limbs = others.filter(|chain| chain.bones.len() > 1).map(|limb| {
        let limb = MeasuredLeg::new(tree, limb, ground);
        finish(&limb, limb.home(&stance, is_upright))
    });
    SettledLegs {
        stance,
        legs: sorted_front_to_back(finished.collect()),
        other_limbs: other_limbs.collect(),
        body_bone: body_bone(tree, legs),
        leg_length,
        is_upright,
    }
}

struct Sole {
    /// Which of the limb's bones is the foot.
    ankle_index: usize,
    middle: Vec3,
}

/// The sole of a leg whose own chain ends in a foot, and not in a point.
fn find_sole(tree: &BoneTree, leg: &LimbChain, ground: &GroundPlane) -> Option<Sole> {
    let up = ground.up;
    let hip_height = (leg.hip - leg.tip).dot(up);
    let stands = hip_height > FOOT.min_hip_height * leg.length;
    if !stands || leg.foot_bone.is_some() {
        return None;
    }
    let is_low =
        |bone: usize| (tree.at(bone) - leg.tip).dot(up) < FOOT.max_ankle_height * hip_height;
    let ankle_index = (2..leg.bones.len()).find(|&index| is_low(leg.bones[index]))?;
    let foot = leg.bones[ankle_index];
    let ankle = tree.at(foot);

    let mut points = tree.skin_of(tree.subtree(foot));
    let is_bare = points.is_empty();
    if is_bare {
        points.push(leg.tip);
    }
    let lowest = extent(points.iter().copied(), up).low;
    points.retain(|point| point.dot(up) < lowest + FOOT.sole_thickness * leg.length);
    let centre = mean(points.iter().copied());
    let middle = centre + up * (lowest - centre.dot(up));

    let radius = max_or_zero(points.iter().map(|point| point.distance(middle)));
    let lies_flat = (middle - ankle).normalize_or_zero().dot(up) > -FOOT.max_bare_slope;
    let is_foot = radius > FOOT.min_sole_radius * leg.length || (is_bare && lies_flat);
    let has_length = middle.distance(ankle) > FOOT.min_length * leg.length;
    (is_foot && has_length).then_some(Sole { ankle_index, middle })
}

/// A limb's tip, or if its last segment lies along the ground, the skin under that.
fn underside_of_tip(tree: &BoneTree, limb: &LimbChain, ground: &GroundPlane) -> Vec3 {
    let last = limb.bones[limb.bones.len() - 1];
    let thickness = limb.tip.dot(ground.up) - extent(tree.points_below(last), ground.up).low;
    let is_thick = (FOOT.min_thickness..FOOT.max_thickness).contains(&(thickness / limb.length));
    if tree.has_skin && is_thick { limb.tip - ground.up * thickness } else { limb.tip }
}

/// A leg as it will be solved.
struct MeasuredLeg {
    /// With no home and no knee yet.
    leg: Leg,
    hip: Vec3,
    tip: Vec3,
    /// The farthest that the tip gets from the hip.
    reach: f32,
    /// Whether the rest pose fails to show which way it bends.
    is_straight: bool,
}

impl MeasuredLeg {
    fn new(tree: &BoneTree, limb: &LimbChain, ground: &GroundPlane) -> Self {
        let sole = find_sole(tree, limb, ground);
        let (bones, tip) = match &sole {
            Some(sole) => (&limb.bones[..=sole.ankle_index], sole.middle),
            None => (&limb.bones[..], underside_of_tip(tree, limb, ground)),
        };
        // The solver needs a length in every segment, and takes only so many. The rest is carried.
        let is_empty = |pair: &[usize]| {
            tree.at(pair[0]).distance(tree.at(pair[1])) < SEGMENT_EPSILON * limb.length
        };
        let usable = bones.windows(2).position(is_empty).map_or(bones.len(), |empty| empty + 1);
        let is_complete = usable == bones.len() && usable <= MAX_SEGMENTS;
        let bones = &bones[..usable.clamp(2, MAX_SEGMENTS).min(bones.len())];
        let last = bones[bones.len() - 1];
        let has_sole = is_complete && sole.is_some();
        let tip_marker = if is_complete && tip == limb.tip { limb.tip_marker } else { None };

        // A foot that lies flat does not bend with the leg, and adds only its height to the reach.
        let bending = if has_sole { &bones[..bones.len() - 1] } else { bones };
        let end = if has_sole { tree.at(last) } else { tip };
        let hip = tree.at(bones[0]);
        let length = chain_length(tree, bending, end);
        let line = (end - hip).normalize_or(Vec3::Y);
        let off_line = |joint: Vec3| (joint - hip).reject_from_normalized(line).length();
        let leg = Leg {
            root_bone: bones[0],
            tip_bone: tip_marker.unwrap_or(last),
            tip: tip_marker.is_none().then_some(tip),
            foot_bone: limb.foot_bone,
            has_sole,
            knee: None,
            home: Vec3::ZERO,
            upright: None,
        };
        Self {
            leg,
            hip,
            tip,
            reach: length + (end - tip).dot(ground.up).max(0.0),
            is_straight: max_or_zero(tree.origins(bending).map(off_line)) <= STRAIGHT * length,
        }
    }

    /// The farthest that its foot may be from its hip as it stands.
    fn standing_span(&self, is_upright: bool) -> f32 {
        self.reach * if is_upright { STANCE.upright_extension } else { STANCE.sprawling_extension }
    }

    /// Where its foot is at rest, drawn in to leave room for a stride. It is in the stance's space.
    fn home(&self, stance: &Transform, is_upright: bool) -> Vec3 {
        let hip = stance.local_point(self.hip);
        let tip = stance.local_point(self.tip);
        let room = (self.standing_span(is_upright).powi(2) - hip.y * hip.y).max(0.0).sqrt();
        let max_spread = if is_upright {
            room.max(STANCE.upright_spread * self.reach)
        } else {
            room.min(STANCE.max_sprawling_spread * self.reach)
        };
        hip.with_y(0.0) + (tip - hip).with_y(0.0).clamp_length_max(max_spread)
    }
}

/// The height for `hips`, the middle of the hips: as near to that of the rest pose as the legs allow.
fn hip_height(
    legs: &[MeasuredLeg],
    hips: Vec3,
    up: Vec3,
    leg_length: f32,
    is_upright: bool,
) -> f32 {
    let at_rest = hips.dot(up) - median(legs.iter().map(|leg| leg.tip.dot(up)));
    let wanted = if at_rest < STANCE.flat_rest_height * leg_length {
        STANCE.flat_hip_height * leg_length
    } else {
        at_rest.max(STANCE.low_hip_height * leg_length)
    };
    let vertical_fraction = if is_upright { 1.0 } else { STANCE.sprawling_vertical_fraction };
    let highest_for = |leg: &MeasuredLeg| {
        leg.standing_span(is_upright) * vertical_fraction - (leg.hip - hips).dot(up)
    };
    legs.iter().map(highest_for).fold(wanted, f32::min).max(STANCE.min_hip_height * leg_length)
}

/// Gives a left and a right leg mirrored homes, since a rest pose may be caught in mid-stride.
fn symmetric_homes(legs: &[MeasuredLeg], homes: &[Vec3], stance: &Transform) -> Vec<Vec3> {
    let hips: Vec<Vec3> = legs.iter().map(|leg| stance.local_point(leg.hip)).collect();
    let mut symmetric = homes.to_vec();
    for (own, leg) in legs.iter().enumerate() {
        let hip_error = |other: usize| mirror_x(hips[other]).distance(hips[own]);
        let home_error = |other: usize| mirror_x(homes[other]).distance(homes[own]);
        let twins = (0..legs.len()).filter(|&other| {
            hip_error(other) < TWIN.max_hip_error * leg.reach
                && similarity(legs[other].reach, leg.reach) > TWIN.min_similarity
                && home_error(other) < TWIN.max_home_error * leg.reach
        });
        let error = |&other: &usize| hip_error(other) + TWIN.home_error_weight * home_error(other);
        if let Some(twin) = min_by_cost(twins, error) {
            symmetric[own] = homes[own].midpoint(mirror_x(homes[twin]));
        }
    }
    symmetric
}

/// Sorts by each leg's place in the row on its own side, and then left before right.
fn sorted_front_to_back(mut legs: Vec<Leg>) -> Vec<Leg> {
    let homes: Vec<Vec3> = legs.iter().map(|leg| leg.home).collect();
    legs.sort_by_key(|leg| {
        let is_right = leg.home.x > 0.0;
        let ahead = homes.iter().filter(|home| (home.x > 0.0) == is_right && home.z < leg.home.z);
        (ahead.count(), is_right)
    });
    legs
}

/// The lowest bone that carries the whole mesh, or failing that, all the legs.
fn body_bone(tree: &BoneTree, legs: &[LimbChain]) -> Option<usize> {
    let carries_legs = |&top: &usize| legs.iter().all(|leg| tree.carries(top, leg.bones[0]));
    let carriers = || tree.ancestry(legs[0].bones[0]).skip(1).filter(carries_legs);
    let is_foot = |bone: usize| legs.iter().any(|leg| leg.foot_bone == Some(bone));
    let skinned: Vec<usize> =
        (0..tree.len()).filter(|&bone| !tree.skin[bone].is_empty() && !is_foot(bone)).collect();
    let carries_mesh = |&top: &usize| skinned.iter().all(|&bone| tree.carries(top, bone));
    carriers().find(carries_mesh).or_else(|| carriers().next())
}
