//! Gathers a creature's state from its nodes, and hands it back.

use super::rider::restore_mount;
use super::roles::{Saved, SavesCreature};
use super::{CrawlerWander, LegGaitController, SurfaceCrawler3D, WalkerHandle};
use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::node_ref::{NodeRef, children_of, descendants_of};
use crate::bridge::physics::{collider, find_landmark, landmark_of, movement_of, surface_of};
use crate::bridge::report::{self, BAD_TRANSFORM};
use godot::classes::Skeleton3D;
use godot::global::Error;
use godot::prelude::*;
use skitter_motion::SurfaceId;
use skitter_motion::creature::condition::{Condition, Proportions};
use skitter_motion::creature::snapshot::Snapshot;
use skitter_motion::locomote::route::Route;

const NO_ROOT: &str = "a state was saved or restored without a root Node3D in the scene tree. Add the creature first.";
const TOO_FAR: &str =
    "it is over 10,000 km from the origin, so its state was not saved. Put it nearer.";
const OTHER_BUILD: &str = "the snapshot is of a creature with other nodes or other legs. Restore it on one of the same build.";

impl SavesCreature for SurfaceCrawler3D {
    fn save_creature(this: Gd<Self>) -> PackedByteArray {
        save(&this.clone().upcast(), Some(this.upcast()))
    }

    fn restore_creature(this: Gd<Self>, bytes: &PackedByteArray) -> Error {
        restore(&this.clone().upcast(), Some(this.upcast()), bytes)
    }
}

impl SavesCreature for LegGaitController {
    fn save_creature(this: Gd<Self>) -> PackedByteArray {
        save(&this.clone().upcast(), this.get_parent_node_3d())
    }

    fn restore_creature(this: Gd<Self>, bytes: &PackedByteArray) -> Error {
        restore(&this.clone().upcast(), this.get_parent_node_3d(), bytes)
    }
}

/// `caller` is the node that any message names.
fn save(caller: &Gd<Node>, root: Option<Gd<Node3D>>) -> PackedByteArray {
    let bytes = CreatureNodes::at(root)
        .and_then(|nodes| nodes.save().to_readable_bytes().ok_or(TOO_FAR.into()));
    match bytes {
        Ok(bytes) => bytes.into(),
        Err(problem) => {
            report::log(caller, &problem);
            PackedByteArray::new()
        }
    }
}

fn restore(caller: &Gd<Node>, root: Option<Gd<Node3D>>, bytes: &PackedByteArray) -> Error {
    let snapshot = Snapshot::from_bytes(bytes.as_slice()).map_err(|error| {
        format!("{error}, so nothing was restored. Pass what `save_state` returned, unchanged.")
    });
    match snapshot.and_then(|snapshot| CreatureNodes::at(root)?.restore(snapshot)) {
        Ok(()) => Error::OK,
        Err(problem) => {
            report::log(caller, &problem);
            Error::ERR_INVALID_DATA
        }
    }
}

/// The nodes that hold a creature's state, other than its modifiers.
struct CreatureNodes {
    root: Gd<Node3D>,
    /// The root's global transform.
    placement: Placement,
    crawler: Option<Gd<SurfaceCrawler3D>>,
    controller: Option<Gd<LegGaitController>>,
    wander: Option<Gd<CrawlerWander>>,
}

impl CreatureNodes {
    fn at(root: Option<Gd<Node3D>>) -> Result<Self, String> {
        let root = root.filter(|root| root.is_inside_tree()).ok_or(NO_ROOT)?;
        Ok(Self {
            placement: Placement::of(root.get_global_transform()).ok_or(BAD_TRANSFORM)?,
            crawler: root.clone().try_cast().ok(),
            controller: children_of(&root).into_iter().next(),
            wander: children_of(&root).into_iter().next(),
            root,
        })
    }

    /// The modifiers that have something to save. Those of a creature that rides it are left out.
    fn modifiers(&self) -> Vec<DynGd<Node, dyn Saved>> {
        let is_own = |skeleton: &Gd<Skeleton3D>| {
            WalkerHandle::of(skeleton).and_then(|walker| walker.root()).as_ref() == Some(&self.root)
        };
        let skeletons = descendants_of::<Skeleton3D>(&self.root).into_iter().filter(is_own);
        let children = skeletons.flat_map(|skeleton| children_of::<Node>(&skeleton));
        children.filter_map(|child| child.try_dynify().ok()).collect()
    }

    fn save(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        snapshot.root = self.placement.pose;
        snapshot.condition = self.save_condition();
        if let Some(crawler) = &self.crawler {
            snapshot.crawler =
                Some(crawler.bind().state.lock().creature.locomotion.crawler.clone());
        }
        if let Some(controller) = &self.controller {
            let shared_state = controller.bind().state.clone();
            let state = shared_state.lock();
            state.creature.locomotion.save_walk(&state.creature.feet, &mut snapshot);
        }
        if let Some(crawler) = &self.crawler
            && self.wander.as_ref().is_some_and(|wander| wander.bind().active_seed.is_some())
        {
            snapshot.wander = crawler.bind().state.lock().creature.locomotion.wander.clone();
        }
        if snapshot.condition.landmark.is_none() {
            let last_ground = self
                .crawler
                .as_ref()
                .map_or(SurfaceId::FIXED, |crawler| crawler.bind().last_ground);
            snapshot.condition.landmark = landmark_of(&self.root, snapshot.ground(), last_ground);
        }
        name_surfaces(&mut snapshot);
        snapshot
    }

