//! What can be told about a humanoid or an animal from its skeleton's rest pose and bone names.

mod feet;
mod fitting;
mod links;
mod upper_body;

pub use upper_body::AimBones;

use super::{Hints, Specimen};
use crate::rig::{Articulation, BodyType, Bone, Limb, LookRig, Rig, Skeleton};
use glam::{Mat3, Quat, Vec3};

/// A skeleton at rest, with its facing worked out.
#[derive(Clone, Debug)]
pub struct BodyPlan {
    skeleton: Skeleton,
    orientation: Quat,
    /// What the analyser made of it, if anything.
    rig: Option<Rig>,
    /// Its links: for posing, and for physics.
    articulations: [Articulation; 2],
}

impl BodyPlan {
    /// `model` turns the model's own axes, with +Y up, into the skeleton's space. The facing comes
    /// from bones named for left and right. Without those it is +Z, as glTF has it.
    pub fn new(bones: Vec<Bone>, model: Quat) -> Self {
        Self::of(Specimen::new(bones), model)
    }

    /// The same, with the evidence of the skin.
    #[doc(hidden)]
    pub fn of(mut specimen: Specimen, model: Quat) -> Self {
        let up = model * Vec3::Y;
        specimen.likely_ups = vec![up];
        let orphans =
            || specimen.bones.iter().map(|bone| Bone { parent: None, ..bone.clone() }).collect();
        let skeleton = Skeleton::new(specimen.bones.clone()).or_else(|_| Skeleton::new(orphans()));
        let skeleton = skeleton.expect("bones with no parents are all roots");
        let right = named_right(&skeleton, model);
        let hints = Hints {
            forward: Some(up.cross(right.unwrap_or(model * Vec3::NEG_X))),
            ..Hints::default()
        };
        let read = |hints: &Hints| Rig::readings(&specimen, hints).ok()?.into_iter().next();
        let stands = |rig: &Rig| rig.stance.up().dot(up) > 0.95;
        // A spider or a snake may face any way, since no aim or stride goes by that.
        let unhinted = || read(&Hints::default()).filter(|rig| rig.build != BodyType::Upright);
        let rig = read(&hints).filter(stands).or_else(|| unhinted().filter(stands));
        let right = right.unwrap_or(model * Vec3::NEG_X);
        let orientation = Quat::from_mat3(&Mat3::from_cols(right, up, right.cross(up))).normalize();
        let mut plan = Self {
            skeleton: rig.as_ref().map_or(skeleton, |rig| rig.skeleton.clone()),
            orientation,
            rig,
            articulations: Default::default(),
        };
        plan.articulations = [false, true].map(|coarse| plan.articulate(&specimen.skin, coarse));
        plan
    }

    /// Its links, if it could be read. For physics there are fewer.
    #[doc(hidden)]
    pub fn articulation(&self, is_for_physics: bool) -> Option<&Articulation> {
        Some(&self.articulations[usize::from(is_for_physics)]).filter(|it| it.volume.is_normal())
    }

    /// With the carriers of its loose bones.
    #[doc(hidden)]
    pub fn skeleton(&self) -> &Skeleton {
        &self.skeleton
    }

    /// Its whole body, if it stands on upright legs.
    #[doc(hidden)]
    pub fn rig(&self) -> Option<&Rig> {
        self.rig.as_ref().filter(|rig| rig.build == BodyType::Upright)
    }

    /// A look that turns `joints`, which must not be empty. `forward` is the way that the last
    /// one points, in its own space, if that is not to be worked out.
    pub fn look(&self, joints: Vec<(usize, f32)>, forward: Option<Vec3>) -> LookRig {
        let (bone, _) = joints[joints.len() - 1];
        let into_bone = self.skeleton.rest(bone).rotation.conjugate();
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
        let (skeleton, position) = (&self.skeleton, self.skeleton.at(bone));
        if self.side(bone) == 0.0 || self.is_called(bone, "eye") {
            return forward;
        }
        let fingers = self
            .children(bone)
            .filter(|&child| !skeleton.name(child).to_lowercase().contains("thumb"));
        let onward =
            fingers.map(|child| skeleton.at(child) - position).sum::<Vec3>().try_normalize();
        onward
            .or_else(|| (position - skeleton.at(skeleton.carrier(bone)?)).try_normalize())
            .unwrap_or(forward)
    }

