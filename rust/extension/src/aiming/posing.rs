//! A `Skeleton3D`, as the core sees one.

use crate::convert::{Placement, ToEngine, ToGlam, invert};
use crate::skeleton::model_of;
use arrayvec::ArrayVec;
use glam::{Affine3A, Quat, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::body_plan::{BodyPlan, Bone};
use skitter_motion::{Bones, Pose};
use std::cell::{Cell, RefCell};
use std::ops::Range;

pub(super) const BAD_BONE: &str = "one of its bones has no length, a scale of zero or a pose that is not finite. Check the clip and the modifiers before it.";

/// The most bones that one modifier touches: eight legs of four, and a pelvis.
const MOST_BONES: usize = 40;

/// For each bone, the range that it and those below it take up in a depth-first order.
pub(super) struct Lineage(Vec<Range<u32>>);

impl Lineage {
    pub fn of(skeleton: &Skeleton3D) -> Self {
        let mut spans = vec![0..0; skeleton.get_bone_count() as usize];
        let mut open: Vec<_> =
            skeleton.get_parentless_bones().as_slice().iter().map(|&root| (root, false)).collect();
        let mut count = 0;
        while let Some((bone, is_done)) = open.pop() {
            if is_done {
                spans[bone as usize].end = count;
            } else {
                spans[bone as usize].start = count;
                count += 1;
                open.push((bone, true));
                open.extend(
                    skeleton.get_bone_children(bone).as_slice().iter().map(|&child| (child, false)),
                );
            }
        }
        Self(spans)
    }
}

struct Touched {
    bone: usize,
    span: Range<u32>,
    /// Its pose as it was read, and what has been done to that since, in the skeleton's space.
    original: Pose,
    movement: Pose,
    /// Its own turn, in its own space, and its own shift, in the skeleton's.
    turn: Quat,
    shift: Vec3,
}

/// Reads each bone once and writes it once, since the engine works a skeleton out anew after each write.
pub(super) struct Posing<'a> {
    skeleton: &'a Skeleton3D,
    lineage: &'a Lineage,
    touched: RefCell<ArrayVec<Touched, MOST_BONES>>,
    /// If a pose has been unusable, nothing is written.
    has_failed: Cell<bool>,
}

impl Posing<'_> {
    pub fn run<T>(
        skeleton: &mut Skeleton3D,
        lineage: &Lineage,
        solve: impl FnOnce(&mut Posing) -> T,
    ) -> Result<T, String> {
        let mut posing =
            Posing { skeleton, lineage, touched: RefCell::default(), has_failed: Cell::new(false) };
        let result = solve(&mut posing);
        let Posing { touched, has_failed, .. } = posing;
        let touched = touched.borrow();
        if has_failed.get() || !touched.iter().all(|bone| bone.movement.is_finite()) {
            return Err(BAD_BONE.into());
        }
        for &Touched { bone, turn, shift, .. } in touched.iter() {
            let bone = bone as i32;
            if turn != Quat::IDENTITY {
                let turned = (skeleton.get_bone_pose_rotation(bone).glam() * turn).normalize();
                skeleton.set_bone_pose_rotation(bone, turned.engine());
            }
            if shift != Vec3::ZERO {
                let parent = Some(skeleton.get_bone_parent(bone)).filter(|&parent| parent >= 0);
                let parent = parent.map_or(Affine3A::IDENTITY, |parent| {
                    skeleton.get_bone_global_pose(parent).glam()
                });
                let shift =
                    invert(&parent).map_or(Vec3::ZERO, |into| into.transform_vector3(shift));
                let moved = skeleton.get_bone_pose_position(bone).glam() + shift;
                skeleton.set_bone_pose_position(bone, moved.engine());
            }
        }
        Ok(result)
    }

    /// A bone's place in `touched`, and its pose now.
    #[inline]
    fn find(&self, bone: usize) -> Option<(usize, Pose)> {
        let known = self.touched.borrow().iter().position(|touched| touched.bone == bone);
        let index = known.or_else(|| self.read(bone));
        self.has_failed.set(self.has_failed.get() || index.is_none());
        let Touched { original, movement, .. } = &self.touched.borrow()[index?];
        Some((
            index?,
            Pose {
                rotation: movement.rotation * original.rotation,
                position: movement.point(original.position),
            },
        ))
    }

    fn read(&self, bone: usize) -> Option<usize> {
        let (span, mut touched) = (self.lineage.0.get(bone)?.clone(), self.touched.borrow_mut());
        let original = Placement::of(self.skeleton.get_bone_global_pose(bone as i32))?.pose;
        let above = touched.iter().filter(|above| above.span.contains(&span.start));
        let movement = above
            .max_by_key(|above| above.span.start)
            .map_or(Pose::IDENTITY, |above| above.movement);
        touched
            .try_push(Touched {
                bone,
                span,
                original,
                movement,
                turn: Quat::IDENTITY,
                shift: Vec3::ZERO,
            })
            .ok()?;
        Some(touched.len() - 1)
    }

    fn carry(&mut self, index: usize, movement: Pose) -> &mut Touched {
        let touched = self.touched.get_mut();
        let span = touched[index].span.clone();
        for below in touched.iter_mut().filter(|below| span.contains(&below.span.start)) {
            below.movement = movement * below.movement;
        }
        &mut touched[index]
    }
}

impl Bones for Posing<'_> {
    #[inline]
    fn pose(&self, bone: usize) -> Pose {
        self.find(bone).map_or(Pose::IDENTITY, |(_, pose)| pose)
    }

    fn turn(&mut self, bone: usize, by: Quat) {
        if let Some((index, Pose { rotation, position })) =
            self.find(bone).filter(|_| by.is_finite())
        {
            let touched =
                self.carry(index, Pose { rotation: by, position: position - by * position });
            touched.turn = (touched.turn * rotation.conjugate() * by * rotation).normalize();
        }
    }

    fn shift(&mut self, bone: usize, by: Vec3) {
        if let Some((index, _)) = self.find(bone) {
            self.carry(index, Pose { position: by, ..Pose::IDENTITY }).shift += by;
        }
    }
}

/// The model's origin and axes, in its skeleton's space.
pub fn model_in(skeleton: &Gd<Skeleton3D>) -> Pose {
    let into_skeleton = invert(&skeleton.get_global_transform().glam()).unwrap_or_default();
    let model = into_skeleton * model_of(skeleton).get_global_transform().glam();
    Placement::of(model.engine()).map_or(Pose::IDENTITY, |model| model.pose)
}

pub fn plan_of(skeleton: &Gd<Skeleton3D>) -> BodyPlan {
    let bone = |index: i32| Bone {
        name: skeleton.get_bone_name(index).to_string(),
        parent: usize::try_from(skeleton.get_bone_parent(index)).ok(),
        rest: Placement::of(skeleton.get_bone_global_rest(index))
            .map_or(Pose::IDENTITY, |rest| rest.pose),
    };
    BodyPlan::new((0..skeleton.get_bone_count()).map(bone).collect(), model_in(skeleton).rotation)
}
