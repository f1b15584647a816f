//! A machine times what a question asks of its finite runs, as a counter program with a goal.
//!
//! An observer reads a state on the edge that leaves it. The last state is read on an edge of its own, which is no step of
//! the machine, and leads to a location where the goal is.

use std::sync::Arc;

use super::intervals::{Intervals, Reading, Tally};
use super::lowering::Lowering;
use crate::base::budget::{self, tuning};
use crate::base::{AtomId, Error, HashMap, Interner, Result, State, Stop};
use crate::engine::Trail;
use crate::logic::core::{Core, Test, TestNode};
use crate::model::counters::{Control, Edge, Location, Machine, Move, Path, Program};
use crate::monitor::{Observer, Term};
use crate::procedure::counters::cubes::cubes;
use crate::procedure::counters::schema::Pump;
use crate::solver::arithmetic::{Formula, Linear, Variable};

/// How far a run has come with its interval. The numbers are those of kinds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Phase {
    First,
    Waiting,
    Inside(usize, Term),
    Done(usize),
}

/// A location of the machine, a phase, and the values that the remembered atoms had on the last step.
type Position = (usize, Phase, Vec<bool>);

pub struct Product<'a> {
    pub lowering: Lowering<'a>,
    pub program: Program,
    positions: Vec<Position>,
    /// The states of the machine that are the goal, if there is no observer.
    pub sought: Option<Formula>,
    /// How many states its observers have had.
    pub monitor_states: usize,
}

/// What a test of `core` asks. `atom` tells that of an atom: in the state itself, or else on the step into it.
pub fn formula_of(
    core: &Core,
    test: Test,
    atom: &mut dyn FnMut(AtomId, bool) -> Result<Formula>,
    known: &mut HashMap<usize, Formula>,
) -> Result<Formula> {
    if !known.contains_key(&test.index()) {
        let formula = match core.test_node(test) {
            TestNode::True => Formula::constant(true),
            TestNode::Atom(id) => atom(*id, true)?,
            TestNode::Before(id) => atom(*id, false)?,
            TestNode::And(parts) => {
                Formula::all(parts.iter().map(|&it| formula_of(core, it, atom, known)).collect::<Result<Vec<_>>>()?)
            }
            TestNode::Iff(a, b) => formula_of(core, *a, atom, known)?.iff(&formula_of(core, *b, atom, known)?),
            TestNode::Starts(_) | TestNode::Ends(_) => {
                return Err(Error::internal("an observer looks outside its trace"));
            }
        };
        known.insert(test.index(), formula);
    }
    Ok(if test.is_negated() { !&known[&test.index()] } else { known[&test.index()].clone() })
}

/// Where the goal is: as few cubes, as a net wants it.
fn goal(formula: &Formula) -> Result<Formula> {
    let parts = cubes(formula)?;
    Ok(if parts == formula.disjuncts() { formula.clone() } else { Formula::any(parts) })
}

impl<'a> Product<'a> {
    /// The runs to a state of the machine in `set`.
    pub fn to_states(machine: &'a Machine, control: Arc<Control>, set: &Formula) -> Result<Self> {
        let (lowering, mut sites, mut edges) = (Lowering::new(machine, control, 0), Vec::new(), Vec::new());
        for (place, location) in lowering.control.locations.iter().enumerate() {
            sites.push((lowering.formula(place, &location.initial)?, goal(&lowering.formula(place, set)?)?));
            edges.append(&mut lowering.moves(place)?);
        }
        let positions = (0..sites.len()).map(|place| (place, Phase::Waiting, Vec::new())).collect();
        Ok(Self {
            program: Program::new(lowering.natural(), sites, edges)?,
            lowering,
            positions,
            sought: Some(set.clone()),
            monitor_states: 0,
        })
    }

