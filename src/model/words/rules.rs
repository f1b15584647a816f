//! Rewriting rules, with a trie of their left sides.

use smallvec::SmallVec;

use crate::base::{HashMap, Result, budget};
use crate::solver::automata::Symbol;

/// One side of a rule.
pub type Side = SmallVec<[Symbol; 4]>;

/// A rule that replaces one word by another.
#[derive(Clone, Debug)]
pub struct Rule {
    /// What it takes away.
    pub left: Side,
    /// What it puts in.
    pub right: Side,
    /// The index of its name, if it has one.
    pub name: Option<u32>,
    /// What a step by it costs.
    pub weight: u32,
}

/// A word that some left side starts with.
#[derive(Debug, Default)]
pub struct Prefix {
    /// Its symbols.
    pub word: Side,
    /// The indices of the rules whose left side it is.
    pub rules: SmallVec<[u32; 4]>,
    /// Whether some left side goes on after it.
    pub goes_on: bool,
}

/// A list of rules.
#[derive(Debug)]
pub struct Rules {
    all: Vec<Rule>,
    /// The first is the empty word.
    prefixes: Vec<Prefix>,
    longer: HashMap<(u32, Symbol), u32>,
}

impl Rules {
    /// Indexes `all`.
    pub fn new(all: Vec<Rule>) -> Result<Self> {
        let (mut prefixes, mut longer) =
            (vec![Prefix::default()], HashMap::with_capacity_and_hasher(all.len(), <_>::default()));
        for (index, rule) in (0..).zip(&all) {
            let mut at = 0;
            for (length, &symbol) in (1..).zip(&rule.left) {
                budget::tick(4 + length / 8)?;
                prefixes[at as usize].goes_on = true;
                at = *longer.entry((at, symbol)).or_insert_with(|| {
                    prefixes.push(Prefix { word: Side::from_slice(&rule.left[..length]), ..Prefix::default() });
                    prefixes.len() as u32 - 1
                });
            }
            prefixes[at as usize].rules.push(index);
        }
        Ok(Self { all, prefixes, longer })
    }

    /// The rules, in the order of the file.
    pub fn all(&self) -> &[Rule] {
        &self.all
    }

    /// The prefix of a left side that has this `number`. The empty word has 0.
    pub fn prefix(&self, number: u32) -> &Prefix {
        &self.prefixes[number as usize]
    }

    /// The number of the prefix that has `symbol` after the one with that `number`.
    pub fn longer(&self, number: u32, symbol: Symbol) -> Option<u32> {
        self.longer.get(&(number, symbol)).copied()
    }

    /// The indices of the rules whose left side `word` starts with.
    pub fn starting(&self, word: &[Symbol]) -> impl Iterator<Item = u32> {
        let mut symbols = word.iter();
        let prefixes = std::iter::successors(Some(0), move |&at| self.longer(at, *symbols.next()?));
        prefixes.flat_map(|at| self.prefix(at).rules.iter().copied())
    }
}
