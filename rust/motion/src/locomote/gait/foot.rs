//! One foot: planted, swinging, or with nothing to stand on.

use super::foothold::{FOOT_ROOM, FootholdQuery};
use super::rig::LegLayout;
use super::stride::Stride;
use super::swing::{Clearance, Swing};
use crate::base::Transfer;
use crate::base::math::approach;
use crate::base::plausible::{Plausible, Share, plausible};
use crate::world::Contact;
use crate::world::{Tracked, Tracking};
use crate::{Hit, Pose, SurfaceId, World};
use arrayvec::ArrayVec;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Seconds between the searches of a foot that has found nothing.
const SEARCH_INTERVAL: f32 = 0.06;
/// A foot this far from home, in L, has been left behind, however near its hip it is.
const ASTRAY: f32 = 0.95;
/// In L: how far under a planted foot its ground is looked for, and how near is near enough.
const CHECKED_DEPTH: f32 = 0.05;
const SETTLED: f32 = 0.002;
/// How far a free foot keeps off a surface, in L.
const GAP: f32 = 0.025;
/// How far off a surface a ray starts, in L.
const NUDGE: f32 = 0.01;
/// The least cosine between a foot's ground and what replaces it, and between that and up.
const SAME_GROUND: f32 = 0.7;
/// The share of its reach at which a planted leg is overstretched.
const OVERSTRETCHED: f32 = 0.995;
/// The arc of a foot that comes down from the air, as a share of a step's.
const LANDING_STEP: f32 = 0.3;
/// A swing is aimed again until this share of it, and no sooner than this after the last time.
const REAIMING: (f32, f32) = (0.75, 0.2);
/// It is aimed again once its place has moved this far, or is this far from the hip, in L.
const STALE: (f32, f32) = (0.1, 0.98);
/// A swing ends in this tick if it would in this many.
const LAST_TICK: f32 = 1.2;
/// The shares of its spread and of its drop that a tucked leg keeps.
const TUCKED: (f32, f32) = (0.7, 0.35);
/// The most that a free leg reaches, in L.
const DANGLING: f32 = 0.95;
/// The half-life of a free foot's way to its place, in seconds, and its top speed in L/s.
const TUCKING: (f32, f32) = (0.05, 4.0);
/// The share of a foot's top speed that a free one has.
const FREE_SPEED: f32 = 0.85;
/// The farthest that a step goes from the hip, and the least room that it has along the ground, in L.
const FARTHEST_STEP: (f32, f32) = (0.92, 0.3);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Support<T> {
    Planted(Contact<T>),
    Swinging(Swing<T>),
    Free {
        /// The foot's place in the creature's space.
        held: Vec3,
        /// Seconds until the next search.
        wait: f32,
    },
}

/// One foot of a [`Walker`](super::Walker).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Foot<T = Tracked> {
    pub(super) position: Vec3,
    #[serde(rename = "contact")]
    pub(super) support: Support<T>,
    /// The share of the gait's cycle since this foot lifted.
    pub(super) phase: f32,
}

/// The ground points of a foot's two neighbours, each with the side of it to keep to.
pub(super) type Neighbours = ArrayVec<(Vec3, Vec3), 2>;

impl Foot {
    pub(super) fn visit_surfaces(&mut self, visit: &mut impl FnMut(&mut SurfaceId)) {
        match &mut self.support {
            Support::Planted(contact) => visit(&mut contact.tracked.surface),
            Support::Swinging(swing) => {
                visit(&mut swing.from.tracked.surface);
                visit(&mut swing.to.tracked.surface);
            }
            Support::Free { .. } => {}
        }
    }
}

impl<T: Tracking> Foot<T> {
    /// A foot that has yet to be placed.
    #[doc(hidden)]
    pub const UNPLACED: Self = Self {
        position: Vec3::ZERO,
        support: Support::Free { held: Vec3::ZERO, wait: 0.0 },
        phase: 0.0,
    };

    /// Where the foot is, in world space.
    pub fn position(&self) -> Vec3 {
        self.position
    }

    /// What it stands on, while it is planted.
    pub fn planted_on(&self) -> Option<Hit> {
        self.contact().map(Contact::hit)
    }

    /// What it stands on or is heading for.
    pub fn foothold(&self) -> Option<Hit> {
        self.destination().map(Contact::hit)
    }

    /// The normal of the ground under it. In a swing, that turns from one foothold's to the next's.
    pub fn normal(&self) -> Option<Vec3> {
        match &self.support {
            Support::Planted(contact) => Some(contact.normal),
            Support::Swinging(swing) => {
                swing.from.normal.lerp(swing.to.normal, swing.progress).try_normalize()
            }
            Support::Free { .. } => None,
        }
    }

