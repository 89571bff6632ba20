//! Lays a posture or an action over what the gait has made of a body, fitted to the ground.
//!
//! Both are worked out for level ground. The plane through the gait's feet takes them to the real one,
//! and each foot is then raised or lowered to its own ground. The gait goes on underneath, unaware.

use super::build::Build;
use super::conduct::Action;
use crate::Transform;
use crate::base::math::{arc, ramp};
use crate::locomote::gait::Foot;
use crate::locomote::gait::natural::{NaturalGait, RestingPose};
use crate::pose::Pose;
use crate::solve::body::{BodyFrame, BodyPart, BodyRig};
use crate::solve::leg::{FootRoll, FootTarget, LegGuide};
use crate::world::Tracking;
use glam::{Mat2, Quat, Vec2, Vec3};

struct Tuning {
    /// How much the normals under the feet count against their heights, as a length in L.
    normal_weight: f32,
    /// The steepest ground that is fitted, as rise over run.
    max_slope: f32,
    /// A foot is on its own ground within this distance of the gait's, in L.
    own_ground_range: f32,
    /// A person's trunk tilts with the ground once the hips are under this fraction of their height.
    tilting_from: f32,
    /// It wholly does under this fraction.
    tilting_by: f32,
    /// How far a foot lifts as an action fades, against the length of its way.
    step_lift: f32,
}

const TUNING: Tuning = Tuning {
    normal_weight: 0.1,
    max_slope: 1.0,
    own_ground_range: 0.6,
    tilting_from: 0.6,
    tilting_by: 0.3,
    step_lift: 0.2,
};

/// The ground under a creature, in its own space.
pub(super) struct Overlay<'a, T> {
    build: &'a Build,
    feet: &'a [Foot<T>],
    /// In world space.
    root: Transform,
    /// From level ground to the plane through the feet.
    pub fit: Transform,
}

impl<'a, T: Tracking> Overlay<'a, T> {
    /// Starts `frame`'s feet from where the gait has them, unless another overlay has.
    pub fn new(
        build: &'a Build,
        feet: &'a [Foot<T>],
        natural: Option<&NaturalGait>,
        root: Transform,
        frame: &mut BodyFrame,
    ) -> Self {
        let unset = feet.iter().enumerate().skip(frame.feet.len());
        frame.feet.extend(unset.map(|(leg, foot)| FootTarget {
            position: foot.position(),
            normal: None,
            roll: natural.and_then(|natural| natural.roll(leg)),
        }));
        frame.guides.resize(feet.len(), LegGuide::default());
        Self { build, feet, root, fit: fit_ground(build, feet, &root) }
    }

    /// What takes a trunk from level ground to the real one, if it tilts with that by the fraction `tilt`.
    fn trunk_fit(&self, tilt: f32, hips: Vec3) -> Transform {
        let rotation = Quat::IDENTITY.lerp(self.fit.rotation, tilt);
        let under = hips.with_y(0.0);
        Transform { rotation, position: self.fit.point(under) - rotation * under }
    }

    /// The movement of a trunk in a posture, which the gait has moved by `trunk`. Also sets the feet.
    pub fn rest(
        &self,
        resting: &RestingPose,
        trunk: &Transform,
        frame: &mut BodyFrame,
    ) -> Transform {
        for leg in 0..self.feet.len() {
            let foot = resting.foot(leg);
            self.blend_foot(leg, foot.toe, foot.roll, &foot.guide, foot.weight, frame);
        }
        let hips = resting.trunk.point(self.build.rig.middle());
        trunk.lerp(&(self.trunk_fit(resting.tilt(), hips) * resting.trunk), resting.weight())
    }

