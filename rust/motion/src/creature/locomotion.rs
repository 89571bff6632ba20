//! All that changes as a creature moves, but for its feet. Those are kept beside it, so that a swarm
//! can have them in one array.

use super::build::Build;
use super::conduct::Conduct;
use super::whole_body::{Outputs, WholeBodyState, WholeBodyTick};
use crate::base::Transfer;
use crate::base::plausible::{Plausible, plausible};
use crate::locomote::crawl::{CrawlEvent, CrawlSettings, Crawler, Drive};
use crate::locomote::gait::natural::GaitKind;
use crate::locomote::gait::natural::Posture;
use crate::locomote::gait::{BodyInput, Foot, FootEvent, Gait};
use crate::locomote::steer::Wander;
use crate::solve::body::BodyFrame;
use crate::solve::leg::FootRoll;
use crate::world::{Tracked, Tracking};
use crate::{Transform, World};
use glam::Vec3;

/// How legs that are behind catch up, when that is seen.
struct Easing {
    /// Against their usual pace.
    pace: f32,
    /// How far the root may be from where its speed would have taken it, in L.
    tolerance: f32,
    /// The same as a fraction of that distance. The two are added.
    speed_tolerance: f32,
}

const EASING: Easing = Easing { pace: 1.15, tolerance: 0.03, speed_tolerance: 0.3 };

/// What a creature that has not looked gravity up takes it to be, in m/s².
const USUAL_GRAVITY: f32 = 9.8;

/// One tick of the legs.
#[derive(Clone, Copy, Debug)]
pub struct Walk {
    /// Where the root is at its end.
    pub root: Transform,
    /// Seconds.
    pub delta: f32,
}

/// The state of one creature's steering, root, gait and body. `T` is how it tracks its surfaces.
#[derive(Clone, Debug)]
pub struct Locomotion<T = Tracked> {
    /// False until a tick has put its feet down.
    pub(super) is_placed: bool,
    /// Seconds for which its root has moved on without its legs, at a low level of detail.
    pub(super) skipped_time: f32,
    /// `None` until it first has to choose where to go.
    pub wander: Option<Wander>,
    /// Present if its build has [`BodyParams`](super::BodyParams).
    pub(super) whole_body: Option<Box<WholeBodyState>>,
    /// Present once it has been given a posture or an action.
    pub conduct: Option<Box<Conduct>>,
    pub(super) gait: Gait,
    /// What moves its root.
    pub crawler: Crawler<T>,
}

impl<T: Plausible> Plausible for Locomotion<T> {
    fn is_plausible(&self) -> bool {
        plausible!(self.skipped_time, self.wander, self.gait, self.crawler)
            && self.conduct.as_deref().is_none_or(Conduct::is_plausible)
            && self.whole_body.as_deref().is_none_or(WholeBodyState::is_plausible)
    }
}

impl<T: Tracking> Locomotion<T> {
    /// Sets how it is to move from now on. A drive that starts from zero gets it out of any posture.
    pub fn drive(&mut self, drive: Drive) {
        let was_still = self.crawler.wanted_drive() == Drive::default();
        self.crawler.drive(drive);
        if let Some(conduct) = &mut self.conduct
            && conduct.posture() != Posture::Stand
            && was_still
            && self.crawler.wanted_drive() != Drive::default()
        {
            conduct.set_posture(Posture::Stand);
        }
    }

    /// At `root`, with its feet yet to be placed.
    pub fn new(root: Transform) -> Self {
        Self {
            is_placed: false,
            skipped_time: 0.0,
            wander: None,
            whole_body: None,
            conduct: None,
            gait: Gait::default(),
            crawler: Crawler::at(root),
        }
    }

    /// Makes the next walk put every foot straight at its home, with no events.
    pub fn reset(&mut self) {
        self.is_placed = false;
    }

    /// Whether a tick has put its feet down since it was made or reset.
    pub fn is_placed(&self) -> bool {
        self.is_placed
    }

    /// Whether a posture keeps its root where it is.
    #[inline]
    pub fn is_resting(&self) -> bool {
        self.conduct.as_ref().is_some_and(|conduct| conduct.holds_root())
    }

    /// The same in another world. At another size, a body that bends starts from rest.
    pub(crate) fn transferred<U: Tracking>(&self, by: &Transfer) -> Locomotion<U> {
        let is_same_size = (by.scale - 1.0).abs() < 1e-3;
        let mut whole_body = if is_same_size { self.whole_body.clone() } else { None };
        if let Some(whole_body) = &mut whole_body {
            whole_body.carry(&by.pose);
        }
        Locomotion {
            is_placed: self.is_placed,
            skipped_time: self.skipped_time,
            wander: self.wander.clone(),
            whole_body,
            // A swarm's members take no postures.
            conduct: None,
            gait: self.gait.transferred(by),
            crawler: self.crawler.transferred(by),
        }
    }

    /// The posture that it is in, or on its way to.
    pub fn wanted_posture(&self) -> Posture {
        self.conduct.as_deref().map(Conduct::posture).unwrap_or_default()
    }

    /// Swaps the state of its legs and its body with another's.
    pub fn swap_walk(&mut self, other: &mut Self) {
        std::mem::swap(&mut self.is_placed, &mut other.is_placed);
        std::mem::swap(&mut self.skipped_time, &mut other.skipped_time);
        std::mem::swap(&mut self.whole_body, &mut other.whole_body);
        std::mem::swap(&mut self.conduct, &mut other.conduct);
        std::mem::swap(&mut self.gait, &mut other.gait);
    }

