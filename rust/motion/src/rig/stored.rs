//! The stored form of a [`RigRecord`]. [`crate::base::stored`] has the rules.

use super::analyse::MAX_BONES;
use super::limbs::{BodyBones, BodyType, Leg, UprightBones};
use super::record::RigRecord;
use super::skeleton::{Bone, Skeleton};
use super::skin::BonePoint;
use super::stored_style::StoredStyle;
use super::whole::{Overrides, Rig};
use crate::Transform;
use crate::base::envelope::{Envelope, FormatError};
use crate::base::stored::{convert_fields, convert_list};
use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const FORMAT: Envelope = Envelope { magic: b"SKRG", version: 1, name: "a rig" };
/// A length beyond this is damage.
const MAX_LENGTH: f32 = 1e9;

impl RigRecord {
    pub fn to_bytes(&self) -> Vec<u8> {
        FORMAT.seal(&StoredRig::from(self))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FormatError> {
        let (_, content) = FORMAT.open(bytes)?;
        let stored = postcard::from_bytes::<StoredRig>(content).ok();
        stored.and_then(StoredRig::load).filter(is_sound).ok_or(FormatError::Damaged)
    }
}

/// Version 1. Bones are given by their indices.
#[derive(Serialize, Deserialize)]
struct StoredRig {
    bones: Vec<StoredBone>,
    stance: StoredTransform,
    facing: Quat,
    build: StoredBuild,
    legs: Vec<StoredLeg>,
    other_limbs: Vec<StoredLeg>,
    body: StoredBody,
    fins: Vec<usize>,
    body_bone: Option<usize>,
    leg_length: f32,
    lift: f32,
    has_legs_under_body: bool,
    is_ponderous: bool,
    has_limp_tail: bool,
    style: Option<StoredStyle>,
}

#[derive(Serialize, Deserialize)]
struct StoredBone {
    name: String,
    parent: Option<usize>,
    /// If it is loose.
    carrier: Option<usize>,
    /// In the model's own rest pose.
    rest: StoredTransform,
    /// In the pose that the model stands in, if that is another.
    standing: Option<StoredTransform>,
    stretch: Mat3,
    /// Points of its skin, as it stands.
    skin: Vec<Vec3>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct StoredTransform {
    rotation: Quat,
    position: Vec3,
}

#[derive(Serialize, Deserialize)]
enum StoredBuild {
    Upright,
    Sprawling,
    Long,
    Swimming,
    Flying,
}

#[derive(Serialize, Deserialize)]
struct StoredLeg {
    root_bone: usize,
    tip_bone: usize,
    tip: Option<Vec3>,
    foot_bone: Option<usize>,
    has_sole: bool,
    knee: Option<Vec3>,
    home: Vec3,
    upright: Option<StoredUpright>,
}

#[derive(Serialize, Deserialize)]
struct StoredUpright {
    blade: Option<usize>,
    segments: Vec<usize>,
    foot: Option<usize>,
    toe: Option<usize>,
    sole: [Vec3; 2],
    sole_width: f32,
    knee: Option<Vec3>,
}

#[derive(Serialize, Deserialize)]
struct StoredBody {
    spine: Vec<usize>,
    neck: Vec<usize>,
    tail: Vec<usize>,
    hands: Vec<usize>,
    wings: Vec<usize>,
    chin: Vec3,
    tail_end: Vec3,
    tail_radius: f32,
    girth: f32,
}

convert_fields!(Transform, StoredTransform: rotation, position);
convert_fields!(Leg, StoredLeg: root_bone, tip_bone, tip, foot_bone, has_sole, knee, home; upright);
convert_fields!(UprightBones, StoredUpright: blade, segments, foot, toe, sole, sole_width, knee);
convert_fields!(BodyBones, StoredBody: spine, neck, tail, hands, wings, chin, tail_end, tail_radius, girth);

impl From<&RigRecord> for StoredRig {
    fn from(record: &RigRecord) -> Self {
        let rig = record.rig.clone();
        let skeleton = &rig.skeleton;
        let has_own_pose = record.has_own_pose();
        let bone = |(index, bone): (usize, &Bone)| StoredBone {
            name: bone.name.clone(),
            parent: bone.parent,
            carrier: skeleton.carrier(index).filter(|_| skeleton.is_loose(index)),
            rest: record.rests[index].into(),
            standing: has_own_pose.then(|| bone.rest.into()),
            stretch: bone.stretch.into(),
            skin: Vec::new(),
        };
        let mut bones: Vec<StoredBone> = skeleton.bones().iter().enumerate().map(bone).collect();
        for point in &record.skin {
            bones[point.bone].skin.push(point.position);
        }
        Self {
            bones,
            stance: rig.stance.into(),
            facing: rig.facing,
            build: match rig.build {
                BodyType::Upright => StoredBuild::Upright,
                BodyType::Sprawling => StoredBuild::Sprawling,
                BodyType::Long => StoredBuild::Long,
                BodyType::Swimming => StoredBuild::Swimming,
                BodyType::Flying => StoredBuild::Flying,
            },
            legs: convert_list(rig.legs),
            other_limbs: convert_list(rig.other_limbs),
            body: rig.body.into(),
            fins: rig.fins,
            body_bone: rig.body_bone,
            leg_length: rig.leg_length,
            lift: rig.lift,
            has_legs_under_body: rig.has_legs_under_body,
            is_ponderous: rig.is_ponderous,
            has_limp_tail: rig.has_limp_tail,
            style: record.style.as_deref().cloned().map(Into::into),
        }
    }
}

impl StoredRig {
    /// `None` if its bones do not make a skeleton.
    fn load(self) -> Option<RigRecord> {
        let count = self.bones.len();
        let mut bones = Vec::new();
        let mut rests = Vec::new();
        let mut carriers = Vec::new();
        let mut skin = Vec::new();
        for (index, stored) in self.bones.into_iter().enumerate() {
            let rest = Transform::from(stored.rest);
            let standing = stored.standing.map_or(rest, Transform::from);
            if count > MAX_BONES || !(is_usable(&rest) && is_usable(&standing)) {
                return None;
            }
            let stretch = Some(stored.stretch).filter(Mat3::is_finite)?.into();
            bones.push(Bone { name: stored.name, parent: stored.parent, rest: standing, stretch });
            rests.push(rest);
            carriers.extend(stored.carrier.map(|carrier| (index, carrier)));
            skin.extend(
                stored.skin.into_iter().map(|position| BonePoint { bone: index, position }),
            );
        }
        let rig = Rig {
            skeleton: Arc::new(Skeleton::new(bones).ok()?.with_carriers(&carriers).ok()?),
            stance: self.stance.into(),
            facing: self.facing,
            build: match self.build {
                StoredBuild::Upright => BodyType::Upright,
                StoredBuild::Sprawling => BodyType::Sprawling,
                StoredBuild::Long => BodyType::Long,
                StoredBuild::Swimming => BodyType::Swimming,
                StoredBuild::Flying => BodyType::Flying,
            },
            legs: convert_list(self.legs),
            other_limbs: convert_list(self.other_limbs),
            body: self.body.into(),
            fins: self.fins,
            body_bone: self.body_bone,
            leg_length: self.leg_length,
            lift: self.lift,
            has_legs_under_body: self.has_legs_under_body,
            is_ponderous: self.is_ponderous,
            has_limp_tail: self.has_limp_tail,
            posed_links: None,
            physics_links: None,
        };
        let style = match self.style {
            Some(style) => Some(Arc::new(style.load(count)?)),
            None => None,
        };
        Some(RigRecord { rig, skin, rests, style })
    }
}

fn is_usable(transform: &Transform) -> bool {
    transform.rotation.is_normalized() && transform.position.length() < MAX_LENGTH
}

/// Whether every bone that it names exists, and every number is finite.
fn is_sound(RigRecord { rig, skin, .. }: &RigRecord) -> bool {
    let legs = [&rig.legs[..], &rig.other_limbs].concat();
    let mut points = vec![rig.body.chin, rig.body.tail_end];
    let mut lengths = vec![rig.leg_length, rig.lift, rig.body.tail_radius, rig.body.girth];
    points.extend(skin.iter().map(|point| point.position));
    for leg in &legs {
        points.extend([leg.home].into_iter().chain(leg.tip).chain(leg.knee));
        if let Some(upright) = &leg.upright {
            points.extend(upright.sole.into_iter().chain(upright.knee));
            lengths.push(upright.sole_width);
            if upright.segments.is_empty() {
                return false;
            }
        }
    }
    lengths.extend(points.iter().map(|point| point.length()));
    let count = rig.skeleton.len();
    lengths.iter().all(|length| length.abs() < MAX_LENGTH)
        && is_usable(&rig.stance)
        && rig.facing.is_normalized()
        && rig.fins.iter().chain(&rig.body_bone).all(|&bone| bone < count)
        && Overrides { legs, body: Some(rig.body.clone()), ..Overrides::default() }.fits(count)
}
