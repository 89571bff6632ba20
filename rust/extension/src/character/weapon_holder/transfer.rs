//! Takes a weapon from the world into a holder, and lets one fall back.
//!
//! Moving a node in the tree runs the game's scripts, so the holder is borrowed only between those steps.

use super::SkitterWeaponHolder;
use super::carried::Carried;
use crate::bridge::convert::{ToEngine, ToGlam, invert};
use crate::bridge::node_ref::{children_of, descendants_of, parent_of, world_transform};
use crate::bridge::report;
use crate::bridge::ticking::Emission;
use crate::character::binding::skeleton_of;
use crate::character::owner::character_of;
use glam::Vec3;
use godot::classes::{CollisionShape3D, ConvexPolygonShape3D, PhysicsBody3D, RigidBody3D};
use godot::prelude::*;
use skitter_motion::base::math::bounds_of;

/// The key of the metadata that marks a body as made for a dropped weapon.
const DROPPED_KEY: &str = "skitter_dropped_weapon";
/// A dropped weapon's mass for its length, in kg/m.
const MASS_PER_METRE: f32 = 4.0;
/// A weapon that seems faster than this, in m/s, has been teleported.
const MAX_SPEED: f32 = 30.0;
/// It rolls about its barrel at this rate as it falls, in rad/s, and so lands on its side.
const ROLL_RATE: f32 = 2.5;
/// Half the side of the cube that a weapon with no mesh falls as, in metres.
const BARE_RADIUS: f32 = 0.05;

pub(super) fn equip(mut this: Gd<SkitterWeaponHolder>, weapon: Option<Gd<Node3D>>) {
    let mut holder = this.clone().upcast::<Node3D>();
    let is_usable = |weapon: &Gd<Node3D>| {
        *weapon != holder && !weapon.is_ancestor_of(&holder) && !weapon.is_queued_for_deletion()
    };
    let Some(mut weapon) = weapon.and_then(unwrapped).filter(is_usable) else {
        let problem = "`equip` was given null, a node that is being freed, or the character itself, and did nothing. Pass a gun's Node3D.";
        return report::log(&holder.upcast(), problem);
    };
    let previous = this.bind().get_weapon().filter(|previous| *previous != weapon);
    let old_parent = parent_of::<Node>(&weapon);
    let is_new = old_parent != Some(holder.clone().upcast());
    let was_seen = is_new && weapon.is_inside_tree();
    if is_new {
        move_under(&mut weapon, &mut holder.clone().upcast());
        if let Some(mut body) = old_parent.filter(|parent| parent.has_meta(DROPPED_KEY)) {
            body.queue_free();
        }
    }
    // The weapon's own script may have freed or moved it meanwhile.
    if !(weapon.is_instance_valid() && this.is_instance_valid() && holder.is_ancestor_of(&weapon)) {
        return;
    }
    holder.move_child(&weapon, 0);
    if let Some(owner) = holder.get_owner() {
        save_with(&weapon, &owner);
    }
    this.bind_mut().take_up(&weapon, was_seen);
    let previous = previous.filter(Gd::is_instance_valid);
    let arguments = vec![weapon.to_variant(), previous.to_variant()];
    Emission::emit_all(vec![Emission("weapon_equipped".into(), arguments)], holder.upcast());
}

pub(super) fn drop_weapon(mut this: Gd<SkitterWeaponHolder>) -> Option<Gd<RigidBody3D>> {
    let character = character_of(&skeleton_of(&this.clone().upcast::<Node>())?);
    let mut level = character.get_parent()?;
    let (mut carried, velocity) = this.bind_mut().let_go()?;
    let mut weapon = carried.node.clone();
    let barrel = carried.markers.muzzle_node().map(|it| it.get_global_transform().glam().z_axis);
    let tumble = Vec3::from(barrel.unwrap_or_default()).normalize_or_zero() * ROLL_RATE;
    let mut body = match weapon.clone().try_cast::<RigidBody3D>() {
        Ok(mut own) => {
            move_under(&mut weapon, &mut level);
            own.set_freeze_enabled(false);
            own
        }
        Err(_) => {
            carried.muted_bodies.keep_muted();
            let body = body_for(&carried);
            move_under(&mut body.clone().upcast(), &mut level);
            move_under(&mut weapon, &mut body.clone().upcast());
            body
        }
    };
    drop(carried);
    if !(weapon.is_instance_valid() && body.is_instance_valid() && this.is_instance_valid()) {
        return None;
    }
    // It starts inside the character's colliders, which would throw it out.
    let own_bodies = descendants_of::<PhysicsBody3D>(&character);
    for other in own_bodies.into_iter().chain(character.try_cast().ok()) {
        body.add_collision_exception_with(&other);
    }
    body.set_linear_velocity(velocity.engine());
    body.set_angular_velocity(tumble.engine());
    body.reset_physics_interpolation();
    let arguments = vec![weapon.to_variant(), body.to_variant()];
    Emission::emit_all(vec![Emission("weapon_dropped".into(), arguments)], this.upcast());
    Some(body).filter(Gd::is_instance_valid)
}

