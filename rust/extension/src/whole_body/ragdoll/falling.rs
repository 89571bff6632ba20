//! Hands the pose to physics: when it goes limp, and again when the limp links change.

use super::root_watch::RootWatch;
use super::simulation::{BodyStart, LinkJoint, Simulation};
use super::standing_colliders::solids_of;
use super::state::{FrozenPose, LimpState, RagdollState, is_severed};
use super::{SkitterRagdoll, bodies};
use crate::bridge::convert::{ToGlam, pose_of};
use crate::bridge::node_ref::children_of;
use crate::whole_body::body_rig::{WholeBodyRig, root_of};
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::Vec3;
use godot::classes::PhysicalBone3D;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::pose::{Mask, Pose};
use skitter_motion::rig::Articulation;
use skitter_motion::rig::articulation::{Link, Shape};
use skitter_motion::solve::whole::{Moving, RagdollJoint};

/// What the bodies start from.
struct Handover<'a> {
    body_rig: &'a WholeBodyRig,
    space: &'a SkeletonSpace,
    /// The bones that are limp with all that they carry. With none, all are.
    tops: &'a [usize],
    /// For each link, the velocities of its bone in world space.
    motions: Vec<Moving>,
    /// The bodies so far, whose joints are kept. New ones would give each joint its range again.
    earlier: Option<&'a Simulation>,
}

impl Handover<'_> {
    fn is_limp(&self, link: usize) -> bool {
        let body = &self.body_rig.body;
        let carries = |&top: &usize| {
            body.owner(top).is_some_and(|top| (top..body.links[top].end).contains(&link))
        };
        self.tops.is_empty() || self.tops.iter().any(carries)
    }

    /// How a link's body starts. `starts` are those of the links before it. `None` if its pose cannot
    /// be used.
    fn start(
        &self,
        link: usize,
        node: Gd<PhysicalBone3D>,
        starts: &[BodyStart],
        pose: &Pose,
    ) -> Option<BodyStart> {
        let Link { bone, shape, .. } = self.body_rig.body.links[link];
        let space = self.space;
        let bone_pose = space.world_pose(pose.transform(bone));
        let body_pose =
            space.world_pose(pose_of(pose.affine(bone) * node.get_body_offset().glam())?);
        let is_limp = self.is_limp(link);
        let kept_joint = self.earlier.and_then(|simulation| simulation.joint_of(link));
        let joint = kept_joint.or_else(|| self.new_joint(link, &body_pose, starts, pose));
        Some(BodyStart {
            link,
            node,
            bone: Moving { pose: bone_pose, ..self.motions[link] },
            offset: bone_pose.inverse() * body_pose,
            shape: Shape { frame: Transform::IDENTITY, half: shape.half * space.scale, ..shape },
            joint: joint.filter(|_| is_limp),
            is_limp,
        })
    }

    /// Joins a link, whose body is at `body_pose` in world space, to the nearest one above it that has
    /// a body.
    fn new_joint(
        &self,
        link: usize,
        body_pose: &Transform,
        starts: &[BodyStart],
        pose: &Pose,
    ) -> Option<LinkJoint> {
        let body = &self.body_rig.body;
        let start_of = |link: usize| starts.iter().find(|start| start.link == link);
        let above = body.ancestry(link).find_map(start_of)?;
        let joint = RagdollJoint::of(body, link, pose)?;
        let parent =
            (above.bone.pose * above.offset).inverse() * self.space.world_pose(joint.parent);
        let child = body_pose.inverse() * self.space.world_pose(joint.child);
        Some(LinkJoint { parent_link: above.link, joint: RagdollJoint { parent, child, ..joint } })
    }
}

impl RagdollState {
    /// For each link, its bone as a snapshot had it.
    pub fn restored_links(&self, body_rig: &WholeBodyRig) -> impl Iterator<Item = Option<Moving>> {
        body_rig.body.bones().map(|bone| {
            let name = body_rig.rig.skeleton.name(bone);
            self.restored.iter().find(|(saved, _)| saved == name).map(|(_, motion)| *motion)
        })
    }

