//! The stored form of a natural gait. [`crate::base::stored`] has the rules.

use super::context::GirdleGround;
use super::gait_kind::GaitKind;
use super::leaping::Leaping;
use super::manner::Manner;
use super::rhythm::Rhythm;
use super::state::NaturalGait;
use super::stepper::FootStepper;
use super::trunk::{Girdle, NaturalTrunk};
use crate::base::stored::{convert_bounded, convert_fields};
use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

/// What a natural gait remembers, besides its feet.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredNatural {
    /// The timing of the stride.
    rhythm: StoredRhythm,
    /// How the trunk is carried.
    trunk: StoredTrunk,
    /// One for each foot, once they are placed.
    steppers: ArrayVec<StoredStepper, 8>,
    /// Whether the feet have yet to come down from a flight.
    is_flying: bool,
}

impl From<NaturalGait> for StoredNatural {
    fn from(live: NaturalGait) -> Self {
        // Its manner is stored after all that version 2 had.
        let NaturalGait { rhythm, trunk, steppers, is_flying, manner: _ } = live;
        Self {
            rhythm: rhythm.into(),
            trunk: trunk.into(),
            steppers: convert_bounded(steppers),
            is_flying,
        }
    }
}

impl From<StoredNatural> for NaturalGait {
    fn from(StoredNatural { rhythm, trunk, steppers, is_flying }: StoredNatural) -> Self {
        Self {
            rhythm: rhythm.into(),
            trunk: trunk.into(),
            steppers: convert_bounded(steppers),
            is_flying,
            manner: Manner::default(),
        }
    }
}

/// What makes one animal's gait its own.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredManner {
    seed: u32,
    clock: f32,
    idle_weight: f32,
    clip_weights: [f32; 3],
    duck: f32,
    leaping: StoredLeaping,
}

/// What its trunk does in a jump.
#[derive(Serialize, Deserialize)]
struct StoredLeaping {
    pitch: f32,
    peak_pitch: f32,
    lift: f32,
    crouch: Vec2,
    sink: Vec2,
    sink_speed: Vec2,
    stiffness: f32,
    fall_speed: f32,
}

convert_fields!(Leaping, StoredLeaping: pitch, peak_pitch, lift, crouch, sink, sink_speed, stiffness, fall_speed);

impl From<Manner> for StoredManner {
    fn from(Manner { seed, clock, idle_weight, clip_weights, leaping, duck }: Manner) -> Self {
        Self { seed, clock, idle_weight, clip_weights, duck, leaping: leaping.into() }
    }
}

impl From<StoredManner> for Manner {
    fn from(
        StoredManner { seed, clock, idle_weight, clip_weights, duck, leaping }: StoredManner,
    ) -> Self {
        Self { seed, clock, idle_weight, clip_weights, leaping: leaping.into(), duck }
    }
}

/// The timing of a stride.
#[derive(Serialize, Deserialize)]
struct StoredRhythm {
    /// The gait that it is in.
    kind: StoredGaitKind,
    /// Whether the left side leads.
    leads_left: bool,
    /// The fraction of the stride that has passed since the left hind foot was due to land.
    clock: f32,
    /// The fraction of the stride at which each foot lands.
    landings: [f32; 8],
    /// The fraction of the stride for which a foot is down.
    duty: f32,
    /// How far it is running, from 0 to 1.
    run: f32,
    /// How far it is leaping, from 0 to 1.
    leap: f32,
    /// Strides a second.
    cadence: f32,
    /// The fraction of a stride that passed in the last tick.
    phase_delta: f32,
    /// Its speed as a Froude number.
    froude: f32,
    /// How far the body travels over a planted foot, in metres.
    stance_length: f32,
    /// How full that step is, from 0 to 1.
    fullness: f32,
    /// How much of that step is forward, from −1 to 1.
    forward: f32,
    /// Whether the body is under way.
    is_moving: bool,
    /// Whether it stands with every foot at home.
    is_idle: bool,
}

impl From<Rhythm> for StoredRhythm {
    fn from(live: Rhythm) -> Self {
        Self {
            kind: live.kind.into(),
            leads_left: live.leads_left,
            clock: live.clock,
            landings: live.landings,
            duty: live.duty,
            run: live.run,
            leap: live.leap,
            cadence: live.cadence,
            phase_delta: live.phase_delta,
            froude: live.froude,
            stance_length: live.stance_length,
            fullness: live.fullness,
            forward: live.forward,
            is_moving: live.is_moving,
            is_idle: live.is_idle,
        }
    }
}

impl From<StoredRhythm> for Rhythm {
    fn from(stored: StoredRhythm) -> Self {
        Self {
            kind: stored.kind.into(),
            leads_left: stored.leads_left,
            clock: stored.clock,
            landings: stored.landings,
            duty: stored.duty,
            run: stored.run,
            leap: stored.leap,
            cadence: stored.cadence,
            phase_delta: stored.phase_delta,
            froude: stored.froude,
            stance_length: stored.stance_length,
            fullness: stored.fullness,
            forward: stored.forward,
            is_moving: stored.is_moving,
            is_idle: stored.is_idle,
        }
    }
}

