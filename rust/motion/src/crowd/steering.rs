//! Chooses each creature's drive.
//!
//! With a map, a creature follows the flow field to the nearest target. Without one, or close to
//! the target, it steers straight as a single walker does. Its neighbours then deflect it. Targets
//! and flows are in world space, and the drive is in the creature's axes, at size 1.

use super::context::TickContext;
use super::crowding::Pressure;
use super::member::{Member, SwarmEvent};
use super::targets::FlowSample;
use crate::base::math::{ramp, transport};
use crate::locomote::crawl::Drive;
use crate::locomote::route::go;
use crate::locomote::steer::Steering;
use glam::Vec3;

struct Tuning {
    /// A creature samples the field again after travelling this many of its cells.
    sample_spacing: f32,
    /// The most seconds between its samples.
    max_sample_interval: f32,
    /// Within this many of the map's radii, it makes straight for the target.
    direct_range: f32,
    /// Seconds before its target in which it slows down.
    braking_time: f32,
    /// It has arrived within this many leg lengths of where it stops.
    arrival_distance: f32,
    /// It has left again beyond this many.
    departure_distance: f32,
}

const TUNING: Tuning = Tuning {
    sample_spacing: 0.6,
    max_sample_interval: 0.25,
    direct_range: 1.5,
    braking_time: 0.3,
    arrival_distance: 0.5,
    departure_distance: 1.5,
};

/// How a creature gets to or away from its target.
enum Course {
    /// It follows the flow field with this drive.
    FollowField(Drive),
    /// It steers without the field. Any target is in world space.
    Direct(Steering),
}

impl Member {
    /// Sets the drive of a living creature for this tick.
    #[inline]
    pub(super) fn steer(&mut self, pressure: &Pressure, tick: &TickContext) {
        if let Some(drive) = self.drive_override {
            self.locomotion.crawler.drive(drive);
            return;
        }
        let drive = match self.choose_course(tick) {
            Course::FollowField(drive) => drive,
            Course::Direct(steering) => self.steer_directly(steering, tick),
        };
        let crawler = &mut self.locomotion.crawler;
        let drive = pressure.deflect(drive, &tick.settings.wander, || crawler.is_cornering());
        crawler.drive(drive);
    }

    /// The drive that its wanderer chooses. `steering` is in world space.
    #[inline]
    fn steer_directly(&mut self, steering: Steering, tick: &TickContext) -> Drive {
        let scale = self.size.recip();
        let to_own_space =
            |point: Vec3| self.ride_transform.map_or(point, |ride| ride.local_point(point)) * scale;
        let steering = match steering {
            Steering::Seek(target, near) => Steering::Seek(to_own_space(target), near * scale),
            Steering::Flee(target, far) => Steering::Flee(to_own_space(target), far * scale),
            Steering::Roam => Steering::Roam,
        };
        let Some(wander) = &mut self.locomotion.wander else { return Drive::default() };
        wander.steer(&self.locomotion.crawler, steering, &tick.settings.wander, tick.delta)
    }

    /// Also reports an arrival, and makes the leaps and climbs that the field calls for.
    #[inline]
    fn choose_course(&mut self, tick: &TickContext) -> Course {
        let (default_target, stop_distance, flees) = match tick.settings.steering {
            Steering::Seek(target, near) => (target, near, false),
            Steering::Flee(target, far) => (target, far, true),
            Steering::Roam => return Course::Direct(Steering::Roam),
        };
        let root = self.root();
        let target = tick.targets.nearest(root.position).unwrap_or(default_target);
        let settings = &tick.settings.wander;
        let speed = settings.speed * self.size;

        self.update_sample(root.position, speed, tick);
        let direct_range = tick.targets.map.map_or(0.0, |map| TUNING.direct_range * map.radius);
        let sample = self.pursuit.sample.filter(|sample| sample.flow.cost > direct_range);
        let distance = match sample {
            Some(sample) => sample.flow.cost + tick.targets.distance_beyond_map,
            None => target.distance(root.position),
        };
        let remaining = distance - stop_distance;
        self.update_arrival(remaining, flees, tick);

        let Some(FlowSample { flow, normal }) = sample else {
            return Course::Direct(if flees {
                Steering::Flee(target, stop_distance)
            } else {
                Steering::Seek(target, stop_distance)
            });
        };
        let into_own_axes = root.rotation.conjugate();
        let direction = into_own_axes * transport(flow.way, normal, root.up());
        if flees {
            return if remaining < 0.0 {
                Course::FollowField(go(-direction, 1.0, settings))
            } else {
                Course::Direct(Steering::Roam)
            };
        }
        let crawler = &mut self.locomotion.crawler;
        if let Some(leap) = flow.leap {
            let own_velocity = crawler.pose().rotation.conjugate() * crawler.velocity();
            crawler.jump(into_own_axes * leap / self.size - own_velocity);
        }
        crawler.climbs = flow.climbs;
        let pace = ramp(0.0, TUNING.braking_time * speed + 1e-6, remaining);
        Course::FollowField(go(direction, pace, settings))
    }

    /// Samples the field if that is due. In the air, or with no map, it has no sample.
    #[inline]
    fn update_sample(&mut self, position: Vec3, speed: f32, tick: &TickContext) {
        self.pursuit.time_to_resample -= tick.delta;
        let own_normal = self.locomotion.crawler.surface_normal();
        let Some((map, own_normal)) = tick.targets.map.zip(own_normal) else {
            self.pursuit.sample = None;
            return;
        };
        if self.pursuit.time_to_resample <= 0.0 {
            self.pursuit.sample =
                tick.targets.sample(position, self.direction_to_world(own_normal));
            let interval = TUNING.sample_spacing * map.cell_size / speed;
            self.pursuit.time_to_resample = interval.min(TUNING.max_sample_interval);
        }
    }

    /// Reports an arrival once. `remaining` is the distance to where it stops, in metres.
    #[inline]
    fn update_arrival(&mut self, remaining: f32, flees: bool, tick: &TickContext) {
        let had_arrived = self.pursuit.has_arrived;
        let margin = if had_arrived { TUNING.departure_distance } else { TUNING.arrival_distance };
        self.pursuit.has_arrived =
            !flees && remaining < tick.build.leg_length() * self.size * margin;
        if self.pursuit.has_arrived && !had_arrived {
            self.events |= SwarmEvent::Arrived as u8;
        }
    }
}
