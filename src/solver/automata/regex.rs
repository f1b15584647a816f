//! Regexes over symbols: from an automaton, and to text.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{Dfa, Symbol};
use crate::base::{Result, budget};

/// A regular expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Regex {
    /// One of these symbols, which are sorted.
    Letter(Vec<Symbol>),
    /// The parts in a row. With none, the empty word.
    Sequence(Vec<Regex>),
    /// Any one of the parts.
    Choice(Vec<Regex>),
    /// The part, at least and at most so many times.
    Repeat(Box<Regex>, u32, Option<u32>),
}

impl Regex {
    const EMPTY_WORD: Self = Self::Sequence(Vec::new());

    fn size(&self) -> usize {
        match self {
            Self::Letter(symbols) => symbols.len(),
            Self::Sequence(parts) | Self::Choice(parts) => parts.iter().map(Self::size).sum(),
            Self::Repeat(part, ..) => part.size(),
        }
    }

    fn then(self, other: Self) -> Self {
        let parts = |regex| if let Self::Sequence(parts) = regex { parts } else { vec![regex] };
        let mut all = parts(self);
        for part in parts(other) {
            match part {
                Self::Repeat(turn, 0, None) if all.pop_if(|last| *last == *turn).is_some() => {
                    all.push(Self::Repeat(turn, 1, None));
                }
                part => all.push(part),
            }
        }
        if all.len() == 1 { all.remove(0) } else { Self::Sequence(all) }
    }

    fn or(self, other: Self) -> Self {
        match (self, other) {
            (empty, regex) | (regex, empty) if empty == Self::EMPTY_WORD => match regex {
                Self::Repeat(part, 0 | 1, most) => Self::Repeat(part, 0, most),
                regex => Self::Repeat(regex.into(), 0, Some(1)),
            },
            (Self::Choice(mut parts), other) => {
                parts.push(other);
                Self::Choice(parts)
            }
            (own, other) => Self::Choice(vec![own, other]),
        }
    }

    /// Its text, with no slashes around it, where the symbols have these `names`.
    pub fn show(&self, names: &[String]) -> String {
        self.show_within(names, 0)
    }

    /// The same as an operand of a choice (`level` 0), a sequence (1) or a repetition (2).
    fn show_within(&self, names: &[String], level: u8) -> String {
        let each = |parts: &[Self], level| Vec::from_iter(parts.iter().map(|part| part.show_within(names, level)));
        let (text, own) = match self {
            Self::Letter(symbols) => match symbols[..] {
                [] => ("[false]".into(), 2),
                [only] => (names[only as usize].clone(), 2),
                _ if symbols.len() == names.len() => (".".into(), 2),
                _ => (Vec::from_iter(symbols.iter().map(|&symbol| &*names[symbol as usize])).join(" | "), 0),
            },
            Self::Sequence(parts) if parts.is_empty() => ("()".into(), 2),
            Self::Sequence(parts) => (each(parts, 1).join(" "), 1),
            Self::Choice(parts) if parts.is_empty() => ("[false]".into(), 2),
            Self::Choice(parts) => (each(parts, 0).join(" | "), 0),
            Self::Repeat(part, least, most) => {
                let times = match (least, most) {
                    (0, None) => "*".into(),
                    (1, None) => "+".into(),
                    (0, Some(1)) => "?".into(),
                    (_, None) => format!("{{{least},}}"),
                    (_, Some(most)) => format!("{{{least},{most}}}"),
                };
                (part.show_within(names, 2) + &times, 1)
            }
        };
        if own < level { format!("({text})") } else { text }
    }
}

impl Dfa {
    /// The targets of `state`, each with the letter that leads there.
    fn letters(&self, state: u32) -> impl Iterator<Item = (u32, Regex)> {
        let mut letters = BTreeMap::<u32, Vec<Symbol>>::new();
        self.edges(state).iter().for_each(|&(symbol, to)| letters.entry(to).or_default().push(symbol));
        letters.into_iter().map(|(to, symbols)| (to, Regex::Letter(symbols)))
    }

    /// It as a Graphviz digraph, where the symbols have these `names`.
    pub fn to_dot(&self, names: &[String]) -> String {
        let mut dot =
            "digraph {\n  rankdir=LR;\n  node [shape=circle];\n  start [shape=point];\n  start -> 0;\n".to_owned();
        for state in 0..self.states() as u32 {
            if self.accepts(state) {
                _ = writeln!(dot, "  {state} [shape=doublecircle];");
            }
            for (to, letter) in self.letters(state) {
                let label = letter.show(names).replace('\\', "\\\\").replace('"', "\\\"");
                _ = writeln!(dot, "  {state} -> {to} [label=\"{label}\"];");
            }
        }
        dot + "}\n"
    }

    /// A regex for its words, which may be exponentially long. States are eliminated, those with the fewest paths first.
    pub fn to_regex(&self) -> Result<Regex> {
        let (start, end) = (self.states(), self.states() + 1);
        let (mut onward, mut sources) = (vec![BTreeMap::new(); end + 1], vec![BTreeSet::new(); end + 1]);
        onward[start].insert(0, Regex::EMPTY_WORD);
        for (state, edges) in (0..start as u32).zip(&mut onward) {
            edges.extend(self.letters(state).map(|(to, letter)| (to as usize, letter)));
            edges.extend(self.accepts(state).then_some((end, Regex::EMPTY_WORD)));
        }
        for (from, edges) in onward.iter().enumerate() {
            edges.keys().for_each(|&to| _ = sources[to].insert(from));
        }
        let mut left = Vec::from_iter((0..start).rev());
        while let Some(at) = (0..left.len()).min_by_key(|&at| sources[left[at]].len() * onward[left[at]].len()) {
            budget::tick(left.len())?;
            let state = left.remove(at);
            let mut exits = std::mem::take(&mut onward[state]);
            let turns = exits.remove(&state).map_or(Regex::EMPTY_WORD, |turn| Regex::Repeat(turn.into(), 0, None));
            exits.keys().for_each(|&to| _ = sources[to].remove(&state));
            for from in std::mem::take(&mut sources[state]) {
                let Some(entry) = onward[from].remove(&state) else { continue };
                for (&to, exit) in &exits {
                    let through = entry.clone().then(turns.clone()).then(exit.clone());
                    budget::tick(10 + 5 * through.size())?;
                    let joined = onward[from].remove(&to).into_iter().fold(through, |new, old| old.or(new));
                    onward[from].insert(to, joined);
                    sources[to].insert(from);
                }
            }
        }
        Ok(onward[start].remove(&end).unwrap_or(Regex::Choice(Vec::new())))
    }
}
