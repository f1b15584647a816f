//! The rules of a machine by location: a graph whose edges speak only of counters.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use super::cases::positive;
use super::machine::{Machine, Sort, Updates};
use crate::base::{AtomId, Graph, HashMap, HashSet, Interner, Result, StateId, budget};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Variable};

/// The locations that edges lead to from the initial ones. The counters may keep a run from some of them.
#[derive(Clone, Debug)]
pub struct Control {
    pub locations: Vec<Location>,
    /// In the order of their sources. The guard of each can be true.
    pub edges: Vec<Edge>,
    /// The atoms that have one value on each edge.
    pub atoms: Vec<AtomId>,
}

/// A value of the finite variables.
#[derive(Clone, Debug)]
pub struct Location {
    pub values: Vec<(Variable, Int)>,
    /// The values of the counters with which a run starts here.
    pub initial: Formula,
    /// The edges that leave it.
    pub edges: Range<usize>,
}

/// One case of a rule at one location.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub rule: usize,
    /// Over the counters, and the next values that `updates` leaves open. It keeps natural numbers natural.
    pub guard: Formula,
    /// Of the counters that may change.
    pub updates: Updates,
    /// The values of [`Control::atoms`], in its source state or on the step.
    pub atoms: Vec<bool>,
}

/// The values of the finite variables, in their order.
pub(super) type Place = Vec<(Variable, Int)>;

impl Control {
    /// The graph of `machine`, with its edges split by the values of `atoms`.
    pub fn new(machine: &Machine, atoms: &[AtomId]) -> Result<Self> {
        let (mut places, mut initial) = (Interner::default(), Vec::<Vec<Formula>>::new());
        let finite = Vec::from_iter(machine.finite().map(|variable| machine.next(variable)));
        machine.split(positive(&machine.initial.rename(|it| machine.next(it))), &finite, &mut |case| {
            let counters = case.chosen.iter().filter(|choice| !machine.sort(choice.0).is_finite());
            let start = Formula::all(counters.map(|(variable, value)| Formula::equal(*variable, value))) & case.rest;
            let start = start.rename(|variable| machine.previous(variable).unwrap_or(variable));
            if is_lower_bounds(case.rest) || !(&start & machine.sorts_of(start.variables())).is_empty()? {
                let place = places.intern(machine.finite().map(|it| (it, case.number(machine.next(it)))).collect());
                initial.resize(places.values().len(), Vec::new());
                initial[place].push(start);
            }
            Ok(true)
        })?;
        let naturals = machine.sorts_of(machine.counters());
        let mut initial = initial.into_iter().map(|starts| Formula::any(starts) & &naturals);
        let mut control = Self { locations: Vec::new(), edges: Vec::new(), atoms: atoms.to_vec() };
        while let Some(values) = places.values().get(control.locations.len()).cloned() {
            let (from, first) = (control.locations.len(), control.edges.len());
            for (place, edge) in machine.edges_at(&values, atoms)? {
                control.edges.push(Edge { from, to: places.intern(place), ..edge });
            }
            let initial = initial.next().unwrap_or(Formula::constant(false));
            control.locations.push(Location { values, initial, edges: first..control.edges.len() });
        }
        Ok(control)
    }

    /// The location of a state.
    pub fn location_of(&self, point: &Point) -> Option<usize> {
        self.locations.iter().position(|it| it.values.iter().all(|(variable, value)| point[*variable] == *value))
    }

    /// The same graph, in which edges that differ only in their guards and rules are one. It has the first rule.
    pub fn joined(&self) -> Self {
        let mut joined = Self { edges: Vec::new(), ..self.clone() };
        for location in &mut joined.locations {
            let (first, mut known) = (joined.edges.len(), HashMap::default());
            for edge in &self.edges[location.edges.clone()] {
                let index = *known.entry((edge.to, &edge.updates, &edge.atoms)).or_insert(joined.edges.len());
                match joined.edges.get_mut(index) {
                    Some(earlier) => earlier.guard = &earlier.guard | &edge.guard,
                    None => joined.edges.push(edge.clone()),
                }
            }
            location.edges = first..joined.edges.len();
        }
        joined
    }

