//! The resource that a bake is saved in.

use super::baked_map::BakedMap;
use crate::bridge::ticking::is_editor;
use crate::bridge::{report, workers};
use godot::classes::Resource;
use godot::prelude::*;
use skitter_motion::world::nav::{Costs, Leaps, Surfaces};
use std::sync::Arc;

#[derive(Default)]
enum MapContent {
    #[default]
    Empty,
    Surfaces(Arc<Surfaces>),
    /// Bytes that could not be read. They are kept as they were given, so that saving loses nothing.
    Unreadable(Vec<u8>),
}

/// What a [SkitterSurfaceMap3D] has baked.
///
/// Several of those can share one, each with costs of its own. Save it as a [code].res[/code] file to keep it out of the scene's text.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct SkitterSurfaceMapData {
    /// The surfaces, in a versioned format of about 19 bytes for each node. Bytes that cannot be read are kept, and refused with a message.
    #[var(get, set, usage_flags = [STORAGE])]
    bytes: PhantomVar<PackedByteArray>,

    content: MapContent,
    /// The searchable map under default settings. In a game it is made as the bytes are loaded, which
    /// a loader thread can do.
    prepared: Option<BakedMap>,
    base: Base<Resource>,
}

#[godot_api]
impl SkitterSurfaceMapData {
    /// Returns [member bytes].
    #[func]
    fn get_bytes(&self) -> PackedByteArray {
        match &self.content {
            MapContent::Empty => PackedByteArray::new(),
            MapContent::Surfaces(surfaces) => surfaces.to_bytes().into(),
            MapContent::Unreadable(bytes) => bytes.as_slice().into(),
        }
    }

    /// Sets [member bytes].
    #[func]
    fn set_bytes(&mut self, bytes: PackedByteArray) {
        self.content = self.read(bytes.as_slice());
        let prepare =
            |surfaces| BakedMap::new(surfaces, Leaps::default(), Costs::default(), &workers::all());
        self.prepared = self.surfaces().filter(|_| !is_editor()).map(prepare);
    }
}

impl Drop for SkitterSurfaceMapData {
    fn drop(&mut self) {
        workers::drop_later((std::mem::take(&mut self.content), self.prepared.take()));
    }
}

impl SkitterSurfaceMapData {
    fn read(&self, bytes: &[u8]) -> MapContent {
        if bytes.is_empty() {
            return MapContent::Empty;
        }
        match Surfaces::from_bytes(bytes) {
            Ok(surfaces) => MapContent::Surfaces(Arc::new(surfaces)),
            Err(error) => {
                let message = format!("{error}, so it is empty. Bake it again.");
                let path = self.base().get_path().to_string();
                report::log_named("SkitterSurfaceMapData", &path, &message);
                MapContent::Unreadable(bytes.to_vec())
            }
        }
    }

    pub(super) fn holding(surfaces: Arc<Surfaces>) -> Gd<Self> {
        let mut data = Self::new_gd();
        data.bind_mut().content = MapContent::Surfaces(surfaces);
        data
    }

    pub(super) fn prepared(&self) -> Option<BakedMap> {
        self.prepared.clone()
    }

    pub(super) fn surfaces(&self) -> Option<Arc<Surfaces>> {
        match &self.content {
            MapContent::Surfaces(surfaces) => Some(surfaces.clone()),
            MapContent::Empty | MapContent::Unreadable(_) => None,
        }
    }
}
