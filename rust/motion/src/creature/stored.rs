//! The stored forms of a creature and its snapshot. [`crate::base::stored`] has the rules.

use super::Locomotion;
use super::condition::{Condition, Fall, Hurt, Injuries, Proportions};
use super::conduct::Conduct;
use super::stored_conduct::StoredConduct;
use super::whole_body::WholeBodyState;
use crate::base::stored::convert_list;
use crate::locomote::crawl::Crawler;
use crate::locomote::crawl::animal::stored::StoredAnimal;
use crate::locomote::crawl::stored::StoredCrawler;
use crate::locomote::gait::natural::stored::{StoredManner, StoredNatural};
use crate::locomote::gait::stored::{StoredFoot, StoredGait};
use crate::locomote::stored::{StoredProgress, StoredTrail, StoredWander};
use crate::solve::body::stored::StoredBody;
use crate::solve::whole::stored::{StoredMoving, StoredStagger};
use crate::world::Immobile;
use crate::world::stored::{StoredImmobile, StoredNamedBody, StoredTracked};
use crate::{SurfaceId, Transform};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Version 3 of the snapshot.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredSnapshot {
    /// What every version starts with.
    pub locomotion: StoredLocomotion,
    /// Present if it has more to it than legs under a rigid body.
    pub whole_body: Option<StoredWholeBody>,
    /// What has been done to it, and where it is bound.
    pub condition: StoredCondition,
    /// Seconds that its legs have yet to make up for.
    pub skipped_time: f32,
    pub life: StoredLife,
}

/// What an animal has besides the crawler and the gait of version 2.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct StoredLife {
    /// What its crawler knows of its body and its way.
    animal: Option<Box<StoredAnimal>>,
    /// What makes its gait its own.
    manner: Option<Box<StoredManner>>,
    /// Its posture and its actions.
    conduct: Option<Box<StoredConduct>>,
    /// Seconds for which a crawler that hops still sits.
    hop_wait: f32,
}

impl StoredLife {
    pub fn new<T>(
        crawler: Option<&Crawler<T>>,
        whole_body: Option<&WholeBodyState>,
        conduct: Option<Box<Conduct>>,
    ) -> Self {
        let animal = crawler.and_then(|crawler| crawler.animal.clone());
        let natural = whole_body.and_then(|body| body.natural.as_ref());
        Self {
            animal: animal.map(|animal| Box::new((*animal).into())),
            manner: natural.map(|natural| Box::new(natural.manner.into())),
            conduct: conduct.map(|conduct| Box::new((*conduct).into())),
            hop_wait: crawler.map_or(0.0, |crawler| crawler.hop_wait),
        }
    }

    /// Hands a crawler and a body their parts, and returns the rest.
    pub fn restore<T>(
        self,
        crawler: Option<&mut Crawler<T>>,
        whole_body: Option<&mut WholeBodyState>,
    ) -> Option<Box<Conduct>> {
        if let Some(crawler) = crawler {
            crawler.hop_wait = self.hop_wait;
            crawler.animal = self.animal.map(|animal| Box::new((*animal).into()));
        }
        if let Some((natural, manner)) =
            whole_body.and_then(|it| it.natural.as_mut()).zip(self.manner)
        {
            natural.manner = (*manner).into();
        }
        self.conduct.map(|conduct| Box::new((*conduct).into()))
    }
}

/// Version 2 of the snapshot, which only creatures with a whole body had.
#[derive(Deserialize)]
pub(super) struct StoredSnapshotV2 {
    /// What every version starts with.
    locomotion: StoredLocomotion,
    /// All that is more than legs under a rigid body.
    whole_body: StoredWholeBody,
}

impl From<StoredSnapshotV2> for StoredSnapshot {
    fn from(StoredSnapshotV2 { locomotion, whole_body }: StoredSnapshotV2) -> Self {
        Self {
            locomotion,
            whole_body: Some(whole_body),
            life: StoredLife::default(),
            condition: Condition::default().into(),
            skipped_time: 0.0,
        }
    }
}

/// Version 1 of the snapshot.
#[derive(Deserialize)]
pub(super) struct StoredSnapshotV1 {
    /// What every version starts with.
    locomotion: StoredLocomotion,
}

