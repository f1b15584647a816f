//! Macros, and their expansion by Prosser's algorithm.

use std::rc::Rc;

use super::tokens::{self, Dialect, Kind, Token, trimmed};
use crate::base::{Error, HashMap, Result, Span, budget};

/// How many tokens the macros of one file may make.
const MAX_TOKENS: usize = 2_000_000;
/// How deep macros may lie in each other's bodies and arguments.
const MAX_DEPTH: usize = 200;
/// The parameter that `...` stands for.
const REST: &str = "__VA_ARGS__";

struct Macro {
    parameters: Option<Vec<String>>,
    /// Whether the last parameter takes all the arguments that are left.
    is_variadic: bool,
    body: Vec<Token>,
}

pub(super) struct Macros {
    dialect: Dialect,
    defined: HashMap<Rc<str>, Rc<Macro>>,
    made: usize,
}

impl Macros {
    pub fn new(dialect: Dialect) -> Self {
        Self { dialect, defined: HashMap::default(), made: 0 }
    }

    pub fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn remove(&mut self, name: &str) {
        self.defined.remove(name);
    }

    /// Defines `name` by the `rest` of its line.
    pub fn define(&mut self, name: &Token, mut rest: &[Token]) -> Result<()> {
        let (mut parameters, mut is_variadic) = (None, false);
        if rest.first().is_some_and(|it| it.text() == "(") {
            let wrong = || Error::at(name.place(), "the parameters of a macro are names with commas between them");
            let close = rest.iter().position(|it| it.text() == ")").ok_or_else(wrong)?;
            let (list, mut names) = (trimmed(&rest[1..close]), Vec::new());
            for parameter in list.split(|it| it.text() == ",").filter(|_| !list.is_empty()).map(trimmed) {
                let (text, takes_rest) = match parameter {
                    _ if is_variadic => return Err(wrong()),
                    [own] if own.kind == Kind::Name => (own.text(), false),
                    [dots] if dots.text() == "..." => (REST, true),
                    [own, .., dots] if own.kind == Kind::Name && dots.text() == "..." => (own.text(), true),
                    _ => return Err(wrong()),
                };
                names.push(text.to_owned());
                is_variadic = takes_rest;
            }
            (parameters, rest) = (Some(names), &rest[close + 1..]);
        }
        self.defined.insert(name.text().into(), Rc::new(Macro { parameters, is_variadic, body: trimmed(rest).into() }));
        Ok(())
    }

    /// `input` with its macros replaced, as an argument at that `depth`.
    pub fn expand(&mut self, mut input: Vec<Token>, depth: usize) -> Result<Vec<Token>> {
        let mut output = Vec::with_capacity(input.len());
        input.reverse();
        while let Some(token) = input.pop() {
            budget::tick(4)?;
            let is_called = || input.iter().rfind(|it| !it.is_blank()).is_some_and(|it| it.text() == "(");
            let found = (token.kind == Kind::Name).then(|| self.defined.get_key_value(token.text())).flatten();
            let found =
                found.filter(|(name, it)| !token.hidden().contains(name) && (it.parameters.is_none() || is_called()));
            let Some((name, definition)) = found.map(|(name, it)| (name.clone(), it.clone())) else {
                output.push(token);
                continue;
            };
            let (arguments, last) = definition.arguments(&token, &mut input)?;
            let hidden = token.hidden().iter().filter(|it| last.hidden().contains(it)).cloned();
            let (hidden, site) = (Rc::<[_]>::from_iter(hidden.chain([name])), token.place().through(last.place()));
            if depth.max(hidden.len()) > MAX_DEPTH {
                return Err(Error::at(&site, format!("macros may be nested at most {MAX_DEPTH} deep")));
            }
            for made in self.substitute(&definition, &arguments, &site, depth)?.into_iter().rev() {
                let own = made.hidden().iter().filter(|it| !hidden.contains(it));
                let all = if made.hidden.is_none() { hidden.clone() } else { own.chain(&*hidden).cloned().collect() };
                let kind = if made.is_blank() { Kind::Comment } else { made.kind };
                input.push(Token { kind, spelling: made.spelling, site: Some(site.clone()), hidden: Some(all) });
            }
        }
        Ok(output)
    }

