//! Finds the legs that a body stands on.

use super::{AimBones, BodyPlan};
use crate::rig::{GroundRig, GroundedLeg, StrideRig};
use glam::Vec3;

/// An ankle is the first joint of a limb below this share of the height of the limb's top.
const ANKLE_HEIGHT: f32 = 0.22;
/// The cosine of the most that an upright trunk leans.
const ERECT: f32 = 0.7;

impl BodyPlan {
    /// The ankles of all limbs that reach the ground at rest, which passes through `origin`.
    pub fn ankles(&self, origin: Vec3) -> Vec<usize> {
        let found = self
            .rig()
            .map(|rig| rig.upright_legs.iter().map(|leg| leg.foot).collect::<Option<Vec<_>>>());
        let mut ankles = found.flatten().unwrap_or_else(|| self.named_ankles(origin));
        ankles.sort_unstable();
        ankles
    }

    /// For a body that does not stand on upright legs: the first low joint of each named side.
    fn named_ankles(&self, origin: Vec3) -> Vec<usize> {
        let is_low = |bone: usize| {
            self.top_of_limb(bone).is_some_and(|top| {
                self.height(bone, origin) < ANKLE_HEIGHT * self.height(top, origin)
            })
        };
        (0..self.skeleton.len())
            .filter(|&bone| {
                is_low(bone) && !self.above(bone).any(is_low) && self.leg(bone, origin).is_some()
            })
            .collect()
    }

    /// The rig for these ankles, or `None` if one is not on a leg or no one bone carries them all.
    pub fn ground(&self, ankles: &[usize], origin: Vec3) -> Option<GroundRig> {
        let legs: Vec<GroundedLeg> =
            ankles.iter().map(|&ankle| self.leg(ankle, origin)).collect::<Option<_>>()?;
        let carries_all = |&bone: &usize| {
            legs.iter().all(|leg| self.above(leg.limb.joints[0]).any(|above| above == bone))
        };
        Some(GroundRig {
            pelvis: self.above(legs.first()?.limb.joints[0]).find(carries_all)?,
            legs,
        })
    }

    /// What else it takes to warp the stride of these legs.
    #[doc(hidden)]
    pub fn stride(&self, ground: &GroundRig) -> StrideRig {
        let (skeleton, pelvis) = (&self.skeleton, ground.pelvis);
        let chest = self.hand(true).and_then(|hand| self.aim(hand.0, &AimBones::default()));
        let chest = chest.and_then(|rig| rig.spine.last().copied());
        let is_erect = |&chest: &usize| {
            let trunk = (skeleton.at(chest) - skeleton.at(pelvis)).normalize_or_zero();
            ground.legs.len() == 2
                && skeleton.carries(pelvis, chest)
                && trunk.dot(self.orientation * Vec3::Y) > ERECT
        };
        let above_pelvis = |chest| skeleton.ancestry(chest).take_while(|&bone| bone != pelvis);
        let mut spine: Vec<usize> =
            chest.filter(is_erect).into_iter().flat_map(above_pelvis).collect();
        spine.reverse();
        let home = |leg: &GroundedLeg| {
            let [hip, _, ankle] = leg.limb.joints.map(|bone| skeleton.at(bone));
            ankle.midpoint(leg.toe.map_or(ankle, |toe| skeleton.at(toe.0))) - hip
        };
        let into_chest = skeleton.rest(chest.unwrap_or(pelvis)).rotation.conjugate();
        StrideRig {
            body: self.orientation,
            pelvis,
            spine,
            chest_forward: into_chest * self.orientation * Vec3::NEG_Z,
            homes: ground.legs.iter().map(home).collect(),
        }
    }

    fn leg(&self, ankle: usize, origin: Vec3) -> Option<GroundedLeg> {
        let mut knee = self.joint_above(ankle)?;
        let mut hip = self.joint_above(knee)?;
        // An animal's hind leg has a third segment, which is carried along with the second.
        let drop =
            |upper: usize, lower: usize| self.height(upper, origin) - self.height(lower, origin);
        if let Some(higher) = self
            .joint_above(hip)
            .filter(|&higher| self.side(higher) != 0.0 && drop(higher, hip) > 0.5 * drop(hip, knee))
        {
            (hip, knee) = (higher, hip);
        }
        let found =
            self.rig().and_then(|rig| rig.upright_legs.iter().find(|leg| leg.foot == Some(ankle)));
        let toe = found
            .and_then(|leg| leg.toe)
            .or(self.children(ankle).next())
            .map(|toe| (toe, self.height(toe, origin)));
        Some(GroundedLeg {
            limb: self.limb([hip, knee, ankle]),
            ankle_height: self.height(ankle, origin),
            toe,
        })
    }

    fn top_of_limb(&self, bone: usize) -> Option<usize> {
        self.above(bone).take_while(|&above| self.side(above) != 0.0).last()
    }

    fn height(&self, bone: usize, origin: Vec3) -> f32 {
        (self.skeleton.at(bone) - origin).dot(self.orientation * Vec3::Y)
    }
}
