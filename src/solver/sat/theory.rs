//! What the search asks of one who knows what the literals mean.

use super::assignment::Lit;
use crate::base::Stop;

/// Constraints that are not clauses. `()` has none.
pub trait Theory {
    /// A true clause of two literals or more that `trail` makes false, if it finds one. It must find one the first time
    /// that it could. The first `unchanged` literals are as in the last call.
    #[inline]
    fn objection(&mut self, _trail: &[Lit], _unchanged: usize) -> Result<Option<Vec<Lit>>, Stop> {
        Ok(None)
    }

    /// The literal to try for a variable, given the one that was true last.
    #[inline]
    fn phase(&self, saved: Lit) -> Lit {
        saved
    }
}

impl Theory for () {}
