//! The shape of an `AnimationTree`: its nodes, and the names of the parameters that weigh them.
//!
//! The engine does not say what weight it gave a clip, so the tree is read once, and walked in each frame.

use super::known_clip::ShelvedClip;
use glam::Vec2;
use godot::classes::{
    AnimationNode, AnimationNodeAnimation, AnimationNodeBlendSpace1D, AnimationNodeBlendSpace2D,
    AnimationNodeBlendTree, AnimationNodeOneShot, AnimationNodeStateMachine,
    AnimationNodeTransition,
};
use godot::prelude::*;

/// Nodes that are nested deeper than this are not read. It also ends a tree that holds itself.
const MAX_DEPTH: usize = 32;

/// An `AnimationNodeAnimation`, at one place in the tree.
pub(super) struct Leaf {
    pub node: Gd<AnimationNodeAnimation>,
    /// The name of the parameter that holds its time.
    pub position: StringName,
    pub name: StringName,
    pub clip: Option<ShelvedClip>,
}

/// A node's input, which a filter may keep from the legs.
pub(super) struct Layer {
    pub shape: Shape,
    pub moves_legs: bool,
}

pub(super) struct Line {
    pub position: StringName,
    pub points: Vec<f32>,
    pub is_discrete: bool,
    pub inputs: Vec<Shape>,
}

pub(super) struct Plane {
    pub node: Gd<AnimationNodeBlendSpace2D>,
    pub position: StringName,
    pub points: Vec<Vec2>,
    pub triangles: Vec<[usize; 3]>,
    pub is_discrete: bool,
    pub inputs: Vec<Shape>,
}

pub(super) struct OneShot {
    pub node: Gd<AnimationNodeOneShot>,
    pub active: StringName,
    pub is_in_shot: StringName,
    pub fade_in_left: StringName,
    pub fade_out_left: StringName,
    pub base: Shape,
    pub shot: Layer,
}

pub(super) struct Switch {
    pub node: Gd<AnimationNodeTransition>,
    pub current: StringName,
    pub previous: StringName,
    pub fade_left: StringName,
    pub inputs: Vec<Shape>,
}

pub(super) struct Machine {
    pub playback: StringName,
    pub names: Vec<StringName>,
    pub states: Vec<Shape>,
}

pub(super) enum Shape {
    /// Nothing is connected.
    Empty,
    /// A kind of node that is not read, such as a game's own.
    Unknown,
    /// The index of a [`Leaf`].
    Clip(usize),
    Line(Box<Line>),
    Plane(Box<Plane>),
    Blend2 {
        amount: StringName,
        base: Box<Shape>,
        layer: Box<Layer>,
    },
    /// Its inputs are for −1, 0 and 1.
    Blend3 {
        amount: StringName,
        inputs: Vec<Shape>,
    },
    OneShot(Box<OneShot>),
    Switch(Box<Switch>),
    Machine(Box<Machine>),
    /// `is_chosen` says that the stride's `time_scale` names it.
    TimeScale {
        scale: StringName,
        is_chosen: bool,
        input: Box<Shape>,
    },
}

/// Reads a tree.
pub(super) struct ShapeReader<'a> {
    pub leaves: Vec<Leaf>,
    /// The name of a bone that stands for the legs in a filter.
    pub thigh: &'a GString,
    pub time_scale: &'a str,
}

