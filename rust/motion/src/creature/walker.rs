//! A creature that stands by itself.

use super::build::{Build, BuildError};
use super::frames::Frames;
use super::locomotion::Locomotion;
use super::posing::Part;
use crate::base::prefetch::footprint_of;
use crate::locomote::crawl::{CrawlSettings, Drive};
use crate::locomote::gait::natural::NaturalRig;
use crate::locomote::gait::{BodyInput, Foot, FootEvent};
use crate::pose::Pose;
use crate::rig::Rig;
use crate::{Transform, World};

/// A walking creature. Tell it to [`drive`](Self::drive), [`tick`](Self::tick) it at a fixed rate, and
/// [`pose`](Self::pose) it for each frame that is drawn.
#[derive(Clone, Debug)]
// What a drawn frame reads comes first, to share cache lines.
#[repr(C)]
pub struct Creature {
    pub frames: Frames,
    pub locomotion: Locomotion,
    /// One for each leg.
    pub feet: Vec<Foot>,
    pub build: Build,
}

impl Creature {
    /// The creature that a rig describes, with its root at `root`. The rig must be in metres.
    pub fn new(rig: &Rig, root: Transform) -> Result<Self, BuildError> {
        Ok(Self::with_build(Build::from_rig(rig)?, root))
    }

    pub fn with_build(build: Build, root: Transform) -> Self {
        Self {
            frames: Frames::default(),
            locomotion: Locomotion::new(root),
            feet: vec![Foot::UNPLACED; build.rig.leg_count()],
            build,
        }
    }

    /// The address and the size of each thing on the heap that a body's tick reads, for a prefetch.
    pub fn body_footprints(&self) -> impl Iterator<Item = (usize, usize)> {
        let params = self.build.body_params.as_deref();
        let natural = params.and_then(|params| params.natural.as_ref());
        let state = self.locomotion.whole_body.as_deref();
        [state.map(footprint_of), params.map(footprint_of), natural.map(NaturalRig::footprint)]
            .into_iter()
            .flatten()
    }

    /// Sets how it is to move from now on.
    pub fn drive(&mut self, drive: Drive) {
        self.locomotion.drive(drive);
    }

    /// Moves the root over `world` for `delta` seconds, and then the feet and the body. `report`
    /// hears of each foot that lifts or lands.
    pub fn tick(&mut self, delta: f32, world: &mut impl World, report: impl FnMut(FootEvent)) {
        let settings =
            CrawlSettings { is_resting: self.locomotion.is_resting(), ..self.build.crawl };
        let crawler = &mut self.locomotion.crawler;
        crawler.advance(crawler.pose(), &settings, delta, world, |_| {});
        let input = BodyInput::on(crawler);
        self.frames.keep_current();
        self.walk(&input, delta, world, report);
    }

    /// The second half of a tick, for a root that something else has moved.
    #[inline]
    pub fn walk(
        &mut self,
        input: &BodyInput,
        delta: f32,
        world: &mut impl World,
        report: impl FnMut(FootEvent),
    ) {
        let Self { frames, locomotion, feet, build } = self;
        locomotion.walk(feet, build, input, delta, world, report, &mut frames.current.body);
        frames.publish(locomotion, feet, build, delta);
    }

    /// Its root in world space, `alpha` of the way from the tick before to the last.
    pub fn root(&self, alpha: f32) -> Transform {
        self.frames.root(alpha)
    }

    /// Its skeleton at rest, if its build has a model.
    pub fn rest_pose(&self) -> Option<Pose> {
        self.build.model.as_ref().map(|model| Pose::new(&model.skeleton))
    }

    /// Poses it `alpha` of the way from the tick before to the last. `pose` is in the skeleton's space,
    /// and has just been reset or has a clip in it. It casts no rays and changes no state, so it can be
    /// called any number of times. Returns whether every leg that was posed reaches its foot.
    #[inline]
    pub fn pose(&self, alpha: f32, part: Part, pose: &mut Pose) -> bool {
        self.frames.pose(&self.build, alpha, part, pose)
    }

    /// Shows its present state at once, with no blend from the last tick.
    pub fn show_afresh(&mut self) {
        self.frames.is_live = false;
        if self.locomotion.is_placed() {
            self.frames.publish(&self.locomotion, &self.feet, &self.build, 0.0);
        }
    }
}
