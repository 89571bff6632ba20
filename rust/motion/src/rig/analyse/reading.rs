//! Weighs the ways in which a model can be read, and makes a rig of each of the likeliest.

use super::anatomy::Anatomy;
use super::error::{AnalysisError, PartConflict};
use super::footing_score::Footing;
use super::input::{BodyPart, Hints, SkinnedModel, StatedPart};
use super::measure::{Penalty, min_by_cost};
use super::obedience::broken_statement;
use super::poses::{self, OtherPose};
use super::stand_up::{even_out, stand_up};
use super::walker::{self, Doubt, Reading};
use super::{footing, keeping, legless};

use crate::rig::{BodyType, MAX_LEGS, MIN_LEGS, Rig};
use glam::Vec3;

struct Tuning {
    /// What a pose costs by its symmetry.
    lopsided: Penalty,
    /// A rest pose that costs less than this stands well, and no other is looked at.
    good_pose_cost: f32,
    /// A model whose best pose is less symmetrical than this has its legs evened out, at this cost.
    even_symmetry: f32,
    evened_pose_cost: f32,
    /// If every pose costs more than this, or has no legs, one is made.
    bad_pose_cost: f32,
    /// What that one costs.
    made_pose_cost: f32,

    /// The most that a winged creature's legs earn. However many it has, they may be tucked up in flight.
    max_winged_merit: f32,
    /// A reading that scores less is not offered, unless the user has asked for legs.
    min_score: f32,
    /// One that scores less is in doubt.
    sure_score: f32,
    /// So is one whose footing costs more than this for every two pairs, besides what its pose does.
    sure_footing_cost: f32,
    /// So is a snake that scores less, since it has limbs that may be legs.
    sure_snake_score: f32,
    /// Nor is one offered that is this far behind the best.
    max_lag: f32,
    /// But a flyer always is, in case no legs walk, and so is a snake or a swimmer that scores this.
    fair_legless_score: f32,
    /// The most footings that are made into rigs.
    max_footings: usize,
    /// The most that the cosine between the hints' forward and the up may be.
    max_forward_cosine: f32,
}

const TUNING: Tuning = Tuning {
    lopsided: Penalty { from: 0.98, to: 0.1, cost: 1.0 },
    good_pose_cost: 0.15,
    even_symmetry: 0.8,
    evened_pose_cost: 0.02,
    bad_pose_cost: 0.7,
    made_pose_cost: 0.6,

    max_winged_merit: 2.5,
    min_score: -2.0,
    sure_score: 0.0,
    sure_footing_cost: 0.85,
    sure_snake_score: -0.4,
    max_lag: 1.0,
    fair_legless_score: -0.6,
    max_footings: 4,
    max_forward_cosine: 0.9,
};

/// One pose of the model, and the ways in which it may stand in that.
struct PoseStudy<'a> {
    anatomy: Anatomy<'a>,
    symmetry: f32,
    /// What the pose costs any reading. The footings have paid it.
    cost: f32,
    footings: Vec<Footing>,
}

impl<'a> PoseStudy<'a> {
    fn new(model: &'a SkinnedModel, cost: f32, hints: &Hints) -> Result<Self, AnalysisError> {
        let anatomy = Anatomy::new(model, hints)?;
        let symmetry = anatomy.mirror.symmetry(&anatomy.tree);
        let cost = cost + TUNING.lopsided.at(symmetry);
        let mut footings =
            if hints.forbids_legs() { Vec::new() } else { footing::find(&anatomy, hints) };
        let has_wings = anatomy.limbs.iter().any(|limb| anatomy.is_wing(limb));
        for footing in &mut footings {
            if has_wings {
                footing.score = footing.score.min(TUNING.max_winged_merit - footing.pose_cost);
            }
            footing.score -= cost;
            footing.pose_cost += cost;
        }
        Ok(Self { anatomy, symmetry, cost, footings })
    }

    /// Whether it stands with its legs out to its sides. Those are not posed as an upright creature's are.
    fn sprawls(&self) -> bool {
        let best = self.footings.first().filter(|it| it.score > TUNING.sure_score);
        best.is_some_and(|footing| walker::sprawl(&self.anatomy, footing) >= 0.5)
    }

    fn stands_within(&self, cost: f32) -> bool {
        let best = self.footings.first();
        best.is_some_and(|it| it.pose_cost < cost && it.score > TUNING.sure_score)
    }
}

