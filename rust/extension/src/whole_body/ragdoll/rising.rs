//! Finds where a fallen creature gets up, and puts its root there. All is in world space.
//!
//! A corpse fits where a standing creature does not, as under a table. So places are tried on rings
//! round its hips, the nearest first, until one is in sight and has room for its collider.

use super::level_query::{FloorHit, LevelQuery};
use crate::bridge::convert::{Placement, ToEngine, ToGlam, affine_of};
use crate::bridge::shapes::shapes_of;
use crate::creature::SurfaceCrawler3D;
use crate::whole_body::skeleton_space::SkeletonSpace;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::{BoxShape3D, CharacterBody3D, PhysicsBody3D, RigidBody3D, Shape3D};
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::math::bounds_of;
use skitter_motion::rig::Articulation;
use skitter_motion::rig::articulation::Role;
use skitter_motion::solve::whole::Lying;
use std::f32::consts::TAU;

/// Lengths are in leg lengths.
struct Tuning {
    /// It is on the ground if its hips are at most this much higher over that than when it stands.
    airborne_height: f32,
    /// Room is looked for on this many rings round the hips.
    ring_count: u32,
    /// The distance between those rings.
    ring_spacing: f32,
    /// How many places are tried on each.
    places_per_ring: u32,
    /// How far a collider is lifted so that it does not touch flat ground.
    flat_lift: f32,
    /// How far it is lifted next, to clear a slope.
    slope_lift: f32,
    /// How far it is lifted last, to clear a stair.
    stair_lift: f32,
    /// The line to another place must be clear at this height over the floor.
    sight_height: f32,
    /// That place may be this much lower.
    max_drop: f32,
    /// The cosine between its ground's normal and up must be more than this.
    min_slope_cosine: f32,
}

const TUNING: Tuning = Tuning {
    airborne_height: 0.3,
    ring_count: 16,
    ring_spacing: 0.2,
    places_per_ring: 12,
    flat_lift: 0.01,
    slope_lift: 0.1,
    stair_lift: 0.25,
    sight_height: 0.4,
    max_drop: 0.8,
    min_slope_cosine: 0.5,
};

/// Metres. Physics lets any body sink about this far into the ground, which buries a small creature's hips.
const MAX_SINKING: f32 = 0.05;

/// A creature that lies somewhere, or is still falling.
pub(super) struct FallenBody<'a> {
    pub root: &'a Gd<Node3D>,
    pub body: &'a Articulation,
    /// The skeleton, which has stayed with the root.
    pub space: SkeletonSpace,
    /// The first link's bone.
    pub pelvis: Transform,
    /// That of its centre of mass, in m/s.
    pub velocity: Vec3,
    /// Against gravity.
    pub up: Vec3,
}

/// Where it is to stand.
pub(super) struct StandingPlace {
    /// What takes the root there.
    movement: Transform,
    velocity: Vec3,
    is_airborne: bool,
}

/// A shape that must be clear for it to stand, as it is placed before the root moves.
struct RequiredSpace {
    shape: Gd<Shape3D>,
    transform: Affine3A,
}

