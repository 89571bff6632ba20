//! One foot of a natural gait: when it lifts, where it goes, and how it rolls.

use super::foothold::Search;
use super::rhythm::Rhythm;
use super::rig::Leg;
use super::{Context, level};
use crate::base::math::{approach, arc, facing, lerp, ramp, smoothstep, wave, wrap_cycle};
use crate::base::plausible::{Plausible, Share, Unit, plausible};
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::swing::{Clearance, Swing, rise};
use crate::locomote::gait::tick::tuck;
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
/// How far the top of a hind foot's arc comes before the middle of its swing.
const EARLY_LIFT: (f32, f32) = (0.35, 0.7);
/// Radians that a hind foot curls by in the air, and a forefoot.
const CURLS: [(f32, f32); 2] = [(0.75, 1.25), (1.25, 1.75)];
/// The shares of a stance by which the toe has come down, and at which the heel starts to lift.
const FLAT: (f32, f32) = (0.2, 0.5);
/// The share of its reach that a leg gives up in the middle of a swing, so that the knee bends.
const SLACK: f32 = 0.07;
/// A swinging ankle keeps this far under its hip, by giving up at most this share of its arc.
const UNDER_HIP: f32 = 0.3;
const MOST_LOWERED: f32 = 0.75;
/// A standing foot steps home from this distance or angle: as it stops, and once it is at rest.
const ASTRAY: [(f32, f32); 2] = [(0.07, 0.25), (0.16, 0.5)];
/// A step is aimed again once its place has moved this far, until this share of its swing. Late in
/// the swing, it takes more.
const STALE: [(f32, f32); 2] = [(0.035, 0.72), (0.08, 0.9)];
/// How hard a foot's phase is pulled to the gait's, and the most that it is sped up or slowed.
const CATCH_UP: (f32, f32) = (4.0, 0.45);
/// A planted foot is given up when it is this far out of reach.
const STRAINED: f32 = 0.004;
/// The share of a swing that is left to a foot which comes down from a flight.
const LAST_STRETCH: f32 = 0.15;
/// In the air, where the toe of a hind foot and of a forefoot is tucked to, from its home.
const TUCKS: [Vec3; 2] = [Vec3::new(0.0, 0.4, 0.22), Vec3::new(0.0, 0.42, -0.08)];
/// How far ahead a swinging foot feels for ground, in shares of its swing, and the gap that it keeps.
const FORESIGHT: (f32, f32) = (0.12, 0.06);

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
        (1.0 - progress) * (1.0 - rhythm.duty) / (1.0 + self.haste)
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
        let (leg, duty, layout) = (cue.leg, rhythm.duty, context.legs.layout(cue.leg));
        let phase = foot.swing().map_or(foot.phase, |swing| lerp(duty, 1.0, swing.progress));
        let behind = wrap_cycle(rhythm.due(leg) - rhythm.passed - phase);
        self.haste = (CATCH_UP.0 * behind).clamp(-CATCH_UP.1, CATCH_UP.1);
        let passed = rhythm.passed * (1.0 + self.haste);
        match &mut foot.support {
            Support::Planted(_) => {
                foot.phase += passed;
                let centre = context.root().point(context.legs.centre);
                let has_ground =
                    !cue.checks || foot.check_ground(centre, context.root().up(), layout, world);
                // A walk never has both feet of a girdle off the ground.
                let waits = cue.is_alone && duty > 0.5 && foot.phase < duty + 0.15;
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
                    *wait = 0.2 * context.beat();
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
                (clearance.height, clearance.mask) = (0.3 * clearance.height, None);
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
            && swing.progress - swing.aimed_at > 0.1
            && let Some(hit) = Search::new(leg, heading, context).find(wanted, world)
        {
            swing.aim(Contact::new(&hit, wanted, world), &clearance(leg, rhythm, context), world);
        }
    }

    /// Works out how the foot is turned.
    fn hold(&mut self, foot: &Foot<impl Tracking>, leg: &Leg, rhythm: &Rhythm, context: &Context) {
        let [landing, leaving] = rhythm.pitches(leg);
        match &foot.support {
            Support::Planted(contact) => {
                let stance = foot.phase / rhythm.duty;
                let pitch = landing * (1.0 - smoothstep(0.0, FLAT.0, stance))
                    + leaving * ramp(FLAT.1, 1.0, stance).powi(2);
                (self.heading, self.normal, self.pitch, self.fold) =
                    (self.headings[1], contact.normal, pitch, 0.0);
            }
            Support::Swinging(swing) => {
                let (progress, travel) = (swing.progress, swing.travel(swing.progress));
                let (walk, run) = CURLS[leg.girdle()];
                let share = rhythm.fullness * lerp(0.3, 1.0, rhythm.forward.max(0.0));
                let curl = lerp(walk, run, rhythm.run)
                    * if leg.is_plantigrade { 0.9 * share } else { share };
                let curled = lerp(
                    self.lifted_at,
                    curl.max(self.lifted_at).min(leg.most_curl),
                    smoothstep(0.0, 0.25, progress),
                );
                let uncurls_from = if leg.girdle() == 1 { 0.4 } else { 0.15 };
                self.pitch = lerp(curled, landing, smoothstep(uncurls_from, 0.92, progress));
                self.fold =
                    smoothstep(0.0, 0.3, progress) * (1.0 - smoothstep(0.55, 0.95, progress));
                self.heading =
                    self.headings[0].lerp(self.headings[1], travel).normalize_or(self.headings[1]);
                self.normal =
                    swing.from.normal.lerp(swing.to.normal, travel).normalize_or(swing.to.normal);
            }
            Support::Free { .. } => {
                let (share, root) =
                    (approach(0.15 * context.beat(), context.delta), context.root());
                let tucked = tuck(context.input).unwrap_or(1.0);
                self.pitch = lerp(self.pitch, lerp(0.15, CURLS[leg.girdle()].0, tucked), share);
                self.fold = lerp(self.fold, tucked, share);
                self.heading = self
                    .heading
                    .lerp(root.rotation * Vec3::NEG_Z, share)
                    .normalize_or(self.heading);
                self.normal = self.normal.lerp(root.up(), share).normalize_or(root.up());
            }
        }
    }

    /// Puts the foot where it goes in this tick. `mount` takes the leg's top from rest to where it is.
    #[allow(clippy::too_many_arguments)]
    pub fn place<T: Tracking>(
        &mut self,
        foot: &mut Foot<T>,
        index: usize,
        mount: &Pose,
        rhythm: &Rhythm,
        context: &Context,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let (leg, root) = (&context.rig.legs[index], context.root());
        if foot.contact().is_some() {
            let (hip, flat) = (
                root.point(hip_for(leg, mount, root.local_point(self.ankle(foot.position, leg)))),
                self.roll().flat,
            );
            self.pitch =
                leg.shape.pitch_in_reach(flat.conjugate() * (hip - foot.position), self.pitch);
            if self.ankle(foot.position, leg).distance(hip)
                <= leg.shape.reach + STRAINED * leg.height
            {
                return;
            }
            self.lift(foot, index, 0.0, true, rhythm, context, world, report);
        }
        let curl = self.roll().flat * leg.shape.toe_shift(self.pitch, self.fold);
        let mut arc_height = 0.0;
        let (toe, slack) = match &mut foot.support {
            Support::Planted(_) => return,
            Support::Swinging(swing) => {
                let toe = on_arc(swing, leg, rhythm, context);
                let under = swing.from.point.lerp(swing.to.point, swing.travel(swing.progress));
                arc_height = MOST_LOWERED * (toe - under).dot(root.up()).max(0.0);
                (toe - curl, SLACK * rise(swing.progress))
            }
            Support::Free { held, .. } => {
                let is_enabled = context.legs.layout(index).enabled;
                let tucked = tuck(context.input).unwrap_or(if is_enabled { 0.2 } else { 1.0 });
                let reaching = (level(context.motion.velocity) * (0.25 * context.beat()))
                    .clamp_length_max(0.3 * leg.height);
                let goal =
                    mount.point(leg.home + reaching.lerp(TUCKS[leg.girdle()] * leg.height, tucked));
                *held = held.lerp(goal, approach(0.12 * context.beat(), context.delta));
                (root.point(*held), 0.3 * SLACK)
            }
        };
        let ankle = self.ankle(toe, leg);
        let span = ankle - root.point(hip_for(leg, mount, root.local_point(ankle)));
        let (too_high, reach) =
            (span.dot(root.up()) + UNDER_HIP * leg.height, leg.shape.reach * (1.0 - slack));
        let lowered = span - root.up() * too_high.clamp(0.0, arc_height);
        foot.position = toe + (lowered.clamp_length_max(reach) - span);
        if let Support::Swinging(swing) = &foot.support {
            if swing.guarded && !context.input.coarse {
                self.feel_ahead(swing, foot.position + curl, index, context, world);
            }
            foot.position +=
                root.up() * (self.raised * (1.0 - smoothstep(0.92, 1.0, swing.progress)));
        }
    }

    /// Raises a swinging foot over whatever rough ground its sole would meet.
    fn feel_ahead(
        &mut self,
        swing: &Swing<impl Tracking>,
        toe: Vec3,
        index: usize,
        context: &Context,
        world: &mut impl World,
    ) {
        let (leg, up, progress) = (&context.rig.legs[index], context.root().up(), swing.progress);
        let search = Search::new(index, self.heading, context);
        let ahead = swing.point((progress + FORESIGHT.0).min(1.0)) - swing.point(progress);
        let sole = arc(up, self.normal) * self.heading * -leg.shape.heel.distance(leg.shape.toe);
        let heel =
            sole * self.pitch.cos() + self.normal * (sole.length() * self.pitch.max(0.0).sin());
        let gap = FORESIGHT.1 * leg.height * rise(progress);
        let depth = |offset: Vec3| {
            let ground = search.ground_at(toe + offset, world);
            ground.map_or(0.0, |hit| (hit.point - toe - offset).dot(up) + gap)
        };
        let offsets =
            [Vec3::ZERO, ahead.reject_from_normalized(up) + self.heading * gap, heel, 0.5 * heel];
        let side = self.heading.cross(up) * (0.5 * leg.shape.sole_width);
        let sides =
            [side, -side].map(|side| side + 0.5 * offsets[1]).into_iter().filter(|_| leg.is_broad);
        let needed = offsets.into_iter().chain(sides).map(depth).fold(0.0, f32::max);
        self.raised =
            needed.max(self.raised * (1.0 - approach(0.06 * context.beat(), context.delta)));
    }
}

/// The toe's place on its swing. A hind foot is highest early on.
fn on_arc(swing: &Swing<impl Tracking>, leg: &Leg, rhythm: &Rhythm, context: &Context) -> Vec3 {
    let early = if leg.girdle() == 0 { lerp(EARLY_LIFT.0, EARLY_LIFT.1, rhythm.run) } else { 0.0 };
    let skew = 0.8 * early * rise(swing.progress) * wave(0.5 * swing.progress);
    swing.point(swing.progress) + context.root().up() * (lift(leg, rhythm, context) * skew)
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
    let toe = midway.point(super::trunk::stance_centre(leg, rhythm, context));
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
    share * leg.height.midpoint(context.rig.height) * lerp(0.4, 1.0, context.style.energy)
}

fn clearance(leg: usize, rhythm: &Rhythm, context: &Context) -> Clearance {
    Clearance {
        up: context.root().up(),
        height: lift(&context.rig.legs[leg], rhythm, context),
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
            && plausible!(Share(self.lifted_at), Share(self.pitch), Share(self.fold))
    }
}
