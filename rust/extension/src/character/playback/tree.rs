//! Plays the clips of an `AnimationTree`, with those that travel in step.
//!
//! All of those share one phase, which counts strides. It goes on through a change of state, so the
//! same foot is down before and after.

use super::known_clip::ClipShelf;
use super::retiming::{Passage, Timeline};
use super::tree_shape::{Leaf, Shape, ShapeReader};
use super::tree_walk::{Heard, Reach, Walk};
use super::{Played, Step};
use godot::classes::AnimationTree;
use godot::classes::animation::LoopMode;
use godot::prelude::*;
use skitter_motion::solve::grounding::{ClipBlend, ClipUse};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

struct Tuning {
    /// A weight that changes faster than this is cut and not faded, in weights a second.
    max_fade_rate: f32,
    /// A smaller change than this is never a cut.
    min_cut: f32,
    /// Seconds. A clip's time that is farther than this from where it should be has been set.
    seek_tolerance: f64,
    /// What a clip that only moves the arms counts for in the cadence, against one on the legs.
    arm_weight: f32,
}

const TUNING: Tuning =
    Tuning { max_fade_rate: 9.0, min_cut: 0.05, seek_tolerance: 1e-3, arm_weight: 1e-3 };

/// The signal by which a tree tells that its nodes have changed.
const RESHAPED: &str = "property_list_changed";

/// A leaf that is heard in this frame.
#[derive(Clone, Copy)]
struct Voice {
    leaf: usize,
    reach: Reach,
    /// The game's own.
    timeline: Timeline,
    /// `None` if the clip's footfalls do not tell how it travels, as it is played.
    usage: Option<ClipUse>,
    /// The node's time, as the tree has it now.
    position: f64,
    /// What the node has been given in place of `timeline`.
    retimed: Option<Timeline>,
}

pub(super) struct TreeClips {
    tree: Gd<AnimationTree>,
    /// The stride's property, or empty.
    time_scale: String,
    thigh: GString,
    is_reshaped: Arc<AtomicBool>,
    listener: Callable,
    shape: Shape,
    leaves: Vec<Leaf>,
    heard: Vec<Heard>,
    voices: Vec<Voice>,
    /// Those of the last frame.
    last_voices: Vec<Voice>,
    has_states: bool,
    blend: Option<ClipBlend>,
    phase: f64,
    is_cut: bool,
}

impl TreeClips {
    pub fn new(mut tree: Gd<AnimationTree>, time_scale: String, thigh: GString) -> Self {
        let is_reshaped = Arc::new(AtomicBool::new(true));
        let flag = is_reshaped.clone();
        let notice = move |_: &[&Variant]| flag.store(true, Ordering::Relaxed);
        #[cfg(feature = "threads")]
        let listener = Callable::from_sync_fn("notice_tree", notice);
        #[cfg(not(feature = "threads"))]
        let listener = Callable::from_fn("notice_tree", notice);
        tree.connect(RESHAPED, &listener);
        Self {
            tree,
            time_scale,
            thigh,
            is_reshaped,
            listener,
            shape: Shape::Empty,
            leaves: Vec::new(),
            heard: Vec::new(),
            voices: Vec::new(),
            last_voices: Vec::new(),
            has_states: false,
            blend: None,
            phase: 0.0,
            is_cut: false,
        }
    }

    pub fn advance(&mut self, step: Step, shelf: &mut ClipShelf) {
        self.begin_frame();
        self.listen(step.rate.is_some(), shelf);
        let cadence = self.blend.map_or(0.0, |blend| blend.cadence());
        let strides = f64::from(cadence * step.rate.unwrap_or(1.0)) * step.delta;
        let is_travelling = self.voices.iter().any(|voice| self.is_in_step(voice));
        // A gait starts in mid-stance, where the feet are together.
        self.phase = if is_travelling && strides.is_finite() { self.phase + strides } else { 0.0 };
        let is_off_course = self.advance_in_step(step.delta, strides);
        if !self.tree.is_instance_valid() {
            return;
        }
        // A state that has just been entered has played from its start, so it is posed again.
        let has_new_gait = self.has_states && self.listen_again(step.rate.is_some(), shelf);
        if is_off_course || has_new_gait {
            self.advance_in_step(0.0, 0.0);
        }
        self.notice_weights(step.delta);
    }

    /// For a tree that the game advances.
    pub fn watch(&mut self, delta: f64, shelf: &mut ClipShelf) {
        self.begin_frame();
        self.listen(false, shelf);
        self.notice_weights(delta);
    }

