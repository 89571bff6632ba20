//! Finds a hand's axes, its palm and its fingers, from the rest pose.
//!
//! A hand's axes have their origin at the wrist, −Z along the fingers and +Y on the thumb's side. So a
//! right palm faces −X, and a left one +X. Lengths are in the skeleton's units.

use crate::Transform;
use crate::base::math::{arc, bounds_of, facing};
use crate::rig::{BonePoint, Rig, Skeleton};
use glam::{Quat, Vec3};

pub(super) const MAX_DIGITS: usize = 5;
pub(super) const MAX_JOINTS: usize = 3;

/// From a grown person's wrist to the knuckles, in metres.
const PALM_LENGTH: f32 = 0.095;
/// The width of such a person's fist.
const FIST_WIDTH: f32 = 0.1;
/// From a knuckle's joint to the skin of the palm, and a finger's radius, for that person.
const PALM_DEPTH: f32 = 0.014;
const FINGER_RADIUS: f32 = 0.009;
/// A last joint with no bone after it is this fraction of the length of the one before.
const TIP_LENGTH: f32 = 0.8;
/// A bone is in the palm if it starts nearer to the wrist than this fraction of the next one's distance.
const IN_PALM: f32 = 0.55;
/// Bones with these words in their names carry things, and are no fingers.
const NOT_FINGERS: [&str; 8] = ["weapon", "gun", "slot", "socket", "attach", "prop", "item", "ik"];

/// One bone of a finger.
#[derive(Clone, Copy, Debug)]
pub(super) struct Phalanx {
    pub bone: usize,
    pub length: f32,
    /// Its rotation in the hand's axes when the digit lies straight along [`Digit::direction`].
    pub straight: Quat,
}

#[derive(Clone, Debug)]
pub(super) struct Digit {
    pub is_thumb: bool,
    /// Its first joint.
    pub root: Vec3,
    /// −Z for a finger. A thumb keeps the direction that it has at rest.
    pub direction: Vec3,
    /// The rotation of the bone that it hangs from.
    pub base: Quat,
    pub phalanges: Vec<Phalanx>,
}

#[derive(Clone, Debug)]
pub(super) struct Hand {
    pub bone: usize,
    /// 1 for the right hand, and −1 for the left.
    pub side: f32,
    /// The hand's axes, in its bone's space.
    pub axes: Quat,
    /// The middle of the knuckles, or the centre of a fist that has no fingers.
    pub centre: Vec3,
    /// The skeleton's units in a metre, were this a grown person's hand.
    pub size: f32,
    /// From the thumb to the little finger.
    pub digits: Vec<Digit>,
}

impl Hand {
    /// `body_size` stands in for [`Self::size`] if neither fingers nor skin show that.
    pub fn find(rig: &Rig, skin: &[BonePoint], side: f32, body_size: f32) -> Option<Self> {
        let skeleton = &rig.skeleton;
        let (bone, guessed_axes) = rig.hand(side > 0.0)?;
        let rest = skeleton.rest(bone);
        let (thumb, fingers) = digit_chains(skeleton, bone);
        let knuckles: Vec<Vec3> = fingers.iter().map(|chain| skeleton.at(chain[0])).collect();
        let thumb_tip = thumb.as_ref().map(|chain| skeleton.at(chain[chain.len() - 1]));
        let rotation = palm_axes(rest.position, &knuckles, thumb_tip, rest.rotation * guessed_axes);
        let frame = Transform { rotation, position: rest.position };

        let mut digits: Vec<Digit> =
            fingers.iter().map(|chain| Digit::new(skeleton, chain, &frame, false)).collect();
        digits.sort_by(|a, b| b.root.y.total_cmp(&a.root.y));
        digits.truncate(MAX_DIGITS - 1);
        let (centre, size) = if digits.is_empty() {
            fist(skeleton, skin, bone, &frame, body_size)
        } else {
            let centre = digits.iter().map(|it| it.root).sum::<Vec3>() / digits.len() as f32;
            (centre, centre.length() / PALM_LENGTH)
        };
        if let Some(chain) = thumb.filter(|_| !digits.is_empty()) {
            digits.insert(0, Digit::new(skeleton, &chain, &frame, true));
        }
        let axes = (rest.rotation.conjugate() * rotation).normalize();
        Some(Self { bone, side, axes, centre, size, digits })
    }

    pub fn palm_depth(&self) -> f32 {
        PALM_DEPTH * self.size
    }

    pub fn finger_radius(&self) -> f32 {
        FINGER_RADIUS * self.size
    }

    pub fn fist_radius(&self) -> f32 {
        FIST_WIDTH / 2.0 * self.size
    }
}

