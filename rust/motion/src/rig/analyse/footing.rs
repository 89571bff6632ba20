//! Finds what a model stands on in one pose: a ground, and the limbs whose skin meets it.
//!
//! No one sign tells a leg from a fang, a claw or a fin in every creature. So each choice of a ground
//! and a set of legs is scored as a whole (`footing_score`), and limbs are added and dropped while that
//! helps. A model is trusted to stand as its file has it, and pays for any other ground.

use super::anatomy::Anatomy;
use super::footing_score::{Footing, FootingScorer};
use super::input::{BodyPart, Hints};
use super::leg_score::LimbGroup;
use super::limbs::Limb;
use super::measure::{Penalty, horizontal_direction, mean, min_by_cost};
use glam::Vec3;

/// Angles are in degrees.
struct Tuning {
    /// A model that is rolled by more than this was not placed with care, so its up says little.
    careless_roll: f32,
    /// What it costs to leave a model rolled.
    roll: Penalty,
    /// What any other up than its own costs.
    tipping_cost: f32,
    /// What that costs besides, by the angle.
    tipping: Penalty,
    /// The fraction of both that a carelessly placed model pays.
    careless_fraction: f32,
    /// Grounds are laid through the ends of this many of the longest pairs.
    max_pairs: usize,
    /// Ups within this cosine are one.
    same_up_cosine: f32,
    /// The search starts from the ground under each of this many of the lowest limbs.
    max_starts: usize,
    /// A leg's ankle ends its last segment that has this fraction of its length.
    min_shin_length: f32,
    /// A set that differs by one pair is kept as another reading if it scores within this of the best.
    runner_up_margin: f32,
}

const TUNING: Tuning = Tuning {
    careless_roll: 1.0,
    roll: Penalty { from: 0.0, to: 40.0, cost: 3.0 },
    tipping_cost: 0.8,
    tipping: Penalty { from: 0.0, to: 60.0, cost: 1.6 },
    careless_fraction: 0.25,
    max_pairs: 7,
    same_up_cosine: 0.9997,
    max_starts: 4,
    min_shin_length: 0.18,
    runner_up_margin: 0.8,
};

/// The best footing, and then those that are nearly as good. There are none if no set of limbs obeys
/// the hints.
pub(super) fn find(anatomy: &Anatomy, hints: &Hints) -> Vec<Footing> {
    let groups = groups(&anatomy.limbs, hints);
    let mut best: Vec<Footing> = Vec::new();
    for (up, cost) in ups(anatomy, hints) {
        let scorer = FootingScorer::new(anatomy, &groups, up, cost);
        let found = Search { scorer: &scorer, groups: &groups, leg_count: hints.leg_count }.run();
        if found.first().is_some_and(|new| best.first().is_none_or(|old| new.score > old.score)) {
            best = found;
        }
    }
    best
}

/// The limbs that may be legs, with twins together unless the user has told them apart.
fn groups(limbs: &[Limb], hints: &Hints) -> Vec<LimbGroup> {
    let mut groups = Vec::new();
    for (index, limb) in limbs.iter().enumerate() {
        let is_stated = limb.stated == Some(BodyPart::Leg);
        let is_open = limb.stated.is_none() && hints.leg_bones.is_empty();
        let twin = limb.twin.filter(|&twin| limbs[twin].stated == limb.stated);
        if (is_stated || is_open) && twin.is_none_or(|twin| twin > index) {
            groups.push(LimbGroup { limbs: [index].into_iter().chain(twin).collect(), is_stated });
        }
    }
    groups
}

/// The directions that may be up, each with what it costs. All but the model's own lie in the mirror
/// plane.
fn ups(anatomy: &Anatomy, hints: &Hints) -> Vec<(Vec3, f32)> {
    let side = anatomy.mirror.side;
    let own = anatomy.tree.model.unit_ups();
    let roll_of = |up: Vec3| up.dot(side).abs().min(1.0).asin().to_degrees();
    let mut ups: Vec<(Vec3, f32)> = Vec::new();
    let mut add = |up: Vec3, cost: f32| {
        if ups.iter().all(|(other, _)| other.dot(up) < TUNING.same_up_cosine) {
            ups.push((up, cost));
        }
    };
    for &up in &own {
        if horizontal_direction(side, up).is_some() {
            add(up, TUNING.roll.at(roll_of(up)));
        }
    }
    if hints.follows_clips || hints.keeps_up {
        return ups;
    }
    let is_careless = own.iter().all(|&up| roll_of(up) > TUNING.careless_roll);
    let fraction = if is_careless { TUNING.careless_fraction } else { 1.0 };
    for up in tipped_ups(anatomy).into_iter().filter_map(|up| horizontal_direction(up, side)) {
        let angle = own.iter().map(|own| own.angle_between(up)).fold(f32::MAX, f32::min);
        add(up, fraction * (TUNING.tipping_cost + TUNING.tipping.at(angle.to_degrees())));
    }
    ups
}

