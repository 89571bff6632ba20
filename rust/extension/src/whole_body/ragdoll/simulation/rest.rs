//! Decides when a corpse has come to rest. The engine cannot, since its joints may tremble for ever.

use glam::Vec3;

struct Tuning {
    /// It is at rest when its centre of mass has stayed within this many leg lengths.
    distance: f32,
    /// For how many seconds it must have done so.
    time: f32,
    /// Trembling joints can make it creep. So the distance grows by its first value in each of these
    /// seconds since the last blow.
    growth_time: f32,
    /// The most that it grows, as a multiple of its first value.
    max_growth: f32,
}

const TUNING: Tuning = Tuning { distance: 0.02, time: 1.0, growth_time: 2.0, max_growth: 4.0 };

/// Times how long a ragdoll has stayed in one place.
#[derive(Default)]
pub(super) struct RestTimer {
    /// Where its centre of mass has been, in world space.
    place: Vec3,
    /// For how many seconds it has been there.
    time: f32,
    /// In seconds.
    time_since_blow: f32,
}

impl RestTimer {
    /// Moves on by `delta` seconds, and returns whether it has come to rest in just this tick. `size` is
    /// a leg's length in metres.
    pub fn advance(&mut self, centre: Vec3, size: f32, delta: f32) -> bool {
        self.time_since_blow += delta;
        let growth = (1.0 + self.time_since_blow / TUNING.growth_time).min(TUNING.max_growth);
        if centre.distance(self.place) > growth * TUNING.distance * size {
            self.place = centre;
            self.time = 0.0;
        }
        let was_at_rest = self.is_at_rest();
        self.time += delta;
        self.is_at_rest() && !was_at_rest
    }

    /// Whether it has stayed in one place for long enough.
    pub fn is_at_rest(&self) -> bool {
        self.time >= TUNING.time
    }

    /// Starts timing afresh.
    pub fn wake(&mut self) {
        self.time = 0.0;
    }

    /// Starts timing afresh, and takes the distance back to its first value.
    pub fn note_blow(&mut self) {
        self.wake();
        self.time_since_blow = 0.0;
    }
}
