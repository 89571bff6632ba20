//! What can be tuned about a walk. All values must be finite.

/// The rule for which foot steps next.
///
/// Under any of them, a foot that would overstretch lifts out of turn instead of sliding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Schedule {
    /// Feet keep the rhythm of the rig's patterns.
    #[default]
    Pattern,
    /// A foot steps when it is too far from home, with its diagonal partners, and never while an
    /// adjacent leg is stepping.
    Diagonal,
    /// One foot steps at a time, the farthest from home first.
    FarthestFirst,
}

/// How the feet move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GaitSettings {
    /// Which foot steps next.
    pub schedule: Schedule,
    /// How far the body travels over a planted foot, in L, if the legs have room for that.
    pub step_length: f32,
    /// How high a foot lifts on level ground, in L.
    pub step_height: f32,
    /// The longest that a foot is in the air, in seconds. Steps quicken with speed.
    pub step_duration: f32,
    /// With [`Schedule::FarthestFirst`], how far past its home a foot lands, in step lengths.
    pub overshoot: f32,
    /// How the body follows the feet, or `None` to leave it as it is.
    pub posture: Option<PostureSettings>,
}

impl Default for GaitSettings {
    fn default() -> Self {
        Self {
            schedule: Schedule::default(),
            step_length: 0.6,
            step_height: 0.16,
            step_duration: 0.28,
            overshoot: 0.5,
            posture: None,
        }
    }
}

/// How the body rides on its feet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PostureSettings {
    /// Whether tilt and height move the root itself, instead of the body on the root.
    pub moves_root: bool,
    /// From the feet's plane to the middle of the hips, in metres, or `None` for the rest height.
    pub height: Option<f32>,
    /// The largest tilt of the body relative to the root, in radians.
    pub max_tilt: f32,
    /// Seconds in which tilt and height close half the gap to the feet's plane.
    pub half_life: f32,
    /// How far the body leans into acceleration: 1 is natural, and 0 is not at all.
    pub lean: f32,
    /// How far the body rises with a step, in L.
    pub bob: f32,
    /// How far it rises with a breath, at rest, in L.
    pub breath_depth: f32,
    /// Seconds per breath.
    pub breath_period: f32,
    /// Seconds in which a lean or a jolt loses half its amplitude.
    pub spring_half_life: f32,
    /// How much of the posture is shown, 0 to 1. The legs are planned for that much.
    pub influence: f32,
}

impl Default for PostureSettings {
    fn default() -> Self {
        Self {
            moves_root: false,
            height: None,
            max_tilt: 30f32.to_radians(),
            half_life: 0.06,
            lean: 1.0,
            bob: 0.02,
            breath_depth: 0.006,
            breath_period: 3.0,
            spring_half_life: 0.09,
            influence: 1.0,
        }
    }
}
