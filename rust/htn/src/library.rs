//! The domains that one agent plans with: its own, and those in its slots.

use crate::domain::{CompiledTask, Domain};
use crate::error::{Error, shortened, suggest};
use crate::limits::MAX_SLOTS;
use crate::plan::Address;
use crate::rule::Links;
use std::sync::Arc;

#[derive(Debug)]
pub(crate) struct Mount {
    pub slot: String,
    pub domain: Arc<Domain>,
    /// The agent's fact for each of this domain's.
    links: Vec<u16>,
}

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

    pub fn mounts(&self) -> impl Iterator<Item = (u8, &Mount)> {
        (1..).zip(&self.mounts).filter_map(|(number, mount)| Some((number, mount.as_ref()?)))
    }

    pub fn find_slot(&self, slot: &str) -> Option<u8> {
        self.mounts().find(|(_, mount)| mount.slot == slot).map(|(number, _)| number)
    }

    pub fn domain(&self, mount: u8) -> Option<(&Arc<Domain>, Links<'_>)> {
        let Some(place) = mount.checked_sub(1) else { return Some((&self.own, Links(None))) };
        let mount = self.mounts.get(usize::from(place))?.as_ref()?;
        Some((&mount.domain, Links(Some(&mount.links))))
    }

    pub fn get(&self, at: Address) -> Option<(&CompiledTask, Links<'_>)> {
        let (domain, links) = self.domain(at.mount)?;
        Some((domain.tasks.get(usize::from(at.task))?, links))
    }

    pub fn task(&self, at: Address) -> (&CompiledTask, Links<'_>) {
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

    /// Returns the mount's number. Nothing changes on failure.
    pub fn fill(&mut self, slot: &str, domain: Arc<Domain>) -> Result<u8, Error> {
        let links = self.link(slot, &domain)?;
        let place = self.find_slot(slot).map(|number| usize::from(number) - 1);
        let place = place.or_else(|| self.mounts.iter().position(Option::is_none));
        let place = place.unwrap_or(self.mounts.len());
        if place == MAX_SLOTS {
            return Err(Error::new(format!("{MAX_SLOTS} slots are full already. Empty one.")));
        } else if place == self.mounts.len() {
            self.mounts.push(None);
        }
        self.mounts[place] = Some(Mount { slot: slot.to_owned(), domain, links });
        Ok(place as u8 + 1)
    }

    /// Returns the number of the mount that was there.
    pub fn empty(&mut self, slot: &str) -> Option<u8> {
        self.find_slot(slot).inspect(|number| self.mounts[usize::from(*number) - 1] = None)
    }

    fn link(&self, slot: &str, domain: &Domain) -> Result<Vec<u16>, Error> {
        let link = |fact: &crate::Fact| {
            let is_alike = |place: &u16| {
                let own = &self.own.facts.list[usize::from(*place)];
                let covers = |a: &[Arc<str>], b: &[Arc<str>]| b.iter().all(|it| a.contains(it));
                own.initial.has_type_of(&fact.initial)
                    && covers(&own.choices, &fact.choices)
                    && covers(&fact.choices, &own.choices)
            };
            self.own.facts.find(&fact.name).filter(is_alike).ok_or_else(|| {
                Error::new(format!(
                    "the domain for slot `{slot}` has `{}` as {}, and the agent's domain does not. Declare it in both, with the same type and choices.",
                    fact.name,
                    fact.initial.type_name()
                ))
            })
        };
        domain.facts.list.iter().map(link).collect()
    }
}
