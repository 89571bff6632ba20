//! What all creatures of one kind have in common.

use crate::base::math::lerp;
use crate::base::scaled::{Space, invert};
use crate::locomote::crawl::{ANIMAL_RIDE_HEIGHT, BodyShape, CrawlSettings};
use crate::locomote::gait::natural::{NaturalRig, Pupil, Style};
use crate::locomote::gait::{GaitSettings, LegLayout, PostureSettings, WalkerRig};
use crate::pose::Clip;
use crate::rig::{
    BodyType, BonePoint, ClipStyle, LEGLESS_LENGTH, Leg, LimbId, Rig, RigRecord, Skeleton,
};
use crate::solve::body::{ActionClip, ActionLeg, BodyRig, Hip, Hips};
use crate::solve::leg::{LegLimits, LegReach, LegSolver, UprightLeg};
use glam::{Affine3A, Vec3};
use std::sync::Arc;

/// Radians that a limp tail hangs by.
const LIMP_TAIL: f32 = 1.25;
/// How much a centipede snakes, against a snake.
const MYRIAPOD_SWAY: f32 = 0.12;

struct StepTuning {
    /// The shortest and the longest step, in seconds.
    min_duration: f32,
    max_duration: f32,
    /// In L. Legs under a body take longer strides than sprawling ones, and lift less.
    under_body_length: f32,
    under_body_height: f32,
}

const STEPS: StepTuning = StepTuning {
    min_duration: 0.02,
    max_duration: 0.33,
    under_body_length: 0.7,
    under_body_height: 0.12,
};

/// A creature's legs, body and settings, in its own space. Any number of creatures can share one.
#[derive(Clone, Debug)]
pub struct Build {
    pub crawl: CrawlSettings,
    pub gait: GaitSettings,
    pub rig: WalkerRig,
    /// Whether any foot needs the normal of its ground.
    pub has_soles: bool,
    /// `None` for legs under a rigid body, which need nothing more.
    pub body_params: Option<Box<BodyParams>>,
    /// What [`Part::Whole`](super::Part::Whole) poses.
    pub model: Option<Box<PosedModel>>,
}

/// What it takes to move a whole body.
#[derive(Clone, Debug, Default)]
pub struct BodyParams {
    pub body: Option<BodyRig>,
    /// For each leg, the bone that carries it.
    pub mounts: Vec<Option<usize>>,
    /// Present if the legs walk by size and speed, and not by patterns.
    pub natural: Option<NaturalRig>,
    pub style: Style,
    /// How much of the body's bend is shown, 0 to 1. The legs are planned for that much.
    pub influence: f32,
}

/// A skeleton, and which of its bones follow the creature.
#[derive(Clone, Debug)]
pub struct PosedModel {
    pub skeleton: Arc<Skeleton>,
    pub mounting: Mounting,
    /// The bones that the trunk's posture moves.
    pub trunk: Vec<usize>,
    /// Each with the index of the foot that it follows.
    pub legs: Vec<(usize, LegSolver)>,
}

/// Where a skeleton is in its creature.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mounting {
    /// Takes the rest pose to where the body is held in the creature's space, which may be higher.
    pub into_creature: Space,
    /// From the creature's space to the skeleton's.
    pub into_skeleton: Space,
}

impl Mounting {
    /// `placement` takes the skeleton's space to the creature's. The body is held `lift` metres higher.
    pub fn new(placement: &Affine3A, lift: f32) -> Self {
        let Some(back) = invert(placement) else { return Self::default() };
        let lifted = Affine3A::from_translation(Vec3::Y * lift) * *placement;
        Self { into_creature: Space::new(lifted), into_skeleton: Space::new(back) }
    }
}

/// A leg or a body of a rig cannot be posed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the limb or the spine that starts at bone {bone} cannot be posed")]
pub struct BuildError {
    pub bone: usize,
}

impl Build {
    /// Legs under a rigid body, with the usual settings and no model.
    pub fn new(rig: WalkerRig) -> Self {
        Self {
            crawl: CrawlSettings::new(rig.ride_height()),
            gait: GaitSettings::default(),
            rig,
            has_soles: false,
            body_params: None,
            model: None,
        }
    }

