//! The one reading of a model.

use super::articulation::Articulation;
use super::limbs::{BodyBones, BodyType, LEGLESS_LENGTH, Leg, LimbId, UprightBones};
use super::skeleton::Skeleton;
use crate::base::transform::Transform;
use glam::{Quat, Vec3};
use std::sync::Arc;

/// What a model is made of: which bones are its legs, its spine, its neck and so on.
///
/// Every solver is set up from this, so all agree about the model. [`Rig::readings`] finds one from
/// a skeleton and a skin, and [`Rig::overridden`] corrects it. Points are at rest, in the space of
/// the skeleton.
#[derive(Clone, Debug)]
pub struct Rig {
    /// With the carriers of its loose bones.
    pub skeleton: Arc<Skeleton>,
    /// On the ground of the rest pose, with +Y up and −Z forward.
    pub stance: Transform,
    /// Turns −Z to the direction that it looks and aims in, and +Y to its up. It is known even where
    /// no legs were found.
    pub facing: Quat,
    pub build: BodyType,
    /// From front to back, and left before right. A [`LimbId`] is an index into these.
    pub legs: Vec<Leg>,
    /// Limbs that were not taken for legs, each set up as if it were one.
    pub other_limbs: Vec<Leg>,
    pub body: BodyBones,
    /// The first bone of each fin or flipper.
    pub fins: Vec<usize>,
    /// The bone that carries the body and all legs, if there is one.
    pub body_bone: Option<usize>,
    /// The mean length of the legs.
    pub leg_length: f32,
    /// How far over its rest height a body on patterned legs is held, to have room for a stride.
    pub lift: f32,
    /// Whether the legs stand under the body, even if they walk by patterns.
    pub has_legs_under_body: bool,
    /// Whether it is too heavy for its legs to gallop.
    pub is_ponderous: bool,
    /// Whether its tail is hair that was modelled sticking out, and should hang.
    pub has_limp_tail: bool,
    /// Its rigid links, once [`Rig::with_links`] has fitted them: those that are posed, and the
    /// fewer that physics simulates.
    pub posed_links: Option<Articulation>,
    pub physics_links: Option<Articulation>,
}

/// What a user has said about a model. It takes the place of what the analyser found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// Needed with `legs`.
    pub stance: Option<Transform>,
    /// The legs that it walks on. With none, the analyser's stand.
    pub legs: Vec<Leg>,
    pub body: Option<BodyBones>,
    /// Whether that body lies along its own track.
    pub is_long: bool,
    /// Each loose bone, with the bone that carries it.
    pub carriers: Vec<(usize, usize)>,
}

impl Overrides {
    /// Adds those of another source. Of two stances or two bodies, the first is kept.
    pub fn add(&mut self, other: &Self) {
        self.stance = self.stance.or(other.stance);
        let new_legs = other.legs.iter().filter(|leg| !self.legs.contains(leg));
        self.legs.extend(new_legs.cloned().collect::<Vec<_>>());
        if self.body.is_none() {
            self.body.clone_from(&other.body);
            self.is_long = other.is_long;
        }
        self.carriers.extend(&other.carriers);
    }

    /// Whether a skeleton with this many bones has all that they name.
    pub fn fits(&self, bone_count: usize) -> bool {
        let mut bones: Vec<usize> =
            self.carriers.iter().flat_map(|&(bone, carrier)| [bone, carrier]).collect();
        for leg in &self.legs {
            bones.extend([leg.top(), leg.root_bone, leg.tip_bone].into_iter().chain(leg.foot_bone));
            bones.extend(
                leg.upright
                    .iter()
                    .flat_map(|leg| leg.segments.iter().chain(&leg.foot).chain(&leg.toe)),
            );
        }
        if let Some(body) = &self.body {
            bones.extend(
                [&body.spine, &body.neck, &body.tail, &body.hands, &body.wings]
                    .into_iter()
                    .flatten(),
            );
        }
        bones.into_iter().all(|bone| bone < bone_count)
    }
}

impl Rig {
    /// A skeleton in which no legs and no body have been found.
    pub fn bare(skeleton: Arc<Skeleton>, facing: Quat) -> Self {
        Self {
            skeleton,
            stance: Transform { rotation: facing, position: Vec3::ZERO },
            facing,
            build: BodyType::Sprawling,
            legs: Vec::new(),
            other_limbs: Vec::new(),
            body: BodyBones::default(),
            fins: Vec::new(),
            body_bone: None,
            leg_length: 0.0,
            lift: 0.0,
            has_legs_under_body: false,
            is_ponderous: false,
            has_limp_tail: false,
            posed_links: None,
            physics_links: None,
        }
    }

