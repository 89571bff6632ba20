//! The hull on its springs: what the tracks feel of the ground, and landing on it.

use super::{Vehicle, VehicleEvent, VehicleSettings, exact};
use crate::base::math::turn_between;
use crate::tracks::profile::{Profile, Scan};
use crate::tracks::suspension::{Layout, SPRINGS, SPRINGS_PER_TRACK, Squeezes};
use crate::world::Tracked;
use crate::{Hit, World};
use glam::{Affine3A, DVec3, Vec2, Vec3};

/// The slope of the run of track that leads up from the ground at each end.
const APPROACH: f32 = 0.7;
/// Radians from upright. It never rolls over.
const MOST_TILT: f32 = 1.3;

impl Vehicle {
    /// Returns whether the tracks touch the ground.
    pub(super) fn ride_springs(
        &mut self,
        layout: &Layout,
        settings: &VehicleSettings,
        delta: f32,
        world: &mut impl World,
        on_event: &mut impl FnMut(VehicleEvent),
    ) -> bool {
        let sinking = -self.velocity().dot(self.chassis().up()) * delta;
        let (squeezes, ground) = self.feel(layout, settings, sinking, world);
        let mut moved = Vec3::ZERO;
        if !self.is_airborne {
            let speed = self.track_speeds().abs().max_element() + self.drift.length();
            let gravity = (-settings.gravity.dot(settings.up)).max(0.0);
            moved = self.suspension.swing(layout, &squeezes, gravity, speed, delta);
        }
        // A hull that is already on its way up is not caught again.
        let ground =
            ground.filter(|ground| !self.is_airborne || self.drift.dot(ground.normal) < 0.0);
        if let Some(ground) = ground {
            self.land(ground, on_event);
            if ground.surface != self.ground.surface {
                self.ground = Tracked::new(ground.surface, world);
            }
        }
        let moved = self.suspension.bottom_out(layout, &squeezes, moved);
        self.position += self.rotation * DVec3::Y * f64::from(moved.x);
        self.rotation *= exact(Vec3::new(moved.y, 0.0, moved.z));
        let up = self.chassis().up();
        if up.dot(settings.up) < MOST_TILT.cos() {
            let upright = turn_between(up, settings.up);
            self.rotation = exact(upright - upright.clamp_length_max(MOST_TILT)) * self.rotation;
            self.suspension.velocity *= Vec3::X;
        }
        ground.is_some()
    }

    /// The springs' squeezes, and the ground that they touch, with its mean normal.
    fn feel(
        &mut self,
        layout: &Layout,
        settings: &VehicleSettings,
        sinking: f32,
        world: &mut impl World,
    ) -> (Squeezes, Option<Hit>) {
        let chassis = self.chassis();
        let to_world = Affine3A::from_rotation_translation(chassis.rotation, chassis.position);
        let to_local = to_world.inverse();
        let (travel, step) = (settings.suspension_travel, 1.02 * settings.max_step_height);
        let nose = settings.track_length / 2.0 + step.max(travel) / APPROACH;
        let mut starts = [Vec2::new(-nose, step); SPRINGS_PER_TRACK + 2];
        starts[SPRINGS_PER_TRACK + 1].x = nose;
        for spring in 0..SPRINGS_PER_TRACK {
            starts[spring + 1] =
                Vec2::new(layout.z(spring), step.max(travel) + travel + sinking.max(0.0));
        }
        let (mut squeezes, mut profile) = ([None; SPRINGS], Profile::default());
        let (mut normals, mut firmest) = (Vec3::ZERO, None::<(f32, Hit)>);
        for ((squeezes, side), lookout) in
            squeezes.chunks_mut(SPRINGS_PER_TRACK).zip([-0.5, 0.5]).zip(&mut self.lookouts)
        {
            let (x, bottom) = (side * settings.drive.track_gauge, -2.0 * travel);
            let scan = Scan {
                to_world: &to_world,
                to_local: &to_local,
                x,
                bottom,
                mask: settings.collision_mask,
            };
            profile.survey(&scan, &starts, lookout, world);
            for (spring, squeeze) in squeezes.iter_mut().enumerate() {
                *squeeze = profile.draped(layout.z(spring), APPROACH);
                let near = [spring + 1, spring, spring + 2]
                    .into_iter()
                    .find_map(|ray| profile.samples[ray]);
                if let Some(near) = near.filter(|_| layout.touches(*squeeze)) {
                    normals += near.hit.normal;
                    let rank = -layout.z(spring).abs();
                    firmest = firmest.filter(|best| best.0 >= rank).or(Some((rank, near.hit)));
                }
            }
        }
        (squeezes, firmest.map(|(_, hit)| Hit { normal: normals.normalize_or(hit.normal), ..hit }))
    }

    pub(super) fn land(&mut self, on: Hit, on_event: &mut impl FnMut(VehicleEvent)) {
        self.ground_normal = on.normal;
        if std::mem::take(&mut self.is_airborne) {
            on_event(VehicleEvent::Landed { on, speed: (-self.drift.dot(on.normal)).max(0.0) });
            let rotation = self.rotation.as_quat();
            let local = rotation.conjugate() * self.drift;
            self.suspension.velocity.x = local.y;
            let skid = Vec3::new(local.x, 0.0, local.z + self.drivetrain.speed_at(0.0) as f32);
            (self.drift, self.has_just_landed) = (rotation * skid, true);
        }
    }
}
