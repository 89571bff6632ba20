//! Weighs the ways in which a model can be read, and makes a rig of each.
//!
//! A model is trusted to stand as it is. Only if that gives no sound footing is another ground
//! looked for, in any direction.

use super::body::Stand;
use super::ground::{self, Ground};
use super::limbs::{self, Limb};
use super::pairs::{Branch, Mirror};
use super::tree::Tree;
use super::{Anatomy, AnatomyError, Hints, MAX_LIMBS, Specimen};
use super::{clips, extent, facing, likeness, long, mean, median, selection, stance, upright};
use crate::Pose;
use crate::base::math;
use crate::rig::{BodyBones, BodyType, MAX_LEGS, MAX_UPRIGHT_LEGS, MIN_LEGS, Rig, UprightBones};
use glam::Vec3;

// Shares of the height of a limb's hip.
/// An end this near the floor is flush with it, down on it, and could be brought down to it.
const FLUSH: f32 = 0.03;
const DOWN: f32 = 0.13;
const NEAR: f32 = 0.5;
/// How far a biped's centre of mass may be from its feet: beyond doubt, and at most.
const BALANCE: (f32, f32) = (0.25, 0.8);
/// How unevenly a standing model is mirrored: beyond doubt, and at most.
const UNEVEN: (f32, f32) = (0.08, 0.4);
/// A leg is at least this tall against the tallest.
const SHORTEST: f32 = 0.35;
/// The shares of a clip for which a limb that carries weight is down, and one that does not.
const BEARING: (f32, f32) = (0.3, 0.02);
/// An animal with hips this many metres high, on soles this wide against those, cannot gallop.
const PONDEROUS: (f32, f32) = (1.9, 0.16);

/// A pair of limbs that might be legs.
struct Candidate {
    pair: [Branch; 2],
    /// How far its lower end is over the floor, against the height of its hips.
    gap: f32,
    is_leg: bool,
    is_plumb: bool,
}

/// The pairs of limbs of a model that stands with a given up. The likeliest legs are first.
struct Footing {
    mirror: Mirror,
    floor: f32,
    candidates: Vec<Candidate>,
}

impl Footing {
    fn new(tree: &Tree, up: Vec3, hints: &Hints) -> Self {
        let mirror = Mirror::find(tree, up);
        let pairs = mirror.pairs(tree);
        let ends: Vec<_> = pairs.iter().flatten().map(|branch| branch.lowest(tree, up)).collect();
        let floor = extent(ends.iter().map(|end| end.1), up).0;
        let height = |branch: &Branch| {
            tree.at(branch.path[upright::hip_index(tree, branch, up, mirror.side)]).dot(up) - floor
        };
        let gap = |index: usize| {
            (ends[2 * index].1.dot(up).min(ends[2 * index + 1].1.dot(up)) - floor)
                / height(&pairs[index][0]).max(1e-9)
        };
        let tallest = (0..pairs.len())
            .filter(|&index| gap(index) < DOWN)
            .map(|index| height(&pairs[index][0]))
            .fold(0.0, f32::max);
        let has_plain_names = (0..pairs.len()).any(|index| {
            gap(index) < DOWN && !limbs::is_named_otherwise(tree, &pairs[index][0].path)
        });
        let bearing = clips::bearing(tree, &ends, up, tallest);
        let candidate = |(index, pair): (usize, &[Branch; 2])| {
            let (gap, bears) = (
                gap(index),
                bearing.as_ref().map(|shares| shares[2 * index].midpoint(shares[2 * index + 1])),
            );
            let is_plumb =
                pair.iter().any(|branch| upright::is_plumb(tree, branch, up, mirror.side));
            let is_leg = match bears {
                _ if !hints.leg_bones.is_empty() => hints
                    .leg_bones
                    .iter()
                    .any(|&bone| pair.iter().any(|it| tree.carries(it.path[0], bone))),
                _ if height(&pair[0]) < SHORTEST * tallest => false,
                Some(share) if share > BEARING.0 => gap < NEAR,
                Some(share) if share < BEARING.1 => false,
                _ => {
                    gap < DOWN
                        && (!has_plain_names
                            || (gap < FLUSH && is_plumb)
                            || !limbs::is_named_otherwise(tree, &pair[0].path))
                }
            };
            Candidate { pair: pair.clone(), gap, is_leg, is_plumb }
        };
        let mut candidates: Vec<_> = pairs.iter().enumerate().map(candidate).collect();
        // Of two pairs that are both down, the longer is the likelier.
        let doubt = |it: &Candidate| it.gap.max(DOWN) - 0.1 * it.pair[0].length / tree.size;
        candidates.sort_by(|a, b| b.is_leg.cmp(&a.is_leg).then(doubt(a).total_cmp(&doubt(b))));
        Self { mirror, floor, candidates }
    }

