//! A whole creature straight from its rig, with no engine: for the rigger's trial, and for tests.

use super::{Build, Creature, Physique};
use crate::locomote::gait::natural::Style;
use crate::locomote::gait::{BodyInput, Foot, LegLayout, PostureSettings, WalkerRig};
use crate::rig::analyse::FoundLeg;
use crate::rig::{BodyBones, BodyType, LEGLESS_LENGTH, Rig, Skeleton, UprightBones};
use crate::solve::body::{BodyRig, Hips};
use crate::solve::leg::{LegChain, LegGoal, LegRest, UprightRig};
use crate::{Pose, World};
use glam::{Affine3A, Quat, Vec3};

/// Radians that a limp tail hangs by.
const LIMP_TAIL: f32 = 1.25;
/// How much a centipede snakes, against a snake.
const MYRIAPOD_SWAY: f32 = 0.12;

enum Leg {
    Upright(UprightRig),
    /// With its bones.
    Sprawling(LegChain, Vec<usize>),
}

pub struct Puppet {
    pub creature: Creature,
    pub feet: Vec<Foot>,
    pub build: Build,
    /// From the space of the rig to the creature's.
    pub into_own: Pose,
    /// What takes each bone's skin from rest to where it is, in the creature's space.
    pub movements: Vec<Pose>,
    skeleton: Skeleton,
    legs: Vec<Leg>,
    body_bone: Option<usize>,
    /// Whether each bone has been posed in this tick.
    is_posed: Vec<bool>,
}

impl Rig {
    /// The style that suits it.
    pub fn style(&self) -> Style {
        let sway = match self.build {
            BodyType::Long if !self.anatomy.legs.is_empty() => MYRIAPOD_SWAY,
            BodyType::Upright => 0.0,
            _ => f32::from(u8::from(!self.body.spine.is_empty())),
        };
        Style {
            sway,
            tail_droop: if self.has_limp_tail { LIMP_TAIL } else { 0.0 },
            ..Style::default()
        }
    }
}

impl Puppet {
    /// Fails with the first bone of a leg or a body that cannot be posed.
    pub fn new(rig: &Rig) -> Result<Self, usize> {
        let lift = if rig.upright_legs.is_empty() { rig.lift() } else { 0.0 };
        let into_own = Pose { position: Vec3::Y * lift, ..Pose::IDENTITY } * rig.stance.inverse();
        let (found, whole) = (&rig.anatomy.legs, rig.skeleton.clone().moved(&into_own));
        let mut loose = rig.loose_on(None);
        let trunk = whole.clone().with_only(&loose)?;
        loose.extend((0..found.len()).flat_map(|leg| rig.loose_on(Some(leg))));
        let feet = found.iter().filter_map(|leg| Some((leg.foot_bone?, leg.tip_bone)));
        loose.extend(feet.filter(|foot| !whole.is_loose(foot.0)));
        let leg = |index: usize| match rig.upright_legs.get(index) {
            Some(bones) => {
                let own = whole.clone().with_only(&rig.loose_on(Some(index))).ok()?;
                let bones = UprightBones {
                    sole: bones.sole.map(|it| into_own.point(it)),
                    knee: bones.knee.map(|it| into_own.rotation * it),
                    ..bones.clone()
                };
                UprightRig::new(&own, &bones).ok().map(Leg::Upright)
            }
            None => sprawling(&whole, &found[index], &into_own),
        };
        let legs: Vec<Leg> = (0..found.len())
            .map(|index| leg(index).ok_or(found[index].root_bone))
            .collect::<Result<_, _>>()?;
        let layout = |(index, leg): (usize, &Leg)| match leg {
            Leg::Upright(leg) => {
                LegLayout::new(leg.shape.hip, rig.home(index), leg.shape.stride_reach())
            }
            Leg::Sprawling(chain, _) => LegLayout {
                min_reach: chain.reach().0,
                ..LegLayout::new(chain.hip(), rig.home(index), 0.98 * chain.reach().1)
            },
        };
        let layouts: Vec<_> = legs.iter().enumerate().map(layout).collect();
        let mounts: Vec<_> = (0..found.len()).map(|leg| whole.parent(rig.leg_top(leg))).collect();
        let hips = mounts
            .iter()
            .zip(&layouts)
            .filter_map(|(mount, layout)| Some(((*mount)?, layout.hip)))
            .collect();
        let bones = BodyBones {
            chin: into_own.point(rig.body.chin),
            tail_end: into_own.point(rig.body.tail_end),
            ..rig.body.clone()
        };
        let first = bones.spine.iter().chain(&bones.tail).next().copied();
        let body = first
            .map(|first| {
                BodyRig::new(
                    &trunk,
                    &bones,
                    &Hips { legs: hips, is_long: rig.build == BodyType::Long },
                )
                .map_err(|_| first)
            })
            .transpose()?;
        let walker =
            match body.as_ref().and_then(|body| body.long.as_ref()).filter(|_| found.is_empty()) {
                Some(spine) => WalkerRig::legless(LEGLESS_LENGTH * spine.length, spine.front),
                None => WalkerRig::new(&layouts)
                    .map_err(|_| found.first().map_or(0, |leg| leg.root_bone))?,
            };
        let upright = legs.iter().filter_map(|leg| {
            if let Leg::Upright(leg) = leg { Some(leg.shape.clone()) } else { None }
        });
        let mut physique = Physique::new(&walker, body, mounts, &upright.collect::<Vec<_>>());
        physique.iter_mut().for_each(|physique| physique.style = rig.style());
        let mut build = Build { physique, ..Build::new(walker) };
        build.gait.posture = Some(PostureSettings::default());
        Ok(Self {
            creature: Creature::new(Pose::IDENTITY),
            feet: vec![Foot::UNPLACED; legs.len()],
            build,
            into_own,
            movements: vec![Pose::IDENTITY; whole.len()],
            is_posed: vec![false; whole.len()],
            skeleton: whole.with_only(&loose)?,
            legs,
            body_bone: rig.anatomy.body_bone,
        })
    }

