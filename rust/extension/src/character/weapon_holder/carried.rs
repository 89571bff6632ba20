//! One weapon under a holder: how it is held, how large it is, and where it is shown.
//!
//! A weapon's scale is split into an even size and a `stretch`, which is part of its shape.

use super::markers::Markers;
use super::meshes::read_gun;
use crate::bridge::convert::{Placement, ToEngine, ToGlam, invert, pose_of};
use crate::bridge::node_ref::descendants_of;
use crate::bridge::ticking::is_editor;
use glam::{Affine3A, Vec3};
use godot::classes::{Input, PhysicsBody3D, PhysicsServer3D, RigidBody3D, Skeleton3D};
use godot::global::MouseButton;
use godot::prelude::*;
use skitter_motion::Transform;
use skitter_motion::base::math::lerp;
use skitter_motion::pose::Fade;
use skitter_motion::weapon::{Bearer, Grasp, Gun, GunPoints};
use std::ops::RangeInclusive;
use std::sync::Arc;

/// Seconds in which a weapon glides to a new place, and the hands go over to a new hold.
pub(super) const GLIDE_TIME: f32 = 0.3;
/// The key of a weapon's metadata that holds the size of the character that it was fitted to.
const FITTED_KEY: &str = "skitter_fitted_to";
/// A weapon keeps its own size if fitting would multiply that by a number in this range.
const NEAR_ENOUGH: RangeInclusive<f32> = 0.87..=1.15;
/// The updates for which a weapon with no mesh is looked at again, since CSG shapes are built late.
const MESH_ATTEMPTS: u8 = 4;

/// A weapon's place on a bone, or with no bone in the skeleton's space.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mount {
    pub bone: Option<usize>,
    pub place: Transform,
    /// The skeleton's units in one of the weapon's.
    pub size: f32,
}

/// What a holder tells each of its weapons.
pub(super) struct Fitting<'a> {
    pub bearer: &'a Bearer,
    /// From the holder's space to the skeleton's.
    pub holder: Affine3A,
    pub fits_size: bool,
}

pub(super) struct Carried {
    pub node: Gd<Node3D>,
    pub gun: Arc<Option<Gun>>,
    pub markers: Markers,
    pub grasp: Grasp,
    /// Whether it hangs beside another of its kind.
    pub is_second: bool,
    /// Where it belongs, once that has been worked out.
    pub mount: Option<Mount>,
    pub size: f32,
    pub stretch: Vec3,
    /// Where it is, and where it was as its glide began.
    shown: Option<Mount>,
    departure: Option<Mount>,
    glide: Fade,
    /// Its local transform as the holder last left it.
    written: Transform3D,
    attempts_left: u8,
    pub muted_bodies: MutedBodies,
}

impl Carried {
    pub fn new(node: Gd<Node3D>, fitting: &Fitting) -> Self {
        let mut carried = Self {
            gun: Arc::new(None),
            markers: Markers::default(),
            grasp: Grasp::default(),
            is_second: false,
            mount: None,
            size: fitting.bearer.size(),
            stretch: Vec3::ONE,
            shown: None,
            departure: None,
            glide: Fade::at(1.0),
            written: node.get_transform(),
            attempts_left: MESH_ATTEMPTS,
            muted_bodies: MutedBodies::of(&node),
            node,
        };
        carried.fit(fitting);
        carried
    }

    pub fn id(&self) -> InstanceId {
        self.node.instance_id_unchecked()
    }

    /// Whether it has been freed, or taken from `holder`.
    pub fn is_gone(&self, holder: &Node) -> bool {
        !self.node.is_instance_valid()
            || self.node.is_queued_for_deletion()
            || !holder.is_ancestor_of(&self.node)
    }

    pub fn global_grip(&self) -> Option<Vec3> {
        let is_shown = self.node.is_instance_valid() && self.node.is_inside_tree();
        let grip = self.grasp.grip() / (self.stretch * self.size);
        is_shown.then(|| self.node.get_global_transform().glam().transform_point3(grip))
    }

