//! The loop that a tread's links were modelled in, as the belt that they run round.
//!
//! Points are (z, y) in the track's space. As a [`Belt`](super::Belt) does, it runs anticlockwise there.

use super::belt::link_pose;
use crate::base::math::ramp;
use glam::{Affine3A, Vec2, Vec3, Vec3Swizzles};

/// Straight pieces from one link to the next.
const PIECES: usize = 6;
/// A loop is at least this tall for its length, and its widest gap is at most this many mean ones.
const SHAPE: (f32, f32) = (0.03, 3.5);
/// The length of the mean of the links' own directions, from which their axes are trusted.
const AGREED: f32 = 0.98;
/// The shares of its height up to which it follows the road wheels wholly, and at all.
const SPRUNG: (f32, f32) = (0.15, 0.45);

#[derive(Clone, Debug)]
pub struct RestLoop {
    /// Evenly spaced, with the first again at the end. Each has its direction.
    points: Vec<(Vec2, Vec2)>,
    length: f32,
    bounds: [Vec2; 2],
    /// For each link, its place and what takes it from its rest to the origin.
    seats: Vec<(f32, Affine3A)>,
}

impl RestLoop {
    /// `links` has each one's middle, and its bone's rest. `None` if they do not lie in a loop.
    pub fn fit(links: &[(Vec3, Affine3A)]) -> Option<Self> {
        let at = |link: usize| links[link].0.zy();
        let [low, high] = (0..links.len())
            .fold([Vec2::MAX, Vec2::MIN], |[low, high], it| [low.min(at(it)), high.max(at(it))]);
        let (size, count) = (high - low, links.len());
        (count > 2 && size.is_finite() && size.y > SHAPE.0 * size.x && size.x > 0.0)
            .then_some(())?;
        let mut order: Vec<usize> = (0..count).collect();
        let bearing = |link: usize| ((at(link) - low.midpoint(high)) / size).to_angle();
        order.sort_by(|&a, &b| bearing(a).total_cmp(&bearing(b)));
        let knots: Vec<Vec2> = order.iter().map(|&link| at(link)).collect();
        let ways = directions(&knots, |step| links[order[step]].1);

        let mut curve = vec![(knots[0], 0.0)];
        for (step, next) in (0..count).map(|step| (step, (step + 1) % count)) {
            let (from, to, gap) = (knots[step], knots[next], knots[step].distance(knots[next]));
            for share in (1..=PIECES).map(|piece| piece as f32 / PIECES as f32) {
                let bow =
                    (ways[step] * gap - (to - from)).lerp((to - from) - ways[next] * gap, share);
                let (point, (last, length)) =
                    (from.lerp(to, share) + bow * (share * (1.0 - share)), curve[curve.len() - 1]);
                curve.push((point, length + last.distance(point)));
            }
        }
        let (length, place) = (curve[count * PIECES].1, |step: usize| curve[step * PIECES].1);
        (0..count)
            .all(|step| place(step + 1) - place(step) < SHAPE.1 * length / count as f32)
            .then_some(())?;
        let mut seats = vec![(0.0, Affine3A::IDENTITY); count];
        for (step, &link) in order.iter().enumerate() {
            seats[link] = (place(step), link_pose(0.0, knots[step], ways[step]).inverse());
        }
        let even = evenly(&curve, count * PIECES);
        let beside = |index: usize, step: usize| even[(index + step) % even.len()];
        let point = |index: usize| {
            (
                beside(index, 0),
                (beside(index, 1) - beside(index, even.len() - 1)).normalize_or(Vec2::X),
            )
        };
        Some(Self {
            points: (0..=even.len()).map(point).collect(),
            length,
            bounds: [low, high],
            seats,
        })
    }

    /// Once round.
    pub fn length(&self) -> f32 {
        self.length
    }

    /// The lowest and the highest (z, y) of the links' middles.
    pub fn bounds(&self) -> [Vec2; 2] {
        self.bounds
    }

    /// Each link's movement from its rest, once the tread has run `shift`, which is under one lap.
    /// `lift_at` is how far the ground run has risen at a z.
    pub fn motions(
        &self,
        shift: f32,
        lift_at: impl Fn(f32) -> f32,
    ) -> impl Iterator<Item = Affine3A> {
        let (last, [low, high]) = (self.points.len() - 1, self.bounds);
        let half_link = 0.5 * self.length / self.seats.len() as f32;
        self.seats.iter().map(move |&(place, from_rest)| {
            let along = (place + shift) / self.length * last as f32;
            let ((from, way), (to, next)) =
                (self.points[along as usize % last], self.points[along as usize % last + 1]);
            let (mut point, mut way) =
                (from.lerp(to, along.fract()), way.lerp(next, along.fract()));
            // A link that tips up must not dig its other end in.
            point.y = point.y.max(low.y + half_link * way.y.abs());
            let share = ramp(SPRUNG.1, SPRUNG.0, (point.y - low.y) / (high.y - low.y));
            if share > 0.0 {
                let [behind, ahead] =
                    [-half_link, half_link].map(|it| share * lift_at(point.x + it * way.x));
                (point.y, way.y) = (
                    point.y + behind.midpoint(ahead),
                    way.y + (ahead - behind) / (2.0 * half_link),
                );
            }
            link_pose(0.0, point, way) * from_rest
        })
    }
}

/// The way that the loop runs at each knot. A straight run stays straight up to its last knot.
fn directions(knots: &[Vec2], rest: impl Fn(usize) -> Affine3A) -> Vec<Vec2> {
    let count = knots.len();
    let run = |step: usize| (knots[(step + 1) % count] - knots[step % count]).normalize_or_zero();
    let guess = |step: usize| {
        let [earlier, before, after, later] =
            [2 * count - 2, count - 1, 0, 1].map(|on| run(step + on));
        (before * (after.distance(later) + 1e-3) + after * (earlier.distance(before) + 1e-3))
            .normalize_or(Vec2::X)
    };
    let guesses: Vec<Vec2> = (0..count).map(guess).collect();
    // Bones that all have one axis along the loop, or one across it, know better at a bend.
    for turn in [Vec2::X, Vec2::Y] {
        let own = guesses.iter().enumerate().map(|(step, way)| {
            let way = turn.rotate(*way);
            rest(step)
                .matrix3
                .transpose()
                .mul_vec3(Vec3::new(0.0, way.y, way.x))
                .normalize_or_zero()
        });
        let mean = own.sum::<Vec3>() / count as f32;
        if mean.length() > AGREED {
            let axis = Vec3::AXES[mean.abs().max_position()] * mean.signum();
            let mean = if axis.dot(mean) > AGREED * mean.length() { axis } else { mean };
            let way = |step: usize| {
                Vec2::new(turn.x, -turn.y)
                    .rotate(rest(step).transform_vector3(mean).zy())
                    .normalize_or(guesses[step])
            };
            return (0..count).map(way).collect();
        }
    }
    guesses
}

/// `count` points at even steps along a closed line, whose own points each have the length up to them.
pub(super) fn evenly(line: &[(Vec2, f32)], count: usize) -> Vec<Vec2> {
    let point = |step: usize| {
        let place = line[line.len() - 1].1 * step as f32 / count as f32;
        let next = line.partition_point(|it| it.1 <= place).clamp(1, line.len() - 1);
        line[next - 1].0.lerp(line[next].0, ramp(line[next - 1].1, line[next].1 + 1e-12, place))
    };
    (0..count).map(point).collect()
}
