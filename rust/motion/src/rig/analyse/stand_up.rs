//! Makes a standing pose for a model that has none. The result is read and scored like any other pose.
//!
//! One that flies, leaps or sits in all of its own has its legs unfolded and hung straight down, and its
//! trunk pitched until all of them reach one ground. One that is caught in mid-stride has the two legs
//! of each pair evened out.

use super::anatomy::Anatomy;
use super::facing;
use super::footing_score::Footing;
use super::input::{BodyPart, Hints, SkinnedModel};
use super::limbs::Limb;
use super::measure::{extent, max_or_zero, mean, min_by_cost};
use super::tree::BoneTree;
use crate::Transform;
use crate::base::math::arc;
use glam::{Quat, Vec3};

struct Tuning {
    /// A pair is taken for legs if it is less of a blade than this.
    max_bladeness: f32,
    /// Its tips must be less than this far above its hips, as a fraction of its length.
    max_rise: f32,
    /// The same for how far they are out to the side. Legs that sprawl are not to be hung down.
    max_spread: f32,
    /// It must be this long against the longest such pair.
    min_length: f32,
    /// The most pairs that are stood up, unless the user names more.
    max_pairs: usize,
    /// A first bone that points this far sideways, as a sine, only leads out to the hip.
    lateral_sine: f32,
    /// The most that a joint is left bent, in radians.
    max_bend: f32,
    /// A foot is at most this fraction of its leg.
    max_foot_length: f32,
    /// The tangent of the slope from an ankle down to the toes.
    foot_slope: f32,
    /// Skin within this fraction of a leg's length of its lowest point is its sole.
    sole_thickness: f32,
}

const TUNING: Tuning = Tuning {
    max_bladeness: 0.5,
    max_rise: 0.3,
    max_spread: 0.6,
    min_length: 0.55,
    max_pairs: 2,
    lateral_sine: 0.7,
    max_bend: 0.9,
    max_foot_length: 0.35,
    foot_slope: 0.35,
    sole_thickness: 0.03,
};

/// `None` if it has no limbs that could be legs.
pub(super) fn stand_up(anatomy: &Anatomy, hints: &Hints) -> Option<SkinnedModel> {
    let tree = &anatomy.tree;
    let rotation = facing::without_legs(anatomy, hints).rotation;
    let legs = likely_legs(anatomy, rotation * Vec3::Y, hints)?;
    let mut pose = Posing {
        tree,
        bones: (0..tree.len()).map(|bone| tree.rest(bone)).collect(),
        up: rotation * Vec3::Y,
        forward: rotation * Vec3::NEG_Z,
    };
    let legs: Vec<LegJoints> = legs.iter().map(|leg| LegJoints::new(anatomy, leg)).collect();
    for leg in &legs {
        pose.unfold(leg);
        pose.hang(leg);
    }
    pose.level_trunk(&legs);
    for leg in &legs {
        pose.hang(leg);
    }
    Some(tree.model.posed(&pose.bones))
}

/// The model with the legs of each pair halfway to each other's mirror images, and both feet as the
/// flatter of the two is.
pub(super) fn even_out(anatomy: &Anatomy, footing: &Footing) -> SkinnedModel {
    let Anatomy { tree, mirror, limbs } = anatomy;
    let up = footing.ground.up;
    let bones = (0..tree.len()).map(|bone| tree.rest(bone)).collect();
    let mut pose = Posing { tree, bones, up, forward: up.cross(mirror.side) };
    let flatness = |leg: &Limb| {
        let points = || tree.points_below(leg.top());
        let level = extent(points(), up).low + TUNING.sole_thickness * leg.chain.length;
        extent(points().filter(|point| point.dot(up) < level), pose.forward).length()
    };
    let flatnesses: Vec<f32> = limbs.iter().map(flatness).collect();
    for &index in &footing.legs {
        let Some(twin) = limbs[index].twin else { continue };
        let leg = &limbs[index];
        let planted = if flatnesses[index] >= flatnesses[twin] { leg } else { &limbs[twin] };
        let ankle_height = TUNING.max_foot_length * (planted.chain.hip - planted.chain.tip).dot(up);
        for (step, &bone) in leg.branch.path.iter().enumerate() {
            let Some(image) = limbs[twin].branch.path.get(step) else { break };
            let direction = |bone: usize| tree.centre(bone) - tree.at(bone);
            let own = direction(bone);
            let other = direction(*image).reflect(mirror.side);
            let is_foot =
                (tree.at(planted.branch.path[step]) - planted.chain.tip).dot(up) < ankle_height;
            let wanted = match is_foot {
                true if planted.top() == leg.top() => own,
                true => other,
                false => own.normalize_or_zero() + other.normalize_or_zero(),
            };
            let now = pose.moved(bone, tree.at(bone) + own) - pose.bones[bone].position;
            if let Some((now, wanted)) = now.try_normalize().zip(wanted.try_normalize()) {
                pose.rotate(bone, arc(now, wanted));
            }
        }
    }
    tree.model.posed(&pose.bones)
}

