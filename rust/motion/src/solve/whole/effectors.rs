//! Full-body IK. The trunk brings each target within its limb's reach, with the feet in theirs and
//! the centre of mass over them. Each limb then meets its target exactly.

use super::chain::{Span, limited};
use super::footing::{Footing, Held};
use super::trunk::{Demand, STEP, Sway, Trunk};
use crate::base::math::{arc, lerp, partly, ramp, rotation_by, smoothstep, turn_between, turn_of};
use crate::rig::Articulation;
use crate::rig::articulation::{Chain, Link, MAX_CHAINS, Role};
use crate::{Bones, Pose};
use arrayvec::ArrayVec;
use glam::{Quat, Vec3};
use std::f32::consts::PI;

pub const MAX_EFFECTORS: usize = 16;
/// Steps toward the targets, and then steps for the feet and the balance alone.
const STEPS: (usize, usize) = (20, 4);
/// The error at which it stops, in leg lengths.
const TOLERANCE: f32 = 2e-4;
/// The share of a limb's length, and of its cone, beyond which the trunk comes to help.
const COMFORT: (f32, f32) = (0.94, 0.85);
/// A limb that the clip holds straighter is eased over a move of this share of its length.
const EASING: f32 = 0.25;
/// How far a knee that bends takes its leg's mass forward, against twice its own move.
const KNEE_MASS: f32 = 0.22;
/// The share of the way to the rim of its feet that the centre of mass may go.
const SWAY: f32 = 0.22;
/// Half the length of a foot, and the height at which a lifted one bears nothing, in leg lengths.
const FOOT: (f32, f32) = (0.1, 0.15);
/// The share of its gap to the ground that a trunk keeps.
const CLEARANCE: f32 = 0.25;
/// The share of the trunk's turn that a hanging arm does without, and the head.
const LEVELLING: (f32, f32) = (0.75, 0.4);
/// The cosines to straight down between which an arm comes to count as hanging.
const HANGING: (f32, f32) = (0.6, 0.85);
/// Under this weight, the trunk lags less and less behind its solution.
const FADING: f32 = 0.5;
/// The most that a hand or a foot is turned in all, in radians.
const WIDEST_TURN: f32 = 2.4;

#[derive(Clone, Copy, Debug)]
pub struct Effector {
    pub bone: usize,
    pub target: Pose,
    /// These three are from 0 to 1.
    pub position_weight: f32,
    pub rotation_weight: f32,
    pub pull: f32,
}

struct Goal {
    effector: Effector,
    /// Its bone in the clip, and the link of the trunk that carries it or its limb.
    start: Pose,
    mount: usize,
    limb: Option<Limb>,
}

struct Limb {
    chain: usize,
    /// The segments that come before the bone.
    count: usize,
    span: Span,
    /// The distances and the angle within which the trunk leaves the target to the limb.
    comfort: (f32, f32),
    cone: f32,
}

/// Poses the body, and returns false while its trunk is still on its way.
///
/// Effectors on one bone are blended in their order. A limb takes those of one bone only.
pub fn reach(
    body: &Articulation,
    effectors: &[Effector],
    (last, delta): (&mut Sway, f32),
    bones: &mut impl Bones,
) -> bool {
    let mut goals = ArrayVec::<Goal, MAX_EFFECTORS>::new();
    for effector in merged(effectors) {
        goals.extend(Goal::new(body, effector, bones));
    }
    // An effector at full weight has a leg of one hinge all to itself.
    let is_free = |leg: usize| {
        let takes = |goal: &Goal| goal.share_of(leg) >= 1.0 && goal.has_whole_limb(body);
        body.chains[leg].segments.len() > 2 || !goals.iter().any(takes)
    };
    let footing = Footing::read(body, is_free, bones);
    let trunk = &mut Trunk::new(body);
    let legs = body.legs().map(|(_, leg)| leg.mount);
    trunk.read(goals.iter().map(|goal| goal.mount).chain(legs), bones);
    let balance = Balance::new(body, &goals, trunk, bones);
    let floors = floors(body, &footing, bones);
    let (mut has_moved, mut lags) = (false, false);
    for (count, reaches) in [(STEPS.0, true), (STEPS.1, false)] {
        if !reaches {
            let weights =
                goals.iter().map(|it| it.effector.position_weight.max(it.effector.rotation_weight));
            lags = trunk.follow(last, ramp(0.0, FADING, weights.fold(0.0, f32::max)), delta);
            has_moved |= lags;
        }
        for _ in 0..if reaches || has_moved { count } else { 0 } {
            goals.iter().filter(|_| reaches).for_each(|goal| goal.ask(body, trunk));
            balance.iter().for_each(|balance| balance.ask(body, (&goals, &footing), trunk));
            for &(link, point, floor) in &floors {
                let (point, up) = (trunk.movement(link).point(point), body.stance.up());
                trunk.ask(link, (point, up), Vec3::ZERO, firm((floor - point.dot(up)) / body.size));
            }
            footing.limbs.iter().for_each(|leg| ask_for_foot(body, leg, &goals, trunk));
            if !trunk.step(TOLERANCE) {
                break;
            }
            has_moved = true;
        }
    }
    if has_moved {
        trunk.write(bones);
        footing.limbs.iter().for_each(|leg| leg.restore(body, bones));
        level(body, &goals, trunk, bones);
    }
    goals.iter().for_each(|goal| goal.finish(body, has_moved.then_some(&*trunk), bones));
    !lags
}

