//! Finds creatures by ray and by sphere. Each is the box around its body, as of the last tick.

use super::Swarm;
use super::published::BodyPlacement;
use super::regions::Region;
use glam::Vec3;

/// Where a ray met a creature, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CreatureHit {
    /// The creature.
    pub id: u32,
    /// The point on its box, or the ray's start if that is inside.
    pub point: Vec3,
    /// The unit normal there.
    pub normal: Vec3,
}

impl Swarm {
    /// The first creature that a segment meets before the ground or a door. `margin` widens each box.
    pub fn cast_ray(&self, from: Vec3, to: Vec3, margin: f32) -> Option<CreatureHit> {
        let mask = self.build.creature.crawl.collision_mask;
        let to = self.ground.cast(from, to, mask).map_or(to, |hit| hit.point);
        let to = self.movers.cast_at_fixtures(from, to, mask).map_or(to, |hit| hit.point);
        let (direction, full_length) = (to - from).normalize_and_length();
        let is_near = |region: &Region| {
            let along = (region.centre - from).dot(direction).max(0.0).min(full_length);
            let reach =
                region.half_size.length() + self.body_radius(region.largest_size) + 2.0 * margin;
            (from + direction * along).distance(region.centre) <= reach
        };
        let mut length = full_length;
        let mut found = None;
        for index in self.regions.select(self.len(), is_near) {
            // The sphere round the box rules out most creatures cheaply.
            let body = &self.current.bodies[index];
            let offset = body.position - from;
            let nearest = direction * offset.dot(direction).max(0.0).min(length);
            let radius = self.body_radius(body.size) + 2.0 * margin;
            if offset.distance_squared(nearest) > radius.powi(2) {
                continue;
            }
            // This is the slab test, in the box's axes.
            let (start, half_size) = self.in_box(body, from);
            let heading = body.rotation.conjugate() * direction;
            let far_faces = (half_size + margin).copysign(heading);
            let enter = (-far_faces - start) / heading;
            let leave = (far_faces - start) / heading;
            let distance = enter.max_element().max(0.0);
            if distance <= leave.min_element().min(length) && self.members[index].death.is_none() {
                let local_normal = Vec3::AXES[enter.max_position()] * -heading.signum();
                found = Some(CreatureHit {
                    id: self.ids[index],
                    point: from + direction * distance,
                    normal: body.rotation * local_normal,
                });
                length = distance;
            }
        }
        found
    }

    /// The creatures that a sphere touches, whatever lies between.
    pub fn within(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = u32> {
        let is_near = move |region: &Region| {
            distance_to_box(centre - region.centre, region.half_size)
                <= self.body_radius(region.largest_size) + radius
        };
        let is_touched = move |&index: &usize| {
            self.touches_sphere(&self.current.bodies[index], centre, radius)
                && self.members[index].death.is_none()
        };
        self.regions.select(self.len(), is_near).filter(is_touched).map(|index| self.ids[index])
    }

    #[inline]
    fn touches_sphere(&self, body: &BodyPlacement, centre: Vec3, radius: f32) -> bool {
        let reach = self.body_radius(body.size) + radius;
        if body.position.distance_squared(centre) > reach.powi(2) {
            return false;
        }
        let (offset, half_size) = self.in_box(body, centre);
        distance_to_box(offset, half_size) <= radius
    }

    /// The radius of the sphere about a creature's position that holds its box.
    fn body_radius(&self, size: f32) -> f32 {
        let body_box = self.build.body_box;
        (body_box.centre.abs() + body_box.half_size).length() * size
    }

    /// A point in the axes of a creature's box, from its centre, and half the box's size.
    fn in_box(&self, body: &BodyPlacement, point: Vec3) -> (Vec3, Vec3) {
        let body_box = self.build.body_box;
        let local = body.transform().local_point(point);
        (local - body_box.centre * body.size, body_box.half_size * body.size)
    }
}

/// The distance to a box from the point at `offset` from its centre. It is 0 inside.
#[inline]
fn distance_to_box(offset: Vec3, half_size: Vec3) -> f32 {
    (offset.abs() - half_size).max(Vec3::ZERO).length()
}
