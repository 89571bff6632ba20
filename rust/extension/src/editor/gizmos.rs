//! Draws the sketches of the selected nodes, and drags their handles.

use crate::bridge::convert::{ToEngine, ToGlam, invert};
use crate::bridge::gizmo::{Drag, Handle, Sketch, Sketched};
use crate::bridge::node_ref::descendants_of;
use glam::{Affine3A, Vec3};
use godot::classes::{
    Camera3D, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, IEditorNode3DGizmoPlugin,
};
use godot::prelude::*;
use std::collections::HashMap;

/// The material that one kind of ink is drawn with.
struct InkMaterial {
    name: &'static str,
    colour: Color,
}

/// In the order of `Ink`'s variants.
const INKS: [InkMaterial; 3] = [
    InkMaterial { name: "main", colour: Color::from_rgb(0.3, 0.9, 1.0) },
    InkMaterial { name: "faint", colour: Color::from_rgba(0.3, 0.9, 1.0, 0.4) },
    InkMaterial { name: "accent", colour: Color::from_rgb(1.0, 0.7, 0.1) },
];

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
pub struct SkitterGizmos {
    /// What each selected node shows now.
    sketches: HashMap<InstanceId, Sketch>,
    /// The handle as it was when its drag began.
    dragged: Option<Handle>,
    base: Base<EditorNode3DGizmoPlugin>,
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for SkitterGizmos {
    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.try_dynify::<dyn Sketched>().is_ok())
    }

    fn get_gizmo_name(&self) -> GString {
        "Skitter".into()
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some(mut gizmo) = gizmo else { return };
        gizmo.clear();
        let Some(node) = gizmo.get_node_3d() else { return };
        let Some(sketch) = self.sketches.get(&node.instance_id()) else { return };
        let plugin = self.base();
        for (lines, ink) in sketch.lines.iter().zip(INKS) {
            if !lines.is_empty()
                && let Some(material) =
                    plugin.clone().get_material_ex(ink.name).gizmo(&gizmo).done()
            {
                let points: PackedVector3Array = lines.iter().map(|point| point.engine()).collect();
                gizmo.add_lines(&points, &material);
            }
        }
        if let Some(material) = plugin.clone().get_material("handles")
            && !sketch.handles.is_empty()
        {
            let positions: PackedVector3Array =
                sketch.handles.iter().map(|handle| handle.position.engine()).collect();
            gizmo.add_handles(&positions, &material, &PackedInt32Array::new());
        }
    }

    fn get_handle_name(
        &self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
    ) -> GString {
        self.handle(gizmo, id)
            .map(|(_, handle)| GString::from(&handle.property))
            .unwrap_or_default()
    }

    fn get_handle_value(
        &self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
    ) -> Variant {
        self.handle(gizmo, id)
            .map(|(owner, handle)| owner.get(&handle.property))
            .unwrap_or_default()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
        camera: Option<Gd<Camera3D>>,
        point: Vector2,
    ) {
        let Some(camera) = camera else { return };
        let Some(node) = gizmo.as_ref().and_then(|gizmo| gizmo.get_node_3d()) else { return };
        let Some(into_node) = invert(&node.get_global_transform().glam()) else { return };
        let Some((mut owner, handle)) = self.handle(gizmo, id) else { return };
        let origin = into_node.transform_point3(camera.project_ray_origin(point).glam());
        let direction = into_node
            .transform_vector3(camera.project_ray_normal(point).glam())
            .normalize_or_zero();
        let view = into_node.transform_vector3(camera.get_global_transform().glam().z_axis.into());
        let handle = self.dragged.get_or_insert(handle).clone();
        if let Some(value) = dragged_value(&handle, origin, direction, view) {
            let _reentrant = self.base_mut();
            owner.set(&handle.property, &value);
        }
    }

    fn commit_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
        restore: Variant,
        cancel: bool,
    ) {
        let found = self.handle(gizmo, id);
        self.dragged = None;
        let Some((mut owner, Handle { property, .. })) = found else { return };
        let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() else { return };
        let _reentrant = self.base_mut();
        if cancel {
            return owner.set(&property, &restore);
        }
        history.create_action(&format!("Set {property}"));
        history.add_do_property(&owner, &property, &owner.get(&property));
        history.add_undo_property(&owner, &property, &restore);
        history.commit_action();
    }
}

impl SkitterGizmos {
    /// The plugin, with its materials.
    pub fn create() -> Gd<Self> {
        let mut gizmos = Self::new_gd();
        for ink in INKS {
            gizmos.create_material_ex(ink.name, ink.colour).on_top(true).done();
        }
        gizmos.create_handle_material("handles");
        gizmos
    }

