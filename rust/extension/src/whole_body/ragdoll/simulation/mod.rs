//! A ragdoll's bodies while it is limp. All is in world space, in metres.
//!
//! Physics has them only while time passes and they are in the world. Meanwhile their poses and
//! velocities are kept here, so a corpse outlasts hit-stop, a new parent and a room that is disabled.

mod body;
mod forces;
mod rest;

pub use body::{BodyStart, CollisionLayers, LimpBone, LinkJoint};
pub use forces::MAX_KICK;

use super::joints::SkitterJoints;
use crate::bridge::convert::{ToEngine, ToGlam, affine_of, pose_of};
use crate::bridge::physics::is_jolt;
use crate::character::drawn_transform;
use crate::whole_body::remains::{Remains, WalkThrough};
use body::{BodyJoint, EngineBody, make_inert};
use glam::Vec3;
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{Engine, PhysicalBone3D, PhysicalBoneSimulator3D, PhysicsServer3D};
use godot::prelude::*;
use rest::RestTimer;
use skitter_motion::Transform;
use skitter_motion::rig::articulation::Shape;
use skitter_motion::solve::whole::{BlowUpGuard, Moving, RagdollBody};

struct Tuning {
    /// A body's inertia is this many times a solid's. Thin bodies would spin faster than a joint can be
    /// solved.
    inertia_factor: f32,
    /// The least radius of gyration, in leg lengths, for the same reason.
    min_gyration: f32,
    /// The joints are closed and made again when the tick's length changes by this factor.
    tick_change: f32,
    /// Time counts as stopped when rounding in the bodies' positions would be this many m/s in one tick.
    rounding_speed: f32,
    /// It never counts as stopped above this time scale, however far from the origin the bodies are.
    max_stopped_time_scale: f32,
}

const TUNING: Tuning = Tuning {
    inertia_factor: 2.0,
    min_gyration: 0.14,
    tick_change: 1.4,
    rounding_speed: 0.3,
    max_stopped_time_scale: 0.1,
};

/// What physics does with the bodies.
#[derive(Clone, Copy, PartialEq)]
enum SimulationMode {
    /// Out of the world: nothing can touch the bodies.
    Absent,
    /// Solid and still, since Godot Physics divides by the length of the tick.
    Frozen,
    /// With joints that suit ticks of this many seconds.
    Running(f32),
}

/// Two bodies that pass through each other.
struct CollisionException {
    /// One of the ragdoll's own.
    body: Rid,
    other: Rid,
}

/// The bodies and the joints of one limp ragdoll. Dropping it takes them out of physics.
pub(super) struct Simulation {
    simulator: Gd<PhysicalBoneSimulator3D>,
    /// Parents come first.
    bodies: Vec<EngineBody>,
    /// The mass and the motion of each body.
    states: Vec<RagdollBody>,
    /// Each body's `rid` again, as one slice.
    rids: Vec<Rid>,
    /// The bodies of severed links. The engine starts them with the rest.
    unused: Vec<Gd<PhysicalBone3D>>,
    mode: SimulationMode,
    layers: CollisionLayers,
    joints: Gd<SkitterJoints>,
    exceptions: Vec<CollisionException>,
    walk_through: WalkThrough,
    /// A leg's length, in metres.
    size: f32,
    rest: RestTimer,
    guard: BlowUpGuard,
    /// Whether no muscle pulled in the last tick.
    is_slack: bool,
    /// As of the last tick, since physics on its own thread cannot be asked in a frame.
    gravity: Vec3,
}

impl Simulation {
    /// `starts` has parents first. The bodies stay out of the world until [`Self::prepare_tick`].
    pub fn new(
        simulator: Gd<PhysicalBoneSimulator3D>,
        size: f32,
        starts: Vec<BodyStart>,
        unused: Vec<Gd<PhysicalBone3D>>,
    ) -> Self {
        let mut simulation = Self {
            simulator,
            bodies: Vec::new(),
            states: Vec::new(),
            rids: Vec::new(),
            unused,
            mode: SimulationMode::Absent,
            layers: CollisionLayers::default(),
            joints: SkitterJoints::new_gd(),
            exceptions: Vec::new(),
            walk_through: WalkThrough::default(),
            size,
            rest: RestTimer::default(),
            guard: BlowUpGuard::default(),
            is_slack: false,
            gravity: Vec3::ZERO,
        };
        for start in starts {
            simulation.add(start);
        }
        simulation
    }

