//! A skeleton at rest. It never changes once it is made.

use super::names::Words;
use crate::Transform;
use crate::base::scaled::{ScaledTransform, Space, invert};
use glam::{Affine3A, Mat3A, Quat, Vec3};
use std::ops::Range;

/// The names of parts of a limb that are one rigid segment, however many bones they have.
const SINGLE_SEGMENT_NAMES: &[&str] =
    &["forearm", "lowerarm", "upperarm", "upper", "thigh", "shin"];

/// One bone at rest.
#[derive(Clone, Debug)]
pub struct Bone {
    /// As it is in the skeleton.
    pub name: String,
    /// Its parent's index. Following parents must not lead in a circle.
    pub parent: Option<usize>,
    /// In the skeleton's space, without its scale.
    pub rest: Transform,
    /// Its scale at rest, in its own axes. That is a matrix, since a bone above may shear it.
    pub stretch: Mat3A,
}

impl Bone {
    /// A bone with no scale.
    pub fn new(name: impl Into<String>, parent: Option<usize>, rest: Transform) -> Self {
        Self { name: name.into(), parent, rest, stretch: Mat3A::IDENTITY }
    }

    /// A bone with any rest pose. One that has a scale of zero counts as not rotated.
    pub fn scaled(name: impl Into<String>, parent: Option<usize>, rest: &Affine3A) -> Self {
        let rotation = ScaledTransform::from_affine(rest).map_or(Quat::IDENTITY, |it| it.rotation);
        Self {
            name: name.into(),
            parent,
            rest: Transform { rotation, position: rest.translation.into() },
            stretch: Mat3A::from_quat(rotation.conjugate()) * rest.matrix3,
        }
    }

    /// At rest, with its scale.
    pub fn affine(&self) -> Affine3A {
        let matrix3 = Mat3A::from_quat(self.rest.rotation) * self.stretch;
        Affine3A { matrix3, translation: self.rest.position.into() }
    }
}

/// The bones of an arm below its collar bone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ArmBones {
    pub upper_arm: usize,
    pub forearm: usize,
    pub hand: Option<usize>,
    /// Where the forearm ends, at rest.
    pub wrist: Vec3,
}

/// Bones, and which carries which.
///
/// A bone's carrier is its parent, unless it is *loose*: a hoof that hangs from the root, as IK rigs
/// export it, is carried by the shin. Everything here but [`Self::parent`] goes by carriers.
#[derive(Clone, Debug, Default)]
pub struct Skeleton {
    bones: Vec<Bone>,
    words: Vec<Words>,
    carriers: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
    /// Depth first, and the range of that which each bone and those below it take up.
    order: Vec<usize>,
    spans: Vec<Range<usize>>,
    /// Each bone against its carrier.
    locals: Vec<ScaledTransform>,
    /// The loose bones, depth first.
    loose: Vec<usize>,
}

impl Skeleton {
    /// Fails with a bone that does not lead up to a root.
    pub fn new(bones: Vec<Bone>) -> Result<Self, usize> {
        let words = bones.iter().map(|bone| Words::of(&bone.name)).collect();
        let carriers = bones.iter().map(|bone| bone.parent).collect();
        Self { bones, words, carriers, ..Self::default() }.sorted()
    }

    /// The same with each loose bone given its carrier. Fails with one that would carry itself.
    pub fn with_carriers(mut self, loose: &[(usize, usize)]) -> Result<Self, usize> {
        for &(bone, carrier) in loose {
            self.carriers[bone] = Some(carrier);
        }
        self.sorted()
    }

    /// The same with only these bones loose. One that would carry itself stays on its parent.
    pub fn with_only(&self, loose: &[(usize, usize)]) -> Self {
        let mut skeleton = self.clone();
        skeleton.carriers = self.bones.iter().map(|bone| bone.parent).collect();
        for &(bone, carrier) in loose {
            if skeleton.ancestry(carrier).all(|above| above != bone) {
                skeleton.carriers[bone] = Some(carrier);
            }
        }
        skeleton.sorted().expect("no circle has been closed")
    }

    /// The same in another space.
    pub fn transformed(&self, space: &Space) -> Self {
        let mut skeleton = self.clone();
        for bone in &mut skeleton.bones {
            let name = std::mem::take(&mut bone.name);
            *bone = Bone::scaled(name, bone.parent, &(space.affine * bone.affine()));
        }
        skeleton.measured()
    }

    fn sorted(mut self) -> Result<Self, usize> {
        self.children = vec![Vec::new(); self.len()];
        self.spans = vec![0..0; self.len()];
        self.order.clear();
        // Each bone is visited twice: before those below it, and once they are done.
        let mut open = Vec::new();
        for (bone, carrier) in self.carriers.iter().enumerate() {
            match *carrier {
                Some(carrier) => self.children.get_mut(carrier).ok_or(bone)?.push(bone),
                None => open.insert(0, (bone, false)),
            }
        }
        while let Some((bone, is_done)) = open.pop() {
            if is_done {
                self.spans[bone].end = self.order.len();
            } else {
                self.spans[bone].start = self.order.len();
                self.order.push(bone);
                open.push((bone, true));
                open.extend(self.children[bone].iter().rev().map(|&child| (child, false)));
            }
        }
        match self.spans.iter().position(Range::is_empty) {
            Some(unreached) => Err(unreached),
            None => Ok(self.measured()),
        }
    }

    fn measured(mut self) -> Self {
        let local = |bone: usize| {
            let local = self.local_affine(bone);
            let unrotated =
                ScaledTransform { position: local.translation, ..ScaledTransform::IDENTITY };
            ScaledTransform::from_affine(&local).unwrap_or(unrotated)
        };
        self.locals = (0..self.len()).map(local).collect();
        self.loose = self.order.iter().copied().filter(|&bone| self.is_loose(bone)).collect();
        self
    }

