//! One side's wheels and belt, animated from how that side moves.
//!
//! Geometry is in the track's own space, with −Z forward and +Y up, whatever its scale. Rays can be
//! cast only in physics ticks, so [`RunningGear::follow_ground`] sets the road wheels' heights there.
//! [`RunningGear::roll`] interpolates those for each drawn frame, and measures the travel from the
//! drawn poses, so that the tread does not slide over the ground on screen.

use super::belt::Belt;
use super::odometer::{Odometer, longest_step};
use super::profile::{GroundProfile, ScanHistory};
use super::road_wheels::{self, RoadWheel};
use super::route::Pulley;
use super::scanner::{RAYS_PER_WHEEL, TrackScanner};
use super::wheel::{MAX_WHEELS, Wheel};
use crate::base::math::{eased, ramp};
use crate::{Hit, SurfaceId, Transform, World};
use glam::{Affine3A, Quat, Vec2, Vec3};
use std::f64::consts::TAU;

/// Seconds in which the top run takes up half of a change of slack.
const SAG_HALF_LIFE: f32 = 0.08;
/// The slope at which a skinned tread rises over a bump. Any more would fold it into a wheel.
const MAX_BEND_SLOPE: f32 = 0.6;

/// How a track meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GearSettings {
    /// How far road wheels rise and drop, in the track's space. At 0 they stay put.
    pub suspension_travel: f32,
    /// Seconds in which a road wheel drops half the way to the ground.
    pub spring_half_life: f32,
    /// Metres. A step this much longer than twice the last one is a teleport.
    pub teleport_distance: f32,
    /// The layers that are ground.
    pub collision_mask: u32,
}

impl Default for GearSettings {
    fn default() -> Self {
        Self {
            suspension_travel: 0.2,
            spring_half_life: 0.02,
            teleport_distance: 2.0,
            collision_mask: 1,
        }
    }
}

/// Where a track is in one drawn frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GearFrame {
    /// The track's pose in world space.
    pub pose: Transform,
    /// The scale of the track's space.
    pub scale: Vec3,
    /// How the ground under it has moved since the last frame.
    pub carry: Option<Transform>,
    /// How far the frame is from the last tick but one to the last, if frames are interpolated.
    pub tick_fraction: Option<f32>,
    /// Seconds since the last frame.
    pub delta: f32,
}

/// How the contact point moved in one tick.
#[derive(Clone, Copy)]
struct ContactStep {
    /// Where it ended, in world space.
    position: Vec3,
    /// In metres. It is 0 for a teleport.
    length: f32,
}

/// One side of a tracked vehicle.
#[derive(Default)]
pub struct RunningGear {
    /// At rest.
    wheels: Vec<Wheel>,
    /// The wheels as they are now.
    pulleys: Vec<Pulley>,
    road_wheels: Vec<RoadWheel>,
    /// Whether road wheels that were modelled higher than others stay so.
    keeps_heights: bool,
    belt: Option<Belt>,
    /// The tread's thickness.
    thickness: f32,
    /// The middle of the tread's underside, where travel is measured.
    contact: Vec3,

    /// Where each ray starts, as (z, y).
    ray_starts: Vec<Vec2>,
    scan_history: ScanHistory,
    /// Every (z, y) of the ground that was found in the last tick.
    ground_points: Vec<Vec2>,
    /// The ground under the track's middle.
    ground: Option<Hit>,
    /// How much further the track goes with extra rays under each road wheel.
    rough_distance_left: f32,

    odometer: Odometer,
    /// How far the tread has run, in the track's own units.
    tread_distance: f64,
    /// How much faster the tread runs than the ground, in m/s.
    spin: f32,
    last_step: Option<ContactStep>,
    /// Whether the last tick was a teleport.
    has_teleported: bool,
    /// Whether the last frame was interpolated across a teleport.
    was_drawn_in_teleport: bool,
}