    /// The first half of a tick: moves the root on from where it is found now.
    #[inline]
    pub fn crawl(
        &mut self,
        placed: Transform,
        settings: &CrawlSettings,
        delta: f32,
        world: &mut impl World,
        report: impl FnMut(CrawlEvent),
    ) {
        self.crawler.advance(placed, settings, delta, world, report);
    }

    /// Call in place of [`Self::walk`], in a tick that the legs are to make up for later.
    #[inline]
    pub fn skip_walk(&mut self, delta: f32) {
        self.skipped_time += delta;
    }

    /// Whether the legs have ticks to make up for.
    #[inline]
    pub fn is_behind(&self) -> bool {
        self.skipped_time > 0.0
    }

    /// What the legs are to walk in a tick of `delta` seconds, with the ticks that they have skipped.
    /// If it `eases`, they make up for only a part of those, and go only that far toward `root`.
    #[inline]
    pub fn take_walk(&mut self, root: Transform, delta: f32, eases: bool, build: &Build) -> Walk {
        let whole = delta + std::mem::take(&mut self.skipped_time);
        let part = EASING.pace * delta;
        if !eases || part >= whole || !self.is_placed {
            return Walk { root, delta: whole };
        }
        // A root that has been carried or teleported has not passed through the places between.
        let expected = self.gait.motion.velocity.length() * whole;
        let surprise = (root.position.distance(self.root().position) - expected).abs();
        if surprise > EASING.speed_tolerance * expected + EASING.tolerance * build.rig.leg_length()
        {
            return Walk { root, delta: whole };
        }
        self.skipped_time = whole - part;
        Walk { root: self.root().lerp(&root, part / whole), delta: part }
    }

    /// The second half: moves `feet`, one for each leg, and the body after the root. If the build has
    /// a body, that is left in `body`, unless no time has passed.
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
        body: &mut BodyFrame,
    ) {
        if !input.root.is_finite() || !delta.is_finite() || (self.is_placed && delta <= 0.0) {
            return;
        }
        let is_first = !self.is_placed;
        self.is_placed = true;
        if is_first {
            self.gait = Gait::place(feet, &build.rig, &build.gait, input, world);
        }
        if let Some(body_params) = &build.body_params {
            let tick = WholeBodyTick { build, body_params, input, delta, is_first };
            let whole_body = self.whole_body.get_or_insert_default();
            let is_driven =
                self.conduct.is_some() && self.crawler.wanted_drive().velocity != Vec3::ZERO;
            let outputs =
                &mut Outputs { frame: body, conduct: self.conduct.as_deref_mut(), is_driven };
            whole_body.walk(&mut self.gait, feet, tick, world, &mut report, outputs);
        } else {
            self.whole_body = None;
            body.clear_additions();
            if !is_first {
                self.gait.advance(feet, (&build.rig, &build.gait), input, delta, world, report);
            }
        }
    }

    /// The root as the legs last saw it, or as they moved it.
    #[inline]
    pub fn root(&self) -> Transform {
        self.gait.motion.pose
    }

    /// The trunk's movement on the root as a whole, in the creature's space, at `influence` of its size.
    #[inline]
    pub fn posture(&self, build: &Build, influence: f32) -> Transform {
        match self.whole_body.as_ref().and_then(|whole_body| whole_body.posture) {
            Some(posture) if influence == 1.0 => posture,
            Some(posture) => Transform::IDENTITY.lerp(&posture, influence),
            None => self.gait.posture(&build.rig, influence),
        }
    }

    /// The same at the size that its build shows.
    #[inline]
    pub fn shown_posture(&self, build: &Build) -> Transform {
        self.posture(build, build.posture_influence())
    }

    /// How a foot of a natural gait is held, in world space.
    #[inline]
    pub fn roll(&self, leg: usize) -> Option<FootRoll> {
        self.whole_body.as_ref()?.natural.as_ref()?.roll(leg)
    }

    /// The fraction of the stride that has passed.
    pub fn phase(&self) -> f32 {
        let trail_phase = self.whole_body.as_deref().and_then(WholeBodyState::trail_phase);
        trail_phase.unwrap_or(self.gait.phase())
    }

    /// Which natural gait it is in, and its strides a second.
    pub fn natural_gait(&self) -> Option<(GaitKind, f32)> {
        let natural = self.whole_body.as_ref()?.natural.as_ref()?;
        Some((natural.kind(), natural.cadence()))
    }

    /// Its speed over the ground in √(g·h), where h is the height of its hips.
    pub fn pace(&self, build: &Build) -> f32 {
        let gravity = self.whole_body.as_ref().map_or(USUAL_GRAVITY, |body| body.gravity);
        let unit = (gravity * build.rig.middle().y.abs()).sqrt();
        self.gait.motion.velocity.with_y(0.0).length() / unit.max(1e-6)
    }

    /// Jolts the body by a change of `velocity`, at `offset` from its middle, both in world axes.
    pub fn push(&mut self, build: &Build, velocity: Vec3, offset: Vec3) {
        self.gait.push(&build.rig, velocity, offset);
    }
}