    /// For each link, the motion that its bone starts with: a snapshot's, or else the animation's, or
    /// else that of the skeleton as a whole. It uses the snapshot up.
    fn take_start_motions(
        &mut self,
        body_rig: &WholeBodyRig,
        space: &SkeletonSpace,
    ) -> Vec<Moving> {
        let skeleton_motion =
            self.motion_at_fall.take().or(self.skeleton_motion).unwrap_or_default();
        let carrier = Moving { pose: space.pose, ..skeleton_motion };
        let mut motions = Vec::new();
        for (saved, &goal) in self.restored_links(body_rig).zip(&self.goals) {
            motions.push(match saved {
                Some(saved) => saved,
                None if self.has_goal_motion => goal,
                None => Moving {
                    velocity: carrier.velocity_at(goal.pose.position),
                    spin: carrier.spin,
                    ..goal
                },
            });
        }
        self.lacks_limb_motion = !self.has_goal_motion && self.restored.is_empty();
        self.restored.clear();
        motions
    }
}

/// Has the links that are limp already keep the motion that physics has given them.
fn keep_limp_motions(earlier: &mut LimpState, body: &Articulation, motions: &mut [Moving]) {
    for bone in earlier.simulation.limp_bones() {
        motions[bone.link] = bone.motion;
    }
    // A link that has grown back has no motion of its own yet.
    for (link, &was_severed) in earlier.severed.iter().enumerate() {
        if was_severed {
            let parent = body.links[link].parent.unwrap_or(link);
            motions[link] = Moving { spin: Vec3::ZERO, ..motions[parent] };
        }
    }
}

impl SkitterRagdoll {
    /// Starts physics from `pose`.
    pub(super) fn start_simulation(
        &mut self,
        space: &SkeletonSpace,
        pose: Pose,
    ) -> Result<(), String> {
        let layers = self.layers();
        let mut node = self.base().clone();
        let tick = node.get_physics_process_delta_time() as f32;
        let bound = self.binding.bound()?;
        let body_rig = bound.part;
        let skeleton = bound.skeleton.clone();
        let state = &mut self.state;
        for problem in self.limits.problems(&skeleton, &body_rig.body) {
            self.reporter.problem(&problem);
        }
        let simulator =
            bodies::simulator_of(&skeleton).ok_or("its bodies have gone. Call `build`.")?;
        let found = bodies::find_bodies(&simulator, body_rig, space.scale);
        if found[0].is_none() {
            return Err("its first body has gone. Delete the others too, and call `build`.".into());
        }

        let mut motions = state.take_start_motions(body_rig, space);
        let mut earlier = state.limp.take();
        if let Some(earlier) = &mut earlier {
            keep_limp_motions(earlier, &body_rig.body, &mut motions);
        }
        let step = motions[0].velocity.length() * tick;
        let handover = Handover {
            body_rig,
            space,
            tops: self.limp_bones.as_deref().unwrap_or_default(),
            motions,
            earlier: earlier.as_ref().map(|limp| &limp.simulation),
        };
        let severed: Vec<bool> = body_rig.body.bones().map(|it| is_severed(&pose, it)).collect();
        let mut starts = Vec::new();
        for (link, node) in found.into_iter().enumerate() {
            if let Some(node) = node
                && !severed[link]
                && let Some(start) = handover.start(link, node, &starts, &pose)
            {
                starts.push(start);
            }
        }
        let pelvis = starts.first().filter(|start| start.link == 0);
        let pelvis = pelvis
            .ok_or("its first bone has been shrunk to nothing. Check the modifiers before it.")?;
        let mask = Mask::new(pose.skeleton(), |bone| !is_severed(&pose, bone));
        state.frozen = pelvis.is_limp.then_some(FrozenPose { pose, mask });
        let mut unused = children_of::<PhysicalBone3D>(&simulator);
        unused.retain(|node| starts.iter().all(|start| start.node != *node));

        let size = body_rig.body.size * space.scale;
        // This drops the earlier simulation, which must let go of the nodes before they start again.
        let kept = earlier.map(|limp| (limp.watch, limp.down, limp.placed_at));
        let (watch, down, placed_at) =
            kept.unwrap_or_else(|| (RootWatch::new(root_of(&skeleton), size, step), None, None));
        let own_solids: Vec<Rid> = solids_of(&watch.root).map(|body| body.get_rid()).collect();
        let mut simulation = Simulation::new(simulator, size, starts, unused);
        simulation.ignore_overlaps(&own_solids, body_rig.body.is_sprawling);
        simulation.prepare_tick(tick, layers);
        let bones = body_rig.body.bones().collect();
        state.limp = Some(LimpState {
            simulation,
            watch,
            bones,
            severed,
            own_solids,
            down,
            placed_at,
            absence: None,
            size,
        });
        state.fallen = vec![None; body_rig.body.links.len()];
        state.weight = 1.0;
        state.recovery = None;
        node.set_physics_process_internal(true);
        Ok(())
    }
}