impl RunningGear {
    /// Takes the first [`MAX_WHEELS`], which run on a tread of this thickness.
    /// With none, travel is measured at the origin.
    pub fn new(wheels: &[Wheel], thickness: f32) -> Self {
        let wheels = &wheels[..wheels.len().min(MAX_WHEELS)];
        let pulleys = wheels.iter().map(|wheel| Pulley {
            centre: Vec2::new(wheel.centre.z, wheel.centre.y),
            radius: wheel.radius + thickness / 2.0,
            is_sprung: wheel.is_sprung,
        });
        let (road_wheels, ray_starts) = road_wheels::lay_out(wheels, thickness);
        let max_ground_points = 2 * ray_starts.len() + RAYS_PER_WHEEL * road_wheels.len();
        Self {
            wheels: wheels.to_vec(),
            pulleys: pulleys.collect(),
            road_wheels,
            thickness,
            contact: contact_under(wheels, thickness),
            ray_starts,
            ground_points: Vec::with_capacity(max_ground_points),
            ..Self::default()
        }
    }

    /// Fits a belt, whose longest top span hangs by `sag`. `None` if the wheels cannot hold one.
    pub fn fit_belt(&mut self, sag: f32) -> Option<&Belt> {
        self.belt = Belt::fit(&self.pulleys, self.contact.z, sag);
        self.belt.as_ref()
    }

    /// Continues from where `earlier` had got to, as after a change of settings.
    pub fn resume(&mut self, earlier: &Self) {
        self.odometer.travel = earlier.odometer.travel;
        self.tread_distance = earlier.tread_distance;
        if self.contact.abs_diff_eq(earlier.contact, 1e-5) {
            self.odometer = earlier.odometer;
            self.ground = earlier.ground;
            self.last_step = earlier.last_step;
        }
    }

    /// Sets where travel is measured, for a track that has no wheels.
    pub fn measure_at(&mut self, contact: Vec3) {
        self.contact = contact;
    }

    /// Makes each road wheel keep the gap to the ground that it was modelled with.
    pub fn keep_heights(&mut self) {
        self.keeps_heights = true;
    }

    /// Makes the tread run this many m/s faster than the ground.
    pub fn set_spin(&mut self, spin: f32) {
        self.spin = spin;
    }

    /// Leaves the next step uncounted, as for a teleport.
    pub fn skip_step(&mut self) {
        self.odometer.last_pose = None;
        self.last_step = None;
    }

    /// Call in every physics tick. Finds the ground, and how the road wheels stand on it.
    pub fn follow_ground(
        &mut self,
        to_world: &Affine3A,
        settings: &GearSettings,
        delta: f32,
        world: &mut impl World,
    ) {
        let step = self.measure_step(to_world, settings.teleport_distance);
        let travel = settings.suspension_travel;
        let reach = self.wheels.iter().map(|wheel| wheel.radius).reduce(f32::max).unwrap_or(1.0);
        let top = self.contact.y + travel + reach;
        let scanner = TrackScanner {
            to_world,
            to_local: &to_world.inverse(),
            x: self.contact.x,
            bottom: self.contact.y - travel - reach,
            mask: settings.collision_mask,
        };
        if let Some(ground) = self.ground {
            // Asking where the ground is lets the rays meet it there, if it has just been moved.
            world.surface_pose(ground.surface);
        }

        let is_rigid = travel == 0.0 || self.road_wheels.is_empty();
        let mut profile = GroundProfile::default();
        self.ground_points.clear();
        if is_rigid {
            profile.scan(&scanner, &[Vec2::new(self.contact.z, top)], world);
        } else {
            for start in &mut self.ray_starts {
                start.y = top;
            }
            profile.scan_adaptively(&scanner, &self.ray_starts, &mut self.scan_history, world);
            self.ground_points.extend_from_slice(&profile.points);
        }
        self.ground = profile.middle_hit();
        // A stone that one ray has seen lies between rays for much of its way under the track.
        if profile.is_rough
            && let [front, .., back] = self.ray_starts[..]
        {
            self.rough_distance_left = back.x - front.x;
        } else {
            self.rough_distance_left -= step / to_world.z_axis.length();
        }

        let blend = eased(settings.spring_half_life, delta);
        for index in 0..self.road_wheels.len() {
            let wheel = self.wheels[self.road_wheels[index].wheel];
            let goal = if is_rigid {
                0.0
            } else {
                let height = self.resting_height(index, &scanner, &profile, world);
                height.map_or(-travel, |it| self.lift_for(&wheel, it).clamp(-travel, travel))
            };
            if self.has_teleported {
                self.road_wheels[index].snap_to(goal);
            } else {
                self.road_wheels[index].follow(goal, blend, wheel.radius);
            }
        }
    }