impl Digit {
    /// `chain` has at least two bones, and `frame` is the hand's axes at rest.
    fn new(skeleton: &Skeleton, chain: &[usize], frame: &Transform, is_thumb: bool) -> Self {
        let rest = |bone: usize| frame.inverse() * skeleton.rest(bone);
        let last = chain[chain.len() - 1];
        let has_end = skeleton.words(last).has_stem(&["end", "tip", "nub"]);
        let count = (chain.len() - usize::from(has_end)).min(MAX_JOINTS);
        let first_segment = rest(chain[1]).position - rest(chain[0]).position;
        let direction =
            if is_thumb { first_segment.normalize_or(Vec3::NEG_Z) } else { Vec3::NEG_Z };

        let mut phalanges = Vec::new();
        let mut straightening = Quat::IDENTITY;
        let mut in_bone = Vec3::ZERO;
        for (index, &bone) in chain.iter().enumerate().take(count) {
            let own = rest(bone);
            // A last bone is taken to lie along the same one of its axes as the bone before.
            in_bone = match chain.get(index + 1) {
                Some(&next) => own.local_point(rest(next).position),
                None => in_bone * TIP_LENGTH,
            };
            let along = (straightening * own.rotation * in_bone).normalize_or(direction);
            straightening = (arc(along, direction) * straightening).normalize();
            let straight = straightening * own.rotation;
            phalanges.push(Phalanx { bone, length: in_bone.length(), straight });
        }
        let base = skeleton.carrier(chain[0]).map_or(Quat::IDENTITY, |bone| rest(bone).rotation);
        Self { is_thumb, root: rest(chain[0]).position, direction, base, phalanges }
    }
}

/// Whether a bone is for something that `hand` holds, such as a sword.
pub fn is_prop(skeleton: &Skeleton, hand: usize, bone: usize) -> bool {
    let is_named = |bone: usize| NOT_FINGERS.iter().any(|word| skeleton.words(bone).has(word));
    skeleton.carries(hand, bone)
        && skeleton.ancestry(bone).take_while(|&it| it != hand).any(is_named)
}

/// The thumb's bones and each finger's, from the knuckle outward.
fn digit_chains(skeleton: &Skeleton, hand: usize) -> (Option<Vec<usize>>, Vec<Vec<usize>>) {
    let reach = |bone: usize| skeleton.at(bone).distance(skeleton.at(hand));
    let mut chains = Vec::new();
    for &tip in skeleton.subtree(hand).iter().filter(|&&it| skeleton.children(it).is_empty()) {
        let is_own = |&bone: &usize| bone != hand && skeleton.children(bone).len() <= 1;
        let mut chain: Vec<usize> = skeleton.ancestry(tip).take_while(is_own).collect();
        chain.reverse();
        if chain.len() >= 2 && !is_prop(skeleton, hand, tip) && reach(chain[1]) > 0.0 {
            chains.push(chain);
        }
    }
    let is_thumb = |chain: &Vec<usize>| skeleton.name(chain[0]).to_lowercase().contains("thumb");
    let nearest =
        (0..chains.len()).min_by(|&a, &b| reach(chains[a][1]).total_cmp(&reach(chains[b][1])));
    let thumb = chains.iter().position(is_thumb).or(nearest.filter(|_| chains.len() >= MAX_DIGITS));
    let thumb = thumb.map(|index| chains.remove(index));
    for chain in &mut chains {
        if chain.len() > 2 && reach(chain[0]) < IN_PALM * reach(chain[1]) {
            chain.remove(0);
        }
    }
    chains.retain(|chain| reach(chain[0]) > 0.0);
    (thumb, chains)
}

/// The hand's axes in the skeleton's space. `guess` gives whatever the fingers do not show.
fn palm_axes(wrist: Vec3, knuckles: &[Vec3], thumb: Option<Vec3>, guess: Quat) -> Quat {
    let to_knuckles: Vec3 = knuckles.iter().map(|&knuckle| knuckle - wrist).sum();
    let Some(forward) = to_knuckles.try_normalize() else { return guess };
    let thumb_side = thumb.map_or(guess * Vec3::Y, |thumb| thumb - wrist).reject_from(forward);
    let pairs = knuckles.iter().flat_map(|&a| knuckles.iter().map(move |&b| a - b));
    let across = pairs.map(|line| line.reject_from(forward));
    let widest = across.max_by(|a, b| a.length().total_cmp(&b.length())).unwrap_or_default();
    let up = (widest * widest.dot(thumb_side).signum()).try_normalize();
    let up = up.or_else(|| (guess * Vec3::Y).reject_from(forward).try_normalize());
    up.map_or(guess, |up| facing(forward, up))
}

/// The centre and the size of a hand that has no fingers.
fn fist(
    skeleton: &Skeleton,
    skin: &[BonePoint],
    hand: usize,
    frame: &Transform,
    body_size: f32,
) -> (Vec3, f32) {
    let is_own = |bone: usize| skeleton.carries(hand, bone) && !is_prop(skeleton, hand, bone);
    let own = skin.iter().filter(|it| it.bone < skeleton.len() && is_own(it.bone));
    match bounds_of(own.map(|point| frame.local_point(point.position))) {
        Some([low, high]) if high.y > low.y => {
            (low.with_z(low.z.min(0.0)).midpoint(high.with_z(0.0)), (high.y - low.y) / FIST_WIDTH)
        }
        _ => (Vec3::NEG_Z * PALM_LENGTH * body_size, body_size),
    }
}
