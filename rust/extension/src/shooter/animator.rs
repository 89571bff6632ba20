//! Sets the parameters of a shooter's `AnimationTree`, which the rigger has built.
//!
//! ```text
//! a BlendSpace1D by speed for each heading, and "air" → "gait" → "whole" → "upper" → output
//! ```
//!
//! "whole" and "upper" are layers for `play_clip`. Each blends in a Transition between two clip
//! nodes, which are used in turn, so that one clip can fade into the next.

use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::descendants_of;
use glam::Vec3;
use godot::classes::animation::LoopMode;
use godot::classes::{
    AnimationNodeAnimation, AnimationNodeBlendSpace1D, AnimationNodeBlendTree, AnimationPlayer,
    AnimationTree,
};
use godot::prelude::*;
use skitter_motion::clip_set::HeadingRange;

/// The names of the tree's library and of its nodes.
pub const LIBRARY: &str = "shooter";
pub const GAIT: &str = "gait";
pub const AIR: &str = "air";
pub const LAYERS: [&str; 2] = ["whole", "upper"];
pub const SLOTS: [&str; 2] = ["a", "b"];
pub const CROUCH_PREFIX: &str = "crouch_";
/// The metadata of a blend space that holds its direction in the body's space.
pub const DIRECTION_KEY: &str = "skitter_direction";
/// The metadata of a clip that holds where the body goes in it, at even times.
pub const PATH_KEY: &str = "skitter_path";
/// The metadata of the tree that lists the clips whose last frame is kept.
pub const HELD_KEY: &str = "skitter_held_clips";
/// Seconds in which a clip fades in or out.
pub const FADE_TIME: f32 = 0.2;

/// The heading is kept below this fraction of the slowest gait's speed.
const MIN_HEADING_SPEED: f32 = 0.1;
/// Seconds off the floor before the clip for the air is played.
const AIR_DELAY: f32 = 0.1;

/// How the body moves in this frame.
pub(super) struct Travel {
    /// Over the ground, in the body's space.
    pub velocity: Vec3,
    pub is_crouched: bool,
    /// Seconds since it left the floor.
    pub air_time: f32,
}

/// The blend spaces for standing, or those for crouching.
#[derive(Default)]
struct StanceNodes {
    names: Vec<GString>,
    /// The parameter that holds each one's speed.
    positions: Vec<StringName>,
    ranges: Vec<HeadingRange>,
    present: usize,
}

struct Layer {
    name: &'static str,
    /// The parameter that holds its weight.
    amount: StringName,
    weight: f32,
    /// Which of its `SLOTS` was used last.
    slot: usize,
}

struct PlayingClip {
    name: GString,
    layer: usize,
    /// In seconds.
    time: f32,
    length: f32,
    loops: bool,
    holds: bool,
    path: PackedVector3Array,
}

impl PlayingClip {
    /// Where its path has got to at a time, in the body's space.
    fn place_at(&self, time: f32) -> Vec3 {
        let points = self.path.as_slice();
        let Some(last) = points.last() else { return Vec3::ZERO };
        let cycles = if self.loops { time / self.length } else { (time / self.length).min(1.0) };
        let place = cycles.fract() * (points.len() - 1) as f32;
        let from = points[place as usize].glam();
        let to = points.get(place as usize + 1).unwrap_or(last).glam();
        last.glam() * cycles.floor() + from.lerp(to, place.fract())
    }
}

pub(super) struct Animator {
    tree: Gd<AnimationTree>,
    nodes: Gd<AnimationNodeBlendTree>,
    /// Standing and crouching.
    stances: [StanceNodes; 2],
    has_air_clip: bool,
    /// The input of "gait" that was last asked for.
    gait: GString,
    layers: [Layer; 2],
    playing: Option<PlayingClip>,
}

impl Animator {
    /// Whether the rigger has built this tree.
    pub fn fits(tree: &Gd<AnimationTree>) -> bool {
        nodes_of(tree).is_some_and(|nodes| nodes.has_node(GAIT))
    }

