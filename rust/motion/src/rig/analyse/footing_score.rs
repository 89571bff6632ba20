//! Scores one way in which a model might stand: a ground, and a set of limbs as its legs.
//!
//! Each pair of legs earns 1, less whatever speaks against it. The whole then pays for skin under the
//! ground and for a body that would topple. So a sound biped scores about 1, and a sound horse 2.

use super::anatomy::Anatomy;
use super::input::BodyPart;
use super::leg_score::{
    LEG, LimbGroup, PlacedGroup, UsualLeg, bearing_in_clips, gap_cost, misfit_cost, own_merit,
    shank_length, sole_of,
};
use super::limbs::{Limb, trunk_bones};
use super::measure::{
    GroundPlane, Penalty, extent, horizontal_direction, max_or_zero, mean, median, min_by_cost,
};
use crate::rig::{BonePoint, MIN_LEGS};
use arrayvec::ArrayVec;
use glam::Vec3;

/// What counts against the whole. Lengths are in the legs' median height, unless they say otherwise.
struct BodyTuning {
    /// By how far the trunk or a leg is under the ground, in leg lengths.
    buried: Penalty,
    /// The fraction of that which another limb costs. It is less again for a short one.
    buried_limb_fraction: f32,
    /// By the same for a tail or a wing, which is lifted clear in a walk if it can be.
    buried_tail: Penalty,
    /// By how far the centre of mass is ahead of the feet or behind them.
    overhang: Penalty,
    /// By the legs' height against their length. This prefers a pose that stands to one that crouches.
    crouch: Penalty,
    /// The same for a biped, which cannot sprawl.
    biped_crouch: Penalty,
    /// By how far a biped's feet are out to the side of its hips.
    biped_splay: Penalty,
    /// By a biped's height against the length of its body, unless its legs are named so. A fish does
    /// not stand on its fins.
    biped_stubs: Penalty,
    /// By how far all feet are ahead of their hips or behind them, as in a leap.
    lean: Penalty,
    /// By how far one foot of a pair is ahead of the other, as in mid-stride.
    stride: Penalty,
    /// By the height of the head, which is low in a pose that grazes or pecks.
    low_head: Penalty,
    /// By the sine of the slope between the hips of two pairs. An erect body's long arms are not legs.
    erect: Penalty,

    /// More than two feet do not stand well by chance. So however far a file has tipped them, their up
    /// costs no more than this, and the faults of their pose once again.
    flawless_up_cost: f32,
    /// What it costs to tip a model onto limbs far from its root, as feelers are, past a pair nearer to it.
    outer_limbs_cost: f32,
    /// That pair must be this long against them.
    min_inner_length: f32,
    /// A body with more pairs than this pays for its faults in proportion, since it earns so.
    usual_pairs: f32,
}

const BODY: BodyTuning = BodyTuning {
    buried: Penalty { from: 0.02, to: 0.45, cost: 4.0 },
    buried_limb_fraction: 0.7,
    buried_tail: Penalty { from: 0.05, to: 2.0, cost: 3.0 },
    overhang: Penalty { from: 0.2, to: 1.2, cost: 3.0 },
    crouch: Penalty { from: 0.9, to: 0.0, cost: 0.5 },
    biped_crouch: Penalty { from: 0.45, to: 0.2, cost: 3.0 },
    biped_splay: Penalty { from: 0.6, to: 1.4, cost: 3.0 },
    biped_stubs: Penalty { from: 0.13, to: 0.06, cost: 2.0 },
    lean: Penalty { from: 0.25, to: 0.9, cost: 0.6 },
    stride: Penalty { from: 0.1, to: 0.5, cost: 0.6 },
    low_head: Penalty { from: 0.9, to: 0.4, cost: 0.25 },
    erect: Penalty { from: 0.75, to: 0.95, cost: 1.2 },

    flawless_up_cost: 1.35,
    outer_limbs_cost: 1.0,
    min_inner_length: 0.6,
    usual_pairs: 3.0,
};

/// A way to stand.
#[derive(Clone)]
pub(super) struct Footing {
    pub ground: GroundPlane,
    /// Indices of limbs.
    pub legs: Vec<usize>,
    pub score: f32,
    /// How much more it would score in a flawless pose, with the same legs.
    pub pose_cost: f32,
}

pub(super) struct FootingScorer<'a> {
    anatomy: &'a Anatomy<'a>,
    groups: &'a [LimbGroup],
    placed: Vec<PlacedGroup<'a>>,
    up: Vec3,
    /// What that up costs.
    up_cost: f32,
    /// Along the body, toward either end.
    axis: Vec3,
    /// The level of each limb's lowest skin, and of the trunk's.
    lowest: Vec<f32>,
    trunk_lowest: f32,
    body_length: f32,
    centre_of_mass: Vec3,
    /// The level of the most detailed bone on the midline, which is likely to be the head.
    head: f32,
}

