//! A SAT solver that works on the budget's clock.

use std::cell::Cell;

pub use batsat::Lit;
use batsat::{Callbacks, Solver, SolverInterface, SolverOpts, lbool};

use super::gates::Gates;
use crate::base::{HashMap, Result, Stop, budget};

/// What it costs to add a gate, with its variable and its clauses.
const TICKS_PER_GATE: usize = 30;

#[derive(Default)]
struct Clock(Cell<Option<Stop>>);

impl Callbacks for Clock {
    fn stop(&self) -> bool {
        self.0.set(self.0.get().or(budget::tick(200).err()));
        self.0.get().is_some()
    }
}

/// Clauses, and a search for values that meet them.
pub struct Sat {
    solver: Solver<Clock>,
    /// A literal that is always true.
    pub truth: Lit,
    /// The literal of each if-then-else so far, by its three operands.
    choices: HashMap<[Lit; 3], Lit>,
}

impl Sat {
    pub fn new() -> Self {
        let mut solver = Solver::new(SolverOpts::default(), Clock::default());
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Self { solver, truth, choices: HashMap::default() }
    }

    pub fn variable(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn require(&mut self, clause: impl IntoIterator<Item = Lit>) {
        self.solver.add_clause_reuse(&mut Vec::from_iter(clause));
    }

    /// A literal that is true just when one of `parts` is.
    pub fn or(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        let parts: Vec<_> = parts.into_iter().filter(|&part| part != !self.truth).collect();
        match parts[..] {
            _ if parts.contains(&self.truth) => self.truth,
            [] => !self.truth,
            [only] => only,
            _ => {
                let any = self.variable();
                parts.iter().for_each(|&part| self.require([!part, any]));
                self.require(parts.into_iter().chain([!any]));
                any
            }
        }
    }

    /// A literal that is true just when all of `parts` are.
    pub fn and(&mut self, parts: impl IntoIterator<Item = Lit>) -> Lit {
        !self.or(parts.into_iter().map(|part| !part))
    }

    /// Whether the clauses can be met with `assumed` true. If so, [`Self::is_true`] tells how.
    pub fn solve(&mut self, assumed: &[Lit]) -> Result<bool, Stop> {
        let answer = self.solver.solve_limited(assumed);
        if answer == lbool::UNDEF {
            Err(self.solver.cb().0.get().unwrap_or(Stop::GaveUp))
        } else {
            Ok(answer == lbool::TRUE)
        }
    }

    pub fn is_true(&self, literal: Lit) -> bool {
        self.solver.value_lit(literal) == lbool::TRUE
    }
}

/// Tseitin's encoding: each gate is a new variable, which clauses tie to its operands.
impl Gates for Sat {
    type Signal = Lit;

    fn constant(&self, value: bool) -> Lit {
        self.truth ^ !value
    }

    fn not(&self, &a: &Lit) -> Lit {
        !a
    }

    fn ite(&mut self, &condition: &Lit, &then: &Lit, &otherwise: &Lit) -> Result<Lit> {
        budget::tick(1)?;
        let truth = self.truth;
        if condition.var() == truth.var() || then == otherwise {
            return Ok(if condition == truth { then } else { otherwise });
        }
        let given = |branch: Lit, fact: Lit| if branch.var() == fact.var() { truth ^ (branch != fact) } else { branch };
        Ok(match (given(then, condition), given(otherwise, !condition)) {
            (then, otherwise) if then == otherwise => then,
            (then, otherwise) if then.var() == truth.var() && otherwise == !then => condition ^ (then != truth),
            (then, otherwise) if let Some(&gate) = self.choices.get(&[condition, then, otherwise]) => gate,
            (then, otherwise) => {
                budget::tick(TICKS_PER_GATE)?;
                let gate = self.variable();
                for (excuse, branch) in [(!condition, then), (condition, otherwise)] {
                    self.require([excuse, !branch, gate]);
                    self.require([excuse, branch, !gate]);
                }
                self.choices.insert([condition, then, otherwise], gate);
                gate
            }
        })
    }

    fn any(&mut self, parts: &[Lit]) -> Result<Lit> {
        budget::tick(TICKS_PER_GATE + parts.len())?;
        Ok(self.or(parts.iter().copied()))
    }
}
