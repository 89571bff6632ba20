//! What all creatures of one kind have in common.

use crate::base::math::lerp;
use crate::locomote::crawl::CrawlSettings;
use crate::locomote::gait::natural::{NaturalRig, Style};
use crate::locomote::gait::{GaitSettings, WalkerRig};
use crate::solve::body::BodyRig;
use crate::solve::leg::UprightLeg;

/// A creature's legs, body and settings, in its own space. Any number of creatures can share one.
#[derive(Clone, Debug)]
pub struct Build {
    pub crawl: CrawlSettings,
    pub gait: GaitSettings,
    pub rig: WalkerRig,
    /// `None` for legs under a rigid body, which need nothing more.
    pub physique: Option<Box<Physique>>,
}

/// What it takes to move a whole body.
#[derive(Clone, Debug, Default)]
pub struct Physique {
    pub body: Option<BodyRig>,
    /// For each leg, the bone that carries it.
    pub mounts: Vec<Option<usize>>,
    /// Present if the legs walk by size and speed, and not by patterns.
    pub natural: Option<NaturalRig>,
    pub style: Style,
    /// How much of the body's bend is shown, 0 to 1. The legs are planned for that much.
    pub influence: f32,
}

impl Build {
    /// Legs under a rigid body, with the usual settings.
    pub fn new(rig: WalkerRig) -> Self {
        Self {
            crawl: CrawlSettings::new(rig.ride_height()),
            gait: GaitSettings::default(),
            rig,
            physique: None,
        }
    }

    /// The layers that it stands on.
    pub fn mask(&self) -> u32 {
        if self.rig.leg_count() == 0 { self.crawl.collision_mask } else { self.rig.search_mask() }
    }

    /// How much of the trunk's movement is shown. A body shows all of it, being posed with it.
    #[inline]
    pub fn posture_influence(&self) -> f32 {
        let aligned = self.gait.posture.map_or(0.0, |posture| posture.influence);
        match self
            .physique
            .as_ref()
            .filter(|physique| physique.body.is_some() && physique.natural.is_some())
        {
            Some(physique) => lerp(aligned, 1.0, physique.influence),
            None => aligned,
        }
    }

    /// The radius about the root that holds its legs, and a long body.
    pub fn radius(&self) -> f32 {
        self.rig
            .radius()
            .max(self.body().and_then(|body| body.long.as_ref()).map_or(0.0, |spine| spine.length))
    }

    pub fn body(&self) -> Option<&BodyRig> {
        self.physique.as_ref()?.body.as_ref()
    }
}

impl Physique {
    /// `upright` has each of `rig`'s legs if they are to walk naturally. `None` if nothing is needed.
    pub fn new(
        rig: &WalkerRig,
        body: Option<BodyRig>,
        mounts: Vec<Option<usize>>,
        upright: &[UprightLeg],
    ) -> Option<Box<Self>> {
        let is_long = body.as_ref().is_some_and(|body| body.long.is_some());
        let natural = NaturalRig::new(rig, upright, body.as_ref().is_some_and(BodyRig::is_erect))
            .filter(|_| !is_long);
        (body.is_some() || natural.is_some()).then(|| {
            Box::new(Self { body, mounts, natural, style: Style::default(), influence: 1.0 })
        })
    }
}
