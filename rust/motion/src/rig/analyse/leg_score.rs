//! Scores one pair of limbs as legs: by itself, against the ground, and beside the other legs.

use super::anatomy::Anatomy;
use super::clips;
use super::input::BodyPart;
use super::limbs::Limb;
use super::measure::{Penalty, Ramp, max_or_zero, mean, median, min_by_cost, similarity};
use crate::rig::BonePoint;
use arrayvec::ArrayVec;
use glam::Vec3;

/// What counts for and against one pair. Lengths are fractions of its own.
pub(super) struct LegTuning {
    /// Its foot is the skin within this of its tip.
    foot_length: f32,
    /// Its height is that of its hip, or this if it lies flatter.
    pub min_height: f32,
    /// An ankle is lower than this, in heights.
    ankle_height: f32,
    /// It is level with another pair within this gap, in heights.
    pub level_gap: f32,
    /// A gap under its foot costs 1 at this many heights, and grows with the square.
    unit_gap: f32,
    max_gap_cost: f32,
    /// The most that a gap costs a copy of a leg that is down, on a body with many legs.
    lifted_copy_cost: f32,
    /// What a blade costs.
    blade_cost: f32,
    /// By its length against the longest leg's, on a body with two pairs.
    short: Penalty,
    /// By its length against the median, on one with more. Their legs are much alike.
    short_among_many: Penalty,
    /// By its number of segments against the median on such a body. A feeler has many more.
    many_joints: Penalty,
    /// By its area against the median on such a body, if it is heavy at its end.
    claw: Penalty,
    claw_heaviness: Ramp,
    /// What a limb with no twin costs, unless it is one of a ring of copies.
    single_cost: f32,
    /// What it costs to leave out a pair that is built like a leg, and hangs beside it.
    pub unused_sibling_cost: f32,
    leg_name_bonus: f32,
    other_name_cost: f32,
    blade_name_cost: f32,
    /// By the fraction of the model's own gaits for which its foot is down.
    idle_in_clips: Penalty,
    /// What it earns if that fraction is high.
    bearing_bonus: Penalty,
}

pub(super) const LEG: LegTuning = LegTuning {
    foot_length: 0.4,
    min_height: 0.35,
    ankle_height: 0.2,
    level_gap: 0.2,
    unit_gap: 0.18,
    max_gap_cost: 5.0,
    lifted_copy_cost: 0.6,
    blade_cost: 2.0,
    short: Penalty { from: 0.45, to: 0.25, cost: 3.0 },
    short_among_many: Penalty { from: 0.66, to: 0.45, cost: 3.0 },
    many_joints: Penalty { from: 1.3, to: 1.75, cost: 1.2 },
    claw: Penalty { from: 2.0, to: 3.5, cost: 2.5 },
    claw_heaviness: Ramp { from: 0.4, to: 0.5 },
    single_cost: 1.8,
    unused_sibling_cost: 0.5,
    leg_name_bonus: 0.2,
    other_name_cost: 1.2,
    blade_name_cost: 2.0,
    idle_in_clips: Penalty { from: 0.15, to: 0.0, cost: 1.2 },
    bearing_bonus: Penalty { from: 0.15, to: 0.4, cost: 0.3 },
};

/// Two limbs are copies if they have as many segments, and these are within their ratios.
struct CopyTuning {
    length: f32,
    area: f32,
    /// The most that the heights of their hips differ, in their lengths.
    max_rise: f32,
    /// The ratio for the distances of their hips from the middle, in a ring. A tail starts farther out.
    ring_radius: f32,
    /// A lifted copy's hip is within this many of the usual gaps from the next. Feelers start farther off.
    max_spacing: f32,
}

const COPY: CopyTuning =
    CopyTuning { length: 0.82, area: 0.5, max_rise: 0.08, ring_radius: 0.8, max_spacing: 1.7 };