    /// The same with one location and one edge, for a machine that has too many to list. Every variable is a counter,
    /// and so is the last value of each input.
    pub fn unsplit(machine: &'a Machine, set: &Formula) -> Result<Self> {
        let (variables, size) = (machine.variables.len(), machine.variables.len() + machine.inputs.len());
        let own =
            Edge { from: 0, to: 0, rule: 0, guard: Formula::constant(true), updates: Vec::new(), atoms: Vec::new() };
        let locations = vec![Location { values: Vec::new(), initial: machine.initial_states(), edges: 0..1 }];
        let control = Arc::new(Control { locations, edges: vec![own], atoms: Vec::new() });
        let lowering = Lowering { machine, control, counters: machine.current().collect(), size };
        let chosen =
            |it: Variable| if machine.is_current(it) { it } else { Variable::new(it.index() - variables + size) };
        let guard = (machine.step_formula() & machine.domain()).rename(chosen);
        budget::tick(30 * guard.size())?;
        let updates = (0..size).map(|at| (Variable::new(at), Variable::new(size + at).into())).collect();
        let edges = vec![Move { from: 0, to: 0, guard, updates, origin: Some(0) }];
        let program =
            Program::new(lowering.natural(), vec![(machine.initial_states(), set & machine.domain())], edges)?;
        let positions = vec![(0, Phase::Waiting, Vec::new())];
        Ok(Self { lowering, program, positions, sought: Some(set.clone()), monitor_states: 0 })
    }

    /// The runs that end with one of `intervals`. `control` tells the atoms that those remember.
    pub fn to_intervals(machine: &'a Machine, control: Arc<Control>, intervals: &Intervals) -> Result<Self> {
        if intervals.is_irregular() {
            return Err(Stop::GaveUp.into());
        }
        let lowering = Lowering::new(machine, control, intervals.tallies.len());
        let observers = intervals.kinds.iter().map(|kind| Observer::new(intervals.core.clone(), kind.formula));
        let (observers, room) = (observers.collect::<Result<_>>()?, tuning().most_product_edges);
        let mut builder = Builder { lowering: &lowering, intervals, observers, room, readings: HashMap::default() };
        let places = &lowering.control.locations;
        let starts = (0..places.len()).filter(|&place| places[place].initial.as_constant() != Some(false));
        let mut positions = Interner::from_iter(starts.map(|place| (place, Phase::First, Vec::new())));
        let moves = (0..places.len()).map(|place| lowering.moves(place)).collect::<Result<Vec<_>>>()?;
        let (mut sites, mut edges) = (Vec::new(), Vec::new());
        while let Some(position) = positions.values().get(sites.len()).cloned() {
            for (mut edge, phase, memory) in builder.edges(&position, &moves[position.0])? {
                (edge.from, edge.to) = (sites.len(), positions.intern((edge.to, phase, memory)));
                edges.push(edge);
            }
            if edges.len() > tuning().most_product_edges {
                return Err(Stop::GaveUp.into());
            }
            sites.push(builder.site(&position)?);
        }
        let monitor_states = builder.observers.iter().map(Observer::states).sum();
        let program = Program::new(lowering.natural(), sites, edges)?;
        Ok(Self { lowering, program, positions: positions.values().to_vec(), sought: None, monitor_states })
    }

    /// The first of the counters that are not the machine's.
    pub fn first_tally(&self) -> Variable {
        Variable::new(self.lowering.counters.len())
    }

    /// The location of the machine under each of its own.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.positions.iter().map(|position| position.0)
    }

    /// The run of the machine under `path`, and the index of the state where its interval starts.
    pub fn trail(&self, path: &Path) -> Result<(Trail<State>, Option<usize>)> {
        let (is_outside, mut start) = (|at: usize| matches!(self.positions[at].1, Phase::First | Phase::Waiting), None);
        let note =
            |edge: &Move, index| start = start.or((is_outside(edge.from) && !is_outside(edge.to)).then_some(index));
        let walk = self.lowering.walk(&self.program, self.positions[path.location].0, path, note)?;
        Ok((walk.finish(), start))
    }

    /// The run that shows a bound to grow with each turn of `pump`, where a report can show that: a value that grows
    /// for ever, or a measure of a loop of the machine. `has_term` says whether the claim has an unbounded term.
    pub fn pumping(&self, Pump { path, exit }: &Pump, has_term: bool) -> Result<Option<Trail<State>>> {
        let (entry, length) = (path.legs[0].steps.len(), path.legs[1].steps.len());
        if self.sought.is_some() && exit.is_empty() {
            let walk = self.lowering.walk(&self.program, self.positions[path.location].0, path, |_, _| ())?;
            return Ok(Some(Trail { interval: Some((entry, entry)), ..walk.forever_alike(length) }));
        }
        let once = path.legs[..2].iter().flat_map(|leg| &leg.steps).chain(exit).cloned();
        let (mut trail, start) = self.trail(&Path::new(path.location, path.start.clone(), once.collect()))?;
        let is_loop = !has_term && trail.states[entry] == trail.states[entry + length];
        Ok(start.filter(|&start| is_loop && start <= entry).map(|start| {
            let exit = trail.states.split_off(entry + length).split_off(1);
            Trail { loop_start: Some(entry), interval: Some((start, entry + length - 1)), exit, ..trail }
        }))
    }
}

