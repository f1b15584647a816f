//! Linear programming over the rationals, with whole bounds that change between calls.
//!
//! This is the general simplex of Dutertre and de Moura ("A fast linear-arithmetic solver for DPLL(T)", 2006). Each call
//! starts from the last basis, also after a `Stop`. Pivots are chosen to keep the rows sparse, and by Bland's rule,
//! which cannot cycle, once a call has taken many.

use super::int::Int;
use super::linear::{Linear, Variable};
use super::ratio::Ratio;
use super::tableau::{Role, Tableau};
use crate::base::budget::{self, Stop, tuning};

/// The best value of an objective.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Optimum<T> {
    Infeasible,
    Unbounded,
    Finite(T),
}

impl<T> Optimum<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Optimum<U> {
        match self {
            Self::Infeasible => Optimum::Infeasible,
            Self::Unbounded => Optimum::Unbounded,
            Self::Finite(value) => Optimum::Finite(change(value)),
        }
    }
}

/// A variable, and whether it is to go up.
type Goal = (Variable, bool);

/// Variables, some of them sums of others, and bounds on them.
#[derive(Clone, Default)]
pub(crate) struct Simplex {
    tableau: Tableau,
    /// The lower and the upper bound of each variable.
    bounds: Vec<[Option<Int>; 2]>,
    /// The bounds that were replaced, and whether each was an upper one.
    history: Vec<(Variable, bool, Option<Int>)>,
    /// For each variable, those whose definitions have it.
    users: Vec<Vec<Variable>>,
    /// Every variable that is out of its bounds is here.
    suspects: Vec<Variable>,
    is_suspect: Vec<bool>,
    conflict: Vec<(Variable, Int)>,
}

impl Simplex {
    pub fn new() -> Self {
        Self::default()
    }

    /// A new variable with no bounds. They are numbered from 0, those of [`Self::define`] among them.
    pub fn variable(&mut self) -> Variable {
        self.add(None)
    }

    /// A new variable that equals `sum`, whose constant must be zero.
    pub fn define(&mut self, sum: &Linear) -> Result<Variable, Stop> {
        assert!(sum.constant().is_zero(), "a constant belongs in the bounds");
        budget::tick(20 + 2 * sum.cost())?;
        Ok(self.add(Some(sum.substitute(|part| self.tableau.definition(part).cloned()))))
    }

    fn add(&mut self, definition: Option<Linear>) -> Variable {
        for part in definition.iter().flat_map(Linear::variables) {
            self.users[part.index()].push(Variable::new(self.bounds.len()));
        }
        self.bounds.push([None, None]);
        self.users.push(Vec::new());
        self.is_suspect.push(false);
        self.tableau.add(definition)
    }

    /// What `variable` is, in terms of those that were not defined.
    pub fn expansion(&self, variable: Variable) -> Linear {
        self.tableau.definition(variable).cloned().unwrap_or_else(|| variable.into())
    }

    #[inline]
    pub fn bound(&self, variable: Variable, is_upper: bool) -> Option<&Int> {
        self.bounds[variable.index()][usize::from(is_upper)].as_ref()
    }

    /// The new bound may be tighter or looser.
    pub fn set_bound(&mut self, variable: Variable, is_upper: bool, bound: Option<Int>) {
        let old = std::mem::replace(&mut self.bounds[variable.index()][usize::from(is_upper)], bound);
        self.history.push((variable, is_upper, old));
        self.suspect(variable);
    }

    pub fn set_lower(&mut self, variable: Variable, bound: Option<Int>) {
        self.set_bound(variable, false, bound);
    }

    pub fn set_upper(&mut self, variable: Variable, bound: Option<Int>) {
        self.set_bound(variable, true, bound);
    }

    /// The bounds as they are now, for [`Self::undo`].
    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// Takes back the bounds that were set since `mark`. The basis stays.
    pub fn undo(&mut self, mark: usize) {
        while self.history.len() > mark
            && let Some((variable, is_upper, old)) = self.history.pop()
        {
            let is_bounded = old.is_some();
            self.bounds[variable.index()][usize::from(is_upper)] = old;
            if is_bounded {
                self.suspect(variable);
            }
        }
    }

    /// Whether the bounds can be met. If so [`Self::value`] tells how, and if not [`Self::conflict`] tells why.
    pub fn check(&mut self) -> Result<bool, Stop> {
        self.repair(None)
    }

    pub fn value(&self, variable: Variable) -> Ratio {
        self.tableau.value(variable)
    }

    /// Whether the value of `variable` is at least `bound`.
    pub fn reaches(&self, variable: Variable, bound: &Int) -> bool {
        self.tableau.compare(variable, bound).is_ge()
    }

