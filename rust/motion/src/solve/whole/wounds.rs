//! How a body limps on hurt legs, and sags where legs are missing.
//!
//! Each leg has a weakness from 0 to 1, and the trunk sinks and tilts toward the weak ones. A hurt leg
//! is weakest while it bears load, which makes the limp. The load is judged from the pose alone, so
//! this works over clips and gaits alike.

use super::pinned_feet::PinnedFeet;
use super::root::move_body;
use crate::base::math::{arc, eased, lerp, ramp, rotation_by, scale_rotation, smoothstep};
use crate::rig::Articulation;
use crate::rig::articulation::{Link, Role};
use crate::{Pose, Transform};
use glam::{Quat, Vec3};

struct Tuning {
    /// The weakness of a fully hurt leg in the air.
    unloaded_weakness: f32,
    /// The weakness of a fully hurt leg under load.
    loaded_weakness: f32,
    /// The weakness that a fully hurt leg counts for in the body's speed.
    pace_weakness: f32,
    /// Seconds in which half of a change in a hurt leg's weakness shows.
    hurt_half_life: f32,
    /// The same for a leg that has been lost.
    lost_half_life: f32,
    /// The height from which a moving foot bears no load, in L.
    unloaded_height: f32,
    /// The fraction of the body's speed from which a raised foot bears no load.
    unloaded_speed: f32,
    /// Radians of tilt for weakness that is all on one side.
    weak_side_tilt: f32,
    /// Radians of further tilt for a side that no leg holds up.
    collapse_tilt: f32,
    /// The fraction of both tilts that a body on two legs has.
    biped_tilt: f32,
    /// How far the body sinks for weakness in all its legs, in L.
    sink_depth: f32,
    /// The mean weakness from which it starts to come right down to the ground.
    grounded_from_weakness: f32,
    /// The mean weakness at which it is on the ground.
    fully_grounded_weakness: f32,
    /// A side is held up by a sound leg that is at least this far out, as a fraction of the farthest.
    holding_distance: f32,
    /// The imbalance under which a side collapses less and less.
    full_collapse_imbalance: f32,
    /// The fraction of its speed that the body loses to a collapsed side.
    collapse_drag: f32,
    /// The fraction of its speed that it always keeps.
    min_pace: f32,
    /// The fraction of the trunk's tilt that is undone for the head.
    head_levelling: f32,
    /// The most that a neck, a head or a tail is lifted out of the ground, as a fraction of the
    /// distance from its joint to its centre.
    max_lift: f32,
}

const TUNING: Tuning = Tuning {
    unloaded_weakness: 0.2,
    loaded_weakness: 0.72,
    pace_weakness: 0.75,
    hurt_half_life: 0.05,
    lost_half_life: 0.12,
    unloaded_height: 0.03,
    unloaded_speed: 0.6,
    weak_side_tilt: 0.35,
    collapse_tilt: 0.5,
    biped_tilt: 0.35,
    sink_depth: 0.22,
    grounded_from_weakness: 0.55,
    fully_grounded_weakness: 0.85,
    holding_distance: 0.6,
    full_collapse_imbalance: 0.1,
    collapse_drag: 0.6,
    min_pace: 0.05,
    head_levelling: 0.8,
    max_lift: 0.9,
};

#[derive(Clone, Copy, Debug, Default)]
struct Wound {
    /// From 0 to 1.
    hurt: f32,
    is_lost: bool,
    /// From 0 to 1, as it shows now.
    weakness: f32,
    /// Where its foot was in the last frame, in world space.
    last_foot: Vec3,
}

impl Wound {
    /// Eases the weakness toward `goal`. It ends at exactly 0, so that a healed leg stops showing.
    fn ease_weakness(&mut self, goal: f32, half_life: f32, delta: f32) {
        self.weakness = lerp(self.weakness, goal, eased(half_life, delta));
        if goal == 0.0 && self.weakness < 1e-3 {
            self.weakness = 0.0;
        }
    }
}

/// The state of a body's hurt and lost limbs.
#[derive(Clone, Debug, Default)]
pub struct Wounds {
    /// One for each chain.
    limbs: Vec<Wound>,
    /// Where the skeleton was in the last frame, in world space.
    last_origin: Vec3,
}

/// How much of a body's support its weak legs take away, and where.
struct SupportLoss {
    mean_weakness: f32,
    /// Points along the ground toward the weak side. It is zero if the weakness is balanced.
    imbalance: Vec3,
    /// From 0 to 1, if nothing holds that side up.
    collapse: f32,
}

