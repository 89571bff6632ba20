//! Finds every camera that draws a world: those of split screens, mirrors and other windows too.

use super::convert::ToGlam;
use glam::Vec4;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::sub_viewport::UpdateMode;
use godot::classes::{Camera3D, SubViewport, Viewport, Window};
use godot::prelude::*;
use skitter_motion::world::view::View;
use std::cell::RefCell;

/// The engine keeps every viewport that is in the tree in this group.
const VIEWPORT_GROUP: &str = "_viewports";

/// The views of one world.
struct WorldViews {
    world: InstanceId,
    /// The tick in which they were read.
    serial: u64,
    views: Vec<View>,
}

thread_local! {
    /// Every creature in a tick asks about the same cameras.
    static CACHE: RefCell<Vec<WorldViews>> = const { RefCell::new(Vec::new()) };
}

/// One node's way to the cameras of its world. Replace it when the node enters a world.
#[derive(Default)]
pub struct Cameras {
    world: Option<InstanceId>,
}

impl Cameras {
    /// Lends the views, which are read once for all nodes in the tick that has this `serial`.
    #[inline]
    pub fn with_views<T>(
        &mut self,
        node: &Node3D,
        serial: u64,
        work: impl FnOnce(&[View]) -> T,
    ) -> T {
        if self.world.is_none() {
            self.world = node.get_world_3d().map(|world| world.instance_id());
        }
        let Some(world) = self.world else { return work(&[]) };
        CACHE.with_borrow_mut(|cache| {
            if let Some(known) = cache.iter().find(|it| it.world == world && it.serial == serial) {
                return work(&known.views);
            }
            let views = views_of(node);
            let result = work(&views);
            cache.retain(|it| it.serial == serial);
            cache.push(WorldViews { world, serial, views });
            result
        })
    }
}

/// The views of the world that `node` is in, as they are now. `node` must be in the tree.
///
/// A headset's two eyes are not its camera's view. So with one there are none, which means full detail.
pub fn views_of(node: &Node3D) -> Vec<View> {
    let world = node.get_world_3d();
    views_where(node, |viewport| viewport.find_world_3d() == world)
}

/// Notices when any camera jumps, zooms or is replaced.
#[derive(Default)]
pub struct CutWatch {
    views: Vec<View>,
}

impl CutWatch {
    /// Whether there has been a cut since this was last asked. `node` is any that is in the tree.
    pub fn take_cut(&mut self, node: &Node) -> bool {
        let before = std::mem::replace(&mut self.views, views_where(node, |_| true));
        before.len() != self.views.len()
            || before.iter().zip(&self.views).any(|(before, now)| now.is_cut_from(before))
    }
}

fn views_where(node: &Node, is_wanted: impl Fn(&Gd<Viewport>) -> bool) -> Vec<View> {
    let mut views = Vec::new();
    for viewport in node.get_tree().get_nodes_in_group(VIEWPORT_GROUP).iter_shared() {
        let Ok(viewport) = viewport.try_cast::<Viewport>() else { continue };
        let camera = viewport.get_camera_3d().filter(|camera| camera.is_inside_tree());
        let Some(camera) = camera.filter(|_| is_wanted(&viewport) && is_drawn(&viewport)) else {
            continue;
        };
        if viewport.is_using_xr() {
            return Vec::new();
        }
        views.extend(view_of(&camera, &viewport));
    }
    views
}

/// False for a scope or a mirror that is switched off.
fn is_drawn(viewport: &Gd<Viewport>) -> bool {
    let inner = viewport.clone().try_cast::<SubViewport>();
    !inner.is_ok_and(|inner| inner.get_update_mode() == UpdateMode::DISABLED)
}

/// `None` if the viewport has no area.
fn view_of(camera: &Camera3D, viewport: &Gd<Viewport>) -> Option<View> {
    let visible = viewport.get_visible_rect().size;
    if visible.x < 1.0 || visible.y < 1.0 {
        return None;
    }
    let height = visible.y.max(drawn_height(viewport) as f32);
    let transform = camera.get_camera_transform().glam();
    let frustum = camera.get_frustum();
    let as_vector = |plane: Plane| plane.normal.glam().extend(-plane.d);
    // The projection takes the picture's height to the range from −1 to 1.
    let vertical_scale = camera.get_camera_projection().cols[1].y.abs();
    Some(View {
        eye: transform.translation.into(),
        forward: (-transform.z_axis).normalize_or_zero().into(),
        planes: std::array::from_fn(|side| frustum.get(side).map_or(Vec4::NEG_W, as_vector)),
        pixel: 2.0 / (vertical_scale * height),
        is_orthogonal: camera.get_projection() == ProjectionType::ORTHOGONAL,
    })
}

/// In pixels. With stretching, this can be more than that of its visible rectangle.
fn drawn_height(viewport: &Gd<Viewport>) -> i32 {
    match viewport.clone().try_cast::<Window>() {
        Ok(window) => window.get_size().y,
        Err(viewport) => viewport.try_cast::<SubViewport>().map_or(0, |it| it.get_size().y),
    }
}
