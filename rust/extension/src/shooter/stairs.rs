//! Moves a `CharacterBody3D` as `move_and_slide` does, and also up and down steps.
//!
//! A capsule meets a step's edge with a steep normal, which the engine takes for a wall. So the
//! body is first swept up, ahead and down. If it would come down on an edge that has a tread behind
//! it, it is lifted that far, and the edge counts as floor for the tick. The engine then makes the
//! move itself, so `is_on_floor`, moving platforms and slide collisions work as usual.

use godot::classes::{CharacterBody3D, KinematicCollision3D, PhysicsRayQueryParameters3D};
use godot::prelude::*;

/// Lengths are fractions of the step height.
struct Tuning {
    /// The steepest edge that is stood on, in radians.
    max_edge_angle: f32,
    /// How far behind an edge its tread is looked for.
    tread_inset: f32,
    /// How far above and below the edge.
    tread_range: f32,
    /// An edge is a step's, and not a cliff's, if there is ground this far below it.
    max_drop: f32,
    /// A step may be this much higher than the step height, for rounding.
    tolerance: f32,
    /// The most contacts that a sweep reports.
    max_contacts: i32,
}

const TUNING: Tuning = Tuning {
    max_edge_angle: 1.55,
    tread_inset: 0.08,
    tread_range: 0.3,
    max_drop: 2.0,
    tolerance: 0.03,
    max_contacts: 4,
};

/// Where a downward sweep has come to rest.
#[derive(Clone, Copy)]
struct Landing {
    /// The body's origin there.
    origin: Vector3,
    /// The point that it stands on.
    contact: Vector3,
    /// Whether that is an edge which is too steep for the engine.
    is_edge: bool,
}

/// What is remembered between ticks.
#[derive(Default)]
pub(super) struct Stairs {
    /// How far above the body's origin the edge is that it stands on, if it does.
    edge_height: Option<f32>,
    collision: Option<Gd<KinematicCollision3D>>,
}

impl Stairs {
    /// Moves the body by its velocity. It `is_walking` if it is on the floor and is not jumping.
    pub fn slide(&mut self, body: &mut Gd<CharacterBody3D>, step_height: f32, is_walking: bool) {
        let last_edge = self.edge_height.take();
        if !is_walking || step_height <= 0.0 {
            body.move_and_slide();
            return;
        }
        let collision = self.collision.get_or_insert_with(KinematicCollision3D::new_gd).clone();
        let up = body.get_up_direction();
        let velocity = body.get_velocity();
        let delta = body.get_physics_process_delta_time() as f32;
        let motion = (velocity - up * velocity.dot(up)) * delta;
        let mut sweeper = Sweeper { body: body.clone(), collision, up, step_height };
        let start = body.get_global_position();

        let mut edge = None;
        if motion.is_zero_approx() {
            edge = last_edge;
        } else if let Some(landing) = sweeper.step_up(start, motion, last_edge.unwrap_or(0.0)) {
            body.set_global_position(start + up * (landing.origin - start).dot(up));
            edge = landing.is_edge.then(|| (landing.contact - landing.origin).dot(up));
        }
        with_edges_as_floor(body, edge.is_some(), |body| {
            body.move_and_slide();
        });
        if body.is_on_floor() {
            self.edge_height = edge;
        } else if let Some(landing) = sweeper.land(body.get_global_position(), step_height) {
            body.set_global_position(landing.origin);
            with_edges_as_floor(body, landing.is_edge, |body| body.apply_floor_snap());
            self.edge_height = landing.is_edge.then(|| (landing.contact - landing.origin).dot(up));
        }
    }

    /// Whether the body could move up by this many metres.
    pub fn has_headroom(body: &mut Gd<CharacterBody3D>, height: f32) -> bool {
        let from = body.get_global_transform();
        let motion = body.get_up_direction() * height;
        !body.test_move(from, motion)
    }
}

fn with_edges_as_floor(
    body: &mut Gd<CharacterBody3D>,
    is_on_edge: bool,
    work: impl FnOnce(&mut Gd<CharacterBody3D>),
) {
    if !is_on_edge {
        return work(body);
    }
    let own_angle = body.get_floor_max_angle();
    body.set_floor_max_angle(own_angle.max(TUNING.max_edge_angle));
    work(body);
    body.set_floor_max_angle(own_angle);
}

