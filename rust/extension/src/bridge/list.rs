//! An array property that takes a plain array as well as a typed one, as the engine's do.
//!
//! gdext's own refuses a plain one, and which sort a literal is depends on the calling script.

use godot::builtin::AnyArray;
use godot::meta::Element;
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;
use std::marker::PhantomData;

/// Typed, unless it was given an entry that is no `T`. Then it is kept as given, to be reported.
#[derive(Clone, Debug)]
pub struct List<T>(pub AnyArray, PhantomData<T>);

impl<T: Element> List<T> {
    /// `None` for each entry that is no `T`.
    pub fn entries(&self) -> impl Iterator<Item = Option<T>> {
        self.0.iter_shared().map(|entry| entry.try_to_relaxed().ok())
    }
}

impl<T: Element> From<Array<T>> for List<T> {
    fn from(typed: Array<T>) -> Self {
        Self(typed.upcast_any_array(), PhantomData)
    }
}

impl<T: Element> Default for List<T> {
    fn default() -> Self {
        Array::new().into()
    }
}

impl<T: Element> GodotConvert for List<T> {
    type Via = AnyArray;

    fn godot_shape() -> GodotShape {
        Array::<T>::godot_shape()
    }
}

impl<T: Element> ToGodot for List<T> {
    type Pass = ByValue;

    fn to_godot(&self) -> AnyArray {
        self.0.clone()
    }
}

impl<T: Element> FromGodot for List<T> {
    fn try_from_godot(given: AnyArray) -> Result<Self, ConvertError> {
        let plain = match given.try_cast_array::<T>() {
            Ok(typed) => return Ok(typed.into()),
            Err(plain) => Self(plain, PhantomData),
        };
        let typed: Option<Array<T>> = plain.entries().collect();
        Ok(typed.map_or(plain, Self::from))
    }
}

impl<T: Element + Clone> SimpleVar for List<T> {}
impl<T: Element + Clone> Export for List<T> {}
