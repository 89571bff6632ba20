//! The hidden `RayCast3D` that all creatures in a viewport cast through.
//!
//! It costs a third of what `intersect_ray` does, and shared, it stays in the cache. Whichever node
//! first needs one hosts it, and when that node leaves the tree, the next one takes over.

use crate::bridge::convert::{ToEngine, ToGlam};
use glam::Vec3;
use godot::classes::RayCast3D;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::prelude::*;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

thread_local! {
    /// Each viewport's ray.
    static SHARED_RAYS: RefCell<Vec<Rc<SharedRay>>> = const { RefCell::new(Vec::new()) };
}

/// What all users of a viewport's ray know of it.
#[derive(Default)]
struct SharedRay {
    viewport: Option<InstanceId>,
    /// The `RayCast3D`.
    id: Option<InstanceId>,
    /// Cleared as the ray is freed, or its host leaves the tree.
    is_usable: Cell<bool>,
    /// What the ray was last told, so that it need not be told again.
    mask: Cell<Option<u32>>,
    exceptions: RefCell<Vec<Rid>>,
    /// See [`Caster::fine_length`].
    fine_length: Cell<f32>,
}

/// Is freed with the ray, which saves asking the engine in every tick whether that is still there.
#[derive(GodotClass)]
#[class(no_init, tool, internal)]
struct SkitterRayWatch {
    shared: Rc<SharedRay>,
}

impl Drop for SkitterRayWatch {
    fn drop(&mut self) {
        self.shared.is_usable.set(false);
    }
}

/// One node's handle on its viewport's ray.
pub(super) struct Caster {
    pub ray: Gd<RayCast3D>,
    shared: Rc<SharedRay>,
    is_host: bool,
}

impl Caster {
    /// Joins the viewport's ray, or adds one under `user`, which must be in the tree.
    pub fn join(user: &mut Node) -> Self {
        let viewport = user.get_viewport().map(|viewport| viewport.instance_id());
        let known = SHARED_RAYS.with_borrow_mut(|all| {
            all.retain(|shared| shared.is_usable.get());
            all.iter().find(|shared| shared.viewport == viewport).cloned()
        });
        if let Some(shared) = known
            && let Some(ray) = shared.id.and_then(|id| Gd::try_from_instance_id(id).ok())
        {
            return Self { ray, shared, is_host: false };
        }
        let mut ray = RayCast3D::new_alloc();
        ray.set_name("SkitterProbe");
        ray.set_enabled(false);
        // Otherwise no creature's rays would hit a host that is a body.
        ray.set_exclude_parent_body(false);
        ray.set_target_position(Vector3::BACK);
        ray.set_as_top_level(true);
        ray.set_visible(false);
        ray.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        let shared = Rc::new(SharedRay {
            viewport,
            id: Some(ray.instance_id()),
            is_usable: true.into(),
            ..SharedRay::default()
        });
        let watch = Gd::from_object(SkitterRayWatch { shared: shared.clone() });
        ray.set_meta("_skitter", &watch.to_variant());
        user.add_child_ex(&ray).internal(InternalMode::BACK).done();
        SHARED_RAYS.with_borrow_mut(|all| all.push(shared.clone()));
        Self { ray, shared, is_host: true }
    }

    /// Whether the ray is still there. If not, join again.
    #[inline]
    pub fn is_usable(&self) -> bool {
        self.shared.is_usable.get()
    }

    /// The layers of the last ray.
    pub fn mask(&self) -> Option<u32> {
        self.shared.mask.get()
    }

    /// How long a ray must be to meet the finest mesh yet seen in this world, in metres, or 0.
    #[inline]
    pub fn fine_length(&self) -> &Cell<f32> {
        &self.shared.fine_length
    }

    /// Sets what the coming rays can hit.
    #[inline]
    pub fn filter(&mut self, mask: u32, exceptions: &[Rid]) {
        if self.shared.mask.get() != Some(mask) {
            self.shared.mask.set(Some(mask));
            self.ray.set_collision_mask(mask);
        }
        let mut known = self.shared.exceptions.borrow_mut();
        if *known != exceptions {
            if !exceptions.starts_with(&known) {
                self.ray.clear_exceptions();
                known.clear();
            }
            for &body in &exceptions[known.len()..] {
                self.ray.add_exception_rid(body);
                known.push(body);
            }
        }
    }

    /// The body that the ray hits, if any. The ray ends at its own +Z, so one transform sets both ends.
    #[inline]
    pub fn cast(&mut self, from: Vec3, offset: Vec3) -> Option<Rid> {
        let basis = Basis::from_cols(Vector3::RIGHT, Vector3::UP, offset.engine());
        self.ray.set_transform(Transform3D::new(basis, from.engine()));
        self.ray.force_raycast_update();
        Some(self.ray.get_collider_rid()).filter(|body| body.is_valid())
    }

    /// Where the last ray hit.
    #[inline]
    pub fn point(&self) -> Vec3 {
        self.ray.get_collision_point().glam()
    }
}

impl Drop for Caster {
    fn drop(&mut self) {
        if self.is_host && self.is_usable() {
            self.shared.is_usable.set(false);
            self.ray.queue_free();
        }
    }
}
