//! Chooses the bones that are a body's links, and gives each joint its range.

use super::{BodyPlan, fitting};
use crate::Pose;
use crate::base::math::turn_between;
use crate::rig::articulation::{Chain, Joint, Link, MAX_CHAINS, MAX_LINKS, Role, Shape};
use crate::rig::{Articulation, BodyType, MAX_SEGMENTS, Rig};
use glam::Vec3;

/// The most links in a spine, a long body, a neck and a tail: for posing, and for physics.
const FINE: [usize; 4] = [6, 16, 6, 6];
const COARSE: [usize; 4] = [3, 10, 3, 3];
/// For physics, a link is at least this share of a leg's length.
const SHORTEST: f32 = 0.13;
/// A body with more legs carries them as part of itself.
const MOST_LEGS: usize = 16;
/// Whatever else hangs from the trunk is a link if it reaches this many leg lengths from its joint.
const LONG_APPENDAGE: f32 = 0.45;
/// The cosine of the most that an erect trunk leans.
const ERECT: f32 = 0.7;
/// An erect body counts as having legs of at least this share of the height of its highest joint.
const LEAST_LEG: f32 = 0.52;
/// The sine of a bend that shows which way a joint goes.
const BENT: f32 = 0.14;

// Limits in radians. Pairs are for an erect body and for any other.
const PELVIS: (f32, f32) = (0.95, 0.4);
const WHOLE_SPINE: (f32, f32) = (1.1, 0.9);
const WHOLE_NECK: (f32, f32) = (1.3, 3.0);
const WHOLE_TAIL: f32 = 2.0;
const MOST_IN_A_ROW: f32 = 0.7;
const GIRDLE: f32 = 0.35;
const SHOULDER: f32 = 2.0;
const HIP: (f32, f32) = (1.25, 1.1);
const SPRAWLING_HIP: f32 = 1.4;
const WRIST: f32 = 1.3;
const ANKLE: f32 = 0.9;
/// The most that any hinge bends, and what all of a limb's can add to their rest.
const HINGE: (f32, f32) = (2.6, 3.6);
/// The share of its limit by which an erect trunk's range lies forward.
const STOOP: f32 = 0.45;
/// The share of its limit that a joint in a limb twists by.
const TWIST: f32 = 0.4;
/// The middle of an erect body's shoulder and hip: outward, up and back.
const MIDDLES: [Vec3; 2] = [Vec3::new(0.72, -0.25, -0.62), Vec3::new(0.2, -0.8, -0.55)];

/// A limb, as bones.
struct Found {
    segments: Vec<usize>,
    end: Option<usize>,
    girdle: Option<usize>,
    tip: Vec3,
    /// Where a straight joint points as it bends.
    bend: Vec3,
    is_leg: bool,
}

impl BodyPlan {
    /// `is_coarse` leaves out the short links, which physics handles badly.
    pub(super) fn articulate(&self, skin: &[(Vec3, usize)], is_coarse: bool) -> Articulation {
        let Some(rig) = &self.rig else { return Articulation::default() };
        let skeleton = &self.skeleton;
        let size = if rig.anatomy.legs.is_empty() { rig.size() } else { rig.anatomy.leg_length };
        let shortest = if is_coarse { SHORTEST * size } else { 1e-3 * size };
        let limbs = self.limbs(rig, shortest);
        let tops = limbs.iter().map(|limb| limb.girdle.unwrap_or(limb.segments[0]));
        let rows = [&rig.body.spine, &rig.body.neck, &rig.body.tail].into_iter().flatten();
        let parts: Vec<usize> = tops.chain(rows.copied()).collect();
        let Some(root) = skeleton.common_carrier(&parts).or(rig.body.spine.first().copied()) else {
            return Articulation::default();
        };
        let roles = self.roles(rig, (root, &limbs), (size, shortest), is_coarse);
        let mut body = self.link_up(root, &roles);
        let hips = limbs.iter().filter(|limb| limb.is_leg).map(|it| skeleton.at(it.segments[0]));
        let (base, top) = (rig.body.spine.first(), rig.body.spine.last());
        let trunk = base.zip(top).map(|(&base, &top)| skeleton.at(top) - skeleton.at(base));
        body.is_erect = rig.upright_legs.len() == 2
            && trunk.and_then(Vec3::try_normalize).is_none_or(|it| it.dot(rig.stance.up()) > ERECT);
        body.pivot = match hips.clone().count() {
            0 => skeleton.at(root),
            count => hips.sum::<Vec3>() / count as f32,
        };
        let heights = body.links.iter().map(|link| rig.stance.local_point(link.rest.position).y);
        let stature = if body.is_erect { heights.fold(0.0, f32::max) } else { 0.0 };
        (body.stance, body.size) = (rig.stance, size.max(LEAST_LEG * stature));
        body.is_sprawling = rig.build == BodyType::Sprawling;
        // A ragdoll goes far from its skeleton's origin, and must take along any skin that is bound there.
        body.top = skeleton.ancestry(root).last().filter(|_| is_coarse).unwrap_or(root);
        limit_trunk(&mut body);
        limbs.iter().for_each(|limb| add_chain(&mut body, limb));
        fitting::fit(&mut body, skin);
        body
    }