fn merged(effectors: &[Effector]) -> ArrayVec<Effector, MAX_EFFECTORS> {
    let mut all = ArrayVec::<Effector, MAX_EFFECTORS>::new();
    for new in effectors.iter().take(MAX_EFFECTORS) {
        let Some(old) = all.iter_mut().find(|old| old.bone == new.bone) else {
            all.push(*new);
            continue;
        };
        let blend = |weight: &mut f32, added: f32| {
            *weight = lerp(*weight, 1.0, added);
            added / weight.max(1e-9)
        };
        let share = blend(&mut old.position_weight, new.position_weight);
        old.target.position = old.target.position.lerp(new.target.position, share);
        old.pull = lerp(old.pull, new.pull, share);
        let share = blend(&mut old.rotation_weight, new.rotation_weight);
        old.target.rotation = old.target.rotation.slerp(new.target.rotation, share);
    }
    all
}

fn firm(error: f32) -> Demand {
    Demand { error, is_least: true, softness: 0.0, strain: 0.0 }
}

impl Goal {
    fn new(body: &Articulation, effector: Effector, bones: &impl Bones) -> Option<Self> {
        let (owner, start) = (body.owner(effector.bone)?, bones.pose(effector.bone));
        let mut goal = Self { effector, start, mount: owner, limb: None };
        let Some(index) = body.links[owner].chain else { return Some(goal) };
        let chain = &body.chains[index];
        let place = chain.segments.iter().position(|&link| link == owner);
        let count = place.map_or(chain.segments.len(), |place| {
            place + usize::from(body.links[owner].bone != effector.bone)
        });
        goal.mount = chain.mount;
        if count > 0 {
            let span = Span::measure(body, (chain, count), start.position, bones);
            goal.limb = Some(Limb::new(index, count, span, &effector));
        }
        Some(goal)
    }

    /// How much of a limb it has taken.
    fn share_of(&self, chain: usize) -> f32 {
        let is_own = self.limb.as_ref().is_some_and(|limb| limb.chain == chain);
        if is_own { self.effector.position_weight } else { 0.0 }
    }

    fn has_whole_limb(&self, body: &Articulation) -> bool {
        self.limb.as_ref().is_some_and(|limb| limb.count == body.chains[limb.chain].segments.len())
    }

    /// Where its bone should be, given how the trunk has `carried` it.
    fn place(&self, chain: &Chain, carried: &Pose) -> Vec3 {
        let from =
            if chain.is_leg { self.start.position } else { carried.point(self.start.position) };
        from.lerp(self.effector.target.position, self.effector.position_weight)
    }