    /// Where a bone starts now, in the creature's space.
    pub fn joint(&self, bone: usize) -> Vec3 {
        self.movements[bone].point(self.skeleton.at(bone))
    }

    /// One tick after the root.
    pub fn walk(&mut self, input: &BodyInput, delta: f32, world: &mut impl World) {
        let Self { creature, feet, build, movements, is_posed, skeleton, .. } = self;
        is_posed.fill(false);
        let mut set =
            |bone: usize, movement: Pose| (movements[bone], is_posed[bone]) = (movement, true);
        creature.walk(
            feet,
            build,
            input,
            delta,
            world,
            |_| {},
            |buffer| {
                build
                    .body()
                    .iter()
                    .flat_map(|body| body.selection.bones())
                    .for_each(|bone| set(bone, buffer.movement(bone)));
            },
        );
        if let Some(bone) = self.body_bone.filter(|&bone| !is_posed[bone]) {
            (movements[bone], is_posed[bone]) = (creature.shown_posture(build), true);
        }
        let carry = |movements: &mut [Pose], is_posed: &[bool]| {
            for &bone in skeleton.order().iter().filter(|&&bone| !is_posed[bone]) {
                movements[bone] =
                    skeleton.carrier(bone).map_or(Pose::IDENTITY, |carrier| movements[carrier]);
            }
        };
        carry(movements, is_posed);
        let into_own = creature.root().inverse();
        for (index, (leg, foot)) in self.legs.iter().zip(feet).enumerate() {
            let target = into_own.point(foot.position());
            match leg {
                Leg::Upright(leg) => {
                    let (mount, buffer) = (
                        leg.shape.mount.map_or(Pose::IDENTITY, |it| movements[it]),
                        &mut leg.buffer(),
                    );
                    leg.solve(
                        target,
                        &creature.roll(index).unwrap_or_default().turned(into_own.rotation),
                        &mount,
                        buffer,
                    );
                    leg.bones().for_each(|bone| {
                        (movements[bone], is_posed[bone]) = (buffer.movement(bone), true)
                    });
                }
                Leg::Sprawling(chain, bones) => {
                    let mount =
                        skeleton.parent(bones[0]).map_or(Pose::IDENTITY, |it| movements[it]);
                    let (mut above, solution) =
                        (mount, chain.solve(&LegGoal::new(mount.local_point(target))));
                    let mut rotation = mount.rotation;
                    for (&bone, turn) in bones.iter().zip(solution.rotations()) {
                        rotation = (rotation * *turn).normalize();
                        above = Pose {
                            rotation,
                            position: above.point(skeleton.at(bone)) - rotation * skeleton.at(bone),
                        };
                        (movements[bone], is_posed[bone]) = (above, true);
                    }
                }
            }
        }
        carry(movements, is_posed);
    }
}

/// The leg as bones with the creature's own axes, so that a solved rotation is a turn from rest.
fn sprawling(skeleton: &Skeleton, leg: &FoundLeg, into_own: &Pose) -> Option<Leg> {
    let mut bones = skeleton.chain(leg.root_bone, leg.tip_bone)?;
    let tip = leg
        .tip
        .map(|tip| into_own.point(tip))
        .or_else(|| bones.pop().map(|marker| skeleton.at(marker)))?;
    let starts = std::iter::once(Vec3::ZERO).chain(bones.iter().map(|&bone| skeleton.at(bone)));
    let rests: Vec<_> = bones
        .iter()
        .zip(starts)
        .map(|(&bone, above)| {
            Affine3A::from_rotation_translation(Quat::IDENTITY, skeleton.at(bone) - above)
        })
        .collect();
    let knee_hint = leg.knee.map(|knee| into_own.rotation * knee);
    let chain = LegChain::new(&LegRest {
        knee_hint,
        ..LegRest::new(&rests, tip - skeleton.at(*bones.last()?))
    })
    .ok()?;
    Some(Leg::Sprawling(chain, bones))
}
