//! What is read from a modelled tread: how its UVs run, and where its links sit on a belt.

use super::belt::{Belt, direction_in_bone, link_pose};
use super::choice::cheapest;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

struct Tuning {
    /// The ground run is within this fraction of the tread's height from its bottom.
    ground_run_height: f32,
    /// A triangle is level if its unit normal's y is over this.
    min_level_cosine: f32,
    /// The fraction by which a less usual link origin must fit better.
    origin_margin: f32,
    /// The cost of an origin is this, less the length of the mean axis. It is just over 1, so that
    /// rounding does not decide between perfect fits.
    origin_base_cost: f32,
    /// The bones agree on their axis if the mean of their unit axes is longer than this.
    min_axis_agreement: f32,
}

const TUNING: Tuning = Tuning {
    ground_run_height: 0.2,
    min_level_cosine: 0.999,
    origin_margin: 0.3,
    origin_base_cost: 1.0001,
    min_axis_agreement: 0.98,
};

/// How much the UVs grow for each unit forward along the ground run, if there is a level one.
/// Each triangle is three positions in the track's space, with their UVs.
pub fn uv_rate(triangles: &[[(Vec3, Vec2); 3]]) -> Option<Vec2> {
    let heights = triangles.as_flattened().iter().map(|(position, _)| position.y);
    let low = heights.clone().fold(f32::MAX, f32::min);
    let high = heights.fold(f32::MIN, f32::max);
    let ground_run_top = low + TUNING.ground_run_height * (high - low);
    // Each triangle's rate is weighted by its area.
    let mut weighted_rate = Vec2::ZERO;
    let mut total_weight = 0.0;
    for &[(a, uv_a), (b, uv_b), (c, uv_c)] in triangles {
        let ab = b - a;
        let ac = c - a;
        let normal = ab.cross(ac);
        let is_low = a.y.max(b.y).max(c.y) <= ground_run_top;
        if is_low && normal.y.abs() > TUNING.min_level_cosine * normal.length() {
            weighted_rate += ((uv_c - uv_a) * ab.x - (uv_b - uv_a) * ac.x) * normal.y.signum();
            total_weight += normal.y.abs();
        }
    }
    let rate = weighted_rate / total_weight;
    rate.length().is_normal().then_some(rate)
}

/// Where one modelled link sits on a belt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LinkSeat {
    /// Where it is on the belt, before any travel.
    pub place: f32,
    /// Put [`Belt::link`] at an x of 0 after this, to get the link's movement from its rest.
    pub from_rest: Affine3A,
}

/// Where a bone's origin is on its link.
#[derive(Clone, Copy, PartialEq)]
enum LinkOrigin {
    Middle,
    /// On the pin that comes first along the belt.
    FirstPin,
    SecondPin,
}

/// A link's bone, at rest.
struct LinkBone {
    /// Its index among the links as they were given.
    index: usize,
    rest: Affine3A,
    /// The (z, y) of its origin.
    position: Vec2,
    /// The place on the belt that is nearest to that.
    place: f32,
}

impl LinkOrigin {
    /// The two origins between which the link at `step` lies. `bones` are in order round the belt.
    fn chord(self, bones: &[LinkBone], step: usize) -> (Vec2, Vec2) {
        let previous = bones[(step + bones.len() - 1) % bones.len()].position;
        let own = bones[step].position;
        let next = bones[(step + 1) % bones.len()].position;
        match self {
            Self::Middle => (previous, next),
            Self::FirstPin => (own, next),
            Self::SecondPin => (previous, own),
        }
    }

    /// How far along the belt a link's middle is from its origin.
    fn offset_to_middle(self, pitch: f32) -> f32 {
        match self {
            Self::Middle => 0.0,
            Self::FirstPin => pitch / 2.0,
            Self::SecondPin => -pitch / 2.0,
        }
    }

    /// The mean direction of the chords, each in its bone's own space. Its length is 1 if all agree.
    fn mean_axis(self, bones: &[LinkBone]) -> Vec3 {
        let axes = bones.iter().enumerate().map(|(step, bone)| {
            let (from, to) = self.chord(bones, step);
            direction_in_bone(&bone.rest, to - from)
        });
        axes.sum::<Vec3>() / bones.len() as f32
    }
}

/// Spreads links evenly round `belt`, in the order in which they were modelled. Each rest pose has
/// its origin on the link's middle or on one of its pins.
pub fn seat_links(belt: &Belt, rests: &[Affine3A]) -> Vec<LinkSeat> {
    let bone_of = |(index, &rest): (usize, &Affine3A)| {
        let position = Vec3::from(rest.translation).zy();
        LinkBone { index, rest, position, place: belt.place_of(position) }
    };
    let mut bones: Vec<LinkBone> = rests.iter().enumerate().map(bone_of).collect();
    bones.sort_by(|a, b| a.place.total_cmp(&b.place));

    // With the right origin, the chord has the same direction in every bone's own space.
    let origins = [LinkOrigin::Middle, LinkOrigin::FirstPin, LinkOrigin::SecondPin];
    let costs = origins.map(|it| (it, TUNING.origin_base_cost - it.mean_axis(&bones).length()));
    let origin = cheapest(costs, TUNING.origin_margin).unwrap_or(LinkOrigin::Middle);
    let axis = origin.mean_axis(&bones);

    let count = bones.len() as f32;
    let pitch = belt.length() / count;
    let offsets = bones.iter().enumerate().map(|(step, bone)| bone.place - step as f32 * pitch);
    let first_place = offsets.sum::<f32>() / count + origin.offset_to_middle(pitch);
    let mut seats = vec![LinkSeat { place: 0.0, from_rest: Affine3A::IDENTITY }; bones.len()];
    for (step, bone) in bones.iter().enumerate() {
        let (from, to) = origin.chord(&bones, step);
        let centre = if origin == LinkOrigin::Middle { bone.position } else { from.midpoint(to) };
        // Where the bones agree on their axis, it is more accurate than the chord at a bend.
        let direction = if axis.length() > TUNING.min_axis_agreement {
            bone.rest.transform_vector3(axis).zy()
        } else {
            to - from
        };
        let from_rest = link_pose(0.0, centre, direction).inverse();
        seats[bone.index] = LinkSeat { place: first_place + step as f32 * pitch, from_rest };
    }
    seats
}
