//! One effector: its settings, as `effectors/N/…` properties, and what it remembers.

use crate::bridge::entries::{self, Field};
use crate::bridge::report::Reporter;
use crate::bridge::skeleton::find_bone;
use crate::character::NodeTracker;
use glam::Vec3;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use skitter_motion::Transform;
use skitter_motion::rig::{Articulation, LimbId};
use skitter_motion::solve::TargetBlend;
use skitter_motion::solve::whole::{Effector, EffectorFade, ReachEvent};

/// What the name of every effector's property starts with.
pub(super) const PREFIX: &str = "effectors/";
/// The longest `fade_time` that is used, in seconds.
const MAX_FADE_TIME: f32 = 60.0;

/// The name, the type and the help of each of an effector's properties, in the inspector's order.
pub const EFFECTOR_FIELDS: [(&str, &str, &str); 7] = [
    (
        "bone",
        "String",
        "The bone whose origin goes to the target. Every effector has the properties that this one has.",
    ),
    (
        "target",
        "NodePath",
        "The [Node3D] to reach. While this is empty, the effector is faded out.",
    ),
    (
        "enabled",
        "bool",
        "Turning this on or off fades the effector in or out, and ends a [method reach].",
    ),
    (
        "position_weight",
        "float",
        "How far the bone goes from its place in the pose to the target's.",
    ),
    (
        "rotation_weight",
        "float",
        "How far it takes the target's rotation. Only a hand, a foot and what is not on a limb can.",
    ),
    (
        "pull",
        "float",
        "The share of what the limb falls short by that the body makes up. For a bone that is not on a limb, it scales both weights.",
    ),
    ("fade_time", "float", "The time that it takes to fade in or out, or to go to a new target."),
];

/// An effector's properties, as the user has given them. [`EFFECTOR_FIELDS`] describes each.
#[derive(Clone)]
pub(super) struct EffectorSettings {
    pub bone: GString,
    pub target: NodePath,
    pub enabled: bool,
    position_weight: f32,
    rotation_weight: f32,
    pull: f32,
    fade_time: f32,
}

/// An effector's numbers, each brought into its range.
pub(super) struct EffectorNumbers {
    pub position_weight: f32,
    pub rotation_weight: f32,
    pub pull: f32,
    /// In seconds.
    pub fade_time: f32,
}

impl Default for EffectorSettings {
    fn default() -> Self {
        Self {
            bone: GString::new(),
            target: NodePath::default(),
            enabled: true,
            position_weight: 1.0,
            rotation_weight: 0.0,
            pull: 1.0,
            fade_time: 0.3,
        }
    }
}

impl EffectorSettings {
    /// Whether it has neither a bone nor a target.
    pub fn is_blank(&self) -> bool {
        self.bone.is_empty() && self.target.is_empty()
    }

    /// The setting with this name.
    pub fn field(&mut self, name: &str) -> Option<&mut dyn Field> {
        Some(match name {
            "bone" => &mut self.bone,
            "target" => &mut self.target,
            "enabled" => &mut self.enabled,
            "position_weight" => &mut self.position_weight,
            "rotation_weight" => &mut self.rotation_weight,
            "pull" => &mut self.pull,
            "fade_time" => &mut self.fade_time,
            _ => return None,
        })
    }

    /// Lists the properties of the effector at `index`. `bones` are the names to suggest, with commas.
    pub fn describe(&self, index: usize, bones: &str, list: &mut Vec<PropertyInfo>) {
        for (name, type_name, _) in EFFECTOR_FIELDS {
            let (hint, text) = match (type_name, name) {
                ("String", _) => (PropertyHint::ENUM_SUGGESTION, bones),
                ("NodePath", _) => (PropertyHint::NODE_PATH_VALID_TYPES, "Node3D"),
                (_, "fade_time") => (PropertyHint::RANGE, "0,2,0.01,or_greater,suffix:s"),
                ("float", _) => (PropertyHint::RANGE, "0,1,0.001"),
                _ => (PropertyHint::NONE, ""),
            };
            let value = self.clone().read(name).unwrap_or_default();
            let default = Self::default().read(name).unwrap_or_default();
            let hint = PropertyHintInfo { hint, hint_string: text.into() };
            let property = format!("{PREFIX}{index}/{name}");
            list.push(entries::describe(&property, (&value, &default), hint, true));
        }
    }

    /// The value of the setting with this name.
    pub fn read(mut self, name: &str) -> Option<Variant> {
        Some(self.field(name)?.read())
    }

    /// The numbers to use for the effector at `index`. Any that is out of range is reported.
    pub fn numbers(&self, index: usize, reporter: &mut Reporter) -> EffectorNumbers {
        let mut checked = |name: &str, value: f32, max: f32| {
            // The property's name is built only for a bad value, since that allocates.
            if (0.0..=max).contains(&value) {
                return value;
            }
            reporter.number(&format!("{PREFIX}{index}/{name}"), value, 0.0..=max, 0.0)
        };
        EffectorNumbers {
            position_weight: checked("position_weight", self.position_weight, 1.0),
            rotation_weight: checked("rotation_weight", self.rotation_weight, 1.0),
            pull: checked("pull", self.pull, 1.0),
            fade_time: checked("fade_time", self.fade_time, MAX_FADE_TIME),
        }
    }
}