/// A natural gait, by name.
#[derive(Serialize, Deserialize)]
enum StoredGaitKind {
    Stand,
    Walk,
    Run,
    Trot,
    Canter,
    Gallop,
    Pace,
    Bound,
    Hop,
}

impl From<GaitKind> for StoredGaitKind {
    fn from(live: GaitKind) -> Self {
        match live {
            GaitKind::Stand => Self::Stand,
            GaitKind::Walk => Self::Walk,
            GaitKind::Run => Self::Run,
            GaitKind::Trot => Self::Trot,
            GaitKind::Canter => Self::Canter,
            GaitKind::Gallop => Self::Gallop,
            GaitKind::Pace => Self::Pace,
            GaitKind::Bound => Self::Bound,
            GaitKind::Hop => Self::Hop,
        }
    }
}

impl From<StoredGaitKind> for GaitKind {
    fn from(stored: StoredGaitKind) -> Self {
        match stored {
            StoredGaitKind::Stand => Self::Stand,
            StoredGaitKind::Walk => Self::Walk,
            StoredGaitKind::Run => Self::Run,
            StoredGaitKind::Trot => Self::Trot,
            StoredGaitKind::Canter => Self::Canter,
            StoredGaitKind::Gallop => Self::Gallop,
            StoredGaitKind::Pace => Self::Pace,
            StoredGaitKind::Bound => Self::Bound,
            StoredGaitKind::Hop => Self::Hop,
        }
    }
}

/// How the trunk is carried.
#[derive(Serialize, Deserialize)]
struct StoredTrunk {
    /// The two ends of the trunk.
    girdles: [StoredGirdle; 2],
    /// The lean into acceleration, as a rotation.
    lean: Vec3,
    /// How far the spine is bent, in radians to the left.
    bend: f32,
    /// Radians that the ground rises by ahead of a level biped.
    slope_ahead: f32,
    /// From 0 on the ground to 1 in the air.
    air: f32,
    /// How many breaths it has taken.
    breaths: f32,
}

impl From<NaturalTrunk> for StoredTrunk {
    fn from(NaturalTrunk { girdles, lean, bend, slope_ahead, air, breaths }: NaturalTrunk) -> Self {
        Self { girdles: girdles.map(Into::into), lean, bend, slope_ahead, air, breaths }
    }
}

impl From<StoredTrunk> for NaturalTrunk {
    fn from(StoredTrunk { girdles, lean, bend, slope_ahead, air, breaths }: StoredTrunk) -> Self {
        Self { girdles: girdles.map(Into::into), lean, bend, slope_ahead, air, breaths }
    }
}

/// The hips or the shoulders.
#[derive(Serialize, Deserialize)]
struct StoredGirdle {
    /// The ground under it, in world space.
    ground: Vec3,
    /// That ground's rise for each metre along, in world space.
    slope: Vec3,
    /// Its height over its rest height, before it bounces.
    ride_height: f32,
    /// How far it has sunk from there.
    sink: f32,
}

impl From<Girdle> for StoredGirdle {
    fn from(Girdle { ground, ride_height, sink }: Girdle) -> Self {
        Self { ground: ground.point, slope: ground.slope, ride_height, sink }
    }
}

impl From<StoredGirdle> for Girdle {
    fn from(StoredGirdle { ground, slope, ride_height, sink }: StoredGirdle) -> Self {
        Self { ground: GirdleGround { point: ground, slope }, ride_height, sink }
    }
}

/// How one foot is held. Directions are in world space.
#[derive(Serialize, Deserialize)]
struct StoredStepper {
    /// The direction that it pointed in as it lifted, and will point in as it lands.
    headings: [Vec3; 2],
    /// Its pitch as it lifted.
    lift_pitch: f32,
    /// How much faster than the gait it goes, to get back in time with that.
    catch_up: f32,
    /// How far it is held over its arc, to clear the ground.
    extra_height: f32,
    /// The fraction of its stance that a lame foot does without.
    stance_cut: f32,
    /// The direction that it points in now.
    heading: Vec3,
    /// The normal of the ground that it is held to.
    normal: Vec3,
    /// Its pitch now.
    pitch: f32,
    /// How far it is folded.
    fold: f32,
}

impl From<FootStepper> for StoredStepper {
    fn from(live: FootStepper) -> Self {
        Self {
            headings: [live.lift_heading, live.landing_heading],
            lift_pitch: live.lift_pitch,
            catch_up: live.catch_up,
            extra_height: live.extra_height,
            stance_cut: live.stance_cut,
            heading: live.heading,
            normal: live.normal,
            pitch: live.pitch,
            fold: live.fold,
        }
    }
}

impl From<StoredStepper> for FootStepper {
    fn from(stored: StoredStepper) -> Self {
        let [lift_heading, landing_heading] = stored.headings;
        Self {
            lift_heading,
            landing_heading,
            lift_pitch: stored.lift_pitch,
            catch_up: stored.catch_up,
            extra_height: stored.extra_height,
            stance_cut: stored.stance_cut,
            heading: stored.heading,
            normal: stored.normal,
            pitch: stored.pitch,
            fold: stored.fold,
        }
    }
}