/// A pair of limbs, or one with no twin, that is a leg or not as one.
pub(super) struct LimbGroup {
    pub limbs: ArrayVec<usize, 2>,
    /// Whether the user has said that it is.
    pub is_stated: bool,
}

/// A group as it lies with one up. Levels are along that.
pub(super) struct PlacedGroup<'a> {
    /// The first of its limbs, which stands for both.
    pub limb: &'a Limb,
    pub count: usize,
    /// The level of the lower foot's sole.
    pub sole: f32,
    /// The level of the hips.
    pub hip: f32,
    /// Where each is.
    pub hips: ArrayVec<Vec3, 2>,
    /// The lowest point of each foot.
    pub feet: ArrayVec<Vec3, 2>,
    /// Its length without a foot that lies along the ground.
    pub shank: f32,
    /// From the hips to the feet, with the two sides mirrored onto one.
    pub splay: f32,
    pub lean: f32,
    /// How far apart its tips are along the body.
    pub stride: f32,
    /// What it earns before the ground and the other legs are known.
    pub merit: f32,
}

impl PlacedGroup<'_> {
    pub fn length(&self) -> f32 {
        self.limb.chain.length
    }

    pub fn segment_count(&self) -> f32 {
        self.limb.chain.bones.len() as f32
    }

    /// The gap between its sole and a ground, in its own heights.
    pub fn gap(&self, level: f32) -> f32 {
        (self.sole - level) / (self.hip - level).max(LEG.min_height * self.length())
    }

    pub fn is_copy_of(&self, other: &Self) -> bool {
        self.is_built_like(other) && (self.hip - other.hip).abs() < COPY.max_rise * self.length()
    }

    pub fn is_built_like(&self, other: &Self) -> bool {
        self.limb.chain.resembles(&other.limb.chain, COPY.length)
            && (self.limb.area == other.limb.area
                || similarity(self.limb.area, other.limb.area) > COPY.area)
    }
}

/// Medians over a set of legs.
pub(super) struct UsualLeg {
    pub length: f32,
    pub shank: f32,
    pub segment_count: f32,
    pub area: f32,
    pub height: f32,
    pub longest: f32,
}

impl UsualLeg {
    pub fn of(legs: &[&PlacedGroup], level: f32) -> Self {
        Self {
            length: -median(legs.iter().map(|leg| -leg.length())),
            segment_count: median(legs.iter().map(|leg| leg.segment_count())),
            shank: -median(legs.iter().map(|leg| -leg.shank)),
            area: median(legs.iter().map(|leg| leg.limb.area)),
            height: -median(legs.iter().map(|leg| level - leg.hip)),
            longest: max_or_zero(legs.iter().map(|leg| leg.length())),
        }
    }
}

/// The lowest skin of a limb's foot. Its knee does not count, or a spider could stand on its back.
pub(super) fn sole_of(anatomy: &Anatomy, limb: &Limb, up: Vec3) -> BonePoint {
    let tree = &anatomy.tree;
    let tip = BonePoint { bone: limb.chain.end_bone(), position: limb.chain.tip };
    let reach = LEG.foot_length * limb.chain.length;
    let points_of = |bone| tree.points(bone).map(move |position| BonePoint { bone, position });
    let points = tree.used_below(limb.top()).flat_map(points_of);
    let foot = points.filter(|point| point.position.distance(tip.position) < reach);
    min_by_cost(foot, |point| point.position.dot(up)).unwrap_or(tip)
}

/// From a limb's hip to its first joint that is as low as an ankle, and from there down to its sole.
pub(super) fn shank_length(anatomy: &Anatomy, limb: &Limb, sole: Vec3, up: Vec3) -> f32 {
    let chain = &limb.chain;
    let height = |bone: usize| (anatomy.tree.at(bone) - sole).dot(up);
    let bones: Vec<usize> = chain.bones.iter().copied().chain(chain.foot_bone).collect();
    let hip_height = height(bones[0]);
    let ankle = bones.iter().position(|&bone| height(bone) < LEG.ankle_height * hip_height);
    match ankle.filter(|_| hip_height > LEG.ankle_height * chain.length) {
        Some(ankle) => anatomy.tree.length_of(&bones[..=ankle]) + height(bones[ankle]).max(0.0),
        None => chain.length,
    }
}

