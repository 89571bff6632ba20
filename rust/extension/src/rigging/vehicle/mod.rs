//! Builds a tracked vehicle round a model.

mod cutting;
mod scan;

use super::edit::Edit;
use super::settings::Settings;
use super::walker::node;
use crate::bridge::convert::{Placement, ToEngine, ToGlam, affine_of, invert};
use crate::bridge::node_ref::parent_of;
use crate::vehicles::{Joint, TrackAnimator3D, TrackedVehicle3D, TurretAim3D};
use cutting::Cutter;
use glam::{Affine3A, Vec3};
use godot::classes::{
    BoneAttachment3D, CollisionShape3D, ConvexPolygonShape3D, CylinderShape3D, Marker3D,
    RemoteTransform3D, Shape3D, Skeleton3D,
};
use godot::prelude::*;
use scan::{Scan, name_of};
use skitter_motion::base::math::facing;
use skitter_motion::tracks::survey::{Side, Survey, Tread};
use skitter_motion::tracks::{GearSettings, VehicleSettings};

/// In kg/m³, of the box round the hull.
const DENSITY: f32 = 900.0;
/// The shortest and the longest track, in metres.
const LENGTHS: std::ops::RangeInclusive<f32> = 0.02..=500.0;
/// The share of its height that a hull can climb, and of its usual travel that it has over a tread that does not bend.
const STEP: f32 = 0.28;
const STIFF: f32 = 0.5;
const NO_TRACKS: &str = "it does not stand on two tracks: two long strips, with a gap between them, that are lower than all else. Remove any ground or stand from the model, or set the nodes up by hand.";

pub struct Rigged {
    pub edit: Edit,
    pub root: Gd<Node3D>,
    /// What was not found, with the fix.
    pub problem: Option<String>,
    /// How its left tread runs, and the number of wheels that turn.
    pub tread: &'static str,
    pub wheels: usize,
}

struct Builder<'a> {
    model: &'a Gd<Node3D>,
    scan: &'a Scan,
    survey: &'a Survey,
    cutter: Cutter<'a>,
    edit: Edit,
    root: Gd<Node>,
    owner: Gd<Node>,
    /// Against the vehicle that the defaults are for.
    size: f32,
}

pub fn rig(model: &Gd<Node3D>) -> Result<Rigged, String> {
    if model.is_class("TrackedVehicle3D") || parent_of::<TrackedVehicle3D>(model).is_some() {
        return Err("it is in a TrackedVehicle3D already. Take it out of that first.".into());
    }
    Placement::of(model.get_transform()).ok_or(crate::bridge::report::BAD_TRANSFORM)?;
    let axes = Affine3A { translation: Default::default(), ..model.get_transform().glam() };
    let mut scan = Scan::of(model, axes)?;
    let survey = Survey::of(&mut scan.facets, &mut scan.parts).ok_or(NO_TRACKS)?;
    if !LENGTHS.contains(&survey.track_length) {
        return Err(format!(
            "its tracks are {} m long. Scale it so that they are from 0.02 to 500 m.",
            survey.track_length
        ));
    }
    let into_vehicle = affine_of(&survey.stance.inverse()) * axes;
    let size = survey.track_length / VehicleSettings::default().track_length;
    let mut root = node::<TrackedVehicle3D>(settings(&survey, size)).cast::<Node3D>();
    if model.get_name().is_empty() {
        model.clone().set_name("Model");
    }
    root.set_name(&format!("{}Vehicle", model.get_name()));
    root.set_position(model.get_position());
    let (carrier, moved) = (root.clone().upcast::<Node>(), model.clone().upcast::<Node>());
    let owner = model.get_owner().unwrap_or_else(|| carrier.clone());
    let cutter = Cutter::new(&scan, model, into_vehicle);
    let mut builder = Builder {
        model,
        scan: &scan,
        survey: &survey,
        cutter,
        edit: Edit::default(),
        root: carrier.clone(),
        owner,
        size,
    };
    builder.add(moved.clone(), &model.get_name().to_string());
    builder.edit.set(&moved, "transform", into_vehicle.engine().to_variant());
    builder.add_shapes();
    builder.add_track(&survey.sides[0], "Left");
    builder.add_track(&survey.sides[1], "Right");
    builder.add_turret();
    let Builder { mut edit, cutter, owner, .. } = builder;
    cutter.finish(&mut edit, &owner);
    model.get_parent().iter().for_each(|parent| {
        edit.place(&carrier, parent, model.get_index(), model.get_owner().as_ref())
    });
    let problem = (!survey.doubts.is_empty()).then(|| {
        format!(
            "{}. Separate those parts in a modelling tool, or set them up by hand.",
            survey.doubts.join("; ")
        )
    });
    let tread = match survey.sides[0].tread {
        Tread::Missing | Tread::Rigid => "none",
        Tread::Bones(_) => "bones",
        Tread::Scrolling { .. } => "scroll",
        Tread::Loose { .. } => "skinned",
    };
    Ok(Rigged {
        edit,
        root,
        problem,
        tread,
        wheels: survey.sides.iter().map(|it| it.wheels.len() + it.merged_wheels.len()).sum(),
    })
}

