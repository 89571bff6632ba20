//! Builds a shooter's `AnimationTree`. `shooter/animator.rs` has its shape.

use super::sources::legal_name;
use crate::bridge::convert::ToEngine;
use crate::shooter::animator::{
    AIR, CROUCH_PREFIX, DIRECTION_KEY, FADE_TIME, GAIT, LAYERS, LIBRARY, SLOTS,
};
use glam::Vec3;
use godot::classes::{
    AnimationNode, AnimationNodeAnimation, AnimationNodeBlend2, AnimationNodeBlendSpace1D,
    AnimationNodeBlendTree, AnimationNodeTransition,
};
use godot::prelude::*;
use skitter_motion::clip_set::{ClipSet, Heading, Looped};
use std::f32::consts::TAU;

/// The spacing of the nodes in the editor's graph, in pixels.
const GRID: Vector2 = Vector2::new(280.0, 150.0);
/// Counterclockwise from forward.
const HEADING_NAMES: [&str; 8] = [
    "forward",
    "forward_left",
    "left",
    "back_left",
    "back",
    "back_right",
    "right",
    "forward_right",
];

/// `upper_body` has the paths of the tracks that the upper layer lets through.
pub fn build(set: &ClipSet, upper_body: &[NodePath]) -> Gd<AnimationNodeBlendTree> {
    let mut tree = AnimationNodeBlendTree::new_gd();
    let mut inputs = Vec::new();
    for (prefix, stance) in [("", &set.standing), (CROUCH_PREFIX, &set.crouching)] {
        // With no gait at all, it glides in its idle.
        let none = [Heading { direction: Vec3::NEG_Z, gaits: Vec::new() }];
        let headings = if stance.headings.is_empty() { &none } else { &stance.headings[..] };
        for heading in headings {
            let name = format!("{prefix}{}", heading_name(heading.direction));
            add(&mut tree, &name, speed_space(&stance.idle, heading).upcast(), 0, inputs.len());
            inputs.push(name);
        }
    }
    if let Some(air) = &set.air {
        add(&mut tree, AIR, clip_node(air).upcast(), 0, inputs.len());
        inputs.push(AIR.into());
    }
    add_transition(&mut tree, GAIT, &inputs, false, 1, 0);

    let mut previous = GAIT;
    for (index, layer) in LAYERS.into_iter().enumerate() {
        let column = 2 + 2 * index;
        let slots = SLOTS.map(|slot| format!("{layer}_{slot}"));
        for (row, slot) in slots.iter().enumerate() {
            add(&mut tree, slot, clip_node(&set.standing.idle).upcast(), column, 3 + row);
        }
        let chooser = format!("{layer}_clip");
        add_transition(&mut tree, &chooser, &slots, true, column + 1, 3);
        let mut blend = AnimationNodeBlend2::new_gd();
        if layer == LAYERS[1] {
            blend.set_filter_enabled(true);
            upper_body.iter().for_each(|path| blend.set_filter_path(path, true));
        }
        add(&mut tree, layer, blend.upcast(), column + 2, 0);
        tree.connect_node(layer, 0, previous);
        tree.connect_node(layer, 1, &chooser);
        previous = layer;
    }
    tree.connect_node("output", 0, previous);
    tree.set_node_position("output", GRID * Vector2::new((3 + 2 * LAYERS.len()) as f32, 0.0));
    tree
}

pub fn heading_name(direction: Vec3) -> &'static str {
    let count = HEADING_NAMES.len() as f32;
    let turns = (-direction.x).atan2(-direction.z) / TAU;
    HEADING_NAMES[(turns * count).round().rem_euclid(count) as usize % HEADING_NAMES.len()]
}

fn add(
    tree: &mut AnimationNodeBlendTree,
    name: &str,
    node: Gd<AnimationNode>,
    column: usize,
    row: usize,
) {
    let position = GRID * Vector2::new(column as f32, row as f32);
    tree.add_node_ex(name, &node).position(position).done();
}

/// Each input is named for the node that it comes from. If it `restarts`, that plays from its beginning.
fn add_transition(
    tree: &mut AnimationNodeBlendTree,
    name: &str,
    inputs: &[String],
    restarts: bool,
    column: usize,
    row: usize,
) {
    let mut transition = AnimationNodeTransition::new_gd();
    transition.set_xfade_time(f64::from(FADE_TIME));
    for (input, index) in inputs.iter().zip(0..) {
        transition.add_input(input);
        transition.set_input_reset(index, restarts);
    }
    add(tree, name, transition.upcast(), column, row);
    for (input, index) in inputs.iter().zip(0..) {
        tree.connect_node(name, index, input);
    }
}

/// The idle at 0, and each gait at its own speed.
fn speed_space(idle: &Looped, heading: &Heading) -> Gd<AnimationNodeBlendSpace1D> {
    let mut space = AnimationNodeBlendSpace1D::new_gd();
    space.set_meta(DIRECTION_KEY, &heading.direction.engine().to_variant());
    space.set_value_label("m/s");
    space.set_max_space(heading.gaits.last().map_or(1.0, |gait| gait.speed.ceil()));
    space.set_min_space(0.0);
    space.add_blend_point(&clip_node(idle), 0.0);
    for gait in &heading.gaits {
        space.add_blend_point(&clip_node(gait), gait.speed);
    }
    space
}

fn clip_node(looped: &Looped) -> Gd<AnimationNodeAnimation> {
    let mut node = AnimationNodeAnimation::new_gd();
    node.set_animation(&format!("{LIBRARY}/{}", legal_name(&looped.clip.name)));
    node
}
