//! What circuits are built from.

use crate::base::Result;

/// A way to make Boolean functions from others: decision diagrams, or the clauses of a SAT solver.
pub trait Gates {
    /// A function. Two that are equal are the same function, but the converse need not hold.
    type Signal: Clone + Eq;

    fn constant(&self, value: bool) -> Self::Signal;

    fn not(&self, a: &Self::Signal) -> Self::Signal;

    /// `then` where `condition` holds, and `otherwise` elsewhere.
    fn ite(&mut self, condition: &Self::Signal, then: &Self::Signal, otherwise: &Self::Signal) -> Result<Self::Signal>;

    /// The disjunction of `parts`.
    fn any(&mut self, parts: &[Self::Signal]) -> Result<Self::Signal>;

    /// The conjunction of `parts`.
    fn all(&mut self, parts: &[Self::Signal]) -> Result<Self::Signal> {
        let any_fails = self.any(&Vec::from_iter(parts.iter().map(|part| self.not(part))))?;
        Ok(self.not(&any_fails))
    }

    fn xor(&mut self, a: &Self::Signal, b: &Self::Signal) -> Result<Self::Signal> {
        self.ite(a, &self.not(b), b)
    }

    fn iff(&mut self, a: &Self::Signal, b: &Self::Signal) -> Result<Self::Signal> {
        self.ite(a, b, &self.not(b))
    }
}
