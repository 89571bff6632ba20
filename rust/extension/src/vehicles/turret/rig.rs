//! A turret's parts, as found in the scene.

use super::deck;
use crate::bridge::convert::ToGlam;
use crate::bridge::skeleton::find_bone;
use crate::vehicles::parts::{MovingParts, NodeOrBone, node_at};
use glam::{Affine3A, Vec2, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::tracks::{Deck, Mount, Turret};

/// Metres. The limit on the sum of the distances to the ring, the trunnion and the muzzle.
const MAX_MOUNT_DISTANCE: f32 = 1e6;

/// The properties of a `TurretAim3D` that say where its parts are.
pub(super) struct TurretSetup<'a> {
    /// The node itself. Paths start there, and the rig is in its space.
    pub space: Gd<Node3D>,
    pub skeleton: &'a NodePath,
    pub turret: &'a NodePath,
    pub gun: &'a NodePath,
    pub turret_bone: &'a GString,
    pub gun_bone: &'a GString,
    pub muzzle: &'a NodePath,
    pub turret_offset: Vector3,
    pub gun_offset: Vector3,
}

impl TurretSetup<'_> {
    /// The turret, and the gun if there is one.
    fn find_parts(&self) -> Result<(NodeOrBone, Option<NodeOrBone>), String> {
        if self.skeleton.is_empty() {
            let node = |property, path| NodeOrBone::node(&self.space, property, path);
            let turret = node("turret", self.turret)?;
            let gun = if self.gun.is_empty() { None } else { Some(node("gun", self.gun)?) };
            return Ok((turret, gun));
        }
        let skeleton: Gd<Skeleton3D> = node_at(&self.space, "skeleton", self.skeleton)?;
        let bone = |property, name| {
            find_bone(&skeleton, property, name)
                .map(|bone| NodeOrBone::Bone(skeleton.clone(), bone))
        };
        let turret = bone("turret_bone", self.turret_bone)?;
        let gun =
            if self.gun_bone.is_empty() { None } else { Some(bone("gun_bone", self.gun_bone)?) };
        Ok((turret, gun))
    }
}

/// A turret's parts and their angles. Finding one changes nothing in the scene.
pub(super) struct TurretRig {
    /// The turret, and then the gun if that is another part.
    pub parts: MovingParts,
    pub has_gun: bool,
    /// Measured when the turret first moves.
    pub deck: Option<Deck>,
    turret_part: NodeOrBone,
    gun_part: Option<NodeOrBone>,
    /// Its state in this tick.
    pub turret: Turret,
    /// Its state in the tick before, for interpolation.
    pub previous: Turret,
    /// The state that the parts were last posed for.
    shown: Option<Turret>,
}

impl TurretRig {
    /// Finds and measures the parts, or says what is wrong.
    pub fn find(setup: &TurretSetup) -> Result<Self, String> {
        let space = &setup.space;
        let (turret, gun) = setup.find_parts()?;
        let mut parts = MovingParts::default();
        if !(setup.turret_offset + setup.gun_offset).is_finite() {
            return Err(
                "`turret_offset` or `gun_offset` is not finite. Give it finite values.".into()
            );
        }
        let ring = Vec3::from(parts.add(turret.clone(), space, "the turret")?.translation)
            + setup.turret_offset.glam();
        let trunnion = match &gun {
            Some(gun) if turret.is_under(gun) => {
                return Err("the turret hangs from the gun. Swap the two.".into());
            }
            Some(gun) if *gun != turret => {
                Vec3::from(parts.add(gun.clone(), space, "the gun")?.translation)
                    + setup.gun_offset.glam()
            }
            _ => ring,
        };
        let mut mount = Mount { ring, trunnion, muzzle: trunnion, bore: Vec3::NEG_Z };
        if !setup.muzzle.is_empty() {
            let muzzle = NodeOrBone::Node(node_at(space, "muzzle", setup.muzzle)?);
            let carrier = gun.as_ref().unwrap_or(&turret);
            let is_carried = muzzle == *carrier || muzzle.is_under(carrier);
            let rest = muzzle.rest_in(space).filter(|_| is_carried).ok_or(
                "`muzzle` does not move with the gun, or has a scale of zero. Put it under the gun's node, or under a BoneAttachment3D on its bone.",
            )?;
            mount.muzzle = rest.translation.into();
            mount.bore = rest.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        }
        if mount.ring.length() + mount.trunnion.length() + mount.muzzle.length()
            > MAX_MOUNT_DISTANCE
        {
            return Err("its parts are over 1,000 km away. Put this node on the same hull.".into());
        }
        let at_rest = Turret::new(mount);
        Ok(Self {
            parts,
            has_gun: gun.is_some(),
            deck: None,
            turret_part: turret,
            gun_part: gun,
            turret: at_rest,
            previous: at_rest,
            shown: None,
        })
    }

    /// Measures the deck, unless that has been done or there is no gun.
    pub fn measure_deck(&mut self, space: &Gd<Node3D>) {
        if self.deck.is_none()
            && let Some(gun) = &self.gun_part
        {
            self.deck = Some(deck::measure(space, &self.turret_part, gun, self.turret.mount()));
        }
    }

    /// Sets the traverse (x) and the elevation (y) with no interpolation.
    pub fn jump_to(&mut self, angles: Vec2) {
        self.turret.traverse = angles.x;
        self.turret.elevation = angles.y;
        self.previous = self.turret;
        self.show(self.turret);
    }

    /// Poses the parts for this state, unless they are already.
    pub fn show(&mut self, turret: Turret) {
        let is_unchanged = self.shown == Some(turret);
        self.shown = Some(turret);
        if is_unchanged {
            return;
        }
        let (traversed, elevated) = turret.motions();
        let is_one_part = self.has_gun && self.parts.len() == 1;
        let motions = [if is_one_part { elevated } else { traversed }, elevated];
        let motions =
            motions.map(|it| Affine3A::from_rotation_translation(it.rotation, it.position));
        self.parts.pose(&motions);
    }
}
