//! A model in one pose, taken apart into its trunk and its limbs.

use super::error::AnalysisError;
use super::input::{BodyPart, Hints, SkinnedModel};
use super::limbs::{self, Limb};
use super::loose;
use super::measure::{Ramp, extent, min_by_cost};
use super::mirror::MirrorPlane;
use super::tree::BoneTree;
use glam::Vec3;

/// A model is rolled if the sine between its up and its mirror plane is more than this.
const ROLLED_SINE: f32 = 0.05;

struct WingTuning {
    /// How much a limb's area speaks for a wing, as a fraction of the whole model's.
    area: Ramp,
    /// The same for how far it reaches to the side, in model sizes.
    span: Ramp,
    /// A wing that is raised or folded counts as reaching this fraction of its length to the side.
    raised_span: f32,
    /// The least product of those and its bladeness for a wing.
    threshold: f32,
}

const WING: WingTuning = WingTuning {
    area: Ramp { from: 0.03, to: 0.09 },
    span: Ramp { from: 0.1, to: 0.22 },
    raised_span: 0.45,
    threshold: 0.5,
};

pub(super) struct Anatomy<'a> {
    /// With the carriers of its loose bones.
    pub tree: BoneTree<'a>,
    pub mirror: MirrorPlane,
    pub limbs: Vec<Limb>,
}

impl<'a> Anatomy<'a> {
    pub fn new(model: &'a SkinnedModel, hints: &Hints) -> Result<Self, AnalysisError> {
        let tree = BoneTree::new(model)?;
        let mirror = MirrorPlane::find(&tree);
        let tree = loose::attach(tree, &mirror)?;
        let limbs = limbs::find(&tree, &mirror, hints)?;
        Ok(Self { tree, mirror, limbs })
    }

    /// The skeleton's axis that the model was built to stand along, if its file has it askew.
    pub fn built_up(&self) -> Option<Vec3> {
        let model = self.tree.model;
        let ups = model.unit_ups();
        let is_rolled = |up: &Vec3| up.dot(self.mirror.side).abs() > ROLLED_SINE;
        let axes = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let axes = axes.map(|axis| model.skeleton_axes * axis);
        let nearest = min_by_cost(axes, |axis| -axis.dot(ups[0]))?;
        (ups.iter().all(is_rolled) && !is_rolled(&nearest)).then_some(nearest)
    }

    /// Each limb that has a twin, with that.
    pub fn pairs(&self) -> impl Iterator<Item = [&Limb; 2]> {
        let lefts = self.limbs.iter().filter(|limb| limb.side < 0.0);
        lefts.filter_map(|limb| Some([limb, &self.limbs[limb.twin?]]))
    }

    /// Whether a limb that is not a leg is said or named to be a wing, or is a large blade that is
    /// spread to the side.
    pub fn is_wing(&self, limb: &Limb) -> bool {
        if let Some(stated) = limb.stated {
            return stated == BodyPart::Wing;
        }
        let Some(twin) = limb.twin.map(|twin| &self.limbs[twin]) else { return false };
        if let Some(named) = limb.named.filter(|&named| named != BodyPart::Fin) {
            return named == BodyPart::Wing;
        }
        let shape = |limb: &Limb| {
            let spread = extent(self.tree.points_below(limb.top()), self.mirror.side).length();
            let span = spread.max(WING.raised_span * limb.chain.length);
            limb.bladeness
                * WING.area.at(limb.area / self.tree.area)
                * WING.span.at(span / self.tree.size)
        };
        shape(limb).max(shape(twin)) > WING.threshold
    }
}
