//! Walks a creature that stays where it is: for the editor's preview, and for baking.

use super::LegGaitController;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::registry::Tick;
use glam::Vec3;
use godot::classes::{CollisionObject3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;
use skitter_motion::creature::{Build, Creature};
use skitter_motion::gait::{BodyInput, Foot};
use skitter_motion::{Hit, Pose, SurfaceId, World};

/// The preview's pace on the spot, in L/s.
const PREVIEW_SPEED: f32 = 1.0;
const BELT: SurfaceId = SurfaceId(1);

#[derive(Default)]
pub(super) struct Rehearsal {
    /// Where the controller was in the last frame.
    last: Option<Pose>,
    is_stepping: bool,
    walks_on_spot: bool,
    /// How far the ground has run under the feet, in world space.
    belt: Vec3,
}

/// A treadmill through the creature's homes, or the scene's own solids if there is a `space`.
struct Stage {
    plane: Pose,
    belt: Vec3,
    space: Option<Gd<PhysicsDirectSpaceState3D>>,
    own_bodies: Array<Rid>,
}

impl World for Stage {
    fn cast_ray(&mut self, from: Vec3, to: Vec3, mask: u32) -> Option<Hit> {
        if let Some(space) = &mut self.space {
            let mut query = PhysicsRayQueryParameters3D::create(from.engine(), to.engine())?;
            query.set_collision_mask(mask);
            query.set_exclude(&self.own_bodies);
            let hit = space.intersect_ray(&query);
            let [point, normal] =
                ["position", "normal"].map(|key| hit.get(key)?.try_to::<Vector3>().ok());
            return Some(Hit {
                point: point?.glam(),
                normal: normal?.glam().try_normalize()?,
                surface: SurfaceId::FIXED,
            });
        }
        let (above, below) = (self.plane.local_point(from).y, self.plane.local_point(to).y);
        (above >= 0.0 && below < 0.0).then(|| Hit {
            point: from.lerp(to, above / (above - below)),
            normal: self.plane.up(),
            surface: BELT,
        })
    }

    fn surface_pose(&mut self, _surface: SurfaceId) -> Option<Pose> {
        Some(Pose { position: self.belt, ..Pose::IDENTITY })
    }
}

impl LegGaitController {
    /// Measures a creature that is outside the tree, in the axes of this node, scaled by `scale`.
    pub(crate) fn survey(&mut self, scale: Vec3) -> Result<Build, String> {
        self.connect(scale);
        let problems = self.refresh_patterns();
        let cell = self.cell.clone();
        let state = &mut *cell.lock();
        self.configure(state);
        let unsound = self.wiring.problems.first().filter(|_| !self.wiring.is_sound).cloned();
        unsound.or(problems.into_iter().next()).map_or_else(|| Ok(state.build.clone()), Err)
    }

    /// Sets the live walk aside, for [`Self::end_rehearsal`] to take back.
    pub(crate) fn begin_rehearsal(&mut self) -> (Creature, Vec<Foot>) {
        self.rehearsal.get_or_insert_default().belt = Vec3::ZERO;
        let (state, mut live) = (&mut *self.cell.lock(), Creature::new(Pose::IDENTITY));
        state.creature.swap_walk(&mut live);
        (live, state.feet.clone())
    }

    pub(crate) fn end_rehearsal(&mut self, (mut live, feet): (Creature, Vec<Foot>)) {
        self.rehearsal = None;
        let state = &mut *self.cell.lock();
        state.creature.swap_walk(&mut live);
        state.feet = feet;
        state.shown.withdraw(false);
        if state.creature.is_placed() {
            state.shown.publish(&state.creature, &state.feet, &state.build, 0.0);
        }
    }

    /// Where the feet are, in world space.
    pub(crate) fn foot_positions(&self) -> Vec<Vec3> {
        self.cell.lock().feet.iter().map(Foot::position).collect()
    }

    fn stand_down(&mut self, is_asleep: bool) {
        self.cell.lock().stand_down(is_asleep);
    }

    /// One tick on the treadmill, at `speed` m/s.
    pub(crate) fn rehearse(&mut self, delta: f32, speed: f32) {
        self.step_on_stage(delta, speed, None);
    }

    pub(crate) fn walks_on_spot(&self) -> bool {
        self.rehearsal.as_ref().is_some_and(|rehearsal| rehearsal.walks_on_spot)
    }

    pub(crate) fn set_walks_on_spot(&mut self, walks_on_spot: bool) {
        self.end_preview();
        self.rehearsal.get_or_insert_default().walks_on_spot = walks_on_spot;
    }

    /// Leaves the feet at their homes.
    pub(crate) fn end_preview(&mut self) {
        self.rehearsal = None;
        self.stand_down(false);
    }

    /// One frame in the editor. The feet stay on their homes until the creature is moved.
    pub(crate) fn preview(&mut self, delta: f32) {
        let is_edited = self.cell.lock().is_stale;
        let Some(frame) = self.measure().filter(|_| self.wiring.is_sound) else {
            return self.stand_down(false);
        };
        let (length, rehearsal) =
            (self.cell.lock().build.rig.leg_length(), self.rehearsal.get_or_insert_default());
        let last = rehearsal.last.replace(frame.pose).unwrap_or(frame.pose);
        rehearsal.is_stepping = (rehearsal.is_stepping && !is_edited) || last != frame.pose;
        let (is_stepping, on_spot) = (rehearsal.is_stepping, rehearsal.walks_on_spot);
        if !is_stepping && !on_spot {
            return self.stand_down(false);
        }
        let mut scene = self.stage(
            frame.pose,
            self.base().get_world_3d().and_then(|world| world.get_direct_space_state()),
        );
        let reach = frame.pose.up() * (0.3 * length);
        let has_ground = !on_spot
            && scene
                .cast_ray(frame.pose.position + reach, frame.pose.position - reach, u32::MAX)
                .is_some();
        let has_left_plane = last.local_point(frame.pose.position).y.abs() > 1e-3 * length
            || last.up().dot(frame.pose.up()) < 0.99999;
        if has_left_plane && !has_ground {
            self.cell.lock().creature.reset();
        }
        let speed = if on_spot { PREVIEW_SPEED * length } else { 0.0 };
        self.step_on_stage(delta.min(0.05), speed, scene.space.filter(|_| has_ground));
    }

    fn step_on_stage(
        &mut self,
        delta: f32,
        speed: f32,
        space: Option<Gd<PhysicsDirectSpaceState3D>>,
    ) {
        let Some(frame) = self.measure().filter(|_| self.wiring.is_sound) else { return };
        self.refresh_patterns();
        self.rehearsal.get_or_insert_default().belt +=
            frame.pose.rotation * Vec3::Z * (speed * delta);
        let (mut stage, cell) = (self.stage(frame.pose, space), self.cell.clone());
        let state = &mut *cell.lock();
        self.configure(state);
        state.build.gait.posture.iter_mut().for_each(|posture| posture.moves_root = false);
        state.walk(
            &BodyInput::new(frame.pose),
            &Tick { delta, frame: None, is_audit: true },
            &mut stage,
            |_| {},
        );
    }

    fn stage(&self, frame: Pose, space: Option<Gd<PhysicsDirectSpaceState3D>>) -> Stage {
        let homes = &self.wiring.homes;
        let level = homes.iter().map(|home| home.y).sum::<f32>() / homes.len().max(1) as f32;
        let bodies =
            space.iter().flat_map(|_| descendants_of::<CollisionObject3D>(&self.creature()));
        let root = self.creature().try_cast::<CollisionObject3D>().ok();
        Stage {
            plane: Pose { position: frame.point(Vec3::Y * level), ..frame },
            belt: self.rehearsal.as_ref().map_or(Vec3::ZERO, |rehearsal| rehearsal.belt),
            own_bodies: bodies.chain(root).map(|body| body.get_rid()).collect(),
            space,
        }
    }
}