    fn pair_count(&self) -> usize {
        self.candidates.iter().filter(|it| it.is_leg).count()
    }

    /// Whether the first pairs carry the body, with nothing far under them: `None` if not, and
    /// otherwise whether that is beyond doubt.
    fn stands(&self, tree: &Tree, pairs: usize) -> Option<bool> {
        let (legs, up) =
            (self.candidates.get(..pairs).filter(|legs| !legs.is_empty())?, self.mirror.up);
        let branches = || legs.iter().flat_map(|leg| &leg.pair);
        let height = median(branches().map(|it| it.length));
        let along = up.cross(self.mirror.side);
        let (rear, front) = extent(branches().map(|it| it.lowest(tree, up).1), along);
        let centre = tree.centre_of_mass();
        let overhang = (centre.dot(along) - front).max(rear - centre.dot(along)) / height;
        let depth =
            (self.floor - extent(tree.used().flat_map(|bone| tree.points(bone)), up).0) / height;
        // Where many long limbs are in the air, it may be those that it walks on.
        let is_plain =
            self.candidates[pairs..].iter().filter(|it| it.pair[0].length > NEAR * height).count()
                <= pairs;
        let unevenness = self.mirror.unevenness(tree);
        let is_flush = is_plain
            && unevenness < UNEVEN.0
            && legs.iter().all(|leg| leg.gap < FLUSH)
            && depth < FLUSH;
        (unevenness < UNEVEN.1
            && overhang < BALANCE.1
            && depth < 2.0 * DOWN
            && centre.dot(up) > self.floor)
            .then_some(is_flush && overhang < BALANCE.0)
    }

    /// Reads the first pairs as upright legs.
    fn upright(&self, tree: &Tree, pairs: usize, hints: &Hints) -> Option<Rig> {
        let Mirror { up, side, middle } = self.mirror;
        let (legs, others) = self
            .candidates
            .split_at_checked(pairs)
            .filter(|_| (MIN_LEGS..=MAX_UPRIGHT_LEGS).contains(&(2 * pairs)))?;
        let ground = Ground { up, level: self.floor, score: 0.0 };
        let limbs_of = |these: &[Candidate]| -> Vec<Limb> {
            let paths = these
                .iter()
                .flat_map(|it| &it.pair)
                .map(|it| it.path[upright::hip_index(tree, it, up, side)..].to_vec());
            paths.map(|path| limbs::along(tree, path)).filter(|limb| limb.bones.len() > 1).collect()
        };
        let (rough, others) = (limbs_of(legs), limbs_of(others));
        let forward = facing::forward(tree, &rough, &others, (&ground, true), side, hints);
        let hips = mean(rough.iter().map(|leg| leg.hip));
        // A bare skeleton's soles are not in it. They are on the model's own ground, if that is near.
        let level =
            if !tree.has_skin && (0.0..DOWN * (hips.dot(up) - self.floor)).contains(&self.floor) {
                0.0
            } else {
                self.floor
            };
        let origin = hips + up * (level - hips.dot(up)) + side * (middle - hips.dot(side));
        let mut frame = Pose { rotation: math::facing(forward, up), position: origin };
        let cut = |branch: &Branch| {
            let hip = tree.at(branch.path[upright::hip_index(tree, branch, up, side)]);
            upright::cut(tree, branch, &frame, pairs > 1 && frame.local_point(hip).z < 0.0)
        };
        let mut cuts: Vec<UprightBones> =
            legs.iter().flat_map(|it| &it.pair).map(cut).collect::<Option<_>>()?;
        frame.position = frame.point(
            Vec3::Z * mean(cuts.iter().flat_map(|leg| leg.sole).map(|it| frame.local_point(it))).z,
        );

        let limb = |leg: &UprightBones| {
            let below = tree.longest_path(leg.foot.unwrap_or(leg.segments[leg.segments.len() - 1]));
            limbs::along(
                tree,
                [&leg.segments[..], &below[usize::from(leg.foot.is_none())..]].concat(),
            )
        };
        let legs: Vec<Limb> = cuts.iter().map(limb).collect();
        if legs.iter().any(|leg| leg.bones.len() < 2) {
            return None;
        }
        let anatomy = stance::settle(tree, &legs, &others, &ground, forward, true);
        cuts.sort_by_key(|cut| {
            anatomy.legs.iter().position(|leg| leg.root_bone == cut.segments[0])
        });
        let height = cuts
            .iter()
            .map(|leg| frame.local_point(tree.at(leg.segments[0])).y)
            .fold(0.0, f32::max);
        let stand = Stand {
            tree,
            frame,
            hips: cuts.iter().map(|leg| leg.blade.unwrap_or(leg.segments[0])).collect(),
            height,
        };
        let body = stand.body(true);
        Some(Rig {
            is_ponderous: height > PONDEROUS.0
                && cuts.iter().all(|leg| leg.sole_width > PONDEROUS.1 * height),
            has_limp_tail: stand.is_limp(&body),
            upright_legs: cuts,
            ..Rig::bare(tree, frame, anatomy, body, BodyType::Upright)
        })
    }
}

