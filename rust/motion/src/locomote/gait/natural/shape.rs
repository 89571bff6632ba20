//! Works out the room that an animal takes up, for its crawler.

use super::rig::{NaturalLeg, NaturalRig};
use crate::locomote::crawl::BodyShape;

/// Lengths are in h.
struct Tuning {
    /// The least that the flesh stands out from a hip.
    hip_flesh: f32,
    /// How far a person's arms hang out from the trunk.
    arm_width: f32,
    /// How far the head goes forward as it is lowered, against its height over the back.
    lowered_reach: f32,
    /// The lowest roof over a level back, which crouches a little. It is over the top of the back.
    level_roof: f32,
    /// The same over a person's head, who stoops.
    erect_roof: f32,
    /// The height of the belly of a body that has not been measured.
    usual_belly: f32,
}

const TUNING: Tuning = Tuning {
    hip_flesh: 0.1,
    arm_width: 0.11,
    lowered_reach: 0.25,
    level_roof: -0.06,
    erect_roof: -0.3,
    usual_belly: 0.6,
};

impl NaturalRig {
    /// The gap under its trunk at rest, in metres.
    #[inline]
    pub(super) fn belly_height(&self) -> f32 {
        if self.bulk.hull.is_empty() {
            TUNING.usual_belly * self.height
        } else {
            self.bulk.low.y.max(0.0)
        }
    }

    pub fn shape(&self) -> BodyShape {
        let bulk = &self.bulk;
        let most = |value: fn(&NaturalLeg) -> f32| self.legs.iter().map(value).fold(0.0, f32::max);
        let flesh = TUNING.hip_flesh * self.height;
        let arms = if self.is_erect { TUNING.arm_width * self.height } else { 0.0 };
        let half_width =
            (most(|leg| leg.shape.hip.x.abs()) + flesh).max(bulk.high.x.max(-bulk.low.x) + arms);
        let back = bulk.high.y.max(most(|leg| leg.shape.hip.y) + flesh);
        let height = bulk.top().max(back);
        let fore_feet = most(|leg| -leg.home.z);
        let hind_feet = most(|leg| leg.home.z + leg.shape.sole_length());
        let lowering = if self.is_erect { 0.0 } else { TUNING.lowered_reach * (height - back) };
        let nose = bulk.nose.map_or(0.0, |nose| lowering - nose.z);
        let ducked_height = if self.is_erect {
            height + TUNING.erect_roof * self.height
        } else {
            back + TUNING.level_roof * self.height
        };
        BodyShape {
            hip_height: self.height,
            half_width,
            front: nose.max(-bulk.low.z).max(fore_feet + flesh).max(half_width),
            rear: bulk.high.z.max(hind_feet + flesh).max(half_width),
            fore_feet,
            hind_feet,
            half_track: most(|leg| leg.home.x.abs()),
            height,
            ducked_height,
            is_biped: self.is_biped,
        }
    }
}
