//! The node that runs one side's wheels and tread.

mod fit_queue;
mod gizmo;
mod links;
mod marks;
mod rig;
mod scroll;
mod setup;
mod state;
mod update;
mod wheels;

use super::inspector::hide;
use crate::bridge::choice::chosen;
use crate::bridge::list::List;
use crate::bridge::number::Number;
use crate::bridge::physics::Probe;
use crate::bridge::report::{self, Reporter};
use crate::bridge::ticking::{GAIT_PRIORITY, is_editor};
use crate::vehicles::measurements::WHEELS;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Mesh, MultiMeshInstance3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use rig::TrackRig;
use setup::{ScrollAxis, TrackSetup, TreadMode};
use skitter_motion::tracks::{GearSettings, RunningGear};
use state::{FitState, GroundBody, IdleState, PoseTiming};

/// Runs one side of a tracked vehicle: its wheels, their springs and its tread.
///
/// It works from how far that side really travels over the ground, so anything may move the vehicle: a [TrackedVehicle3D], a [RigidBody3D], an animation or a network. Add one for each side, anywhere on the hull, with -Z forward and +Y up. Without wheels, put it on the track's centre line. Lengths are in its own space, and so are scaled with it.
///
/// The tread scrolls its UVs, or is a run of links on a belt that is fitted round the wheels. Nothing is moved in the editor.
#[derive(GodotClass)]
#[class(init, tool, base = Node3D)]
pub struct TrackAnimator3D {
    /// The skeleton that has [member wheel_bones], [member scroll_bones] and [member link_bones], if any are used. Names in those lists may have the wildcards [code]*[/code] and [code]?[/code].
    #[export(node_path = ("Skeleton3D"))]
    #[var(set)]
    skeleton: NodePath,
    /// How the tread is shown. See the [code]TREAD_MODE_*[/code] constants.
    #[export]
    #[var(set)]
    tread_mode: TreadMode,
    /// From the wheels' rims to the ground. At 0 it is measured from the tread.
    #[export(range = (0.0, 0.5, 0.001, or_greater, suffix = "m"))]
    tread_thickness: f32,
    /// A move in one frame that is this much longer than twice the last one is a teleport, and turns nothing.
    #[export(range = (0.01, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = {
        let mut node = base.to_init_gd();
        node.set_physics_process_priority(GAIT_PRIORITY);
        node.set_process_priority(GAIT_PRIORITY);
        Number::new(GearSettings::default().teleport_distance, 0.01..=1e6)
    })]
    teleport_distance: Number,
    /// The physics layers that are ground. The vehicle's own bodies never are.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: i64,

    /// The length of tread from one [signal tread_marked] to the next. At 0 there are none.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = Number::new(0.0, 0.0..=1e6))]
    mark_spacing: Number,

    /// This side's wheels, sprockets and rollers, in any order. Each is measured from the meshes at and under it. With [member wheel_bones], there may be 32.
    #[export_group(name = "Wheels", prefix = "wheel_")]
    #[export]
    wheel_nodes: List<NodePath>,
    /// Wheels that are bones. Each is measured from the vertices that are skinned or attached to it.
    #[export]
    wheel_bones: PackedStringArray,
    /// A radius for each of [member wheel_nodes] and then of [member wheel_bones]. Where it is 0 or missing, the mesh's is used.
    #[export]
    wheel_radii: PackedFloat32Array,
    /// The axle, in each wheel's own space. At zero it is found from each wheel's mesh.
    #[export]
    wheel_axle: Vector3,

    /// How far road wheels rise and drop to follow the ground. At 0 they stay put.
    #[export_group(name = "Suspension", prefix = "suspension_")]
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Number::new(GearSettings::default().suspension_travel, 0.0..=1e4))]
    suspension_travel: Number,
    /// The time in which a road wheel drops half the way to the ground. The ground lifts it at once.
    #[export(range = (0.0, 0.5, 0.001, suffix = "s"))]
    #[init(val = Number::new(GearSettings::default().spring_half_life, 0.0..=60.0))]
    suspension_half_life: Number,
    /// Which wheels are road wheels, counted from 0 as for [member wheel_radii]. If empty, the lowest are.
    #[export]
    suspension_wheels: PackedInt32Array,

    /// The tread, whose UVs run evenly round it. If empty, only the wheels move.
    #[export_group(name = "Scroll", prefix = "scroll_")]
    #[export(node_path = ("MeshInstance3D"))]
    scroll_mesh: NodePath,
    /// The surface of [member scroll_mesh] that scrolls. It gets its own copy of its material, unless [member scroll_parameter] is an instance uniform.
    #[export(range = (0.0, 16.0, 1.0, or_greater))]
    scroll_surface: i64,
    /// The way in which the UVs grow toward the front, where the tread lies on the ground. See the [code]SCROLL_AXIS_*[/code] constants.
    #[export]
    #[var(set)]
    scroll_axis: ScrollAxis,
    /// The length of tread over which the texture repeats once. At 0 it is measured from the mesh, with a standard material's [member BaseMaterial3D.uv1_scale].
    #[export(range = (0.0, 5.0, 0.001, or_greater, suffix = "m"))]
    scroll_length: f32,
    /// For a [ShaderMaterial], the [code]float[/code], [code]vec2[/code] or [code]vec3[/code] uniform that the shader adds to its UVs. It goes from 0 to 1 with each repeat.
    #[export]
    #[init(val = "uv_offset".into())]
    scroll_parameter: StringName,
    /// Bones that the tread's ground run is skinned to. One at a road wheel rises and drops with it, and one between two also bends over bumps. They do not turn.
    #[export]
    scroll_bones: PackedStringArray,

    /// One link as it lies on the ground: along Z, with +Y toward the wheels, and its origin midway between its pins.
    #[export_group(name = "Links", prefix = "link_")]
    #[export]
    link_mesh: Option<Gd<Mesh>>,
    /// The distance from pin to pin. At 0 it is the mesh's length. Links are stretched a little, so that a whole number fit; there may be 512.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    link_length: f32,
    /// One bone for each link, in any order, on the link's middle or on one of its pins. There may be 512.
    #[export]
    link_bones: PackedStringArray,
    /// If [code]true[/code], [member link_bones] run round the loop that they were modelled in, and not round a belt that is fitted to the wheels. Without wheels they always do.
    #[export]
    link_keep_loop: bool,
    /// How far the longest span of the top run hangs. It tightens as the road wheels drop.
    #[export(range = (0.0, 0.5, 0.001, or_greater, suffix = "m"))]
    #[init(val = 0.04)]
    link_sag: f32,

    gear: RunningGear,
    rig: Option<TrackRig>,
    fit_state: FitState,
    ground: Option<GroundBody>,
    idle: IdleState,
    timing: PoseTiming,
    /// How far the tread had run at the last mark.
    run_at_last_mark: f64,
    link_instance: Option<Gd<MultiMeshInstance3D>>,
    probe: Option<Probe>,
    reporter: Reporter,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TrackAnimator3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::INTERNAL_PHYSICS_PROCESS => self.tick(),
            Node3DNotification::INTERNAL_PROCESS => self.draw(),
            Node3DNotification::ENTER_TREE => {
                let mut base = self.base_mut();
                base.set_physics_process_internal(!is_editor());
                base.set_process_internal(true);
            }
            Node3DNotification::EXIT_TREE => {
                self.rig = None;
                self.probe = None;
                self.ground = None;
                self.reset();
            }
            Node3DNotification::RESET_PHYSICS_INTERPOLATION => self.reset(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if self.skeleton.is_empty() {
            hide(property, &["wheel_bones", "scroll_bones"]);
        }
        let unused: &[&str] = match self.tread_mode {
            TreadMode::Scroll => {
                &["link_mesh", "link_length", "link_bones", "link_keep_loop", "link_sag"]
            }
            TreadMode::Links => &["link_bones", "link_keep_loop"],
            TreadMode::Bones => &["link_mesh", "link_length"],
        };
        hide(property, unused);
        if self.tread_mode != TreadMode::Scroll {
            hide(property, &["scroll_mesh", "scroll_surface", "scroll_axis", "scroll_length"]);
            hide(property, &["scroll_parameter", "scroll_bones"]);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        if !self.base().is_inside_tree() {
            return PackedStringArray::new();
        }
        let (rig, _, mut problems) = TrackRig::find(&self.setup());
        if problems.is_empty() && rig.is_empty() {
            problems.push("it has nothing to move. Set `wheel_nodes` or `scroll_mesh`.".into());
        }
        report::warnings(problems)
    }
}