struct Builder<'a, 'b> {
    lowering: &'b Lowering<'a>,
    intervals: &'b Intervals,
    observers: Vec<Observer>,
    room: usize,
    /// The edges of each state of each observer.
    readings: HashMap<(usize, Term), Vec<ObserverEdge>>,
}

/// Its tests, and where it leads.
type ObserverEdge = (Vec<Test>, Vec<Term>);

/// One way to read a state: what it asks of the counters, and what it does to the tallies.
type Way = (Formula, Vec<(Variable, Linear)>);

impl Builder<'_, '_> {
    fn tally(&self, at: usize) -> (Variable, &Tally) {
        (Variable::new(self.lowering.counters.len() + at), &self.intervals.tallies[at])
    }

    /// The initial states and the goal at `position`.
    fn site(&self, (place, phase, _): &Position) -> Result<(Formula, Formula)> {
        let first = |(counter, tally): (Variable, &Tally)| {
            tally.start.as_ref().map_or_else(|| Formula::at_least(counter, 0), |start| Formula::equal(counter, start))
        };
        let last = |(counter, Tally { ends: [least, most], .. }): (Variable, &Tally)| {
            let least = least.iter().map(|least| Formula::at_least(counter, least));
            Formula::all(least.chain(most.iter().map(|most| Formula::at_most(counter, most))))
        };
        let never = Formula::constant(false);
        Ok(match *phase {
            Phase::First => {
                let tallies = Formula::all((0..self.intervals.tallies.len()).map(|at| first(self.tally(at))));
                (self.lowering.formula(*place, &self.lowering.control.locations[*place].initial)? & tallies, never)
            }
            Phase::Done(kind) => {
                (never, Formula::all(self.intervals.kinds[kind].tallies.iter().map(|&at| last(self.tally(at)))))
            }
            _ => (never.clone(), never),
        })
    }

    /// The edges from `position`, each with the rest of the position that it leads to.
    fn edges(&mut self, position: &Position, moves: &[Move]) -> Result<Vec<(Move, Phase, Vec<bool>)>> {
        let (kinds, place, mut edges) = (&self.intervals.kinds, position.0, Vec::new());
        let readers = match position.1 {
            Phase::Done(_) => Vec::new(),
            Phase::Inside(kind, term) => vec![(kind, term)],
            phase => {
                let waits = moves.iter().filter(|_| kinds.iter().any(|kind| kind.starts[1]));
                edges.extend(waits.map(|edge| (edge.clone(), Phase::Waiting, Vec::new())));
                let starting =
                    (0..kinds.len()).filter(|&kind| kinds[kind].starts[usize::from(phase == Phase::Waiting)]);
                starting.map(|kind| (kind, self.observers[kind].start())).collect()
            }
        };
        for (kind, term) in readers {
            for (next, (guard, updates)) in self.ways(position, kind, term)? {
                if self.observers[kind].accepts(next) {
                    for (guard, updates) in self.ending(place, (guard.clone(), updates.clone()))? {
                        edges.push((
                            Move { from: place, to: place, guard, updates, origin: None },
                            Phase::Done(kind),
                            Vec::new(),
                        ));
                    }
                }
                for edge in moves {
                    budget::tick(30 + 10 * edge.updates.len())?;
                    let (both, updates) = (&edge.guard & &guard, [&edge.updates[..], &updates].concat());
                    if guard.as_constant() == Some(true) || !both.is_empty()? {
                        let memory = edge.origin.map(|origin| self.lowering.control.edges[origin].atoms.clone());
                        edges.push((
                            Move { guard: both, updates, ..*edge },
                            Phase::Inside(kind, next),
                            memory.unwrap_or_default(),
                        ));
                    }
                }
            }
        }
        Ok(edges)
    }

