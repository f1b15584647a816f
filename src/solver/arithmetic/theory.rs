//! What the literals of the SAT solver say about numbers, and the simplex that checks them as they are set.

use std::collections::BTreeMap;

use super::int::Int;
use super::linear::{Linear, Variable};
use super::simplex::Simplex;
use crate::base::{HashMap, Stop, budget};
use crate::solver::sat::{self, Lit};

#[derive(Default)]
pub struct Bounds {
    pub simplex: Simplex,
    /// The variable of the simplex for each sum of the formulas' variables, in its lowest terms.
    columns: HashMap<Linear, Variable>,
    /// Those of the sums that are single variables, in the order in which they came.
    pub unknowns: Vec<(Variable, Variable)>,
    /// By variable of the SAT solver: it says that this column is at least this much.
    meanings: Vec<Option<(Variable, Int)>>,
    /// The same, the other way round.
    literals: BTreeMap<(Variable, Int), Lit>,
    /// By column, the literals that set its lower and its upper bound.
    reasons: Vec<[Lit; 2]>,
    /// For each bound in force: where its literal is on the trail, whose it is, and the reason that it replaced.
    history: Vec<(usize, Variable, bool, Lit)>,
}

impl Bounds {
    /// The variable of the simplex for a sum with no constant.
    pub fn column(&mut self, sum: &Linear) -> Result<Variable, Stop> {
        if let Some(&column) = self.columns.get(sum) {
            return Ok(column);
        }
        let column = match sum.terms() {
            [(variable, factor)] if factor.is_one() => {
                let column = self.simplex.variable();
                self.unknowns.push((*variable, column));
                column
            }
            terms => {
                let terms = terms.iter().map(|term| Ok((self.column(&term.0.into())?, term.1.clone())));
                let terms = terms.collect::<Result<Vec<_>, Stop>>()?;
                self.simplex.define(&Linear::new(terms, 0))?
            }
        };
        self.reasons.push([Lit::TRUE; 2]);
        self.columns.insert(sum.clone(), column);
        Ok(column)
    }

    /// The literal that says that `term`, which is in its lowest terms, is at least zero.
    pub fn literal(&mut self, term: &Linear, sat: &mut sat::Solver) -> Result<Lit, Stop> {
        budget::tick(40 + 2 * term.cost())?;
        let (sum, is_upper) = term.direction();
        let key = (self.column(&sum)?, if is_upper { term.constant() + Int::ONE } else { -term.constant() });
        if let Some(&literal) = self.literals.get(&key) {
            return Ok(literal.negated_if(is_upper));
        }
        let literal = sat.variable();
        if let Some((_, &weaker)) = self.literals.range(..&key).next_back().filter(|other| other.0.0 == key.0) {
            sat.require([!literal, weaker]);
        }
        if let Some((_, &stronger)) = self.literals.range(&key..).next().filter(|other| other.0.0 == key.0) {
            sat.require([!stronger, literal]);
        }
        self.meanings.resize(literal.index(), None);
        self.meanings.push(Some(key.clone()));
        self.literals.insert(key, literal);
        Ok(literal.negated_if(is_upper))
    }

    /// The column that `literal` bounds, whether from above, and by what.
    fn bound(&self, literal: Lit) -> Option<(Variable, bool, Int)> {
        let (column, least) = self.meanings.get(literal.index())?.as_ref()?;
        let is_upper = literal != literal.positive();
        Some((*column, is_upper, least - Int::from(is_upper)))
    }

    /// The term over the simplex's own variables that `literal` says is at least zero.
    pub fn inequality(&self, literal: Lit) -> Option<Linear> {
        let (column, is_upper, bound) = self.bound(literal)?;
        let excess = self.simplex.expansion(column).plus(-bound);
        Some(if is_upper { -excess } else { excess })
    }
}

impl sat::Theory for Bounds {
    fn objection(&mut self, trail: &[Lit], unchanged: usize) -> Result<Option<Vec<Lit>>, Stop> {
        while let Some((_, column, is_upper, reason)) = self.history.pop_if(|entry| entry.0 >= unchanged) {
            self.reasons[column.index()][usize::from(is_upper)] = reason;
        }
        self.simplex.undo(self.history.len());
        for (position, &literal) in trail.iter().enumerate().skip(unchanged) {
            if let Some((column, is_upper, bound)) = self.bound(literal)
                && self
                    .simplex
                    .bound(column, is_upper)
                    .is_none_or(|old| if is_upper { bound < *old } else { bound > *old })
            {
                let reason = std::mem::replace(&mut self.reasons[column.index()][usize::from(is_upper)], literal);
                self.history.push((position, column, is_upper, reason));
                self.simplex.set_bound(column, is_upper, Some(bound));
            }
        }
        budget::tick(2 * (trail.len() - unchanged))?;
        if self.simplex.check()? {
            return Ok(None);
        }
        let reason =
            |(column, factor): &(Variable, Int)| self.reasons[column.index()][usize::from(factor.is_positive())];
        Ok(Some(self.simplex.conflict().iter().map(|side| !reason(side)).collect()))
    }

    /// What is true at the point of the simplex needs no pivot.
    fn phase(&self, saved: Lit) -> Lit {
        match self.meanings.get(saved.index()) {
            Some(Some((column, least))) => saved.positive().negated_if(!self.simplex.reaches(*column, least)),
            _ => saved,
        }
    }
}
