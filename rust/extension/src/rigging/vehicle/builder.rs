//! Makes the nodes of a vehicle: its collision shapes, its tracks and its turret.
//!
//! A `part` here is an index into the scan's parts.

use super::cutting::MeshCutter;
use super::scan::{ModelScan, name_of};
use super::sizing;
use crate::bridge::convert::{ToEngine, invert};
use crate::rigging::edit::Edit;
use crate::rigging::settings::Settings;
use crate::rigging::walker::node;
use crate::vehicles::{NodeOrBone, TrackAnimator3D, TurretAim3D};
use glam::{Affine3A, Vec3};
use godot::classes::{
    BoneAttachment3D, CollisionShape3D, ConvexPolygonShape3D, CylinderShape3D, Marker3D,
    RemoteTransform3D, Shape3D, Skeleton3D,
};
use godot::prelude::*;
use skitter_motion::base::math::facing;
use skitter_motion::tracks::analyse::{TrackSide, TreadKind, VehicleAnalysis};

/// The edit that puts `model` and all the new nodes under `root`. `into_vehicle` is the model's
/// transform there.
pub(super) fn build(
    model: &Gd<Node3D>,
    scan: &ModelScan,
    analysis: &VehicleAnalysis,
    into_vehicle: Affine3A,
    root: &Gd<Node>,
) -> Edit {
    let mut builder = VehicleBuilder {
        model,
        scan,
        analysis,
        cutter: MeshCutter::new(scan, model, into_vehicle),
        edit: Edit::default(),
        root: root.clone(),
        owner: model.get_owner().unwrap_or_else(|| root.clone()),
    };
    let model_node = model.clone().upcast::<Node>();
    builder.add(model_node.clone(), &model.get_name().to_string());
    builder.edit.set(&model_node, "transform", into_vehicle.engine().to_variant());
    builder.add_shapes();
    let [left, right] = &analysis.sides;
    builder.add_track(left, "Left");
    builder.add_track(right, "Right");
    builder.add_turret();
    builder.cutter.finish(&mut builder.edit, &builder.owner);
    builder.edit
}

struct VehicleBuilder<'a> {
    model: &'a Gd<Node3D>,
    scan: &'a ModelScan,
    analysis: &'a VehicleAnalysis,
    cutter: MeshCutter<'a>,
    edit: Edit,
    root: Gd<Node>,
    owner: Gd<Node>,
}

/// The names of the properties of a `TurretAim3D` that describe one of its two parts.
struct PivotProperties {
    node: &'static str,
    bone: &'static str,
    offset: &'static str,
}

const TURRET: PivotProperties =
    PivotProperties { node: "turret", bone: "turret_bone", offset: "turret_offset" };
const GUN: PivotProperties =
    PivotProperties { node: "gun", bone: "gun_bone", offset: "gun_offset" };

