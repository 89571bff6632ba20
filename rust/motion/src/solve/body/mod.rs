//! Poses all of a body but its legs, from its rest pose: spine, neck, tail, arms and wings.
//!
//! Everything is in the creature's space. A turn is an axis times an angle there.

mod arms;
mod long;
mod neck;
mod spine;
mod tail;
mod wings;

pub use long::LongSpine;
pub use neck::NeckState;
pub use tail::TailState;
pub(crate) use tail::{TailDrive, VELOCITY_HALF_LIFE};

use crate::Pose;
use crate::base::plausible::{Plausible, plausible};
use crate::pose::{PoseBuffer, Selection, Start};
use crate::rig::{BodyBones, Skeleton};
use crate::{Hit, World};
use arms::Arm;
use glam::{Quat, Vec3};
use neck::Neck;
use serde::{Deserialize, Serialize};
use spine::Spine;
use tail::Tail;

/// What a gait asks of the body in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Carriage {
    /// The turns of the two ends of the spine, against the trunk as a whole.
    pub pelvis: Vec3,
    pub chest: Vec3,
    /// The turn of the head, against the root.
    pub gaze: Vec3,
    /// Radians that the neck is lowered by.
    pub nod: f32,
    /// Radians that the left arm is forward by, and the right arm back.
    pub arm_swing: f32,
    /// 0 standing or walking, to 1 running.
    pub run: f32,
    /// 0 standing, to 1 at full speed.
    pub exertion: f32,
    /// Radians that the tail is swung to the right by.
    pub wag: f32,
    /// 0 on the ground, to 1 in the air.
    pub air: f32,
    /// How far the forelimbs of a level body are drawn back, from 0 to 1.
    pub tuck: f32,
}

/// The parts whose share of the pose can be handed to a clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Spine,
    Neck,
    Tail,
    Arms,
    Wings,
}

/// Why some bones are not a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BodyError {
    #[error("it lists no bones")]
    Empty,
    #[error("no one bone carries all those that it lists")]
    NoRoot,
    #[error("it would move more than {} bones", crate::pose::MAX_SELECTED)]
    TooLarge,
    /// With a bone that does not hang from the one before it.
    #[error("a bone does not hang from the one that is listed before it")]
    Broken(usize),
    /// With the hand.
    #[error("a hand has no forearm and upper arm above it")]
    NoArm(usize),
    #[error("a long body needs a spine of three bones or more, with some length")]
    Short,
}

/// What the legs mean to the body.
#[derive(Clone, Debug, Default)]
pub struct Hips {
    /// For each leg, the bone that carries it and where the leg starts.
    pub legs: Vec<(usize, Vec3)>,
    /// Whether the body lies along its own track.
    pub is_long: bool,
}

/// A body, ready to pose.
#[derive(Clone, Debug)]
pub struct BodyRig {
    pub selection: Selection,
    starts: Vec<Start>,
    /// The bone that carries the rest, and where it starts.
    root: (usize, Vec3),
    /// Every other selected bone that is not loose, from the top down. Each is written.
    written: Vec<usize>,
    /// The part of each bone in the skeleton.
    parts: Vec<Part>,
    spine: Spine,
    pub long: Option<LongSpine>,
    neck: Option<Neck>,
    tail: Option<Tail>,
    arms: Vec<Arm>,
    /// Each bone of the wings with its folded turn, and the bone that it is turned against.
    wings: Vec<(usize, Quat, usize)>,
}

/// What a body remembers between ticks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BodyState {
    neck: NeckState,
    tail: TailState,
}

/// How the body meets the world in one tick.
pub(crate) struct Surroundings<'a, W> {
    pub world: &'a mut W,
    /// The creature's root, in world space.
    pub root: Pose,
    /// The layers to keep out of, or `None` not to look.
    pub mask: Option<u32>,
    pub delta: f32,
}

impl<W: World> Surroundings<'_, W> {
    /// A ray between two points in the creature's space. The hit is in world space.
    fn cast(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        self.world.cast_ray(self.root.point(from), self.root.point(to), self.mask?)
    }
}

