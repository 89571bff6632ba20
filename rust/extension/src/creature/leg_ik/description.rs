//! Turns a leg's properties into what overrides its skeleton's rig.

use super::settings::LegSettings;
use crate::bridge::convert::ToGlam;
use crate::bridge::rig_resource::StandingPose;
use crate::bridge::skeleton::{ancestry, bone_list, find_bone, optional_bone};
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use skitter_motion::rig::{Leg, UprightBones};

/// The most loose bones that one leg can list.
const MAX_LOOSE_BONES: usize = 32;

/// A leg in its skeleton's space.
pub(super) struct LegDescription {
    pub leg: Leg,
    /// The bones outside its chain that it carries, each with its carrier.
    pub carriers: Vec<(usize, usize)>,
    /// The number of joints after the hip.
    pub joint_count: usize,
}

/// One leg's properties, with its index for messages.
struct LegReader<'a> {
    skeleton: &'a Skeleton3D,
    standing: StandingPose<'a>,
    index: usize,
    settings: &'a LegSettings,
}

/// Reads the properties of leg number `index`. Fails with what is wrong with them.
pub(super) fn describe(
    skeleton: &Skeleton3D,
    index: usize,
    settings: &LegSettings,
) -> Result<LegDescription, String> {
    let reader = LegReader { skeleton, standing: StandingPose::of(skeleton), index, settings };
    let chain = reader.chain()?;
    let tip_bone = chain[chain.len() - 1];
    let foot = optional_bone(skeleton, &reader.property("foot_bone"), &settings.foot_bone)?;
    reader.check_numbers()?;
    let tip = reader.rest(tip_bone).transform_point3(settings.tip_offset.glam());
    let knee = Some(settings.knee_direction.glam()).filter(|&knee| knee != Vec3::ZERO);
    let mut leg = Leg {
        root_bone: chain[0],
        tip_bone,
        tip: (settings.tip_offset.glam() != Vec3::ZERO).then_some(tip),
        foot_bone: foot,
        has_sole: settings.flat_foot,
        knee,
        home: Vec3::ZERO,
        upright: None,
    };
    let LegParts { bones, mut carriers } = if settings.upright {
        let upright = reader.upright(&chain, &leg, tip)?;
        let parts = reader.upright_parts(&upright);
        leg.upright = Some(upright);
        parts
    } else {
        reader.sprawling_parts(chain, foot)?
    };
    carriers.extend(reader.listed_loose(&bones)?);
    Ok(LegDescription { leg, carriers, joint_count: bones.len().saturating_sub(1) })
}

/// The bones that a leg moves, before any `loose_bones` are added.
struct LegParts {
    /// The bones that it rotates.
    bones: Vec<usize>,
    /// Its foot bone with that one's carrier, if the foot is outside the chain.
    carriers: Vec<(usize, usize)>,
}

