//! Rays for a modifier, which runs in drawn frames, wherever physics runs.

use super::probe::Probe;
use super::relay::Relay;
use crate::bridge::ticking::{GAIT_PRIORITY, is_editor, is_physics_threaded};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::{Hit, Pose, SurfaceId, World};

#[derive(Default)]
pub struct Rays {
    probe: Option<Probe>,
    /// Present while physics runs on its own thread.
    relay: Option<Relay>,
}

impl Rays {
    /// For a `modifier` that has entered or left the tree.
    pub fn new(modifier: &mut Node) -> Self {
        let relay = (is_physics_threaded() && !is_editor()).then(Relay::default);
        // After the game has moved its platforms.
        if relay.is_some() && modifier.get_physics_process_priority() == 0 {
            modifier.set_physics_process_priority(GAIT_PRIORITY);
        }
        Self { probe: None, relay }
    }

    /// If so, [`Self::tick`] must be called, and rays must be asked for in every frame.
    pub fn is_relayed(&self) -> bool {
        self.relay.is_some()
    }

    /// Call in each physics tick.
    pub fn tick(&mut self) {
        if let (Some(relay), true) = (&mut self.relay, Probe::is_ready(&self.probe)) {
            self.probe.iter_mut().for_each(|probe| relay.cast_all(probe.begin_tick()));
        }
    }

    pub fn is_ready(&self) -> bool {
        Probe::is_ready(&self.probe)
    }

    pub fn set_probe(&mut self, probe: Probe) {
        self.probe = Some(probe);
    }

    /// Call before a frame's rays, with the place of the character.
    pub fn begin_frame(&mut self, body: Vec3) -> &mut Self {
        match (&mut self.relay, &mut self.probe) {
            (Some(relay), _) => _ = relay.begin_frame(body),
            (None, probe) => _ = probe.as_mut().map(Probe::begin_tick),
        }
        self
    }

    pub fn blindness(&mut self) -> Option<String> {
        self.probe.as_mut()?.blindness()
    }
}

impl World for Rays {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        match &mut self.relay {
            Some(relay) => relay.cast_ray(from, to, mask),
            None => self.probe.as_mut()?.cast_ray(from, to, mask),
        }
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Pose> {
        match &mut self.relay {
            Some(relay) => relay.surface_pose(surface),
            None => self.probe.as_mut()?.surface_pose(surface),
        }
    }
}
