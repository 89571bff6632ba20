//! Writes a pose to the renderer, as the skeleton would: for each bind, its bone times its bind pose.

use crate::bridge::convert::{ToEngine, ToGlam};
use glam::Affine3A;
use godot::classes::{RenderingServer, Skeleton3D, SkinReference};
use godot::prelude::*;
use skitter_motion::Pose;
use std::sync::Arc;

/// One matrix of a skin.
#[derive(PartialEq)]
pub(super) struct Bind {
    /// From the mesh's space to the bone's.
    pose: Affine3A,
    bone: usize,
}

/// One skin, as the renderer has it.
pub(super) struct DirectSkin {
    /// The renderer's matrices, which last as long as `_reference` does.
    matrices: Rid,
    binds: Arc<Vec<Bind>>,
    _reference: Gd<SkinReference>,
}

impl DirectSkin {
    /// `None` if it names a bone that the skeleton lacks. `share` gives equal lists one copy.
    pub fn new(
        reference: &Gd<SkinReference>,
        skeleton: &Skeleton3D,
        share: impl FnOnce(Vec<Bind>) -> Arc<Vec<Bind>>,
    ) -> Option<Self> {
        let skin = reference.get_skin()?;
        let bind = |index: i32| {
            let name = skin.get_bind_name(index);
            let bone = if name.is_empty() {
                skin.get_bind_bone(index)
            } else {
                skeleton.find_bone(&GString::from(&name))
            };
            let exists = (0..skeleton.get_bone_count()).contains(&bone);
            exists.then(|| Bind { pose: skin.get_bind_pose(index).glam(), bone: bone as usize })
        };
        let binds = (0..skin.get_bind_count()).map(bind).collect::<Option<_>>()?;
        Some(Self {
            matrices: reference.get_skeleton(),
            binds: share(binds),
            _reference: reference.clone(),
        })
    }

    #[inline]
    pub fn write(&self, pose: &Pose, renderer: &mut RenderingServer) {
        for (index, bind) in (0..).zip(self.binds.iter()) {
            let matrix = pose.affine(bind.bone) * bind.pose;
            renderer.skeleton_bone_set_transform(self.matrices, index, matrix.engine());
        }
    }
}