/// Times go with the root of size, as they do under gravity.
fn settings(survey: &Survey, size: f32) -> Settings {
    let (usual, pace, [low, high]) = (VehicleSettings::default(), size.sqrt(), survey.hull);
    let side = &survey.sides[0];
    let is_sprung = side.wheels.len() + side.merged_wheels.len() > 1 && bends(side);
    let numbers = [
        ("mass", DENSITY * (high - low).element_product()),
        ("track_gauge", survey.gauge),
        ("track_length", survey.track_length),
        ("max_speed", usual.drive.max_speed * pace),
        ("max_reverse_speed", usual.drive.max_reverse_speed * pace),
        ("max_turn_rate", usual.drive.max_turn_rate / pace),
        ("turn_acceleration", usual.drive.turn_acceleration / size),
        (
            "suspension_travel",
            (usual.suspension_travel * size * if is_sprung { 1.0 } else { STIFF }).max(1e-3),
        ),
        ("max_step_height", step_height(survey)),
        ("safe_margin", 0.001 * size.clamp(0.1, 10.0)),
    ];
    numbers.into_iter().map(|(name, value)| (name, value.to_variant())).collect()
}

fn step_height(survey: &Survey) -> f32 {
    let usual = VehicleSettings::default();
    (usual.max_step_height * survey.track_length / usual.track_length).min(STEP * survey.hull[1].y)
}

/// Whether the tread can follow its road wheels.
fn bends(side: &Side) -> bool {
    !matches!(&side.tread, Tread::Rigid)
        && !matches!(&side.tread, Tread::Scrolling { bones, .. } if bones.is_empty())
}

