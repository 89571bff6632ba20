//! Reads a model, once for all of its instances in a running game.

use super::options::Options;
use super::problems::{describe_doubt, describe_error, describe_fault};
use crate::bridge::clips::style_clips;
use crate::bridge::convert::{ToGlam, invert};
use crate::bridge::memory::{MODEL_CAPACITY, Memory};
use crate::bridge::model::{read_model, space_within};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::rigs::hash_bones;
use crate::bridge::ticking::is_editor;
use glam::{Affine3A, Vec3};
use godot::classes::{AnimationMixer, BoneAttachment3D, MeshInstance3D, Skeleton3D};
use godot::prelude::*;
use skitter_motion::base::scaled::Space;
use skitter_motion::creature::Build;
use skitter_motion::creature::trial::{self, FaultKind, Verdict};
use skitter_motion::rig::analyse::{AnalysisError, Hints, SkinnedModel};
use skitter_motion::rig::{BodyType, Rig, RigRecord};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

/// Directions that differ by rounding from one instance to the next are compared in this many steps.
const DIRECTION_STEPS: f32 = 1e3;

/// What was found in a model. It is the same at any scale.
#[derive(Clone)]
pub struct ModelReading {
    pub record: Arc<RigRecord>,
    /// What is still wrong with it, or nothing.
    pub problem: String,
}

/// A model, as it is to be read.
pub struct Subject<'a> {
    pub model: &'a Gd<Node3D>,
    pub skeleton: &'a Gd<Skeleton3D>,
    /// The model's scale.
    pub scale: Vec3,
    /// Its parent's up, in its own axes.
    pub up: Vec3,
    pub options: &'a Options,
    pub hints: Hints,
}

/// All that a reading follows from.
#[derive(PartialEq)]
struct ReadingKey {
    model: u64,
    hints: Hints,
}

static READINGS: Memory<ReadingKey, Result<ModelReading, String>> = Memory::new(MODEL_CAPACITY);

impl Subject<'_> {
    /// The best reading, or why there is none.
    pub fn read(&self) -> Result<ModelReading, String> {
        // The editor changes meshes and clips in place, as it imports them again.
        if is_editor() {
            return self.analyse();
        }
        let key = ReadingKey { model: self.fingerprint(), hints: self.hints.clone() };
        READINGS.get_or_make(key, |_| self.analyse()).as_ref().clone()
    }

    fn analyse(&self) -> Result<ModelReading, String> {
        let Self { model, skeleton, .. } = *self;
        let scaled = Affine3A::from_scale(self.scale);
        let mut data = read_model(model, skeleton, &scaled);
        data.likely_ups.push(self.up);
        let Verdict { reading, skin, fault } = best_reading(&data, &self.hints)
            .map_err(|error| describe_error(error, skeleton, self.options))?;
        let rig = &reading.rig;
        let problem = fault.map(|fault| describe_fault(&fault, rig));
        if fault.is_some_and(|fault| fault.kind == FaultKind::Unsolvable) {
            return Err(problem.unwrap_or_default());
        }
        let problem = problem.or(reading.doubt.map(|doubt| describe_doubt(doubt, rig)));
        let from_skeleton = scaled * space_within(&skeleton.clone().upcast(), model);
        let into_skeleton = Space::new(invert(&from_skeleton).unwrap_or_default());
        let mut record = RigRecord::new(rig, &data.bones, &skin, &into_skeleton);
        if rig.build == BodyType::Upright
            && !self.hints.follows_clips
            && let Ok(build) = Build::from_rig(rig)
        {
            let clips = style_clips(model, skeleton, &from_skeleton);
            record.style = build.learn_style(rig, &clips).map(Arc::new);
        }
        Ok(ModelReading {
            record: Arc::new(record),
            problem: problem.filter(|_| !self.hints.follows_clips).unwrap_or_default(),
        })
    }

    /// The same for two instances of a model, and different if either has been changed.
    fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        let hash_place = |place: Affine3A, hasher: &mut DefaultHasher| {
            place.to_cols_array().map(f32::to_bits).hash(hasher);
        };
        (self.up * DIRECTION_STEPS).round().as_ivec3().hash(&mut hasher);
        hash_bones(self.skeleton, &mut hasher);
        hash_place(space_within(&self.skeleton.clone().upcast(), self.model), &mut hasher);
        for instance in descendants_of::<MeshInstance3D>(self.model) {
            let Some(mesh) = instance.get_mesh() else { continue };
            (mesh.instance_id(), mesh.get_surface_count()).hash(&mut hasher);
            mesh.get_aabb().size.glam().to_array().map(f32::to_bits).hash(&mut hasher);
            if let Some(skin) = instance.get_skin() {
                for bind in 0..skin.get_bind_count() {
                    (skin.get_bind_bone(bind), skin.get_bind_name(bind).hash_u32())
                        .hash(&mut hasher);
                    hash_place(skin.get_bind_pose(bind).glam(), &mut hasher);
                }
            }
            self.model.get_path_to(&instance).hash_u32().hash(&mut hasher);
            hash_place(instance.get_transform().glam(), &mut hasher);
        }
        for attachment in descendants_of::<BoneAttachment3D>(self.model) {
            attachment.get_bone_name().hash_u32().hash(&mut hasher);
        }
        for mixer in descendants_of::<AnimationMixer>(self.model) {
            for name in mixer.get_animation_list().as_slice() {
                let clip = mixer.get_animation(&StringName::from(name));
                (name.hash_u32(), clip.map(|clip| clip.instance_id())).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

fn best_reading(model: &SkinnedModel, hints: &Hints) -> Result<Verdict, AnalysisError> {
    let mut readings = Rig::readings(model, hints)?;
    if hints.follows_clips {
        let reading = readings.remove(0);
        return Ok(Verdict { skin: model.skin_for(&reading.rig), reading, fault: None });
    }
    trial::best_reading(model, readings).ok_or(AnalysisError::NoLimbs)
}
