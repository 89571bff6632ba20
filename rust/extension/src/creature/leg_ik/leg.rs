//! A leg that is bound to its bones and to what it follows.

use super::chain::{Chain, Loose};
use super::settings::LegSettings;
use super::sprawling::Sprawling;
use super::upright::Upright;
use crate::bridge::bones::Fade;
use crate::bridge::convert::{ToGlam, affine_of, invert};
use crate::bridge::node_ref::{NodeRef, space_between};
use crate::bridge::skeleton::{ancestry, model_of};
use crate::bridge::ticking::Moment;
use crate::creature::cell::{FootLink, Limb, Shared};
use crate::creature::shown::DrawnFoot;
use crate::creature::step_target_ray::StepTargetRay;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::Pose;
use skitter_motion::base::math::orientation_of;
use skitter_motion::ik::LegGoal;
use skitter_motion::solve::leg::FootRoll;

#[allow(clippy::large_enum_variant)]
pub(super) enum Shape {
    Sprawling(Sprawling),
    Upright(Box<Upright>),
}

#[repr(C)]
pub(super) struct Leg {
    /// The bone that it hangs from, or −1.
    pub parent: i32,
    /// Its foot's index in the creature that the solver follows, if it is that one's.
    pub seat: Option<u8>,
    pub reached: bool,
    pub influence: f32,
    pub fade: Fade,
    max_swing: f32,
    pub loose: Box<[Loose]>,
    target: NodeRef,
    /// Present if the target is a `StepTargetRay`.
    pub foot: Option<Shared<FootLink>>,
    pub knee_target: Option<Box<NodeRef>>,
    pub shape: Shape,
}

/// Why a leg was not posed.
pub(super) enum Skipped {
    Asleep,
    /// A node that it follows is gone.
    Lost,
    NotFinite,
    BadTransform,
}

/// What legs that hang from one bone have in common in a frame.
pub(super) struct Frame {
    /// The skeleton as it is drawn, and the bone in its space.
    pub drawn: Affine3A,
    pub parent: i32,
    pub mount: Affine3A,
    /// From world space to the bone's.
    pub into_mount: Option<Affine3A>,
    pub moment: Option<Moment>,
    pub softness: f32,
}

impl Frame {
    /// Legs mostly hang from one bone, which is then read once.
    #[inline]
    pub fn hang_from(&mut self, parent: i32, skeleton: &Skeleton3D) {
        if std::mem::replace(&mut self.parent, parent) != parent {
            self.mount = if parent < 0 {
                Affine3A::IDENTITY
            } else {
                skeleton.get_bone_global_pose(parent).glam()
            };
            self.into_mount = invert(&(self.drawn * self.mount));
        }
    }
}

impl Leg {
    pub fn bind(
        modifier: &Node,
        skeleton: &Gd<Skeleton3D>,
        index: usize,
        settings: &LegSettings,
    ) -> Result<Self, String> {
        let find = |field: &str, path: &NodePath| {
            let found = NodeRef::find(modifier, path);
            match found.node() {
                Some(_) => Ok(found),
                None if path.is_empty() => Err(format!(
                    "`legs/{index}/{field}` is empty. Point it at a StepTargetRay or any Node3D."
                )),
                None => Err(format!(
                    "`legs/{index}/{field}` is \"{path}\", where there is no Node3D. Point it at one, or remove the leg."
                )),
            }
        };
        let target = find("target", &settings.target);
        let knee_target = (!settings.knee_target.is_empty())
            .then(|| find("knee_target", &settings.knee_target))
            .transpose()?;
        let ray = target
            .as_ref()
            .ok()
            .and_then(|target| target.node()?.clone().try_cast::<StepTargetRay>().ok());
        let (bones, gait) =
            (skeleton.clone().upcast(), ray.as_ref().and_then(|ray| ray.get_parent_node_3d()));
        let creature = gait.clone().unwrap_or_else(|| model_of(skeleton));
        let space = space_between(&bones, &creature).unwrap_or_default();
        let (shape, loose) = if settings.upright {
            let space =
                if gait.is_some() { space } else { facing_its_toes(skeleton, settings, space) };
            let leg = Upright::find(skeleton, index, settings, space)?;
            let loose =
                Loose::find(skeleton, index, settings, &leg.bones().collect::<Vec<_>>(), None)?;
            (Shape::Upright(Box::new(leg)), loose)
        } else {
            let up = invert(&space).unwrap_or_default().transform_vector3(Vec3::Y);
            let knee = knee_target.as_ref().and_then(|node| space_between(node.node()?, &bones));
            let leg = Sprawling::find(
                skeleton,
                index,
                settings,
                up,
                knee.map(|knee| knee.translation.into()),
            )?;
            let loose = Loose::find(
                skeleton,
                index,
                settings,
                &leg.bones,
                Chain::find(skeleton, index, settings)?.foot,
            )?;
            (Shape::Sprawling(leg), loose)
        };
        Ok(Self {
            parent: match &shape {
                Shape::Sprawling(leg) => leg.parent,
                Shape::Upright(leg) => leg.rig.shape.mount.map_or(-1, |mount| mount as i32),
            },
            seat: None,
            reached: false,
            influence: settings.influence,
            fade: Fade::default(),
            max_swing: settings.max_swing,
            loose,
            target: target?,
            foot: ray.map(|ray| ray.bind().link.clone()),
            knee_target: knee_target.map(Box::new),
            shape,
        })
    }

