//! Inertialisation: after a cut from one clip to another, each bone carries on from where it was.
//!
//! The jump is kept as an offset from the new clip, which then decays. So the new clip plays from its
//! first frame, and the old one is no longer needed. Everything is in the space of a bone's parent.

use super::decay::Decay;
use crate::base::math::{eased, rotation_by, scaled_axis_of};
use glam::{Quat, Vec3};

/// How far an offset's spring turns in a transition's time, in radians.
const DECAY_ANGLE: f32 = 6.0;
/// An offset is dropped after this many times that time, when a thousandth of it is left.
const LINGER: f32 = 1.5;

/// Through a run of cuts, the old clip's velocity dies away with this half-life, in seconds.
const COASTING_HALF_LIFE: f32 = 0.02;

/// A rotation or a position.
pub trait Channel: Copy + Default {
    /// What takes `other` to this.
    fn minus(self, other: Self) -> Vec3;
    fn plus(self, offset: Vec3) -> Self;
}

impl Channel for Quat {
    #[inline]
    fn minus(self, other: Self) -> Vec3 {
        scaled_axis_of((self * other.conjugate()).normalize())
    }

    #[inline]
    fn plus(self, offset: Vec3) -> Self {
        (rotation_by(offset) * self).normalize()
    }
}

impl Channel for Vec3 {
    #[inline]
    fn minus(self, other: Self) -> Vec3 {
        self - other
    }

    #[inline]
    fn plus(self, offset: Vec3) -> Self {
        self + offset
    }
}

/// What one frame is, for every bone.
#[derive(Clone, Copy, Debug, Default)]
pub struct Transition {
    delta: f32,
    last_delta: f32,
    is_cut: bool,
    /// Whether the last frame that took any time had a cut, or one has come since.
    was_cut: bool,
    /// Of the offsets' decay, in rad/s.
    frequency: f32,
    time_left: f32,
    /// The frames that have been seen, up to the two that give a velocity.
    history: u8,
}

impl Transition {
    /// Starts a frame. A cut is smoothed over `duration` seconds.
    pub fn advance(&mut self, is_cut: bool, duration: f32, delta: f32) {
        if self.delta > 0.0 {
            self.last_delta = self.delta;
            self.was_cut = false;
            self.history = (self.history + 1).min(2);
        }
        self.was_cut |= self.is_cut;
        self.delta = delta.max(0.0);
        self.time_left -= self.delta;
        self.is_cut = is_cut && duration > 0.0 && self.history == 2;
        if self.is_cut {
            self.frequency = DECAY_ANGLE / duration;
            self.time_left = LINGER * duration;
        }
    }

    /// Whether bones may be away from the clip's pose.
    #[inline]
    pub fn is_blending(&self) -> bool {
        self.is_cut || self.time_left > 0.0
    }
}

/// What one rotation or position of a bone remembers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inertia<Value> {
    /// As the clip had it in the last frame, and in the one before.
    last: Value,
    before: Value,
    /// Where the old clip would have had it at the cut.
    origin: Value,
    /// The old clip's velocity at the cut.
    old_velocity: Vec3,
    offset: Decay<Vec3>,
}

impl<Value: Channel> Inertia<Value> {
    /// Takes what the clip has in this frame. Returns what to show instead, if that differs.
    #[inline]
    pub fn follow(&mut self, clip: Value, transition: &Transition) -> Option<Value> {
        let shown = if transition.is_blending() {
            self.blend(clip, transition)
        } else {
            self.offset = Decay::default();
            None
        };
        if transition.delta > 0.0 {
            self.before = self.last;
        }
        self.last = clip;
        shown
    }

    fn blend(&mut self, clip: Value, transition: &Transition) -> Option<Value> {
        let Transition { delta, is_cut, was_cut, .. } = *transition;
        if is_cut {
            // Across an earlier cut, the last two frames say nothing of any velocity.
            if was_cut {
                self.old_velocity *= 1.0 - eased(COASTING_HALF_LIFE, delta);
            } else {
                self.old_velocity = self.last.minus(self.before) / transition.last_delta;
            }
            self.origin = self.last.plus(self.old_velocity * delta).plus(self.offset.value);
            self.offset.value = self.origin.minus(clip);
        } else if was_cut && delta > 0.0 {
            // Only now is the new clip's velocity known.
            self.offset.velocity += self.old_velocity - clip.minus(self.last) / delta;
        }
        self.offset.advance(Vec3::ZERO, transition.frequency, delta);
        if !(self.offset.value + self.offset.velocity).is_finite() {
            self.offset = Decay::default();
        }
        // A bone stays between the two clips. Beyond them, a knee could bend the wrong way.
        let to_origin = self.origin.minus(clip);
        let is_beyond = self.offset.value.length_squared() > to_origin.length_squared();
        if is_beyond {
            self.offset.value = self.offset.value.clamp_length_max(to_origin.length());
        }
        (self.offset.value != Vec3::ZERO).then(|| clip.plus(self.offset.value))
    }
}