/// Where an effector is in the body.
#[derive(Clone, Copy)]
pub(super) struct EffectorBone {
    pub bone: usize,
    /// The limb that it is on, as an index among the body's chains.
    pub chain: Option<usize>,
}

impl EffectorBone {
    /// Whether the two are different bones of one limb, which the solver cannot serve together.
    fn conflicts_with(&self, other: &Self) -> bool {
        self.chain.is_some() && self.chain == other.chain && self.bone != other.bone
    }
}

/// One entry of a modifier's list of effectors.
#[derive(Default)]
pub(super) struct EffectorSlot {
    pub settings: EffectorSettings,
    /// Whether this only holds the place of a removed effector, so that later ones keep their index.
    pub is_vacant: bool,
    /// The target, if that was given as a node.
    pub target_node: Option<InstanceId>,
    /// Whether the path to that node has yet to be found.
    pub needs_path: bool,
    /// `None` until its bone has been found.
    pub found: Option<EffectorBone>,
    pub target_tracker: NodeTracker,
    pub target_blend: TargetBlend,
    pub fade: EffectorFade,
    /// The target as it was last seen, in the skeleton's space.
    pub goal: Option<Transform>,
    /// Where its bone was left, in the skeleton's space. `None` if it was not solved in this frame.
    pub posed: Option<Vec3>,
    /// Whether its bone is asked to go all the way to the target.
    pub is_at_full_weight: bool,
    /// Whether it is at full weight, and still falls short.
    pub is_missing: bool,
    /// The leg that it has taken from a gait.
    pub borrowed_leg: Option<LimbId>,
}

impl EffectorSlot {
    /// Whether a frame would do nothing with it.
    pub fn is_idle(&self) -> bool {
        !self.settings.enabled && !self.fade.is_busy() && !self.needs_path
    }

    /// Moves its goal and its fade on by `delta` seconds. `target` is in the skeleton's space.
    pub fn advance(
        &mut self,
        target: Option<Transform>,
        fade_time: f32,
        delta: f32,
    ) -> Option<ReachEvent> {
        if self.fade.weight() == 0.0 {
            self.target_blend = TargetBlend::default();
            self.goal = None;
        }
        // Without a target it keeps the last goal, and fades out from there.
        if target.is_some()
            && let Some((goal, _)) = self.target_blend.follow(target, fade_time, delta)
        {
            self.goal = Some(goal);
        }
        self.fade.advance(self.settings.enabled && target.is_some(), fade_time, delta)
    }

    /// What it asks of the solver. `None` if it has no bone, no goal or no weight.
    pub fn to_solve(&self, numbers: &EffectorNumbers) -> Option<Effector> {
        let weight = self.fade.weight();
        let effector = Effector {
            bone: self.found?.bone,
            target: self.goal?,
            position_weight: weight * numbers.position_weight,
            rotation_weight: weight * numbers.rotation_weight,
            pull: numbers.pull,
        };
        let has_weight = weight * (numbers.position_weight + numbers.rotation_weight) > 0.0;
        has_weight.then_some(effector)
    }

    /// Which of the rig's legs its bone is on.
    pub fn leg(&self, body: &Articulation) -> Option<LimbId> {
        body.chains[self.found?.chain?].leg
    }
}

/// Each effector's bone, or what is wrong with it.
pub(super) fn find_bones(
    effectors: &[EffectorSlot],
    skeleton: &Skeleton3D,
    body: &Articulation,
) -> Vec<Result<EffectorBone, String>> {
    let mut found = Vec::new();
    for (index, effector) in effectors.iter().enumerate() {
        let bone = find_effector_bone(index, &effector.settings.bone, &found, skeleton, body);
        found.push(bone);
    }
    found
}

/// The bone called `name`, for the effector at `index`. It must not conflict with an `earlier` one.
fn find_effector_bone(
    index: usize,
    name: &GString,
    earlier: &[Result<EffectorBone, String>],
    skeleton: &Skeleton3D,
    body: &Articulation,
) -> Result<EffectorBone, String> {
    let property = format!("{PREFIX}{index}/bone");
    let bone = find_bone(skeleton, &property, name)? as usize;
    let Some(link) = body.owner(bone) else {
        return Err(format!(
            "`{property}` is \"{name}\", which is outside the body. Choose a bone that moves its skin."
        ));
    };
    let found = EffectorBone { bone, chain: body.links[link].chain };
    if earlier.iter().flatten().any(|other| found.conflicts_with(other)) {
        return Err(format!(
            "`{property}` is \"{name}\", and an earlier effector has another bone of that limb. Choose the same bone, or remove one."
        ));
    }
    Ok(found)
}
