//! The query that finds what a shot hits, and its result.

use super::ragdoll::{BodyHit, HITTABLE_GROUP, SkitterRagdoll};
use super::reaction::SkitterReaction;
use crate::bridge::convert::{ToEngine, ToGlam};
use crate::bridge::node_ref::children_of;
use crate::bridge::report;
use crate::bridge::ticking::is_physics_threaded;
use crate::creature::mount_under;
use godot::classes::{Engine, PhysicalBone3D, PhysicsRayQueryParameters3D, RigidBody3D, World3D};
use godot::prelude::*;
use skitter_motion::solve::whole::BodyPart;
use std::sync::Mutex;

/// The most colliders that one ray passes through.
const MAX_PASSED: usize = 1024;
const ALL_LAYERS: i64 = u32::MAX as i64;

/// What has been logged. A gun would otherwise repeat it with every shot.
static REPORTED: Mutex<Vec<&str>> = Mutex::new(Vec::new());

/// What a shot has hit: a part of a creature, or a wall.
///
/// [method cast_ray] finds it. Every creature that has an active, visible [SkitterRagdoll] can be hit, standing or fallen. The shapes of the ragdoll's bodies are its hit boxes, and are met where the skin is drawn.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct SkitterHit {
    /// The global point that was hit.
    #[var(no_set)]
    pub position: Vector3,
    /// The global normal of the surface there.
    #[var(no_set)]
    normal: Vector3,
    /// One of the [code]PART_*[/code] constants.
    #[var(no_set)]
    part: i64,
    /// The bone of the part that was hit. It is empty for a wall.
    #[var(no_set)]
    bone_name: GString,
    /// The root of the creature that was hit: its [CharacterBody3D], its crawler, or else its model. It is [code]null[/code] for a wall.
    #[var(get, no_set)]
    victim: PhantomVar<Option<Gd<Node3D>>>,
    /// That creature's ragdoll.
    #[var(get, no_set)]
    ragdoll: PhantomVar<Option<Gd<SkitterRagdoll>>>,
    /// The wall or other physics object that was hit. It is [code]null[/code] for a creature.
    #[var(get, no_set)]
    collider: PhantomVar<Option<Gd<Object>>>,

    /// The ray's, as a unit vector.
    direction: Vector3,
    /// These may be freed while the game keeps the hit.
    victim_id: Option<InstanceId>,
    ragdoll_id: Option<InstanceId>,
    collider_id: Option<InstanceId>,
}

#[godot_api]
impl SkitterHit {
    /// No creature was hit.
    #[constant]
    const PART_NONE: i64 = 0;
    /// The head.
    #[constant]
    const PART_HEAD: i64 = 1;
    /// The neck. A short one counts as part of the trunk.
    #[constant]
    const PART_NECK: i64 = 2;
    /// The chest, the belly or the hips.
    #[constant]
    const PART_TRUNK: i64 = 3;
    /// An arm.
    #[constant]
    const PART_ARM: i64 = 4;
    /// A hand.
    #[constant]
    const PART_HAND: i64 = 5;
    /// A leg.
    #[constant]
    const PART_LEG: i64 = 6;
    /// A foot.
    #[constant]
    const PART_FOOT: i64 = 7;
    /// A tail, a wing or whatever else hangs from the body.
    #[constant]
    const PART_OTHER: i64 = 8;

    /// Returns the first thing between two global points, or [code]null[/code]. Pass [method Node3D.get_world_3d] as the [param world].
    ///
    /// The ray passes through all that is at or under [param shooter], which may be [code]null[/code], through any mount that it rides, and through the capsules of creatures that have hit boxes. Any other physics body stops it if that is on a layer of [param wall_mask]. If physics runs on its own thread, call it only in a physics tick.
    #[func]
    pub fn cast_ray(
        world: Option<Gd<World3D>>,
        from: Vector3,
        to: Vector3,
        shooter: Option<Gd<Node>>,
        #[opt(default = ALL_LAYERS)] wall_mask: i64,
    ) -> Option<Gd<Self>> {
        let query = HitQuery::new(world, from, to, shooter).map_err(report_once).ok()?;
        query.cast(wall_mask as u32).map(Gd::from_object)
    }

