//! Finds all of a body but its legs: spine, neck, tail, arms and wings.
//!
//! Lengths are in the height of the hips, unless they say otherwise.

use super::pairs::{Branch, Mirror};
use super::tree::Tree;
use super::{extent, least, mean, median};
use crate::Pose;
use crate::rig::BodyBones;
use glam::Vec3;

/// Hips that are nearer along the body than this belong to one girdle.
const ONE_GIRDLE: f32 = 0.4;
/// A trunk within this cosine of upright is a person's.
const ERECT: f32 = 0.7;
/// With nothing to mark it, the chest is this share of the way from the pelvis to the head.
const CHEST: f32 = 0.6;
/// How far behind the hips an unnamed tail ends: on a level body, and on a person.
const TAIL: (f32, f32) = (0.12, 0.6);
/// An arm is at least this long. A limb that spans the second sideways from a level body is a wing.
const LIMBS: (f32, f32) = (0.25, 1.5);
/// A limp tail is this long at least and at most, and its end is within this sine of level.
const LIMP: (f32, f32, f32) = (0.5, 1.4, 0.15);

/// A body's legs, as far as the rest of it needs to know them.
pub(super) struct Stand<'a> {
    pub tree: &'a Tree<'a>,
    /// On the ground, with −Z forward.
    pub frame: Pose,
    /// The first bone of each leg.
    pub hips: Vec<usize>,
    /// The height of the hips, or for sprawling legs their length.
    pub height: f32,
}

