//! Moves one foot through a tick: lifts it, swings it, lands it, or lets it hang.
//!
//! A planted foot lifts when the schedule says so, or sooner if it could not be held without sliding.
//! A foot in the air is limited to its leg's reach and a top speed, and slides over what it meets. If
//! that keeps it from its foothold, it hangs free and searches again. Points are in world space.

use super::foot::{Foot, SURFACE_GAP, Support};
use super::foothold::NeighbourFoot;
use super::landing::{LandingForecast, find_landing};
use super::layout::{LegLayout, MAX_EXTENSION};
use super::step_context::StepContext;
use super::swing::{Clearance, RAY_OFFSET, Swing};
use super::tick_io::FootEvent;
use crate::base::math::{approach, ramp};
use crate::world::{Contact, Tracking};
use crate::{Hit, World};
use arrayvec::ArrayVec;
use glam::Vec3;

/// A planted foot this far from home, in L, has been left behind, however near its hip it is.
const MAX_HOME_DISTANCE: f32 = 0.95;

/// The tuning of a foot that is between two footholds.
struct SwingTuning {
    /// The height of the arc of a foot that is in the air already, as a fraction of a step's.
    airborne_height: f32,
    /// The progress at which such a foot's swing starts.
    airborne_progress: f32,
    /// A swing is retargeted only before this progress.
    retarget_until: f32,
    /// The least progress between two checks of its target.
    retarget_interval: f32,
    /// It is retargeted once the place that it should land has moved this far, in L.
    retarget_distance: f32,
    /// It is also retargeted if its target will be this far from the hip, in L.
    retarget_reach: f32,
    /// A swing ends in this tick if it would within this many ticks.
    finish_ticks: f32,
    /// A swing that is too fast is slowed to this fraction of the foot's top speed.
    slowed_speed: f32,
    /// How many times it is slowed in a tick. The path is curved, so once may not be enough.
    slowing_passes: usize,
    /// A foot this near to its path is on it, in L.
    path_tolerance: f32,
}

const SWING: SwingTuning = SwingTuning {
    airborne_height: 0.3,
    airborne_progress: 0.3,
    retarget_until: 0.75,
    retarget_interval: 0.2,
    retarget_distance: 0.1,
    retarget_reach: 0.98,
    finish_ticks: 1.2,
    slowed_speed: 0.98,
    slowing_passes: 2,
    path_tolerance: 2e-3,
};

/// The tuning of a foot that has no foothold.
struct FreeTuning {
    /// Seconds between its searches for one.
    search_interval: f32,
    /// How far it is tucked up while it searches or its leg is borrowed, from 0 to 1.
    hanging_tuck: f32,
    /// The fraction of its horizontal offset from the hip that a fully tucked foot keeps.
    tucked_spread: f32,
    /// The fraction of its vertical offset that it keeps.
    tucked_drop: f32,
    /// A hind leg whose reach is this many times L pushes the body off in a jump.
    pushing_reach: f32,
    /// It is stretched out behind while the sine of the body's climb is over this.
    trailing_slope: f32,
    /// The farthest from the hip that it is held, in L.
    max_reach: f32,
    /// The half-life of its distance from its goal, in seconds.
    half_life: f32,
    /// Its top speed relative to the body, in L/s.
    max_relative_speed: f32,
    /// Its top speed in the world, as a fraction of a swinging foot's.
    speed_fraction: f32,
}

const FREE: FreeTuning = FreeTuning {
    search_interval: 0.06,
    hanging_tuck: 0.2,
    tucked_spread: 0.7,
    tucked_drop: 0.35,
    pushing_reach: 1.12,
    trailing_slope: 0.15,
    max_reach: 0.95,
    half_life: 0.05,
    max_relative_speed: 4.0,
    speed_fraction: 0.85,
};

/// The footholds of the legs before and after a leg, going round the body.
pub(super) type NeighbourFeet = ArrayVec<NeighbourFoot, 2>;

