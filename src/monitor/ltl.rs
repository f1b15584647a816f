//! From LTL to the obligations of a Büchi automaton. A part that does not look ahead is left to a probe.

use super::buchi::{Buchi, Obligation, ObligationId};
use super::term::Probe;
use crate::base::{HashMap, Result, budget};
use crate::logic::{Binary, Formula, Kind, Unary};

/// An automaton under construction.
#[derive(Default)]
pub struct Draft {
    pub buchi: Buchi,
    /// By formula and sign.
    obligations: HashMap<(usize, bool), ObligationId>,
    looks_ahead: HashMap<usize, bool>,
}

pub fn is_future(kind: &Kind) -> bool {
    matches!(
        kind,
        Kind::Unary(Unary::Next | Unary::Finally | Unary::Globally, _)
            | Kind::Binary(Binary::Until | Binary::Release, ..)
    )
}

impl Draft {
    /// Whether `formula` is a future operator, or a Boolean combination that has one.
    fn looks_ahead(&mut self, formula: &Formula) -> bool {
        if let Some(&known) = self.looks_ahead.get(&formula.id()) {
            return known;
        }
        let looks_ahead = match formula.kind() {
            Kind::Unary(..) | Kind::Binary(..) | Kind::Paths(..) => is_future(formula.kind()),
            _ => formula.parts().into_iter().any(|part| self.looks_ahead(part)),
        };
        self.looks_ahead.insert(formula.id(), looks_ahead);
        looks_ahead
    }

    /// The obligation to meet `formula`, or if `negated` to break it.
    pub fn obligation(
        &mut self,
        formula: &Formula,
        negated: bool,
        probe: &mut dyn FnMut(&Formula) -> Result<Probe>,
    ) -> Result<ObligationId> {
        if let Some(&known) = self.obligations.get(&(formula.id(), negated)) {
            return Ok(known);
        }
        budget::tick(20)?;
        let junction = |all: bool, parts| if all != negated { Obligation::All(parts) } else { Obligation::Any(parts) };
        let binary =
            |until: bool, a, b| if until != negated { Obligation::Until(a, b) } else { Obligation::Release(a, b) };
        let obligation = match formula.kind() {
            _ if !self.looks_ahead(formula) => Obligation::Now(probe(formula)?.negated_if(negated)),
            Kind::Not(f) => return self.obligation(f, !negated, probe),
            Kind::Implies(f, g) => {
                junction(false, vec![self.obligation(f, !negated, probe)?, self.obligation(g, negated, probe)?])
            }
            Kind::Iff(f, g) => {
                let mut agreeing = Vec::new();
                for value in [false, true] {
                    let both = vec![self.obligation(f, value, probe)?, self.obligation(g, value != negated, probe)?];
                    agreeing.push(self.buchi.obligation(Obligation::All(both)));
                }
                Obligation::Any(agreeing)
            }
            kind => {
                let parts = formula.parts().into_iter().map(|part| self.obligation(part, negated, probe));
                let parts = parts.collect::<Result<Vec<_>>>()?;
                match kind {
                    Kind::Unary(Unary::Next, _) => Obligation::Next(parts[0]),
                    Kind::Unary(operator, _) => {
                        let finally = *operator == Unary::Finally;
                        let hold = self.buchi.obligation(Obligation::Now(Probe::constant(finally != negated)));
                        binary(finally, hold, parts[0])
                    }
                    Kind::Binary(operator, ..) => binary(*operator == Binary::Until, parts[0], parts[1]),
                    _ => junction(!matches!(kind, Kind::Or(_)), parts),
                }
            }
        };
        let id = self.buchi.obligation(obligation);
        self.obligations.insert((formula.id(), negated), id);
        Ok(id)
    }
}