impl SupportLoss {
    /// `weakness` gives that of a leg, by its index among the chains.
    fn of(body: &Articulation, weakness: impl Fn(usize) -> f32) -> Self {
        let count = body.legs().count().max(1) as f32;
        let centre = body.legs().map(|(_, leg)| leg.tip).sum::<Vec3>() / count;
        let up = body.stance.up();
        let offset_of = |foot: Vec3| (foot - centre).reject_from_normalized(up);

        let mut total_weakness = 0.0;
        let mut total_distance = 0.0_f32;
        let mut weak_moment = Vec3::ZERO;
        for (index, leg) in body.legs() {
            let offset = offset_of(leg.tip);
            total_weakness += weakness(index);
            total_distance += offset.length();
            weak_moment += offset * weakness(index);
        }
        let imbalance = weak_moment / total_distance.max(1e-9);

        // How far out toward the weak side the feet are, and how far out they still hold.
        let mut farthest = 1e-12_f32;
        let mut farthest_held = 0.0_f32;
        for (index, leg) in body.legs() {
            let distance = offset_of(leg.tip).dot(imbalance);
            farthest = farthest.max(distance);
            farthest_held = farthest_held.max((1.0 - weakness(index)) * distance);
        }
        let collapse = ramp(TUNING.holding_distance, 0.0, farthest_held / farthest)
            * ramp(0.0, TUNING.full_collapse_imbalance, imbalance.length());
        Self { mean_weakness: total_weakness / count, imbalance, collapse }
    }
}

/// How far a link can come down as the body tilts.
struct LinkClearance {
    /// Its distance from the ground.
    gap: f32,
    /// How far it comes down for each radian of tilt.
    lever: f32,
}

impl Wounds {
    /// A body with no wounds.
    pub fn new(body: &Articulation) -> Self {
        Self { limbs: vec![Wound::default(); body.chains.len()], ..Self::default() }
    }

    /// Sets the state of a limb. `hurt` is from 0 to 1.
    pub fn set(&mut self, chain: usize, hurt: f32, is_lost: bool) {
        let wound = &mut self.limbs[chain];
        wound.hurt = hurt;
        wound.is_lost = is_lost;
    }

    /// Whether a limb has been lost.
    pub fn is_lost(&self, chain: usize) -> bool {
        self.limbs[chain].is_lost
    }

    /// Whether any limb is lost, hurt or still recovering, so that the pose needs changing.
    pub fn affects_pose(&self) -> bool {
        self.limbs.iter().any(|wound| wound.is_lost || wound.hurt > 0.0 || wound.weakness > 0.0)
    }

    /// The fraction of its speed that the body can still make.
    pub fn pace(&self, body: &Articulation) -> f32 {
        let weakness = |leg: usize| {
            let wound = &self.limbs[leg];
            if wound.is_lost { 1.0 } else { TUNING.pace_weakness * wound.hurt }
        };
        let loss = SupportLoss::of(body, weakness);
        let pace = (1.0 - loss.mean_weakness) * (1.0 - TUNING.collapse_drag * loss.collapse);
        pace.max(TUNING.min_pace)
    }

    /// Moves each leg's weakness on by `delta` seconds. One that is not in `pinned_feet` counts as lost.
    /// `into_world` takes the skeleton's axes to the world's, but keeps its units.
    pub fn advance(
        &mut self,
        body: &Articulation,
        pinned_feet: &PinnedFeet,
        into_world: &Transform,
        delta: f32,
    ) {
        let ground = pinned_feet.ground_height(body);
        let up = body.stance.up();
        let body_travel = self.last_origin.distance(into_world.position);
        self.last_origin = into_world.position;
        for (index, _) in body.legs() {
            let wound = &mut self.limbs[index];
            let Some(leg) = pinned_feet.leg(index) else {
                wound.ease_weakness(1.0, TUNING.lost_half_life, delta);
                continue;
            };
            let foot = into_world.point(leg.target);
            let foot_travel = wound.last_foot.distance(foot);
            wound.last_foot = foot;

            // A foot bears load if it is low, or if it stays behind as the body moves.
            let height = leg.target.dot(up) - leg.ankle_height(body) - ground;
            let lowness = ramp(TUNING.unloaded_height * body.size, 0.0, height);
            let stillness = if body_travel > 0.0 {
                ramp(TUNING.unloaded_speed, 0.0, foot_travel / body_travel)
            } else {
                0.0
            };
            let load = lowness.max(stillness);
            let goal = wound.hurt * lerp(TUNING.unloaded_weakness, TUNING.loaded_weakness, load);
            wound.ease_weakness(goal, TUNING.hurt_half_life, delta);
        }
    }