/// Those that the user has named, or else the longest pairs that are not blades or horns.
fn likely_legs<'a>(anatomy: &'a Anatomy, up: Vec3, hints: &Hints) -> Option<Vec<&'a Limb>> {
    let stated = anatomy.limbs.iter().filter(|limb| limb.stated == Some(BodyPart::Leg));
    let mut legs: Vec<&Limb> = stated.collect();
    if hints.leg_bones.is_empty() {
        let could_be_leg = |limb: &Limb| {
            let span = (limb.chain.tip - limb.chain.hip) / limb.chain.length;
            limb.stated.is_none()
                && limb.bladeness < TUNING.max_bladeness
                && span.dot(up) < TUNING.max_rise
                && span.dot(anatomy.mirror.side).abs() < TUNING.max_spread
                && limb.named.is_none_or(|named| named == BodyPart::Leg)
        };
        let mut pairs: Vec<_> = anatomy.pairs().filter(|[limb, _]| could_be_leg(limb)).collect();
        pairs.sort_by(|[a, _], [b, _]| b.chain.length.total_cmp(&a.chain.length));
        let longest = max_or_zero(pairs.iter().map(|[limb, _]| limb.chain.length));
        if let Some(count) = hints.leg_count {
            pairs.truncate(count.saturating_sub(legs.len()) / 2);
        } else {
            pairs.retain(|[limb, _]| limb.chain.length > TUNING.min_length * longest);
            if pairs.len() > TUNING.max_pairs {
                return None;
            }
        }
        legs.extend(pairs.into_iter().flatten());
    }
    (!legs.is_empty()).then_some(legs)
}

struct LegJoints {
    /// From the hip to the last bone above the foot.
    segments: Vec<usize>,
    foot: Option<usize>,
    /// The bone that moves the tip, and where that is at rest.
    end: usize,
    tip: Vec3,
}

impl LegJoints {
    fn new(anatomy: &Anatomy, leg: &Limb) -> Self {
        let tree = &anatomy.tree;
        let mut segments = leg.chain.bones.clone();
        segments.extend(leg.chain.foot_bone);
        if let [first, second, _, ..] = segments[..] {
            let direction = (tree.at(second) - tree.at(first)).normalize_or_zero();
            if direction.dot(anatomy.mirror.side).abs() > TUNING.lateral_sine {
                segments.remove(0);
            }
        }
        let max_foot_length = TUNING.max_foot_length * leg.chain.length;
        let ankle = (2..segments.len())
            .find(|&index| tree.length_to_skin_end(&segments[index..]) < max_foot_length);
        let foot = ankle.map(|index| segments[index]);
        segments.truncate(ankle.unwrap_or(segments.len()));
        Self { segments, foot, end: leg.chain.end_bone(), tip: leg.chain.tip }
    }
}

struct Posing<'a> {
    tree: &'a BoneTree<'a>,
    bones: Vec<Transform>,
    up: Vec3,
    forward: Vec3,
}

impl Posing<'_> {
    /// Rotates a bone about its origin, with all that it carries.
    fn rotate(&mut self, top: usize, rotation: Quat) {
        self.rotate_about(self.tree.subtree(top), self.bones[top].position, rotation);
    }

    fn rotate_about(&mut self, bones: &[usize], pivot: Vec3, rotation: Quat) {
        for &bone in bones {
            let transform = &mut self.bones[bone];
            transform.position = pivot + rotation * (transform.position - pivot);
            transform.rotation = (rotation * transform.rotation).normalize();
        }
    }

    /// Where a bone has taken a point of the rest pose.
    fn moved(&self, bone: usize, point: Vec3) -> Vec3 {
        self.bones[bone].point(self.tree.rest(bone).local_point(point))
    }

    /// The hip, each joint, and the ankle or else the tip.
    fn joints(&self, leg: &LegJoints) -> Vec<Vec3> {
        let end = leg.foot.map_or(self.moved(leg.end, leg.tip), |foot| self.bones[foot].position);
        leg.segments.iter().map(|&bone| self.bones[bone].position).chain([end]).collect()
    }

    fn unfold(&mut self, leg: &LegJoints) {
        for index in 1..leg.segments.len() {
            let joints = self.joints(leg);
            let above = joints[index] - joints[index - 1];
            let below = joints[index + 1] - joints[index];
            if let Some(axis) = below.cross(above).try_normalize() {
                let excess = (above.angle_between(below) - TUNING.max_bend).max(0.0);
                self.rotate(leg.segments[index], Quat::from_axis_angle(axis, excess));
            }
        }
    }

    fn hang(&mut self, leg: &LegJoints) {
        let joints = self.joints(leg);
        if let Some(direction) = (joints[joints.len() - 1] - joints[0]).try_normalize() {
            self.rotate(leg.segments[0], arc(direction, -self.up));
        }
        if let Some(foot) = leg.foot
            && let Some(toes) =
                (self.moved(leg.end, leg.tip) - self.bones[foot].position).try_normalize()
        {
            self.rotate(foot, arc(toes, self.forward - self.up * TUNING.foot_slope));
        }
    }

    /// Pitches the whole model, so that its foremost and its hindmost legs will hang to one level.
    fn level_trunk(&mut self, legs: &[LegJoints]) {
        let hip = |leg: &LegJoints| self.bones[leg.segments[0]].position;
        let drop = |leg: &LegJoints| {
            let bones = self.tree.used_below(leg.segments[0]);
            let skin = bones.flat_map(|it| self.tree.points(it).map(move |point| (it, point)));
            hip(leg).dot(self.up) - extent(skin.map(|(it, at)| self.moved(it, at)), self.up).low
        };
        let front = min_by_cost(legs, |leg| -hip(leg).dot(self.forward));
        let rear = min_by_cost(legs, |leg| hip(leg).dot(self.forward));
        let Some((front, rear)) = front.zip(rear).filter(|_| legs.len() > 2) else { return };
        let back = hip(front) - hip(rear);
        let run = back.dot(self.forward);
        let rise = back.dot(self.up);
        let wanted = ((drop(front) - drop(rear)) / run.hypot(rise)).clamp(-1.0, 1.0).asin();
        let pitch = wanted - rise.atan2(run);
        if pitch.is_finite() {
            let rotation = Quat::from_axis_angle(self.forward.cross(self.up).normalize(), pitch);
            self.rotate_about(self.tree.order(), mean(legs.iter().map(hip)), rotation);
        }
    }
}
