//! Conditions and effects: their text is split into tokens, parsed, and later evaluated.

mod evaluate;
mod parse;
mod token;

pub(crate) use evaluate::{Condition, Effect, FactMap, Overwritten};
pub(crate) use token::is_word;