impl FallenBody<'_> {
    /// A leg's length, in metres.
    fn size(&self) -> f32 {
        self.body.size * self.space.scale
    }

    /// The middle of the hips, as it lies.
    fn hips(&self) -> Vec3 {
        let rest = self.body.links[0].rest;
        self.pelvis.point(rest.local_point(self.body.pivot) * self.space.scale)
    }

    /// The creature's place on the ground as its root is now, with +Y up and −Z forward.
    fn standing(&self) -> Transform {
        let standing = self.space.world_pose(self.body.stance);
        // A crawler's origin is on the ground, however high its model is held over that.
        match self.root.clone().try_cast::<SurfaceCrawler3D>() {
            Ok(crawler) => Transform { position: crawler.get_global_position().glam(), ..standing },
            Err(_) => standing,
        }
    }

    /// The hips of the standing creature, from its place on the ground.
    fn standing_hips(&self) -> Vec3 {
        self.standing().local_point(self.space.pose.point(self.body.pivot * self.space.scale))
    }

    /// The ground under the hips, unless they are in the air.
    pub fn floor(&self, level: &mut LevelQuery) -> Option<FloorHit> {
        let depth = self.standing_hips().y.max(0.0) + TUNING.airborne_height * self.size();
        let below = level.cast(self.hips(), self.hips() - self.up * depth);
        below.or_else(|| level.cast(self.hips() + self.up * MAX_SINKING, self.hips()))
    }

    /// The nearest place with room to stand that can be reached from where it lies. `None` if there
    /// is none, so that the root had better stay where it last stood.
    pub fn find_place(
        &self,
        floor: Option<&FloorHit>,
        level: &mut LevelQuery,
    ) -> Option<StandingPlace> {
        let from_rest = self.pelvis.rotation * self.body.links[0].rest.rotation.conjugate();
        let heading = Lying::of(self.body, from_rest, self.up).heading;
        let hips = self.standing_hips();
        let standing = self.standing();
        let place_over = |ground: Vec3| {
            let position = ground - heading * hips.with_y(0.0);
            let movement = Transform { rotation: heading, position }.since(&standing);
            StandingPlace { movement, velocity: self.velocity, is_airborne: floor.is_none() }
        };
        let start = floor.map_or(self.hips() - self.up * hips.y, |floor| floor.point);
        let body = self.root.clone().try_cast::<PhysicsBody3D>().ok();
        let colliders = body.as_ref().map(colliders_of).unwrap_or_default();
        let has_collider = !colliders.is_empty();
        let required =
            if has_collider { colliders } else { self.trunk_box().into_iter().collect() };
        if let Some(body) = body.filter(|_| has_collider) {
            level.mask = body.get_collision_mask();
        }
        for offset in self.offsets(heading) {
            let Some(ground) = self.ground_beside(start, offset, floor.is_some(), level) else {
                continue;
            };
            let mut has_room = |height: f32| {
                let lifted =
                    affine_of(&place_over(ground + self.up * (height * self.size())).movement);
                required.iter().all(|it| level.is_clear(&it.shape, lifted * it.transform))
            };
            let lifts = [TUNING.flat_lift, TUNING.slope_lift, TUNING.stair_lift];
            let Some(mut lift) = lifts.into_iter().find(|&height| has_room(height)) else {
                continue;
            };
            // Anything but a collider stands on its legs.
            if !has_collider || lift == TUNING.flat_lift {
                return Some(place_over(ground));
            }
            // Gravity would bring the root down by any excess, and the lying body with it.
            let mut too_low = TUNING.flat_lift;
            while lift - too_low > TUNING.flat_lift {
                let middle = too_low.midpoint(lift);
                if has_room(middle) { lift = middle } else { too_low = middle }
            }
            return Some(place_over(ground + self.up * (lift * self.size())));
        }
        (!has_collider).then(|| place_over(start))
    }

    /// The offsets along the ground to try, the nearest first.
    fn offsets(&self, heading: Quat) -> impl Iterator<Item = Vec3> {
        let gap = TUNING.ring_spacing * self.size();
        let offsets = (0..TUNING.ring_count * TUNING.places_per_ring).map(move |index| {
            let ring = 1 + index / TUNING.places_per_ring;
            let place = index % TUNING.places_per_ring;
            let angle = TAU * place as f32 / TUNING.places_per_ring as f32;
            heading * Vec3::NEG_Z.rotate_y(angle) * (gap * ring as f32)
        });
        [Vec3::ZERO].into_iter().chain(offsets)
    }

    /// The place at `offset` from `start`, if no wall or drop lies between.
    fn ground_beside(
        &self,
        start: Vec3,
        offset: Vec3,
        is_on_ground: bool,
        level: &mut LevelQuery,
    ) -> Option<Vec3> {
        if offset == Vec3::ZERO {
            return Some(start);
        }
        let eye = if is_on_ground {
            start + self.up * (TUNING.sight_height * self.size())
        } else {
            self.hips()
        };
        if level.cast(self.hips(), eye).or_else(|| level.cast(eye, eye + offset)).is_some() {
            return None;
        }
        if !is_on_ground {
            return Some(start + offset);
        }
        let below =
            level.cast(eye + offset, start + offset - self.up * (TUNING.max_drop * self.size()))?;
        (below.normal.dot(self.up) > TUNING.min_slope_cosine).then_some(below.point)
    }

    /// The box round its trunk and its head as it stands. What climbs or slithers finds its own room.
    fn trunk_box(&self) -> Option<RequiredSpace> {
        if self.body.is_sprawling || self.body.legs().next().is_none() {
            return None;
        }
        let stance = self.body.stance;
        let links = self.body.links.iter();
        let links = links.filter(|link| matches!(link.role, Role::Trunk | Role::Neck | Role::Head));
        let [low, high] = bounds_of(links.flat_map(|link| {
            let centre = stance.local_point(link.shape.frame.position);
            let half = Vec3::from(Vec3::AXES.map(|axis| link.shape.extent(stance.rotation * axis)));
            [centre - half, centre + half]
        }))?;
        let mut shape = BoxShape3D::new_gd();
        shape.set_size(((high - low) * self.space.scale).engine());
        let centre = Transform { position: stance.point(low.midpoint(high)), ..stance };
        Some(RequiredSpace {
            shape: shape.upcast(),
            transform: affine_of(&self.space.world_pose(centre)),
        })
    }
}

/// A body's enabled shapes. A game may have disabled all of them while the creature is down, and then
/// they all count.
fn colliders_of(body: &Gd<PhysicsBody3D>) -> Vec<RequiredSpace> {
    let shapes = shapes_of(body);
    let frame = body.get_global_transform().glam();
    let are_all_disabled = shapes.iter().all(|shape| shape.is_disabled);
    let solid = shapes
        .into_iter()
        .filter(|shape| (are_all_disabled || !shape.is_disabled) && !shape.corners().is_empty());
    solid.map(|it| RequiredSpace { shape: it.shape, transform: frame * it.transform }).collect()
}

impl StandingPlace {
    /// Moves the root there, and gives it the velocity that the body had.
    pub fn put(&self, mut root: Gd<Node3D>) {
        let Some(placed) = Placement::of(root.get_global_transform()) else { return };
        if !(self.movement.is_finite() && self.velocity.is_finite()) {
            return;
        }
        let moved = Placement { pose: self.movement * placed.pose, ..placed }.affine().engine();
        if let Ok(mut crawler) = root.clone().try_cast::<SurfaceCrawler3D>() {
            let mut crawler = crawler.bind_mut();
            crawler.teleport(moved);
            if self.is_airborne {
                crawler.throw(self.velocity);
            }
            return;
        }
        root.set_global_transform(moved);
        root.reset_physics_interpolation();
        match_class! { root,
            mut body @ CharacterBody3D => body.set_velocity(self.velocity.engine()),
            mut body @ RigidBody3D => body.set_linear_velocity(self.velocity.engine()),
            _ => {}
        }
    }
}