/// What one foot is to do in a tick.
pub(super) struct FootOrder {
    /// The leg's index in the rig.
    pub leg: usize,
    /// Whether the schedule says that it should lift.
    pub is_due: bool,
    /// Whether to check that its ground is as it was.
    pub checks_ground: bool,
    /// The fraction of a swing that passes.
    pub swing_advance: f32,
    /// While the body is airborne, how far the leg is tucked up, from 0 to 1.
    pub tuck: Option<f32>,
}

impl<T: Tracking> Foot<T> {
    /// A foot at its home, on the ground if there is any.
    pub(super) fn placed(
        leg: usize,
        context: &StepContext,
        is_grounded: bool,
        world: &mut impl World,
    ) -> Self {
        let layout = context.layout(leg);
        let mut foot = Self {
            position: context.root.point(layout.home),
            support: Support::Free { held: layout.home, wait: 0.0 },
            phase: 0.0,
        };
        if is_grounded
            && layout.enabled
            && let Some(contact) = find_landing(leg, 0.0, &[], context, world)
        {
            foot.plant(contact);
        }
        foot
    }

    /// Moves the foot on by a tick. `neighbours` is called only when a foothold is searched for.
    #[inline]
    pub(super) fn advance(
        &mut self,
        order: &FootOrder,
        neighbours: impl Fn() -> NeighbourFeet,
        context: &StepContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let leg = order.leg;
        let layout = context.layout(leg);
        if let Some(at) = self.planted_on() {
            let has_lost_ground = order.checks_ground
                && !self.check_ground(context.centre(), context.up, layout, world);
            let must_lift = has_lost_ground || self.is_strained(leg, context);
            if !must_lift && !order.is_due {
                return;
            }
            self.phase = if self.phase >= 1.0 { self.phase.fract() } else { 0.0 };
            let has_started = self.start_swing(leg, &neighbours(), context, world);
            if !has_started {
                if !must_lift {
                    self.accept_foothold(leg, context);
                    return;
                }
                self.release(&context.motion.pose, context.rig.length);
            }
            report(FootEvent { leg, planted: false, at });
        }

        if let Support::Free { .. } = self.support {
            let tuck = if layout.enabled {
                order.tuck.unwrap_or(FREE.hanging_tuck)
            } else if layout.is_borrowed {
                FREE.hanging_tuck
            } else {
                1.0
            };
            let is_search_due = self.hang(leg, tuck, context, world);
            if is_search_due && layout.enabled && order.tuck.is_none() {
                self.start_swing(leg, &neighbours(), context, world);
            }
        } else if let Some(at) =
            self.advance_swing(leg, order.swing_advance, neighbours, context, world)
        {
            report(FootEvent { leg, planted: true, at });
        }
    }

    /// Whether a planted foot could not be held where it is.
    #[inline]
    fn is_strained(&self, leg: usize, context: &StepContext) -> bool {
        let layout = context.layout(leg);
        let span_squared = self.position.distance_squared(context.hip(leg));
        let from_home = self.position - context.root.point(layout.home);
        span_squared > (MAX_EXTENSION * layout.reach).powi(2)
            || span_squared < layout.min_reach.powi(2)
            || from_home.reject_from_normalized(context.up).length_squared()
                > (MAX_HOME_DISTANCE * layout.reach).powi(2)
    }

    /// Accepts its foothold as the best there is, so that it does not ask to step again at once.
    fn accept_foothold(&mut self, leg: usize, context: &StepContext) {
        if let Support::Planted(contact) = &mut self.support {
            contact.is_best = true;
            contact.to_wanted = context.root.point(context.layout(leg).home) - contact.point;
        }
    }

    /// Starts a step from wherever the foot is. Returns false, changing nothing, with no foothold.
    fn start_swing(
        &mut self,
        leg: usize,
        neighbours: &NeighbourFeet,
        context: &StepContext,
        world: &mut impl World,
    ) -> bool {
        let Some(to) = find_landing::<T>(leg, context.swing_time, neighbours, context, world)
        else {
            return false;
        };
        let mut clearance = clearance(leg, context);
        let swing = match self.contact() {
            Some(&from) => Swing::new(from, to, 0.0, &clearance, world),
            // Already in the air, it has no need to lift.
            None => {
                clearance.height *= SWING.airborne_height;
                let from = Contact::on(to.tracked, self.position, context.up, self.position);
                Swing::new(from, to, SWING.airborne_progress, &clearance, world)
            }
        };
        self.support = Support::Swinging(swing);
        true
    }

