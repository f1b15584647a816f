//! LTL with the past on one lasso, by its definition. It shares nothing with the automata that found the lasso.

use std::ops::Range;
use std::rc::Rc;

use super::rows::along;
use crate::base::{AtomId, Error, HashMap, Result, Run, budget, index_at};
use crate::logic::{Binary, Fairness, Formula, Kind, Unary};
use crate::model::Dynamics;

/// A truth value for each position of an infinite run. The last `period` of them repeat for ever.
#[derive(Clone)]
pub(super) struct Truth {
    values: Rc<[bool]>,
    period: usize,
}

impl Truth {
    pub fn at(&self, position: usize) -> bool {
        let length = self.values.len();
        self.values[index_at(length, Some(length - self.period), position)]
    }

    /// From this position on, every value is one that came a period earlier.
    pub fn horizon(&self) -> usize {
        self.values.len()
    }
}

/// A temporal operator that waits for something, in the form that all of them share.
pub(super) struct Wait<'a> {
    /// What must hold meanwhile, as in `U`; none if anything may.
    pub meanwhile: Option<&'a Formula>,
    /// What is waited for.
    pub goal: &'a Formula,
    /// Whether it is the dual: the same with its operands and its result negated.
    pub dual: bool,
    /// Whether it looks back.
    pub past: bool,
}

impl<'a> Wait<'a> {
    pub fn of(formula: &'a Formula) -> Option<Self> {
        let (meanwhile, goal, dual, past) = match formula.kind() {
            Kind::Unary(Unary::Finally, goal) => (None, goal, false, false),
            Kind::Unary(Unary::Globally, goal) => (None, goal, true, false),
            Kind::Unary(Unary::Once, goal) => (None, goal, false, true),
            Kind::Unary(Unary::Historically, goal) => (None, goal, true, true),
            Kind::Binary(operator, meanwhile, goal) => {
                let dual = matches!(operator, Binary::Release | Binary::Trigger);
                (Some(meanwhile), goal, dual, matches!(operator, Binary::Since | Binary::Trigger))
            }
            _ => return None,
        };
        Some(Self { meanwhile, goal, dual, past })
    }

    /// The operands that have `value` where the wait ends with that value; none if it can only go on.
    pub fn ending(&self, value: bool) -> Vec<&Formula> {
        match self.meanwhile {
            _ if value != self.dual => vec![self.goal],
            Some(meanwhile) => vec![meanwhile, self.goal],
            None => Vec::new(),
        }
    }

    /// The operand that has `value` until then.
    pub fn lasting(&self, value: bool) -> Option<&Formula> {
        if value != self.dual { self.meanwhile } else { Some(self.goal) }
    }
}

/// The truth of formulas along one run, with each atom put to the model itself. A finite run stays in its last state.
pub(super) struct Periodic<'a> {
    model: &'a dyn Dynamics,
    run: &'a Run,
    /// The states that are looked at.
    window: Range<usize>,
    period: usize,
    known: HashMap<usize, (Formula, Truth)>,
    atoms: HashMap<AtomId, Truth>,
}

/// Gives the truth of a path quantifier at a position of the run.
type Quantified<'a> = dyn FnMut(&Formula, usize) -> Result<bool> + 'a;

impl<'a> Periodic<'a> {
    pub fn new(model: &'a dyn Dynamics, run: &'a Run) -> Self {
        let period = run.loop_start.map_or(1, |start| run.states.len() - start);
        Self { window: 0..run.states.len(), period, ..Self::frozen(model, run, 0) }
    }

    /// For state tests at one position: every time is taken to be like that one.
    pub fn frozen(model: &'a dyn Dynamics, run: &'a Run, position: usize) -> Self {
        let index = index_at(run.states.len(), run.loop_start, position);
        Self { model, run, window: index..index + 1, period: 1, known: HashMap::default(), atoms: HashMap::default() }
    }

