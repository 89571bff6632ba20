//! What a snapshot holds besides a creature's motion: its route, its wounds and its fall.

use crate::base::plausible::{Plausible, plausible};
use crate::locomote::gait::WalkerRig;
use crate::locomote::route::Progress;
use crate::solve::whole::{Moving, Stagger};
use crate::world::NamedBody;
use glam::Vec3;

/// Two creatures are of one build if each hip is this near to the other's, in L.
/// So a save outlasts a change of stance, and a horse is still told from a beetle.
const MAX_HIP_DIFFERENCE: f32 = 0.3;

/// What has been done to a creature, and where it is going.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Condition {
    /// What tells its build from others. `None` in snapshots from before format 3.
    pub proportions: Option<Proportions>,
    /// Its progress through a map.
    pub route: Progress,
    /// Its wounds.
    pub injuries: Injuries,
    /// Present while any part of it is limp.
    pub fall: Option<Fall>,
    /// What multiplies its albedo, if a swarm has given it a colour.
    pub tint: Option<[f32; 4]>,
    /// The first bone of each leg that has been taken off its solver.
    pub removed_legs: Vec<String>,
    /// What its place is measured against, in world space.
    pub landmark: Option<NamedBody>,
    /// A lasting name for the creature that it rides.
    pub mount: Option<String>,
}

/// Where the hips are, in the creature's space and in L.
#[derive(Clone, Debug, PartialEq)]
pub struct Proportions {
    pub(super) hips: Vec<Vec3>,
}

/// A creature's wounds. Bones go by name, so that wounds outlast a change to the skeleton.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Injuries {
    /// The bones that are hurt.
    pub hurts: Vec<Hurt>,
    /// The names of the bones that are cut off.
    pub severed: Vec<String>,
    /// Its drift from a shove.
    pub stagger: Stagger,
}

/// One wound.
#[derive(Clone, Debug, PartialEq)]
pub struct Hurt {
    /// The bone's name.
    pub bone: String,
    /// From 0, which is unhurt, to 1.
    pub amount: f32,
}

/// A ragdoll.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fall {
    /// The bones that were handed to physics. With none, the whole body was.
    pub tops: Vec<String>,
    /// The name of each limp bone, and its motion in world space.
    pub bones: Vec<(String, Moving)>,
}

impl Condition {
    /// Forgets its route and its stagger, and the motion of a fall if that is out of range.
    pub(super) fn come_to_rest(&mut self) {
        self.route = Progress::default();
        self.injuries.stagger = Stagger::default();
        if let Some(fall) = &mut self.fall
            && !fall.is_plausible()
        {
            fall.bones.clear();
        }
    }

    /// Whether it may have been saved by a creature with these legs.
    pub fn fits(&self, rig: &WalkerRig) -> bool {
        self.proportions.as_ref().is_none_or(|saved| saved.fit(rig))
    }
}

impl Injuries {
    /// Whether no bone is hurt or cut off.
    pub fn is_unhurt(&self) -> bool {
        self.severed.is_empty() && self.hurts.iter().all(|hurt| hurt.amount == 0.0)
    }
}

impl Proportions {
    /// Those of a creature with these legs.
    pub fn of(rig: &WalkerRig) -> Self {
        let hip = |leg: usize| rig.layout(leg).hip / rig.leg_length();
        Self { hips: (0..rig.leg_count()).map(hip).collect() }
    }

    /// Whether a creature with these legs is of the same build.
    pub fn fit(&self, rig: &WalkerRig) -> bool {
        let own = Self::of(rig).hips;
        self.hips.len() == own.len()
            && self
                .hips
                .iter()
                .zip(own)
                .all(|(saved, own)| saved.distance(own) < MAX_HIP_DIFFERENCE)
    }
}

impl Plausible for Fall {
    fn is_plausible(&self) -> bool {
        self.bones.iter().all(|(_, bone)| bone.is_plausible())
    }
}

impl Plausible for Condition {
    fn is_plausible(&self) -> bool {
        plausible!(self.route, self.injuries.stagger, self.fall, self.landmark)
            && self.injuries.hurts.iter().all(|hurt| (0.0..=1.0).contains(&hurt.amount))
            && self.tint.iter().flatten().all(|channel| channel.is_finite())
    }
}
