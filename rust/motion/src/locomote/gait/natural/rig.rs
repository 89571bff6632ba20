//! Measures a creature's upright legs once, for a natural gait. All is in the creature's space.

use super::style_mix::BoundStyle;
use crate::Transform;
use crate::base::math::{lerp, ramp};
use crate::base::prefetch::footprint_of;
use crate::locomote::gait::WalkerRig;
use crate::rig::{ClipStyle, MAX_UPRIGHT_LEGS};
use crate::solve::body::Bulk;
use crate::solve::leg::UprightLeg;
use glam::Vec3;
use std::sync::Arc;

/// The index of the hips, in an array or a `Vec2` that has a value for each girdle.
pub(super) const HIND: usize = 0;
/// The index of the shoulders.
pub(super) const FORE: usize = 1;
/// Radians that a heel is up by at lift-off.
pub(super) const PUSH_OFF_PITCH: f32 = 0.8;

struct Tuning {
    /// Hips that are nearer along the body than this belong to one girdle, in heights of the tallest leg.
    girdle_length: f32,
    /// Legs within this fraction of the trunk's length from an end count as being at that end.
    girdle_margin: f32,
    /// The least height that a leg counts as having, in heights of the tallest.
    min_leg_height: f32,
    /// The fraction of its reach that a leg is planned to use.
    planned_reach: f32,
    /// A leg that is straighter at rest is planned to use this fraction of its span there.
    planned_rest_span: f32,
    /// No leg is planned to use more than this fraction of its reach.
    max_planned_reach: f32,
    /// The least height of a hip over its ankle, squared, as a fraction of the squared reach.
    min_squared_height: f32,
    /// The fraction of a leg's height that the hips drop by in a comfortable stance.
    comfortable_drop: f32,
    /// The same in the longest stance.
    max_drop: f32,
    /// The least limit on any stance, in h.
    min_stance: f32,
    /// The least limit on a stance to the side, in h.
    min_sideways_stance: f32,
    /// A hip that is nearer to the midline than this fraction of its home lies inside the body.
    inner_hip: f32,
    /// The nearest that a foot's track is to the midline, in widths of its sole.
    min_track: f32,
    /// A foot that is this many times as long as its ankle is high lands heel first.
    plantigrade_ratio: f32,
    /// A sole is broad if its length and width add up to this fraction of its leg's height.
    broad_sole: f32,
    /// A leg whose reach is this many times its span at rest counts as fully folded.
    folded_reach: f32,
    /// The fraction of a leg's height that a curled foot must leave free for lifting.
    curl_lift_room: f32,
    /// Radians between the curls that are tried.
    curl_step: f32,
    /// How many are tried.
    curl_steps: usize,
    /// A hopper's hind legs are at least this long at full stretch, in h.
    hopper_length: f32,
    /// They are at least this many times as long as its forelegs.
    hopper_ratio: f32,
}

const TUNING: Tuning = Tuning {
    girdle_length: 0.4,
    girdle_margin: 0.1,
    min_leg_height: 0.1,
    planned_reach: 0.985,
    planned_rest_span: 0.997,
    max_planned_reach: 0.998,
    min_squared_height: 0.1,
    comfortable_drop: 0.09,
    max_drop: 0.25,
    min_stance: 0.1,
    min_sideways_stance: 0.2,
    inner_hip: 0.4,
    min_track: 0.6,
    plantigrade_ratio: 1.9,
    broad_sole: 0.45,
    folded_reach: 1.12,
    curl_lift_room: 0.3,
    curl_step: 0.1,
    curl_steps: 20,
    hopper_length: 1.7,
    hopper_ratio: 1.3,
};

/// The part of a vector in the creature's axes that lies along the ground.
#[inline]
pub(super) fn horizontal(vector: Vec3) -> Vec3 {
    vector.with_y(0.0)
}

/// The height of a hip over an ankle that is `reach` from it, given their squared distance along the ground.
#[inline]
pub(super) fn height_within(reach: f32, distance_squared: f32) -> f32 {
    (reach * reach - distance_squared).max(TUNING.min_squared_height * reach * reach).sqrt()
}

