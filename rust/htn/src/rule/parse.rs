//! Reads conditions and effects, and checks their types.

use super::token::{Token, split};
use super::{Change, Condition, Effect, Operand, Test};
use crate::definition::Fact;
use crate::domain::Facts;
use crate::error::{Error, shortened, suggest};
use crate::limits::MAX_TEXT;
use crate::value::Value;
use std::cmp::Ordering::{Equal, Greater, Less};
use std::iter::Peekable;

impl Condition {
    pub fn parse(text: &str, facts: &Facts) -> Result<Self, Error> {
        let (test, reads) = Parser::read(text, facts, Parser::any)?;
        Ok(Self { test, text: text.trim().to_owned(), reads })
    }
}

impl Effect {
    pub fn parse(text: &str, facts: &Facts) -> Result<Self, Error> {
        Ok(Parser::read(text, facts, Parser::effect)?.0)
    }
}

/// Its recursion is bounded by the text's length.
struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<Token<'a>>>,
    facts: &'a Facts,
    reads: Vec<u16>,
}

impl<'a> Parser<'a> {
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

    fn take(&mut self, sign: &'a str) -> bool {
        self.tokens.next_if_eq(&Token::Sign(sign)).is_some()
    }

    fn any(&mut self) -> Result<Test, Error> {
        self.joined("or", |parser| parser.joined("and", Self::term, Test::All), Test::Any)
    }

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
            let test = self.any()?;
            if self.take(")") { Ok(test) } else { Err(unexpected(self.tokens.next(), "`)`")) }
        } else {
            self.comparison()
        }
    }

    fn comparison(&mut self) -> Result<Test, Error> {
        let left = self.operand(None)?;
        let (order, wanted) = match self.tokens.peek().cloned() {
            Some(Token::Sign("==")) => (Equal, true),
            Some(Token::Sign("!=")) => (Equal, false),
            Some(Token::Sign("<")) => (Less, true),
            Some(Token::Sign(">=")) => (Less, false),
            Some(Token::Sign(">")) => (Greater, true),
            Some(Token::Sign("<=")) => (Greater, false),
            Some(Token::Sign("=" | "+=" | "-=")) => {
                return Err(Error::new("a condition cannot change a fact. Compare with `==`."));
            }
            _ if matches!(self.sample(&left), Value::Bool(_)) => {
                return Ok(Test::Compare(left, Operand::Constant(true.into()), Equal, true));
            }
            _ => {
                let what = self.describe(&left);
                return Err(Error::new(format!("{what}, not a bool. Compare it with a value.")));
            }
        };
        self.tokens.next();
        let right = self.operand(Some(&left))?;
        let [a, b] = [&left, &right].map(|operand| self.sample(operand));
        if a.number().is_none() || b.number().is_none() {
            if !a.has_type_of(b) {
                return Err(self.mismatch(&left, &right));
            } else if order != Equal {
                let what = self.describe(&left);
                return Err(Error::new(format!("{what}, which has no order. Use `==` or `!=`.")));
            } else if let (Operand::Fact(fact), Operand::Constant(value))
            | (Operand::Constant(value), Operand::Fact(fact)) = (&left, &right)
            {
                self.fact(*fact).admit(value.clone())?;
            }
        }
        Ok(Test::Compare(left, right, order, wanted))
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
            Operand::Constant(value) => *value = declared.admit(value.clone())?,
            Operand::Fact(source) => {
                let source = self.fact(*source);
                let is_listed = |choice| declared.choices.contains(choice);
                let has_other_names = !declared.choices.is_empty()
                    && (source.choices.is_empty() || !source.choices.iter().all(is_listed));
                let loses_fractions = matches!(
                    (&declared.initial, &source.initial),
                    (Value::Int(_), Value::Float(_))
                );
                if has_other_names && source.initial.has_type_of(&declared.initial) {
                    return Err(Error::new(format!(
                        "`{}` can hold names that `{}` cannot. Give both the same choices.",
                        source.name, declared.name
                    )));
                } else if loses_fractions || declared.admit(source.initial.clone()).is_err() {
                    return Err(self.mismatch(&target, &operand));
                }
            }
        }
        Ok(Effect { fact, change, operand })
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
        let [left, right] = [left, right].map(|operand| self.describe(operand));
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
