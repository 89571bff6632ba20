//! Makes a skeleton's rig, once for each kind of model and each set of overrides.

use super::convert::{ToGlam, invert};
use super::memory::{MODEL_CAPACITY, Memory};
use super::model::{read_model, space_within};
use super::node_ref::descendants_of;
use super::rig_resource::{StandingPose, held_record, saved_record};
use super::skeleton::{model_in, model_of};
use glam::{Affine3A, Quat};
use godot::classes::{MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::base::scaled::Space;
use skitter_motion::rig::{Overrides, Rig, RigRecord};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// A record, which is the same as another only if they are one.
struct SharedRecord(Arc<RigRecord>);

impl PartialEq for SharedRecord {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// All that a rig follows from.
#[derive(PartialEq)]
struct RigKey {
    model: u64,
    record: Option<SharedRecord>,
    /// What its `SkitterRig` holds, which gives the standing pose even if it no longer fits.
    held: Option<SharedRecord>,
    has_links: bool,
    overrides: Overrides,
}

/// All that the reading of a model with no `SkitterRig` follows from.
#[derive(PartialEq)]
struct RecordKey {
    model: u64,
    held: Option<SharedRecord>,
    keeps_rest_pose: bool,
}

static RIGS: Memory<RigKey, Rig> = Memory::new(MODEL_CAPACITY);
static RECORDS: Memory<RecordKey, RigRecord> = Memory::new(MODEL_CAPACITY);

/// In the skeleton's space. Unless it `is_whole`, the rig has only what the overrides give it, and no
/// links. That is all that a walker needs, and never takes an analysis.
pub fn rig_for(skeleton: &Gd<Skeleton3D>, overrides: Overrides, is_whole: bool) -> Arc<Rig> {
    let axes = model_in(skeleton).rotation;
    let record = if is_whole { Some(record_for(skeleton)) } else { saved_record(skeleton) };
    let key = RigKey {
        model: fingerprint(skeleton, axes),
        record: record.map(SharedRecord),
        held: held_record(skeleton).map(SharedRecord),
        has_links: is_whole,
        overrides,
    };
    RIGS.get_or_make(key, |key| match &key.record {
        Some(SharedRecord(record)) if is_whole => {
            record.rig.overridden(&key.overrides).with_links(&record.skin)
        }
        _ => Rig::unread(StandingPose::of(skeleton).into_bones(), axes).overridden(&key.overrides),
    })
}

/// The reading in the skeleton's `SkitterRig`, or else one of the model as a character.
pub fn record_for(skeleton: &Gd<Skeleton3D>) -> Arc<RigRecord> {
    if let Some(record) = saved_record(skeleton) {
        return record;
    }
    // A walker's nodes were set up on the pose that it stands in, so no other is looked for.
    let is_walking =
        |node: Gd<Node>| node.is_class("SpiderLegIK3D") || node.is_class("SkitterBody");
    let keeps_rest_pose = skeleton.get_children().iter_shared().any(is_walking);
    let axes = model_in(skeleton).rotation;
    let held = held_record(skeleton).map(SharedRecord);
    RECORDS.get_or_make(
        RecordKey { model: fingerprint(skeleton, axes), held, keeps_rest_pose },
        |_| {
            // Only the main thread may read the nodes beside the skeleton.
            let own = skeleton.clone().upcast::<Node3D>();
            let root = if godot::sys::is_main_thread() { model_of(skeleton) } else { own.clone() };
            let space = invert(&space_within(&own, &root)).unwrap_or_default();
            let model = read_model(&root, skeleton, &space);
            let standing = StandingPose::of(skeleton);
            let posed = (keeps_rest_pose && !standing.is_rest_pose()).then(|| {
                let pose: Vec<_> = standing.into_bones().iter().map(|bone| bone.rest).collect();
                model.posed(&pose)
            });
            let rig = Rig::standing(posed.as_ref().unwrap_or(&model), axes, keeps_rest_pose);
            RigRecord::new(
                &rig,
                &model.bones,
                &model.skin_for(&rig),
                &Space::new(Affine3A::IDENTITY),
            )
        },
    )
}

/// Their names, their parents and their rest poses.
pub fn hash_bones(skeleton: &Skeleton3D, hasher: &mut DefaultHasher) {
    skeleton.get_concatenated_bone_names().hash_u32().hash(hasher);
    for bone in 0..skeleton.get_bone_count() {
        let rest = skeleton.get_bone_rest(bone).glam().to_cols_array().map(f32::to_bits);
        (skeleton.get_bone_parent(bone), rest).hash(hasher);
    }
}

fn fingerprint(skeleton: &Gd<Skeleton3D>, axes: Quat) -> u64 {
    /// The axes come from transforms that differ by rounding from one instance to the next.
    const AXIS_STEPS: f32 = 1e3;
    let mut hasher = DefaultHasher::new();
    let axes = glam::Mat3::from_quat(axes).to_cols_array();
    axes.map(|part| (part * AXIS_STEPS).round() as i32).hash(&mut hasher);
    hash_bones(skeleton, &mut hasher);
    for instance in descendants_of::<MeshInstance3D>(skeleton) {
        if instance.get_skin().is_some() {
            instance.get_mesh().map(|mesh| mesh.instance_id()).hash(&mut hasher);
        }
    }
    hasher.finish()
}