    /// Records this tick's step, and returns its length in metres. A teleport has none.
    fn measure_step(&mut self, to_world: &Affine3A, teleport_distance: f32) -> f32 {
        let position = to_world.transform_point3(self.contact);
        let length = self.last_step.and_then(|last| {
            let length = last.position.distance(position);
            (length <= longest_step(last.length, teleport_distance)).then_some(length)
        });
        self.has_teleported = length.is_none();
        let length = length.unwrap_or(0.0);
        self.last_step = Some(ContactStep { position, length });
        length
    }

    /// The height of a road wheel's centre when the tread under it is on the ground.
    fn resting_height(
        &mut self,
        road_wheel: usize,
        scanner: &TrackScanner,
        profile: &GroundProfile,
        world: &mut impl World,
    ) -> Option<f32> {
        let RoadWheel { wheel, ray, .. } = self.road_wheels[road_wheel];
        let z = self.wheels[wheel].centre.z;
        let radius = self.wheels[wheel].radius + self.thickness;
        if self.rough_distance_left > 0.0 {
            let start = self.ray_starts[ray].with_x(z);
            let touching = scanner.wheel_height(world, start, radius, &mut self.ground_points);
            touching.into_iter().chain(profile.lead_in_height(z, radius)).reduce(f32::max)
        } else {
            profile.wheel_height(ray, z, radius)
        }
    }

    /// How far above its rest a wheel should be, if it would touch the ground at `resting_height`.
    fn lift_for(&self, wheel: &Wheel, resting_height: f32) -> f32 {
        let gap =
            if self.keeps_heights { wheel.bottom() - self.thickness - self.contact.y } else { 0.0 };
        resting_height + gap - wheel.centre.y
    }

    /// Call in every drawn frame. Counts the travel, and sets the wheels and the belt.
    /// Returns whether any of them has moved.
    pub fn roll(&mut self, frame: &GearFrame, settings: &GearSettings) -> bool {
        let GearFrame { pose, scale, carry, tick_fraction, delta } = *frame;
        // Drawn between ticks, a teleport is a run of shorter steps, which must not count.
        let is_drawn_in_teleport = self.has_teleported && tick_fraction.is_some();
        if is_drawn_in_teleport || self.was_drawn_in_teleport {
            self.odometer.last_pose = None;
        }
        self.was_drawn_in_teleport = is_drawn_in_teleport;
        let at_contact = Transform { position: pose.point(self.contact * scale), ..pose };
        self.odometer.advance(at_contact, carry, settings.teleport_distance);
        self.tread_distance +=
            f64::from(self.odometer.step + self.spin * delta) / f64::from(scale.z);

        let mut has_moved = self.odometer.step != 0.0 || self.spin != 0.0;
        for road_wheel in &self.road_wheels {
            let lift = road_wheel.interpolated_lift(tick_fraction.unwrap_or(1.0));
            let height = self.wheels[road_wheel.wheel].centre.y + lift;
            let pulley = &mut self.pulleys[road_wheel.wheel];
            has_moved |= pulley.centre.y != height;
            pulley.centre.y = height;
        }
        if has_moved && let Some(belt) = &mut self.belt {
            let blend = eased(SAG_HALF_LIFE, delta);
            belt.refit(&self.pulleys, &self.ground_points, self.thickness / 2.0, blend);
        }
        has_moved
    }

    /// Whether the last tick has moved no wheel, and the tread does not spin.
    pub fn is_still(&self) -> bool {
        self.spin == 0.0 && self.road_wheels.iter().all(RoadWheel::is_still)
    }

