//! Finds all of a body but its legs: spine, neck, tail, arms and wings.
//!
//! The legs give the pelvis. The spine and the neck run from there to the head, other mirrored limbs
//! are arms or wings, and what trails behind is the tail. A name settles a part where there is one,
//! and position does otherwise. Lengths are in hip heights, unless they say otherwise.

use super::branch::Branch;
use super::input::BodyPart;
use super::limbs::Limb;
use super::measure::{extent, max_or_zero, mean, median, min_by_cost};
use super::stance::Standing;
use super::tree::BoneTree;
use crate::Transform;
use crate::rig::BodyBones;
use glam::Vec3;

struct TrunkTuning {
    /// Hips that are nearer along the body than this belong to one girdle.
    girdle_length: f32,
    /// A trunk within this cosine of vertical is erect, as a person's is.
    erect_cosine: f32,
    /// A head with no name is the part that is farthest in this direction, in the stance's space.
    head_direction: Vec3,
    /// The direction away from the chin, in the stance's space: up and back.
    away_from_chin: Vec3,
    /// With nothing to mark it, the chest is this fraction of the way from the pelvis to the head.
    chest_fraction: f32,
    /// With forelegs, the chest is the last bone that starts this far behind them.
    chest_setback: f32,
    /// The girth is measured this far above and below the hips, which is where hands hang.
    girth_band: f32,
}

const TRUNK: TrunkTuning = TrunkTuning {
    girdle_length: 0.4,
    erect_cosine: 0.7,
    head_direction: Vec3::new(0.0, 0.7, -1.0),
    away_from_chin: Vec3::new(0.0, 1.0, 1.0),
    chest_fraction: 0.6,
    chest_setback: 0.2,
    girth_band: 0.25,
};

struct ArmTuning {
    /// The shortest arm.
    min_length: f32,
    /// The same against the longest.
    min_of_longest: f32,
    /// The lowest that an arm starts on an erect body.
    min_erect_height: f32,
    /// The same on a level body.
    min_level_height: f32,
    /// The first bone is a collar bone if it starts nearer to the midline than this fraction of the
    /// second joint's distance.
    collar_inset: f32,
    /// The same for a first bone that is short.
    short_collar_inset: f32,
    /// It is short if it has less than this fraction of the next one's length.
    short_collar_length: f32,
    /// A limb that spans this far sideways from a level body is a wing, whatever its shape.
    min_wing_span: f32,
    /// A wing starts at the first bone that is this far from the midline, in the wing's length.
    wing_root_offset: f32,
}

const ARM: ArmTuning = ArmTuning {
    min_length: 0.25,
    min_of_longest: 0.65,
    min_erect_height: 1.1,
    min_level_height: 0.5,
    collar_inset: 0.3,
    short_collar_inset: 0.7,
    short_collar_length: 0.8,
    min_wing_span: 1.5,
    wing_root_offset: 0.03,
};

struct TailTuning {
    /// How far behind the hips a tail with no name ends, on a level body.
    min_level_reach: f32,
    /// The same on an erect body.
    min_erect_reach: f32,
    /// The farthest that its second joint is from the midline, in the tail's length.
    max_side_offset: f32,
    /// The shortest and the longest limp tail.
    min_limp_length: f32,
    max_limp_length: f32,
    /// The sine of the most that a limp tail slopes.
    max_limp_slope: f32,
    /// The distance between its ends is at least this fraction of its length.
    min_limp_straightness: f32,
    /// Its last bone has at least this fraction of the radius of its second.
    min_limp_end_radius: f32,
}

const TAIL: TailTuning = TailTuning {
    min_level_reach: 0.12,
    min_erect_reach: 0.6,
    max_side_offset: 0.1,
    min_limp_length: 0.5,
    max_limp_length: 1.4,
    max_limp_slope: 0.15,
    min_limp_straightness: 0.98,
    min_limp_end_radius: 0.5,
};

/// A body's legs, as far as the search for its other parts needs to know them.
pub(super) struct BodyFinder<'a> {
    pub standing: &'a Standing<'a>,
    pub tree: &'a BoneTree<'a>,
    /// On the ground, with +Y up and −Z forward.
    pub stance: Transform,
    /// The first bone of each leg.
    pub hips: Vec<usize>,
    /// For sprawling legs, their length stands in for this.
    pub hip_height: f32,
}

/// The first bones of the legs at each end of the body.
struct Girdles {
    hind: Vec<usize>,
    /// Empty for a biped.
    fore: Vec<usize>,
}

