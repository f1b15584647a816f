//! LTL by its definition, on one lasso at a time.

use super::plain::paths;
use crate::base::{Run, State, StateId};
use crate::logic::{Binary, Formula, Kind, Unary};
use crate::model::{Kripke, Listing};

/// The infinite run that goes back to `loop_start` after its states.
#[derive(Clone, Debug, PartialEq)]
pub struct Lasso {
    states: Vec<StateId>,
    loop_start: usize,
}

impl From<&Run> for Lasso {
    fn from(run: &Run) -> Self {
        Self { states: run.states.iter().map(State::id).collect(), loop_start: run.loop_start.expect("a lasso") }
    }
}

impl Lasso {
    /// Those from an initial state with up to `longest` states. If `may_stay`, a dead end has a loop.
    pub fn all(model: &Kripke, longest: usize, may_stay: bool) -> Vec<Self> {
        let mut found = Vec::new();
        for states in paths(model, model.initial().iter().copied(), longest) {
            let (last, successors) = (states.len() - 1, model.graph().successors(states[states.len() - 1]));
            let closes =
                |&at: &usize| successors.contains(&states[at]) || may_stay && successors.is_empty() && at == last;
            found.extend((0..=last).filter(closes).map(|loop_start| Self { states: states.clone(), loop_start }));
        }
        found
    }

    /// Whether `test` holds infinitely often.
    pub fn recurs(&self, model: &Kripke, test: &Formula) -> bool {
        self.values(model, test)[self.loop_start..].contains(&true)
    }

    pub fn satisfies(&self, model: &Kripke, formula: &Formula) -> bool {
        // Each operator of the past may take one more turn of the loop until its values repeat.
        let is_temporal = |part: &&Formula| matches!(part.kind(), Kind::Unary(..) | Kind::Binary(..));
        let turns =
            self.states[self.loop_start..].repeat(formula.subformulas().into_iter().filter(is_temporal).count());
        let unrolled = Self { loop_start: self.loop_start + turns.len(), states: [&self.states[..], &turns].concat() };
        unrolled.values(model, formula)[0]
    }

    /// The truth of `formula` at each position.
    fn values(&self, model: &Kripke, formula: &Formula) -> Vec<bool> {
        let parts = Vec::from_iter(formula.parts().into_iter().map(|part| self.values(model, part)));
        let (f, g, length) = (|at: usize| parts[0][at], |at: usize| parts[1][at], self.states.len());
        let value = |now: usize| {
            let (mut future, mut past) = ((now..length).chain(self.loop_start..length), (0..=now).rev());
            match formula.kind() {
                Kind::Const(value) => *value,
                Kind::Atom(atom) => model.holds(atom.id, self.states[now]),
                Kind::Not(_) => !f(now),
                Kind::And(_) => parts.iter().all(|part| part[now]),
                Kind::Or(_) => parts.iter().any(|part| part[now]),
                Kind::Implies(..) => !f(now) || g(now),
                Kind::Iff(..) => f(now) == g(now),
                Kind::Unary(Unary::Next, _) => future.nth(1).is_some_and(f),
                Kind::Unary(Unary::Finally, _) => future.any(f),
                Kind::Unary(Unary::Globally, _) => future.all(f),
                Kind::Unary(Unary::Yesterday, _) => past.nth(1).is_some_and(f),
                Kind::Unary(Unary::WeakYesterday, _) => past.nth(1).is_none_or(f),
                Kind::Unary(Unary::Once, _) => past.any(f),
                Kind::Unary(Unary::Historically, _) => past.all(f),
                Kind::Binary(Binary::Until, ..) => future.find(|&at| g(at) || !f(at)).is_some_and(g),
                Kind::Binary(Binary::Release, ..) => future.find(|&at| f(at) || !g(at)).is_none_or(g),
                Kind::Binary(Binary::Since, ..) => past.find(|&at| g(at) || !f(at)).is_some_and(g),
                Kind::Binary(Binary::Trigger, ..) => past.find(|&at| f(at) || !g(at)).is_none_or(g),
                _ => panic!("not LTL"),
            }
        };
        (0..length).map(value).collect()
    }
}
