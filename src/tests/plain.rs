//! A plain evaluator that follows the definitions. It lists every trace, so it needs an acyclic model.

use crate::base::StateId;
use crate::checker::Semantics;
use crate::logic::{Formula, Kind, Quantifier, Regex, Relation, Which};
use crate::model::{Kripke, Listing};

/// A path, and where on it the interval starts. State-based, nothing comes before the interval.
pub type Interval = (Vec<StateId>, usize);

pub struct Plain<'a> {
    model: &'a Kripke,
    strict: bool,
    /// Every interval of the semantics, points included, shorter paths first.
    intervals: Vec<Interval>,
    tree: bool,
    known: std::cell::RefCell<std::collections::HashMap<(usize, u32, Interval), bool>>,
}

impl<'a> Plain<'a> {
    /// The state-based or the tree semantics on `model`.
    pub fn new(model: &'a Kripke, semantics: Semantics, strict: bool) -> Self {
        let tree = semantics == Semantics::Tree;
        let mut paths: Vec<_> =
            model.states().filter(|s| !tree || model.initial().contains(s)).map(|s| vec![s]).collect();
        let mut next = 0;
        while let Some(path) = paths.get(next).cloned() {
            assert!(path.len() <= model.states().len(), "the model has a cycle");
            paths.extend(model.graph().successors(path[path.len() - 1]).iter().map(|&s| [&path[..], &[s]].concat()));
            next += 1;
        }
        let starts = |path: &Vec<StateId>| 0..if tree { path.len() } else { 1 };
        let intervals = paths.iter().flat_map(|path| starts(path).map(|start| (path.clone(), start))).collect();
        Self { model, strict, intervals, tree, known: Default::default() }
    }

    fn counts(&self, (path, start): &Interval) -> bool {
        path.len() - start > usize::from(self.strict)
    }

    /// The intervals that count, shorter paths first.
    pub fn intervals(&self) -> impl Iterator<Item = &Interval> {
        self.intervals.iter().filter(|interval| self.counts(interval))
    }

    /// The length of a shortest initial trace on which `formula` is false.
    pub fn shortest_counterexample(&self, formula: &Formula) -> Option<usize> {
        let mut initial =
            self.intervals().filter(|(path, start)| *start == 0 && self.model.initial().contains(&path[0]));
        initial.find(|interval| !self.holds(formula, interval)).map(|(path, _)| path.len())
    }

    /// Whether `test` holds in `state`.
    pub fn passes(&self, test: &Formula, state: StateId) -> bool {
        self.holds(test, &(vec![state], 0))
    }

    /// Whether `formula` holds on `interval`. The formula must outlive the evaluator.
    pub fn holds(&self, formula: &Formula, interval: &Interval) -> bool {
        let states = &interval.0[interval.1..];
        let count = |test: &Formula| states.iter().filter(|&&state| self.passes(test, state)).count();
        match formula.kind() {
            Kind::Const(value) => *value,
            Kind::Atom(atom) => states.iter().all(|&state| self.model.holds(atom.id, state)),
            Kind::Not(f) => !self.holds(f, interval),
            Kind::And(parts) => parts.iter().all(|f| self.holds(f, interval)),
            Kind::Or(parts) => parts.iter().any(|f| self.holds(f, interval)),
            Kind::Implies(f, g) => !self.holds(f, interval) || self.holds(g, interval),
            Kind::Iff(f, g) => self.holds(f, interval) == self.holds(g, interval),
            Kind::Macro(_, f) => self.holds(f, interval),
            Kind::Modal(modality, _) => self.power(formula, modality.times, interval),
            Kind::Everywhere(f) => {
                self.holds(f, interval) && self.related(Relation::E, false, interval).iter().all(|i| self.holds(f, i))
            }
            Kind::States(Which::All, test) => count(test) == states.len(),
            Kind::States(Which::Some, test) => count(test) > 0,
            Kind::States(Which::None, test) => count(test) == 0,
            Kind::States(Which::First, test) => self.passes(test, states[0]),
            Kind::States(Which::Last, test) => self.passes(test, states[states.len() - 1]),
            Kind::Len(comparison, n) => comparison.holds(states.len() as u64, u64::from(*n)),
            Kind::Count(test, comparison, n) => comparison.holds(count(test) as u64, u64::from(*n)),
            Kind::Regex(regex) => self.ends_of_matches(regex, states, vec![0]).contains(&states.len()),
            Kind::Compare(..)
            | Kind::Chop(_)
            | Kind::Unary(..)
            | Kind::Bounded(..)
            | Kind::Binary(..)
            | Kind::Paths(..) => {
                panic!("not HS")
            }
        }
    }

