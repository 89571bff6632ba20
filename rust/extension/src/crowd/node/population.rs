//! Measures the creature, bakes the ground and scatters creatures, each when it is first needed.

use super::CrawlerSwarm3D;
use crate::bridge::collision::Collision;
use crate::bridge::convert::{Placement, ToGlam};
use crate::bridge::number::number;
use crate::bridge::report::{self, flush};
use crate::crowd::species;
use glam::{Affine3A, Vec3};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::crowd::{MAX_MOVERS, Mover};
use skitter_motion::swarm::{Ground, Scatter, Swarm};
use std::ops::RangeInclusive;

pub(super) const MAX_COUNT: usize = 1 << 17;
pub(super) const SCALES: RangeInclusive<f32> = 1e-3..=1e3;
/// Metres from the origin. Beyond this a float cannot place a foot.
const FARTHEST_SPAWN: f32 = 1e6;

pub(super) const NO_ROOT: &str =
    "`collision_root` leads to no node. Point it at the one that holds the level.";
const NO_GROUND: &str = "there is no static collision under `collision_root` on the creature's \
    layers. Point it at the level, or call `rebuild_collision` once that is built.";
const NO_ROOM: &str = "there is no surface with room for a creature within `spawn_extents`. \
    Move this node, or enlarge the box.";

impl CrawlerSwarm3D {
    /// The swarm, if the creature can be used. It may have no ground yet.
    pub(super) fn measured(&mut self) -> Option<&mut Swarm> {
        if !std::mem::replace(&mut self.is_measured, true) {
            let scene = self.creature.clone();
            let measured = {
                // Instantiating runs the constructors of the scene's scripts.
                let _reentrant = self.base_mut();
                species::measure(scene)
            };
            match measured {
                Ok((breed, look)) => {
                    look.problems.iter().for_each(|problem| self.reporter.problem(problem));
                    self.views = Default::default();
                    self.herd = Some((Swarm::new(breed, Ground::default()), look));
                }
                Err(problem) => self.reporter.problem(&problem),
            }
        }
        self.herd.as_mut().map(|(swarm, _)| swarm)
    }

    /// The swarm, on its ground and with all its creatures as far as that can be done now.
    pub(super) fn populated(&mut self) -> Option<&mut Swarm> {
        if self.measured().is_some() && self.base().is_inside_tree() {
            if !std::mem::replace(&mut self.is_baked, true) {
                self.bake();
            }
            if self.waiting > 0 {
                self.scatter_waiting();
            }
        }
        flush!(self);
        self.herd.as_mut().map(|(swarm, _)| swarm)
    }

    pub(super) fn find_collision_root(&self) -> Option<Gd<Node>> {
        let is_reachable = self.base().is_inside_tree() || !self.collision_root.is_absolute();
        is_reachable.then(|| self.base().get_node_or_null(&self.collision_root)).flatten()
    }

    pub(super) fn resize(&mut self, count: i64) {
        let Ok(count @ 0..=MAX_COUNT) = usize::try_from(count) else {
            return self.reporter.problem_with("count", || {
                format!("it cannot hold {count} creatures, so `count` is unchanged. Give it 0 to {MAX_COUNT}.")
            });
        };
        self.waiting = count;
        if let Some((swarm, _)) = &mut self.herd {
            while let Some(&last) = swarm.ids().get(count..).and_then(<[u32]>::last) {
                swarm.remove(last);
            }
            self.waiting -= swarm.len();
        }
        self.drawn = None;
    }

    pub(super) fn spawn_at(&mut self, transform: Transform3D, color: Color) -> Option<u32> {
        self.measured()?;
        let is_sound = |placed: &Placement| {
            SCALES.contains(&placed.scale.y)
                && placed.scale.x > 0.0
                && placed.pose.position.length() <= FARTHEST_SPAWN
                && [color.r, color.g, color.b, color.a].iter().all(|it| it.is_finite())
        };
        let Some(placed) = Placement::of(transform).filter(is_sound) else {
            self.reporter.problem("`spawn` was given a transform or a color that cannot be used, and did nothing. Pass finite ones, within 1,000 km of the origin, with a scale from 0.001 to 1000.");
            return None;
        };
        if self.get_count() as usize >= MAX_COUNT {
            self.reporter.problem(&format!(
                "`spawn` did nothing, as a swarm holds at most {MAX_COUNT} creatures. Remove some, or use a second swarm."
            ));
            return None;
        }
        self.add(placed.pose, placed.scale.y, color)
    }

