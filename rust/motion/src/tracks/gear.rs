//! One side's wheels and belt, worked from how that side moves.
//!
//! Geometry is in the track's own space, with −Z forward and +Y up, whatever its scale.

use super::MAX_WHEELS;
use super::belt::Belt;
use super::odometer::Odometer;
use super::profile::{CLOSE_RAYS, Lookout, Profile, Scan};
use super::route::Pulley;
use super::wheel::Wheel;
use crate::base::math::{eased, ramp};
use crate::{Hit, Pose, SurfaceId, World};
use glam::{Affine3A, Quat, Vec2, Vec3};
use std::f64::consts::TAU;

/// Seconds in which the top run half takes up a change of slack.
const SAG_HALF_LIFE: f32 = 0.08;
/// The slope at which a skinned tread rises over a bump. Any more would fold it into a wheel.
const STEEPEST_BEND: f32 = 0.6;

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

/// Where a track is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// In world space.
    pub pose: Pose,
    /// Of the track's space.
    pub scale: Vec3,
    /// How the ground under it has moved since the last frame.
    pub carry: Option<Pose>,
    /// How far it is from the last tick but one to the last, if frames are interpolated.
    pub tick_share: Option<f32>,
    /// Seconds since the last frame.
    pub delta: f32,
}

struct RoadWheel {
    wheel: usize,
    ray: usize,
    /// Its height over its rest in the last tick but one, and in the last.
    lifts: [f32; 2],
}

/// One side of a tracked vehicle.
#[derive(Default)]
pub struct RunningGear {
    wheels: Vec<Wheel>,
    /// The wheels as they are now.
    pulleys: Vec<Pulley>,
    thickness: f32,
    /// The middle of the tread's underside, where travel is measured.
    contact: Vec3,
    /// Where each ray starts, as (z, y), and the ground that they last found.
    rays: Vec<Vec2>,
    bumps: Vec<Vec2>,
    road_wheels: Vec<RoadWheel>,
    /// How much further the wheels feel the ground closely.
    rough_for: f32,
    belt: Option<Belt>,
    odometer: Odometer,
    /// The travel in the track's own units.
    rolled: f64,
    ground: Option<Hit>,
    lookout: Lookout,
    /// How much faster the tread runs than the ground, in m/s.
    spin: f32,
    /// Whether road wheels that were modelled higher than others stay so.
    keeps_heights: bool,
    /// Where the contact was in the last tick, and how far it had come.
    last_tick: Option<(Vec3, f32)>,
    /// Whether the last tick was a teleport, and whether the last frame was drawn within one.
    is_jumping: bool,
    was_smeared: bool,
}

