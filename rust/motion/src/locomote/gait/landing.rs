//! Chooses where a step lands, in world space.
//!
//! A step is aimed at where the foot's home will be partway through the coming stance, so that the leg
//! reaches about as far ahead when it lands as it trails when it lifts.

use super::foothold::{FOOT_SPACING, FootholdQuery, NeighbourFoot};
use super::step_context::StepContext;
use crate::world::{Contact, Tracking};
use crate::{Transform, World};
use glam::Vec3;

/// The farthest from the hip that a step is aimed, in L.
const MAX_STEP_REACH: f32 = 0.92;
/// How far from the hip it may be along the ground even if that takes it farther, in L.
const MIN_STEP_RADIUS: f32 = 0.3;

/// The most that a foot lands before it is due, in ticks.
const EARLY_LANDING_TICKS: f32 = 1.2;

/// What a landing will be like if the body keeps to its course over level ground.
pub(super) struct LandingForecast {
    /// Where the foot should go.
    pub wanted: Vec3,
    /// Where the hip will be as it lands.
    pub hip: Vec3,
    /// The root's pose when the foot is due to be at home.
    stance_root: Transform,
}

impl LandingForecast {
    /// For a foot that lands in `seconds`.
    pub fn new(leg: usize, seconds: f32, context: &StepContext) -> Self {
        let layout = context.layout(leg);
        // A swing ends on a tick, which may come early. A tiny creature goes far in one tick, and a
        // step that is aimed from a later place would be out of its reach.
        let earliest = (seconds - EARLY_LANDING_TICKS * context.delta).max(0.0);
        let hip = context.root_in(earliest).point(context.posture.point(layout.hip));
        let stance_root = context.root_in(seconds + context.lead_time);
        let up = stance_root.up();
        let offset = stance_root.point(layout.home) - hip;
        let height = offset.dot(up);
        let max_radius = ((MAX_STEP_REACH * layout.reach).powi(2) - height * height)
            .max((MIN_STEP_RADIUS * layout.reach).powi(2))
            .sqrt();
        let horizontal = (offset - up * height).clamp_length_max(max_radius);
        Self { wanted: hip + up * height + horizontal, hip, stance_root }
    }
}

/// The foothold for a foot that lands in `seconds`, if there is one within reach.
pub(super) fn find_landing<T: Tracking>(
    leg: usize,
    seconds: f32,
    neighbours: &[NeighbourFoot],
    context: &StepContext,
    world: &mut impl World,
) -> Option<Contact<T>> {
    let layout = context.layout(leg);
    let forecast = LandingForecast::new(leg, seconds, context);
    let stance_root = &forecast.stance_root;

    let mut wanted = forecast.wanted;
    for neighbour in neighbours {
        let gap = (wanted - neighbour.point).dot(neighbour.side);
        wanted += neighbour.side * (FOOT_SPACING * layout.reach - gap).max(0.0);
    }
    let query = FootholdQuery {
        from: context.centre(),
        wanted,
        hip: forecast.hip,
        stance_hip: stance_root.point(context.posture.point(layout.hip)),
        neighbours,
        ..FootholdQuery::at_home(layout, stance_root)
    };
    let hit = query.find(world)?;

    // At a stop the contact stands in for the home itself, even if that is out of reach. Otherwise
    // the foot would keep stepping to get there.
    let goal = if context.is_moving { forecast.wanted } else { stance_root.point(layout.home) };
    Some(Contact { is_best: !context.is_moving, ..Contact::new(&hit, goal, world) })
}
