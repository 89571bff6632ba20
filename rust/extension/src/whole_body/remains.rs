//! Lets characters walk through a corpse or a severed part.
//!
//! To `move_and_slide` every body is a wall, however light. So remains make a collision exception
//! for each `CharacterBody3D` that comes near. They stay on their layers, for shots to hit.

use crate::bridge::convert::ToGlam;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::tree_watch::TreeWatch;
use glam::Vec3;
use godot::classes::{CharacterBody3D, Engine, PhysicsServer3D};
use godot::prelude::*;
use std::cell::RefCell;

/// A character is let through from this many metres away, besides what it covers in `LOOK_AHEAD`.
const MARGIN: f32 = 3.0;
/// Seconds.
const LOOK_AHEAD: f32 = 0.2;

struct CachedCharacter {
    node: Gd<CharacterBody3D>,
    rid: Rid,
    /// In world space.
    position: Vec3,
    /// In m/s.
    speed: f32,
}

/// Every character in the tree, as of one physics frame.
struct CharacterCache {
    watch: TreeWatch,
    characters: Vec<CachedCharacter>,
    /// The physics frame in which they were last read.
    frame: Option<u64>,
}

thread_local! {
    /// Started by the first remains, since finding the characters means a search of the whole tree.
    static CHARACTERS: RefCell<Option<CharacterCache>> = const { RefCell::new(None) };
}

/// Lets go of the cached nodes. Call it as the extension is unloaded.
pub fn shut_down() {
    CHARACTERS.take();
}

/// A tank pushes and crushes remains by its own rules, and they can lie on its deck.
fn is_character(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<CharacterBody3D>().is_ok() && !node.is_class("TrackedVehicle3D")
}

impl CharacterCache {
    fn start(node: &Node) -> Self {
        let tree = node.get_tree();
        let all = tree.get_root().map(|root| descendants_of(&root)).unwrap_or_default();
        let watch = TreeWatch::new(tree, is_character);
        let mut cache = Self { watch, characters: Vec::new(), frame: None };
        for node in all {
            cache.add(node);
        }
        cache
    }

    fn add(&mut self, node: Gd<CharacterBody3D>) {
        let rid = node.get_rid();
        if is_character(&node.clone().upcast()) && self.characters.iter().all(|it| it.rid != rid) {
            self.characters.push(CachedCharacter { node, rid, position: Vec3::ZERO, speed: 0.0 });
        }
    }

    fn refresh(&mut self) {
        let frame = Some(Engine::singleton().get_physics_frames());
        if self.frame == frame {
            return;
        }
        self.frame = frame;
        for node in self.watch.take().into_iter().flat_map(Gd::try_from_instance_id) {
            self.add(node);
        }
        self.characters.retain(|it| it.node.is_instance_valid() && it.node.is_inside_tree());
        for character in &mut self.characters {
            character.position = character.node.get_global_position().glam();
            character.speed = character.node.get_velocity().glam().length();
        }
    }
}

/// Where some remains are, in world space.
pub(super) struct Remains<'a> {
    /// The node that is or holds their bodies.
    pub node: &'a Gd<Node>,
    pub centre: Vec3,
    /// In metres.
    pub radius: f32,
    /// What they lie on or fall toward, which must hold them.
    pub ground: Option<InstanceId>,
}

/// The collision exceptions that let characters walk through some bodies.
#[derive(Default)]
pub(super) struct WalkThrough {
    /// Each has an exception with all of the bodies.
    characters: Vec<Rid>,
}

impl WalkThrough {
    /// Lets the characters that are near `remains` through its `bodies`, and no others.
    pub fn update(&mut self, bodies: &[Rid], remains: &Remains) {
        CHARACTERS.with_borrow_mut(|cache| {
            let cache = cache.get_or_insert_with(|| CharacterCache::start(remains.node));
            cache.refresh();
            let is_near = |it: &&CachedCharacter| {
                let reach = remains.radius + MARGIN + LOOK_AHEAD * it.speed;
                it.position.distance(remains.centre) < reach
            };
            // One that holds the remains in the tree is their own body, or a vehicle that they ride.
            let may_pass = |it: &&CachedCharacter| {
                it.node.is_instance_valid()
                    && Some(it.node.instance_id()) != remains.ground
                    && !it.node.is_ancestor_of(remains.node)
            };
            let near = cache.characters.iter().filter(is_near).filter(may_pass);
            self.set(bodies, near.map(|it| it.rid).collect());
        });
    }

    /// Removes every exception.
    pub fn clear(&mut self, bodies: &[Rid]) {
        self.set(bodies, Vec::new());
    }

    fn set(&mut self, bodies: &[Rid], characters: Vec<Rid>) {
        let mut server = PhysicsServer3D::singleton();
        for &gone in self.characters.iter().filter(|known| !characters.contains(known)) {
            for &body in bodies {
                server.body_remove_collision_exception(body, gone);
            }
        }
        for &new in characters.iter().filter(|near| !self.characters.contains(near)) {
            for &body in bodies {
                server.body_add_collision_exception(body, new);
            }
        }
        self.characters = characters;
    }
}
