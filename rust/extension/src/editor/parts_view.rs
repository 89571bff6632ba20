//! Draws the selected model's bones in the colours of their parts, and asks what a clicked one is.

use super::correcting::{correct, stands_for};
use crate::bridge::rig_resource::{SkitterRig, saved_record};
use crate::bridge::skeleton::main_skeleton;
use crate::rigging::options::{Options, PartStatement};
use godot::classes::{Camera3D, Control, EditorInterface, PopupMenu, Skeleton3D, ThemeDb};
use godot::prelude::*;
use skitter_motion::rig::RigRecord;
use skitter_motion::rig::analyse::BodyPart;
use std::sync::Arc;

/// Lengths are in pixels, at an editor scale of 1.
struct Style {
    line_width: f32,
    dot_radius: f32,
    /// A click picks a dot within this distance.
    pick_radius: f32,
    /// The legend's distance from the viewport's corner, and the height of its rows.
    margin: f32,
    row_height: f32,
}

const STYLE: Style =
    Style { line_width: 3.0, dot_radius: 3.5, pick_radius: 7.0, margin: 14.0, row_height: 20.0 };
const SPINE_COLOUR: Color = Color::from_rgb(1.0, 1.0, 1.0);
/// The editor has this many 3D viewports.
const VIEWPORT_COUNT: i32 = 4;
/// The id of the menu's item that withdraws a statement. The others' are indices of [`BodyPart::ALL`].
const FIND_ID: i32 = BodyPart::ALL.len() as i32;

fn colour_of(part: BodyPart) -> Color {
    match part {
        BodyPart::Leg => Color::from_rgb(0.3, 1.0, 0.35),
        BodyPart::Arm => Color::from_rgb(1.0, 0.6, 0.15),
        BodyPart::Wing => Color::from_rgb(0.35, 0.65, 1.0),
        BodyPart::Fin => Color::from_rgb(0.1, 0.95, 0.9),
        BodyPart::Tail => Color::from_rgb(0.9, 0.4, 1.0),
        BodyPart::Head => Color::from_rgb(1.0, 0.95, 0.2),
        BodyPart::Other => Color::from_rgb(0.55, 0.55, 0.55),
    }
}

/// A bone that moves the mesh.
struct ShownBone {
    bone: usize,
    colour: Color,
    /// The middle of its skin, in its own space. Its dot is drawn there.
    middle: Vector3,
}

struct Shown {
    subject: Gd<Node3D>,
    skeleton: Gd<Skeleton3D>,
    rig: Gd<SkitterRig>,
    record: Arc<RigRecord>,
    bones: Vec<ShownBone>,
    /// Each bone as it was last drawn, in the skeleton's space.
    poses: Vec<Transform3D>,
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = PopupMenu)]
pub struct SkitterPartsView {
    shown: Option<Shown>,
    /// The bone that the menu asks about.
    picked: GString,
    base: Base<PopupMenu>,
}

#[godot_api]
impl SkitterPartsView {
    /// The modifiers' result can be read only while the skeleton says that it is updated.
    #[func]
    fn read_poses(&mut self) {
        if let Some(Shown { skeleton, poses, .. }) = &mut self.shown
            && skeleton.is_instance_valid()
        {
            *poses = (0..skeleton.get_bone_count())
                .map(|it| skeleton.get_bone_global_pose(it))
                .collect();
        }
    }

    #[func]
    fn choose(&self, id: i32) {
        let Some(shown) = self.shown.as_ref().filter(|it| it.subject.is_instance_valid()) else {
            return;
        };
        let part = BodyPart::ALL.get(id as usize).copied();
        let parts = vec![PartStatement { bone: self.picked.clone(), part }];
        correct(&shown.subject, "Set Part", &Options { parts, ..Options::default() });
    }
}

impl SkitterPartsView {
    pub fn create() -> Gd<Self> {
        let mut view = Self::new_alloc();
        view.set_name("SkitterPartMenu");
        let choose = view.callable("choose");
        view.connect("id_pressed", &choose);
        view
    }

    /// Shows the rig of the one node that is selected. Returns whether anything is or was shown.
    pub fn follow(this: &mut Gd<Self>, selected: &[Gd<Node3D>]) -> bool {
        let read_poses = this.callable("read_poses");
        let mut view = this.bind_mut();
        let subject = if let [only] = selected { Some(only) } else { None };
        let is_current = view.shown.as_ref().is_some_and(|shown| {
            shown.subject.is_instance_valid()
                && subject == Some(&shown.subject)
                && shown.skeleton.is_instance_valid()
                && SkitterRig::on(&shown.skeleton).as_ref() == Some(&shown.rig)
        });
        if is_current {
            return true;
        }
        let mut old = view.shown.take();
        if let Some(Shown { skeleton, .. }) = &mut old
            && skeleton.is_instance_valid()
        {
            skeleton.disconnect("skeleton_updated", &read_poses);
        }
        view.shown = subject.and_then(Shown::of);
        if let Some(shown) = &mut view.shown {
            shown.skeleton.connect("skeleton_updated", &read_poses);
        }
        view.read_poses();
        old.is_some() || view.shown.is_some()
    }