/// One leg, as a natural gait knows it. Lengths are in metres.
#[derive(Clone, Debug)]
pub(super) struct NaturalLeg {
    pub shape: UprightLeg,
    /// Where its toe stands.
    pub home: Vec3,
    /// How far to the right of the midline it lands on the move.
    pub track: f32,
    /// Its place along the trunk, from 0 for a hind leg to 1 for a foreleg.
    pub along: f32,
    pub is_right: bool,
    /// The index of the leg across from it.
    pub partner: usize,
    /// The farthest that its ankle is planned to be from its hip.
    pub reach: f32,
    /// The height of its hip.
    pub height: f32,
    /// Whether it lands heel first.
    pub is_plantigrade: bool,
    /// Whether its sole is large enough to need more rays under it.
    pub is_broad: bool,
    /// How far it is folded at rest, from 0 to 1, and so has reach to spare.
    pub rest_fold: f32,
    /// The most that its foot curls by, in radians. A long one would push the ankle into the hip.
    pub max_curl: f32,
}

impl NaturalLeg {
    fn new(index: usize, walker: &WalkerRig, shapes: &[UprightLeg], extent: &HipExtent) -> Self {
        let shape = &shapes[index];
        let home = walker.home(index);
        let partner = partner_of(index, shapes);
        let height = shape.hip.y - shape.toe.y;
        let rest_span = shape.hip.distance(shape.ankle);
        let sole_length = shape.sole_length();
        Self {
            shape: shape.clone(),
            home,
            track: track_of(shape, home),
            along: extent.fraction_along(shape.hip.z.midpoint(shapes[partner].hip.z)),
            is_right: home.x > walker.home(partner).x,
            partner,
            reach: (TUNING.planned_reach * shape.reach)
                .max(TUNING.planned_rest_span * rest_span)
                .min(TUNING.max_planned_reach * shape.reach),
            height: height.max(TUNING.min_leg_height * extent.tallest),
            is_plantigrade: extent.is_erect
                && sole_length > TUNING.plantigrade_ratio * (shape.ankle.y - shape.toe.y),
            is_broad: sole_length + shape.sole_width > TUNING.broad_sole * height,
            rest_fold: ramp(1.0, TUNING.folded_reach, shape.reach / rest_span.max(1e-9)),
            max_curl: max_curl(shape),
        }
    }

    /// [`HIND`] or [`FORE`].
    pub fn girdle(&self) -> usize {
        if self.along > 0.5 { FORE } else { HIND }
    }

    /// The hip's height over the ankle at full stretch, given their squared distance along the ground.
    pub fn height_at(&self, distance_squared: f32) -> f32 {
        height_within(self.reach, distance_squared)
    }

    /// Where the hip is, once the shoulder blade has followed `ankle`. `mount` takes the top of the leg
    /// from rest to where it is.
    #[inline]
    pub fn hip_for(&self, mount: &Transform, ankle: Vec3) -> Vec3 {
        let ahead = self.shape.ankle.z - mount.local_point(ankle).z;
        mount.point(self.shape.hip + self.shape.hip_slide(ahead))
    }

    /// The longest stance that lowers the hip by no more than `drop`, a fraction of its height.
    fn longest_stance(&self, drop: f32) -> f32 {
        // How far the toe can be from the hip: ahead for a `sign` of 1, and behind for −1.
        let toe_distance = |pitch: f32, sign: f32| {
            let ankle = self.shape.ankle_at(pitch);
            let below = (1.0 - drop) * self.height - ankle.y;
            let across = (self.reach * self.reach - below * below).max(0.0).sqrt();
            across + sign * (ankle.z - self.shape.hip_slide(sign * across).z)
        };
        toe_distance(0.0, 1.0) + toe_distance(PUSH_OFF_PITCH, -1.0)
    }
}

