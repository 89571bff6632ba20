//! Words for what the analyser refuses or doubts. Each names the cause and the option that mends it.

use super::options::Options;
use crate::bridge::convert::ToEngine;
use godot::classes::Skeleton3D;
use skitter_motion::creature::trial::{Fault, FaultKind};
use skitter_motion::rig::analyse::{AnalysisError, Doubt, PartConflict};
use skitter_motion::rig::{BodyType, Rig};

pub fn describe_fault(fault: &Fault, rig: &Rig) -> String {
    let name = rig.skeleton.name(fault.bone);
    let trial = format!("in a trial walk on {} legs", rig.legs.len());
    match fault.kind {
        FaultKind::Unsolvable => format!(
            "the limb or the spine from \"{name}\" cannot be posed. Set the option `leg_bones` to limbs whose bones each have a length."
        ),
        FaultKind::Dragged => format!(
            "{trial}, the skin of \"{name}\" is dragged along the ground. If that is part of a leg or of a tail, say so in the option `parts`, or set `legs` or `leg_bones`."
        ),
        FaultKind::Sinks => format!(
            "{trial}, the skin of \"{name}\" sinks into the ground. Check the options `leg_bones`, `build` and `forward`."
        ),
        FaultKind::Tears(other) => format!(
            "{trial}, the skin tears between \"{name}\" and \"{}\". Check the option `leg_bones`, or mend the weights of those bones in the model.",
            rig.skeleton.name(other)
        ),
        FaultKind::Slides => format!(
            "{trial}, the leg from \"{name}\" and the others float or slide, and do not stand on the ground. Check the options `leg_bones` and `build`."
        ),
    }
}

pub fn describe_doubt(doubt: Doubt, rig: &Rig) -> String {
    match doubt {
        Doubt::NoLegs => format!(
            "it seems to be a {} creature, with no legs to walk on, so its body is carried and not animated. If that is right, set the option `build` to \"{0}\". If it should walk, set `leg_bones`.",
            rig.build.name()
        ),
        Doubt::IdleLimbs => {
            "it seems to be a snake, but has limbs that may be legs. If it should slither, set the option `build` to \"long\". If it should walk, set `leg_bones`."
                .into()
        }
        Doubt::PoorFooting => format!(
            "it does not stand well on the {} legs that were found, in any of its poses. Check them, and list the right ones in the option `leg_bones`.",
            rig.legs.len()
        ),
        Doubt::Tipped(angle) => format!(
            "it was tipped by {angle:.0}° to stand on {} legs. Check them, and list the right ones in the option `leg_bones`.",
            rig.legs.len()
        ),
        Doubt::OddLeg(bone) => format!(
            "the leg from \"{}\" has no match on the other side. List all of its legs in the option `leg_bones`.",
            rig.skeleton.name(bone)
        ),
        Doubt::Facing => {
            "little tells its front from its rear, so it may walk backward. Set the option `forward`."
                .into()
        }
    }
}

pub fn describe_error(error: AnalysisError, skeleton: &Skeleton3D, options: &Options) -> String {
    let name = |bone: usize| skeleton.get_bone_name(bone as i32);
    match error {
        AnalysisError::BadBone(bone) => format!(
            "the rest pose of the bone \"{}\" is not finite. Mend it in the model.",
            name(bone)
        ),
        AnalysisError::NoStance(_) => {
            format!("{error}. Name its legs in the option `leg_bones`, or set `build`.")
        }
        AnalysisError::NoLimbs | AnalysisError::TooLarge | AnalysisError::TooManyLegs(_) => {
            format!("{error}. Use a model with 2 to 100 legs, a snake, a swimmer or a flyer.")
        }
        AnalysisError::LegCount(found) => format!(
            "the option `legs` asks for a number that its limbs do not make up. It seems to have {found}. Change it, or list them in `leg_bones`."
        ),
        AnalysisError::Forward => format!(
            "the option `forward` is {}, which is up or down for it. Give it a level direction.",
            options.forward.unwrap_or_default().engine()
        ),
        AnalysisError::Build(build) => {
            let needs = match build {
                BodyType::Upright => "two to eight legs that hang down from their hips",
                BodyType::Sprawling => "two or more legs",
                BodyType::Long => "a row of three or more bones, with any legs along it",
                BodyType::Swimming | BodyType::Flying => "that no bone is said to be on a leg",
            };
            format!(
                "the option `build` is \"{}\", which needs {needs}. Choose another build, or other legs.",
                build.name()
            )
        }
        AnalysisError::Part(stated, conflict) => {
            let why = match conflict {
                PartConflict::SameLimb(other) => {
                    format!("\"{}\" is on the same limb, and is listed too", name(other))
                }
                _ => conflict.to_string(),
            };
            format!(
                "the bone \"{}\" cannot be taken for \"{}\": {why}. Choose another bone.",
                name(stated.bone),
                stated.part.name()
            )
        }
    }
}
