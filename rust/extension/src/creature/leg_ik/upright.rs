//! A leg that stands under its body. It is solved in the creature's own axes.

use super::chain::Chain;
use super::settings::LegSettings;
use crate::bridge::bones::{RestingBone, Space, rest_skeleton};
use crate::bridge::convert::{ToGlam, invert, pose_of};
use crate::bridge::skeleton::optional_bone;
use crate::creature::cell::Limb;
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::rig::UprightBones;
use skitter_motion::solve::leg::{FootRoll, UprightRig};

pub(super) struct Upright {
    pub rig: UprightRig,
    /// From the skeleton's space to the creature's, and back.
    pub into_creature: Space,
    into_skeleton: Space,
    /// Undoes the mount's rest pose, in the creature's space.
    from_rest: Pose,
    /// Each bone that is written.
    bones: Vec<(u32, RestingBone)>,
}

impl Upright {
    /// `space` takes the skeleton's to the creature's, which has +Y up and −Z forward.
    pub fn find(
        skeleton: &Skeleton3D,
        leg: usize,
        settings: &LegSettings,
        space: Affine3A,
    ) -> Result<Self, String> {
        let Chain { bones: chain, foot } = Chain::find(skeleton, leg, settings)?;
        let optional = |field: &str, name: &GString| {
            optional_bone(skeleton, &format!("legs/{leg}/{field}"), name)
        };
        let (blade, toe) = (
            optional("blade_bone", &settings.blade_bone)?,
            optional("toe_bone", &settings.toe_bone)?,
        );
        if !(settings.heel_offset.is_finite()
            && (0.0..f32::INFINITY).contains(&settings.sole_width))
        {
            return Err(format!(
                "leg {leg} has a heel offset that is not finite, or no such sole width. Give them finite values, and the width 0 or more."
            ));
        }
        let segments: Vec<usize> = chain
            .iter()
            .take_while(|&&bone| Some(bone) != foot)
            .map(|&bone| bone as usize)
            .collect();
        let loose = foot
            .zip(segments.last())
            .filter(|(foot, last)| skeleton.get_bone_parent(*foot) != **last as i32);
        let rest = rest_skeleton(
            skeleton,
            &space,
            loose.map(|(foot, last)| (foot as usize, *last)).as_slice(),
        )?;
        let foot = foot.map(|foot| foot as usize);
        if blade.is_some_and(|blade| rest.parent(chain[0] as usize) != Some(blade))
            || toe
                .is_some_and(|toe| !foot.is_some_and(|foot| foot != toe && rest.carries(foot, toe)))
        {
            return Err(format!(
                "leg {leg}'s blade bone is not its root bone's parent, or its toe bone is not below its foot bone. Choose others, or clear them."
            ));
        }
        let tip = space * skeleton.get_bone_global_rest(chain[chain.len() - 1]).glam();
        let bones = UprightBones {
            blade,
            segments,
            foot,
            toe,
            sole: [settings.heel_offset, settings.tip_offset]
                .map(|offset| tip.transform_point3(offset.glam())),
            sole_width: settings.sole_width * space.x_axis.length(),
            knee: space.transform_vector3(settings.knee_direction.glam()).try_normalize(),
        };
        let rig = UprightRig::new(&rest, &bones).map_err(|error| {
            format!("leg {leg} cannot be solved: {error}. Choose other root, tip and foot bones.")
        })?;
        Ok(Self {
            into_creature: Space::new(space),
            into_skeleton: Space::new(invert(&space).ok_or(crate::bridge::report::BAD_TRANSFORM)?),
            from_rest: rig.shape.mount.map_or(Pose::IDENTITY, |mount| rest.rest(mount).inverse()),
            bones: rig
                .shape
                .bones()
                .map(|bone| (bone as u32, RestingBone::of(skeleton, bone)))
                .collect(),
            rig,
        })
    }

    pub fn limb(&self, skeleton: &Gd<Skeleton3D>) -> Limb {
        let (shape, back) = (&self.rig.shape, &self.into_skeleton.affine);
        Limb {
            skeleton: skeleton.instance_id(),
            hip: back.transform_point3(shape.hip),
            reach: (0.0, shape.stride_reach() * back.x_axis.length()),
            mount: shape.mount,
            has_sole: true,
            upright: Some(Box::new(shape.clone())),
        }
    }

    /// Solves the leg and poses its bones. `mount` is the pose of the bone that it hangs from, in
    /// the skeleton's space, and the rest is in the creature's. Returns whether it reached.
    #[inline]
    pub fn pose(
        &self,
        skeleton: &mut Skeleton3D,
        mount: &Affine3A,
        target: Vec3,
        roll: &FootRoll,
        weight: f32,
    ) -> Option<bool> {
        let mount = if self.rig.shape.mount.is_some() {
            pose_of(self.into_creature.affine * *mount)? * self.from_rest
        } else {
            Pose::IDENTITY
        };
        let buffer = &mut self.rig.buffer();
        let is_reached = self.rig.solve(target, roll, &mount, buffer);
        buffer.is_finite().then_some(())?;
        for (change, (_, bone)) in self.rig.changes(buffer).zip(&self.bones) {
            bone.write(skeleton, &change, &self.into_skeleton, weight);
        }
        Some(is_reached)
    }

    pub fn bones(&self) -> impl Iterator<Item = i32> {
        self.bones.iter().map(|bone| bone.0 as i32)
    }
}