    fn power(&self, formula: &Formula, times: u32, interval: &Interval) -> bool {
        let Kind::Modal(modality, part) = formula.kind() else { panic!("not a modality") };
        let key = (formula.id(), times, interval.clone());
        if times == 0 {
            return self.holds(part, interval);
        } else if let Some(&known) = self.known.borrow().get(&key) {
            return known;
        }
        let sought = modality.quantifier == Quantifier::Exists;
        let related = self.related(modality.relation, modality.inverse, interval);
        let holds = related.iter().any(|other| self.power(formula, times - 1, other) == sought) == sought;
        self.known.borrow_mut().insert(key, holds);
        holds
    }

    fn related(&self, relation: Relation, inverse: bool, interval: &Interval) -> Vec<Interval> {
        let through = |first, (second, second_inverse), long: bool| {
            let between = self.related(first, inverse && relation != Relation::O, interval);
            let between = between.iter().filter(|(path, start)| !long || path.len() - start > 1);
            between.flat_map(|between| self.related(second, second_inverse, between)).collect()
        };
        match (relation, inverse) {
            (Relation::D, _) => through(Relation::B, (Relation::E, inverse), false),
            (Relation::L, _) => through(Relation::A, (Relation::A, inverse), true),
            (Relation::O, false) => through(Relation::E, (Relation::B, true), true),
            (Relation::O, true) => through(Relation::B, (Relation::E, true), true),
            (_, false) => self.intervals().filter(|other| self.relates(relation, interval, other)).cloned().collect(),
            (_, true) => self.intervals().filter(|other| self.relates(relation, other, interval)).cloned().collect(),
        }
    }

    fn relates(&self, relation: Relation, (a, x): &Interval, (b, v): &Interval) -> bool {
        match (relation, self.tree) {
            (Relation::A, false) => a.last() == b.first(),
            (Relation::A, true) => b.starts_with(a) && *v == a.len() - 1,
            (Relation::B, _) => x == v && b.len() < a.len() && a.starts_with(b),
            (Relation::E, false) => b.len() < a.len() && a.ends_with(b),
            (Relation::E, true) => a == b && x < v,
            _ => panic!("a derived relation"),
        }
    }

    /// Where a match of `regex` that starts at one of `from` can end.
    fn ends_of_matches(&self, regex: &Regex, states: &[StateId], from: Vec<usize>) -> Vec<usize> {
        let mut ends: Vec<usize> = match regex {
            Regex::Letter(test) => from
                .into_iter()
                .filter(|&at| at < states.len() && self.passes(test, states[at]))
                .map(|at| at + 1)
                .collect(),
            Regex::Sequence(parts) => parts.iter().fold(from, |from, part| self.ends_of_matches(part, states, from)),
            Regex::Choice(parts) => {
                parts.iter().flat_map(|part| self.ends_of_matches(part, states, from.clone())).collect()
            }
            Regex::Repeat(part, min, max) => {
                let turns =
                    std::iter::successors(Some(from), |from| Some(self.ends_of_matches(part, states, from.clone())));
                turns
                    .take(max.unwrap_or(min + states.len() as u32) as usize + 1)
                    .skip(*min as usize)
                    .flatten()
                    .collect()
            }
        };
        ends.sort_unstable();
        ends.dedup();
        ends
    }
}
