//! One tick of a creature that has more to it than legs under a rigid body.
//!
//! The trunk moves in one of three ways. A long body lies along its trail. A body on upright legs is
//! carried by a natural gait. Any other sprawls: the patterned gait moves its feet, and its spine bends
//! with them. The neck, the tail, the arms and the wings are then posed on that trunk.

use super::build::{BodyParams, Build};
use super::conduct::Conduct;
use super::overlay::{Overlay, fit_ground};
use crate::base::math::{approach, cos_cycles, lerp, ramp};
use crate::base::plausible::{Plausible, Share, plausible};
use crate::locomote::gait::natural::NaturalGait;
use crate::locomote::gait::{BodyInput, Foot, FootEvent, Gait, Ripple, Started};
use crate::locomote::trail::{Lead, Trail};
use crate::pose::{PooledPose, Pose};
use crate::solve::body::{
    BodyFrame, BodyPart, BodyProbe, BodyRig, BodyState, BodyTargets, Carriage, TailDrive,
};
use crate::world::Tracking;
use crate::{Transform, World};
use glam::Vec3;

struct Tuning {
    /// Seconds between looks at gravity, each of which costs the engine a query.
    gravity_interval: f32,
    /// The least gravity that counts, in m/s².
    min_gravity: f32,
    /// Radians that a sprawling girdle yaws by at a sway of 1, when its feet are L apart along the body.
    girdle_yaw: f32,
    /// The most that it does, and that a sprawling spine bends along its path, in radians.
    max_bend: f32,
    /// The half-life of a sprawling girdle's rotation, in seconds.
    bend_half_life: f32,
    /// Radians that a sprawling tail swings by at a sway of 1.
    wag: f32,
    /// The speed from which it swings that far, in L/s.
    full_wag_speed: f32,
    /// The speed that counts as a sprawling body's fastest, in L/s.
    full_exertion_speed: f32,
    /// Scales a tail's lag at a style's weight of 0.
    weightless_tail_lag: f32,
    /// A long body is backing if it moves back by more than this fraction of its movement to the side.
    backing_ratio: f32,
    /// Above this speed the gait has the legs, whatever action is playing, in L/s.
    max_acting_speed: f32,
    /// An arm or a wing that is lower than this is checked against the ground, in L.
    low_limb: f32,
}

const TUNING: Tuning = Tuning {
    gravity_interval: 0.5,
    min_gravity: 0.5,
    girdle_yaw: 0.55,
    max_bend: 0.9,
    bend_half_life: 0.06,
    wag: 0.1,
    full_wag_speed: 0.5,
    full_exertion_speed: 4.0,
    weightless_tail_lag: 0.5,
    backing_ratio: 0.5,
    max_acting_speed: 0.15,
    low_limb: 0.4,
};

/// The inputs of one tick.
#[derive(Clone, Copy)]
pub(super) struct WholeBodyTick<'a> {
    pub build: &'a Build,
    pub body_params: &'a BodyParams,
    pub input: &'a BodyInput,
    /// In seconds.
    pub delta: f32,
    /// Whether the feet have only just been placed.
    pub is_first: bool,
}

/// A body, and the pose that a tick works on.
pub(super) struct PosedBody<'a> {
    pub rig: &'a BodyRig,
    pub pose: PooledPose,
    /// How its clips have it carried, if they have a say.
    pub carriage: Option<Carriage>,
}

/// What a tick leaves its results in.
pub(super) struct Outputs<'a> {
    pub frame: &'a mut BodyFrame,
    /// Present once the creature has been given a posture or an action.
    pub conduct: Option<&'a mut Conduct>,
    /// Whether its crawler has been asked to move, which a posture may keep it from.
    pub is_driven: bool,
}

/// What such a creature remembers, besides its gait and its feet.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct WholeBodyState {
    /// Present while its legs walk by a natural gait.
    pub natural: Option<NaturalGait>,
    /// The trunk's movement, unless the gait's own posture is that.
    pub posture: Option<Transform>,
    /// Its neck and tail.
    pub body: BodyState,
    /// The track that a long body lies along.
    pub trail: Trail,
    /// The rotations of a sprawling body's pelvis and chest, as axis times angle.
    pub girdles: [Vec3; 2],
    /// In m/s².
    pub gravity: f32,
    /// Seconds until gravity is looked up again.
    pub gravity_wait: f32,
    /// The root in the last tick.
    pub root: Transform,
}

impl WholeBodyState {
    /// The phase of a long body's wave.
    pub fn trail_phase(&self) -> Option<f32> {
        self.trail.is_started().then_some(self.trail.phase)
    }

