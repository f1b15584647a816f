//! A plain evaluator of HS that follows the definitions. It lists every path up to some length, so on a model with
//! cycles it is right only for formulas that look no further.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use crate::base::StateId;
use crate::checker::Semantics;
use crate::logic::{Formula, Kind, Measure, Quantifier, Regex, Relation, Term, Unary, Which};
use crate::model::{Kripke, Listing};

/// A path, and where on it the interval starts. State-based, nothing comes before the interval.
pub type Interval = (Vec<StateId>, usize);

type Endpoints = (usize, usize);

/// The paths from `starts` of up to `longest` states, shorter ones first.
pub fn paths(model: &Kripke, starts: impl Iterator<Item = StateId>, longest: usize) -> Vec<Vec<StateId>> {
    let (mut paths, mut next) = (Vec::from_iter(starts.map(|state| vec![state])), 0);
    while let Some(path) = paths.get(next).filter(|path| path.len() < longest).cloned() {
        paths.extend(model.graph().successors(path[path.len() - 1]).iter().map(|&s| [&path[..], &[s]].concat()));
        next += 1;
    }
    paths
}

/// Allen's relation from one pair of endpoints to another, or its inverse.
pub fn relates(relation: Relation, inverse: bool, from: Endpoints, to: Endpoints) -> bool {
    let ((x, y), (v, z)) = if inverse { (to, from) } else { (from, to) };
    match relation {
        Relation::A => y == v,
        Relation::B => x == v && z < y,
        Relation::E => x < v && y == z,
        Relation::D => x < v && z < y,
        Relation::L => y < v,
        Relation::O => x < v && v < y && y < z,
    }
}

/// The endpoints of every interval of a path of `length` states.
pub fn endpoints(length: usize) -> impl Iterator<Item = Endpoints> {
    (0..length).flat_map(move |start| (start..length).map(move |end| (start, end)))
}

pub struct Plain<'a> {
    model: &'a Kripke,
    strict: bool,
    tree: bool,
    as_first: fn(StateId) -> StateId,
    /// Every interval of the semantics, points included, shorter paths first.
    intervals: Vec<Interval>,
    /// The paths that are not extended, on which two intervals can lie together.
    lines: Vec<Vec<StateId>>,
    /// Where each interval lies: the index of a line, and the endpoints there.
    places: HashMap<Interval, Vec<(usize, Endpoints)>>,
    known: RefCell<HashMap<(usize, u32, Interval), bool>>,
}

impl<'a> Plain<'a> {
    /// The state-based or the tree semantics on the paths of `model` that have up to `horizon` states.
    pub fn new(model: &'a Kripke, semantics: Semantics, strict: bool, horizon: usize) -> Self {
        Self::with_inputs(model, semantics, strict, horizon, |state| state)
    }

    /// The same where several states stand for one that was entered by different inputs. No interval tells how its
    /// first state was entered, so `as_first` gives the same for them all.
    pub fn with_inputs(
        model: &'a Kripke,
        semantics: Semantics,
        strict: bool,
        horizon: usize,
        as_first: fn(StateId) -> StateId,
    ) -> Self {
        let tree = semantics == Semantics::Tree;
        let mut lines = paths(model, model.states().filter(|s| !tree || model.initial().contains(s)), horizon);
        let starts = |path: &Vec<StateId>| 0..if tree { path.len() } else { 1 };
        let intervals = lines.iter().flat_map(|path| starts(path).map(|start| (path.clone(), start))).collect();
        lines.retain(|path| path.len() == horizon || model.graph().successors(path[path.len() - 1]).is_empty());
        let mut plain =
            Self { model, strict, tree, as_first, intervals, lines, places: HashMap::new(), known: RefCell::default() };
        for (index, line) in plain.lines.iter().enumerate() {
            for (x, y) in endpoints(line.len()) {
                plain.places.entry(plain.interval(&line[..=y], x)).or_default().push((index, (x, y)));
            }
        }
        plain
    }

    /// The interval from `start` to the end of `path`.
    pub fn interval(&self, path: &[StateId], start: usize) -> Interval {
        if self.tree {
            (path.into(), start)
        } else {
            ([&[(self.as_first)(path[start])], &path[start + 1..]].concat(), 0)
        }
    }

    fn counts(&self, (path, start): &Interval) -> bool {
        path.len() - start > usize::from(self.strict)
    }