    pub fn new(mut tree: Gd<AnimationTree>) -> Option<Self> {
        // Instances of a scene share its nodes, and `play` changes some.
        let nodes = nodes_of(&tree)?.duplicate_resource_ex().deep_internal().done();
        tree.set_tree_root(&nodes);
        share_own_clips(&mut tree);
        let mut stances = <[StanceNodes; 2]>::default();
        for name in nodes.get_node_list().iter_shared() {
            let space = nodes.get_node(&name).and_then(|node| node.try_cast().ok());
            if let Some(range) = space.as_ref().and_then(range_of) {
                let is_crouched = name.to_string().starts_with(CROUCH_PREFIX);
                let stance = &mut stances[usize::from(is_crouched)];
                stance
                    .positions
                    .push(StringName::from(&format!("parameters/{name}/blend_position")));
                stance.names.push(GString::from(&name));
                stance.ranges.push(range);
            }
        }
        let layer = |name: &'static str| Layer {
            name,
            amount: StringName::from(&format!("parameters/{name}/blend_amount")),
            weight: 0.0,
            slot: 0,
        };
        let layers = LAYERS.map(layer);
        for layer in &layers {
            tree.set(&layer.amount, &0.0.to_variant());
        }
        let has_air_clip = nodes.has_node(AIR);
        Some(Self {
            tree,
            nodes,
            stances,
            has_air_clip,
            gait: GString::new(),
            layers,
            playing: None,
        })
    }

    pub fn is_valid(&self) -> bool {
        self.tree.is_instance_valid()
    }

    /// Call in each frame. Returns the name of a clip that has just reached its end.
    pub fn update(&mut self, travel: &Travel, delta: f32) -> Option<GString> {
        self.choose_gait(travel);
        let finished = self.advance_clip(delta);
        let wanted = self.playing.as_ref().and_then(|clip| {
            let is_ending = !clip.loops
                && !clip.holds
                && clip.time > clip.length.max(2.0 * FADE_TIME) - FADE_TIME;
            (!is_ending).then_some(clip.layer)
        });
        for (index, layer) in self.layers.iter_mut().enumerate() {
            let change = if wanted == Some(index) { delta / FADE_TIME } else { -delta / FADE_TIME };
            let weight = (layer.weight + change).clamp(0.0, 1.0);
            if weight != layer.weight {
                layer.weight = weight;
                let eased = skitter_motion::base::math::smoothstep(0.0, 1.0, weight);
                self.tree.set(&layer.amount, &eased.to_variant());
            }
        }
        finished
    }

    pub fn play(&mut self, name: &GString, is_upper_body: bool) -> Result<(), String> {
        let full_names = [format!("{LIBRARY}/{name}"), name.to_string()];
        let full_name = full_names.iter().find(|it| self.tree.has_animation(*it));
        let found = full_name.and_then(|it| Some((it, self.tree.get_animation(it)?)));
        let (full_name, clip) = found.ok_or_else(|| {
            format!("`play_clip` did nothing: it has no clip \"{name}\". Pass one of `get_clip_names()`.")
        })?;
        let index = usize::from(is_upper_body);
        let layer = &mut self.layers[index];
        layer.slot = 1 - layer.slot;
        let slot = format!("{}_{}", layer.name, SLOTS[layer.slot]);
        let node = self.nodes.has_node(&slot).then(|| self.nodes.get_node(&slot)).flatten();
        let mut node = node.and_then(|it| it.try_cast::<AnimationNodeAnimation>().ok()).ok_or_else(|| {
            format!("`play_clip` did nothing: its AnimationTree has lost the node \"{slot}\". Rig it again.")
        })?;
        node.set_animation(full_name);
        let request = format!("parameters/{}_clip/transition_request", layer.name);
        self.tree.set(&request, &slot.to_variant());

        let held = self.nodes.has_meta(HELD_KEY).then(|| self.nodes.get_meta(HELD_KEY));
        let held: PackedStringArray = held.and_then(|it| it.try_to().ok()).unwrap_or_default();
        let path = clip.has_meta(PATH_KEY).then(|| clip.get_meta(PATH_KEY));
        self.playing = Some(PlayingClip {
            name: name.clone(),
            layer: index,
            time: 0.0,
            length: clip.get_length(),
            loops: clip.get_loop_mode() != LoopMode::NONE,
            holds: held.contains(name),
            path: path.and_then(|it| it.try_to().ok()).unwrap_or_default(),
        });
        Ok(())
    }

    pub fn stop(&mut self) {
        self.playing = None;
    }

    pub fn playing(&self) -> Option<GString> {
        self.playing.as_ref().map(|clip| clip.name.clone())
    }

    /// Whether a clip is playing on the legs too.
    pub fn has_legs(&self) -> bool {
        self.playing.as_ref().is_some_and(|clip| clip.layer == 0)
    }

    /// Whether such a clip is one that ends on the ground.
    pub fn is_lying(&self) -> bool {
        self.has_legs() && self.playing.as_ref().is_some_and(|clip| clip.holds)
    }

    /// The velocity that such a clip gives the body over the next `delta`, in the body's space.
    pub fn clip_velocity(&self, delta: f32) -> Option<Vec3> {
        let clip = self.playing.as_ref().filter(|_| self.has_legs())?;
        let velocity = (clip.place_at(clip.time + delta) - clip.place_at(clip.time)) / delta;
        Some(if velocity.is_finite() { velocity } else { Vec3::ZERO })
    }

    pub fn clip_names(&self) -> PackedStringArray {
        let prefix = format!("{LIBRARY}/");
        let list = self.tree.get_animation_list();
        let short = |name: &GString| name.to_string().trim_start_matches(&prefix).to_owned();
        let mut names: Vec<String> = list.as_slice().iter().map(short).collect();
        names.sort();
        names.dedup();
        names.iter().map(GString::from).collect()
    }

    fn choose_gait(&mut self, travel: &Travel) {
        let is_crouched = travel.is_crouched && !self.stances[1].names.is_empty();
        let stance = &mut self.stances[usize::from(is_crouched)];
        let Some(range) = stance.ranges.get(stance.present) else { return };
        // A clip that carries the body along is not walking.
        let has_legs = self.playing.as_ref().is_some_and(|clip| clip.layer == 0);
        let speed = if has_legs { 0.0 } else { travel.velocity.length() };
        if speed > MIN_HEADING_SPEED * range.min_speed {
            let best = HeadingRange::best(&stance.ranges, travel.velocity, Some(stance.present));
            stance.present = best.unwrap_or(0);
        }
        self.tree.set(&stance.positions[stance.present], &speed.to_variant());
        let is_falling = self.has_air_clip && travel.air_time > AIR_DELAY;
        let gait = if is_falling { AIR.into() } else { stance.names[stance.present].clone() };
        if gait != self.gait {
            self.tree.set(&format!("parameters/{GAIT}/transition_request"), &gait.to_variant());
            self.gait = gait;
        }
    }

    fn advance_clip(&mut self, delta: f32) -> Option<GString> {
        let clip = self.playing.as_mut()?;
        let was_over = clip.time >= clip.length && clip.time > 0.0;
        clip.time += delta;
        if clip.loops || was_over || clip.time < clip.length {
            return None;
        }
        let name = clip.name.clone();
        if !clip.holds {
            self.playing = None;
        }
        Some(name)
    }
}

