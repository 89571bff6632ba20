//! One tick of a creature that has more to it than legs under a rigid body.

use super::{Build, Physique};
use crate::base::math::{approach, lerp, ramp, wave};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::locomote::gait::natural::{Context, Natural};
use crate::locomote::gait::{BodyInput, Foot, FootEvent, Gait, PostureSettings, Ripple, Started};
use crate::locomote::trail::{Lead, Trail};
use crate::pose::{PoseBuffer, Selection};
use crate::solve::body::{BodyRig, BodyState, Carriage, LongSpine, Surroundings, TailDrive};
use crate::world::Tracking;
use crate::{Pose, World};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Seconds between looks at gravity, which costs the engine a query, and the least that counts, in m/s².
const GRAVITY_INTERVAL: f32 = 0.5;
const LEAST_GRAVITY: f32 = 0.5;
/// Radians that a sprawling girdle turns by at a sway of 1, when its feet are L apart along the body.
const SWAY: f32 = 0.55;
/// The most that a sprawling spine bends along its path, and the seconds in which it closes half the gap.
const MOST_BEND: f32 = 0.9;
const BEND_HALF_LIFE: f32 = 0.06;

#[derive(Clone, Copy)]
pub(super) struct Tick<'a> {
    pub build: &'a Build,
    pub physique: &'a Physique,
    pub input: &'a BodyInput,
    pub delta: f32,
    /// Whether the feet have only just been placed.
    pub is_first: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Life {
    pub natural: Option<Natural>,
    /// The trunk's movement, unless the gait's own posture is that.
    pub posture: Option<Pose>,
    body: BodyState,
    trail: Trail,
    /// The turns of a sprawling body's pelvis and chest.
    girdles: [Vec3; 2],
    /// In m/s², and the seconds until it is looked at again.
    gravity: f32,
    gravity_wait: f32,
    /// The root in the last tick.
    root: Pose,
}

impl Life {
    pub fn slither(&self) -> Option<f32> {
        self.trail.is_started().then_some(self.trail.phase)
    }