    pub fn problem(&self) -> Option<String> {
        let is_unread = self.attempts_left == 0 && self.markers.points().is_none();
        (is_unread && self.node.is_instance_valid()).then(|| {
            format!(
                "\"{}\" has no visible mesh, so it is held by its origin. Give it one, or Marker3Ds named Muzzle and GripPoint.",
                self.node.get_name()
            )
        })
    }

    /// Fits it again if its markers or its scale have been changed.
    pub fn refresh(&mut self, fitting: &Fitting) {
        let is_waiting = self.gun.is_none() && self.attempts_left > 0;
        let is_moved = self.node.get_transform() != self.written;
        if is_waiting
            || (is_moved && self.is_rescaled(fitting))
            || self.markers.have_changed(&self.node)
        {
            // A weapon that moved under a marker while that was dragged would run from the pointer.
            if !(is_editor() && Input::singleton().is_mouse_button_pressed(MouseButton::LEFT)) {
                self.fit(fitting);
            }
        }
    }

    fn is_rescaled(&self, fitting: &Fitting) -> bool {
        let scale = |local: Transform3D| Placement::of((fitting.holder * local.glam()).engine());
        let both = scale(self.node.get_transform()).zip(scale(self.written));
        both.is_some_and(|(now, written)| now.is_rescaled_from(written.scale))
    }

    /// Reads its scale, its meshes and its markers, and works out the grasp.
    pub fn fit(&mut self, fitting: &Fitting) {
        let local = self.node.get_transform();
        if self.shown.is_none() || self.is_rescaled(fitting) {
            self.read_scale(fitting.holder * local.glam());
        }
        self.written = local;
        self.markers = Markers::of(&self.node, self.stretch);
        // A muzzle with no grip says which way the gun points. Otherwise the reading is the usual one.
        let given_muzzle = self.markers.muzzle().filter(|_| self.markers.points().is_none());
        self.gun = read_gun(&self.node, self.stretch, given_muzzle.map(|it| it.rotation));
        self.attempts_left = self.attempts_left.saturating_sub(1);
        let gun = self.gun.clone();
        if let Some(gun) = gun.as_ref() {
            self.markers.add_missing(&self.node, &gun.points, self.stretch);
            self.markers = Markers::of(&self.node, self.stretch);
            if fitting.fits_size {
                self.fit_size(gun, fitting.bearer, given_muzzle.is_some());
            }
        }
        let points = self.markers.points().unwrap_or(GunPoints {
            muzzle: self.markers.muzzle().unwrap_or_default(),
            grip: Transform::IDENTITY,
            foregrip: None,
        });
        self.grasp = Grasp::new(fitting.bearer, gun.as_ref().as_ref(), &points, self.size);
    }

    /// A scale of zero is ignored.
    fn read_scale(&mut self, in_skeleton: Affine3A) {
        /// Stretches are rounded to this many steps, so that copies of a gun share one reading.
        const STEPS: f32 = 4096.0;
        let Some(Placement { scale, .. }) = Placement::of(in_skeleton.engine()) else { return };
        self.size = scale.abs().max_element();
        self.stretch =
            ((scale / self.size).abs() * STEPS).round().max(Vec3::ONE).copysign(scale) / STEPS;
    }

    /// A size that has been fitted to this character is kept, with any change that the user has made,
    /// unless the gun `is_read_anew`.
    fn fit_size(&mut self, gun: &Gun, bearer: &Bearer, is_read_anew: bool) {
        let fitted_to = self.node.has_meta(FITTED_KEY).then(|| self.node.get_meta(FITTED_KEY));
        let fitted_to = fitted_to.and_then(|size| size.try_to::<f32>().ok());
        if !is_read_anew && fitted_to.is_some_and(|size| (size / bearer.size() - 1.0).abs() < 0.02)
        {
            return;
        }
        let size = bearer.scale_for(gun);
        if !NEAR_ENOUGH.contains(&(size / self.size)) {
            self.size = size;
        }
        self.node.set_meta(FITTED_KEY, &bearer.size().to_variant());
    }