    fn ask(&self, body: &Articulation, trunk: &mut Trunk) {
        let (carried, Effector { target, pull, .. }) = (trunk.movement(self.mount), self.effector);
        let Some(Limb { chain, span, comfort, cone, .. }) = &self.limb else {
            let now = carried * self.start;
            let [moved, turned] =
                [self.effector.position_weight * pull, self.effector.rotation_weight * pull];
            let wanted = self.start.position.lerp(target.position, moved);
            let turn =
                limited(turn_of(target.rotation * self.start.rotation.conjugate()), WIDEST_TURN);
            let errors = [
                (wanted - now.position) / body.size,
                turn_of(rotation_by(turn * turned) * carried.rotation.conjugate()),
            ];
            for (kind, weight) in [moved, turned].into_iter().enumerate().filter(|it| it.1 > 1e-3) {
                let error = errors[kind].clamp_length_max(STEP);
                for axis in Vec3::AXES {
                    let (way, about) =
                        if kind == 0 { (axis, Vec3::ZERO) } else { (Vec3::ZERO, axis) };
                    let softness = weight.powi(-3);
                    let demand = Demand {
                        error: error.dot(axis) * weight,
                        is_least: false,
                        softness,
                        strain: error.length(),
                    };
                    trunk.ask(self.mount, (now.position, way), about, demand);
                }
            }
            return;
        };
        let root = carried.point(span.root);
        let (way, distance) =
            (self.place(&body.chains[*chain], &carried) - root).normalize_and_length();
        if pull <= 0.0 || distance <= 0.0 {
            return;
        }
        let soft =
            |error: f32| Demand { error, is_least: true, softness: pull.recip(), strain: error };
        let near = ramp(0.0, comfort.0, distance);
        trunk.ask(self.mount, (root, way), Vec3::ZERO, soft((distance - comfort.1) / body.size));
        trunk.ask(
            self.mount,
            (root, -way),
            Vec3::ZERO,
            soft(near * (comfort.0 - distance) / body.size),
        );
        let middle = carried.rotation * span.middle;
        if way.dot(middle) < (cone - STEP).max(0.0).cos() {
            let (axis, angle) = turn_between(middle, way).normalize_and_length();
            let error = (angle - cone) * near * smoothstep(PI, cone.midpoint(PI), angle);
            trunk.ask(self.mount, (root, Vec3::ZERO), axis, soft(error));
        }
    }

    /// Takes its limb the rest of the way.
    fn finish(&self, body: &Articulation, moved: Option<&Trunk>, bones: &mut impl Bones) {
        let (Some(limb), Effector { bone, target, position_weight, rotation_weight, .. }) =
            (&self.limb, self.effector)
        else {
            return;
        };
        let chain = &body.chains[limb.chain];
        let now = bones.pose(bone).position;
        // Blending toward a place that it cannot reach would snap the limb as that came into reach.
        let root = bones.pose(body.links[chain.segments[0]].bone).position;
        let (offset, longest) = (target.position - root, limb.span.longest);
        let excess = offset - offset.clamp_length_max(longest);
        let wanted = now.lerp(target.position - excess, position_weight);
        let carried = moved.map_or(Pose::IDENTITY, |trunk| trunk.movement(self.mount));
        if carried.point(self.start.position).abs_diff_eq(now, 1e-6 * body.size) {
            let target = limb.span.within_cone(carried.local_point(wanted));
            limb.span.reach(target, carried.rotation, bones);
        } else {
            let span = Span::measure(body, (chain, limb.count), now, bones);
            span.reach(span.within_cone(wanted), Quat::IDENTITY, bones);
        }
        let end = chain.end.filter(|&end| body.owner(bone) == Some(end));
        let Some(end) = end.filter(|_| chain.is_leg || rotation_weight > 0.0) else { return };
        let (link, placed) = (&body.links[end], bones.pose(bone));
        // A foot stays level unless it is told otherwise.
        let from = if chain.is_leg { self.start.rotation } else { placed.rotation };
        let turn = limited(turn_of(target.rotation * from.conjugate()), WIDEST_TURN);
        let turn = rotation_by(turn * rotation_weight) * from * placed.rotation.conjugate();
        let above = &body.links[chain.segments[limb.count - 1]];
        let [middle, along] = [above, link].map(|it| it.movement(bones).rotation * link.along);
        let (swing, allowed) = (turn * along, link.joint.limit.max(middle.angle_between(along)));
        let kept = rotation_by(limited(turn_between(middle, swing), allowed)) * middle;
        let strictness = if chain.is_leg { position_weight.max(rotation_weight) } else { 1.0 };
        let turn = (partly(arc(swing, kept), strictness) * turn).normalize();
        let rotation = turn * bones.pose(link.bone).rotation;
        if link.bone != bone {
            // A finger stays on its target as the hand turns.
            let held = Held::read(body, limb.chain, bones);
            let target = placed.position + turn * (held.target - placed.position);
            return Held { target, rotation: Some(rotation), ..held }.restore(body, bones);
        }
        bones.turn(link.bone, turn);
    }
}

