//! Breadth-first search of a counter program. Where there are infinitely many initial states or successors, it takes
//! those nearest to their bounds, and starts again with more of them and more room.

use super::choices::Choices;
use super::verdict::Verdict;
use crate::base::budget::{self, tuning};
use crate::base::{HashMap, Interner, Result};
use crate::evidence::Invariant;
use crate::model::counters::{Path, Program, Step};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Variable};

/// It finds a run if there is one, and ends without one if the relevant counters take finitely many values.
pub fn search(program: &Program) -> Result<Verdict> {
    let (stepper, mut spread, mut room) = (Stepper::new(program)?, 1, tuning().first_sample);
    loop {
        let mut search = Search::new(&stepper, spread);
        for (location, site) in program.starts() {
            let mut add = |point: &Point| search.start(location, point);
            let is_all = stepper.starts(&site.initial, spread, &mut add)?;
            search.is_whole &= is_all;
        }
        if let Some(verdict) = search.run(room)? {
            return Ok(verdict);
        }
        (spread, room) = (spread + spread.div_ceil(2), room.saturating_mul(3));
    }
}

/// A shortest path to the goal from one of `starts`, if there is one.
pub fn search_from(program: &Program, starts: &[(usize, Point)]) -> Result<Option<Path>> {
    let stepper = Stepper::new(program)?;
    let mut search = Search::new(&stepper, 0);
    starts.iter().try_for_each(|(location, point)| search.start(*location, point))?;
    Ok(if let Some(Verdict::Reached { path, .. }) = search.run(usize::MAX)? { Some(path) } else { None })
}

/// Formulas, filed so that a state is only put to those that it has some chance with.
#[derive(Default)]
struct Sieve {
    /// Under a counter that they need above zero, in order.
    keyed: Vec<(Variable, usize)>,
    others: Vec<usize>,
}

impl Sieve {
    fn new<'a>(formulas: impl Iterator<Item = (usize, &'a Formula)> + Clone, counters: usize) -> Self {
        let needed = |formula: &'a Formula| {
            formula.conjuncts().iter().filter_map(move |part| match part.node() {
                Node::NonNegative(term) | Node::Zero(term) if term.constant().is_negative() => match term.terms() {
                    [(counter, _)] => Some(*counter).filter(|it| it.index() < counters),
                    _ => None,
                },
                _ => None,
            })
        };
        let (mut sieve, mut uses) = (Self::default(), HashMap::<_, usize>::default());
        formulas.clone().flat_map(|it| needed(it.1)).for_each(|counter| *uses.entry(counter).or_default() += 1);
        for (number, formula) in formulas {
            match needed(formula).min_by_key(|counter| uses[counter]) {
                Some(counter) => sieve.keyed.push((counter, number)),
                None => sieve.others.push(number),
            }
        }
        sieve.keyed.sort_unstable();
        sieve
    }

    /// The numbers of the formulas that may hold where just the counters of `values` are not zero.
    fn candidates<'a>(&'a self, values: &'a Linear) -> impl Iterator<Item = usize> + 'a {
        let filed = |counter| {
            let later = &self.keyed[self.keyed.partition_point(|entry| entry.0 < counter)..];
            later.iter().take_while(move |entry| entry.0 == counter).map(|entry| entry.1)
        };
        self.others.iter().copied().chain(values.variables().flat_map(filed))
    }
}

/// Takes the steps of a program.
pub struct Stepper<'a> {
    program: &'a Program,
    relevant: Vec<bool>,
    /// For each location, its edges and the disjuncts of its goal.
    sieves: Vec<[Sieve; 2]>,
    /// For each edge, the conjuncts of its guard that are about counters alone, and what it chooses.
    edges: Vec<(Formula, Option<Choices>)>,
    /// What each adds to the relevant counters, if those are constants.
    effects: Vec<Option<Linear>>,
}

/// Whether `formula` holds. This is quicker than asking it for a conjunction of comparisons.
fn holds(formula: &Formula, point: &Point) -> bool {
    formula.conjuncts().iter().all(|part| match part.node() {
        Node::NonNegative(term) => !term.value(point).is_negative(),
        Node::Zero(term) => term.value(point).is_zero(),
        _ => part.holds(point),
    })
}

impl<'a> Stepper<'a> {
    pub fn new(program: &'a Program) -> Result<Self> {
        budget::tick(20 * program.edges.len())?;
        let sieves = (0..program.locations.len()).map(|at| {
            let guards = program.locations[at].edges.clone().map(|edge| (edge, &program.edges[edge].guard));
            let goals = program.locations[at].goal.disjuncts().iter().enumerate();
            [Sieve::new(guards, program.counters), Sieve::new(goals, program.counters)]
        });
        let edges = program.edges.iter().map(|edge| match edge.choices(program.counters) {
            0 => (edge.guard.clone(), None),
            count => {
                let is_fixed = |part: &&Formula| part.variables().into_iter().all(|it| program.is_counter(it));
                let chosen = (0..count).map(|at| Variable::new(program.counters + at)).collect();
                (
                    Formula::all(edge.guard.conjuncts().iter().filter(is_fixed).cloned()),
                    Some(Choices::new(&edge.guard, chosen)),
                )
            }
        });
        let relevant = program.relevant(&[])?;
        let on_relevant = |all: Linear| Linear::new(all.terms().iter().filter(|it| relevant[it.0.index()]).cloned(), 0);
        let effects = program.edges.iter().map(|edge| edge.effect().map(on_relevant)).collect();
        Ok(Self { program, relevant, sieves: sieves.collect(), edges: edges.collect(), effects })
    }

