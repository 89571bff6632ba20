//! The one creature that a crawler, a controller and their modifiers all work on.
//!
//! Nodes share it through a plain lock. None may hold that while it calls anything that can run a
//! script: setting a transform, adding a node or logging.

use crate::bridge::direct::{HoldSource, Outcome};
use crate::bridge::registry::Tick;
use crate::bridge::ticking::Moment;
use crate::bridge::turn::Turn;
use glam::Vec3;
use godot::prelude::*;
use skitter_motion::creature::{Build, Creature};
use skitter_motion::locomote::crawl::{BodyShape, Crawler, Gather};
use skitter_motion::locomote::gait::{BodyInput, FootEvent, WalkerRig};
use skitter_motion::{Transform, World};
use std::sync::Arc;

/// More turns than a creature's modifiers have in one frame. So if any of its skeletons is watched,
/// the count never comes to this.
const UNWATCHED_TURNS: u8 = 12;

/// A value that several nodes can reach without borrowing each other.
pub type Shared<T> = Arc<parking_lot::Mutex<T>>;
/// A node's handle on its creature.
pub type SharedState = Shared<CreatureState>;

/// The core's creature, and what its nodes tell each other about it.
// What the modifiers read comes first, to share cache lines.
#[repr(C)]
pub struct CreatureState {
    /// The physics frame of the last tick, if drawn frames are interpolated toward it.
    pub frame: Option<u64>,
    /// Changes whenever the feet are given to other rays.
    pub generation: u32,
    /// Asks the controller to find and measure its nodes again.
    pub is_stale: bool,
    /// Nobody can see the creature, so its legs need not be solved.
    pub is_asleep: bool,
    /// Whether its legs last walked for several ticks at once. Nothing of it is then interpolated.
    pub has_leapt: bool,
    /// Whether its pose was held through the last tick, and through the one before.
    is_held: bool,
    was_held: bool,
    /// The turns that its modifiers have had since anything but the picture last depended on one.
    unwatched_turns: u8,
    holds: HoldSource,
    pub creature: Creature,
    pub crawler_link: CrawlerLink,
}

impl Default for CreatureState {
    fn default() -> Self {
        Self {
            frame: None,
            generation: 0,
            is_stale: true,
            is_asleep: false,
            has_leapt: false,
            is_held: false,
            was_held: false,
            unwatched_turns: 0,
            holds: HoldSource::default(),
            creature: Creature::with_build(Build::new(WalkerRig::default()), Transform::IDENTITY),
            crawler_link: CrawlerLink::default(),
        }
    }
}

impl CreatureState {
    /// Moves the legs and the body by one tick, and leaves the result for the modifiers.
    #[inline]
    pub fn walk(
        &mut self,
        input: &BodyInput,
        tick: &Tick,
        world: &mut impl World,
        report: impl FnMut(FootEvent),
    ) {
        // If it is advanced twice in one physics frame, it is still interpolated from the frame before.
        if tick.frame.is_some() && tick.frame != self.frame {
            self.creature.frames.keep_current();
        }
        self.frame = tick.frame;
        self.is_asleep = false;
        self.creature.walk(input, tick.delta, world, report);
    }

    /// Leaves the legs and the body with nothing to follow, and has the next tick start afresh.
    pub fn stop_walking(&mut self, is_asleep: bool) {
        self.creature.locomotion.reset();
        self.creature.frames.is_live = false;
        self.is_asleep = is_asleep;
        self.set_held(false);
    }

    /// Each modifier calls this as it shows the creature.
    #[inline]
    pub fn note_turn(&mut self, turn: &Turn) {
        self.unwatched_turns =
            if turn.is_unwatched() { self.unwatched_turns.saturating_add(1) } else { 0 };
    }

    /// Whether nothing but the picture depends on its pose.
    #[inline]
    pub fn is_unwatched(&self) -> bool {
        self.unwatched_turns >= UNWATCHED_TURNS
    }

