//! The plane that a creature's feet stand on, and the tilt and height that it asks of the body.
//!
//! It is a least-squares fit, in the creature's space, to each foot's height over its own home. So a
//! creature whose homes are uneven still stands level on level ground.

use super::foot::{Foot, Support};
use super::motion::Motion;
use super::rig::WalkerRig;
use super::settings::PostureSettings;
use crate::base::Axes;
use crate::base::math::{approach, ramp, rotation_by, scaled_axis_between};
use crate::world::Tracking;
use crate::{Transform, World};
use glam::{Vec2, Vec3};

struct Tuning {
    /// Added to the feet's variance, so that the plane through feet in a line is level, in L².
    regularization: f32,
    /// How far the ground may bulge under the body, as a fraction of the body's height.
    crest_allowance: f32,
    /// A crest is looked for if the plane is lower than the homes by this fraction of that allowance.
    crest_check_drop: f32,
    /// It is also looked for if the feet's mean normal has no more than this along up.
    level_cosine: f32,
    /// Feet whose mean normal is shorter than this are round an edge.
    edge_normal_length: f32,
    /// How far under its ride height the body looks for a crest, in L.
    crest_probe_depth: f32,
}

const TUNING: Tuning = Tuning {
    regularization: 0.004,
    crest_allowance: 0.25,
    crest_check_drop: 0.4,
    level_cosine: 0.95,
    edge_normal_length: 0.9,
    crest_probe_depth: 0.6,
};

/// The tuning of [`SupportPlane::align_root`].
struct AlignTuning {
    /// The distance travelled in which the root closes all but 1/e of its gap to the plane, in L.
    decay_distance: f32,
    /// The weight of the feet's own normals, where the plane's has 1.
    foot_normal_weight: f32,
    /// The weight of a wall that is just ahead.
    wall_weight: f32,
    /// A wall has its full weight from this distance, in L. It has none at 1 L.
    wall_distance: f32,
    /// How far ahead an edge is looked for, in L.
    edge_probe_distance: f32,
    /// How far under its ride height the body looks for that, in L.
    edge_probe_depth: f32,
}

const ALIGN: AlignTuning = AlignTuning {
    decay_distance: 0.5,
    foot_normal_weight: 0.25,
    wall_weight: 1.5,
    wall_distance: 0.5,
    edge_probe_distance: 0.3,
    edge_probe_depth: 0.3,
};

/// The plane that best fits the feet, in the creature's space, relative to the plane of their homes.
pub(super) struct SupportPlane {
    pub normal: Vec3,
    /// Its height where it passes under the pivot, in metres.
    height: f32,
    /// The mean of the footholds' normals. The more they differ, the shorter it is.
    mean_foot_normal: Vec3,
}

impl SupportPlane {
    /// The plane under the feet that have footholds, if any do.
    ///
    /// A swinging foot counts as a point on the line between its footholds, so steps are smooth.
    #[inline]
    pub fn under(feet: &[Foot<impl Tracking>], rig: &WalkerRig, root: &Transform) -> Option<Self> {
        let axes = Axes::of(root);
        let per_length = rig.length.recip();
        let mut fit = PlaneFit::default();
        let mut normal_sum = Vec3::ZERO;
        for (foot, leg) in feet.iter().zip(&rig.legs) {
            let point = match &foot.support {
                Support::Planted(contact) => {
                    normal_sum += contact.normal;
                    contact.point
                }
                Support::Swinging(swing) => {
                    let travel = swing.travel(swing.progress);
                    normal_sum += swing.from.normal.lerp(swing.to.normal, travel);
                    swing.from.point.lerp(swing.to.point, travel)
                }
                Support::Free { .. } => continue,
            };
            fit.add((axes.local_point(point) - rig.pivot.with_y(leg.layout.home.y)) * per_length);
        }
        if fit.count == 0.0 {
            return None;
        }
        let (slope, height) = fit.solve();
        Some(Self {
            normal: Vec3::new(-slope.x, 1.0, -slope.y).normalize_or(Vec3::Y),
            height: height * rig.length,
            mean_foot_normal: root.rotation.conjugate() * normal_sum * fit.count.recip(),
        })
    }

