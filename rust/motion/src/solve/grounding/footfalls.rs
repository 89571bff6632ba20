//! Learns from a clip's feet whether it travels, how fast, and when its first foot is on the ground.
//!
//! A foot on the ground moves backward as fast as the clip travels, so no contact curves are needed.
//! Vectors are in the model's axes, and lengths in the skeleton's units.

use super::clip::{ANKLE, CONTACT_HEIGHT, FootPoints, TOE};
use crate::base::math::lerp;
use crate::rig::{GroundRig, GroundedLeg};
use crate::{Pose, Transform};
use glam::Vec3;

struct Tuning {
    /// Samples a second.
    sample_rate: f32,
    min_samples: usize,
    max_samples: usize,
    /// A foot that never comes this near to the clip's floor, or goes this far under it, shows
    /// nothing of how the clip travels, in L.
    floor_range: f32,
    /// A foot that comes this near to it does not hover, in L.
    min_hover: f32,
    /// A clip that is slower than this does not travel, in L/s.
    min_speed: f32,
    /// Nor does one whose feet go to and fro by less than this, in L.
    min_sweep: f32,
    /// Nor one whose grounded feet agree less than this on a direction, from 0 to 1.
    min_agreement: f32,
    /// Nor one that ends with a foot this far from where it began, in L.
    max_seam: f32,
    /// A sample that is off the median speed by more than this fraction is of a foot that is landing.
    speed_band: f32,
    /// A swing starts and ends this fraction of the sweep away from its middle.
    swing_band: f32,
    /// The feet of a clip that stands stay within this of one place on the floor, in L.
    standing_range: f32,
}

const TUNING: Tuning = Tuning {
    sample_rate: 90.0,
    min_samples: 48,
    max_samples: 360,
    floor_range: 0.12,
    min_hover: 0.01,
    min_speed: 0.15,
    min_sweep: 0.15,
    min_agreement: 0.3,
    max_seam: 0.3,
    speed_band: 0.6,
    swing_band: 0.15,
    standing_range: 0.1,
};

/// What a clip's feet do.
#[derive(Clone, Debug, Default)]
pub struct Footfalls {
    /// The clip's length, in seconds.
    pub duration: f32,
    /// How fast it travels, in the skeleton's units a second. Zero if it does not.
    pub velocity: Vec3,
    /// Whether every foot stays on the floor, in one place.
    pub stands: bool,
    /// How far its feet keep above the model's floor, as those of a retargeted clip may.
    pub hover: f32,
    /// The middle of each of the first foot's stances, in rising fractions of the clip.
    stances: Vec<f32>,
}

impl Footfalls {
    /// `model` is the model's origin in the skeleton's space. `pose_at` takes a time in the clip.
    pub fn learn(
        rig: &GroundRig,
        model: &Transform,
        duration: f32,
        mut pose_at: impl FnMut(f32) -> Pose,
    ) -> Self {
        let count = ((duration * TUNING.sample_rate) as usize)
            .clamp(TUNING.min_samples, TUNING.max_samples);
        let interval = duration / count as f32;
        let mut tracks: Vec<FootTrack> = rig.legs.iter().map(|_| FootTrack::default()).collect();
        for sample in 0..count {
            let pose = pose_at(sample as f32 * interval);
            for (track, leg) in tracks.iter_mut().zip(&rig.legs) {
                track.add(leg, model, &pose);
            }
        }
        let stands = tracks.iter().all(FootTrack::stands);
        tracks.retain(FootTrack::meets_floor);
        let hover = tracks.iter().map(FootTrack::hover).reduce(f32::min).unwrap_or(0.0);
        let still = Self { duration, stands, hover, ..Self::default() };
        let contacts: Vec<Vec<Contact>> = tracks.iter().map(|it| it.contacts(interval)).collect();
        let (Some(first), Some(velocity)) = (tracks.first(), travel_of(&contacts.concat())) else {
            return still;
        };
        let direction = velocity.normalize();
        let travels = velocity.length() > TUNING.min_speed * first.leg_length
            && tracks.iter().all(|track| track.is_cycle_along(direction));
        let stances = first.stances(&contacts[0], direction);
        if travels && !stances.is_empty() { Self { velocity, stances, ..still } } else { still }
    }

