//! What the last two ticks have left for the modifiers to draw.

use crate::bridge::ticking::Moment;
use glam::Vec3;
use skitter_motion::Pose;
use skitter_motion::creature::{Build, Creature};
use skitter_motion::gait::Foot;
use skitter_motion::ik::Sole;
use skitter_motion::pose::BoneChange;
use skitter_motion::solve::leg::FootRoll;

#[derive(Default)]
pub struct Frame {
    /// The trunk's movement, in the creature's space.
    pub posture: Pose,
    /// In world space. The second is filled for flat feet only, and the third for a natural gait.
    feet: Vec<Vec3>,
    normals: Vec<Vec3>,
    rolls: Vec<FootRoll>,
    /// The body's bones, in the creature's space.
    pub bones: Vec<BoneChange>,
}

impl Frame {
    fn copy_from(&mut self, other: &Self) {
        self.posture = other.posture;
        self.feet.clone_from(&other.feet);
        self.normals.clone_from(&other.normals);
        self.rolls.clone_from(&other.rolls);
        self.bones.clone_from(&other.bones);
    }
}

/// One foot in a drawn frame, in world space.
#[derive(Clone, Copy)]
pub struct DrawnFoot {
    pub position: Vec3,
    pub normal: Option<Vec3>,
    pub roll: Option<FootRoll>,
}

#[derive(Default)]
#[repr(C)]
pub struct Shown {
    /// Whether there is anything to draw.
    pub is_live: bool,
    /// Nobody can see the creature, so its legs need not be solved.
    pub is_asleep: bool,
    /// Whether the next tick is not to be blended with this one.
    pub is_cut: bool,
    pub has_soles: bool,
    /// The physics frame of `current`, if it is to be interpolated. Only then is `previous` kept.
    pub frame: Option<u64>,
    pub current: Frame,
    previous: Option<Box<Frame>>,
}

impl Shown {
    pub fn withdraw(&mut self, is_asleep: bool) {
        (self.is_live, self.is_asleep) = (false, is_asleep);
    }

    /// Follows a change to the list of feet. `origins` gives each new one's old index, if it had one.
    pub fn rearrange(&mut self, origins: &[Option<usize>]) {
        let is_same = origins.len() == self.current.feet.len()
            && (0..).zip(origins).all(|(index, origin)| *origin == Some(index));
        self.is_live &= is_same;
    }

    /// Call before a tick. Advanced twice in one, it still comes from where the tick before left it.
    #[inline]
    pub fn begin(&mut self, frame: Option<u64>) {
        if frame.is_some() && frame != self.frame {
            self.previous.get_or_insert_default().copy_from(&self.current);
        }
        self.frame = frame;
    }

    /// Call after it.
    #[inline]
    pub fn publish(&mut self, creature: &Creature, feet: &[Foot], build: &Build, delta: f32) {
        let now = &mut self.current;
        let is_fresh =
            !self.is_live || std::mem::take(&mut self.is_cut) || now.feet.len() != feet.len();
        now.posture = creature.posture(build, 1.0);
        now.feet.clear();
        now.feet.extend(feet.iter().map(Foot::position));
        now.rolls.clear();
        if build.physique.is_some() {
            now.rolls.extend((0..feet.len()).map_while(|leg| creature.roll(leg)));
        }
        now.normals.resize(if self.has_soles { feet.len() } else { 0 }, Vec3::ZERO);
        for (normal, foot) in now.normals.iter_mut().zip(feet) {
            let wanted = foot.normal().unwrap_or_else(|| creature.root().up());
            *normal = if is_fresh { wanted } else { Sole::normal_after(*normal, wanted, delta) };
        }
        if is_fresh && let Some(previous) = &mut self.previous {
            previous.copy_from(now);
        }
        (self.is_live, self.is_asleep) = (true, false);
    }

    /// The frame to blend from, and how far back toward it the drawn one lies.
    #[inline]
    pub fn blend(&self, moment: Option<Moment>) -> Option<(&Frame, f32)> {
        let back = 1.0 - Moment::fraction(moment, self.frame);
        self.previous.as_deref().filter(|_| back > 0.0).map(|previous| (previous, back))
    }

    #[inline]
    pub fn posture(&self, moment: Option<Moment>) -> Option<Pose> {
        let now = self.is_live.then_some(self.current.posture)?;
        Some(self.blend(moment).map_or(now, |(before, back)| now.lerp(&before.posture, back)))
    }

    #[inline]
    pub fn foot(&self, index: usize, moment: Option<Moment>) -> Option<DrawnFoot> {
        let of = |frame: &Frame| {
            let (normal, roll) =
                (frame.normals.get(index).copied(), frame.rolls.get(index).copied());
            Some(DrawnFoot { position: *frame.feet.get(index)?, normal, roll })
        };
        let now = of(&self.current).filter(|_| self.is_live)?;
        let Some((before, back)) =
            self.blend(moment).and_then(|(before, back)| Some((of(before)?, back)))
        else {
            return Some(now);
        };
        Some(DrawnFoot {
            position: now.position + (before.position - now.position) * back,
            normal: now.normal.map(|now| now.lerp(before.normal.unwrap_or(now), back)),
            roll: now.roll.map(|now| now.lerp(&before.roll.unwrap_or(now), back)),
        })
    }
}
