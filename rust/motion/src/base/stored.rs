//! The stored forms of `base`, and what all stored types share.
//!
//! The types in the crate's `stored.rs` files are the binary formats of saves and maps. Postcard
//! writes no names, so a format is the order and the types of their fields, the order of their
//! variants and the lengths of their arrays. Changing any of those needs a new version in the
//! format's [`Envelope`](super::envelope::Envelope), and a reader for the old one.
//!
//! Live types are free to change. Loading builds each with every field named, so a new field does
//! not compile until it is either stored or left out on purpose. Conversions check nothing: the
//! reader of a format checks the live values that it has loaded.

use super::spring::Spring;
use arrayvec::ArrayVec;
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Converts each item of a list.
pub(crate) fn convert_list<A, B: From<A>>(list: Vec<A>) -> Vec<B> {
    list.into_iter().map(B::from).collect()
}

/// Converts each item of a bounded list. The capacities must match, so whatever is read fits.
pub(crate) fn convert_bounded<A, B: From<A>, const CAPACITY: usize>(
    list: ArrayVec<A, CAPACITY>,
) -> ArrayVec<B, CAPACITY> {
    list.into_iter().map(B::from).collect()
}

/// Converts both ways between two structs that have these fields, and no others.
macro_rules! convert_fields {
    ($live:ident, $stored:ident: $($field:ident),* $(; $nested:ident)?) => {
        convert_fields!(@one $live, $stored: $($field),* $(; $nested)?);
        convert_fields!(@one $stored, $live: $($field),* $(; $nested)?);
    };
    (@one $from:ident, $to:ident: $($field:ident),* $(; $nested:ident)?) => {
        impl From<$from> for $to {
            fn from($from { $($field,)* $($nested)? }: $from) -> Self {
                Self { $($field,)* $($nested: $nested.map(Into::into))? }
            }
        }
    };
}
pub(crate) use convert_fields;

/// A damped spring.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredSpring {
    /// Its offset from rest.
    value: Vec3,
    /// How fast that changes.
    velocity: Vec3,
}

impl From<Spring> for StoredSpring {
    fn from(Spring { value, velocity }: Spring) -> Self {
        Self { value, velocity }
    }
}

impl From<StoredSpring> for Spring {
    fn from(StoredSpring { value, velocity }: StoredSpring) -> Self {
        Self { value, velocity }
    }
}
