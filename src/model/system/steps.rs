//! What can follow one state, without listing the model: some successors, a random one, or a fault.

use std::ops::ControlFlow;
use std::sync::Arc;

use fastrand::Rng;

use super::definition::{Rule, System};
use super::point::Point;
use crate::base::{AtomId, Error, HashSet, Result, Run, State, Valuation, budget};
use crate::model::Dynamics;
use crate::solver::clauses::Clauses;
use crate::solver::expr::{NodeId, Op, Test, VarId, Variable};
use crate::solver::propagation::{Constraint, Solver};

/// How many values the advice on a fault lists.
const MOST_SHOWN: usize = 8;
/// The ticks that propagation gets for each node, before the SAT solver takes over.
const PROPAGATION_TICKS: u64 = 50;

/// The values of the current variables, the inputs and the next variables.
type Assignment = [Valuation; 3];

impl System {
    /// A solver for the steps from `state`, or with none for the initial states, and the rules for it to meet.
    fn problem(&self, state: Option<&[i64]>) -> (Solver, &[Rule]) {
        let mut solver = Solver::new(self, state.is_some());
        solver.current().copy_from_slice(state.unwrap_or_default());
        (solver, if state.is_some() { &self.step } else { &self.initial })
    }

    /// A solution of `goals`, with a value for everything. Where propagation does not find it soon, a SAT solver does.
    pub(crate) fn solution(&self, solver: &mut Solver, goals: &[Constraint]) -> Result<Option<Assignment>> {
        let fixed = solver.fixed();
        let mut found = None;
        let propagated = budget::within(PROPAGATION_TICKS * (self.nodes.len() as u64 + 500), || {
            solver.solve(self, goals, |solver| {
                found = Some(self.with_codes(|op| solver.pick(self, op)));
                Ok(ControlFlow::Break(()))
            })
        })?;
        if propagated.is_some() {
            return Ok(found);
        }
        solver.with_fixed(&fixed, |solver| {
            let mut clauses = Clauses::new(self, |op| solver.interval(self, op));
            Ok(clauses.solve(goals)?.then(|| self.with_codes(|op| clauses.code(op))))
        })
    }

    fn with_codes(&self, mut code: impl FnMut(Op) -> u64) -> Assignment {
        let mut values = |variables: &[Variable], read: fn(VarId) -> Op| {
            variables.iter().enumerate().map(|(index, it)| it.domain.value(code(read(VarId::new(index))))).collect()
        };
        [values(&self.variables, Op::Current), values(&self.inputs, Op::Input), values(&self.variables, Op::Next)]
    }

    /// Up to `limit` different successors of a state, or with none, initial states. A faulty step leads nowhere.
    pub fn successors(&self, from: Option<&State>, limit: usize) -> Result<Vec<State>> {
        let (mut solver, rules) = self.problem(from.map(State::numbers));
        let goals: Vec<_> = rules
            .iter()
            .flat_map(|it| [Constraint::Is(it.test.fails, false), Constraint::Is(it.test.holds, true)])
            .collect();
        let read = if from.is_some() { Op::Next } else { Op::Current };
        let (mut found, mut seen) = (Vec::new(), HashSet::default());
        solver.solve(self, &goals, |solver| {
            let intervals =
                Vec::from_iter((0..self.variables.len()).map(|it| solver.interval(self, read(VarId::new(it)))));
            let mut codes: Vec<_> = intervals.iter().map(|&(first, _)| first).collect();
            while found.len() < limit {
                budget::tick(10 + codes.len())?;
                let state =
                    State::new(self.variables.iter().zip(&codes).map(|(it, &code)| it.domain.value(code)).collect());
                found.extend(seen.insert(state.clone()).then_some(state));
                let Some(carry) = codes.iter().zip(&intervals).rposition(|(code, (_, last))| code < last) else {
                    return Ok(ControlFlow::Continue(()));
                };
                codes[carry] += 1;
                (carry + 1..codes.len()).for_each(|index| codes[index] = intervals[index].0);
            }
            Ok(ControlFlow::Break(()))
        })?;
        Ok(found)
    }