    /// The body of `definition`, with `arguments` in the places of its parameters.
    fn substitute(
        &mut self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        site: &Span,
        depth: usize,
    ) -> Result<Vec<Token>> {
        let argument = |token: &Token| {
            let index = definition.parameters.as_ref()?.iter().position(|it| it == token.text())?;
            Some(trimmed(&arguments[index]))
        };
        let next = |from: usize| definition.body.iter().enumerate().skip(from).find(|it| !it.1.is_blank());
        let (mut made, mut at, mut left_of_paste) = (Vec::<Token>::new(), 0, None);
        while let Some(token) = definition.body.get(at) {
            at += 1;
            let paste = |from| next(from).filter(|it| it.1.text() == "##").map(|it| it.0);
            let mut piece = match (argument(token), next(at).and_then(|(at, it)| Some((at, argument(it)?)))) {
                (_, Some((place, quoted))) if token.text() == "#" => {
                    at = place + 1;
                    let text = String::from_iter(quoted.iter().map(|it| if it.is_blank() { " " } else { it.text() }));
                    vec![Token::made(
                        Kind::Other,
                        format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
                        site,
                    )]
                }
                (Some(given), _) if left_of_paste.is_some() || paste(at).is_some() => given.into(),
                (Some(given), _) => self.expand(given.into(), depth + 1)?,
                (None, _) => vec![token.clone()],
            };
            self.made += piece.len();
            if self.made > MAX_TOKENS {
                return Err(Error::at(site, format!("the macros of a file may make at most {MAX_TOKENS} tokens")));
            }
            let start = left_of_paste.take().unwrap_or(made.len());
            // In GNU C, a comma that is pasted to no arguments goes.
            match (made[start..].last(), piece.first()) {
                (Some(left), None) if left.text() == "," => _ = made.pop(),
                (Some(left), Some(right)) if left.text() != "," => {
                    let text = format!("{}{}", left.text(), right.text());
                    self.made += text.len();
                    let is_name = tokens::first(&text, self.dialect) == Some((Kind::Name, text.len()));
                    piece[0] = Token::made(if is_name { Kind::Name } else { Kind::Other }, text, site);
                    made.pop();
                }
                _ => {}
            }
            made.append(&mut piece);
            if let Some(sign) = paste(at) {
                let right = next(sign + 1).ok_or_else(|| Error::at(site, "this macro ends with `##`"))?;
                (at, left_of_paste) = (right.0, Some(start));
            }
        }
        Ok(made)
    }
}

impl Macro {
    /// Takes the arguments after `name` from `input`, which is in reverse. Gives them, and the last token of the use.
    fn arguments(&self, name: &Token, input: &mut Vec<Token>) -> Result<(Vec<Vec<Token>>, Token)> {
        let Some(count) = self.parameters.as_ref().map(Vec::len) else { return Ok((Vec::new(), name.clone())) };
        while input.pop().is_some_and(|it| it.is_blank()) {}
        let (mut arguments, mut current, mut open) = (Vec::new(), Vec::new(), 0);
        let last = loop {
            budget::tick(2)?;
            let unclosed = || Error::at(name.place(), format!("the arguments of `{}` are never closed", name.text()));
            let token = input.pop().ok_or_else(unclosed)?;
            match token.text() {
                ")" if open == 0 => break token,
                "," if open == 0 && !(self.is_variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut current));
                }
                text => {
                    open += i32::from(text == "(") - i32::from(text == ")");
                    current.push(token);
                }
            }
        };
        if count > 0 || !arguments.is_empty() || !trimmed(&current).is_empty() {
            arguments.push(current);
        }
        arguments.extend((self.is_variadic && arguments.len() + 1 == count).then(Vec::new));
        if arguments.len() != count {
            let message = format!("`{}` has {count} parameters, and is given {}", name.text(), arguments.len());
            return Err(Error::at(name.place(), message));
        }
        Ok((arguments, last))
    }
}
