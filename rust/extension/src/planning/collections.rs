//! Property types that take an array or a dictionary whether or not it is typed.
//!
//! gdext's own types panic on the other sort, and which sort a literal is depends on the calling
//! script.

use super::variants::text_of;
use godot::builtin::{AnyArray, AnyDictionary};
use godot::meta::conv::ByValue;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::SimpleVar;

type TypedFacts = Dictionary<GString, Variant>;

/// Declares a property type that holds `$any` and is shown to the engine as `$shown`. `$adopt` makes
/// one from what a script assigns.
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

collection!(FactTable, AnyDictionary, TypedFacts, upcast_any_dictionary, typed_facts);
collection!(Arguments, AnyArray, VarArray, upcast_any_array, Arguments);

/// Makes a table a typed one. If a key is not text it is kept as it is, for the domain to report.
fn typed_facts(given: AnyDictionary) -> FactTable {
    let given = match given.try_cast_dictionary::<GString, Variant>() {
        Ok(facts) => return facts.into(),
        Err(given) => given,
    };
    let mut facts = TypedFacts::new();
    for (key, value) in given.iter_shared() {
        let Some(name) = text_of(&key) else { return FactTable(given) };
        facts.set(&GString::from(&name), &value);
    }
    facts.into()
}
