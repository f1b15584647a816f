//! The edges and formulas of a machine in the variables of a program, and the runs of that program as its own.

use std::sync::Arc;

use super::walk::Walk;
use crate::base::{Result, budget};
use crate::model::counters::{Control, Machine, Move, Path, Program, Sort, Step};
use crate::procedure::counters::cubes::cubes;
use crate::solver::arithmetic::{Formula, Int, Linear, Point, Variable};

/// The program's first counters are the machine's, and the origin of each of its edges is an edge of `control`, if it
/// is a step of the machine at all.
pub struct Lowering<'a> {
    pub machine: &'a Machine,
    pub control: Arc<Control>,
    /// The machine's counters.
    pub counters: Vec<Variable>,
    /// How many the program has.
    pub size: usize,
}

impl<'a> Lowering<'a> {
    /// For a program with so many `more` counters.
    pub fn new(machine: &'a Machine, control: Arc<Control>, more: usize) -> Self {
        let counters = Vec::from_iter(machine.counters());
        Self { machine, control, size: counters.len() + more, counters }
    }

    /// Whether each counter of the program is natural by its sort.
    pub fn natural(&self) -> Vec<bool> {
        let is_natural = |at| self.counters.get(at).is_some_and(|&it| *self.machine.sort(it) == Sort::Natural);
        (0..self.size).map(is_natural).collect()
    }

    /// What a variable of the machine is at `place`. Any that is not a state variable is the first chosen one.
    fn variable(&self, place: usize, variable: Variable) -> Linear {
        match self.counters.binary_search(&variable) {
            Ok(at) => Variable::new(at).into(),
            Err(before) if self.machine.is_current(variable) => {
                (&self.control.locations[place].values[variable.index() - before].1).into()
            }
            Err(_) => Variable::new(self.size).into(),
        }
    }

    /// Whether both number the state variables alike.
    fn is_alike(&self) -> bool {
        self.counters.len() == self.machine.variables.len()
    }

    /// A formula about the states at `place`.
    pub fn formula(&self, place: usize, formula: &Formula) -> Result<Formula> {
        if self.is_alike() {
            return Ok(formula.clone());
        }
        budget::tick(20 * formula.size())?;
        Ok(formula.substitute(|it| Some(self.variable(place, it))))
    }

    pub fn term(&self, place: usize, term: &Linear) -> Linear {
        term.substitute(|it| Some(self.variable(place, it)))
    }

    /// The states of the machine that `formulas` give, one for each place.
    pub fn states(&self, formulas: &[Formula]) -> Formula {
        let cases = self.control.locations.iter().zip(formulas);
        Formula::any(
            cases.map(|(location, formula)| location.formula() & formula.rename(|it| self.counters[it.index()])),
        )
    }

    /// That the first chosen variable is the `result` of the machine in `equation`.
    pub fn equation(&self, place: usize, equation: &Formula) -> Formula {
        equation.substitute(|it| Some(self.variable(place, it)))
    }

    /// The edges that leave `place`, with their guards split into cubes. They lead from place to place.
    pub fn moves(&self, place: usize) -> Result<Vec<Move>> {
        let mut moves = Vec::new();
        for origin in self.control.locations[place].edges.clone() {
            let edge = &self.control.edges[origin];
            budget::tick(20 + 10 * edge.updates.len())?;
            let open =
                Vec::from_iter(edge.updates.iter().filter(|it| it.1.is_none()).map(|it| self.machine.next(it.0)));
            let chosen = |it: Variable| open.binary_search(&it).ok().map(|at| Variable::new(self.size + at).into());
            let image = |it: Variable| chosen(it).or_else(|| Some(self.variable(place, it)));
            let update = |(counter, new): &(Variable, Option<Linear>)| {
                let new = new.as_ref().map_or_else(
                    || Linear::from(self.machine.next(*counter)).substitute(image),
                    |it| it.substitute(image),
                );
                (Variable::new(self.counters.partition_point(|it| it < counter)), new)
            };
            let guard =
                if self.is_alike() && open.is_empty() { edge.guard.clone() } else { edge.guard.substitute(image) };
            let guards = cubes(&guard)?;
            for guard in &guards {
                if guards.len() == 1 || !guard.is_empty()? {
                    let updates = edge.updates.iter().map(update).collect();
                    moves.push(Move { from: place, to: edge.to, guard: guard.clone(), updates, origin: Some(origin) });
                }
            }
        }
        Ok(moves)
    }

    /// The state of the machine at `place` with the `counters` of the program.
    pub fn point(&self, place: usize, counters: &Point) -> Point {
        let mut point = Point(vec![Int::ZERO; self.machine.variables.len()]);
        self.counters.iter().zip(&counters.0).for_each(|(&variable, value)| point.set(variable, value.clone()));
        self.control.locations[place].point(&point)
    }

    /// The run of the machine under `path`, which starts at `place`. `note` gets each edge before it is taken, with the
    /// index of the state that it leaves.
    pub fn walk(
        &self,
        program: &Program,
        place: usize,
        path: &Path,
        mut note: impl FnMut(&Move, usize),
    ) -> Result<Walk<'a>> {
        let (mut walk, mut point) = (Walk::new(self.machine, self.point(place, &path.start)), path.start.clone());
        for leg in path.legs.iter().filter(|leg| leg.turns.is_positive()) {
            let (before, listed) = (point.clone(), walk.len());
            for Step { edge, chosen } in &leg.steps {
                budget::tick(20 + 2 * self.size)?;
                let edge = &program.edges[*edge];
                note(edge, walk.len() - 1);
                edge.take(&mut point, chosen);
                if let Some(own) = edge.origin.map(|origin| &self.control.edges[origin]) {
                    let wanted = self.control.atoms.iter().copied().zip(own.atoms.iter().copied());
                    walk.go_with(self.point(own.to, &point), wanted.collect());
                }
            }
            let more = &leg.turns - Int::ONE;
            walk.repeat(walk.len() - listed, &more)?;
            point.0.iter_mut().zip(before.0).for_each(|(value, old)| *value += (&*value - old) * &more);
        }
        Ok(walk)
    }
}
