//! One foot of a natural gait: when it lifts, and where it lands.

mod placing;

use crate::base::math::{facing, lerp, ramp, wrap_cycle};
use crate::base::plausible::{Plausible, Share, Unit, plausible};
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::natural::foothold::Search;
use crate::locomote::gait::natural::rhythm::Rhythm;
use crate::locomote::gait::natural::rig::Leg;
use crate::locomote::gait::natural::{Context, level};
use crate::locomote::gait::swing::{Clearance, Swing};
use crate::locomote::gait::{Foot, FootEvent};
use crate::solve::leg::FootRoll;
use crate::world::{Contact, Tracking};
use crate::{Pose, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

// Lengths are in the leg's own height. Pairs are for a walk and for a run.
/// How high a hind foot lifts, and a forefoot, and what a leap adds to either.
const LIFTS: [(f32, f32); 2] = [(0.075, 0.2), (0.13, 0.22)];
const LEAP_LIFT: f32 = 0.1;
/// The share of that for a foreleg with no carpus, which has to lift from the shoulder.
const STIFF_LIFT: f32 = 0.7;
/// A standing foot steps home from this distance or angle: as it stops, and once it is at rest.
const ASTRAY: [(f32, f32); 2] = [(0.07, 0.25), (0.16, 0.5)];
/// A step is aimed again once its place has moved this far, until this share of its swing. Late in
/// the swing, it takes more.
const STALE: [(f32, f32); 2] = [(0.035, 0.72), (0.08, 0.9)];
/// How hard a foot's phase is pulled to the gait's, and the most that it is sped up or slowed.
const CATCH_UP: (f32, f32) = (4.0, 0.45);
/// The most that a planted foot is slowed, since the body leaves it behind meanwhile.
const LINGERING: f32 = 0.15;
/// The share of a swing that is left to a foot which comes down from a flight.
const LAST_STRETCH: f32 = 0.15;
/// The share of a stride that a walking foot waits for its partner to land.
const LONGEST_WAIT: f32 = 0.15;
/// How often a free foot looks for ground.
const RETRY: f32 = 0.2;
/// The arc of a foot that comes down from the air, as a share of a step's.
const DROP_ARC: f32 = 0.3;
/// The share of a swing between two aims.
const AIM_INTERVAL: f32 = 0.1;
/// How much a foot lifts with no energy.
const LIMP_LIFT: f32 = 0.4;
/// The share of its stance, and of its lift, that a wholly lame leg does without.
const LAME: (f32, f32) = (0.3, 0.55);

/// What one foot needs to know of the others.
#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub leg: usize,
    /// Whether the foot across from it is in the air.
    pub is_alone: bool,
    /// Whether the body has just come down.
    pub is_landing: bool,
    /// Whether to check that its ground is as it was.
    pub checks: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Paw {
    /// The way that it pointed as it lifted, and will point as it lands, in world space.
    headings: [Vec3; 2],
    /// Its pitch as it lifted.
    lifted_at: f32,
    /// How much faster than the gait it goes, to get back in time with that.
    pub haste: f32,
    /// How far it is held over its arc, to clear the ground.
    raised: f32,
    /// The share of its stance that a lame foot does without.
    spared: f32,
    // How it is held now, in world space.
    heading: Vec3,
    normal: Vec3,
    pitch: f32,
    fold: f32,
}

impl Paw {
    pub fn placed<T: Tracking>(
        foot: &mut Foot<T>,
        leg: usize,
        context: &Context,
        world: &mut impl World,
    ) -> Self {
        let (root, home) = (context.root(), context.rig.legs[leg].home);
        let (heading, wanted) = (root.rotation * Vec3::NEG_Z, root.point(home));
        let stands = context.input.time_to_land.is_none() && context.legs.layout(leg).enabled;
        let hit = stands.then(|| Search::new(leg, heading, context).find(wanted, world)).flatten();
        foot.position = hit.map_or(wanted, |hit| hit.point);
        foot.support = match hit {
            Some(hit) => Support::Planted(Contact::new(&hit, wanted, world)),
            None => Support::Free { held: home, wait: 0.0 },
        };
        Self {
            headings: [heading; 2],
            heading,
            normal: hit.map_or(root.up(), |hit| hit.normal),
            ..Self::default()
        }
    }

    pub fn carry(&mut self, movement: &Pose) {
        for way in self.headings.iter_mut().chain([&mut self.heading, &mut self.normal]) {
            *way = (movement.rotation * *way).normalize_or_zero();
        }
    }

    pub fn roll(&self) -> FootRoll {
        FootRoll {
            flat: facing(self.heading, self.normal.normalize_or(Vec3::Y)),
            pitch: self.pitch,
            fold: self.fold,
        }
    }

    /// Where the ankle is, in world space.
    pub fn ankle(&self, toe: Vec3, leg: &Leg) -> Vec3 {
        toe + self.roll().flat * leg.shape.ankle_at(self.pitch)
    }

    /// The share of a stride until a foot that is `progress` through its swing lands.
    pub fn swing_left(&self, progress: f32, rhythm: &Rhythm) -> f32 {
        (1.0 - progress) * (1.0 - self.duty(rhythm)) / (1.0 + self.haste)
    }

    /// The share of a stride for which it is planted.
    pub fn duty(&self, rhythm: &Rhythm) -> f32 {
        rhythm.duty * (1.0 - self.spared)
    }

    /// Whether a planted foot is too far from its home to stand there.
    pub fn is_astray(
        &self,
        foot: &Foot<impl Tracking>,
        leg: usize,
        is_idle: bool,
        context: &Context,
    ) -> bool {
        let (root, (distance, angle)) = (context.root(), ASTRAY[usize::from(is_idle)]);
        let leg = &context.rig.legs[leg];
        foot.contact().is_some_and(|contact| {
            level(root.local_point(contact.wanted()) - leg.home).length() > distance * leg.height
                || (root.rotation.conjugate() * self.heading).x.abs() > angle
        })
    }

    /// Lifts the foot, carries its swing on, or lands it.
    pub fn advance<T: Tracking>(
        &mut self,
        foot: &mut Foot<T>,
        cue: Cue,
        rhythm: &Rhythm,
        context: &Context,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let (leg, layout) = (cue.leg, context.legs.layout(cue.leg));
        self.spared = LAME.0 * layout.lameness;
        let duty = self.duty(rhythm);
        let phase = foot.swing().map_or(foot.phase, |swing| lerp(duty, 1.0, swing.progress));
        let behind = wrap_cycle(rhythm.due(leg) - rhythm.passed - phase);
        let slowest = if foot.contact().is_some() { LINGERING } else { CATCH_UP.1 };
        self.haste = (CATCH_UP.0 * behind).clamp(-slowest, CATCH_UP.1);
        let passed = rhythm.passed * (1.0 + self.haste);
        match &mut foot.support {
            Support::Planted(_) => {
                foot.phase += passed;
                let centre = context.root().point(context.legs.centre);
                let has_ground =
                    !cue.checks || foot.check_ground(centre, context.root().up(), layout, world);
                // A walk never has both feet of a girdle off the ground.
                let waits = cue.is_alone && duty > 0.5 && foot.phase < duty + LONGEST_WAIT;
                if !has_ground || (foot.phase >= duty && !waits) {
                    if !has_ground || rhythm.is_moving || self.is_astray(foot, leg, false, context)
                    {
                        let progress = (foot.phase - duty).clamp(0.0, passed) / (1.0 - duty);
                        self.lift(
                            foot,
                            leg,
                            progress.min(0.5),
                            !has_ground,
                            rhythm,
                            context,
                            world,
                            report,
                        );
                    } else {
                        foot.phase -= 1.0;
                    }
                }
            }
            Support::Swinging(swing) => {
                swing.progress += passed / (1.0 - duty);
                if swing.progress >= 1.0 {
                    let contact = swing.to;
                    foot.phase = (swing.progress - 1.0) * (1.0 - duty);
                    (foot.position, foot.support) = (contact.point, Support::Planted(contact));
                    report(FootEvent { leg, planted: true, at: contact.hit() });
                } else if swing.progress < STALE[1].1 {
                    self.aim_again(swing, leg, rhythm, context, world);
                }
            }
            Support::Free { wait, .. } => {
                *wait -= context.delta;
                if context.input.time_to_land.is_none()
                    && layout.enabled
                    && (cue.is_landing || *wait <= 0.0)
                {
                    *wait = RETRY * context.beat();
                    let is_due_down = foot.phase < duty || !rhythm.is_moving || !cue.is_landing;
                    let progress = if is_due_down { 1.0 } else { ramp(duty, 1.0, foot.phase) };
                    self.lift(
                        foot,
                        leg,
                        progress.min(1.0 - LAST_STRETCH),
                        false,
                        rhythm,
                        context,
                        world,
                        report,
                    );
                }
            }
        }
        self.hold(foot, &context.rig.legs[leg], rhythm, context);
    }

    /// Starts a swing, `progress` of the way through. With nowhere to go, it lets go only if it `must`.
    #[allow(clippy::too_many_arguments)]
    fn lift<T: Tracking>(
        &mut self,
        foot: &mut Foot<T>,
        leg: usize,
        progress: f32,
        must: bool,
        rhythm: &Rhythm,
        context: &Context,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let (wanted, heading) = forecast(leg, self.swing_left(progress, rhythm), rhythm, context);
        let (stood_on, found) =
            (foot.contact().copied(), Search::new(leg, heading, context).find(wanted, world));
        if let Some(contact) = stood_on.filter(|_| found.is_some() || must) {
            report(FootEvent { leg, planted: false, at: contact.hit() });
        }
        let Some(hit) = found else {
            if must {
                foot.release(context.root(), context.legs.length);
            } else if let Support::Planted(contact) = &mut foot.support {
                (foot.phase, contact.to_wanted) = (foot.phase - 1.0, wanted - contact.point);
            }
            return;
        };
        let (to, mut clearance) =
            (Contact::new(&hit, wanted, world), clearance(leg, rhythm, context));
        let swing = match stood_on {
            Some(from) => Swing::new(from, to, 0.0, &clearance, world).at(progress),
            None => {
                (clearance.height, clearance.mask) = (DROP_ARC * clearance.height, None);
                let from = Contact::on(to.tracked, foot.position, self.normal, foot.position);
                Swing::dropping(from, to, progress, &clearance, world)
            }
        };
        foot.support = Support::Swinging(swing);
        (self.headings, self.lifted_at, self.raised) = ([self.heading, heading], self.pitch, 0.0);
    }

    fn aim_again<T: Tracking>(
        &mut self,
        swing: &mut Swing<T>,
        leg: usize,
        rhythm: &Rhythm,
        context: &Context,
        world: &mut impl World,
    ) {
        let (wanted, heading) =
            forecast(leg, self.swing_left(swing.progress, rhythm), rhythm, context);
        self.headings[1] = heading;
        let moved = (wanted - swing.to.wanted()).reject_from_normalized(context.root().up());
        if moved.length()
            > STALE[usize::from(swing.progress > STALE[0].1)].0 * context.rig.legs[leg].height
            && swing.progress - swing.aimed_at > AIM_INTERVAL
            && let Some(hit) = Search::new(leg, heading, context).find(wanted, world)
        {
            swing.aim(Contact::new(&hit, wanted, world), &clearance(leg, rhythm, context), world);
        }
    }
}

/// The hip, once the shoulder blade has followed `ankle`. Both are in the creature's space.
pub(super) fn hip_for(leg: &Leg, mount: &Pose, ankle: Vec3) -> Vec3 {
    mount.point(leg.shape.hip + leg.shape.slide(leg.shape.ankle.z - mount.local_point(ankle).z))
}

/// Where a foot with this share of a stride `left` in the air should land, and which way it should point.
fn forecast(index: usize, left: f32, rhythm: &Rhythm, context: &Context) -> (Vec3, Vec3) {
    let leg = &context.rig.legs[index];
    let time = (left + 0.5 * rhythm.duty) / rhythm.cadence;
    let midway = if rhythm.is_moving {
        context.motion.predict_level(context.legs.centre, time)
    } else {
        *context.root()
    };
    let toe = midway.point(super::ride::stance_centre(leg, rhythm, context));
    // On a slope, a girdle's ground is far from the level of the root.
    let up = context.root().up();
    let rise = context.grounds.map_or(0.0, |grounds| {
        let (point, slope) = grounds[leg.girdle()];
        (point - toe).dot(up) + slope.dot(toe - point)
    });
    (toe + up * rise, midway.rotation * Vec3::NEG_Z)
}

/// The height of a full step's arc, in metres.
fn lift(leg: &Leg, rhythm: &Rhythm, context: &Context) -> f32 {
    let (walk, run) = LIFTS[leg.girdle()];
    let share = lerp(walk, run, rhythm.run) + LEAP_LIFT * rhythm.leap;
    let is_stiff = leg.girdle() == 1 && !leg.shape.has_carpus();
    let share = if is_stiff { STIFF_LIFT * share } else { share };
    share * leg.height.midpoint(context.rig.height) * lerp(LIMP_LIFT, 1.0, context.style.energy)
}

fn clearance(leg: usize, rhythm: &Rhythm, context: &Context) -> Clearance {
    Clearance {
        up: context.root().up(),
        height: lift(&context.rig.legs[leg], rhythm, context)
            * (1.0 - LAME.1 * context.legs.layout(leg).lameness),
        length: context.rig.legs[leg].height,
        is_rough: false,
        mask: (!context.input.coarse).then_some(context.legs.layout(leg).search.mask),
    }
}

impl Plausible for Paw {
    fn is_plausible(&self) -> bool {
        plausible!(Unit(self.headings[0]), Unit(self.headings[1]), Unit(self.heading), self.raised)
            && self.normal.is_normalized()
            && self.haste.abs() <= CATCH_UP.1
            && (0.0..=LAME.0).contains(&self.spared)
            && plausible!(Share(self.lifted_at), Share(self.pitch), Share(self.fold))
    }
}
