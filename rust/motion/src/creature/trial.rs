//! Checks a rig by walking it a few steps on a level floor, and watching its skin as a person would.
//!
//! A leg that the analyser has missed or misread shows there: skin is dragged, sinks or tears, or the
//! body slides along on nothing. Lengths are in sizes of the model, unless they say otherwise.

use super::build::BuildError;
use super::posing::Part;
use super::walker::Creature;
use crate::Transform;
use crate::base::scaled::ScaledTransform;
use crate::locomote::gait::BodyInput;
use crate::pose::Pose;
use crate::rig::analyse::{Reading, SkinnedModel};
use crate::rig::{BodyType, Rig, Skin, SkinVertex};
use crate::world::Plane;
use glam::Vec3;

struct Tuning {
    /// The most vertices that are watched besides the lowest of each bone, and the most edges.
    max_samples: usize,
    /// A model's size is its height, or this fraction of its length if that is more.
    length_fraction: f32,
    /// The speed of the walk, as a Froude number.
    froude: f32,
    /// In m/s².
    gravity: f32,
    /// The ticks in which it covers one size of its rig.
    ticks_per_size: usize,
    /// How many of those it covers before it is watched, and while it is.
    warm_up_distance: usize,
    watched_distance: usize,
    /// The skin is looked at in one of this many ticks.
    sample_interval: usize,
    /// Skin that is this low is on the floor.
    floor_height: f32,
    /// Skin is still if it moves at less than this fraction of the body's speed.
    still_speed: f32,
    /// The least fraction of the time for which some skin must be still on the floor.
    min_support: f32,
    /// The most that skin may sink.
    max_depth: f32,
    /// The most that an edge may grow.
    max_stretch: f32,
    /// The severity of skin that is dragged, and of a body that has no support.
    dragged_severity: f32,
    /// What a fault costs a reading's score, and again for each unit of severity up to the most that counts.
    severity_cost: f32,
    max_counted_severity: f32,
    /// A reading with more legs than this pays for a fault in proportion, since it earns so.
    usual_legs: f32,
}

const TUNING: Tuning = Tuning {
    max_samples: 1500,
    length_fraction: 0.3,
    froude: 0.2,
    gravity: 9.8,
    ticks_per_size: 30,
    warm_up_distance: 3,
    watched_distance: 3,
    sample_interval: 4,
    floor_height: 0.02,
    still_speed: 0.35,
    min_support: 0.6,
    max_depth: 0.055,
    max_stretch: 0.28,
    dragged_severity: 2.0,
    severity_cost: 0.3,
    max_counted_severity: 6.0,
    usual_legs: 6.0,
};

/// What is wrong with a bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// The bone's leg or body cannot be solved.
    Unsolvable,
    /// Its skin touches the floor and never steps.
    Dragged,
    /// Its skin goes through the floor.
    Sinks,
    /// Its skin is torn from that of this other bone.
    Tears(usize),
    /// Its leg and the others float or slide, and do not stand on the floor.
    Slides,
}

/// The worst thing that was seen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub bone: usize,
    /// 1 at the limit.
    pub severity: f32,
}

/// A reading that has been tried.
pub struct Verdict {
    pub reading: Reading,
    /// The model's skin in the pose that the reading stands in.
    pub skin: Skin,
    pub fault: Option<Fault>,
}

impl Verdict {
    fn score(&self) -> f32 {
        match self.fault {
            Some(Fault { kind: FaultKind::Unsolvable, .. }) => f32::MIN,
            Some(Fault { severity, .. }) => {
                let counted = 1.0 + severity.min(TUNING.max_counted_severity);
                let weight = (self.reading.rig.legs.len() as f32 / TUNING.usual_legs).max(1.0);
                self.reading.score - TUNING.severity_cost * counted * weight
            }
            None => self.reading.score,
        }
    }
}

/// Tries the readings of a model, the likeliest first, until no later one could be better.
pub fn best_reading(model: &SkinnedModel, readings: Vec<Reading>) -> Option<Verdict> {
    let mut best: Option<Verdict> = None;
    for reading in readings {
        if best.as_ref().is_some_and(|best| best.score() >= reading.score) {
            break;
        }
        let skin = model.skin_for(&reading.rig);
        let verdict = Verdict { fault: check(&reading.rig, &skin), reading, skin };
        if best.as_ref().is_none_or(|best| verdict.score() > best.score()) {
            best = Some(verdict);
        }
    }
    best
}

