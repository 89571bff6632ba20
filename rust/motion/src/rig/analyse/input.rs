//! What the analyser is given.

use crate::Transform;
use crate::base::scaled::invert;
use crate::rig::{BodyType, Bone, Rig, Skin, SkinVertex};
use glam::{Affine3A, Mat3A, Quat, Vec3, Vec3A};

/// Blended matrices that keep less than this fraction of a volume are too flat to be undone.
const MIN_BLENDED_VOLUME: f32 = 0.1;

/// A creature at rest.
#[derive(Clone, Debug)]
pub struct SkinnedModel {
    /// Its skeleton.
    pub bones: Vec<Bone>,
    /// Without one, the bones alone are used.
    pub skin: Skin,
    /// Where each bone was when the mesh was bound to it, in the mesh's own space. It may be empty.
    pub bind_pose: Vec<Option<Affine3A>>,
    /// Directions that are likely to be up.
    pub likely_ups: Vec<Vec3>,
    /// The rotation of the skeleton in the model. A model that is askew was likely built along its axes.
    pub skeleton_axes: Quat,
    pub clips: Vec<SampledClip>,
}

/// One of a model's own animations.
#[derive(Clone, Debug)]
pub struct SampledClip {
    pub name: String,
    /// Evenly spaced, each with a transform for every bone, in the space of the rest pose.
    pub frames: Vec<Vec<Transform>>,
}

impl SkinnedModel {
    /// A bare skeleton that probably stands with +Y up.
    pub fn new(bones: Vec<Bone>) -> Self {
        Self {
            bones,
            skin: Skin::default(),
            bind_pose: Vec::new(),
            likely_ups: vec![Vec3::Y],
            skeleton_axes: Quat::IDENTITY,
            clips: Vec::new(),
        }
    }

    /// The likely ups as unit vectors. There is at least one.
    pub(super) fn unit_ups(&self) -> Vec<Vec3> {
        let ups: Vec<Vec3> = self.likely_ups.iter().filter_map(|up| up.try_normalize()).collect();
        if ups.is_empty() { vec![Vec3::Y] } else { ups }
    }

    /// Its skin in the pose that a rig of it stands in.
    pub fn skin_for(&self, rig: &Rig) -> Skin {
        let pose: Vec<Transform> =
            (0..rig.skeleton.len()).map(|it| rig.skeleton.rest(it)).collect();
        let is_at_rest = self.bones.iter().zip(&pose).all(|(bone, posed)| bone.rest == *posed);
        if is_at_rest { self.skin.clone() } else { self.posed(&pose).skin }
    }

    /// The same model, resting in another pose. That has a transform for every bone.
    pub fn posed(&self, pose: &[Transform]) -> Self {
        let mut posed = self.clone();
        let mut movements = Vec::new();
        let mut from_bind = Vec::new();
        for (index, (bone, &transform)) in posed.bones.iter_mut().zip(pose).enumerate() {
            let movement = transform * bone.rest.inverse();
            movements
                .push(Affine3A::from_rotation_translation(movement.rotation, movement.position));
            let bind = self.bind_pose.get(index).copied().flatten();
            from_bind.push(bind.and_then(|bind| Some(bone.affine() * invert(&bind)?)));
            bone.rest = transform;
        }
        for vertex in &mut posed.skin.vertices {
            if vertex.is_valid(movements.len()) {
                vertex.position =
                    skinned_again(vertex, &movements, &from_bind).unwrap_or_else(|| {
                        vertex.moved(|bone, point| movements[bone].transform_point3(point))
                    });
            }
        }
        posed
    }
}

/// Takes a vertex back to where it was bound, and skins it from there as an engine would. Moving it
/// straight from rest would keep whatever the rest pose has squashed at the joints.
fn skinned_again(
    vertex: &SkinVertex,
    movements: &[Affine3A],
    from_bind: &[Option<Affine3A>],
) -> Option<Vec3> {
    let total: f32 = vertex.influences().map(|influence| influence.weight).sum();
    let mut blended = Affine3A { matrix3: Mat3A::ZERO, translation: Vec3A::ZERO };
    for influence in vertex.influences() {
        let matrix = from_bind[influence.bone as usize]?;
        blended.matrix3 += matrix.matrix3 * (influence.weight / total);
        blended.translation += matrix.translation * (influence.weight / total);
    }
    let volume = blended.matrix3.determinant() / from_bind[vertex.owner()]?.matrix3.determinant();
    if !(MIN_BLENDED_VOLUME..1.0 / MIN_BLENDED_VOLUME).contains(&volume) {
        return None;
    }
    let bound = invert(&blended)?.transform_point3(vertex.position);
    let skinned = |bone: usize, _| {
        (movements[bone] * from_bind[bone].unwrap_or_default()).transform_point3(bound)
    };
    Some(vertex.moved(skinned))
}

/// What a user can say that a bone is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyPart {
    Leg,
    Arm,
    Wing,
    Fin,
    /// It starts at this bone.
    Tail,
    /// It is this bone.
    Head,
    /// None of the others: an antenna, a claw or a cloak. It is carried as it is.
    Other,
}

impl BodyPart {
    pub const ALL: [Self; 7] =
        [Self::Leg, Self::Arm, Self::Wing, Self::Fin, Self::Tail, Self::Head, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Leg => "leg",
            Self::Arm => "arm",
            Self::Wing => "wing",
            Self::Fin => "fin",
            Self::Tail => "tail",
            Self::Head => "head",
            Self::Other => "other",
        }
    }
}

/// That a bone is on some part.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StatedPart {
    pub bone: usize,
    pub part: BodyPart,
}

/// What the user knows. Every reading obeys all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hints {
    pub build: Option<BodyType>,
    /// How many legs the model walks on.
    pub leg_count: Option<usize>,
    /// The direction that it faces.
    pub forward: Option<Vec3>,
    /// A bone of each leg. There are then no other legs.
    pub leg_bones: Vec<usize>,
    /// What is said of one limb of a pair holds for the other too, unless that is listed itself.
    pub parts: Vec<StatedPart>,
    /// Whether its own clips are to move it. It then stands and faces as they do, and is never tipped.
    pub follows_clips: bool,
    /// Whether it must stand along one of its likely ups, and not be tipped.
    pub keeps_up: bool,
    /// Whether it must stand in its rest pose, as one whose legs were set up by hand does.
    pub keeps_rest_pose: bool,
}

impl Hints {
    /// All that is said of single bones.
    pub(super) fn statements(&self) -> impl Iterator<Item = StatedPart> + Clone {
        let legs = self.leg_bones.iter().map(|&bone| StatedPart { bone, part: BodyPart::Leg });
        legs.chain(self.parts.iter().copied())
    }

    /// The first bone that is said to be on this part.
    pub(super) fn bone_of(&self, part: BodyPart) -> Option<usize> {
        self.statements().find(|stated| stated.part == part).map(|stated| stated.bone)
    }

    /// Whether the user has said that it has legs.
    pub(super) fn wants_legs(&self) -> bool {
        self.leg_count.is_some_and(|count| count > 0)
            || self.bone_of(BodyPart::Leg).is_some()
            || matches!(self.build, Some(BodyType::Upright | BodyType::Sprawling))
    }

    /// Whether the user has said that it walks on none.
    pub(super) fn forbids_legs(&self) -> bool {
        self.leg_count == Some(0)
            || matches!(self.build, Some(BodyType::Swimming | BodyType::Flying))
    }
}
