//! Finds the tread that a step should land on. Lengths are in L.

use super::clip::ClipFoot;
use crate::World;
use arrayvec::ArrayVec;
use glam::Vec3;

/// The ground ahead is felt at this spacing, so many times.
const SCAN: (f32, usize) = (0.11, 18);
/// Each edge is then narrowed down by so many halvings.
const HALVINGS: usize = 3;
/// The least height of a riser, and the cosine of the most that a tread slopes.
const RISER: f32 = 0.05;
const LEVEL: f32 = 0.98;
/// Ground that runs on for longer than this is a landing.
const DEEPEST_TREAD: f32 = 0.9;
/// How far the middle of a foot keeps from the first riser.
const BEFORE_RISER: f32 = 0.2;

/// Where a swinging foot stops, in world space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tread {
    /// The place for the middle of the sole, and the way up or down the stairs.
    pub point: Vec3,
    pub way: Vec3,
    /// From the other foot, in metres.
    pub step: f32,
    /// How far the foot is still short of it.
    pub gap: f32,
}

/// The tread after the one that the other foot has `from`. `steps` are the shortest and the longest
/// step that can be taken, in metres.
pub(super) fn next_tread(
    from: Vec3,
    way: Vec3,
    steps: (f32, f32),
    foot: &ClipFoot,
    world: &mut impl World,
) -> Option<Tread> {
    let (up, spacing) = (foot.up, SCAN.0 * foot.length);
    let reach = up * (foot.settings.step_height * foot.length);
    let mut height = |along: f32, near: f32| {
        let at = from + way * along + up * (near - from.dot(up));
        let hit = world.cast_ray(at + reach, at - reach, foot.settings.mask)?;
        (hit.normal.dot(up) > LEVEL).then(|| hit.point.dot(up))
    };
    let mut level = height(0.0, foot.origin.dot(up))?;
    let mut edges = ArrayVec::<f32, { SCAN.1 }>::new();
    let tread = |step: f32| Tread { point: from + way * step, way, step, gap: f32::INFINITY };
    for along in (1..=SCAN.1).map(|index| index as f32 * spacing) {
        let limit = edges.last().map_or(steps.1 + foot.length * BEFORE_RISER, |edge| {
            edge + DEEPEST_TREAD * foot.length
        });
        let next = height(along, level).filter(|_| along < limit + spacing)?;
        if (next - level).abs() > RISER * foot.length {
            let edge =
                (0..HALVINGS).fold((along - 0.5 * spacing, 0.25 * spacing), |(edge, step), _| {
                    let is_past =
                        height(edge, level).is_none_or(|it| (it - next).abs() < (it - level).abs());
                    (if is_past { edge - step } else { edge + step }, 0.5 * step)
                });
            let (middle, before) = (
                edges.last().map(|last| last.midpoint(edge.0)),
                edge.0 - BEFORE_RISER * foot.length,
            );
            match middle {
                Some(middle) if middle >= steps.0 => return Some(tread(middle)),
                // The first tread is too far for this step.
                None if before >= steps.0.max(0.5 * steps.1) => return Some(tread(before)),
                _ => edges.push(edge.0),
            }
        }
        level = next;
    }
    None
}
