//! How a body limps on hurt legs, and sags where legs are missing.

use super::footing::{Footing, sole};
use super::move_body;
use crate::base::math::{arc, eased, lerp, partly, ramp, rotation_by, smoothstep};
use crate::rig::Articulation;
use crate::rig::articulation::Role;
use crate::{Bones, Pose};
use glam::{Quat, Vec3};

/// How weak a wholly hurt leg is: in the air, under load, and for the speed.
const LAMENESS: (f32, f32, f32) = (0.2, 0.72, 0.75);
/// Seconds in which a leg's weakness shows by half: a hurt one, and one that has gone.
const HALF_LIVES: (f32, f32) = (0.05, 0.12);
/// A foot bears no load from this height in L, or this share of the body's speed.
const UNLOADED: (f32, f32) = (0.03, 0.6);
/// Radians of tilt for weakness that is all to one side, and for a side that nothing holds.
const TILTS: (f32, f32) = (0.35, 0.5);
/// The share of that for a body on two legs.
const BIPED_TILT: f32 = 0.35;
/// How far it sinks for weakness in all its legs, in L. Between these shares, it comes right down.
const SINKING: f32 = 0.22;
const GROUNDED: (f32, f32) = (0.55, 0.85);
/// A side is held by a leg that is at least this far out, as a share of the farthest.
const HOLDING: f32 = 0.6;
/// The share of its speed that it loses to a side which drags, and the least that is left.
const DRAG: (f32, f32) = (0.6, 0.05);

#[derive(Clone, Copy, Debug, Default)]
struct Wound {
    hurt: f32,
    is_lost: bool,
    /// From 0 to 1, as it shows now.
    weakness: f32,
    /// Where its foot was in the last frame, in world space.
    foot: Vec3,
}

/// One for each chain.
#[derive(Clone, Debug, Default)]
pub struct Wounds {
    limbs: Vec<Wound>,
    /// The skeleton in the last frame, in world space.
    origin: Vec3,
}

/// What legs of some weakness leave of a body's support.
struct Support {
    /// The share that is lost, and the way to where, as long as it is one-sided.
    lost: f32,
    toward: Vec3,
    /// From 0 to 1, if nothing holds that side up.
    collapse: f32,
}

impl Support {
    fn of(body: &Articulation, weakness: impl Fn(usize) -> f32) -> Self {
        let count = body.legs().count().max(1) as f32;
        let middle = body.legs().map(|leg| leg.1.tip).sum::<Vec3>() / count;
        let feet = body.legs().map(|(index, leg)| {
            ((leg.tip - middle).reject_from_normalized(body.stance.up()), weakness(index))
        });
        let spread = feet.clone().map(|foot| foot.0.length()).sum::<f32>().max(1e-9);
        let toward = feet.clone().map(|(foot, weak)| foot * weak).sum::<Vec3>() / spread;
        let farthest = feet.clone().map(|foot| foot.0.dot(toward)).fold(1e-12, f32::max);
        let held = feet.clone().map(|(foot, weak)| (1.0 - weak) * foot.dot(toward) / farthest);
        let collapse =
            ramp(HOLDING, 0.0, held.fold(0.0, f32::max)) * ramp(0.0, 0.1, toward.length());
        Self { lost: feet.map(|foot| foot.1).sum::<f32>() / count, toward, collapse }
    }
}

impl Wounds {
    pub fn new(body: &Articulation) -> Self {
        Self { limbs: vec![Wound::default(); body.chains.len()], origin: Vec3::ZERO }
    }

    pub fn set(&mut self, chain: usize, hurt: f32, is_lost: bool) {
        (self.limbs[chain].hurt, self.limbs[chain].is_lost) = (hurt, is_lost);
    }

    pub fn is_lost(&self, chain: usize) -> bool {
        self.limbs[chain].is_lost
    }

    fn hurt(&self, chain: usize) -> f32 {
        self.limbs[chain].hurt
    }

    pub fn shows(&self) -> bool {
        self.limbs.iter().any(|it| it.is_lost || it.hurt > 0.0 || it.weakness > 0.0)
    }

    /// The share of its speed that the body can still make.
    pub fn pace(&self, body: &Articulation) -> f32 {
        let weakness =
            |leg: usize| if self.is_lost(leg) { 1.0 } else { LAMENESS.2 * self.hurt(leg) };
        let Support { lost, collapse, .. } = Support::of(body, weakness);
        ((1.0 - lost) * (1.0 - DRAG.0 * collapse)).max(DRAG.1)
    }