    pub fn played(&mut self) -> Played<'_> {
        Played { clips: self.blend, is_cut: std::mem::take(&mut self.is_cut), moving_bones: None }
    }

    fn begin_frame(&mut self) {
        std::mem::swap(&mut self.voices, &mut self.last_voices);
        if self.is_reshaped.swap(false, Ordering::Relaxed) {
            let mut reader = ShapeReader {
                leaves: Vec::new(),
                thigh: &self.thigh,
                time_scale: &self.time_scale,
            };
            self.shape = reader.read(self.tree.get_tree_root().map(Gd::upcast), "parameters/", 0);
            self.leaves = reader.leaves;
            self.last_voices.clear();
        }
    }

    /// Fills `heard`, and returns the legs' share that is not known.
    fn walk(&mut self, sets_rate: bool) -> f32 {
        self.heard.clear();
        let mut walk = Walk {
            tree: &self.tree,
            heard: &mut self.heard,
            unknown_weight: 0.0,
            has_states: false,
        };
        let may_retime = self.time_scale.is_empty();
        walk.visit(
            &mut self.shape,
            Reach { weight: 1.0, leg_weight: 1.0, time_scale: 1.0, may_retime },
        );
        self.has_states = walk.has_states;
        let unknown_weight = walk.unknown_weight;
        for heard in &mut self.heard {
            heard.reach.may_retime &= sets_rate;
        }
        unknown_weight
    }

    /// Finds the voices, and sums them up.
    fn listen(&mut self, sets_rate: bool, shelf: &mut ClipShelf) {
        let unknown_weight = self.walk(sets_rate);
        self.voices.clear();
        for &Heard { leaf: index, reach } in &self.heard {
            let leaf = &mut self.leaves[index];
            let name = leaf.node.get_animation();
            let is_new = self.last_voices.iter().all(|voice| voice.leaf != index);
            if name != leaf.name || is_new {
                self.is_cut |= !is_new;
                leaf.clip = shelf.get(&name);
                leaf.name = name;
            }
            let timeline = Timeline::of(&leaf.node);
            let usage = usage_of(leaf, &timeline, &reach);
            let position = position_of(&self.tree, leaf);
            self.voices.push(Voice {
                leaf: index,
                reach,
                timeline,
                usage,
                position,
                retimed: None,
            });
        }
        self.sum_up(unknown_weight);
    }

    /// Brings the voices up to date after an advance. Returns whether one that travels is new.
    fn listen_again(&mut self, sets_rate: bool, shelf: &mut ClipShelf) -> bool {
        self.walk(sets_rate);
        let is_known = |heard: &Heard| self.voices.iter().any(|voice| voice.leaf == heard.leaf);
        if self.heard.len() == self.voices.len() && self.heard.iter().all(is_known) {
            for (voice, heard) in self.voices.iter_mut().zip(&self.heard) {
                voice.reach = heard.reach;
            }
            return false;
        }
        let known: Vec<usize> = self.voices.iter().map(|voice| voice.leaf).collect();
        self.listen(sets_rate, shelf);
        self.voices.iter().any(|voice| self.is_in_step(voice) && !known.contains(&voice.leaf))
    }

    fn sum_up(&mut self, unknown_weight: f32) {
        let mut blend = ClipBlend::default();
        blend.add_unknown(unknown_weight);
        for voice in &self.voices {
            match (&self.leaves[voice.leaf].clip, &voice.usage) {
                (Some(clip), Some(usage)) => blend.add(&clip.known.footfalls, usage),
                _ => blend.add_unknown(voice.reach.leg_weight),
            }
        }
        self.blend = (!self.voices.is_empty()).then_some(blend);
    }

    fn is_in_step(&self, voice: &Voice) -> bool {
        let clip = self.leaves[voice.leaf].clip.as_ref();
        clip.zip(voice.usage).is_some_and(|(clip, it)| it.is_retimed(&clip.known.footfalls))
    }

    /// Advances the tree so that its travelling clips get to the phase, which has gone on by `strides`.
    /// Returns whether one of them has been left somewhere else.
    fn advance_in_step(&mut self, delta: f64, strides: f64) -> bool {
        let mut is_short = false;
        for index in 0..self.voices.len() {
            let voice = self.voices[index];
            self.voices[index].retimed = None;
            let Some(passage) = self.passage_of(&voice, strides) else { continue };
            let Leaf { node, clip: Some(clip), .. } = &mut self.leaves[voice.leaf] else {
                continue;
            };
            let duration = f64::from(clip.known.footfalls.duration);
            let node_step = delta * f64::from(voice.reach.time_scale);
            let to_cue = passage.to_cue(&clip.known.cues, node_step.abs() / duration);
            is_short |= to_cue.is_some();
            let passage = to_cue.unwrap_or(passage);
            let retimed =
                Timeline::through(voice.position + node_step, node_step, &passage, duration);
            retimed.replace(&voice.timeline, node);
            self.voices[index].retimed = Some(retimed);
        }
        self.tree.advance(delta);
        for voice in &self.voices {
            if let Some(retimed) = &voice.retimed {
                voice.timeline.replace(retimed, &mut self.leaves[voice.leaf].node);
            }
        }
        self.tree.is_instance_valid() && self.notice_seeks(delta) || is_short
    }

    /// What a voice that is kept in step plays in the last `strides` before the phase.
    fn passage_of(&self, voice: &Voice, strides: f64) -> Option<Passage> {
        let leaf = &self.leaves[voice.leaf];
        // One node that is heard at two places has only one timeline to give.
        let is_shared =
            |other: &Voice| other.leaf != voice.leaf && self.leaves[other.leaf].node == leaf.node;
        if !self.is_in_step(voice) || self.voices.iter().any(is_shared) {
            return None;
        }
        let footfalls = &leaf.clip.as_ref()?.known.footfalls;
        let direction = f64::from(voice.usage?.speed.signum());
        let start = f64::from(footfalls.fraction_at(direction * (self.phase - strides)));
        let end = f64::from(footfalls.fraction_at(direction * self.phase));
        let step = (end - start + 0.5).rem_euclid(1.0) - 0.5;
        (step + voice.position).is_finite().then_some(Passage { start, step })
    }

    /// Reads the voices' new times. A clip that was started again is a cut, unless it is kept in
    /// step. Returns whether one of those was.
    fn notice_seeks(&mut self, delta: f64) -> bool {
        let mut is_off_course = false;
        for voice in &mut self.voices {
            let leaf = &self.leaves[voice.leaf];
            let step = delta * f64::from(voice.reach.time_scale);
            let position = position_of(&self.tree, leaf);
            let moved = position - std::mem::replace(&mut voice.position, position);
            let timeline = voice.retimed.unwrap_or(voice.timeline);
            let own_length = leaf.clip.as_ref().map_or(0.0, |it| it.known.footfalls.duration);
            let length = if timeline.is_custom { timeline.length } else { f64::from(own_length) };
            let error = (moved - step).rem_euclid(length);
            let is_on_course = error.min(length - error) < TUNING.seek_tolerance;
            if voice.retimed.is_some() {
                is_off_course |= !is_on_course;
            } else {
                let has_looped = is_on_course && voice.usage.is_none_or(|usage| usage.loops);
                self.is_cut |= !has_looped && moved.abs() > step.abs() + TUNING.seek_tolerance;
            }
        }
        is_off_course
    }

    /// A weight that has jumped since the last frame is a cut.
    fn notice_weights(&mut self, delta: f64) {
        let limit = (TUNING.max_fade_rate * delta as f32).max(TUNING.min_cut);
        let has_jumped = |voices: &[Voice], others: &[Voice]| {
            voices.iter().any(|voice| {
                let other = others.iter().find(|other| other.leaf == voice.leaf);
                (voice.reach.weight - other.map_or(0.0, |other| other.reach.weight)).abs() > limit
            })
        };
        self.is_cut |= has_jumped(&self.voices, &self.last_voices)
            || has_jumped(&self.last_voices, &self.voices);
    }
}

