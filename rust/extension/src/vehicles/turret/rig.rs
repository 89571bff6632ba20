//! A turret's parts, as found in the scene.

use super::TurretAim3D;
use crate::bridge::convert::ToGlam;
use crate::bridge::skeleton::find_bone;
use crate::vehicles::parts::{Joint, Parts, node_at};
use glam::{Affine3A, Vec2, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::tracks::{Mount, Turret};

pub(super) struct Rig {
    /// The turret, and then the gun if that is another part.
    pub parts: Parts,
    pub has_gun: bool,
    /// In this tick, and in the one before.
    pub turret: Turret,
    pub earlier: Turret,
    shown: Option<Turret>,
}

impl Rig {
    pub fn find(aim: &TurretAim3D) -> Result<Self, String> {
        let space = aim.base().clone();
        let (turret, gun) = if aim.skeleton.is_empty() {
            let gun = (!aim.gun.is_empty()).then(|| Joint::node(&space, "gun", &aim.gun));
            (Joint::node(&space, "turret", &aim.turret)?, gun.transpose()?)
        } else {
            let skeleton: Gd<Skeleton3D> = node_at(&space, "skeleton", &aim.skeleton)?;
            let bone = |property, name| {
                find_bone(&skeleton, property, name).map(|it| Joint::Bone(skeleton.clone(), it))
            };
            let gun = (!aim.gun_bone.is_empty()).then(|| bone("gun_bone", &aim.gun_bone));
            (bone("turret_bone", &aim.turret_bone)?, gun.transpose()?)
        };
        let mut parts = Parts::default();
        if !(aim.turret_offset + aim.gun_offset).is_finite() {
            return Err(
                "`turret_offset` or `gun_offset` is not finite. Give it finite values.".into()
            );
        }
        let ring = Vec3::from(parts.add(turret.clone(), &space, "the turret")?.translation)
            + aim.turret_offset.glam();
        let trunnion = match &gun {
            Some(gun) if turret.is_under(gun) => {
                return Err("the turret hangs from the gun. Swap the two.".into());
            }
            Some(gun) if *gun != turret => {
                Vec3::from(parts.add(gun.clone(), &space, "the gun")?.translation)
                    + aim.gun_offset.glam()
            }
            _ => ring,
        };
        let mut mount = Mount { ring, trunnion, muzzle: trunnion, bore: Vec3::NEG_Z };
        if !aim.muzzle.is_empty() {
            let muzzle = Joint::Node(node_at(&space, "muzzle", &aim.muzzle)?);
            let carrier = gun.as_ref().unwrap_or(&turret);
            let is_carried = muzzle == *carrier || muzzle.is_under(carrier);
            let rest = muzzle.rest_in(&space).filter(|_| is_carried).ok_or(
                "`muzzle` does not move with the gun, or has a scale of zero. Put it under the gun's node, or under a BoneAttachment3D on its bone.",
            )?;
            mount.muzzle = rest.translation.into();
            mount.bore = rest.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        }
        if mount.ring.length() + mount.trunnion.length() + mount.muzzle.length() > 1e6 {
            return Err("its parts are over 1,000 km away. Put this node on the same hull.".into());
        }
        let turret = Turret::new(mount);
        Ok(Self { parts, has_gun: gun.is_some(), turret, earlier: turret, shown: None })
    }

    /// `angles` are the traverse and the elevation.
    pub fn jump_to(&mut self, angles: Vec2) {
        (self.turret.traverse, self.turret.elevation) = angles.into();
        self.earlier = self.turret;
        self.show(self.turret);
    }

    pub fn show(&mut self, turret: Turret) {
        if self.shown.replace(turret) != Some(turret) {
            let (traversed, elevated) = turret.motions();
            let is_one_part = self.has_gun && self.parts.len() == 1;
            let motions = [if is_one_part { elevated } else { traversed }, elevated];
            self.parts.pose(
                &motions.map(|it| Affine3A::from_rotation_translation(it.rotation, it.position)),
            );
        }
    }
}
