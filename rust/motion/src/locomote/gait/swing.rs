//! A foot's path through the air.

use crate::World;
use crate::base::Transfer;
use crate::base::math::smoothstep;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::world::Contact;
use crate::world::Tracking;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Arcs to try in turn: extra height in L, and the share of the swing at each end without travel.
const ARCS: [(f32, f32); 4] = [(0.0, 0.05), (0.1, 0.14), (0.22, 0.22), (0.38, 0.26)];
/// The least cosine between up and ground that a foot lifts straight off.
const LEVEL: f32 = 0.9;
/// How much of up a lift off steeper ground has.
const UPWARD: f32 = 0.4;
/// A step that rises or falls by this many L is checked in every tick.
const ROUGH: f32 = 0.1;
/// The room that an arc must have: a share of its lift, and at most this in L.
const MARGIN: (f32, f32) = (0.4, 0.04);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Swing<T> {
    pub from: Contact<T>,
    pub to: Contact<T>,
    /// 0 at lift-off and 1 at touch-down.
    pub progress: f32,
    /// The progress at which the target was last chosen.
    pub aimed_at: f32,
    /// How far the top of the arc stands off each end, in world space.
    lifts: [Vec3; 2],
    hold: f32,
    /// What keeps the path unbroken when it is changed in the air. It fades as the foot travels.
    slip: Vec3,
    /// Whether there is something near the path, so that each move has to be checked.
    pub guarded: bool,
}

/// What an arc has to suit.
pub(super) struct Clearance {
    pub up: Vec3,
    /// The arc's height on level ground, and L, in metres.
    pub height: f32,
    pub length: f32,
    /// Whether any foot has met uneven ground, so that there is likely to be more.
    pub is_rough: bool,
    /// The layers to clear, or `None` not to check.
    pub mask: Option<u32>,
}

impl<T: Tracking> Swing<T> {
    pub fn transferred<U: Tracking>(&self, by: &Transfer) -> Swing<U> {
        let Self { progress, aimed_at, hold, guarded, .. } = *self;
        let (from, to) = (self.from.transferred(by), self.to.transferred(by));
        let (lifts, slip) = (self.lifts.map(|lift| by.vector(lift)), by.vector(self.slip));
        Swing { from, to, progress, aimed_at, lifts, hold, slip, guarded }
    }

    /// A swing that is at `from` when it has come as far as `progress`.
    pub fn new(
        from: Contact<T>,
        to: Contact<T>,
        progress: f32,
        clearance: &Clearance,
        world: &mut impl World,
    ) -> Self {
        let mut swing = Self {
            from,
            to,
            progress,
            aimed_at: 0.0,
            lifts: [Vec3::ZERO; 2],
            hold: 0.0,
            slip: Vec3::ZERO,
            guarded: progress > 0.0 || clearance.is_rough,
        };
        swing.plan(from.point, to, clearance, world);
        swing
    }

    /// The same path, with some of it passed already.
    pub fn at(self, progress: f32) -> Self {
        Self { progress, ..self }
    }

    /// As [`Self::new`], for a foot that comes down from the air onto ground that is known to be there.
    pub fn dropping(
        from: Contact<T>,
        to: Contact<T>,
        progress: f32,
        clearance: &Clearance,
        world: &mut impl World,
    ) -> Self {
        Self { guarded: false, ..Self::new(from, to, progress, clearance, world) }
    }

    /// Heads for `to` from where the foot is now.
    pub fn aim(&mut self, to: Contact<T>, clearance: &Clearance, world: &mut impl World) {
        self.plan(self.point(self.progress), to, clearance, world);
    }

    /// Takes the lowest arc from `here` to `to` that is clear.
    fn plan(&mut self, here: Vec3, to: Contact<T>, clearance: &Clearance, world: &mut impl World) {
        let Clearance { up, length, .. } = *clearance;
        (self.to, self.aimed_at) = (to, self.progress);
        let span = to.point - self.from.point;
        // A shuffle lifts less than a stride.
        let height = clearance.height * (0.5 + span.length() / length).min(1.0);
        // Between normals that part, the ground bulges by about this much.
        let height = height + (to.normal - self.from.normal).dot(span).max(0.0) / 8.0;
        let away = [self.from.normal, to.normal].map(|normal| match normal.dot(up) {
            level if level > LEVEL => up,
            level => (normal + up * (UPWARD + UPWARD * level)).normalize_or(up),
        });
        let first_hold = self.hold;
        self.guarded |= away != [up; 2] || span.dot(up).abs() > ROUGH * length;
        for (extra, hold) in ARCS {
            self.lifts = away.map(|away| away * (height + extra * length));
            self.hold = if self.progress > 0.5 { first_hold } else { hold };
            self.slip = Vec3::ZERO;
            self.slip =
                (here - self.point(self.progress)) / (1.0 - self.travel(self.progress)).max(1e-3);
            if clearance.mask.is_none_or(|mask| self.is_clear(length, mask, world)) {
                break;
            }
            self.guarded = true;
        }
    }

    /// The share of the way that is covered. It waits for the lift, and ends before the landing.
    pub fn travel(&self, progress: f32) -> f32 {
        smoothstep(self.hold, 1.0 - self.hold, progress)
    }

    pub fn point(&self, progress: f32) -> Vec3 {
        let travel = self.travel(progress);
        let lift = self.lifts[0].lerp(self.lifts[1], travel) * rise(progress);
        self.to.point + (self.from.point - self.to.point + self.slip) * (1.0 - travel) + lift
    }

    /// Casts along the rest of the arc, a little inside it, so that the toe does not graze.
    fn is_clear(&self, length: f32, mask: u32, world: &mut impl World) -> bool {
        let nudge = 0.01 * length;
        let mut from = self.point(self.progress) + self.from.normal * nudge;
        let stops: &[f32] =
            if self.guarded { &[0.15, 0.35, 0.5, 0.65, 0.85, 1.0] } else { &[0.25, 0.75, 1.0] };
        stops.iter().filter(|&&stop| stop > self.progress).all(|&stop| {
            let lift = self.lifts[0].lerp(self.lifts[1], self.travel(stop)) * rise(stop);
            let margin = (lift * MARGIN.0).clamp_length_max(MARGIN.1 * length);
            let to = self.point(stop) + if stop == 1.0 { self.to.normal * nudge } else { -margin };
            world.cast_ray(std::mem::replace(&mut from, to), to, mask).is_none()
        })
    }
}

/// The share of an arc's full height.
#[inline]
pub(super) fn rise(progress: f32) -> f32 {
    4.0 * progress * (1.0 - progress)
}

impl<T: Plausible> Plausible for Swing<T> {
    fn is_plausible(&self) -> bool {
        plausible!(self.from, self.to, self.lifts[..], self.slip)
            && plausible!(Share(self.progress), Share(self.aimed_at), Share(self.hold))
    }
}