/// A rig's creature, and where its skin is.
pub struct TrialWalker {
    pub creature: Creature,
    pose: Pose,
    /// From the rig's space to the creature's.
    into_stance: Transform,
    /// What takes each bone's skin from rest to where it is, in the creature's space.
    pub movements: Vec<Transform>,
}

impl TrialWalker {
    /// At the origin, with its feet yet to be placed.
    pub fn new(rig: &Rig) -> Result<Self, BuildError> {
        let creature = Creature::new(rig, Transform::IDENTITY)?;
        let pose = creature.rest_pose().expect("a creature that is made from a rig has its model");
        let movements = vec![Transform::IDENTITY; rig.skeleton.len()];
        Ok(Self { creature, pose, into_stance: rig.stance.inverse(), movements })
    }

    /// Poses it as the last tick has left it.
    pub fn pose(&mut self) {
        self.pose.reset();
        self.creature.pose(1.0, Part::Whole, &mut self.pose);
        let Transform { rotation, position } = self.into_stance;
        self.pose.set_space(&ScaledTransform {
            rotation,
            position: position.into(),
            ..ScaledTransform::IDENTITY
        });
        for (bone, movement) in self.movements.iter_mut().enumerate() {
            *movement = self.pose.movement(bone);
        }
    }

    /// Where a vertex of the rig's space is, in the creature's.
    pub fn skin(&self, vertex: &SkinVertex) -> Vec3 {
        vertex.moved(|bone, point| self.movements[bone].point(self.into_stance.point(point)))
    }
}

/// Walks a rig, and returns the worst fault that is over its limit.
fn check(rig: &Rig, skin: &Skin) -> Option<Fault> {
    if !rig.build.walks() {
        return None;
    }
    let mut walker = match TrialWalker::new(rig) {
        Ok(walker) => walker,
        Err(BuildError { bone }) => {
            return Some(Fault { kind: FaultKind::Unsolvable, bone, severity: f32::MAX });
        }
    };
    let layouts = &walker.creature.build.rig;
    if let Some(leg) = (0..rig.legs.len()).find(|&leg| !layouts.layout(leg).reaches_home()) {
        let severity = TUNING.dragged_severity;
        return Some(Fault { kind: FaultKind::Slides, bone: rig.legs[leg].root_bone, severity });
    }
    let mut watch = SkinWatch::new(rig, skin)?;
    let step = rig.size() / TUNING.ticks_per_size as f32;
    let delta = step / (TUNING.froude * TUNING.gravity * rig.size()).sqrt();
    let warm_up_ticks = TUNING.warm_up_distance * TUNING.ticks_per_size;
    let watched_ticks = TUNING.watched_distance * TUNING.ticks_per_size;
    for tick in 0..warm_up_ticks + watched_ticks {
        let position = Vec3::NEG_Z * (step * tick as f32);
        let input = BodyInput::new(Transform { position, ..Transform::IDENTITY });
        walker.creature.walk(&input, delta, &mut Plane(Transform::IDENTITY), |_| {});
        // Each look compares two ticks in a row.
        if tick >= warm_up_ticks && tick % TUNING.sample_interval < 2 {
            walker.pose();
            if tick.is_multiple_of(TUNING.sample_interval) {
                watch.remember(&walker, position);
            } else {
                watch.observe(&walker, position, step);
            }
        }
    }
    watch.worst_fault()
}

/// Whether one of the bones `tops` carries a vertex's owner.
fn is_carried(rig: &Rig, tops: &[usize], vertex: &SkinVertex) -> bool {
    tops.iter().any(|&top| rig.skeleton.carries(top, vertex.owner()))
}

/// Evenly spaced items, and no more than are watched.
fn sampled<T>(items: Vec<T>) -> impl Iterator<Item = T> {
    let step = items.len().div_ceil(TUNING.max_samples).max(1);
    items.into_iter().step_by(step)
}

struct WatchedVertex<'a> {
    vertex: &'a SkinVertex,
    /// Where it was a tick ago, in world space.
    last: Vec3,
    /// Whether it has been sliding on the floor at every look. A tail may.
    is_dragged: bool,
}

