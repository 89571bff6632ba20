//! What a rig knows of single bones and limbs: their sides, their directions and what they are.
//!
//! Names are asked first. What the analyser found fills in for a skeleton that has none.

use crate::rig::{BodyType, Limb, Rig};
use glam::Vec3;

/// A limb that is within this cosine of pointing straight down is a leg, unless it ends in a hand.
const LEG_COSINE: f32 = 0.9;
/// A middle joint shows its bend if it is this far off its limb's line, in lengths of that.
const MIN_BEND: f32 = 0.02;

impl Rig {
    /// The limb of three joints. Where the rest pose does not show which way it bends,
    /// knees go forward and elbows back.
    pub fn limb(&self, joints: [usize; 3]) -> Limb {
        let [root_bone, _, tip_bone] = joints;
        let [root, middle, tip] = joints.map(|bone| self.skeleton.at(bone));
        let direction = (tip - root).normalize_or_zero();
        let off_line = (middle - root) - direction * direction.dot(middle - root);
        let bend = if off_line.length() > MIN_BEND * tip.distance(root) {
            off_line.normalize()
        } else {
            let points_down = direction.dot(self.facing * Vec3::Y) < -LEG_COSINE;
            let is_leg = points_down && !self.is_hand(tip_bone);
            self.facing * if is_leg { Vec3::NEG_Z } else { Vec3::Z }
        };
        Limb { joints, usual_bend: self.skeleton.rest(root_bone).rotation.conjugate() * bend }
    }

    /// The direction of a bone at rest: along itself for a hand or an arm, and forward for the
    /// trunk, the head and the eyes.
    pub(super) fn forward_of(&self, bone: usize) -> Vec3 {
        let skeleton = &self.skeleton;
        let forward = self.facing * Vec3::NEG_Z;
        if self.side(bone) == 0.0 || skeleton.words(bone).has("eye") {
            return forward;
        }
        let position = skeleton.at(bone);
        let is_thumb = |child: usize| skeleton.name(child).to_lowercase().contains("thumb");
        let fingers = self.children(bone).filter(|&child| !is_thumb(child));
        let to_fingers: Vec3 = fingers.map(|child| skeleton.at(child) - position).sum();
        let from_carrier = || (position - skeleton.at(skeleton.carrier(bone)?)).try_normalize();
        to_fingers.try_normalize().or_else(from_carrier).unwrap_or(forward)
    }

    /// The bones above this one, nearest first.
    pub(super) fn above(&self, bone: usize) -> impl Iterator<Item = usize> {
        self.skeleton.ancestry(bone).skip(1)
    }

    /// Whether `top` is above `bone`, and is not the same bone.
    pub(super) fn is_above(&self, top: usize, bone: usize) -> bool {
        top != bone && self.skeleton.carries(top, bone)
    }

    /// How many bones are above this one.
    pub(super) fn depth(&self, bone: usize) -> usize {
        self.above(bone).count()
    }

    pub(super) fn children(&self, bone: usize) -> impl Iterator<Item = usize> {
        self.skeleton.children(bone).iter().copied()
    }

    /// 1 for right, −1 for left and 0 for neither: by name, or else by the limb that it is on.
    pub(super) fn side(&self, bone: usize) -> f32 {
        let skeleton = &self.skeleton;
        let named = skeleton.words(bone).side();
        if named != 0.0 || self.build != BodyType::Upright || self.body.spine.contains(&bone) {
            return named;
        }
        let hips = self.upright_legs().map(|leg| leg.segments[0]);
        let hands_and_hips = self.body.hands.iter().copied().chain(hips);
        let mut related = hands_and_hips
            .filter(|&other| skeleton.carries(bone, other) || skeleton.carries(other, bone));
        match (related.next(), related.next()) {
            (Some(only), None) => self.stance.local_point(skeleton.at(only)).x.signum(),
            _ => 0.0,
        }
    }

    pub(super) fn is_hand(&self, bone: usize) -> bool {
        self.is_part(bone, "hand", self.body.hands.contains(&bone))
    }

    pub(super) fn is_head(&self, bone: usize) -> bool {
        self.is_part(bone, "head", self.body.neck.last() == Some(&bone))
    }

    /// Whether a bone's name has this word. If no bone's has, it is whether the analyser found the
    /// bone to be that part of an upright body.
    fn is_part(&self, bone: usize, word: &str, was_found: bool) -> bool {
        let has_word = |bone: usize| self.skeleton.words(bone).has(word);
        has_word(bone)
            || (was_found
                && self.build == BodyType::Upright
                && !(0..self.skeleton.len()).any(has_word))
    }
}
