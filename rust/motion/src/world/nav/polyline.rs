//! A path as few points, between which every line lies on a surface.

use super::path::{Path, Waypoint, crease};
use glam::Vec3;

/// A point this near the line between its neighbours is left out, in radii.
const STRAIGHT: f32 = 0.004;
/// The cosine between the normals of waypoints on one face, and the radii within which one is on an edge.
const LEVEL: f32 = 0.9999;
const ON_EDGE: f32 = 0.5;
/// The cells by which a point may be moved to shorten the line: on a face, and along a crease.
const PLAY: (f32, f32) = (0.75, 1.5);
const SWEEPS: usize = 12;

#[derive(Clone, Copy)]
struct Bend {
    at: Waypoint,
    /// Where the grid had it.
    home: Vec3,
    /// The direction of the crease that it is in.
    axis: Option<Vec3>,
}

impl Path {
    pub fn polyline(&self) -> Vec<Waypoint> {
        let (mut bends, mut previous) = (Vec::new(), None::<Waypoint>);
        for next in self.without_edge_points() {
            if let Some(last) = previous.replace(next).filter(|it| it.leap.is_none())
                && let Some(point) = crease((last.point, last.normal), (next.point, next.normal))
            {
                let at = Waypoint {
                    point,
                    normal: (last.normal + next.normal).normalize_or(next.normal),
                    leap: None,
                };
                bends.push(Bend {
                    at,
                    home: point,
                    axis: last.normal.cross(next.normal).try_normalize(),
                });
            }
            bends.push(Bend { at: next, home: next.point, axis: None });
        }
        for _ in 0..SWEEPS {
            self.drop_straight(&mut bends);
            (2..bends.len()).for_each(|next| {
                bends[next - 1].at.point =
                    self.tautened([bends[next - 2], bends[next - 1], bends[next]])
            });
        }
        self.drop_straight(&mut bends);
        bends.into_iter().map(|bend| bend.at).collect()
    }

    fn drop_straight(&self, bends: &mut Vec<Bend>) {
        let mut kept = 0;
        for index in 0..bends.len() {
            if let [.., before, middle] = bends[..kept]
                && before.at.leap.or(middle.at.leap).is_none()
                && nearest_between([before, middle, bends[index]]).distance(middle.at.point)
                    < STRAIGHT * self.radius
            {
                kept -= 1;
            }
            bends[kept] = bends[index];
            kept += 1;
        }
        bends.truncate(kept);
    }

    /// Where the middle one makes the shortest line, within its play.
    fn tautened(&self, bends: [Bend; 3]) -> Vec3 {
        let [before, Bend { at, home, axis }, after] = bends;
        let (shift, play) = match axis {
            _ if before.at.leap.or(at.leap).is_some() => return at.point,
            Some(axis) => {
                let [from, to] = [before, after].map(|it| it.at.point - at.point);
                let [near, far] = [from, to].map(|it| it.reject_from_normalized(axis).length());
                (axis * (from.lerp(to, near / (near + far).max(1e-9)).dot(axis)), PLAY.1)
            }
            None => ((nearest_between(bends) - at.point).reject_from_normalized(at.normal), PLAY.0),
        };
        home + (at.point + shift - home).clamp_length_max(play * self.cell)
    }

    /// Round a sharp edge, several waypoints lie along that. One crease does for them all.
    fn without_edge_points(&self) -> impl Iterator<Item = Waypoint> {
        let all = &self.waypoints;
        let is_level = |at: usize, other: usize| {
            all.get(other).is_none_or(|it| it.normal.dot(all[at].normal) > LEVEL)
        };
        let is_flat = move |&at: &usize| is_level(at, at.wrapping_sub(1)) || is_level(at, at + 1);
        let next = move |&at: &usize| {
            let spans = |&to: &usize| {
                let (from, end) = (all[at], all[to]);
                let is_on_both = |it: &Waypoint| {
                    [from, end].iter().all(|side| {
                        (it.point - side.point).dot(side.normal).abs() < ON_EDGE * self.radius
                    })
                };
                all[at..to].iter().all(|it| it.leap.is_none())
                    && all[at + 1..to].iter().all(is_on_both)
                    && crease((from.point, from.normal), (end.point, end.normal)).is_some()
            };
            let far = (at + 1..all.len()).find(is_flat).filter(|to| is_flat(&at) && spans(to));
            far.or(Some(at + 1)).filter(|&to| to < all.len())
        };
        std::iter::successors((!all.is_empty()).then_some(0), next).map(|at| all[at])
    }
}

/// The nearest point to the middle one, on the line between the others.
fn nearest_between(bends: [Bend; 3]) -> Vec3 {
    let [from, middle, to] = bends.map(|bend| bend.at.point);
    let (way, length) = (to - from).normalize_and_length();
    from + way * (middle - from).dot(way).max(0.0).min(length)
}
