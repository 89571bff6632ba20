//! Has the analyser read a model, and takes the first reading whose skin walks soundly.

use super::options::Options;
use crate::bridge::convert::{Placement, ToEngine, ToGlam, affine_of, invert};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::skeleton::find_bone;
use crate::bridge::specimen::{Model, space_within};
use glam::{Affine3A, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::creature::trial::{self, Fault, FaultKind};
use skitter_motion::rig::Rig;
use skitter_motion::rig::analyse::{AnatomyError, Hints, MAX_BONES};

/// A model's rig, in the model's own axes and at its own scale.
pub struct Study {
    pub rig: Rig,
    /// What is still wrong with it in a trial walk.
    pub problem: Option<String>,
    pub skeleton: Gd<Skeleton3D>,
    pub placement: Placement,
    /// From the skeleton's space to the rig's.
    pub from_skeleton: Affine3A,
    /// The lowest and the highest corner of the trunk's skin, in the space of the stance.
    pub trunk: [Vec3; 2],
}

impl Study {
    pub fn of(model: &Gd<Node3D>, options: &Options) -> Result<Self, String> {
        let placement =
            Placement::of(model.get_transform()).ok_or(crate::bridge::report::BAD_TRANSFORM)?;
        let skeleton = largest_skeleton(model)?;
        if skeleton.get_bone_count() as usize > MAX_BONES {
            return Err(explain(AnatomyError::TooLarge, &skeleton));
        }
        let scaled = Affine3A::from_scale(placement.scale);
        let from_skeleton = scaled * space_within(&skeleton.clone().upcast(), model);
        if !Placement::of(from_skeleton.engine()).is_some_and(|found| found.is_even()) {
            return Err("its skeleton's scale is zero, mirrored or not the same on all axes. Give the model and its armature one positive scale.".into());
        }
        let leg_bone = |name: &GString| Ok(find_bone(&skeleton, "leg_bones", name)? as usize);
        let hints = Hints {
            leg_count: options.legs,
            forward: options.forward,
            leg_bones: options.leg_bones.iter().map(leg_bone).collect::<Result<_, String>>()?,
        };
        let mut read = Model::read(model, &skeleton, &scaled);
        read.read_clips(model, &skeleton, &from_skeleton);
        read.specimen.likely_ups.push(placement.pose.rotation.conjugate() * Vec3::Y);
        let mut readings =
            Rig::readings(&read.specimen, &hints).map_err(|error| explain(error, &skeleton))?;
        let found = readings[0].anatomy.legs.len();
        readings.retain(|rig| options.legs.is_none_or(|legs| legs == rig.anatomy.legs.len()));
        let (rig, fault) = soundest(readings, &read).ok_or_else(|| format!("the option `legs` asks for more or fewer than the {found} that can be found. Change it, or list them in `leg_bones`."))?;
        if let Some(forward) = options.forward.filter(|it| it.dot(rig.stance.up()).abs() > 0.9) {
            return Err(format!(
                "the option `forward` is {}, which is up or down for it. Give it a level direction.",
                forward.engine()
            ));
        }
        let problem = fault.map(|fault| describe(&fault, &rig));
        if let Some(problem) =
            problem.clone().filter(|_| fault.is_some_and(|it| it.kind == FaultKind::Unsolvable))
        {
            return Err(problem);
        }
        let is_trunk = |bone: &usize| {
            rig.body.spine.contains(bone)
                || rig.body.neck.contains(bone)
                || Some(*bone) == rig.anatomy.body_bone
        };
        let joints = rig
            .anatomy
            .legs
            .iter()
            .map(|leg| leg.root_bone)
            .chain(rig.body.spine.iter().copied())
            .map(|bone| rig.skeleton.at(bone));
        let points = read
            .specimen
            .skin
            .iter()
            .filter(|it| is_trunk(&it.1))
            .map(|it| it.0)
            .chain(joints)
            .map(|it| rig.stance.local_point(it));
        let trunk = points
            .fold([Vec3::MAX, Vec3::MIN], |[low, high], point| [low.min(point), high.max(point)]);
        Ok(Self { rig, problem, skeleton, placement, from_skeleton, trunk })
    }

    pub fn name(&self, bone: usize) -> GString {
        self.skeleton.get_bone_name(bone as i32)
    }

    pub fn names(&self, bones: impl IntoIterator<Item = usize>) -> PackedStringArray {
        bones.into_iter().map(|bone| self.name(bone)).collect()
    }

    /// A point of the rig's space, in a bone's.
    pub fn offset_in(&self, bone: usize, point: Vec3) -> Vector3 {
        let rest = self.from_skeleton * self.skeleton.get_bone_global_rest(bone as i32).glam();
        invert(&rest).map(|into| into.transform_point3(point)).unwrap_or_default().engine()
    }

    /// From the model's own space to that of the stance.
    pub fn model_to_stance(&self) -> Affine3A {
        affine_of(&self.rig.stance.inverse()) * Affine3A::from_scale(self.placement.scale)
    }
}

pub fn largest_skeleton(model: &Gd<Node3D>) -> Result<Gd<Skeleton3D>, String> {
    let mut skeletons = descendants_of::<Skeleton3D>(model);
    skeletons.extend(model.clone().try_cast().ok());
    let skeleton = skeletons.into_iter().max_by_key(|skeleton| skeleton.get_bone_count());
    Ok(skeleton.ok_or("it has no Skeleton3D. Give it a model with a rigged mesh.")?)
}

/// The first rig with no fault, or else the one with the slightest. A later one must be clearly better.
fn soundest(readings: Vec<Rig>, model: &Model) -> Option<(Rig, Option<Fault>)> {
    let mut best: Option<(Rig, Fault)> = None;
    for rig in readings {
        // A reading that is the less likely for being of another kind is no cure for a blemish.
        if best.as_ref().is_some_and(|best| {
            best.0.build != rig.build
                && best.1.kind != FaultKind::Unsolvable
                && best.1.severity < 2.0
        }) {
            break;
        }
        let Some(fault) = trial::check(&rig, &model.vertices, &model.seams) else {
            return Some((rig, None));
        };
        if best.as_ref().is_none_or(|best| fault.severity < 0.5 * best.1.severity) {
            best = Some((rig, fault));
        }
    }
    best.map(|(rig, fault)| (rig, Some(fault)))
}

fn describe(fault: &Fault, rig: &Rig) -> String {
    let (name, legs) = (rig.skeleton.name(fault.bone), rig.anatomy.legs.len());
    match fault.kind {
        FaultKind::Unsolvable => format!(
            "the limb or the spine from \"{name}\" cannot be posed. Set the option `leg_bones` to limbs of 2 to 6 bones that each have a length."
        ),
        FaultKind::StaysBehind => format!(
            "in a trial walk on {legs} legs, the skin of \"{name}\" is dragged along the ground. If that is part of a leg, set the option `legs` or `leg_bones`."
        ),
        FaultKind::Sinks => format!(
            "in a trial walk on {legs} legs, the skin of \"{name}\" sinks into the ground. Check the options `legs`, `leg_bones` and `forward`, and that its rest pose stands."
        ),
        FaultKind::Tears(other) => {
            let other = rig.skeleton.name(other);
            format!(
                "in a trial walk on {legs} legs, the skin tears between \"{name}\" and \"{other}\". Check the option `leg_bones`, or mend the weights of those bones in the model."
            )
        }
    }
}

fn explain(error: AnatomyError, skeleton: &Skeleton3D) -> String {
    match error {
        AnatomyError::BadBone(bone) => format!(
            "the rest pose of the bone \"{}\" is not finite. Mend it in the model.",
            skeleton.get_bone_name(bone as i32)
        ),
        AnatomyError::NoStance(_) => format!(
            "{error}. Give it a standing rest pose, or name its legs in the option `leg_bones`."
        ),
        _ => format!(
            "{error}. Use a model with 2 to 100 legs of two or more bones each, or a snake."
        ),
    }
}