    /// The same, corrected. Its links must be fitted again.
    pub fn overridden(&self, overrides: &Overrides) -> Self {
        let mut rig = Self { posed_links: None, physics_links: None, ..self.clone() };
        // Loose bones that were found go with the legs that were found.
        let is_walker = !overrides.legs.is_empty() || overrides.body.is_some();
        let found = self.skeleton.loose_bones().filter(|_| !is_walker);
        let carriers: Vec<_> = found.chain(overrides.carriers.iter().copied()).collect();
        rig.skeleton = Arc::new(self.skeleton.with_only(&carriers));
        if let Some(stance) = overrides.stance {
            rig.stance = stance;
            rig.facing = stance.rotation;
        }
        if !overrides.legs.is_empty() || overrides.is_long {
            rig.set_legs(overrides.legs.clone());
        }
        if let Some(body) = &overrides.body {
            rig.body = body.clone();
        }
        if overrides.is_long {
            rig.build = BodyType::Long;
        }
        rig
    }

    fn set_legs(&mut self, legs: Vec<Leg>) {
        let is_upright = !legs.is_empty() && legs.iter().all(|leg| leg.upright.is_some());
        self.build = if is_upright { BodyType::Upright } else { BodyType::Sprawling };
        let lengths = legs.iter().map(|leg| self.length_of(leg));
        self.leg_length = lengths.sum::<f32>() / legs.len().max(1) as f32;
        let is_on_leg = |bone: usize| legs.iter().any(|leg| self.skeleton.carries(leg.top(), bone));
        self.body.hands.retain(|&hand| !is_on_leg(hand));
        self.body.wings.retain(|&wing| !is_on_leg(wing));
        self.other_limbs.append(&mut self.legs);
        self.other_limbs.retain(|limb| !is_on_leg(limb.root_bone));
        self.legs = legs;
    }

    /// From the hip through each joint to the tip. A foot that lies flat adds only its height.
    fn length_of(&self, leg: &Leg) -> f32 {
        let at = |bone: usize| self.skeleton.at(bone);
        let mut bones = self.skeleton.chain(leg.root_bone, leg.tip_bone).unwrap_or_default();
        let tip = leg.tip.unwrap_or(at(leg.tip_bone));
        let mut ankle = leg.has_sole.then(|| at(leg.tip_bone));
        if let Some(upright) = &leg.upright {
            bones.clone_from(&upright.segments);
            ankle = upright.foot.map(at);
        }
        let joints: Vec<Vec3> = bones.into_iter().map(at).chain([ankle.unwrap_or(tip)]).collect();
        let height = ankle.map_or(0.0, |ankle| (ankle - tip).dot(self.stance.up()).max(0.0));
        joints.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() + height
    }

    pub fn leg(&self, id: LimbId) -> &Leg {
        &self.legs[id.0]
    }

    /// The leg that starts at this bone.
    pub fn leg_at(&self, root_bone: usize) -> Option<LimbId> {
        self.legs.iter().position(|leg| leg.root_bone == root_bone).map(LimbId)
    }

    /// Those of its legs that are upright.
    pub fn upright_legs(&self) -> impl Iterator<Item = &UprightBones> + Clone {
        self.legs.iter().filter_map(|leg| leg.upright.as_ref())
    }

    /// The loose bones that a leg carries, or with `None`, that the body does. Each has its carrier.
    pub fn loose_on(&self, leg: Option<LimbId>) -> Vec<(usize, usize)> {
        let owner = |bone: usize| {
            self.legs.iter().position(|leg| self.skeleton.carries(leg.top(), bone)).map(LimbId)
        };
        // It is the body that carries a whole leg.
        let is_top = |bone: usize| self.legs.iter().any(|leg| leg.top() == bone);
        let loose = self.skeleton.loose_bones();
        loose.filter(|&(bone, _)| owner(bone).filter(|_| !is_top(bone)) == leg).collect()
    }

    /// The height of the hips if it is upright, and otherwise L.
    pub fn size(&self) -> f32 {
        let at = |bone: usize| self.skeleton.at(bone);
        if self.legs.is_empty() {
            let spans = self.body.spine.windows(2).map(|pair| at(pair[0]).distance(at(pair[1])));
            return LEGLESS_LENGTH * spans.sum::<f32>();
        }
        let hips = self.upright_legs().map(|leg| self.stance.local_point(at(leg.segments[0])).y);
        hips.reduce(f32::max).unwrap_or(self.leg_length)
    }

    /// Its links for physics or for posing, if it has a body to fit them to.
    pub fn links(&self, is_for_physics: bool) -> Option<&Articulation> {
        if is_for_physics { self.physics_links.as_ref() } else { self.posed_links.as_ref() }
    }
}