/// The model's axes, the normals of the grounds through two pairs' feet, and the lines of single pairs.
fn tipped_ups(anatomy: &Anatomy) -> Vec<Vec3> {
    let Anatomy { tree, mirror, limbs } = anatomy;
    let mut pairs: Vec<[&Limb; 2]> = anatomy.pairs().collect();
    pairs.sort_by(|[a, _], [b, _]| b.chain.length.total_cmp(&a.chain.length));
    pairs.truncate(TUNING.max_pairs);
    let mut ups: Vec<Vec3> = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect();
    let tips = |pair: &[&Limb; 2]| mean(pair.map(|limb| limb.chain.tip));
    let hips = mean(limbs.iter().map(|limb| limb.chain.hip));
    for (index, pair) in pairs.iter().enumerate() {
        for other in &pairs[..index] {
            let normal = (tips(pair) - tips(other)).cross(mirror.side);
            let is_toward_body = normal.dot(hips - tips(pair)) > 0.0;
            ups.push(if is_toward_body { normal } else { -normal });
        }
        // A biped stands over its ankles, and not over its toes.
        let shank = |limb: &Limb| {
            let joints: Vec<Vec3> = limb.chain.joints(tree).collect();
            let min_length = TUNING.min_shin_length * limb.chain.length;
            let shin = joints.windows(2).rfind(|ends| ends[0].distance(ends[1]) > min_length);
            limb.chain.hip - shin.map_or(limb.chain.tip, |ends| ends[1])
        };
        ups.push(mean(pair.map(shank)));
    }
    ups
}

/// Looks for the best set of legs with one up. A set says for each group whether it is in.
struct Search<'a> {
    scorer: &'a FootingScorer<'a>,
    groups: &'a [LimbGroup],
    leg_count: Option<usize>,
}

impl Search<'_> {
    fn run(&self) -> Vec<Footing> {
        let mut starts: Vec<usize> = (0..self.groups.len()).collect();
        starts.sort_by(|&a, &b| self.scorer.sole(a).total_cmp(&self.scorer.sole(b)));
        starts.truncate(TUNING.max_starts);
        let climbed = starts.into_iter().filter_map(|start| {
            let is_in = |group: usize| {
                self.groups[group].is_stated || self.scorer.is_level_with(group, start)
            };
            self.with_leg_count(self.climb((0..self.groups.len()).map(is_in).collect()))
        });
        let Some(best) = min_by_cost(climbed, |set| -self.score(set)) else { return Vec::new() };
        let mut found = Vec::from_iter(self.scorer.footing(&best));
        if self.leg_count.is_none() {
            let least = self.score(&best) - TUNING.runner_up_margin;
            let others = self.neighbours(&best).filter_map(|set| self.scorer.footing(&set));
            found.extend(others.filter(|footing| footing.score > least));
            found.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        found
    }

    fn score(&self, set: &[bool]) -> f32 {
        self.scorer.footing(set).map_or(f32::MIN, |footing| footing.score)
    }

    /// The sets with one group more or fewer.
    fn neighbours(&self, set: &[bool]) -> impl Iterator<Item = Vec<bool>> {
        let open = (0..set.len()).filter(|&group| !self.groups[group].is_stated);
        open.map(|group| {
            let mut changed = set.to_vec();
            changed[group] = !set[group];
            changed
        })
    }

    /// Makes the best single change, until none helps.
    fn climb(&self, mut set: Vec<bool>) -> Vec<bool> {
        while let Some(next) = min_by_cost(self.neighbours(&set), |set| -self.score(set))
            && self.score(&next) > self.score(&set)
        {
            set = next;
        }
        set
    }

    /// Makes the least harmful changes that bring a set to the number of legs that was asked for.
    fn with_leg_count(&self, mut set: Vec<bool>) -> Option<Vec<bool>> {
        let Some(wanted) = self.leg_count else { return Some(set) };
        let error = |set: &[bool]| {
            let chosen = self.groups.iter().zip(set).filter(|(_, is_in)| **is_in);
            chosen.map(|(group, _)| group.limbs.len()).sum::<usize>().abs_diff(wanted)
        };
        while error(&set) > 0 {
            let nearer = self.neighbours(&set).filter(|next| error(next) < error(&set));
            set = min_by_cost(nearer, |set| -self.score(set))?;
        }
        Some(set)
    }
}