    /// All that a rig describes, with the settings that suit it. The creature's space is the rig's stance.
    pub fn from_rig(rig: &Rig) -> Result<Self, BuildError> {
        let is_upright = rig.build == BodyType::Upright;
        let into_stance = rig.stance.inverse();
        let placement =
            Affine3A::from_rotation_translation(into_stance.rotation, into_stance.position);
        let lift = if is_upright || rig.body_bone.is_none() { 0.0 } else { rig.lift };
        let mounting = Mounting::new(&placement, lift);
        let skeleton = Arc::new(rig.skeleton.with_only(&walking_carriers(rig)));

        let mut legs = Vec::new();
        let mut layouts = Vec::new();
        for leg in &rig.legs {
            let solver =
                LegSolver::new(&skeleton, leg, &LegLimits::default(), &mounting.into_creature);
            let solver = solver.map_err(|_| BuildError { bone: leg.root_bone })?;
            layouts.push(solver.reach(&skeleton).layout(&mounting.into_creature.affine, leg.home));
            legs.push(solver);
        }
        let mounts: Vec<_> = legs.iter().map(|leg| leg.mount).collect();
        let hips = hips_of(rig, &mounts, &layouts);
        let body = match rig.body.spine.first().or(rig.body.tail.first()) {
            Some(&bone) => {
                let body = BodyRig::new(&skeleton, &rig.body, &mounting.into_creature, &hips);
                Some(body.map_err(|_| BuildError { bone })?)
            }
            None => None,
        };
        let walker = match legless_rig(body.as_ref()).filter(|_| legs.is_empty()) {
            Some(walker) => walker,
            None => WalkerRig::new(&layouts).map_err(|_| BuildError {
                bone: rig.legs.first().map_or(0, |leg| leg.root_bone),
            })?,
        };
        let upright = legs.iter().filter_map(LegSolver::upright).filter(|_| is_upright);
        let upright: Vec<_> = upright.cloned().collect();
        let mut body_params = BodyParams::new(&walker, body, mounts, &upright);
        if let Some(params) = &mut body_params {
            params.style = rig.style();
        }
        let mut build = Self::new(walker);
        build.gait = GaitSettings { posture: Some(PostureSettings::default()), ..rig.gait() };
        build.crawl.stays_upright = is_upright;
        build.has_soles = legs.iter().any(LegSolver::has_sole);
        build.body_params = body_params;
        build.crawl.shape = build.shape();
        if let Some(shape) = build.crawl.shape {
            build.crawl.ride_height = ANIMAL_RIDE_HEIGHT * shape.hip_height;
        }
        let trunk = Vec::from_iter(rig.body_bone);
        let legs = legs.into_iter().enumerate().collect();
        build.model = Some(Box::new(PosedModel { skeleton, mounting, trunk, legs }));
        Ok(build)
    }

    /// The layers that it stands on.
    pub fn mask(&self) -> u32 {
        if self.rig.leg_count() == 0 { self.crawl.collision_mask } else { self.rig.search_mask() }
    }

    /// How much of the trunk's movement is shown. A body shows all of it, being posed with it.
    #[inline]
    pub fn posture_influence(&self) -> f32 {
        let aligned = self.gait.posture.map_or(0.0, |posture| posture.influence);
        match &self.body_params {
            Some(params) if params.body.is_some() && params.natural.is_some() => {
                lerp(aligned, 1.0, params.influence)
            }
            _ => aligned,
        }
    }

    /// The radius about the root that holds its legs, and a long body.
    pub fn radius(&self) -> f32 {
        let spine = self.body().and_then(|body| body.long.as_ref());
        self.rig.radius().max(spine.map_or(0.0, |spine| spine.length))
    }

    /// The room that it takes up, if it walks by a natural gait.
    pub fn shape(&self) -> Option<BodyShape> {
        Some(self.body_params.as_ref()?.natural.as_ref()?.shape())
    }

    /// Whether it is built to hop, as a rabbit or a frog is.
    pub fn is_hopper(&self) -> bool {
        self.body_params
            .as_ref()
            .and_then(|it| it.natural.as_ref())
            .is_some_and(NaturalRig::is_hopper)
    }

    /// Learns a style from a model's clips, which are in the space of `rig`. This must be that rig's build.
    pub fn learn_style(&self, rig: &Rig, clips: &[Clip]) -> Option<ClipStyle> {
        let model = self.model.as_ref()?;
        let into_creature = &model.mounting.into_creature;
        let pupil = Pupil {
            rig: self.body_params.as_ref()?.natural.as_ref()?,
            skeleton: &model.skeleton.transformed(into_creature),
            leg_tops: &rig.legs.iter().map(Leg::top).collect::<Vec<_>>(),
            into_creature,
        };
        pupil.learn(clips)
    }

    /// Makes one of a model's clips ready to be played. `rig` is the one that its body was made from,
    /// and `clip` is in the space of that. `None` without a body, or if the clip cannot be used.
    pub fn action(&self, rig: &Rig, clip: &Clip) -> Option<ActionClip> {
        let params = self.body_params.as_ref()?;
        let body = params.body.as_ref().filter(|_| clip.is_usable(rig.skeleton.len()))?;
        let sprawling = |index: usize| {
            let distance = |leg: &&Leg| {
                body.place_of(rig.skeleton.at(leg.root_bone)).distance(self.rig.layout(index).hip)
            };
            let leg = rig.legs.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            let tip = leg.tip.unwrap_or(rig.skeleton.at(leg.foot_bone.unwrap_or(leg.tip_bone)));
            Some(ActionLeg::Sprawling(BonePoint {
                bone: leg.tip_bone,
                position: body.place_of(tip),
            }))
        };
        let legs: Vec<ActionLeg> = match &params.natural {
            Some(natural) => natural.leg_shapes().map(ActionLeg::Upright).collect(),
            None => (0..self.rig.leg_count()).map(sprawling).collect::<Option<_>>()?,
        };
        let mounts: Option<Vec<usize>> = params.mounts.iter().copied().collect();
        Some(ActionClip::new(clip, body, &legs, &mounts?))
    }

