//! LTL with the past on one lasso, by its definition. It shares nothing with the automata that found the lasso.

use std::rc::Rc;

use crate::base::{HashMap, Result, Run, budget};
use crate::logic::{Binary, Formula, Kind, Unary};

/// A truth value for each position of an infinite run. The last `period` of them repeat for ever.
#[derive(Clone)]
pub(super) struct Truth {
    values: Rc<[bool]>,
    period: usize,
}

impl Truth {
    pub fn at(&self, position: usize) -> bool {
        let length = self.values.len();
        self.values[super::replay::index_at(length, Some(length - self.period), position)]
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
}

/// The truth of formulas along one run. A finite run is taken to stay in its last state.
pub(super) struct Periodic {
    length: usize,
    period: usize,
    known: HashMap<usize, (Formula, Truth)>,
}

/// Gives the truth of an atom or a path quantifier at each state of the run.
pub(super) type Leaves<'a> = dyn FnMut(&Formula) -> Result<Vec<bool>> + 'a;

impl Periodic {
    pub fn new(run: &Run) -> Self {
        let length = run.states.len();
        Self { length, period: run.loop_start.map_or(1, |start| length - start), known: HashMap::default() }
    }

    pub fn truth(&mut self, formula: &Formula, leaves: &mut Leaves) -> Result<Truth> {
        if let Some((_, known)) = self.known.get(&formula.id()) {
            return Ok(known.clone());
        }
        let mut values = match formula.kind() {
            Kind::Atom(_) | Kind::Paths(..) => leaves(formula)?,
            _ => {
                let parts = formula.parts().into_iter().map(|part| self.truth(part, leaves));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                let horizon = parts.iter().map(Truth::horizon).fold(self.length, usize::max);
                budget::tick(10 + horizon * parts.len())?;
                self.apply(formula, &parts, horizon)
            }
        };
        while values.len() > self.length && values[values.len() - 1] == values[values.len() - 1 - self.period] {
            values.pop();
        }
        let truth = Truth { values: values.into(), period: self.period };
        self.known.insert(formula.id(), (formula.clone(), truth.clone()));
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