impl Rig {
    /// The ways to read a model that obey the hints, the likeliest first. There is at least one.
    ///
    /// The rest pose is studied first. Unless it stands well, so are the bind pose and a frame of a
    /// clip. If the best of those is lopsided it is evened out, and if none stands, the legs are let down.
    pub fn readings(model: &SkinnedModel, hints: &Hints) -> Result<Vec<Reading>, AnalysisError> {
        if let Some(readings) = keeping::readings(model, hints) {
            return Ok(readings);
        }
        let rest = PoseStudy::new(model, 0.0, hints)?;
        if let Some(up) = rest.anatomy.built_up().filter(|_| !hints.follows_clips) {
            let mut model = model.clone();
            model.likely_ups = vec![up];
            return Self::readings(&model, hints);
        }
        let mut others = Vec::new();
        if !hints.keeps_rest_pose && !rest.stands_within(TUNING.good_pose_cost) {
            others = poses::others(&rest.anatomy.tree, hints);
        }
        let evened;
        let made;
        let mut studies = vec![rest];
        for OtherPose { model, cost } in &others {
            studies.extend(PoseStudy::new(model, *cost, hints).ok());
        }
        let may_be_posed =
            !hints.keeps_rest_pose && !hints.forbids_legs() && studies[0].anatomy.tree.has_skin;
        let standing = studies.iter().filter_map(|study| Some((study, study.footings.first()?)));
        if let Some((study, footing)) = min_by_cost(standing, |(_, footing)| -footing.score)
            && may_be_posed
            && footing.score > TUNING.sure_score
            && study.symmetry < TUNING.even_symmetry
            && !study.sprawls()
        {
            evened = even_out(&study.anatomy, footing);
            studies.extend(PoseStudy::new(&evened, TUNING.evened_pose_cost, hints).ok());
        }
        let neutral =
            (0..studies.len()).min_by(|&a, &b| studies[a].cost.total_cmp(&studies[b].cost));
        let neutral = neutral.unwrap_or(0);
        let stands = studies.iter().any(|study| study.stands_within(TUNING.bad_pose_cost));
        if !stands && may_be_posed && !studies.iter().any(PoseStudy::sprawls) {
            made = stand_up(&studies[neutral].anatomy, hints);
            if let Some(model) = &made {
                studies.extend(PoseStudy::new(model, TUNING.made_pose_cost, hints).ok());
            }
        }

        let mut readings = walking_readings(&studies, hints)?;
        if !hints.wants_legs()
            && let Some((rig, score)) = legless::read(&studies[neutral].anatomy, hints)
        {
            let doubt = if hints.build.is_some() {
                None
            } else if rig.build == BodyType::Long {
                let is_sure = score > TUNING.sure_snake_score || hints.forbids_legs();
                (!is_sure).then_some(Doubt::IdleLimbs)
            } else {
                Some(Doubt::NoLegs)
            };
            readings.push(Reading { rig, score: score - studies[neutral].cost, doubt });
        }
        if readings.is_empty() {
            return Err(why_none(model, &studies[0], hints));
        }
        obedient(readings, hints)
    }
}

/// The rigs of the best footings in all poses.
fn walking_readings(studies: &[PoseStudy], hints: &Hints) -> Result<Vec<Reading>, AnalysisError> {
    let mut footings = Vec::new();
    for study in studies {
        footings.extend(study.footings.iter().map(|footing| (study, footing)));
    }
    footings.retain(|(_, footing)| footing.score > TUNING.min_score || hints.wants_legs());
    footings.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
    footings.truncate(TUNING.max_footings);
    let mut readings = Vec::new();
    for (PoseStudy { anatomy, cost, .. }, footing) in footings {
        if footing.legs.len() > MAX_LEGS {
            return Err(AnalysisError::TooManyLegs(footing.legs.len()));
        }
        let is_vertical = |forward: Vec3| {
            forward.normalize_or_zero().dot(footing.ground.up).abs() > TUNING.max_forward_cosine
        };
        if readings.is_empty() && hints.forward.is_some_and(is_vertical) {
            return Err(AnalysisError::Forward);
        }
        let sure_cost = TUNING.sure_footing_cost * (footing.legs.len() as f32 / 4.0).max(1.0);
        let stands_badly = footing.pose_cost - cost > sure_cost;
        for mut reading in walker::readings(anatomy, footing, hints) {
            if (reading.score < TUNING.sure_score || stands_badly) && !hints.wants_legs() {
                reading.doubt = reading.doubt.or(Some(Doubt::PoorFooting));
            }
            readings.push(reading);
        }
    }
    Ok(readings)
}

fn why_none(model: &SkinnedModel, rest: &PoseStudy, hints: &Hints) -> AnalysisError {
    let limb_count = rest.anatomy.limbs.len();
    if hints.leg_count.is_some() && rest.footings.is_empty() {
        let unhinted = Rig::readings(model, &Hints { leg_count: None, ..hints.clone() });
        match unhinted {
            Ok(readings) => AnalysisError::LegCount(readings[0].rig.legs.len()),
            Err(error) => error,
        }
    } else if let Some(build) = hints.build {
        AnalysisError::Build(build)
    } else if let Some(bone) = hints.bone_of(BodyPart::Leg) {
        AnalysisError::Part(StatedPart { bone, part: BodyPart::Leg }, PartConflict::WrongShape)
    } else if limb_count < MIN_LEGS {
        AnalysisError::NoLimbs
    } else {
        AnalysisError::NoStance(limb_count)
    }
}

/// The best of the readings in which every bone is on the part that it is said to be on.
fn obedient(mut readings: Vec<Reading>, hints: &Hints) -> Result<Vec<Reading>, AnalysisError> {
    readings.sort_by(|a, b| b.score.total_cmp(&a.score));
    let broken = |rig: &Rig| broken_statement(rig, hints);
    let first_broken = broken(&readings[0].rig);
    readings.retain(|reading| broken(&reading.rig).is_none());
    if let Some(stated) = first_broken.filter(|_| readings.is_empty()) {
        return Err(AnalysisError::Part(stated, PartConflict::WrongShape));
    }
    let least = readings[0].score - TUNING.max_lag;
    let is_last_resort = |Reading { rig, score, .. }: &Reading| {
        rig.build == BodyType::Flying || rig.legs.is_empty() && *score > TUNING.fair_legless_score
    };
    readings.retain(|reading| reading.score >= least || is_last_resort(reading));
    Ok(readings)
}
