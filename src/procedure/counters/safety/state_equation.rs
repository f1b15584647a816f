//! The state equation, for programs whose guards are any linear constraints: a reachable state is an initial one plus
//! what each edge adds, so many times.
//!
//! A guard that stays true once it is, as a threshold on a count of messages does, witnesses its edges: where it is
//! false, they have not been taken. Each state at the goal picks such a case, and if the equation has no solution there,
//! Farkas' lemma gives a clause that each step keeps: one of those guards is true, or some sum is within its first bound.

use std::collections::BTreeMap;

use crate::base::{HashMap, HashSet, Interner, Result, Stop, budget};
use crate::model::counters::{Move, Program};
use crate::procedure::counters::verdict::Verdict;
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Ranges, Simplex, Solver, Variable};

pub fn refute(program: &Program) -> Result<Verdict> {
    let (facts, mut equation) = (program.domain() & bounds(program)?, Equation::new(program)?);
    let mut lemmas = Vec::<Lemma>::new();
    for (location, site) in program.locations.iter().enumerate().filter(|it| it.1.goal.as_constant() != Some(false)) {
        let mut solver = Solver::new();
        solver.require(&(&site.goal & &facts))?;
        lemmas.iter().try_for_each(|lemma| solver.require(&lemma.at(program, location)))?;
        while solver.solve(&[])? {
            let point = solver.model();
            let holding = Vec::from_iter(equation.stable.iter().map(|guard| guard.holds(point)));
            let case = equation.stable.iter().zip(&holding).filter(|it| *it.1).map(|it| it.0.clone());
            let end = Formula::all(case.chain(site.goal.implicant(point))) & &facts;
            let lemma = equation.refute(location, &end, &holding)?.ok_or(Stop::GaveUp)?;
            solver.require(&lemma.at(program, location))?;
            lemmas.push(lemma);
        }
    }
    let at = |location| Formula::all(lemmas.iter().map(|lemma| lemma.at(program, location))) & &facts;
    Ok(Verdict::Unreachable(Vec::from_iter((0..program.locations.len()).map(at)).into()))
}

/// The terms that the conjuncts of `formula` keep from being negative.
fn inequalities(formula: &Formula) -> impl Iterator<Item = Linear> {
    formula.conjuncts().iter().flat_map(|part| match part.node() {
        Node::NonNegative(term) => vec![term.clone()],
        Node::Zero(term) => vec![term.clone(), -term],
        _ => Vec::new(),
    })
}

/// The different `terms` that are about counters alone.
fn distinct(program: &Program, terms: impl Iterator<Item = Linear>) -> Vec<Linear> {
    Interner::from_iter(terms.filter(|term| term.variables().all(|it| program.is_counter(it)))).values().to_vec()
}

/// What a guard leaves true after its step, where that is so at the start and no other step spoils it.
fn bounds(program: &Program) -> Result<Formula> {
    let left = |edge: &Move, term: Linear| {
        edge.change(&term).as_constant().filter(|change| change.is_negative()).map(|change| term.plus(-change))
    };
    let lefts = |edge| inequalities(&<&Move>::clone(&edge).guard).filter_map(move |term| left(edge, term));
    let mut found = Vec::new();
    for term in distinct(program, program.edges.iter().flat_map(lefts)) {
        if program.is_never_negative(&term) {
            continue;
        }
        budget::tick(15 * program.edges.len())?;
        let is_stronger = |own: Linear| own.terms() == term.terms() && own.constant() <= term.constant();
        let keeps = |edge| program.is_never_negative(&Move::change(edge, &term)) || lefts(edge).any(is_stronger);
        let (mut is_kept, bound) = (program.edges.iter().all(keeps), Formula::non_negative(term.clone()));
        for (_, site) in program.starts() {
            is_kept = is_kept && site.initial.is_subset(&bound)?;
        }
        found.extend(is_kept.then_some(bound));
    }
    Ok(Formula::all(found))
}

/// One of some guards holds, or a term is not negative. After the counters, it has a variable for each location.
struct Lemma {
    guards: Vec<Formula>,
    room: Linear,
}

impl Lemma {
    fn at(&self, program: &Program, location: usize) -> Formula {
        let is_here = |it: Variable| it.index().checked_sub(program.counters).map(|own| (own == location).into());
        Formula::any(self.guards.iter().cloned().chain([Formula::non_negative(self.room.substitute(is_here))]))
    }
}

/// How often an edge is taken, or how much of some variable it moves in all.
struct Column {
    variable: Variable,
    is_natural: bool,
    /// The stable guards of the edge.
    witnesses: Vec<usize>,
}

struct Equation {
    simplex: Simplex,
    counters: usize,
    /// The guards that no step makes false.
    stable: Vec<Formula>,
    columns: Vec<Column>,
    /// The counters at the end, and then for each location whether that is it.
    ends: Vec<Variable>,
    /// The variable of each sum of those that has been asked about.
    sums: HashMap<Linear, Variable>,
    /// The lower bounds that the initial states put on other variables.
    first: HashMap<Variable, Int>,
}

