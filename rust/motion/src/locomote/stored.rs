//! The stored forms of steering, routes and trails. [`crate::base::stored`] has the rules.

use super::route::{Outcome, PathRequest, Progress};
use super::steer::Wander;
use super::trail::{Mark, Trail};
use crate::base::random::Random;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What a wanderer has chosen to do.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredWander {
    /// The state of its SplitMix64 generator.
    random: u64,
    /// Radians still to turn.
    turn_left: f32,
    /// Seconds until the next change of course.
    time_left: f32,
    /// The fraction of full speed, which is 0 in a pause.
    pace: f32,
}

impl From<Wander> for StoredWander {
    fn from(Wander { random: Random(random), turn_left, time_left, pace }: Wander) -> Self {
        Self { random, turn_left, time_left, pace }
    }
}

impl From<StoredWander> for Wander {
    fn from(StoredWander { random, turn_left, time_left, pace }: StoredWander) -> Self {
        Self { random: Random(random), turn_left, time_left, pace }
    }
}

/// How far along its route a creature is. The path itself is found again after loading.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredProgress {
    /// What the path was planned from, if there is one.
    request: Option<StoredRequest>,
    /// False once a leap or a struggle has taken it off the path.
    is_on_path: bool,
    /// The index of the waypoint that it is at.
    at: usize,
    /// Seconds since the path was planned.
    age: f32,
    /// Seconds since it last came nearer.
    waited: f32,
    /// The seconds left of a struggle.
    struggle_time: f32,
    /// The direction of that struggle, in the creature's axes.
    struggle_direction: Vec3,
    /// How many struggles there have been.
    struggles: u32,
    /// Where they were.
    stuck_at: Vec3,
    /// How the errand ended, if it has.
    outcome: Option<StoredOutcome>,
}

impl From<Progress> for StoredProgress {
    fn from(live: Progress) -> Self {
        Self {
            request: live.request.map(Into::into),
            is_on_path: live.is_on_path,
            at: live.waypoint,
            age: live.path_age,
            waited: live.stalled_time,
            struggle_time: live.struggle_time,
            struggle_direction: live.struggle_direction,
            struggles: live.struggles,
            stuck_at: live.stuck_at,
            outcome: live.outcome.map(Into::into),
        }
    }
}

impl From<StoredProgress> for Progress {
    fn from(stored: StoredProgress) -> Self {
        Self {
            request: stored.request.map(Into::into),
            is_on_path: stored.is_on_path,
            waypoint: stored.at,
            path_age: stored.age,
            stalled_time: stored.waited,
            struggle_time: stored.struggle_time,
            struggle_direction: stored.struggle_direction,
            struggles: stored.struggles,
            stuck_at: stored.stuck_at,
            outcome: stored.outcome.map(Into::into),
        }
    }
}

/// All that a path follows from, besides the map. It is in the map's space.
#[derive(Serialize, Deserialize)]
struct StoredRequest {
    /// Where the path starts.
    from: Vec3,
    /// The creature's up there.
    up: Vec3,
    /// What it seeks or flees.
    target: Vec3,
    /// How far to get from the target, if it is fled.
    escape: Option<f32>,
}

impl From<PathRequest> for StoredRequest {
    fn from(PathRequest { from, up, target, escape }: PathRequest) -> Self {
        Self { from, up, target, escape }
    }
}

impl From<StoredRequest> for PathRequest {
    fn from(StoredRequest { from, up, target, escape }: StoredRequest) -> Self {
        Self { from, up, target, escape }
    }
}

/// How an errand ended.
#[derive(Serialize, Deserialize)]
enum StoredOutcome {
    Arrived,
    Failed,
}

impl From<Outcome> for StoredOutcome {
    fn from(live: Outcome) -> Self {
        match live {
            Outcome::Arrived => Self::Arrived,
            Outcome::Failed => Self::Failed,
        }
    }
}

impl From<StoredOutcome> for Outcome {
    fn from(stored: StoredOutcome) -> Self {
        match stored {
            StoredOutcome::Arrived => Self::Arrived,
            StoredOutcome::Failed => Self::Failed,
        }
    }
}

/// The track of a long body's head. A mark is a point and the up there, in world space.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredTrail {
    /// The marks behind the head, the newest first.
    marks: Vec<(Vec3, Vec3)>,
    /// The mark at the head.
    head: (Vec3, Vec3),
    /// The fraction of a wave that has passed.
    phase: f32,
    /// How far to the side there is room to swing.
    room: f32,
}

impl From<Trail> for StoredTrail {
    fn from(Trail { marks, head, phase, room }: Trail) -> Self {
        let store = |mark: Mark| (mark.point, mark.up);
        Self { marks: marks.into_iter().map(store).collect(), head: store(head), phase, room }
    }
}

impl From<StoredTrail> for Trail {
    fn from(StoredTrail { marks, head, phase, room }: StoredTrail) -> Self {
        let load = |(point, up)| Mark { point, up };
        Self { marks: marks.into_iter().map(load).collect(), head: load(head), phase, room }
    }
}