impl Rig {
    /// The ways to read a specimen, the likeliest first. There is at least one.
    pub fn readings(specimen: &Specimen, hints: &Hints) -> Result<Vec<Self>, AnatomyError> {
        let tree = &Tree::new(specimen)?;
        if tree.used().filter(|&bone| tree.live_children(bone).next().is_none()).count()
            > 8 * MAX_LIMBS
        {
            return Err(AnatomyError::TooLarge);
        }
        let ups: Vec<Vec3> =
            specimen.likely_ups.iter().filter_map(|up| up.try_normalize()).collect();
        let asked =
            hints.leg_count.or((!hints.leg_bones.is_empty()).then_some(hints.leg_bones.len()));
        let serpent = ups
            .iter()
            .filter(|_| asked.is_none_or(|count| count == 0))
            .find_map(|&up| long::serpent(tree, up, hints));
        if let Some((spine, frame)) = serpent {
            let anatomy = Anatomy {
                stance: frame,
                legs: Vec::new(),
                other_limbs: Vec::new(),
                body_bone: None,
                leg_length: 0.0,
                is_upright: false,
            };
            return Ok(vec![Self::bare(
                tree,
                frame,
                anatomy,
                BodyBones { spine, ..BodyBones::default() },
                BodyType::Long,
            )]);
        }
        let pairs_of =
            |footing: &Footing| hints.leg_count.map_or(footing.pair_count(), |count| count / 2);
        let trusted = ups.iter().map(|&up| Footing::new(tree, up, hints)).find_map(|footing| {
            let is_sure = footing.stands(tree, pairs_of(&footing))?;
            Some((footing, is_sure))
        });
        let sure_up =
            trusted.as_ref().filter(|trusted| trusted.1).map(|trusted| trusted.0.mirror.up);
        let free = sprawling(tree, sure_up, hints);
        let is_overturned =
            |footing: &Footing| free.as_ref().is_ok_and(|free| overturns(tree, free, footing));
        let footing = match trusted {
            Some((footing, is_sure)) if is_sure || !is_overturned(&footing) => Some(footing),
            _ => free
                .as_ref()
                .ok()
                .filter(|free| free.anatomy.is_upright)
                .map(|free| Footing::new(tree, free.stance.up(), hints)),
        };

        let mut readings = Vec::new();
        if let Some(footing) = &footing {
            let likely = pairs_of(footing);
            let others =
                [likely + 1, likely.saturating_sub(1)].into_iter().filter(|_| asked.is_none());
            let could_stand = |&pairs: &usize| {
                footing
                    .candidates
                    .get(..pairs)
                    .is_some_and(|legs| legs.iter().all(|leg| leg.gap < NEAR))
            };
            let is_plumb = likely > 0
                && footing.candidates.iter().take(likely).all(|leg| leg.is_plumb)
                && hints.leg_count.is_none_or(|count| count == 2 * likely);
            if is_plumb {
                readings.extend(
                    [likely]
                        .into_iter()
                        .chain(others.filter(could_stand))
                        .filter_map(|pairs| footing.upright(tree, pairs, hints)),
                );
            }
        }
        match free {
            Ok(free) => readings.push(free),
            Err(error) if readings.is_empty() => return Err(error),
            Err(_) => {}
        }
        Ok(readings)
    }

    fn bare(tree: &Tree, stance: Pose, anatomy: Anatomy, body: BodyBones, build: BodyType) -> Self {
        let skeleton = tree.skeleton.clone();
        Self {
            skeleton,
            stance,
            anatomy,
            upright_legs: Vec::new(),
            body,
            build,
            is_ponderous: false,
            has_limp_tail: false,
        }
    }
}

