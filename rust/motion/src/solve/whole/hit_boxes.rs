//! Casts a ray against the shapes of a posed body.
//!
//! Shapes stay at rest. The ray is taken into each one's space instead, so nothing has to be kept up to
//! date between shots.

use crate::Pose;
use crate::rig::Articulation;
use crate::rig::articulation::{MAX_LINKS, Role, Shape};
use arrayvec::ArrayVec;
use glam::Vec3;

/// A body is looked at if a ray passes within this many times its reach. The excess allows for
/// shapes that have been enlarged.
const REACH_MARGIN: f32 = 2.0;
/// A bone that has shrunk to this fraction of its size is hidden or severed, and cannot be hit.
const MIN_GROWTH: f32 = 0.01;

/// A shape that a link carries.
#[derive(Clone, Copy, Debug)]
pub struct HitBox {
    pub link: usize,
    /// With the body at rest.
    pub shape: Shape,
}

/// A part of a body, as a game's rules for damage tell them apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyPart {
    Head,
    Neck,
    Trunk,
    Arm,
    Hand,
    Leg,
    Foot,
    /// A tail, a wing or whatever else hangs from the body.
    Other,
}

impl BodyPart {
    /// The part that a link belongs to.
    pub fn of(body: &Articulation, link: usize) -> Self {
        let link = &body.links[link];
        let is_on_leg = link.chain.is_some_and(|chain| body.chains[chain].is_leg);
        match link.role {
            Role::Head => Self::Head,
            Role::Neck => Self::Neck,
            Role::Trunk | Role::Girdle => Self::Trunk,
            Role::Appendage => Self::Other,
            Role::Upper | Role::Hinge if is_on_leg => Self::Leg,
            Role::Upper | Role::Hinge => Self::Arm,
            Role::End if is_on_leg => Self::Foot,
            Role::End => Self::Hand,
        }
    }
}

/// Where a ray meets a body.
#[derive(Clone, Copy, Debug)]
pub struct PartHit {
    pub link: usize,
    /// How far along the ray it is, from 0 to 1.
    pub fraction: f32,
    /// The unit normal of the shape there.
    pub normal: Vec3,
}

/// A ray of limited length, in the pose's model space.
#[derive(Clone, Copy, Debug)]
pub struct Shot {
    pub from: Vec3,
    pub to: Vec3,
}

/// Where a ray enters one shape.
struct Entry {
    /// From the ray's start.
    distance: f32,
    normal: Vec3,
}

impl Shot {
    /// False if it is sure to miss the body. Only the first link's bone is read.
    pub fn passes_near(&self, body: &Articulation, pose: &Pose) -> bool {
        let bone = body.links[0].bone;
        let centre = pose.transform(bone).position;
        let (direction, length) = (self.to - self.from).normalize_and_length();
        let along = (centre - self.from).dot(direction).clamp(0.0, length);
        let gap = centre.distance(self.from + direction * along);
        gap <= REACH_MARGIN * reach_of(body) * pose.growth(bone)
    }

    /// The first of `boxes` that it meets. A ray that starts inside one hits it at once.
    pub fn cast(
        &self,
        body: &Articulation,
        boxes: impl IntoIterator<Item = HitBox>,
        pose: &Pose,
    ) -> Option<PartHit> {
        let hits = boxes.into_iter().filter_map(|it| self.cast_at(body, &it, pose));
        hits.min_by(|a, b| a.fraction.total_cmp(&b.fraction))
    }

    fn cast_at(&self, body: &Articulation, hit_box: &HitBox, pose: &Pose) -> Option<PartHit> {
        let HitBox { link, shape } = *hit_box;
        let bone = body.links[link].bone;
        let growth = Some(pose.growth(bone)).filter(|&growth| growth > MIN_GROWTH)?;
        let mut in_bone = body.links[link].rest.inverse() * shape.frame;
        in_bone.position *= growth;
        let frame = pose.transform(bone) * in_bone;
        let half = shape.half * growth;

        let (direction, length) = (self.to - self.from).normalize_and_length();
        if !length.is_normal() {
            return None;
        }
        if (Shape { frame, half, ..shape }).distance(self.from) <= 0.0 {
            return Some(PartHit { link, fraction: 0.0, normal: -direction });
        }
        // Starting just short of the shape keeps a long shot's squares from drowning its size.
        let skipped = ((frame.position - self.from).dot(direction) - half.length()).max(0.0);
        let start = frame.local_point(self.from + direction * skipped);
        let direction = frame.rotation.conjugate() * direction;
        let entry = if shape.is_box {
            enter_box(half, start, direction)
        } else {
            enter_capsule(half, start, direction)
        }?;
        let fraction = (skipped + entry.distance) / length;
        let normal = frame.rotation * entry.normal;
        (0.0..=1.0).contains(&fraction).then_some(PartHit { link, fraction, normal })
    }
}

/// The shapes that have been fitted to a body's skin.
pub fn fitted_hit_boxes(body: &Articulation) -> impl Iterator<Item = HitBox> {
    body.links.iter().enumerate().map(|(link, it)| HitBox { link, shape: it.shape })
}

/// The farthest that any fitted shape can be from the first link's bone, however the joints are bent.
fn reach_of(body: &Articulation) -> f32 {
    let mut to_joints = ArrayVec::<f32, MAX_LINKS>::new();
    let mut reach = 0.0_f32;
    for link in &body.links {
        let joint = link.rest.position;
        let to_joint = link.parent.map_or(0.0, |parent| {
            to_joints[parent] + body.links[parent].rest.position.distance(joint)
        });
        to_joints.push(to_joint);
        reach = reach
            .max(to_joint + joint.distance(link.shape.frame.position) + link.shape.half.length());
    }
    reach
}

/// The box is centred on the origin, and `direction` is a unit vector.
fn enter_box(half: Vec3, start: Vec3, direction: Vec3) -> Option<Entry> {
    let near_sides = -half.copysign(direction);
    let entries = (near_sides - start) / direction;
    let exits = (-near_sides - start) / direction;
    let axis = entries.max_position();
    let normal = Vec3::AXES[axis] * near_sides[axis].signum();
    (entries[axis] <= exits.min_element()).then_some(Entry { distance: entries[axis], normal })
}

/// The same for a capsule along Y.
fn enter_capsule(half: Vec3, start: Vec3, direction: Vec3) -> Option<Entry> {
    let radius = half.x;
    let top = Vec3::Y * (half.y - radius);
    let side = enter_round(radius, start.with_y(0.0), direction.with_y(0.0))
        .filter(|entry| (start.y + direction.y * entry.distance).abs() <= top.y);
    let caps = [top, -top].map(|centre| enter_round(radius, start - centre, direction));
    caps.into_iter().chain([side]).flatten().min_by(|a, b| a.distance.total_cmp(&b.distance))
}

/// The same for a ball, or for an endless cylinder if the ray has been flattened along that.
fn enter_round(radius: f32, start: Vec3, direction: Vec3) -> Option<Entry> {
    let speed_squared = direction.length_squared();
    let to_nearest = -start.dot(direction) / speed_squared;
    let depth_squared = radius * radius - (start + direction * to_nearest).length_squared();
    let distance = to_nearest - (depth_squared / speed_squared).sqrt();
    let normal = (start + direction * distance).try_normalize()?;
    Some(Entry { distance, normal })
}