    /// Carries a swing on by `advance`, a fraction of it. Returns the foothold as the foot lands.
    fn advance_swing(
        &mut self,
        leg: usize,
        advance: f32,
        neighbours: impl Fn() -> NeighbourFeet,
        context: &StepContext,
        world: &mut impl World,
    ) -> Option<Hit> {
        let Support::Swinging(swing) = &mut self.support else { return None };
        let layout = context.layout(leg);
        let max_move = context.foot_speed * context.delta;
        if !context.coarse {
            retarget(swing, leg, advance, neighbours, context, world);
        }

        let is_departing = swing.progress == 0.0;
        let on_path = advance_along_path(swing, advance, max_move);
        let within_reach = layout.within_reach(context.hip(leg), on_path);
        let position = self.position + (within_reach - self.position).clamp_length_max(max_move);
        let is_on_path =
            position.distance_squared(on_path) < (SWING.path_tolerance * layout.reach).powi(2);
        swing.guarded |= !is_on_path;
        let has_ended = swing.progress >= 1.0;
        let is_arriving = has_ended && is_on_path;

        let mut deflected = None;
        if swing.guarded && !context.coarse {
            // The ray must not hit the ground that the foot leaves or lands on.
            let offset = RAY_OFFSET * layout.reach;
            let start_offset = if is_departing { swing.from.normal * offset } else { Vec3::ZERO };
            let end_offset = if is_arriving { swing.to.normal * offset } else { Vec3::ZERO };
            let start = self.position + start_offset;
            deflected = deflect(start, position + end_offset, layout, context.up, world);
        }
        let is_blocked = deflected.is_some();
        if is_arriving && !is_blocked {
            let contact = swing.to;
            self.plant(contact);
            return Some(contact.hit());
        }
        self.position = deflected.unwrap_or(position);
        if has_ended && (is_blocked || within_reach != on_path) {
            self.release(&context.motion.pose, layout.reach);
        }
        None
    }

    /// Eases a free foot toward its home, or up under the body by `tuck`, from 0 to 1.
    /// Returns whether it is time to look for ground again.
    fn hang(
        &mut self,
        leg: usize,
        tuck: f32,
        context: &StepContext,
        world: &mut impl World,
    ) -> bool {
        let Support::Free { held, wait } = &mut self.support else { return false };
        let layout = context.layout(leg);
        let root = &context.motion.pose;
        let delta = context.delta;

        let at_home = layout.home - layout.hip;
        let tucked = at_home * Vec3::new(FREE.tucked_spread, FREE.tucked_drop, FREE.tucked_spread);
        let mut offset = at_home.lerp(tucked, tuck);
        // Long hind legs have pushed it off, and trail while it rises.
        let velocity = context.motion.velocity;
        let is_long = layout.reach > FREE.pushing_reach * context.rig.length;
        if is_long && layout.hip.z > context.rig.centre.z && velocity.y > 0.0 && velocity.z < 0.0 {
            let trailing = (velocity.normalize() * -layout.reach).with_x(at_home.x);
            offset = offset
                .lerp(trailing, ramp(0.0, FREE.trailing_slope, velocity.y / velocity.length()));
        }
        let offset = offset.clamp_length_max(FREE.max_reach * layout.reach);
        let goal = context.posture.point(layout.hip + offset);
        let easing = (goal - *held) * approach(FREE.half_life, delta);
        *held += easing.clamp_length_max(FREE.max_relative_speed * layout.reach * delta);

        let max_move = (context.foot_speed + context.motion.velocity.y.abs()) * delta;
        let movement = root.point(*held) - self.position;
        let wanted = self.position + movement.clamp_length_max(FREE.speed_fraction * max_move);
        let position = deflect(self.position, wanted, layout, context.up, world).unwrap_or(wanted);
        self.position = drag_into_reach(position, context.hip(leg), layout, world);
        *held = root.local_point(self.position);

        *wait -= delta;
        let is_search_due = *wait <= 0.0;
        if is_search_due {
            *wait = FREE.search_interval;
        }
        is_search_due
    }
}

