//! The bones of a swarm's creature that are posed in each tick: its body's, and upright legs'.

use crate::Pose;
use crate::creature::{Build, Creature};
use crate::locomote::gait::Foot;
use crate::pose::PoseBuffer;
use crate::solve::leg::UprightRig;
use crate::world::Immobile;

#[derive(Clone, Debug, Default)]
pub struct Parts {
    /// The body's bones, and then each leg's.
    pub bones: Vec<usize>,
    /// For each, from its place in the mesh to its rest place.
    pub skinned: Vec<Pose>,
    body_count: usize,
    /// Each with its foot, and the part that carries it.
    legs: Vec<(UprightRig, usize, Option<usize>)>,
}

impl Parts {
    /// `legs` are upright ones, each with the index of its foot.
    pub fn new(build: &Build, legs: Vec<(usize, UprightRig)>) -> Self {
        let mut bones: Vec<usize> =
            build.body().iter().flat_map(|body| body.selection.bones()).collect();
        // Loose feet are selected with the body too, but it is their legs that place them.
        bones.retain(|&bone| legs.iter().all(|leg| leg.1.bones().all(|own| own != bone)));
        let body_count = bones.len();
        let mounted = |(foot, leg): (usize, UprightRig)| {
            let mount = bones.iter().position(|&bone| Some(bone) == leg.shape.mount);
            (leg, foot, mount)
        };
        let legs: Vec<_> = legs.into_iter().map(mounted).collect();
        bones.extend(legs.iter().flat_map(|leg| leg.0.bones()));
        Self { skinned: vec![Pose::IDENTITY; bones.len()], bones, body_count, legs }
    }

    #[inline]
    pub(super) fn record(&self, body: &PoseBuffer, parts: &mut [Pose]) {
        parts
            .iter_mut()
            .zip(&self.bones[..self.body_count])
            .for_each(|(part, &bone)| *part = body.movement(bone));
    }

    /// Poses the legs, and takes every part into the space of the body as it is drawn.
    pub(super) fn finish(
        &self,
        creature: &Creature<Immobile>,
        feet: &[Foot<Immobile>],
        build: &Build,
        parts: &mut [Pose],
    ) {
        let (posture, into_own, mut next) =
            (creature.shown_posture(build), creature.root().inverse(), self.body_count);
        for (leg, foot, mount) in &self.legs {
            let roll = creature.roll(*foot).map(|roll| roll.turned(into_own.rotation));
            let (mount, buffer) = (mount.map_or(posture, |part| parts[part]), &mut leg.buffer());
            leg.solve(
                into_own.point(feet[*foot].position()),
                &roll.unwrap_or_default(),
                &mount,
                buffer,
            );
            for bone in leg.bones() {
                (parts[next], next) = (buffer.movement(bone), next + 1);
            }
        }
        let into_body = posture.inverse();
        parts.iter_mut().for_each(|part| *part = into_body * *part);
    }
}
