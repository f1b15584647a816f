//! What the items of a circuit are called.

use super::file::{Aiger, Section};
use crate::base::{Error, HashMap, Result, Span};
use crate::solver::aig::Signal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    One(Signal),
    Several,
}

#[derive(Debug)]
pub struct Names {
    meanings: HashMap<String, Meaning>,
}

/// The name that an item has by its position, such as `l0`, and others like it for when a symbol has taken that.
pub fn spare_names(section: Section, position: usize) -> impl Iterator<Item = String> {
    std::iter::successors(Some(format!("{}{position}", section.letter())), |name| Some(format!("{name}_")))
}

impl Names {
    pub fn new(file: &Aiger) -> Self {
        let signals = Section::ALL.map(|section| file.signals(section));
        let named = file.symbols.iter().filter_map(|(&(section, position), symbol)| {
            Some((symbol.as_str(), *signals[section as usize].get(position)?))
        });
        // Yosys writes all the names of a wire in one symbol, and `!` before that of a latch which it has inverted.
        let words = named.clone().flat_map(|(symbol, signal)| {
            symbol.split(' ').map(move |word| word.strip_prefix('!').map_or((word, signal), |name| (name, !signal)))
        });
        let items = Section::ALL.into_iter().zip(&signals).flat_map(|(section, signals)| {
            signals.iter().enumerate().map(move |(position, &signal)| (section, position, signal))
        });
        let mut meanings = agreed(words);
        meanings.extend(agreed(named));
        for (section, position, signal) in items {
            let is_free = |name: &String| meanings.get(name).is_none_or(|it| *it == Meaning::One(signal));
            meanings.extend(spare_names(section, position).find(is_free).map(|name| (name, Meaning::One(signal))));
        }
        Self { meanings }
    }

    pub fn has(&self, name: &str) -> bool {
        self.meanings.contains_key(name)
    }

    /// The signal that `name` stands for, unless there are none or several.
    pub fn get(&self, name: &str) -> Option<Signal> {
        if let Meaning::One(signal) = self.meanings.get(name)? { Some(*signal) } else { None }
    }

    /// The same for a name that was written at `span`.
    pub fn signal(&self, name: &str, span: &Span) -> Result<Signal> {
        self.get(name).ok_or_else(|| match self.has(name) {
            true => Error::at(span, format!("the circuit has several signals called `{name}`"))
                .with_help("name the one that you mean by its position, as in `i0`, `l0` or `o0`"),
            false => Error::at(span, format!("the circuit has no input, latch or output called `{name}`"))
                .suggesting(name, self.meanings.keys().map(String::as_str)),
        })
    }

    /// For each item of `section`, its symbol if that means nothing else, or else its position.
    pub fn shown(&self, file: &Aiger, section: Section) -> Vec<String> {
        let shown = |(position, signal): (usize, Signal)| {
            let symbol = file.symbols.get(&(section, position));
            let mut names = symbol.cloned().into_iter().chain(spare_names(section, position));
            names.find(|name| self.get(name) == Some(signal)).expect("spare names do not run out")
        };
        file.signals(section).into_iter().enumerate().map(shown).collect()
    }
}

/// What each name means, given all its uses.
fn agreed<'a>(uses: impl Iterator<Item = (&'a str, Signal)>) -> HashMap<String, Meaning> {
    let mut meanings = HashMap::default();
    for (name, signal) in uses {
        let meaning = meanings.entry_ref(name).or_insert(Meaning::One(signal));
        if *meaning != Meaning::One(signal) {
            *meaning = Meaning::Several;
        }
    }
    meanings
}
