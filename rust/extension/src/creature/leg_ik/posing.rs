//! One frame of the solver: finds each leg's foot, and poses the leg.

use super::SpiderLegIK3D;
use super::leg::{Frame, Leg, Skipped};
use crate::bridge::convert::ToGlam;
use crate::bridge::number::number;
use crate::bridge::report;
use crate::bridge::skeleton::SkeletonWatch;
use crate::bridge::ticking::Moment;
use crate::creature::cell::Cell;
use crate::creature::shown::{DrawnFoot, Shown};
use glam::Affine3A;
use std::sync::Arc;

/// A change of this share in the skeleton's scale, squared, has the legs measured again.
const RESCALED: f32 = 0.004;

/// The creature whose feet most legs follow, and its generation when they were found.
pub(super) struct Source {
    cell: Cell,
    generation: u32,
    /// Whether it has a foot for every leg.
    has_all: bool,
}

impl Source {
    fn find(legs: &mut [Result<Leg, String>]) -> Option<Self> {
        let seat_of = |leg: &Leg| leg.foot.as_ref()?.lock().seat.clone();
        let (cell, _) = legs.iter().flatten().find_map(seat_of)?;
        for leg in legs.iter_mut().flatten() {
            leg.seat = seat_of(leg)
                .filter(|seat| Arc::ptr_eq(&seat.0, &cell))
                .and_then(|seat| seat.1.try_into().ok());
        }
        let generation = cell.lock().generation;
        Some(Self {
            cell,
            generation,
            has_all: legs.iter().flatten().all(|leg| leg.seat.is_some()),
        })
    }

    #[inline]
    pub fn prefetch(&self) {
        skitter_motion::prefetch::prefetch_bytes(Arc::as_ptr(&self.cell).cast(), 192);
    }
}

fn foot_in(
    shown: &Shown,
    index: usize,
    moment: Option<Moment>,
) -> Option<Result<DrawnFoot, Skipped>> {
    shown.foot(index, moment).map(Ok).or(shown.is_asleep.then_some(Err(Skipped::Asleep)))
}

impl SpiderLegIK3D {
    pub(super) fn pose_legs(&mut self, delta: f32) {
        let fade_time = number!(self.fade_time);
        let Some(SkeletonWatch { skeleton, .. }) = &mut self.watch else { return };
        let mut state = self.source.as_ref().map(|source| source.cell.lock());
        if self.has_rays
            && state.as_ref().map(|state| state.generation)
                != self.source.as_ref().map(|it| it.generation).or(Some(0))
        {
            drop(state);
            self.legs.iter_mut().flatten().for_each(|leg| leg.seat = None);
            self.source = Source::find(&mut self.legs);
            state = self.source.as_ref().map(|source| source.cell.lock());
        }
        let shown = state.as_ref().map(|state| &state.shown);
        let follows_gait = self.source.as_ref().is_some_and(|source| source.has_all);
        if follows_gait && shown.is_some_and(|shown| shown.is_asleep) {
            return self.legs.iter_mut().flatten().for_each(|leg| leg.reached = false);
        }
        let is_between_ticks = !follows_gait
            || shown.is_none_or(|shown| {
                shown.frame.is_some() || !shown.is_live || self.may_interpolate
            });
        let moment = if is_between_ticks { Moment::of(skeleton) } else { None };
        self.may_interpolate = moment.is_some();
        let drawn = if moment.is_some() {
            skeleton.get_global_transform_interpolated()
        } else {
            skeleton.get_global_transform()
        }
        .glam();
        let mut is_stale = (drawn.x_axis.length_squared() - self.measured_scale).abs()
            > RESCALED * self.measured_scale;
        let mut frame = Frame {
            drawn,
            parent: i32::MIN,
            mount: Affine3A::IDENTITY,
            into_mount: None,
            moment,
            softness: self.soft,
        };
        for (index, leg) in self.legs.iter_mut().enumerate() {
            let leg = match leg {
                Ok(leg) => leg,
                Err(problem) => {
                    self.reporter.problem(problem);
                    continue;
                }
            };
            leg.reached = false;
            let weight = leg.fade.toward(leg.influence, fade_time, delta);
            if weight <= 0.0 {
                continue;
            }
            let foot = match (leg.seat.zip(shown), &leg.foot) {
                (Some((seat, shown)), _) => foot_in(shown, seat.into(), moment),
                // A foot of another creature. One that has only just joined this one is found in the next frame.
                (None, Some(link)) => link.try_lock().and_then(|link| {
                    let (cell, seat) = link.seat.as_ref()?;
                    foot_in(&cell.try_lock()?.shown, *seat, moment)
                }),
                (None, None) => None,
            };
            let posed = foot.unwrap_or_else(|| leg.own_target(moment)).and_then(|foot| {
                frame.hang_from(leg.parent, skeleton);
                leg.reach(&foot, &frame, weight, skeleton)
            });
            match posed {
                Ok(()) | Err(Skipped::Asleep) => {}
                Err(Skipped::Lost) => is_stale = true,
                Err(Skipped::BadTransform) => self.reporter.problem(report::BAD_TRANSFORM),
                Err(Skipped::NotFinite) => self.reporter.problem(&format!("leg {index}'s target is not at a finite position, so the leg is left alone. Give it a finite one.")),
            }
        }
        drop(state);
        if is_stale {
            self.unbind();
            self.bind();
        }
    }
}
