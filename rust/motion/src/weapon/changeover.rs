//! Takes the firing hand to a holster and back, to put one gun away or to take another.
//!
//! A gun changes places only while the hand is exactly at its holster, so it never jumps. Guns are
//! told apart by a `Key` of the caller's. Poses are in the skeleton's space.

use super::bearer::Bearer;
use crate::pose::Fade;
use crate::{Pose, Transform};

#[derive(Clone, Copy, Debug)]
pub struct Changeover<Key> {
    in_hand: Option<Key>,
    /// The gun whose holster the hand is going to, or coming from.
    visited: Option<Key>,
    /// From 0 where the clip and the aim have the hand, to 1 at the holster.
    reach: Fade,
    /// From 0 at `departure`, to 1 at the visited holster.
    travel: Fade,
    /// Where the hand was going when it turned to another holster.
    departure: Transform,
    /// Where it was last going.
    destination: Transform,
}

impl<Key> Default for Changeover<Key> {
    fn default() -> Self {
        Self {
            in_hand: None,
            visited: None,
            reach: Fade::at(0.0),
            travel: Fade::at(1.0),
            departure: Transform::IDENTITY,
            destination: Transform::IDENTITY,
        }
    }
}

impl<Key: Copy + PartialEq> Changeover<Key> {
    pub fn in_hand(&self) -> Option<Key> {
        self.in_hand
    }

    /// For a gun that is given or dropped, and does not pass through a holster.
    pub fn set_in_hand(&mut self, gun: Option<Key>) {
        self.in_hand = gun;
    }

    /// The gun whose holster [`Self::pose`] needs.
    pub fn visited(&self) -> Option<Key> {
        self.visited.filter(|_| self.is_reaching())
    }

    pub fn is_reaching(&self) -> bool {
        self.reach.weight() > 0.0
    }

    /// Whether the hand has come far enough from the holster for the other to join it.
    pub fn is_in_front(&self) -> bool {
        self.reach.weight() < 0.5
    }

    /// Works toward having `wanted` in the hand. Each move of the hand takes `time` seconds.
    pub fn advance(&mut self, wanted: Option<Key>, time: f32, delta: f32) {
        let errand = self.in_hand.or(wanted).filter(|_| self.in_hand != wanted);
        if errand.is_some() && errand != self.visited {
            self.visited = errand;
            self.departure = self.destination;
            self.travel = Fade::at(if self.is_reaching() { 0.0 } else { 1.0 });
        }
        let reach = self.reach.switch(errand.is_some(), time, delta);
        let travel = self.travel.switch(true, time, delta);
        if errand.is_some() && reach == 1.0 && travel == 1.0 {
            self.in_hand = wanted.filter(|_| self.in_hand.is_none());
        }
    }

    /// Moves the arm. `at_holster` is the hand's bone when it is on the visited gun, unless that is gone.
    pub fn pose(&mut self, bearer: &Bearer, at_holster: Option<Transform>, pose: &mut Pose) {
        if !self.is_reaching() {
            return;
        }
        let detour = bearer.detour(pose);
        if let Some(at_holster) = at_holster {
            self.destination = curve(&self.departure, &detour, &at_holster, self.travel.eased());
        }
        let weight = self.reach.eased();
        let start = pose.transform(bearer.hand_bone());
        bearer.reach(&curve(&start, &detour, &self.destination, weight), weight, pose);
    }
}

/// A Bézier curve. Each half turns by less than half a turn, so the hand never flips to the other way round.
fn curve(from: &Transform, through: &Transform, to: &Transform, weight: f32) -> Transform {
    from.lerp(through, weight).lerp(&through.lerp(to, weight), weight)
}
