//! A `Skeleton3D`, as the core sees one.

use crate::convert::{Placement, ToEngine, ToGlam, invert, pose_of};
use crate::skeleton::model_of;
use arrayvec::ArrayVec;
use glam::{Affine3A, Quat, Vec3, Vec3A};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use skitter_motion::body_plan::{BodyPlan, Bone};
use skitter_motion::{Bones, Pose};
use std::cell::{Cell, RefCell};
use std::ops::Range;

pub(super) const BAD_BONE: &str = "one of its bones has no length, a scale of zero or a pose that is not finite. Check the clip and the modifiers before it.";

/// The most bones that one modifier touches: eight legs of four, and a pelvis.
const MOST_BONES: usize = 40;

pub(super) struct Lineage {
    /// For each bone, the range that it and those below it take up in a depth-first order.
    spans: Vec<Range<u32>>,
    /// The bones that earlier frames have touched, with their spans.
    usual: ArrayVec<(u32, Range<u32>), MOST_BONES>,
}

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
        Self { spans, usual: ArrayVec::new() }
    }
}

struct Touched {
    bone: usize,
    span: Range<u32>,
    /// Its pose as it was read, and as it is now, in the skeleton's space.
    original: Pose,
    pose: Pose,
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
        lineage: &mut Lineage,
        solve: impl FnOnce(&mut Posing) -> T,
    ) -> Result<T, String> {
        let mut posing =
            Posing { skeleton, lineage, touched: RefCell::default(), has_failed: Cell::new(false) };
        posing.read_usual();
        let result = solve(&mut posing);
        let Posing { touched, has_failed, .. } = posing;
        let touched = touched.borrow();
        if has_failed.get() || !touched.iter().all(|bone| bone.pose.is_finite()) {
            lineage.usual.clear();
            return Err(BAD_BONE.into());
        }
        for new in &touched[lineage.usual.len()..] {
            lineage.usual.push((new.bone as u32, new.span.clone()));
        }
        touched.iter().for_each(|bone| bone.write(skeleton));
        Ok(result)
    }

    /// Fetching all of them first lets their conversions overlap.
    fn read_usual(&mut self) {
        let fetch = |usual: &(u32, _)| self.skeleton.get_bone_global_pose(usual.0 as i32);
        let transforms: ArrayVec<_, MOST_BONES> = self.lineage.usual.iter().map(fetch).collect();
        for ((bone, span), transform) in self.lineage.usual.iter().zip(&transforms) {
            let pose = pose_of(transform.glam());
            self.has_failed.set(self.has_failed.get() || pose.is_none());
            let pose = pose.unwrap_or_default();
            self.touched.get_mut().push(Touched::new(*bone as usize, span.clone(), pose, pose));
        }
    }

    /// A bone's place in `touched`.
    #[inline]
    fn find(&self, bone: usize) -> Option<usize> {
        let known = self.touched.borrow().iter().position(|touched| touched.bone == bone);
        known.or_else(|| {
            let index = self.read(bone);
            self.has_failed.set(self.has_failed.get() || index.is_none());
            index
        })
    }

    #[cold]
    fn read(&self, bone: usize) -> Option<usize> {
        let (span, mut touched) =
            (self.lineage.spans.get(bone)?.clone(), self.touched.borrow_mut());
        let original = pose_of(self.skeleton.get_bone_global_pose(bone as i32).glam())?;
        let above = touched.iter().filter(|above| above.span.contains(&span.start));
        let pose = above
            .max_by_key(|above| above.span.start)
            .filter(|above| above.pose != above.original)
            .map_or(original, |above| above.pose.since(&above.original) * original);
        touched.try_push(Touched::new(bone, span, original, pose)).ok()?;
        Some(touched.len() - 1)
    }

    /// Moves a bone and those below it.
    #[inline]
    fn carry(&mut self, index: usize, moved: impl Fn(Pose) -> Pose) {
        let touched = self.touched.get_mut();
        let span = touched[index].span.clone();
        for below in touched.iter_mut().filter(|below| span.contains(&below.span.start)) {
            below.pose = moved(below.pose);
        }
    }
}

impl Touched {
    fn new(bone: usize, span: Range<u32>, original: Pose, pose: Pose) -> Self {
        Self { bone, span, original, pose, turn: Quat::IDENTITY, shift: Vec3::ZERO }
    }

    #[inline]
    fn write(&self, skeleton: &mut Skeleton3D) {
        let bone = self.bone as i32;
        if self.turn != Quat::IDENTITY {
            let turned = skeleton.get_bone_pose_rotation(bone).glam() * self.turn.normalize();
            skeleton.set_bone_pose_rotation(bone, turned.engine());
        }
        if self.shift != Vec3::ZERO {
            let parent = Some(skeleton.get_bone_parent(bone)).filter(|&parent| parent >= 0);
            let parent = parent
                .map_or(Affine3A::IDENTITY, |parent| skeleton.get_bone_global_pose(parent).glam());
            let shift = invert(&parent).map_or(Vec3::ZERO, |it| it.transform_vector3(self.shift));
            let moved = skeleton.get_bone_pose_position(bone).glam() + shift;
            skeleton.set_bone_pose_position(bone, moved.engine());
        }
    }
}

impl Bones for Posing<'_> {
    #[inline]
    fn pose(&self, bone: usize) -> Pose {
        self.find(bone).map_or(Pose::IDENTITY, |index| self.touched.borrow()[index].pose)
    }

    #[inline]
    fn turn(&mut self, bone: usize, by: Quat) {
        let Some(index) = self.find(bone).filter(|_| by.is_finite()) else { return };
        let touched = &mut self.touched.get_mut()[index];
        let (rotation, pivot) = (touched.pose.rotation, Vec3A::from(touched.pose.position));
        touched.turn *= rotation.conjugate() * by * rotation;
        self.carry(index, |pose| Pose {
            rotation: by * pose.rotation,
            position: (pivot + by * (Vec3A::from(pose.position) - pivot)).into(),
        });
    }

    fn shift(&mut self, bone: usize, by: Vec3) {
        let Some(index) = self.find(bone) else { return };
        self.touched.get_mut()[index].shift += by;
        self.carry(index, |pose| Pose { position: pose.position + by, ..pose });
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
