//! The facts that a domain declares.

use crate::definition::Fact;
use std::collections::HashMap;

/// A fact of one domain, found once by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FactId(pub(crate) u16);

/// A domain's facts, in the order written and by name.
#[derive(Debug, Default)]
pub(crate) struct Facts {
    pub list: Vec<Fact>,
    indices: HashMap<String, u16>,
}

impl Facts {
    /// A fact's index in `list`.
    pub fn find(&self, name: &str) -> Option<u16> {
        self.indices.get(name).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.list.iter().map(|fact| fact.name.as_str())
    }

    /// Adds a fact, whose name must be new.
    pub fn push(&mut self, fact: Fact) {
        self.indices.insert(fact.name.clone(), self.list.len() as u16);
        self.list.push(fact);
    }
}
