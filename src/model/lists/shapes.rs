//! The shapes that a program can reach, and its steps between them.

use std::ops::Range;

use super::execution::{Mode, Transition};
use super::folding::{Folder, Precision};
use super::memory::Configuration;
use super::program::Program;
use crate::base::{Interner, Result, budget};
use crate::solver::arithmetic::{Formula, Linear, Variable};

/// It has each run of the program. It may have more only through the data that its shapes leave out.
pub struct Shapes {
    /// The first is the initial one, whose counters have the values `start`.
    pub(super) shapes: Interner<Configuration>,
    pub(super) start: Vec<Linear>,
    pub(super) edges: Vec<Edge>,
    /// Whether values in segments could tell more.
    pub has_values: bool,
}

/// One or more steps.
#[derive(Clone)]
pub(super) struct Edge {
    pub from: usize,
    /// The shape after each step.
    pub route: Vec<usize>,
    pub guard: Formula,
    /// The values of the counters at its end.
    pub values: Vec<Linear>,
    /// The variables that stand for the integers which it chooses. They follow the counters at its start.
    pub chosen: Range<usize>,
}

impl Shapes {
    pub fn of(program: &Program, precision: Precision) -> Result<Self> {
        let (mut folder, mut first) = (Folder::new(program, precision)?, program.start()?);
        let (start, mode) = (folder.fold(&mut first)?, Mode::Covering { array: precision.array() });
        let (mut shapes, mut edges, mut from) = (Interner::from_iter([first]), Vec::new(), 0);
        while from < shapes.values().len() {
            let counters = shapes[from].memory.slots.values().filter(|it| it.is_counter()).count();
            for Transition { guard, mut target, fresh, counted, .. } in
                program.steps(Some(&shapes[from]), mode, counters)?
            {
                if can_hold(&guard)? {
                    folder.note(counted);
                    let values = folder.fold(&mut target)?;
                    edges.push(
                        Edge { from, route: vec![shapes.intern(target)], guard, values, chosen: counters..fresh }
                            .without_idle_choices(),
                    );
                }
            }
            from += 1;
        }
        Ok(Self { shapes, start, edges, has_values: folder.has_met_values })
    }
}

/// Whether some integers meet `guard`. One comparison with a variable in it always has a solution.
pub(super) fn can_hold(guard: &Formula) -> Result<bool> {
    match guard.as_constant() {
        Some(value) => Ok(value),
        None => Ok(guard.conjuncts().len() == 1 || !guard.is_empty()?),
    }
}

impl Edge {
    pub fn to(&self) -> usize {
        self.route.last().copied().unwrap_or(self.from)
    }

    /// The same, less its choices if they bear on no counter, as that of a `switch` on any integer. Its guard can hold.
    fn without_idle_choices(self) -> Self {
        let is_idle = !self.chosen.is_empty()
            && !self.values.iter().any(|value| self.chooses(value))
            && self.guard.variables().iter().all(|it| self.chosen.contains(&it.index()));
        if is_idle {
            Self { guard: Formula::constant(true), chosen: self.chosen.start..self.chosen.start, ..self }
        } else {
            self
        }
    }

    /// It, and then `next`.
    pub fn then(&self, next: &Self) -> Result<Self> {
        budget::tick(30 + 20 * (next.guard.size() + next.values.len()) + self.route.len())?;
        let image = |it: Variable| match it.index() < next.chosen.start {
            true => self.values.get(it.index()).cloned(),
            false => Some(Variable::new(it.index() - next.chosen.start + self.chosen.end).into()),
        };
        Ok(Self {
            from: self.from,
            route: [&self.route[..], &next.route].concat(),
            guard: &self.guard & next.guard.substitute(image),
            values: next.values.iter().map(|value| value.substitute(image)).collect(),
            chosen: self.chosen.start..self.chosen.end + next.chosen.len(),
        })
    }

    /// Whether `value`, which is one of its own, depends on what it chooses.
    pub fn chooses(&self, value: &Linear) -> bool {
        value.variables().any(|it| self.chosen.contains(&it.index()))
    }
}
