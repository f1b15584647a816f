//! Hash-consed terms. Each stands for a language: the continuations of the trace that are accepted.

use hashbrown::HashTable;

use super::facts::{Facts, Lengths};
use crate::base::{HashMap, HashSet, Interner, Stop, budget, hash_of, signed_id_type};

signed_id_type! {
    /// A set of model states, which a monitor knows only by asking whether the current state is in it.
    pub Probe
}

impl Probe {
    /// Its bit in a summary of a set of probes. Several probes may share one.
    pub fn bit(self) -> u128 {
        u128::from(self.index() != 0) << (self.index() % 128)
    }
}

signed_id_type! {
    /// A state of a monitor.
    pub Term
}

/// The size of the store at which a job stops, with room left below the 31 bits of a term and the 32 of an offset.
const MOST_TERMS: usize = 1 << 30;
const MOST_PARTS: usize = u32::MAX as usize / 8 * 7;

/// The words that a term stands for, but for its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    True,
    /// Those of all the terms in this stretch of [`Terms::parts`].
    And {
        start: u32,
        len: u32,
    },
    /// Those on which the two agree.
    Iff(Term, Term),
    /// Those with at least so many states in the probe.
    AtLeast(Probe, u32),
    /// Those that weigh at least one of [`Terms::amounts`] on one of [`Terms::scales`].
    Reaches {
        scale: u32,
        least: u32,
    },
    /// Those with a first state, which is in the probe.
    First(Probe),
    /// Those with a last state, which is in the probe.
    Last(Probe),
    /// Any one state, then a word of the term.
    Skip(Term),
    /// Those with a non-empty suffix, proper or not, in the term.
    Suffix(Term),
    /// Those with a non-empty proper prefix in the term.
    Prefix(Term),
    /// Those that the model can continue, by one state or more, to a word of the term.
    Extend(Term),
    /// Those with a state such that the part up to it is in the first term, and the part from it on in the second.
    Chop(Term, Term),
    /// Those of a state of a regex's NFA.
    Nfa {
        table: u32,
        state: u32,
    },
    /// Those of a state of a minimal DFA.
    Dfa {
        table: u32,
        state: u32,
    },
}

/// How a state is weighed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scale {
    /// It weighs the sum of the weights of the probes that it is in.
    pub summands: Vec<(i128, Probe)>,
    /// The scale for the states after it, if that is another.
    pub then: Option<u32>,
    /// Whether one of those may weigh less than 0, and whether more.
    pub signs: [bool; 2],
}

/// The store of terms. Its constructors simplify, so that equal sets of words mostly get equal terms.
pub struct Terms {
    pub(super) nodes: Vec<Node>,
    pub(super) facts: Vec<Facts>,
    parts: Vec<Term>,
    simple: HashMap<Node, Term>,
    /// Conjunctions with their hashes, which spare a look at the parts when the table grows.
    conjunctions: HashTable<(u32, Term)>,
    /// The probes that each table of an NFA or DFA asks about.
    pub(super) table_probes: Vec<Vec<Probe>>,
    pub(super) scales: Interner<Scale>,
    pub(super) amounts: Interner<i128>,
    pub(super) at_length: HashMap<(Term, u32), Term>,
    /// For each signed term, the last conjunction under construction that had it as a part.
    pub(super) stamps: Vec<u64>,
    pub(super) stamp: u64,
    /// Ticks not yet put on the clock.
    pub(super) work: usize,
}

impl Default for Terms {
    fn default() -> Self {
        Self {
            nodes: vec![Node::True],
            facts: vec![Facts::TRUE],
            parts: Vec::new(),
            simple: HashMap::default(),
            conjunctions: HashTable::new(),
            table_probes: Vec::new(),
            scales: Interner::default(),
            amounts: Interner::default(),
            at_length: HashMap::default(),
            stamps: vec![0; 2],
            stamp: 0,
            work: 0,
        }
    }
}

impl Terms {
    /// How many terms there are, not counting negations.
    pub fn count(&self) -> usize {
        self.nodes.len()
    }

    /// Puts the work since the last call on the clock. Stops the job before the store outgrows its 32-bit ids.
    #[inline]
    pub(super) fn charge(&mut self, more: usize) -> Result<(), Stop> {
        if self.nodes.len() > MOST_TERMS || self.parts.len() > MOST_PARTS {
            return Err(Stop::Memory);
        }
        budget::tick(more + std::mem::take(&mut self.work))
    }

    #[inline]
    pub(super) fn node(&self, term: Term) -> Node {
        self.nodes[term.index()]
    }

    /// The parts of a conjunction, whatever its sign; none for any other term.
    #[inline]
    pub(super) fn parts(&self, term: Term) -> &[Term] {
        match self.node(term) {
            Node::And { start, len } => &self.parts[start as usize..][..len as usize],
            _ => &[],
        }
    }

    pub(super) fn push(&mut self, node: Node, facts: Facts) -> Term {
        self.work += 8;
        self.nodes.push(node);
        self.facts.push(facts);
        self.stamps.extend([0, 0]);
        Term::new(self.nodes.len() - 1)
    }

    pub(super) fn intern(&mut self, node: Node) -> Term {
        self.work += 2;
        if let Some(&term) = self.simple.get(&node) {
            return term;
        }
        let term = self.push(node, self.facts_of(node));
        self.simple.insert(node, term);
        term
    }

