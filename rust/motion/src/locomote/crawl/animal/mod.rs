//! What a crawler does besides, when it carries an animal on upright legs.
//!
//! It has weight (`momentum`), and a body with a length, a width and a height (`shape`, `footprint`). It
//! looks ahead for `walls` and `rims`, and brakes, slides past, ducks or makes a `detour`. It gathers itself before a jump
//! (`leap`), and can jump what is in its way (`hurdling`). `passing` chooses among those, and `course` puts all
//! together in each tick.

mod course;
mod detour;
mod footprint;
mod hurdling;
mod leap;
mod momentum;
mod passing;
mod rims;
mod shape;
pub(crate) mod stored;
mod walls;

pub use leap::Gather;
pub use shape::{ANIMAL_RIDE_HEIGHT, BodyShape};

use super::arc::{Arc, Jumper};
use super::prober::Prober;
use super::{CrawlEvent, CrawlSettings, Crawler, Support};
use crate::base::plausible::{Plausible, plausible};
use crate::base::prefetch::footprint_of;
use crate::world::Tracking;
use crate::{Transform, World};
use detour::Detour;
use glam::Vec3;
use hurdling::TakeOff;
use leap::{Aim, Leap};
use momentum::Momentum;
use rims::Rims;
use walls::Walls;

/// Lengths are in ride heights.
struct Tuning {
    /// How far drawn-up feet are over the root.
    tuck: f32,
    /// The fraction of the distance to its farthest feet that must clear a fence along with the root.
    clearing_length: f32,
    /// How far a biped draws its feet up.
    biped_tuck: f32,
    /// How far before and after its root they must be clear.
    biped_clearing_length: f32,
    /// How high a crawler with no animal's body jumps.
    bare_jump_height: f32,
    /// The height of such a crawler.
    bare_height: f32,
    /// How far from the end of an arc its ground may be.
    landing_range: f32,
    /// The least gravity that counts, in m/s².
    min_gravity: f32,
}

const TUNING: Tuning = Tuning {
    tuck: 0.5,
    clearing_length: 0.6,
    biped_tuck: 0.3,
    biped_clearing_length: 0.4,
    bare_jump_height: 5.0,
    bare_height: 1.5,
    landing_range: 0.5,
    min_gravity: 0.5,
};

/// What a crawler remembers of the animal that it carries.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Animal {
    /// Kept from the last tick, for what steers it before the next.
    momentum: Momentum,
    walls: Walls,
    rims: Rims,
    leap: Leap,
    detour: Detour,
    /// Present if it can jump the barrier ahead.
    take_off: Option<TakeOff>,
    /// Seconds until it thinks about that again.
    survey_wait: f32,
}

impl Animal {
    /// Moves along with a platform.
    pub(super) fn carry(&mut self, movement: &Transform) {
        self.walls.carry(movement);
        self.rims.carry(movement);
        self.leap.carry(movement);
        self.detour.carry(movement);
    }
}

impl Jumper {
    /// `gravity` has been scaled already.
    fn new(settings: &CrawlSettings, gravity: Vec3) -> Self {
        let ride_height = settings.ride_height;
        let bare = Self {
            jump_height: settings.effective_jump_height(),
            tuck: TUNING.tuck * ride_height,
            half_length: 0.0,
            height: TUNING.bare_height * ride_height,
            gravity,
        };
        let Some(shape) = settings.animal_shape() else { return bare };
        if shape.is_biped {
            let half_length = TUNING.biped_clearing_length * ride_height;
            return Self {
                half_length,
                tuck: TUNING.biped_tuck * ride_height,
                height: shape.height,
                ..bare
            };
        }
        let half_length = TUNING.clearing_length * shape.fore_feet.max(shape.hind_feet);
        Self { half_length, height: shape.height, ..bare }
    }
}

impl CrawlSettings {
    /// The body that it carries, if it moves as an animal does.
    #[inline]
    pub fn animal_shape(&self) -> Option<&BodyShape> {
        self.shape.as_ref().filter(|_| self.stays_upright)
    }

    /// The tallest thing that it can jump over, in metres.
    pub fn effective_jump_height(&self) -> f32 {
        let bare = TUNING.bare_jump_height * self.ride_height;
        self.jump_height.unwrap_or(self.animal_shape().map_or(bare, BodyShape::usual_jump_height))
    }
}

