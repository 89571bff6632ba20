//! The pose of a whole skeleton.
//!
//! Each bone has a local transform, against the bone that carries it. Model-space transforms are
//! computed when they are asked for, and cached until a bone above is moved. A pose starts at rest,
//! or as a [`PoseSource`] has it. That is asked for a bone only when the bone is first needed, so
//! a solver that moves an arm does not pay for the fingers.

use super::mask::Mask;
use crate::base::math::renormalize;
use crate::base::scaled::{ScaledTransform, invert};
use crate::base::transform::Transform;
use crate::rig::Skeleton;
use glam::{Affine3A, Quat, Vec3, Vec3A};
use std::cell::Cell;
use std::sync::Arc;

/// Where a pose starts from, such as an engine's skeleton under a clip.
pub trait PoseSource: Send + Sync {
    /// A bone in the space of its parent.
    fn local(&self, bone: usize) -> Affine3A;

    /// A bone in the skeleton's space. Only loose bones and their carriers are asked for.
    fn model(&self, bone: usize) -> Affine3A;
}

/// What has to be written to one bone, in the space of its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoneChange {
    /// Its position and its scale are as the source has them.
    Rotation(Quat),
    /// The same for a mirrored bone. The source may mirror it on other axes, for which the rotation
    /// would be wrong, so the scale must be written too.
    RotationAndScale(Quat, Vec3),
    Whole(ScaledTransform),
}

#[derive(Clone, Copy, Default)]
struct Status {
    /// Whether the local transform has been filled in.
    is_loaded: bool,
    /// Its rotation can be set without loading the rest.
    is_rotated: bool,
    /// Whether its position or its scale has been set.
    is_placed: bool,
}

/// A bone in model space. Under an uneven scale, `scale` is that along X.
#[derive(Clone, Copy)]
struct Model {
    rotation: Quat,
    position: Vec3,
    scale: f32,
}

impl Model {
    const IDENTITY: Self = Self { rotation: Quat::IDENTITY, position: Vec3::ZERO, scale: 1.0 };
}

/// The transform of every bone of one [`Skeleton`].
///
/// Model space is the skeleton's own, unless [`Self::set_space`] has chosen another. A setter that
/// is given NaN or infinity changes nothing, and [`Self::take_fault`] tells of it.
pub struct Pose {
    skeleton: Arc<Skeleton>,
    source: Option<Arc<dyn PoseSource>>,
    /// From the skeleton's space to model space.
    space: Model,
    /// These three are indexed by bone.
    statuses: Vec<Cell<Status>>,
    locals: Vec<Cell<ScaledTransform>>,
    models: Vec<Cell<Model>>,
    /// In the skeleton's depth-first order, so that a bone and those below it are one range.
    is_cached: Vec<Cell<bool>>,
    /// The bones that have been set, in the order in which they first were.
    changed: Vec<usize>,
    /// Whether any bone has an uneven scale. Positions must then come from whole matrices.
    is_uneven: Cell<bool>,
    has_fault: Cell<bool>,
}

impl Pose {
    /// A skeleton at rest.
    pub fn new(skeleton: &Arc<Skeleton>) -> Self {
        let mut pose = Self {
            skeleton: skeleton.clone(),
            source: None,
            space: Model::IDENTITY,
            statuses: Vec::new(),
            locals: Vec::new(),
            models: Vec::new(),
            is_cached: Vec::new(),
            changed: Vec::new(),
            is_uneven: Cell::new(false),
            has_fault: Cell::new(false),
        };
        pose.reset();
        pose
    }

    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// Puts every bone back at rest, in the skeleton's own space.
    #[inline]
    pub fn reset(&mut self) {
        let count = self.skeleton.len();
        if self.locals.len() < count {
            self.statuses.resize(count, Cell::default());
            self.locals.resize(count, Cell::new(ScaledTransform::IDENTITY));
            self.models.resize(count, Cell::new(Model::IDENTITY));
            self.is_cached.resize(count, Cell::new(false));
            self.changed.reserve(count);
        }
        self.statuses[..count].fill(Cell::default());
        self.is_cached[..count].fill(Cell::new(false));
        self.changed.clear();
        self.source = None;
        self.space = Model::IDENTITY;
        self.is_uneven.set(false);
        self.has_fault.set(false);
    }

    #[inline]
    pub(super) fn reset_for(&mut self, skeleton: &Arc<Skeleton>) {
        if !Arc::ptr_eq(&self.skeleton, skeleton) {
            self.skeleton = skeleton.clone();
        }
        self.reset();
    }

