//! A gait, as a resource.

use super::state::Shared;
use crate::bridge::choice::{choice, chosen};
use godot::classes::{IResource, Resource};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use skitter_motion::locomote::gait::{Footfall, Pattern};
use std::ops::RangeInclusive;

/// What `duty_factor` may be, other than 0.
const DUTY_FACTORS: RangeInclusive<f32> = 0.2..=0.97;

#[derive(GodotConvert, Export, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[godot(via = i64)]
pub enum Preset {
    Custom,
    Walk,
    #[default]
    Trot,
    Gallop,
    Tripod,
    Ripple,
    Wave,
    Tetrapod,
}
choice!(Preset);

/// The order and timing in which feet step, for [member LegGaitController.patterns].
///
/// A preset is made to fit whatever legs the creature has. The resource holds no state, so any number of creatures can share one.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct GaitPattern {
    /// The order in which feet lift. See the [code]PRESET_*[/code] constants.
    #[export]
    #[var(set)]
    preset: Preset,
    /// With [constant PRESET_CUSTOM], when each leg lifts, as a share of the cycle, in the order of the controller's [StepTargetRay] children.
    #[export]
    #[var(set)]
    phases: PackedFloat32Array,
    /// The share of the cycle that a foot is down, from 0.2 to 0.97. At 0 the preset's own is used.
    #[export(range = (0.0, 0.97, 0.01))]
    #[var(set)]
    duty_factor: f32,
    /// The speed at which this pattern is used unblended, in leg lengths per second.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "L/s"))]
    #[var(set)]
    #[init(val = 1.0)]
    speed: f32,

    /// Counts changes, so that controllers can watch for them without a borrow.
    pub(super) revision: Shared<u32>,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for GaitPattern {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "phases" && self.preset != Preset::Custom {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}

#[godot_api]
impl GaitPattern {
    /// Feet lift as [member phases] says.
    #[constant]
    const PRESET_CUSTOM: i64 = Preset::Custom as i64;
    /// Each side steps from rear to front, a quarter of a cycle apart.
    #[constant]
    const PRESET_WALK: i64 = Preset::Walk as i64;
    /// Diagonal partners step together.
    #[constant]
    const PRESET_TROT: i64 = Preset::Trot as i64;
    /// The rear legs step, then the front ones. There are moments with no foot down.
    #[constant]
    const PRESET_GALLOP: i64 = Preset::Gallop as i64;
    /// Every other leg round the body steps together, with more overlap than in a trot.
    #[constant]
    const PRESET_TRIPOD: i64 = Preset::Tripod as i64;
    /// A wave runs up each side, with the two sides in opposition.
    #[constant]
    const PRESET_RIPPLE: i64 = Preset::Ripple as i64;
    /// One leg steps at a time, up the left side and then up the right.
    #[constant]
    const PRESET_WAVE: i64 = Preset::Wave as i64;
    /// Four feet stay down: three pairs on six legs, and two rolling fours on eight.
    #[constant]
    const PRESET_TETRAPOD: i64 = Preset::Tetrapod as i64;

    /// Sets [member preset].
    #[func]
    fn set_preset(&mut self, preset: i64) {
        let Some(preset): Option<Preset> = chosen(&self.base(), "preset", preset) else { return };
        self.preset = preset;
        self.changed();
        self.base_mut().notify_property_list_changed();
    }

    /// Sets [member phases].
    #[func]
    fn set_phases(&mut self, phases: PackedFloat32Array) {
        self.phases = phases;
        self.changed();
    }

    /// Sets [member duty_factor].
    #[func]
    fn set_duty_factor(&mut self, duty_factor: f32) {
        self.duty_factor = duty_factor;
        self.changed();
    }

    /// Sets [member speed].
    #[func]
    fn set_speed(&mut self, speed: f32) {
        self.speed = speed;
        self.changed();
    }
}

impl GaitPattern {
    /// The same as the core has it.
    pub(super) fn pattern(&self) -> Pattern {
        let footfall = match self.preset {
            Preset::Custom => Footfall::Phases(self.phases.to_vec()),
            Preset::Walk => Footfall::Walk,
            Preset::Trot => Footfall::Trot,
            Preset::Gallop => Footfall::Gallop,
            Preset::Tripod => Footfall::Tripod,
            Preset::Ripple => Footfall::Ripple,
            Preset::Wave => Footfall::Wave,
            Preset::Tetrapod => Footfall::Tetrapod,
        };
        let mut pattern = Pattern::new(footfall, self.speed);
        pattern.duty_factor = (self.duty_factor != 0.0).then_some(self.duty_factor);
        pattern
    }

    /// What is wrong with this pattern for a creature with this many legs.
    pub(super) fn problem(&self, legs: usize) -> Option<String> {
        let phases = self.phases.as_slice();
        if self.preset == Preset::Custom
            && (phases.len() < legs || phases.iter().any(|phase| !phase.is_finite()))
        {
            Some(format!(
                "lacks a finite phase for some of the {legs} legs, so those trot. Give it one for each leg."
            ))
        } else if self.duty_factor != 0.0 && !DUTY_FACTORS.contains(&self.duty_factor) {
            Some("has a `duty_factor` out of range. Set it between 0.2 and 0.97, or to 0.".into())
        } else if !(0.0..f32::INFINITY).contains(&self.speed) {
            Some("has a `speed` that is negative or not finite. Set it to 0 or more.".into())
        } else {
            None
        }
    }

    fn changed(&mut self) {
        *self.revision.lock() += 1;
        self.base_mut().emit_changed();
    }
}