impl Equation {
    fn new(program: &Program) -> Result<Self> {
        let (mut simplex, counters) = (Simplex::new(), program.counters);
        let mut stable = Vec::new();
        for term in distinct(program, program.edges.iter().flat_map(|edge| inequalities(&edge.guard))) {
            let falls = program.edges.iter().position(|edge| !program.is_never_negative(&edge.change(&term)));
            budget::tick(10 * falls.unwrap_or(program.edges.len()))?;
            stable.extend(falls.is_none().then(|| Formula::non_negative(term)));
        }
        // The first variables are the values at the start.
        let size = counters + program.locations.len();
        let mut totals = Vec::from_iter((0..size).map(|_| vec![(simplex.variable(), Int::ONE)]));
        let mut first = HashMap::default();
        for term in Self::start(program)? {
            let variable = simplex.define(&term.clone().with_constant(0))?;
            let least = first.remove(&variable).max(Some(-term.constant()));
            simplex.set_lower(variable, least.clone());
            first.extend(least.map(|least| (variable, least)));
        }
        let (mut columns, mut seen) = (Vec::new(), HashSet::default());
        for edge in &program.edges {
            budget::tick(40 + 4 * stable.len())?;
            let witnesses =
                Vec::from_iter((0..stable.len()).filter(|&at| edge.guard.conjuncts().contains(&stable[at])));
            let place = |location| Variable::new(counters + location);
            let mut effects = BTreeMap::new();
            effects.insert(None, vec![(place(edge.from), -Int::ONE), (place(edge.to), Int::ONE)]);
            for (counter, new) in &edge.updates {
                let change = new - &Linear::from(*counter);
                let parts = change.terms().iter().map(|(source, factor)| (Some(*source), factor));
                for (source, factor) in parts.chain([(None, change.constant())]) {
                    effects.entry(source).or_default().push((*counter, factor.clone()));
                }
            }
            for (source, effect) in effects {
                let (effect, is_natural) = (Linear::new(effect, 0), source.is_none_or(|it| program.is_natural(it)));
                if seen.insert((effect.clone(), is_natural, witnesses.clone())) {
                    let variable = simplex.variable();
                    effect
                        .terms()
                        .iter()
                        .for_each(|(row, factor)| totals[row.index()].push((variable, factor.clone())));
                    columns.push(Column { variable, is_natural, witnesses: witnesses.clone() });
                }
            }
        }
        let ends = totals.into_iter().map(|total| simplex.define(&Linear::new(total, 0))).collect::<Result<_, _>>()?;
        Ok(Self { simplex, counters, stable, columns, ends, sums: HashMap::default(), first })
    }

    /// Terms that are not negative in any initial state.
    fn start(program: &Program) -> Result<Vec<Linear>> {
        let place = |location| Linear::from(Variable::new(program.counters + location));
        let starts = Vec::from_iter(program.starts().map(|(_, site)| (&site.initial, Ranges::of(&site.initial))));
        let mut terms = distinct(program, starts.iter().flat_map(|start| inequalities(start.0)));
        if starts.len() > 1 {
            budget::tick(10 * terms.len() * starts.len())?;
            let is_in = |term: &Linear, (initial, ranges): &(&Formula, Ranges)| {
                ranges.least(term).is_some_and(|it| !it.is_negative()) || inequalities(initial).any(|own| own == *term)
            };
            terms.retain(|term| starts.iter().all(|start| is_in(term, start)));
        }
        terms.extend(inequalities(&program.domain()));
        terms.extend((0..program.locations.len()).map(place));
        terms.push(program.starts().map(|start| place(start.0)).sum::<Linear>().plus(-1));
        terms.push(-(0..program.locations.len()).map(place).sum::<Linear>().plus(-1));
        Ok(terms)
    }

    /// Why no run ends at `location` within `end`, where just the stable guards that are `holding` are true.
    fn refute(&mut self, location: usize, end: &Formula, holding: &[bool]) -> Result<Option<Lemma>> {
        let places = self.counters..self.ends.len();
        let places = places.map(|at| Linear::from(Variable::new(at)).plus(-i64::from(at == self.counters + location)));
        let (mut asked, mut bounds) = (HashMap::default(), BTreeMap::new());
        for term in inequalities(end).chain(places) {
            budget::tick(20)?;
            let sum = term.clone().with_constant(0);
            if !self.sums.contains_key(&sum) {
                let variable = self.simplex.define(&sum.rename(|it| self.ends[it.index()]))?;
                self.sums.insert(sum.clone(), variable);
            }
            let least = bounds.entry(self.sums[&sum]).or_insert(-term.constant());
            *least = (-term.constant()).max(least.clone());
            asked.insert(self.sums[&sum], sum);
        }
        let (mark, mut disabled) = (self.simplex.mark(), HashMap::default());
        bounds.into_iter().for_each(|(variable, least)| self.simplex.set_lower(variable, Some(least)));
        for column in &self.columns {
            let witness = column.witnesses.iter().copied().find(|&guard| !holding[guard]);
            self.simplex.set_lower(column.variable, (column.is_natural || witness.is_some()).then_some(Int::ZERO));
            self.simplex.set_upper(column.variable, witness.map(|_| Int::ZERO));
            disabled.extend(witness.map(|witness| (column.variable, (witness, column.is_natural))));
        }
        let lemma = (!self.simplex.check()?).then(|| {
            let mut lemma = Lemma { guards: Vec::new(), room: Linear::default() };
            for (variable, multiplier) in self.simplex.conflict() {
                lemma.room += asked.get(variable).map(|sum| sum * multiplier).unwrap_or_default();
                lemma.room +=
                    self.first.get(variable).map(|least| Linear::from(least * multiplier)).unwrap_or_default();
                let witness = disabled.get(variable).filter(|(_, is_natural)| !is_natural || multiplier.is_positive());
                lemma.guards.extend(witness.map(|witness| self.stable[witness.0].clone()));
            }
            lemma
        });
        self.simplex.undo(mark);
        Ok(lemma)
    }
}