    /// Has a pose that has just been reset start from `source` instead of from rest.
    #[inline]
    pub fn set_source(&mut self, source: Arc<dyn PoseSource>) {
        self.source = Some(source);
    }

    #[inline]
    pub(super) fn forget_source(&mut self) {
        self.source = None;
    }

    /// Chooses model space. `space` takes the skeleton's own there, and has a uniform scale.
    #[inline]
    pub fn set_space(&mut self, space: &ScaledTransform) {
        let position = space.position.into();
        self.space = Model { rotation: space.rotation, position, scale: space.scale.x };
        self.is_cached.fill(Cell::new(false));
    }

    /// Whether, since this was last asked, a bone that was needed had a scale of zero or was not
    /// finite, or a setter was given something that is not finite.
    #[inline]
    pub fn take_fault(&mut self) -> bool {
        self.has_fault.take()
    }

    /// A bone against its carrier.
    #[inline]
    pub fn local(&self, bone: usize) -> ScaledTransform {
        if !self.statuses[bone].get().is_loaded {
            self.load(bone);
        }
        self.locals[bone].get()
    }

    /// A bone in model space, without its scale.
    #[inline]
    pub fn transform(&self, bone: usize) -> Transform {
        let Model { rotation, position, .. } = self.model(bone);
        Transform { rotation, position }
    }

    /// The same with its scale.
    #[inline]
    pub fn affine(&self, bone: usize) -> Affine3A {
        let model = self.model(bone);
        if self.is_uneven.get() { self.exact_affine(Some(bone)) } else { affine_of(&model) }
    }

    /// Whether a bone that has been needed has an uneven scale. Rotating one below it then changes
    /// its length.
    pub fn has_uneven_scale(&self) -> bool {
        self.is_uneven.get()
    }

    /// How large a bone is against its rest pose.
    pub fn growth(&self, bone: usize) -> f32 {
        (self.model(bone).scale / self.space.scale).abs() / self.skeleton.scale(bone)
    }

    /// A bone's rest pose in model space.
    #[inline]
    pub fn rest(&self, bone: usize) -> Transform {
        let rest = self.skeleton.rest(bone);
        Transform {
            rotation: self.space.rotation * rest.rotation,
            position: self.space.position + self.space.rotation * rest.position * self.space.scale,
        }
    }

    /// What takes a bone's skin from rest to where it is, in model space.
    #[inline]
    pub fn movement(&self, bone: usize) -> Transform {
        let (now, rest) = (self.model(bone), self.rest(bone));
        let rotation = now.rotation * rest.rotation.conjugate();
        Transform { rotation, position: now.position - rotation * rest.position }
    }

    /// Takes a point from model space to that of a bone, or with `None` of the skeleton.
    #[inline]
    pub fn point_in(&self, bone: Option<usize>, point: Vec3) -> Vec3 {
        let model = self.model_of(bone);
        self.vector_in(bone, point - model.position)
    }

    /// The same for a direction or an offset.
    #[inline]
    pub fn vector_in(&self, bone: Option<usize>, vector: Vec3) -> Vec3 {
        let model = self.model_of(bone);
        if self.is_uneven.get() {
            self.exact_affine(bone).matrix3.inverse() * vector
        } else {
            model.rotation.conjugate() * vector / model.scale
        }
    }

    /// Rotates a bone about its own origin, in model space. Those below it go along.
    #[inline]
    pub fn rotate(&mut self, bone: usize, by: Quat) {
        self.set_rotation(bone, by * self.model(bone).rotation);
    }

    /// Moves a bone in model space. Those below it go along.
    #[inline]
    pub fn translate(&mut self, bone: usize, by: Vec3) {
        let mut local = self.local(bone);
        local.position += Vec3A::from(self.vector_in(self.skeleton.carrier(bone), by));
        self.set_local(bone, local);
    }

    /// Applies a rigid movement in model space to a bone and those below it.
    #[inline]
    pub fn move_bone(&mut self, bone: usize, by: &Transform) {
        self.blend_transform(bone, &(*by * self.transform(bone)), 1.0);
    }

    /// Gives a bone a rotation in model space.
    #[inline]
    pub fn set_rotation(&mut self, bone: usize, rotation: Quat) {
        let carrier = self.model_of(self.skeleton.carrier(bone));
        self.set_local_rotation(bone, renormalize(carrier.rotation.conjugate() * rotation));
    }

