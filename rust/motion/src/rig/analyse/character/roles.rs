//! Chooses the bones that become links, and gives each its role. The others are carried along.

use super::limb_bones::LimbBones;
use crate::rig::articulation::Role;
use crate::rig::{BodyType, Leg, Rig, Skeleton};

/// How finely a body is divided into links.
pub(super) struct LinkDetail {
    /// The most links in a spine.
    pub max_spine_links: usize,
    /// The same for a long body.
    max_long_spine_links: usize,
    /// The most links in a neck, with its head.
    max_neck_links: usize,
    /// The most links in a tail.
    max_tail_links: usize,
    /// The shortest link, in leg lengths.
    pub min_length: f32,
    /// Whether collar bones and shoulder blades are links.
    has_girdles: bool,
    /// Whether the whole body is moved by the skeleton's root, instead of by its own first link.
    pub moves_skeleton_root: bool,
}

/// For the solvers that pose a body.
pub(super) const POSED: LinkDetail = LinkDetail {
    max_spine_links: 6,
    max_long_spine_links: 16,
    max_neck_links: 6,
    max_tail_links: 6,
    min_length: 1e-3,
    has_girdles: true,
    moves_skeleton_root: false,
};

/// For a ragdoll. Physics handles short links badly. A ragdoll also goes far from its skeleton's
/// origin, and must take along any skin that is bound there.
pub(super) const PHYSICS: LinkDetail = LinkDetail {
    max_spine_links: 3,
    max_long_spine_links: 10,
    max_neck_links: 3,
    max_tail_links: 3,
    min_length: 0.13,
    has_girdles: false,
    moves_skeleton_root: true,
};

/// Whatever else hangs from the trunk is a link if it reaches this many leg lengths from its joint.
const MIN_APPENDAGE_LENGTH: f32 = 0.45;

/// For each bone, its role if it is a link. `root` carries the whole body, and `size` is a leg's length.
pub(super) fn assign(
    rig: &Rig,
    root: usize,
    limbs: &[LimbBones],
    size: f32,
    detail: &LinkDetail,
) -> Vec<Option<Role>> {
    let mut table = RoleTable {
        skeleton: &rig.skeleton,
        min_length: detail.min_length * size,
        roles: vec![None; rig.skeleton.len()],
    };
    let body = &rig.body;
    if let Some((_tip, tail)) = body.tail.split_last() {
        table.mark_row(tail, detail.max_tail_links, Role::Appendage);
    }
    let is_long = rig.build == BodyType::Long || rig.legs.is_empty();
    let max_spine_links =
        if is_long { detail.max_long_spine_links } else { detail.max_spine_links };
    table.mark_row(&body.spine, max_spine_links, Role::Trunk);
    table.mark_neck(&body.neck, detail.max_neck_links);
    for limb in limbs {
        table.mark_limb(limb, detail.has_girdles);
    }
    for &wing in &body.wings {
        table.roles[wing].get_or_insert(Role::Appendage);
    }
    table.mark_appendages(&rig.other_limbs, MIN_APPENDAGE_LENGTH * size);
    table.mark_root(root);
    table.roles
}

struct RoleTable<'a> {
    skeleton: &'a Skeleton,
    /// The shortest link, in the skeleton's units.
    min_length: f32,
    roles: Vec<Option<Role>>,
}

impl RoleTable<'_> {
    fn distance(&self, from: usize, to: usize) -> f32 {
        self.skeleton.at(from).distance(self.skeleton.at(to))
    }

    /// Marks evenly picked bones of a row, but none that is too near to the one before.
    fn mark_row(&mut self, row: &[usize], max_links: usize, role: Role) {
        let mut previous = None;
        for &bone in row.iter().step_by(row.len().div_ceil(max_links).max(1)) {
            if previous.is_none_or(|previous| self.distance(previous, bone) > self.min_length) {
                self.roles[bone] = Some(role);
                previous = Some(bone);
            }
        }
    }

    fn mark_neck(&mut self, neck_and_head: &[usize], max_links: usize) {
        let Some((&head, neck)) = neck_and_head.split_last() else { return };
        let mut neck = neck.to_vec();
        neck.retain(|&bone| self.distance(bone, head) > self.min_length);
        self.mark_row(&neck, max_links - 1, Role::Neck);
        self.roles[head] = Some(Role::Head);
    }

    fn mark_limb(&mut self, limb: &LimbBones, has_girdles: bool) {
        for &bone in &limb.segments {
            self.roles[bone] = Some(Role::Hinge);
        }
        self.roles[limb.segments[0]] = Some(Role::Upper);
        if let Some(end) = limb.end {
            self.roles[end] = Some(Role::End);
        }
        if has_girdles && let Some(girdle) = limb.girdle {
            self.roles[girdle] = Some(Role::Girdle);
        }
    }

    /// Gives one link to each of these limbs that is long, hangs from the trunk, and has none yet.
    fn mark_appendages(&mut self, limbs: &[Leg], min_length: f32) {
        let is_appendage = |limb: &&Leg| {
            let bones = self.skeleton.subtree(limb.root_bone);
            let mount = self.skeleton.ancestry(limb.root_bone).find_map(|above| self.roles[above]);
            bones.iter().all(|&bone| self.roles[bone].is_none())
                && mount == Some(Role::Trunk)
                && self.distance(limb.root_bone, limb.tip_bone) > min_length
        };
        let appendages: Vec<&Leg> = limbs.iter().filter(is_appendage).collect();
        for limb in appendages {
            self.roles[limb.root_bone] = Some(Role::Appendage);
        }
    }

    /// A root that is no part of the body takes the place of the first link of the spine.
    fn mark_root(&mut self, root: usize) {
        let is_trunk = |&&bone: &&usize| self.roles[bone] == Some(Role::Trunk);
        if self.roles[root].is_none()
            && let Some(&first) = self.skeleton.subtree(root).iter().find(is_trunk)
        {
            self.roles[first] = None;
        }
        self.roles[root] = Some(Role::Trunk);
    }
}
