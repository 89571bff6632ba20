//! Builds a rig's [`Articulation`]s: it chooses the links, limits their joints, and fits their shapes.

use super::limb_bones::{self, LimbBones};
use super::roles::{self, LinkDetail};
use super::{fitting, joints};
use crate::rig::analyse::measure::{extent, max_or_zero};
use crate::rig::articulation::{JointRange, Link, MAX_LINKS, Role, Shape};
use crate::rig::{Articulation, BodyType, BonePoint, Rig, Skeleton};
use glam::Vec3;

/// The cosine of the most that an erect trunk leans.
const ERECT_COSINE: f32 = 0.7;
/// An erect body counts as having legs of at least this fraction of the height of its highest joint.
const MIN_ERECT_LEG_LENGTH: f32 = 0.52;

/// A swimmer or a flyer counts as having legs of this fraction of its length or its wingspan.
const SPAN_AS_LEG_LENGTH: f32 = 0.6;

impl Rig {
    /// The same with its links, which are fitted to the points of a skin.
    pub fn with_links(mut self, skin: &[BonePoint]) -> Self {
        self.posed_links = articulate(&self, skin, &roles::POSED);
        self.physics_links = articulate(&self, skin, &roles::PHYSICS);
        self
    }
}

/// `None` if the rig has no body, or that has no volume.
fn articulate(rig: &Rig, skin: &[BonePoint], detail: &LinkDetail) -> Option<Articulation> {
    if rig.legs.is_empty() && rig.body.spine.len() < 2 {
        return None;
    }
    let skeleton = &rig.skeleton;
    let size = leg_length(rig, skin);
    let limbs = limb_bones::find(rig, detail.min_length * size);
    let root = root_bone(rig, &limbs)?;
    let roles = roles::assign(rig, root, &limbs, size, detail);

    let mut body = make_links(skeleton, root, &roles);
    body.top = if detail.moves_skeleton_root { skeleton.ancestry(root).last()? } else { root };
    body.stance = rig.stance;
    body.pivot = middle_of_hips(skeleton, &limbs).unwrap_or(skeleton.at(root));
    body.is_erect = is_erect(rig);
    body.is_sprawling = rig.build == BodyType::Sprawling;
    let heights = body.links.iter().map(|link| rig.stance.local_point(link.rest.position).y);
    let stature = if body.is_erect { max_or_zero(heights) } else { 0.0 };
    body.size = size.max(MIN_ERECT_LEG_LENGTH * stature);

    joints::limit_trunk(&mut body);
    for limb in &limbs {
        joints::add_chain(&mut body, limb);
    }
    fitting::fit(&mut body, skin);
    body.volume.is_normal().then_some(body)
}

/// The length of its legs, or what stands for that.
fn leg_length(rig: &Rig, skin: &[BonePoint]) -> f32 {
    if !rig.legs.is_empty() {
        return rig.leg_length;
    }
    if rig.build == BodyType::Long {
        return rig.size();
    }
    // A bat's spine is tiny beside its wings, and links that are sized by it fly apart.
    let points = || skin.iter().map(|point| point.position);
    let span = max_or_zero(Vec3::AXES.map(|axis| extent(points(), axis).length()));
    rig.size().max(SPAN_AS_LEG_LENGTH * span)
}

/// The lowest bone that carries every part, or else the first of the spine.
fn root_bone(rig: &Rig, limbs: &[LimbBones]) -> Option<usize> {
    let body = &rig.body;
    let mut parts: Vec<usize> = limbs.iter().map(LimbBones::top).collect();
    parts.extend(body.spine.iter().chain(&body.neck).chain(&body.tail));
    rig.skeleton.common_carrier(&parts).or(body.spine.first().copied())
}

fn middle_of_hips(skeleton: &Skeleton, limbs: &[LimbBones]) -> Option<Vec3> {
    let legs = || limbs.iter().filter(|limb| limb.is_leg());
    let sum: Vec3 = legs().map(|leg| skeleton.at(leg.segments[0])).sum();
    let count = legs().count();
    (count > 0).then(|| sum / count as f32)
}

/// Whether it is a biped whose spine stands on end, or has no length.
fn is_erect(rig: &Rig) -> bool {
    let direction = match rig.body.spine[..] {
        [pelvis, .., chest] => (rig.skeleton.at(chest) - rig.skeleton.at(pelvis)).try_normalize(),
        _ => None,
    };
    rig.upright_legs().count() == 2
        && direction.is_none_or(|direction| direction.dot(rig.stance.up()) > ERECT_COSINE)
}

/// A link for each bone from `root` down that has a role, with no joint range or shape yet.
fn make_links(skeleton: &Skeleton, root: usize, roles: &[Option<Role>]) -> Articulation {
    let mut links: Vec<Link> = Vec::new();
    let mut owners = vec![None; skeleton.len()];
    for &bone in skeleton.subtree(root) {
        let parent = skeleton.carrier(bone).and_then(|carrier| owners[carrier]);
        owners[bone] = parent;
        let Some(role) = roles[bone] else { continue };
        if links.len() >= MAX_LINKS {
            continue;
        }
        owners[bone] = Some(links.len());
        let end = links.len() + 1;
        links.push(Link {
            bone,
            parent,
            end,
            role,
            chain: None,
            rest: skeleton.rest(bone),
            along: Vec3::ZERO,
            shape: Shape::default(),
            mass: 0.0,
            joint: JointRange::default(),
        });
        let mut above = parent;
        while let Some(ancestor) = above {
            links[ancestor].end = end;
            above = links[ancestor].parent;
        }
    }
    Articulation { links, owners, ..Default::default() }
}
