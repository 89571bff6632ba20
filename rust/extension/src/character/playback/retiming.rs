//! Has one clip of a tree play from any place at any rate, for one advance of the tree.
//!
//! A tree's times cannot be set, but a clip's node can have a timeline of its own, which stretches and
//! shifts them. Characters share those nodes, so each is put back as soon as the tree has advanced.

use godot::classes::AnimationNodeAnimation;
use godot::classes::animation::LoopMode;
use godot::classes::animation_node_animation::PlayMode;
use godot::prelude::*;

/// The longest timeline, in seconds, which a clip that hardly moves is given.
const MAX_LENGTH: f64 = 1e4;

/// How near to the clip's seam a passage is cut short, as a fraction of the clip.
const SEAM_MARGIN: f64 = 1e-4;
/// The fraction of its reach that a passage goes on for, past a cue.
const CUE_REACH: f64 = 0.9;

/// The part of a clip that is played in one advance, in fractions of the clip.
pub(super) struct Passage {
    pub start: f64,
    /// Negative backward.
    pub step: f64,
}

impl Passage {
    /// A shorter one that fires the first of `cues` in this, if this would not.
    ///
    /// The engine fires only the cues that are within `reach` of a passage's end, and on its side of
    /// the seam. `reach` is what the clip would play at its own rate.
    pub fn to_cue(&self, cues: &[f32], reach: f64) -> Option<Self> {
        let length = self.step.abs();
        let direction = self.step.signum();
        let distance_to = |fraction: f64| ((fraction - self.start) * direction).rem_euclid(1.0);
        let distances = cues.iter().map(|&cue| distance_to(f64::from(cue)));
        let first = distances.filter(|&it| it > 0.0 && it <= length).reduce(f64::min)?;
        let mut end = first + CUE_REACH * reach.min(length);
        let to_seam = distance_to(0.0) - SEAM_MARGIN;
        if first < to_seam {
            end = end.min(to_seam);
        }
        (end < length).then_some(Self { start: self.start, step: end * direction })
    }
}

/// The settings of an `AnimationNodeAnimation` that say how its time maps to its clip's.
#[derive(Clone, Copy)]
pub(super) struct Timeline {
    pub is_custom: bool,
    pub length: f64,
    pub is_stretched: bool,
    pub offset: f64,
    pub loop_mode: LoopMode,
    pub is_backward: bool,
}

impl Timeline {
    pub fn of(node: &AnimationNodeAnimation) -> Self {
        Self {
            is_custom: node.is_using_custom_timeline(),
            length: node.get_timeline_length(),
            is_stretched: node.is_stretching_time_scale(),
            offset: node.get_start_offset(),
            loop_mode: node.get_loop_mode(),
            is_backward: node.get_play_mode() == PlayMode::BACKWARD,
        }
    }

    /// The one on which a node gets to `passage`'s end, as its time gets to `position` by `node_step`.
    pub fn through(position: f64, node_step: f64, passage: &Passage, duration: f64) -> Self {
        let rate = if node_step == 0.0 { 0.0 } else { passage.step / node_step };
        // On a timeline that is shorter than its clip, the engine fires the wrong cues.
        let length = rate.abs().recip().min(MAX_LENGTH).max(duration);
        let is_backward = rate < 0.0;
        let end = passage.start + passage.step;
        let fraction = if is_backward { 1.0 - end } else { end };
        Self {
            is_custom: true,
            length,
            is_stretched: true,
            offset: (fraction * length - position).rem_euclid(length),
            loop_mode: LoopMode::LINEAR,
            is_backward,
        }
    }

    /// Gives it to a node that has `present`.
    pub fn replace(&self, present: &Self, node: &mut Gd<AnimationNodeAnimation>) {
        if self.is_custom != present.is_custom {
            node.set_use_custom_timeline(self.is_custom);
        }
        if self.is_stretched != present.is_stretched {
            node.set_stretch_time_scale(self.is_stretched);
        }
        if self.loop_mode != present.loop_mode {
            node.set_loop_mode(self.loop_mode);
        }
        if self.is_backward != present.is_backward {
            node.set_play_mode(if self.is_backward {
                PlayMode::BACKWARD
            } else {
                PlayMode::FORWARD
            });
        }
        node.set_timeline_length(self.length);
        node.set_start_offset(self.offset);
    }
}