    fn limbs(&self, rig: &Rig, shortest: f32) -> Vec<Found> {
        let skeleton = &self.skeleton;
        let bend_of =
            |joints: [usize; 3]| skeleton.rest(joints[0]).rotation * self.limb(joints).usual_bend;
        let upright = rig.upright_legs.iter().map(|leg| Found {
            segments: leg.segments.clone(),
            end: leg.foot,
            girdle: leg.blade,
            tip: leg.foot.map_or(leg.sole[1], |foot| skeleton.at(foot)),
            bend: leg.knee.unwrap_or(rig.stance.rotation * Vec3::NEG_Z),
            is_leg: true,
        });
        let sprawling = rig.anatomy.legs.iter().filter(|_| rig.upright_legs.is_empty());
        let sprawling = sprawling.map(|leg| Found {
            segments: skeleton.chain(leg.root_bone, leg.tip_bone).unwrap_or_default(),
            end: None,
            girdle: None,
            tip: leg.tip.unwrap_or(skeleton.at(leg.tip_bone)),
            bend: leg.knee.unwrap_or(rig.stance.up()),
            is_leg: true,
        });
        let named = [false, true].into_iter().filter_map(|side| Some(self.hand(side)?.0));
        let hands = named.filter(|_| rig.body.hands.is_empty() && rig.upright_legs.len() == 2);
        let arms = rig.body.hands.iter().copied().chain(hands).filter_map(|hand| {
            let (arm, collar) = self.arm(hand)?;
            Some(Found {
                segments: arm.joints[..2].into(),
                end: Some(hand),
                girdle: collar,
                tip: skeleton.at(hand),
                bend: bend_of(arm.joints),
                is_leg: false,
            })
        });
        let legs = upright.chain(sprawling).filter(|_| rig.anatomy.legs.len() <= MOST_LEGS);
        let mut limbs: Vec<Found> = Vec::new();
        for mut limb in legs.chain(arms) {
            let mut next = limb.tip;
            let is_long = |&bone: &usize| {
                let is_long = skeleton.at(bone).distance(next) > shortest;
                next = if is_long { skeleton.at(bone) } else { next };
                is_long
            };
            limb.segments = limb.segments.iter().rev().copied().filter(is_long).collect();
            limb.segments.reverse();
            let is_own = |&top: &usize| {
                let others = limbs.iter().map(|other| other.segments[0]);
                let mut others = others.chain(rig.body.spine.iter().copied());
                others.all(|other| !skeleton.carries(top, other))
                    && limbs.iter().all(|other| !skeleton.carries(other.segments[0], top))
            };
            limb.girdle = limb.girdle.filter(is_own);
            if limb.segments.first().is_some_and(is_own) && limb.segments.len() <= MAX_SEGMENTS {
                limbs.push(limb);
            }
        }
        limbs.truncate(MAX_CHAINS);
        limbs
    }

