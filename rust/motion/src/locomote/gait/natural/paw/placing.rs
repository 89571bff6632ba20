//! Where a foot is in this tick, and how it rolls. Lengths are in the leg's own height.

use super::{Paw, hip_for, lift};
use crate::base::math::{approach, arc, lerp, ramp, smoothstep, wave};
use crate::locomote::gait::foot::Support;
use crate::locomote::gait::natural::foothold::Search;
use crate::locomote::gait::natural::rhythm::Rhythm;
use crate::locomote::gait::natural::rig::Leg;
use crate::locomote::gait::natural::{Context, level};
use crate::locomote::gait::swing::{Swing, rise};
use crate::locomote::gait::tick::tuck;
use crate::locomote::gait::{Foot, FootEvent};
use crate::world::Tracking;
use crate::{Pose, World};
use glam::Vec3;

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
/// A planted foot is given up when it is this far out of reach.
const STRAINED: f32 = 0.004;
/// In the air, where the toe of a hind foot and of a forefoot is tucked to, from its home.
const TUCKS: [Vec3; 2] = [Vec3::new(0.0, 0.4, 0.22), Vec3::new(0.0, 0.42, -0.08)];
/// How far ahead a swinging foot feels for ground, in shares of its swing, and the gap that it keeps.
const FORESIGHT: (f32, f32) = (0.12, 0.06);
/// The share of its curl that a foot has in a step backward, and that a flat sole has.
const CURL_SHARES: (f32, f32) = (0.3, 0.9);
/// The shares of a swing by which a foot has curled; from which a forefoot and a hind foot uncurl; and by which they have.
const CURLING: (f32, f32, f32, f32) = (0.25, 0.4, 0.15, 0.92);
/// The shares of a swing by which a carpus has folded, and between which it opens.
const FOLDING: (f32, f32, f32) = (0.3, 0.55, 0.95);
/// Those of a free foot's turn and of its place.
const FREE_HALF_LIVES: (f32, f32) = (0.15, 0.12);
/// A free foot's pitch in radians, and its tuck, as it hangs.
const HANGING: (f32, f32) = (0.15, 0.2);
/// A falling foot reaches ahead by this time's travel, and at most this far.
const REACHING: (f32, f32) = (0.25, 0.3);
/// The half-life of a raised foot, and the share of its swing from which it comes down regardless.
const LOWERING: (f32, f32) = (0.06, 0.92);

impl Paw {
    /// Works out how the foot is turned.
    pub(super) fn hold(
        &mut self,
        foot: &Foot<impl Tracking>,
        leg: &Leg,
        rhythm: &Rhythm,
        context: &Context,
    ) {
        let [landing, leaving] = rhythm.pitches(leg);
        match &foot.support {
            Support::Planted(contact) => {
                let stance = foot.phase / self.duty(rhythm);
                let pitch = landing * (1.0 - smoothstep(0.0, FLAT.0, stance))
                    + leaving * ramp(FLAT.1, 1.0, stance).powi(2);
                (self.heading, self.normal, self.pitch, self.fold) =
                    (self.headings[1], contact.normal, pitch, 0.0);
            }
            Support::Swinging(swing) => {
                let (progress, travel) = (swing.progress, swing.travel(swing.progress));
                let (walk, run) = CURLS[leg.girdle()];
                let share = rhythm.fullness * lerp(CURL_SHARES.0, 1.0, rhythm.forward.max(0.0));
                let curl = lerp(walk, run, rhythm.run)
                    * if leg.is_plantigrade { CURL_SHARES.1 * share } else { share };
                let curled = lerp(
                    self.lifted_at,
                    curl.max(self.lifted_at).min(leg.most_curl),
                    smoothstep(0.0, CURLING.0, progress),
                );
                let uncurls_from = if leg.girdle() == 1 { CURLING.1 } else { CURLING.2 };
                self.pitch = lerp(curled, landing, smoothstep(uncurls_from, CURLING.3, progress));
                self.fold = smoothstep(0.0, FOLDING.0, progress)
                    * (1.0 - smoothstep(FOLDING.1, FOLDING.2, progress));
                self.heading =
                    self.headings[0].lerp(self.headings[1], travel).normalize_or(self.headings[1]);
                self.normal =
                    swing.from.normal.lerp(swing.to.normal, travel).normalize_or(swing.to.normal);
            }
            Support::Free { .. } => {
                let (share, root) =
                    (approach(FREE_HALF_LIVES.0 * context.beat(), context.delta), context.root());
                let tucked = tuck(context.input).unwrap_or(1.0);
                self.pitch =
                    lerp(self.pitch, lerp(HANGING.0, CURLS[leg.girdle()].0, tucked), share);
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
                let tucked =
                    tuck(context.input).unwrap_or(if is_enabled { HANGING.1 } else { 1.0 });
                let reaching = (level(context.motion.velocity) * (REACHING.0 * context.beat()))
                    .clamp_length_max(REACHING.1 * leg.height);
                let goal =
                    mount.point(leg.home + reaching.lerp(TUCKS[leg.girdle()] * leg.height, tucked));
                *held =
                    held.lerp(goal, approach(FREE_HALF_LIVES.1 * context.beat(), context.delta));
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
                root.up() * (self.raised * (1.0 - smoothstep(LOWERING.1, 1.0, swing.progress)));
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
            needed.max(self.raised * (1.0 - approach(LOWERING.0 * context.beat(), context.delta)));
    }
}

/// The toe's place on its swing. A hind foot is highest early on.
fn on_arc(swing: &Swing<impl Tracking>, leg: &Leg, rhythm: &Rhythm, context: &Context) -> Vec3 {
    let early = if leg.girdle() == 0 { lerp(EARLY_LIFT.0, EARLY_LIFT.1, rhythm.run) } else { 0.0 };
    let skew = 0.8 * early * rise(swing.progress) * wave(0.5 * swing.progress);
    swing.point(swing.progress) + context.root().up() * (lift(leg, rhythm, context) * skew)
}
