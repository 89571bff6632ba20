//! Finds the plane that a rest pose stands on.

use super::limbs::Limb;
use super::tree::Tree;
use super::{mean, median, thinned};
use glam::Vec3;

/// A tip this far from a plane, in limb lengths, counts about a third as much as one on it.
const TOUCH: f32 = 0.1;
/// Planes are tried through the tips of this many of the longest limbs.
const MOST_TRIED: usize = 14;

#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub up: Vec3,
    /// The plane's distance from the origin, along `up`.
    pub level: f32,
    pub score: f32,
}

impl Ground {
    pub fn height(&self, point: Vec3) -> f32 {
        point.dot(self.up) - self.level
    }

    /// 1 for a tip on the plane, falling to 0.
    pub fn touch(&self, limb: &Limb) -> f32 {
        (-(self.height(limb.tip) / (TOUCH * limb.length)).powi(2)).exp()
    }
}

/// The best plane, or the best that is square to `known`.
pub(super) fn find(tree: &Tree, limbs: &[Limb], known: Option<Vec3>) -> Option<Ground> {
    let mut longest: Vec<&Limb> = limbs.iter().collect();
    longest.sort_by(|a, b| b.length.total_cmp(&a.length));
    longest.truncate(MOST_TRIED);
    let likely: Vec<Vec3> =
        tree.specimen.likely_ups.iter().filter_map(|up| up.try_normalize()).collect();
    // Each is an up, a point on the ground and how much it is favoured. Models are built along axes.
    let mut planes = Vec::new();
    for (index, first) in longest.iter().enumerate() {
        planes.extend(likely.iter().map(|&up| (up, first.tip, 1.15)));
        planes.extend(Vec3::AXES.map(|up| (up, first.tip, 1.08)));
        for (other, second) in longest[..index].iter().enumerate() {
            let between = second.tip - first.tip;
            let rise = first.hip + second.hip - ankle(tree, first) - ankle(tree, second);
            let thirds = longest[..other].iter().map(|third| between.cross(third.tip - first.tip));
            let ups = thirds.chain([between.cross(rise).cross(between)]);
            planes.extend(ups.filter_map(|up| Some((up.try_normalize()?, first.tip, 1.0))));
        }
    }
    let judge = Judge::new(tree, limbs);
    let both_ways = planes.into_iter().flat_map(|(up, at, bias)| [(up, at, bias), (-up, at, bias)]);
    let planes: Vec<_> = match known {
        Some(up) => longest.iter().map(|limb| (up, limb.tip, 1.0)).collect(),
        None => both_ways.collect(),
    };
    let scored = planes.into_iter().map(|(up, at, bias)| {
        let ground = Ground { up, level: up.dot(at), score: 0.0 };
        let agreement = likely.iter().map(|likely| likely.dot(up)).fold(-1.0, f32::max);
        Ground { score: judge.score(&ground) * bias * (1.0 + 0.3 * agreement), ..ground }
    });
    scored.filter(|ground| ground.score > 0.0).max_by(|a, b| a.score.total_cmp(&b.score))
}

/// The end of a limb's last long segment. A biped stands over that, and not over its toes.
fn ankle(tree: &Tree, limb: &Limb) -> Vec3 {
    let joints: Vec<Vec3> =
        limb.bones.iter().map(|&bone| tree.at(bone)).chain([limb.tip]).collect();
    let long = joints.windows(2).rfind(|pair| pair[0].distance(pair[1]) > 0.18 * limb.length);
    long.map_or(limb.tip, |pair| pair[1])
}

struct Judge<'a> {
    limbs: &'a [Limb],
    /// How much each limb counts, and the limb most like its other side.
    traits: Vec<(f32, Option<usize>)>,
    /// With the length of their limb.
    joints: Vec<(Vec3, f32)>,
    flesh: Vec<Vec3>,
    /// The middle of the trunk, and of the flesh.
    centres: [Vec3; 2],
    usual: f32,
}