    /// Tilts the trunk toward its weak side and lets it sink, until it or a stump meets the ground.
    /// `is_attached` says which links have not been severed.
    pub fn pose(
        &self,
        body: &Articulation,
        pinned_feet: &PinnedFeet,
        is_attached: impl Fn(usize) -> bool,
        pose: &mut Pose,
    ) {
        let loss = SupportLoss::of(body, |leg| self.limbs[leg].weakness);
        let (direction, imbalance) = loss.imbalance.normalize_and_length();
        let weak_side = if imbalance > 0.0 { direction } else { Vec3::ZERO };
        // It tilts about the hip that is farthest from the weak side.
        let hips =
            body.legs().map(|(_, leg)| pose.transform(body.links[leg.segments[0]].bone).position);
        let Some(pivot) = hips.min_by(|a, b| a.dot(weak_side).total_cmp(&b.dot(weak_side))) else {
            return;
        };

        let tilt_scale = if body.legs().count() > 2 { 1.0 } else { TUNING.biped_tilt };
        let mut tilt =
            tilt_scale * (TUNING.weak_side_tilt * imbalance + TUNING.collapse_tilt * loss.collapse);
        let weakness = loss.mean_weakness;
        let grounded =
            smoothstep(TUNING.grounded_from_weakness, TUNING.fully_grounded_weakness, weakness);
        let mut drop = body.size * (TUNING.sink_depth * weakness + grounded);

        let up = body.stance.up();
        let ground = pinned_feet.ground_height(body);
        let can_rest_on = |&(index, link): &(usize, &Link)| {
            link.role == Role::Trunk || (self.is_on_lost_limb(link) && is_attached(index))
        };
        let clearance_of = |(_, link): (usize, &Link)| {
            let movement = link.movement(pose);
            let centre = movement.point(link.shape.frame.position);
            let to_rest = movement.rotation.conjugate();
            let bottom = centre.dot(up) - link.shape.extent(to_rest * up);
            let half_width = link.shape.extent(to_rest * weak_side);
            LinkClearance {
                gap: (bottom - ground).max(0.0),
                lever: (centre - pivot).dot(weak_side) + 0.5 * half_width,
            }
        };
        let clearances = body.links.iter().enumerate().filter(can_rest_on).map(clearance_of);
        for LinkClearance { gap, lever } in clearances.clone() {
            tilt = tilt.min(gap / lever.max(1e-9));
        }
        for LinkClearance { gap, lever } in clearances {
            drop = drop.min(gap - tilt * lever);
        }

        let mut movement = Transform::about(pivot, rotation_by(up.cross(weak_side) * tilt));
        movement.position -= up * drop.max(0.0);
        move_body(body, &movement, pose);
        hold_up_head_and_tail(body, movement.rotation, ground, pose);
    }

    fn is_on_lost_limb(&self, link: &Link) -> bool {
        link.role != Role::Girdle && link.chain.is_some_and(|chain| self.is_lost(chain))
    }
}

/// Undoes most of the trunk's `tilt` for the head, and keeps it and the tail out of the ground.
fn hold_up_head_and_tail(body: &Articulation, tilt: Quat, ground: f32, pose: &mut Pose) {
    let up = body.stance.up();
    for link in &body.links {
        let is_on_trunk = link.parent.is_some_and(|parent| body.links[parent].role == Role::Trunk);
        if is_on_trunk && matches!(link.role, Role::Neck | Role::Head) {
            pose.rotate(link.bone, scale_rotation(tilt.conjugate(), TUNING.head_levelling));
        }
        if matches!(link.role, Role::Neck | Role::Head | Role::Appendage) {
            let movement = link.movement(pose);
            let joint = pose.transform(link.bone).position;
            let lever = movement.point(link.shape.frame.position) - joint;
            let extent = link.shape.extent(movement.rotation.conjugate() * up);
            let depth = ground + extent - (joint + lever).dot(up);
            if depth > 0.0 && lever != Vec3::ZERO {
                let lift = depth.min(TUNING.max_lift * lever.length());
                pose.rotate(link.bone, arc(lever, lever + up * lift));
            }
        }
    }
}
