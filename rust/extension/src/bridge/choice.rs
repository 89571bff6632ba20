//! Enum properties that refuse a number out of range with a message, where gdext would panic.

use crate::bridge::report;
use godot::prelude::*;
use std::cell::Cell;

/// Use it instead of deriving `Var`. The property then needs a setter that takes an `i64`.
macro_rules! choice {
    ($name:ty) => {
        impl godot::register::property::Var for $name {
            type PubType = i64;

            fn var_get(field: &Self) -> i64 {
                *field as i64
            }

            fn var_set(field: &mut Self, value: i64) {
                *field = Self::try_from_godot(value).unwrap_or(*field);
            }

            fn var_pub_get(field: &Self) -> i64 {
                *field as i64
            }

            fn var_pub_set(field: &mut Self, value: i64) {
                Self::var_set(field, value);
            }
        }
    };
}
pub(crate) use choice;

/// A value that a property has refused.
#[derive(Clone, Copy, PartialEq)]
struct Refusal {
    owner: InstanceId,
    property: &'static str,
    value: i64,
}

thread_local! {
    /// An animation may set the same wrong value in every frame.
    static LAST_REFUSED: Cell<Option<Refusal>> = const { Cell::new(None) };
}

/// The variant with that number, or `None` after saying that there is none.
pub fn chosen<T, Owner>(owner: &Gd<Owner>, property: &'static str, value: i64) -> Option<T>
where
    T: FromGodot<Via = i64>,
    Owner: Inherits<Object>,
{
    let found = T::try_from_godot(value).ok();
    let refusal = Some(Refusal { owner: owner.instance_id(), property, value });
    if found.is_none() && LAST_REFUSED.get() != refusal {
        LAST_REFUSED.set(refusal);
        let constants = property.to_uppercase();
        let message = format!(
            "`{property}` was given {value}, and is unchanged. Use one of the {constants}_* constants."
        );
        report::log_for(&owner.clone().upcast(), &message);
    }
    found
}
