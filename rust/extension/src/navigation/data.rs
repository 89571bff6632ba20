//! The resource that a bake is saved in.

use crate::bridge::report;
use godot::classes::Resource;
use godot::prelude::*;
use skitter_motion::world::nav::Surfaces;
use std::sync::Arc;

/// What a [SkitterSurfaceMap3D] has baked.
///
/// Several of those can share one, each with costs of its own. Save it as a [code].res[/code] file to keep it out of the scene's text.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct SkitterSurfaceMapData {
    /// The surfaces, in a versioned format of about 19 bytes for each node. Bytes that cannot be read are kept, and refused with a message.
    #[var(get, set, usage_flags = [STORAGE])]
    bytes: PhantomVar<PackedByteArray>,

    /// What could not be read is kept as it was given.
    content: Option<Result<Arc<Surfaces>, Vec<u8>>>,
    base: Base<Resource>,
}

#[godot_api]
impl SkitterSurfaceMapData {
    /// Returns [member bytes].
    #[func]
    fn get_bytes(&self) -> PackedByteArray {
        self.content
            .as_ref()
            .map(|it| it.as_ref().map_or_else(Vec::clone, |it| it.to_bytes()).into())
            .unwrap_or_default()
    }

    /// Sets [member bytes].
    #[func]
    fn set_bytes(&mut self, bytes: PackedByteArray) {
        let read = Some(bytes.as_slice()).filter(|it| !it.is_empty()).map(|it| {
            Surfaces::from_bytes(it).map(Arc::new).map_err(|error| {
                let message = format!("{error}, so it is empty. Bake it again.");
                report::log_named(
                    "SkitterSurfaceMapData",
                    &self.base().get_path().to_string(),
                    &message,
                );
                it.to_vec()
            })
        });
        self.content = read;
    }
}

impl SkitterSurfaceMapData {
    pub(super) fn holding(surfaces: Arc<Surfaces>) -> Gd<Self> {
        let mut data = Self::new_gd();
        data.bind_mut().content = Some(Ok(surfaces));
        data
    }

    pub(super) fn surfaces(&self) -> Option<Arc<Surfaces>> {
        self.content.as_ref()?.as_ref().ok().cloned()
    }
}
