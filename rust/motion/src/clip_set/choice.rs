//! Chooses the clips that a person stands, walks and runs with.

use super::humanoid::Humanoid;
use super::loops::mend_end;
use super::measure::ClipMotion;
use super::names::ClipName;
use crate::pose::Clip;
use glam::Vec3;
use std::f32::consts::TAU;

struct Tuning {
    /// A clip's feet stand on the ground if its floor is this near to that, in L.
    max_floor_height: f32,
    /// Hips that are lower than this fraction of their height are crouching.
    crouch_height: f32,
    /// The same for a clip that is named for crouching.
    named_crouch_height: f32,
    /// Lower than this, it sits or lies.
    min_height: f32,
    /// The most that an idle moves its hands, in L/s.
    max_idle_activity: f32,
    /// What each L/s of that adds to its cost.
    activity_cost: f32,
    /// What is added to the cost of the model's own clips, so that those which were given win.
    own_clip_cost: f32,
    /// Of two gaits with one heading, the faster is kept too if it is this many times as fast.
    min_speed_ratio: f32,
    /// A second gait for a heading may cost this much more than its best.
    max_extra_cost: f32,
}

const TUNING: Tuning = Tuning {
    max_floor_height: 0.3,
    crouch_height: 0.7,
    named_crouch_height: 0.93,
    min_height: 0.3,
    max_idle_activity: 0.8,
    activity_cost: 1.0,
    own_clip_cost: 100.0,
    min_speed_ratio: 1.2,
    max_extra_cost: 1.5,
};

/// Gaits are grouped into this many headings.
const HEADINGS: f32 = 8.0;

/// A clip on the person's own skeleton, in body space.
pub struct Candidate {
    pub clip: Clip,
    pub motion: ClipMotion,
    /// Whether it came with the model, and was not given besides.
    pub is_own: bool,
}

impl Candidate {
    /// `None` if the clip cannot be used with this person's skeleton.
    pub fn new(mut clip: Clip, person: &Humanoid, is_own: bool) -> Option<Self> {
        if !clip.is_usable(person.rig.skeleton.len()) {
            return None;
        }
        mend_end(&mut clip, person);
        let motion = ClipMotion::of(&clip, person);
        Some(Self { clip, motion, is_own })
    }

    pub(super) fn name(&self) -> ClipName {
        ClipName::new(&self.clip.name)
    }

    pub(super) fn velocity(&self) -> Vec3 {
        self.motion.gait.unwrap_or_default()
    }

    /// Which of the `HEADINGS` it goes in. Forward is 0.
    pub(super) fn heading(&self) -> i32 {
        let velocity = self.velocity();
        let turns = (-velocity.x).atan2(-velocity.z) / TAU;
        (turns * HEADINGS).round().rem_euclid(HEADINGS) as i32
    }

    pub(super) fn is_crouched(&self) -> bool {
        let is_named = self.name().says_crouch();
        self.motion.height
            < if is_named { TUNING.named_crouch_height } else { TUNING.crouch_height }
    }

    fn cost(&self) -> f32 {
        self.name().cost() + if self.is_own { TUNING.own_clip_cost } else { 0.0 }
    }

    /// Whether it could be played over and over, on the ground.
    fn is_everyday(&self, person: &Humanoid) -> bool {
        let ClipMotion { loops, is_upright, floor, height, .. } = self.motion;
        let name = self.name();
        loops
            && is_upright
            && floor.abs() < TUNING.max_floor_height * person.leg_length()
            && height > TUNING.min_height
            && !name.is_action()
            && !name.is_airborne()
    }
}

/// Clips that the user has chosen, as indices of candidates. The rest are found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stated {
    pub idle: Option<usize>,
    pub crouch: Option<usize>,
    pub air: Option<usize>,
    /// Each must have a gait.
    pub gaits: Option<Vec<usize>>,
}

/// The calmest clip that stands still, upright or crouching.
pub(super) fn idle(
    candidates: &[Candidate],
    person: &Humanoid,
    is_crouched: bool,
) -> Option<usize> {
    let fits = |it: &Candidate| {
        it.is_everyday(person)
            && it.motion.stands
            && !it.motion.has_spread_arms
            && it.motion.activity < TUNING.max_idle_activity
            && it.is_crouched() == is_crouched
    };
    cheapest(candidates, fits, |it| it.cost() + TUNING.activity_cost * it.motion.activity)
}

/// A loop for falling. In place it looks like a crouch, so its name must say what it is.
pub(super) fn air(candidates: &[Candidate]) -> Option<usize> {
    let fits = |it: &Candidate| {
        let name = it.name();
        name.is_airborne()
            && name.says_loop()
            && !name.is_action()
            && it.motion.loops
            && it.motion.is_upright
    };
    cheapest(candidates, fits, Candidate::cost)
}

/// For each heading, the plainest gait at each distinct speed. If any gait was given, the model's
/// own are left out, since two artists' clips blend badly.
pub(super) fn gaits(candidates: &[Candidate], person: &Humanoid) -> Vec<usize> {
    let is_gait = |it: &Candidate| it.is_everyday(person) && it.motion.gait.is_some();
    let mut gaits: Vec<usize> =
        (0..candidates.len()).filter(|&it| is_gait(&candidates[it])).collect();
    if gaits.iter().any(|&it| !candidates[it].is_own) {
        gaits.retain(|&it| !candidates[it].is_own);
    }
    gaits.sort_by(|&a, &b| candidates[a].cost().total_cmp(&candidates[b].cost()));
    let mut chosen: Vec<usize> = Vec::new();
    for index in gaits {
        let gait = &candidates[index];
        let is_outdone_by = |other: &Candidate| {
            let ratio = gait.velocity().length() / other.velocity().length();
            let is_alike = ratio.max(ratio.recip()) < TUNING.min_speed_ratio;
            other.heading() == gait.heading()
                && other.is_crouched() == gait.is_crouched()
                && (is_alike || gait.cost() > other.cost() + TUNING.max_extra_cost)
        };
        if !chosen.iter().any(|&other| is_outdone_by(&candidates[other])) {
            chosen.push(index);
        }
    }
    chosen
}

fn cheapest(
    candidates: &[Candidate],
    fits: impl Fn(&Candidate) -> bool,
    cost: impl Fn(&Candidate) -> f32,
) -> Option<usize> {
    let fitting = (0..candidates.len()).filter(|&index| fits(&candidates[index]));
    fitting.min_by(|&a, &b| cost(&candidates[a]).total_cmp(&cost(&candidates[b])))
}
