//! Keeps a body's feet where they are while its trunk is moved.

use super::chain::Span;
use super::move_body;
use crate::rig::Articulation;
use crate::rig::articulation::MAX_CHAINS;
use crate::{Bones, Pose};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

/// The share of its full length that a leg is stretched to, unless the clip has it straighter.
const STRAIGHTEST: f32 = 0.997;

/// A limb as the pose had it, and where its tip should be.
pub(super) struct Held {
    pub chain: usize,
    pub span: Span,
    /// The link that it hangs from, as it was.
    pub mount: Pose,
    pub target: Vec3,
    /// How its hand or foot should be turned, if not as the limb leaves it.
    pub rotation: Option<Quat>,
}

impl Held {
    pub fn read(body: &Articulation, index: usize, bones: &impl Bones) -> Self {
        let chain = &body.chains[index];
        let target = body.tip(chain, bones);
        Self {
            chain: index,
            span: Span::measure(body, (chain, chain.segments.len()), target, bones),
            mount: bones.pose(body.links[chain.mount].bone),
            target,
            rotation: chain.end.map(|end| bones.pose(body.links[end].bone).rotation),
        }
    }

    pub fn longest(&self) -> f32 {
        self.span.length().max(STRAIGHTEST * self.span.longest)
    }

    /// How the trunk has moved the limb since it was read.
    pub fn carried(&self, body: &Articulation, bones: &impl Bones) -> Pose {
        bones.pose(body.links[body.chains[self.chain].mount].bone) * self.mount.inverse()
    }

    /// The limb's own joints must be as they were read.
    pub fn restore(&self, body: &Articulation, bones: &mut impl Bones) {
        let carried = self.carried(body, bones);
        self.span.reach(carried.local_point(self.target), carried.rotation, bones);
        if let Some((end, wanted)) = body.chains[self.chain].end.zip(self.rotation) {
            let bone = body.links[end].bone;
            bones.turn(bone, (wanted * bones.pose(bone).rotation.conjugate()).normalize());
        }
    }
}

/// The limbs that are held.
pub struct Footing {
    pub(super) limbs: ArrayVec<Held, MAX_CHAINS>,
    /// One hand that keeps its place against another: their chains, and that place.
    grip: Option<(usize, usize, Pose)>,
}

impl Footing {
    /// Holds the legs that it `has`, by their index among the chains.
    pub fn read(body: &Articulation, has: impl Fn(usize) -> bool, bones: &impl Bones) -> Self {
        let legs = body.legs().filter(|leg| has(leg.0));
        Self { limbs: legs.map(|(leg, _)| Held::read(body, leg, bones)).collect(), grip: None }
    }

    /// Has the other hand go along with the one that carries `bone`, as on a rifle.
    pub fn share_grip(&mut self, body: &Articulation, bone: usize, bones: &impl Bones) {
        let hand = |chain: usize| Some(bones.pose(body.links[body.chains[chain].end?].bone));
        self.grip = body.owner(bone).and_then(|link| {
            let leader = body.links[link].chain?;
            let mut arms = (0..body.chains.len()).filter(|&it| !body.chains[it].is_leg);
            let other = arms.find(|&arm| arm != leader)?;
            Some((leader, other, hand(leader)?.inverse() * hand(other)?))
        });
    }

    /// The height of the ground along the body's up, going by the lowest foot.
    pub(super) fn ground(&self, body: &Articulation) -> f32 {
        let levels =
            self.limbs.iter().map(|leg| leg.target.dot(body.stance.up()) - sole(body, leg));
        levels.reduce(f32::min).unwrap_or(body.stance.position.dot(body.stance.up()))
    }

    /// Lowers the body until every foot is in reach, and puts them back.
    pub fn restore(&self, body: &Articulation, bones: &mut impl Bones) {
        let up = body.stance.up();
        let excess = |leg: &Held| {
            let offset = leg.carried(body, bones).point(leg.span.root) - leg.target;
            let (height, longest) = (offset.dot(up), leg.longest());
            let room = longest * longest - (offset.length_squared() - height * height);
            height - room.max(0.0).sqrt()
        };
        let drop = self.limbs.iter().map(excess).fold(0.0, f32::max);
        if drop > 0.0 && !body.is_sprawling {
            move_body(body, &Pose { position: -up * drop, ..Pose::IDENTITY }, bones);
        }
        self.limbs.iter().for_each(|leg| leg.restore(body, bones));
        if let Some((leader, other, place)) = self.grip
            && let Some(hand) = body.chains[leader].end
        {
            let wanted = bones.pose(body.links[hand].bone) * place;
            let (target, rotation) = (wanted.position, Some(wanted.rotation));
            Held { target, rotation, ..Held::read(body, other, bones) }.restore(body, bones);
        }
    }
}

/// How high a leg's tip is when it stands.
pub(super) fn sole(body: &Articulation, leg: &Held) -> f32 {
    let chain = &body.chains[leg.chain];
    chain.end.map_or(0.0, |_| body.stance.local_point(chain.tip).y)
}