    /// `into_world` takes the skeleton's axes there, but keeps its units.
    pub fn advance(
        &mut self,
        body: &Articulation,
        footing: &Footing,
        into_world: &Pose,
        delta: f32,
    ) {
        let (ground, up) = (footing.ground(body), body.stance.up());
        let travel = std::mem::replace(&mut self.origin, into_world.position).distance(self.origin);
        for (index, _) in body.legs() {
            let wound = &mut self.limbs[index];
            let leg = footing.limbs.iter().find(|leg| leg.chain == index);
            let (wanted, half_life) = leg.map_or((1.0, HALF_LIVES.1), |leg| {
                let foot = into_world.point(leg.target);
                let moved = std::mem::replace(&mut wound.foot, foot).distance(foot);
                let height = leg.target.dot(up) - sole(body, leg) - ground;
                let is_still =
                    if travel > 0.0 { ramp(UNLOADED.1, 0.0, moved / travel) } else { 0.0 };
                let load = ramp(UNLOADED.0 * body.size, 0.0, height).max(is_still);
                (wound.hurt * lerp(LAMENESS.0, LAMENESS.1, load), HALF_LIVES.0)
            });
            wound.weakness = lerp(wound.weakness, wanted, eased(half_life, delta));
            if wanted == 0.0 && wound.weakness < 1e-3 {
                wound.weakness = 0.0;
            }
        }
    }

    /// Tips the trunk toward its weak side and lets it sink, as far as the ground allows.
    pub fn pose(&self, body: &Articulation, footing: &Footing, bones: &mut impl Bones) {
        let Support { lost, toward, collapse } = Support::of(body, |leg| self.limbs[leg].weakness);
        let ((way, sidedness), up) = (toward.normalize_and_length(), body.stance.up());
        let way = if sidedness > 0.0 { way } else { Vec3::ZERO };
        let hips = body.legs().map(|leg| bones.pose(body.links[leg.1.segments[0]].bone).position);
        let Some(pivot) = hips.min_by(|a, b| a.dot(way).total_cmp(&b.dot(way))) else { return };
        let share = if body.legs().count() > 2 { 1.0 } else { BIPED_TILT };
        let mut tilt = share * (TILTS.0 * sidedness + TILTS.1 * collapse);
        let mut drop = body.size * (SINKING * lost + smoothstep(GROUNDED.0, GROUNDED.1, lost));
        let ground = footing.ground(body);
        // Each link's gap to the ground, and how far it comes down for each radian.
        let gaps = body.links.iter().filter(|link| link.role == Role::Trunk).map(|link| {
            let middle = link.movement(bones).point(link.shape.frame.position);
            let lever = (middle - pivot).dot(way) + 0.5 * link.shape.extent(way);
            ((middle.dot(up) - link.shape.extent(up) - ground).max(0.0), lever)
        });
        tilt = gaps.clone().fold(tilt, |tilt, (gap, lever)| tilt.min(gap / lever.max(1e-9)));
        drop = gaps.fold(drop, |drop, (gap, lever)| drop.min(gap - tilt * lever)).max(0.0);
        let tipped = Pose::about(pivot, rotation_by(up.cross(way) * tilt));
        move_body(body, &Pose { position: tipped.position - up * drop, ..tipped }, bones);
        hold_up_ends(body, tipped.rotation, ground, bones);
    }
}

/// Keeps the head as level as it was, and it and the tail out of the ground.
fn hold_up_ends(body: &Articulation, tipped: Quat, ground: f32, bones: &mut impl Bones) {
    let up = body.stance.up();
    for link in &body.links {
        let is_base = link.parent.is_some_and(|parent| body.links[parent].role == Role::Trunk);
        if is_base && matches!(link.role, Role::Neck | Role::Head) {
            bones.turn(link.bone, partly(tipped.conjugate(), 0.8));
        }
        if matches!(link.role, Role::Neck | Role::Head | Role::Appendage) {
            let (movement, joint) = (link.movement(bones), bones.pose(link.bone).position);
            let arm = movement.point(link.shape.frame.position) - joint;
            let depth = link.shape.extent(movement.rotation.conjugate() * up);
            let sunk = ground + depth - (joint + arm).dot(up);
            if sunk > 0.0 && arm != Vec3::ZERO {
                bones.turn(link.bone, arc(arm, arm + up * sunk.min(0.9 * arm.length())));
            }
        }
    }
}