#[godot_api]
impl TrackAnimator3D {
    /// Scrolls the UVs of [member scroll_mesh].
    #[constant]
    const TREAD_MODE_SCROLL: i64 = TreadMode::Scroll as i64;
    /// Runs copies of [member link_mesh] round the wheels. Hide the model's own tread.
    #[constant]
    const TREAD_MODE_LINKS: i64 = TreadMode::Links as i64;
    /// Runs [member link_bones] round the wheels.
    #[constant]
    pub const TREAD_MODE_BONES: i64 = TreadMode::Bones as i64;

    /// The axis is measured from the mesh.
    #[constant]
    const SCROLL_AXIS_AUTO: i64 = ScrollAxis::Auto as i64;
    /// U grows toward the front.
    #[constant]
    const SCROLL_AXIS_PLUS_U: i64 = ScrollAxis::PlusU as i64;
    /// U grows toward the back.
    #[constant]
    const SCROLL_AXIS_MINUS_U: i64 = ScrollAxis::MinusU as i64;
    /// V grows toward the front.
    #[constant]
    const SCROLL_AXIS_PLUS_V: i64 = ScrollAxis::PlusV as i64;
    /// V grows toward the back.
    #[constant]
    const SCROLL_AXIS_MINUS_V: i64 = ScrollAxis::MinusV as i64;

