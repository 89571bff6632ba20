//! A ragdoll's bodies while physics has them.
//!
//! The joints are the physics server's own. Those of `PhysicalBone3D` go by the skeleton's parents,
//! which a loose hoof has not, and take their range from whatever pose they were loaded in.

use crate::bridge::convert::{ToEngine, ToGlam, affine_of, pose_of};
use crate::bridge::node_ref::descendants_of;
use crate::character::drawn;
use crate::whole_body::figure::Figure;
use glam::Vec3;
use godot::classes::physics_server_3d::{
    BodyMode, BodyParameter, BodyState, ConeTwistJointParam, HingeJointFlag, HingeJointParam,
};
use godot::classes::{PhysicalBone3D, PhysicalBoneSimulator3D, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::rig::articulation::Shape;
use skitter_motion::solve::whole::{Moving, Muscles, Part, Socket};

/// A body's inertia is this many times a solid's, and at least that of this radius in leg lengths.
/// Thin bodies would spin faster than a joint can be solved.
const INERTIA: (f32, f32) = (2.0, 0.14);
/// The most that a blow changes one body's speed by, in √(g·L). The rest goes to all alike.
const SHARPEST: f32 = 1.5;
/// The most that it changes the speed of all by, in m/s.
const HARDEST: f32 = 50.0;
/// It is at rest when it has stayed within this many leg lengths for these seconds.
const RESTING: (f32, f32) = (0.02, 1.0);

/// One link as the ragdoll takes it over. All is in world space, in metres.
pub(super) struct Start {
    pub link: usize,
    pub body: Gd<PhysicalBone3D>,
    /// Its bone, and its body against that.
    pub bone: Moving,
    pub offset: Pose,
    pub socket: Option<Socket>,
    pub is_limp: bool,
}

struct Body {
    link: usize,
    node: Gd<PhysicalBone3D>,
    rid: Rid,
    offset: Pose,
    /// In the world's units, about its own origin.
    shape: Shape,
}

/// They are let go as soon as any body leaves the tree, since the server cannot solve them then.
#[derive(GodotClass)]
#[class(init, tool, internal)]
struct SkitterJoints {
    joints: Vec<Rid>,
}

#[godot_api]
impl SkitterJoints {
    #[func]
    fn release(&mut self) {
        self.joints.drain(..).for_each(|joint| PhysicsServer3D::singleton().free_rid(joint));
    }
}

pub(super) struct Simulation {
    simulator: Gd<PhysicalBoneSimulator3D>,
    bodies: Vec<Body>,
    parts: Vec<Part>,
    joints: Gd<SkitterJoints>,
    /// Pairs of bodies that pass through each other.
    exceptions: Vec<(Rid, Gd<PhysicsBody3D>)>,
    /// L, in metres.
    size: f32,
    /// Where the middle of the bodies has been, and for how many seconds.
    rest: (Vec3, f32),
    /// As of the last tick, since physics on its own thread cannot be asked in a frame.
    gravity: Vec3,
}

impl Simulation {
    /// `starts` has parents first. The bodies under `root` are passed through.
    pub fn start(
        mut simulator: Gd<PhysicalBoneSimulator3D>,
        (figure, scale): (&Figure, f32),
        starts: Vec<Start>,
        root: &Gd<Node3D>,
    ) -> Self {
        let names: Array<StringName> = starts
            .iter()
            .map(|it| {
                StringName::from(figure.plan.skeleton().name(figure.body.links[it.link].bone))
            })
            .collect();
        simulator.physical_bones_start_simulation_ex().bones(&names).done();
        let (bodies, parts, size) = (Vec::new(), Vec::new(), figure.body.size * scale);
        let mut all = Self {
            simulator,
            bodies,
            parts,
            joints: SkitterJoints::new_gd(),
            exceptions: Vec::new(),
            size,
            rest: (Vec3::ZERO, 0.0),
            gravity: Vec3::ZERO,
        };
        for start in starts {
            let shape = figure.body.links[start.link].shape;
            let shape = Shape { frame: Pose::IDENTITY, half: shape.half * scale, ..shape };
            let above = figure
                .body
                .ancestry(start.link)
                .find_map(|link| all.bodies.iter().position(|it| it.link == link));
            let socket = start.socket.filter(|_| start.is_limp);
            all.add(start, shape);
            above.zip(socket).into_iter().for_each(|(above, socket)| all.join(above, socket));
        }
        all.excuse_overlaps(figure.body.is_sprawling, root);
        all
    }

    fn add(
        &mut self,
        Start { link, body: mut node, bone, offset, is_limp, .. }: Start,
        shape: Shape,
    ) {
        let (mut server, rid, pose) =
            (PhysicsServer3D::singleton(), node.get_rid(), bone.pose * offset);
        let now = Moving { pose, velocity: bone.velocity_at(pose.position), spin: bone.spin };
        let mass = node.get_mass();
        let inertia = mass * (INERTIA.0 * shape.gyration()).max((INERTIA.1 * self.size).powi(2));
        node.set_global_transform(affine_of(&pose).engine());
        node.connect("tree_exiting", &self.joints.callable("release"));
        node.force_update_transform();
        node.reset_physics_interpolation();
        server.body_set_state(rid, BodyState::TRANSFORM, &affine_of(&pose).engine().to_variant());
        server.body_set_param(rid, BodyParameter::INERTIA, &Vector3::splat(inertia).to_variant());
        // Or a limp arm could catch on the hips.
        let friction = if is_limp { node.get_friction() } else { 0.0 };
        server.body_set_param(rid, BodyParameter::FRICTION, &friction.to_variant());
        server.body_set_enable_continuous_collision_detection(rid, true);
        if is_limp {
            node.set_linear_velocity(now.velocity.engine());
            node.set_angular_velocity(now.spin.engine());
        } else {
            server.body_set_mode(rid, BodyMode::KINEMATIC);
        }
        self.bodies.push(Body { link, node, rid, offset, shape });
        self.parts.push(Part { now, goal: now, mass, inertia, is_limp });
    }

    /// Hangs the last body from the one at `above`.
    fn join(&mut self, above: usize, socket: Socket) {
        let (mut server, ends) = (PhysicsServer3D::singleton(), [above, self.bodies.len() - 1]);
        let (joint, [a, b]) = (server.joint_create(), ends.map(|end| self.bodies[end].rid));
        let local = |end: usize, frame: Pose| {
            affine_of(&(self.parts[ends[end]].now.pose.inverse() * frame)).engine()
        };
        match socket {
            Socket::Ball { parent, child, swing, twist } => {
                server.joint_make_cone_twist(joint, a, local(0, parent), b, local(1, child));
                server.cone_twist_joint_set_param(joint, ConeTwistJointParam::SWING_SPAN, swing);
                server.cone_twist_joint_set_param(joint, ConeTwistJointParam::TWIST_SPAN, twist);
            }
            Socket::Hinge { frame, range } => {
                // The engine counts a hinge's angle clockwise.
                server.joint_make_hinge(joint, a, local(0, frame), b, local(1, frame));
                server.hinge_joint_set_param(joint, HingeJointParam::LIMIT_LOWER, -range.1);
                server.hinge_joint_set_param(joint, HingeJointParam::LIMIT_UPPER, -range.0);
                server.hinge_joint_set_flag(joint, HingeJointFlag::USE_LIMIT, true);
            }
        }
        self.joints.bind_mut().joints.push(joint);
        self.excuse(b, self.bodies[above].node.clone().upcast());
    }

    /// Bodies that start inside each other would fly apart.
    fn excuse_overlaps(&mut self, excuses_all: bool, root: &Gd<Node3D>) {
        let own =
            descendants_of::<PhysicsBody3D>(root).into_iter().chain(root.clone().try_cast().ok());
        let own: Vec<_> = own.filter(|body| !body.is_class("PhysicalBone3D")).collect();
        let placed =
            |index: usize| Shape { frame: self.parts[index].now.pose, ..self.bodies[index].shape };
        let shapes: Vec<Shape> = (0..self.bodies.len()).map(placed).collect();
        for (index, shape) in shapes.iter().enumerate() {
            let rid = self.bodies[index].rid;
            own.iter().for_each(|other| self.excuse(rid, other.clone()));
            for (earlier, other) in shapes[..index].iter().enumerate() {
                if excuses_all || shape.meets(other) || other.meets(shape) {
                    self.excuse(rid, self.bodies[earlier].node.clone().upcast());
                }
            }
        }
    }

    fn excuse(&mut self, body: Rid, other: Gd<PhysicsBody3D>) {
        let mut server = PhysicsServer3D::singleton();
        server.body_add_collision_exception(body, other.get_rid());
        server.body_add_collision_exception(other.get_rid(), body);
        self.exceptions.push((body, other));
    }

    /// False once any of its nodes has been freed or taken away. Nothing else may be called then.
    pub fn is_intact(&self) -> bool {
        self.bodies.iter().all(|body| body.node.is_instance_valid() && body.node.is_inside_tree())
    }

    /// Each limp link, with its bone in world space: as it is drawn, or as of the last tick.
    pub fn fallen(&self, is_drawn: bool) -> impl Iterator<Item = (usize, Moving)> {
        self.bodies.iter().zip(&self.parts).filter(|it| it.1.is_limp).filter_map(
            move |(body, _)| {
                let mut node = body.node.clone();
                let placed = pose_of(if is_drawn {
                    drawn(&mut node)
                } else {
                    node.get_global_transform().glam()
                })?;
                let (velocity, spin) =
                    (node.get_linear_velocity().glam(), node.get_angular_velocity().glam());
                let pose = placed * body.offset.inverse();
                let velocity = Moving { pose: placed, velocity, spin }.velocity_at(pose.position);
                Some((body.link, Moving { pose, velocity, spin }))
            },
        )
    }

    /// One tick. `goals` has each link's bone as the animation has it. `dials` are tension and strength.
    pub fn drive(&mut self, goals: &[Moving], (tension, strength): (f32, f32), delta: f32) {
        let (mut server, is_whole) = (PhysicsServer3D::singleton(), self.parts[0].is_limp);
        self.gravity = self.bodies[0].node.get_gravity().glam();
        if is_whole && strength == 0.0 && (self.is_resting(delta) || tension == 0.0) {
            return;
        }
        for (body, part) in self.bodies.iter().zip(&mut self.parts) {
            let goal = goals[body.link];
            let pose = goal.pose * body.offset;
            part.goal = Moving { pose, velocity: goal.velocity_at(pose.position), spin: goal.spin };
            part.now = Moving {
                pose: pose_of(body.node.get_global_transform().glam()).unwrap_or(pose),
                velocity: body.node.get_linear_velocity().glam(),
                spin: body.node.get_angular_velocity().glam(),
            };
            if !part.is_limp {
                let ahead = Pose { position: pose.position + part.goal.velocity * delta, ..pose };
                server.body_set_state(
                    body.rid,
                    BodyState::TRANSFORM,
                    &affine_of(&ahead).engine().to_variant(),
                );
            }
        }
        let gravity = self.gravity;
        Muscles { tension, strength, size: self.size, gravity }.pull(&mut self.parts, delta);
        for (body, Part { now, is_limp, .. }) in self.bodies.iter_mut().zip(&self.parts) {
            if *is_limp && tension > 0.0 && (now.velocity + now.spin).is_finite() {
                body.node.set_linear_velocity(now.velocity.engine());
                body.node.set_angular_velocity(now.spin.engine());
            }
        }
    }

    /// Puts the bodies to sleep once they have stayed in one place, since joints may tremble for ever.
    fn is_resting(&mut self, delta: f32) -> bool {
        let places = self.bodies.iter().map(|body| body.node.get_global_position().glam());
        let middle = places.sum::<Vec3>() / self.bodies.len() as f32;
        if middle.distance(self.rest.0) > RESTING.0 * self.size {
            self.rest = (middle, 0.0);
        }
        let waited = self.rest.1;
        self.rest.1 += delta;
        if waited < RESTING.1 && self.rest.1 >= RESTING.1 {
            for body in &self.bodies {
                let mut server = PhysicsServer3D::singleton();
                server.body_set_state(
                    body.rid,
                    BodyState::LINEAR_VELOCITY,
                    &Vector3::ZERO.to_variant(),
                );
                server.body_set_state(
                    body.rid,
                    BodyState::ANGULAR_VELOCITY,
                    &Vector3::ZERO.to_variant(),
                );
                server.body_set_state(body.rid, BodyState::SLEEPING, &true.to_variant());
            }
        }
        self.rest.1 >= RESTING.1
    }

    /// Strikes the nearest limp body.
    pub fn hit(&mut self, point: Vec3, impulse: Vec3) {
        self.rest.1 = 0.0;
        let limp = || self.bodies.iter().zip(&self.parts).filter(|it| it.1.is_limp);
        let local = |body: &Body| {
            pose_of(body.node.get_global_transform().glam()).unwrap_or_default().local_point(point)
        };
        let distance = |body: &Body| body.shape.distance(local(body));
        let Some((struck, part)) = limp().min_by(|a, b| distance(a.0).total_cmp(&distance(b.0)))
        else {
            return;
        };
        let mass: f32 = limp().map(|it| it.1.mass).sum();
        let impulse = impulse.clamp(Vec3::splat(-HARDEST * mass), Vec3::splat(HARDEST * mass));
        let own = impulse.clamp_length_max(SHARPEST * (9.8 * self.size).sqrt() * part.mass);
        let lever = (point - struck.node.get_global_position().glam())
            .clamp_length_max(struck.shape.half.y);
        let mut server = PhysicsServer3D::singleton();
        if lever.is_finite() {
            server.body_apply_impulse_ex(struck.rid, own.engine()).position(lever.engine()).done();
        }
        for (body, part) in limp() {
            server.body_apply_central_impulse(
                body.rid,
                ((impulse - own) * (part.mass / mass)).engine(),
            );
        }
    }

    /// Its bodies, and those of the creature.
    pub fn own_bodies(&self) -> Array<Rid> {
        let others =
            self.exceptions.iter().filter(|it| it.1.is_instance_valid()).map(|it| it.1.get_rid());
        self.bodies.iter().map(|body| body.rid).chain(others).collect()
    }

    pub fn gravity(&self) -> Vec3 {
        self.gravity
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        let mut server = PhysicsServer3D::singleton();
        self.joints.bind_mut().release();
        for (rid, other) in self.exceptions.iter().filter(|it| it.1.is_instance_valid()) {
            server.body_remove_collision_exception(other.get_rid(), *rid);
            if self.bodies.iter().any(|body| body.rid == *rid && body.node.is_instance_valid()) {
                server.body_remove_collision_exception(*rid, other.get_rid());
            }
        }
        // Nodes cannot be moved while the tree is taking them out.
        if self.simulator.is_instance_valid() && self.simulator.is_inside_tree() && self.is_intact()
        {
            self.simulator.physical_bones_stop_simulation();
        }
    }
}
