//! Reads conditions and effects, and checks their types.
//!
//! It is a recursive descent parser for this grammar:
//!
//! ```text
//! condition  = all {"or" all}
//! all        = term {"and" term}
//! term       = "not" term | "(" condition ")" | comparison
//! comparison = operand [("==" | "!=" | "<" | "<=" | ">" | ">=") operand]
//! effect     = ["not"] fact | fact ("=" | "+=" | "-=") operand
//! ```

use super::evaluate::{Change, Condition, Effect, Operand, Test};
use super::token::{Token, split};
use crate::definition::Fact;
use crate::error::{Error, shortened, suggest};
use crate::facts::Facts;
use crate::limits::MAX_TEXT;
use crate::value::Value;
use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::iter::Peekable;

impl Condition {
    pub fn parse(text: &str, facts: &Facts) -> Result<Self, Error> {
        let (test, reads) = Parser::read(text, facts, Parser::condition)?;
        Ok(Self { test, text: text.trim().to_owned(), reads })
    }
}

impl Effect {
    pub fn parse(text: &str, facts: &Facts) -> Result<Self, Error> {
        let (effect, _) = Parser::read(text, facts, Parser::effect)?;
        Ok(effect)
    }
}

/// Its recursion is bounded by the text's length.
struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<Token<'a>>>,
    facts: &'a Facts,
    /// The facts that the text has named so far.
    reads: Vec<u16>,
}

impl<'a> Parser<'a> {
    /// Parses all of `text` with `whole`. Also returns the facts that it names.
    fn read<T>(
        text: &'a str,
        facts: &'a Facts,
        whole: fn(&mut Self) -> Result<T, Error>,
    ) -> Result<(T, Vec<u16>), Error> {
        let read = || {
            if text.len() > MAX_TEXT {
                return Err(Error::new(format!("it has more than {MAX_TEXT} bytes. Split it.")));
            }
            let tokens = split(text)?.into_iter().peekable();
            let mut parser = Self { tokens, facts, reads: Vec::new() };
            let rule = whole(&mut parser)?;
            match parser.tokens.next() {
                None => Ok((rule, parser.reads)),
                token => Err(unexpected(token, "the end")),
            }
        };
        read().map_err(|error| Error::new(format!("in `{}`, {error}", shortened(text))))
    }

    /// Consumes the next token if it is this sign.
    fn take(&mut self, sign: &'a str) -> bool {
        self.tokens.next_if_eq(&Token::Sign(sign)).is_some()
    }

    fn condition(&mut self) -> Result<Test, Error> {
        self.joined("or", Self::all, Test::Any)
    }

    fn all(&mut self) -> Result<Test, Error> {
        self.joined("and", Self::term, Test::All)
    }