    pub(crate) fn transferred<U: Tracking>(&self, by: &Transfer) -> Foot<U> {
        let support = match self.support {
            Support::Planted(contact) => Support::Planted(contact.transferred(by)),
            Support::Swinging(swing) => Support::Swinging(swing.transferred(by)),
            Support::Free { held, wait } => Support::Free { held: held * by.scale, wait },
        };
        Foot { position: by.point(self.position), support, phase: self.phase }
    }

    /// A foot at its home, on the ground if there is any.
    pub(super) fn placed(
        leg: usize,
        stride: &Stride,
        grounded: bool,
        world: &mut impl World,
    ) -> Self {
        let layout = &stride.rig.legs[leg].layout;
        let support = Support::Free { held: layout.home, wait: 0.0 };
        let mut foot = Self { position: stride.root.point(layout.home), support, phase: 0.0 };
        if grounded
            && layout.enabled
            && let Some(contact) = search::<T>(leg, 0.0, &[], stride, world)
        {
            (foot.position, foot.support) = (contact.point, Support::Planted(contact));
        }
        foot
    }

    pub(super) fn contact(&self) -> Option<&Contact<T>> {
        if let Support::Planted(contact) = &self.support { Some(contact) } else { None }
    }

    pub(super) fn swing(&self) -> Option<&Swing<T>> {
        if let Support::Swinging(swing) = &self.support { Some(swing) } else { None }
    }

    pub(super) fn destination(&self) -> Option<&Contact<T>> {
        self.contact().or(self.swing().map(|swing| &swing.to))
    }

    /// Moves with the ground. Returns false if what it stands on or heads for is gone.
    pub(super) fn follow(&mut self, carried: Option<&Pose>, world: &mut impl World) -> bool {
        if let Some(movement) = carried {
            self.position = movement.point(self.position);
        }
        match &mut self.support {
            Support::Planted(contact) => {
                let exists = contact.follow(world);
                self.position = contact.point;
                exists
            }
            Support::Swinging(swing) => {
                swing.from.follow(world);
                swing.to.follow(world)
            }
            Support::Free { .. } => true,
        }
    }

    /// Gives up its foothold, and stays where it is against `root`.
    pub(super) fn release(&mut self, root: &Pose, length: f32) {
        // Off the surface by a hair, so that rays from the foot start in the open.
        self.position +=
            self.contact().map_or(Vec3::ZERO, |contact| contact.normal * (GAP * length));
        self.support = Support::Free { held: root.local_point(self.position), wait: 0.0 };
    }

    /// Accepts its foothold as the best there is, so that it does not ask to step again at once.
    pub(super) fn stay(&mut self, leg: usize, stride: &Stride) {
        if let Support::Planted(contact) = &mut self.support {
            contact.is_best = true;
            contact.to_wanted = stride.root.point(stride.rig.legs[leg].layout.home) - contact.point;
        }
    }

    /// Puts a planted foot back on ground that has risen over it or sunk a little, as terrain does
    /// when its detail changes. Returns false if there is no ground there any more.
    pub(super) fn check_ground(
        &mut self,
        centre: Vec3,
        up: Vec3,
        layout: &LegLayout,
        world: &mut impl World,
    ) -> bool {
        let Support::Planted(contact) = &mut self.support else { return true };
        let (point, length, mask) = (contact.point, layout.reach, layout.search.mask);
        let depth = contact.normal * (CHECKED_DEPTH * length);
        let above = point + contact.normal * (layout.search.above * length);
        // A roof that the body is under too has not buried the foot.
        let cover = world
            .cast_ray(above, point - depth, mask)
            .filter(|hit| {
                hit.normal.dot(contact.normal) > SAME_GROUND && contact.normal.dot(up) > SAME_GROUND
            })
            .filter(|hit| hit.point.distance(point) > SETTLED * length)
            .filter(|hit| world.cast_ray(centre, hit.point + depth, mask).is_none());
        if let Some(hit) = cover {
            *contact =
                Contact { is_best: contact.is_best, ..Contact::new(&hit, contact.wanted(), world) };
            self.position = hit.point;
            return true;
        }
        // In a crease the first ray may start inside the other side, so one from the body follows.
        let mut finds = |from: Vec3| world.cast_ray(from, point - depth, mask).is_some();
        finds(point + depth) || finds(centre)
    }

    /// Whether a planted foot could not be held where it is.
    #[inline]
    pub(super) fn is_strained(&self, leg: usize, stride: &Stride) -> bool {
        let layout = &stride.rig.legs[leg].layout;
        let span = self.position.distance_squared(stride.hip(leg));
        let home = stride.root.point(layout.home);
        span > (OVERSTRETCHED * layout.reach).powi(2)
            || span < layout.min_reach.powi(2)
            || (self.position - home).reject_from_normalized(stride.up).length_squared()
                > (ASTRAY * layout.reach).powi(2)
    }