impl<'a> Judge<'a> {
    fn new(tree: &Tree, limbs: &'a [Limb]) -> Self {
        // Long antennae count for no more than the legs do.
        let longest = limbs.iter().map(|limb| limb.length).fold(0.0, f32::max);
        let usual =
            median(limbs.iter().map(|limb| limb.length).filter(|&length| length > 0.45 * longest));
        let traits = limbs.iter().enumerate().map(|(index, limb)| {
            let alike = (0..limbs.len())
                .filter(|&other| other != index && limb.resembles(&limbs[other], 0.9));
            let gap = |&other: &usize| limbs[other].hip.distance(limb.hip);
            let twin = alike.min_by(|a, b| gap(a).total_cmp(&gap(b)));
            let doubt = if twin.is_some() { 1.0 } else { 0.5 }
                * if limb.is_named_otherwise { 0.5 } else { 1.0 };
            (limb.length.min(usual).powf(1.5) * doubt, twin)
        });
        let joints = limbs.iter().flat_map(|limb| {
            limb.bones
                .iter()
                .map(|&bone| tree.at(bone))
                .chain([limb.tip])
                .map(|at| (at, limb.length))
        });
        let mut is_trunk: Vec<bool> = (0..tree.len()).map(|bone| tree.is_used(bone)).collect();
        for limb in limbs {
            tree.subtree(limb.bones[0])
                .iter()
                .copied()
                .chain(limb.foot_bone)
                .for_each(|bone| is_trunk[bone] = false);
        }
        let trunk = (0..is_trunk.len()).filter(|&bone| is_trunk[bone]).map(|bone| tree.at(bone));
        let (skeleton, flesh) =
            (mean(trunk.chain(limbs.iter().map(|limb| limb.hip))), tree.flesh.concat());
        let centres =
            [skeleton, if flesh.is_empty() { skeleton } else { mean(flesh.iter().copied()) }];
        Self {
            limbs,
            traits: traits.collect(),
            joints: joints.collect(),
            flesh: thinned(&flesh, 300),
            centres,
            usual,
        }
    }

    /// High if many long limbs end on the plane, with the body level over them and nothing under it.
    fn score(&self, ground: &Ground) -> f32 {
        let standing = || self.limbs.iter().filter(|limb| ground.touch(limb) > 0.4);
        let (count, length) = (standing().count(), median(standing().map(|limb| limb.length)));
        let (hips, tips) =
            (mean(standing().map(|limb| limb.hip)), mean(standing().map(|limb| limb.tip)));
        // Two limbs hold a body up only from below. A neck and a tail do not.
        if count < 2 || (count == 2 && ground.height(hips) < 0.45 * length) {
            return 0.0;
        }
        let (mut support, mut tilt, mut lopsided) = (0.0, 0.0, 0.0);
        for (limb, (weight, twin)) in self.limbs.iter().zip(&self.traits) {
            let height = (ground.height(limb.hip) / limb.length).clamp(-0.5, 0.4);
            let share = weight * ground.touch(limb) * (1.0 + 1.5 * height);
            let across = twin.map_or(Vec3::ZERO, |twin| self.limbs[twin].hip - limb.hip);
            support += share;
            lopsided += share * twin.map_or(0.0, |twin| 1.0 - ground.touch(&self.limbs[twin]));
            tilt += share * across.dot(ground.up).abs() / across.length().max(0.05 * length);
        }
        // A fang may hang below legs that lie flat.
        let joints =
            self.joints.iter().map(|(at, of)| -ground.height(*at) * (of / length).min(1.0).powi(2));
        let flesh = self.flesh.iter().map(|point| -ground.height(*point));
        let depths = [joints.fold(0.0, f32::max) / length, flesh.fold(0.0, f32::max) / length];
        let alike =
            self.limbs.iter().filter(|limb| standing().any(|leg| leg.resembles(limb, 0.8))).count();
        let overhang =
            |body: Vec3| (body - tips).reject_from_normalized(ground.up).length() / length;
        let lean = overhang(hips).max(overhang(self.centres[0])) - 0.2;
        // Legs grow from the middle of a body, and antennae from its end.
        let remoteness = (self.centres[0].distance(hips) / length.min(self.usual) - 0.3).max(0.0);
        let uneven = standing().map(|leg| {
            (ground.height(leg.hip) - ground.height(hips)).abs() + (leg.length - length).abs()
        });
        let unevenness = uneven.sum::<f32>() / (count as f32 * length);
        let carried = (ground.height(self.centres[1]) / length).clamp(-0.05, 0.05);
        // A biped's legs are side by side.
        let ways = standing().map(|leg| (leg.tip - leg.hip).normalize_or_zero()).sum::<Vec3>();
        let splay = if count == 2 { 0.3 + 30.0 * (1.96 - ways.length()).max(0.0) } else { 0.0 };
        let faults = [
            splay,
            3.0 * remoteness,
            -5.0 * carried,
            2.0 * tilt / support,
            lopsided / support,
            6.0 * depths[0],
            depths[1],
            3.0 * lean.max(0.0),
            3.0 * unevenness,
            2.0 * (alike as f32 / count as f32 - 1.0),
        ];
        support / faults.iter().map(|fault| 1.0 + fault).product::<f32>()
    }
}