/// A sample of a rig's skin, and the faults that it has shown.
struct SkinWatch<'a> {
    rig: &'a Rig,
    /// In metres.
    size: f32,
    vertices: Vec<WatchedVertex<'a>>,
    edges: Vec<[&'a SkinVertex; 2]>,
    /// How often it has been looked at, and how often some skin was then still on the floor.
    looks: usize,
    supported_looks: usize,
    worst: Option<Fault>,
}

impl<'a> SkinWatch<'a> {
    /// `None` if there is no skin to watch.
    fn new(rig: &'a Rig, skin: &'a Skin) -> Option<Self> {
        let bone_count = rig.skeleton.len();
        let all: Vec<_> = skin.vertices.iter().filter(|it| it.is_valid(bone_count)).collect();
        let local = |vertex: &SkinVertex| rig.stance.local_point(vertex.position);
        let high = all.iter().map(|vertex| local(vertex)).reduce(Vec3::max)?;
        let sides = high - all.iter().map(|vertex| local(vertex)).reduce(Vec3::min)?;
        let mut lowest: Vec<Option<&SkinVertex>> = vec![None; bone_count];
        for &vertex in &all {
            let known = lowest[vertex.owner()].get_or_insert(vertex);
            if local(vertex).y < local(known).y {
                *known = vertex;
            }
        }
        let watched = |vertex: &'a SkinVertex| WatchedVertex {
            vertex,
            last: Vec3::ZERO,
            is_dragged: rig.build != BodyType::Long && !is_carried(rig, &rig.body.tail, vertex),
        };
        // A folding wing stretches its web, so its edges are left out.
        let is_off_wings =
            |ends: &[&SkinVertex; 2]| !ends.iter().any(|end| is_carried(rig, &rig.body.wings, end));
        Some(Self {
            rig,
            size: sides.y.max(TUNING.length_fraction * sides.max_element()),
            vertices: sampled(all).chain(lowest.into_iter().flatten()).map(watched).collect(),
            edges: sampled(skin.seams(bone_count).filter(is_off_wings).collect()).collect(),
            looks: 0,
            supported_looks: 0,
            worst: None,
        })
    }

    /// Notes where the skin is, a tick before a look. The walker's root is at `root`.
    fn remember(&mut self, walker: &TrialWalker, root: Vec3) {
        for watched in &mut self.vertices {
            watched.last = root + walker.skin(watched.vertex);
        }
    }

    /// Looks at the walker's present pose. Its root has gone `travel` in the last tick.
    fn observe(&mut self, walker: &TrialWalker, root: Vec3, travel: f32) {
        let mut is_supported = false;
        let mut worst = self.worst;
        for watched in &mut self.vertices {
            let position = root + walker.skin(watched.vertex);
            let is_down = position.y < TUNING.floor_height * self.size;
            let is_still = watched.last.distance(position) < TUNING.still_speed * travel;
            is_supported |= is_down && is_still;
            watched.is_dragged &= is_down && !is_still;
            let severity = -position.y / (self.size * TUNING.max_depth);
            keep_worse(&mut worst, FaultKind::Sinks, watched.vertex.owner(), severity);
        }
        for &[from, to] in &self.edges {
            let rest_length = from.position.distance(to.position);
            let stretch = walker.skin(from).distance(walker.skin(to)) - rest_length;
            let severity = stretch / (self.size * TUNING.max_stretch);
            keep_worse(&mut worst, FaultKind::Tears(to.owner()), from.owner(), severity);
        }
        self.worst = worst;
        self.looks += 1;
        if is_supported {
            self.supported_looks += 1;
        }
    }

    fn worst_fault(mut self) -> Option<Fault> {
        let severity = TUNING.dragged_severity;
        if let Some(dragged) = self.vertices.iter().find(|watched| watched.is_dragged) {
            keep_worse(&mut self.worst, FaultKind::Dragged, dragged.vertex.owner(), severity);
        }
        if let Some(leg) = self.rig.legs.first()
            && (self.supported_looks as f32) < TUNING.min_support * self.looks as f32
        {
            keep_worse(&mut self.worst, FaultKind::Slides, leg.root_bone, severity);
        }
        self.worst
    }
}

/// Replaces `worst` with a fault that is over its limit, and is worse.
fn keep_worse(worst: &mut Option<Fault>, kind: FaultKind, bone: usize, severity: f32) {
    if severity > worst.map_or(1.0, |fault| fault.severity) {
        *worst = Some(Fault { kind, bone, severity });
    }
}
