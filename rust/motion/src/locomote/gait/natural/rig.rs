//! What follows from where a creature's upright legs are.

use super::{MAX_UPRIGHT_LEGS, level};
use crate::base::math::{lerp, ramp};
use crate::locomote::gait::WalkerRig;
use crate::solve::leg::UprightLeg;
use glam::Vec3;

/// Hips that are nearer along the body than this belong to one girdle.
const ONE_GIRDLE: f32 = 0.4;
/// The share of its reach that a leg is planned to use, if it is not straighter at rest.
const COMFORTABLE: f32 = 0.985;
/// The share of a leg's height that a stride may cost the hips: gladly, and at most.
const DROP: [f32; 2] = [0.09, 0.25];
/// A foot that is this many times as long as its ankle is high lands heel first.
const PLANTIGRADE: f32 = 1.9;
/// A sole whose length and width add up to this share of its leg's height is felt under at more places.
const BROAD: f32 = 0.45;
/// A leg whose reach is between these times its span at rest is folded.
const FOLDED: (f32, f32) = (1.0, 1.12);
/// Radians that a heel is up by at lift-off, and that a toe is at a heel strike.
pub(super) const PUSH_OFF: f32 = 0.8;
pub(super) const HEEL_STRIKE: f32 = 0.25;

/// All in the creature's space.
#[derive(Clone, Debug)]
pub(super) struct Leg {
    pub shape: UprightLeg,
    /// Where its toe stands, and how far to the side it lands on the move.
    pub home: Vec3,
    pub track: f32,
    /// 0 for a hind leg, to 1 for a foreleg.
    pub along: f32,
    pub is_right: bool,
    /// The leg across from it.
    pub partner: usize,
    pub reach: f32,
    /// The height of its hip.
    pub height: f32,
    pub is_plantigrade: bool,
    pub is_broad: bool,
    /// How far it is folded at rest, from 0 to 1, and so has reach to spare.
    pub slack: f32,
    /// The most that its foot curls by, in radians. A long one would push the ankle into the hip.
    pub most_curl: f32,
}

impl Leg {
    pub fn girdle(&self) -> usize {
        usize::from(self.along > 0.5)
    }

    /// Its height over an ankle that is a distance away along the ground, at full stretch.
    pub fn height_at(&self, squared: f32) -> f32 {
        (self.reach * self.reach - squared).max(0.1 * self.reach * self.reach).sqrt()
    }

    /// The longest stance that costs the hips no more than `drop`, a share of their height.
    fn longest_stance(&self, drop: f32) -> f32 {
        let shape = &self.shape;
        let side = |pitch: f32, way: f32| {
            let ankle = shape.ankle_at(pitch);
            let below = (1.0 - drop) * self.height - ankle.y;
            let across = (self.reach * self.reach - below * below).max(0.0).sqrt();
            across + way * (ankle.z - shape.slide(way * across).z)
        };
        side(0.0, 1.0) + side(PUSH_OFF, -1.0)
    }
}

fn most_curl(shape: &UprightLeg) -> f32 {
    /// The share of a leg's height that is kept for lifting the foot, and the steps that are tried.
    const SEARCH: (f32, f32) = (0.3, 0.1);
    let height = shape.hip.y - shape.toe.y;
    let fits = |pitch: &f32| {
        let ankle = shape.ankle_at(*pitch) - shape.toe_shift(*pitch, 1.0);
        ankle.y + shape.shortest() + SEARCH.0 * height < height
    };
    (0..20).map(|step| step as f32 * SEARCH.1).take_while(fits).last().unwrap_or(0.0)
}

/// The legs of a creature that walks by its size and speed.
#[derive(Clone, Debug)]
pub struct NaturalRig {
    pub(super) legs: Vec<Leg>,
    /// h, in metres.
    pub(super) height: f32,
    /// The middle of each girdle's hips. A biped's are the same.
    pub(super) girdles: [Vec3; 2],
    pub(super) is_biped: bool,
    /// Whether the trunk stands on end, as a person's does.
    pub(super) is_erect: bool,
    /// The longest stance in metres: a comfortable one, the utmost, and one to the side.
    pub(super) stances: [f32; 3],
}