    pub fn walk<T: Tracking>(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<T>],
        mut tick: Tick,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
        posed: impl FnOnce(&PoseBuffer),
    ) {
        let (build, body, nothing) =
            (tick.build, tick.physique.body.as_ref(), Selection::default());
        let long = body.and_then(|body| Some((body, body.long.as_ref()?)));
        let moves_root = build.gait.posture.is_some_and(|posture| posture.moves_root);
        let is_natural = tick.physique.natural.is_some() && !moves_root;
        let legs = (&build.rig, &build.gait);
        if is_natural {
            gait.land_running(tick.input);
        }
        let started = match () {
            () if tick.is_first => Started::Afresh,
            () if is_natural || long.is_some() => {
                gait.begin(feet, legs, tick.input, tick.delta, world, report)
            }
            () => gait.advance(feet, legs, tick.input, tick.delta, world, &mut *report),
        };
        match started {
            Started::Onward(carried) => carried.iter().for_each(|movement| self.carry(movement)),
            Started::Afresh => (*self, tick.is_first, tick.delta) = (Self::default(), true, 0.0),
        }
        self.gravity_wait -= tick.delta;
        if self.gravity_wait <= 0.0 {
            self.gravity = world.gravity(gait.motion.pose.position).length().max(LEAST_GRAVITY);
            self.gravity_wait = GRAVITY_INTERVAL;
        }

        let buffer = &mut PoseBuffer::new(body.map_or(&nothing, |body| &body.selection));
        self.natural.take_if(|_| !is_natural);
        let carriage = match (long, body) {
            (Some((body, spine)), _) => {
                self.lie_along_trail(gait, feet, (body, spine), tick, world, report, buffer)
            }
            _ if is_natural => self.stride(gait, feet, tick, world, report, buffer),
            (_, Some(body)) => self.sprawl(gait, feet, body, tick, buffer),
            _ => Carriage::default(),
        };
        self.root = gait.motion.pose;
        if let Some(body) = body {
            self.finish(gait, body, &carriage, tick, world, buffer);
        }
        if gait.end(feet) && buffer.is_finite() && self.posture.is_none_or(|it| it.is_finite()) {
            body.is_some().then(|| posed(buffer));
        } else {
            (*gait, *self) =
                (Gait::place(feet, &build.rig, &build.gait, tick.input, world), Self::default());
        }
    }

    pub fn carry(&mut self, movement: &Pose) {
        self.natural.iter_mut().for_each(|natural| natural.carry(movement));
        self.body.carry(movement);
        self.trail.carry(movement);
        self.root = *movement * self.root;
    }

    fn stride<T: Tracking>(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<T>],
        Tick { build, physique, input, delta, .. }: Tick,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
        buffer: &mut PoseBuffer,
    ) -> Carriage {
        let Some(rig) = &physique.natural else { return Carriage::default() };
        let posture = PostureSettings {
            influence: build.posture_influence(),
            ..build.gait.posture.unwrap_or_default()
        };
        let (legs, style, motion) = (&build.rig, &physique.style, gait.motion);
        let context = &Context {
            legs,
            rig,
            style,
            posture: &posture,
            input,
            motion,
            gravity: self.gravity,
            delta,
            grounds: None,
        };
        self.natural.take_if(|natural| !natural.fits(feet.len()));
        let natural = self.natural.get_or_insert_with(|| Natural::place(feet, context, world));
        let carriage = natural.step(gait, feet, context, world, report);
        physique.body.iter().for_each(|body| body.bend(&carriage, buffer));
        let segment = |leg: usize| physique.segment(leg, buffer);
        let trunk = natural.carry_body(gait, feet, segment, context, world, report);
        buffer.move_all(&trunk);
        self.posture = Some(trunk);
        carriage
    }

    /// The spine follows the path round turns and corners, and each girdle swings with its feet.
    fn sprawl(
        &mut self,
        gait: &Gait,
        feet: &[Foot<impl Tracking>],
        body: &BodyRig,
        tick: Tick,
        buffer: &mut PoseBuffer,
    ) -> Carriage {
        let (rig, motion) = (&tick.build.rig, &gait.motion);
        let (mut leads, mut length) = ([0.0; 2], 0.0f32);
        for (leg, foot) in feet.iter().enumerate() {
            let layout = rig.layout(leg);
            let (ahead, along) = (
                layout.home.z - motion.pose.local_point(foot.position()).z,
                rig.middle().z - layout.hip.z,
            );
            leads[usize::from(along > 0.0)] +=
                ahead * 1f32.copysign(layout.home.x) / rig.leg_length();
            length = length.max(2.0 * along.abs());
        }
        let speed = motion.velocity.length() + rig.leg_length();
        let bend = (motion.spin.with_z(0.0) * (length / speed)).clamp_length_max(MOST_BEND);
        let share = approach(BEND_HALF_LIFE, tick.delta);
        for ((girdle, lead), end) in self.girdles.iter_mut().zip(leads).zip([-0.5, 0.5]) {
            let swing = (SWAY * tick.physique.style.sway * lead).clamp(-MOST_BEND, MOST_BEND);
            *girdle = girdle.lerp(bend * end + Vec3::Y * swing, share);
        }
        let [pelvis, chest] = self.girdles;
        let carriage = Carriage {
            pelvis,
            chest,
            gaze: bend,
            exertion: ramp(1.0, 5.0, speed / rig.leg_length()),
            wag: 0.1
                * tick.physique.style.sway
                * wave(gait.phase())
                * ramp(1.0, 1.5, speed / rig.leg_length()),
            ..Carriage::default()
        };
        body.bend(&carriage, buffer);
        buffer.move_all(&gait.posture(rig, tick.build.posture_influence()));
        self.posture = None;
        carriage
    }

    #[allow(clippy::too_many_arguments)]
    fn lie_along_trail<T: Tracking>(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<T>],
        (body, spine): (&BodyRig, &LongSpine),
        Tick { build, physique, input, delta, .. }: Tick,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
        buffer: &mut PoseBuffer,
    ) -> Carriage {
        let root = gait.motion.pose;
        let mask = input.time_to_land.is_none().then_some(build.mask());
        let lead = Lead { spine, root, sway: physique.style.sway, mask };
        let is_new = !self.trail.is_started();
        if is_new {
            self.trail.start(&lead);
        } else {
            let travel = root.local_point(self.root.point(spine.front)) - spine.front;
            self.trail.extend(
                &lead,
                travel.length().copysign(travel.z + 0.5 * travel.with_z(0.0).length()),
                world,
            );
        }
        spine.lay(body, self.trail.walk(root), buffer);
        let ripple = Ripple {
            rig: &build.rig,
            settings: &build.gait,
            segment: |leg| physique.segment(leg, buffer),
        };
        if is_new {
            ripple.place(gait, feet, world);
        } else if !feet.is_empty() {
            ripple.step(gait, feet, input, delta, world, report);
        } else if T::MOVES {
            gait.ride_on(build.rig.middle(), build.mask(), world);
        }
        self.posture = Some(Pose::IDENTITY);
        Carriage::default()
    }

    fn finish(
        &mut self,
        gait: &Gait,
        body: &BodyRig,
        carriage: &Carriage,
        tick: Tick,
        world: &mut impl World,
        buffer: &mut PoseBuffer,
    ) {
        let (style, motion) = (&tick.physique.style, &gait.motion);
        let drive = TailDrive {
            velocity: motion.velocity,
            spin: motion.spin,
            gravity: self.gravity,
            droop: style.tail_droop,
            looseness: lerp(0.5, 1.0, style.weight),
        };
        let mask = (!tick.input.coarse).then_some(tick.build.mask());
        let around = &mut Surroundings { world, root: motion.pose, mask, delta: tick.delta };
        body.finish(&mut self.body, carriage, &drive, around, buffer);
    }
}

impl Physique {
    /// What takes the top of a leg from rest to its place on the bent trunk.
    fn segment(&self, leg: usize, buffer: &PoseBuffer) -> Pose {
        let bent = self.mounts.get(leg).copied().flatten().map(|bone| buffer.movement(bone));
        let shown = |bent| {
            if self.influence == 1.0 { bent } else { Pose::IDENTITY.lerp(&bent, self.influence) }
        };
        bent.map_or(Pose::IDENTITY, shown)
    }
}

impl Plausible for Life {
    fn is_plausible(&self) -> bool {
        plausible!(
            self.natural,
            self.posture,
            self.body,
            self.trail,
            self.root,
            self.gravity,
            self.gravity_wait
        ) && self.girdles.iter().all(|girdle| Share(girdle.length()).is_plausible())
            && (self.gravity >= LEAST_GRAVITY || self.gravity_wait <= 0.0)
    }
}
