//! The successors of single states.

use super::cases::positive;
use super::control::{Edge, Place, applied};
use super::machine::{Machine, Updates};
use crate::base::{AtomId, HashMap, Result, budget};
use crate::solver::arithmetic::{Formula, Linear, Optimum, Point, Solver, Variable};

/// Takes a successor with the values of some atoms on the step to it. It may be given one twice.
pub type Reached<'a> = dyn FnMut(Point, &[bool]) -> Result<()> + 'a;

/// Lists the steps from states of one machine, and learns the edges of the locations that it meets often.
pub struct Stepper<'a> {
    machine: &'a Machine,
    atoms: &'a [AtomId],
    /// How many values are tried where a rule leaves counters open. The greatest stands for all, if they are finitely many.
    width: usize,
    places: HashMap<Place, Familiarity>,
}

enum Familiarity {
    /// The work that its states have taken, and that at which its edges are next sought.
    Visited(budget::Ticks, budget::Ticks),
    Edges(Vec<(Place, Edge)>),
}

impl<'a> Stepper<'a> {
    /// One that tells the values of `atoms` on each step, and tries `width` values where a rule leaves counters open.
    pub fn new(machine: &'a Machine, atoms: &'a [AtomId], width: usize) -> Self {
        Self { machine, atoms, width, places: HashMap::default() }
    }

    /// Visits the successors of `from`; of none, the initial states. Says whether it has left none out.
    pub fn each(&mut self, from: Option<&Point>, reached: &mut Reached) -> Result<bool> {
        let (machine, Some(from)) = (self.machine, from) else {
            let open = Updates::from_iter(self.machine.current().map(|variable| (variable, None)));
            let start = self.machine.initial.rename(|variable| self.machine.next(variable));
            return Self::new(self.machine, &[], self.width).solve(&Point::default(), &start, &open, reached);
        };
        let place = Place::from_iter(machine.finite().map(|variable| (variable, from[variable].clone())));
        let (work, due) = match self.places.get(&place) {
            Some(Familiarity::Edges(edges)) => return self.along(edges, from, reached),
            Some(&Familiarity::Visited(work, due)) => (work, due),
            None => (0, budget::tuning().familiar_location_work),
        };
        let start = budget::clock();
        let is_all = self.by_rules(from, reached)?;
        // The edges may be far more than any state has, so finding them takes no more than doing without has.
        let work = work + (budget::clock() - start);
        let familiarity = match work >= due {
            true => budget::within(work, || machine.edges_at(&place, self.atoms))?
                .map_or(Familiarity::Visited(work, 4 * work), Familiarity::Edges),
            false => Familiarity::Visited(work, due),
        };
        self.places.insert(place, familiarity);
        Ok(is_all)
    }

    fn along(&self, edges: &[(Place, Edge)], from: &Point, reached: &mut Reached) -> Result<bool> {
        let mut is_all = true;
        for (place, edge) in edges {
            budget::tick(1 + edge.guard.conjuncts().len())?;
            let mut arrive = |mut to: Point, _: &[bool]| {
                budget::tick(5 + to.0.len())?;
                place.iter().for_each(|(variable, value)| to.set(*variable, value.clone()));
                reached(to, &edge.atoms)
            };
            if !edge.is_affine() {
                let plain = Self::new(self.machine, &[], self.width);
                is_all &= plain.solve(from, &self.machine.at(&edge.guard, from), &edge.updates, &mut arrive)?;
            } else if edge.guard.holds(from) {
                arrive(edge.apply(from), &[])?;
            }
        }
        Ok(is_all)
    }

    fn by_rules(&self, from: &Point, reached: &mut Reached) -> Result<bool> {
        let (machine, mut is_all) = (self.machine, true);
        let marked = machine.marked(self.atoms);
        for (index, rule) in machine.rules.iter().enumerate() {
            budget::tick(15 * rule.guard.size())?;
            let guard = machine.at(&rule.guard, from);
            if guard.as_constant() != Some(false) {
                let formula = guard & machine.at(&machine.on_rule(&marked, index), from);
                is_all &= self.solve(from, &formula, &rule.updates, reached)?;
            }
        }
        Ok(is_all)
    }

    /// Visits the successors by `updates`, whose open values meet `formula`.
    fn solve(&self, from: &Point, formula: &Formula, updates: &Updates, reached: &mut Reached) -> Result<bool> {
        let (machine, after, mut is_all) = (self.machine, applied(updates, from), true);
        if updates.iter().any(|(variable, term)| term.is_some() && !machine.sort(*variable).has(&after[*variable])) {
            return Ok(true);
        }
        let open = updates.iter().filter(|update| update.1.is_none()).map(|update| machine.next(update.0));
        let (mut settled, counters): (Vec<_>, Vec<_>) = open.partition(|&next| machine.sort(next).is_finite());
        let marks = Vec::from_iter((0..self.atoms.len()).map(|index| machine.spare(index)));
        settled.extend(&marks);
        machine.split(positive(formula), &settled, &mut |case| {
            budget::tick(10 + 2 * after.0.len())?;
            let set = |to: &mut Point, next: Variable, value| machine.previous(next).map(|it| to.set(it, value));
            let mut to = after.clone();
            case.chosen.iter().for_each(|(next, term)| _ = set(&mut to, *next, term.constant().clone()));
            let atoms = Vec::from_iter(marks.iter().map(|&mark| case.number(mark).is_one()));
            let free = Vec::from_iter(counters.iter().copied().filter(|&next| case.value(next).is_none()));
            if free.is_empty() && case.rest.as_constant() == Some(true) {
                return reached(to, &atoms).map(|()| true);
            }
            if self.width == usize::MAX && machine.leaves_unbounded(case.rest, &free)? {
                is_all = false;
                return Ok(true);
            }
            let mut count = 0;
            is_all &= machine.solutions(case.rest.clone(), &free, &mut |solution| {
                count += 1;
                if count > self.width {
                    return Ok(false);
                }
                free.iter().for_each(|&next| _ = set(&mut to, next, solution[next].clone()));
                reached(to.clone(), &atoms).map(|()| true)
            })?;
            Ok(true)
        })?;
        Ok(is_all)
    }
}

impl Machine {
    /// Whether `formula` allows infinitely many values to `variables`.
    fn leaves_unbounded(&self, formula: &Formula, variables: &[Variable]) -> Result<bool> {
        let mut solver = Solver::new();
        solver.require(&(self.well_sorted(formula.clone()) & self.sorts_of(variables.iter().copied())))?;
        for term in variables.iter().flat_map(|&variable| [Linear::from(variable), -Linear::from(variable)]) {
            if let Optimum::Unbounded = solver.maximise(&term, &[])? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
