//! What is read from a modelled tread: how its UVs run, and where its links are.

use super::belt::{Belt, link_pose};
use super::wheel::first_of_least;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// How much the UVs grow for each unit forward along the ground run, if there is a level one.
/// Each triangle is three places in the track's space, with their UVs.
pub fn uv_rate(triangles: &[[(Vec3, Vec2); 3]]) -> Option<Vec2> {
    let heights = triangles.as_flattened().iter().map(|corner| corner.0.y);
    let (low, high) = heights.fold((f32::MAX, f32::MIN), |all, y| (all.0.min(y), all.1.max(y)));
    let (mut rate, mut total) = (Vec2::ZERO, 0.0);
    for [a, b, c] in triangles {
        let (first, second) = (b.0 - a.0, c.0 - a.0);
        let normal = first.cross(second);
        let is_low = a.0.y.max(b.0.y).max(c.0.y) <= low + 0.2 * (high - low);
        if is_low && normal.y.abs() > 0.999 * normal.length() {
            rate += ((c.1 - a.1) * first.x - (b.1 - a.1) * second.x) * normal.y.signum();
            total += normal.y.abs();
        }
    }
    Some(rate / total).filter(|rate| rate.length().is_normal())
}

/// One modelled link's seat on a belt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Seat {
    /// Where it is on the belt, before any travel.
    pub place: f32,
    /// Put [`Belt::link`] at an x of 0 after this, to get the link's movement from its rest.
    pub from_rest: Affine3A,
}

/// Spreads links evenly round `belt`, in the order in which they were modelled. Each rest pose has
/// its origin on the link's middle or on one of its pins.
pub fn seat_links(belt: &Belt, rests: &[Affine3A]) -> Vec<Seat> {
    let at = |link: usize| Vec3::from(rests[link].translation).zy();
    let mut order: Vec<_> = (0..rests.len()).map(|link| (link, belt.place_of(at(link)))).collect();
    order.sort_by(|a, b| a.1.total_cmp(&b.1));
    let count = order.len();
    let ends = |step: usize, (back, on): (usize, usize)| {
        (at(order[(step + count - back) % count].0), at(order[(step + on) % count].0))
    };
    // A link lies along whichever line to its neighbours is the same in every bone's own space.
    let readings = [(1, 1), (0, 1), (1, 0)].map(|reading| {
        let own = (0..count).map(|step| {
            let (from, to) = ends(step, reading);
            let along = Vec3::new(0.0, to.y - from.y, to.x - from.x);
            rests[order[step].0].matrix3.transpose().mul_vec3(along).normalize_or_zero()
        });
        let mean = own.sum::<Vec3>() / count as f32;
        ((reading, mean), 1.0001 - mean.length())
    });
    let (reading, own) = first_of_least(readings, 0.3).unwrap_or(readings[0].0);
    let pitch = belt.length() / count as f32;
    let lead = (0..count).map(|step| order[step].1 - step as f32 * pitch).sum::<f32>();
    let first = lead / count as f32 + (reading.1 as f32 - reading.0 as f32) * pitch / 2.0;
    let mut seats = vec![Seat { place: 0.0, from_rest: Affine3A::IDENTITY }; count];
    for (step, &(link, _)) in order.iter().enumerate() {
        let (from, to) = ends(step, reading);
        let centre = if reading == (1, 1) { at(link) } else { from.midpoint(to) };
        // Where the bones agree on their axis, it is truer than the neighbours at a bend.
        let along =
            if own.length() > 0.98 { rests[link].transform_vector3(own).zy() } else { to - from };
        let from_rest = link_pose(0.0, centre, along).inverse();
        seats[link] = Seat { place: first + step as f32 * pitch, from_rest };
    }
    seats
}