/// What is found first, and locates the other parts.
struct Landmarks<'a> {
    girdles: Girdles,
    pelvis: usize,
    /// The mean of the hind hips, in the stance's space.
    rump: Vec3,
    head: Option<usize>,
    /// The mirrored limbs that are not legs.
    limbs: Vec<&'a Limb>,
    /// Any that are shorter than this are ears, lips and the like.
    min_arm_length: f32,
    is_erect: bool,
}

fn is_arm_length(limb: &Limb, landmarks: &Landmarks) -> bool {
    limb.branch.length > landmarks.min_arm_length
}

impl BodyFinder<'_> {
    /// The whole body. Unless it `has_spine`, it is a shell with nothing that bends but its abdomen.
    pub fn find(&self, has_spine: bool) -> BodyBones {
        let mut body = BodyBones::default();
        let Some(landmarks) = self.landmarks() else { return body };
        if has_spine {
            self.add_spine_and_neck(&landmarks, &mut body);
        }
        self.add_arms_and_wings(&landmarks, &mut body);
        if let Some(tail) = self.find_tail(&landmarks) {
            self.add_tail(tail.path, landmarks.rump, &mut body);
        }
        if let Some(&head) = body.neck.last() {
            body.chin = self.chin(head);
        }
        body.girth = self.girth(&body.spine, &landmarks);
        body
    }

    /// Whether a tail is hair that was modelled sticking straight out. One of flesh tapers.
    pub fn has_limp_tail(&self, body: &BodyBones) -> bool {
        let [first, second, .., last] = body.tail[..] else { return false };
        let tree = self.tree;
        let end = body.tail_end;
        let (direction, span) = (end - tree.at(first)).normalize_and_length();
        let length = tree.length_of(&body.tail) + end.distance(tree.at(last));
        !self.girdles().fore.is_empty()
            && (TAIL.min_limp_length..TAIL.max_limp_length).contains(&(span / self.hip_height))
            && direction.dot(self.stance.up()).abs() < TAIL.max_limp_slope
            && span > TAIL.min_limp_straightness * length
            && radius(tree, last, end) > TAIL.min_limp_end_radius * radius(tree, second, end)
    }

    /// A bone's origin, in the stance's space.
    fn local(&self, bone: usize) -> Vec3 {
        self.stance.local_point(self.tree.at(bone))
    }

    /// Whether the user has said that a bone, or one above it, is something else than this.
    fn is_stated_otherwise(&self, bone: usize, part: BodyPart) -> bool {
        let mut others = self.standing.hints.statements().filter(|stated| stated.part != part);
        let is_on_limb = |limb: &&Limb| {
            limb.twin.is_some() && limb.stated.is_some() && self.tree.carries(limb.top(), bone)
        };
        others.any(|stated| self.tree.carries(stated.bone, bone))
            || self.standing.others.iter().any(is_on_limb)
    }

    fn is_on_leg(&self, bone: usize) -> bool {
        self.hips.iter().any(|&hip| self.tree.carries(hip, bone))
    }

    fn carries_leg(&self, bone: usize) -> bool {
        self.hips.iter().any(|&hip| self.tree.carries(bone, hip))
    }

    fn girdles(&self) -> Girdles {
        let span = extent(self.hips.iter().map(|&hip| self.local(hip)), Vec3::Z);
        let girdle_length = TRUNK.girdle_length * self.hip_height;
        let hips_at = |z: f32| {
            let is_near = |&hip: &usize| (self.local(hip).z - z).abs() <= 0.5 * girdle_length;
            self.hips.iter().copied().filter(is_near).collect()
        };
        if span.length() > girdle_length {
            Girdles { hind: hips_at(span.high), fore: hips_at(span.low) }
        } else {
            Girdles { hind: self.hips.clone(), fore: Vec::new() }
        }
    }

    /// `None` if no bone of the trunk carries the hind legs.
    fn landmarks(&self) -> Option<Landmarks<'_>> {
        let girdles = self.girdles();
        let pelvis =
            self.tree.common_carrier(&girdles.hind).filter(|&bone| !self.is_on_leg(bone))?;
        let rump = mean(girdles.hind.iter().map(|&hip| self.local(hip)));
        let is_side_limb = |limb: &&Limb| {
            limb.twin.is_some() || matches!(limb.stated, Some(BodyPart::Arm | BodyPart::Wing))
        };
        let limbs: Vec<&Limb> = self.standing.others.iter().copied().filter(is_side_limb).collect();
        let head = self.standing.hints.bone_of(BodyPart::Head).filter(|&it| !self.carries_leg(it));
        let head = head.or_else(|| self.find_head(&limbs, rump));
        let is_overhead =
            |head: usize| (self.local(head) - rump).normalize_or_zero().y > TRUNK.erect_cosine;
        let is_erect = girdles.fore.is_empty() && head.is_some_and(is_overhead);
        let could_be_arm =
            |limb: &&&Limb| limb.named.is_none() && !self.standing.anatomy.is_wing(limb);
        let shortest_of_pair = |limb: &&Limb| {
            let twin = limb.twin.map_or(*limb, |twin| &self.standing.anatomy.limbs[twin]);
            limb.branch.length.min(twin.branch.length)
        };
        let longest = max_or_zero(limbs.iter().filter(could_be_arm).map(shortest_of_pair));
        let min_arm_length = (ARM.min_length * self.hip_height).max(ARM.min_of_longest * longest);
        Some(Landmarks { girdles, pelvis, rump, head, limbs, min_arm_length, is_erect })
    }

    fn find_head(&self, limbs: &[&Limb], rump: Vec3) -> Option<usize> {
        let tree = self.tree;
        let could_be_head = |&bone: &usize| {
            !self.is_on_leg(bone)
                && !self.carries_leg(bone)
                && !self.is_stated_otherwise(bone, BodyPart::Head)
                && limbs.iter().all(|limb| !tree.carries(limb.top(), bone))
        };
        let candidates = || {
            tree.order().iter().copied().filter(|bone| could_be_head(bone) && tree.is_live(*bone))
        };
        if let Some(named) =
            candidates().find(|&bone| tree.is_named(bone, &["head", "skull", "face"]))
        {
            return Some(named);
        }
        let advance = |bone: usize| (self.local(bone) - rump).dot(TRUNK.head_direction);
        let end =
            min_by_cost(candidates(), |&bone| -advance(bone)).filter(|&end| advance(end) > 0.0)?;
        let is_past_chest = |&bone: &usize| advance(bone) > TRUNK.chest_fraction * advance(end);
        let path: Vec<usize> =
            tree.ancestry(end).take_while(could_be_head).filter(is_past_chest).collect();
        // Eyes, ears and a jaw branch from a head, and it has more skin than a neck.
        let detail =
            |&bone: &usize| tree.skin[bone].len() * tree.live_children(bone).count().max(1);
        path.into_iter().rev().max_by_key(detail)
    }

    fn add_spine_and_neck(&self, landmarks: &Landmarks, body: &mut BodyBones) {
        let tree = self.tree;
        let pelvis = landmarks.pelvis;
        let end = landmarks.head.or_else(|| tree.common_carrier(&landmarks.girdles.fore));
        let top = end.and_then(|end| tree.common_carrier(&[pelvis, end]));
        let (Some(end), Some(top)) = (end, top) else {
            body.spine = vec![pelvis];
            return;
        };
        // The root may be anywhere along the back, so the line goes up to it and then down.
        let mut line: Vec<usize> = tree.ancestry(pelvis).take_while(|&bone| bone != top).collect();
        let top_index = line.len();
        line.extend(tree.chain(top, end).unwrap_or_default());
        if landmarks.head.is_some() {
            let chest_index = self.chest_index(&line, top_index, landmarks);
            body.neck = line.split_off(chest_index + 1);
        }
        body.spine = line;
    }

    /// Which bone of a line from the pelvis to the head is the last before the neck. It is never
    /// before `top_index`, the bone that carries the whole line.
    fn chest_index(&self, line: &[usize], top_index: usize, landmarks: &Landmarks) -> usize {
        let tree = self.tree;
        let head_index = line.len() - 1;
        let head = line[head_index];
        let candidates = || top_index..head_index;

        // The chest carries the forelegs or the arms.
        let forelegs = &landmarks.girdles.fore;
        let shoulders: Vec<usize> = if forelegs.is_empty() {
            let is_arm =
                |limb: &&&Limb| is_arm_length(limb, landmarks) && !tree.carries(head, limb.top());
            landmarks.limbs.iter().filter(is_arm).map(|limb| limb.top()).collect()
        } else {
            forelegs.clone()
        };
        let carries_shoulder =
            |&index: &usize| shoulders.iter().any(|&bone| tree.carries(line[index], bone));
        let shoulder_index = candidates().rfind(carries_shoulder).unwrap_or(top_index);

        let named_neck = candidates().skip(1).find(|&index| tree.is_named(line[index], &["neck"]));
        let chest_index = if let Some(neck_index) = named_neck {
            Some(neck_index - 1)
        } else if let Some(&foreleg) = forelegs.first() {
            let chest_z = self.local(foreleg).z + TRUNK.chest_setback * self.hip_height;
            candidates().rfind(|&index| self.local(line[index]).z > chest_z)
        } else if shoulder_index == top_index {
            let from = self.local(landmarks.pelvis);
            let to = self.local(head);
            let limit = TRUNK.chest_fraction * from.distance_squared(to);
            candidates().rfind(|&index| (self.local(line[index]) - from).dot(to - from) < limit)
        } else {
            None
        };
        chest_index.unwrap_or(top_index).max(shoulder_index)
    }

    fn add_arms_and_wings(&self, landmarks: &Landmarks, body: &mut BodyBones) {
        let tree = self.tree;
        for &limb in &landmarks.limbs {
            let is_under =
                |top: Option<&usize>| top.is_some_and(|&top| tree.carries(top, limb.top()));
            let is_on_head = is_under(landmarks.head.as_ref());
            let path = &limb.branch.path;
            let is_arm = || {
                !is_on_head
                    && !is_under(body.neck.first())
                    && limb.named != Some(BodyPart::Other)
                    && self.is_arm(limb, landmarks)
            };
            if self.is_wing(limb, is_on_head, landmarks.is_erect) {
                let min_offset = ARM.wing_root_offset * limb.branch.length;
                let root = path.iter().find(|&&bone| self.local(bone).x.abs() > min_offset);
                body.wings.push(root.copied().unwrap_or(limb.top()));
            } else if !body.spine.is_empty()
                && limb.stated.map_or_else(is_arm, |it| it == BodyPart::Arm)
            {
                let hand = self.find_hand(path);
                body.hands.extend(hand.filter(|&hand| tree.arm_bones(hand, &body.spine).is_some()));
            }
        }
    }

    fn is_wing(&self, limb: &Limb, is_on_head: bool, is_erect: bool) -> bool {
        if let Some(stated) = limb.stated {
            return stated == BodyPart::Wing;
        }
        let span = extent(self.tree.points_below(limb.top()), self.stance.rotation * Vec3::X);
        let is_wide = !is_erect
            && limb.named.is_none()
            && span.length() > ARM.min_wing_span * self.hip_height;
        !is_on_head && (self.standing.anatomy.is_wing(limb) || is_wide)
    }

    fn is_arm(&self, limb: &Limb, landmarks: &Landmarks) -> bool {
        let is_erect = landmarks.is_erect;
        let shoulder = self.local(limb.top());
        let min_height = if is_erect { ARM.min_erect_height } else { ARM.min_level_height };
        is_arm_length(limb, landmarks)
            && shoulder.y > self.hip_height * min_height
            && (is_erect || shoulder.z < 0.0)
    }

    /// The bone of an arm that is named as a hand, or else the one below its elbow, or else its forearm.
    fn find_hand(&self, path: &[usize]) -> Option<usize> {
        let tree = self.tree;
        let is_joint = |&index: &usize| {
            index == 0
                || index + 1 == path.len()
                || tree.joint_above(path[index + 1]) == Some(path[index])
        };
        let joints: Vec<usize> =
            (0..path.len()).filter(is_joint).map(|index| path[index]).collect();
        let is_named = |&&bone: &&usize| tree.is_named(bone, &["hand", "wrist", "palm"]);
        let wrist_index = if self.starts_with_collar(&joints) { 3 } else { 2 };
        joints.iter().skip(2).find(is_named).or(joints.get(wrist_index)).or(joints.get(1)).copied()
    }

    fn starts_with_collar(&self, joints: &[usize]) -> bool {
        let [collar, shoulder, elbow, _, ..] = *joints else { return false };
        let distance = |from: usize, to: usize| self.tree.at(from).distance(self.tree.at(to));
        let inset = self.local(collar).x.abs() / self.local(shoulder).x.abs().max(1e-9);
        let is_short =
            distance(collar, shoulder) < ARM.short_collar_length * distance(shoulder, elbow);
        inset < ARM.collar_inset || (inset < ARM.short_collar_inset && is_short)
    }

    /// Of the branches of the trunk that could be a tail, the one that reaches farthest back.
    fn find_tail(&self, landmarks: &Landmarks) -> Option<Branch> {
        let tree = self.tree;
        let head = landmarks.head;
        if let Some(stated) = self.standing.hints.bone_of(BodyPart::Tail) {
            return (!self.carries_leg(stated)).then(|| Branch::new(tree, stated));
        }
        let is_trunk = |bone: usize| {
            self.carries_leg(bone) || head.is_some_and(|head| tree.carries(bone, head))
        };
        let could_carry_tail =
            |&bone: &usize| is_trunk(bone) && !self.is_on_leg(bone) && Some(bone) != head;
        let mounts = tree.order().iter().copied().filter(could_carry_tail);
        let tops = mounts.flat_map(|bone| tree.live_children(bone)).filter(|&bone| !is_trunk(bone));
        let branches = tops.map(|top| Branch::new(tree, top));
        let tails = branches.filter(|branch| self.could_be_tail(branch, landmarks));
        min_by_cost(tails, |tail| -self.reach_behind(tail, landmarks.rump))
    }

    fn could_be_tail(&self, branch: &Branch, landmarks: &Landmarks) -> bool {
        let is_paired = landmarks.limbs.iter().any(|limb| limb.top() == branch.top());
        let is_taken = |&bone: &usize| self.is_stated_otherwise(bone, BodyPart::Tail);
        if is_paired || branch.path.iter().any(is_taken) {
            return false;
        }
        if self.tree.is_any_named(&branch.path, &["tail", "abdomen"]) {
            return true;
        }
        let second = branch.path.get(1).copied().unwrap_or(branch.top());
        let side_offset = self.local(second).x.abs();
        let top = self.local(branch.top());
        let rump_distance =
            top.distance(landmarks.rump).min(top.distance(self.local(landmarks.pelvis)));
        let min_reach =
            if landmarks.is_erect { TAIL.min_erect_reach } else { TAIL.min_level_reach };
        side_offset < TAIL.max_side_offset * branch.length
            && rump_distance < self.hip_height
            && self.reach_behind(branch, landmarks.rump) > min_reach * self.hip_height
    }

    /// How far behind the rump a branch ends.
    fn reach_behind(&self, branch: &Branch, rump: Vec3) -> f32 {
        let points = self.tree.points_below(branch.top());
        extent(points.map(|point| self.stance.local_point(point)), Vec3::Z).high - rump.z
    }

    fn add_tail(&self, mut path: Vec<usize>, rump: Vec3, body: &mut BodyBones) {
        let tree = self.tree;
        let is_found = self.standing.hints.bone_of(BodyPart::Tail).is_none();
        let is_back = |bone: usize| {
            is_found && self.local(bone).z < rump.z && !tree.is_named(bone, &["tail"])
        };
        while path.len() > 1 && is_back(path[0]) {
            path.remove(0);
        }
        body.tail_end = tree.skin_end(path[path.len() - 1]);
        // With no skin, the last bone only marks the end.
        if !tree.has_skin && path.len() > 1 {
            path.pop();
        }
        body.tail_radius = median(path.iter().map(|&bone| radius(tree, bone, body.tail_end)));
        body.tail = path;
    }

    fn chin(&self, head: usize) -> Vec3 {
        let setback = |point: &Vec3| self.stance.local_point(*point).dot(TRUNK.away_from_chin);
        min_by_cost(self.tree.points_below(head), setback).unwrap_or(self.tree.at(head))
    }

    /// Half the width of the trunk at the height of the hips.
    fn girth(&self, spine: &[usize], landmarks: &Landmarks) -> f32 {
        let bones = spine.iter().chain(&landmarks.girdles.hind);
        let skin = bones.flat_map(|&bone| &self.tree.skin[bone]);
        let points = skin.map(|&point| self.stance.local_point(point));
        let is_in_band =
            |point: &Vec3| (point.y - landmarks.rump.y).abs() < TRUNK.girth_band * self.hip_height;
        max_or_zero(points.filter(is_in_band).map(|point| point.x.abs()))
    }
}

/// How far a bone's skin stands from the line toward `end`.
fn radius(tree: &BoneTree, bone: usize, end: Vec3) -> f32 {
    let origin = tree.at(bone);
    let direction = (end - origin).normalize_or(Vec3::Z);
    let distance = |&point: &Vec3| (point - origin).reject_from_normalized(direction).length();
    max_or_zero(tree.skin[bone].iter().map(distance))
}