    /// Strikes what was hit with an [param impulse] along the ray, in N·s. A bullet is about 10 to 20. A creature flinches if it has a [SkitterReaction], and a limp one or a [RigidBody3D] is pushed. A wall is left alone.
    #[func]
    pub fn strike(&self, impulse: f32) {
        if !impulse.is_finite() {
            return report_once(
                "`strike` was given NaN or infinity, and did nothing. Pass a finite value.",
            );
        }
        let impulse = self.direction * impulse;
        if let Some(mut ragdoll) = self.get_ragdoll() {
            let reactions = ragdoll.get_parent().map(|it| children_of::<SkitterReaction>(&it));
            match reactions.into_iter().flatten().find(|it| it.is_inside_tree()) {
                Some(mut reaction) => reaction.bind_mut().hit(self.position, impulse),
                None if ragdoll.bind().is_limp() => ragdoll.bind_mut().hit(self.position, impulse),
                None => {}
            }
        } else if let Some(node) = find::<Node3D>(self.collider_id).filter(|it| it.is_inside_tree())
        {
            let lever = self.position - node.get_global_position();
            match_class! { node,
                mut body @ RigidBody3D => body.apply_impulse_ex(impulse).position(lever).done(),
                mut body @ PhysicalBone3D => body.apply_impulse_ex(impulse).position(lever).done(),
                _ => {}
            }
        }
    }

    /// Returns [member victim].
    #[func]
    pub fn get_victim(&self) -> Option<Gd<Node3D>> {
        find(self.victim_id)
    }

    /// Returns [member ragdoll].
    #[func]
    fn get_ragdoll(&self) -> Option<Gd<SkitterRagdoll>> {
        find(self.ragdoll_id)
    }

    /// Returns [member collider].
    #[func]
    fn get_collider(&self) -> Option<Gd<Object>> {
        find(self.collider_id)
    }
}

impl SkitterHit {
    /// A hit on nothing in particular.
    fn at(position: Vector3, normal: Vector3, direction: Vector3) -> Self {
        Self {
            position,
            normal,
            direction,
            part: Self::PART_NONE,
            bone_name: GString::new(),
            victim: PhantomVar::default(),
            ragdoll: PhantomVar::default(),
            collider: PhantomVar::default(),
            victim_id: None,
            ragdoll_id: None,
            collider_id: None,
        }
    }

    fn constant_for(part: BodyPart) -> i64 {
        match part {
            BodyPart::Head => Self::PART_HEAD,
            BodyPart::Neck => Self::PART_NECK,
            BodyPart::Trunk => Self::PART_TRUNK,
            BodyPart::Arm => Self::PART_ARM,
            BodyPart::Hand => Self::PART_HAND,
            BodyPart::Leg => Self::PART_LEG,
            BodyPart::Foot => Self::PART_FOOT,
            BodyPart::Other => Self::PART_OTHER,
        }
    }
}

fn find<T: GodotClass>(id: Option<InstanceId>) -> Option<Gd<T>> {
    Gd::try_from_instance_id(id?).ok()
}

fn report_once(problem: &'static str) {
    if let Ok(mut reported) = REPORTED.lock()
        && !reported.contains(&problem)
    {
        reported.push(problem);
        drop(reported);
        report::log_named("SkitterHit", "", problem);
    }
}

/// One ray, in world space.
struct HitQuery {
    world: Gd<World3D>,
    from: Vector3,
    to: Vector3,
    shooter: Option<Gd<Node>>,
}

