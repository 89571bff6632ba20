//! The stored forms of a gait and its feet. [`crate::base::stored`] has the rules.
//!
//! `S` is the stored form of `T`, the type by which a foot follows a surface.

use super::foot::{Foot, Support};
use super::motion::Motion;
use super::posture::Posture;
use super::schedule::Scheduler;
use super::swing::Swing;
use super::tick::Gait;
use crate::Transform;
use crate::base::stored::StoredSpring;
use crate::world::stored::{StoredContact, StoredTracked};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What a gait remembers, besides its feet.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredGait {
    /// How the root has been seen to move.
    motion: StoredMotion,
    /// The timing of the steps.
    scheduler: StoredScheduler,
    /// The body's movement on the root.
    posture: StoredPosture,
    /// Whether the body was in the air in the last tick.
    airborne: bool,
    /// Counts up to the number of legs, one for each check of the ground.
    checking: f32,
}

impl From<Gait> for StoredGait {
    fn from(live: Gait) -> Self {
        let Gait { motion, scheduler, posture, is_airborne, ground_check_cursor } = live;
        Self {
            motion: motion.into(),
            scheduler: scheduler.into(),
            posture: posture.into(),
            airborne: is_airborne,
            checking: ground_check_cursor,
        }
    }
}

impl From<StoredGait> for Gait {
    fn from(StoredGait { motion, scheduler, posture, airborne, checking }: StoredGait) -> Self {
        Self {
            motion: motion.into(),
            scheduler: scheduler.into(),
            posture: posture.into(),
            is_airborne: airborne,
            ground_check_cursor: checking,
        }
    }
}

/// The root's motion. Rates are in the creature's axes, relative to the carrier.
#[derive(Serialize, Deserialize)]
struct StoredMotion {
    /// The root, in world space.
    pose: Transform,
    /// The surface that it rides.
    carrier: StoredTracked,
    /// In m/s.
    velocity: Vec3,
    /// In rad/s.
    spin: Vec3,
    /// In m/s².
    acceleration: Vec3,
}

impl From<Motion> for StoredMotion {
    fn from(Motion { pose, carrier, velocity, spin, acceleration }: Motion) -> Self {
        Self { pose, carrier: carrier.into(), velocity, spin, acceleration }
    }
}

impl From<StoredMotion> for Motion {
    fn from(StoredMotion { pose, carrier, velocity, spin, acceleration }: StoredMotion) -> Self {
        Self { pose, carrier: carrier.into(), velocity, spin, acceleration }
    }
}

/// The timing of the steps.
#[derive(Serialize, Deserialize)]
struct StoredScheduler {
    /// The fraction of the gait's cycle that has passed.
    clock: f32,
    /// Whether a first step has been taken since the creature last stood.
    under_way: bool,
    /// Whether it stands with every foot at home.
    at_rest: bool,
}

impl From<Scheduler> for StoredScheduler {
    fn from(Scheduler { clock, under_way, at_rest }: Scheduler) -> Self {
        Self { clock, under_way, at_rest }
    }
}

impl From<StoredScheduler> for Scheduler {
    fn from(StoredScheduler { clock, under_way, at_rest }: StoredScheduler) -> Self {
        Self { clock, under_way, at_rest }
    }
}

/// The body's movement on the root, in the creature's space.
#[derive(Serialize, Deserialize)]
struct StoredPosture {
    /// Its rotation to match the feet, as an axis times an angle.
    tilt: Vec3,
    /// Its offset along the creature's up, in metres.
    rise: f32,
    /// Its springy offset.
    shift: StoredSpring,
    /// Its springy rotation.
    twist: StoredSpring,
    /// The fraction of a breath that has passed.
    breath: f32,
    /// How much of the breathing shows.
    calm: f32,
}

impl From<Posture> for StoredPosture {
    fn from(live: Posture) -> Self {
        let Posture { tilt, rise, offset_spring, rotation_spring, breath_phase, rest_weight } =
            live;
        Self {
            tilt,
            rise,
            shift: offset_spring.into(),
            twist: rotation_spring.into(),
            breath: breath_phase,
            calm: rest_weight,
        }
    }
}