    pub fn len(&self) -> usize {
        self.bones.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bones.is_empty()
    }

    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    pub fn name(&self, bone: usize) -> &str {
        &self.bones[bone].name
    }

    pub fn words(&self, bone: usize) -> &Words {
        &self.words[bone]
    }

    #[inline]
    pub fn rest(&self, bone: usize) -> Transform {
        self.bones[bone].rest
    }

    /// A bone at rest with its scale, or with `None` the skeleton itself.
    pub fn affine(&self, bone: Option<usize>) -> Affine3A {
        bone.map_or(Affine3A::IDENTITY, |bone| self.bones[bone].affine())
    }

    /// A bone at rest against its carrier.
    #[inline]
    pub fn local(&self, bone: usize) -> ScaledTransform {
        self.locals[bone]
    }

    /// The same with any shear.
    pub fn local_affine(&self, bone: usize) -> Affine3A {
        invert(&self.affine(self.carrier(bone))).unwrap_or_default() * self.affine(Some(bone))
    }

    /// The length of a bone's own X axis at rest.
    pub fn scale(&self, bone: usize) -> f32 {
        self.bones[bone].stretch.x_axis.length()
    }

    /// The range of [`Self::order`] that a bone and those below it take up.
    #[inline]
    pub(crate) fn span(&self, bone: usize) -> Range<usize> {
        self.spans[bone].clone()
    }

    /// The loose bones, depth first.
    #[inline]
    pub fn loose(&self) -> &[usize] {
        &self.loose
    }

    /// Where a bone starts, at rest.
    pub fn at(&self, bone: usize) -> Vec3 {
        self.bones[bone].rest.position
    }

    /// The bone that the engine moves it with.
    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.bones[bone].parent
    }

    #[inline]
    pub fn carrier(&self, bone: usize) -> Option<usize> {
        self.carriers[bone]
    }

    #[inline]
    pub fn is_loose(&self, bone: usize) -> bool {
        self.carrier(bone) != self.parent(bone)
    }

    /// Each loose bone, with its carrier.
    pub fn loose_bones(&self) -> impl Iterator<Item = (usize, usize)> {
        self.loose.iter().filter_map(|&bone| Some((bone, self.carrier(bone)?)))
    }

    pub fn children(&self, bone: usize) -> &[usize] {
        &self.children[bone]
    }

    /// All bones, depth first.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    /// A bone and all below it, depth first.
    pub fn subtree(&self, bone: usize) -> &[usize] {
        &self.order[self.spans[bone].clone()]
    }

    /// A bone and those above it, nearest first.
    pub fn ancestry(&self, bone: usize) -> impl Iterator<Item = usize> + Clone {
        std::iter::successors(Some(bone), |&bone| self.carrier(bone))
    }

    /// Whether `bone` is `top` or lies below it.
    pub fn carries(&self, top: usize, bone: usize) -> bool {
        self.spans[top].contains(&self.spans[bone].start)
    }

    /// The lowest bone that is, or is above, each of these.
    pub fn common_carrier(&self, bones: &[usize]) -> Option<usize> {
        self.ancestry(*bones.first()?)
            .find(|&top| bones.iter().all(|&bone| self.carries(top, bone)))
    }

    /// From `top` down to `bone`, if it carries that.
    pub fn chain(&self, top: usize, bone: usize) -> Option<Vec<usize>> {
        let mut chain: Vec<_> =
            self.ancestry(bone).take_while(|&it| self.carries(top, it)).collect();
        chain.reverse();
        (!chain.is_empty()).then_some(chain)
    }

    /// The nearest bone above this one that is a joint, and not a twist or helper bone.
    pub fn joint_above(&self, bone: usize) -> Option<usize> {
        let is_joint = |&above: &usize| {
            let is_wrist = self.words[above].has("wrist") && self.words[bone].has("hand");
            self.at(above).distance(self.at(bone)) > 1e-6 && !self.is_helper(above) && !is_wrist
        };
        self.ancestry(bone).skip(1).find(is_joint)
    }

    /// The arm that ends in `last`, on a trunk with this spine. `last` is its hand, or its forearm if
    /// only one joint lies between it and the trunk.
    pub fn arm_bones(&self, last: usize, spine: &[usize]) -> Option<ArmBones> {
        let is_off_trunk = |&bone: &usize| spine.iter().all(|&it| !self.carries(bone, it));
        let above = self.joint_above(last).filter(is_off_trunk)?;
        if let Some(upper_arm) = self.joint_above(above).filter(is_off_trunk) {
            let wrist = self.at(last);
            return Some(ArmBones { upper_arm, forearm: above, hand: Some(last), wrist });
        }
        // The forearm is taken to be as long as the upper arm, along the same axis of its own.
        let guessed = self.rest(last).point(self.rest(above).local_point(self.at(last)));
        let marked = self.children(last).iter().map(|&child| self.at(child));
        let wrist = marked.chain([guessed]).find(|&wrist| wrist != self.at(last))?;
        Some(ArmBones { upper_arm: above, forearm: last, hand: None, wrist })
    }

    fn is_helper(&self, bone: usize) -> bool {
        // Rigify splits a segment in two, and names the second half `….001`. An exporter may add
        // numbers of its own, but an arm has only one upper arm and one forearm.
        let is_half = self.parent(bone).is_some_and(|parent| {
            let words = &self.words[bone];
            matches!(self.name(bone).strip_prefix(self.name(parent)), Some(".001" | "_001"))
                || *words == self.words[parent] && words.has_stem(SINGLE_SEGMENT_NAMES)
        });
        is_half || ["twist", "roll", "helper"].iter().any(|word| self.words[bone].has(word))
    }
}
