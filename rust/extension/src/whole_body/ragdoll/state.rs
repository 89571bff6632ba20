//! What a ragdoll remembers from frame to frame.

use super::mount_body::MountBody;
use super::protection::Protection;
use super::root_watch::{RootMove, RootWatch};
use super::simulation::Simulation;
use super::standing_colliders::StandingColliders;
use crate::creature::{CrawlerHold, WalkerHandle, mount_under, throw_off, unseat_all};
use crate::whole_body::body_rig::WholeBodyRig;
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::Vec3;
use godot::classes::{Engine, Skeleton3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::pose::{Mask, Pose};
use skitter_motion::solve::whole::{GettingUp, Moving};

/// A link that moves this many leg lengths in a tick has been teleported.
const TELEPORT_DISTANCE: f32 = 3.0;
/// A body within this many leg lengths of a place counts as lying there.
pub(super) const NEAR_DISTANCE: f32 = 1.2;

/// A bone that has shrunk to this fraction of its size has been severed.
const SEVERED_SCALE: f32 = 0.01;

/// Whether a modifier before the ragdoll has taken a bone out of the skin.
pub(super) fn is_severed(pose: &Pose, bone: usize) -> bool {
    pose.growth(bone) <= SEVERED_SCALE
}

/// What the game has asked for, until the next frame or tick does it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum RagdollRequest {
    /// Start the bodies, or start them again with other limp links.
    Fall,
    /// Recover in this many seconds, or in as many as suit it.
    Rise(Option<f32>),
}

/// From `go_limp` until it starts to recover.
pub(super) struct LimpState {
    pub simulation: Simulation,
    pub watch: RootWatch,
    /// The bone of each link when it went limp.
    pub bones: Vec<usize>,
    /// Whether each link was severed then.
    pub severed: Vec<bool>,
    /// The creature's own colliders, which its bodies and its queries pass through.
    pub own_solids: Vec<Rid>,
    /// Present while it has no strength to stand.
    pub down: Option<Downed>,
    /// Where the body was when the game last put the root somewhere, in world space.
    pub placed_at: Option<Vec3>,
    /// Present from when it leaves the tree until it has been seen where it has come back.
    pub absence: Option<TreeAbsence>,
    /// A leg's length, in metres.
    pub size: f32,
}

/// Holds a crawler still, and takes the creature's colliders off their layers.
pub(super) struct Downed {
    pub standing_colliders: StandingColliders,
    /// Present while it slides off a mount.
    pub mount: Option<MountBody>,
    _hold: Option<CrawlerHold>,
}

/// A spell outside the scene tree, while limp.
pub(super) struct TreeAbsence {
    /// The drawn frame in which it left.
    pub frame: u64,
    /// True if it came back at once, as to a new parent, or its ground has left too, as with a room.
    /// Otherwise it has been in a pool, and comes back standing.
    pub stays_limp: bool,
}

/// From the start of a recovery until its end.
pub(super) struct Recovery {
    /// Seconds, if the game has said.
    pub time: Option<f32>,
    /// Present if the whole body lay on the ground. It is in the skeleton's space.
    pub getting_up: Option<GettingUp>,
}

/// The pose as the whole body went limp, so that fingers stop with the rest.
pub(super) struct FrozenPose {
    pub pose: Pose,
    /// The bones that it had then. Whatever has severed a bone must go on placing that.
    pub mask: Mask,
}

/// All that a ragdoll forgets when it stops.
#[derive(Default)]
pub(super) struct RagdollState {
    pub request: Option<RagdollRequest>,
    pub limp: Option<LimpState>,
    pub recovery: Option<Recovery>,
    pub is_face_up: bool,
    /// Whether it has been knocked down, and is alive at any strength.
    pub is_conscious: bool,
    /// The change of velocity that waits for the next tick, in world space.
    pub shove: Vec3,
    /// Present from when a living person starts to fall.
    pub protection: Option<Protection>,
    /// Bones from a snapshot, in world space, which the next frame's bodies start from.
    pub restored: Vec<(String, Moving)>,
    /// The skeleton in world space, as of the physics frame `skeleton_frame`. It is followed even while
    /// the ragdoll is idle.
    pub skeleton_motion: Option<Moving>,
    skeleton_frame: u64,
    /// The same as it was told to go limp. A game may stop moving it in that very tick.
    pub motion_at_fall: Option<Moving>,
    /// Whether the bodies have started with the skeleton's velocity alone. What the animation adds to
    /// that is known a tick later, from `goals`.
    pub lacks_limb_motion: bool,
    /// Whether `goals` have been seen twice, and so have velocities.
    pub has_goal_motion: bool,
    /// Each link's bone as the animation has it, in world space, as of the physics frame `goals_frame`.
    pub goals: Vec<Moving>,
    goals_frame: u64,
    /// Each limp link's bone in the skeleton's space.
    pub fallen: Vec<Option<Transform>>,
    /// The weight that those have in the pose.
    pub weight: f32,
    pub frozen: Option<FrozenPose>,
    /// How far the legs have curled, from 0 to 1.
    pub curled: f32,
}