/// Whether another ground is clearly the better: more legs that are alike stand on it, or as many do
/// and it is flatter.
fn overturns(tree: &Tree, free: &Rig, footing: &Footing) -> bool {
    /// The cosine of the most that a model is taken to have been left leaning by, and how alike legs are.
    const LEANING: (f32, f32) = (0.55, 0.7);
    let lengths = || free.anatomy.legs.iter().map(|leg| Branch::from(tree, leg.root_bone).length);
    let is_alike =
        likeness(lengths().fold(f32::MAX, f32::min), lengths().fold(0.0, f32::max)) > LEANING.1;
    let count = free.anatomy.legs.len();
    let is_plumb = footing.candidates.iter().take(footing.pair_count()).all(|leg| leg.is_plumb);
    !is_plumb
        || (count > 2
            && count >= 2 * footing.pair_count()
            && is_alike
            && (count > 4 || free.stance.up().dot(footing.mirror.up) > LEANING.0))
}

/// Reads a model as legs of any shape that end on a plane, square to `up` if that is known.
fn sprawling(tree: &Tree, up: Option<Vec3>, hints: &Hints) -> Result<Rig, AnatomyError> {
    // A fork near the end of a chain may be toes, or the legs and neck of a long body.
    let readings = [true, false].map(|merge_toes| limbs::find(tree, merge_toes));
    let count = readings[0].len().max(readings[1].len());
    if readings[0].len() > MAX_LIMBS {
        return Err(AnatomyError::TooLarge);
    } else if count < MIN_LEGS {
        return Err(AnatomyError::NoLimbs);
    }
    let (limbs, ground) = readings
        .into_iter()
        .filter(|limbs| limbs.len() <= MAX_LIMBS)
        .filter_map(|limbs| ground::find(tree, &limbs, up).map(|ground| (limbs, ground)))
        .reduce(|best, other| if other.1.score > best.1.score { other } else { best })
        .ok_or(AnatomyError::NoStance(count))?;
    let mut legs = selection::standing(tree, &limbs, &ground);
    if legs.len() >= MIN_LEGS {
        let side = facing::side_axis(tree, &limbs, &legs, ground.up);
        selection::mend_pairs(tree, &limbs, &ground, side, &mut legs);
    }
    selection::obey(tree, &limbs, &ground, hints, &mut legs);
    if legs.len() < MIN_LEGS {
        return Err(AnatomyError::NoStance(count));
    } else if legs.len() > MAX_LEGS {
        return Err(AnatomyError::TooManyLegs(legs.len()));
    }
    let side = facing::side_axis(tree, &limbs, &legs, ground.up);
    let (legs, others): (Vec<_>, Vec<_>) =
        limbs.into_iter().enumerate().partition(|(index, _)| legs.contains(index));
    let [legs, others] =
        [legs, others].map(|limbs| limbs.into_iter().map(|(_, limb)| limb).collect::<Vec<_>>());
    let is_upright = stance::is_upright(&legs, &ground);
    let forward = facing::forward(tree, &legs, &others, (&ground, is_upright), side, hints);
    let anatomy = stance::settle(tree, &legs, &others, &ground, forward, is_upright);

    // The model stays on its own ground, and it is the body that is raised to the stance.
    let level = extent(
        legs.iter()
            .flat_map(|leg| leg.bones.iter().chain(&leg.foot_bone))
            .flat_map(|&bone| tree.points_below(bone)),
        ground.up,
    )
    .0;
    let level = if tree.has_skin { level } else { level.min(ground.level) };
    let position = anatomy.stance.position;
    let mut frame = Pose {
        position: position + ground.up * (level - position.dot(ground.up)),
        ..anatomy.stance
    };
    let hips: Vec<usize> = anatomy.legs.iter().map(|leg| leg.root_bone).collect();
    if let Some(spine) = long::myriapod(tree, &hips, anatomy.leg_length, forward) {
        frame.position = frame.point(Vec3::Z * frame.local_point(tree.at(spine[0])).z);
        return Ok(Rig::bare(
            tree,
            frame,
            anatomy,
            BodyBones { spine, ..BodyBones::default() },
            BodyType::Long,
        ));
    }
    let has_spine = hips.len() <= 4
        && tree.common_carrier(&hips[..2]) != tree.common_carrier(&hips[hips.len() - 2..]);
    let body = Stand { tree, frame, hips, height: anatomy.leg_length }.body(has_spine);
    Ok(Rig::bare(tree, frame, anatomy, body, BodyType::Sprawling))
}