/// For each limb, the fraction of the model's own gaits for which it is on the ground.
pub(super) fn bearing_in_clips(
    anatomy: &Anatomy,
    soles: &[BonePoint],
    up: Vec3,
) -> Option<Vec<f32>> {
    let paired = || anatomy.limbs.iter().zip(soles).filter(|(limb, _)| limb.twin.is_some());
    let height = max_or_zero(paired().map(|(limb, sole)| (limb.chain.hip - sole.position).dot(up)));
    let supports: Vec<BonePoint> = paired().map(|(_, sole)| *sole).collect();
    clips::contact_fractions(&anatomy.tree, soles, &supports, up, height)
}

pub(super) fn own_merit(limb: &Limb, bearing: Option<f32>) -> f32 {
    let name = match limb.named {
        Some(BodyPart::Leg) => LEG.leg_name_bonus,
        Some(BodyPart::Wing | BodyPart::Fin) => -LEG.blade_name_cost,
        Some(BodyPart::Other) => -LEG.other_name_cost,
        _ => 0.0,
    };
    // A careless clip leaves some feet over the ground, so it does not overrule a leg's name.
    let idle_cost = |it| if name > 0.0 { 0.0 } else { LEG.idle_in_clips.at(it) };
    let clips = bearing.map_or(0.0, |it| LEG.bearing_bonus.at(it) - idle_cost(it));
    1.0 + name + clips - LEG.blade_cost * limb.bladeness
}

/// What it costs a leg to be unlike the others.
pub(super) fn misfit_cost(leg: &PlacedGroup, all: &[&PlacedGroup], usual: &UsualLeg) -> f32 {
    let mut cost = if all.len() > 2 {
        let heaviness = LEG.claw_heaviness.at(leg.limb.end_heaviness);
        LEG.short_among_many.at(leg.length() / usual.length)
            + LEG.many_joints.at(leg.segment_count() / usual.segment_count)
            + heaviness * LEG.claw.at(leg.limb.area / usual.area)
    } else {
        LEG.short.at(leg.length() / usual.longest)
    };
    if leg.count == 1 {
        let hub = mean(all.iter().flat_map(|group| group.hips.clone()));
        let radius = |group: &PlacedGroup| group.limb.chain.hip.distance(hub);
        let is_in_ring = all.iter().any(|other| {
            other.count == 2
                && leg.is_copy_of(other)
                && similarity(radius(leg), radius(other)) > COPY.ring_radius
        });
        cost += if is_in_ring { 0.0 } else { LEG.single_cost };
    }
    cost
}

pub(super) fn gap_cost(leg: &PlacedGroup, all: &[&PlacedGroup], level: f32) -> f32 {
    let cost = (leg.gap(level) / LEG.unit_gap).powi(2).min(LEG.max_gap_cost);
    if cost <= LEG.lifted_copy_cost || all.len() <= 2 {
        return cost;
    }
    let down = || all.iter().filter(|other| other.gap(level) < LEG.level_gap);
    let spacing = |group: &PlacedGroup| {
        let others = down().filter(|other| other.limb.top() != group.limb.top());
        let hips = others.flat_map(|other| &other.hips);
        hips.map(|hip| hip.distance(group.limb.chain.hip)).fold(f32::MAX, f32::min)
    };
    let is_in_row = spacing(leg)
        <= COPY.max_spacing * max_or_zero(down().filter(|it| it.count == 2).map(|it| spacing(it)));
    let is_lifted_copy = is_in_row && down().any(|other| leg.is_copy_of(other));
    if is_lifted_copy { cost.min(LEG.lifted_copy_cost) } else { cost }
}
