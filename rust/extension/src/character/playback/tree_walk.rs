//! Works out from a tree's parameters which of its clips are heard, and with what weight and speed.

use super::tree_shape::{Layer, Line, Machine, OneShot, Plane, Shape, Switch};
use glam::Vec2;
use godot::classes::animation_node_one_shot::MixMode;
use godot::classes::{AnimationNodeStateMachinePlayback, AnimationTree};
use godot::prelude::*;

/// The engine does not advance a node that has less weight than this.
const MIN_WEIGHT: f32 = 1e-5;

/// What reaches one node from the tree's output.
#[derive(Clone, Copy)]
pub(super) struct Reach {
    /// Its share of the bones that it has the most of.
    pub weight: f32,
    /// Its share of the legs.
    pub leg_weight: f32,
    /// The product of the TimeScale nodes after it.
    pub time_scale: f32,
    /// Whether the stride may retime it.
    pub may_retime: bool,
}

impl Reach {
    fn times(self, weight: f32) -> Self {
        Self { weight: self.weight * weight, leg_weight: self.leg_weight * weight, ..self }
    }
}

/// A leaf that is heard.
#[derive(Clone, Copy)]
pub(super) struct Heard {
    pub leaf: usize,
    pub reach: Reach,
}

pub(super) struct Walk<'a> {
    pub tree: &'a Gd<AnimationTree>,
    pub heard: &'a mut Vec<Heard>,
    /// The legs' share that comes from nodes which are not read.
    pub unknown_weight: f32,
    /// Whether it has met a node whose weights change as the tree advances.
    pub has_states: bool,
}