    /// Metres forward over the ground, less those in reverse.
    pub fn travel(&self) -> f64 {
        self.odometer.travel
    }

    /// How far the tread has run, with any spin, in the track's own units.
    pub fn tread_distance(&self) -> f64 {
        self.tread_distance
    }

    /// How far, from 0 to 1, the tread is through a pattern that repeats every `length`.
    pub fn phase(&self, length: f32) -> f32 {
        let repeats = self.tread_distance / f64::from(length);
        (repeats - repeats.floor()) as f32
    }

    /// The ground under its middle, in world space.
    pub fn ground_hit(&self) -> Option<Hit> {
        self.ground
    }

    /// The surface that it last stood on.
    pub fn ground(&self) -> Option<SurfaceId> {
        self.ground.map(|ground| ground.surface)
    }

    /// The middle of the tread's underside at rest, where travel is measured.
    pub fn contact(&self) -> Vec3 {
        self.contact
    }

    /// The wheels at rest.
    pub fn wheels(&self) -> &[Wheel] {
        &self.wheels
    }

    /// The belt, once one is fitted.
    pub fn belt(&self) -> Option<&Belt> {
        self.belt.as_ref()
    }

    /// How far a wheel is above its rest.
    fn lift(&self, wheel: usize) -> f32 {
        self.pulleys[wheel].centre.y - self.wheels[wheel].centre.y
    }

    /// How far the ground run is above its rest at `z`. It follows the road wheels, and bends over
    /// any bump between two.
    pub fn lift_at(&self, z: f32) -> f32 {
        let z_and_lift =
            |it: &RoadWheel| Vec2::new(self.wheels[it.wheel].centre.z, self.lift(it.wheel));
        let split = self.road_wheels.partition_point(|it| z_and_lift(it).x <= z);
        let (ahead, behind) = self.road_wheels.split_at(split);
        let (from, to) = match (ahead.last().map(z_and_lift), behind.first().map(z_and_lift)) {
            (Some(from), Some(to)) => (from, to),
            (Some(end), None) | (None, Some(end)) => return end.y,
            (None, None) => return 0.0,
        };
        let straight_lift = |z: f32| from.y + (to.y - from.y) * ramp(from.x, to.x, z);
        let mut bend: f32 = 0.0;
        for bump in &self.ground_points {
            let wheel_distance = (bump.x - from.x).min(to.x - bump.x);
            if wheel_distance > 0.0 {
                let rise = bump.y - self.contact.y - straight_lift(bump.x);
                let weight = ramp(from.x, bump.x, z).min(ramp(to.x, bump.x, z));
                bend = bend.max(rise.min(MAX_BEND_SLOPE * wheel_distance) * weight);
            }
        }
        straight_lift(z) + bend
    }

    /// The movement that takes a wheel from its rest to where it is.
    pub fn wheel_motion(&self, wheel: usize) -> Affine3A {
        let Wheel { centre, axle, radius, .. } = self.wheels[wheel];
        let revolutions = self.tread_distance / (TAU * f64::from(radius));
        let angle = (revolutions.fract() * TAU) as f32;
        let spin = Transform::about(centre, Quat::from_axis_angle(axle, -angle * axle.x.signum()));
        Affine3A::from_rotation_translation(
            spin.rotation,
            spin.position + Vec3::Y * self.lift(wheel),
        )
    }
}

/// The middle of the tread's underside, below the lowest wheels.
fn contact_under(wheels: &[Wheel], thickness: f32) -> Vec3 {
    if wheels.is_empty() {
        return Vec3::ZERO;
    }
    let mut low = Vec3::INFINITY;
    let mut high = Vec3::NEG_INFINITY;
    for wheel in wheels.iter().filter(|wheel| wheel.is_lowest_of(wheels)) {
        low = low.min(wheel.centre.with_y(wheel.bottom()));
        high = high.max(wheel.centre);
    }
    low.midpoint(high).with_y(low.y - thickness)
}
