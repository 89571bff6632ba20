//! The stored forms of a neck and a tail. [`crate::base::stored`] has the rules.

use super::neck::NeckState;
use super::rig::BodyState;
use super::tail::{TailGround, TailLinkState, TailState};
use crate::base::stored::{StoredSpring, convert_list};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What a body remembers between ticks.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredBody {
    /// Radians that the neck is raised by, to clear the ground.
    neck_raised: f32,
    /// The tail, which has no links if the body has none.
    tail: StoredTail,
}

impl From<BodyState> for StoredBody {
    fn from(BodyState { neck: NeckState { raised }, tail }: BodyState) -> Self {
        Self { neck_raised: raised, tail: tail.into() }
    }
}

impl From<StoredBody> for BodyState {
    fn from(StoredBody { neck_raised, tail }: StoredBody) -> Self {
        Self { neck: NeckState { raised: neck_raised }, tail: tail.into() }
    }
}

/// A tail in motion.
#[derive(Serialize, Deserialize)]
struct StoredTail {
    /// From its base to its tip.
    links: Vec<StoredTailLink>,
    /// Where its base was in the last tick.
    base: Vec3,
    /// How fast the base moves on the root.
    own_velocity: Vec3,
    /// How fast the base moves in all.
    velocity: Vec3,
}

impl From<TailState> for StoredTail {
    fn from(TailState { links, base, own_velocity, velocity }: TailState) -> Self {
        Self { links: convert_list(links), base, own_velocity, velocity }
    }
}

impl From<StoredTail> for TailState {
    fn from(StoredTail { links, base, own_velocity, velocity }: StoredTail) -> Self {
        Self { links: convert_list(links), base, own_velocity, velocity }
    }
}

/// One link of a tail.
#[derive(Serialize, Deserialize)]
struct StoredTailLink {
    /// Its rotation from rest.
    rotation: StoredSpring,
    /// The ground last found near its end: a point and a normal, in world space.
    ground: Option<(Vec3, Vec3)>,
    /// Seconds until its next ray, or until that ground is forgotten.
    wait: f32,
    /// Which of its rays it cast last.
    ray: u8,
}

impl From<TailLinkState> for StoredTailLink {
    fn from(TailLinkState { rotation, ground, wait, ray }: TailLinkState) -> Self {
        let ground = ground.map(|TailGround { point, normal }| (point, normal));
        Self { rotation: rotation.into(), ground, wait, ray }
    }
}

impl From<StoredTailLink> for TailLinkState {
    fn from(StoredTailLink { rotation, ground, wait, ray }: StoredTailLink) -> Self {
        let ground = ground.map(|(point, normal)| TailGround { point, normal });
        Self { rotation: rotation.into(), ground, wait, ray }
    }
}