impl RagdollState {
    /// Measures how the skeleton moves. Velocities are taken between ticks, of `tick` seconds each,
    /// since a root may move only in those.
    pub fn note_skeleton(&mut self, body_rig: &WholeBodyRig, space: &SkeletonSpace, tick: f32) {
        let pose = space.pose;
        let farthest = teleport_distance(body_rig, space);
        let now = Engine::singleton().get_physics_frames();
        let elapsed = now.wrapping_sub(self.skeleton_frame) as f32 * tick;
        self.skeleton_frame = now;
        let last = self
            .skeleton_motion
            .filter(|last| last.pose.position.distance(pose.position) < farthest);
        self.skeleton_motion = Some(match last {
            Some(last) if elapsed > 0.0 => last.moved_to(pose, elapsed),
            Some(last) => last,
            None => {
                self.motion_at_fall = None;
                Moving { pose, ..Moving::default() }
            }
        });
    }

    /// Measures how the animation moves each link, in the same way.
    pub fn note_goals(
        &mut self,
        body_rig: &WholeBodyRig,
        space: &SkeletonSpace,
        tick: f32,
        animated: &Pose,
    ) {
        let now = Engine::singleton().get_physics_frames();
        let elapsed = now.wrapping_sub(self.goals_frame) as f32 * tick;
        self.goals_frame = now;
        let poses = body_rig.body.bones().map(|bone| space.world_pose(animated.transform(bone)));
        if self.goals.len() != body_rig.body.links.len() {
            self.goals = poses.map(|pose| Moving { pose, ..Moving::default() }).collect();
            self.has_goal_motion = false;
            return;
        }
        self.has_goal_motion |= elapsed > 0.0;
        let farthest = teleport_distance(body_rig, space);
        for (goal, pose) in self.goals.iter_mut().zip(poses) {
            if pose.position.distance(goal.pose.position) >= farthest {
                *goal = Moving { pose, ..Moving::default() };
                self.lacks_limb_motion = false;
            } else if elapsed > 0.0 {
                *goal = goal.moved_to(pose, elapsed);
            }
        }
    }

    /// Takes the bodies along if the game has put the root somewhere, or has shifted the world.
    /// Returns false if the creature has come back from a pool, and so is to stand.
    pub fn follow_root(&mut self, delta: f32) -> bool {
        let Some(limp) = &mut self.limp else { return true };
        let moved = limp.watch.take_move(delta);
        if let Some(absence) = limp.absence.take()
            && (!absence.stays_limp || matches!(moved, Some(RootMove::Placed(_))))
        {
            return false;
        }
        let Some(RootMove::Shifted(movement) | RootMove::Placed(movement)) = moved else {
            return true;
        };
        for goal in &mut self.goals {
            *goal = goal.moved(&movement);
        }
        if limp.down.is_some() && matches!(moved, Some(RootMove::Placed(_))) {
            let root = limp.watch.pose();
            if limp.simulation.centre().distance(root.position) > NEAR_DISTANCE * limp.size {
                limp.simulation.lay_on(&root);
            }
            limp.placed_at = Some(limp.simulation.centre());
        } else {
            limp.simulation.carry(&movement);
            limp.placed_at = limp.placed_at.map(|place| movement.point(place));
        }
        true
    }
}

/// The distance in one tick that counts as a teleport, in metres.
fn teleport_distance(body_rig: &WholeBodyRig, space: &SkeletonSpace) -> f32 {
    TELEPORT_DISTANCE * body_rig.body.size * space.scale
}

impl LimpState {
    /// Starts or ends being [`Downed`].
    pub fn set_down(&mut self, is_down: bool, skeleton: &Gd<Skeleton3D>) {
        if !is_down {
            self.down = None;
        } else if self.down.is_none() {
            let standing_colliders = StandingColliders::of(&self.watch.root, skeleton);
            let hold = WalkerHandle::of(skeleton).and_then(|walker| walker.hold());
            let mount = mount_under(&skeleton.clone().upcast());
            let mount = mount.and_then(|link| MountBody::new(link, &self.simulation));
            throw_off(&skeleton.clone().upcast(), None);
            if let Some(root) = WalkerHandle::of(skeleton).and_then(|walker| walker.root()) {
                unseat_all(&root);
            }
            self.down = Some(Downed { standing_colliders, mount, _hold: hold });
        }
    }
}
