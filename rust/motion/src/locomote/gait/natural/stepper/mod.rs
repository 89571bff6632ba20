//! One foot of a natural gait: when it lifts, and where it lands.
//!
//! Each foot has a phase of its own, which is pulled toward the one that the rhythm has for it. So a foot
//! can lift early or wait for its partner, and then fall back into step. Directions are in world space.
//! Tuning has its lengths in the leg's own height.

mod guiding;
mod leg_context;
mod placing;
mod rolling;

pub(super) use leg_context::LegContext;

use super::context::NaturalContext;
use super::foothold::SoleSearch;
use super::rhythm::Rhythm;
use super::rig::{NaturalLeg, horizontal};
use crate::base::math::{facing, lerp, ramp, wrap_cycle};
use crate::base::plausible::{Plausible, Share, Unit, plausible};
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::swing::Swing;
use crate::locomote::gait::{Foot, FootEvent};
use crate::solve::leg::FootRoll;
use crate::world::{Contact, Tracking};
use crate::{Transform, World};
use glam::Vec3;

/// How far from its home a foot may stand without stepping there.
struct HomeTolerance {
    distance: f32,
    /// The sine of the angle between its heading and the body's.
    sine: f32,
}

struct Tuning {
    /// While the creature is coming to a stop.
    stopping_tolerance: HomeTolerance,
    /// Once it is at rest.
    idle_tolerance: HomeTolerance,
    /// A foot is sped up by this times the fraction of a stride that it is behind.
    catch_up_gain: f32,
    /// The most that it is sped up or slowed, as a fraction of the gait's rate.
    max_catch_up: f32,
    /// The most that a planted foot is slowed, since the body leaves it behind meanwhile.
    max_planted_slowing: f32,
    /// The fraction of a stride for which a walking foot waits for its partner to land.
    max_partner_wait: f32,
    /// The most of its swing that a foot skips, when it lifts between two ticks.
    max_initial_progress: f32,
    /// A step is aimed again once its target has moved this far.
    retarget_distance: f32,
    /// The same late in the swing.
    late_retarget_distance: f32,
    /// The fraction of a swing from which it is late.
    late_swing: f32,
    /// The fraction of a swing from which the target stays as it is.
    last_retarget: f32,
    /// The least fraction of a swing between two aims.
    retarget_interval: f32,
    /// How often a free foot looks for ground, in √(h/g).
    retry_interval: f32,
    /// The least fraction of a swing that is left to a foot which comes down from the air.
    min_drop_swing: f32,
    /// The arc of such a foot, as a fraction of a step's.
    drop_arc: f32,
    /// The fraction of its stance that a wholly lame leg does without.
    lame_stance_cut: f32,
    /// The most that any leg does without, with its clip's limp added.
    max_stance_cut: f32,
}

const TUNING: Tuning = Tuning {
    stopping_tolerance: HomeTolerance { distance: 0.07, sine: 0.25 },
    idle_tolerance: HomeTolerance { distance: 0.16, sine: 0.5 },
    catch_up_gain: 4.0,
    max_catch_up: 0.45,
    max_planted_slowing: 0.15,
    max_partner_wait: 0.15,
    max_initial_progress: 0.5,
    retarget_distance: 0.035,
    late_retarget_distance: 0.08,
    late_swing: 0.72,
    last_retarget: 0.9,
    retarget_interval: 0.1,
    retry_interval: 0.2,
    min_drop_swing: 0.15,
    drop_arc: 0.3,
    lame_stance_cut: 0.36,
    max_stance_cut: 0.5,
};

/// What one foot needs to know of the others in one tick.
#[derive(Clone, Copy)]
pub(super) struct StepCues {
    /// Whether the foot across from it is in the air.
    pub is_partner_swinging: bool,
    /// Whether the body has just come down.
    pub is_landing: bool,
    /// Whether it is this foot's turn to check that its ground is still there.
    pub checks_ground: bool,
}

