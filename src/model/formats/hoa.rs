//! The Hanoi Omega-Automata format, for one automaton with labels on its states.

use std::borrow::Cow;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::tag;
use nom::character::complete::char;
use nom::sequence::{preceded, terminated};

use super::cursor::{Cursor, Parsed, backslash_string, number, run_of, word_of};
use crate::base::{AtomId, Error, HashMap, Result, Source, StateId, budget};
use crate::model::kripke::Names;
use crate::model::{Builder, Kripke};

/// How deep the parentheses of a label or an acceptance condition may nest.
const MAX_NESTING: usize = 200;
/// How many operands a label may have, with its aliases written out.
const MAX_OPERANDS: usize = 1_000_000;

pub(super) fn read(source: &Source, start: &[String]) -> Result<Kripke> {
    let mut reader = Reader::new(source);
    reader.header()?;
    reader.body()?;
    let Reader { builder, titles, .. } = reader;
    let mut kripke = builder.finish(start, |wanted| {
        // Places are not kept, so an error costs a second reading.
        let mut reader = Reader { wanted: Some(wanted), ..Reader::new(source) };
        match reader.header().and_then(|()| reader.body()) {
            Err(Error::Input(diagnostic)) => diagnostic.span,
            _ => None,
        }
    })?;
    if !titles.is_empty() {
        let (mut names, mut titles) = (Names::default(), titles.into_iter().peekable());
        for state in kripke.states() {
            let title = titles.next_if(|&(titled, _)| titled == state);
            names.push(&title.map_or(kripke.name(state).into(), |(_, title)| unescaped(title)));
        }
        kripke.rename(names);
    }
    Ok(kripke)
}

/// A proposition's number, and its value.
type Literal = (usize, bool);

