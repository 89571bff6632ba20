//! The stored form of what a crawler remembers of an animal. [`crate::base::stored`] has the rules.

use super::Animal;
use super::detour::{Detour, Lane};
use super::hurdling::TakeOff;
use super::leap::{Aim, Leap};
use super::momentum::Momentum;
use super::rims::{Rim, Rims};
use super::walls::{Roof, Wall, Walls};
use crate::base::stored::{convert_bounded, convert_fields};
use crate::locomote::crawl::arc::Arc;
use arrayvec::ArrayVec;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Points are in world space.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredAnimal {
    momentum: StoredMomentum,
    walls: ArrayVec<StoredWall, 4>,
    roof: Option<StoredRoof>,
    pole: Option<StoredWall>,
    scan_count: u16,
    has_looked: bool,
    rim: Option<StoredRim>,
    scout: Option<Vec3>,
    leap: StoredLeap,
    lane: Option<StoredLane>,
    lane_wait: f32,
    take_off: Option<StoredTakeOff>,
    survey_wait: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredMomentum {
    hip_height: f32,
    gravity: f32,
    agility: f32,
    is_biped: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredWall {
    point: Vec3,
    normal: Vec3,
}

#[derive(Serialize, Deserialize)]
struct StoredRoof {
    height: f32,
    distance_left: f32,
}

#[derive(Serialize, Deserialize)]
struct StoredRim {
    point: Vec3,
    outward: Vec3,
}

#[derive(Serialize, Deserialize)]
struct StoredLane {
    obstacle: Vec3,
    abreast: Vec3,
}

#[derive(Serialize, Deserialize)]
struct StoredTakeOff {
    distance: f32,
    max_speed: Option<f32>,
}

#[derive(Serialize, Deserialize)]
struct StoredArc {
    target: Vec3,
    duration: f32,
}

#[derive(Serialize, Deserialize)]
enum StoredLeap {
    None,
    GatheringToPush { push: Vec3, progress: f32, duration: f32 },
    GatheringForArc { arc: StoredArc, progress: f32, duration: f32 },
    Flying(StoredArc),
}

convert_fields!(Momentum, StoredMomentum: hip_height, gravity, agility, is_biped);
convert_fields!(Wall, StoredWall: point, normal);
convert_fields!(Roof, StoredRoof: height, distance_left);
convert_fields!(Rim, StoredRim: point, outward);
convert_fields!(Lane, StoredLane: obstacle, abreast);
convert_fields!(TakeOff, StoredTakeOff: distance, max_speed);
convert_fields!(Arc, StoredArc: target, duration);

impl From<Animal> for StoredAnimal {
    fn from(Animal { momentum, walls, rims, leap, detour, take_off, survey_wait }: Animal) -> Self {
        let Walls { known, roof, pole, scan_count, has_looked } = walls;
        Self {
            momentum: momentum.into(),
            walls: convert_bounded(known),
            roof: roof.map(Into::into),
            pole: pole.map(Into::into),
            scan_count,
            has_looked,
            rim: rims.known.map(Into::into),
            scout: rims.scout,
            leap: match leap {
                Leap::None => StoredLeap::None,
                Leap::Gathering { aim: Aim::Push(push), progress, duration } => {
                    StoredLeap::GatheringToPush { push, progress, duration }
                }
                Leap::Gathering { aim: Aim::Along(arc), progress, duration } => {
                    StoredLeap::GatheringForArc { arc: arc.into(), progress, duration }
                }
                Leap::Flying(arc) => StoredLeap::Flying(arc.into()),
            },
            lane: detour.lane.map(Into::into),
            lane_wait: detour.wait,
            take_off: take_off.map(Into::into),
            survey_wait,
        }
    }
}

impl From<StoredAnimal> for Animal {
    fn from(stored: StoredAnimal) -> Self {
        Self {
            momentum: stored.momentum.into(),
            walls: Walls {
                known: convert_bounded(stored.walls),
                roof: stored.roof.map(Into::into),
                pole: stored.pole.map(Into::into),
                scan_count: stored.scan_count,
                has_looked: stored.has_looked,
            },
            rims: Rims { known: stored.rim.map(Into::into), scout: stored.scout },
            leap: match stored.leap {
                StoredLeap::None => Leap::None,
                StoredLeap::GatheringToPush { push, progress, duration } => {
                    Leap::Gathering { aim: Aim::Push(push), progress, duration }
                }
                StoredLeap::GatheringForArc { arc, progress, duration } => {
                    Leap::Gathering { aim: Aim::Along(arc.into()), progress, duration }
                }
                StoredLeap::Flying(arc) => Leap::Flying(arc.into()),
            },
            detour: Detour { lane: stored.lane.map(Into::into), wait: stored.lane_wait },
            take_off: stored.take_off.map(Into::into),
            survey_wait: stored.survey_wait,
        }
    }
}