/// Steps one [`Foot`], and keeps what a natural gait adds to that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct FootStepper {
    /// The direction in which it pointed as it lifted.
    pub lift_heading: Vec3,
    /// The direction in which it points once it has landed.
    pub landing_heading: Vec3,
    /// Its pitch as it lifted.
    pub lift_pitch: f32,
    /// The fraction by which it goes faster than the gait, to get back in time with that.
    pub catch_up: f32,
    /// How far it is held over its arc to clear the ground, in metres.
    pub extra_height: f32,
    /// The fraction of its stance that a lame foot does without.
    pub stance_cut: f32,
    /// The direction in which it points now.
    pub heading: Vec3,
    /// The normal of the flat foot.
    pub normal: Vec3,
    /// Radians that the heel is up by.
    pub pitch: f32,
    /// From 0 on the ground to 1 in the middle of a swing.
    pub fold: f32,
}

impl FootStepper {
    /// Puts `foot` at its home, and plants it if there is ground.
    pub fn at_home<T: Tracking>(
        foot: &mut Foot<T>,
        index: usize,
        context: &NaturalContext,
        world: &mut impl World,
    ) -> Self {
        let root = context.root();
        let home = context.rig.legs[index].home;
        let heading = root.rotation * Vec3::NEG_Z;
        let wanted = root.point(home);
        let stands = !context.is_airborne() && context.walker.layout(index).enabled;
        let hit = if stands {
            SoleSearch::new(index, heading, context).find(wanted, world)
        } else {
            None
        };
        foot.position = hit.map_or(wanted, |hit| hit.point);
        foot.support = match hit {
            Some(hit) => Support::Planted(Contact::new(&hit, wanted, world)),
            None => Support::Free { held: home, wait: 0.0 },
        };
        Self {
            lift_heading: heading,
            landing_heading: heading,
            heading,
            normal: hit.map_or(root.up(), |hit| hit.normal),
            ..Self::default()
        }
    }

    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        let Self { lift_heading, landing_heading, heading, normal, .. } = self;
        for direction in [lift_heading, landing_heading, heading, normal] {
            *direction = (movement.rotation * *direction).normalize_or_zero();
        }
    }

    /// How the foot is held.
    pub fn roll(&self) -> FootRoll {
        FootRoll {
            flat: facing(self.heading, self.normal.normalize_or(Vec3::Y)),
            pitch: self.pitch,
            fold: self.fold,
        }
    }

    /// Where the ankle is, with the toe of the flat foot at `toe`.
    pub fn ankle(&self, toe: Vec3, leg: &NaturalLeg) -> Vec3 {
        toe + self.roll().flat * leg.shape.ankle_at(self.pitch)
    }

    /// The fraction of a stride until a foot that is `progress` through its swing lands.
    pub fn strides_to_landing(&self, progress: f32, rhythm: &Rhythm) -> f32 {
        (1.0 - progress) * (1.0 - self.duty(rhythm)) / (1.0 + self.catch_up)
    }

    /// Whether the foot is planted too far from its home to stand there.
    pub fn is_far_from_home(
        &self,
        foot: &Foot<impl Tracking>,
        leg: &NaturalLeg,
        is_idle: bool,
        context: &NaturalContext,
    ) -> bool {
        let Some(contact) = foot.contact() else { return false };
        let root = context.root();
        let tolerance = if is_idle { TUNING.idle_tolerance } else { TUNING.stopping_tolerance };
        let offset = horizontal(root.local_point(contact.wanted()) - leg.home);
        offset.length() > tolerance.distance * leg.height
            || (root.rotation.conjugate() * self.heading).x.abs() > tolerance.sine
    }

    /// Advances by one tick: lifts the foot, continues its swing, or lands it.
    pub fn advance<T: Tracking>(
        &mut self,
        foot: &mut Foot<T>,
        cues: StepCues,
        tick: &LegContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let LegContext { index, rhythm, context, .. } = *tick;
        let mix = context.mix;
        let clip_cut: f32 = mix.mean(|it| 1.0 - it.styled.leg(index).duty / it.styled.duty);
        self.stance_cut = (TUNING.lame_stance_cut * tick.layout().lameness + clip_cut * mix.weight)
            .min(TUNING.max_stance_cut);
        if context.is_raised[tick.leg.girdle()] && foot.destination().is_some() {
            if let Some(at) = foot.planted_on() {
                report(FootEvent { leg: index, planted: false, at });
            }
            foot.release(context.root(), context.walker.length);
        }
        self.update_catch_up(foot, tick);
        let duty = self.duty(rhythm);
        match &mut foot.support {
            Support::Planted(_) => self.advance_stance(foot, cues, tick, world, report),
            Support::Swinging(swing) => {
                swing.progress += self.phase_delta(rhythm) / (1.0 - duty);
                if swing.progress >= 1.0 {
                    let contact = swing.to;
                    foot.phase = (swing.progress - 1.0) * (1.0 - duty);
                    foot.position = contact.point;
                    foot.support = Support::Planted(contact);
                    report(FootEvent { leg: index, planted: true, at: contact.hit() });
                } else if swing.progress < TUNING.last_retarget {
                    self.retarget(swing, tick, world);
                }
            }
            Support::Free { wait, .. } => {
                *wait = (*wait - context.delta).max(0.0);
                if tick.can_stand() && (cues.is_landing || *wait <= 0.0) {
                    *wait = TUNING.retry_interval * context.time_unit();
                    // A body that lands running keeps up those feet that are due to be in the air.
                    let is_due_down = foot.phase < duty || !rhythm.is_moving || !cues.is_landing;
                    let progress = if is_due_down { 1.0 } else { ramp(duty, 1.0, foot.phase) };
                    let progress = progress.min(1.0 - TUNING.min_drop_swing);
                    self.lift(foot, progress, false, tick, world, report);
                }
            }
        }
        self.update_roll(foot, tick);
        if mix.weight > 0.0
            && let Some(point) = self.step_point(foot, tick)
        {
            self.pitch = lerp(self.pitch, mix.foot_at(index, point).w, mix.weight);
        }
    }

    /// The fraction of a stride for which this foot is planted.
    fn duty(&self, rhythm: &Rhythm) -> f32 {
        rhythm.duty * (1.0 - self.stance_cut)
    }

    /// The fraction of its own stride that this foot passes in this tick.
    fn phase_delta(&self, rhythm: &Rhythm) -> f32 {
        rhythm.phase_delta * (1.0 + self.catch_up)
    }

    fn update_catch_up(&mut self, foot: &Foot<impl Tracking>, tick: &LegContext) {
        let rhythm = tick.rhythm;
        let phase = match foot.swing() {
            Some(swing) => lerp(self.duty(rhythm), 1.0, swing.progress),
            None => foot.phase,
        };
        let behind = wrap_cycle(rhythm.due_phase(tick.index) - rhythm.phase_delta - phase);
        let max_slowing =
            if foot.contact().is_some() { TUNING.max_planted_slowing } else { TUNING.max_catch_up };
        self.catch_up = (TUNING.catch_up_gain * behind).clamp(-max_slowing, TUNING.max_catch_up);
    }

    /// Lifts a planted foot when its stance is over, or when its ground has gone.
    fn advance_stance<T: Tracking>(
        &mut self,
        foot: &mut Foot<T>,
        cues: StepCues,
        tick: &LegContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let LegContext { leg, rhythm, context, .. } = *tick;
        let root = context.root();
        let duty = self.duty(rhythm);
        let phase_delta = self.phase_delta(rhythm);
        foot.phase += phase_delta;
        let centre = root.point(context.walker.centre);
        let has_lost_ground =
            cues.checks_ground && !foot.check_ground(centre, root.up(), tick.layout(), world);
        // A walk never has both feet of a girdle off the ground.
        let waits =
            cues.is_partner_swinging && duty > 0.5 && foot.phase < duty + TUNING.max_partner_wait;
        let is_due = foot.phase >= duty && !waits;
        if !is_due && !has_lost_ground {
            return;
        }
        if has_lost_ground || rhythm.is_moving || self.is_far_from_home(foot, leg, false, context) {
            let overdue = (foot.phase - duty).clamp(0.0, phase_delta);
            let progress = (overdue / (1.0 - duty)).min(TUNING.max_initial_progress);
            self.lift(foot, progress, has_lost_ground, tick, world, report);
        } else {
            // It is at home already, and skips this swing.
            foot.phase -= 1.0;
        }
    }

    /// Starts a swing, with the fraction `progress` of it passed already. A foot that finds no foothold
    /// stays as it is, unless it `must_let_go`.
    fn lift<T: Tracking>(
        &mut self,
        foot: &mut Foot<T>,
        progress: f32,
        must_let_go: bool,
        tick: &LegContext,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let target = tick.step_target(self.strides_to_landing(progress, tick.rhythm));
        let stood_on = foot.contact().copied();
        let found = tick.search(target.heading).find(target.toe, world);
        if let Some(contact) = stood_on
            && (found.is_some() || must_let_go)
        {
            report(FootEvent { leg: tick.index, planted: false, at: contact.hit() });
        }
        let Some(hit) = found else {
            if must_let_go {
                foot.release(tick.context.root(), tick.context.walker.length);
            } else if let Support::Planted(contact) = &mut foot.support {
                foot.phase -= 1.0;
                contact.to_wanted = target.toe - contact.point;
            }
            return;
        };
        let to = Contact::new(&hit, target.toe, world);
        let mut clearance = tick.clearance();
        let swing = match stood_on {
            Some(from) => Swing::new(from, to, 0.0, &clearance, world).at(progress),
            None => {
                clearance.height *= TUNING.drop_arc;
                clearance.mask = None;
                let from = Contact::on(to.tracked, foot.position, self.normal, foot.position);
                Swing::dropping(from, to, progress, &clearance, world)
            }
        };
        foot.support = Support::Swinging(swing);
        self.lift_heading = self.heading;
        self.landing_heading = target.heading;
        self.lift_pitch = self.pitch;
        self.extra_height = 0.0;
    }

    /// Aims a swing again, if its target has moved enough to be worth another search.
    fn retarget<T: Tracking>(
        &mut self,
        swing: &mut Swing<T>,
        tick: &LegContext,
        world: &mut impl World,
    ) {
        let target = tick.step_target(self.strides_to_landing(swing.progress, tick.rhythm));
        self.landing_heading = target.heading;
        let moved =
            (target.toe - swing.to.wanted()).reject_from_normalized(tick.context.root().up());
        let is_late = swing.progress > TUNING.late_swing;
        let threshold =
            if is_late { TUNING.late_retarget_distance } else { TUNING.retarget_distance };
        if moved.length() > threshold * tick.leg.height
            && swing.progress - swing.aimed_at > TUNING.retarget_interval
            && let Some(hit) = tick.search(target.heading).find(target.toe, world)
        {
            swing.aim(Contact::new(&hit, target.toe, world), &tick.clearance(), world);
        }
    }
}

impl Plausible for FootStepper {
    fn is_plausible(&self) -> bool {
        plausible!(Unit(self.lift_heading), Unit(self.landing_heading), Unit(self.heading))
            && self.normal.is_normalized()
            && self.catch_up.abs() <= TUNING.max_catch_up
            && (0.0..=TUNING.max_stance_cut).contains(&self.stance_cut)
            && plausible!(self.extra_height, Share(self.lift_pitch))
            && plausible!(Share(self.pitch), Share(self.fold))
    }
}