impl Stand<'_> {
    fn at(&self, bone: usize) -> Vec3 {
        self.frame.local_point(self.tree.at(bone))
    }

    fn mirror(&self) -> Mirror {
        let side = self.frame.rotation * Vec3::X;
        Mirror { up: self.frame.up(), side, middle: self.frame.position.dot(side) }
    }

    /// The hind legs' hips, and the forelegs' if there are any.
    fn girdles(&self) -> [Vec<usize>; 2] {
        let (front, rear) = extent(self.hips.iter().map(|&hip| self.at(hip)), Vec3::Z);
        let near = ONE_GIRDLE * self.height;
        let at = |end: f32| {
            self.hips
                .iter()
                .copied()
                .filter(|&hip| (self.at(hip).z - end).abs() <= 0.5 * near)
                .collect()
        };
        if rear - front > near { [at(rear), at(front)] } else { [self.hips.clone(), Vec::new()] }
    }

    fn is_on_leg(&self, bone: usize) -> bool {
        self.hips.iter().any(|&hip| self.tree.carries(hip, bone))
    }

    fn carries_leg(&self, bone: usize) -> bool {
        self.hips.iter().any(|&hip| self.tree.carries(bone, hip))
    }

    /// The whole body. One with many legs on a shell has nothing that bends but its abdomen.
    pub fn body(&self, has_spine: bool) -> BodyBones {
        let (tree, [hind, fore]) = (self.tree, self.girdles());
        let Some(pelvis) = tree.common_carrier(&hind).filter(|&bone| !self.is_on_leg(bone)) else {
            return BodyBones::default();
        };
        let (hips, mut body) = (mean(hind.iter().map(|&hip| self.at(hip))), BodyBones::default());
        let limbs: Vec<_> = self
            .mirror()
            .pairs(tree)
            .into_iter()
            .flatten()
            .filter(|it| !self.carries_leg(it.path[0]) && !self.is_on_leg(it.path[0]))
            .collect();
        let head = self.head(&limbs, hips);
        let is_erect = fore.is_empty()
            && head.is_some_and(|head| (self.at(head) - hips).normalize_or_zero().y > ERECT);
        if has_spine {
            (body.spine, body.neck) = self.spine_and_neck(pelvis, head, &fore, &limbs);
            let neck = body.neck.first().copied();
            for limb in limbs
                .iter()
                .filter(|limb| neck.is_none_or(|neck| !tree.carries(neck, limb.path[0])))
            {
                self.add_limb(limb, is_erect, &mut body);
            }
        }
        self.add_tail(pelvis, head, hips, is_erect, &mut body);
        if let Some(&head) = body.neck.last() {
            let points = tree.points_below(head);
            body.chin =
                least(points, |point| self.frame.local_point(*point).dot(Vec3::new(0.0, 1.0, 1.0)))
                    .unwrap_or(tree.at(head));
        }
        let trunk = body
            .spine
            .iter()
            .chain(&hind)
            .flat_map(|&bone| &tree.flesh[bone])
            .map(|point| self.frame.local_point(*point));
        let beside_hands = trunk.filter(|point| (point.y - hips.y).abs() < 0.25 * self.height);
        body.girth = beside_hands.map(|point| point.x.abs()).fold(0.0, f32::max);
        body
    }

    fn head(&self, limbs: &[Branch], hips: Vec3) -> Option<usize> {
        let tree = self.tree;
        let is_axial = |&bone: &usize| {
            !self.is_on_leg(bone)
                && !self.carries_leg(bone)
                && limbs.iter().all(|limb| !tree.carries(limb.path[0], bone))
        };
        let axial = || {
            tree.order()
                .iter()
                .copied()
                .filter(is_axial)
                .filter(|&bone| tree.used_below(bone).next().is_some())
        };
        axial().find(|&bone| tree.is_named(bone, &["head", "skull"])).or_else(|| {
            let lead = |bone: &usize| (self.at(*bone) - hips).dot(Vec3::new(0.0, 0.7, -1.0));
            let end = least(axial(), |bone| -lead(bone)).filter(|end| lead(end) > 0.0)?;
            // Eyes, ears and a jaw branch from a head, and it has more skin than a neck.
            let weight =
                |bone: &usize| tree.flesh[*bone].len() * tree.live_children(*bone).count().max(1);
            let path: Vec<_> = tree
                .ancestry(end)
                .take_while(is_axial)
                .filter(|bone| lead(bone) > CHEST * lead(&end))
                .collect();
            path.into_iter().rev().max_by_key(weight)
        })
    }

    fn spine_and_neck(
        &self,
        pelvis: usize,
        head: Option<usize>,
        fore: &[usize],
        limbs: &[Branch],
    ) -> (Vec<usize>, Vec<usize>) {
        let tree = self.tree;
        let Some(end) = head.or_else(|| tree.common_carrier(fore)) else {
            return (vec![pelvis], Vec::new());
        };
        let Some(top) = tree.common_carrier(&[pelvis, end]) else {
            return (vec![pelvis], Vec::new());
        };
        // The root may be anywhere along the back.
        let mut line: Vec<usize> = tree.ancestry(pelvis).take_while(|&bone| bone != top).collect();
        let first = line.len();
        line.extend(tree.chain(top, end).unwrap_or_default());
        if head.is_none() {
            return (line, Vec::new());
        }
        let last = line.len() - 1;
        let carrier_on_line = |bone: usize| (first..last).rfind(|&at| tree.carries(line[at], bone));
        let arms = limbs
            .iter()
            .filter(|limb| limb.length > LIMBS.0 * self.height && !tree.carries(end, limb.path[0]));
        let tops =
            fore.iter().copied().chain(arms.filter(|_| fore.is_empty()).map(|arm| arm.path[0]));
        let carried = tops.filter_map(carrier_on_line).max().unwrap_or(first);
        let named =
            (first + 1..last).find(|&at| tree.is_named(line[at], &["neck"])).map(|at| at - 1);
        let placed = || {
            let (from, to) = (self.at(pelvis), self.at(end));
            let is_behind = |at: &usize| match fore.first() {
                Some(&hip) => self.at(line[*at]).z > self.at(hip).z + 0.2 * self.height,
                None => {
                    carried == first
                        && (self.at(line[*at]) - from).dot(to - from)
                            < CHEST * from.distance_squared(to)
                }
            };
            (first..last).rfind(is_behind).unwrap_or(first)
        };
        let neck = line.split_off(named.unwrap_or_else(placed).max(carried) + 1);
        (line, neck)
    }

    fn add_limb(&self, limb: &Branch, is_erect: bool, body: &mut BodyBones) {
        let (tree, path) = (self.tree, &limb.path);
        let span = extent(tree.points_below(path[0]), self.frame.rotation * Vec3::X);
        let aside = |at: usize| self.at(path[at]).x.abs();
        if limb.is_named(tree, &["wing"]) || (!is_erect && span.1 - span.0 > LIMBS.1 * self.height)
        {
            let is_out = |at: &usize| aside(*at) > 0.03 * limb.length;
            body.wings.extend((0..path.len()).find(is_out).map(|at| path[at]));
            return;
        }
        let is_joint = |at: &usize| {
            *at == 0 || *at + 1 == path.len() || tree.joint_above(path[*at + 1]) == Some(path[*at])
        };
        let joints: Vec<usize> = (0..path.len()).filter(is_joint).collect();
        let length = |at: usize| tree.at(path[joints[at]]).distance(tree.at(path[joints[at + 1]]));
        let has_collar = joints.len() > 3 && {
            let inset = aside(0) / aside(joints[1]).max(1e-9);
            inset < 0.3 || (inset < 0.7 && length(0) < 0.8 * length(1))
        };
        let named =
            joints.iter().skip(2).find(|&&at| tree.is_named(path[at], &["hand", "wrist", "palm"]));
        let is_arm = limb.length > LIMBS.0 * self.height
            && self.at(path[0]).y > self.height * if is_erect { 1.1 } else { 0.5 };
        let hangs = is_erect || self.at(path[0]).z < 0.0;
        body.hands.extend(
            named
                .or(joints.get(2 + usize::from(has_collar)))
                .filter(|_| is_arm && hangs)
                .map(|&at| path[at]),
        );
    }

    fn add_tail(
        &self,
        pelvis: usize,
        head: Option<usize>,
        hips: Vec3,
        is_erect: bool,
        body: &mut BodyBones,
    ) {
        let (tree, mirror) = (self.tree, self.mirror());
        let is_trunk = |bone: usize| {
            self.carries_leg(bone) || head.is_some_and(|head| tree.carries(bone, head))
        };
        let stems = tree
            .order()
            .iter()
            .copied()
            .filter(|&bone| is_trunk(bone) && !self.is_on_leg(bone) && Some(bone) != head);
        let tops = stems.flat_map(|bone| tree.live_children(bone)).filter(|&bone| !is_trunk(bone));
        let behind = |branch: &Branch| {
            extent(tree.points_below(branch.path[0]).map(|it| self.frame.local_point(it)), Vec3::Z)
                .1
                - hips.z
        };
        let is_tail = |branch: &Branch| {
            let least = if is_erect { TAIL.1 } else { TAIL.0 };
            let is_axial = mirror.aside(tree.at(branch.path[branch.path.len().min(2) - 1])).abs()
                < 0.1 * branch.length;
            let starts_at_rump = self
                .at(branch.path[0])
                .distance(hips)
                .min(self.at(branch.path[0]).distance(self.at(pelvis)))
                < self.height;
            branch.is_named(tree, &["tail", "abdomen"])
                || (is_axial && starts_at_rump && behind(branch) > least * self.height)
        };
        let Some(Branch { mut path, .. }) =
            least(tops.map(|top| Branch::from(tree, top)).filter(is_tail), |it| -behind(it))
        else {
            return;
        };
        while path.len() > 1 && self.at(path[0]).z < hips.z && !tree.is_named(path[0], &["tail"]) {
            path.remove(0);
        }
        let last = path[path.len() - 1];
        body.tail_end = tree.end_of_flesh(last);
        if !tree.has_skin && path.len() > 1 {
            path.pop();
        }
        let radii: Vec<f32> = path.iter().map(|&bone| radius(tree, bone, body.tail_end)).collect();
        (body.tail_radius, body.tail) = (median(radii), path);
    }

    /// Whether a tail is hair that was modelled sticking straight out. Flesh tapers.
    pub fn is_limp(&self, body: &BodyBones) -> bool {
        let [first, second, .., last] = body.tail[..] else { return false };
        let (tree, end) = (self.tree, body.tail_end);
        let (way, span) = (end - tree.at(first)).normalize_and_length();
        !self.girdles()[1].is_empty()
            && (LIMP.0..LIMP.1).contains(&(span / self.height))
            && way.dot(self.frame.up()).abs() < LIMP.2
            && span > 0.98 * (tree.length_of(&body.tail) + end.distance(tree.at(last)))
            && radius(tree, last, end) > 0.5 * radius(tree, second, end)
    }
}

/// How far a bone's skin stands from the line toward `end`.
fn radius(tree: &Tree, bone: usize, end: Vec3) -> f32 {
    let along = (end - tree.at(bone)).normalize_or(Vec3::Z);
    tree.flesh[bone]
        .iter()
        .map(|point| (*point - tree.at(bone)).reject_from_normalized(along).length())
        .fold(0.0, f32::max)
}
