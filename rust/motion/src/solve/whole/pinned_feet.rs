//! Keeps a body's feet where they are while its trunk is moved.
//!
//! The legs are measured before the move and solved back to their feet after it, so whatever moves
//! the trunk in between needs to know nothing of them.

use super::chain::MeasuredLimb;
use super::root::translate_body;
use crate::rig::Articulation;
use crate::rig::articulation::MAX_CHAINS;
use crate::{Pose, Transform};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

/// The fraction of its full length that a leg is stretched to, unless the clip has it straighter.
const MAX_EXTENSION: f32 = 0.997;

/// A limb as the pose had it, and where its tip should be.
pub(super) struct PinnedLimb {
    /// Its index among the body's chains.
    pub chain: usize,
    pub measured: MeasuredLimb,
    /// The pose of the link that it hangs from, when it was measured.
    mount: Transform,
    pub target: Vec3,
    /// The rotation that its hand or foot should have. With `None`, that follows the limb.
    pub rotation: Option<Quat>,
}

impl PinnedLimb {
    /// Pins the chain at `index` where it is now.
    pub fn read(body: &Articulation, index: usize, pose: &Pose) -> Self {
        let chain = &body.chains[index];
        let target = body.tip(chain, pose);
        Self {
            chain: index,
            measured: MeasuredLimb::new(body, chain, chain.segments.len(), target, pose),
            mount: pose.transform(body.links[chain.mount].bone),
            target,
            rotation: chain.end.map(|end| pose.transform(body.links[end].bone).rotation),
        }
    }

    /// The farthest that its root may be from its target.
    pub fn max_reach(&self) -> f32 {
        self.measured.length().max(MAX_EXTENSION * self.measured.max_length)
    }

    /// How high its tip is above the ground when it stands.
    pub fn ankle_height(&self, body: &Articulation) -> f32 {
        let chain = &body.chains[self.chain];
        if chain.end.is_some() { body.stance.local_point(chain.tip).y } else { 0.0 }
    }

    /// Solves the limb for its target. Its own joints must not have changed since it was read.
    pub fn restore(&self, body: &Articulation, pose: &mut Pose) {
        let carried = self.carried(body, pose);
        self.measured.reach(carried.local_point(self.target), carried.rotation, pose);
        if let Some(end) = body.chains[self.chain].end
            && let Some(wanted) = self.rotation
        {
            let bone = body.links[end].bone;
            pose.rotate(bone, (wanted * pose.transform(bone).rotation.conjugate()).normalize());
        }
    }

    /// How the trunk has moved the limb since it was read.
    fn carried(&self, body: &Articulation, pose: &Pose) -> Transform {
        pose.transform(body.links[body.chains[self.chain].mount].bone) * self.mount.inverse()
    }

    /// How far the body must come down for the target to be in reach. Negative if it is already.
    fn required_drop(&self, body: &Articulation, up: Vec3, pose: &Pose) -> f32 {
        let offset = self.carried(body, pose).point(self.measured.root) - self.target;
        let height = offset.dot(up);
        let reach = self.max_reach();
        let horizontal_squared = offset.length_squared() - height * height;
        let max_height = (reach * reach - horizontal_squared).max(0.0).sqrt();
        height - max_height
    }
}

/// One hand that keeps its place relative to the other.
#[derive(Clone, Copy)]
struct TwoHandedGrip {
    leading_chain: usize,
    following_chain: usize,
    /// The following hand in the space of the leading one.
    offset: Transform,
}

impl TwoHandedGrip {
    /// `None` unless `bone` is on a limb with a hand, and another arm has a hand too.
    fn read(body: &Articulation, bone: usize, pose: &Pose) -> Option<Self> {
        let leading_chain = body.links[body.owner(bone)?].chain?;
        let following_chain = (0..body.chains.len())
            .find(|&chain| chain != leading_chain && !body.chains[chain].is_leg)?;
        let leading_hand = hand_pose(body, leading_chain, pose)?;
        let following_hand = hand_pose(body, following_chain, pose)?;
        let offset = leading_hand.inverse() * following_hand;
        Some(Self { leading_chain, following_chain, offset })
    }

    fn restore(&self, body: &Articulation, pose: &mut Pose) {
        let Some(leading_hand) = hand_pose(body, self.leading_chain, pose) else { return };
        let wanted = leading_hand * self.offset;
        let mut arm = PinnedLimb::read(body, self.following_chain, pose);
        arm.target = wanted.position;
        arm.rotation = Some(wanted.rotation);
        arm.restore(body, pose);
    }
}

fn hand_pose(body: &Articulation, chain: usize, pose: &Pose) -> Option<Transform> {
    let hand = body.chains[chain].end?;
    Some(pose.transform(body.links[hand].bone))
}

/// The feet, and perhaps a hand, that are to be put back after the trunk has moved.
pub struct PinnedFeet {
    pub(super) legs: ArrayVec<PinnedLimb, MAX_CHAINS>,
    grip: Option<TwoHandedGrip>,
}

impl PinnedFeet {
    /// Pins the legs for which `is_pinned` is true, given their index among the chains.
    pub fn read(body: &Articulation, is_pinned: impl Fn(usize) -> bool, pose: &Pose) -> Self {
        let chains = body.legs().map(|(index, _)| index).filter(|&index| is_pinned(index));
        let legs = chains.map(|index| PinnedLimb::read(body, index, pose));
        Self { legs: legs.collect(), grip: None }
    }

    /// Makes the other hand follow the one that carries `bone`, as on a rifle.
    pub fn pin_other_hand(&mut self, body: &Articulation, bone: usize, pose: &Pose) {
        self.grip = TwoHandedGrip::read(body, bone, pose);
    }

    /// The leg with this index among the chains, if it is pinned.
    pub(super) fn leg(&self, chain: usize) -> Option<&PinnedLimb> {
        self.legs.iter().find(|leg| leg.chain == chain)
    }

    /// The height of the ground along the body's up, judged by the lowest foot.
    pub(super) fn ground_height(&self, body: &Articulation) -> f32 {
        let up = body.stance.up();
        let soles = self.legs.iter().map(|leg| leg.target.dot(up) - leg.ankle_height(body));
        soles.reduce(f32::min).unwrap_or(body.stance.position.dot(up))
    }

    /// Lowers the body until every foot is in reach, and puts the feet and the gripping hand back.
    pub fn restore(&self, body: &Articulation, pose: &mut Pose) {
        let up = body.stance.up();
        let drops = self.legs.iter().map(|leg| leg.required_drop(body, up, pose));
        let drop = drops.fold(0.0, f32::max);
        if drop > 0.0 && !body.is_sprawling {
            translate_body(body, -up * drop, pose);
        }
        for leg in &self.legs {
            leg.restore(body, pose);
        }
        if let Some(grip) = &self.grip {
            grip.restore(body, pose);
        }
    }
}