/// Now and then, finds a swing a new foothold if the body has changed course.
#[inline]
fn retarget<T: Tracking>(
    swing: &mut Swing<T>,
    leg: usize,
    advance: f32,
    neighbours: impl Fn() -> NeighbourFeet,
    context: &StepContext,
    world: &mut impl World,
) {
    let is_check_due = swing.progress < SWING.retarget_until
        && swing.progress - swing.aimed_at > SWING.retarget_interval;
    if !is_check_due {
        return;
    }
    swing.aimed_at = swing.progress;
    let reach = context.layout(leg).reach;
    let time_left = (1.0 - swing.progress) / advance.max(1e-6) * context.delta;
    let forecast = LandingForecast::new(leg, time_left, context);
    let is_stale = forecast.wanted.distance(swing.to.wanted()) > SWING.retarget_distance * reach
        || forecast.hip.distance(swing.to.point) > SWING.retarget_reach * reach;
    if is_stale && let Some(to) = find_landing(leg, time_left, &neighbours(), context, world) {
        swing.aim(to, &clearance(leg, context), world);
    }
}

/// Adds `advance` to a swing's progress, or less if that would move the foot farther than `max_move`.
/// Returns the new point on its path.
#[inline]
fn advance_along_path(swing: &mut Swing<impl Tracking>, advance: f32, max_move: f32) -> Vec3 {
    let start = swing.progress;
    let start_point = swing.point(start);
    let mut end = if start + SWING.finish_ticks * advance >= 1.0 { 1.0 } else { start + advance };
    let mut end_point = swing.point(end);
    for _pass in 0..SWING.slowing_passes {
        if end_point.distance_squared(start_point) > max_move * max_move {
            let distance = end_point.distance(start_point);
            end = start + (end - start) * SWING.slowed_speed * max_move / distance;
            end_point = swing.point(end);
        }
    }
    swing.progress = end;
    end_point
}

fn clearance(leg: usize, context: &StepContext) -> Clearance {
    let layout = context.layout(leg);
    Clearance {
        up: context.up,
        height: context.settings.step_height * layout.reach,
        length: layout.reach,
        is_rough: context.is_rough,
        max_vertical_fraction: 0.5,
        mask: (!context.coarse).then_some(layout.search.mask),
    }
}

/// If the move is blocked, where the foot gets to by sliding up and over the obstacle.
fn deflect(
    from: Vec3,
    to: Vec3,
    layout: &LegLayout,
    up: Vec3,
    world: &mut impl World,
) -> Option<Vec3> {
    let hit = world.cast_ray(from, to, layout.search.mask)?;
    let remaining = to - hit.point;
    let climb = up * -remaining.dot(hit.normal);
    let slide =
        (remaining + climb).reject_from_normalized(hit.normal).clamp_length_max(remaining.length());
    let stop = hit.point + (from - hit.point).clamp_length_max(RAY_OFFSET * layout.reach);
    let gap = SURFACE_GAP * layout.reach;
    let slid = stop + (slide + hit.normal * gap).clamp_length_max(stop.distance(to).max(gap));
    let is_slide_blocked = world.cast_ray(stop, slid, layout.search.mask).is_some();
    Some(if is_slide_blocked { stop } else { slid })
}

/// Brings a foot within reach of its hip. One that is caught behind an obstacle slides along that.
fn drag_into_reach(foot: Vec3, hip: Vec3, layout: &LegLayout, world: &mut impl World) -> Vec3 {
    let dragged = layout.within_reach(hip, foot);
    let reach_squared = dragged.distance_squared(hip);
    if reach_squared >= foot.distance_squared(hip) {
        return dragged;
    }
    let Some(hit) = world.cast_ray(foot, dragged, layout.search.mask) else { return dragged };
    let along_surface = (foot - hip).reject_from_normalized(hit.normal);
    let spare_squared = reach_squared - (foot - hip - along_surface).length_squared();
    if spare_squared > 0.0 {
        foot - along_surface + along_surface.clamp_length_max(spare_squared.sqrt())
    } else {
        dragged
    }
}
