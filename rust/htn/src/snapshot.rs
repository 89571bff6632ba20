//! An agent's state as bytes: `SKHT`, a version byte, a [`Snapshot`] in postcard's encoding, and a
//! CRC-32 of all that, little-endian.

use crate::agent::Agent;
use crate::compiled_task::Role;
use crate::error::Error;
use crate::limits::{MAX_BYTES, MAX_DEPTH, MAX_PLAN};
use crate::plan::{Plan, TaskAddress};
use crate::random::Random;
use crate::value::Value;
use serde::{Deserialize, Serialize};

const MAGIC: &[u8; 4] = b"SKHT";
/// Changes, with a migration, whenever any serialized type does.
const VERSION: u8 = 1;
const DAMAGED: &str = "the snapshot is cut short or damaged";

#[derive(Serialize, Deserialize)]
enum SavedValue<'a> {
    Bool(bool),
    Int(i64),
    Float(f64),
    Name(&'a str),
}

#[derive(Serialize, Deserialize)]
struct SavedFact<'a> {
    name: &'a str,
    #[serde(borrow)]
    value: SavedValue<'a>,
}

/// A slot that was filled.
#[derive(Serialize, Deserialize)]
struct SavedSlot<'a> {
    /// The number by which the saved plan refers to it.
    mount: u8,
    name: &'a str,
    /// That of the domain in it.
    fingerprint: u32,
}

#[derive(Serialize, Deserialize)]
struct Snapshot<'a> {
    /// By name, so that they outlast changes to the domain.
    #[serde(borrow)]
    facts: Vec<SavedFact<'a>>,
    fingerprint: u32,
    #[serde(borrow)]
    slots: Vec<SavedSlot<'a>>,
    plan: Plan,
    random: u64,
    is_stale: bool,
    task_time: Option<f64>,
}

impl Agent {
    /// Its facts, its plan and the state of its random choices. Domains are not included.
    pub fn save(&self) -> Vec<u8> {
        let values = self.facts.iter().map(|value| match value {
            Value::Bool(value) => SavedValue::Bool(*value),
            Value::Int(value) => SavedValue::Int(*value),
            Value::Float(value) => SavedValue::Float(*value),
            Value::Name(value) => SavedValue::Name(value),
        });
        let facts = self.library.own.facts.names().zip(values);
        let slots = self.library.mounts().map(|(number, mount)| SavedSlot {
            mount: number,
            name: &mount.slot,
            fingerprint: mount.domain.fingerprint,
        });
        let snapshot = Snapshot {
            facts: facts.map(|(name, value)| SavedFact { name, value }).collect(),
            fingerprint: self.library.own.fingerprint,
            slots: slots.collect(),
            plan: self.plan.clone(),
            random: self.random.0,
            is_stale: self.is_stale,
            task_time: self.task_time,
        };
        let header = [MAGIC.as_slice(), &[VERSION]].concat();
        let mut bytes =
            postcard::to_extend(&snapshot, header).expect("a Vec takes any amount of plain data");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// Stops the plan and takes on what [`Self::save`] wrote. Nothing changes on failure.
    ///
    /// The next tick tells of the saved plan and task as starting. If the domain, or one that the
    /// plan needs in a slot, is not as it was, only the facts that still fit are restored.
    pub fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.read(bytes).map_err(|cause| {
            Error::new(format!(
                "{cause}, so nothing was restored. Pass what an agent with this domain saved, unchanged."
            ))
        })
    }

    fn read(&mut self, bytes: &[u8]) -> Result<(), String> {
        let mut snapshot = decode(bytes)?;
        let facts = self.saved_facts(&snapshot)?;
        let is_same = snapshot.fingerprint == self.library.own.fingerprint;
        let has_plan = is_same && self.renumber_mounts(&mut snapshot).is_some();
        if has_plan && !self.is_plan_valid(&snapshot) {
            return Err(DAMAGED.into());
        }
        self.abort();
        self.facts = facts;
        self.random = Random(snapshot.random);
        self.setback = None;
        if has_plan {
            self.plan.copy_tasks_from(&snapshot.plan);
            self.plan.record.clone_from(&snapshot.plan.record);
            self.task_time = snapshot.task_time;
            let has_same_slots = snapshot.slots.len() == self.library.mounts().count()
                && snapshot.slots.iter().all(|slot| self.find_mount(slot).is_some());
            self.is_stale = snapshot.is_stale || !has_same_slots;
        }
        Ok(())
    }