    /// Visits some solutions of `initial`, and at least one if it has any. Says whether those are all.
    pub fn starts(
        &self,
        initial: &Formula,
        spread: usize,
        visit: &mut dyn FnMut(&Point) -> Result<()>,
    ) -> Result<bool> {
        let choices = Choices::new(initial, self.program.variables().collect());
        let (mut point, mut is_any) = (Point(vec![Int::ZERO; self.program.counters]), false);
        let is_all = choices.each(&mut point, spread, &mut |point| {
            is_any = true;
            visit(point)
        })?;
        if !is_all
            && !is_any
            && let Some(mut sample) = initial.sample()?
        {
            sample.0.resize(self.program.counters, Int::ZERO);
            visit(&sample)?;
        }
        Ok(is_all)
    }

    /// Visits some steps from `point`, whose nonzero counters are those of `values`: the edge, and `point` with what is
    /// chosen. Says whether those are all.
    pub fn steps(
        &self,
        (location, values): (usize, &Linear),
        point: &mut Point,
        spread: usize,
        visit: &mut dyn FnMut(usize, &Point) -> Result<()>,
    ) -> Result<bool> {
        let mut is_all = true;
        for edge in self.sieves[location][0].candidates(values) {
            budget::tick(2)?;
            match &self.edges[edge] {
                (guard, _) if !holds(guard, point) => {}
                (_, None) => visit(edge, point)?,
                (_, Some(choices)) => {
                    is_all &= choices.each(point, spread, &mut |point| visit(edge, point))?;
                    point.0.truncate(self.program.counters);
                }
            }
        }
        Ok(is_all)
    }

    /// The relevant counters of `point` that are not zero, with their values as coefficients.
    pub fn values(&self, point: &Point) -> Linear {
        let counters = self.program.variables().filter(|&it| self.relevant[it.index()] && !point[it].is_zero());
        Linear::new(counters.map(|it| (it, point[it].clone())), 0)
    }

    /// The same after `edge`, from those before it.
    fn after(&self, edge: usize, values: &Linear, point: &Point) -> Linear {
        if let Some(effect) = &self.effects[edge] {
            return values + effect;
        }
        let updates = self.program.edges[edge].updates.iter().filter(|update| self.relevant[update.0.index()]);
        values + &Linear::new(updates.map(|(counter, new)| (*counter, new.value(point) - &point[*counter])), 0)
    }

    fn is_goal(&self, location: usize, values: &Linear) -> Result<bool> {
        let goals = self.program.locations[location].goal.disjuncts();
        let value = |counter| values.coefficient(counter).cloned().unwrap_or_default();
        for at in self.sieves[location][1].candidates(values) {
            budget::tick(4)?;
            if goals[at].conjuncts().iter().all(|part| part.holds_by(&value)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// How a state was first met.
enum Arrival {
    Start(Point),
    From(usize, Step),
}

struct Search<'a> {
    stepper: &'a Stepper<'a>,
    spread: usize,
    /// In the order of their distance.
    states: Interner<(usize, Linear)>,
    arrivals: Vec<Arrival>,
    /// The first that is at the goal.
    found: Option<usize>,
    /// Whether no initial state or step has been left out.
    is_whole: bool,
}

impl<'a> Search<'a> {
    fn new(stepper: &'a Stepper<'a>, spread: usize) -> Self {
        Self { stepper, spread, states: Interner::default(), arrivals: Vec::new(), found: None, is_whole: true }
    }

    fn start(&mut self, location: usize, point: &Point) -> Result<()> {
        budget::tick(point.0.len())?;
        self.add(location, self.stepper.values(point), || Arrival::Start(point.clone()))
    }

    fn add(&mut self, location: usize, values: Linear, arrival: impl FnOnce() -> Arrival) -> Result<()> {
        budget::tick(20 + 2 * values.cost())?;
        let number = self.states.intern((location, values));
        if number == self.arrivals.len() {
            self.arrivals.push(arrival());
            if self.found.is_none() && self.stepper.is_goal(location, &self.states[number].1)? {
                self.found = Some(number);
            }
        }
        Ok(())
    }

    /// Goes on until it has a verdict. If it has left something out, it stops at `room` states.
    fn run(mut self, room: usize) -> Result<Option<Verdict>> {
        let (stepper, program) = (self.stepper, self.stepper.program);
        let (mut point, mut next) = (Point(vec![Int::ZERO; program.counters]), 0);
        while self.found.is_none() && next < self.arrivals.len() && (self.is_whole || self.arrivals.len() < room) {
            let (location, values) = self.states[next].clone();
            values.terms().iter().for_each(|(counter, value)| point.set(*counter, value.clone()));
            let is_all = stepper.steps((location, &values), &mut point, self.spread, &mut |edge, point| {
                let arrival = || Arrival::From(next, Step { edge, chosen: point.0[program.counters..].to_vec() });
                self.add(program.edges[edge].to, stepper.after(edge, &values, point), arrival)
            })?;
            values.variables().for_each(|counter| point.set(counter, Int::ZERO));
            (self.is_whole, next) = (self.is_whole && is_all, next + 1);
        }
        let Some(mut last) = self.found else {
            let formulas = vec![Formula::constant(true); program.locations.len()];
            let listed = || Invariant { listed: Some(self.states.values().to_vec()), ..formulas.into() };
            return Ok(self.is_whole.then(listed).map(Verdict::Unreachable));
        };
        let mut steps = Vec::new();
        loop {
            match &self.arrivals[last] {
                Arrival::From(before, step) => (last, _) = (*before, steps.push(step.clone())),
                Arrival::Start(start) => {
                    steps.reverse();
                    let path = Path::new(self.states[last].0, start.clone(), steps);
                    return Ok(Some(Verdict::Reached { path, is_shortest: self.is_whole }));
                }
            }
        }
    }
}
