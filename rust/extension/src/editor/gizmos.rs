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

/// A name and a colour for each kind of ink.
const INKS: [(&str, Color); 3] = [
    ("main", Color::from_rgb(0.3, 0.9, 1.0)),
    ("faint", Color::from_rgba(0.3, 0.9, 1.0, 0.4)),
    ("accent", Color::from_rgb(1.0, 0.7, 0.1)),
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
        let Some(sketch) =
            gizmo.get_node_3d().and_then(|node| self.sketches.get(&node.instance_id()))
        else {
            return;
        };
        let packed = |points: &mut dyn Iterator<Item = Vec3>| {
            points.map(ToEngine::engine).collect::<PackedVector3Array>()
        };
        let plugin = self.base();
        for (lines, (name, _)) in
            sketch.lines.iter().zip(INKS).filter(|(lines, _)| !lines.is_empty())
        {
            if let Some(material) = plugin.clone().get_material_ex(name).gizmo(&gizmo).done() {
                gizmo.add_lines(&packed(&mut lines.iter().copied()), &material);
            }
        }
        if let Some(material) =
            plugin.clone().get_material("handles").filter(|_| !sketch.handles.is_empty())
        {
            let places = packed(&mut sketch.handles.iter().map(|handle| handle.position));
            gizmo.add_handles(&places, &material, &PackedInt32Array::new());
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
        let space = gizmo
            .as_ref()
            .and_then(|gizmo| invert(&gizmo.get_node_3d()?.get_global_transform().glam()));
        let (Some((mut owner, handle)), Some(camera), Some(space)) =
            (self.handle(gizmo, id), camera, space)
        else {
            return;
        };
        let from = space.transform_point3(camera.project_ray_origin(point).glam());
        let along =
            space.transform_vector3(camera.project_ray_normal(point).glam()).normalize_or_zero();
        let view = space.transform_vector3(camera.get_global_transform().glam().z_axis.into());
        let handle = self.dragged.get_or_insert(handle).clone();
        if let Some(value) = dragged_value(&handle, from, along, view) {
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
        let (Some((mut owner, Handle { property, .. })), Some(mut history)) =
            (found, EditorInterface::singleton().get_editor_undo_redo())
        else {
            return;
        };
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
    pub fn create() -> Gd<Self> {
        let mut gizmos = Self::new_gd();
        INKS.into_iter()
            .for_each(|(name, colour)| gizmos.create_material_ex(name, colour).on_top(true).done());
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
            before
                .keys()
                .chain(now.keys())
                .filter(|id| before.get(id) != now.get(id))
                .copied()
                .collect()
        };
        changed
            .into_iter()
            .flat_map(Gd::<Node3D>::try_from_instance_id)
            .for_each(|mut node| node.update_gizmos());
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
    let mut whole = Sketch::default();
    node.clone()
        .try_dynify::<dyn Sketched>()
        .ok()
        .filter(|_| node.is_inside_tree())?
        .dyn_bind()
        .sketch(&mut whole);
    let into_node = invert(&node.get_global_transform().glam())?;
    for part in descendants_of::<Node3D>(node) {
        if let Ok(sketched) = part.clone().try_dynify::<dyn Sketched>() {
            let mut sketch = Sketch::default();
            sketched.dyn_bind().sketch(&mut sketch);
            // Only places can be dragged from above. The rest would crowd the view.
            sketch.handles.retain(|handle| handle.property == "position");
            merge(
                &mut whole,
                sketch,
                into_node * part.get_global_transform().glam(),
                part.upcast(),
            );
        }
    }
    // A node's own place has the editor's own gizmo.
    whole.handles.retain(|handle| {
        handle.position.is_finite() && (handle.owner.is_some() || handle.property != "position")
    });
    Some(whole)
}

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
        let (position, owner) =
            (into_whole.transform_point3(position), owner.or(Some(node.clone())));
        whole.handles.push(Handle { position, owner, property, drag });
    }
}

/// The value that the pointer's ray gives a handle. `view` points at the camera.
fn dragged_value(handle: &Handle, from: Vec3, along: Vec3, view: Vec3) -> Option<Variant> {
    let on_plane = |point: Vec3, normal: Vec3| {
        let distance = (point - from).dot(normal) / along.dot(normal);
        (distance.is_finite() && distance > 0.0).then(|| from + along * distance)
    };
    let value = match &handle.drag {
        Drag::Along { origin, unit, range } => {
            let point = on_plane(*origin, along.reject_from(*unit))?;
            ((point - *origin).dot(*unit) / unit.length_squared())
                .clamp(*range.start(), *range.end())
        }
        Drag::Around { centre, zero, quarter, range } => {
            let offset = on_plane(*centre, zero.cross(*quarter))? - *centre;
            let angle = offset.dot(*quarter).atan2(offset.dot(*zero));
            if *range.start() < 0.0 { angle } else { angle.abs() }
                .clamp(*range.start(), *range.end())
        }
        Drag::Free { into_value } => {
            return Some(
                into_value.transform_point3(on_plane(handle.position, view)?).engine().to_variant(),
            );
        }
        Drag::Across { normal, into_value } => {
            return Some(
                into_value
                    .transform_point3(on_plane(handle.position, *normal)?)
                    .engine()
                    .to_variant(),
            );
        }
    };
    value.is_finite().then(|| value.to_variant())
}
