//! Sets of words that all have one length, as decision diagrams: automata with no cycle, which share their states.
//!
//! Every operation remembers its results. So a fixed point pays only for what changes, and a length for what the
//! shorter ones did not have.

use smallvec::SmallVec;

use super::Symbol;
use super::dfa::Dfa;
use super::transducer::Transducer;
use crate::base::{HashMap, Interner, Result, budget};

/// A set of words of one length. Equal sets of one [`Slices`] are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slice(u32);

impl Slice {
    /// No word.
    pub const NONE: Self = Self(0);
    /// The empty word.
    const END: Self = Self(1);
}

/// Each first symbol of a set, in order, with the rest of those words.
type Edges = SmallVec<[(Symbol, Slice); 6]>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Call {
    Or(Slice, Slice),
    And(Slice, Slice),
    Image(Slice, u32),
}

/// A store of sets, with a transducer of which each edge reads and writes.
pub struct Slices {
    steps: Transducer,
    nodes: Interner<Edges>,
    results: HashMap<Call, Slice>,
}

impl Slices {
    /// An empty store.
    pub fn new(steps: Transducer) -> Self {
        // The second stands for the empty word. It only has to differ from the others.
        let nodes = Interner::from_iter([Edges::new(), Edges::from_slice(&[(Symbol::MAX, Slice::NONE)])]);
        Self { steps, nodes, results: HashMap::default() }
    }

    fn edges(&self, set: Slice) -> &[(Symbol, Slice)] {
        if set == Slice::END { &[] } else { &self.nodes[set.0 as usize] }
    }

    fn after(&self, set: Slice, symbol: Symbol) -> Slice {
        let edges = self.edges(set);
        edges.binary_search_by_key(&symbol, |edge| edge.0).map_or(Slice::NONE, |at| edges[at].1)
    }

    /// The union of `edges`, which may be in any order.
    fn node(&mut self, mut edges: Edges) -> Result<Slice> {
        budget::tick(8 + edges.len())?;
        edges.sort_unstable();
        let mut merged = Edges::new();
        for (symbol, rest) in edges.into_iter().filter(|edge| edge.1 != Slice::NONE) {
            match merged.last_mut() {
                Some(last) if last.0 == symbol => last.1 = self.or(last.1, rest)?,
                _ => merged.push((symbol, rest)),
            }
        }
        Ok(Slice(self.nodes.intern(merged) as u32))
    }

    fn remembered(&mut self, call: Call, edges: impl FnOnce(&mut Self) -> Result<Edges>) -> Result<Slice> {
        if let Some(&known) = self.results.get(&call) {
            return Ok(known);
        }
        let result = edges(self).and_then(|edges| self.node(edges))?;
        self.results.insert(call, result);
        Ok(result)
    }

    /// Makes `by_state`, which has the words of some length that `dfa` accepts from each state, those of the next
    /// length. If it is empty, that is 0.
    pub fn lengthen(&mut self, dfa: &Dfa, by_state: &mut Vec<Slice>) -> Result<()> {
        let longer = (0..dfa.states() as u32).map(|state| match by_state.is_empty() {
            true => Ok(if dfa.accepts(state) { Slice::END } else { Slice::NONE }),
            false => self.node(dfa.edges(state).iter().map(|&(symbol, to)| (symbol, by_state[to as usize])).collect()),
        });
        *by_state = longer.collect::<Result<_>>()?;
        Ok(())
    }

    /// The words of either.
    pub fn or(&mut self, a: Slice, b: Slice) -> Result<Slice> {
        let (a, b) = (a.min(b), a.max(b));
        if a == Slice::NONE || a == b {
            return Ok(b);
        }
        self.remembered(Call::Or(a, b), |it| Ok(it.edges(a).iter().chain(it.edges(b)).copied().collect()))
    }

    /// The words of both.
    pub fn and(&mut self, a: Slice, b: Slice) -> Result<Slice> {
        if a.min(b) == Slice::NONE || a == b {
            return Ok(a.min(b));
        }
        self.remembered(Call::And(a, b), |it| {
            let edges = Edges::from_slice(it.edges(a)).into_iter();
            edges.map(|(symbol, rest)| Ok((symbol, it.and(rest, it.after(b, symbol))?))).collect()
        })
    }

    /// What the transducer makes of `set`, when it starts in `state`.
    pub fn image(&mut self, set: Slice, state: u32) -> Result<Slice> {
        if set <= Slice::END {
            return Ok(if self.steps.0.accepts(state) { set } else { Slice::NONE });
        }
        self.remembered(Call::Image(set, state), |it| {
            let mut moves = SmallVec::<[_; 16]>::new();
            for &(reads, rest) in it.edges(set) {
                moves.extend(it.steps.reading(state, Some(reads)).filter_map(|(writes, to)| Some((writes?, rest, to))));
            }
            budget::tick(2 * moves.len())?;
            moves.into_iter().map(|(writes, rest, to)| Ok((writes, it.image(rest, to)?))).collect()
        })
    }

    /// Whether `set` has `word`.
    pub fn contains(&self, set: Slice, word: impl IntoIterator<Item = Symbol>) -> bool {
        word.into_iter().fold(set, |set, symbol| self.after(set, symbol)) == Slice::END
    }

    /// The same words.
    pub fn to_dfa(&self, set: Slice) -> Result<Dfa> {
        let expand = |&set: &Slice, edges: &mut Vec<_>| {
            edges.extend(self.edges(set));
            Ok(set == Slice::END)
        };
        Dfa::explore(set, expand)
    }
}