impl Limb {
    fn new(chain: usize, count: usize, span: Span, effector: &Effector) -> Self {
        let place = span.tip.lerp(effector.target.position, effector.position_weight);
        let ((way, distance), now) = ((place - span.root).normalize_and_length(), span.length());
        let eased = ramp(0.0, EASING * span.longest, place.distance(span.tip));
        let farthest = (COMFORT.0 * span.longest).max(span.shortest);
        let farthest = lerp(now.max(farthest), farthest, eased);
        let nearest = (span.nearest() / COMFORT.0).min(farthest);
        let nearest = lerp(now.min(nearest), nearest, eased);
        let angle = |way: Vec3| turn_between(span.middle, way).length();
        let cone =
            (COMFORT.1 * span.limit).max(angle((span.tip - span.root).normalize_or(span.middle)));
        // With less pull, the trunk makes up only a share of what is missing.
        let (slack, pull) = (1.0 - effector.pull, effector.pull);
        let comfort = (
            nearest - slack * (nearest - distance).max(0.0),
            farthest + slack * (distance - farthest).max(0.0),
        );
        let cone = if pull < 1.0 && distance > 0.0 {
            lerp(angle(way).max(cone), cone, pull)
        } else {
            cone
        };
        Self { chain, count, span, comfort, cone }
    }
}

fn ask_for_foot(body: &Articulation, leg: &Held, goals: &[Goal], trunk: &mut Trunk) {
    let taken = goals.iter().map(|goal| goal.share_of(leg.chain)).fold(0.0, f32::max);
    let mount = body.chains[leg.chain].mount;
    let root = trunk.movement(mount).point(leg.span.root);
    let (way, distance) = (leg.target - root).normalize_and_length();
    for (way, error) in [(way, distance - leg.longest()), (-way, leg.span.shortest - distance)] {
        trunk.ask(mount, (root, way), Vec3::ZERO, firm(error / body.size - 2.0 * taken));
    }
}

/// The lowest point of each link of the trunk, and the height that it must stay above.
fn floors(
    body: &Articulation,
    footing: &Footing,
    bones: &impl Bones,
) -> ArrayVec<(usize, Vec3, f32), MAX_CHAINS> {
    let (up, ground) = (body.stance.up(), footing.ground(body));
    let links = body.links.iter().enumerate().filter(|it| it.1.role == Role::Trunk);
    let floor = |(index, link): (usize, &Link)| {
        let middle = link.movement(bones).point(link.shape.frame.position);
        let lowest = middle - up * link.shape.extent(up);
        (index, lowest, lerp(ground, lowest.dot(up), CLEARANCE).min(lowest.dot(up)))
    };
    links.take(MAX_CHAINS).map(floor).collect()
}

/// Where the centre of mass belongs: within a box on the ground.
struct Balance {
    middle: Vec3,
    /// Its two axes, each with half its width.
    sides: [(Vec3, f32); 2],
}

impl Balance {
    fn new(body: &Articulation, goals: &[Goal], trunk: &Trunk, bones: &impl Bones) -> Option<Self> {
        let (up, mut feet) = (body.stance.up(), ArrayVec::<(Vec3, f32), MAX_CHAINS>::new());
        let (mut before, mut after, mut total) = (Vec3::ZERO, Vec3::ZERO, 0.0);
        for (index, leg) in body.legs() {
            let goal = goals.iter().find(|goal| goal.share_of(index) > 0.0);
            let moved = goal.map_or(Vec3::ZERO, |goal| {
                let moved = goal.place(leg, &Pose::IDENTITY) - goal.start.position;
                moved.clamp_length_max(body.size) * goal.effector.pull
            });
            let (tip, load) =
                (body.tip(leg, bones), smoothstep(FOOT.1 * body.size, 0.0, moved.dot(up)));
            // With every foot lifted, all still count a little.
            let load = load.max(1e-3);
            (before, after, total) = (before + tip, after + (tip + moved) * load, total + load);
            feet.push((tip + moved, load));
        }
        let (first, count) = (feet.first()?.0, feet.len() as f32);
        let (after, right) = (after / total, body.stance.rotation * Vec3::X);
        let across = if let [_, (second, _)] = feet[..] {
            let line = (second - first).reject_from_normalized(up);
            let side = body.chains[1].tip - body.chains[0].tip;
            (line + right * (FOOT.0 * body.size).copysign(side.dot(right))).normalize_or(right)
        } else {
            right
        };
        let side = |axis: Vec3| {
            let reach = |foot: &(Vec3, f32)| (foot.0 - after).dot(axis).abs() * foot.1;
            let sole = body.legs().find_map(|leg| Some(body.links[leg.1.end?].shape.extent(axis)));
            let widest = feet.iter().map(reach).fold(0.0, f32::max);
            (axis, SWAY * (widest + sole.unwrap_or(0.0)).max(FOOT.0 * body.size))
        };
        let shift = (after - before / count) * ramp(0.0, 0.5, total);
        Some(Self {
            middle: trunk.centre_of_mass() + shift,
            sides: [across, up.cross(across)].map(side),
        })
    }