    /// Emitted each time that the tread has run [member mark_spacing] on the ground, or spun there. [param place] is global, on the ground under the track's middle, with -Z along it. Put a decal or a puff of dust there.
    #[signal]
    fn tread_marked(place: Transform3D, collider: Option<Gd<Node3D>>);

    /// Returns how many metres this side has gone forward over the ground, less those in reverse.
    #[func]
    fn get_travel(&self) -> f64 {
        self.gear.travel()
    }

    /// Returns the node that draws the links in [constant TREAD_MODE_LINKS], for setting its layers, shadows or material. It is [code]null[/code] until they have been drawn. Do not free it.
    #[func]
    fn get_link_instance(&self) -> Option<Gd<MultiMeshInstance3D>> {
        self.link_instance.as_ref().filter(|instance| instance.is_instance_valid()).cloned()
    }

    /// Makes this frame's move turn nothing. Call it after a teleport shorter than [member teleport_distance].
    #[func]
    pub(super) fn reset(&mut self) {
        self.gear.skip_step();
        self.idle = IdleState::default();
    }

    /// Measures the wheels and the tread again. Call it after changing their meshes; a change of settings is noticed without it.
    #[func]
    fn refit(&mut self) {
        WHEELS.clear();
        self.rig = None;
    }

    /// Sets [member scroll_axis].
    #[func]
    fn set_scroll_axis(&mut self, scroll_axis: i64) {
        self.scroll_axis =
            chosen(&self.base(), "scroll_axis", scroll_axis).unwrap_or(self.scroll_axis);
    }

    /// Sets [member skeleton].
    #[func]
    fn set_skeleton(&mut self, skeleton: NodePath) {
        self.skeleton = skeleton;
        self.base_mut().notify_property_list_changed();
    }

    /// Sets [member tread_mode].
    #[func]
    fn set_tread_mode(&mut self, mode: i64) {
        let Some(mode): Option<TreadMode> = chosen(&self.base(), "tread_mode", mode) else {
            return;
        };
        self.tread_mode = mode;
        self.base_mut().notify_property_list_changed();
    }
}

impl TrackAnimator3D {
    fn setup(&self) -> TrackSetup<'_> {
        TrackSetup {
            space: self.base().clone(),
            skeleton: &self.skeleton,
            tread_mode: self.tread_mode,
            tread_thickness: self.tread_thickness,
            wheel_nodes: &self.wheel_nodes,
            wheel_bones: &self.wheel_bones,
            wheel_radii: &self.wheel_radii,
            wheel_axle: self.wheel_axle,
            suspension_wheels: &self.suspension_wheels,
            scroll_mesh: &self.scroll_mesh,
            scroll_surface: self.scroll_surface,
            scroll_axis: self.scroll_axis,
            scroll_length: self.scroll_length,
            scroll_parameter: &self.scroll_parameter,
            scroll_bones: &self.scroll_bones,
            link_mesh: self.link_mesh.as_ref(),
            link_length: self.link_length,
            link_bones: &self.link_bones,
            link_keep_loop: self.link_keep_loop,
            link_sag: self.link_sag,
        }
    }
}
