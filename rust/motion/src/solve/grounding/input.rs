//! What the caller tells grounding in each frame.

use crate::Transform;
use glam::Vec3;

/// The most feet that a rig can have.
pub const MAX_FEET: usize = 8;

/// How feet meet the ground. Lengths are in L, the length of a leg, and all values must be finite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GroundSettings {
    /// How far above and below the clip's ground the real one is looked for.
    pub step_height: f32,
    /// The steepest ground that a sole lies flat on, in radians.
    pub max_slope: f32,
    /// How far a planted foot is held against the clip before it is dragged. 0 never holds it.
    pub lock_distance: f32,
    /// Seconds in which the pelvis closes half the gap to its height. Feet take half as long.
    pub half_life: f32,
    /// The layers that are ground.
    pub mask: u32,
    /// Whether what a ray has found may be cached for a few frames.
    pub may_skip_rays: bool,
}

impl Default for GroundSettings {
    fn default() -> Self {
        Self {
            step_height: 0.7,
            max_slope: 45f32.to_radians(),
            lock_distance: 0.45,
            half_life: 0.06,
            mask: u32::MAX,
            may_skip_rays: true,
        }
    }
}

/// Where a character is in one frame.
#[derive(Clone, Copy, Debug)]
pub struct CharacterPlacement {
    /// The skeleton, in world space.
    pub skeleton: Transform,
    /// Metres to one of the skeleton's units.
    pub scale: f32,
    /// The model's origin, with +Y up, in world space.
    pub model: Transform,
    /// If true, grounding fades out.
    pub is_airborne: bool,
}

impl CharacterPlacement {
    /// Takes a point from the skeleton's space to world space.
    #[inline]
    pub(super) fn world_point(&self, point: Vec3) -> Vec3 {
        self.skeleton.point(point * self.scale)
    }

    /// Takes a pose from the skeleton's space to world space.
    #[inline]
    pub(super) fn world_pose(&self, pose: Transform) -> Transform {
        self.skeleton * Transform { position: pose.position * self.scale, ..pose }
    }

    /// Takes a point from world space to the skeleton's space.
    #[inline]
    pub(super) fn skeleton_point(&self, point: Vec3) -> Vec3 {
        self.skeleton.local_point(point) / self.scale
    }
}
