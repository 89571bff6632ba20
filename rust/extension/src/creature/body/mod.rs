//! The modifier that poses all of a body but its legs.

mod bones;

use super::LegGaitController;
use super::cell::Cell;
use super::leg_ik::SpiderLegIK3D;
use crate::bridge::bones::{Fade, RestingBone, Space};
use crate::bridge::monitors::Stage;
use crate::bridge::node_ref::{children_of, parent_of};
use crate::bridge::number::{Number, number};
use crate::bridge::report::{self, Reporter, flush};
use crate::bridge::skeleton::{NO_SKELETON, SkeletonWatch, offer_bones};
use crate::bridge::ticking::{Moment, is_editor};
use glam::Affine3A;
use godot::classes::notify::Node3DNotification;
use godot::classes::{ISkeletonModifier3D, Skeleton3D, SkeletonModifier3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use skitter_motion::locomote::gait::natural::Style;
use skitter_motion::solve::body::{BodyRig, Hips, Part};

const NO_CONTROLLER: &str =
    "there is no gait for it to move with. Add a LegGaitController under the creature's root.";
const LISTS: [&str; 7] = [
    "spine_bones",
    "neck_bones",
    "tail_bones",
    "hand_bones",
    "wing_bones",
    "loose_bones",
    "loose_carriers",
];

/// Poses a walking creature's spine, neck, tail, arms and wings, in time with its [LegGaitController].
///
/// The spine bends into turns and flexes in a gallop, the head is kept steady, the tail follows through, a person's arms swing and wings fold. It poses these bones from their rest, so lower a part's influence to hand it to a clip. Put it after a [BodyAligner], and before the [SpiderLegIK3D] and any [LookAt]. It moves at most 255 bones.
#[derive(GodotClass)]
#[class(init, tool, base = SkeletonModifier3D)]
pub struct SkitterBody {
    /// A heavy body keeps its feet down longer, sinks and sways. At 1 it is as an animal of its size is.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = Number::new(Style::default().weight, 0.0..=3.0))]
    weight: Number,
    /// A lively body lifts its feet, and swings its arms and its tail.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = Number::new(Style::default().energy, 0.0..=3.0))]
    energy: Number,
    /// How far the hips are lowered. At 1 that is by three tenths of their height.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Number::new(Style::default().crouch, 0.0..=1.0))]
    crouch: Number,
    /// Scales the length of a natural gait's stride.
    #[export(range = (0.5, 1.5, 0.01))]
    #[init(val = Number::new(Style::default().stride, 0.25..=2.0))]
    stride: Number,
    /// How far a sprawling or a long body snakes from side to side. At 1 it is as a lizard or a snake does.
    #[export(range = (0.0, 1.5, 0.01))]
    #[init(val = Number::new(Style::default().sway, 0.0..=2.0))]
    sway: Number,
    /// How far the tail hangs below its rest pose. It streams out at speed.
    #[export(range = (-90.0, 90.0, 0.1, radians_as_degrees))]
    #[init(val = Number::new(Style::default().tail_droop, -2.0..=2.0))]
    tail_droop: Number,

    /// How much of the spine's pose is this node's. A clip has the rest.
    #[export_group(name = "Parts")]
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    spine_influence: Number,
    /// The same for the neck and the head.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    neck_influence: Number,
    /// The same for the tail.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    tail_influence: Number,
    /// The same for the arms.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    arm_influence: Number,
    /// The same for the wings.
    #[export(range = (0.0, 1.0, 0.001))]
    #[init(val = Number::new(1.0, 0.0..=1.0))]
    wing_influence: Number,
    /// The time in which a part goes all the way to a clip or back, once its influence is changed.
    #[export(range = (0.0, 2.0, 0.01, suffix = "s"))]
    #[init(val = Number::new(0.2, 0.0..=60.0))]
    fade_time: Number,

    /// From the pelvis to the chest, or all of a long body.
    #[export_group(name = "Bones")]
    #[export]
    #[var(set)]
    spine_bones: PackedStringArray,
    /// If [code]true[/code], the spine lies along the track of its front end, as a snake's or a centipede's does.
    #[export]
    #[var(set)]
    long_body: bool,
    /// From the base of the neck to the head.
    #[export]
    #[var(set)]
    neck_bones: PackedStringArray,
    /// The point of the head that is kept out of the ground, in the head bone's space.
    #[export]
    #[var(set)]
    chin_offset: Vector3,
    /// From the base of the tail or the abdomen to its last bone.
    #[export]
    #[var(set)]
    tail_bones: PackedStringArray,
    /// The end of the tail, in its last bone's space.
    #[export]
    #[var(set)]
    tail_offset: Vector3,
    /// The gap that the tail's bones keep from the ground, scaled with the creature.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Number::new(0.0, 0.0..=1e4))]
    tail_radius: Number,
    /// The bone at each wrist. The two joints above it are the arm.
    #[export]
    #[var(set)]
    hand_bones: PackedStringArray,
    /// Half the width of the hips, which hanging hands keep clear of, scaled with the creature.
    #[export(range = (0.0, 1.0, 0.001, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = Number::new(0.0, 0.0..=1e4))]
    hip_radius: Number,
    /// The first bone of each wing.
    #[export]
    #[var(set)]
    wing_bones: PackedStringArray,
    /// Bones whose skin belongs to a part of the body that they do not hang from.
    #[export]
    #[var(set)]
    loose_bones: PackedStringArray,
    /// For each of [member loose_bones], the bone that carries it along.
    #[export]
    #[var(set)]
    loose_carriers: PackedStringArray,

    link: Option<Link>,
    watch: Option<SkeletonWatch>,
    /// One for each [`Part`].
    fades: [Fade; 5],
    /// As it was last asked for.
    influence_seen: f32,
    reporter: Reporter,
    base: Base<SkeletonModifier3D>,
}

struct Link {
    cell: Cell,
    /// From the creature's space to the skeleton's.
    space: Space,
    /// In the order of the creature's changes.
    bones: Vec<(RestingBone, Part)>,
}

#[godot_api]
impl ISkeletonModifier3D for SkitterBody {
    fn process_modification_with_delta(&mut self, delta: f64) {
        let (_timer, is_waiting) = (Stage::Body.time(), self.link.is_none());
        if self.watch.as_mut().is_none_or(|watch| watch.take_change(is_waiting)) {
            self.watch = self.skeleton().map(SkeletonWatch::new);
            self.rewire();
        }
        if self.influence_seen < 1.0 || self.watch.as_ref().is_none_or(SkeletonWatch::is_audit) {
            self.influence_seen = self.base().get_influence();
        }
        let (style, weights) = (self.style(), self.weights(delta as f32));
        if let (Some(link), Some(SkeletonWatch { skeleton, .. })) = (&self.link, &mut self.watch) {
            let state = &mut *link.cell.lock();
            state.has_run[1] = true;
            if let Some(physique) = &mut state.build.physique {
                physique.style = Style { fast_gait: physique.style.fast_gait, ..style };
                physique.influence = weights[Part::Spine as usize]
                    * if self.influence_seen < 1.0 { self.influence_seen.max(0.0) } else { 1.0 };
            }
            let (shown, changes) = (&state.shown, &state.shown.current.bones);
            let blend = shown
                .blend(shown.frame.and_then(|_| Moment::of(skeleton)))
                .filter(|it| it.0.bones.len() == changes.len());
            let is_ready = shown.is_live && changes.len() == link.bones.len();
            for (index, (bone, part)) in link
                .bones
                .iter()
                .enumerate()
                .filter(|(_, it)| is_ready && weights[it.1 as usize] > 0.0)
            {
                let change = blend.map_or(changes[index], |(before, back)| {
                    changes[index].lerp(&before.bones[index], back)
                });
                bone.write(skeleton, &change, &link.space, weights[*part as usize]);
            }
        }
        if is_editor() { self.reporter.discard() } else { flush!(self) }
    }

    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::EXIT_TREE => {
                self.watch = None;
                self.link.take().into_iter().for_each(|link| link.cell.lock().is_stale = true);
            }
            Node3DNotification::POST_ENTER_TREE => self.rewire(),
            Node3DNotification::READY if !is_editor() => {
                let problems =
                    self.skeleton().map_or(vec![NO_SKELETON.into()], |it| self.misplacements(&it));
                problems.iter().for_each(|problem| self.reporter.problem(problem));
                flush!(self);
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        offer_bones(property, &LISTS, self.skeleton());
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let Some(skeleton) = self.skeleton() else { return PackedStringArray::new() };
        let unbound = self
            .find_rig(&skeleton, &Affine3A::IDENTITY, 1.0, &[])
            .err()
            .filter(|_| self.link.is_none());
        report::warnings(unbound.into_iter().chain(self.misplacements(&skeleton)))
    }
}

#[godot_api]
impl SkitterBody {
    /// Sets [member spine_bones].
    #[func]
    fn set_spine_bones(&mut self, names: PackedStringArray) {
        self.spine_bones = names;
        self.rewire();
    }

    /// Sets [member long_body].
    #[func]
    fn set_long_body(&mut self, is_long: bool) {
        self.long_body = is_long;
        self.rewire();
    }

    /// Sets [member neck_bones].
    #[func]
    fn set_neck_bones(&mut self, names: PackedStringArray) {
        self.neck_bones = names;
        self.rewire();
    }

    /// Sets [member chin_offset].
    #[func]
    fn set_chin_offset(&mut self, offset: Vector3) {
        self.chin_offset = offset;
        self.rewire();
    }

    /// Sets [member tail_bones].
    #[func]
    fn set_tail_bones(&mut self, names: PackedStringArray) {
        self.tail_bones = names;
        self.rewire();
    }

    /// Sets [member tail_offset].
    #[func]
    fn set_tail_offset(&mut self, offset: Vector3) {
        self.tail_offset = offset;
        self.rewire();
    }

    /// Sets [member tail_radius].
    #[func]
    fn set_tail_radius(&mut self, radius: f32) {
        self.tail_radius.given = radius;
        self.rewire();
    }

    /// Sets [member hand_bones].
    #[func]
    fn set_hand_bones(&mut self, names: PackedStringArray) {
        self.hand_bones = names;
        self.rewire();
    }

    /// Sets [member hip_radius].
    #[func]
    fn set_hip_radius(&mut self, radius: f32) {
        self.hip_radius.given = radius;
        self.rewire();
    }

    /// Sets [member wing_bones].
    #[func]
    fn set_wing_bones(&mut self, names: PackedStringArray) {
        self.wing_bones = names;
        self.rewire();
    }

    /// Sets [member loose_bones].
    #[func]
    fn set_loose_bones(&mut self, names: PackedStringArray) {
        self.loose_bones = names;
        self.rewire();
    }

    /// Sets [member loose_carriers].
    #[func]
    fn set_loose_carriers(&mut self, names: PackedStringArray) {
        self.loose_carriers = names;
        self.rewire();
    }
}

impl SkitterBody {
    /// Joins a creature, and returns its body or says why there is none. `spaces` take the
    /// skeleton's to the creature's, lifted, and the creature's back. `scale` is the creature's.
    pub(super) fn join(
        &mut self,
        cell: &Cell,
        spaces: (Affine3A, Affine3A),
        scale: f32,
        legs: &[(usize, glam::Vec3)],
    ) -> Option<(BodyRig, Style)> {
        (self.link, self.influence_seen) = (None, self.base().get_influence());
        let skeleton = self.skeleton()?;
        number!(self.tail_radius);
        number!(self.hip_radius);
        let rig = self
            .find_rig(&skeleton, &spaces.0, scale, legs)
            .inspect_err(|problem| self.reporter.problem(problem))
            .ok()?;
        let bones =
            rig.selection.bones().map(|bone| (RestingBone::of(&skeleton, bone), rig.part_of(bone)));
        self.link =
            Some(Link { cell: cell.clone(), space: Space::new(spaces.1), bones: bones.collect() });
        Some((rig, self.style()))
    }

    /// What is wrong with its bones, for a creature that is measured outside the tree.
    pub(super) fn problem(&self) -> Option<String> {
        self.find_rig(&*self.skeleton()?, &Affine3A::IDENTITY, 1.0, &[])
            .err()
            .filter(|_| self.link.is_none())
    }

    fn find_rig(
        &self,
        skeleton: &Skeleton3D,
        space: &Affine3A,
        scale: f32,
        legs: &[(usize, glam::Vec3)],
    ) -> Result<BodyRig, String> {
        let (rest, bones) = self.find_bones(skeleton, space, scale)?;
        let hips = Hips { legs: legs.to_vec(), is_long: self.long_body };
        BodyRig::new(&rest, &bones, &hips).map_err(|error| bones::explain(error, &rest))
    }

    #[inline]
    fn style(&mut self) -> Style {
        Style {
            weight: number!(self.weight),
            energy: number!(self.energy),
            crouch: number!(self.crouch),
            stride: number!(self.stride),
            sway: number!(self.sway),
            tail_droop: number!(self.tail_droop),
            ..Style::default()
        }
    }

    #[inline]
    fn weights(&mut self, delta: f32) -> [f32; 5] {
        let goals = [
            number!(self.spine_influence),
            number!(self.neck_influence),
            number!(self.tail_influence),
            number!(self.arm_influence),
            number!(self.wing_influence),
        ];
        let time = number!(self.fade_time);
        std::array::from_fn(|part| self.fades[part].toward(goals[part], time, delta))
    }

    /// Has the gait find this body again before its next tick.
    fn rewire(&mut self) {
        let link = self.link.take().map(|link| link.cell);
        let node = self.base().clone();
        let cell = link.or_else(|| LegGaitController::cell_serving(&node));
        cell.into_iter().for_each(|cell| cell.lock().is_stale = true);
        if is_editor() {
            self.base_mut().update_configuration_warnings();
        }
    }

    fn misplacements(&self, skeleton: &Gd<Skeleton3D>) -> Vec<String> {
        let is_late = children_of::<SpiderLegIK3D>(skeleton)
            .iter()
            .any(|solver| solver.get_index() < self.base().get_index());
        let late = is_late.then_some("it comes after a SpiderLegIK3D, so it drags the feet with it. Move it above that node.");
        let alone = LegGaitController::serving(&self.base()).is_none().then_some(NO_CONTROLLER);
        late.into_iter().chain(alone).map(str::to_owned).collect()
    }

    fn skeleton(&self) -> Option<Gd<Skeleton3D>> {
        parent_of(&self.base())
    }
}
