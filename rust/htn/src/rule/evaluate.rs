//! Compiled conditions and effects, and how they read and change an agent's facts.

use crate::value::Value;
use std::cmp::Ordering;

/// Where a domain's facts are among an agent's. A domain in a slot numbers them in its own way.
#[derive(Clone, Copy)]
pub(crate) struct FactMap<'a> {
    indices: Option<&'a [u16]>,
}

impl<'a> FactMap<'a> {
    /// For the agent's own domain.
    pub const IDENTITY: Self = Self { indices: None };

    /// `indices` has the agent's fact for each of the domain's.
    pub fn new(indices: &'a [u16]) -> Self {
        Self { indices: Some(indices) }
    }

    /// The index of one of the domain's facts among the agent's.
    pub fn find(self, fact: u16) -> usize {
        usize::from(self.indices.map_or(fact, |indices| indices[usize::from(fact)]))
    }
}

/// One side of a comparison or an assignment.
#[derive(Debug)]
pub(super) enum Operand {
    Fact(u16),
    Constant(Value),
}

impl Operand {
    fn value<'a>(&'a self, facts: &'a [Value], fact_map: FactMap) -> &'a Value {
        match self {
            Self::Fact(fact) => &facts[fact_map.find(*fact)],
            Self::Constant(value) => value,
        }
    }
}

/// A node of a condition's expression.
#[derive(Debug)]
pub(super) enum Test {
    /// Holds if the operands are in this order, or with `is_negated` if they are not. So `>=` is a
    /// negated `Less`.
    Compare {
        left: Operand,
        right: Operand,
        order: Ordering,
        is_negated: bool,
    },
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

impl Test {
    fn holds(&self, facts: &[Value], fact_map: FactMap) -> bool {
        match self {
            Self::Compare { left, right, order, is_negated } => {
                let found = left.value(facts, fact_map).compare(right.value(facts, fact_map));
                let is_in_order = found == Some(*order);
                is_in_order != *is_negated
            }
            Self::Not(test) => !test.holds(facts, fact_map),
            Self::All(tests) => tests.iter().all(|test| test.holds(facts, fact_map)),
            Self::Any(tests) => tests.iter().any(|test| test.holds(facts, fact_map)),
        }
    }
}

/// A test of the facts, such as `ammo > 0 and not hurt`.
#[derive(Debug)]
pub(crate) struct Condition {
    pub(super) test: Test,
    /// The text and the facts that it reads, for explanations.
    pub text: String,
    pub reads: Vec<u16>,
}

impl Condition {
    pub fn holds(&self, facts: &[Value], fact_map: FactMap) -> bool {
        self.test.holds(facts, fact_map)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    Set,
    Add,
    Subtract,
}

/// A change to one fact, such as `ammo -= 1`.
#[derive(Debug)]
pub(crate) struct Effect {
    pub(super) fact: u16,
    pub(super) change: Change,
    pub(super) operand: Operand,
}

/// What a fact held before an effect was applied.
pub(crate) struct Overwritten {
    /// The fact's index among the agent's.
    pub index: usize,
    pub value: Value,
}

impl Effect {
    /// Changes the fact. Sums stop at the ends of their type's range.
    pub fn apply(&self, facts: &mut [Value], fact_map: FactMap) -> Overwritten {
        let index = fact_map.find(self.fact);
        let value = match (&facts[index], self.change, self.operand.value(facts, fact_map)) {
            (Value::Int(old), Change::Add, Value::Int(by)) => Value::Int(old.saturating_add(*by)),
            (Value::Int(old), Change::Subtract, Value::Int(by)) => {
                Value::Int(old.saturating_sub(*by))
            }
            (Value::Float(old), change, operand) => {
                let operand = operand.number().unwrap_or_default();
                let value = match change {
                    Change::Set => operand,
                    Change::Add => old + operand,
                    Change::Subtract => old - operand,
                };
                Value::Float(value.clamp(f64::MIN, f64::MAX))
            }
            (_, _, operand) => operand.clone(),
        };
        Overwritten { index, value: std::mem::replace(&mut facts[index], value) }
    }
}
