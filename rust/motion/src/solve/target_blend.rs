//! Eases a solver's goal from one target to the next, and fades the solver as a target comes or goes.
//!
//! Goals are kept in the skeleton's space, so that a target that has gone moves with the character.

use crate::Transform;
use crate::pose::Fade;

/// The goal and the weight of one solver, as its target changes.
#[derive(Clone, Copy, Debug, Default)]
pub struct TargetBlend {
    /// The goal in the last frame. `None` in the first.
    last_goal: Option<Transform>,
    /// How far the solver has faded in.
    fade: Fade,
    transition: Option<Transition>,
}

/// A move from an earlier target to the present one.
#[derive(Clone, Copy, Debug)]
struct Transition {
    /// Where the goal was as the target changed.
    from: Transform,
    progress: Fade,
}

impl TargetBlend {
    /// Call when the target has been changed for another.
    pub fn start(&mut self) {
        let visible_goal = self.last_goal.filter(|_| self.fade.weight() > 0.0);
        self.transition = visible_goal.map(|from| Transition { from, progress: Fade::at(0.0) });
    }

    /// The goal for this frame and its weight, unless it has faded out. It takes `time` seconds to
    /// come from the clip or the last target, or to go back to the clip.
    pub fn follow(
        &mut self,
        target: Option<Transform>,
        time: f32,
        delta: f32,
    ) -> Option<(Transform, f32)> {
        self.fade.switch(target.is_some(), time, delta);
        if let Some(transition) = &mut self.transition {
            let progress = transition.progress.toward(1.0, time, delta);
            if progress >= 1.0 {
                self.transition = None;
            }
        }
        let goal = match (target, self.transition) {
            (Some(target), Some(Transition { from, progress })) => {
                from.lerp(&target, progress.eased())
            }
            (Some(target), None) => target,
            (None, _) => self.last_goal.unwrap_or(Transform::IDENTITY),
        };
        self.last_goal = Some(goal);
        (self.fade.weight() > 0.0).then(|| (goal, self.fade.eased()))
    }

    /// Whether the goal is the target itself, at full weight.
    pub fn is_settled(&self) -> bool {
        self.transition.is_none() && self.fade.weight() >= 1.0
    }
}