impl NaturalRig {
    /// `shapes` has one leg for each of `rig`'s. `None` if there are too many or too few.
    pub fn new(rig: &WalkerRig, shapes: &[UprightLeg], is_erect: bool) -> Option<Self> {
        if shapes.len() != rig.leg_count() || !(2..=MAX_UPRIGHT_LEGS).contains(&shapes.len()) {
            return None;
        }
        let (front, rear) = shapes
            .iter()
            .fold((f32::MAX, f32::MIN), |(low, high), it| (low.min(it.hip.z), high.max(it.hip.z)));
        let tallest = shapes.iter().map(|it| it.hip.y - it.toe.y).fold(1e-6, f32::max);
        let is_biped = rear - front < ONE_GIRDLE * tallest;
        let leg = |(index, shape): (usize, &UprightLeg)| {
            let home = rig.home(index);
            let mirrored = |other: &usize| {
                shapes[*other].hip.with_x(-shapes[*other].hip.x).distance(shape.hip)
            };
            let others = (0..shapes.len()).filter(|&other| other != index);
            let partner =
                others.min_by(|a, b| mirrored(a).total_cmp(&mirrored(b))).unwrap_or(index);
            // Feet come in under the hips on the move, unless those lie inside the body.
            let under = if shape.hip.x.abs() > 0.4 * home.x.abs() {
                shape.hip.x.abs().min(home.x.abs())
            } else {
                home.x.abs()
            };
            let along = ramp(rear, front, shape.hip.z.midpoint(shapes[partner].hip.z));
            Leg {
                home,
                track: under.max(0.6 * shape.sole_width).min(home.x.abs()).copysign(home.x),
                along: if is_biped { 0.0 } else { lerp(-0.1, 1.1, along).clamp(0.0, 1.0) },
                is_right: home.x > rig.home(partner).x,
                partner,
                reach: (COMFORTABLE * shape.reach)
                    .max(0.997 * shape.hip.distance(shape.ankle))
                    .min(0.998 * shape.reach),
                height: (shape.hip.y - shape.toe.y).max(0.1 * tallest),
                is_plantigrade: is_erect
                    && shape.heel.distance(shape.toe) > PLANTIGRADE * (shape.ankle.y - shape.toe.y),
                slack: ramp(
                    FOLDED.0,
                    FOLDED.1,
                    shape.reach / shape.hip.distance(shape.ankle).max(1e-9),
                ),
                is_broad: shape.heel.distance(shape.toe) + shape.sole_width
                    > BROAD * (shape.hip.y - shape.toe.y),
                most_curl: most_curl(shape),
                shape: shape.clone(),
            }
        };
        let legs: Vec<Leg> = shapes.iter().enumerate().map(leg).collect();
        let mean = |girdle: usize, of: fn(&Leg) -> Vec3| {
            let own = || legs.iter().filter(move |leg| is_biped || leg.girdle() == girdle);
            own().map(of).sum::<Vec3>() / own().count().max(1) as f32
        };
        let height = mean(0, |leg| Vec3::splat(leg.height)).x;
        let [easy, utmost] = DROP
            .map(|drop| legs.iter().map(|leg| leg.longest_stance(drop)).fold(f32::MAX, f32::min));
        let gap =
            |leg: &Leg| level(leg.home - legs[leg.partner].home).length() - leg.shape.sole_width;
        let sideways = legs.iter().map(gap).fold(f32::MAX, f32::min).max(0.2 * height).min(easy);
        Some(Self {
            height,
            girdles: [0, 1].map(|girdle| mean(girdle, |leg| leg.shape.hip)),
            is_biped,
            is_erect,
            stances: [easy, utmost, sideways].map(|stance| stance.max(0.1 * height)),
            legs,
        })
    }

    /// h, in metres.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// From the hind hips to the shoulders, along the ground.
    pub(super) fn trunk_length(&self) -> f32 {
        (self.girdles[0].z - self.girdles[1].z).max(1e-6)
    }
}