    pub fn act(&self, action: &Action, body: &BodyRig, pose: &mut Pose, frame: &mut BodyFrame) {
        let Some(clip) = action.clip.as_ref().filter(|clip| clip.fits(body, self.feet.len()))
        else {
            return;
        };
        let posed = clip.at(action.time);
        let parts = action.settings.parts;
        let leg_weight = if parts.has(BodyPart::Legs) { action.leg_weight() } else { 0.0 };
        posed.blend_bones(parts, action.weight(), leg_weight, pose, frame);
        if leg_weight <= 0.0 {
            return;
        }
        let movement = posed.root_movement(body, pose);
        let middle = self.build.rig.middle();
        let hips = movement.point(middle);
        let lowness = ramp(TUNING.tilting_from, TUNING.tilting_by, hips.y / middle.y.max(1e-6));
        let tilt = if body.is_erect() { lowness } else { 1.0 };
        body.blend_movement(&(self.trunk_fit(tilt, hips) * movement), leg_weight, pose);
        for leg in 0..self.feet.len() {
            let foot = posed.foot(leg);
            let way = foot.toe.distance(self.build.rig.home(leg));
            let lift = TUNING.step_lift * way * 4.0 * leg_weight * (1.0 - leg_weight);
            let roll = FootRoll { flat: foot.rotation, pitch: 0.0, fold: 1.0 };
            self.blend_foot(leg, foot.toe + Vec3::Y * lift, roll, &foot.guide, leg_weight, frame);
        }
    }

    /// Takes a foot `weight` of the way to a place that is given for level ground.
    fn blend_foot(
        &self,
        leg: usize,
        toe: Vec3,
        roll: FootRoll,
        guide: &LegGuide,
        weight: f32,
        frame: &mut BodyFrame,
    ) {
        if weight <= 0.0 {
            return;
        }
        // The gait's foot tells how far the ground there is off the plane.
        let own = self.fit.local_point(self.root.local_point(self.feet[leg].position()));
        let range = TUNING.own_ground_range * self.build.rig.leg_length();
        let nearness = ramp(2.0 * range, range, own.distance(toe));
        let bump = (own.y - self.build.rig.home(leg).y) * nearness;
        let into_world = self.root * self.fit;
        let target = FootTarget {
            position: into_world.point(toe + Vec3::Y * bump),
            normal: None,
            roll: Some(roll.rotated(into_world.rotation)),
        };
        frame.feet[leg] = frame.feet[leg].lerp(&target, weight);
        // A leg that has let go of its foot is kept out of the ground by its bends alone.
        let blended = frame.guides[leg].lerp(guide, weight.max(guide.freedom));
        frame.guides[leg] = LegGuide { freedom: guide.freedom, ..blended };
    }
}

/// The least-squares plane through the footholds. Two feet do not fix one, so their normals count too.
pub(super) fn fit_ground(
    build: &Build,
    feet: &[Foot<impl Tracking>],
    root: &Transform,
) -> Transform {
    let holds = feet.iter().enumerate().filter_map(|(leg, foot)| {
        let hit = foot.foothold()?;
        let point = root.local_point(hit.point) - Vec3::Y * build.rig.home(leg).y;
        Some((point, root.rotation.conjugate() * hit.normal))
    });
    let count = holds.clone().count();
    if count == 0 {
        return Transform::IDENTITY;
    }
    let middle = holds.clone().map(|(point, _)| point).sum::<Vec3>() / count as f32;
    let stiffness = (TUNING.normal_weight * build.rig.leg_length()).powi(2);
    let mut moments = Mat2::ZERO;
    let mut rises = Vec2::ZERO;
    for (point, normal) in holds {
        let offset = point - middle;
        let run = Vec2::new(offset.x, offset.z);
        moments += Mat2::from_cols(run * run.x, run * run.y) + Mat2::IDENTITY * stiffness;
        rises += run * offset.y - Vec2::new(normal.x, normal.z) * (stiffness / normal.y.max(0.5));
    }
    let slope = (moments.inverse() * rises).clamp_length_max(TUNING.max_slope);
    Transform {
        rotation: arc(Vec3::Y, Vec3::new(-slope.x, 1.0, -slope.y)),
        position: Vec3::Y * (middle.y - slope.dot(Vec2::new(middle.x, middle.z))),
    }
}
