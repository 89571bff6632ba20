//! Plays the clips of an `AnimationPlayer`.

use super::known_clip::{ClipShelf, ShelvedClip};
use super::{Played, Step};
use godot::classes::AnimationPlayer;
use godot::classes::animation::LoopMode;
use godot::prelude::*;
use skitter_motion::solve::grounding::{ClipBlend, ClipUse};

/// Seconds of a clip. One that has moved farther than this by itself has been sought.
const SEEK_TOLERANCE: f64 = 1e-3;
/// Seconds after a change of clip for which the old one may still be fading out.
const LONGEST_FADE: f64 = 2.0;

pub(super) struct PlayerClips {
    player: Gd<AnimationPlayer>,
    /// The name of the clip that it has, and the clip. `None` until the player has been seen.
    name: Option<StringName>,
    clip: Option<ShelvedClip>,
    /// `None` if it is not playing, or plays in a way that the clip's footfalls do not tell.
    usage: Option<ClipUse>,
    /// Where the last advance left it, in the clip's seconds.
    position: f64,
    /// The phase that the last clip had got to, while the new one has yet to start.
    handed_phase: Option<f64>,
    /// Whether the clip has changed since the last advance. Its pose may have been applied, or not.
    is_new: bool,
    is_cut: bool,
    /// Seconds since the clip changed.
    age: f64,
}

impl PlayerClips {
    pub fn new(player: Gd<AnimationPlayer>) -> Self {
        Self {
            player,
            name: None,
            clip: None,
            usage: None,
            position: 0.0,
            handed_phase: None,
            is_new: false,
            is_cut: false,
            age: 0.0,
        }
    }

    pub fn is_playing(&self) -> bool {
        self.player.is_playing()
    }

    pub fn advance(&mut self, step: Step, shelf: &mut ClipShelf) {
        self.notice_clip(shelf);
        self.usage = self.read_usage(step.rate.is_some());
        let position = self.player.get_current_animation_position();
        let is_sought = (position - self.position).abs() > SEEK_TOLERANCE;
        self.is_cut |= std::mem::take(&mut self.is_new) || is_sought;
        self.age += step.delta;

        let phase = self.handed_phase.take();
        let mut rate = 1.0;
        if let (Some(clip), Some(usage)) = (&self.clip, &self.usage)
            && usage.is_retimed(&clip.known.footfalls)
        {
            let footfalls = &clip.known.footfalls;
            rate = f64::from(step.rate.unwrap_or(1.0));
            // A game that has sought a place in the new clip keeps that.
            let is_at_start = position == 0.0 || position == f64::from(footfalls.duration);
            if let Some(phase) = phase.filter(|_| is_at_start) {
                let time = f64::from(footfalls.fraction_at(phase) * footfalls.duration);
                self.player.seek_ex(time).update(true).update_only(true).done();
            }
        }
        if self.player.is_instance_valid() {
            self.player.advance(step.delta * rate);
        }
        if self.player.is_instance_valid() && self.player.is_playing() {
            self.position = self.player.get_current_animation_position();
        }
    }

    pub fn played(&mut self, shelf: &mut ClipShelf) -> Played<'_> {
        self.notice_clip(shelf);
        let mut clips = None;
        if let (Some(clip), Some(usage)) = (&self.clip, &self.usage) {
            clips.insert(ClipBlend::default()).add(&clip.known.footfalls, usage);
        }
        let steady_clip = self.clip.as_ref().filter(|_| self.age > LONGEST_FADE);
        Played {
            clips,
            is_cut: std::mem::take(&mut self.is_cut),
            moving_bones: steady_clip.map(|clip| clip.known.moving_bones.as_slice()),
        }
    }

    fn notice_clip(&mut self, shelf: &mut ClipShelf) {
        let name = self.player.get_assigned_animation();
        if self.name.as_ref() == Some(&name) {
            return;
        }
        if self.name.is_some() && self.handed_phase.is_none() {
            // After a clip that does not travel, this is mid-stance, where the feet are together.
            let footfalls = self.clip.as_ref().map(|clip| &clip.known.footfalls);
            let phase = footfalls.map(|it| it.phase_at(self.position as f32 / it.duration));
            self.handed_phase = Some(phase.unwrap_or(0.0));
        }
        self.clip = shelf.get(&name);
        self.name = Some(name);
        self.usage = self.read_usage(self.usage.is_some_and(|usage| usage.may_retime));
        self.is_new = true;
        self.is_cut = true;
        self.age = 0.0;
    }

    fn read_usage(&self, may_retime: bool) -> Option<ClipUse> {
        let loop_mode = self.clip.as_ref()?.animation.get_loop_mode();
        let speed = self.player.get_playing_speed();
        let is_plain = loop_mode != LoopMode::PINGPONG && !self.player.has_section();
        let loops = loop_mode == LoopMode::LINEAR;
        (is_plain && speed.is_finite()).then_some(ClipUse { weight: 1.0, speed, loops, may_retime })
    }
}
