//! One creature: what steers it, what moves its root, its feet and its body.
//!
//! A node in a scene and a member of a swarm are both this. Its feet are kept beside it, so that a
//! swarm can have them in one array.

mod build;
mod life;
mod puppet;
pub mod snapshot;
pub mod trial;

pub use build::{Build, Physique};
pub use puppet::Puppet;

use crate::base::Transfer;
use crate::locomote::crawl::{CrawlEvent, CrawlSettings, Crawler};
use crate::locomote::gait::natural::GaitKind;
use crate::locomote::gait::{BodyInput, Foot, FootEvent, Gait};
use crate::locomote::steer::Wander;
use crate::pose::PoseBuffer;
use crate::solve::leg::FootRoll;
use crate::world::{Tracked, Tracking};
use crate::{Pose, World};
use glam::Vec3;
use life::Life;

#[derive(Clone, Debug)]
pub struct Creature<T = Tracked> {
    /// False until a tick has put its feet down.
    is_placed: bool,
    /// `None` until it first has to choose where to go.
    pub wander: Option<Wander>,
    /// Present if its build has a physique.
    life: Option<Box<Life>>,
    gait: Gait,
    pub crawler: Crawler<T>,
}

impl<T: Tracking> Creature<T> {
    pub fn new(root: Pose) -> Self {
        Self {
            is_placed: false,
            wander: None,
            life: None,
            gait: Gait::default(),
            crawler: Crawler::at(root),
        }
    }

    /// Makes the next walk put every foot straight at its home, with no events.
    pub fn reset(&mut self) {
        self.is_placed = false;
    }

    pub fn is_placed(&self) -> bool {
        self.is_placed
    }

    /// The same in another world. At another size, a body that bends starts from rest.
    pub(crate) fn transferred<U: Tracking>(&self, by: &Transfer) -> Creature<U> {
        let mut life = self.life.clone().filter(|_| (by.scale - 1.0).abs() < 1e-3);
        life.iter_mut().for_each(|life| life.carry(&by.pose));
        let (gait, crawler) = (self.gait.transferred(by), self.crawler.transferred(by));
        Creature { is_placed: self.is_placed, wander: self.wander.clone(), life, gait, crawler }
    }

    /// Takes over another's legs and body, and leaves it this one's.
    pub fn swap_walk(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.is_placed, &mut other.is_placed);
        std::mem::swap(&mut self.life, &mut other.life);
        std::mem::swap(&mut self.gait, &mut other.gait);
    }

    /// The first half of a tick: moves the root on from where it is found now.
    #[inline]
    pub fn crawl(
        &mut self,
        placed: Pose,
        settings: &CrawlSettings,
        delta: f32,
        world: &mut impl World,
        report: impl FnMut(CrawlEvent),
    ) {
        self.crawler.advance(placed, settings, delta, world, report);
    }

    /// The second half: moves `feet`, one for each leg, and the body after the root. If the build has
    /// a body, `posed` is handed its pose, in the creature's space, unless no time has passed.
    #[inline]
    #[allow(clippy::too_many_arguments)]
    pub fn walk(
        &mut self,
        feet: &mut [Foot<T>],
        build: &Build,
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        mut report: impl FnMut(FootEvent),
        posed: impl FnOnce(&PoseBuffer),
    ) {
        if !input.root.is_finite() || !delta.is_finite() || (self.is_placed && delta <= 0.0) {
            return;
        }
        let is_first = !std::mem::replace(&mut self.is_placed, true);
        if is_first {
            self.gait = Gait::place(feet, &build.rig, &build.gait, input, world);
        }
        match &build.physique {
            Some(physique) => {
                let tick = life::Tick { build, physique, input, delta, is_first };
                self.life.get_or_insert_default().walk(
                    &mut self.gait,
                    feet,
                    tick,
                    world,
                    &mut report,
                    posed,
                );
            }
            None if is_first => self.life = None,
            None => {
                self.life = None;
                self.gait.advance(feet, (&build.rig, &build.gait), input, delta, world, report);
            }
        }
    }

    /// The root as the legs last saw it, or as they moved it.
    #[inline]
    pub fn root(&self) -> Pose {
        self.gait.motion.pose
    }

    /// The trunk's movement on the root as a whole, in the creature's space, at `influence` of its size.
    #[inline]
    pub fn posture(&self, build: &Build, influence: f32) -> Pose {
        match self.life.as_ref().and_then(|life| life.posture) {
            Some(posture) if influence == 1.0 => posture,
            Some(posture) => Pose::IDENTITY.lerp(&posture, influence),
            None => self.gait.posture(&build.rig, influence),
        }
    }

    /// The same at the size that its build shows.
    #[inline]
    pub fn shown_posture(&self, build: &Build) -> Pose {
        self.posture(build, build.posture_influence())
    }

    /// How a foot of a natural gait is held, in world space.
    #[inline]
    pub fn roll(&self, leg: usize) -> Option<FootRoll> {
        self.life.as_ref()?.natural.as_ref()?.roll(leg)
    }

    /// The share of the stride that has passed.
    pub fn phase(&self) -> f32 {
        let slither = self.life.as_ref().and_then(|life| life.slither());
        slither.unwrap_or(self.gait.phase())
    }

    /// Which natural gait it is in, and its strides a second.
    pub fn natural_gait(&self) -> Option<(GaitKind, f32)> {
        self.life.as_ref()?.natural.as_ref().map(|natural| (natural.kind(), natural.cadence()))
    }

    /// Jolts the body by a change of `velocity`, at `offset` from its middle, both in world axes.
    pub fn push(&mut self, build: &Build, velocity: Vec3, offset: Vec3) {
        self.gait.push(&build.rig, velocity, offset);
    }
}