    /// Farkas's multipliers. The sum of these multiples is identically zero, yet below zero by the upper bounds of those
    /// with a positive factor and the lower bounds of the others.
    pub fn conflict(&self) -> &[(Variable, Int)] {
        &self.conflict
    }

    /// If only bounds have changed since the last call, this goes on from its optimum by the dual simplex method.
    pub fn minimise(&mut self, objective: Variable) -> Result<Optimum<Ratio>, Stop> {
        self.optimise((objective, false))
    }

    pub fn maximise(&mut self, objective: Variable) -> Result<Optimum<Ratio>, Stop> {
        self.optimise((objective, true))
    }

    /// The reduced costs: `objective` is identically the sum of these multiples of nonbasic variables, divided by the
    /// positive number. Right after an optimum of it, each of them is at the bound that keeps it from getting better.
    pub fn costs(&self, objective: Variable) -> (Vec<(Variable, Int)>, Int) {
        match self.tableau.row(objective) {
            Some(row) => (row.terms.clone(), row.scale.clone()),
            None => (vec![(objective, Int::ONE)], Int::ONE),
        }
    }

    fn suspect(&mut self, variable: Variable) {
        if !std::mem::replace(&mut self.is_suspect[variable.index()], true) {
            self.suspects.push(variable);
        }
    }

    fn is_free(&self, variable: Variable) -> bool {
        matches!(self.bounds[variable.index()], [None, None])
    }

    /// Whether it is the upper bound that `variable` is beyond, if any.
    #[inline]
    fn violation(&self, variable: Variable) -> Option<bool> {
        match &self.bounds[variable.index()] {
            [Some(lower), _] if self.tableau.compare(variable, lower).is_lt() => Some(false),
            [_, Some(upper)] if self.tableau.compare(variable, upper).is_gt() => Some(true),
            _ => None,
        }
    }

    /// Whether a nonbasic variable has room to go up, or down.
    #[inline]
    fn can_move(&self, variable: Variable, up: bool) -> bool {
        self.bound(variable, up).is_none_or(|bound| self.tableau.compare(variable, bound).is_ne())
    }

    /// Suspects what has moved, and counts the work.
    fn settle(&mut self) -> Result<(), Stop> {
        while let Some(variable) = self.tableau.moved.pop() {
            self.suspect(variable);
            self.tableau.work += 1 + self.users[variable.index()].len() / 2;
            for at in 0..self.users[variable.index()].len() {
                let user = self.users[variable.index()][at];
                if !self.is_free(user) {
                    self.suspect(user);
                }
            }
        }
        budget::tick(1 + std::mem::take(&mut self.tableau.work))
    }

    /// Clears the suspects that are within their bounds, or that are nonbasic and can be put there. Dormant ones are
    /// looked at if it `wakes` them. False if the two bounds of one cross.
    fn sift(&mut self, wakes: bool) -> bool {
        let mut at = 0;
        while let Some(&variable) = self.suspects.get(at) {
            if matches!(&self.bounds[variable.index()], [Some(lower), Some(upper)] if lower > upper) {
                self.conflict = vec![(variable, Int::ONE), (variable, -Int::ONE)];
                return false;
            }
            let is_dormant = matches!(self.tableau.role(variable), Role::Dormant);
            self.tableau.work += if is_dormant && wakes { 6 } else { 1 };
            let stays = match (is_dormant && !wakes, self.tableau.role(variable)) {
                (true, _) => true,
                (_, Role::Nonbasic(_)) => {
                    if let Some(bound) = self.violation(variable).and_then(|side| self.bound(variable, side)) {
                        self.tableau.assign(variable, bound.clone());
                    }
                    false
                }
                _ => self.violation(variable).inspect(|_| self.tableau.wake(variable)).is_some(),
            };
            if stays {
                at += 1;
            } else {
                self.is_suspect[self.suspects.swap_remove(at).index()] = false;
            }
        }
        true
    }

    /// Brings each variable within its bounds. With a goal for which the basis is optimal, it keeps it so.
    fn repair(&mut self, goal: Option<Goal>) -> Result<bool, Stop> {
        let (mut pivots, mut wakes) = (0, false);
        loop {
            self.settle()?;
            if self.suspects.is_empty() {
                return Ok(true);
            } else if !self.sift(std::mem::take(&mut wakes)) {
                return Ok(false);
            } else if !self.tableau.moved.is_empty() {
                continue;
            }
            let is_careful = pivots > self.patience();
            let length = |basic| self.tableau.row(basic).map(|row| if is_careful { 0 } else { row.terms.len() });
            let Some((_, leaving)) = self.suspects.iter().filter_map(|&it| Some((length(it)?, it))).min() else {
                wakes = true;
                continue;
            };
            let is_high = self.violation(leaving).expect("it was sifted");
            let Some(entering) = self.entering(leaving, is_high, goal, is_careful) else {
                let (terms, scale) = self.costs(leaving);
                let signed = |(variable, factor): (_, Int)| (variable, if is_high { -factor } else { factor });
                self.conflict = terms.into_iter().chain([(leaving, -scale)]).map(signed).collect();
                return Ok(false);
            };
            self.pivot(leaving, is_high, entering, goal);
            pivots += 1;
        }
    }