    /// The role of each bone that is a link.
    fn roles(
        &self,
        rig: &Rig,
        (root, limbs): (usize, &[Found]),
        (size, shortest): (f32, f32),
        is_coarse: bool,
    ) -> Vec<Option<Role>> {
        let (skeleton, most) = (&self.skeleton, if is_coarse { COARSE } else { FINE });
        let mut roles = vec![None; skeleton.len()];
        let mut mark_row = |row: &[usize], most: usize, role: Role| {
            let mut last: Option<Vec3> = None;
            for &bone in row.iter().step_by(row.len().div_ceil(most).max(1)) {
                if last.is_none_or(|last| last.distance(skeleton.at(bone)) > shortest) {
                    (roles[bone], last) = (Some(role), Some(skeleton.at(bone)));
                }
            }
        };
        let body = &rig.body;
        mark_row(&body.tail[..body.tail.len().saturating_sub(1)], most[3], Role::Appendage);
        mark_row(&body.spine, most[usize::from(rig.build == BodyType::Long)], Role::Trunk);
        if let Some((&head, neck)) = body.neck.split_last() {
            let is_apart =
                |bone: &&usize| skeleton.at(**bone).distance(skeleton.at(head)) > shortest;
            let neck: Vec<usize> = neck.iter().filter(is_apart).copied().collect();
            mark_row(&neck, most[2] - 1, Role::Neck);
            roles[head] = Some(Role::Head);
        }
        for limb in limbs {
            limb.segments.iter().for_each(|&bone| roles[bone] = Some(Role::Hinge));
            roles[limb.segments[0]] = Some(Role::Upper);
            limb.end.into_iter().for_each(|bone| roles[bone] = Some(Role::End));
            limb.girdle
                .filter(|_| !is_coarse)
                .iter()
                .for_each(|&it| roles[it] = Some(Role::Girdle));
        }
        body.wings.iter().for_each(|&wing| roles[wing] = roles[wing].or(Some(Role::Appendage)));
        let spare = rig.anatomy.other_limbs.iter().filter(|limb| {
            let is_free = skeleton.subtree(limb.root_bone).iter().all(|&it| roles[it].is_none());
            let holder = skeleton.ancestry(limb.root_bone).find_map(|above| roles[above]);
            let length = skeleton.at(limb.root_bone).distance(skeleton.at(limb.tip_bone));
            is_free && holder == Some(Role::Trunk) && length > LONG_APPENDAGE * size
        });
        let spare: Vec<usize> = spare.map(|limb| limb.root_bone).collect();
        spare.into_iter().for_each(|bone| roles[bone] = Some(Role::Appendage));
        // A root that is no part of the body stands for the first link of the spine.
        if roles[root].is_none() {
            let first = skeleton.subtree(root).iter().find(|&&it| roles[it] == Some(Role::Trunk));
            first.into_iter().for_each(|&bone| roles[bone] = None);
        }
        roles[root] = Some(Role::Trunk);
        roles
    }

    fn link_up(&self, root: usize, roles: &[Option<Role>]) -> Articulation {
        let skeleton = &self.skeleton;
        let (mut links, mut owners) = (Vec::<Link>::new(), vec![None; skeleton.len()]);
        for &bone in skeleton.subtree(root) {
            let parent = skeleton.carrier(bone).and_then(|carrier| owners[carrier]);
            owners[bone] = parent;
            let Some(role) = roles[bone].filter(|_| links.len() < MAX_LINKS) else { continue };
            owners[bone] = Some(links.len());
            links.push(Link {
                bone,
                parent,
                end: 0,
                role,
                chain: None,
                rest: skeleton.rest(bone),
                along: Vec3::ZERO,
                shape: Shape::default(),
                mass: 0.0,
                joint: Joint::default(),
            });
            let (end, mut above) = (links.len(), owners[bone]);
            while let Some(link) = above.map(|link| &mut links[link]) {
                (link.end, above) = (end, link.parent);
            }
        }
        Articulation { links, owners, ..Articulation::default() }
    }
}