    /// A successor of a state, or with none, an initial state. Each has some chance, though not the same.
    /// Fails if the step that is drawn is faulty.
    pub fn random_successor(&self, from: Option<&State>, rng: &mut Rng) -> Result<Option<State>> {
        let state = from.map(State::numbers);
        let (mut solver, rules) = self.problem(state);
        solver.randomise(rng.fork());
        let tests: Vec<_> = rules.iter().map(|rule| rule.test).collect();
        let Some(solution) =
            self.solution(&mut solver, &Vec::from_iter(tests.iter().copied().map(Constraint::Passes)))?
        else {
            return Ok(None);
        };
        if let Some(error) = self.fault_in(&solution, state, &tests)? {
            return Err(error);
        }
        let [first, _, next] = solution;
        Ok(Some(State::new(if state.is_some() { next } else { first })))
    }

    /// The error of a model whose step from the end of `path` is faulty; with no path, whose initial rules are.
    pub fn fault_after(self: &Arc<Self>, path: Vec<Valuation>) -> Error {
        self.fault_among(&[], path)
    }

    /// The error of an atom that fails at the end of `path`, or on a step from there.
    pub fn atom_fault(self: &Arc<Self>, atom: AtomId, path: Vec<Valuation>) -> Error {
        self.fault_among(&[atom], path)
    }

    /// The error of whatever fails at the end of `path`, be it one of `atoms` or the model's rules.
    pub(crate) fn fault_among(self: &Arc<Self>, atoms: &[AtomId], path: Vec<Valuation>) -> Error {
        let found = self.find_fault(atoms, path.last().map(|state| &**state));
        let found =
            found.and_then(|found| found.ok_or_else(|| Error::internal("a fault of the model cannot be found again")));
        let mut run = Run { states: path.into_iter().map(State::new).collect(), ..Run::default() };
        match found.and_then(|error| <dyn Dynamics>::replay(self, &mut run, &[]).map(|()| error)) {
            Ok(error) if !run.states.is_empty() => error.with_run(run),
            Ok(error) | Err(error) => error,
        }
    }

    /// What fails in `state` or on a step from it, be it one of `atoms` or a rule; with no state, among the initial rules.
    pub(super) fn find_fault(&self, atoms: &[AtomId], state: Option<&[i64]>) -> Result<Option<Error>> {
        let (mut solver, rules) = self.problem(state);
        let mut tests: Vec<_> = rules.iter().map(|rule| rule.test).collect();
        for question in atoms.iter().map(|&atom| self.atom(atom)) {
            let mut point = Point::new(self, state.unwrap_or_default(), &[], &[]);
            if !question.on_step && point.is_true(question.test.fails) {
                return Ok(Some(point.complaint(question.test.fails)));
            }
            tests.push(Test { holds: NodeId::TRUE, fails: question.test.fails });
        }
        for suspect in tests.iter().filter(|test| test.fails != NodeId::FALSE) {
            let others = tests.iter().copied().map(Constraint::Passes);
            let goals: Vec<_> = [Constraint::Is(suspect.fails, true)].into_iter().chain(others).collect();
            if let Some(solution) = self.solution(&mut solver, &goals)?
                && let Some(error) = self.fault_in(&solution, state, &tests)?
            {
                return Ok(Some(error));
            }
        }
        Ok(None)
    }

    /// The complaint of the first test that fails. Assignments are in order, so that is the cause of any others.
    fn fault_in(
        &self,
        [first, inputs, next]: &Assignment,
        state: Option<&[i64]>,
        tests: &[Test],
    ) -> Result<Option<Error>> {
        let mut point = Point::new(self, state.unwrap_or(first), inputs, next);
        let Some(fails) = tests.iter().map(|test| test.fails).find(|&fails| point.is_true(fails)) else {
            return Ok(None);
        };
        let shown: Vec<_> = self.support([fails])?.into_iter().take(MOST_SHOWN).map(|op| point.reading(op)).collect();
        let moment = if state.is_some() { "in a step from the last state of the run" } else { "in an initial state" };
        let values = if shown.is_empty() { String::new() } else { format!(", with {}", shown.join(", ")) };
        Ok(Some(point.complaint(fails).with_help(format!("this happens {moment}{values}"))))
    }
}