impl HitQuery {
    fn new(
        world: Option<Gd<World3D>>,
        from: Vector3,
        to: Vector3,
        shooter: Option<Gd<Node>>,
    ) -> Result<Self, &'static str> {
        let world = world.ok_or(
            "`cast_ray` was given no world, and hit nothing. Pass `get_world_3d()` of a node that is in the tree.",
        )?;
        if !(to - from).length_squared().is_finite() {
            Err("`cast_ray` was given NaN or infinity, and hit nothing. Pass finite points.")
        } else if !godot::sys::is_main_thread() {
            Err(
                "`cast_ray` was called on another thread, and hit nothing. Call it on the main one.",
            )
        } else if is_physics_threaded() && !Engine::singleton().is_in_physics_frame() {
            Err(
                "`cast_ray` cannot see walls while physics runs on its own thread, and hit nothing. Call it in `_physics_process`.",
            )
        } else {
            // A rider is a child of the mount.
            let mount =
                shooter.as_ref().and_then(mount_under).and_then(|it| it.controller.get_parent());
            Ok(Self { world, from, to, shooter: mount.or(shooter) })
        }
    }

    fn cast(&self, wall_mask: u32) -> Option<SkitterHit> {
        let direction = (self.to - self.from).glam().try_normalize()?.engine();
        let mut ragdolls = self.ragdolls();
        let mut nearest: Option<(BodyHit, Gd<SkitterRagdoll>)> = None;
        for ragdoll in &mut ragdolls {
            let hit = ragdoll.bind_mut().cast_ray(self.from.glam(), self.to.glam());
            if let Some(hit) = hit
                && nearest.as_ref().is_none_or(|(known, _)| hit.fraction < known.fraction)
            {
                nearest = Some((hit, ragdoll.clone()));
            }
        }
        let end =
            nearest.as_ref().map_or(self.to, |(hit, _)| self.from.lerp(self.to, hit.fraction));
        if let Some(wall) = self.wall_before(end, wall_mask, &mut ragdolls) {
            return Some(SkitterHit { direction, ..wall });
        }
        let (hit, mut ragdoll) = nearest?;
        let victim_id = ragdoll.bind_mut().root().map(|root| root.instance_id());
        Some(SkitterHit {
            part: SkitterHit::constant_for(hit.part),
            bone_name: hit.bone_name,
            victim_id,
            ragdoll_id: Some(ragdoll.instance_id()),
            ..SkitterHit::at(end, hit.normal.engine(), direction)
        })
    }

    fn is_shooters(&self, node: &Gd<Node>) -> bool {
        self.shooter.as_ref().is_some_and(|it| it == node || it.is_ancestor_of(node))
    }

    /// Those that can be hit.
    fn ragdolls(&self) -> Vec<Gd<SkitterRagdoll>> {
        let tree =
            Engine::singleton().get_main_loop().and_then(|it| it.try_cast::<SceneTree>().ok());
        let nodes = tree.map(|tree| tree.get_nodes_in_group(HITTABLE_GROUP)).unwrap_or_default();
        let others = nodes.iter_shared().filter(|node| !self.is_shooters(node));
        let is_present = |ragdoll: &Gd<SkitterRagdoll>| {
            ragdoll.is_active()
                && ragdoll.is_visible_in_tree()
                && ragdoll.get_world_3d().as_ref() == Some(&self.world)
        };
        others.filter_map(|node| node.try_cast().ok()).filter(is_present).collect()
    }

    /// The first physics body on the way to `end` that stops a shot.
    fn wall_before(
        &self,
        end: Vector3,
        mask: u32,
        ragdolls: &mut [Gd<SkitterRagdoll>],
    ) -> Option<SkitterHit> {
        if end == self.from {
            return None;
        }
        let mut space = self.world.get_direct_space_state()?;
        let mut ray = PhysicsRayQueryParameters3D::create(self.from, end)?;
        ray.set_collision_mask(mask);
        let mut passed = Array::<Rid>::new();
        for _ in 0..MAX_PASSED {
            let hit = space.intersect_ray(&ray);
            let position = hit.get("position")?.try_to().ok()?;
            let collider = hit.get("collider").and_then(|it| it.try_to::<Gd<Object>>().ok());
            let node = collider.clone().and_then(|it| it.try_cast::<Node>().ok());
            let is_passed = node.is_some_and(|node| {
                self.is_shooters(&node)
                    || ragdolls.iter_mut().any(|it| it.bind_mut().stands_in_for(&node))
            });
            if !is_passed {
                let wall =
                    SkitterHit::at(position, hit.get("normal")?.try_to().ok()?, Vector3::ZERO);
                return Some(SkitterHit {
                    collider_id: collider.map(|it| it.instance_id()),
                    ..wall
                });
            }
            passed.push(hit.get("rid")?.try_to::<Rid>().ok()?);
            ray.set_exclude(&passed);
        }
        None
    }
}
