//! Finds where a rider sits on a creature, from its skin.

use crate::base::math::{bounds_of, lerp};
use crate::base::scaled::Space;
use crate::rig::RigRecord;
use crate::rig::analyse::BodyPart;
use glam::Vec3;

struct Tuning {
    /// The fraction of the way from the hindmost hips to the foremost at which a rider sits.
    along: f32,
    /// How far ahead of a biped's hips that is, in their height.
    biped_ahead: f32,
    /// The stretch of the back that is measured, to either side of the seat, in lengths of the trunk.
    window: f32,
}

const TUNING: Tuning = Tuning { along: 0.58, biped_ahead: 0.12, window: 0.08 };

/// A place on a creature's back. It is in the creature's space, at rest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Saddle {
    /// On the skin.
    pub seat: Vec3,
    /// Half the width of the trunk there, in metres.
    pub half_width: f32,
}

impl Saddle {
    /// `into_creature` takes the record's space to the creature's. `None` if it has no trunk.
    pub fn measure(record: &RigRecord, into_creature: &Space) -> Option<Self> {
        let rig = &record.rig;
        let is_trunk = |bone: usize| rig.part_of(bone) == BodyPart::Other;
        let is_on_trunk: Vec<bool> = (0..rig.skeleton.len()).map(is_trunk).collect();
        let skin = record.skin.iter().filter(|point| is_on_trunk[point.bone]);
        let joints = rig.body.spine.iter().map(|&bone| rig.skeleton.at(bone));
        let points = skin.map(|point| point.position).chain(joints);
        let points: Vec<Vec3> = points.map(|point| into_creature.point(point)).collect();
        let [low, high] = bounds_of(points.iter().copied())?;

        let hips = rig.legs.iter().map(|leg| into_creature.point(rig.skeleton.at(leg.root_bone)));
        let [front, rear] = bounds_of(hips).unwrap_or([low, high]);
        let z = lerp(rear.z, front.z, TUNING.along)
            .min(rear.z - TUNING.biped_ahead * rear.y)
            .max(low.z);

        // A coarse mesh may have no vertex near the seat, so each side takes its nearest ring of them.
        let window = TUNING.window * (high.z - low.z);
        let ring = |side: f32| {
            let upper = points
                .iter()
                .filter(|it| (it.z - z) * side >= 0.0 && it.y > low.y.midpoint(high.y));
            let nearest = upper.map(|it| (it.z - z).abs()).fold(f32::MAX, f32::min);
            let is_in_ring = |it: &&Vec3| (0.0..=nearest + window).contains(&((it.z - z) * side));
            let ring = points.iter().filter(is_in_ring);
            let top = ring.clone().copied().max_by(|a, b| a.y.total_cmp(&b.y))?;
            Some(Self { seat: top, half_width: ring.map(|it| it.x.abs()).fold(0.0, f32::max) })
        };
        let ahead = ring(-1.0).or(ring(1.0))?;
        let behind = ring(1.0).unwrap_or(ahead);
        let weight =
            ((z - ahead.seat.z) / (behind.seat.z - ahead.seat.z).max(1e-6)).clamp(0.0, 1.0);
        Some(Self {
            seat: Vec3::new(0.0, lerp(ahead.seat.y, behind.seat.y, weight), z),
            half_width: ahead.half_width.max(behind.half_width),
        })
    }
}