impl<'a> FootingScorer<'a> {
    pub fn new(anatomy: &'a Anatomy, groups: &'a [LimbGroup], up: Vec3, up_cost: f32) -> Self {
        let Anatomy { tree, mirror, limbs } = anatomy;
        let side = horizontal_direction(mirror.side, up).unwrap_or(mirror.side);
        let axis = up.cross(side);
        let soles: Vec<BonePoint> = limbs.iter().map(|limb| sole_of(anatomy, limb, up)).collect();
        let bearing = bearing_in_clips(anatomy, &soles, up);

        let place = |group: &LimbGroup| {
            let members = || group.limbs.iter().map(|&limb| &limbs[limb]);
            let count = group.limbs.len() as f32;
            let feet: ArrayVec<_, 2> = group.limbs.iter().map(|&it| soles[it].position).collect();
            let spans = || members().zip(&feet).map(|(limb, foot)| *foot - limb.chain.hip);
            let merit_of = |&limb: &usize| {
                let bearing = bearing.as_ref().map(|fractions| fractions[limb]);
                own_merit(&limbs[limb], bearing)
            };
            PlacedGroup {
                limb: &limbs[group.limbs[0]],
                count: group.limbs.len(),
                sole: extent(feet.iter().copied(), up).low,
                hip: mean(members().map(|limb| limb.chain.hip)).dot(up),
                hips: members().map(|limb| limb.chain.hip).collect(),
                shank: shank_length(anatomy, &limbs[group.limbs[0]], feet[0], up),
                splay: spans().map(|span| span.dot(side).abs()).sum::<f32>() / count,
                lean: mean(spans()).dot(axis),
                stride: extent(members().map(|limb| limb.chain.tip), axis).length(),
                merit: group.limbs.iter().map(merit_of).sum::<f32>() / count,
                feet,
            }
        };
        let trunk = trunk_bones(tree, limbs);
        let trunk_skin = trunk.iter().flat_map(|&bone| &tree.skin[bone]).copied();
        let axial = trunk_bones(tree, limbs.iter().filter(|limb| limb.twin.is_some()));
        let head = min_by_cost(axial, |&bone| -(tree.skin[bone].len() as f32));
        Self {
            anatomy,
            groups,
            placed: groups.iter().map(place).collect(),
            up,
            up_cost,
            axis,
            lowest: limbs.iter().map(|it| extent(tree.points_below(it.top()), up).low).collect(),
            trunk_lowest: extent(trunk_skin, up).low,
            body_length: extent(tree.all_points(), axis).length(),
            centre_of_mass: tree.centre_of_mass(),
            head: head.filter(|_| tree.has_skin).map_or(f32::MAX, |it| tree.centre(it).dot(up)),
        }
    }

    /// The level of a group's sole.
    pub fn sole(&self, group: usize) -> f32 {
        self.placed[group].sole
    }

    /// Whether a group's feet are on the ground that another's stand on.
    pub fn is_level_with(&self, group: usize, other: usize) -> bool {
        self.placed[group].gap(self.sole(other)).abs() < LEG.level_gap
    }

    /// The footing on the groups that are in `set`, or `None` if those are too few legs.
    pub fn footing(&self, set: &[bool]) -> Option<Footing> {
        let chosen = || (0..set.len()).filter(|&group| set[group]);
        let legs: Vec<usize> = chosen().flat_map(|it| self.groups[it].limbs.clone()).collect();
        if legs.len() < MIN_LEGS {
            return None;
        }
        let placed: Vec<&PlacedGroup> = chosen().map(|group| &self.placed[group]).collect();
        let level = placed.iter().map(|group| group.sole).fold(f32::MAX, f32::min);
        let usual = UsualLeg::of(&placed, level);
        let mut merit = 0.0;
        let body_weight = (0.5 * legs.len() as f32 / BODY.usual_pairs).max(1.0);
        let mut pose_cost = body_weight * self.body_cost(&placed, &usual, level);
        for group in &placed {
            let weight = 0.5 * group.count as f32;
            merit += weight * (group.merit - misfit_cost(group, &placed, &usual));
            pose_cost += weight * gap_cost(group, &placed, level);
        }
        for unused in self.placed.iter().zip(set).filter(|(_, is_in)| !**is_in).map(|(it, _)| it) {
            if unused.count == 2 && placed.iter().any(|leg| self.are_siblings(leg, unused)) {
                merit -= LEG.unused_sibling_cost;
            }
        }
        if self.up_cost > 0.0 && self.stands_on_outer_limbs(&placed, set) {
            merit -= BODY.outer_limbs_cost;
        }
        pose_cost += self.buried_cost(&legs, usual.length, level);

        let mut up_cost = self.up_cost;
        if legs.len() > MIN_LEGS {
            up_cost = up_cost.min(BODY.flawless_up_cost + pose_cost / body_weight);
        }
        pose_cost += body_weight * up_cost;
        let ground = GroundPlane { up: self.up, level };
        Some(Footing { ground, legs, score: merit - pose_cost, pose_cost })
            .filter(|footing| footing.score.is_finite())
    }