    /// Gives a bone a rotation from its rest pose, in model space.
    #[inline]
    pub fn set_rotation_from_rest(&mut self, bone: usize, rotation: Quat) {
        self.set_rotation(bone, rotation * self.space.rotation * self.skeleton.rest(bone).rotation);
    }

    /// Gives a bone a rotation against its carrier. The source is not asked for anything.
    #[inline]
    pub fn set_local_rotation(&mut self, bone: usize, rotation: Quat) {
        if !rotation.is_finite() {
            return self.has_fault.set(true);
        }
        self.locals[bone].get_mut().rotation = rotation;
        self.note_change(bone).is_rotated = true;
    }

    #[inline]
    pub fn set_local(&mut self, bone: usize, local: ScaledTransform) {
        if !(local.rotation.is_finite() && (local.position + local.scale).is_finite()) {
            return self.has_fault.set(true);
        }
        *self.is_uneven.get_mut() |= !local.has_uniform_scale();
        self.locals[bone].set(local);
        *self.note_change(bone) = Status { is_loaded: true, is_rotated: true, is_placed: true };
    }

    /// Takes a bone's local rotation `weight` of the way to `rotation`.
    #[inline]
    pub fn blend_local_rotation(&mut self, bone: usize, rotation: Quat, weight: f32) {
        if weight >= 1.0 {
            self.set_local_rotation(bone, rotation);
        } else {
            let blended = self.local(bone).rotation.slerp(rotation.normalize(), weight);
            self.set_local_rotation(bone, blended);
        }
    }

    /// Takes a bone's local rotation and position `weight` of the way to those of `local`, and gives
    /// it that one's scale.
    #[inline]
    pub fn blend_local(&mut self, bone: usize, mut local: ScaledTransform, weight: f32) {
        if weight < 1.0 {
            let now = self.local(bone);
            local.rotation = now.rotation.slerp(local.rotation.normalize(), weight);
            local.position = now.position.lerp(local.position, weight);
        }
        self.set_local(bone, local);
    }

    /// Takes a bone `weight` of the way to a transform in model space. Its scale is kept.
    #[inline]
    pub fn blend_transform(&mut self, bone: usize, transform: &Transform, weight: f32) {
        let carrier = self.skeleton.carrier(bone);
        let local = ScaledTransform {
            rotation: renormalize(self.model_of(carrier).rotation.conjugate() * transform.rotation),
            position: self.point_in(carrier, transform.position).into(),
            scale: self.local(bone).scale,
        };
        self.blend_local(bone, local, weight);
    }

    /// Takes the bones in `mask` `weight` of the way to another pose of the same skeleton. Their
    /// scales are kept.
    pub fn blend(&mut self, other: &Pose, mask: &Mask, weight: f32) {
        for &bone in mask.bones() {
            let local = ScaledTransform { scale: self.local(bone).scale, ..other.local(bone) };
            self.blend_local(bone, local, weight);
        }
    }

    /// A copy that no longer depends on the source.
    pub fn detached(&self) -> Self {
        let mut copy = Self::new(&self.skeleton);
        copy.copy_bones(self);
        copy
    }

    pub(super) fn copy_bones(&mut self, other: &Self) {
        for bone in 0..self.skeleton.len() {
            self.set_local(bone, other.local(bone));
        }
    }

    /// Whether any bone has been set.
    #[inline]
    pub fn has_changes(&self) -> bool {
        !self.changed.is_empty()
    }

    /// Calls `write` for each bone that is no longer as the source has it. The source is not read
    /// once `write` has been called, unless for a bone that has yet to be written.
    #[inline]
    pub fn changes(&self, mut write: impl FnMut(usize, BoneChange)) {
        if !self.has_changes() {
            return;
        }
        // The source moves a loose bone with its parent, so it must be told where the bone is to be.
        let loose = self.skeleton.loose().iter().copied();
        let loose = loose.filter(|&bone| self.has_moved(Some(bone)) || self.has_parent_moved(bone));
        for bone in loose.clone() {
            self.model(bone);
            self.model_of(self.skeleton.parent(bone));
        }
        for bone in loose {
            if let Some(local) = self.in_parent(bone) {
                write(bone, BoneChange::Whole(local));
            }
        }
        for &bone in self.changed.iter().filter(|&&bone| !self.skeleton.is_loose(bone)) {
            let (status, local) = (self.statuses[bone].get(), self.locals[bone].get());
            let scale =
                if status.is_loaded { local.scale } else { self.skeleton.local(bone).scale };
            let change = if status.is_placed {
                BoneChange::Whole(local)
            } else if scale.x < 0.0 {
                BoneChange::RotationAndScale(local.rotation, scale.into())
            } else {
                BoneChange::Rotation(local.rotation)
            };
            write(bone, change);
        }
    }

