//! Finds creatures by ray and by sphere. Each is the box around its body, as of the last tick.

use super::Swarm;
use super::member::Figure;
use glam::Vec3;

/// Where a ray met a creature, in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CreatureHit {
    /// The creature.
    pub id: u32,
    /// The point on its box, or the ray's start if that is inside.
    pub point: Vec3,
    /// The unit normal there.
    pub normal: Vec3,
}

impl Swarm {
    /// The first creature that a segment meets before the ground. `margin` widens each box.
    pub fn cast_ray(&self, from: Vec3, to: Vec3, margin: f32) -> Option<CreatureHit> {
        let to = self
            .ground
            .cast(from, to, self.breed.build.crawl.collision_mask)
            .map_or(to, |hit| hit.point);
        let (direction, mut length) = (to - from).normalize_and_length();
        let mut found = None;
        let whole = length;
        let is_near = |middle: Vec3, half_size: Vec3, size: f32| {
            let nearest = from + direction * (middle - from).dot(direction).max(0.0).min(whole);
            nearest.distance(middle) <= half_size.length() + self.body_radius(size) + 2.0 * margin
        };
        for index in self.regions.select(self.len(), is_near) {
            let (figure, id) = (&self.now.figures[index], self.ids[index]);
            let offset = figure.position - from;
            let nearest = direction * offset.dot(direction).max(0.0).min(length);
            if offset.distance_squared(nearest)
                > (self.body_radius(figure.size) + 2.0 * margin).powi(2)
            {
                continue;
            }
            let (start, half_size) = self.in_box(figure, from);
            let heading = figure.rotation.conjugate() * direction;
            let faces = (half_size + margin).copysign(heading);
            let (enter, leave) = ((-faces - start) / heading, (faces - start) / heading);
            let distance = enter.max_element().max(0.0);
            if distance <= leave.min_element().min(length) && self.creatures[index].death.is_none()
            {
                let normal =
                    figure.rotation * (Vec3::AXES[enter.max_position()] * -heading.signum());
                found = Some(CreatureHit { id, point: from + direction * distance, normal });
                length = distance;
            }
        }
        found
    }

    /// The creatures that a sphere touches, whatever lies between.
    pub fn within(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = u32> {
        let touches = move |figure: &Figure| {
            figure.position.distance_squared(centre)
                <= (self.body_radius(figure.size) + radius).powi(2)
                && {
                    let (point, half_size) = self.in_box(figure, centre);
                    (point.abs() - half_size).max(Vec3::ZERO).length() <= radius
                }
        };
        let is_near = move |middle: Vec3, half_size: Vec3, size: f32| {
            ((centre - middle).abs() - half_size).max(Vec3::ZERO).length()
                <= self.body_radius(size) + radius
        };
        let near = self.regions.select(self.len(), is_near);
        near.filter(move |&it| touches(&self.now.figures[it]) && self.creatures[it].death.is_none())
            .map(|it| self.ids[it])
    }

    fn body_radius(&self, size: f32) -> f32 {
        (self.breed.body.0.abs() + self.breed.body.1).length() * size
    }

    /// A point in the axes of a creature's box, from its centre, and half the box's size.
    fn in_box(&self, figure: &Figure, point: Vec3) -> (Vec3, Vec3) {
        let (centre, half_size) = self.breed.body;
        let local = figure.rotation.conjugate() * (point - figure.position);
        (local - centre * figure.size, half_size * figure.size)
    }
}