    /// The leg as a gait needs to know it.
    pub fn limb(&self, skeleton: &Gd<Skeleton3D>, softness: f32) -> Limb {
        match &self.shape {
            Shape::Sprawling(leg) => leg.limb(skeleton, softness),
            Shape::Upright(leg) => leg.limb(skeleton),
        }
    }

    /// The joints and the tip as they are now, in the skeleton's space.
    pub fn joints(&self, skeleton: &Skeleton3D) -> Vec<Vec3> {
        match &self.shape {
            Shape::Sprawling(leg) => leg.joints(skeleton),
            Shape::Upright(leg) => {
                leg.bones().map(|bone| skeleton.get_bone_global_pose(bone).origin.glam()).collect()
            }
        }
    }

    /// Whether the clip leaves its bones as long as they are at rest.
    pub fn is_at_rest_length(&self, skeleton: &Skeleton3D) -> bool {
        match &self.shape {
            Shape::Sprawling(leg) => {
                is_at_rest_length(skeleton, leg.bones.iter().copied(), leg.chain.length())
            }
            Shape::Upright(leg) => {
                let is_held = |bone: &i32| {
                    ancestry(skeleton, *bone).any(|above| above == leg.rig.shape.top().0 as i32)
                };
                is_at_rest_length(
                    skeleton,
                    leg.bones().filter(is_held),
                    leg.rig.shape.length() / leg.into_creature.affine.x_axis.length(),
                )
            }
        }
    }

    /// Where a leg that no gait moves should be, in world space.
    #[inline]
    pub fn own_target(&self, moment: Option<Moment>) -> Result<DrawnFoot, Skipped> {
        Ok(DrawnFoot { position: drawn_position(&self.target, moment)?, normal: None, roll: None })
    }

    #[inline]
    pub fn reach(
        &mut self,
        foot: &DrawnFoot,
        frame: &Frame,
        weight: f32,
        skeleton: &mut Skeleton3D,
    ) -> Result<(), Skipped> {
        let into_mount = frame.into_mount.as_ref().ok_or(Skipped::BadTransform)?;
        let target = Some(into_mount.transform_point3(foot.position))
            .filter(|it| it.is_finite())
            .ok_or(Skipped::NotFinite)?;
        let is_reached = match &self.shape {
            Shape::Sprawling(leg) => {
                let mut goal = LegGoal::new(target);
                goal.knee = match &self.knee_target {
                    Some(node) => Some(
                        into_mount.transform_point3(drawn_position(node, frame.moment)?)
                            - leg.chain.hip(),
                    ),
                    None => leg.knee,
                };
                (goal.softness, goal.max_swing) = (frame.softness, self.max_swing);
                leg.pose(
                    skeleton,
                    &goal,
                    foot.normal.map(|normal| into_mount.transform_vector3(normal)),
                    weight,
                )
            }
            Shape::Upright(leg) => {
                let into_creature = leg.into_creature.affine * frame.mount * *into_mount;
                let turn = orientation_of(&into_creature.matrix3);
                let lying = |normal: Vec3| {
                    Quat::from_rotation_arc(Vec3::Y, (turn * normal).normalize_or(Vec3::Y))
                };
                let flat = || FootRoll {
                    flat: foot.normal.map(lying).unwrap_or_default(),
                    ..FootRoll::default()
                };
                let roll = foot.roll.map_or_else(flat, |roll| roll.turned(turn));
                leg.pose(
                    skeleton,
                    &frame.mount,
                    into_creature.transform_point3(foot.position),
                    &roll,
                    weight,
                )
                .ok_or(Skipped::BadTransform)?
            }
        };
        self.loose.iter().for_each(|loose| loose.carry(skeleton, weight));
        self.reached = is_reached && weight >= 1.0;
        Ok(())
    }
}

fn is_at_rest_length(skeleton: &Skeleton3D, bones: impl Iterator<Item = i32>, length: f32) -> bool {
    let error = |bone: i32| {
        let (rest, at) = (skeleton.get_bone_rest(bone), skeleton.get_bone_pose_position(bone));
        let stretch =
            skeleton.get_bone_pose_scale(bone).abs() / rest.basis.get_scale().abs() - Vector3::ONE;
        (rest.origin - at).length() / length + stretch.length()
    };
    bones.map(error).sum::<f32>() < skitter_motion::solve::leg::REACHED
}

/// Turns the model's `space` so that the leg's sole points along −Z, or else a glTF model's front does.
fn facing_its_toes(skeleton: &Skeleton3D, settings: &LegSettings, space: Affine3A) -> Affine3A {
    let tip = Some(skeleton.find_bone(&settings.tip_bone)).filter(|&tip| tip >= 0);
    let sole = tip.map(|tip| {
        (space * skeleton.get_bone_global_rest(tip).glam())
            .transform_vector3((settings.tip_offset - settings.heel_offset).glam())
    });
    let ahead = sole.and_then(|sole| sole.with_y(0.0).try_normalize()).unwrap_or(Vec3::Z);
    affine_of(&Pose { rotation: Quat::from_rotation_y(ahead.x.atan2(-ahead.z)), ..Pose::IDENTITY })
        * space
}

#[inline]
fn drawn_position(node: &NodeRef, moment: Option<Moment>) -> Result<Vec3, Skipped> {
    let node = node.get().ok_or(Skipped::Lost)?;
    Ok(if moment.is_some() {
        node.clone().get_global_transform_interpolated().origin
    } else {
        node.get_global_position()
    }
    .glam())
}