impl LegReader<'_> {
    fn property(&self, field: &str) -> String {
        format!("legs/{}/{field}", self.index)
    }

    /// A bone as the model stands, in the skeleton's space.
    fn rest(&self, bone: usize) -> Affine3A {
        self.standing.bone(bone)
    }

    fn parent(&self, bone: usize) -> Option<usize> {
        usize::try_from(self.skeleton.get_bone_parent(bone as i32)).ok()
    }

    /// Whether `bone` is `top` or hangs from it.
    fn is_under(&self, bone: usize, top: usize) -> bool {
        ancestry(self.skeleton, bone as i32).any(|above| above == top as i32)
    }

    /// From the root bone to the tip bone.
    fn chain(&self) -> Result<Vec<usize>, String> {
        let LegSettings { root_bone, tip_bone, .. } = self.settings;
        let root = find_bone(self.skeleton, &self.property("root_bone"), root_bone)?;
        let tip = find_bone(self.skeleton, &self.property("tip_bone"), tip_bone)?;
        let above_tip: Vec<i32> = ancestry(self.skeleton, tip).collect();
        let Some(top) = above_tip.iter().position(|&bone| bone == root) else {
            return Err(format!(
                "leg {}'s tip bone \"{tip_bone}\" is not below its root bone \"{root_bone}\". Choose two bones of one chain.",
                self.index
            ));
        };
        Ok(above_tip[..=top].iter().rev().map(|&bone| bone as usize).collect())
    }

    fn check_numbers(&self) -> Result<(), String> {
        let settings = self.settings;
        let bends: f32 = settings.limits.iter().map(|limit| limit.min + limit.max).sum();
        let is_finite = settings.tip_offset.is_finite()
            && settings.knee_direction.is_finite()
            && (bends + settings.max_swing).is_finite();
        if is_finite {
            return Ok(());
        }
        Err(format!(
            "leg {} has NaN or infinity in its tip offset, knee direction or limits. Give them finite values.",
            self.index
        ))
    }

    /// The parts of a leg that is not upright.
    fn sprawling_parts(
        &self,
        mut chain: Vec<usize>,
        foot: Option<usize>,
    ) -> Result<LegParts, String> {
        let tip = chain[chain.len() - 1];
        if foot.is_some_and(|foot| self.is_under(tip, foot)) {
            return Err(format!(
                "`{}` is one that the leg hangs from or is made of. Clear it, or choose a bone outside the chain.",
                self.property("foot_bone")
            ));
        }
        let loose_foot = foot.filter(|&foot| !self.is_under(foot, tip)).map(|foot| (foot, tip));
        // With no foot or offset beyond it, the last bone only marks the tip, and is not a segment.
        let is_marker =
            loose_foot.is_none() && chain.len() > 2 && self.settings.tip_offset.is_zero_approx();
        if is_marker {
            chain.pop();
        }
        Ok(LegParts { bones: chain, carriers: Vec::from_iter(loose_foot) })
    }

    /// The bones and the sole of an upright leg. `toe_tip` is in the skeleton's space.
    fn upright(&self, chain: &[usize], leg: &Leg, toe_tip: Vec3) -> Result<UprightBones, String> {
        let Self { settings, index, .. } = *self;
        let blade =
            optional_bone(self.skeleton, &self.property("blade_bone"), &settings.blade_bone)?;
        let toe = optional_bone(self.skeleton, &self.property("toe_bone"), &settings.toe_bone)?;
        if !(settings.heel_offset.is_finite()
            && (0.0..f32::INFINITY).contains(&settings.sole_width))
        {
            return Err(format!(
                "leg {index} has a heel offset that is not finite, or no such sole width. Give them finite values, and the width 0 or more."
            ));
        }
        let foot = leg.foot_bone;
        if let Some(foot) = foot
            && !chain.contains(&foot)
            && self.is_under(chain[0], foot)
        {
            return Err(format!(
                "the bone \"{}\" would carry itself. Have it carried by a bone that is not below it.",
                self.skeleton.get_bone_name(foot as i32)
            ));
        }
        let is_blade_above = blade.is_none_or(|blade| self.parent(chain[0]) == Some(blade));
        let is_toe_below =
            toe.is_none_or(|toe| foot.is_some_and(|foot| foot != toe && self.is_under(toe, foot)));
        if !is_blade_above || !is_toe_below {
            return Err(format!(
                "leg {index}'s blade bone is not its root bone's parent, or its toe bone is not below its foot bone. Choose others, or clear them."
            ));
        }
        let heel = self.rest(leg.tip_bone).transform_point3(settings.heel_offset.glam());
        Ok(UprightBones {
            blade,
            segments: chain.iter().copied().take_while(|&bone| Some(bone) != foot).collect(),
            foot,
            toe,
            sole: [heel, toe_tip],
            sole_width: settings.sole_width,
            knee: leg.knee,
        })
    }

    fn upright_parts(&self, leg: &UprightBones) -> LegParts {
        let bones = leg.blade.iter().chain(&leg.segments).chain(&leg.foot).chain(&leg.toe);
        let foot_and_shin = leg.foot.zip(leg.segments.last().copied());
        let loose_foot = foot_and_shin.filter(|&(foot, shin)| self.parent(foot) != Some(shin));
        LegParts { bones: bones.copied().collect(), carriers: Vec::from_iter(loose_foot) }
    }

    /// Each of `loose_bones`, with the nearest of the leg's own `bones`.
    fn listed_loose(&self, bones: &[usize]) -> Result<Vec<(usize, usize)>, String> {
        let property = self.property("loose_bones");
        let mut carriers = Vec::new();
        for loose in
            bone_list(self.skeleton, &property, &self.settings.loose_bones, MAX_LOOSE_BONES)?
        {
            if bones.iter().any(|&own| self.is_under(own, loose)) {
                return Err(format!(
                    "`{property}` has a bone that the leg hangs from or is made of. List only bones outside the chain."
                ));
            }
            let distance =
                |own: &usize| self.rest(*own).translation.distance(self.rest(loose).translation);
            let nearest =
                bones.iter().rev().copied().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            carriers.extend(nearest.map(|nearest| (loose, nearest)));
        }
        Ok(carriers)
    }
}

/// Rotates the model's `space` so that the leg's sole points along −Z. A sole with no horizontal length
/// is taken to point along +Z, which is a glTF model's front.
pub(super) fn facing_its_toes(leg: &UprightBones, space: Affine3A) -> Affine3A {
    let [heel, toe] = leg.sole;
    let ahead = space.transform_vector3(toe - heel).with_y(0.0).try_normalize().unwrap_or(Vec3::Z);
    Affine3A::from_rotation_y(ahead.x.atan2(-ahead.z)) * space
}