impl Walk<'_> {
    pub fn visit(&mut self, shape: &mut Shape, reach: Reach) {
        // NaN is not heard either.
        if reach.weight.partial_cmp(&MIN_WEIGHT).is_none_or(|order| order.is_lt()) {
            return;
        }
        match shape {
            Shape::Empty => {}
            Shape::Unknown => self.unknown_weight += reach.leg_weight,
            Shape::Clip(leaf) => self.heard.push(Heard { leaf: *leaf, reach }),
            Shape::Line(line) => self.line(line, reach),
            Shape::Plane(plane) => self.plane(plane, reach),
            Shape::Blend2 { amount, base, layer } => {
                let amount = self.number(amount).clamp(0.0, 1.0);
                self.layered(base, layer, amount, reach);
            }
            Shape::Blend3 { amount, inputs } => {
                let amount = self.number(amount).clamp(-1.0, 1.0);
                for (input, weight) in inputs.iter_mut().zip([-amount, 1.0 - amount.abs(), amount])
                {
                    self.visit(input, reach.times(weight));
                }
            }
            Shape::OneShot(shot) => self.one_shot(shot, reach),
            Shape::Switch(switch) => self.switch(switch, reach),
            Shape::Machine(machine) => self.machine(machine, reach),
            Shape::TimeScale { scale, is_chosen, input } => {
                let time_scale = reach.time_scale * self.number(scale);
                let may_retime = reach.may_retime || *is_chosen;
                self.visit(input, Reach { time_scale, may_retime, ..reach });
            }
        }
    }

    fn number(&self, parameter: &StringName) -> f32 {
        self.tree.get(parameter).try_to_relaxed().unwrap_or(0.0)
    }

    fn layered(&mut self, base: &mut Shape, layer: &mut Layer, amount: f32, reach: Reach) {
        let layer_reach = reach.times(amount);
        if layer.moves_legs {
            self.visit(base, reach.times(1.0 - amount));
            self.visit(&mut layer.shape, layer_reach);
        } else {
            self.visit(base, reach);
            self.visit(&mut layer.shape, Reach { leg_weight: 0.0, ..layer_reach });
        }
    }

    /// Visits two of `inputs`, if there are such. The second has `amount` of the weight.
    fn pair(&mut self, inputs: &mut [Shape], pair: [Option<usize>; 2], amount: f32, reach: Reach) {
        let amount = match pair {
            [None, _] => 1.0,
            [first, second] if second.is_none() || first == second => 0.0,
            _ => amount.clamp(0.0, 1.0),
        };
        for (index, weight) in pair.into_iter().zip([1.0 - amount, amount]) {
            if let Some(input) = index.and_then(|index| inputs.get_mut(index)) {
                self.visit(input, reach.times(weight));
            }
        }
    }

    fn line(&mut self, line: &mut Line, reach: Reach) {
        let position = self.number(&line.position);
        let points = &line.points;
        let nearest = |is_allowed: &dyn Fn(f32) -> bool| {
            let distance = |index: &usize| (points[*index] - position).abs();
            let allowed = (0..points.len()).filter(|&index| is_allowed(points[index]));
            allowed.min_by(|a, b| distance(a).total_cmp(&distance(b)))
        };
        let mut pair = [nearest(&|point| point <= position), nearest(&|point| point > position)];
        if line.is_discrete {
            pair = [nearest(&|_| true), None];
        }
        let amount = match pair {
            [Some(low), Some(high)] => (position - points[low]) / (points[high] - points[low]),
            _ => 0.0,
        };
        self.pair(&mut line.inputs, pair, amount, reach);
    }

    fn plane(&mut self, plane: &mut Plane, reach: Reach) {
        let position = self.tree.get(&plane.position).try_to::<Vector2>().unwrap_or_default();
        let position = Vec2::new(position.x, position.y);
        if plane.is_discrete {
            let distance = |index: &usize| plane.points[*index].distance_squared(position);
            let nearest =
                (0..plane.points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)));
            return self.pair(&mut plane.inputs, [nearest, None], 0.0, reach);
        }
        // The engine makes its triangles a little after the points are added.
        if plane.triangles.is_empty() {
            let node = &mut plane.node;
            for triangle in 0..node.get_triangle_count() {
                let corners = [0, 1, 2].map(|it| node.get_triangle_point(triangle, it) as usize);
                if corners.iter().all(|&corner| corner < plane.points.len()) {
                    plane.triangles.push(corners);
                }
            }
        }
        let in_triangle = |corners: &[usize; 3]| {
            (*corners, nearest_in_triangle(corners.map(|it| plane.points[it]), position))
        };
        let nearest = plane.triangles.iter().map(in_triangle);
        let nearest = nearest.min_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance));
        let Some((corners, nearest)) = nearest else { return };
        for (corner, weight) in corners.into_iter().zip(nearest.weights) {
            self.visit(&mut plane.inputs[corner], reach.times(weight));
        }
    }

    fn one_shot(&mut self, shot: &mut OneShot, reach: Reach) {
        self.has_states = true;
        let mut amount = 0.0;
        if self.tree.get(&shot.active).booleanize() {
            let left_of = |left: f32, time: f64| if time > 0.0 { left / time as f32 } else { 0.0 };
            amount = if self.tree.get(&shot.is_in_shot).booleanize() {
                1.0 - left_of(self.number(&shot.fade_in_left), shot.node.get_fadein_time())
            } else {
                left_of(self.number(&shot.fade_out_left), shot.node.get_fadeout_time())
            };
            // A shot is advanced from its first frame, in which it has no weight yet.
            amount = amount.clamp(2.0 * MIN_WEIGHT, 1.0);
        }
        if amount > 0.0 && shot.node.get_mix_mode() == MixMode::ADD {
            self.visit(&mut shot.base, reach);
            self.visit(&mut shot.shot.shape, Reach { leg_weight: 0.0, ..reach.times(amount) });
        } else {
            self.layered(&mut shot.base, &mut shot.shot, amount, reach);
        }
    }

    fn switch(&mut self, switch: &mut Switch, reach: Reach) {
        self.has_states = true;
        let index = |name| usize::try_from(self.tree.get(name).try_to::<i64>().ok()?).ok();
        let pair = [index(&switch.current), index(&switch.previous)];
        let fade_time = switch.node.get_xfade_time() as f32;
        let amount = if fade_time > 0.0 { self.number(&switch.fade_left) / fade_time } else { 0.0 };
        self.pair(&mut switch.inputs, pair, faded(amount), reach);
    }

    fn machine(&mut self, machine: &mut Machine, reach: Reach) {
        self.has_states = true;
        let playback = self.tree.get(&machine.playback);
        let Ok(playback) = playback.try_to::<Gd<AnimationNodeStateMachinePlayback>>() else {
            return;
        };
        let index = |name: StringName| machine.names.iter().position(|it| *it == name);
        let pair = [index(playback.get_current_node()), index(playback.get_fading_from_node())];
        let mut amount = 0.0;
        if pair[1].is_some() && playback.get_fading_length() > 0.0 {
            amount = 1.0 - playback.get_fading_position() / playback.get_fading_length();
        }
        self.pair(&mut machine.states, pair, faded(amount), reach);
    }
}

/// The weight of what fades out. What fades in is heard from its first frame.
fn faded(amount: f32) -> f32 {
    amount.min(0.999)
}

/// The point of a triangle that is nearest to another.
struct Nearest {
    /// Of the triangle's corners.
    weights: [f32; 3],
    distance: f32,
}

fn nearest_in_triangle(corners: [Vec2; 3], point: Vec2) -> Nearest {
    let area = (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]);
    let weights = [0, 1, 2].map(|index| {
        (corners[(index + 1) % 3] - point).perp_dot(corners[(index + 2) % 3] - point) / area
    });
    if weights.iter().all(|&weight| weight >= 0.0) {
        return Nearest { weights, distance: 0.0 };
    }
    let mut nearest = Nearest { weights: [0.0; 3], distance: f32::INFINITY };
    for start in 0..3 {
        let end = (start + 1) % 3;
        let edge = corners[end] - corners[start];
        let along = ((point - corners[start]).dot(edge) / edge.length_squared()).clamp(0.0, 1.0);
        let distance = point.distance(corners[start] + edge * along);
        if distance < nearest.distance {
            nearest = Nearest { weights: [0.0; 3], distance };
            nearest.weights[start] = 1.0 - along;
            nearest.weights[end] = along;
        }
    }
    nearest
}