    pub fn travels(&self) -> bool {
        !self.stances.is_empty()
    }

    /// The strides in one pass of the clip.
    pub fn stride_count(&self) -> usize {
        self.stances.len()
    }

    /// The fraction of the clip at a phase. A phase counts strides, and is whole in mid-stance.
    pub fn fraction_at(&self, phase: f64) -> f32 {
        if !self.travels() {
            return 0.0;
        }
        let phase = phase.rem_euclid(self.stances.len() as f64) as f32;
        let index = (phase as usize).min(self.stances.len() - 1);
        lerp(self.stances[index], self.stance_after(index), phase - index as f32).fract()
    }

    /// The inverse of [`Self::fraction_at`].
    pub fn phase_at(&self, fraction: f32) -> f64 {
        let Some(&first) = self.stances.first() else { return 0.0 };
        let fraction = if fraction < first { fraction + 1.0 } else { fraction };
        let index = self.stances.iter().rposition(|&stance| stance <= fraction).unwrap_or(0);
        let start = self.stances[index];
        f64::from(index as f32 + (fraction - start) / (self.stance_after(index) - start))
    }

    fn stance_after(&self, index: usize) -> f32 {
        self.stances.get(index + 1).copied().unwrap_or(self.stances[0] + 1.0)
    }
}

/// What one foot shows between two samples.
#[derive(Clone, Copy)]
struct Contact {
    /// The clip's velocity, if the foot is planted.
    velocity: Vec3,
    /// 1 on the floor, and 0 clear of it.
    weight: f32,
}

/// The velocity that most contacts show, if they agree on one.
fn travel_of(contacts: &[Contact]) -> Option<Vec3> {
    let sum: Vec3 = contacts.iter().map(|it| it.velocity * it.weight).sum();
    let speeds: f32 = contacts.iter().map(|it| it.velocity.length() * it.weight).sum();
    let direction = sum.try_normalize().filter(|_| sum.length() > TUNING.min_agreement * speeds)?;

    // A low foot that goes the other way is skimming forward in its swing.
    let speed_of = |contact: &Contact| contact.velocity.dot(direction);
    let mut planted: Vec<&Contact> = contacts.iter().filter(|it| speed_of(it) > 0.0).collect();
    planted.sort_by(|a, b| speed_of(a).total_cmp(&speed_of(b)));
    let mut weight_left = 0.5 * planted.iter().map(|it| it.weight).sum::<f32>();
    let median = speed_of(planted.iter().find(|it| {
        weight_left -= it.weight;
        weight_left <= 0.0
    })?);
    planted.retain(|it| (speed_of(it) - median).abs() <= TUNING.speed_band * median);
    let weight: f32 = planted.iter().map(|it| it.weight).sum();
    let mean = planted.iter().map(|it| it.velocity * it.weight).sum::<Vec3>() / weight;
    (mean.is_finite() && mean != Vec3::ZERO).then_some(mean)
}

/// One foot all through a clip. A point's height is that above its place in the rest pose.
#[derive(Default)]
struct FootTrack {
    samples: Vec<FootPoints>,
    leg_length: f32,
}

impl FootTrack {
    fn add(&mut self, leg: &GroundedLeg, model: &Transform, pose: &Pose) {
        let point = |bone: usize, height: f32| {
            model.local_point(pose.transform(bone).position) - Vec3::Y * height
        };
        let ankle = point(leg.limb.joints[2], leg.ankle_height);
        self.samples.push([ankle, leg.toe.map_or(ankle, |toe| point(toe.bone, toe.height))]);
        self.leg_length = leg.limb.root_and_length(pose).1;
    }

