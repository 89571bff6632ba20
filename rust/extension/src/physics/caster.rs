//! The hidden `RayCast3D` that all creatures in a viewport cast through.
//!
//! It costs a third of what `intersect_ray` does, and shared, it stays in the cache. Whichever node
//! first needs one hosts it, and when that node leaves the tree, the next one takes over.

use godot::classes::RayCast3D;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::prelude::*;
use std::cell::RefCell;

thread_local! {
    /// Pairs of a viewport and its ray.
    static SHARED: RefCell<Vec<(Option<InstanceId>, InstanceId)>> = const { RefCell::new(Vec::new()) };
}

pub(super) struct Caster {
    pub ray: Gd<RayCast3D>,
    /// The ray's id, which can be read even after it is freed.
    id: InstanceId,
    is_host: bool,
}

impl Caster {
    /// Joins the viewport's ray, or adds one under `user`, which must be in the tree.
    pub fn join(user: &mut Node) -> Self {
        let viewport = user.get_viewport().map(|viewport| viewport.instance_id());
        let known =
            SHARED.with_borrow(|shared| shared.iter().find(|pair| pair.0 == viewport).copied());
        if let Some((_, id)) = known
            && let Ok(ray) = Gd::try_from_instance_id(id)
        {
            return Self { ray, id, is_host: false };
        }
        let mut ray = RayCast3D::new_alloc();
        ray.set_name("SkitterProbe");
        ray.set_enabled(false);
        ray.set_as_top_level(true);
        ray.set_visible(false);
        ray.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        user.add_child_ex(&ray).internal(InternalMode::BACK).done();
        let id = ray.instance_id();
        SHARED.with_borrow_mut(|shared| {
            shared.retain(|pair| pair.0 != viewport);
            shared.push((viewport, id));
        });
        Self { ray, id, is_host: true }
    }

    #[inline]
    pub fn is_usable(&self) -> bool {
        SHARED.with_borrow(|shared| shared.iter().any(|pair| pair.1 == self.id))
            && self.ray.is_instance_valid()
    }
}

impl Drop for Caster {
    fn drop(&mut self) {
        if self.is_host {
            SHARED.with_borrow_mut(|shared| shared.retain(|pair| pair.1 != self.id));
            if self.ray.is_instance_valid() {
                self.ray.queue_free();
            }
        }
    }
}
