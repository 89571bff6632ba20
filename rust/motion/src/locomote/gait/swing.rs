//! A foot's path through the air, in world space.
//!
//! The foot eases along the line between two footholds, with a parabola added that lifts it off the
//! ground at each end. It rises before it travels and arrives before it falls, so it does not scuff.
//! Of several arcs, it takes the lowest that rays find clear.

use crate::World;
use crate::base::Transfer;
use crate::base::math::smoothstep;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::world::{Contact, Tracking};
use glam::Vec3;

/// How far off a surface a ray along a foot's path starts or ends, in L.
pub(super) const RAY_OFFSET: f32 = 0.01;

struct Tuning {
    /// The fraction of the full height that the shortest step lifts by.
    min_height_fraction: f32,
    /// The least cosine between up and ground that a foot lifts straight up from.
    level_cosine: f32,
    /// The weight of up in the direction of a lift off a wall, where the wall's normal has 1.
    up_weight: f32,
    /// A step that rises or falls by more than this is checked in every tick, in L.
    rough_height: f32,
    /// The room that an arc must have under it, as a fraction of its lift.
    margin_fraction: f32,
    /// The most room that it must have, in L.
    max_margin: f32,
    /// The values of progress that the rays along an arc go between.
    checkpoints: &'static [f32],
    /// The same for a guarded swing.
    guarded_checkpoints: &'static [f32],
}

const TUNING: Tuning = Tuning {
    min_height_fraction: 0.5,
    level_cosine: 0.9,
    up_weight: 0.4,
    rough_height: 0.1,
    margin_fraction: 0.4,
    max_margin: 0.04,
    checkpoints: &[0.25, 0.75, 1.0],
    guarded_checkpoints: &[0.15, 0.35, 0.5, 0.65, 0.85, 1.0],
};

struct ArcShape {
    /// Added to the height of the step, in L.
    extra_height: f32,
    /// The fraction of the swing, at each end, in which the foot only rises or falls.
    vertical_fraction: f32,
}

/// The arcs to try, the lowest first.
const ARCS: [ArcShape; 4] = [
    ArcShape { extra_height: 0.0, vertical_fraction: 0.05 },
    ArcShape { extra_height: 0.1, vertical_fraction: 0.14 },
    ArcShape { extra_height: 0.22, vertical_fraction: 0.22 },
    ArcShape { extra_height: 0.38, vertical_fraction: 0.26 },
];

/// A step under way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Swing<T> {
    /// Where the foot lifted.
    pub from: Contact<T>,
    /// Where it is to land.
    pub to: Contact<T>,
    /// 0 at lift-off and 1 at touch-down.
    pub progress: f32,
    /// The progress at which the target was last chosen.
    pub aimed_at: f32,
    /// The offset of the arc's top from the ground at `from`.
    pub from_lift: Vec3,
    /// The same at `to`.
    pub to_lift: Vec3,
    /// The fraction of the swing, at each end, in which the foot only rises or falls.
    pub vertical_fraction: f32,
    /// The offset that keeps the path unbroken when it is changed in the air. It fades with travel.
    pub retarget_offset: Vec3,
    /// Whether there is something near the path, so that each move has to be checked.
    pub guarded: bool,
}

/// What an arc has to suit.
pub(super) struct Clearance {
    /// The creature's up, in world space.
    pub up: Vec3,
    /// The arc's height on level ground, in metres.
    pub height: f32,
    /// L, in metres.
    pub length: f32,
    /// Whether any foot has met uneven ground, so that there is likely to be more.
    pub is_rough: bool,
    /// The most of a swing, at each end, in which the foot only rises or falls. It travels faster for that.
    pub max_vertical_fraction: f32,
    /// The layers to clear, or `None` not to check.
    pub mask: Option<u32>,
}