/// The leg whose hip is nearest to the mirror image of this one's.
fn partner_of(index: usize, shapes: &[UprightLeg]) -> usize {
    let mirrored_distance = |other: usize| {
        let hip = shapes[other].hip;
        hip.with_x(-hip.x).distance(shapes[index].hip)
    };
    (0..shapes.len())
        .filter(|&other| other != index)
        .min_by(|&a, &b| mirrored_distance(a).total_cmp(&mirrored_distance(b)))
        .unwrap_or(index)
}

/// Feet come in under the hips on the move, unless those lie inside the body.
fn track_of(shape: &UprightLeg, home: Vec3) -> f32 {
    let hip_offset = shape.hip.x.abs();
    let home_offset = home.x.abs();
    let is_hip_outside = hip_offset > TUNING.inner_hip * home_offset;
    let offset = if is_hip_outside { hip_offset.min(home_offset) } else { home_offset };
    offset.max(TUNING.min_track * shape.sole_width).min(home_offset).copysign(home.x)
}

/// The largest curl that leaves the folded leg room to lift its foot.
fn max_curl(shape: &UprightLeg) -> f32 {
    let height = shape.hip.y - shape.toe.y;
    let fits = |&pitch: &f32| {
        let ankle = shape.ankle_at(pitch) - shape.toe_shift(pitch, 1.0);
        ankle.y + shape.min_reach() + TUNING.curl_lift_room * height < height
    };
    let pitches = (0..TUNING.curl_steps).map(|step| step as f32 * TUNING.curl_step);
    pitches.take_while(fits).last().unwrap_or(0.0)
}

/// What one leg must know of the body as a whole.
struct HipExtent {
    /// The z of the foremost hip.
    front: f32,
    /// The z of the hindmost hip.
    rear: f32,
    /// The height of the highest hip.
    tallest: f32,
    is_erect: bool,
}

impl HipExtent {
    fn new(shapes: &[UprightLeg], is_erect: bool) -> Self {
        let mut extent = Self { front: f32::MAX, rear: f32::MIN, tallest: 1e-6, is_erect };
        for shape in shapes {
            extent.front = extent.front.min(shape.hip.z);
            extent.rear = extent.rear.max(shape.hip.z);
            extent.tallest = extent.tallest.max(shape.hip.y - shape.toe.y);
        }
        extent
    }

    fn is_biped(&self) -> bool {
        self.rear - self.front < TUNING.girdle_length * self.tallest
    }

    /// From 0 at the hips to 1 at the shoulders.
    fn fraction_along(&self, z: f32) -> f32 {
        if self.is_biped() {
            return 0.0;
        }
        let fraction = ramp(self.rear, self.front, z);
        lerp(-TUNING.girdle_margin, 1.0 + TUNING.girdle_margin, fraction).clamp(0.0, 1.0)
    }
}

/// How far the body can travel over a planted foot, in metres.
#[derive(Clone, Copy, Debug)]
pub(super) struct StanceLimits {
    /// Straight ahead, with the hips hardly lowered.
    pub comfortable: f32,
    /// Straight ahead, in a crouch.
    pub longest: f32,
    /// To the side, before the feet meet.
    pub sideways: f32,
}

impl StanceLimits {
    fn new(legs: &[NaturalLeg], height: f32) -> Self {
        let stance_for =
            |drop: f32| legs.iter().map(|leg| leg.longest_stance(drop)).fold(f32::MAX, f32::min);
        let gap_to_partner = |leg: &NaturalLeg| {
            horizontal(leg.home - legs[leg.partner].home).length() - leg.shape.sole_width
        };
        let comfortable = stance_for(TUNING.comfortable_drop);
        let narrowest_gap = legs.iter().map(gap_to_partner).fold(f32::MAX, f32::min);
        let sideways = narrowest_gap.max(TUNING.min_sideways_stance * height).min(comfortable);
        let min_stance = TUNING.min_stance * height;
        Self {
            comfortable: comfortable.max(min_stance),
            longest: stance_for(TUNING.max_drop).max(min_stance),
            sideways: sideways.max(min_stance),
        }
    }
}