fn nodes_of(tree: &AnimationTree) -> Option<Gd<AnimationNodeBlendTree>> {
    tree.get_tree_root()?.try_cast().ok()
}

/// Reads a blend space that the rigger has made. Its point at 0 is the idle.
fn range_of(space: &Gd<AnimationNodeBlendSpace1D>) -> Option<HeadingRange> {
    let direction = space.has_meta(DIRECTION_KEY).then(|| space.get_meta(DIRECTION_KEY))?;
    let points = (0..space.get_blend_point_count()).map(|it| space.get_blend_point_position(it));
    let speeds: Vec<f32> = points.filter(|&speed| speed > 0.0).collect();
    Some(HeadingRange {
        direction: direction.try_to::<Vector3>().ok()?.glam().try_normalize()?,
        min_speed: speeds.iter().copied().reduce(f32::min).unwrap_or(1.0),
        max_speed: speeds.iter().copied().reduce(f32::max).unwrap_or(1.0),
    })
}

/// Lends the tree the libraries of the model's own player. Saved in the scene, they would be copied into it.
fn share_own_clips(tree: &mut Gd<AnimationTree>) {
    let Some(root) = tree.get_node_or_null(&tree.get_root_node()) else { return };
    for player in descendants_of::<AnimationPlayer>(&root) {
        if player.get_node_or_null(&player.get_root_node()).as_ref() != Some(&root) {
            continue;
        }
        for name in player.get_animation_library_list().iter_shared() {
            if !tree.has_animation_library(&name)
                && let Some(library) = player.get_animation_library(&name)
            {
                tree.add_animation_library(&name, &library);
            }
        }
    }
}