    /// `overlay` lies over one of the editor's 3D viewports.
    pub fn draw(&self, overlay: &mut Gd<Control>) {
        let Some(shown) = self.shown.as_ref().filter(|shown| shown.is_drawable()) else { return };
        let Some(camera) = camera_under(overlay) else { return };
        let scale = EditorInterface::singleton().get_editor_scale();
        for bone in &shown.bones {
            let joint = shown.on_screen(&camera, bone.bone, Vector3::ZERO);
            let Some((joint, dot)) = joint.zip(shown.on_screen(&camera, bone.bone, bone.middle))
            else {
                continue;
            };
            let width = STYLE.line_width * scale;
            overlay.draw_line_ex(joint, dot, bone.colour).width(width).antialiased(true).done();
            overlay.draw_circle(dot, (STYLE.dot_radius + 1.0) * scale, Color::BLACK);
            overlay.draw_circle(dot, STYLE.dot_radius * scale, bone.colour);
        }
        let Some(font) = ThemeDb::singleton().get_fallback_font() else { return };
        let is_drawn = |part: &BodyPart| shown.bones.iter().any(|it| it.colour == colour_of(*part));
        let parts = BodyPart::ALL.into_iter().filter(is_drawn).map(|it| (it.name(), colour_of(it)));
        let title = [("Click a dot to say what it is.", Color::WHITE), ("spine", SPINE_COLOUR)];
        let rows: Vec<_> = title.into_iter().chain(parts).collect();
        let mut at =
            Vector2::new(STYLE.margin * scale, overlay.get_size().y - STYLE.margin * scale);
        for (text, colour) in rows.into_iter().rev() {
            let size = (0.7 * STYLE.row_height * scale) as i32;
            overlay.draw_string_ex(&font, at, text).font_size(size).modulate(colour).done();
            at.y -= STYLE.row_height * scale;
        }
    }

    /// Opens the menu if a click is on a bone's dot, and returns whether it was.
    pub fn click(this: &mut Gd<Self>, camera: &Gd<Camera3D>, point: Vector2) -> bool {
        let Some((name, part)) = this.bind().bone_at(camera, point) else { return false };
        this.bind_mut().picked = name.clone();
        let mut menu = this.clone().upcast::<PopupMenu>();
        menu.clear();
        menu.add_separator_ex().label(&name).id(FIND_ID + 1).done();
        for (id, choice) in (0..).zip(BodyPart::ALL) {
            let label = GString::from(choice.name()).capitalize();
            menu.add_radio_check_item_ex(&label).id(id).done();
            menu.set_item_checked(id + 1, choice == part);
        }
        menu.add_item_ex("Find It Again").id(FIND_ID).done();
        // The viewport's container is what knows where that is, in windows that are embedded or not.
        let container =
            camera.get_viewport().and_then(|it| it.get_parent()?.try_cast::<Control>().ok());
        let corner = container.map_or(point, |container| container.get_screen_position() + point);
        menu.reset_size();
        menu.set_position(corner.to_vector2i());
        menu.popup();
        true
    }

    fn bone_at(&self, camera: &Gd<Camera3D>, point: Vector2) -> Option<(GString, BodyPart)> {
        let shown = self.shown.as_ref().filter(|shown| shown.is_drawable())?;
        let radius = STYLE.pick_radius * EditorInterface::singleton().get_editor_scale();
        let distance =
            |it: &ShownBone| Some(shown.on_screen(camera, it.bone, it.middle)?.distance_to(point));
        let distances = shown.bones.iter().filter_map(|it| Some((it.bone, distance(it)?)));
        let near = distances.filter(|&(_, distance)| distance < radius);
        let (bone, _) = near.min_by(|(_, a), (_, b)| a.total_cmp(b))?;
        let rig = &shown.record.rig;
        Some((rig.skeleton.name(bone).into(), rig.part_of(bone)))
    }
}

impl Shown {
    /// `None` unless the node is a rigged model, its creature or its skeleton.
    fn of(subject: &Gd<Node3D>) -> Option<Self> {
        let skeleton = main_skeleton(subject).filter(|it| stands_for(subject, it))?;
        let record = saved_record(&skeleton)?;
        let rig = &record.rig;
        let shown_bone = |bone: usize| {
            let skin = record.skin.iter().filter(|point| point.bone == bone);
            let points: Vec<_> = skin.map(|point| point.position).collect();
            let middle = points.iter().sum::<glam::Vec3>() / points.len() as f32;
            let local = rig.skeleton.affine(Some(bone)).inverse().transform_point3(middle);
            let part = rig.part_of(bone);
            let is_spine = rig.body.spine.contains(&bone) || rig.body.neck.contains(&bone);
            let colour =
                if is_spine && part == BodyPart::Other { SPINE_COLOUR } else { colour_of(part) };
            local.is_finite().then(|| ShownBone {
                bone,
                colour,
                middle: Vector3::from_array(local.into()),
            })
        };
        Some(Self {
            subject: subject.clone(),
            rig: SkitterRig::on(&skeleton)?,
            bones: (0..rig.skeleton.len()).filter_map(shown_bone).collect(),
            poses: Vec::new(),
            skeleton,
            record,
        })
    }

    fn is_drawable(&self) -> bool {
        self.skeleton.is_instance_valid() && self.skeleton.is_inside_tree()
    }

    /// Where a point in a bone's space is in a viewport, unless it is behind the camera.
    fn on_screen(&self, camera: &Gd<Camera3D>, bone: usize, point: Vector3) -> Option<Vector2> {
        let global = self.skeleton.get_global_transform() * (*self.poses.get(bone)? * point);
        (!camera.is_position_behind(global)).then(|| camera.unproject_position(global))
    }
}

fn camera_under(overlay: &Gd<Control>) -> Option<Gd<Camera3D>> {
    let pane = overlay.get_parent()?;
    let editor = EditorInterface::singleton();
    let viewport = |index: i32| editor.get_editor_viewport_3d_ex().idx(index).done();
    (0..VIEWPORT_COUNT).filter_map(viewport).find(|it| pane.is_ancestor_of(it))?.get_camera_3d()
}
