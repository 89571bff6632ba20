//! A reading of a model that is kept with it, so that nothing need be analysed again.

use super::limbs::Leg;
use super::skeleton::{Bone, Skeleton};
use super::skin::{BonePoint, Skin};
use super::style::ClipStyle;
use super::whole::Rig;
use crate::Transform;
use crate::base::scaled::Space;
use std::collections::HashSet;
use std::sync::Arc;

/// About this many points of the skin are kept, each bone's in proportion to what it has.
const SAMPLE_SIZE: usize = 4096;
/// But a bone keeps at least this many, if it has them.
const MIN_POINTS_PER_BONE: usize = 32;
/// A bone is where it was within this fraction of the skeleton's size, and this many radians.
const TOLERANCE: f32 = 1e-3;

/// A rig, and all that it takes to use that without the model's meshes. It is in the skeleton's space.
#[derive(Clone, Debug)]
pub struct RigRecord {
    /// With no links. Its skeleton rests in the pose that the model stands in.
    pub rig: Rig,
    /// A sample of the skin in that pose, for links to be fitted to.
    pub skin: Vec<BonePoint>,
    /// The model's own rest pose, by which it is known again.
    pub rests: Vec<Transform>,
    /// How its artist has it move, if it has clips that show that.
    pub style: Option<Arc<ClipStyle>>,
}

impl RigRecord {
    /// `bones` are the model's own, and `skin` is in the rig's pose. `space` takes all three arguments
    /// to the skeleton's space.
    pub fn new(rig: &Rig, bones: &[Bone], skin: &Skin, space: &Space) -> Self {
        let mut by_bone = vec![Vec::new(); bones.len()];
        // A mesh repeats its vertices along every seam of its texture and every sharp edge.
        let mut seen = HashSet::new();
        let mut points = skin.points(bones.len());
        points.retain(|it| seen.insert((it.bone, it.position.to_array().map(f32::to_bits))));
        for BonePoint { bone, position } in points {
            by_bone[bone].push(BonePoint { bone, position: space.point(position) });
        }
        let step = by_bone.iter().map(Vec::len).sum::<usize>().div_ceil(SAMPLE_SIZE);
        let sample = by_bone.iter().flat_map(|points| {
            points.iter().copied().step_by(step.min(points.len() / MIN_POINTS_PER_BONE).max(1))
        });
        let placed = |bone: &Bone| Bone::scaled("", None, &(space.affine * bone.affine())).rest;
        Self {
            rig: rig.transformed(space),
            skin: sample.collect(),
            rests: bones.iter().map(placed).collect(),
            style: None,
        }
    }

    /// Whether these are still the bones that it was made from.
    pub fn fits(&self, bones: &[Bone]) -> bool {
        let skeleton = &self.rig.skeleton;
        let size = self.size();
        bones.len() == skeleton.len()
            && bones.iter().enumerate().all(|(index, bone)| {
                bone.name == skeleton.name(index)
                    && bone.parent == skeleton.parent(index)
                    && is_near(&bone.rest, &self.rests[index], size)
            })
    }

    /// The bones of a model that has changed since, as it stands. A bone that is new, or rests
    /// elsewhere now, goes with its parent.
    pub fn standing(&self, mut bones: Vec<Bone>) -> Vec<Bone> {
        let Ok(changed) = Skeleton::new(bones.clone()) else { return bones };
        let known = self.rig.skeleton.bones();
        let size = self.size();
        for &bone in changed.order() {
            let rest = changed.rest(bone);
            let index = known.iter().position(|it| it.name == bones[bone].name);
            if let Some(index) = index.filter(|&index| is_near(&rest, &self.rests[index], size)) {
                bones[bone].rest = known[index].rest;
            } else if let Some(parent) = changed.parent(bone) {
                bones[bone].rest = bones[parent].rest * changed.rest(parent).inverse() * rest;
            }
        }
        bones
    }

    /// Whether the model stands in another pose than its rest pose.
    pub fn has_own_pose(&self) -> bool {
        let size = self.size();
        let mut rests = self.rests.iter().enumerate();
        rests.any(|(bone, rest)| !is_near(rest, &self.rig.skeleton.rest(bone), size))
    }

    fn size(&self) -> f32 {
        self.rests.iter().map(|rest| rest.position.length()).fold(0.0, f32::max)
    }
}

fn is_near(a: &Transform, b: &Transform, size: f32) -> bool {
    a.position.distance(b.position) <= TOLERANCE * size
        && (a.rotation.conjugate() * b.rotation).xyz().length() <= TOLERANCE
}

impl Rig {
    /// The same in another space, with no links.
    pub fn transformed(&self, space: &Space) -> Self {
        let scale = space.scale();
        let leg = |leg: &Leg| Leg {
            tip: leg.tip.map(|tip| space.point(tip)),
            knee: leg.knee.map(|knee| space.rotation * knee),
            home: leg.home * scale,
            upright: leg.upright.as_ref().map(|bones| bones.transformed(space)),
            ..leg.clone()
        };
        Self {
            skeleton: Arc::new(self.skeleton.transformed(space)),
            stance: space.transform(&self.stance),
            facing: space.rotation * self.facing,
            legs: self.legs.iter().map(leg).collect(),
            other_limbs: self.other_limbs.iter().map(leg).collect(),
            body: self.body.transformed(space),
            leg_length: self.leg_length * scale,
            lift: self.lift * scale,
            posed_links: None,
            physics_links: None,
            ..self.clone()
        }
    }
}