impl<T: Tracking> Swing<T> {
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
            from_lift: Vec3::ZERO,
            to_lift: Vec3::ZERO,
            vertical_fraction: 0.0,
            retarget_offset: Vec3::ZERO,
            guarded: progress > 0.0 || clearance.is_rough,
        };
        swing.plan(from.point, to, clearance, world);
        swing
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

    /// The same path, with some of it passed already.
    pub fn at(self, progress: f32) -> Self {
        Self { progress, ..self }
    }

    /// The same swing in another world.
    pub fn transferred<U: Tracking>(&self, by: &Transfer) -> Swing<U> {
        Swing {
            from: self.from.transferred(by),
            to: self.to.transferred(by),
            progress: self.progress,
            aimed_at: self.aimed_at,
            from_lift: by.vector(self.from_lift),
            to_lift: by.vector(self.to_lift),
            vertical_fraction: self.vertical_fraction,
            retarget_offset: by.vector(self.retarget_offset),
            guarded: self.guarded,
        }
    }

    /// Heads for `to` from where the foot is now.
    pub fn aim(&mut self, to: Contact<T>, clearance: &Clearance, world: &mut impl World) {
        self.plan(self.point(self.progress), to, clearance, world);
    }

    /// The fraction of the distance between the footholds that is covered at `progress`.
    pub fn travel(&self, progress: f32) -> f32 {
        smoothstep(self.vertical_fraction, 1.0 - self.vertical_fraction, progress)
    }

    /// Where the foot is at `progress`.
    pub fn point(&self, progress: f32) -> Vec3 {
        let travel = self.travel(progress);
        let to_start = self.from.point - self.to.point + self.retarget_offset;
        self.to.point + to_start * (1.0 - travel) + self.lift(progress, travel)
    }

    /// The foot's offset from the line between the footholds.
    #[inline]
    fn lift(&self, progress: f32, travel: f32) -> Vec3 {
        self.from_lift.lerp(self.to_lift, travel) * rise(progress)
    }

    /// Takes the lowest arc from `here` to `to` that is clear, or else the highest.
    fn plan(&mut self, here: Vec3, to: Contact<T>, clearance: &Clearance, world: &mut impl World) {
        let Clearance { up, length, .. } = *clearance;
        self.to = to;
        self.aimed_at = self.progress;

        let span = to.point - self.from.point;
        // A short step lifts less than a long one.
        let height_fraction = (TUNING.min_height_fraction + span.length() / length).min(1.0);
        // Between normals that diverge, the ground bulges about as a circle does over its chord.
        let bulge = (to.normal - self.from.normal).dot(span).max(0.0) / 8.0;
        let height = clearance.height * height_fraction + bulge;

        let from_direction = lift_direction(self.from.normal, up);
        let to_direction = lift_direction(to.normal, up);
        self.guarded |= from_direction != up
            || to_direction != up
            || span.dot(up).abs() > TUNING.rough_height * length;

        for arc in &ARCS {
            let arc_height = height + arc.extra_height * length;
            self.from_lift = from_direction * arc_height;
            self.to_lift = to_direction * arc_height;
            // Past the top of the arc, the timing stays as it is.
            if self.progress <= 0.5 {
                self.vertical_fraction = arc.vertical_fraction.min(clearance.max_vertical_fraction);
            }
            self.pass_through(here);
            if clearance.mask.is_none_or(|mask| self.is_clear(length, mask, world)) {
                break;
            }
            self.guarded = true;
        }
    }

    /// Offsets the path so that it is at `here` now.
    fn pass_through(&mut self, here: Vec3) {
        self.retarget_offset = Vec3::ZERO;
        let error = here - self.point(self.progress);
        self.retarget_offset = error / (1.0 - self.travel(self.progress)).max(1e-3);
    }

    /// Casts along the rest of the arc, a little inside it, so that the toe does not graze.
    fn is_clear(&self, length: f32, mask: u32, world: &mut impl World) -> bool {
        let ray_offset = RAY_OFFSET * length;
        let checkpoints =
            if self.guarded { TUNING.guarded_checkpoints } else { TUNING.checkpoints };
        let mut from = self.point(self.progress) + self.from.normal * ray_offset;
        for &progress in checkpoints.iter().filter(|&&progress| progress > self.progress) {
            let offset = if progress == 1.0 {
                self.to.normal * ray_offset
            } else {
                let margin = self.lift(progress, self.travel(progress)) * TUNING.margin_fraction;
                -margin.clamp_length_max(TUNING.max_margin * length)
            };
            let to = self.point(progress) + offset;
            if world.cast_ray(from, to, mask).is_some() {
                return false;
            }
            from = to;
        }
        true
    }
}

/// The fraction of an arc's full height at `progress`.
#[inline]
pub(super) fn rise(progress: f32) -> f32 {
    4.0 * progress * (1.0 - progress)
}

/// The direction in which a foot lifts off ground with this normal.
fn lift_direction(normal: Vec3, up: Vec3) -> Vec3 {
    let cosine = normal.dot(up);
    if cosine > TUNING.level_cosine {
        return up;
    }
    (normal + up * (TUNING.up_weight + TUNING.up_weight * cosine)).normalize_or(up)
}

impl<T: Plausible> Plausible for Swing<T> {
    fn is_plausible(&self) -> bool {
        plausible!(self.from, self.to, self.from_lift, self.to_lift, self.retarget_offset)
            && plausible!(Share(self.progress), Share(self.aimed_at), Share(self.vertical_fraction))
    }
}
