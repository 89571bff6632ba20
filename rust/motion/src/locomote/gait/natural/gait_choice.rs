//! Picks the gait for a speed.

use super::context::NaturalContext;
use super::gait_kind::GaitKind;
use super::rhythm::Rhythm;
use super::style::FastGait;

/// The Froude numbers at which a gait is taken up and left. The gap keeps it from flickering.
struct Hysteresis {
    enter: f32,
    leave: f32,
}

impl Hysteresis {
    /// The same, moved if need be to lie over the Froude number of the `slower` gait's clip, and under
    /// that of the `faster` one's.
    fn between(&self, slower: Option<f32>, faster: Option<f32>) -> Self {
        let lowest = slower.map_or(0.0, |froude| TUNING.clip_margin * froude / self.leave);
        let highest =
            faster.map_or(f32::INFINITY, |froude| froude / (TUNING.clip_margin * self.enter));
        let scale =
            if lowest <= highest { 1f32.clamp(lowest, highest) } else { (lowest * highest).sqrt() };
        Self { enter: self.enter * scale, leave: self.leave * scale }
    }

    fn is_on(&self, froude: f32, was_on: bool) -> bool {
        froude > if was_on { self.leave } else { self.enter }
    }
}

struct Tuning {
    /// Any gait above a walk.
    run: Hysteresis,
    canter: Hysteresis,
    gallop: Hysteresis,
    /// A gait changes no nearer than this factor to the Froude number of a clip.
    clip_margin: f32,
}

const TUNING: Tuning = Tuning {
    run: Hysteresis { enter: 0.56, leave: 0.43 },
    canter: Hysteresis { enter: 2.15, leave: 1.85 },
    gallop: Hysteresis { enter: 2.8, leave: 2.45 },
    clip_margin: 1.15,
};

impl Rhythm {
    /// The gait for its present speed. `is_straight` says that it goes forward enough to leap.
    pub(super) fn choose_gait(&self, is_straight: bool, context: &NaturalContext) -> GaitKind {
        let style = context.rig.clip_style.as_ref().filter(|_| context.style.clip_style > 0.0);
        let [walk, trot, gallop] = [0, 1, 2]
            .map(|index| style?.speed_of(index).map(|speed| (speed * context.time_unit()).powi(2)));
        let leaps = context.style.fast_gait == FastGait::Leap && is_straight;
        let run = TUNING.run.between(walk, trot.or(gallop));
        if !leaps && !run.is_on(self.froude, self.kind != GaitKind::Walk) {
            return GaitKind::Walk;
        }
        let canter = TUNING.canter.between(trot, gallop);
        let canters = is_straight && canter.is_on(self.froude, self.kind.leaps());
        let was_galloping = self.kind == GaitKind::Gallop;
        let gallops =
            canters && TUNING.gallop.between(trot, gallop).is_on(self.froude, was_galloping);
        match context.style.fast_gait {
            FastGait::Hop => GaitKind::Hop,
            FastGait::Bound | FastGait::Leap if context.rig.is_biped => GaitKind::Hop,
            _ if context.rig.is_biped => GaitKind::Run,
            FastGait::Pace => GaitKind::Pace,
            FastGait::Bound | FastGait::Leap if is_straight => GaitKind::Bound,
            FastGait::Gallop if gallops => GaitKind::Gallop,
            FastGait::Gallop if canters => GaitKind::Canter,
            _ => GaitKind::Trot,
        }
    }
}
