//! The clips that a person moves with, and those that are left to be played by name.

use super::choice::{self, Candidate, Stated};
use super::humanoid::Humanoid;
use super::loops::{in_place, looped};
use super::measure::ClipMotion;
use super::natural;
use crate::pose::Clip;
use glam::Vec3;

/// Speeds are Froude numbers: the square of the speed, over gravity and the height of the hips.
struct Tuning {
    /// In m/s².
    gravity: f32,
    /// Of the walk and the run that are made.
    walk_froude: f32,
    run_froude: f32,
    /// A gait that is slower than this is a walk, even if its feet are seldom down.
    max_walk_froude: f32,
    /// One that is faster than this is a run, even if they are down for long.
    max_brisk_walk_froude: f32,
    /// It runs no faster than this unless the game says so, whatever its clips do.
    max_usual_froude: f32,
    /// Nor does it crouch along at more than this fraction of its walk's speed.
    max_crouch_speed: f32,
    /// How far the hips go down and back for a crouch that is made, standing and walking, in L.
    crouch_offset: Vec3,
    crouch_walk_offset: Vec3,
    /// How far its trunk leans, in radians.
    crouch_lean: f32,
    /// No crouch leaves less than this fraction of a person's height.
    min_crouched_fraction: f32,
}

const TUNING: Tuning = Tuning {
    gravity: 9.8,
    walk_froude: 0.2,
    run_froude: 1.5,
    max_walk_froude: 0.5,
    max_brisk_walk_froude: 1.0,
    max_usual_froude: 2.6,
    max_crouch_speed: 0.75,
    crouch_offset: Vec3::new(0.0, -0.42, 0.1),
    crouch_walk_offset: Vec3::new(0.0, -0.28, 0.05),
    crouch_lean: 0.45,
    min_crouched_fraction: 0.4,
};

/// A clip that loops in place.
#[derive(Clone, Debug)]
pub struct Looped {
    pub clip: Clip,
    /// How fast the ground goes by under it, in m/s.
    pub speed: f32,
    pub is_run: bool,
}

/// The gaits that go one way.
#[derive(Clone, Debug)]
pub struct Heading {
    /// A unit vector in body space.
    pub direction: Vec3,
    /// The slowest is first. There is at least one.
    pub gaits: Vec<Looped>,
}

/// The clips for standing upright, or for crouching.
#[derive(Clone, Debug)]
pub struct Stance {
    pub idle: Looped,
    /// Forward is first, if there is such a one.
    pub headings: Vec<Heading>,
}

/// A clip that is played only when it is asked for.
#[derive(Clone, Debug)]
pub struct Action {
    /// The candidate that it is made from.
    pub candidate: usize,
    pub clip: Clip,
    /// Whether it is meant to repeat.
    pub loops: bool,
    /// Whether its last frame is to be kept, as a death's is.
    pub holds: bool,
    /// Where the body is to be in each frame, if the clip's travel has been taken out.
    pub path: Vec<Vec3>,
}

#[derive(Clone, Debug)]
pub struct ClipSet {
    pub standing: Stance,
    pub crouching: Stance,
    /// A loop for falling.
    pub air: Option<Looped>,
    pub actions: Vec<Action>,
}

impl ClipSet {
    /// Sorts the candidates. An idle, a walk or a run that they lack is recorded from the natural
    /// gait, and a crouch is bent from the upright clips. Those are named `natural_…` and `…_crouched`.
    pub fn new(candidates: &[Candidate], stated: &Stated, person: &Humanoid) -> Self {
        let idle = stated.idle.or_else(|| choice::idle(candidates, person, false));
        let crouch = stated.crouch.or_else(|| choice::idle(candidates, person, true));
        let air = stated.air.or_else(|| choice::air(candidates));
        let gaits = stated.gaits.clone().unwrap_or_else(|| choice::gaits(candidates, person));
        let loop_of = |index: usize| Looped::of(&candidates[index], person);
        let headings = |is_crouched: bool| {
            let gaits = gaits.iter().map(|&index| &candidates[index]);
            by_heading(gaits.filter(|it| it.is_crouched() == is_crouched).collect(), person)
        };

        let mut standing = Stance {
            idle: idle.map_or_else(|| natural_idle(person), loop_of),
            headings: headings(false),
        };
        standing.add_natural_gaits(person);
        let bent_idle = || standing.idle.crouched(person, TUNING.crouch_offset);
        let mut crouching =
            Stance { idle: crouch.map_or_else(bent_idle, loop_of), headings: headings(true) };
        if crouching.headings.is_empty() {
            let bent = |heading: &Heading| Heading {
                direction: heading.direction,
                gaits: vec![heading.gaits[0].crouched(person, TUNING.crouch_walk_offset)],
            };
            let walks = |it: &&Heading| !it.gaits[0].is_run;
            crouching.headings = standing.headings.iter().filter(walks).map(bent).collect();
        }

        let is_left =
            |index: &usize| !gaits.contains(index) && ![idle, crouch, air].contains(&Some(*index));
        let action = |index: usize| Action::of(index, &candidates[index], person);
        let actions = (0..candidates.len()).filter(is_left).map(action).collect();
        let falling = |index: usize| Looped {
            clip: looped(&candidates[index].clip, person, 0.0),
            speed: 0.0,
            is_run: false,
        };
        Self { standing, crouching, air: air.map(falling), actions }
    }
}

impl ClipSet {
    /// All clips but the actions.
    pub fn loops(&self) -> impl Iterator<Item = &Looped> {
        let stances = [&self.standing, &self.crouching];
        let gaits = stances.into_iter().flat_map(|it| &it.headings).flat_map(|it| &it.gaits);
        stances.into_iter().map(|stance| &stance.idle).chain(gaits).chain(&self.air)
    }