    fn save_condition(&self) -> Condition {
        let mut condition = Condition::default();
        if let Some(mut controller) = self.controller.clone() {
            let mut controller = controller.bind_mut();
            if controller.get_leg_length() > 0.0 {
                condition.proportions =
                    Some(Proportions::of(&controller.state.lock().creature.build.rig));
            }
        }
        if let Some(wander) = &self.wander {
            condition.route = wander.bind().route.lock().progress().clone();
        }
        let tint = self.crawler.as_ref().and_then(|crawler| crawler.bind().tint.color());
        condition.tint = tint.map(|Color { r, g, b, a }| [r, g, b, a]);
        for mut modifier in self.modifiers() {
            modifier.dyn_bind_mut().save(&mut condition);
        }
        condition
    }

    fn restore(mut self, mut snapshot: Snapshot) -> Result<(), String> {
        if !self.fits(&snapshot) {
            return Err(OTHER_BUILD.into());
        }
        find_surfaces(&self.root, &mut snapshot);
        self.follow_landmark(&mut snapshot);

        // A rider is wherever its mount is.
        if !restore_mount(&self.root, snapshot.condition.mount.as_deref()) {
            let placement = Placement { pose: snapshot.root, ..self.placement };
            self.root.set_global_transform(placement.affine().engine());
            self.root.reset_physics_interpolation();
        }
        if let Some(saved) = snapshot.crawler.take()
            && let Some(crawler) = &mut self.crawler
        {
            crawler.bind_mut().restore_crawl(saved);
        }
        if let Some(controller) = &mut self.controller {
            controller.bind_mut().restore_walk(&mut snapshot);
        }
        if let Some(wander) = &mut self.wander
            && let Some(crawler) = &self.crawler
        {
            wander.bind_mut().ensure_seeded();
            *wander.bind().route.lock() = Route::resumed(snapshot.condition.route.clone());
            crawler.bind().state.lock().creature.locomotion.wander = snapshot.wander;
        }
        if let Some(crawler) = &mut self.crawler {
            let color = snapshot.condition.tint.map(|[r, g, b, a]| Color { r, g, b, a });
            crawler.bind_mut().tint.set(&self.root, color);
        }
        for mut modifier in self.modifiers() {
            modifier.dyn_bind_mut().restore(&snapshot.condition);
        }
        // A paused skeleton would go on showing the pose from before.
        for mut skeleton in descendants_of::<Skeleton3D>(&self.root) {
            if !skeleton.can_process() {
                skeleton.advance(0.0);
            }
        }
        Ok(())
    }

    /// Whether the snapshot is of a creature with these nodes and these legs.
    fn fits(&mut self, snapshot: &Snapshot) -> bool {
        let saved_legs = snapshot.foot_count();
        let legs = self.controller.as_mut().map(|controller| controller.bind_mut().leg_count());
        let has_same_proportions = self.controller.as_ref().is_none_or(|controller| {
            snapshot.condition.fits(&controller.bind().state.lock().creature.build.rig)
        });
        // A snapshot has no feet if it was made before they were placed.
        let has_same_legs = saved_legs == legs || saved_legs == Some(0);
        snapshot.crawler.is_some() == self.crawler.is_some()
            && has_same_legs
            && has_same_proportions
    }

    /// Moves the snapshot as its landmark has moved since it was saved.
    fn follow_landmark(&mut self, snapshot: &mut Snapshot) {
        let Some(landmark) = snapshot.condition.landmark.take() else { return };
        if let Some(movement) = movement_of(&self.root, &landmark) {
            snapshot.carry(&movement);
        }
        if let Some(ground) = find_landmark(&self.root, &landmark)
            && let Some(crawler) = &mut self.crawler
        {
            crawler.bind_mut().last_ground = surface_of(&ground);
        }
    }
}

/// Replaces surface ids by numbers from 1, and lists the node path of each. Equal states are then
/// equal bytes in any run.
fn name_surfaces(snapshot: &mut Snapshot) {
    let mut surfaces = Vec::new();
    snapshot.visit_surfaces(|surface| {
        if *surface == SurfaceId::FIXED {
            return;
        }
        let index = surfaces.iter().position(|known| known == surface).unwrap_or(surfaces.len());
        if index == surfaces.len() {
            surfaces.push(*surface);
        }
        *surface = SurfaceId(index as u64 + 1);
    });
    let mut names = Vec::new();
    for (number, surface) in (1..).zip(surfaces) {
        if let Some(node) = collider(surface).filter(|node| node.is_inside_tree()) {
            names.push((SurfaceId(number), node.get_path().to_string()));
        }
    }
    snapshot.surface_names = names;
}

/// Undoes [`name_surfaces`]. A surface that is not found is taken to stand still, until a probe
/// says otherwise.
fn find_surfaces(root: &Gd<Node3D>, snapshot: &mut Snapshot) {
    let find = |path: &str| NodeRef::find(root, &NodePath::from(path)).get().map(surface_of);
    let found: Vec<_> =
        snapshot.surface_names.iter().map(|(number, path)| (*number, find(path))).collect();
    snapshot.visit_surfaces(|surface| {
        let entry = found.iter().find(|(number, _)| number == surface);
        *surface = entry.and_then(|&(_, id)| id).unwrap_or(SurfaceId::FIXED);
    });
}