    /// On another run than `run`, of a `length` whose last `period` positions repeat, where the atoms have these `rows`.
    pub fn of_atoms(
        model: &'a dyn Dynamics,
        run: &'a Run,
        (length, period): (usize, usize),
        rows: impl Iterator<Item = (AtomId, Rc<[bool]>)>,
    ) -> Self {
        let atoms = rows.map(|(atom, values)| (atom, Truth { values, period })).collect();
        Self { model, run, window: 0..length, period, known: HashMap::default(), atoms }
    }

    /// Whether the loop, which has those `positions`, meets `fairness`.
    pub fn is_fair(&mut self, fairness: &Fairness, positions: Range<usize>) -> Result<bool> {
        let mut often = |test: &Formula| self.truth(test).map(|truth| positions.clone().any(|at| truth.at(at)));
        let mut is_fair = true;
        for test in &fairness.justice {
            is_fair &= often(test)?;
        }
        for (request, grant) in &fairness.compassion {
            is_fair &= !often(request)? || often(grant)?;
        }
        Ok(is_fair)
    }

    /// The truth of a formula without path quantifiers.
    pub fn truth(&mut self, formula: &Formula) -> Result<Truth> {
        self.truth_given(formula, &mut |_, _| Err(Error::internal("a path quantifier stands outside its logic")))
    }

    pub fn truth_given(&mut self, formula: &Formula, quantified: &mut Quantified) -> Result<Truth> {
        let atom = if let Kind::Atom(atom) = formula.kind() { Some(atom.id) } else { None };
        let known = atom.map_or_else(|| self.known.get(&formula.id()).map(|known| &known.1), |id| self.atoms.get(&id));
        if let Some(known) = known {
            return Ok(known.clone());
        }
        let mut values = match formula.kind() {
            Kind::Atom(atom) => along(self.model, atom.id, self.run, self.window.clone())?,
            Kind::Paths(..) => {
                self.window.clone().map(|position| quantified(formula, position)).collect::<Result<_>>()?
            }
            _ => {
                let parts = formula.parts().into_iter().map(|part| self.truth_given(part, quantified));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                let horizon = parts.iter().map(Truth::horizon).fold(self.window.len(), usize::max);
                budget::tick(10 + horizon * parts.len())?;
                self.apply(formula, &parts, horizon)
            }
        };
        while values.len() > self.window.len() && values[values.len() - 1] == values[values.len() - 1 - self.period] {
            values.pop();
        }
        let truth = Truth { values: values.into(), period: self.period };
        self.known.insert(formula.id(), (formula.clone(), truth.clone()));
        self.atoms.extend(atom.map(|id| (id, truth.clone())));
        Ok(truth)
    }

    fn apply(&self, formula: &Formula, parts: &[Truth], horizon: usize) -> Vec<bool> {
        if let Some(wait) = Wait::of(formula) {
            // One more turn of the loop settles a wait, in either direction.
            let (mut values, mut met) = (vec![false; horizon + self.period], false);
            for step in 0..values.len() {
                let now = if wait.past { step } else { values.len() - 1 - step };
                let waiting = wait.meanwhile.is_none() || parts[0].at(now) != wait.dual;
                met = parts[parts.len() - 1].at(now) != wait.dual || waiting && met;
                values[now] = met != wait.dual;
            }
            values.truncate(if wait.past { values.len() } else { horizon });
            return values;
        }
        let at = |now: usize| match formula.kind() {
            Kind::Const(value) => *value,
            Kind::Not(_) => !parts[0].at(now),
            Kind::Or(_) => parts.iter().any(|part| part.at(now)),
            Kind::Implies(..) => !parts[0].at(now) || parts[1].at(now),
            Kind::Iff(..) => parts[0].at(now) == parts[1].at(now),
            Kind::Unary(Unary::Next, _) => parts[0].at(now + 1),
            Kind::Unary(operator, _) if now == 0 => *operator == Unary::WeakYesterday,
            Kind::Unary(..) => parts[0].at(now - 1),
            _ => parts.iter().all(|part| part.at(now)),
        };
        (0..=horizon).map(at).collect()
    }
}