/// Tries moves without making them. Everything is in world space.
struct Sweeper {
    body: Gd<CharacterBody3D>,
    collision: Gd<KinematicCollision3D>,
    up: Vector3,
    step_height: f32,
}

impl Sweeper {
    /// Where `motion` would take the body, if that is onto something higher. What it stands on now is
    /// `support_height` over its origin.
    fn step_up(&mut self, start: Vector3, motion: Vector3, support_height: f32) -> Option<Landing> {
        self.sweep(start, motion)?;
        let lift = self.up * (self.step_height * (1.0 + TUNING.tolerance));
        let raised = start + self.sweep(start, lift).unwrap_or(lift);
        let mut ahead = raised + motion;
        // A wall beside the stairs turns the move along it.
        if let Some(travel) = self.sweep(raised, motion) {
            let normal = self.collision.get_normal();
            let normal = (normal - self.up * normal.dot(self.up)).normalized_or_zero();
            let rest = motion - travel;
            let along = rest - normal * rest.dot(normal);
            ahead = raised + travel + self.sweep(raised + travel, along).unwrap_or(along);
        }
        let landing = self.land(ahead, (raised - start).dot(self.up))?;
        let rise = (landing.contact - start).dot(self.up) - support_height;
        let is_step = rise <= self.step_height * (1.0 + TUNING.tolerance);
        (is_step && (landing.origin - start).dot(self.up) > 0.0).then_some(landing)
    }

    /// Where the body would stand if it went down from `start` by at most `depth`.
    fn land(&mut self, start: Vector3, depth: f32) -> Option<Landing> {
        let origin = start + self.sweep(start, -self.up * depth)?;
        (0..self.collision.get_collision_count()).find_map(|index| {
            let contact = self.collision.get_position_ex().collision_index(index).done();
            let normal = self.collision.get_normal_ex().collision_index(index).done();
            let is_edge = !self.is_walkable(normal);
            (!is_edge || self.is_step_edge(origin, contact, normal)).then_some(Landing {
                origin,
                contact,
                is_edge,
            })
        })
    }

    fn is_step_edge(&self, origin: Vector3, contact: Vector3, normal: Vector3) -> bool {
        let Self { up, step_height, .. } = *self;
        let inward = (up * normal.dot(up) - normal).normalized_or_zero();
        let tread = contact + inward * (TUNING.tread_inset * step_height);
        let range = up * (TUNING.tread_range * step_height);
        let beside = origin + up * (contact - origin).dot(up);
        normal.dot(up) > TUNING.max_edge_angle.cos()
            && self
                .normal_between(tread + range, tread - range)
                .is_some_and(|it| self.is_walkable(it))
            && self.normal_between(beside, beside - up * (TUNING.max_drop * step_height)).is_some()
    }

    fn is_walkable(&self, normal: Vector3) -> bool {
        normal.dot(self.up) >= self.body.get_floor_max_angle().cos()
    }

    /// How far the body gets from `start`, if something stops it.
    fn sweep(&mut self, start: Vector3, motion: Vector3) -> Option<Vector3> {
        let from = Transform3D { origin: start, ..self.body.get_global_transform() };
        let margin = self.body.get_safe_margin();
        let test = self.body.test_move_ex(from, motion).collision(&self.collision);
        let is_stopped = test.safe_margin(margin).max_collisions(TUNING.max_contacts).done();
        is_stopped.then(|| self.collision.get_travel())
    }

    /// The normal of the first surface that a ray meets.
    fn normal_between(&self, from: Vector3, to: Vector3) -> Option<Vector3> {
        let mut ray = PhysicsRayQueryParameters3D::create(from, to)?;
        ray.set_collision_mask(self.body.get_collision_mask());
        ray.set_exclude(&array![self.body.get_rid()]);
        let hit = self.body.get_world_3d()?.get_direct_space_state()?.intersect_ray(&ray);
        hit.get("normal")?.try_to().ok()
    }
}