    fn patience(&self) -> usize {
        tuning().pivots_before_bland + self.bounds.len()
    }

    /// A variable that can bring `leaving` down, if it `is_high`, or else up.
    fn entering(&mut self, leaving: Variable, is_high: bool, goal: Option<Goal>, is_careful: bool) -> Option<Variable> {
        self.tableau.work += 2 * self.tableau.row(leaving)?.terms.len();
        let terms = self.tableau.row(leaving)?.terms.iter();
        let mut able = terms.filter(|term| self.can_move(term.0, term.1.is_positive() != is_high));
        if is_careful {
            return able.next().map(|term| term.0);
        }
        let price = |(variable, factor): &(Variable, Int)| match goal.map(|goal| (goal.0, self.tableau.row(goal.0))) {
            Some((_, Some(row))) if let Some(cost) = row.coefficient(*variable) => Ratio::new(cost.abs(), factor.abs()),
            Some((objective, _)) if objective == *variable => Int::ONE.into(),
            _ => Ratio::ZERO,
        };
        able.min_by_key(|term| (price(term), !term.1.is_unit(), self.tableau.height(term.0))).map(|term| term.0)
    }

    fn pivot(&mut self, leaving: Variable, to_upper: bool, entering: Variable, goal: Option<Goal>) {
        let value = self.bound(leaving, to_upper).expect("it leaves at a bound").clone();
        let is_idle = |it: Variable| matches!(self.bounds[it.index()], [None, None]) && goal.is_none_or(|g| g.0 != it);
        self.tableau.pivot(leaving, value, entering, is_idle);
    }

    /// The nonbasic variables that bear on `goal`, with the way that each would have to go, and its weight.
    fn levers(&self, (objective, up): Goal) -> impl Iterator<Item = (Variable, bool, Int)> + use<> {
        self.costs(objective)
            .0
            .into_iter()
            .map(move |(variable, cost)| (variable, cost.is_positive() == up, cost.abs()))
    }

    fn optimise(&mut self, goal: Goal) -> Result<Optimum<Ratio>, Stop> {
        self.tableau.wake(goal.0);
        let best = self.levers(goal).map(|(variable, up, _)| Some((variable, self.bound(variable, up)?.clone())));
        for (variable, bound) in best.collect::<Option<Vec<_>>>().unwrap_or_default() {
            self.tableau.assign(variable, bound);
        }
        if !self.repair(Some(goal))? {
            return Ok(Optimum::Infeasible);
        }
        for step in 0.. {
            self.settle()?;
            let mut levers = self.levers(goal).filter(|lever| self.can_move(lever.0, lever.1));
            let lever = if step > self.patience() { levers.next() } else { levers.max_by(|a, b| a.2.cmp(&b.2)) };
            self.tableau.work += 4 + 2 * self.tableau.row(goal.0).map_or(0, |row| row.terms.len());
            let Some((entering, up, _)) = lever else { break };
            if step == 0 {
                // From here on no bound may be passed, so each needs its row.
                for variable in (0..self.bounds.len()).map(Variable::new) {
                    if !self.is_free(variable) {
                        self.tableau.wake(variable);
                    }
                }
                self.tableau.work += self.bounds.len() / 2;
            }
            match self.first_blocked(entering, up) {
                None => return Ok(Optimum::Unbounded),
                Some((blocked, side)) if blocked != entering => self.pivot(blocked, side, entering, Some(goal)),
                Some(_) => self.tableau.assign(entering, self.bound(entering, up).expect("it blocks").clone()),
            }
        }
        Ok(Optimum::Finite(self.value(goal.0)))
    }

    /// The variable that first meets a bound as `entering` goes up or down, and whether that is its upper one.
    fn first_blocked(&mut self, entering: Variable, up: bool) -> Option<(Variable, bool)> {
        let column = self.tableau.column(entering);
        self.tableau.work += 5 * column.len();
        let basics = column.into_iter().filter_map(|basic| {
            let row = self.tableau.row(basic)?;
            let factor = row.coefficient(entering)?;
            let side = factor.is_positive() == up;
            Some((Ratio::new((self.bound(basic, side)? * &row.scale - &row.total).abs(), factor.abs()), basic, side))
        });
        let own =
            self.bound(entering, up).map(|bound| ((bound - self.value(entering).floor()).abs().into(), entering, up));
        basics.chain(own).min().map(|(_, variable, side)| (variable, side))
    }
}