fn limit_trunk(body: &mut Articulation) {
    let pick = |pair: (f32, f32)| if body.is_erect { pair.0 } else { pair.1 };
    let count = |roles: &[Role]| body.links.iter().filter(|it| roles.contains(&it.role)).count();
    let [spine, neck] =
        [count(&[Role::Trunk]) - 1, count(&[Role::Neck, Role::Head])].map(|count| count as f32);
    let (tail, is_long) = (count(&[Role::Appendage]) as f32, spine > FINE[0] as f32);
    let stoop = body.stance.rotation * Vec3::NEG_X * pick((STOOP, 0.0));
    let limits = [pick(PELVIS), pick(WHOLE_SPINE) / spine, pick(WHOLE_NECK) / neck];
    for link in &mut body.links {
        let limit = match link.role {
            Role::Trunk if link.parent.is_none() => limits[0],
            Role::Trunk if is_long => MOST_IN_A_ROW,
            Role::Trunk => limits[1].min(MOST_IN_A_ROW),
            Role::Neck | Role::Head => limits[2].min(MOST_IN_A_ROW),
            Role::Girdle => GIRDLE,
            _ => (WHOLE_TAIL / tail).clamp(GIRDLE, MOST_IN_A_ROW),
        };
        let middle = if link.role == Role::Trunk { stoop * limit } else { Vec3::ZERO };
        link.joint = Joint { limit, twist: TWIST * limit, middle, axis: Vec3::ZERO };
    }
}

fn add_chain(body: &mut Articulation, limb: &Found) {
    let segments = limb.segments.iter().map(|&bone| body.link_at(bone)).collect();
    let Some(segments): Option<arrayvec::ArrayVec<usize, MAX_SEGMENTS>> = segments else { return };
    let Some(mount) = body.links[segments[0]].parent else { return };
    let end = limb.end.and_then(|bone| body.link_at(bone));
    let mut points: Vec<Vec3> = segments.iter().map(|&it| body.links[it].rest.position).collect();
    points.push(limb.tip);
    let ways: Vec<Vec3> = points.windows(2).map(|it| (it[1] - it[0]).normalize()).collect();
    let upper = upper_joint(body, limb, points[0]);
    for (index, &link) in segments.iter().enumerate() {
        let link = &mut body.links[link];
        (link.chain, link.along) = (Some(body.chains.len()), ways[index]);
        link.joint = match index.checked_sub(1).map(|above| ways[above]) {
            None => upper,
            Some(above) => {
                let shown = Some(above.cross(ways[index])).filter(|it| it.length() > BENT);
                let axis = shown.unwrap_or(limb.bend.cross(above));
                let added = HINGE.1 / (segments.len() - 1) as f32;
                Joint {
                    limit: (above.angle_between(ways[index]) + added).min(HINGE.0),
                    axis: axis.try_normalize().unwrap_or_else(|| above.any_orthonormal_vector()),
                    ..Joint::default()
                }
            }
        };
    }
    if let Some(link) = end.map(|end| &mut body.links[end]) {
        let limit = if limb.is_leg { ANKLE } else { WRIST };
        link.joint = Joint { limit, twist: TWIST * limit, ..Joint::default() };
        link.chain = Some(body.chains.len());
    }
    body.chains.push(Chain {
        segments,
        end,
        mount,
        tip: limb.tip,
        is_leg: limb.is_leg,
        mass: 0.0,
        distal_mass: 0.0,
    });
}

fn upper_joint(body: &Articulation, limb: &Found, at: Vec3) -> Joint {
    let limit = match (limb.is_leg, body.is_erect) {
        (false, _) => SHOULDER,
        (true, true) => HIP.0,
        (true, false) if body.is_sprawling => SPRAWLING_HIP,
        (true, false) => HIP.1,
    };
    let Pose { rotation, .. } = body.stance;
    let side = Vec3::new(1f32.copysign(body.stance.local_point(at).x), 1.0, 1.0);
    let wanted = rotation * (MIDDLES[usize::from(limb.is_leg)] * side).normalize();
    let now = (limb.tip - at).normalize_or(wanted);
    let middle = if body.is_erect { turn_between(now, wanted) } else { Vec3::ZERO };
    Joint { limit, twist: TWIST * limit, middle, axis: Vec3::ZERO }
}
