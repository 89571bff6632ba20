//! Splits a condition or an effect into words, values and signs.

use crate::error::Error;
use crate::value::Value;

/// Longer signs come first, so that `<=` is not read as `<`.
const SIGNS: [&str; 14] =
    ["==", "!=", "<=", ">=", "+=", "-=", "&&", "||", "!", "<", ">", "=", "(", ")"];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Word(&'a str),
    Constant(Value),
    /// An operator or a bracket. `&&`, `||` and `!` are spelled `and`, `or` and `not`.
    Sign(&'a str),
}

/// Anything beyond ASCII counts, so that accents work whether or not they are separate marks.
fn is_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric()
        || letter == '_'
        || !(letter.is_ascii() || letter.is_whitespace() || "‘’“”".contains(letter))
}

/// Whether a fact could be called this.
pub(crate) fn is_word(text: &str) -> bool {
    matches!(split(text).as_deref(), Ok([Token::Word(word)]) if *word == text)
}

/// The tokens of a whole condition or effect.
pub(super) fn split(text: &str) -> Result<Vec<Token<'_>>, Error> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let (token, length) = first_token(rest, first)?;
        tokens.push(token);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The token that `text` starts with, and its length in bytes.
fn first_token(text: &str, first: char) -> Result<(Token<'_>, usize), Error> {
    let prefix_of =
        |takes: fn(char) -> bool| &text[..text.find(|it| !takes(it)).unwrap_or(text.len())];
    if let Some(sign) = SIGNS.into_iter().find(|sign| text.starts_with(sign)) {
        let spelling = match sign {
            "&&" => "and",
            "||" => "or",
            "!" => "not",
            _ => sign,
        };
        Ok((Token::Sign(spelling), sign.len()))
    } else if first == '\'' || first == '"' {
        let name = text[1..].split_once(first).map(|(name, _)| name);
        let name = name.ok_or_else(|| Error::new("a quote is not closed. Close it."))?;
        Ok((Token::Constant(name.into()), name.len() + 2))
    } else if text.trim_start_matches(['-', '.']).starts_with(|it: char| it.is_ascii_digit()) {
        let word = prefix_of(|letter| is_letter(letter) || ".,+-".contains(letter));
        let float = || word.parse().ok().filter(|it: &f64| it.is_finite()).map(Value::Float);
        let number = word.parse().map(Value::Int).ok().or_else(float).ok_or_else(|| {
            Error::new(format!("`{word}` is not a number. Write one like 3 or -0.5."))
        })?;
        Ok((Token::Constant(number), word.len()))
    } else if is_letter(first) {
        let word = prefix_of(is_letter);
        let token = match word {
            "true" | "false" => Token::Constant(Value::Bool(word == "true")),
            "and" | "or" | "not" => Token::Sign(word),
            _ => Token::Word(word),
        };
        Ok((token, word.len()))
    } else {
        Err(Error::new(format!(
            "`{}` has no meaning. Use facts, numbers, 'names' in straight quotes, comparisons, `and`, `or` and `not`; or `=`, `+=` and `-=` in an effect.",
            first.escape_debug()
        )))
    }
}