    fn has_moved(&self, bone: Option<usize>) -> bool {
        let mut line = bone.into_iter().flat_map(|bone| self.skeleton.ancestry(bone));
        line.any(|bone| self.statuses[bone].get().is_rotated)
    }

    fn has_parent_moved(&self, bone: usize) -> bool {
        self.has_moved(self.skeleton.parent(bone))
    }

    fn in_parent(&self, bone: usize) -> Option<ScaledTransform> {
        let parent =
            self.skeleton.parent(bone).map_or(affine_of(&self.space), |it| self.affine(it));
        ScaledTransform::from_affine(&(invert(&parent)? * self.affine(bone)))
    }

    /// Drops the cached transforms of a bone and those below it.
    #[inline]
    fn note_change(&mut self, bone: usize) -> &mut Status {
        let span = self.skeleton.span(bone);
        // Nothing below is cached unless the bone is.
        if self.is_cached[span.start].get() {
            self.is_cached[span].fill(Cell::new(false));
        }
        let status = self.statuses[bone].get_mut();
        if !status.is_rotated {
            self.changed.push(bone);
        }
        status
    }

    fn load(&self, bone: usize) {
        let mut local = match &self.source {
            Some(source) => self.read(&**source, bone),
            None => self.skeleton.local(bone),
        };
        let status = self.statuses[bone].get();
        if status.is_rotated {
            local.rotation = self.locals[bone].get().rotation;
        }
        self.is_uneven.set(self.is_uneven.get() || !local.has_uniform_scale());
        self.locals[bone].set(local);
        self.statuses[bone].set(Status { is_loaded: true, ..status });
    }

    /// A bone that cannot be used is a fault, and counts as being at rest.
    #[inline]
    fn read(&self, source: &dyn PoseSource, bone: usize) -> ScaledTransform {
        let affine = match self.skeleton.carrier(bone).filter(|_| self.skeleton.is_loose(bone)) {
            Some(carrier) => source.model(carrier).inverse() * source.model(bone),
            None => source.local(bone),
        };
        ScaledTransform::from_affine(&affine).unwrap_or_else(|| {
            self.has_fault.set(true);
            let rest = self.skeleton.local(bone);
            // A game hides a bone by a scale of zero, and it must stay hidden.
            let scale = if affine.is_finite() { Vec3A::ZERO } else { rest.scale };
            ScaledTransform { scale, ..rest }
        })
    }

    #[inline]
    fn model_of(&self, bone: Option<usize>) -> Model {
        bone.map_or(self.space, |bone| self.model(bone))
    }

    #[inline]
    fn model(&self, bone: usize) -> Model {
        if self.is_cached[self.skeleton.span(bone).start].get() {
            self.models[bone].get()
        } else {
            self.compute_model(bone)
        }
    }

    fn compute_model(&self, bone: usize) -> Model {
        let carrier = self.model_of(self.skeleton.carrier(bone));
        let local = self.local(bone);
        let position = if self.is_uneven.get() {
            self.exact_affine(Some(bone)).translation
        } else {
            Vec3A::from(carrier.position) + carrier.rotation * (local.position * carrier.scale)
        };
        let model = Model {
            rotation: carrier.rotation * local.rotation,
            position: position.into(),
            scale: carrier.scale * local.scale.x,
        };
        self.models[bone].set(model);
        self.is_cached[self.skeleton.span(bone).start].set(true);
        model
    }

    /// The product of the whole matrices of a bone and those above it.
    #[cold]
    fn exact_affine(&self, bone: Option<usize>) -> Affine3A {
        let line = bone.into_iter().flat_map(|bone| self.skeleton.ancestry(bone));
        let own = line.fold(Affine3A::IDENTITY, |below, bone| self.local(bone).affine() * below);
        affine_of(&self.space) * own
    }
}

#[inline]
fn affine_of(model: &Model) -> Affine3A {
    Affine3A::from_scale_rotation_translation(
        Vec3::splat(model.scale),
        model.rotation,
        model.position,
    )
}
