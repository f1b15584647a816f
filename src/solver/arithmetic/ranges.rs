//! Bounds on single variables, read off a conjunction. They settle most questions about a net without a solver.

use std::collections::BTreeMap;

use super::formula::{Formula, Node};
use super::int::Int;
use super::linear::{Linear, Variable};

/// A least and a greatest value for some variables.
#[derive(Clone, Default)]
pub(crate) struct Ranges {
    pub lowers: BTreeMap<Variable, Int>,
    pub uppers: BTreeMap<Variable, Int>,
    /// The conjuncts that are no such bounds.
    pub others: Vec<Formula>,
}

impl Ranges {
    pub fn of(formula: &Formula) -> Self {
        let mut ranges = Self::default();
        for part in formula.conjuncts() {
            // In its lowest terms, an atom about one variable has the coefficient 1 or -1.
            match (part.node(), part.node().term().map(|term| (term.terms(), term.constant()))) {
                (Node::NonNegative(_), Some(([(variable, sign)], constant))) if sign.is_positive() => {
                    ranges.raise(*variable, -constant);
                }
                (Node::NonNegative(_), Some(([(variable, _)], constant))) => ranges.cap(*variable, constant.clone()),
                (Node::Zero(_), Some(([(variable, _)], constant))) => {
                    ranges.raise(*variable, -constant);
                    ranges.cap(*variable, -constant);
                }
                _ => ranges.others.push(part.clone()),
            }
        }
        ranges
    }

    pub fn raise(&mut self, variable: Variable, least: Int) {
        if self.lower(variable).is_none_or(|old| *old < least) {
            self.lowers.insert(variable, least);
        }
    }

    pub fn cap(&mut self, variable: Variable, most: Int) {
        if self.upper(variable).is_none_or(|old| *old > most) {
            self.uppers.insert(variable, most);
        }
    }

    pub fn lower(&self, variable: Variable) -> Option<&Int> {
        self.lowers.get(&variable)
    }

    pub fn upper(&self, variable: Variable) -> Option<&Int> {
        self.uppers.get(&variable)
    }

    /// A number that `term` is never below.
    pub fn least(&self, term: &Linear) -> Option<Int> {
        term.terms().iter().try_fold(term.constant().clone(), |sum, (variable, factor)| {
            Some(sum + factor * if factor.is_positive() { self.lower(*variable) } else { self.upper(*variable) }?)
        })
    }
}