    fn lowest(&self) -> f32 {
        self.samples.iter().map(lift_of).fold(f32::INFINITY, f32::min)
    }

    fn hover(&self) -> f32 {
        let lowest = self.lowest();
        if lowest > TUNING.min_hover * self.leg_length { lowest } else { 0.0 }
    }

    fn meets_floor(&self) -> bool {
        self.lowest().abs() < TUNING.floor_range * self.leg_length
    }

    fn stands(&self) -> bool {
        let start = self.samples[0][TOE];
        let range = TUNING.standing_range * self.leg_length;
        self.meets_floor() && self.samples.iter().all(|it| it[TOE].distance(start) < range)
    }

    /// One for each sample. The last has no weight, since a clip may not join up.
    fn contacts(&self, interval: f32) -> Vec<Contact> {
        let floor = self.lowest().max(0.0);
        let contact = |pair: &[FootPoints]| {
            let pivot = if pair[1][TOE].y < pair[1][ANKLE].y { TOE } else { ANKLE };
            let lift = (lift_of(&pair[0]).max(lift_of(&pair[1])) - floor).max(0.0);
            Contact {
                velocity: (pair[0][pivot] - pair[1][pivot]).with_y(0.0) / interval,
                weight: (1.0 - lift / (CONTACT_HEIGHT * self.leg_length)).max(0.0).powi(2),
            }
        };
        let seam = Contact { velocity: Vec3::ZERO, weight: 0.0 };
        self.samples.windows(2).map(contact).chain([seam]).collect()
    }

    /// The least and the most that the ankle is along `direction`.
    fn sweep(&self, direction: Vec3) -> [f32; 2] {
        let along = self.samples.iter().map(|points| points[ANKLE].dot(direction));
        [along.clone().fold(f32::INFINITY, f32::min), along.fold(f32::NEG_INFINITY, f32::max)]
    }

    fn is_cycle_along(&self, direction: Vec3) -> bool {
        let [back, front] = self.sweep(direction);
        let seam = self.samples[0][ANKLE].distance(self.samples[self.samples.len() - 1][ANKLE]);
        front - back > TUNING.min_sweep * self.leg_length
            && seam < TUNING.max_seam * self.leg_length
    }

    /// The samples at which a swing has carried the foot to the front.
    fn swing_ends(&self, direction: Vec3) -> Vec<usize> {
        let [back, front] = self.sweep(direction);
        let middle = back.midpoint(front);
        let band = TUNING.swing_band * (front - back);
        let mut ends = Vec::new();
        let mut is_behind = false;
        // The first pass only finds which side the foot is on as the clip starts again.
        for pass in 0..2 {
            for (index, points) in self.samples.iter().enumerate() {
                let along = points[ANKLE].dot(direction) - middle;
                if is_behind && along > band && pass == 1 {
                    ends.push(index);
                }
                is_behind = along < -band || is_behind && along <= band;
            }
        }
        ends
    }

    /// The middle of its contact after each swing, in rising fractions of the clip.
    fn stances(&self, contacts: &[Contact], direction: Vec3) -> Vec<f32> {
        let count = self.samples.len();
        let ends = self.swing_ends(direction);
        let mut stances = Vec::new();
        for (index, &start) in ends.iter().enumerate() {
            let end = ends.get(index + 1).copied().unwrap_or(ends[0] + count);
            let mut sum = 0.0;
            let mut weight = 0.0;
            for sample in start..end {
                let contact = contacts[sample % count];
                if contact.velocity.dot(direction) > 0.0 {
                    sum += (sample as f32 + 0.5) * contact.weight;
                    weight += contact.weight;
                }
            }
            if weight > 0.0 {
                stances.push((sum / weight / count as f32).fract());
            }
        }
        stances.sort_by(f32::total_cmp);
        stances
    }
}

fn lift_of(points: &FootPoints) -> f32 {
    points[ANKLE].y.min(points[TOE].y)
}