    /// Has it glide from where it is now.
    pub fn start_from_here(&mut self, holder: &Affine3A) {
        let here = Placement::of((*holder * self.node.get_transform().glam()).engine());
        let size = |here: &Placement| here.scale.abs().max_element();
        self.shown = here.map(|here| Mount { bone: None, place: here.pose, size: size(&here) });
    }

    /// Sets where it belongs. From anywhere else it glides there, unless it `snaps`.
    pub fn move_to(&mut self, mount: Mount, snaps: bool, delta: f32) {
        if self.mount.replace(mount) != Some(mount) {
            self.departure = self.shown.filter(|_| !snaps);
            self.glide = Fade::at(0.0);
        }
        self.glide.switch(true, GLIDE_TIME, delta);
    }

    /// Its new local transform, from the skeleton's final pose, if that differs from the one it has.
    pub fn placement(&mut self, skeleton: &Skeleton3D, holder: &Affine3A) -> Option<Transform3D> {
        let bone_pose = |bone: Option<usize>| match bone.map(|bone| bone as i32) {
            Some(bone) if bone >= skeleton.get_bone_count() => None,
            Some(bone) => pose_of(skeleton.get_bone_global_pose(bone).glam()),
            None => Some(Transform::IDENTITY),
        };
        let mut shown = self.mount.filter(|_| self.node.is_instance_valid())?;
        let bone = bone_pose(shown.bone)?;
        if let Some(from) = self.departure.as_mut().filter(|_| self.glide.weight() < 1.0) {
            if from.bone != shown.bone {
                from.place = bone.inverse() * bone_pose(from.bone)? * from.place;
                from.bone = shown.bone;
            }
            // It turns and grows about its grip, since its origin may be anywhere.
            let weight = self.glide.eased();
            let grip = self.grasp.grip() / self.size;
            let at_grip =
                |it: &Mount| Transform { position: it.place.point(grip * it.size), ..it.place };
            let blend = at_grip(from).lerp(&at_grip(&shown), weight);
            shown.size = lerp(from.size, shown.size, weight);
            shown.place = Transform { position: blend.point(-grip * shown.size), ..blend };
        }
        self.shown = Some(shown);
        let Transform { rotation, position } = bone * shown.place;
        let scale = self.stretch * shown.size;
        let in_skeleton = Affine3A::from_scale_rotation_translation(scale, rotation, position);
        self.written = (invert(holder)? * in_skeleton).engine();
        Some(self.written).filter(|&written| written != self.node.get_transform())
    }
}

/// A weapon's own physics bodies, which would push its bearer. They collide again when this is dropped.
#[derive(Default)]
pub(super) struct MutedBodies(Vec<Gd<PhysicsBody3D>>);

impl MutedBodies {
    /// Layers are cleared in the server alone, so a saved scene keeps them.
    fn of(weapon: &Gd<Node3D>) -> Self {
        if is_editor() {
            return Self::default();
        }
        let mut bodies = descendants_of::<PhysicsBody3D>(weapon);
        bodies.extend(weapon.clone().try_cast().ok());
        for body in &bodies {
            set_layers(body, 0, 0);
            if let Ok(mut rigid) = body.clone().try_cast::<RigidBody3D>() {
                rigid.set_freeze_enabled(true);
            }
        }
        Self(bodies)
    }

    /// Leaves them as they are, inside the body that the weapon falls as.
    pub fn keep_muted(&mut self) {
        self.0.clear();
    }
}

impl Drop for MutedBodies {
    fn drop(&mut self) {
        for body in self.0.iter().filter(|body| body.is_instance_valid()) {
            set_layers(body, body.get_collision_layer(), body.get_collision_mask());
        }
    }
}

fn set_layers(body: &PhysicsBody3D, layer: u32, mask: u32) {
    let mut server = PhysicsServer3D::singleton();
    server.body_set_collision_layer(body.get_rid(), layer);
    server.body_set_collision_mask(body.get_rid(), mask);
}
