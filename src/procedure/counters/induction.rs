//! Inductive invariants straight from the formula of a step, for a model whose locations are too many to list.
//!
//! It guesses as much as the states so far allow: equations between counters (Karr 1976), their signs, and what the
//! model says of every state. A solver finds a step that breaks the guess, which is weakened until there is none
//! (Reps, Sagiv and Yorsh 2004). If that is too weak, it guesses again about the states where one Boolean has one value.

use std::collections::BTreeSet;

use super::product::certificate;
use super::product::finite_runs;
use crate::base::budget::{self, Ticks};
use crate::base::{HashMap, Result};
use crate::evidence::confirm_inductive;
use crate::logic::core::Core;
use crate::logic::{Claim, Needs};
use crate::model::counters::{Machine, Sort};
use crate::procedure::interface::{Attempt, Procedure, Progress};
use crate::procedure::problem::{Backend, Problem};
use crate::procedure::question::{Finding, Goal, Question, Solution};
use crate::solver::arithmetic::{Formula, Linear, Point, Solver, Variable};

/// Proves invariants, and that nothing goes wrong.
pub struct Induction<'p>(pub &'p Problem<'p>, pub &'p Machine);

struct Proof<'p> {
    machine: &'p Machine,
    goal: Goal,
    /// The bad states and the invariant, once that is found.
    found: Option<(Formula, Formula)>,
}

impl Procedure for Induction<'_> {
    fn backend(&self) -> Backend {
        Backend::Symbolic
    }

    fn start(&self, question: &Question) -> Option<Box<dyn Attempt + '_>> {
        let Question::Reach(goal) = question else { return None };
        let suits = match goal {
            Goal::Trace(query) => {
                let needs = Needs::of(&query.claim, self.0.method.semantics);
                matches!(query.claim, Claim::Invariant(_)) && needs.step_atoms.is_empty() && !needs.binds
            }
            goal => matches!(goal, Goal::Fault(_)),
        };
        // The rules of a net or an automaton are listed already.
        (suits && !self.1.names_rules)
            .then(|| Box::new(Proof { machine: self.1, goal: goal.clone(), found: None }) as _)
    }
}

impl Attempt for Proof<'_> {
    fn advance(&mut self, _: Ticks) -> Result<Progress> {
        let machine = self.machine;
        let bad = match &self.goal {
            Goal::Trace(query) => {
                let (mut core, mut atom) = (Core::new(false), |atom, _| Ok(machine.atom(atom).holds.clone()));
                let test = core.lower_test(query.claim.formulas()[0])?;
                !finite_runs::formula_of(&core, test, &mut atom, &mut HashMap::default())?
            }
            Goal::Fault(atoms) => machine.faulty_states(atoms)?,
            _ => return Ok(Progress::Retired),
        };
        let Some(invariant) = Search::new(machine)?.excluding(&bad)? else { return Ok(Progress::Retired) };
        confirm_inductive(machine, &invariant, &bad)?;
        self.found = Some((bad, invariant));
        Ok(Progress::Solved(Solution { plan: "induction", ..Finding::Proved.into() }))
    }

    fn certificate(&self) -> Result<Option<String>> {
        Ok(self.found.as_ref().map(|(bad, invariant)| certificate::of_states(self.machine, bad, invariant.clone())))
    }
}

/// What is thought to hold in the reachable states that meet a `condition`.
struct Guess {
    condition: Formula,
    facts: Vec<Formula>,
    /// Terms that are zero. There are none before a state has been seen.
    equations: Option<Vec<Linear>>,
}

impl Guess {
    fn parts(&self) -> Vec<Formula> {
        let Some(equations) = &self.equations else { return vec![!&self.condition] };
        let parts = self.facts.iter().cloned().chain(equations.iter().cloned().map(Formula::zero));
        parts.map(|part| self.condition.implies(&part)).collect()
    }

