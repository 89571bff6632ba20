//! A model's rig, in the axes and at the scale that its new nodes need.

use super::edit::Edit;
use super::options::Options;
use super::problems::describe_error;
use super::readings::{ModelReading, Subject};
use crate::bridge::convert::{Placement, ToEngine, affine_of, invert};
use crate::bridge::model::space_within;
use crate::bridge::node_ref::descendants_of;
use crate::bridge::report::BAD_TRANSFORM;
use crate::bridge::rig_resource::{SkitterRig, StandingPose, saved_record};
use crate::bridge::rigs::record_for;
use crate::bridge::skeleton::main_skeleton;
use glam::{Affine3A, Vec3};
use godot::classes::{MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::base::scaled::{ScaledTransform, Space};

use skitter_motion::rig::analyse::{AnalysisError, Hints, MAX_BONES};
use skitter_motion::rig::{Rig, RigRecord};
use std::sync::Arc;

/// What is to move a model.
#[derive(Clone, Copy, PartialEq)]
pub enum Mover {
    Gait,
    /// Its own clips. It is then never tipped, and takes no trial walk.
    Clips,
}

/// A model's rig, in the model's own axes and at its own scale.
pub struct RigAnalysis {
    pub rig: Rig,
    /// The same in the skeleton's space, as it is saved.
    record: Arc<RigRecord>,
    /// All that has been said of the model, now and before.
    options: Options,
    /// What is still wrong with it.
    pub problem: Option<String>,
    pub skeleton: Gd<Skeleton3D>,
    /// The model's transform in its parent.
    pub placement: Placement,
    /// From the skeleton's space to the rig's.
    pub from_skeleton: Affine3A,
    /// The lowest and the highest corner of the trunk's skin, in the space of the stance.
    pub trunk_bounds: [Vec3; 2],
}

impl RigAnalysis {
    /// Analyses the main skeleton in `model`, or says why it cannot be rigged. The options are added to
    /// those in any `SkitterRig` that it has.
    pub fn of(model: &Gd<Node3D>, given: &Options, mover: Mover) -> Result<Self, String> {
        let placement = Placement::of(model.get_transform()).ok_or(BAD_TRANSFORM)?;
        let skeleton = skeleton_to_rig(model)?;
        if skeleton.get_bone_count() as usize > MAX_BONES {
            return Err(describe_error(AnalysisError::TooLarge, &skeleton, given));
        }
        let scaled = Affine3A::from_scale(placement.scale);
        let from_skeleton = scaled * space_within(&skeleton.clone().upcast(), model);
        let is_even = Placement::of(from_skeleton.engine()).is_some_and(|found| found.is_even());
        if !is_even || invert(&from_skeleton).is_none() {
            return Err("its skeleton's scale is zero, mirrored or not the same on all axes. Give the model and its armature one positive scale.".into());
        }
        let saved = SkitterRig::on(&skeleton);
        let earlier = saved.as_ref().map(|rig| Options::saved(&rig.bind().options, &skeleton));
        let options = earlier.unwrap_or_default().corrected(given, &skeleton);
        let hints = Hints { follows_clips: mover == Mover::Clips, ..options.hints(&skeleton)? };
        // A dedicated server has no meshes, and must go by what was saved.
        let kept = saved_record(&skeleton).filter(|record| {
            !record.skin.is_empty() && given.states_nothing() && !has_meshes(model)
        });
        let ModelReading { record, problem } = if let Some(record) = kept {
            let problem = saved.map(|rig| rig.bind().problem.to_string());
            ModelReading { record, problem: problem.unwrap_or_default() }
        } else {
            let up = placement.pose.rotation.conjugate() * Vec3::Y;
            let scale = placement.scale;
            Subject { model, skeleton: &skeleton, scale, up, options: &options, hints }.read()?
        };
        let rig = record.rig.transformed(&Space::new(from_skeleton));
        let problem = Some(problem).filter(|problem| !problem.is_empty());
        let trunk_bounds = trunk_bounds(&rig, &record, &from_skeleton);
        Ok(Self { rig, record, options, problem, skeleton, placement, from_skeleton, trunk_bounds })
    }

    /// The reading in the skeleton's space, with a sample of the skin.
    pub fn record(&self) -> &RigRecord {
        &self.record
    }

    /// Has an edit give the skeleton this reading as its `SkitterRig`.
    pub fn keep(&self, edit: &mut Edit) {
        let problem = self.problem.as_deref().unwrap_or_default();
        let rig = SkitterRig::holding(self.record.clone(), self.options.to_dictionary(), problem);
        edit.set_rig(&self.skeleton, &rig);
    }

    /// Has an edit put the bones in the pose that the model stands in, unless that is and was its rest pose.
    pub fn stand(&self, edit: &mut Edit) {
        let was_posed = !StandingPose::of(&self.skeleton).is_rest_pose();
        if !was_posed && !self.record.has_own_pose() {
            return;
        }
        let bones = &self.record.rig.skeleton;
        let node = self.skeleton.clone().upcast();
        for bone in 0..bones.len() {
            let Some(into_parent) = invert(&bones.affine(bones.parent(bone))) else { continue };
            let local = into_parent * bones.affine(Some(bone));
            let Some(local) = ScaledTransform::from_affine(&local).map(|it| it.rigid()) else {
                continue;
            };
            let position = local.position.engine().to_variant();
            let rotation = local.rotation.engine().to_variant();
            edit.set(&node, &format!("bones/{bone}/position"), position);
            edit.set(&node, &format!("bones/{bone}/rotation"), rotation);
            // Outside the tree, the engine keeps a bone's old global pose until its rest is set.
            if !self.skeleton.is_inside_tree() {
                let rest = self.skeleton.get_bone_rest(bone as i32);
                edit.set(&node, &format!("bones/{bone}/rest"), rest.to_variant());
            }
        }
    }

    /// A bone's name.
    pub fn name(&self, bone: usize) -> GString {
        self.skeleton.get_bone_name(bone as i32)
    }

    /// The names of some bones, in order.
    pub fn names(&self, bones: impl IntoIterator<Item = usize>) -> PackedStringArray {
        bones.into_iter().map(|bone| self.name(bone)).collect()
    }

    /// A point of the rig's space, in a bone's.
    pub fn offset_in(&self, bone: usize, point: Vec3) -> Vector3 {
        let into_bone = invert(&self.rig.skeleton.affine(Some(bone)));
        into_bone.map(|into_bone| into_bone.transform_point3(point)).unwrap_or_default().engine()
    }

    /// From the model's own space to that of the stance.
    pub fn model_to_stance(&self) -> Affine3A {
        affine_of(&self.rig.stance.inverse()) * Affine3A::from_scale(self.placement.scale)
    }

    /// What `rig_walker_with_report` returns for it.
    pub fn report(&self, creature: &Gd<Node3D>) -> VarDictionary {
        let rig = &self.rig;
        let body = &rig.body;
        let mut report = vdict! {
            "creature" => creature,
            "problem" => self.problem.clone().unwrap_or_default(),
            "build" => rig.build.name(),
            "size" => rig.size(),
            "legs" => &self.names(rig.legs.iter().map(|leg| leg.root_bone)),
        };
        for (part, bones) in [
            ("spine", &body.spine),
            ("neck", &body.neck),
            ("tail", &body.tail),
            ("hands", &body.hands),
            ("wings", &body.wings),
            ("fins", &rig.fins),
        ] {
            report.set(part, &self.names(bones.iter().copied()));
        }
        report
    }
}

fn has_meshes(model: &Gd<Node3D>) -> bool {
    let instances = descendants_of::<MeshInstance3D>(model);
    instances.iter().filter_map(|it| it.get_mesh()).any(|mesh| mesh.get_surface_count() > 0)
}

/// The main skeleton at or under `model`.
pub fn skeleton_to_rig(model: &Gd<Node3D>) -> Result<Gd<Skeleton3D>, String> {
    Ok(main_skeleton(model).ok_or("it has no Skeleton3D. Give it a model with a rigged mesh.")?)
}

/// Has an edit save the reading that a character's modifiers are using, unless that is saved already.
pub fn keep_character_rig(skeleton: &Gd<Skeleton3D>, edit: &mut Edit) {
    if saved_record(skeleton).is_none() {
        let options = SkitterRig::on(skeleton).map(|stale| stale.bind().options.clone());
        let rig = SkitterRig::holding(record_for(skeleton), options.unwrap_or_default(), "");
        edit.set_rig(skeleton, &rig);
    }
}

/// The corners of the box round the trunk's skin, the spine and the hips, in the space of the stance.
fn trunk_bounds(rig: &Rig, record: &RigRecord, from_skeleton: &Affine3A) -> [Vec3; 2] {
    let is_trunk = |bone: usize| {
        rig.body.spine.contains(&bone)
            || rig.body.neck.contains(&bone)
            || Some(bone) == rig.body_bone
    };
    let skin = record.skin.iter().filter(|point| is_trunk(point.bone));
    let skin = skin.map(|point| from_skeleton.transform_point3(point.position));
    let hips = rig.legs.iter().map(|leg| leg.root_bone);
    let joints = hips.chain(rig.body.spine.iter().copied()).map(|bone| rig.skeleton.at(bone));
    let mut low = Vec3::MAX;
    let mut high = Vec3::MIN;
    for point in skin.chain(joints) {
        let point = rig.stance.local_point(point);
        low = low.min(point);
        high = high.max(point);
    }
    [low, high]
}