    /// Starts a step from wherever the foot is. Returns false, changing nothing, with no foothold.
    pub(super) fn step(
        &mut self,
        leg: usize,
        neighbours: &Neighbours,
        stride: &Stride,
        world: &mut impl World,
    ) -> bool {
        let Some(to) = search::<T>(leg, stride.swing_time, neighbours, stride, world) else {
            return false;
        };
        let mut clearance = clearance(leg, stride);
        let (from, progress) = match self.contact() {
            Some(contact) => (*contact, 0.0),
            // Already in the air, it has no need to lift.
            None => {
                clearance.height *= LANDING_STEP;
                (Contact::on(to.tracked, self.position, stride.up, self.position), 0.3)
            }
        };
        self.support = Support::Swinging(Swing::new(from, to, progress, &clearance, world));
        true
    }

    /// Carries a swing on by `progress`. Returns the foothold as the foot lands.
    pub(super) fn fly(
        &mut self,
        leg: usize,
        progress: f32,
        neighbours: impl Fn() -> Neighbours,
        stride: &Stride,
        world: &mut impl World,
    ) -> Option<Hit> {
        let Support::Swinging(swing) = &mut self.support else { return None };
        let layout = &stride.rig.legs[leg].layout;
        let (length, longest_move) = (layout.reach, stride.foot_speed * stride.delta);
        if !stride.coarse
            && swing.progress < REAIMING.0
            && swing.progress - swing.aimed_at > REAIMING.1
        {
            let time_left = (1.0 - swing.progress) / progress.max(1e-6) * stride.delta;
            let (wanted, hip, _) = forecast(leg, time_left, stride);
            swing.aimed_at = swing.progress;
            let is_stale = wanted.distance(swing.to.wanted()) > STALE.0 * length
                || hip.distance(swing.to.point) > STALE.1 * length;
            if is_stale && let Some(to) = search(leg, time_left, &neighbours(), stride, world) {
                swing.aim(to, &clearance(leg, stride), world);
            }
        }

        let hip = stride.hip(leg);
        let here = swing.point(swing.progress);
        let mut next = if swing.progress + LAST_TICK * progress >= 1.0 {
            1.0
        } else {
            swing.progress + progress
        };
        let mut on_path = swing.point(next);
        for _ in 0..2 {
            if on_path.distance_squared(here) > longest_move * longest_move {
                next = swing.progress
                    + (next - swing.progress) * 0.98 * longest_move / on_path.distance(here);
                on_path = swing.point(next);
            }
        }
        let departing = swing.progress == 0.0;
        swing.progress = next;
        let within_reach = layout.within_reach(hip, on_path);
        let mut position =
            self.position + (within_reach - self.position).clamp_length_max(longest_move);
        let on_course = position.distance_squared(on_path) < (2e-3 * length).powi(2);
        swing.guarded |= !on_course;
        let arriving = next >= 1.0 && on_course;
        let mut blocked = false;
        if swing.guarded && !stride.coarse {
            let nudge = |normal: Vec3, wanted: bool| {
                if wanted { normal * (NUDGE * length) } else { Vec3::ZERO }
            };
            let start = self.position + nudge(swing.from.normal, departing);
            if let Some(clear) =
                deflect(start, position + nudge(swing.to.normal, arriving), leg, stride, world)
            {
                (position, blocked) = (clear, true);
            }
        }
        self.position = position;
        if arriving && !blocked {
            let contact = swing.to;
            (self.position, self.support) = (contact.point, Support::Planted(contact));
            return Some(contact.hit());
        }
        if next >= 1.0 && (blocked || within_reach != on_path) {
            self.release(&stride.motion.pose, length);
        }
        None
    }

    /// Eases a free foot toward its home, or up under the body by `tuck`, from 0 to 1.
    /// Returns whether it is time to look for ground again.
    pub(super) fn hang(
        &mut self,
        leg: usize,
        tuck: f32,
        stride: &Stride,
        world: &mut impl World,
    ) -> bool {
        let Support::Free { held, wait } = &mut self.support else { return false };
        let (layout, root) = (&stride.rig.legs[leg].layout, &stride.motion.pose);
        let spread = layout.home - layout.hip;
        let tucked = spread * Vec3::new(TUCKED.0, TUCKED.1, TUCKED.0);
        let goal = stride.posture.point(
            layout.hip + spread.lerp(tucked, tuck).clamp_length_max(DANGLING * layout.reach),
        );
        *held += ((goal - *held) * approach(TUCKING.0, stride.delta))
            .clamp_length_max(TUCKING.1 * layout.reach * stride.delta);
        let (hip, wanted) = (stride.hip(leg), root.point(*held));
        let longest_move = (stride.foot_speed + stride.motion.velocity.y.abs()) * stride.delta;
        let wanted =
            self.position + (wanted - self.position).clamp_length_max(FREE_SPEED * longest_move);
        let position = deflect(self.position, wanted, leg, stride, world).unwrap_or(wanted);
        self.position = drag(position, hip, layout, world);
        *held = root.local_point(self.position);
        *wait -= stride.delta;
        let is_due = *wait <= 0.0;
        if is_due {
            *wait = SEARCH_INTERVAL;
        }
        is_due
    }
}

