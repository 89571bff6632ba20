//! A skeleton at rest. It never changes once it is made.

use super::names::Words;
use crate::Pose;
use glam::Vec3;
use std::ops::Range;

/// One bone at rest.
#[derive(Clone, Debug)]
pub struct Bone {
    /// As it is in the skeleton.
    pub name: String,
    /// Its parent's index. Following parents must not lead in a circle.
    pub parent: Option<usize>,
    /// In the skeleton's space.
    pub rest: Pose,
}

/// Bones, and which carries which.
///
/// A bone's carrier is its parent, unless it is *loose*: a hoof that hangs from the root, as IK rigs
/// export it, is carried by the shin. Everything here but [`Self::parent`] goes by carriers.
#[derive(Clone, Debug)]
pub struct Skeleton {
    bones: Vec<Bone>,
    words: Vec<Words>,
    carriers: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
    /// Depth first, and the range of that which each bone and those below it take up.
    order: Vec<usize>,
    spans: Vec<Range<usize>>,
}

impl Skeleton {
    /// Fails with a bone that does not lead up to a root.
    pub fn new(bones: Vec<Bone>) -> Result<Self, usize> {
        let words = bones.iter().map(|bone| Words::of(&bone.name)).collect();
        let carriers = bones.iter().map(|bone| bone.parent).collect();
        Self { bones, words, carriers, children: Vec::new(), order: Vec::new(), spans: Vec::new() }
            .sorted()
    }

    /// The same with each loose bone given its carrier. Fails with one that would carry itself.
    pub fn with_carriers(mut self, loose: &[(usize, usize)]) -> Result<Self, usize> {
        loose.iter().for_each(|&(bone, carrier)| self.carriers[bone] = Some(carrier));
        self.sorted()
    }

    /// The same in another space.
    pub fn moved(mut self, by: &Pose) -> Self {
        self.bones.iter_mut().for_each(|bone| bone.rest = *by * bone.rest);
        self
    }

    /// The same with only these bones loose. Fails with one that would then carry itself.
    pub fn with_only(mut self, loose: &[(usize, usize)]) -> Result<Self, usize> {
        self.carriers = self.bones.iter().map(|bone| bone.parent).collect();
        self.with_carriers(loose)
    }

    fn sorted(mut self) -> Result<Self, usize> {
        let (count, mut open) = (self.len(), Vec::new());
        (self.children, self.spans, self.order) =
            (vec![Vec::new(); count], vec![0..0; count], Vec::new());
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
        self.spans.iter().position(Range::is_empty).map_or(Ok(self), Err)
    }

    pub fn len(&self) -> usize {
        self.bones.len()
    }

    pub fn is_empty(&self) -> bool {
        self.bones.is_empty()
    }

    pub fn name(&self, bone: usize) -> &str {
        &self.bones[bone].name
    }

    pub fn words(&self, bone: usize) -> &Words {
        &self.words[bone]
    }

    pub fn rest(&self, bone: usize) -> Pose {
        self.bones[bone].rest
    }

    /// Where a bone starts, at rest.
    pub fn at(&self, bone: usize) -> Vec3 {
        self.bones[bone].rest.position
    }

    /// The bone that the engine moves it with.
    pub fn parent(&self, bone: usize) -> Option<usize> {
        self.bones[bone].parent
    }

    pub fn carrier(&self, bone: usize) -> Option<usize> {
        self.carriers[bone]
    }

    pub fn is_loose(&self, bone: usize) -> bool {
        self.carrier(bone) != self.parent(bone)
    }

    /// Each loose bone, with its carrier.
    pub fn loose_bones(&self) -> impl Iterator<Item = (usize, usize)> {
        let loose = self.order.iter().filter(|&&bone| self.is_loose(bone));
        loose.filter_map(|&bone| Some((bone, self.carrier(bone)?)))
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

    fn is_helper(&self, bone: usize) -> bool {
        // Rigify splits a segment in two, and names the second half `….001`.
        let is_half = self.parent(bone).is_some_and(|parent| {
            matches!(self.name(bone).strip_prefix(self.name(parent)), Some(".001" | "_001"))
        });
        is_half || ["twist", "roll", "helper"].iter().any(|word| self.words[bone].has(word))
    }
}