    /// Says whether the pose that has been drawn may stay through this tick. Returns the same of the last.
    #[inline]
    pub fn set_held(&mut self, is_held: bool) -> bool {
        if !is_held && (self.is_held || self.was_held) {
            self.holds.end();
        }
        self.was_held = std::mem::replace(&mut self.is_held, is_held);
        self.was_held
    }

    /// What a modifier that has just shown the creature directly is to report.
    #[inline]
    pub fn outcome(&self) -> Outcome {
        // The tick that ends one hold is likely to be followed by another.
        if self.is_held || self.was_held {
            Outcome::Held(self.holds.hold())
        } else {
            Outcome::Posed
        }
    }

    /// Has the leg solvers look for their feet again.
    pub fn start_generation(&mut self) {
        self.generation = self.generation.wrapping_add(1);
    }

    /// The weight of the last tick against the one before, in the frame that `skeleton` is drawn in.
    #[inline]
    pub fn alpha(&self, skeleton: &Node) -> f32 {
        Moment::fraction(self.frame.and_then(|_| Moment::of(skeleton)), self.frame)
    }
}

/// How high a rider's head is over the mount's root, in metres.
#[derive(Clone, Copy)]
pub struct RiderHeights {
    pub upright: f32,
    pub ducked: f32,
}

/// What a crawler and the controllers and modifiers under it tell each other.
#[derive(Clone, Copy, Default)]
pub struct CrawlerLink {
    /// In seconds, while the crawler is in the air.
    pub time_to_land: Option<f32>,
    /// Present while it gathers itself for a jump.
    pub gather: Option<Gather>,
    /// The height of a roof that it has to duck under, in metres.
    pub headroom: Option<f32>,
    /// The velocity that an animal walks at, or will once it has landed, in its own axes.
    pub walking_velocity: Option<Vec3>,
    /// How far its root has to tilt with the ground, from 0 to 1, since its modifiers are faded out.
    pub ground_tilt: f32,
    /// Present while someone rides it.
    pub rider_heights: Option<RiderHeights>,
    /// It sits on another creature, which moves it.
    pub is_riding: bool,
    /// Asks the controller to put the feet at their homes.
    pub teleported: bool,
    /// `None` without legs that can walk.
    pub size: Option<WalkerSize>,
    /// The creature is far away or unseen.
    pub coarse: bool,
    /// The fraction of its speed that wounds cost it.
    pub slowing: f32,
    /// The velocity that it has been shoved to, in m/s.
    pub drift: Vec3,
    /// A ragdoll has fallen, so the root stays where it is.
    pub is_held: bool,
    /// The crawler moves itself, and so knows of jumps. A network replica's never ticks.
    pub has_ticked: bool,
}

impl CrawlerLink {
    /// Tells the controller what a crawler is doing.
    #[inline]
    pub fn report(&mut self, crawler: &Crawler) {
        self.time_to_land = crawler.time_to_land();
        self.gather = crawler.gathering();
        self.headroom = crawler.headroom();
        self.walking_velocity = crawler.animal_velocity();
    }

    /// The size as it was measured, or else that of a crawler with no legs at this scale.
    #[inline]
    pub fn size_at(&self, scale: f32) -> WalkerSize {
        self.size.unwrap_or(WalkerSize {
            ride_height: WalkerSize::LEGLESS.ride_height * scale,
            leg_length: WalkerSize::LEGLESS.leg_length * scale,
            shape: None,
        })
    }
}

/// What a crawler needs to know of its legs, in metres.
#[derive(Clone, Copy)]
pub struct WalkerSize {
    /// The ride height that suits the legs.
    pub ride_height: f32,
    /// L, the mean reach of the legs.
    pub leg_length: f32,
    /// The room that it takes up, if it walks by a natural gait.
    pub shape: Option<BodyShape>,
}

impl WalkerSize {
    /// That of a crawler with no legs to measure, before it is scaled.
    pub const LEGLESS: Self = Self { ride_height: 0.4, leg_length: 1.0, shape: None };

    pub fn of(build: &Build) -> Self {
        Self {
            ride_height: build.rig.ride_height(),
            leg_length: build.rig.leg_length(),
            shape: build.shape(),
        }
    }
}