    /// Redraws the nodes whose sketches have changed, and clears those that are no longer selected.
    pub fn refresh(this: &mut Gd<Self>, selected: &[Gd<Node3D>]) {
        let sketches = selected
            .iter()
            .filter_map(|node| Some((node.instance_id(), sketch_of(node)?)))
            .collect();
        let before = std::mem::replace(&mut this.bind_mut().sketches, sketches);
        let changed: Vec<InstanceId> = {
            let now = &this.bind().sketches;
            let ids = before.keys().chain(now.keys());
            ids.filter(|id| before.get(id) != now.get(id)).copied().collect()
        };
        for id in changed {
            if let Ok(mut node) = Gd::<Node3D>::try_from_instance_id(id) {
                node.update_gizmos();
            }
        }
    }

    /// A handle, and the node whose property it sets.
    fn handle(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32) -> Option<(Gd<Node>, Handle)> {
        let node = gizmo?.get_node_3d()?;
        let shown = || {
            self.sketches.get(&node.instance_id())?.handles.get(usize::try_from(id).ok()?).cloned()
        };
        let handle = self.dragged.clone().or_else(shown)?;
        let owner = handle.owner.clone().unwrap_or_else(|| node.upcast());
        owner.is_instance_valid().then_some((owner, handle))
    }
}

/// A node's own sketch with those of the nodes under it, so that a creature shows its legs.
fn sketch_of(node: &Gd<Node3D>) -> Option<Sketch> {
    let sketched = node.clone().try_dynify::<dyn Sketched>().ok()?;
    if !node.is_inside_tree() {
        return None;
    }
    let mut whole = Sketch::default();
    sketched.dyn_bind().sketch(&mut whole);
    let into_node = invert(&node.get_global_transform().glam())?;
    for part in descendants_of::<Node3D>(node) {
        if let Ok(sketched) = part.clone().try_dynify::<dyn Sketched>() {
            let mut sketch = Sketch::default();
            sketched.dyn_bind().sketch(&mut sketch);
            // Only positions can be dragged from an ancestor. The rest would crowd the view.
            sketch.handles.retain(|handle| handle.property == "position");
            let into_whole = into_node * part.get_global_transform().glam();
            merge(&mut whole, sketch, into_whole, part.upcast());
        }
    }
    // A node's own position has the editor's own gizmo.
    whole.handles.retain(|handle| {
        handle.position.is_finite() && (handle.owner.is_some() || handle.property != "position")
    });
    Some(whole)
}

/// Adds the sketch of a descendant `node`, and those of its handles that set a vector.
fn merge(whole: &mut Sketch, part: Sketch, into_whole: Affine3A, node: Gd<Node>) {
    let Some(into_part) = invert(&into_whole) else { return };
    for (all, lines) in whole.lines.iter_mut().zip(part.lines) {
        all.extend(lines.into_iter().map(|point| into_whole.transform_point3(point)));
    }
    for Handle { position, owner, property, drag } in part.handles {
        let drag = match drag {
            Drag::Free { into_value } => Drag::Free { into_value: into_value * into_part },
            Drag::Across { normal, into_value } => Drag::Across {
                normal: into_whole.transform_vector3(normal),
                into_value: into_value * into_part,
            },
            _ => continue,
        };
        let position = into_whole.transform_point3(position);
        let owner = owner.or(Some(node.clone()));
        whole.handles.push(Handle { position, owner, property, drag });
    }
}

/// The value that the pointer's ray gives a handle. All is in the sketch's space, where `view`
/// points at the camera.
fn dragged_value(
    handle: &Handle,
    ray_origin: Vec3,
    ray_direction: Vec3,
    view: Vec3,
) -> Option<Variant> {
    let hit_plane = |point: Vec3, normal: Vec3| {
        let distance = (point - ray_origin).dot(normal) / ray_direction.dot(normal);
        (distance.is_finite() && distance > 0.0).then(|| ray_origin + ray_direction * distance)
    };
    let number = |value: f32| value.is_finite().then(|| value.to_variant());
    match &handle.drag {
        Drag::Along { origin, unit, range } => {
            let point = hit_plane(*origin, ray_direction.reject_from(*unit))?;
            let value = (point - *origin).dot(*unit) / unit.length_squared();
            number(value.clamp(*range.start(), *range.end()))
        }
        Drag::Around { centre, zero, quarter, range } => {
            let offset = hit_plane(*centre, zero.cross(*quarter))? - *centre;
            let angle = offset.dot(*quarter).atan2(offset.dot(*zero));
            let angle = if *range.start() < 0.0 { angle } else { angle.abs() };
            number(angle.clamp(*range.start(), *range.end()))
        }
        Drag::Free { into_value } => {
            let point = hit_plane(handle.position, view)?;
            Some(into_value.transform_point3(point).engine().to_variant())
        }
        Drag::Across { normal, into_value } => {
            let point = hit_plane(handle.position, *normal)?;
            Some(into_value.transform_point3(point).engine().to_variant())
        }
    }
}