    /// How far the body should rise, in metres, kept clear of a crest that the feet straddle.
    pub fn wanted_rise(
        &self,
        rig: &WalkerRig,
        settings: &PostureSettings,
        root: &Transform,
        world: &mut impl World,
    ) -> f32 {
        let rest_height = rig.pivot.y - rig.ground;
        let extra_height = settings.height.map_or(0.0, |height| height - rest_height);
        let allowance = TUNING.crest_allowance * (rest_height + extra_height);
        let is_level = self.height > -TUNING.crest_check_drop * allowance
            && self.mean_foot_normal.y > TUNING.level_cosine;
        if is_level {
            return self.height + extra_height;
        }
        let centre = root.point(rig.centre);
        let depth = rig.ride_height() + TUNING.crest_probe_depth * rig.length;
        let hit = world.cast_ray(centre, centre - root.up() * depth, rig.layout(0).search.mask);
        let mut crest = hit.map_or(0.0, |hit| rig.ride_height() - hit.point.distance(centre));
        // Feet that face apart are round an edge, which a ray can slip past.
        if self.mean_foot_normal.length() < TUNING.edge_normal_length {
            crest = crest.max(0.0);
        }
        self.height.max(crest - allowance) + extra_height
    }

    /// The root, moved a tick's worth toward standing square on this plane.
    pub fn align_root(
        &self,
        rig: &WalkerRig,
        settings: &PostureSettings,
        motion: &Motion,
        delta: f32,
        world: &mut impl World,
    ) -> Transform {
        let root = &motion.pose;
        // Corners come sooner at speed, so distance counts as well as time.
        let travelled = motion.velocity.length() * delta / rig.length;
        let left_by_time = 1.0 - approach(settings.half_life, delta);
        let left_by_distance = (-travelled / ALIGN.decay_distance).exp();
        let blend = settings.influence * (1.0 - left_by_time * left_by_distance);

        let foot_tilt = self.mean_foot_normal.reject_from_normalized(self.normal);
        let mut up = self.normal + foot_tilt * ALIGN.foot_normal_weight;
        let mut offset = Vec3::Y * self.wanted_rise(rig, settings, root, world) * blend;

        // At speed the feet meet a wall or an edge too late to rotate the body, so it looks ahead too.
        let mask = rig.layout(0).search.mask;
        let centre = root.point(rig.centre);
        let direction = motion.velocity.with_y(0.0).normalize_or_zero();
        let ahead = root.rotation * direction * rig.length;
        let edge_depth = rig.ride_height() + ALIGN.edge_probe_depth * rig.length;
        let past_edge = centre + ahead * ALIGN.edge_probe_distance - root.up() * edge_depth;
        if let Some(wall) = world.cast_ray(centre, centre + ahead, mask) {
            let wall_normal = root.rotation.conjugate() * wall.normal;
            let gap = (centre - wall.point).dot(wall.normal);
            let nearness = ramp(rig.length, ALIGN.wall_distance * rig.length, gap);
            up += wall_normal * (ALIGN.wall_weight * nearness);
            offset += wall_normal * ((rig.ride_height() - gap).max(0.0) * settings.influence);
        } else if direction != Vec3::ZERO
            && world.cast_ray(centre, past_edge, mask).is_none()
            && let Some(face) = world.cast_ray(past_edge, past_edge - ahead, mask)
        {
            up += root.rotation.conjugate() * face.normal;
        }

        let rotation = rotation_by(scaled_axis_between(Vec3::Y, up.normalize_or(Vec3::Y)) * blend);
        *root * Transform { rotation, position: rig.pivot - rotation * rig.pivot + offset }
    }
}

/// The sums for a least-squares fit of y to x and z. Each `Vec2` has the x term and then the z term.
#[derive(Default)]
struct PlaneFit {
    count: f32,
    points: Vec3,
    squares: Vec2,
    x_times_z: f32,
    times_y: Vec2,
}

impl PlaneFit {
    #[inline]
    fn add(&mut self, point: Vec3) {
        let horizontal = Vec2::new(point.x, point.z);
        self.count += 1.0;
        self.points += point;
        self.squares += horizontal * horizontal;
        self.x_times_z += point.x * point.z;
        self.times_y += horizontal * point.y;
    }

    /// The plane's slope, and its height at the origin. There must be at least one point.
    #[inline]
    fn solve(&self) -> (Vec2, f32) {
        let weight = self.count.recip();
        let mean = self.points * weight;
        let middle = Vec2::new(mean.x, mean.z);
        let variance = self.squares * weight - middle * middle + TUNING.regularization;
        let covariance = self.x_times_z * weight - middle.x * middle.y;
        let with_height = self.times_y * weight - middle * mean.y;
        let determinant = variance.x * variance.y - covariance * covariance;
        let slope = Vec2::new(
            with_height.x * variance.y - with_height.y * covariance,
            with_height.y * variance.x - with_height.x * covariance,
        ) / determinant;
        (slope, mean.y - slope.dot(middle))
    }
}
