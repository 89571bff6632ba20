//! Estimates the ground under a girdle, in world space.
//!
//! It goes by the girdle's feet and not by the root, so that a root which jumps up a stair does not
//! jolt the body. The slope comes from the rise of each step.

use super::context::{GirdleGround, NaturalContext};
use crate::base::math::lerp;
use crate::locomote::gait::Foot;
use crate::locomote::gait::foot::Support;
use crate::world::Tracking;
use glam::Vec3;

/// The half-life with which a girdle follows the ground's height, in √(h/g).
pub(super) const HEIGHT_HALF_LIFE: f32 = 0.2;
/// The same for its slope.
const SLOPE_HALF_LIFE: f32 = 0.3;
/// The shortest step that the slope is measured from, in h.
const MIN_SLOPE_STEP: f32 = 0.3;

/// What a girdle's feet say of its ground in one tick.
#[derive(Default)]
struct GroundSamples {
    height_sum: f32,
    height_count: f32,
    slope_sum: Vec3,
    slope_count: f32,
}

impl GroundSamples {
    /// Heights are measured from the point `under` the girdle, along ground with this `slope`.
    fn of(
        feet: &[Foot<impl Tracking>],
        girdle: usize,
        under: Vec3,
        slope: Vec3,
        context: &NaturalContext,
    ) -> Self {
        let root = context.root();
        let up = root.up();
        let mut samples = Self::default();
        let legs = feet.iter().zip(&context.rig.legs);
        for (foot, leg) in legs.filter(|(_, leg)| leg.girdle() == girdle) {
            let (toe, normal) = match &foot.support {
                Support::Planted(contact) => (contact.point, contact.normal),
                Support::Swinging(swing) => {
                    let step = swing.to.point - swing.from.point;
                    let run = step.reject_from_normalized(up);
                    if run.length() > MIN_SLOPE_STEP * context.rig.height {
                        samples.slope_sum += run * (step.dot(up) / run.length_squared());
                        samples.slope_count += 1.0;
                    }
                    let travel = swing.travel(swing.progress);
                    let normal = swing.from.normal.lerp(swing.to.normal, travel);
                    (swing.from.point + step * travel, normal)
                }
                Support::Free { .. } => continue,
            };
            // A sole lies level on a stair, so the ground behind the toe is not on the stairs' slope.
            let back = root.rotation * Vec3::Z * (leg.shape.hip.z - leg.home.z);
            let point = toe + back.reject_from_normalized(normal.normalize_or(up));
            samples.height_sum += GirdleGround { point, slope }.height_above(under, up);
            samples.height_count += 1.0;
        }
        samples
    }
}

/// Moves `ground` toward a girdle's feet, or all the way there if `snaps`. Returns its height against
/// the floor of the rest pose.
pub(super) fn follow_feet(
    ground: &mut GirdleGround,
    girdle: usize,
    feet: &[Foot<impl Tracking>],
    snaps: bool,
    context: &NaturalContext,
) -> f32 {
    let rig = context.rig;
    let root = context.root();
    let up = root.up();
    let blend = |half_life: f32| if snaps { 1.0 } else { context.blend(half_life) };
    let under = root.point(rig.girdles[girdle].with_y(context.walker.ground));
    let samples = GroundSamples::of(feet, girdle, under, ground.slope, context);
    if samples.slope_count > 0.0 {
        let slope = (samples.slope_sum / samples.slope_count).clamp_length_max(1.0);
        ground.slope = ground.slope.lerp(slope, blend(SLOPE_HALF_LIFE));
    }
    let height = if samples.height_count > 0.0 {
        let measured = samples.height_sum / samples.height_count;
        lerp(ground.height_above(under, up), measured, blend(HEIGHT_HALF_LIFE))
    } else {
        // With no foot on or over the ground, it goes with the root.
        let kept = 1.0 - blend(SLOPE_HALF_LIFE);
        ground.slope *= kept;
        let last_under = under - root.rotation * context.motion.velocity * context.delta;
        (ground.point - last_under).dot(up) * kept
    };
    let height = height.clamp(-rig.height, rig.height);
    ground.point = under + up * height;
    height
}