    /// Whether a pair that could be legs is left idle, though it hangs nearer the root than one in use.
    fn stands_on_outer_limbs(&self, legs: &[&PlacedGroup], set: &[bool]) -> bool {
        let tree = &self.anatomy.tree;
        let depth = |group: &PlacedGroup| {
            tree.ancestry(group.limb.top()).skip(1).filter(|&bone| tree.is_used(bone)).count()
        };
        let is_passed_over = |idle: &PlacedGroup| {
            let is_outer = |leg: &&PlacedGroup| {
                depth(leg) > depth(idle) && idle.length() > BODY.min_inner_length * leg.length()
            };
            idle.count == 2 && !self.anatomy.is_wing(idle.limb) && legs.iter().any(is_outer)
        };
        self.placed.iter().zip(set).any(|(group, is_in)| !is_in && is_passed_over(group))
    }

    /// Whether two limbs are built alike, and hang from one bone.
    fn are_siblings(&self, a: &PlacedGroup, b: &PlacedGroup) -> bool {
        let mount = |group: &PlacedGroup| self.anatomy.tree.carrier(group.limb.top());
        mount(a) == mount(b) && a.is_built_like(b) && a.limb.named == b.limb.named
    }

    fn body_cost(&self, legs: &[&PlacedGroup], usual: &UsualLeg, level: f32) -> f32 {
        let height = usual.height.max(LEG.min_height * usual.length);
        let support = extent(legs.iter().flat_map(|leg| leg.feet.clone()), self.axis);
        let hips = extent(legs.iter().map(|leg| leg.limb.chain.hip), self.axis);
        let centre = self.centre_of_mass.dot(self.axis);
        let overhang =
            (centre - support.high.max(hips.high)).max(support.low.min(hips.low) - centre);
        let lean = legs.iter().map(|leg| leg.lean).sum::<f32>() / legs.len() as f32;
        // Many legs are seldom modelled evenly, so there one uneven pair is no sign of a stride.
        let strides = legs.iter().map(|leg| leg.stride);
        let stride = if legs.len() > 2 { median(strides) } else { max_or_zero(strides) };
        let mut cost = BODY.overhang.at(overhang / height)
            + BODY.crouch.at(usual.height / usual.shank)
            + BODY.lean.at(lean.abs() / height)
            + BODY.stride.at(stride / height)
            + BODY.low_head.at((self.head - level) / height);
        if legs.iter().map(|leg| leg.count).sum::<usize>() == MIN_LEGS {
            cost += BODY.biped_crouch.at(usual.height / usual.shank)
                + BODY.biped_splay.at(legs[0].splay / height);
            if legs[0].limb.named != Some(BodyPart::Leg) {
                cost += BODY.biped_stubs.at(usual.height / self.body_length);
            }
        }
        if let [first, second] = legs {
            let rise = (first.hip - second.hip).abs();
            cost += BODY.erect.at(rise / rise.hypot(hips.length()).max(f32::MIN_POSITIVE));
        }
        cost
    }

    /// What the deepest skin under the ground costs.
    fn buried_cost(&self, legs: &[usize], leg_length: f32, level: f32) -> f32 {
        let cost = |lowest: f32| BODY.buried.at((level - lowest) / leg_length);
        let limb_cost = |(index, limb): (usize, &Limb)| {
            let lowest = self.lowest[index];
            if legs.contains(&index) {
                cost(lowest)
            } else if limb.twin.is_none() || self.anatomy.is_wing(limb) {
                BODY.buried_tail.at((level - lowest) / leg_length)
            } else {
                let shortness = (limb.chain.length / leg_length).min(1.0).powi(2);
                BODY.buried_limb_fraction * shortness * cost(lowest)
            }
        };
        let limbs = max_or_zero(self.anatomy.limbs.iter().enumerate().map(limb_cost));
        limbs.max(cost(self.trunk_lowest))
    }
}