    /// The domain's initial facts, with the saved values of those that still fit.
    fn saved_facts(&self, snapshot: &Snapshot) -> Result<Vec<Value>, &'static str> {
        let declared = &self.library.own.facts;
        let mut facts: Vec<_> = declared.list.iter().map(|fact| fact.initial.clone()).collect();
        let mut is_related = snapshot.facts.is_empty();
        for SavedFact { name, value } in &snapshot.facts {
            let Some(index) = declared.find(name).map(usize::from) else { continue };
            let value = match *value {
                SavedValue::Bool(value) => value.into(),
                SavedValue::Int(value) => value.into(),
                SavedValue::Float(value) => value.into(),
                SavedValue::Name(value) => value.into(),
            };
            if let Ok(value) = declared.list[index].coerce(value) {
                facts[index] = value;
                is_related = true;
            }
        }
        is_related.then_some(facts).ok_or("none of the snapshot's facts is in this domain")
    }

    /// The number of the mount that now has the same domain in the same slot.
    fn find_mount(&self, saved: &SavedSlot) -> Option<u8> {
        let (number, _) = self.library.mounts().find(|(_, mount)| {
            mount.slot == saved.name && mount.domain.fingerprint == saved.fingerprint
        })?;
        Some(number)
    }

    /// Renumbers the plan's mounts, since slots may have been filled in another order. `None`
    /// if the plan needs a slot that is not as it was.
    fn renumber_mounts(&self, Snapshot { plan, slots, .. }: &mut Snapshot) -> Option<()> {
        let guards = plan.guards.iter_mut().map(|guard| &mut guard.at);
        let open = plan.open.iter_mut().map(|open| &mut open.at);
        let addresses = plan.steps.iter_mut().chain(guards).chain(open);
        for at in addresses.take(3 * MAX_PLAN).filter(|at| at.mount != 0) {
            at.mount = self.find_mount(slots.iter().find(|slot| slot.mount == at.mount)?)?;
        }
        Some(())
    }

    /// Whether a saved plan is within the limits, and refers only to tasks that exist.
    fn is_plan_valid(&self, Snapshot { plan, task_time, .. }: &Snapshot) -> bool {
        let role = |at: TaskAddress| self.library.get(at).map(|(task, _)| task.role);
        plan.steps.len().max(plan.guards.len()).max(plan.record.len()) <= MAX_PLAN
            && plan.open.len() <= MAX_DEPTH
            && plan.addresses().all(|at| role(at).is_some())
            && plan.steps.iter().all(|at| role(*at) == Some(Role::Action))
            && task_time.is_none_or(|it| it.is_finite() && it >= 0.0 && !plan.steps.is_empty())
    }
}

/// Checks a snapshot's header and checksum, and reads it.
fn decode(bytes: &[u8]) -> Result<Snapshot<'_>, String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("the data has more than the {MAX_BYTES} bytes of any snapshot"));
    }
    match bytes.strip_prefix(MAGIC).ok_or("the data is not a snapshot of an agent")? {
        [version, ..] if *version > VERSION => Err(format!(
            "the snapshot has format {version}, and this release reads up to {VERSION}"
        )),
        [VERSION, body @ .., a, b, c, d]
            if crc32fast::hash(&bytes[..bytes.len() - 4]).to_le_bytes() == [*a, *b, *c, *d] =>
        {
            postcard::from_bytes(body).map_err(|_| DAMAGED.into())
        }
        _ => Err(DAMAGED.into()),
    }
}