impl<T: Tracking> Crawler<T> {
    /// Jumps so that its root lands on `target`, in world space. Returns false, and does nothing, if
    /// that is out of reach, if something is in the way, or if it is not on the ground.
    pub fn jump_to(
        &mut self,
        target: Vec3,
        settings: &CrawlSettings,
        world: &mut impl World,
    ) -> bool {
        if self.is_airborne() || !target.is_finite() {
            return false;
        }
        let gravity = world.gravity(self.pose.position);
        self.fit_animal(settings, || gravity);
        let velocity = self.pose.rotation * self.drive.velocity;
        let speed = velocity.length();
        let gather_time = self.animal.as_ref().map_or(0.0, |it| it.momentum.gather_time(speed));
        let start = self.pose.position + velocity * gather_time;
        let prober = &mut Prober::new(world, settings, start);
        let jumper = Jumper::new(settings, gravity * settings.gravity_scale);
        let Some(arc) = jumper.plan(start, velocity, target, prober) else { return false };
        if !self.gather(Aim::Along(arc)) {
            let push = arc.launch_velocity(start, jumper.gravity) - self.velocity;
            self.jump_velocity = Some(self.pose.rotation.conjugate() * push);
        }
        true
    }

    /// Takes a leap that a map has found, which leaves with `velocity` and ends on `landing`. Both are
    /// in world space.
    pub(crate) fn leap(&mut self, velocity: Vec3, landing: Option<Vec3>) {
        if let (Some(animal), Some(target)) = (&self.animal, landing) {
            // It takes off before the rim, so it keeps the map's rise and goes farther.
            let up = self.pose.up();
            let gravity = animal.momentum.gravity;
            let climb = (target - self.pose.position).dot(up);
            let rising = velocity.dot(up).max(0.5 * animal.momentum.speed_unit());
            let falling = (rising * rising - 2.0 * gravity * climb).max(0.0).sqrt();
            self.gather(Aim::Along(Arc { target, duration: (rising + falling) / gravity }));
        } else {
            self.jump(self.pose.rotation.conjugate() * (velocity - self.velocity));
        }
    }

    /// The metres that it takes to stop from `speed`, besides its easing. Only an animal needs any.
    #[inline]
    pub fn stopping_distance(&self, speed: f32) -> f32 {
        self.animal.as_ref().map_or(0.0, |animal| animal.momentum.stopping_distance(speed))
    }

    /// The fraction of `speed` from which it can stop in `distance`.
    #[inline]
    pub(crate) fn pace_to_stop_in(&self, distance: f32, speed: f32) -> f32 {
        match &self.animal {
            Some(animal) if distance.is_finite() => {
                (animal.momentum.speed_to_stop_in(distance) / speed.max(1e-6)).min(1.0)
            }
            _ => 1.0,
        }
    }

    /// How far its root is from the rim that it has found ahead, if it has.
    pub(crate) fn distance_to_rim(&self) -> Option<f32> {
        let rim = self.animal.as_ref()?.rims.known?;
        Some((rim.point - self.pose.position).dot(rim.outward))
    }

    /// The height of the roof that it has to duck under, in metres.
    #[inline]
    pub fn headroom(&self) -> Option<f32> {
        Some(self.animal.as_ref()?.walls.roof?.height)
    }

    /// The address and the size of what it keeps of an animal on the heap, for a prefetch.
    pub fn animal_footprint(&self) -> (usize, usize) {
        self.animal.as_deref().map_or((0, 0), footprint_of)
    }

    /// The velocity that it walks at, or will once it has landed, in its own axes.
    #[inline]
    pub fn animal_velocity(&self) -> Option<Vec3> {
        self.animal.is_some().then_some(self.drive.velocity)
    }

    /// Present while it gathers itself for a jump.
    #[inline]
    pub fn gathering(&self) -> Option<Gather> {
        let animal = self.animal.as_ref()?;
        let Leap::Gathering { aim, progress, .. } = animal.leap else { return None };
        let up = self.pose.up();
        let velocity = match aim {
            Aim::Push(push) => self.pose.rotation * (self.drive.velocity + push),
            Aim::Along(arc) => {
                arc.launch_velocity(self.pose.position, up * -animal.momentum.gravity)
            }
        };
        let level_speed = velocity.reject_from_normalized(up).length();
        Some(Gather { progress, rising_speed: velocity.dot(up).max(0.0), level_speed })
    }

    /// Makes its memory of an animal fit the settings. `gravity` is asked only if there is one.
    #[inline]
    pub(super) fn fit_animal(&mut self, settings: &CrawlSettings, gravity: impl FnOnce() -> Vec3) {
        let Some(shape) = settings.animal_shape() else {
            self.animal = None;
            return;
        };
        let momentum = Momentum {
            hip_height: shape.hip_height,
            gravity: (gravity().length() * settings.gravity_scale.abs()).max(TUNING.min_gravity),
            agility: settings.agility,
            is_biped: shape.is_biped,
        };
        let animal = self.animal.get_or_insert_with(|| {
            Box::new(Animal {
                momentum,
                walls: Walls::default(),
                rims: Rims::default(),
                leap: Leap::None,
                detour: Detour::default(),
                take_off: None,
                survey_wait: 0.0,
            })
        });
        animal.momentum = momentum;
    }