    fn add(&mut self, start: BodyStart) {
        let BodyStart { link, mut node, bone, offset, shape, joint, is_limp } = start;
        let pose = bone.pose * offset;
        let now = Moving { pose, velocity: bone.velocity_at(pose.position), spin: bone.spin };
        let mass = node.get_mass();
        let rid = node.get_rid();
        let gyration = (TUNING.inertia_factor * shape.gyration())
            .max((TUNING.min_gyration * self.size).powi(2));
        let joint = joint.and_then(|LinkJoint { parent_link, joint }| {
            let parent = self.bodies.iter().position(|body| body.link == parent_link)?;
            Some(BodyJoint { parent, joint })
        });
        node.connect("tree_exiting", &self.joints.callable("release"));
        self.bodies.push(EngineBody { link, node, rid, offset, shape, joint });
        self.states.push(RagdollBody { now, goal: now, mass, inertia: mass * gyration, is_limp });
        self.rids.push(rid);
    }

    /// Has the bodies pass through the creature's `own` solids, through the body that each hangs
    /// from, and through any that they start inside, since those would fly apart. With `ignores_all`,
    /// they all pass through each other.
    pub fn ignore_overlaps(&mut self, own: &[Rid], ignores_all: bool) {
        let shapes: Vec<Shape> = self.shapes().collect();
        for (index, (body, shape)) in self.bodies.iter().zip(&shapes).enumerate() {
            for &other in own {
                self.exceptions.push(CollisionException { body: body.rid, other });
            }
            for (earlier, other) in shapes[..index].iter().enumerate() {
                let is_parent = body.joint.is_some_and(|joint| joint.parent == earlier);
                if ignores_all || is_parent || shape.meets(other) || other.meets(shape) {
                    self.exceptions
                        .push(CollisionException { body: body.rid, other: self.rids[earlier] });
                }
            }
        }
        self.add_exceptions();
    }