    pub fn body(&self) -> Option<&BodyRig> {
        self.body_params.as_ref()?.body.as_ref()
    }
}

/// The loose bones of a rig that walks: its body's, its legs', and each foot outside its chain.
fn walking_carriers(rig: &Rig) -> Vec<(usize, usize)> {
    let mut carriers = rig.loose_on(None);
    for (index, leg) in rig.legs.iter().enumerate() {
        carriers.extend(rig.loose_on(Some(LimbId(index))));
        let foot = leg.foot_bone.filter(|&foot| !rig.skeleton.carries(leg.root_bone, foot));
        carriers.extend(foot.map(|foot| (foot, leg.tip_bone)));
    }
    carriers
}

/// What a body must know of the legs on it. Each has its mount, if that is in the rig, and its layout.
pub fn hips_of(rig: &Rig, mounts: &[Option<usize>], layouts: &[LegLayout]) -> Hips {
    let legs = mounts
        .iter()
        .zip(layouts)
        .filter_map(|(mount, layout)| Some(Hip { mount: (*mount)?, position: layout.hip }));
    Hips {
        legs: legs.collect(),
        tops: rig.legs.iter().map(|leg| leg.top()).collect(),
        is_long: rig.build == BodyType::Long,
    }
}

/// What stands for the legs of a long body that has none.
pub fn legless_rig(body: Option<&BodyRig>) -> Option<WalkerRig> {
    let spine = body?.long.as_ref()?;
    Some(WalkerRig::legless(LEGLESS_LENGTH * spine.length, spine.front))
}

impl LegReach {
    /// The leg as a gait knows it. `into_creature` takes the skeleton's space to that of `home`.
    pub fn layout(&self, into_creature: &Affine3A, home: Vec3) -> LegLayout {
        let scale = into_creature.matrix3.determinant().abs().cbrt();
        let hip = into_creature.transform_point3(self.hip);
        LegLayout {
            min_reach: self.nearest * scale,
            ..LegLayout::new(hip, home, self.farthest * scale)
        }
    }
}

impl Rig {
    /// The steps that suit it, if it walks by patterns. The rig must be in metres.
    pub fn gait(&self) -> GaitSettings {
        let mut gait = GaitSettings::default();
        // A leg swings like a pendulum, so longer ones take their time, but a stop must not drag on.
        gait.step_duration =
            (gait.step_duration * self.size().sqrt()).clamp(STEPS.min_duration, STEPS.max_duration);
        if self.has_legs_under_body {
            gait.step_length = STEPS.under_body_length;
            gait.step_height = STEPS.under_body_height;
        }
        gait
    }

    /// The style that suits it.
    pub fn style(&self) -> Style {
        let sway = match self.build {
            BodyType::Long if !self.legs.is_empty() => MYRIAPOD_SWAY,
            BodyType::Upright => 0.0,
            _ if self.body.spine.is_empty() => 0.0,
            _ => 1.0,
        };
        let tail_droop = if self.has_limp_tail { LIMP_TAIL } else { 0.0 };
        Style { sway, tail_droop, ..Style::default() }
    }
}

impl BodyParams {
    /// `upright` has each of `rig`'s legs if they are to walk naturally. `None` if nothing is needed.
    pub fn new(
        rig: &WalkerRig,
        body: Option<BodyRig>,
        mounts: Vec<Option<usize>>,
        upright: &[UprightLeg],
    ) -> Option<Box<Self>> {
        let is_long = body.as_ref().is_some_and(|body| body.long.is_some());
        let is_erect = body.as_ref().is_some_and(BodyRig::is_erect);
        let mut natural = NaturalRig::new(rig, upright, is_erect).filter(|_| !is_long);
        if let Some((natural, body)) = natural.as_mut().zip(body.as_ref()) {
            natural.take_skin(body, &[]);
        }
        if body.is_none() && natural.is_none() {
            return None;
        }
        Some(Box::new(Self { body, mounts, natural, style: Style::default(), influence: 1.0 }))
    }

    /// Takes the bulk and the style of the model that its body is of. `record` must fit that skeleton.
    pub fn take_record(&mut self, record: &RigRecord) {
        if let Some((natural, body)) = self.natural.as_mut().zip(self.body.as_ref()) {
            natural.take_skin(body, &record.skin);
            if self.mounts.iter().all(Option::is_some) {
                natural.set_clip_style(record.style.as_ref());
            }
        }
    }
}
