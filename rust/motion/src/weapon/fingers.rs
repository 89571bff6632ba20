//! Closes a hand's digits on a surface.
//!
//! Each digit tries a grid of poses, and takes the one that lies best on the surface without sinking
//! in. A pull toward a usual pose decides where there is nothing to touch. All is in the hand's axes.

use super::hand::{Digit, Hand, MAX_DIGITS, MAX_JOINTS};
use crate::Pose;
use crate::base::math::{arc, lerp};
use glam::{Quat, Vec3};

/// The angles that one joint tries, in radians.
struct Sweep {
    least: f32,
    most: f32,
    usual: f32,
    steps: usize,
}

/// What a digit tries. A finger's `swing` is toward the thumb, and its `root` is the knuckle's bend. A
/// thumb swings from the hand's edge round to the palm, and its `root` is its angle from the fingers.
struct Sweeps {
    swing: Sweep,
    root: Sweep,
    curl: Sweep,
}

const FINGER: Sweeps = Sweeps {
    swing: Sweep { least: -0.4, most: 0.0, usual: 0.0, steps: 3 },
    root: Sweep { least: 0.0, most: 1.5, usual: 0.8, steps: 11 },
    curl: Sweep { least: 0.3, most: 1.75, usual: 1.2, steps: 11 },
};
const TRIGGER_FINGER: Sweeps = Sweeps {
    swing: Sweep { least: 0.0, most: 0.4, usual: 0.15, steps: 4 },
    root: Sweep { least: -0.1, most: 0.7, usual: 0.15, steps: 6 },
    curl: Sweep { least: 0.5, most: 1.4, usual: 1.0, steps: 7 },
};
const THUMB: Sweeps = Sweeps {
    swing: Sweep { least: 0.3, most: 1.5, usual: 1.1, steps: 7 },
    root: Sweep { least: 0.3, most: 1.2, usual: 0.8, steps: 7 },
    curl: Sweep { least: 0.0, most: 0.9, usual: 0.45, steps: 6 },
};

/// The last joint bends by this fraction of the middle one's angle.
const TIP_CURL: f32 = 0.65;
/// What it costs to sink in by one radius of a finger, where a gap as large costs 1.
const SINKING_COST: f32 = 3.0;
/// A gap costs no more once it is this many radii wide.
const MAX_GAP: f32 = 4.0;
/// What it costs for a joint to be a radian from its usual angle.
const UNUSUAL_COST: f32 = 3.0;

/// The local rotation of each joint of each digit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FingerPose([[Quat; MAX_JOINTS]; MAX_DIGITS]);

impl Sweep {
    fn angles(&self) -> impl Iterator<Item = f32> {
        let last = (self.steps - 1).max(1) as f32;
        (0..self.steps).map(move |step| lerp(self.least, self.most, step as f32 / last))
    }
}

impl FingerPose {
    /// Also returns how badly the digits lie. `distance` is from a point to the surface, and
    /// negative inside.
    pub fn closed_on(
        hand: &Hand,
        has_trigger: bool,
        distance: impl Fn(Vec3) -> f32,
    ) -> (Self, f32) {
        let first_finger = hand.digits.iter().position(|digit| !digit.is_thumb);
        // A hand whose fingers are all one has none to spare for the trigger.
        let trigger_finger = first_finger.filter(|&it| has_trigger && it + 1 < hand.digits.len());
        let mut pose = Self::default();
        let mut total_cost = 0.0;
        for (index, digit) in hand.digits.iter().enumerate() {
            let sweeps = if digit.is_thumb {
                &THUMB
            } else if trigger_finger == Some(index) {
                &TRIGGER_FINGER
            } else {
                &FINGER
            };
            let (bends, cost) = best_bends(hand, digit, sweeps, &distance);
            total_cost += cost;
            let mut parent = digit.base;
            for (joint, phalanx) in digit.phalanges.iter().enumerate() {
                let rotation = bends[joint] * phalanx.straight;
                pose.0[index][joint] = (parent.conjugate() * rotation).normalize();
                parent = rotation;
            }
        }
        (pose, total_cost)
    }

    pub fn lerp(&self, other: &Self, weight: f32) -> Self {
        let mut blend = *self;
        for (own, other) in blend.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own = own.lerp(*other, weight);
        }
        blend
    }

    pub fn apply(&self, hand: &Hand, weight: f32, pose: &mut Pose) {
        if weight <= 0.0 {
            return;
        }
        for (digit, rotations) in hand.digits.iter().zip(&self.0) {
            for (phalanx, &rotation) in digit.phalanges.iter().zip(rotations) {
                pose.blend_local_rotation(phalanx.bone, rotation, weight);
            }
        }
    }
}

/// How each phalanx is rotated from lying straight, in the pose that costs least, and that cost.
fn best_bends(
    hand: &Hand,
    digit: &Digit,
    sweeps: &Sweeps,
    distance: &impl Fn(Vec3) -> f32,
) -> ([Quat; MAX_JOINTS], f32) {
    let mut best = [Quat::IDENTITY; MAX_JOINTS];
    let mut least_cost = f32::INFINITY;
    for swing in sweeps.swing.angles() {
        for root in sweeps.root.angles() {
            for curl in sweeps.curl.angles() {
                let bends = bends_for(hand.side, digit, swing, root, curl);
                let usual = Vec3::new(sweeps.swing.usual, sweeps.root.usual, sweeps.curl.usual);
                let cost = contact_cost(hand, digit, &bends, distance)
                    + UNUSUAL_COST * Vec3::new(swing, root, curl).distance_squared(usual);
                if cost < least_cost {
                    least_cost = cost;
                    best = bends;
                }
            }
        }
    }
    (best, least_cost)
}

fn bends_for(side: f32, digit: &Digit, swing: f32, root: f32, curl: f32) -> [Quat; MAX_JOINTS] {
    let (first, hinge) = if digit.is_thumb {
        let outward = Vec3::new(-side * swing.sin(), swing.cos(), 0.0);
        let direction = Vec3::NEG_Z * root.cos() + outward * root.sin();
        (arc(digit.direction, direction), outward.cross(Vec3::NEG_Z))
    } else {
        let spread = Quat::from_rotation_x(swing);
        (spread * Quat::from_rotation_y(side * root), spread * Vec3::Y * side)
    };
    [0.0, curl, curl * (1.0 + TIP_CURL)].map(|angle| Quat::from_axis_angle(hinge, angle) * first)
}

/// Tests the middle and the end of each phalanx.
fn contact_cost(
    hand: &Hand,
    digit: &Digit,
    bends: &[Quat; MAX_JOINTS],
    distance: &impl Fn(Vec3) -> f32,
) -> f32 {
    let radius = hand.finger_radius();
    let mut point = digit.root;
    let mut cost = 0.0;
    for (phalanx, &bend) in digit.phalanges.iter().zip(bends) {
        for _ in 0..2 {
            point += bend * digit.direction * (phalanx.length / 2.0);
            let gap = distance(point) / radius - 1.0;
            cost += if gap < 0.0 { -gap * SINKING_COST } else { gap.min(MAX_GAP) };
        }
    }
    cost
}