/// Where a foot that lands in `seconds` should go on level ground, where its hip will be then,
/// and the root's pose when the foot is due to be at home.
fn forecast(leg: usize, seconds: f32, stride: &Stride) -> (Vec3, Vec3, Pose) {
    let layout = &stride.rig.legs[leg].layout;
    let hip = stride.root_in(seconds).point(stride.posture.point(layout.hip));
    let midway = stride.root_in(seconds + stride.lead_time);
    let (up, offset) = (midway.up(), midway.point(layout.home) - hip);
    let drop = offset.dot(up);
    let widest = ((FARTHEST_STEP.0 * layout.reach).powi(2) - drop * drop)
        .max((FARTHEST_STEP.1 * layout.reach).powi(2))
        .sqrt();
    (hip + up * drop + (offset - up * drop).clamp_length_max(widest), hip, midway)
}

fn search<T: Tracking>(
    leg: usize,
    seconds: f32,
    neighbours: &[(Vec3, Vec3)],
    stride: &Stride,
    world: &mut impl World,
) -> Option<Contact<T>> {
    let layout = &stride.rig.legs[leg].layout;
    let (wanted, hip, midway) = forecast(leg, seconds, stride);
    let keep_apart = |wanted: Vec3, &(spot, side): &(Vec3, Vec3)| {
        wanted + side * (FOOT_ROOM * layout.reach - (wanted - spot).dot(side)).max(0.0)
    };
    // Standing, the home itself is what the foot answers for, even if that is out of reach.
    let due = if stride.moving { wanted } else { midway.point(layout.home) };
    let wanted = neighbours.iter().fold(wanted, keep_apart);
    let stance_hip = midway.point(stride.posture.point(layout.hip));
    let query = FootholdQuery {
        from: stride.centre(),
        wanted,
        hip,
        stance_hip,
        neighbours,
        ..FootholdQuery::at_home(layout, &midway)
    };
    query
        .find(world)
        .map(|hit| Contact { is_best: !stride.moving, ..Contact::new(&hit, due, world) })
}

fn clearance(leg: usize, stride: &Stride) -> Clearance {
    let layout = &stride.rig.legs[leg].layout;
    let height = stride.settings.step_height * layout.reach;
    Clearance {
        up: stride.up,
        height,
        length: layout.reach,
        is_rough: stride.is_rough,
        mask: (!stride.coarse).then_some(layout.search.mask),
    }
}

/// If the move is blocked, where the foot gets to by sliding up and over what is in its way.
fn deflect(
    from: Vec3,
    to: Vec3,
    leg: usize,
    stride: &Stride,
    world: &mut impl World,
) -> Option<Vec3> {
    let layout = &stride.rig.legs[leg].layout;
    let hit = world.cast_ray(from, to, layout.search.mask)?;
    let rest = to - hit.point;
    let climb = stride.up * -rest.dot(hit.normal);
    let slide = (rest + climb).reject_from_normalized(hit.normal).clamp_length_max(rest.length());
    let stop = hit.point + (from - hit.point).clamp_length_max(NUDGE * layout.reach);
    let off = GAP * layout.reach;
    let slid = stop + (slide + hit.normal * off).clamp_length_max(stop.distance(to).max(off));
    Some(if world.cast_ray(stop, slid, layout.search.mask).is_some() { stop } else { slid })
}

/// Brings a foot within reach of its hip. One that is caught behind a jamb slides along that.
fn drag(foot: Vec3, hip: Vec3, layout: &LegLayout, world: &mut impl World) -> Vec3 {
    let dragged = layout.within_reach(hip, foot);
    let reach_squared = dragged.distance_squared(hip);
    if reach_squared >= foot.distance_squared(hip) {
        return dragged;
    }
    let Some(hit) = world.cast_ray(foot, dragged, layout.search.mask) else { return dragged };
    let along = (foot - hip).reject_from_normalized(hit.normal);
    let room = reach_squared - (foot - hip - along).length_squared();
    if room > 0.0 { foot - along + along.clamp_length_max(room.sqrt()) } else { dragged }
}

impl<T: Plausible> Plausible for Foot<T> {
    fn is_plausible(&self) -> bool {
        plausible!(self.position, Share(self.phase))
            && match &self.support {
                Support::Planted(contact) => contact.is_plausible(),
                Support::Swinging(swing) => swing.is_plausible(),
                Support::Free { held, wait } => plausible!(*held, *wait),
            }
    }
}