    /// The strongly connected sets of locations, each after those that it reaches.
    pub fn components(&self) -> Result<Vec<Vec<usize>>> {
        let edges = self.edges.iter().map(|edge| (StateId::new(edge.from), StateId::new(edge.to)));
        let (graph, mut found) = (Graph::from_edges(self.locations.len(), edges), Vec::new());
        let all = FixedBitSet::from_iter(0..self.locations.len());
        graph.each_component(&all, |members, _| found.push(members.iter().map(|it| it.index()).collect()))?;
        Ok(found)
    }
}

fn value_in(place: &Place, variable: Variable) -> Option<Linear> {
    place.binary_search_by_key(&variable, |it| it.0).ok().map(|at| (&place[at].1).into())
}

/// Whether `test` asks a finite variable for another value than it has at `place`. That rules out most rules at once.
fn is_elsewhere(test: &Formula, place: &Place) -> bool {
    let Node::Zero(term) = test.node() else { return false };
    let [(variable, _)] = term.terms() else { return false };
    place.binary_search_by_key(variable, |it| it.0).is_ok_and(|at| !term.value_by(|_| place[at].1.clone()).is_zero())
}

/// Whether large enough values meet `formula`, by its shape.
fn is_lower_bounds(formula: &Formula) -> bool {
    let grows = |term: &Linear| term.terms().iter().all(|term| term.1.is_positive());
    formula.conjuncts().iter().all(|part| matches!(part.node(), Node::NonNegative(term) if grows(term)))
}

impl Machine {
    /// The edges from `place`, each with its target. Their `from` and `to` are not filled in.
    pub(super) fn edges_at(&self, place: &Place, atoms: &[AtomId]) -> Result<Vec<(Place, Edge)>> {
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        let marks = Vec::from_iter((0..atoms.len()).map(|index| self.spare(index)));
        let marked = self.marked(atoms);
        let here = |variable| value_in(place, variable);
        for (index, rule) in self.rules.iter().enumerate() {
            if rule.guard.conjuncts().iter().any(|part| is_elsewhere(part, place)) {
                budget::tick(2)?;
                continue;
            }
            budget::tick(30 + 30 * rule.updates.len())?;
            let guard = if place.is_empty() { rule.guard.clone() } else { rule.guard.substitute(here) };
            if guard.as_constant() == Some(false) {
                continue;
            }
            let (mut parts, mut settled) = (vec![guard, self.on_rule(&marked, index).substitute(here)], marks.clone());
            for (variable, term) in &rule.updates {
                let term = term.as_ref().map(|term| term.substitute(here));
                if self.sort(*variable).is_finite() {
                    settled.push(self.next(*variable));
                    parts.extend(term.map(|term| Formula::equal(self.next(*variable), term)));
                } else {
                    parts.extend(term.map(|term| self.fits(*variable, &term)));
                }
            }
            self.split(positive(&Formula::all(parts)), &settled, &mut |case| {
                let (mut target, mut updates) = (place.clone(), Updates::new());
                for (variable, term) in &rule.updates {
                    let next = self.next(*variable);
                    match (place.binary_search_by_key(variable, |it| it.0), term) {
                        (Ok(at), _) => target[at].1 = case.number(next),
                        (_, Some(term)) => updates.push((*variable, Some(term.substitute(here)))),
                        (_, None) => updates.push((*variable, case.value(next).cloned())),
                    }
                }
                updates.retain(|(variable, term)| *term != Some((*variable).into()));
                if let Some(guard) = self.guard(case.rest, &updates)? {
                    let atoms = marks.iter().map(|&mark| case.number(mark).is_one()).collect();
                    let edge = (target, Edge { from: 0, to: 0, rule: index, guard, updates, atoms });
                    found.extend(seen.insert(edge.clone()).then_some(edge));
                }
                Ok(true)
            })?;
        }
        Ok(found)
    }