    /// The intervals that count, shorter paths first.
    pub fn intervals(&self) -> impl Iterator<Item = &Interval> {
        self.intervals.iter().filter(|interval| self.counts(interval))
    }

    /// Whether `test` holds in `state`.
    pub fn passes(&self, test: &Formula, state: StateId) -> bool {
        self.holds(test, &(vec![state], 0))
    }

    /// The values of `test` in each of `states`, or on each step between them if it speaks of steps.
    fn values(&self, test: &Formula, states: &[StateId]) -> Vec<bool> {
        match test.is_on_step() {
            true => states.windows(2).map(|step| self.on_step(test, step[0], step[1])).collect(),
            false => states.iter().map(|&state| self.passes(test, state)).collect(),
        }
    }

    fn on_step(&self, test: &Formula, source: StateId, target: StateId) -> bool {
        let mut parts = test.parts().into_iter().map(|part| self.on_step(part, source, target));
        match test.kind() {
            Kind::Unary(Unary::Next, part) => self.passes(part, target),
            Kind::Const(_) | Kind::Atom(_) => self.passes(test, source),
            Kind::Not(_) => parts.all(|value| !value),
            Kind::Or(_) => parts.any(|value| value),
            Kind::Implies(..) => parts.next() <= parts.next(),
            Kind::Iff(..) => parts.next() == parts.next(),
            _ => parts.all(|value| value),
        }
    }

    /// What `measure` comes to on `interval`.
    pub fn measure(&self, measure: &Measure, (path, start): &Interval) -> i64 {
        let amount = |term: &Term| match term {
            Term::Len => path.len() - start,
            Term::Count(test) => self.values(test, &path[*start..]).into_iter().filter(|&value| value).count(),
            Term::Sum(_) => panic!("a listed model has no numbers"),
        };
        measure.constant + measure.terms.iter().map(|(factor, term)| factor * amount(term) as i64).sum::<i64>()
    }

    fn chop(&self, parts: &[Formula], interval @ (path, start): &Interval) -> bool {
        let [first, rest @ ..] = parts else { panic!("a chop has parts") };
        let fits = |interval: &Interval| self.counts(interval) && self.holds(first, interval);
        match rest {
            [] => fits(interval),
            _ => (*start..path.len())
                .any(|cut| fits(&(path[..=cut].to_vec(), *start)) && self.chop(rest, &self.interval(path, cut))),
        }
    }

    /// Whether `formula` holds on `interval`. The formula must outlive the evaluator.
    pub fn holds(&self, formula: &Formula, interval: &Interval) -> bool {
        let states = &interval.0[interval.1..];
        let count = |test: &Formula| self.values(test, states).into_iter().filter(|&value| value).count();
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
            Kind::States(Which::All, test) => !self.values(test, states).contains(&false),
            Kind::States(Which::Some, test) => count(test) > 0,
            Kind::States(Which::None, test) => count(test) == 0,
            Kind::States(Which::First, test) => self.passes(test, states[0]),
            Kind::States(Which::Last, test) => self.passes(test, states[states.len() - 1]),
            Kind::Len(comparison, n) => comparison.holds(states.len() as u64, u64::from(*n)),
            Kind::Count(test, comparison, n) => comparison.holds(count(test) as u64, u64::from(*n)),
            Kind::Regex(regex) => self.ends_of_matches(regex, states, vec![0]).contains(&states.len()),
            Kind::Compare(measure, comparison) => comparison.holds(self.measure(measure, interval), 0),
            Kind::Chop(parts) => self.chop(parts, interval),
            Kind::Unary(..)
            | Kind::Bounded(..)
            | Kind::Binary(..)
            | Kind::Paths(..)
            | Kind::Quantified(..)
            | Kind::Freeze(..) => {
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

    /// The intervals that count, and that stand in a relation to `interval` on some path.
    pub fn related(&self, relation: Relation, inverse: bool, interval: &Interval) -> BTreeSet<Interval> {
        let on_line = |&(line, own): &(usize, _)| {
            let line = &self.lines[line];
            let others = endpoints(line.len()).filter(move |&other| relates(relation, inverse, own, other));
            others.map(|(v, z)| self.interval(&line[..=z], v))
        };
        self.places[interval].iter().flat_map(on_line).filter(|other| self.counts(other)).collect()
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
