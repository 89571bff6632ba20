//! The markers on a weapon, which show what was read from its mesh and let a user correct that.
//!
//! Points are in the weapon's own space times its stretch, as its [`Gun`](skitter_motion::weapon::Gun) is.

use crate::bridge::convert::{ToEngine, affine_of, pose_of};
use crate::bridge::node_ref::{descendants_of, space_between};
use glam::Vec3;
use godot::classes::Marker3D;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::weapon::GunPoints;

const MUZZLE: &str = "Muzzle";
/// These two differ from what artists call the meshes of those parts.
const GRIP: &str = "GripPoint";
const FOREGRIP: &str = "ForegripPoint";
/// The half size of a marker's gizmo, as a fraction of the distance from the grip to the muzzle.
const GIZMO_SIZE: f32 = 0.12;

#[derive(Clone)]
struct Marker {
    node: Gd<Node3D>,
    /// Its local transform when it was found.
    transform: Transform3D,
    point: Transform,
}

#[derive(Clone, Default)]
pub(super) struct Markers {
    muzzle: Option<Marker>,
    grip: Option<Marker>,
    foregrip: Option<Marker>,
    /// How many children the weapon had.
    child_count: i32,
}

impl Markers {
    pub fn of(weapon: &Gd<Node3D>, stretch: Vec3) -> Self {
        let all = descendants_of::<Marker3D>(weapon);
        let named = |name: &str| {
            // The engine adds a number if a mesh has the name already.
            let has_name = |marker: &&Gd<Marker3D>| {
                marker.get_name().to_string().trim_end_matches(char::is_numeric) == name
            };
            let node = all.iter().find(has_name)?.clone().upcast::<Node3D>();
            let mut point = pose_of(space_between(&node, weapon)?)?;
            point.position *= stretch;
            Some(Marker { transform: node.get_transform(), node, point })
        };
        Self {
            muzzle: named(MUZZLE),
            grip: named(GRIP),
            foregrip: named(FOREGRIP),
            child_count: weapon.get_child_count(),
        }
    }

    /// Whether any has been moved, added or deleted since.
    pub fn have_changed(&self, weapon: &Node3D) -> bool {
        let has_changed = |marker: &Marker| {
            !marker.node.is_instance_valid() || marker.node.get_transform() != marker.transform
        };
        weapon.get_child_count() != self.child_count
            || [&self.muzzle, &self.grip, &self.foregrip].into_iter().flatten().any(has_changed)
    }

    pub fn muzzle(&self) -> Option<Transform> {
        self.muzzle.as_ref().map(|marker| marker.point)
    }

    pub fn muzzle_node(&self) -> Option<&Gd<Node3D>> {
        self.muzzle.as_ref().map(|marker| &marker.node).filter(|node| node.is_instance_valid())
    }

    /// `None` without the muzzle's and the grip's.
    pub fn points(&self) -> Option<GunPoints> {
        Some(GunPoints {
            muzzle: self.muzzle()?,
            grip: self.grip.as_ref()?.point,
            foregrip: self.foregrip.as_ref().map(|marker| marker.point),
        })
    }

    /// Adds those that are missing. A foregrip's that is missing beside a grip's was deleted, to
    /// hold the weapon in one hand.
    pub fn add_missing(&self, weapon: &Gd<Node3D>, found: &GunPoints, stretch: Vec3) {
        let wanted = [
            (MUZZLE, Some(found.muzzle).filter(|_| self.muzzle.is_none())),
            (GRIP, Some(found.grip).filter(|_| self.grip.is_none())),
            (FOREGRIP, found.foregrip.filter(|_| self.grip.is_none() && self.foregrip.is_none())),
        ];
        let owner = weapon.get_owner().unwrap_or_else(|| weapon.clone().upcast());
        let gizmo_size = GIZMO_SIZE * found.muzzle.position.distance(found.grip.position);
        for (name, point) in wanted {
            let Some(point) = point else { continue };
            let mut marker = Marker3D::new_alloc();
            marker.set_name(name);
            marker.set_gizmo_extents(gizmo_size);
            let point = Transform { position: point.position / stretch, ..point };
            marker.set_transform(affine_of(&point).engine());
            weapon.clone().add_child_ex(&marker).force_readable_name(true).done();
            marker.set_owner(&owner);
        }
    }
}