    /// The `rest` of a case, less its inputs and what the sorts imply, unless it cannot be true.
    fn guard(&self, rest: &Formula, updates: &Updates) -> Result<Option<Formula>> {
        let is_natural = |variable| self.is_current(variable) && *self.sort(variable) == Sort::Natural;
        let is_implied = |part: &&Formula| {
            let term = part.node().term().filter(|_| is_lower_bounds(part));
            term.is_some_and(|term| !term.constant().is_negative() && term.variables().all(is_natural))
        };
        let open = updates.iter().filter(|update| update.1.is_none()).map(|update| self.next(update.0));
        let guard =
            Formula::all(rest.conjuncts().iter().filter(|part| !is_implied(part)).cloned()) & self.sorts_of(open);
        let inputs = if self.compares_state(&guard) {
            Vec::new()
        } else {
            Vec::from_iter(guard.variables().split_off(&self.input(0)))
        };
        if inputs.is_empty() && is_lower_bounds(&guard) {
            return Ok(Some(guard));
        }
        let guard = (self.sorts_of(inputs.iter().copied()) & guard).project(&inputs)?;
        let sorts = self.sorts_of(guard.variables());
        let is_empty =
            guard.as_constant() == Some(false) || sorts.as_constant().is_none() && (sorts & &guard).is_empty()?;
        Ok((!is_empty).then_some(guard))
    }
}

impl Location {
    /// That a state is here.
    pub fn formula(&self) -> Formula {
        Formula::all(self.values.iter().map(|(variable, value)| Formula::equal(*variable, value)))
    }

    /// The state here with those `counters`.
    pub fn point(&self, counters: &Point) -> Point {
        let mut point = counters.clone();
        self.values.iter().for_each(|(variable, value)| point.set(*variable, value.clone()));
        point
    }
}

impl Edge {
    /// What it adds to each counter that it changes, if it only adds constants.
    pub fn effect(&self) -> Option<Vec<(Variable, Int)>> {
        let added = |(variable, term): &(Variable, Option<Linear>)| {
            let term = term.as_ref().filter(|term| term.terms() == [(*variable, Int::ONE)])?;
            Some((*variable, term.constant().clone()))
        };
        self.updates.iter().map(added).collect()
    }

    /// Whether it leaves no next value open.
    pub fn is_affine(&self) -> bool {
        self.updates.iter().all(|update| update.1.is_some())
    }

    /// The least value of each counter that it asks for, if it is a transition of a net: it asks for nothing else,
    /// greater counters lead to no smaller ones, and none goes below 0. Where an update adds up several counters and
    /// takes away a constant, the guard may also ask that the result is not negative.
    pub fn needs(&self) -> Option<Vec<(Variable, Int)>> {
        let (mut needs, mut sums) = (Vec::new(), Vec::new());
        for part in self.guard.conjuncts() {
            match part.node() {
                Node::NonNegative(term)
                    if let [(variable, factor)] = term.terms()
                        && factor.is_one() =>
                {
                    needs.push((*variable, -term.constant()));
                }
                Node::NonNegative(term) if self.updates.iter().any(|it| it.1.as_ref() == Some(term)) => sums.push(term),
                _ => return None,
            }
        }
        needs.retain(|need| need.1.is_positive());
        needs.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        needs.dedup_by_key(|need| need.0);
        let least = |variable| needs.iter().find(|need| need.0 == variable).map(|need| need.1.clone());
        let stays_natural = |term: &Linear| {
            term.terms().iter().all(|term| term.1.is_positive())
                && (sums.contains(&term) || !term.value_by(|it| least(it).unwrap_or_default()).is_negative())
        };
        self.updates.iter().all(|update| update.1.as_ref().is_some_and(stays_natural)).then_some(needs)
    }

    /// The counters after it, but for those that it leaves open. The finite variables stay as they are.
    pub fn apply(&self, point: &Point) -> Point {
        applied(&self.updates, point)
    }
}

/// `point` after the `updates` that have a term.
pub(super) fn applied(updates: &Updates, point: &Point) -> Point {
    let mut after = point.clone();
    for (variable, term) in updates {
        term.iter().for_each(|term| after.set(*variable, term.value(point)));
    }
    after
}
