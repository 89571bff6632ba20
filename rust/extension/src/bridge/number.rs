//! A number property, declared in one place with its default and the values that it accepts.

use super::report::Reporter;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::Var;
use std::ops::RangeInclusive;

/// It keeps whatever the user gives it. Read it with [`number!`].
#[derive(Clone, Copy, Debug)]
pub struct Number {
    /// What the user set, which may be out of range or not finite.
    pub given: f32,
    /// Also stands in for a value that is not finite.
    default: f32,
    min: f32,
    max: f32,
}

impl Number {
    /// The inspector's slider may offer less than is `accepted`.
    pub fn new(default: f32, accepted: RangeInclusive<f32>) -> Self {
        let (min, max) = accepted.into_inner();
        Self { given: default, default, min, max }
    }

    /// The nearest value that is accepted.
    pub fn usable(&self) -> f32 {
        if self.given.is_finite() { self.given.clamp(self.min, self.max) } else { self.default }
    }

    /// The value to use. It reports once if that is not the one given.
    #[inline]
    pub fn checked(&self, name: &str, reporter: &mut Reporter) -> f32 {
        reporter.number(name, self.given, self.min..=self.max, self.default)
    }
}

impl GodotConvert for Number {
    type Via = f32;

    fn godot_shape() -> GodotShape {
        f32::godot_shape()
    }
}

impl Var for Number {
    type PubType = f32;

    fn var_get(field: &Self) -> f32 {
        field.given
    }

    fn var_set(field: &mut Self, value: f32) {
        field.given = value;
    }

    fn var_pub_get(field: &Self) -> f32 {
        field.given
    }

    fn var_pub_set(field: &mut Self, value: f32) {
        field.given = value;
    }
}

impl Export for Number {}

/// The value to use for a [`Number`] field of a node that has a `reporter`.
macro_rules! number {
    ($node:ident.$field:ident) => {
        $node.$field.checked(stringify!($field), &mut $node.reporter)
    };
}
pub(crate) use number;