impl Builder<'_> {
    fn add(&mut self, mut node: Gd<Node>, name: &str) -> NodePath {
        node.set_name(name);
        self.edit.place(&node, &self.root, -1, Some(&self.owner));
        NodePath::from(&format!("../{name}"))
    }

    /// From a child of the vehicle to a node of the model.
    fn path_to(&self, node: &Gd<Node3D>) -> NodePath {
        NodePath::from(&format!("../{}/{}", self.model.get_name(), self.model.get_path_to(node)))
    }

    fn add_shapes(&mut self) {
        let ([low, high], bottom) = (self.survey.hull, 1.15 * step_height(self.survey));
        let (belly, chin) =
            (0.5 * self.survey.track_length + bottom, bottom.midpoint(high.y).min(2.0 * bottom));
        let outline = [
            (bottom, low.z.max(-belly)),
            (bottom, high.z.min(belly)),
            (chin, low.z),
            (chin, high.z),
            (high.y, low.z),
            (high.y, high.z),
        ];
        let mut hull = ConvexPolygonShape3D::new_gd();
        hull.set_points(
            &outline
                .iter()
                .flat_map(|&(y, z)| [low.x, high.x].map(|x| Vector3::new(x, y, z)))
                .collect(),
        );
        let shape = |shape: Gd<Shape3D>, at: Vec3| {
            node::<CollisionShape3D>(vec![
                ("shape", shape.to_variant()),
                ("position", at.engine().to_variant()),
            ])
        };
        self.add(shape(hull.upcast(), Vec3::ZERO), "HullShape");
        if self.survey.armament.turret.is_some() {
            let ([low, high], mut turret) =
                (self.survey.armament.bounds, CylinderShape3D::new_gd());
            turret.set_radius(0.5 * (high.x - low.x));
            turret.set_height(high.y - low.y);
            self.add(shape(turret.upcast(), low.midpoint(high)), "TurretShape");
        }
    }

    fn add_track(&mut self, side: &Side, name: &str) {
        let (usual, scan) = (GearSettings::default(), self.scan);
        let names = |parts: &[usize]| {
            parts
                .iter()
                .map(|&it| name_of(&scan.joints[it]))
                .collect::<PackedStringArray>()
                .to_variant()
        };
        let skeleton_of = |&part: &usize| {
            if let Joint::Bone(skeleton, _) = &scan.joints[part] {
                Some(skeleton.clone())
            } else {
                None
            }
        };
        let mut settings = vec![
            ("position", Vector3::new(side.x, 0.0, 0.0).to_variant()),
            ("teleport_distance", (usual.teleport_distance * self.size).max(0.5).to_variant()),
            (
                "suspension_travel",
                (if bends(side) { 0.75 * usual.suspension_travel * self.size } else { 0.0 })
                    .to_variant(),
            ),
        ];
        let (mut skeleton, links): (Option<Gd<Skeleton3D>>, _) =
            (side.wheels.iter().find_map(skeleton_of), TrackAnimator3D::TREAD_MODE_BONES);
        let linked = |bones: Variant| {
            [
                ("tread_mode", links.to_variant()),
                ("link_keep_loop", true.to_variant()),
                ("link_bones", bones),
            ]
        };
        match &side.tread {
            Tread::Missing | Tread::Rigid => {}
            Tread::Bones(bones) => {
                skeleton = bones.iter().find_map(skeleton_of);
                settings.extend(linked(names(bones)));
            }
            Tread::Scrolling { surface, bones } => {
                let (instance, surface) = &scan.surfaces[*surface];
                settings.extend([
                    ("scroll_mesh", self.path_to(&instance.clone().upcast()).to_variant()),
                    ("scroll_surface", surface.to_variant()),
                ]);
                if side.wheels.len() + side.merged_wheels.len() > 0 {
                    skeleton = bones.iter().find_map(skeleton_of).or(skeleton);
                    settings.push(("scroll_bones", names(bones)));
                }
            }
            Tread::Loose { facets, line } => {
                let tread = self.cutter.tread(facets, line, side.x);
                skeleton = None;
                settings.push((
                    "skeleton",
                    self.add(tread.upcast(), &format!("Tread{name}")).to_variant(),
                ));
                settings.extend(linked(PackedStringArray::from(["Link*".into()]).to_variant()));
            }
        }
        settings.extend(
            skeleton
                .as_ref()
                .map(|it| ("skeleton", self.path_to(&it.clone().upcast()).to_variant())),
        );
        let (mut nodes, mut bones, mut merged) =
            (Array::<NodePath>::new(), Vec::new(), side.merged_wheels.clone());
        for &part in &side.wheels {
            match &scan.joints[part] {
                Joint::Node(node) => nodes.push(&self.path_to(node)),
                Joint::Bone(own, _) if Some(own) == skeleton.as_ref() => bones.push(part),
                // A track has only one skeleton.
                Joint::Bone(..) => merged.push((
                    scan.parts[part].rest.translation.into(),
                    (0..scan.facets.len()).filter(|&it| scan.facets[it].part == part).collect(),
                )),
            }
        }
        for (number, (centre, facets)) in (1..).zip(merged) {
            let wheel = self.cutter.wheel(&facets, centre);
            nodes.push(&self.add(wheel.upcast(), &format!("Wheel{name}{number}")));
        }
        settings.extend([("wheel_nodes", nodes.to_variant()), ("wheel_bones", names(&bones))]);
        self.add(node::<TrackAnimator3D>(settings), &format!("Track{name}"));
    }

    fn add_turret(&mut self) {
        let (armament, scan) = (&self.survey.armament, self.scan);
        let Some(turret) = armament.turret else { return };
        let gun =
            armament.gun.filter(|gun| scan.parts[gun.0].is_bone == scan.parts[turret.0].is_bone);
        let mut settings = Settings::new();
        for (properties, found) in [
            (["turret", "turret_bone", "turret_offset"], Some(turret)),
            (["gun", "gun_bone", "gun_offset"], gun),
        ] {
            let Some((part, axis)) = found else { continue };
            settings.push((
                properties[2],
                (axis - Vec3::from(scan.parts[part].rest.translation)).engine().to_variant(),
            ));
            match &scan.joints[part] {
                Joint::Node(node) => {
                    settings.push((properties[0], self.path_to(node).to_variant()))
                }
                Joint::Bone(skeleton, _) => settings.extend([
                    ("skeleton", self.path_to(&skeleton.clone().upcast()).to_variant()),
                    (properties[1], name_of(&scan.joints[part]).to_variant()),
                ]),
            }
        }
        if let Some((tip, bore)) = armament.muzzle {
            let place = Affine3A::from_rotation_translation(
                facing(bore, Vec3::Y.reject_from(bore).normalize_or(Vec3::Z)),
                tip,
            );
            let path = self.attach(
                node::<Marker3D>(Vec::new()),
                "AimMuzzle",
                gun.unwrap_or(turret).0,
                place,
            );
            settings.push(("muzzle", path.to_variant()));
        }
        for &(part, carrier) in &armament.fittings {
            let is_carried = armament
                .fittings
                .iter()
                .map(|it| it.0)
                .chain([carrier])
                .chain(gun.map(|it| it.0))
                .any(|it| scan.joints[part].is_under(&scan.joints[it]));
            if let (Joint::Node(fitting), Joint::Node(above), false) = (
                &scan.joints[part],
                &scan.joints[carrier],
                is_carried || scan.joints[carrier].is_under(&scan.joints[part]),
            ) {
                let link = node::<RemoteTransform3D>(vec![(
                    "remote_path",
                    NodePath::from(&format!("../{}", above.get_path_to(fitting))).to_variant(),
                )]);
                self.attach(
                    link,
                    &format!("Carries{}", fitting.get_name()),
                    carrier,
                    scan.parts[part].rest,
                );
            }
        }
        self.add(node::<TurretAim3D>(settings), "TurretAim3D");
    }

    /// Has `child` move with a part, from `place` in the vehicle's space. Returns the path to it.
    fn attach(
        &mut self,
        mut child: Gd<Node>,
        name: &str,
        part: usize,
        place: Affine3A,
    ) -> NodePath {
        child.set(
            "transform",
            &(invert(&self.scan.parts[part].rest).unwrap_or_default() * place)
                .engine()
                .to_variant(),
        );
        child.set_name(name);
        let (parent, added, path) = match &self.scan.joints[part] {
            Joint::Node(node) => (node.clone(), child, name.to_owned()),
            Joint::Bone(skeleton, bone) => {
                let mut attachment = node::<BoneAttachment3D>(vec![(
                    "bone_name",
                    skeleton.get_bone_name(*bone).to_variant(),
                )]);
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
