//! Gathers a creature's state from its nodes, and hands it back.

use crate::bridge::convert::{Placement, ToEngine};
use crate::bridge::node_ref::{NodeRef, children_of};
use crate::bridge::physics::{collider, surface_of};
use crate::bridge::report::{self, BAD_TRANSFORM};
use crate::creature::LegGaitController;
use crate::creature::{CrawlerWander, SurfaceCrawler3D};
use godot::global::Error;
use godot::prelude::*;
use skitter_motion::SurfaceId;
use skitter_motion::snapshot::Snapshot;

struct Creature {
    root: Gd<Node3D>,
    placement: Placement,
    crawler: Option<Gd<SurfaceCrawler3D>>,
    controller: Option<Gd<LegGaitController>>,
    wander: Option<Gd<CrawlerWander>>,
}

impl Creature {
    fn at(root: Option<Gd<Node3D>>) -> Result<Self, String> {
        let root = root.filter(|root| root.is_inside_tree());
        let root = root.ok_or("a state was saved or restored without a root Node3D in the scene tree. Add the creature first.")?;
        Ok(Self {
            placement: Placement::of(root.get_global_transform()).ok_or(BAD_TRANSFORM)?,
            crawler: root.clone().try_cast().ok(),
            controller: children_of(&root).into_iter().next(),
            wander: children_of(&root).into_iter().next(),
            root,
        })
    }

    fn save(&self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        snapshot.root = self.placement.pose;
        snapshot.crawler =
            self.crawler.as_ref().map(|node| node.bind().cell.lock().creature.crawler.clone());
        if let Some(controller) = &self.controller {
            let cell = controller.bind().cell.clone();
            let state = cell.lock();
            state.creature.save_walk(&state.feet, &mut snapshot);
        }
        let steered = self
            .crawler
            .as_ref()
            .filter(|_| self.wander.as_ref().is_some_and(|it| it.bind().started.is_some()));
        snapshot.wander = steered.and_then(|node| node.bind().cell.lock().creature.wander.clone());
        // Ids are swapped for small numbers, so that equal states are equal bytes in any run.
        let mut surfaces = Vec::new();
        snapshot.visit_surfaces(|surface| {
            if *surface != SurfaceId::FIXED {
                let index =
                    surfaces.iter().position(|known| known == surface).unwrap_or_else(|| {
                        surfaces.push(*surface);
                        surfaces.len() - 1
                    });
                *surface = SurfaceId(index as u64 + 1);
            }
        });
        let path_of = |surface| {
            Some(collider(surface).filter(|node| node.is_inside_tree())?.get_path().to_string())
        };
        snapshot.surface_names = (1..)
            .zip(surfaces)
            .filter_map(|(number, surface)| Some((SurfaceId(number), path_of(surface)?)))
            .collect();
        snapshot
    }

    fn restore(mut self, mut snapshot: Snapshot) -> Result<(), String> {
        let saved_legs = snapshot.walker.as_ref().map(|walker| walker.feet().len());
        let legs = self.controller.as_mut().map(|controller| controller.bind_mut().leg_count());
        if snapshot.crawler.is_some() != self.crawler.is_some()
            || (saved_legs != legs && saved_legs != Some(0))
        {
            return Err("the snapshot is of a creature with other nodes or another number of legs. Restore it on one of the same build.".into());
        }
        let find =
            |path: &str| NodeRef::find(&self.root, &NodePath::from(path)).get().map(surface_of);
        let found: Vec<_> =
            snapshot.surface_names.iter().map(|(number, path)| (*number, find(path))).collect();
        // A surface that is not found again is taken to stand still, until a probe says otherwise.
        snapshot.visit_surfaces(|surface| {
            *surface = found
                .iter()
                .find(|(number, _)| number == surface)
                .and_then(|found| found.1)
                .unwrap_or(SurfaceId::FIXED);
        });

        self.root.set_global_transform(
            Placement { pose: snapshot.root, ..self.placement }.affine().engine(),
        );
        self.root.reset_physics_interpolation();
        if let (Some(node), Some(crawler)) = (&mut self.crawler, snapshot.crawler.take()) {
            node.bind_mut().set_crawler(crawler);
        }
        if let Some(node) = &mut self.controller {
            node.bind_mut().restore_walk(&mut snapshot);
        }
        if let (Some(node), Some(crawler)) = (&mut self.wander, &self.crawler) {
            node.bind_mut().start();
            node.bind_mut().route = Default::default();
            crawler.bind().cell.lock().creature.wander = snapshot.wander;
        }
        Ok(())
    }
}

/// `caller` is the node that any message names. Returns no bytes on failure.
pub fn save(caller: &Gd<Node>, root: Option<Gd<Node3D>>) -> PackedByteArray {
    let creature = Creature::at(root).inspect_err(|problem| report::log(caller, problem));
    creature.map(|creature| creature.save().to_bytes().into()).unwrap_or_default()
}

pub fn restore(caller: &Gd<Node>, root: Option<Gd<Node3D>>, state: &PackedByteArray) -> Error {
    let outcome = Snapshot::from_bytes(state.as_slice())
        .map_err(|error| {
            format!("{error}, so nothing was restored. Pass what `save_state` returned, unchanged.")
        })
        .and_then(|snapshot| Creature::at(root)?.restore(snapshot));
    outcome
        .inspect_err(|problem| report::log(caller, problem))
        .map_or(Error::ERR_INVALID_DATA, |()| Error::OK)
}
