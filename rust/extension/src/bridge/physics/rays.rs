//! Rays for a modifier, which runs in drawn frames, wherever physics runs.

use super::probe::Probe;
use super::relay::Relay;
use crate::bridge::ticking::{GAIT_PRIORITY, is_editor, is_physics_threaded};
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::{Hit, SurfaceId, Transform, World};

/// A modifier's [`World`].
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

    /// Whether rays are answered a tick late. If so, [`Self::tick`] must be called, and rays must be
    /// asked for in every frame.
    pub fn is_relayed(&self) -> bool {
        self.relay.is_some()
    }

    /// Call in each physics tick.
    pub fn tick(&mut self) {
        if Probe::is_ready(&self.probe)
            && let Some(relay) = &mut self.relay
            && let Some(probe) = &mut self.probe
        {
            relay.cast_all(probe.begin_tick());
        }
    }

    /// Whether it has a probe that can be used. If not, give it a new one.
    pub fn is_ready(&self) -> bool {
        Probe::is_ready(&self.probe)
    }

    /// Gives it the probe that casts its rays.
    pub fn set_probe(&mut self, probe: Probe) {
        self.probe = Some(probe);
    }

    /// Call before a frame's rays, with the position of the character.
    pub fn begin_frame(&mut self, body: Vec3) -> &mut Self {
        if let Some(relay) = &mut self.relay {
            relay.begin_frame(body);
        } else if let Some(probe) = &mut self.probe {
            probe.begin_tick();
        }
        self
    }

    /// See [`Probe::blindness`].
    pub fn blindness(&mut self) -> Option<String> {
        self.probe.as_mut()?.blindness()
    }

    /// For a ray that is to be answered at once, if physics can be asked now.
    pub fn direct(&mut self) -> Option<&mut Probe> {
        let can_ask =
            self.relay.is_none() || godot::classes::Engine::singleton().is_in_physics_frame();
        let is_usable = can_ask && godot::sys::is_main_thread() && Probe::is_ready(&self.probe);
        self.probe.as_mut().filter(|_| is_usable).map(Probe::begin_tick)
    }
}

impl World for Rays {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        match &mut self.relay {
            Some(relay) => relay.cast_ray(from, to, mask),
            None => self.probe.as_mut()?.cast_ray(from, to, mask),
        }
    }

    fn surface_pose(&mut self, surface: SurfaceId) -> Option<Transform> {
        match &mut self.relay {
            Some(relay) => relay.surface_pose(surface),
            None => self.probe.as_mut()?.surface_pose(surface),
        }
    }
}