impl SkitterWeaponHolder {
    /// `weapon` has just become the first child. If it `was_seen` in the world, it glides from there.
    fn take_up(&mut self, weapon: &Gd<Node3D>, was_seen: bool) {
        self.holstered = false;
        // Whatever is wrong with the skeleton is reported by the next update.
        if was_seen && self.base().is_inside_tree() && self.refresh().is_ok() {
            let holder = self.base().get_transform().glam();
            if let Some(carried) = self.carried.iter_mut().find(|it| it.node == *weapon) {
                carried.start_from_here(&holder);
            }
        }
    }

    /// Gives up the weapon in the hand, or else the one in use, with its velocity.
    fn let_go(&mut self) -> Option<(Carried, Vec3)> {
        self.refresh().ok()?;
        let in_hand = self.carried.iter().position(|it| Some(it.id()) == self.changeover.in_hand());
        let index = in_hand.or((!self.carried.is_empty()).then_some(0))?;
        let carried = self.carried.remove(index);
        self.changeover.set_in_hand(None);
        // In a swap the hand goes on to the next weapon. Otherwise it stays empty.
        self.holstered |= index == 0 && !self.carried.is_empty();
        let velocity = Some(self.hands.velocity).filter(|it| it.length() < MAX_SPEED);
        Some((carried, velocity.unwrap_or_default()))
    }
}

/// The weapon inside a body that was made for it, or else the node itself.
fn unwrapped(node: Gd<Node3D>) -> Option<Gd<Node3D>> {
    if !node.has_meta(DROPPED_KEY) {
        return Some(node);
    }
    children_of::<Node3D>(&node).into_iter().find(|child| !child.is_class("CollisionShape3D"))
}

/// Keeps its place and its size in the world, outside the tree too.
fn move_under(node: &mut Gd<Node3D>, parent: &mut Gd<Node>) {
    let global = world_transform(node).glam();
    if let Some(mut old) = node.get_parent() {
        old.remove_child(&*node);
    }
    if !(node.is_instance_valid() && parent.is_instance_valid()) || node.get_parent().is_some() {
        return;
    }
    let space = parent.clone().try_cast().map_or(Transform3D::IDENTITY, |it| world_transform(&it));
    let local = invert(&space.glam()).unwrap_or_default() * global;
    node.set_as_top_level(false);
    node.set_transform(local.engine());
    parent.add_child_ex(&*node).force_readable_name(true).done();
}

/// Has a weapon saved in `owner`'s scene. One that is an instance keeps its own nodes.
fn save_with(weapon: &Gd<Node3D>, owner: &Gd<Node>) {
    let root = weapon.clone().upcast::<Node>();
    let is_instance = !weapon.get_scene_file_path().is_empty();
    for mut node in std::iter::once(root.clone()).chain(descendants_of::<Node>(weapon)) {
        let is_hidden = node.get_parent().is_some_and(|it| !it.get_children().contains(&node));
        if !is_hidden && node.get_owner().is_none_or(|own| own == root && !is_instance) {
            node.set_owner(owner);
        }
    }
}

/// A body at the weapon's middle, with its convex hull as a shape.
fn body_for(carried: &Carried) -> Gd<RigidBody3D> {
    let to_world = carried.node.get_global_transform().glam();
    let hull = carried.gun.as_ref().as_ref().map_or(&[][..], |gun| gun.hull());
    let mut points: Vec<Vec3> =
        hull.iter().map(|&point| to_world.transform_point3(point / carried.stretch)).collect();
    if points.is_empty() {
        let corner =
            |index: u8| Vec3::from([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
        points.extend((0..8).map(|it| Vec3::from(to_world.translation) + corner(it) * BARE_RADIUS));
    }
    let [low, high] = bounds_of(points.iter().copied()).unwrap_or_default();
    let centre = low.midpoint(high);

    let mut shape = ConvexPolygonShape3D::new_gd();
    shape.set_points(&points.iter().map(|&point| (point - centre).engine()).collect());
    let mut collision = CollisionShape3D::new_alloc();
    collision.set_shape(&shape);
    let mut body = RigidBody3D::new_alloc();
    body.set_name(&format!("Dropped{}", carried.node.get_name()));
    body.set_meta(DROPPED_KEY, &true.to_variant());
    body.set_mass((MASS_PER_METRE * low.distance(high)).max(BARE_RADIUS));
    body.set_use_continuous_collision_detection(true);
    body.set_position(centre.engine());
    body.add_child(&collision);
    body
}