impl From<StoredPosture> for Posture {
    fn from(StoredPosture { tilt, rise, shift, twist, breath, calm }: StoredPosture) -> Self {
        Self {
            tilt,
            rise,
            offset_spring: shift.into(),
            rotation_spring: twist.into(),
            breath_phase: breath,
            rest_weight: calm,
        }
    }
}

/// One foot.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredFoot<S> {
    /// In world space.
    position: Vec3,
    /// What it stands on or makes for.
    support: StoredSupport<S>,
    /// The fraction of the gait's cycle since it lifted.
    phase: f32,
}

impl<T, S: From<T>> From<Foot<T>> for StoredFoot<S> {
    fn from(Foot { position, support, phase }: Foot<T>) -> Self {
        Self { position, support: support.into(), phase }
    }
}

impl<S, T: From<S>> From<StoredFoot<S>> for Foot<T> {
    fn from(StoredFoot { position, support, phase }: StoredFoot<S>) -> Self {
        Self { position, support: support.into(), phase }
    }
}

/// What a foot is doing.
#[derive(Serialize, Deserialize)]
enum StoredSupport<S> {
    /// It stands on a foothold.
    Planted(StoredContact<S>),
    /// It is between two footholds.
    Swinging(StoredSwing<S>),
    /// It has no foothold.
    Free {
        /// Its place in the creature's space.
        held: Vec3,
        /// Seconds until the next search.
        wait: f32,
    },
}

impl<T, S: From<T>> From<Support<T>> for StoredSupport<S> {
    fn from(live: Support<T>) -> Self {
        match live {
            Support::Planted(contact) => Self::Planted(contact.into()),
            Support::Swinging(swing) => Self::Swinging(swing.into()),
            Support::Free { held, wait } => Self::Free { held, wait },
        }
    }
}

impl<S, T: From<S>> From<StoredSupport<S>> for Support<T> {
    fn from(stored: StoredSupport<S>) -> Self {
        match stored {
            StoredSupport::Planted(contact) => Self::Planted(contact.into()),
            StoredSupport::Swinging(swing) => Self::Swinging(swing.into()),
            StoredSupport::Free { held, wait } => Self::Free { held, wait },
        }
    }
}

/// A step under way.
#[derive(Serialize, Deserialize)]
struct StoredSwing<S> {
    /// Where the foot lifted.
    from: StoredContact<S>,
    /// Where it is to land.
    to: StoredContact<S>,
    /// 0 at lift-off and 1 at touch-down.
    progress: f32,
    /// The progress at which the target was last chosen.
    aimed_at: f32,
    /// The offset of the arc's top from each end, in world space.
    lifts: [Vec3; 2],
    /// The fraction of the step, at each end, in which the foot only rises or falls.
    hold: f32,
    /// The offset that keeps the path unbroken when it is changed in the air.
    slip: Vec3,
    /// Whether there is something near the path, so that each move has to be checked.
    guarded: bool,
}

impl<T, S: From<T>> From<Swing<T>> for StoredSwing<S> {
    fn from(live: Swing<T>) -> Self {
        let Swing {
            from,
            to,
            progress,
            aimed_at,
            from_lift,
            to_lift,
            vertical_fraction,
            retarget_offset,
            guarded,
        } = live;
        Self {
            from: from.into(),
            to: to.into(),
            progress,
            aimed_at,
            lifts: [from_lift, to_lift],
            hold: vertical_fraction,
            slip: retarget_offset,
            guarded,
        }
    }
}

impl<S, T: From<S>> From<StoredSwing<S>> for Swing<T> {
    fn from(stored: StoredSwing<S>) -> Self {
        let StoredSwing { from, to, progress, aimed_at, lifts, hold, slip, guarded } = stored;
        let [from_lift, to_lift] = lifts;
        Self {
            from: from.into(),
            to: to.into(),
            progress,
            aimed_at,
            from_lift,
            to_lift,
            vertical_fraction: hold,
            retarget_offset: slip,
            guarded,
        }
    }
}