    /// The conjunction of `parts`, which are sorted and simplified.
    pub(super) fn intern_conjunction(&mut self, parts: &[Term]) -> Term {
        match parts {
            [] => return Term::TRUE,
            [only] => return *only,
            _ => {}
        }
        let spread = |hash: u32| u64::from(hash).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = hash_of(parts) as u32;
        let same = |&(its_hash, term): &(u32, Term)| its_hash == hash && self.parts(term) == parts;
        if let Some(&(_, term)) = self.conjunctions.find(spread(hash), same) {
            return term;
        }
        let start = u32::try_from(self.parts.len()).expect("`charge` stops a job long before");
        self.parts.extend_from_slice(parts);
        let term = self.push(Node::And { start, len: parts.len() as u32 }, self.facts_of_conjunction(parts));
        self.conjunctions.insert_unique(spread(hash), (hash, term), |&(hash, _)| spread(hash));
        term
    }

    /// The words on which `a` and `b` agree.
    pub fn iff(&mut self, a: Term, b: Term) -> Term {
        let (low, high) = (a.min(b).positive(), a.max(b).positive());
        let same = match low {
            _ if low == high => Term::TRUE,
            Term::TRUE => high,
            _ => self.intern(Node::Iff(low, high)),
        };
        same.negated_if(a.is_negated() != b.is_negated())
    }

    /// The words with at least `count` states in `probe`.
    pub fn at_least(&mut self, probe: Probe, count: u32) -> Term {
        match (probe, count) {
            (_, 0) => Term::TRUE,
            (Probe::FALSE, _) => Term::FALSE,
            _ => self.intern(Node::AtLeast(probe, count)),
        }
    }

    /// The words of at least `length` states.
    pub(super) fn longer(&mut self, length: u32) -> Term {
        self.at_least(Probe::TRUE, length)
    }

    /// The two bounds that say that a word has one of `lengths`.
    pub(super) fn bounds(&mut self, lengths: Lengths) -> [Term; 2] {
        let upper = if lengths.is_bounded() { !self.longer(lengths.max + 1) } else { Term::TRUE };
        [self.longer(lengths.min), upper]
    }

    /// The words whose first state is in `probe`.
    pub fn first(&mut self, probe: Probe) -> Term {
        if probe.positive() == Probe::TRUE { self.at_least(probe, 1) } else { self.intern(Node::First(probe)) }
    }

    /// The words whose last state is in `probe`.
    pub fn last(&mut self, probe: Probe) -> Term {
        if probe.positive() == Probe::TRUE { self.at_least(probe, 1) } else { self.intern(Node::Last(probe)) }
    }

    /// `n`, if `term` says just that the word has at least `n` states.
    fn as_lower_bound(&self, term: Term) -> Option<u32> {
        match self.node(term) {
            _ if term.is_negated() => None,
            Node::True => Some(0),
            Node::AtLeast(Probe::TRUE, length) => Some(length),
            _ => None,
        }
    }

    /// Any one state, then a word of `term`.
    pub fn skip(&mut self, term: Term) -> Term {
        match self.as_lower_bound(term) {
            Some(length) => self.longer(length.saturating_add(1)),
            None if term == Term::FALSE => term,
            None => self.intern(Node::Skip(term)),
        }
    }

    /// The words with a non-empty suffix, proper or not, in `term`.
    pub fn suffix(&mut self, term: Term) -> Term {
        match (self.node(term), term.is_negated()) {
            (Node::True, false) => self.longer(1),
            (Node::True, true) => term,
            (Node::First(probe), negated) => self.at_least(probe.negated_if(negated), 1),
            (Node::Last(probe), negated) => self.last(probe.negated_if(negated)),
            _ if self.is_closed_leftwards(term) => term,
            _ => self.intern(Node::Suffix(term)),
        }
    }

    /// The words with a non-empty proper prefix in `term`.
    pub fn prefix(&mut self, term: Term) -> Term {
        match self.as_lower_bound(term) {
            Some(length) => self.longer(length.max(1).saturating_add(1)),
            None if self.lengths(term).max == 0 => Term::FALSE,
            None => self.intern(Node::Prefix(term)),
        }
    }

    /// The words that the model can continue, by one state or more, to a word of `term`.
    pub fn extend(&mut self, term: Term) -> Term {
        if self.lengths(term).max == 0 { Term::FALSE } else { self.intern(Node::Extend(term)) }
    }

    /// The words with a state such that the part up to it is in `before`, and the part from it on in `after`.
    pub fn chop(&mut self, before: Term, after: Term) -> Term {
        let is_void = self.lengths(before).max == 0 || self.lengths(after).max == 0;
        if is_void { Term::FALSE } else { self.intern(Node::Chop(before, after)) }
    }

    /// The probes that `roots` and their derivatives may ask about, unsigned and sorted.
    pub(super) fn support(&self, roots: &[Term]) -> Vec<Probe> {
        let (mut pending, mut probes) = (roots.to_vec(), Vec::new());
        let (mut seen, mut seen_tables) = (HashSet::default(), HashSet::default());
        while let Some(term) = pending.pop() {
            match self.node(term) {
                _ if !seen.insert(term.index()) => {}
                Node::True => {}
                Node::And { .. } => pending.extend_from_slice(self.parts(term)),
                Node::Iff(a, b) | Node::Chop(a, b) => pending.extend([a, b]),
                Node::Reaches { scale, .. } => probes.extend(self.weighed_probes(scale)),
                Node::AtLeast(probe, _) | Node::First(probe) | Node::Last(probe) => probes.push(probe),
                Node::Skip(part) | Node::Suffix(part) | Node::Prefix(part) | Node::Extend(part) => pending.push(part),
                Node::Nfa { table, .. } | Node::Dfa { table, .. } => {
                    if seen_tables.insert(table) {
                        probes.extend_from_slice(&self.table_probes[table as usize]);
                    }
                }
            }
        }
        let mut probes: Vec<_> = probes.into_iter().map(Probe::positive).filter(|&p| p != Probe::TRUE).collect();
        probes.sort_unstable();
        probes.dedup();
        probes
    }
}