    /// Each body's shape, where it is now.
    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        let bodies = self.bodies.iter().zip(&self.states);
        bodies.map(|(body, state)| Shape { frame: state.now.pose, ..body.shape })
    }

    /// Adds every exception again, since freeing a joint takes away the one between its bodies.
    fn add_exceptions(&self) {
        let mut server = PhysicsServer3D::singleton();
        for &CollisionException { body, other } in &self.exceptions {
            server.body_remove_collision_exception(body, other);
            server.body_add_collision_exception(body, other);
        }
    }

    /// False once any of its nodes has been freed or taken away. Nothing else may be called then.
    pub fn is_intact(&self) -> bool {
        let simulator = self.simulator.clone().upcast::<Node>();
        self.simulator.is_instance_valid()
            && self.simulator.get_parent().is_some()
            && self.bodies.iter().all(|body| {
                body.node.is_instance_valid() && body.node.get_parent().as_ref() == Some(&simulator)
            })
    }

    /// Gives physics the bodies for a tick of `delta` seconds, or holds them still if that is no
    /// time at all. Returns whether they move.
    pub fn prepare_tick(&mut self, delta: f32, layers: CollisionLayers) -> bool {
        self.read_states();
        if let SimulationMode::Running(tick) = self.mode
            && self.guard.undo_if_blown_up(&mut self.states, tick / unscaled_tick())
        {
            self.withdraw();
        }
        if let SimulationMode::Running(tick) = self.mode
            && tick < unscaled_tick()
            && self.is_slack
            && !is_jolt()
            && self.guard.drain_gained_energy(&mut self.states, self.gravity)
        {
            self.write_velocities();
        }
        self.guard.remember(&self.states);
        let wanted = self.mode_for(delta);
        if self.mode == SimulationMode::Absent {
            self.enter_world();
        }
        self.set_layers(layers);
        if self.mode != wanted {
            self.mode = wanted;
            self.rebuild();
        }
        self.mode != SimulationMode::Frozen
    }

    /// The mode for a tick of `delta` seconds. It keeps joints that suit about that length.
    fn mode_for(&self, delta: f32) -> SimulationMode {
        let rounding = f32::EPSILON * self.centre().abs().max_element().max(self.size);
        let max_rounding = TUNING.max_stopped_time_scale * TUNING.rounding_speed * unscaled_tick();
        if TUNING.rounding_speed * delta <= rounding.min(max_rounding) {
            return SimulationMode::Frozen;
        }
        if let SimulationMode::Running(tick) = self.mode
            && (tick / TUNING.tick_change..tick * TUNING.tick_change).contains(&delta)
        {
            return self.mode;
        }
        SimulationMode::Running(delta)
    }

    fn is_running(&self) -> bool {
        matches!(self.mode, SimulationMode::Running(_))
    }

    /// Takes the bodies out of the world, until [`Self::prepare_tick`] is next called.
    pub fn suspend(&mut self) {
        if self.mode != SimulationMode::Absent && self.is_intact() {
            self.read_states();
            self.withdraw();
        }
    }

    /// Frees the joints, and makes the bodies inert. Some of the nodes may have been freed.
    fn withdraw(&mut self) {
        self.mode = SimulationMode::Absent;
        self.layers = CollisionLayers::default();
        self.joints.bind_mut().release();
        for body in &self.bodies {
            make_inert(&body.node);
        }
    }

    /// Hands the bodies to physics, at the poses that are kept here.
    fn enter_world(&mut self) {
        self.simulator.physical_bones_start_simulation();
        for node in &self.unused {
            make_inert(node);
        }
        let mut server = PhysicsServer3D::singleton();
        for (body, state) in self.bodies.iter().zip(&self.states) {
            let inertia = Vector3::splat(state.inertia).to_variant();
            server.body_set_param(body.rid, BodyParameter::INERTIA, &inertia);
            // A body that is not limp has no friction, or a limp arm could catch on the hips.
            let friction = if state.is_limp { body.node.get_friction() } else { 0.0 };
            server.body_set_param(body.rid, BodyParameter::FRICTION, &friction.to_variant());
            server.body_set_enable_continuous_collision_detection(body.rid, true);
            server.body_set_collision_layer(body.rid, self.layers.layer);
            server.body_set_collision_mask(body.rid, self.layers.mask);
        }
        self.write_states(true);
    }

    fn set_layers(&mut self, layers: CollisionLayers) {
        if self.layers != layers {
            self.layers = layers;
            for body in &mut self.bodies {
                body.node.set_collision_layer(layers.layer);
                body.node.set_collision_mask(layers.mask);
            }
        }
    }

    /// Sets the bodies and the joints up for the present mode.
    fn rebuild(&mut self) {
        let mut server = PhysicsServer3D::singleton();
        self.joints.bind_mut().release();
        for (body, state) in self.bodies.iter().zip(&self.states) {
            let mode = match self.mode {
                SimulationMode::Running(_) if state.is_limp => BodyMode::RIGID,
                SimulationMode::Running(_) => BodyMode::KINEMATIC,
                _ => BodyMode::STATIC,
            };
            server.body_set_mode(body.rid, mode);
        }
        let SimulationMode::Running(delta) = self.mode else { return };
        // Godot Physics closes a gap by adding speed, so what a long tick has left open would throw
        // the bodies in a short one.
        for (index, body) in self.bodies.iter().enumerate() {
            if let Some(BodyJoint { parent, joint }) = &body.joint {
                let closed =
                    joint.closed(&self.states[*parent].now.pose, &self.states[index].now.pose);
                self.states[index].now.pose = closed;
            }
        }
        self.write_states(false);
        for body in &self.bodies {
            if let Some(BodyJoint { parent, joint }) = &body.joint {
                let time_scale = delta / unscaled_tick();
                self.joints.bind_mut().join(self.rids[*parent], body.rid, joint, time_scale);
            }
        }
        self.add_exceptions();
        self.rest.wake();
    }

    /// Takes the bodies' poses and velocities from the nodes, which are top level meanwhile.
    fn read_states(&mut self) {
        if !self.is_running() {
            return;
        }
        for (EngineBody { node, .. }, state) in self.bodies.iter().zip(&mut self.states) {
            let velocity = node.get_linear_velocity().glam();
            let spin = node.get_angular_velocity().glam();
            if let Some(pose) = pose_of(node.get_transform().glam())
                && (velocity + spin).is_finite()
            {
                state.now = Moving { pose, velocity, spin };
            }
        }
    }

    /// Gives the nodes their poses and velocities. If it `is_jump`, they are not interpolated there.
    fn write_states(&mut self, is_jump: bool) {
        let mut server = PhysicsServer3D::singleton();
        let is_running = self.is_running();
        for (body, RagdollBody { now, is_limp, .. }) in self.bodies.iter_mut().zip(&self.states) {
            let transform = affine_of(&now.pose).engine();
            body.node.set_global_transform(transform);
            body.node.force_update_transform();
            server.body_set_state(body.rid, BodyState::TRANSFORM, &transform.to_variant());
            if is_jump {
                body.node.reset_physics_interpolation();
            }
            if *is_limp && is_running {
                body.node.set_linear_velocity(now.velocity.engine());
                body.node.set_angular_velocity(now.spin.engine());
            }
        }
    }

    /// Moves all bodies alike, and gives them no speed by it.
    pub fn carry(&mut self, movement: &Transform) {
        self.change_states(|now| now.moved(movement));
    }

    /// Lays it at rest on the plane through `ground`, with its middle over that point.
    pub fn lay_on(&mut self, ground: &Transform) {
        self.read_states();
        let up = ground.up();
        let centre = self.centre();
        let depth = |(body, state): (&EngineBody, &RagdollBody)| {
            let shape = Shape { frame: state.now.pose, ..body.shape };
            shape.extent(up) - (shape.frame.position - centre).dot(up)
        };
        let depth = self.bodies.iter().zip(&self.states).map(depth).fold(0.0, f32::max);
        let shift =
            Transform { position: ground.position + up * depth - centre, ..Transform::IDENTITY };
        self.change_states(|now| Moving { pose: shift * now.pose, ..Moving::default() });
    }

    fn change_states(&mut self, change: impl Fn(&Moving) -> Moving) {
        self.read_states();
        for state in &mut self.states {
            state.now = change(&state.now);
        }
        // A kinematic body would take a jump for speed, so the next tick starts all of them afresh.
        self.withdraw();
    }

    /// The bone of each limp link, as of the last tick.
    pub fn limp_bones(&mut self) -> Vec<LimpBone> {
        self.read_states();
        let bone = |(body, RagdollBody { now, .. }): (&EngineBody, &RagdollBody)| {
            let pose = now.pose * body.offset.inverse();
            let motion = Moving { pose, velocity: now.velocity_at(pose.position), spin: now.spin };
            LimpBone { link: body.link, motion }
        };
        self.limp_bodies().map(bone).collect()
    }

    /// Each limp link, with its bone as it is drawn.
    pub fn drawn_bones(&self) -> impl Iterator<Item = (usize, Transform)> {
        self.limp_bodies().map(|(body, state)| {
            let drawn = if self.is_running() {
                pose_of(drawn_transform(&mut body.node.clone()))
            } else {
                None
            };
            (body.link, drawn.unwrap_or(state.now.pose) * body.offset.inverse())
        })
    }

    fn limp_bodies(&self) -> impl Iterator<Item = (&EngineBody, &RagdollBody)> {
        self.bodies.iter().zip(&self.states).filter(|(_, state)| state.is_limp)
    }

    /// The joint of a link that is limp, with the link that it hangs from.
    pub fn joint_of(&self, link: usize) -> Option<LinkJoint> {
        let BodyJoint { parent, joint } =
            self.bodies.iter().find(|body| body.link == link)?.joint?;
        Some(LinkJoint { parent_link: self.bodies[parent].link, joint })
    }

    /// In kg.
    pub fn mass(&self) -> f32 {
        self.states.iter().map(|state| state.mass).sum()
    }

    /// As of the last tick, in m/s².
    pub fn gravity(&self) -> Vec3 {
        self.gravity
    }

    /// The centre of mass.
    pub fn centre(&self) -> Vec3 {
        self.mean_by_mass(|now| now.pose.position)
    }

    /// The velocity of the centre of mass.
    pub fn velocity(&self) -> Vec3 {
        self.mean_by_mass(|now| now.velocity)
    }

    fn mean_by_mass(&self, value: impl Fn(&Moving) -> Vec3) -> Vec3 {
        let mass = self.mass();
        self.states.iter().map(|state| value(&state.now) * (state.mass / mass)).sum()
    }

    /// Lets the characters that are near walk through it, but not the `ground` under it.
    pub fn let_characters_through(&mut self, ground: Option<InstanceId>) {
        let centre = self.centre();
        let distances = self.states.iter().map(|state| state.now.pose.position.distance(centre));
        let radius = distances.fold(0.0, f32::max);
        let node = self.simulator.clone().upcast();
        self.walk_through.update(&self.rids, &Remains { node: &node, centre, radius, ground });
    }

    /// The server's id for each body.
    pub fn rids(&self) -> &[Rid] {
        &self.rids
    }

    /// Against gravity, or +Y if there is none.
    pub fn up(&self) -> Vec3 {
        -self.gravity.normalize_or(Vec3::NEG_Y)
    }
}

/// The length of a tick at a time scale of 1, in seconds.
fn unscaled_tick() -> f32 {
    (Engine::singleton().get_physics_ticks_per_second() as f32).recip()
}

impl Drop for Simulation {
    fn drop(&mut self) {
        self.withdraw();
        let alive = self.bodies.iter().filter(|body| body.node.is_instance_valid());
        let alive: Vec<Rid> = alive.map(|body| body.rid).collect();
        self.walk_through.clear(&alive);
        for &CollisionException { body, other } in &self.exceptions {
            if alive.contains(&body) {
                PhysicsServer3D::singleton().body_remove_collision_exception(body, other);
            }
        }
        // Nodes cannot be moved while the tree is taking them out.
        let is_in_tree =
            |body: &EngineBody| !body.node.is_instance_valid() || body.node.is_inside_tree();
        if self.simulator.is_instance_valid()
            && self.simulator.is_inside_tree()
            && self.bodies.iter().all(is_in_tree)
        {
            self.simulator.physical_bones_stop_simulation();
        }
    }
}