    /// The speed of the slowest forward gait, in m/s.
    pub fn walk_speed(&self) -> Option<f32> {
        Some(self.standing.headings.first()?.gaits[0].speed)
    }

    /// That of the slowest forward run, or else of the fastest walk.
    pub fn run_speed(&self, person: &Humanoid) -> Option<f32> {
        let gaits = &self.standing.headings.first()?.gaits;
        let run = gaits.iter().find(|gait| gait.is_run).or(gaits.last())?;
        Some(run.speed.min(speed_at(TUNING.max_usual_froude, person)))
    }

    pub fn crouch_speed(&self) -> Option<f32> {
        let own = self.crouching.headings.first()?.gaits[0].speed;
        Some(own.min(TUNING.max_crouch_speed * self.walk_speed()?))
    }

    /// The fraction of its `height` that the person has in the crouching idle.
    pub fn crouched_fraction(&self, person: &Humanoid, height: f32) -> f32 {
        let head = person.head();
        let drop =
            person.rig.skeleton.at(head).y - self.crouching.idle.clip.frames[0][head].position.y;
        (1.0 - drop / height).clamp(TUNING.min_crouched_fraction, 1.0)
    }
}

impl Looped {
    fn of(candidate: &Candidate, person: &Humanoid) -> Self {
        let clip = looped(&candidate.clip, person, candidate.motion.floor);
        let speed = candidate.velocity().length();
        let has_long_steps = candidate.motion.has_long_steps;
        let most =
            if has_long_steps { TUNING.max_brisk_walk_froude } else { TUNING.max_walk_froude };
        let is_run = speed > speed_at(most, person);
        Self { clip, speed, is_run }
    }

    fn natural(person: &Humanoid, name: &str, speed: f32) -> Option<Self> {
        let clip = natural::record(person, name, speed)?;
        // The gait's own limits may have kept it from the speed that was asked for.
        let reached = ClipMotion::of(&clip, person).gait.map_or(speed, Vec3::length);
        Some(Self {
            clip: looped(&clip, person, 0.0),
            speed: reached,
            is_run: speed > speed_at(TUNING.max_walk_froude, person),
        })
    }

    /// `offset` moves the hips, in L.
    fn crouched(&self, person: &Humanoid, offset: Vec3) -> Self {
        let mut clip = self.clip.clone();
        clip.name += "_crouched";
        for frame in &mut clip.frames {
            person.crouch(frame, offset * person.leg_length(), TUNING.crouch_lean);
        }
        Self { clip, ..*self }
    }
}

impl Stance {
    fn add_natural_gaits(&mut self, person: &Humanoid) {
        let is_forward = |heading: &Heading| heading.direction == Vec3::NEG_Z;
        let has_forward = self.headings.first().is_some_and(is_forward);
        let mut gaits = if has_forward { self.headings.remove(0).gaits } else { Vec::new() };
        if gaits.iter().all(|gait| gait.is_run) {
            gaits.extend(Looped::natural(
                person,
                "natural_walk",
                speed_at(TUNING.walk_froude, person),
            ));
        }
        if gaits.iter().all(|gait| !gait.is_run) {
            gaits.extend(Looped::natural(
                person,
                "natural_run",
                speed_at(TUNING.run_froude, person),
            ));
        }
        gaits.sort_by(|a, b| a.speed.total_cmp(&b.speed));
        if !gaits.is_empty() {
            self.headings.insert(0, Heading { direction: Vec3::NEG_Z, gaits });
        }
    }
}

impl Action {
    fn of(index: usize, candidate: &Candidate, person: &Humanoid) -> Self {
        let motion = &candidate.motion;
        let loops = motion.loops && (candidate.name().says_loop() || motion.gait.is_some());
        let holds = motion.ends_lying && !loops;
        let (clip, path) = if motion.drifts && !holds {
            in_place(&candidate.clip, person)
        } else {
            (candidate.clip.clone(), Vec::new())
        };
        Self { candidate: index, clip, loops, holds, path }
    }
}

/// In m/s.
fn speed_at(froude: f32, person: &Humanoid) -> f32 {
    (froude * TUNING.gravity * person.hip_height()).sqrt()
}

/// A person who cannot walk by the natural gait keeps the rest pose.
fn natural_idle(person: &Humanoid) -> Looped {
    const NAME: &str = "natural_idle";
    let still = || Clip { name: NAME.into(), duration: 1.0, frames: vec![person.rest_frame(); 2] };
    let clip = natural::record(person, NAME, 0.0).unwrap_or_else(still);
    Looped { clip: looped(&clip, person, 0.0), speed: 0.0, is_run: false }
}

fn by_heading(mut gaits: Vec<&Candidate>, person: &Humanoid) -> Vec<Heading> {
    gaits.sort_by(|a, b| a.velocity().length().total_cmp(&b.velocity().length()));
    gaits.sort_by_key(|gait| gait.heading());
    let heading = |group: &[&Candidate]| {
        let mean = group.iter().map(|gait| gait.velocity().normalize_or_zero()).sum::<Vec3>();
        let is_forward = group[0].heading() == 0;
        Heading {
            direction: if is_forward { Vec3::NEG_Z } else { mean.normalize_or(Vec3::NEG_Z) },
            gaits: group.iter().map(|gait| Looped::of(gait, person)).collect(),
        }
    };
    gaits.chunk_by(|a, b| a.heading() == b.heading()).map(heading).collect()
}