    /// Parses one `part` or more, with `sign` between them.
    fn joined(
        &mut self,
        sign: &'a str,
        part: fn(&mut Self) -> Result<Test, Error>,
        join: fn(Vec<Test>) -> Test,
    ) -> Result<Test, Error> {
        let mut parts = vec![part(self)?];
        while self.take(sign) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn term(&mut self) -> Result<Test, Error> {
        if self.take("not") {
            Ok(Test::Not(Box::new(self.term()?)))
        } else if self.take("(") {
            let test = self.condition()?;
            if self.take(")") { Ok(test) } else { Err(unexpected(self.tokens.next(), "`)`")) }
        } else {
            self.comparison()
        }
    }

    fn comparison(&mut self) -> Result<Test, Error> {
        let left = self.operand(None)?;
        let (order, is_negated) = match self.tokens.peek().cloned() {
            Some(Token::Sign("==")) => (Equal, false),
            Some(Token::Sign("!=")) => (Equal, true),
            Some(Token::Sign("<")) => (Less, false),
            Some(Token::Sign(">=")) => (Less, true),
            Some(Token::Sign(">")) => (Greater, false),
            Some(Token::Sign("<=")) => (Greater, true),
            Some(Token::Sign("=" | "+=" | "-=")) => {
                return Err(Error::new("a condition cannot change a fact. Compare with `==`."));
            }
            _ if matches!(self.sample(&left), Value::Bool(_)) => {
                let right = Operand::Constant(true.into());
                return Ok(Test::Compare { left, right, order: Equal, is_negated: false });
            }
            _ => {
                let what = self.describe(&left);
                return Err(Error::new(format!("{what}, not a bool. Compare it with a value.")));
            }
        };
        self.tokens.next();
        let right = self.operand(Some(&left))?;
        self.check_comparable(&left, &right, order)?;
        Ok(Test::Compare { left, right, order, is_negated })
    }

    /// Any two numbers can be compared. Other values must have one type, and have no order.
    fn check_comparable(
        &self,
        left: &Operand,
        right: &Operand,
        order: Ordering,
    ) -> Result<(), Error> {
        let left_sample = self.sample(left);
        let right_sample = self.sample(right);
        if left_sample.number().is_some() && right_sample.number().is_some() {
            return Ok(());
        }
        if !left_sample.has_type_of(right_sample) {
            return Err(self.mismatch(left, right));
        }
        if order != Equal {
            let what = self.describe(left);
            return Err(Error::new(format!("{what}, which has no order. Use `==` or `!=`.")));
        }
        if let (Operand::Fact(fact), Operand::Constant(value))
        | (Operand::Constant(value), Operand::Fact(fact)) = (left, right)
        {
            self.fact(*fact).coerce(value.clone())?;
        }
        Ok(())
    }

    fn effect(&mut self) -> Result<Effect, Error> {
        let is_negated = self.take("not");
        let target @ Operand::Fact(fact) = self.operand(None)? else {
            return Err(Error::new("there is no fact to change. Start the effect with one."));
        };
        let declared = self.fact(fact);
        let change = match self.tokens.next() {
            None if matches!(declared.initial, Value::Bool(_)) => {
                let operand = Operand::Constant(Value::Bool(!is_negated));
                return Ok(Effect { fact, change: Change::Set, operand });
            }
            _ if is_negated => {
                return Err(Error::new("`not` goes before a lone bool fact. Assign with `=`."));
            }
            Some(Token::Sign("=")) => Change::Set,
            Some(Token::Sign("+=")) => Change::Add,
            Some(Token::Sign("-=")) => Change::Subtract,
            token => return Err(unexpected(token, "`=`, `+=` or `-=`")),
        };
        if change != Change::Set && declared.initial.number().is_none() {
            let what = self.describe(&target);
            return Err(Error::new(format!("{what}, not a number. Assign with `=`.")));
        }
        let mut operand = self.operand(Some(&target))?;
        match &mut operand {
            Operand::Constant(value) => *value = declared.coerce(value.clone())?,
            Operand::Fact(source) => self.check_assignable(fact, *source)?,
        }
        Ok(Effect { fact, change, operand })
    }

    /// Fails unless the fact `target` can hold every value of the fact `source`.
    fn check_assignable(&self, target: u16, source: u16) -> Result<(), Error> {
        let to = self.fact(target);
        let from = self.fact(source);
        let is_listed = |choice| to.choices.contains(choice);
        let has_other_names = !to.choices.is_empty()
            && (from.choices.is_empty() || !from.choices.iter().all(is_listed));
        if has_other_names && from.initial.has_type_of(&to.initial) {
            return Err(Error::new(format!(
                "`{}` can hold names that `{}` cannot. Give both the same choices.",
                from.name, to.name
            )));
        }
        let loses_fractions =
            matches!((&to.initial, &from.initial), (Value::Int(_), Value::Float(_)));
        if loses_fractions || to.coerce(from.initial.clone()).is_err() {
            return Err(self.mismatch(&Operand::Fact(target), &Operand::Fact(source)));
        }
        Ok(())
    }

    /// `beside` is what stands on the other side of the sign.
    fn operand(&mut self, beside: Option<&Operand>) -> Result<Operand, Error> {
        match self.tokens.next() {
            Some(Token::Constant(value)) => Ok(Operand::Constant(value)),
            // As Python and spreadsheets spell them.
            Some(Token::Word(word @ ("True" | "TRUE" | "False" | "FALSE")))
                if self.facts.find(word).is_none() =>
            {
                Ok(Operand::Constant(word.starts_with('T').into()))
            }
            Some(Token::Word(word)) => {
                let fact = self.facts.find(word).ok_or_else(|| {
                    let fix = match beside.map(|beside| self.sample(beside)) {
                        Some(Value::Name(_)) => format!("If it is a name, write '{word}'."),
                        _ => suggest(word, self.facts.names(), "Add it to `facts`."),
                    };
                    Error::new(format!("there is no fact `{word}`. {fix}"))
                })?;
                if !self.reads.contains(&fact) {
                    self.reads.push(fact);
                }
                Ok(Operand::Fact(fact))
            }
            token => Err(unexpected(token, "a fact or a value")),
        }
    }

    fn fact(&self, fact: u16) -> &'a Fact {
        &self.facts.list[usize::from(fact)]
    }

    /// A value of the operand's type.
    fn sample<'b>(&'b self, operand: &'b Operand) -> &'b Value {
        match operand {
            Operand::Fact(fact) => &self.fact(*fact).initial,
            Operand::Constant(value) => value,
        }
    }

    fn describe(&self, operand: &Operand) -> String {
        let type_name = self.sample(operand).type_name();
        match operand {
            Operand::Fact(fact) => format!("`{}` is {type_name}", self.fact(*fact).name),
            Operand::Constant(value) => format!("{value} is {type_name}"),
        }
    }

    fn mismatch(&self, left: &Operand, right: &Operand) -> Error {
        let left = self.describe(left);
        let right = self.describe(right);
        Error::new(format!("{left}, and {right}. Use the same type on both sides."))
    }
}

fn unexpected(token: Option<Token>, wanted: &str) -> Error {
    let found = match token {
        None => return Error::new(format!("{wanted} is missing at the end. Add it.")),
        Some(Token::Word(text) | Token::Sign(text)) => text.to_owned(),
        Some(Token::Constant(value)) => value.to_string(),
    };
    Error::new(format!("`{found}` stands where {wanted} should be. Replace or remove it."))
}
