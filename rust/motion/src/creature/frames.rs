//! What the last two ticks have left to be drawn. A drawn frame lies between them.

use super::build::Build;
use super::locomotion::Locomotion;
use crate::Transform;
use crate::locomote::gait::Foot;
use crate::solve::body::BodyFrame;
use crate::solve::leg::{FootTarget, LegGuide, Sole};
use crate::world::Tracking;

/// What one tick has left.
#[derive(Clone, Debug, Default)]
pub struct TickFrame {
    /// In world space.
    pub root: Transform,
    /// The trunk's movement at its full size, in the creature's space.
    pub posture: Transform,
    /// In world space.
    pub feet: Vec<FootTarget>,
    pub body: BodyFrame,
}

impl TickFrame {
    fn copy_from(&mut self, other: &Self) {
        self.root = other.root;
        self.posture = other.posture;
        self.feet.clone_from(&other.feet);
        self.body.copy_from(&other.body);
    }
}

#[derive(Clone, Debug, Default)]
pub struct Frames {
    /// Whether there is anything to draw.
    pub is_live: bool,
    /// Whether the next tick is not to be blended with this one, as after a teleport.
    pub is_cut: bool,
    pub current: TickFrame,
    /// Present once [`Self::keep_current`] has been called.
    previous: Option<Box<TickFrame>>,
}

impl Frames {
    /// Call before a tick, if drawn frames are to be interpolated.
    #[inline]
    pub fn keep_current(&mut self) {
        self.previous.get_or_insert_default().copy_from(&self.current);
    }

    /// Call after a tick of `delta` seconds, which has left its body in [`Self::current`].
    #[inline]
    pub fn publish<T: Tracking>(
        &mut self,
        locomotion: &Locomotion<T>,
        feet: &[Foot<T>],
        build: &Build,
        delta: f32,
    ) {
        let frame = &mut self.current;
        let is_cut = std::mem::take(&mut self.is_cut);
        let is_fresh = !self.is_live || is_cut || frame.feet.len() != feet.len();
        frame.root = locomotion.root();
        frame.posture = locomotion.posture(build, 1.0);
        frame.feet.resize(feet.len(), FootTarget::default());
        for (leg, (target, foot)) in frame.feet.iter_mut().zip(feet).enumerate() {
            let eased_normal = || {
                let wanted = foot.normal().unwrap_or_else(|| frame.root.up());
                let last = target.normal.filter(|_| !is_fresh);
                last.map_or(wanted, |last| Sole::normal_after(last, wanted, delta))
            };
            *target = FootTarget {
                position: foot.position(),
                normal: build.has_soles.then(eased_normal),
                roll: locomotion.roll(leg),
            };
            if let Some(held) = frame.body.feet.get(leg) {
                *target = FootTarget { normal: target.normal, ..*held };
            }
        }
        if is_fresh && let Some(previous) = &mut self.previous {
            previous.copy_from(frame);
        }
        self.is_live = true;
    }

    /// The frame to blend back toward at `alpha`, and its weight. Counting back from the last tick
    /// makes an `alpha` of 1 give that tick exactly.
    #[inline]
    pub(super) fn earlier(&self, alpha: f32) -> Option<(&TickFrame, f32)> {
        let previous = self.previous.as_deref().filter(|_| alpha < 1.0)?;
        Some((previous, 1.0 - alpha))
    }

    /// The root in world space, `alpha` of the way from the tick before to the last.
    #[inline]
    pub fn root(&self, alpha: f32) -> Transform {
        let now = self.current.root;
        self.earlier(alpha).map_or(now, |(earlier, back)| now.lerp(&earlier.root, back))
    }

    /// The same for the trunk's movement, which is none if nothing is live.
    #[inline]
    pub fn posture(&self, alpha: f32) -> Transform {
        let now = self.current.posture;
        let posture = self.earlier(alpha).map_or(now, |(it, back)| now.lerp(&it.posture, back));
        if self.is_live { posture } else { Transform::IDENTITY }
    }

    /// The same for what takes a rider's seat from rest to where it is, in the creature's space.
    pub fn saddle(&self, build: &Build, alpha: f32) -> Transform {
        if build.body().is_none() || !self.is_live {
            return self.posture(alpha);
        }
        let now = self.current.body.saddle;
        self.earlier(alpha).map_or(now, |(earlier, back)| now.lerp(&earlier.body.saddle, back))
    }

    /// The same for what an upright leg does besides standing on its foot.
    #[inline]
    pub(super) fn guide(&self, leg: usize, alpha: f32) -> Option<LegGuide> {
        let now = self.current.body.guides.get(leg)?;
        let earlier =
            self.earlier(alpha).and_then(|(it, back)| Some((it.body.guides.get(leg)?, back)));
        Some(earlier.map_or(*now, |(earlier, back)| now.lerp(earlier, back)))
    }

    /// The same for a foot, in world space.
    #[inline]
    pub fn foot(&self, leg: usize, alpha: f32) -> Option<FootTarget> {
        let now = self.current.feet.get(leg).filter(|_| self.is_live)?;
        let earlier = self.earlier(alpha).and_then(|(it, back)| Some((it.feet.get(leg)?, back)));
        Some(earlier.map_or(*now, |(earlier, back)| now.lerp(earlier, back)))
    }
}
