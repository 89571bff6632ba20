//! Compiled conditions and effects.

mod parse;
mod token;

pub(crate) use token::is_word;

use crate::value::Value;
use std::cmp::Ordering;

/// Where a domain's facts are among an agent's. A domain in a slot numbers them in its own way.
#[derive(Clone, Copy)]
pub(crate) struct Links<'a>(pub Option<&'a [u16]>);

impl Links<'_> {
    pub fn find(self, fact: u16) -> usize {
        usize::from(self.0.map_or(fact, |links| links[usize::from(fact)]))
    }
}

#[derive(Debug)]
enum Operand {
    Fact(u16),
    Constant(Value),
}

impl Operand {
    fn value<'a>(&'a self, facts: &'a [Value], links: Links) -> &'a Value {
        match self {
            Self::Fact(fact) => &facts[links.find(*fact)],
            Self::Constant(value) => value,
        }
    }
}

#[derive(Debug)]
enum Test {
    /// Holds if whether the two stand in this order is the same as the flag.
    Compare(Operand, Operand, Ordering, bool),
    Not(Box<Test>),
    All(Vec<Test>),
    Any(Vec<Test>),
}

impl Test {
    fn holds(&self, facts: &[Value], links: Links) -> bool {
        match self {
            Self::Compare(left, right, order, wanted) => {
                (left.value(facts, links).compare(right.value(facts, links)) == Some(*order))
                    == *wanted
            }
            Self::Not(test) => !test.holds(facts, links),
            Self::All(tests) => tests.iter().all(|test| test.holds(facts, links)),
            Self::Any(tests) => tests.iter().any(|test| test.holds(facts, links)),
        }
    }
}

#[derive(Debug)]
pub(crate) struct Condition {
    test: Test,
    /// The text and the facts that it reads, for explanations.
    pub text: String,
    pub reads: Vec<u16>,
}

impl Condition {
    pub fn holds(&self, facts: &[Value], links: Links) -> bool {
        self.test.holds(facts, links)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Set,
    Add,
    Subtract,
}

#[derive(Debug)]
pub(crate) struct Effect {
    fact: u16,
    change: Change,
    operand: Operand,
}

impl Effect {
    /// Returns where it wrote and what was there. Sums stop at the ends of their type's range.
    pub fn apply(&self, facts: &mut [Value], links: Links) -> (usize, Value) {
        let place = links.find(self.fact);
        let value = match (&facts[place], self.change, self.operand.value(facts, links)) {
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
        (place, std::mem::replace(&mut facts[place], value))
    }
}