    /// Makes it true of the state at `point` too.
    fn admit(&mut self, machine: &Machine, point: &Point) -> Result<()> {
        if !self.condition.holds(point) {
            return Ok(());
        }
        let first = || machine.counters().map(|it| Linear::from(it).plus(-&point[it])).collect();
        let equations = self.equations.get_or_insert_with(first);
        budget::tick(10 * self.facts.len() + equations.iter().map(Linear::cost).sum::<usize>())?;
        self.facts.retain(|fact| fact.holds(point));
        let broken = (0..equations.len()).filter(|&at| !equations[at].value(point).is_zero());
        if let Some(pivot) = broken.min_by_key(|&at| equations[at].terms().len()).map(|at| equations.remove(at)) {
            for equation in equations {
                let combined = equation.combine(&pivot.value(point), &pivot, &-equation.value(point));
                let common = combined.content().gcd(combined.constant());
                *equation = combined.mapped(|number| number.div_floor(&common));
            }
        }
        Ok(())
    }
}

struct Search<'a> {
    machine: &'a Machine,
    /// For the initial states, and for the steps from states where what is proved holds.
    starts: Solver,
    steps: Solver,
    /// What each step says of its target alone.
    constraints: Vec<Formula>,
}

impl<'a> Search<'a> {
    fn new(machine: &'a Machine) -> Result<Self> {
        let (mut starts, mut steps, step) = (Solver::new(), Solver::new(), machine.step_formula());
        starts.require(&machine.initial_states())?;
        steps.require(&(&step & machine.domain()))?;
        let is_of_target = |part: &&Formula| part.variables().into_iter().all(|it| machine.previous(it).is_some());
        let constraints = step.conjuncts().iter().filter(is_of_target);
        let constraints = constraints.map(|part| part.rename(|it| machine.previous(it).unwrap_or(it))).collect();
        Ok(Self { machine, starts, steps, constraints })
    }

    /// An inductive invariant that no `bad` state meets, if it finds one.
    fn excluding(&mut self, bad: &Formula) -> Result<Option<Formula>> {
        let machine = self.machine;
        let signs =
            machine.current().flat_map(|it| [0, 1].map(|end| [Formula::at_least(it, end), Formula::at_most(it, end)]));
        let signs = Vec::from_iter(signs.flatten());
        let facts = [&signs[..], &self.constraints, &[!bad]].concat();
        let everywhere = Guess { condition: Formula::constant(true), facts, equations: None };
        let Some(proved) = self.weaken(everywhere, &Formula::constant(true))? else { return Ok(None) };
        if (&proved & bad & machine.domain()).is_empty()? {
            return Ok(Some(proved));
        }
        self.steps.require(&proved)?;
        for flag in self.flags_near(bad).into_iter().map(Formula::boolean) {
            for condition in [flag.clone(), !flag] {
                if let Some(more) = self.weaken(Guess { condition, facts: signs.clone(), equations: None }, &!bad)? {
                    return Ok(Some(proved & more));
                }
            }
        }
        Ok(None)
    }

    /// The most of `guess` that is inductive together with `wanted`, and with that, unless `wanted` gets broken.
    fn weaken(&mut self, mut guess: Guess, wanted: &Formula) -> Result<Option<Formula>> {
        let (machine, mut is_starting) = (self.machine, true);
        loop {
            let all = Formula::all(guess.parts()) & wanted;
            let point = if is_starting && self.starts.solve(&[!&all])? {
                self.starts.model().clone()
            } else if self.steps.solve(&[all.clone(), !all.rename(|it| machine.next(it))])? {
                is_starting = false;
                Point(machine.current().map(|it| self.steps.model()[machine.next(it)].clone()).collect())
            } else {
                return Ok(Some(all));
            };
            if !wanted.holds(&point) {
                return Ok(None);
            }
            guess.admit(machine, &point)?;
        }
    }

    /// The Boolean variables: first those of `set`, then those that share a constraint with one of these, and so on.
    fn flags_near(&self, set: &Formula) -> Vec<Variable> {
        let (mut order, mut groups) =
            (Vec::from_iter(set.variables()), Vec::from_iter(self.constraints.iter().map(Formula::variables)));
        let (mut seen, mut next) = (BTreeSet::from_iter(order.iter().copied()), 0);
        while let Some(&variable) = order.get(next) {
            order.extend(
                groups.extract_if(.., |group| group.contains(&variable)).flatten().filter(|&it| seen.insert(it)),
            );
            next += 1;
        }
        order.extend(self.machine.current().filter(|it| !seen.contains(it)));
        order.retain(|&it| *self.machine.sort(it) == Sort::Boolean);
        order
    }
}