impl From<StoredSnapshotV1> for StoredSnapshot {
    fn from(StoredSnapshotV1 { locomotion }: StoredSnapshotV1) -> Self {
        Self {
            locomotion,
            whole_body: None,
            life: StoredLife::default(),
            condition: Condition::default().into(),
            skipped_time: 0.0,
        }
    }
}

/// Where a creature is, and how it gets about.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredLocomotion {
    /// The creature's root, in world space.
    pub root: Transform,
    /// What moves it, if a crawler does.
    pub crawler: Option<StoredCrawler<StoredTracked>>,
    /// Its legs and posture, if it has a gait.
    pub legs: Option<StoredLegs>,
    /// What steers it.
    pub wander: Option<StoredWander>,
    /// A lasting name for each surface in use.
    pub surface_names: Vec<(SurfaceId, String)>,
}

/// A gait with its feet.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredLegs {
    /// One for each leg, or none if they have yet to be placed.
    pub feet: Vec<StoredFoot<StoredTracked>>,
    /// The rest of the gait.
    pub gait: StoredGait,
}

/// A swarm's creature, without its feet.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredCreature {
    /// Whether a tick has put its feet down.
    is_placed: bool,
    /// What steers it.
    wander: Option<StoredWander>,
    /// Present if it has more to it than legs under a rigid body.
    whole_body: Option<Box<StoredWholeBody>>,
    /// What moves its feet.
    gait: StoredGait,
    /// What moves its root.
    crawler: StoredCrawler<StoredImmobile>,
    /// Seconds that its legs have yet to make up for.
    skipped_time: f32,
    life: StoredLife,
}

impl From<Locomotion<Immobile>> for StoredCreature {
    fn from(live: Locomotion<Immobile>) -> Self {
        let Locomotion { is_placed, skipped_time, wander, whole_body, conduct, gait, crawler } =
            live;
        Self {
            life: StoredLife::new(Some(&crawler), whole_body.as_deref(), conduct),
            skipped_time,
            is_placed,
            wander: wander.map(Into::into),
            whole_body: whole_body.map(|body| Box::new((*body).into())),
            gait: gait.into(),
            crawler: crawler.into(),
        }
    }
}

impl From<StoredCreature> for Locomotion<Immobile> {
    fn from(stored: StoredCreature) -> Self {
        let mut crawler = stored.crawler.into();
        let mut whole_body = stored.whole_body.map(|body| Box::new((*body).into()));
        Self {
            conduct: stored.life.restore(Some(&mut crawler), whole_body.as_deref_mut()),
            is_placed: stored.is_placed,
            skipped_time: stored.skipped_time,
            wander: stored.wander.map(Into::into),
            whole_body,
            gait: stored.gait.into(),
            crawler,
        }
    }
}

/// All of a creature that is more than legs under a rigid body.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredWholeBody {
    /// Its natural gait, if it has one.
    natural: Option<StoredNatural>,
    /// The trunk's movement, unless the gait's own posture is that.
    posture: Option<Transform>,
    /// Its neck and tail.
    body: StoredBody,
    /// The track that a long body lies along.
    trail: StoredTrail,
    /// The rotations of a sprawling body's pelvis and chest.
    girdles: [Vec3; 2],
    /// In m/s².
    gravity: f32,
    /// Seconds until gravity is looked up again.
    gravity_wait: f32,
    /// The root in the last tick.
    root: Transform,
}

impl From<WholeBodyState> for StoredWholeBody {
    fn from(live: WholeBodyState) -> Self {
        let WholeBodyState { natural, posture, body, trail, girdles, gravity, gravity_wait, root } =
            live;
        Self {
            natural: natural.map(Into::into),
            posture,
            body: body.into(),
            trail: trail.into(),
            girdles,
            gravity,
            gravity_wait,
            root,
        }
    }
}

impl From<StoredWholeBody> for WholeBodyState {
    fn from(stored: StoredWholeBody) -> Self {
        Self {
            natural: stored.natural.map(Into::into),
            posture: stored.posture,
            body: stored.body.into(),
            trail: stored.trail.into(),
            girdles: stored.girdles,
            gravity: stored.gravity,
            gravity_wait: stored.gravity_wait,
            root: stored.root,
        }
    }
}

