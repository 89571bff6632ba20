//! Measures how low a body can lie on its folded legs. All is in the creature's space.

use super::rig::{FORE, HIND, NaturalRig};
use crate::base::math::lerp;
use crate::rig::BonePoint;
use crate::solve::body::BodyRig;
use crate::solve::leg::FoldRequest;
use glam::Quat;

struct Tuning {
    /// The lowest that a hip or a shoulder comes, in its own height.
    min_height: f32,
    /// A thick leg keeps it higher, by this many times its radius.
    leg_radii: f32,
    /// The highest that it does for that.
    max_thick_height: f32,
    /// The highest that it does for any skin that would still be in the ground.
    max_height: f32,
    /// The number of heights that are tried for that.
    height_count: usize,
    /// Skin that is no deeper than this is out of the ground, in the hip's height.
    tolerance: f32,
}

const TUNING: Tuning = Tuning {
    min_height: 0.14,
    leg_radii: 2.6,
    max_thick_height: 0.45,
    max_height: 0.6,
    height_count: 16,
    tolerance: 0.02,
};

impl NaturalRig {
    /// Measures its bulk. `skin` is in the skeleton's space, and may be empty.
    pub(crate) fn take_skin(&mut self, body: &BodyRig, skin: &[BonePoint]) {
        self.bulk = body.bulk(skin);
        self.bulk.legs = self.legs.iter().map(|leg| body.flesh_of(&leg.shape, skin)).collect();
        self.bulk.folded_heights = [HIND, FORE].map(|girdle| self.folded_height(girdle)).into();
    }

    /// The lowest that a girdle comes with its legs' skin out of the ground.
    fn folded_height(&self, girdle: usize) -> f32 {
        let height = self.girdles[girdle].y.max(0.0);
        let radius = self.bulk.leg_radius;
        let lowest = (TUNING.leg_radii * radius)
            .clamp(TUNING.min_height * height, TUNING.max_thick_height * height);
        let depth_at = |hip_height: f32| {
            let legs =
                self.legs.iter().zip(&self.bulk.legs).filter(|(leg, _)| leg.girdle() == girdle);
            let depths = legs.map(|(leg, flesh)| {
                let request = FoldRequest {
                    hip_height,
                    lying_height: hip_height,
                    mount: Quat::IDENTITY,
                    is_fore: girdle == FORE,
                    radius,
                    flesh,
                    progress: 1.0,
                };
                leg.shape.folded(&request).depth
            });
            depths.fold(0.0, f32::max)
        };
        let height_at = |step: usize| {
            lerp(lowest, TUNING.max_height * height, step as f32 / TUNING.height_count as f32)
        };
        let heights = (0..=TUNING.height_count).map(height_at);
        // What no height mends, such as a sole that was modelled under the ground, is left as it is.
        let least_depth = heights.clone().map(depth_at).fold(f32::INFINITY, f32::min);
        let is_clear =
            |&hip_height: &f32| depth_at(hip_height) <= least_depth + TUNING.tolerance * height;
        heights.clone().find(is_clear).unwrap_or(lowest)
    }
}
