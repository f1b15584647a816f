//! The condition of an `#if`.

use super::macros::Macros;
use super::tokens::{Kind, Token};
use crate::base::{Error, Result, Span};

const MAX_DEPTH: usize = 200;

/// The types whose limits the system's headers give, as `LONG_MAX`.
const LIMITS: [&str; 14] = [
    "CHAR", "UCHAR", "SHRT", "USHRT", "LONG", "ULONG", "LLONG", "ULLONG", "SIZE", "SSIZE", "INTPTR", "UINTPTR",
    "PTRDIFF", "RAND",
];

/// The binary operators, the loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Whether the condition in `tokens` holds. It follows the `directive`.
pub(super) fn holds(tokens: &[Token], macros: &mut Macros, directive: &Span) -> Result<bool> {
    let (mut words, mut settled) = (tokens.iter().filter(|it| !it.is_blank()), Vec::new());
    while let Some(token) = words.next() {
        if token.text() != "defined" {
            settled.push(token.clone());
            continue;
        }
        let name = match words.next() {
            Some(open) if open.text() == "(" => {
                words.next().filter(|_| words.next().is_some_and(|it| it.text() == ")"))
            }
            name => name,
        };
        let name = name.filter(|it| it.kind == Kind::Name);
        let name = name.ok_or_else(|| Error::at(token.place(), "`defined` takes the name of a macro"))?;
        settled.push(Token::made(Kind::Other, u8::from(macros.has(name.text())).to_string(), token.place()));
    }
    let tokens = Vec::from_iter(macros.expand(settled, 0)?.into_iter().filter(|it| !it.is_blank()));
    // Any other name that is no macro counts as 0, but a header that was not read may well define such a one.
    if let Some(limit) = tokens.iter().find(|it| {
        it.kind == Kind::Name
            && it.text().strip_suffix("_MAX").or(it.text().strip_suffix("_MIN")).is_some_and(|it| LIMITS.contains(&it))
    }) {
        return Err(Error::at(
            limit.place(),
            format!("`{}` depends on the machine, and the system's headers are not read", limit.text()),
        ));
    }
    let is_unsigned = |it: &Token| it.kind == Kind::Other && it.text().contains(['u', 'U']);
    if tokens.iter().any(is_unsigned) && tokens.iter().any(|it| matches!(it.text(), "-" | "~")) {
        return Err(Error::at(
            directive,
            "a condition with an unsigned number cannot have `-` or `~`, as nothing wraps here",
        ));
    }
    let mut reader = Reader { rest: &tokens, directive };
    let value = reader.choice(0)?;
    if !reader.rest.is_empty() {
        return Err(reader.expected("an operator"));
    }
    value.map(|it| it != 0).ok_or_else(|| Error::at(directive, "this condition divides by zero or overflows"))
}

/// A value is none where working it out goes wrong, which only matters if it is needed.
struct Reader<'a> {
    rest: &'a [Token],
    directive: &'a Span,
}

impl<'a> Reader<'a> {
    fn expected(&self, wanted: &str) -> Error {
        Error::at(
            self.rest.first().map_or(self.directive, Token::place),
            format!("expected {wanted} in this condition"),
        )
    }

    fn eat(&mut self, signs: &[&str]) -> Option<&'a str> {
        self.rest.first().filter(|it| signs.contains(&it.text()))?;
        self.rest.split_off_first().map(Token::text)
    }

    fn choice(&mut self, depth: usize) -> Result<Option<i64>> {
        let test = self.binary(0, depth)?;
        if self.eat(&["?"]).is_none() {
            return Ok(test);
        }
        let then = self.choice(depth + 1)?;
        self.eat(&[":"]).ok_or_else(|| self.expected("`:`"))?;
        let otherwise = self.choice(depth + 1)?;
        Ok(test.and_then(|test| if test != 0 { then } else { otherwise }))
    }

    fn binary(&mut self, level: usize, depth: usize) -> Result<Option<i64>> {
        let Some(signs) = LEVELS.get(level) else { return self.operand(depth) };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(sign) = self.eat(signs) {
            let right = self.binary(level + 1, depth)?;
            left = left.and_then(|left| apply(sign, left, right));
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Option<i64>> {
        if depth > MAX_DEPTH {
            return Err(Error::at(self.directive, format!("a condition may be nested at most {MAX_DEPTH} deep")));
        }
        Ok(match self.eat(&["(", "!", "-", "+", "~"]) {
            Some("(") => {
                let inner = self.choice(depth + 1)?;
                self.eat(&[")"]).ok_or_else(|| self.expected("`)`"))?;
                inner
            }
            Some("!") => self.operand(depth + 1)?.map(|it| (it == 0).into()),
            Some("-") => self.operand(depth + 1)?.and_then(i64::checked_neg),
            Some("~") => self.operand(depth + 1)?.map(|it| !it),
            Some(_) => self.operand(depth + 1)?,
            None => {
                let value =
                    self.rest.first().and_then(|it| if it.kind == Kind::Name { Some(0) } else { number(it.text()) });
                let value = value.ok_or_else(|| self.expected("a whole number of up to 63 bits"))?;
                self.rest = &self.rest[1..];
                Some(value)
            }
        })
    }
}

fn number(text: &str) -> Option<i64> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    match digits.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}

fn apply(sign: &str, left: i64, right: Option<i64>) -> Option<i64> {
    match sign {
        "||" => Some((left != 0 || right? != 0).into()),
        "&&" => Some((left != 0 && right? != 0).into()),
        "|" => Some(left | right?),
        "^" => Some(left ^ right?),
        "&" => Some(left & right?),
        "==" => Some((left == right?).into()),
        "!=" => Some((left != right?).into()),
        "<" => Some((left < right?).into()),
        "<=" => Some((left <= right?).into()),
        ">" => Some((left > right?).into()),
        ">=" => Some((left >= right?).into()),
        "<<" => left.checked_mul(2i64.checked_pow(right?.try_into().ok()?)?),
        ">>" => left.checked_shr(right?.try_into().ok()?),
        "+" => left.checked_add(right?),
        "-" => left.checked_sub(right?),
        "*" => left.checked_mul(right?),
        "/" => left.checked_div(right?),
        _ => left.checked_rem(right?),
    }
}