    /// The nearest bone above this one that is a joint, and not a twist or helper bone.
    pub fn joint_above(&self, bone: usize) -> Option<usize> {
        self.skeleton.joint_above(bone)
    }

    /// The limb of three joints. Where the rest pose does not show which way it bends,
    /// knees go forward and elbows back.
    pub fn limb(&self, limb: [usize; 3]) -> Limb {
        let [root, middle, tip] = limb.map(|bone| self.skeleton.at(bone));
        let along = (tip - root).normalize_or_zero();
        let shown = (middle - root) - along * along.dot(middle - root);
        let is_leg =
            along.dot(self.orientation * Vec3::Y) < -0.9 && !self.is_called(limb[2], "hand");
        let usual = self.orientation * if is_leg { Vec3::NEG_Z } else { Vec3::Z };
        let bend =
            if shown.length() > 0.02 * tip.distance(root) { shown.normalize() } else { usual };
        Limb { joints: limb, usual_bend: self.skeleton.rest(limb[0]).rotation.conjugate() * bend }
    }

    fn above(&self, bone: usize) -> impl Iterator<Item = usize> {
        self.skeleton.ancestry(bone).skip(1)
    }

    fn children(&self, bone: usize) -> impl Iterator<Item = usize> {
        self.skeleton.children(bone).iter().copied()
    }

    /// 1 for right, −1 for left and 0 for neither: by name, or else by the limb that it is on.
    fn side(&self, bone: usize) -> f32 {
        let (skeleton, named) = (&self.skeleton, self.skeleton.words(bone).side());
        let Some(rig) = self.rig().filter(|rig| named == 0.0 && !rig.body.spine.contains(&bone))
        else {
            return named;
        };
        let ends = rig.body.hands.iter().chain(rig.upright_legs.iter().map(|leg| &leg.segments[0]));
        let mut own =
            ends.filter(|&&end| skeleton.carries(bone, end) || skeleton.carries(end, bone));
        match (own.next(), own.next()) {
            (Some(&end), None) => rig.stance.local_point(skeleton.at(end)).x.signum(),
            _ => 0.0,
        }
    }

    /// Whether its name has this word. Hands and heads are also known with no name.
    fn is_called(&self, bone: usize, word: &str) -> bool {
        let is_anonymous =
            || (0..self.skeleton.len()).all(|bone| !self.skeleton.words(bone).has(word));
        let is_found = self.rig().is_some_and(|rig| match word {
            "hand" => rig.body.hands.contains(&bone),
            "head" => rig.body.neck.last() == Some(&bone),
            _ => false,
        });
        self.skeleton.words(bone).has(word) || (is_found && is_anonymous())
    }
}

/// From the bones that are named for the left toward those for the right.
fn named_right(skeleton: &Skeleton, model: Quat) -> Option<Vec3> {
    let middle_of = |side: f32| {
        // Hips and collars stay put, however the rest pose holds the limbs.
        let is_on_side = |bone: usize| skeleton.words(bone).side() == side;
        let tops = || {
            (0..skeleton.len())
                .filter(|&bone| is_on_side(bone) && !skeleton.parent(bone).is_some_and(is_on_side))
        };
        tops().map(|bone| skeleton.at(bone)).sum::<Vec3>() / tops().count() as f32
    };
    let across = middle_of(1.0) - middle_of(-1.0);
    let right = Some(across)
        .filter(|it| it.is_finite())?
        .reject_from_normalized(model * Vec3::Y)
        .try_normalize()?;
    // Rest poses are a little lopsided, but models are built along an axis.
    let axes = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z].map(|axis| model * axis);
    Some(axes.into_iter().find(|axis| axis.dot(right) > 0.95).unwrap_or(right))
}