/// What a label's expression asks for, beside the literals that it leaves on the stack.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Conjunction,
    False,
    Choice,
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    builder: Builder,
    states: Option<(&'a str, usize)>,
    propositions: Vec<AtomId>,
    /// Where each alias is defined.
    aliases: HashMap<&'a str, Cursor<'a>>,
    sets: Option<usize>,
    /// The sets to meet infinitely often, and whether it is their complement; none for the condition `f`.
    conditions: Vec<Option<(usize, bool)>>,
    titles: Vec<(StateId, &'a str)>,
    /// The literals and the count of operands in the label that is being read.
    literals: Vec<Literal>,
    operands: usize,
    /// A state at whose first mention to stop.
    wanted: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source) -> Self {
        Self {
            cursor: Cursor::new(source),
            builder: Builder::default(),
            states: None,
            propositions: Vec::new(),
            aliases: HashMap::default(),
            sets: None,
            conditions: Vec::new(),
            titles: Vec::new(),
            literals: Vec::new(),
            operands: 0,
            wanted: None,
        }
    }

    #[inline(always)]
    fn take<T>(&mut self, token: impl Parser<&'a str, Output = T, Error = ()>) -> Option<T> {
        let value = self.cursor.take(token)?;
        self.cursor.take(blanks).map(|()| value)
    }

    #[inline]
    fn expect<T>(&mut self, token: impl Parser<&'a str, Output = T, Error = ()>, what: &str) -> Result<T> {
        self.take(token).ok_or_else(|| self.cursor.expected(what))
    }

    #[inline(always)]
    fn eat(&mut self, sign: u8) -> bool {
        self.cursor.eat(sign) && self.cursor.take(blanks).is_some()
    }

    fn header(&mut self) -> Result<()> {
        self.cursor.take(blanks);
        self.expect(tag("HOA:"), "`HOA: v1`")?;
        let version = self.expect(identifier, "a version")?;
        if version != "v1" && !version.starts_with("v1.") {
            return Err(self.cursor.error_at(version, "only version 1 of HOA is supported"));
        }
        let (mut seen, mut starts) = (Vec::new(), Vec::new());
        while !self.cursor.rest.starts_with("--BODY--") {
            budget::tick(4)?;
            let item = self.expect(terminated(identifier, char(':')), "a header item or `--BODY--`")?;
            if matches!(item, "States" | "AP" | "Acceptance") {
                if seen.contains(&item) {
                    return Err(self.cursor.error_at(item, format!("`{item}:` is given twice")));
                }
                seen.push(item);
            }
            match item {
                "States" => self.states = Some(self.expect(number, "the number of states")?),
                "Start" => starts.push(self.single_state()?),
                "AP" => self.proposition_names()?,
                "Alias" => self.alias()?,
                "Acceptance" => {
                    self.sets = Some(self.expect(number, "the number of acceptance sets")?.1);
                    self.acceptance(0)?;
                }
                // By the format's rule, only an item with a capital can change the meaning.
                _ if item.starts_with(char::is_uppercase) => {
                    return Err(self.cursor.error_at(item, format!("the header item `{item}:` is not supported")));
                }
                _ => while self.take(header_value).is_some() {},
            }
        }
        if self.sets.is_none() {
            let help = "`Acceptance: 0 t` accepts every run";
            return Err(self.cursor.error("the header has no `Acceptance:`").with_help(help));
        }
        for start in starts {
            self.builder.initial(start);
        }
        self.expect(tag("--BODY--"), "`--BODY--`").map(drop)
    }

    fn proposition_names(&mut self) -> Result<()> {
        let (count_text, count) = self.expect(number, "the number of propositions")?;
        while let Some(name) = self.take(backslash_string) {
            let proposition = self.builder.draft.proposition(&unescaped(name));
            if proposition.index() < self.propositions.len() {
                return Err(self.cursor.error_at(name, "this proposition is listed twice"));
            }
            self.propositions.push(proposition);
        }
        if self.propositions.len() != count {
            let message = format!("{count} propositions are announced, but {} follow", self.propositions.len());
            return Err(self.cursor.error_at(count_text, message));
        }
        Ok(())
    }

    fn alias(&mut self) -> Result<()> {
        let name = self.expect(alias_name, "an alias such as `@a`")?;
        let definition = self.cursor;
        self.whole_label()?;
        match self.aliases.insert(name, definition) {
            Some(_) => Err(self.cursor.error_at(name, format!("the alias `@{name}` is defined twice"))),
            None => Ok(()),
        }
    }

    /// Reads a conjunction of `Inf`, the generalised Büchi condition.
    fn acceptance(&mut self, depth: usize) -> Result<()> {
        let unsupported = |cursor: &Cursor| {
            let help = "sets to meet infinitely often are read, as in `Acceptance: 2 Inf(0) & Inf(1)`";
            cursor.error("only Büchi acceptance is supported").with_help(help)
        };
        loop {
            if self.eat(b'(') {
                self.acceptance(self.deeper(depth)?)?;
                self.expect(char(')'), "`)`")?;
            } else if self.take(tag("Inf")).is_some() {
                self.expect(char('('), "`(`")?;
                let complement = self.eat(b'!');
                let set = self.set()?;
                self.conditions.push(Some((set, complement)));
                self.expect(char(')'), "`)`")?;
            } else if self.eat(b'f') {
                self.conditions.push(None);
            } else if !self.eat(b't') {
                return Err(unsupported(&self.cursor));
            }
            if self.cursor.peek() == Some(b'|') {
                return Err(unsupported(&self.cursor));
            }
            if !self.eat(b'&') {
                return Ok(());
            }
        }
    }

    fn body(&mut self) -> Result<()> {
        self.builder.draft.fair_sets = vec![Vec::new(); self.conditions.len()];
        let (mut labels, mut marks) = (Vec::new(), Vec::new());
        while self.take(tag("State:")).is_some() {
            let unlabelled = self.cursor;
            let has_label = self.state_label(&mut labels)?;
            let number = self.state_number()?;
            let key = self.builder.key(number);
            let state = self.builder.declare(key, number, &mut labels);
            let state = state.ok_or_else(|| self.cursor.error_at(number, Builder::declared_twice(number)))?;
            if let Some(title) = self.take(backslash_string) {
                self.titles.push((state, title));
            }
            if !has_label && !self.propositions.is_empty() {
                let error = unlabelled.error("this state has no label; labels on edges are not supported");
                return Err(error.with_help("a state reads `State: [0&!1] 0`"));
            }
            marks.clear();
            self.marks(&mut marks)?;
            // Marks that all edges of a state share mean the same as marks on the state.
            let mut shared = None;
            while self.cursor.peek().is_some_and(|byte| byte.is_ascii_digit()) {
                budget::tick(2)?;
                let (at, target) = (self.cursor, self.single_state()?);
                self.builder.edge_from(key, target);
                let mut own = Vec::new();
                self.marks(&mut own)?;
                if !own.iter().eq(shared.get_or_insert_with(|| own.clone()).iter()) {
                    return Err(at
                        .error("the edges of this state differ in their acceptance sets")
                        .with_help("only acceptance on states is supported"));
                }
            }
            if self.cursor.peek() == Some(b'[') {
                return Err(self.cursor.error("labels on edges are not supported; they must be on states"));
            }
            marks.extend(shared.unwrap_or_default());
            for (condition, fair) in self.conditions.iter().zip(&mut self.builder.draft.fair_sets) {
                if condition.is_some_and(|(set, complement)| marks.contains(&set) != complement) {
                    fair.push(state);
                }
            }
        }
        self.end()
    }

    fn end(&mut self) -> Result<()> {
        if self.cursor.rest.starts_with("--ABORT--") {
            return Err(self.cursor.error("the tool that wrote this automaton abandoned it"));
        }
        self.expect(tag("--END--"), "`State:`, a successor or `--END--`")?;
        if self.cursor.rest.starts_with("HOA:") {
            return Err(self.cursor.error("the file has several automata; keep one"));
        }
        let listed = self.builder.draft.names.len();
        match self.states {
            _ if !self.cursor.rest.is_empty() => Err(self.cursor.expected("nothing after `--END--`")),
            Some((text, states)) if states != listed => {
                Err(self.cursor.error_at(text, format!("{states} states are announced, but {listed} are listed")))
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn state_number(&mut self) -> Result<&'a str> {
        let (text, number) = self.expect(number, "the number of a state")?;
        let text = if number == 0 { &text[..1] } else { text.trim_start_matches('0') };
        match self.states {
            Some((_, states)) if number >= states => {
                Err(self.cursor.error_at(text, format!("`States: {states}` allows only numbers below {states}")))
            }
            _ if self.wanted == Some(text) => Err(self.cursor.error_at(text, "found")),
            _ => Ok(text),
        }
    }

    #[inline]
    fn single_state(&mut self) -> Result<&'a str> {
        let number = self.state_number()?;
        match self.cursor.peek() {
            Some(b'&') => Err(self.cursor.error("alternating automata are not supported")),
            _ => Ok(number),
        }
    }

    fn set(&mut self) -> Result<usize> {
        let (text, set) = self.expect(number, "the number of an acceptance set")?;
        match Some(set) < self.sets {
            true => Ok(set),
            false => Err(self.cursor.error_at(text, format!("`Acceptance:` announces no set {set}"))),
        }
    }

    #[inline]
    fn marks(&mut self, marks: &mut Vec<usize>) -> Result<()> {
        if self.eat(b'{') {
            while !self.eat(b'}') {
                marks.push(self.set()?);
            }
            marks.sort_unstable();
            marks.dedup();
        }
        Ok(())
    }

    /// Reads a state's label, if it has one, and puts the propositions that it makes true in `labels`.
    fn state_label(&mut self, labels: &mut Vec<AtomId>) -> Result<bool> {
        let at = self.cursor;
        if !self.eat(b'[') {
            return Ok(false);
        }
        let shape = self.whole_label()?;
        self.expect(char(']'), "`&`, `|` or `]`")?;
        self.literals.sort_unstable();
        self.literals.dedup();
        let help = "a state's label gives each proposition a value, as in `[0&!1]`";
        let refuse = |message: String| Err(at.error(message).with_help(help));
        match shape {
            Shape::Choice => return refuse("this label leaves a choice open".into()),
            Shape::Conjunction if self.literals.windows(2).all(|pair| pair[0].0 != pair[1].0) => {}
            _ => return refuse("this label is false, so it describes no state".into()),
        }
        if let Some((number, _)) = self.literals.last().filter(|(number, _)| *number >= self.propositions.len()) {
            return refuse(format!("this label names proposition {number}, which `AP:` does not list"));
        }
        for (number, &proposition) in self.propositions.iter().enumerate() {
            match self.literals.get(number) {
                Some(&(given, value)) if given == number => labels.extend(value.then_some(proposition)),
                _ => {
                    return refuse(format!(
                        "this label leaves `{}` open",
                        self.builder.draft.proposition_name(proposition)
                    ));
                }
            }
        }
        Ok(true)
    }

    fn whole_label(&mut self) -> Result<Shape> {
        self.literals.clear();
        self.operands = 0;
        self.label(true, 0)
    }

    /// Reads an expression that is to have the given value, and pushes the literals that this takes.
    fn label(&mut self, value: bool, depth: usize) -> Result<Shape> {
        self.chain(b'|', !value, |reader| reader.chain(b'&', value, |reader| reader.operand(value, depth)))
    }

    /// Reads operands with `sign` between them. `all` of them must get their value, or else any one.
    #[inline]
    fn chain(&mut self, sign: u8, all: bool, operand: impl Fn(&mut Self) -> Result<Shape>) -> Result<Shape> {
        let start = self.literals.len();
        let mut shape = operand(self)?;
        while self.eat(sign) {
            let middle = self.literals.len();
            shape = match (shape, operand(self)?) {
                (Shape::Conjunction, Shape::Conjunction) if all => Shape::Conjunction,
                (Shape::False, _) | (_, Shape::False) if all => Shape::False,
                (Shape::False, other) => {
                    self.literals.drain(start..middle);
                    other
                }
                (other, Shape::False) => {
                    self.literals.truncate(middle);
                    other
                }
                _ => Shape::Choice,
            };
        }
        Ok(shape)
    }

    fn operand(&mut self, mut value: bool, depth: usize) -> Result<Shape> {
        budget::tick(1)?;
        self.operands += 1;
        if self.operands > MAX_OPERANDS {
            return Err(self
                .cursor
                .error(format!("a label may have {MAX_OPERANDS} operands, with its aliases written out")));
        }
        while self.eat(b'!') {
            value = !value;
        }
        if let Some((_, number)) = self.take(number) {
            self.literals.push((number, value));
            Ok(Shape::Conjunction)
        } else if self.eat(b'(') {
            let shape = self.label(value, self.deeper(depth)?)?;
            self.expect(char(')'), "`&`, `|` or `)`").map(|_| shape)
        } else if let Some(name) = self.take(alias_name) {
            let undefined = || self.cursor.error_at(name, format!("the alias `@{name}` is not defined before this"));
            let (after, depth) = (self.cursor, self.deeper(depth)?);
            self.cursor = *self.aliases.get(name).ok_or_else(undefined)?;
            let shape = self.label(value, depth)?;
            self.cursor = after;
            Ok(shape)
        } else {
            let constant = self.expect(alt((char('t'), char('f'))), "a proposition's number, an alias, `t` or `f`")?;
            Ok(if (constant == 't') == value { Shape::Conjunction } else { Shape::False })
        }
    }

    fn deeper(&self, depth: usize) -> Result<usize> {
        match depth < MAX_NESTING {
            true => Ok(depth + 1),
            false => Err(self.cursor.error(format!("parentheses and aliases may nest {MAX_NESTING} deep"))),
        }
    }
}

/// White space and comments, which nest. A comment that is not closed is left unread.
#[inline(always)]
fn blanks(mut input: &str) -> Parsed<'_, ()> {
    loop {
        (input, _) = run_of(char::is_whitespace)(input)?;
        let opens = matches!(input.as_bytes(), [b'/', b'*', ..]);
        match opens.then(|| after_comment(&input[2..])).flatten() {
            Some(rest) => input = rest,
            None => return Ok((input, ())),
        }
    }
}

#[cold]
fn after_comment(body: &str) -> Option<&str> {
    let (mut depth, mut at) = (1, 0);
    while depth > 0 {
        match body.as_bytes().get(at..at + 2)? {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    Some(&body[at..])
}

fn identifier(input: &str) -> Parsed<'_, &str> {
    word_of(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'))(input)
}

fn alias_name(input: &str) -> Parsed<'_, &str> {
    preceded(char('@'), identifier).parse(input)
}

fn header_value(input: &str) -> Parsed<'_, &str> {
    let word = preceded(nom::combinator::opt(char('!')), identifier);
    let (rest, value) = alt((backslash_string, word)).parse(input)?;
    if rest.starts_with(':') || input.starts_with("--") { Err(nom::Err::Error(())) } else { Ok((rest, value)) }
}

fn unescaped(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}
