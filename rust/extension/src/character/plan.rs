//! Asks the analyser about a character, once for each kind of model.

use crate::bridge::convert::{ToGlam, invert};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::skeleton::{model_in, model_of};
use crate::bridge::specimen::{Model, space_within};
use godot::classes::{MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use parking_lot::Mutex;
use skitter_motion::body_plan::BodyPlan;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// The kinds of model that are remembered.
const REMEMBERED: usize = 16;

static PLANS: Mutex<Vec<(u64, Arc<BodyPlan>)>> = Mutex::new(Vec::new());

/// In the skeleton's space.
pub fn plan_of(skeleton: &Gd<Skeleton3D>) -> Arc<BodyPlan> {
    let (root, axes) = (model_of(skeleton), model_in(skeleton).rotation);
    let key = fingerprint(skeleton, axes);
    if let Some((_, plan)) = PLANS.lock().iter().find(|known| known.0 == key) {
        return plan.clone();
    }
    // Only the main thread may read the nodes beside the skeleton.
    let root = if godot::sys::is_main_thread() { root } else { skeleton.clone().upcast() };
    let space = invert(&space_within(&skeleton.clone().upcast(), &root)).unwrap_or_default();
    let plan = Arc::new(BodyPlan::of(Model::read(&root, skeleton, &space).specimen, axes));
    let mut plans = PLANS.lock();
    plans.truncate(REMEMBERED - 1);
    plans.insert(0, (key, plan.clone()));
    plan
}

fn fingerprint(skeleton: &Gd<Skeleton3D>, axes: glam::Quat) -> u64 {
    let mut hasher = DefaultHasher::new();
    // The axes come from global transforms, so they differ by rounding from one instance to the next.
    glam::Mat3::from_quat(axes)
        .to_cols_array()
        .map(|part| (part * 1e3).round() as i32)
        .hash(&mut hasher);
    skeleton.get_concatenated_bone_names().hash_u32().hash(&mut hasher);
    for bone in 0..skeleton.get_bone_count() {
        let rest = skeleton.get_bone_rest(bone).glam().to_cols_array().map(f32::to_bits);
        (skeleton.get_bone_parent(bone), rest).hash(&mut hasher);
    }
    for instance in
        descendants_of::<MeshInstance3D>(skeleton).iter().filter(|it| it.get_skin().is_some())
    {
        instance.get_mesh().map(|mesh| mesh.instance_id()).hash(&mut hasher);
    }
    hasher.finish()
}
