//! Keeps the far end of an arm or a wing, or of what a hand holds, out of the ground.
//!
//! All is in the creature's space. The ground is the plane that the feet stand on, so this casts no ray.

use crate::Transform;
use crate::base::math::arc;
use crate::pose::Pose;
use crate::rig::{BonePoint, Skeleton};
use glam::Vec3;

/// The point of a limb's skin that can reach farthest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LimbTip {
    /// The bone at the shoulder.
    top: usize,
    point: BonePoint,
}

impl LimbTip {
    /// `None` if the limb from `top` has none of the `skin`, or is modelled in the ground.
    pub fn new(skeleton: &Skeleton, top: usize, skin: &[BonePoint]) -> Option<Self> {
        let reach = |point: &BonePoint| {
            let chain = skeleton.chain(top, point.bone).unwrap_or_default();
            let spans = chain.windows(2).map(|it| skeleton.at(it[0]).distance(skeleton.at(it[1])));
            spans.sum::<f32>() + skeleton.at(point.bone).distance(point.position)
        };
        let on_limb = skin.iter().filter(|point| skeleton.carries(top, point.bone));
        let (_, &point) = on_limb.map(|it| (reach(it), it)).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (point.position.y > 0.0).then_some(Self { top, point })
    }

    /// Where it is in a pose.
    #[inline]
    pub fn place(&self, pose: &Pose) -> Vec3 {
        pose.movement(self.point.bone).point(self.point.position)
    }

    /// Raises the limb from its shoulder. `ground` takes level ground to the real one.
    #[inline]
    pub fn keep_over(&self, ground: &Transform, pose: &mut Pose) {
        let tip = ground.local_point(self.place(pose));
        if tip.y >= 0.0 {
            return;
        }
        let shoulder = ground.local_point(pose.transform(self.top).position);
        let span = tip - shoulder;
        // One that points straight down goes forward.
        let outward = (span.with_y(0.0) + Vec3::Z * tip.y).normalize_or_zero();
        let drop = shoulder.y.max(0.0);
        let raised =
            outward * (span.length_squared() - drop * drop).max(0.0).sqrt() - Vec3::Y * drop;
        pose.rotate(self.top, arc(ground.rotation * span, ground.rotation * raised));
    }
}
