//! Gives each creature a map that fits it.
//!
//! A bake is made for the creatures that are in the level then. One of another size or mask gets a
//! variant of the map, which is baked in the background when it first asks and is not saved.

use super::SkitterSurfaceMap3D;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::number::number;
use crate::bridge::report::flush;
use crate::bridge::workers;
use crate::navigation::baking::{BackgroundBake, BakeRequest};
use crate::navigation::needs::{MapSize, MapUser, Needs};
use crate::navigation::variant::{BakeUrgency, FittedMap, MapVariant};
use godot::prelude::*;
use skitter_motion::world::Bounds;

/// Beyond this many variants, a creature takes the nearest in size.
const MAX_VARIANTS: usize = 8;

impl SkitterSurfaceMap3D {
    /// The size to bake for. What the user has left at 0 comes from the level's creatures.
    pub(super) fn size_for_level(&mut self, level: &Gd<Node>) -> MapSize {
        let is_all_set = self.agent_radius.given > 0.0 && self.collision_mask != 0;
        let largest = if is_all_set { None } else { self.largest_user_size(level) };
        let wanted = largest.unwrap_or(MapSize::DEFAULT);
        let radius = number!(self.agent_radius);
        MapSize {
            radius: if radius > 0.0 { radius.max(MapSize::MIN_RADIUS) } else { wanted.radius },
            mask: self.mask_or(wanted.mask),
        }
    }

    /// That of the largest creature that steers by this map, or else of the largest in the level.
    fn largest_user_size(&self, level: &Gd<Node>) -> Option<MapSize> {
        let this = Some(self.base().clone().upcast::<Node>());
        let nodes = descendants_of::<Node3D>(level);
        let mut users: Vec<DynGd<Node3D, dyn MapUser>> =
            nodes.into_iter().filter_map(|node| node.try_dynify().ok()).collect();
        let uses_this = |user: &DynGd<Node3D, dyn MapUser>| user.dyn_bind().map() == this;
        if users.iter().any(uses_this) {
            users.retain(uses_this);
        }
        let needs = users.iter_mut().filter_map(|user| user.dyn_bind_mut().needs());
        needs.map(|needs| needs.size).max_by(|a, b| a.radius.total_cmp(&b.radius))
    }

    /// `collision_mask`, or `fallback` if that has no layer.
    fn mask_or(&self, fallback: u32) -> u32 {
        if self.collision_mask != 0 { self.collision_mask as u32 } else { fallback }
    }

    /// The best map that there is now for a creature, if any has been baked.
    pub(in crate::navigation) fn fitted_map(
        &mut self,
        needs: &Needs,
        urgency: BakeUrgency,
    ) -> Option<FittedMap> {
        self.current_map()?;
        let saved = &self.baked.as_ref()?.surfaces;
        // A setting takes effect in the next whole bake, so until then the saved map stands for it.
        let is_radius_set = self.agent_radius.given > 0.0;
        let wanted_size = MapSize {
            radius: if is_radius_set { saved.radius } else { needs.size.radius },
            mask: self.mask_or(needs.size.mask),
        };
        let saved_size = MapSize {
            radius: saved.radius,
            mask: self.mask_or(saved.mask.unwrap_or(wanted_size.mask)),
        };

        let mut variant_map = None;
        let mut is_provisional = false;
        if !saved_size.serves(&wanted_size) {
            if let Some(index) = self.find_or_add_variant(wanted_size, urgency) {
                // The variants are taken out meanwhile, since updating one needs the whole node.
                let mut variants = std::mem::take(&mut self.variants);
                let variant = &mut variants[index];
                self.update_variant(variant, needs, saved_size, urgency);
                variant_map = variant.baked.as_mut().map(|baked| baked.map_for(needs));
                is_provisional = variant.running_bake.is_some();
                self.variants = variants;
            } else {
                is_provisional = urgency == BakeUrgency::NotYet;
            }
        }
        let map = variant_map.or_else(|| self.baked.as_mut().map(|baked| baked.map_for(needs)));
        flush!(self);
        Some(FittedMap { map: map?, is_provisional })
    }

    /// The index of the variant for a size. `None` if it is too soon to add one, or if there is no
    /// room and none has the same mask.
    fn find_or_add_variant(&mut self, size: MapSize, urgency: BakeUrgency) -> Option<usize> {
        let fitting = self.variants.iter().position(|variant| variant.size.serves(&size));
        if fitting.is_some() || urgency == BakeUrgency::NotYet {
            return fitting;
        }
        if self.variants.len() < MAX_VARIANTS {
            self.variants.push(MapVariant::new(size));
            return Some(self.variants.len() - 1);
        }
        let has_mask = |&index: &usize| self.variants[index].size.mask == size.mask;
        let error = |index: usize| (self.variants[index].size.radius / size.radius).ln().abs();
        (0..self.variants.len()).filter(has_mask).min_by(|&a, &b| error(a).total_cmp(&error(b)))
    }

    /// Starts a variant's bake if it is out of date, collects one that is done, and applies the settings.
    fn update_variant(
        &mut self,
        variant: &mut MapVariant,
        needs: &Needs,
        saved_size: MapSize,
        urgency: BakeUrgency,
    ) {
        if variant.running_bake.is_none()
            && let Some(changed) = variant.changed.take()
        {
            let request = match &variant.baked {
                Some(baked) => {
                    self.region_request(baked.surfaces.clone(), variant.size.mask, changed)
                }
                None => self.whole_request(variant.size),
            };
            if let Some(request) = request {
                let abilities = match &variant.baked {
                    Some(baked) => baked.abilities(),
                    None => Vec::from_iter(needs.ability(variant.size.radius)),
                };
                let request = BakeRequest { existing_size: Some(saved_size), abilities, ..request };
                variant.running_bake = Some(BackgroundBake::start(request));
            }
        }
        let must_wait = urgency == BakeUrgency::Blocking;
        if let Some(bake) = variant.running_bake.take_if(|bake| must_wait || bake.is_done()) {
            let baked = bake.finish().result.ok().filter(|baked| !baked.surfaces.is_empty());
            workers::drop_later(std::mem::replace(&mut variant.baked, baked));
        }
        if let Some(baked) = &mut variant.baked {
            self.apply_settings(baked);
        }
    }

    /// Makes each variant bake `region` again when it is next used.
    pub(super) fn invalidate_variants(&mut self, region: Bounds) {
        for variant in &mut self.variants {
            variant.changed = Some(variant.changed.unwrap_or(Bounds::EMPTY).merged(region));
        }
    }
}
