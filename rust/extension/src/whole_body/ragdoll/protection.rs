//! Runs a living person's fall reflex on a ragdoll, whose muscles then follow that and not the clip.

use super::level_query::LevelQuery;
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::Vec3;
use skitter_motion::pose::{PooledPose, Pose};
use skitter_motion::rig::Articulation;
use skitter_motion::solve::whole::{FallReflex, FallSense, Moving};

/// Seconds in which the muscles go back to the clip once the fall is over.
const HANDOVER_TIME: f32 = 0.5;
/// A blow that changes its speed by this many √(g·L) takes a stumbling person's legs away.
const TRIPPING_KICK: f32 = 0.2;
/// Under less gravity than this, in m/s², nothing falls.
const MIN_GRAVITY: f32 = 0.1;

/// What the bodies do in a tick, in world space.
pub(super) struct FallMotion {
    /// The first link's bone.
    pub pelvis: Moving,
    /// That of the centre of mass, with `kick` included.
    pub velocity: Vec3,
    /// The change of velocity that this tick's blows will make.
    pub kick: Vec3,
    pub gravity: Vec3,
    /// False if it has lost a limb, or is on a mount.
    pub can_step: bool,
}

/// One fall in which a person protects itself.
pub(super) struct Protection {
    /// The pose in which it began, and where the skeleton was then.
    start: Pose,
    space: SkeletonSpace,
    /// `None` until the first tick.
    reflex: Option<FallReflex>,
    /// Each link's bone as the reflex wants it, in world space.
    pub goals: Vec<Moving>,
    /// Seconds since the fall has been over.
    time_over: f32,
}

impl Protection {
    pub fn new(start: Pose, space: SkeletonSpace) -> Self {
        Self { start, space, reflex: None, goals: Vec::new(), time_over: 0.0 }
    }

    /// The reflex, from the first tick until the body has relaxed.
    pub fn reflex(&self) -> Option<&FallReflex> {
        self.reflex.as_ref().filter(|reflex| reflex.tension() > 0.0)
    }

    /// How far the muscles are back with the clip, from 0 to 1.
    pub fn handover(&self) -> f32 {
        (self.time_over / HANDOVER_TIME).min(1.0)
    }

    /// One tick of `delta` seconds.
    pub fn advance(
        &mut self,
        body: &Articulation,
        motion: &FallMotion,
        level: &mut LevelQuery,
        delta: f32,
    ) {
        let (down, gravity) = motion.gravity.normalize_and_length();
        // Physics knows of no gravity until the bodies have had a tick.
        if gravity < MIN_GRAVITY || self.reflex.is_some() && self.reflex().is_none() {
            if let Some(reflex) = &mut self.reflex {
                reflex.end();
            }
            self.time_over += delta;
            return;
        }
        self.time_over = 0.0;
        let space = self.space;
        let inward = space.pose.rotation.conjugate();
        let size = body.size * space.scale;
        let sense = FallSense {
            pelvis: Moving {
                pose: space.skeleton_pose(motion.pelvis.pose),
                velocity: inward * motion.pelvis.velocity / space.scale,
                spin: inward * motion.pelvis.spin,
            },
            velocity: inward * motion.velocity / space.scale,
            up: inward * -down,
            time_unit: (size / gravity).sqrt(),
        };
        let mut cast = |from: Vec3, to: Vec3| level.cast_in(&space, from, to);
        if let Some(reflex) = &mut self.reflex
            && (motion.kick.length() > TRIPPING_KICK * (gravity * size).sqrt() || !motion.can_step)
        {
            reflex.trip();
        }
        let reflex = self.reflex.get_or_insert_with(|| {
            self.goals.extend(body.bones().map(|bone| Moving {
                pose: space.world_pose(self.start.transform(bone)),
                ..Moving::default()
            }));
            FallReflex::begin(body, &self.start, &sense, motion.can_step, &mut cast)
        });
        let mut pose = PooledPose::copy_of(&self.start);
        reflex.advance(body, &sense, delta, &mut cast, &mut pose);
        for (goal, bone) in self.goals.iter_mut().zip(body.bones()) {
            *goal = goal.moved_to(space.world_pose(pose.transform(bone)), delta);
        }
    }
}
