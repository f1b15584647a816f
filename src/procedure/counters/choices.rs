//! The solutions of a formula that lie nearest to its bounds: initial states, and what is chosen in a step.

use crate::base::Result;
use crate::base::budget::{self, tuning};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Point, Variable};

/// A formula, ready to be solved for some of its variables one after the other.
pub struct Choices {
    variables: Vec<Variable>,
    /// For each of those, the conjuncts in which it is the last.
    due: Vec<Vec<Formula>>,
}

impl Choices {
    /// `variables` are in order. Conjuncts that have none of them are the caller's to test.
    pub fn new(formula: &Formula, variables: Vec<Variable>) -> Self {
        let mut due = vec![Vec::new(); variables.len()];
        for part in formula.conjuncts() {
            let last = part.node().term().map_or_else(|| part.variables().last().copied(), |it| it.variables().last());
            last.and_then(|last| variables.binary_search(&last).ok())
                .into_iter()
                .for_each(|at| due[at].push(part.clone()));
        }
        Self { variables, due }
    }

    /// Visits the solutions that agree with `point` on the other variables, and lie up to `spread` from the bounds in
    /// all. A small range is gone through whole. Says whether that has left none out.
    pub fn each(&self, point: &mut Point, spread: usize, visit: &mut dyn FnMut(&Point) -> Result<()>) -> Result<bool> {
        self.from(0, point, spread, visit)
    }

    fn from(
        &self,
        mut at: usize,
        point: &mut Point,
        spread: usize,
        visit: &mut dyn FnMut(&Point) -> Result<()>,
    ) -> Result<bool> {
        // Forced values take no recursion, as a net has thousands.
        let (least, most) = loop {
            if at == self.variables.len() {
                return visit(point).map(|()| true);
            }
            budget::tick(4 + 6 * self.due[at].len())?;
            match self.range(at, point) {
                (Some(least), Some(most)) if least >= most => point.set(self.variables[at], least),
                range => break range,
            }
            if !self.due[at].iter().all(|part| part.holds(point)) {
                return Ok(true);
            }
            at += 1;
        };
        let width = least.as_ref().zip(most.as_ref()).and_then(|(least, most)| (most - least).to_usize());
        let whole = width.filter(|&width| width <= spread.max(tuning().small_range));
        let mut is_all = whole.is_some();
        let ends = match (least, most) {
            (Some(least), _) if is_all => vec![(least, 1)],
            (None, None) => vec![(Int::ZERO, 1), (-Int::ONE, -1)],
            (least, most) => least.map(|it| (it, 1)).into_iter().chain(most.map(|it| (it, -1))).collect(),
        };
        for distance in 0..=whole.unwrap_or(spread) {
            for (end, direction) in &ends {
                budget::tick(4 + 4 * self.due[at].len())?;
                point.set(self.variables[at], end + Int::from(distance as i64 * direction));
                if self.due[at].iter().all(|part| part.holds(point)) {
                    let left = if whole.is_some() { spread } else { spread - distance };
                    is_all &= self.from(at + 1, point, left, visit)?;
                }
            }
        }
        Ok(is_all)
    }

    /// The bounds on a variable, given the values of those before it.
    fn range(&self, at: usize, point: &mut Point) -> (Option<Int>, Option<Int>) {
        let (variable, mut least, mut most) = (self.variables[at], None, None::<Int>);
        point.set(variable, Int::ZERO);
        let mut bound = |term: &Linear, sign: Int| {
            let (factor, rest) =
                (term.coefficient(variable).map_or(Int::ONE, |it| it * &sign), term.value(point) * sign);
            if factor.is_positive() {
                least = least.take().max(Some((-rest).div_ceil(&factor)));
            } else {
                most = most.take().into_iter().chain([rest.div_floor(&-factor)]).min();
            }
        };
        for part in &self.due[at] {
            match part.node() {
                Node::NonNegative(term) => bound(term, Int::ONE),
                Node::Zero(term) => [Int::ONE, -Int::ONE].into_iter().for_each(|sign| bound(term, sign)),
                _ => {}
            }
        }
        (least, most)
    }
}
