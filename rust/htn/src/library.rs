//! The domains that one agent plans with: its own, and those in its slots.

use crate::compiled_task::CompiledTask;
use crate::definition::Fact;
use crate::domain::Domain;
use crate::error::{Error, shortened, suggest};
use crate::limits::MAX_SLOTS;
use crate::plan::TaskAddress;
use crate::rule::FactMap;
use std::sync::Arc;

/// A domain in a slot.
#[derive(Debug)]
pub(crate) struct Mount {
    pub slot: String,
    pub domain: Arc<Domain>,
    /// The agent's fact for each of this domain's.
    fact_map: Vec<u16>,
}

/// An agent's domains, each with a mount number. Its own is mount 0.
#[derive(Debug)]
pub(crate) struct Library {
    pub own: Arc<Domain>,
    /// Mount 1 is the first. An emptied slot leaves a gap, so that plans keep their addresses.
    mounts: Vec<Option<Mount>>,
}

impl Library {
    pub fn new(own: Arc<Domain>) -> Self {
        Self { own, mounts: Vec::new() }
    }

    /// Each filled slot, with its mount number.
    pub fn mounts(&self) -> impl Iterator<Item = (u8, &Mount)> {
        (1..).zip(&self.mounts).filter_map(|(number, mount)| Some((number, mount.as_ref()?)))
    }

    /// The mount number of a slot, if it is filled.
    pub fn find_slot(&self, slot: &str) -> Option<u8> {
        self.mounts().find(|(_, mount)| mount.slot == slot).map(|(number, _)| number)
    }

    /// The domain with this mount number, and where its facts are among the agent's.
    pub fn domain(&self, mount: u8) -> Option<(&Arc<Domain>, FactMap<'_>)> {
        let Some(index) = mount.checked_sub(1) else { return Some((&self.own, FactMap::IDENTITY)) };
        let mount = self.mounts.get(usize::from(index))?.as_ref()?;
        Some((&mount.domain, FactMap::new(&mount.fact_map)))
    }

    /// The task at an address that may be wrong.
    pub fn get(&self, at: TaskAddress) -> Option<(&CompiledTask, FactMap<'_>)> {
        let (domain, fact_map) = self.domain(at.mount)?;
        Some((domain.tasks.get(usize::from(at.task))?, fact_map))
    }

    /// The task at an address from a plan or a search.
    pub fn task(&self, at: TaskAddress) -> (&CompiledTask, FactMap<'_>) {
        self.get(at).expect("a plan is dropped with any domain that it uses")
    }

    /// Fails unless there is a slot of this name in any domain.
    pub fn check_slot(&self, slot: &str) -> Result<(), Error> {
        let slots = || self.own.slots().chain(self.mounts().flat_map(|(_, it)| it.domain.slots()));
        if self.find_slot(slot).is_some() || slots().any(|known| known == slot) {
            return Ok(());
        }
        let fix = suggest(slot, slots(), "Add a task for it to the domain.");
        Err(Error::new(format!("there is no slot `{}`. {fix}", shortened(slot))))
    }

    /// Puts a domain in a slot, and returns the mount's number. Nothing changes on failure.
    pub fn fill(&mut self, slot: &str, domain: Arc<Domain>) -> Result<u8, Error> {
        let fact_map = self.map_facts(slot, &domain)?;
        let index = self.find_slot(slot).map(|number| usize::from(number) - 1);
        let index = index.or_else(|| self.mounts.iter().position(Option::is_none));
        let index = index.unwrap_or(self.mounts.len());
        if index == MAX_SLOTS {
            return Err(Error::new(format!("{MAX_SLOTS} slots are full already. Empty one.")));
        } else if index == self.mounts.len() {
            self.mounts.push(None);
        }
        self.mounts[index] = Some(Mount { slot: slot.to_owned(), domain, fact_map });
        Ok(index as u8 + 1)
    }

    /// Empties a slot, and returns the number of the mount that was there.
    pub fn empty(&mut self, slot: &str) -> Option<u8> {
        let number = self.find_slot(slot)?;
        self.mounts[usize::from(number) - 1] = None;
        Some(number)
    }

    /// The index of the agent's fact for each of a domain's.
    fn map_facts(&self, slot: &str, domain: &Domain) -> Result<Vec<u16>, Error> {
        let own = &self.own.facts;
        let mut indices = Vec::with_capacity(domain.facts.list.len());
        for fact in &domain.facts.list {
            match own.find(&fact.name) {
                Some(index) if are_compatible(&own.list[usize::from(index)], fact) => {
                    indices.push(index)
                }
                _ => {
                    return Err(Error::new(format!(
                        "the domain for slot `{slot}` has `{}` as {}, and the agent's domain does not. Declare it in both, with the same type and choices.",
                        fact.name,
                        fact.initial.type_name()
                    )));
                }
            }
        }
        Ok(indices)
    }
}

/// Whether two facts have the same type and the same choices, in any order.
fn are_compatible(a: &Fact, b: &Fact) -> bool {
    a.initial.has_type_of(&b.initial)
        && b.choices.iter().all(|choice| a.choices.contains(choice))
        && a.choices.iter().all(|choice| b.choices.contains(choice))
}