impl ShapeReader<'_> {
    /// A node that has no inputs. `path` is that of its parameters, with a slash at its end.
    pub fn read(&mut self, node: Option<Gd<AnimationNode>>, path: &str, depth: usize) -> Shape {
        let Some(node) = node else { return Shape::Empty };
        if depth > MAX_DEPTH {
            return Shape::Unknown;
        }
        let depth = depth + 1;
        match node.get_class().to_string().as_str() {
            "AnimationNodeAnimation" => {
                let position = parameter(path, "current_position");
                let name = StringName::default();
                self.leaves.push(Leaf { node: node.cast(), position, name, clip: None });
                Shape::Clip(self.leaves.len() - 1)
            }
            "AnimationNodeBlendSpace1D" => self.line(&node.cast(), path, depth),
            "AnimationNodeBlendSpace2D" => self.plane(node.cast(), path, depth),
            "AnimationNodeStateMachine" => self.machine(&node.cast(), path, depth),
            "AnimationNodeBlendTree" => {
                let graph = Graph::of(node.cast(), path);
                self.input(&graph, &"output".into(), 0, depth)
            }
            "AnimationNodeStartState" | "AnimationNodeEndState" => Shape::Empty,
            _ => Shape::Unknown,
        }
    }

    fn line(&mut self, node: &Gd<AnimationNodeBlendSpace1D>, path: &str, depth: usize) -> Shape {
        let indices = 0..node.get_blend_point_count();
        let input = |index| {
            let point = node.get_blend_point_node(index).map(Gd::upcast);
            self.read(point, &format!("{path}{}/", point_name(node.upcast_ref(), index)), depth)
        };
        Shape::Line(Box::new(Line {
            position: parameter(path, "blend_position"),
            points: indices.clone().map(|index| node.get_blend_point_position(index)).collect(),
            is_discrete: node.get_blend_mode().ord() != 0,
            inputs: indices.map(input).collect(),
        }))
    }

    fn plane(&mut self, node: Gd<AnimationNodeBlendSpace2D>, path: &str, depth: usize) -> Shape {
        let indices = 0..node.get_blend_point_count();
        let input = |index| {
            let point = node.get_blend_point_node(index).map(Gd::upcast);
            self.read(point, &format!("{path}{}/", point_name(node.upcast_ref(), index)), depth)
        };
        let point = |index| Vec2::from(node.get_blend_point_position(index).to_tuple());
        Shape::Plane(Box::new(Plane {
            position: parameter(path, "blend_position"),
            points: indices.clone().map(point).collect(),
            triangles: Vec::new(),
            is_discrete: node.get_blend_mode().ord() != 0,
            inputs: indices.map(input).collect(),
            node,
        }))
    }

    fn machine(&mut self, node: &Gd<AnimationNodeStateMachine>, path: &str, depth: usize) -> Shape {
        let names: Vec<StringName> = node.get_node_list().iter_shared().collect();
        let state = |name| self.read(node.get_node(name), &format!("{path}{name}/"), depth);
        let states = names.iter().map(state).collect();
        Shape::Machine(Box::new(Machine { playback: parameter(path, "playback"), names, states }))
    }

    /// What is connected to an input of the node called `target`.
    fn input(&mut self, graph: &Graph, target: &StringName, port: i32, depth: usize) -> Shape {
        let is_it = |link: &&Link| link.target == *target && link.port == port;
        let Some(Link { source: name, .. }) = graph.links.iter().find(is_it) else {
            return Shape::Empty;
        };
        let Some(node) = graph.tree.get_node(name).filter(|_| depth <= MAX_DEPTH) else {
            return Shape::Unknown;
        };
        let path = &format!("{}{name}/", graph.path);
        let moves_legs = self.lets_legs_through(&node);
        let is_chosen = *path == format!("parameters/{}/", self.time_scale);
        let mut input = |port: i32| self.input(graph, name, port, depth + 1);
        match node.get_class().to_string().as_str() {
            "AnimationNodeBlend2" => Shape::Blend2 {
                amount: parameter(path, "blend_amount"),
                base: Box::new(input(0)),
                layer: Box::new(Layer { shape: input(1), moves_legs }),
            },
            "AnimationNodeBlend3" => Shape::Blend3 {
                amount: parameter(path, "blend_amount"),
                inputs: (0..3).map(input).collect(),
            },
            // What is added to a pose is taken not to travel.
            "AnimationNodeAdd2" | "AnimationNodeSub2" | "AnimationNodeTimeSeek" => input(0),
            "AnimationNodeAdd3" => input(1),
            "AnimationNodeOneShot" => Shape::OneShot(Box::new(OneShot {
                active: parameter(path, "active"),
                is_in_shot: parameter(path, "internal_active"),
                fade_in_left: parameter(path, "fade_in_remaining"),
                fade_out_left: parameter(path, "fade_out_remaining"),
                base: input(0),
                shot: Layer { shape: input(1), moves_legs },
                node: node.cast(),
            })),
            "AnimationNodeTransition" => Shape::Switch(Box::new(Switch {
                current: parameter(path, "current_index"),
                previous: parameter(path, "prev_index"),
                fade_left: parameter(path, "prev_xfading"),
                inputs: (0..node.get_input_count()).map(input).collect(),
                node: node.cast(),
            })),
            "AnimationNodeTimeScale" => Shape::TimeScale {
                scale: parameter(path, "scale"),
                is_chosen,
                input: Box::new(input(0)),
            },
            _ => self.read(Some(node), path, depth),
        }
    }

    fn lets_legs_through(&self, node: &Gd<AnimationNode>) -> bool {
        if !node.is_filter_enabled() {
            return true;
        }
        let paths = node.get("filters").try_to::<VarArray>().unwrap_or_default();
        let ending = format!(":{}", self.thigh);
        paths.iter_shared().any(|path| path.to_string().ends_with(&ending))
    }
}

/// The connections of one `AnimationNodeBlendTree`.
struct Graph {
    tree: Gd<AnimationNodeBlendTree>,
    path: String,
    links: Vec<Link>,
}

struct Link {
    target: StringName,
    port: i32,
    source: StringName,
}

impl Graph {
    fn of(tree: Gd<AnimationNodeBlendTree>, path: &str) -> Self {
        let list = tree.get("node_connections").try_to::<VarArray>().unwrap_or_default();
        let list: Vec<Variant> = list.iter_shared().collect();
        let link = |parts: &[Variant]| Link {
            target: StringName::from(&parts[0].stringify()),
            port: parts[1].try_to().unwrap_or(0),
            source: StringName::from(&parts[2].stringify()),
        };
        Self { tree, path: path.to_owned(), links: list.chunks_exact(3).map(link).collect() }
    }
}

/// What a blend space's point is called in the tree's parameters. Later engines let it have a name.
fn point_name(space: &Object, index: i32) -> String {
    let name = space.get(&format!("blend_point_{index}/name"));
    let name = if name.is_nil() { String::new() } else { name.to_string() };
    if name.is_empty() { index.to_string() } else { name }
}

fn parameter(path: &str, name: &str) -> StringName {
    StringName::from(&format!("{path}{name}"))
}
