//! Finds the spine of a long body, which lies along its own track.

use super::tree::Tree;
use super::{Hints, extent, least, mean, median};
use crate::Pose;
use crate::base::math::facing;
use glam::Vec3;

/// A snake has this many bones in a row, and is this many times as long as it is thick.
const SERPENT: (usize, f32) = (8, 8.0);
/// Nothing that branches from it is longer than this share of it.
const LONGEST_BRANCH: f32 = 0.1;
/// A centipede has this many legs on this many bones, and is this many times as long as a leg.
const MYRIAPOD: (usize, usize, f32) = (10, 4, 3.5);

/// The row of bones from one to the other.
fn row(tree: &Tree, from: usize, to: usize) -> Option<Vec<usize>> {
    let top = tree.common_carrier(&[from, to])?;
    let up = tree.ancestry(from).take_while(|&bone| bone != top);
    Some(up.chain(tree.chain(top, to)?).collect())
}

/// The spine of a body with no legs from its head to its tail, and a stance under the head.
pub(super) fn serpent(tree: &Tree, up: Vec3, hints: &Hints) -> Option<(Vec<usize>, Pose)> {
    let farthest = |from: usize| {
        least(tree.used().filter_map(|to| row(tree, from, to)), |row| -tree.length_of(row))
    };
    let mut spine = farthest(*farthest(tree.used().next()?)?.last()?)?;
    let length = tree.length_of(&spine);
    let is_named = |at: usize, stems: &[&str]| {
        spine[at..at + spine.len() / 2].iter().any(|&bone| tree.is_named(bone, stems))
    };
    let branches = spine
        .iter()
        .flat_map(|&bone| tree.live_children(bone))
        .filter(|child| !spine.contains(child));
    let branches: Vec<_> = branches.map(|top| tree.longest_path(top)).collect();
    let (low, high) = extent(tree.used().flat_map(|bone| tree.points(bone)), up);
    let thickness = median(
        spine.iter().map(|&bone| extent(tree.points(bone), up)).map(|(low, high)| high - low),
    );
    let limbs = branches.iter().filter(|path| {
        path.len() > 1
            && tree
                .at(path[0])
                .distance(tree.at(spine[0]))
                .min(tree.at(path[0]).distance(tree.at(spine[spine.len() - 1])))
                > LONGEST_BRANCH * length
    });
    if spine.len() < SERPENT.0
        || length < SERPENT.1 * thickness
        || high - low > 0.35 * length
        || limbs.count() >= 2
        || branches.iter().any(|path| tree.length_of(path) > LONGEST_BRANCH * length)
    {
        return None;
    }
    // A head has more skin than a tail, and the root is more often there.
    let onward = (tree.at(spine[0]) - tree.at(spine[spine.len() - 1])).normalize_or_zero();
    let lead = |at: usize| {
        let half = &spine[at..at + spine.len() / 2];
        let skin = tree.used().filter(|&bone| {
            tree.ancestry(bone).find(|it| spine.contains(it)).is_some_and(|it| half.contains(&it))
        });
        (
            f32::from(u8::from(is_named(at, &["head", "jaw", "neck"]))),
            skin.map(|bone| tree.flesh[bone].len() as f32).sum::<f32>() + 1.0,
        )
    };
    let (first, second) = (lead(0), lead(spine.len() - spine.len() / 2));
    let vote = 3.0 * (first.0 - second.0) + 2.0 * (first.1 / second.1).ln() + onward.z;
    if hints.forward.map_or(vote, |forward| forward.dot(onward)) < 0.0 {
        spine.reverse();
    }
    // What lies beyond the head, such as a tongue, is carried by it.
    let head = spine.iter().rposition(|&bone| tree.is_named(bone, &["head"]));
    spine.drain(..head.filter(|&at| at < spine.len() / 3).unwrap_or(0));
    spine.retain(|&bone| tree.is_used(bone));
    let floor = median(spine.iter().map(|&bone| {
        extent(tree.points(bone), up).0 - if tree.has_skin { 0.0 } else { 0.02 * length }
    }));
    let (head, middle) = (tree.at(spine[0]), mean(spine.iter().map(|&bone| tree.at(bone))));
    let forward = hints.forward.unwrap_or(head - middle);
    let axis =
        Vec3::AXES.into_iter().find(|axis| axis.dot(forward).abs() > 0.97 * forward.length());
    let rotation = facing(axis.map_or(forward, |axis| forward.project_onto(axis)), up);
    Some((spine, Pose { rotation, position: head + up * (floor - head.dot(up)) }))
}

/// The spine from head to tail, if many legs stand along a row of bones. `hips` run front to back.
pub(super) fn myriapod(
    tree: &Tree,
    hips: &[usize],
    leg_length: f32,
    forward: Vec3,
) -> Option<Vec<usize>> {
    let is_axial = |bone: &usize| hips.iter().filter(|&&hip| tree.carries(*bone, hip)).count() > 1;
    let carriers: Vec<usize> =
        hips.iter().filter_map(|&hip| tree.ancestry(hip).find(is_axial)).collect();
    let end = |way: Vec3| least(carriers.iter().copied(), |&bone| -tree.at(bone).dot(way));
    let mut spine = row(tree, end(forward)?, end(-forward)?)?;
    spine.retain(|bone| tree.is_used(*bone) || carriers.contains(bone));
    // The head and the tail go on from the last legs.
    for way in [-forward, forward] {
        while let Some(&last) = spine.last() {
            let is_free = |bone: &usize| {
                !spine.contains(bone)
                    && tree.is_used(*bone)
                    && hips.iter().all(|&hip| !tree.carries(hip, *bone))
            };
            let is_onward =
                |bone: &usize| (tree.at(*bone) - tree.at(last)).normalize_or_zero().dot(way) > 0.97;
            let Some(next) = tree
                .children(last)
                .iter()
                .copied()
                .chain(tree.carrier(last))
                .filter(is_free)
                .find(is_onward)
            else {
                break;
            };
            spine.push(next);
        }
        spine.reverse();
    }
    (hips.len() >= MYRIAPOD.0
        && spine.len() >= MYRIAPOD.1
        && tree.length_of(&spine) > MYRIAPOD.2 * leg_length)
        .then_some(spine)
}