impl BodyRig {
    /// `skeleton` is in the creature's space.
    pub fn new(skeleton: &Skeleton, bones: &BodyBones, hips: &Hips) -> Result<Self, BodyError> {
        let arms = bones.hands.iter().map(|&hand| Arm::new(skeleton, hand, bones));
        let arms = arms.collect::<Result<Vec<_>, _>>()?;
        let wings: Vec<_> =
            bones.wings.iter().flat_map(|&wing| wings::fold(skeleton, wing)).collect();
        let mut listed: Vec<usize> = [&bones.spine[..], &bones.neck, &bones.tail].concat();
        listed.extend(arms.iter().flat_map(Arm::bones).chain(wings.iter().map(|wing| wing.0)));
        if listed.is_empty() {
            return Err(BodyError::Empty);
        }
        // A part that turns against its carrier needs that to be posed too.
        let tops = listed.iter().filter(|bone| !bones.spine.contains(bone));
        let carriers: Vec<_> = tops.filter_map(|&bone| skeleton.carrier(bone)).collect();
        listed.extend(carriers.into_iter().chain(hips.legs.iter().map(|leg| leg.0)));
        let root = skeleton.common_carrier(&listed).ok_or(BodyError::NoRoot)?;
        let between =
            listed.iter().flat_map(|&bone| skeleton.chain(root, bone).unwrap_or_default());
        let selection = Selection::new(skeleton, between).ok_or(BodyError::TooLarge)?;

        let mut parts = vec![Part::Spine; skeleton.len()];
        let mut assign = |tops: &[usize], part| {
            tops.iter().flat_map(|&top| skeleton.subtree(top)).for_each(|&bone| parts[bone] = part);
        };
        assign(&bones.neck, Part::Neck);
        assign(&bones.tail, Part::Tail);
        assign(&arms.iter().filter_map(|arm| arm.bones().next()).collect::<Vec<_>>(), Part::Arms);
        assign(&bones.wings, Part::Wings);
        let long = hips.is_long.then(|| LongSpine::new(skeleton, bones)).transpose()?;
        Ok(Self {
            starts: Start::at_rest(skeleton, &selection),
            root: (root, skeleton.at(root)),
            written: selection
                .bones()
                .filter(|&bone| bone != root && !skeleton.is_loose(bone))
                .collect(),
            parts,
            spine: Spine::new(skeleton, bones, hips),
            long,
            neck: Neck::new(skeleton, bones)?,
            tail: Tail::new(skeleton, bones)?,
            arms,
            wings,
            selection,
        })
    }

    pub fn part_of(&self, bone: usize) -> Part {
        self.parts[bone]
    }

    /// Whether legs can be moved against each other by it.
    pub fn has_spine(&self) -> bool {
        self.spine.bends()
    }

    /// Whether the trunk stands on end, as a person's does.
    pub(crate) fn is_erect(&self) -> bool {
        self.spine.is_erect
    }

    /// Bends the spine. The hind hips stay put, and so does the line from them to the shoulders.
    pub(crate) fn bend(&self, carriage: &Carriage, buffer: &mut PoseBuffer) {
        self.pose_trunk(self.spine.turns(carriage), self.root.1, buffer);
        buffer.move_all(&self.spine.correction(buffer));
    }

    /// Starts from rest, with these turns for the spine's bones and the root at `position`.
    pub(crate) fn pose_trunk(
        &self,
        turns: impl Iterator<Item = (usize, Quat)>,
        position: Vec3,
        buffer: &mut PoseBuffer,
    ) {
        let root = self.root.0;
        buffer.load(&self.starts);
        buffer.place(root, Quat::IDENTITY, position);
        for (bone, turn) in turns {
            if bone == root { buffer.place(root, turn, position) } else { buffer.set(bone, turn) }
        }
        buffer.settle_below(root);
    }

    /// Poses what hangs from the trunk, which must be in its final place.
    pub(crate) fn finish(
        &self,
        state: &mut BodyState,
        carriage: &Carriage,
        drive: &TailDrive,
        around: &mut Surroundings<impl World>,
        buffer: &mut PoseBuffer,
    ) {
        if let Some(neck) = &self.neck {
            neck.pose(&mut state.neck, carriage, around, buffer);
        }
        if let Some(tail) = &self.tail {
            tail.pose(&mut state.tail, carriage, drive, around, buffer);
        }
        self.arms.iter().for_each(|arm| arm.pose(carriage, self.spine.is_erect, buffer));
        for &(bone, turn, against) in &self.wings {
            buffer.set(bone, buffer.movement(against).rotation * turn);
        }
        buffer.settle_below(self.root.0);
        // Bones between the parts are written too, so that a clip does not move them.
        self.written.iter().for_each(|&bone| buffer.keep(bone));
    }
}

impl BodyState {
    /// Goes along with a platform.
    pub(crate) fn carry(&mut self, movement: &Pose) {
        self.tail.carry(movement);
    }
}

impl Plausible for BodyState {
    fn is_plausible(&self) -> bool {
        plausible!(self.neck, self.tail)
    }
}

/// Checks that each bone hangs from the one before, and returns the first one's carrier.
fn chain_carrier(skeleton: &Skeleton, chain: &[usize]) -> Result<usize, BodyError> {
    let is_broken = |pair: &&[usize]| pair[0] == pair[1] || !skeleton.carries(pair[0], pair[1]);
    match chain.windows(2).find(is_broken) {
        Some(pair) => Err(BodyError::Broken(pair[1])),
        None => skeleton.carrier(chain[0]).ok_or(BodyError::Broken(chain[0])),
    }
}
