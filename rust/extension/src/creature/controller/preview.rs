//! Walks a creature on a treadmill: for the editor's preview, and for a rehearsal, which is a walk that
//! is recorded as a clip while the live one is set aside.

use super::LegGaitController;
use super::treadmill::TreadmillWorld;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::registry::Tick;
use glam::Vec3;
use godot::classes::{CollisionObject3D, PhysicsDirectSpaceState3D};
use godot::prelude::*;
use skitter_motion::creature::Locomotion;
use skitter_motion::locomote::gait::{BodyInput, Foot};
use skitter_motion::{Transform, World};

struct Tuning {
    /// The preview's speed on the spot, in L/s.
    speed: f32,
    /// Seconds. The most time that one frame of the preview simulates.
    max_delta: f32,
    /// It stands on the scene's solids if there is one this far above or below it, in L.
    ground_distance: f32,
    /// It has left the treadmill's plane if it has moved this far up or down in a frame, in L.
    plane_tolerance: f32,
    /// It has also left it if the cosine of its tilt in a frame is less than this.
    min_tilt_cosine: f32,
}

const TUNING: Tuning = Tuning {
    speed: 1.0,
    max_delta: 0.05,
    ground_distance: 0.3,
    plane_tolerance: 1e-3,
    min_tilt_cosine: 0.99999,
};

/// The game's walk, while it is set aside for a rehearsal.
pub(crate) struct LiveWalk {
    locomotion: Locomotion,
    feet: Vec<Foot>,
}

impl LegGaitController {
    /// Sets the live walk aside, for [`Self::end_rehearsal`] to take back.
    pub(crate) fn begin_rehearsal(&mut self) -> LiveWalk {
        self.treadmill.get_or_insert_default().belt_offset = Vec3::ZERO;
        let state = &mut *self.state.lock();
        let mut locomotion = Locomotion::new(Transform::IDENTITY);
        state.creature.locomotion.swap_walk(&mut locomotion);
        LiveWalk { locomotion, feet: state.creature.feet.clone() }
    }

    /// One tick on the treadmill, at `speed` m/s.
    pub(crate) fn rehearse(&mut self, delta: f32, speed: f32) {
        self.step_on_treadmill(delta, speed, None);
    }

    /// Where the feet are, in world space.
    pub(crate) fn foot_positions(&self) -> Vec<Vec3> {
        self.state.lock().creature.feet.iter().map(Foot::position).collect()
    }

    /// Goes on with the walk that [`Self::begin_rehearsal`] set aside.
    pub(crate) fn end_rehearsal(&mut self, mut live: LiveWalk) {
        self.treadmill = None;
        let state = &mut *self.state.lock();
        state.creature.locomotion.swap_walk(&mut live.locomotion);
        state.creature.feet = live.feet;
        state.is_asleep = false;
        state.creature.show_afresh();
    }

    /// Whether the preview walks without being dragged.
    pub(crate) fn walks_on_spot(&self) -> bool {
        self.treadmill.as_ref().is_some_and(|treadmill| treadmill.walks_on_spot)
    }

    /// Starts the preview afresh, with the belt running or not.
    pub(crate) fn set_walks_on_spot(&mut self, walks_on_spot: bool) {
        self.end_preview();
        self.treadmill.get_or_insert_default().walks_on_spot = walks_on_spot;
    }

    /// Leaves the feet at their homes.
    pub(crate) fn end_preview(&mut self) {
        self.treadmill = None;
        self.state.lock().stop_walking(false);
    }

    /// One frame in the editor. The feet stay on their homes until the creature is moved.
    pub(crate) fn preview(&mut self, delta: f32) {
        let is_edited = self.state.lock().is_stale;
        let Some(pose) = self.walking_pose() else {
            self.state.lock().stop_walking(false);
            return;
        };
        let leg_length = self.state.lock().creature.build.rig.leg_length();
        let treadmill = self.treadmill.get_or_insert_default();
        let last_pose = treadmill.last_pose.unwrap_or(pose);
        treadmill.last_pose = Some(pose);
        treadmill.is_stepping = (treadmill.is_stepping && !is_edited) || last_pose != pose;
        let walks_on_spot = treadmill.walks_on_spot;
        if !treadmill.is_stepping && !walks_on_spot {
            self.state.lock().stop_walking(false);
            return;
        }

        let space = self.base().get_world_3d().and_then(|world| world.get_direct_space_state());
        let mut scene = self.treadmill_world(pose, space);
        let reach = pose.up() * (TUNING.ground_distance * leg_length);
        let has_ground = !walks_on_spot
            && scene.cast_ray(pose.position + reach, pose.position - reach, u32::MAX).is_some();
        let rise = last_pose.local_point(pose.position).y;
        let has_left_plane = rise.abs() > TUNING.plane_tolerance * leg_length
            || last_pose.up().dot(pose.up()) < TUNING.min_tilt_cosine;
        if has_left_plane && !has_ground {
            self.state.lock().creature.locomotion.reset();
        }
        let speed = if walks_on_spot { TUNING.speed * leg_length } else { 0.0 };
        let space = if has_ground { scene.space } else { None };
        self.step_on_treadmill(delta.min(TUNING.max_delta), speed, space);
    }

    /// Where the controller is, if its legs can walk.
    fn walking_pose(&mut self) -> Option<Transform> {
        let placement = self.measure()?;
        self.wiring.can_walk.then_some(placement.pose)
    }

    /// One tick with the belt at `speed` m/s. With a `space`, it walks on the solids in that instead.
    fn step_on_treadmill(
        &mut self,
        delta: f32,
        speed: f32,
        space: Option<Gd<PhysicsDirectSpaceState3D>>,
    ) {
        let Some(pose) = self.walking_pose() else { return };
        self.refresh_patterns();
        self.treadmill.get_or_insert_default().belt_offset +=
            pose.rotation * Vec3::Z * (speed * delta);
        let mut world = self.treadmill_world(pose, space);
        let shared_state = self.state.clone();
        let state = &mut *shared_state.lock();
        self.configure(state);
        if let Some(posture) = &mut state.creature.build.gait.posture {
            posture.moves_root = false;
        }
        let tick = Tick { delta, frame: None, is_audit: true, is_automatic: false, serial: 0 };
        state.walk(&BodyInput::new(pose), &tick, &mut world, |_| {});
    }

    /// The ground for a controller at `pose`. The belt is at the mean height of the homes.
    fn treadmill_world(
        &self,
        pose: Transform,
        space: Option<Gd<PhysicsDirectSpaceState3D>>,
    ) -> TreadmillWorld {
        let homes = &self.wiring.homes;
        let height = homes.iter().map(|home| home.y).sum::<f32>() / homes.len().max(1) as f32;
        let root = self.creature_root();
        let mut own_bodies =
            if space.is_some() { descendants_of::<CollisionObject3D>(&root) } else { Vec::new() };
        own_bodies.extend(root.try_cast::<CollisionObject3D>().ok());
        TreadmillWorld {
            plane: Transform { position: pose.point(Vec3::Y * height), ..pose },
            belt_offset: self.treadmill.as_ref().map_or(Vec3::ZERO, |it| it.belt_offset),
            own_bodies: own_bodies.iter().map(|body| body.get_rid()).collect(),
            space,
        }
    }
}
