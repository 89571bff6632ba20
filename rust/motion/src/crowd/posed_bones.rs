//! The bones of a swarm's creature that are posed in each tick: its body's, and upright legs'.
//!
//! They are posed as a single creature's are. Other legs are looked up in tables as they are drawn.

use crate::Transform;
use crate::base::scaled::ScaledTransform;
use crate::creature::{Build, Frames, Part};
use crate::pose::PooledPose;
use std::cell::RefCell;

thread_local! {
    static SCRATCH_FRAMES: RefCell<Frames> = RefCell::default();
}

/// Lends this thread's frames, emptied, since a member has none of its own.
pub(super) fn with_scratch_frames(work: impl FnOnce(&mut Frames)) {
    SCRATCH_FRAMES.with_borrow_mut(|frames| {
        frames.is_live = false;
        frames.current.body.clear();
        work(frames);
    });
}

/// The bones that are posed in each tick, and not looked up in tables.
#[derive(Clone, Debug)]
pub struct PosedBones {
    /// The body's bones, and then each leg's.
    pub bones: Vec<usize>,
    /// For each, from its place in the mesh to its rest place.
    pub skinned: Vec<Transform>,
    /// From the skeleton's space to the creature's.
    into_creature: ScaledTransform,
}

impl Default for PosedBones {
    fn default() -> Self {
        Self { bones: Vec::new(), skinned: Vec::new(), into_creature: ScaledTransform::IDENTITY }
    }
}

impl PosedBones {
    /// The posed bones of the build's model. There are none without a model.
    pub fn new(build: &Build) -> Self {
        let Some(model) = &build.model else { return Self::default() };
        let mut bones: Vec<usize> = build.body().iter().flat_map(|body| body.bones()).collect();
        bones.extend(model.legs.iter().flat_map(|(_, leg)| leg.bones()));
        let into_creature = ScaledTransform::from_affine(&model.mounting.into_creature.affine);
        Self {
            skinned: vec![Transform::IDENTITY; bones.len()],
            bones,
            into_creature: into_creature.unwrap_or(ScaledTransform::IDENTITY),
        }
    }

    /// Poses a creature, and writes each bone's movement from rest, in the drawn trunk's space.
    pub(super) fn write_movements(
        &self,
        frames: &Frames,
        build: &Build,
        movements: &mut [Transform],
    ) {
        let Some(model) = &build.model else { return };
        let mut pose = PooledPose::new(&model.skeleton);
        frames.pose(build, 1.0, Part::Whole, &mut pose);
        pose.set_space(&self.into_creature);
        let posture = Transform::IDENTITY.lerp(&frames.current.posture, build.posture_influence());
        let into_trunk = posture.inverse();
        for (movement, &bone) in movements.iter_mut().zip(&self.bones) {
            *movement = into_trunk * pose.movement(bone);
        }
    }
}