/// The legs of a creature that walks by its size and speed.
#[derive(Clone, Debug)]
pub struct NaturalRig {
    pub(super) legs: Vec<NaturalLeg>,
    /// h, in metres.
    pub(super) height: f32,
    /// The middle of each girdle's hips. A biped's are the same.
    pub(super) girdles: [Vec3; 2],
    pub(super) is_biped: bool,
    /// Whether the trunk stands on end, as a person's does.
    pub(super) is_erect: bool,
    pub(super) stance_limits: StanceLimits,
    /// The room that its body takes up.
    pub(crate) bulk: Bulk,
    /// What was learnt from its model's clips.
    pub(super) clip_style: Option<BoundStyle>,
}

impl NaturalRig {
    /// `shapes` has one leg for each of `walker`'s. `None` if there are too many or too few.
    pub fn new(walker: &WalkerRig, shapes: &[UprightLeg], is_erect: bool) -> Option<Self> {
        if shapes.len() != walker.leg_count() || !(2..=MAX_UPRIGHT_LEGS).contains(&shapes.len()) {
            return None;
        }
        let extent = HipExtent::new(shapes, is_erect);
        let is_biped = extent.is_biped();
        let legs: Vec<_> = (0..shapes.len())
            .map(|index| NaturalLeg::new(index, walker, shapes, &extent))
            .collect();
        let legs_of =
            |girdle: usize| legs.iter().filter(move |leg| is_biped || leg.girdle() == girdle);
        let count = |girdle: usize| legs_of(girdle).count().max(1) as f32;
        let mean_hip =
            |girdle: usize| legs_of(girdle).map(|leg| leg.shape.hip).sum::<Vec3>() / count(girdle);
        let height = legs_of(HIND).map(|leg| leg.height).sum::<f32>() / count(HIND);
        Some(Self {
            height,
            girdles: [HIND, FORE].map(mean_hip),
            is_biped,
            is_erect,
            stance_limits: StanceLimits::new(&legs, height),
            bulk: Bulk::default(),
            clip_style: None,
            legs,
        })
    }

    /// Has it move in a style, if that was learnt for these legs.
    pub(crate) fn set_clip_style(&mut self, style: Option<&Arc<ClipStyle>>) {
        self.clip_style = style.and_then(|style| BoundStyle::new(style, self));
    }

    /// The name of each clip that it has learnt a gait from, and that clip's own speed in m/s.
    pub fn clip_speeds(&self) -> impl Iterator<Item = (&str, f32)> {
        let gaits = self.clip_style.iter().flat_map(|style| style.clips.gaits.iter().flatten());
        gaits.map(|gait| (gait.body.name.as_str(), gait.stride * self.height / gait.body.duration))
    }

    /// The address and the size of its legs, for a prefetch.
    pub(crate) fn footprint(&self) -> (usize, usize) {
        footprint_of(self.legs.as_slice())
    }

    pub fn is_biped(&self) -> bool {
        self.is_biped
    }

    /// The bones that its style rotates.
    pub(crate) fn styled_bones(&self) -> &[usize] {
        self.clip_style.as_ref().map_or(&[], |style| &style.clips.bones)
    }

    pub(crate) fn leg_shapes(&self) -> impl Iterator<Item = &UprightLeg> {
        self.legs.iter().map(|leg| &leg.shape)
    }

    /// Whether it lies down forelegs first, as a cow does.
    pub(crate) fn kneels(&self) -> bool {
        self.legs.iter().any(|leg| leg.girdle() == FORE && leg.shape.kneels())
    }

    /// Whether its hind legs are long and folded, as those of a rabbit or a frog are.
    pub fn is_hopper(&self) -> bool {
        let longest = |girdle: usize| {
            let lengths =
                self.legs.iter().filter(|leg| leg.girdle() == girdle).map(|leg| leg.shape.length());
            lengths.fold(0.0, f32::max)
        };
        !self.is_biped
            && longest(HIND) > TUNING.hopper_length * self.height
            && longest(HIND) > TUNING.hopper_ratio * longest(FORE)
    }

    /// From the hind hips to the shoulders, along the ground.
    pub(super) fn trunk_length(&self) -> f32 {
        (self.girdles[HIND].z - self.girdles[FORE].z).max(1e-6)
    }
}
