//! What can be told about a humanoid or an animal from its skeleton's rest pose and bone names.

mod feet;
mod upper_body;

pub use upper_body::AimBones;

use crate::Pose;
use crate::aim::LookRig;
use crate::ik::Limb;
use glam::{Mat3, Quat, Vec3};

/// One bone at rest.
#[derive(Clone, Debug)]
pub struct Bone {
    /// As it is in the skeleton.
    pub name: String,
    /// Its parent's index. Following parents must not lead in a circle.
    pub parent: Option<usize>,
    /// In the skeleton's space.
    pub rest: Pose,
}

/// A skeleton at rest, with its facing worked out.
#[derive(Clone, Debug)]
pub struct BodyPlan {
    bones: Vec<Bone>,
    /// The words of each bone's name.
    words: Vec<Vec<String>>,
    orientation: Quat,
}

impl BodyPlan {
    /// `model` turns the model's own axes, with +Y up, into the skeleton's space. The facing comes
    /// from bones named for left and right. Without those it is +Z, as glTF has it.
    pub fn new(bones: Vec<Bone>, model: Quat) -> Self {
        let up = model * Vec3::Y;
        let words: Vec<_> = bones.iter().map(|bone| words(&bone.name)).collect();
        let middle_of = |side: f32| {
            // Hips and collars stay put, however the rest pose holds the limbs.
            let is_on_side = |bone: usize| side_of(&words[bone]) == side;
            let is_top =
                |&bone: &usize| is_on_side(bone) && !bones[bone].parent.is_some_and(is_on_side);
            let tops = || (0..bones.len()).filter(is_top);
            tops().map(|bone| bones[bone].rest.position).sum::<Vec3>() / tops().count() as f32
        };
        let across = (middle_of(1.0) - middle_of(-1.0)).reject_from_normalized(up);
        let right = across.try_normalize().unwrap_or(model * Vec3::NEG_X);
        // Rest poses are a little lopsided, but models are built along an axis.
        let axes = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|axis| model * axis);
        let right = axes.into_iter().find(|axis| axis.dot(right) > 0.95).unwrap_or(right);
        let orientation = Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize();
        Self { bones, words, orientation }
    }

    /// A look that turns `joints`, which must not be empty. `forward` is the way that the last
    /// one points, in its own space, if that is not to be worked out.
    pub fn look(&self, joints: Vec<(usize, f32)>, forward: Option<Vec3>) -> LookRig {
        let (bone, _) = joints[joints.len() - 1];
        let into_bone = self.bones[bone].rest.rotation.conjugate();
        let back = -forward
            .and_then(Vec3::try_normalize)
            .unwrap_or_else(|| (into_bone * self.forward_of(bone)).normalize());
        let up = into_bone * self.orientation * Vec3::Y;
        let right = up.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
        let forward = Quat::from_mat3(&Mat3::from_cols(right, back.cross(right).normalize(), back))
            .normalize();
        LookRig { body: self.orientation, joints, forward }
    }

    /// The way that a bone points at rest: along itself for a hand or an arm, and forward for the
    /// trunk, the head and the eyes.
    fn forward_of(&self, bone: usize) -> Vec3 {
        let forward = self.orientation * Vec3::NEG_Z;
        let Bone { parent, rest: Pose { position, .. }, .. } = &self.bones[bone];
        if self.side(bone) == 0.0 || self.is_called(bone, "eye") {
            return forward;
        }
        let children = self.bones.iter().filter(|child| child.parent == Some(bone));
        let fingers = children.filter(|child| !child.name.to_lowercase().contains("thumb"));
        let onward =
            fingers.map(|child| child.rest.position - *position).sum::<Vec3>().try_normalize();
        onward
            .or_else(|| (*position - self.bones[(*parent)?].rest.position).try_normalize())
            .unwrap_or(forward)
    }

    /// The nearest bone above this one that is a joint, and not a twist or helper bone.
    pub fn joint_above(&self, bone: usize) -> Option<usize> {
        self.above(bone).find(|&above| {
            self.bones[above].rest.position.distance(self.bones[bone].rest.position) > 1e-6
                && !self.is_helper(above)
        })
    }

    /// The limb of three joints. Where the rest pose does not show which way it bends,
    /// knees go forward and elbows back.
    pub fn limb(&self, limb: [usize; 3]) -> Limb {
        let [root, middle, tip] = limb.map(|bone| self.bones[bone].rest.position);
        let along = (tip - root).normalize_or_zero();
        let shown = (middle - root) - along * along.dot(middle - root);
        let is_leg =
            along.dot(self.orientation * Vec3::Y) < -0.9 && !self.is_called(limb[2], "hand");
        let usual = self.orientation * if is_leg { Vec3::NEG_Z } else { Vec3::Z };
        let bend =
            if shown.length() > 0.02 * tip.distance(root) { shown.normalize() } else { usual };
        Limb { joints: limb, usual_bend: self.bones[limb[0]].rest.rotation.conjugate() * bend }
    }

    fn above(&self, bone: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.bones[bone].parent, |&above| self.bones[above].parent)
    }

    fn children(&self, bone: usize) -> impl Iterator<Item = usize> {
        (0..self.bones.len()).filter(move |&child| self.bones[child].parent == Some(bone))
    }

    fn side(&self, bone: usize) -> f32 {
        side_of(&self.words[bone])
    }

    fn is_called(&self, bone: usize, word: &str) -> bool {
        self.words[bone].iter().any(|found| found == word)
    }

    fn is_helper(&self, bone: usize) -> bool {
        let Bone { name, parent, .. } = &self.bones[bone];
        // Rigify splits a segment in two, and names the second half `….001`.
        let is_half = parent.is_some_and(|parent| {
            matches!(name.strip_prefix(&self.bones[parent].name), Some(".001" | "_001"))
        });
        is_half || ["twist", "roll", "helper"].iter().any(|word| self.is_called(bone, word))
    }
}

/// 1 for right, −1 for left and 0 for neither.
fn side_of(words: &[String]) -> f32 {
    let side = |word: &String| match word.as_str() {
        "right" | "r" => Some(1.0),
        "left" | "l" => Some(-1.0),
        _ => None,
    };
    words.iter().find_map(side).unwrap_or(0.0)
}

/// Splits a name at punctuation, digits and capitals, in lower case.
pub(crate) fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut was_lower = false;
    for letter in name.chars() {
        if !letter.is_alphabetic() || (was_lower && letter.is_uppercase()) {
            spaced.push(' ');
        }
        spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
        was_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