    /// Has an animal gather itself for a jump, or aim anew if it does already. False for any other crawler.
    fn gather(&mut self, aim: Aim) -> bool {
        let Some(animal) = &mut self.animal else { return false };
        if let Leap::Gathering { aim: old_aim, .. } = &mut animal.leap {
            *old_aim = aim;
        } else {
            let duration = animal.momentum.gather_time(self.drive.velocity.length());
            animal.leap = Leap::Gathering { aim, progress: 0.0, duration };
        }
        true
    }

    /// Turns a jump that has been asked for into a gathering, if it goes up and there is an animal.
    #[inline]
    pub(super) fn gather_for_jump(&mut self) {
        if let Some(push) = self.jump_velocity.filter(|push| push.y > 0.0)
            && !self.is_airborne()
            && self.gather(Aim::Push(push))
        {
            self.jump_velocity = None;
        }
    }

    /// Takes off if it has gathered itself. Returns whether it has.
    #[inline]
    pub(super) fn push_off(&mut self, prober: &mut Prober<impl World>) -> bool {
        let is_airborne = self.is_airborne();
        let Some(animal) = &mut self.animal else { return false };
        let Leap::Gathering { aim, progress, .. } = animal.leap else { return false };
        if is_airborne {
            animal.leap = Leap::None;
        }
        if is_airborne || progress < 1.0 {
            return false;
        }
        match aim {
            Aim::Push(push) => {
                self.velocity += self.pose.rotation * push;
                animal.leap = Leap::None;
            }
            Aim::Along(arc) => {
                let gravity = prober.world.gravity(self.pose.position);
                self.velocity = arc
                    .launch_velocity(self.pose.position, gravity * prober.settings.gravity_scale);
                animal.leap = Leap::Flying(arc);
            }
        }
        animal.walls.forget();
        animal.detour = Detour::default();
        animal.rims = Rims::default();
        animal.take_off = None;
        self.let_go();
        true
    }

    /// Whether it is on an arc that it has planned.
    #[inline]
    pub(super) fn follows_arc(&self) -> bool {
        self.animal.as_ref().is_some_and(|animal| matches!(animal.leap, Leap::Flying(_)))
    }

    /// Gives up any jump.
    pub(super) fn forget_leap(&mut self) {
        if let Some(animal) = &mut self.animal {
            animal.leap = Leap::None;
        }
    }

    /// Flies along its arc for one tick. Returns the landing, if there is one. If anything has come
    /// into the way, or the ground has gone, it falls on as any crawler does.
    pub(super) fn fly_arc(
        &mut self,
        delta: f32,
        prober: &mut Prober<impl World>,
    ) -> Option<CrawlEvent> {
        let animal = self.animal.as_mut()?;
        let Leap::Flying(arc) = std::mem::take(&mut animal.leap) else { return None };
        let height = prober.settings.ride_height;
        let root = self.pose.position;
        let gravity = prober.world.gravity(root) * prober.settings.gravity_scale;
        let up = (-gravity).normalize_or(self.pose.up());
        let time = delta.min(arc.duration);
        let travel = (self.velocity + gravity * (0.5 * time)) * time;
        let centre = root + up * height;
        let ahead = travel + travel.normalize_or_zero() * (TUNING.landing_range * height);
        if prober.cast(centre, centre + ahead).is_some() {
            return self.fly(delta, prober);
        }
        self.pose.position += travel;
        self.velocity += gravity * time;
        let time_left = arc.duration - time;
        self.support = Support::Airborne { time_left };
        if time_left > 0.0 {
            animal.leap = Leap::Flying(Arc { duration: time_left, ..arc });
            return None;
        }

        let range = up * (TUNING.landing_range * height);
        let on = prober.cast(self.pose.position + range, self.pose.position - range)?;
        let speed = (-self.velocity.dot(on.normal)).max(0.0);
        self.pose.position = on.point;
        self.attach(self.centre(height), on.normal, prober);
        self.carrier = T::new(on.surface, prober.world);
        self.velocity = self.pose.rotation * self.drive.velocity;
        Some(CrawlEvent::Landed { on, speed })
    }
}

impl Plausible for Animal {
    fn is_plausible(&self) -> bool {
        plausible!(self.momentum, self.walls, self.rims, self.leap, self.detour)
            && plausible!(self.take_off, self.survey_wait)
    }
}
