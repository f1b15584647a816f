//! The Hanoi Omega-Automata format, for one automaton in which each state has one label.

mod label;
mod tokens;

use nom::bytes::complete::tag;
use nom::character::complete::char;
use nom::sequence::terminated;

use self::label::LabelReader;
use self::tokens::{Tokens, header_value, identifier, unescaped};
use super::cursor::{Cursor, backslash_string, number};
use crate::base::{AtomId, Error, Result, Source, StateId, budget};
use crate::model::kripke::{Builder, Key, Kripke, Names};

const LABELS_ON_STATES: &str = "a model has one label for each state, as in `State: [0&!1] 0`; \
                                Spot's `autfilt -Hk` writes that where an automaton allows it";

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

/// What an edge carries: the propositions that are true, and its acceptance sets.
#[derive(Clone, Default)]
struct EdgeMarks {
    labels: Vec<AtomId>,
    sets: Vec<usize>,
}

struct Reader<'a> {
    tokens: Tokens<'a>,
    labels: LabelReader<'a>,
    builder: Builder,
    states: Option<(&'a str, usize)>,
    propositions: Vec<AtomId>,
    sets: Option<usize>,
    /// The sets to meet infinitely often, and whether it is their complement; none for the condition `f`.
    conditions: Vec<Option<(usize, bool)>>,
    titles: Vec<(StateId, &'a str)>,
    /// A state at whose first mention to stop.
    wanted: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source) -> Self {
        Self {
            tokens: Tokens::new(source),
            labels: LabelReader::default(),
            builder: Builder::default(),
            states: None,
            propositions: Vec::new(),
            sets: None,
            conditions: Vec::new(),
            titles: Vec::new(),
            wanted: None,
        }
    }

    fn header(&mut self) -> Result<()> {
        self.tokens.expect(tag("HOA:"), "`HOA: v1`")?;
        let version = self.tokens.expect(identifier, "a version")?;
        if version != "v1" && !version.starts_with("v1.") {
            return Err(self.tokens.cursor.error_at(version, "only version 1 of HOA is supported"));
        }
        let (mut seen, mut starts) = (Vec::new(), Vec::new());
        while !self.tokens.cursor.rest.starts_with("--BODY--") {
            budget::tick(4)?;
            let item = self.tokens.expect(terminated(identifier, char(':')), "a header item or `--BODY--`")?;
            if matches!(item, "States" | "AP" | "Acceptance") {
                if seen.contains(&item) {
                    return Err(self.tokens.cursor.error_at(item, format!("`{item}:` is given twice")));
                }
                seen.push(item);
            }
            match item {
                "States" => self.states = Some(self.tokens.expect(number, "the number of states")?),
                "Start" => starts.push(self.single_state()?),
                "AP" => self.proposition_names()?,
                "Alias" => self.labels.alias(&mut self.tokens)?,
                "Acceptance" => {
                    self.sets = Some(self.tokens.expect(number, "the number of acceptance sets")?.1);
                    self.acceptance(0)?;
                }
                // By the format's rule, only an item with a capital can change the meaning.
                _ if item.starts_with(char::is_uppercase) => {
                    return Err(self
                        .tokens
                        .cursor
                        .error_at(item, format!("the header item `{item}:` is not supported")));
                }
                _ => while self.tokens.take(header_value).is_some() {},
            }
        }
        if self.sets.is_none() {
            let help = "`Acceptance: 0 t` accepts every run";
            return Err(self.tokens.cursor.error("the header has no `Acceptance:`").with_help(help));
        }
        for start in starts {
            self.builder.initial(start);
        }
        self.tokens.expect(tag("--BODY--"), "`--BODY--`").map(drop)
    }

    fn proposition_names(&mut self) -> Result<()> {
        let (count_text, count) = self.tokens.expect(number, "the number of propositions")?;
        while let Some(name) = self.tokens.take(backslash_string) {
            let proposition = self.builder.draft.proposition(&unescaped(name));
            if proposition.index() < self.propositions.len() {
                return Err(self.tokens.cursor.error_at(name, "this proposition is listed twice"));
            }
            self.propositions.push(proposition);
        }
        if self.propositions.len() != count {
            let message = format!("{count} propositions are announced, but {} follow", self.propositions.len());
            return Err(self.tokens.cursor.error_at(count_text, message));
        }
        Ok(())
    }

    /// Reads a conjunction of `Inf`, the generalised Büchi condition.
    fn acceptance(&mut self, depth: usize) -> Result<()> {
        let unsupported = |cursor: &Cursor| {
            let help = "sets to meet infinitely often are read, as in `Acceptance: 2 Inf(0) & Inf(1)`";
            cursor.error("only Büchi acceptance is supported").with_help(help)
        };
        loop {
            if self.tokens.eat(b'(') {
                self.acceptance(self.tokens.deeper(depth)?)?;
                self.tokens.expect(char(')'), "`)`")?;
            } else if self.tokens.take(tag("Inf")).is_some() {
                self.tokens.expect(char('('), "`(`")?;
                let complement = self.tokens.eat(b'!');
                let set = self.set()?;
                self.conditions.push(Some((set, complement)));
                self.tokens.expect(char(')'), "`)`")?;
            } else if self.tokens.eat(b'f') {
                self.conditions.push(None);
            } else if !self.tokens.eat(b't') {
                return Err(unsupported(&self.tokens.cursor));
            }
            if self.tokens.cursor.peek() == Some(b'|') {
                return Err(unsupported(&self.tokens.cursor));
            }
            if !self.tokens.eat(b'&') {
                return Ok(());
            }
        }
    }

    fn body(&mut self) -> Result<()> {
        self.builder.draft.fair_sets = vec![Vec::new(); self.conditions.len()];
        let (mut labels, mut marks) = (Vec::new(), Vec::new());
        while self.tokens.take(tag("State:")).is_some() {
            let start = self.tokens.cursor;
            let has_label = self.label(&mut labels)?;
            let number = self.state_number()?;
            let (key, title) = (self.builder.key(number), self.tokens.take(backslash_string));
            marks.clear();
            self.marks(&mut marks)?;
            let shared = self.edges(key, has_label)?;
            if shared.is_none() && !has_label && !self.propositions.is_empty() {
                let error = start.error("this state has no label, and no edge to take one from");
                return Err(error.with_help(LABELS_ON_STATES));
            }
            let shared = shared.unwrap_or_default();
            labels.extend(shared.labels);
            marks.extend(shared.sets);
            let state = self.builder.declare(key, number, &mut labels);
            let state = state.ok_or_else(|| self.tokens.cursor.error_at(number, Builder::declared_twice(number)))?;
            self.titles.extend(title.map(|title| (state, title)));
            for (condition, fair) in self.conditions.iter().zip(&mut self.builder.draft.fair_sets) {
                if condition.is_some_and(|(set, complement)| marks.contains(&set) != complement) {
                    fair.push(state);
                }
            }
        }
        self.end()
    }

    /// Reads the edges of a state, if it has any. What they all carry means the same as it would on the state.
    fn edges(&mut self, source: Key, state_has_label: bool) -> Result<Option<EdgeMarks>> {
        let mut shared = None;
        while self.tokens.cursor.peek().is_some_and(|byte| byte.is_ascii_digit() || byte == b'[') {
            budget::tick(2)?;
            let (at, mut own) = (self.tokens.cursor, EdgeMarks::default());
            let refuse = |message, help| Err(at.error(message).with_help(help));
            match (state_has_label, self.label(&mut own.labels)?) {
                (true, true) => return refuse("this edge has a label, and so has its state", LABELS_ON_STATES),
                (false, false) if !self.propositions.is_empty() => {
                    return refuse("neither this edge nor its state has a label", LABELS_ON_STATES);
                }
                _ => {}
            }
            let target = self.single_state()?;
            self.builder.edge_from(source, target);
            self.marks(&mut own.sets)?;
            let first = shared.get_or_insert_with(|| own.clone());
            if own.labels != first.labels {
                return refuse("the edges of this state differ in their labels", LABELS_ON_STATES);
            } else if own.sets != first.sets {
                let help = "only acceptance on states is supported; Spot's `autfilt -S -Hk` writes that";
                return refuse("the edges of this state differ in their acceptance sets", help);
            }
        }
        Ok(shared)
    }

    /// Reads a label, if one comes next, and adds the propositions that it makes true to `labels`.
    fn label(&mut self, labels: &mut Vec<AtomId>) -> Result<bool> {
        let at = self.tokens.cursor;
        if self.tokens.cursor.peek() != Some(b'[') {
            return Ok(false);
        }
        let refuse = |message: String| {
            let help = "a label gives each proposition a value, as in `[0&!1]`, and is on a state or alike on all its \
                        edges; Spot's `autfilt -Hk` puts labels on states";
            at.error(message).with_help(help)
        };
        let literals = self.labels.literals(&mut self.tokens)?.map_err(|message| refuse(message.into()))?;
        if let Some((number, _)) = literals.last().filter(|(number, _)| *number >= self.propositions.len()) {
            return Err(at.error(format!("this label names proposition {number}, which `AP:` does not list")));
        }
        for (number, &proposition) in self.propositions.iter().enumerate() {
            let open =
                || refuse(format!("this label leaves `{}` open", self.builder.draft.proposition_name(proposition)));
            let &(_, value) = literals.get(number).filter(|(given, _)| *given == number).ok_or_else(open)?;
            labels.extend(value.then_some(proposition));
        }
        Ok(true)
    }

    fn end(&mut self) -> Result<()> {
        if self.tokens.cursor.rest.starts_with("--ABORT--") {
            return Err(self.tokens.cursor.error("the tool that wrote this automaton abandoned it"));
        }
        self.tokens.expect(tag("--END--"), "`State:`, a successor or `--END--`")?;
        if self.tokens.cursor.rest.starts_with("HOA:") {
            return Err(self.tokens.cursor.error("the file has several automata; keep one"));
        }
        let listed = self.builder.draft.names.len();
        match self.states {
            _ if !self.tokens.cursor.rest.is_empty() => Err(self.tokens.cursor.expected("nothing after `--END--`")),
            Some((text, states)) if states != listed => Err(self
                .tokens
                .cursor
                .error_at(text, format!("{states} states are announced, but {listed} are listed"))),
            _ => Ok(()),
        }
    }

    #[inline]
    fn state_number(&mut self) -> Result<&'a str> {
        let (text, number) = self.tokens.expect(number, "the number of a state")?;
        let text = if number == 0 { &text[..1] } else { text.trim_start_matches('0') };
        match self.states {
            Some((_, states)) if number >= states => {
                Err(self.tokens.cursor.error_at(text, format!("`States: {states}` allows only numbers below {states}")))
            }
            _ if self.wanted == Some(text) => Err(self.tokens.cursor.error_at(text, "found")),
            _ => Ok(text),
        }
    }

    #[inline]
    fn single_state(&mut self) -> Result<&'a str> {
        let number = self.state_number()?;
        match self.tokens.cursor.peek() {
            Some(b'&') => Err(self.tokens.cursor.error("alternating automata are not supported")),
            _ => Ok(number),
        }
    }

    fn set(&mut self) -> Result<usize> {
        let (text, set) = self.tokens.expect(number, "the number of an acceptance set")?;
        match Some(set) < self.sets {
            true => Ok(set),
            false => Err(self.tokens.cursor.error_at(text, format!("`Acceptance:` announces no set {set}"))),
        }
    }

    #[inline]
    fn marks(&mut self, marks: &mut Vec<usize>) -> Result<()> {
        if self.tokens.eat(b'{') {
            while !self.tokens.eat(b'}') {
                marks.push(self.set()?);
            }
            marks.sort_unstable();
            marks.dedup();
        }
        Ok(())
    }
}
