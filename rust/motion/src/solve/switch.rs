//! Eases a goal over from one target to the next.

use crate::Pose;
use crate::base::math::smoothstep;

/// What is left of the last target, in the skeleton's space.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switch {
    /// Where the goal was in the last frame, and how far the solver had faded in. `None` in the first.
    last: Option<(Pose, f32)>,
    /// Where it was as the target changed, and the share of the way that it has come since.
    from: Option<(Pose, f32)>,
}

impl Switch {
    /// Call when the target has been changed for another.
    pub fn start(&mut self) {
        self.from = self.last.filter(|last| last.1 > 0.0).map(|last| (last.0, 0.0));
    }

    /// The goal for this frame and its weight, unless it has faded out. It takes `time` seconds to
    /// come from the clip or the last target, or to go back to the clip.
    pub fn follow(&mut self, target: Option<Pose>, time: f32, delta: f32) -> Option<(Pose, f32)> {
        let most = if time > 0.0 { delta.max(0.0) / time } else { 1.0 };
        let wanted = f32::from(u8::from(target.is_some()));
        let (last, weight) = self.last.unwrap_or((Pose::IDENTITY, wanted));
        let weight = weight + (wanted - weight).clamp(-most, most);
        self.from = self.from.map(|(from, share)| (from, share + most)).filter(|it| it.1 < 1.0);
        let goal = target.map_or(last, |target| {
            self.from
                .map_or(target, |(from, share)| from.lerp(&target, smoothstep(0.0, 1.0, share)))
        });
        self.last = Some((goal, weight));
        (weight > 0.0).then(|| (goal, smoothstep(0.0, 1.0, weight)))
    }

    /// Whether the goal is the target itself.
    pub fn is_settled(&self) -> bool {
        self.from.is_none() && self.last.is_some_and(|last| last.1 >= 1.0)
    }
}