    fn ask(&self, body: &Articulation, (goals, footing): (&[Goal], &Footing), trunk: &mut Trunk) {
        let mut centre = trunk.centre_of_mass();
        for leg in &footing.limbs {
            let chain = &body.chains[leg.chain];
            let left = leg.target - trunk.movement(chain.mount).point(leg.target);
            centre += left * chain.distal_mass;
            if body.is_erect {
                let bulge = |hip: Vec3| {
                    (leg.span.longest.powi(2) - hip.distance_squared(leg.target)).max(0.0).sqrt()
                };
                let bent =
                    bulge(trunk.movement(chain.mount).point(leg.span.root)) - bulge(leg.span.root);
                let right = (trunk.movement(chain.mount).rotation * body.stance.rotation) * Vec3::X;
                centre += body.stance.up().cross(right) * (KNEE_MASS * chain.mass * bent);
            }
        }
        for (goal, limb) in goals.iter().filter_map(|goal| Some((goal, goal.limb.as_ref()?))) {
            let (chain, carried) = (&body.chains[limb.chain], trunk.movement(goal.mount));
            let is_held = footing.limbs.iter().any(|leg| leg.chain == limb.chain);
            let from =
                if is_held { goal.start.position } else { carried.point(goal.start.position) };
            let root = carried.point(limb.span.root);
            let moved = root
                + (goal.place(chain, &carried) - root).clamp_length_max(limb.span.longest)
                - from;
            centre += moved * chain.distal_mass;
        }
        for (axis, half) in self.sides {
            let off = (self.middle - centre).dot(axis);
            for way in [1.0, -1.0] {
                trunk.ask_balance(axis * way, firm((way * off - half) / body.size));
            }
        }
    }
}

/// Lets arms that hang go on hanging, and keeps the head nearer to level.
fn level(body: &Articulation, goals: &[Goal], trunk: &Trunk, bones: &mut impl Bones) {
    let up = body.stance.up();
    for (index, head) in body.links.iter().enumerate().filter(|it| it.1.role == Role::Head) {
        let own = goals.iter().filter(|goal| goal.mount == index).map(|goal| goal.effector);
        let claimed = own.map(|it| it.position_weight.max(it.rotation_weight)).fold(0.0, f32::max);
        let tipped = turn_between(trunk.movement(index).rotation * up, up);
        let turn = tipped * (LEVELLING.1 * (1.0 - claimed));
        bones.turn(head.bone, rotation_by(turn.clamp_length_max(head.joint.limit)));
    }
    for (index, arm) in body.chains.iter().enumerate().filter(|it| !it.1.is_leg) {
        let free = 1.0 - goals.iter().map(|goal| goal.share_of(index)).fold(0.0, f32::max);
        let (upper, carried) = (&body.links[arm.segments[0]], trunk.movement(arm.mount).rotation);
        let way = (body.tip(arm, bones) - bones.pose(upper.bone).position).normalize_or_zero();
        let hanging = smoothstep(HANGING.0, HANGING.1, -way.dot(carried * up));
        let tipped = turn_between(carried * up, up);
        if hanging * free > 0.0 {
            // It cannot hang through the trunk, so it swings only forward and back.
            let axis = carried * body.stance.rotation * Vec3::X;
            bones.turn(
                upper.bone,
                rotation_by(axis * (tipped.dot(axis) * LEVELLING.0 * hanging * free)),
            );
        }
    }
}