    fn add(&mut self, root: Pose, size: f32, color: Color) -> Option<u32> {
        let seed = self.scatter().seed();
        let (swarm, _) = self.herd.as_mut()?;
        // Ids fit a script's 32-bit arrays, and come round again after two thousand million.
        let id = (self.next_id..)
            .map(|id| id & i32::MAX as u32)
            .find(|&id| swarm.placement(id).is_none())?;
        (self.next_id, self.drawn) = (id + 1, None);
        swarm.add(id, root, size, [color.r, color.g, color.b, color.a], seed).then_some(id)
    }

    fn scatter(&mut self) -> &mut Scatter {
        let scatter = self.scatter.take().unwrap_or_else(|| {
            let from_path = (self.seed == 0 && self.base().is_inside_tree())
                .then(|| GString::from(&self.base().get_path()).hash_u32().into());
            Scatter::new(from_path.unwrap_or(self.seed as u64))
        });
        self.scatter.insert(scatter)
    }

    fn bake(&mut self) {
        let (root, world) = (self.find_collision_root(), self.base().get_world_3d());
        let Some((swarm, _)) = &mut self.herd else { return };
        let lacks_root = root.is_none().then(|| NO_ROOT.to_owned());
        let (collision, mut moving) = root
            .map(|root| Collision::under(root, world, swarm.breed().collision_mask()))
            .unwrap_or_default();
        let (builder, left_out) = collision.builder(Affine3A::IDENTITY);
        let (ground, problem) =
            (builder.build(), left_out.map(|it| it.describe("`collision_root`")).or(lacks_root));
        if self.see_moving_bodies && moving.len() > MAX_MOVERS {
            self.reporter.problem(&format!("there are over {MAX_MOVERS} moving bodies under `collision_root`, and it sees only so many. Take the others off the creature's layers."));
        }
        moving.truncate(if self.see_moving_bodies { MAX_MOVERS } else { 0 });
        let ground_of =
            |body| Collision::of(body).map(|(shapes, space)| shapes.builder(space).0.build());
        swarm.movers =
            moving.iter().map(|body| Mover::new(ground_of(body).unwrap_or_default())).collect();
        self.moving = moving;
        if let Some(problem) = problem.as_deref().or(ground.is_empty().then_some(NO_GROUND)) {
            self.reporter.problem(problem);
        }
        swarm.set_ground(ground);
    }

    fn scatter_waiting(&mut self) {
        let Some(frame) = Placement::of(self.base().get_global_transform()) else {
            return self.reporter.problem(report::BAD_TRANSFORM);
        };
        let check = &mut self.reporter;
        let extents = self.spawn_extents.glam().to_array();
        let extents =
            Vec3::from(extents.map(|it| check.number("spawn_extents", it, 1e-3..=1e5, 5.0)));
        let scale = (frame.scale.abs() * extents).clamp(Vec3::splat(1e-3), Vec3::splat(1e5));
        let region = Placement { scale, ..frame }.affine();
        let smallest = number!(self.scale_min);
        let largest = number!(self.scale_max);
        let viewpoint = self.spawn_facing_only.then_some(frame.pose.position);
        self.scatter().face(viewpoint);
        if self.barren == Some((region, viewpoint)) {
            return;
        }
        let gravity = self.gravity();
        while self.waiting > 0 {
            let size = self.scatter().between(smallest, largest);
            let shade = self.scatter().between(0.0, 1.0);
            let (Some((swarm, _)), Some(scatter)) = (&self.herd, &mut self.scatter) else { return };
            // Having no ground at all has been reported already.
            if swarm.ground().is_empty() {
                return;
            }
            let Some(root) = scatter.place(swarm.ground(), swarm.breed(), &region, size, gravity)
            else {
                self.barren = Some((region, viewpoint));
                return self.reporter.problem(NO_ROOM);
            };
            let ramp = self.color_ramp.as_mut().filter(|ramp| ramp.get_point_count() > 0);
            let color = ramp.map_or(Color::WHITE, |ramp| ramp.sample(shade));
            self.add(root, size, color);
            self.waiting -= 1;
        }
    }
}
