//! The resource that a skeleton's rig is saved in.

use super::bones::rest_bones;
use super::convert::ToGlam;
use super::report;
use super::skeleton::{RIG_KEY, main_skeleton};
use glam::Affine3A;
use godot::classes::{Resource, Skeleton3D};
use godot::prelude::*;
use skitter_motion::rig::{Bone, RigRecord};
use std::sync::Arc;

#[derive(Default)]
enum RigContent {
    #[default]
    Empty,
    Record(Arc<RigRecord>),
    /// Bytes that could not be read. They are kept as they were given, so that saving loses nothing.
    Unreadable(Vec<u8>),
}

/// What a model is made of: which bones are its legs, its spine, its wings and so on, with its measurements.
///
/// Every one of [SkitterRigger]'s methods for a creature makes one, and keeps it in the metadata [code]skitter_rig[/code] of the [Skeleton3D]. It is saved with the scene and shared by its instances. All of Skitter's nodes on that skeleton use it, so nothing is analysed as a creature spawns, and none of them needs the meshes. Change it with [method SkitterRigger.correct].
///
/// It is ignored once the skeleton's bones or their rest poses have changed. The model is then analysed when it is first needed, as one that has no rig is.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct SkitterRig {
    /// The reading, in a versioned format. Bytes that cannot be read are kept, and refused with a message.
    #[var(get, set, usage_flags = [STORAGE])]
    bytes: PhantomVar<PackedByteArray>,
    /// What the user has said of the model, as the options of [method SkitterRigger.rig_walker]. They hold whenever it is read again.
    #[var(usage_flags = [STORAGE, EDITOR, READ_ONLY])]
    pub options: VarDictionary,
    /// What was still wrong with the reading when it was made, or nothing.
    #[var(usage_flags = [STORAGE, EDITOR, READ_ONLY])]
    pub problem: GString,

    content: RigContent,
    base: Base<Resource>,
}

#[godot_api]
impl SkitterRig {
    /// Returns the rig of the skeleton at or under [param model], or [code]null[/code] if it has none.
    #[func]
    fn of(model: Option<Gd<Node3D>>) -> Option<Gd<Self>> {
        Self::on(&*main_skeleton(&model?)?)
    }

    /// Returns [code]"upright"[/code], [code]"sprawling"[/code], [code]"long"[/code], [code]"swimming"[/code] or [code]"flying"[/code], or nothing if the rig is empty.
    #[func]
    fn get_build(&self) -> GString {
        self.record().map_or("", |record| record.rig.build.name()).into()
    }

    /// Returns the part that a bone is on: [code]"leg"[/code], [code]"arm"[/code], [code]"wing"[/code], [code]"fin"[/code], [code]"tail"[/code], [code]"head"[/code] or [code]"other"[/code]. It is empty if the rig has no such bone.
    #[func]
    fn get_part(&self, bone_name: GString) -> GString {
        let Some(record) = self.record() else { return GString::new() };
        let mut bones = record.rig.skeleton.bones().iter();
        let bone = bones.position(|bone| bone_name == bone.name.as_str());
        bone.map_or("", |bone| record.rig.part_of(bone).name()).into()
    }

    /// Returns [member bytes].
    #[func]
    fn get_bytes(&self) -> PackedByteArray {
        match &self.content {
            RigContent::Empty => PackedByteArray::new(),
            RigContent::Record(record) => record.to_bytes().into(),
            RigContent::Unreadable(bytes) => bytes.as_slice().into(),
        }
    }

    /// Sets [member bytes].
    #[func]
    fn set_bytes(&mut self, bytes: PackedByteArray) {
        self.content = match RigRecord::from_bytes(bytes.as_slice()) {
            Ok(record) => RigContent::Record(Arc::new(record)),
            Err(_) if bytes.is_empty() => RigContent::Empty,
            Err(error) => {
                let message = format!("{error}, so it is ignored. Press Read Again on its model.");
                report::log_named("SkitterRig", &self.base().get_path().to_string(), &message);
                RigContent::Unreadable(bytes.to_vec())
            }
        };
    }
}

impl SkitterRig {
    pub fn holding(record: Arc<RigRecord>, options: VarDictionary, problem: &str) -> Gd<Self> {
        let content = RigContent::Record(record);
        let problem = problem.into();
        Gd::from_init_fn(|base| Self {
            bytes: PhantomVar::default(),
            options,
            problem,
            content,
            base,
        })
    }

    /// The one that a skeleton has, whether it fits or not.
    pub fn on(skeleton: &Skeleton3D) -> Option<Gd<Self>> {
        skeleton.has_meta(RIG_KEY).then(|| skeleton.get_meta(RIG_KEY).try_to().ok())?
    }

    pub fn record(&self) -> Option<Arc<RigRecord>> {
        match &self.content {
            RigContent::Record(record) => Some(record.clone()),
            RigContent::Empty | RigContent::Unreadable(_) => None,
        }
    }
}

/// What a skeleton's [`SkitterRig`] holds, whether it fits or not.
pub fn held_record(skeleton: &Skeleton3D) -> Option<Arc<RigRecord>> {
    SkitterRig::on(skeleton)?.bind().record()
}

/// The same, if it still fits the skeleton's bones.
pub fn saved_record(skeleton: &Skeleton3D) -> Option<Arc<RigRecord>> {
    let record = held_record(skeleton)?;
    record.fits(&rest_bones(skeleton, &Affine3A::IDENTITY)).then_some(record)
}

/// The pose that a skeleton stands in: that of its [`SkitterRig`], or else its rest pose. Its nodes
/// were set up on that pose, so it holds even if the rig no longer fits.
pub struct StandingPose<'a> {
    skeleton: &'a Skeleton3D,
    /// Present if it is not the rest pose.
    posed: Option<Vec<Bone>>,
}

impl<'a> StandingPose<'a> {
    pub fn of(skeleton: &'a Skeleton3D) -> Self {
        let posed = held_record(skeleton).filter(|record| record.has_own_pose()).map(|record| {
            let rests = rest_bones(skeleton, &Affine3A::IDENTITY);
            if record.fits(&rests) {
                record.rig.skeleton.bones().to_vec()
            } else {
                record.standing(rests)
            }
        });
        Self { skeleton, posed }
    }

    pub fn is_rest_pose(&self) -> bool {
        self.posed.is_none()
    }

    /// One bone, in the skeleton's space.
    pub fn bone(&self, bone: usize) -> Affine3A {
        match &self.posed {
            Some(bones) => bones[bone].affine(),
            None => self.skeleton.get_bone_global_rest(bone as i32).glam(),
        }
    }

    pub fn into_bones(self) -> Vec<Bone> {
        self.posed.unwrap_or_else(|| rest_bones(self.skeleton, &Affine3A::IDENTITY))
    }
}