    /// `way`, as ways to read the last state.
    fn ending(&self, place: usize, (guard, mut updates): Way) -> Result<Vec<Way>> {
        let Some(Reading::Quantity(quantity)) = &self.intervals.reading else { return Ok(vec![(guard, updates)]) };
        updates.insert(0, (self.tally(0).0, Variable::new(self.lowering.size).into()));
        let guards = cubes(&(self.lowering.equation(place, &quantity.equals) & guard))?;
        Ok(guards.into_iter().map(|guard| (guard, updates.clone())).collect())
    }

    /// The ways in which the observer of `kind` reads a state at `position`, each with the state that it goes to.
    fn ways(&mut self, position: &Position, kind: usize, term: Term) -> Result<Vec<(Term, Way)>> {
        if !self.readings.contains_key(&(kind, term)) {
            self.readings.insert((kind, term), self.observers[kind].edges(term, &mut self.room)?);
        }
        let (core, mut known) = (self.observers[kind].core(), HashMap::default());
        let mut atom = |atom, is_here| match is_here {
            true => self.lowering.formula(position.0, &self.lowering.machine.atom(atom).holds),
            false => Ok(Formula::constant(
                self.lowering.control.atoms.iter().zip(&position.2).any(|it| it == (&atom, &true)),
            )),
        };
        let mut formula = |test| formula_of(core, test, &mut atom, &mut known);
        let mut targets = Vec::<(Term, Formula)>::new();
        for (tests, terms) in &self.readings[&(kind, term)] {
            budget::tick(20 * tests.len())?;
            let guard = Formula::all(tests.iter().map(|&test| formula(test)).collect::<Result<Vec<_>>>()?);
            for &next in terms.iter().filter(|_| guard.as_constant() != Some(false)) {
                match targets.iter_mut().find(|target| target.0 == next) {
                    Some(target) => target.1 = (&target.1 | &guard).simplified()?,
                    None => targets.push((next, guard.clone())),
                }
            }
        }
        let mut counted = vec![(Formula::constant(true), Vec::new())];
        for (counter, tally) in self.intervals.kinds[kind].tallies.iter().map(|&at| self.tally(at)) {
            let mut totals =
                vec![(Formula::constant(true), self.lowering.term(position.0, &tally.term) + Linear::from(counter))];
            let steps = tally.sum.steps.iter().filter(|_| matches!(position.1, Phase::Inside(..)));
            for &(weight, test) in tally.sum.states.iter().chain(steps) {
                let test = formula(test)?;
                budget::tick(40 * totals.len())?;
                let both = |(guard, total): (Formula, Linear)| {
                    [(&guard & &test, total.clone().plus(weight)), (guard & !&test, total)]
                };
                totals = totals.into_iter().flat_map(both).filter(|it| it.0.as_constant() != Some(false)).collect();
            }
            let with = |(guard, updates): &Way, (own, total): &(Formula, Linear)| {
                let is_changed = *total != counter.into();
                let floor =
                    if tally.is_stock && is_changed { Formula::at_least(total, 0) } else { Formula::constant(true) };
                (
                    guard & own & floor,
                    updates.iter().cloned().chain(is_changed.then(|| (counter, total.clone()))).collect(),
                )
            };
            counted = counted
                .iter()
                .flat_map(|way| totals.iter().map(|total| with(way, total)).collect::<Vec<_>>())
                .collect();
        }
        let mut ways = Vec::new();
        for ((next, read), (guard, updates)) in
            targets.iter().flat_map(|target| counted.iter().map(move |way| (target, way)))
        {
            ways.extend(cubes(&(read & guard))?.into_iter().map(|guard| (*next, (guard, updates.clone()))));
        }
        Ok(ways)
    }
}