impl Drop for TreeClips {
    fn drop(&mut self) {
        if self.tree.is_instance_valid() && self.tree.is_connected(RESHAPED, &self.listener) {
            self.tree.disconnect(RESHAPED, &self.listener);
        }
    }
}

fn position_of(tree: &AnimationTree, leaf: &Leaf) -> f64 {
    tree.get(&leaf.position).try_to_relaxed().unwrap_or(0.0)
}

/// How a leaf plays its clip, unless it plays only a part of it, or to and fro.
fn usage_of(leaf: &Leaf, timeline: &Timeline, reach: &Reach) -> Option<ClipUse> {
    let clip = leaf.clip.as_ref()?;
    let mut speed = if timeline.is_backward { -reach.time_scale } else { reach.time_scale };
    let mut loop_mode = clip.animation.get_loop_mode();
    if timeline.is_custom {
        let stretch = clip.known.footfalls.duration / timeline.length as f32;
        let is_whole = (f64::from(stretch) - 1.0).abs() < TUNING.seek_tolerance;
        if !(timeline.is_stretched || is_whole) {
            return None;
        }
        speed *= stretch;
        loop_mode = timeline.loop_mode;
    }
    (loop_mode != LoopMode::PINGPONG && speed.is_finite()).then_some(ClipUse {
        weight: reach.leg_weight.max(TUNING.arm_weight * reach.weight),
        speed,
        loops: loop_mode == LoopMode::LINEAR,
        may_retime: reach.may_retime,
    })
}
