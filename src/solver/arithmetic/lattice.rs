//! Affine lattices: the sets of whole points that linear equalities and congruences describe (Karr 1976; Granger 1991).

use std::collections::BTreeMap;

use super::formula::Formula;
use super::int::Int;
use super::linear::{Linear, Point, Variable};
use crate::base::{Result, budget};

/// A point plus the whole multiples of some vectors. A vector is held as the term with those coefficients.
#[derive(Clone)]
pub(crate) struct Lattice {
    pub origin: Point,
    /// In echelon form, by their first variables.
    basis: BTreeMap<Variable, Linear>,
}

impl Lattice {
    pub fn new(origin: Point) -> Self {
        Self { origin, basis: BTreeMap::new() }
    }

    pub fn basis(&self) -> impl Iterator<Item = &Linear> {
        self.basis.values()
    }

    /// Takes in `point`. Says whether it was new.
    pub fn add_point(&mut self, point: &Point) -> Result<bool> {
        budget::tick(self.origin.0.len())?;
        let offsets = (0..self.origin.0.len()).map(Variable::new).map(|at| (at, &point[at] - &self.origin[at]));
        self.add_vector(Linear::new(offsets, 0))
    }

    /// Takes in the multiples of `vector`, by Euclid's algorithm on first coefficients. Says whether it was new.
    pub fn add_vector(&mut self, mut vector: Linear) -> Result<bool> {
        let mut has_grown = false;
        while let Some((variable, first)) = vector.terms().first().cloned() {
            budget::tick(2 * vector.cost())?;
            let Some(row) = self.basis.get_mut(&variable) else {
                self.basis.insert(variable, vector);
                return Ok(true);
            };
            vector = vector.combine(&Int::ONE, row, &-first.div_floor(&row.terms()[0].1));
            if vector.coefficient(variable).is_some() {
                std::mem::swap(row, &mut vector);
                has_grown = true;
            }
        }
        Ok(has_grown)
    }

    /// Its equalities and congruences.
    pub fn formula(&self) -> Result<Formula> {
        // What is left of each coordinate, as a fraction, once the rows so far have been taken off.
        let offset = |(at, start): (usize, &Int)| (Linear::from(Variable::new(at)).plus(-start), Int::ONE);
        let (mut left, mut facts) = (Vec::from_iter(self.origin.0.iter().enumerate().map(offset)), Vec::new());
        for at in 0..left.len() {
            let (above, below) = std::mem::take(&mut left[at]);
            let Some(row) = self.basis.get(&Variable::new(at)) else {
                facts.push(Formula::zero(above));
                continue;
            };
            let below = below * &row.terms()[0].1;
            for (later, factor) in &row.terms()[1..] {
                budget::tick(3 * above.cost())?;
                let (own_above, own_below) = &left[later.index()];
                let common = own_below.lcm(&below);
                let factors = (common.div_floor(own_below), -common.div_floor(&below) * factor);
                left[later.index()] = (own_above.combine(&factors.0, &above, &factors.1), common);
            }
            facts.push(Formula::divides(below, above));
        }
        Ok(Formula::all(facts))
    }
}
