//! One effector: its settings, as `effectors/N/…` properties, and what it remembers.

use crate::bridge::entries::{self, Field};
use crate::bridge::report::Reporter;
use crate::bridge::skeleton::find_bone;
use crate::character::Marker;
use godot::classes::Skeleton3D;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};
use skitter_motion::Pose;
use skitter_motion::rig::Articulation;
use skitter_motion::solve::Switch;
use skitter_motion::solve::whole::Timing;

pub(super) const PREFIX: &str = "effectors/";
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

#[derive(Clone)]
pub(super) struct Settings {
    pub bone: GString,
    pub target: NodePath,
    pub enabled: bool,
    position_weight: f32,
    rotation_weight: f32,
    pull: f32,
    fade_time: f32,
}

impl Default for Settings {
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

impl Settings {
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

    pub fn describe(&self, index: usize, bones: &str, list: &mut Vec<PropertyInfo>) {
        for (name, kind, _) in EFFECTOR_FIELDS {
            let (hint, text) = match (kind, name) {
                ("String", _) => (PropertyHint::ENUM_SUGGESTION, bones),
                ("NodePath", _) => (PropertyHint::NODE_PATH_VALID_TYPES, "Node3D"),
                (_, "fade_time") => (PropertyHint::RANGE, "0,2,0.01,or_greater,suffix:s"),
                ("float", _) => (PropertyHint::RANGE, "0,1,0.001"),
                _ => (PropertyHint::NONE, ""),
            };
            let [value, default] = [self.clone(), Self::default()]
                .map(|mut settings| settings.field(name).map(|it| it.read()).unwrap_or_default());
            let hint = PropertyHintInfo { hint, hint_string: text.into() };
            list.push(entries::describe(
                &format!("{PREFIX}{index}/{name}"),
                (&value, &default),
                hint,
                true,
            ));
        }
    }

    /// The two weights, the pull and the fade's time, as they can be used.
    pub fn numbers(&self, index: usize, reporter: &mut Reporter) -> [f32; 4] {
        let given = [self.position_weight, self.rotation_weight, self.pull, self.fade_time];
        std::array::from_fn(|which| {
            let (name, most) = (EFFECTOR_FIELDS[3 + which].0, if which == 3 { 60.0 } else { 1.0 });
            if (0.0..=most).contains(&given[which]) {
                return given[which];
            }
            reporter.number(&format!("{PREFIX}{index}/{name}"), given[which], 0.0..=most, 0.0)
        })
    }
}

#[derive(Default)]
pub(super) struct Effector {
    pub settings: Settings,
    /// A target that was given as a node, before there was a path to it.
    pub awaited: Option<InstanceId>,
    /// Its bone, and the limb that that is on, once they are found.
    pub found: Option<(usize, Option<usize>)>,
    pub marker: Marker,
    pub switch: Switch,
    pub timing: Timing,
    /// The target as it was last seen, and where the bone was left, in the skeleton's space.
    pub goal: Option<Pose>,
    pub posed: Option<glam::Vec3>,
    /// Whether all of its position weight is in play, and whether it then misses.
    pub is_full: bool,
    pub is_missing: bool,
    /// The hip of a leg that it has taken from a gait.
    pub borrowed: Option<glam::Vec3>,
}

/// Each effector's bone and limb, or what is wrong with it.
pub(super) fn find_bones(
    effectors: &[Effector],
    skeleton: &Skeleton3D,
    body: &Articulation,
) -> Vec<Result<(usize, Option<usize>), String>> {
    let mut found: Vec<Result<(usize, Option<usize>), String>> = Vec::new();
    for (index, Effector { settings, .. }) in effectors.iter().enumerate() {
        let (property, name) = (format!("{PREFIX}{index}/bone"), &settings.bone);
        let own = find_bone(skeleton, &property, name).and_then(|bone| {
            let link = body.owner(bone as usize).ok_or_else(|| {
                format!("`{property}` is \"{name}\", which is outside the body. Choose a bone that moves its skin.")
            })?;
            let own = (bone as usize, body.links[link].chain);
            let shares = |other: &(usize, Option<usize>)| own.1.is_some() && other.1 == own.1 && other.0 != own.0;
            if found.iter().flatten().any(shares) {
                return Err(format!("`{property}` is \"{name}\", and an earlier effector has another bone of that limb. Choose the same bone, or remove one."));
            }
            Ok(own)
        });
        found.push(own);
    }
    found
}