    /// Moves the feet and the body on by one tick, and leaves the body's pose in the frame.
    pub fn walk<T: Tracking>(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<T>],
        mut tick: WholeBodyTick,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
        outputs: &mut Outputs,
    ) {
        let WholeBodyTick { build, body_params, input, .. } = tick;
        let is_long = body_params.body.as_ref().is_some_and(|body| body.long.is_some());
        let moves_root = build.gait.posture.is_some_and(|posture| posture.moves_root);
        let is_natural = body_params.natural.is_some() && !moves_root;
        let is_landing = is_natural && gait.land_running(input);
        if !is_natural {
            self.natural = None;
        }
        let legs = (&build.rig, &build.gait);
        let started = if tick.is_first {
            Started::Afresh
        } else if is_natural || is_long {
            gait.begin(feet, legs, input, tick.delta, world, report)
        } else {
            gait.advance(feet, legs, input, tick.delta, world, &mut *report)
        };
        match started {
            Started::Onward(Some(movement)) => self.carry(&movement),
            Started::Onward(None) => {}
            Started::Afresh => {
                *self = Self::default();
                tick.delta = 0.0;
            }
        }
        // A jump may have been faster than the walk after it, and the feet are placed for that walk.
        if let Some(velocity) = input.walking_velocity.filter(|_| is_landing) {
            gait.motion.velocity = velocity.with_y(0.0);
            gait.motion.acceleration = Vec3::ZERO;
        }
        self.update_gravity(gait.motion.pose.position, tick.delta, world);

        let mut body = body_params.body.as_ref().map(|rig| PosedBody {
            rig,
            pose: rig.rest_pose(),
            carriage: None,
        });
        outputs.frame.clear_additions();
        let targets = match body.as_mut() {
            Some(body) if is_long => {
                self.walk_long(gait, feet, body, tick, world, report);
                BodyTargets::default()
            }
            body if is_natural => self.walk_natural(gait, feet, body, tick, world, report, outputs),
            Some(body) => self.bend_sprawling(gait, feet, body, tick),
            None => BodyTargets::default(),
        };
        self.root = gait.motion.pose;
        let mut is_finite = self.posture.is_none_or(|posture| posture.is_finite());
        if let Some(body) = &mut body {
            self.pose_appendages(gait, feet, body, targets, tick, world, outputs);
            is_finite &= !body.pose.take_fault();
        }

        let is_gait_sound = gait.end(feet);
        if !is_gait_sound || !is_finite {
            *gait = Gait::place(feet, &build.rig, &build.gait, input, world);
            *self = Self::default();
            outputs.frame.clear_additions();
        } else if let Some(body) = &body {
            body.rig.record(&body.pose, outputs.frame);
        }
    }

    /// Moves along with a platform.
    pub fn carry(&mut self, movement: &Transform) {
        if let Some(natural) = &mut self.natural {
            natural.carry(movement);
        }
        self.body.carry(movement);
        self.trail.carry(movement);
        self.root = *movement * self.root;
    }

    fn update_gravity(&mut self, position: Vec3, delta: f32, world: &mut impl World) {
        self.gravity_wait -= delta;
        if self.gravity_wait <= 0.0 {
            self.gravity = world.gravity(position).length().max(TUNING.min_gravity);
            self.gravity_wait = TUNING.gravity_interval;
        }
    }

    /// The spine follows the path round turns and corners, and each girdle yaws with its feet.
    fn bend_sprawling(
        &mut self,
        gait: &Gait,
        feet: &[Foot<impl Tracking>],
        body: &mut PosedBody,
        tick: WholeBodyTick,
    ) -> BodyTargets {
        let rig = &tick.build.rig;
        let motion = &gait.motion;
        let sway = tick.body_params.style.sway;
        // How far each girdle's right feet are ahead of its left ones, in L.
        let mut hind_lead = 0.0;
        let mut fore_lead = 0.0;
        let mut trunk_length = 0f32;
        for (leg, foot) in feet.iter().enumerate() {
            let layout = rig.layout(leg);
            let foot_ahead = layout.home.z - motion.pose.local_point(foot.position()).z;
            let lead = foot_ahead * 1f32.copysign(layout.home.x) / rig.leg_length();
            let hip_ahead = rig.middle().z - layout.hip.z;
            if hip_ahead > 0.0 {
                fore_lead += lead;
            } else {
                hind_lead += lead;
            }
            trunk_length = trunk_length.max(2.0 * hip_ahead.abs());
        }

        // 1 L/s is added, so that a turn on the spot has a finite bend.
        let padded_speed = motion.velocity.length() + rig.leg_length();
        let path_bend = motion.spin.with_z(0.0) * (trunk_length / padded_speed);
        let bend = path_bend.clamp_length_max(TUNING.max_bend);
        let yaw = |lead: f32| {
            Vec3::Y * (TUNING.girdle_yaw * sway * lead).clamp(-TUNING.max_bend, TUNING.max_bend)
        };
        let blend = approach(TUNING.bend_half_life, tick.delta);
        let [pelvis, chest] = &mut self.girdles;
        *pelvis = pelvis.lerp(bend * -0.5 + yaw(hind_lead), blend);
        *chest = chest.lerp(bend * 0.5 + yaw(fore_lead), blend);

        let speed_weight = |full: f32| ramp(1.0, 1.0 + full, padded_speed / rig.leg_length());
        let targets = BodyTargets {
            pelvis: *pelvis,
            chest: *chest,
            gaze: bend,
            exertion: speed_weight(TUNING.full_exertion_speed),
            wag: TUNING.wag * sway * cos_cycles(gait.phase()) * speed_weight(TUNING.full_wag_speed),
            ..BodyTargets::default()
        };
        body.rig.bend(&targets, None, &mut body.pose);
        body.rig.move_by(&gait.posture(rig, tick.build.posture_influence()), &mut body.pose);
        self.posture = None;
        targets
    }

    /// Lays a long body along its trail, and steps any feet that it has.
    fn walk_long<T: Tracking>(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<T>],
        body: &mut PosedBody,
        tick: WholeBodyTick,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
    ) {
        let WholeBodyTick { build, body_params, input, delta, .. } = tick;
        let Some(spine) = &body.rig.long else { return };
        let root = gait.motion.pose;
        let mask = input.time_to_land.is_none().then_some(build.mask());
        let lead = Lead { spine, root, sway: body_params.style.sway, mask };
        let is_new = !self.trail.is_started();
        if is_new {
            self.trail.start(&lead);
        } else {
            let to_last_front = root.local_point(self.root.point(spine.front)) - spine.front;
            let sideways = to_last_front.with_z(0.0).length();
            let forwardness = to_last_front.z + TUNING.backing_ratio * sideways;
            self.trail.extend(&lead, to_last_front.length().copysign(forwardness), world);
        }
        body.rig.lay_along(self.trail.walk(root), &mut body.pose);
        let ripple = Ripple {
            rig: &build.rig,
            settings: &build.gait,
            segment: |leg| body_params.mount_movement(leg, &body.pose),
        };
        if is_new {
            ripple.place(gait, feet, world);
        } else if !feet.is_empty() {
            ripple.step(gait, feet, input, delta, world, report);
        } else if T::MOVES {
            gait.ride_on(build.rig.middle(), build.mask(), world);
        }
        self.posture = Some(Transform::IDENTITY);
    }

    /// Poses what hangs from the trunk, lays any actions over that, and keeps the head clear.
    #[allow(clippy::too_many_arguments)]
    fn pose_appendages(
        &mut self,
        gait: &Gait,
        feet: &[Foot<impl Tracking>],
        body: &mut PosedBody,
        mut targets: BodyTargets,
        tick: WholeBodyTick,
        world: &mut impl World,
        outputs: &mut Outputs,
    ) {
        let style = &tick.body_params.style;
        let motion = &gait.motion;
        let drive = TailDrive {
            velocity: motion.velocity,
            spin: motion.spin,
            gravity: self.gravity,
            droop: style.tail_droop,
            looseness: lerp(TUNING.weightless_tail_lag, 1.0, style.weight),
        };
        let mask = (!tick.input.coarse).then_some(tick.build.mask());
        let probe = &mut BodyProbe { world, root: motion.pose, mask, delta: tick.delta };
        let PosedBody { rig, pose, carriage } = body;
        rig.pose_appendages(&mut self.body, &targets, carriage.as_ref(), &drive, probe, pose);

        if let Some(conduct) = outputs.conduct.as_deref_mut().filter(|it| !it.actions.is_empty()) {
            let length = tick.build.rig.leg_length();
            let speed = motion.velocity.length() + motion.spin.length() * length;
            let is_walking =
                speed > TUNING.max_acting_speed * length || tick.input.time_to_land.is_some();
            conduct.advance_actions(is_walking, tick.delta);
            let overlay =
                Overlay::new(tick.build, feet, self.natural.as_ref(), motion.pose, outputs.frame);
            for action in &conduct.actions {
                overlay.act(action, rig, pose, outputs.frame);
                if action.settings.parts.has(BodyPart::Neck) {
                    targets.acting = targets.acting.max(action.weight());
                }
            }
        }
        let bulk = tick.body_params.natural.as_ref().map(|natural| &natural.bulk);
        rig.keep_head_clear(&mut self.body, &targets, bulk, probe, pose);
        let is_looked_at = !tick.input.coarse && tick.input.time_to_land.is_none();
        for tip in bulk.iter().filter(|_| is_looked_at).flat_map(|bulk| &bulk.limb_tips) {
            if tip.place(pose).y < TUNING.low_limb * tick.build.rig.leg_length() {
                tip.keep_over(&fit_ground(tick.build, feet, &motion.pose), pose);
            }
        }
    }
}

impl BodyParams {
    /// What takes the top of a leg from rest to its place on the bent trunk, as far as that is shown.
    pub(super) fn mount_movement(&self, leg: usize, pose: &Pose) -> Transform {
        let Some(&Some(mount)) = self.mounts.get(leg) else { return Transform::IDENTITY };
        let movement = pose.movement(mount);
        if self.influence == 1.0 {
            movement
        } else {
            Transform::IDENTITY.lerp(&movement, self.influence)
        }
    }
}

impl Plausible for WholeBodyState {
    fn is_plausible(&self) -> bool {
        plausible!(self.natural, self.posture, self.body, self.trail, self.root)
            && plausible!(self.gravity, self.gravity_wait)
            && self.girdles.iter().all(|girdle| Share(girdle.length()).is_plausible())
            && (self.gravity >= TUNING.min_gravity || self.gravity_wait <= 0.0)
    }
}