impl RunningGear {
    /// Takes the first [`MAX_WHEELS`], which run on a tread of this thickness.
    /// With none, travel is measured at the origin.
    pub fn new(wheels: &[Wheel], thickness: f32) -> Self {
        let wheels = wheels[..wheels.len().min(MAX_WHEELS)].to_vec();
        let pulleys = wheels.iter().map(|wheel| Pulley {
            centre: Vec2::new(wheel.centre.z, wheel.centre.y),
            radius: wheel.radius + thickness / 2.0,
            is_sprung: wheel.is_sprung,
        });
        let lowest = wheels.iter().filter(|wheel| wheel.is_lowest_of(&wheels));
        let (low, high) =
            lowest.fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), wheel| {
                (low.min(wheel.centre.with_y(wheel.bottom())), high.max(wheel.centre))
            });
        let contact = if wheels.is_empty() {
            Vec3::ZERO
        } else {
            low.midpoint(high).with_y(low.y - thickness)
        };
        let mut gear =
            Self { pulleys: pulleys.collect(), wheels, thickness, contact, ..Self::default() };
        gear.lay_out_rays();
        gear
    }

    /// Fits a belt, whose longest top span hangs by `sag`. `None` if the wheels cannot hold one.
    pub fn fit_belt(&mut self, sag: f32) -> Option<&Belt> {
        self.belt = Belt::fit(&self.pulleys, self.contact.z, sag);
        self.belt.as_ref()
    }

    /// Goes on from where `earlier` had got to, as after a change of settings.
    pub fn resume(&mut self, earlier: &Self) {
        (self.odometer.travel, self.rolled) = (earlier.odometer.travel, earlier.rolled);
        if self.contact.abs_diff_eq(earlier.contact, 1e-5) {
            (self.odometer, self.ground) = (earlier.odometer, earlier.ground);
            self.last_tick = earlier.last_tick;
        }
    }

    /// Has travel measured here, for a track with no wheels to say where.
    #[doc(hidden)]
    pub fn measure_at(&mut self, contact: Vec3) {
        self.contact = contact;
    }

    /// Has each road wheel keep the gap to the ground that it was modelled with.
    #[doc(hidden)]
    pub fn keep_heights(&mut self) {
        self.keeps_heights = true;
    }

    /// Has the tread run this many m/s faster than the ground.
    #[doc(hidden)]
    pub fn set_spin(&mut self, spin: f32) {
        self.spin = spin;
    }

    /// How far the tread has run, in the track's own units.
    #[doc(hidden)]
    pub fn run(&self) -> f64 {
        self.rolled
    }

    /// The ground under its middle, in world space.
    #[doc(hidden)]
    pub fn footing(&self) -> Option<Hit> {
        self.ground
    }

    /// Whether the last tick has moved no wheel, and the tread does not spin.
    #[doc(hidden)]
    pub fn is_still(&self) -> bool {
        self.spin == 0.0 && self.road_wheels.iter().all(|it| it.lifts[0] == it.lifts[1])
    }

    /// Makes the next step count for nothing.
    pub fn skip_step(&mut self) {
        (self.odometer.last, self.last_tick) = (None, None);
    }

    /// Call in every physics tick. Finds the ground, and how the road wheels stand on it.
    pub fn follow_ground(
        &mut self,
        to_world: &Affine3A,
        settings: &GearSettings,
        delta: f32,
        world: &mut impl World,
    ) {
        let place = to_world.transform_point3(self.contact);
        let last = self.last_tick.take().map(|(last, stride)| (last.distance(place), stride));
        let stride = last.filter(|&(now, before)| now <= settings.teleport_distance + 2.0 * before);
        self.last_tick = Some((place, stride.map_or(0.0, |(now, _)| now)));
        self.is_jumping = stride.is_none();

        let travel = settings.suspension_travel;
        let reach = self.wheels.iter().map(|wheel| wheel.radius).reduce(f32::max).unwrap_or(1.0);
        let (to_local, mut profile) = (to_world.inverse(), Profile::default());
        let (x, bottom) = (self.contact.x, self.contact.y - travel - reach);
        let scan = Scan { to_world, to_local: &to_local, x, bottom, mask: settings.collision_mask };
        let top = self.contact.y + travel + reach;
        let is_rigid = travel == 0.0 || self.road_wheels.is_empty();
        self.bumps.clear();
        // Asking where the ground is lets the rays meet it there, if it has just been moved.
        self.ground.and_then(|ground| world.surface_pose(ground.surface));
        if is_rigid {
            profile.scan(&scan, &[Vec2::new(self.contact.z, top)], world);
        } else {
            self.rays.iter_mut().for_each(|ray| ray.y = top);
            profile.survey(&scan, &self.rays, &mut self.lookout, world);
            self.bumps.extend_from_slice(&profile.points);
        }
        self.ground = profile.footing();
        // A stone that one ray has seen lies between rays for much of its way under the track.
        self.rough_for = match (profile.is_rough, &self.rays[..]) {
            (true, [front, .., back]) => back.x - front.x,
            _ => self.rough_for - stride.map_or(0.0, |(now, _)| now) / to_world.z_axis.length(),
        };

        let share = eased(settings.spring_half_life, delta);
        for RoadWheel { wheel, ray, lifts } in &mut self.road_wheels {
            let (Wheel { centre, radius, .. }, last) = (self.wheels[*wheel], lifts[1]);
            let goal = if is_rigid {
                0.0
            } else {
                let height = if self.rough_for > 0.0 {
                    let (start, radius) = (Vec2::new(centre.z, top), radius + self.thickness);
                    let touching = scan.wheel_height(world, start, radius, &mut self.bumps);
                    touching.into_iter().chain(profile.wheel_led(centre.z, radius)).reduce(f32::max)
                } else {
                    profile.wheel_height(*ray, centre.z, radius + self.thickness)
                };
                let gap = if self.keeps_heights {
                    centre.y - radius - self.thickness - self.contact.y
                } else {
                    0.0
                };
                height.map_or(-travel, |height| (height + gap - centre.y).clamp(-travel, travel))
            };
            *lifts = if self.is_jumping {
                [goal; 2]
            } else if (goal - last).abs() > 1e-4 * radius {
                // The ground pushes a wheel up at once. Only its spring brings it down.
                [last, goal.max(last + (goal - last) * share)]
            } else {
                [last; 2]
            };
        }
    }

    /// Call in every drawn frame. Counts the travel, and sets the wheels and the belt.
    /// Returns whether any of them has moved.
    pub fn roll(&mut self, frame: &Frame, settings: &GearSettings) -> bool {
        let Frame { pose, scale, carry, tick_share, delta } = *frame;
        // Drawn between ticks, a teleport is a run of shorter steps.
        let is_smeared = self.is_jumping && tick_share.is_some();
        if std::mem::replace(&mut self.was_smeared, is_smeared) || is_smeared {
            self.odometer.last = None;
        }
        let at_contact = Pose { position: pose.point(self.contact * scale), ..pose };
        self.odometer.advance(at_contact, carry, settings.teleport_distance);
        self.rolled += f64::from(self.odometer.step + self.spin * delta) / f64::from(scale.z);

        let mut has_moved = self.odometer.step != 0.0 || self.spin != 0.0;
        for &RoadWheel { wheel, lifts: [last, next], .. } in &self.road_wheels {
            let lift = last + (next - last) * tick_share.unwrap_or(1.0);
            let height = self.wheels[wheel].centre.y + lift;
            has_moved |= std::mem::replace(&mut self.pulleys[wheel].centre.y, height) != height;
        }
        if let Some(belt) = self.belt.as_mut().filter(|_| has_moved) {
            let easing = eased(SAG_HALF_LIFE, delta);
            belt.refit(&self.pulleys, &self.bumps, self.thickness / 2.0, easing);
        }
        has_moved
    }

    /// Metres forward over the ground, less those in reverse.
    pub fn travel(&self) -> f64 {
        self.odometer.travel
    }

    /// How far, from 0 to 1, the tread is through a pattern that repeats every `length`.
    pub fn phase(&self, length: f32) -> f32 {
        let repeats = self.rolled / f64::from(length);
        (repeats - repeats.floor()) as f32
    }

    /// What it last stood on.
    pub fn ground(&self) -> Option<SurfaceId> {
        self.ground.map(|ground| ground.surface)
    }

    /// The middle of the tread's underside at rest, where travel is measured.
    pub fn contact(&self) -> Vec3 {
        self.contact
    }

    /// At rest.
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

    /// How far the ground run is above its rest at `z`: with a road wheel under that, and over any
    /// bump between two.
    pub fn lift_at(&self, z: f32) -> f32 {
        let place = |it: &RoadWheel| Vec2::new(self.wheels[it.wheel].centre.z, self.lift(it.wheel));
        let (ahead, behind) =
            self.road_wheels.split_at(self.road_wheels.partition_point(|it| place(it).x <= z));
        let (from, to) = match (ahead.last().map(place), behind.first().map(place)) {
            (Some(from), Some(to)) => (from, to),
            (from, to) => return from.or(to).map_or(0.0, |end| end.y),
        };
        let line = |z: f32| from.y + (to.y - from.y) * ramp(from.x, to.x, z);
        let inset = |z: f32| (z - from.x).min(to.x - z);
        let rises = self.bumps.iter().filter(|bump| inset(bump.x) > 0.0).map(|bump| {
            let rise = (bump.y - self.contact.y - line(bump.x)).min(STEEPEST_BEND * inset(bump.x));
            rise * ramp(from.x, bump.x, z).min(ramp(to.x, bump.x, z))
        });
        line(z) + rises.fold(0.0, f32::max)
    }

    /// The movement that takes a wheel from its rest to where it is.
    pub fn wheel_motion(&self, wheel: usize) -> Affine3A {
        let Wheel { centre, axle, radius, .. } = self.wheels[wheel];
        let turns = self.rolled / (TAU * f64::from(radius));
        let angle = (turns.fract() * TAU) as f32;
        let spin = Pose::about(centre, Quat::from_axis_angle(axle, -angle * axle.x.signum()));
        Affine3A::from_rotation_translation(
            spin.rotation,
            spin.position + Vec3::Y * self.lift(wheel),
        )
    }

    fn lay_out_rays(&mut self) {
        let wheels = &self.wheels;
        let mut sprung: Vec<usize> = (0..wheels.len()).filter(|&it| wheels[it].is_sprung).collect();
        sprung.sort_by(|&a, &b| wheels[a].centre.z.total_cmp(&wheels[b].centre.z));
        let (Some(&first), Some(&last)) = (sprung.first(), sprung.last()) else { return };
        // Past the end road wheels, as far as the run that slopes up from them.
        let beyond = |wheel: &Wheel, way: f32| {
            let near = wheel.centre.z * way + wheel.radius + self.thickness;
            let far =
                wheels.iter().map(|it| it.centre.z * way + it.radius / 2.0).fold(near, f32::max);
            [Some(near * way), (far > near + wheel.radius / 2.0).then_some(far * way)]
        };
        let mut rays: Vec<f32> = beyond(&wheels[first], -1.0).into_iter().rev().flatten().collect();
        for index in sprung {
            let (Wheel { centre, radius, .. }, before) = (wheels[index], rays[rays.len() - 1]);
            if index != first && centre.z - before > radius {
                rays.push(before.midpoint(centre.z));
            }
            if centre.z - before > 0.01 * radius {
                rays.push(centre.z);
            }
            self.road_wheels.push(RoadWheel { wheel: index, ray: rays.len() - 1, lifts: [0.0; 2] });
        }
        rays.extend(beyond(&wheels[last], 1.0).into_iter().flatten());
        self.bumps.reserve(2 * rays.len() + CLOSE_RAYS * self.road_wheels.len());
        self.rays = rays.into_iter().map(|z| Vec2::new(z, 0.0)).collect();
    }
}
