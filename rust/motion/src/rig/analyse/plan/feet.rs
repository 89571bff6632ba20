//! Finds the legs that a body stands on.

use super::BodyPlan;
use crate::rig::{GroundRig, GroundedLeg};
use glam::Vec3;

/// An ankle is the first joint of a limb below this share of the height of the limb's top.
const ANKLE_HEIGHT: f32 = 0.22;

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
