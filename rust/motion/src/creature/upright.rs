//! One tick of a body that a natural gait carries.

use super::overlay::Overlay;
use super::whole_body::{Outputs, PosedBody, WholeBodyState, WholeBodyTick};
use crate::locomote::gait::natural::{NaturalContext, NaturalGait, RestingPose};
use crate::locomote::gait::{Foot, FootEvent, Gait, PostureSettings};
use crate::solve::body::BodyTargets;
use crate::world::Tracking;
use crate::{Transform, World};

impl WholeBodyState {
    /// Steps the feet, bends the spine, sets the trunk on the feet, and takes it into any posture.
    #[allow(clippy::too_many_arguments)]
    pub(super) fn walk_natural<T: Tracking>(
        &mut self,
        gait: &mut Gait,
        feet: &mut [Foot<T>],
        mut body: Option<&mut PosedBody>,
        tick: WholeBodyTick,
        world: &mut impl World,
        report: &mut impl FnMut(FootEvent),
        outputs: &mut Outputs,
    ) -> BodyTargets {
        let WholeBodyTick { build, body_params, input, delta, .. } = tick;
        let Some(rig) = &body_params.natural else { return BodyTargets::default() };
        let posture = &PostureSettings {
            influence: build.posture_influence(),
            ..build.gait.posture.unwrap_or_default()
        };
        let own = (rig, &body_params.style);
        let context =
            &NaturalContext::new(&build.rig, own, posture, input, gait.motion, self.gravity, delta);
        if self.natural.as_ref().is_some_and(|natural| !natural.fits(feet.len())) {
            self.natural = None;
        }
        let natural = self.natural.get_or_insert_with(|| NaturalGait::place(feet, context, world));
        let mut targets = natural.step(gait, feet, context, world, report);
        if let Some(body) = &mut body {
            body.carriage = natural.carriage(body.rig, context);
            if let Some(carriage) = &mut body.carriage {
                // A posture is worked out for the body at rest.
                let resting =
                    outputs.conduct.as_ref().map_or(0.0, |it| it.resting.movements.most());
                carriage.weight *= 1.0 - resting;
                body.rig.add_extras(carriage, rig.styled_bones(), outputs.frame);
            }
            body.rig.bend(&targets, body.carriage.as_ref(), &mut body.pose);
        }
        let mount_movement = |leg: usize| match &body {
            Some(body) => body_params.mount_movement(leg, &body.pose),
            None => Transform::IDENTITY,
        };
        let guides = &mut outputs.frame.guides;
        let mut trunk =
            natural.support_trunk(gait, feet, mount_movement, guides, context, world, report);

        if let Some(conduct) = &mut outputs.conduct {
            conduct.resting.advance(&natural.resting_cues(outputs.is_driven, context));
            let mut movements = conduct.resting.movements;
            if movements.rear > 0.0 {
                let room = RestingPose::room_to_rear(rig, &gait.motion.pose, build.mask(), world);
                movements.rear *= room;
            }
            if movements.most() > 0.0 {
                let grazing_gap = body.as_ref().map_or(0.0, |body| body.rig.grazing_gap());
                let resting = RestingPose::new(rig, &movements, grazing_gap, natural.time());
                let overlay =
                    Overlay::new(build, feet, Some(natural), gait.motion.pose, outputs.frame);
                trunk = overlay.rest(&resting, &trunk, outputs.frame);
                resting.add_targets(&mut targets);
                targets.ground = overlay.fit;
            }
        }
        if let Some(body) = body {
            body.rig.move_by(&trunk, &mut body.pose);
        }
        self.posture = Some(trunk);
        targets
    }
}
