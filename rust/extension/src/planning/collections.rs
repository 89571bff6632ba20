//! Property types that take an array or a dictionary whether or not it is typed.
//!
//! gdext's own panic on the other sort, and which sort a literal is depends on the calling script.

use super::task::HTNTask;
use crate::bridge::list::List;
use godot::builtin::{AnyArray, AnyDictionary};
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;

pub type TaskList = List<Option<Gd<HTNTask>>>;
type Facts = Dictionary<GString, Variant>;

macro_rules! collection {
    ($name:ident, $any:ty, $shown:ty, $upcast:ident, $adopt:expr) => {
        #[derive(Clone, Debug)]
        pub struct $name(pub $any);

        impl From<$shown> for $name {
            fn from(value: $shown) -> Self {
                Self(value.$upcast())
            }
        }

        impl Default for $name {
            fn default() -> Self {
                <$shown>::new().into()
            }
        }

        impl GodotConvert for $name {
            type Via = $any;

            fn godot_shape() -> GodotShape {
                <$shown>::godot_shape()
            }
        }

        impl ToGodot for $name {
            type Pass = ByValue;

            fn to_godot(&self) -> $any {
                self.0.clone()
            }
        }

        impl FromGodot for $name {
            fn try_from_godot(given: $any) -> Result<Self, ConvertError> {
                Ok($adopt(given))
            }
        }

        impl SimpleVar for $name {}
        impl Export for $name {}
    };
}

collection!(FactTable, AnyDictionary, Facts, upcast_any_dictionary, typed_facts);
collection!(Arguments, AnyArray, VarArray, upcast_any_array, Arguments);

/// Anything but a task becomes an empty entry, which the domain then reports.
fn typed_facts(given: AnyDictionary) -> FactTable {
    let convert = |given: AnyDictionary| {
        let mut facts = Facts::new();
        for (key, value) in given.iter_shared() {
            let Some(name) = super::translate::text(&key) else { return FactTable(given) };
            facts.set(&GString::from(&name), &value);
        }
        facts.into()
    };
    given.try_cast_dictionary().map_or_else(convert, |facts: Facts| facts.into())
}
