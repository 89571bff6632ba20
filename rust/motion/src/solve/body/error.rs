//! What is checked of the bones that a body is made from.

use crate::rig::Skeleton;

/// The most bones that a body can move.
pub const MAX_BODY_BONES: usize = 255;

/// Why some bones are not a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BodyError {
    /// It has no spine, neck, tail, arm or wing.
    #[error("it lists no bones")]
    Empty,
    /// Its parts are in separate trees of the skeleton.
    #[error("no one bone carries all those that it lists")]
    NoRoot,
    /// It is over [`MAX_BODY_BONES`].
    #[error("it would move more than {MAX_BODY_BONES} bones")]
    TooLarge,
    /// This bone does not hang from the one before it.
    #[error("a bone does not hang from the one that is listed before it")]
    Broken(usize),
    /// This hand is not on an arm.
    #[error("a hand has no forearm and upper arm above it")]
    NoArm(usize),
    /// Its spine cannot be laid along a track.
    #[error("a long body needs a spine of three bones or more, with some length")]
    Short,
}

/// Checks that each bone hangs from the one before, and returns the first one's carrier.
pub(super) fn chain_carrier(skeleton: &Skeleton, chain: &[usize]) -> Result<usize, BodyError> {
    let is_broken = |pair: &&[usize]| pair[0] == pair[1] || !skeleton.carries(pair[0], pair[1]);
    match chain.windows(2).find(is_broken) {
        Some(pair) => Err(BodyError::Broken(pair[1])),
        None => skeleton.carrier(chain[0]).ok_or(BodyError::Broken(chain[0])),
    }
}
