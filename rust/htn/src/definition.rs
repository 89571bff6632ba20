//! A domain as it is written, before anything is checked.

use crate::error::{Error, shortened, suggest};
use crate::limits::MAX_TEXT;
use crate::value::Value;
use std::sync::Arc;

/// 2⁵³. Past this, a float may have lost an int's last digits.
const LARGEST_EXACT_INT: f64 = 9_007_199_254_740_992.0;

/// What [`Domain::new`](crate::Domain::new) compiles.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Definition {
    /// Free text for its readers.
    pub note: String,
    /// Its `$schema`, which is for text editors. It is kept and never read.
    pub schema: String,
    /// Everything that its tasks test and change.
    pub facts: Vec<Fact>,
    /// Where planning starts.
    pub root: Task,
    /// Named tasks, for [`Kind::Reference`].
    pub tasks: Vec<Task>,
}

/// One entry of the blackboard.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fact {
    /// One word.
    pub name: String,
    /// What it starts as, which also fixes its type.
    pub initial: Value,
    /// The only names that it may hold, if there are any. The first is `initial`.
    pub choices: Vec<Arc<str>>,
}

impl Fact {
    /// A fact that takes any value of the type of `initial`.
    pub fn new(name: impl Into<String>, initial: impl Into<Value>) -> Self {
        Self { name: name.into(), initial: initial.into(), choices: Vec::new() }
    }

    /// A fact that holds one of these names, starting with the first. `None` if there are none.
    pub fn one_of(name: impl Into<String>, choices: Vec<Arc<str>>) -> Option<Self> {
        Some(Self { name: name.into(), initial: Value::Name(choices.first()?.clone()), choices })
    }

    /// Converts a value to the type of this fact, or says why the fact cannot hold it.
    pub(crate) fn coerce(&self, value: Value) -> Result<Value, Error> {
        let name = &self.name;
        let problem = match (&self.initial, value) {
            (Value::Float(_), Value::Int(number)) => return Ok(Value::Float(number as f64)),
            // Godot's JSON reads every number as a float.
            (Value::Int(_), Value::Float(number))
                if number.fract() == 0.0 && number.abs() <= LARGEST_EXACT_INT =>
            {
                return Ok(Value::Int(number as i64));
            }
            (Value::Float(_), Value::Float(number)) if !number.is_finite() => {
                format!("`{name}` cannot be NaN or infinite. Give it a finite number.")
            }
            (Value::Name(_), Value::Name(text)) if text.len() > MAX_TEXT => {
                format!("`{name}` cannot hold more than {MAX_TEXT} bytes. Give it a shorter name.")
            }
            (Value::Name(_), Value::Name(text))
                if !self.choices.is_empty() && !self.choices.contains(&text) =>
            {
                let all = format!("Use one of: {}.", shortened(&self.choices.join(", ")));
                let fix = suggest(&text, self.choices.iter().map(|choice| &**choice), &all);
                format!("'{}' is not one of the choices of `{name}`. {fix}", shortened(&text))
            }
            (held, value) if held.has_type_of(&value) => return Ok(value),
            (Value::Int(_), Value::Float(number)) => format!(
                "`{name}` is an int, and {number:?} is a float. Give it an int, or declare it with a decimal point."
            ),
            (held, value) => format!(
                "`{name}` is {wanted}, and {} is {}. Give it {wanted}.",
                shortened(&value.to_string()),
                value.type_name(),
                wanted = held.type_name(),
            ),
        };
        Err(Error::new(problem))
    }
}

/// One node of the network. Conditions and effects are text, such as `ammo > 0` and `ammo -= 1`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Task {
    /// What plans and messages call it. If empty, see [`Self::label`].
    pub name: String,
    /// Free text for its readers.
    pub note: String,
    /// What it does.
    pub kind: Kind,
    /// Must hold for it to be planned. An action's are checked again as it starts.
    pub conditions: Vec<String>,
    /// Must hold for it to be planned, and before each update of it or of any action within it.
    pub executing_conditions: Vec<String>,
    /// Applied while planning, and to the live facts when the action succeeds.
    pub effects: Vec<String>,
    /// Applied while planning only.
    pub plan_effects: Vec<String>,
    /// Applied while planning, and to the live facts when the plan is accepted.
    pub permanent_effects: Vec<String>,
    /// Its relative chance of being picked under a [`Kind::Random`].
    pub weight: f64,
}

/// What a task does. Only an action may have effects.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A primitive task: the name of what the game does, and its arguments. With an empty name it
    /// succeeds at once.
    Action(String, Vec<Value>),
    /// The first of these that can be planned. Earlier ones outrank later ones.
    Select(Vec<Task>),
    /// All of these, in order.
    Sequence(Vec<Task>),
    /// One of these that can be planned, by weighted chance.
    Random(Vec<Task>),
    /// The root of the domain that the agent has in the slot of this name.
    Slot(String),
    /// The root, or one of [`Definition::tasks`], by name.
    Reference(String),
    /// In a sequence, leaves the rest to be planned once everything before it is done.
    Pause,
}

impl Kind {
    /// Its key in JSON.
    pub(crate) fn key(&self) -> &'static str {
        match self {
            Self::Action(..) => "do",
            Self::Select(_) => "select",
            Self::Sequence(_) => "sequence",
            Self::Random(_) => "random",
            Self::Slot(_) => "slot",
            Self::Reference(_) => "use",
            Self::Pause => "pause",
        }
    }
}

impl Task {
    /// A task with no name, conditions or effects.
    pub fn new(kind: Kind) -> Self {
        Self {
            name: String::new(),
            note: String::new(),
            kind,
            conditions: Vec::new(),
            executing_conditions: Vec::new(),
            effects: Vec::new(),
            plan_effects: Vec::new(),
            permanent_effects: Vec::new(),
            weight: 1.0,
        }
    }

    /// Its name, or else that of its action, slot, reference or kind.
    pub fn label(&self) -> &str {
        match &self.kind {
            _ if !self.name.is_empty() => &self.name,
            Kind::Action(name, _) | Kind::Slot(name) | Kind::Reference(name)
                if !name.is_empty() =>
            {
                name
            }
            kind => kind.key(),
        }
    }

    /// The name that it refers to, if that is all there is to it.
    pub(crate) fn bare_reference(&self) -> Option<&str> {
        match &self.kind {
            Kind::Reference(name) if *self == Self::new(self.kind.clone()) => Some(name),
            _ => None,
        }
    }

    /// Its conditions, and then its executing conditions.
    pub(crate) fn condition_lists(&self) -> [RuleList<'_>; 2] {
        [
            RuleList { key: "if", texts: &self.conditions },
            RuleList { key: "while", texts: &self.executing_conditions },
        ]
    }

    /// Its effects, plan effects and permanent effects.
    pub(crate) fn effect_lists(&self) -> [RuleList<'_>; 3] {
        [
            RuleList { key: "effects", texts: &self.effects },
            RuleList { key: "plan_effects", texts: &self.plan_effects },
            RuleList { key: "permanent_effects", texts: &self.permanent_effects },
        ]
    }
}

/// One of a task's lists of conditions or effects.
#[derive(Clone, Copy)]
pub(crate) struct RuleList<'a> {
    /// Its key in JSON.
    pub key: &'static str,
    pub texts: &'a [String],
}

impl Default for Task {
    fn default() -> Self {
        Self::new(Kind::Action(String::new(), Vec::new()))
    }
}