/// What a snapshot holds besides a creature's motion.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredCondition {
    /// What tells its build from others.
    proportions: Option<StoredProportions>,
    /// Its progress through a map.
    route: StoredProgress,
    /// Its wounds.
    injuries: StoredInjuries,
    /// Present while any part of it is limp.
    fall: Option<StoredFall>,
    /// What multiplies its albedo, as red, green, blue and alpha.
    tint: Option<[f32; 4]>,
    /// The first bone of each leg that has been taken off its solver.
    removed_legs: Vec<String>,
    /// What its place is measured against, in world space.
    landmark: Option<StoredNamedBody>,
    /// The lasting name of the creature that it rides.
    mount: Option<String>,
}

impl From<Condition> for StoredCondition {
    fn from(live: Condition) -> Self {
        let Condition { proportions, route, injuries, fall, tint, removed_legs, landmark, mount } =
            live;
        Self {
            proportions: proportions.map(Into::into),
            route: route.into(),
            injuries: injuries.into(),
            fall: fall.map(Into::into),
            tint,
            removed_legs,
            landmark: landmark.map(Into::into),
            mount,
        }
    }
}

impl From<StoredCondition> for Condition {
    fn from(stored: StoredCondition) -> Self {
        Self {
            proportions: stored.proportions.map(Into::into),
            route: stored.route.into(),
            injuries: stored.injuries.into(),
            fall: stored.fall.map(Into::into),
            tint: stored.tint,
            removed_legs: stored.removed_legs,
            landmark: stored.landmark.map(Into::into),
            mount: stored.mount,
        }
    }
}

/// What tells one build of creature from another.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredProportions {
    /// Where each hip is, in the creature's space and in L.
    hips: Vec<Vec3>,
}

impl From<Proportions> for StoredProportions {
    fn from(Proportions { hips }: Proportions) -> Self {
        Self { hips }
    }
}

impl From<StoredProportions> for Proportions {
    fn from(StoredProportions { hips }: StoredProportions) -> Self {
        Self { hips }
    }
}

/// A creature's wounds.
#[derive(Serialize, Deserialize)]
struct StoredInjuries {
    /// The bones that are hurt.
    hurts: Vec<StoredHurt>,
    /// The names of the bones that are cut off.
    severed: Vec<String>,
    /// Its drift from a shove.
    stagger: StoredStagger,
}

impl From<Injuries> for StoredInjuries {
    fn from(Injuries { hurts, severed, stagger }: Injuries) -> Self {
        Self { hurts: convert_list(hurts), severed, stagger: stagger.into() }
    }
}

impl From<StoredInjuries> for Injuries {
    fn from(StoredInjuries { hurts, severed, stagger }: StoredInjuries) -> Self {
        Self { hurts: convert_list(hurts), severed, stagger: stagger.into() }
    }
}

/// One wound.
#[derive(Serialize, Deserialize)]
struct StoredHurt {
    /// The bone's name.
    bone: String,
    /// From 0, which is unhurt, to 1.
    amount: f32,
}

impl From<Hurt> for StoredHurt {
    fn from(Hurt { bone, amount }: Hurt) -> Self {
        Self { bone, amount }
    }
}

impl From<StoredHurt> for Hurt {
    fn from(StoredHurt { bone, amount }: StoredHurt) -> Self {
        Self { bone, amount }
    }
}

/// A ragdoll.
#[derive(Serialize, Deserialize)]
struct StoredFall {
    /// The names of the bones that were handed to physics. With none, the whole body was.
    tops: Vec<String>,
    /// The name and the motion of each limp bone.
    bones: Vec<(String, StoredMoving)>,
}

impl From<Fall> for StoredFall {
    fn from(Fall { tops, bones }: Fall) -> Self {
        Self { tops, bones: bones.into_iter().map(|(name, bone)| (name, bone.into())).collect() }
    }
}

impl From<StoredFall> for Fall {
    fn from(StoredFall { tops, bones }: StoredFall) -> Self {
        Self { tops, bones: bones.into_iter().map(|(name, bone)| (name, bone.into())).collect() }
    }
}