impl VehicleBuilder<'_> {
    /// Adds a child to the vehicle, and returns the path to it from its siblings.
    fn add(&mut self, mut node: Gd<Node>, name: &str) -> NodePath {
        node.set_name(name);
        self.edit.place(&node, &self.root, -1, Some(&self.owner));
        NodePath::from(&format!("../{name}"))
    }

    /// The path from a child of the vehicle to a node of the model.
    fn path_to(&self, node: &Gd<Node3D>) -> NodePath {
        NodePath::from(&format!("../{}/{}", self.model.get_name(), self.model.get_path_to(node)))
    }

    fn names_of(&self, parts: &[usize]) -> PackedStringArray {
        parts.iter().map(|&part| name_of(&self.scan.handles[part])).collect()
    }

    /// The skeleton of the first of these parts that is a bone.
    fn first_skeleton(&self, parts: &[usize]) -> Option<Gd<Skeleton3D>> {
        parts.iter().find_map(|&part| match &self.scan.handles[part] {
            NodeOrBone::Bone(skeleton, _) => Some(skeleton.clone()),
            NodeOrBone::Node(_) => None,
        })
    }

    fn add_shapes(&mut self) {
        let mut hull = ConvexPolygonShape3D::new_gd();
        hull.set_points(&sizing::hull_points(self.analysis));
        self.add_shape(hull.upcast(), Vec3::ZERO, "HullShape");
        if self.analysis.armament.turret.is_some() {
            let [low, high] = self.analysis.armament.bounds;
            let mut turret = CylinderShape3D::new_gd();
            turret.set_radius(0.5 * (high.x - low.x));
            turret.set_height(high.y - low.y);
            self.add_shape(turret.upcast(), low.midpoint(high), "TurretShape");
        }
    }

    fn add_shape(&mut self, shape: Gd<Shape3D>, position: Vec3, name: &str) {
        let settings =
            vec![("shape", shape.to_variant()), ("position", position.engine().to_variant())];
        self.add(node::<CollisionShape3D>(settings), name);
    }

    /// `name` ends the names of the side's nodes.
    fn add_track(&mut self, side: &TrackSide, name: &str) {
        let mut settings = sizing::track_settings(self.analysis, side);
        let skeleton = self.add_tread(side, name, &mut settings);
        if let Some(skeleton) = &skeleton {
            settings.push(("skeleton", self.path_to(&skeleton.clone().upcast()).to_variant()));
        }
        self.add_wheels(side, name, skeleton.as_ref(), &mut settings);
        self.add(node::<TrackAnimator3D>(settings), &format!("Track{name}"));
    }

    /// Returns the skeleton of the model that the track is to use, if any.
    fn add_tread(
        &mut self,
        side: &TrackSide,
        name: &str,
        settings: &mut Settings,
    ) -> Option<Gd<Skeleton3D>> {
        let wheel_skeleton = self.first_skeleton(&side.wheels);
        match &side.tread {
            TreadKind::Missing | TreadKind::Rigid => wheel_skeleton,
            TreadKind::Bones(bones) => {
                settings.extend(link_settings(self.names_of(bones)));
                self.first_skeleton(bones)
            }
            TreadKind::Scrolling { surface, bones } => {
                let surface = &self.scan.surfaces[*surface];
                let mesh_path = self.path_to(&surface.instance.clone().upcast());
                settings.push(("scroll_mesh", mesh_path.to_variant()));
                settings.push(("scroll_surface", surface.index.to_variant()));
                if sizing::wheel_count(side) == 0 {
                    return wheel_skeleton;
                }
                settings.push(("scroll_bones", self.names_of(bones).to_variant()));
                self.first_skeleton(bones).or(wheel_skeleton)
            }
            TreadKind::Loose { facets, line } => {
                let tread = self.cutter.tread(facets, line, side.x);
                let path = self.add(tread.upcast(), &format!("Tread{name}"));
                settings.push(("skeleton", path.to_variant()));
                settings.extend(link_settings(PackedStringArray::from(["Link*".into()])));
                None
            }
        }
    }

    /// Lists the wheels that the track can turn as they are, and cuts the others out as new nodes.
    fn add_wheels(
        &mut self,
        side: &TrackSide,
        name: &str,
        skeleton: Option<&Gd<Skeleton3D>>,
        settings: &mut Settings,
    ) {
        let scan = self.scan;
        let mut nodes = Array::<NodePath>::new();
        let mut bones = Vec::new();
        let mut to_cut = side.merged_wheels.clone();
        for &part in &side.wheels {
            match &scan.handles[part] {
                NodeOrBone::Node(node) => nodes.push(&self.path_to(node)),
                NodeOrBone::Bone(own, _) if Some(own) == skeleton => bones.push(part),
                // A track has only one skeleton.
                NodeOrBone::Bone(..) => {
                    let centre = scan.parts[part].rest.translation.into();
                    let facets =
                        (0..scan.facets.len()).filter(|&facet| scan.facets[facet].part == part);
                    to_cut.push((centre, facets.collect()));
                }
            }
        }
        for (number, (centre, facets)) in (1..).zip(to_cut) {
            let wheel = self.cutter.wheel(&facets, centre);
            nodes.push(&self.add(wheel.upcast(), &format!("Wheel{name}{number}")));
        }
        settings.push(("wheel_nodes", nodes.to_variant()));
        settings.push(("wheel_bones", self.names_of(&bones).to_variant()));
    }

    fn add_turret(&mut self) {
        let armament = &self.analysis.armament;
        let parts = &self.scan.parts;
        let Some((turret, turret_axis)) = armament.turret else { return };
        let mut settings = self.pivot_settings(&TURRET, turret, turret_axis);
        let mut gun = None;
        // The two must both be nodes, or both be bones.
        if let Some((part, axis)) = armament.gun
            && parts[part].is_bone == parts[turret].is_bone
        {
            settings.extend(self.pivot_settings(&GUN, part, axis));
            gun = Some(part);
        }
        if let Some((tip, bore)) = armament.muzzle {
            let up = Vec3::Y.reject_from(bore).normalize_or(Vec3::Z);
            let transform = Affine3A::from_rotation_translation(facing(bore, up), tip);
            let marker = node::<Marker3D>(Vec::new());
            let path = self.attach(marker, "AimMuzzle", gun.unwrap_or(turret), transform);
            settings.push(("muzzle", path.to_variant()));
        }
        for &(fitting, carrier) in &armament.fittings {
            self.carry_fitting(fitting, carrier, gun);
        }
        self.add(node::<TurretAim3D>(settings), "TurretAim3D");
    }

    /// The settings for a part that rotates about an axis through `pivot`.
    fn pivot_settings(&self, properties: &PivotProperties, part: usize, pivot: Vec3) -> Settings {
        let offset = pivot - Vec3::from(self.scan.parts[part].rest.translation);
        let mut settings = vec![(properties.offset, offset.engine().to_variant())];
        let handle = &self.scan.handles[part];
        match handle {
            NodeOrBone::Node(node) => {
                settings.push((properties.node, self.path_to(node).to_variant()))
            }
            NodeOrBone::Bone(skeleton, _) => {
                settings.push(("skeleton", self.path_to(&skeleton.clone().upcast()).to_variant()));
                settings.push((properties.bone, name_of(handle).to_variant()));
            }
        }
        settings
    }

    /// Has a fitting, such as a hatch, follow the part that it sits on, if the tree does not see to
    /// that.
    fn carry_fitting(&mut self, fitting: usize, carrier: usize, gun: Option<usize>) {
        let scan = self.scan;
        let NodeOrBone::Node(fitting_node) = &scan.handles[fitting] else { return };
        let NodeOrBone::Node(carrier_node) = &scan.handles[carrier] else { return };
        let fittings = self.analysis.armament.fittings.iter().map(|&(part, _)| part);
        let mut moving = fittings.chain([carrier]).chain(gun);
        let is_carried = moving.any(|part| scan.handles[fitting].is_under(&scan.handles[part]));
        if is_carried || scan.handles[carrier].is_under(&scan.handles[fitting]) {
            return;
        }
        let path = NodePath::from(&format!("../{}", carrier_node.get_path_to(fitting_node)));
        let remote = node::<RemoteTransform3D>(vec![("remote_path", path.to_variant())]);
        let name = format!("Carries{}", fitting_node.get_name());
        self.attach(remote, &name, carrier, scan.parts[fitting].rest);
    }

    /// Has `child` move with a part, from `transform` in the vehicle's space. Returns the path to it.
    fn attach(
        &mut self,
        mut child: Gd<Node>,
        name: &str,
        part: usize,
        transform: Affine3A,
    ) -> NodePath {
        let local = invert(&self.scan.parts[part].rest).unwrap_or_default() * transform;
        child.set("transform", &local.engine().to_variant());
        child.set_name(name);
        let (parent, added, path) = match &self.scan.handles[part] {
            NodeOrBone::Node(node) => (node.clone(), child, name.to_owned()),
            NodeOrBone::Bone(skeleton, bone) => {
                let settings = vec![("bone_name", skeleton.get_bone_name(*bone).to_variant())];
                let mut attachment = node::<BoneAttachment3D>(settings);
                attachment.set_name(&format!("{name}Attachment"));
                attachment.add_child(&child);
                (skeleton.clone().upcast(), attachment, format!("{name}Attachment/{name}"))
            }
        };
        self.edit.place(&added, &parent.clone().upcast(), -1, Some(&self.owner));
        self.edit.open(&parent.clone().upcast(), &self.owner);
        NodePath::from(&format!("{}/{path}", self.path_to(&parent)))
    }
}

/// The settings for a tread whose links are these bones.
fn link_settings(bones: PackedStringArray) -> Settings {
    vec![
        ("tread_mode", TrackAnimator3D::TREAD_MODE_BONES.to_variant()),
        ("link_keep_loop", true.to_variant()),
        ("link_bones", bones.to_variant()),
    ]
}
