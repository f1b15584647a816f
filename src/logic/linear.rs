//! The formulas of CTL that one run can refute. They say the same without their path quantifiers, as LTL.
//!
//! This is a part of Maidl's common fragment of the two logics (2000): every quantifier is universal, a disjunction has
//! at most one temporal part, and what ends a wait is a state test.

use super::formula::{Binary, Formula, Kind, Quantifier, Unary};
use crate::base::HashMap;

impl Formula {
    /// The LTL formula that says the same as this one of CTL, if it has such a shape.
    pub(crate) fn as_linear(&self) -> Option<Self> {
        Stripper::default().strip(self, true).map(|(linear, _)| linear)
    }

    /// The state test that this formula of CTL asks of every state on a fair run, if that is all it says.
    pub(crate) fn as_invariant(&self) -> Option<Self> {
        let (mut formula, mut value) = (self, true);
        while let Kind::Not(part) | Kind::Macro(_, part) = formula.kind() {
            (value, formula) = (value != matches!(formula.kind(), Kind::Not(_)), part);
        }
        let Kind::Paths(quantifier, path) = formula.kind() else { return None };
        let test = match (quantifier, path.kind(), value) {
            (Quantifier::Forall, Kind::Unary(Unary::Globally, test), true) => test.clone(),
            (Quantifier::Exists, Kind::Unary(Unary::Finally, test), false) => {
                Self::new(Kind::Not(test.clone()), test.span().clone())
            }
            _ => return None,
        };
        test.is_state_test().then_some(test)
    }
}

/// For each formula and the value that it is to have, what it became and whether that is temporal.
#[derive(Default)]
struct Stripper(HashMap<(usize, bool), (Formula, bool)>);

impl Stripper {
    fn strip(&mut self, formula: &Formula, value: bool) -> Option<(Formula, bool)> {
        if let Some(known) = self.0.get(&(formula.id(), value)) {
            return Some(known.clone());
        }
        let operator = match formula.kind() {
            Kind::Paths(quantifier, path) if (*quantifier == Quantifier::Forall) == value => path,
            _ if formula.is_boolean() => formula,
            _ => return None,
        };
        let is_negated = |index| matches!((operator.kind(), index), (Kind::Not(_) | Kind::Implies(..), 0));
        let parts = operator.parts().into_iter().enumerate();
        let parts =
            parts.map(|(index, part)| self.strip(part, value != is_negated(index))).collect::<Option<Vec<_>>>()?;
        let temporal = parts.iter().filter(|(_, is_temporal)| *is_temporal).count();
        let is_linear = match (operator.kind(), value) {
            (Kind::And(_), false) | (Kind::Or(_) | Kind::Implies(..), true) => temporal <= 1,
            (Kind::Iff(..), _) | (Kind::Unary(Unary::Finally, _), true) | (Kind::Unary(Unary::Globally, _), false) => {
                temporal == 0
            }
            (Kind::Binary(Binary::Until, ..), true) | (Kind::Binary(Binary::Release, ..), false) => !parts[1].1,
            (Kind::Binary(..), _) => !parts[0].1,
            _ => true,
        };
        let mut stripped = parts.into_iter().map(|(part, _)| part);
        let linear = operator.map_parts(|own| stripped.next().unwrap_or_else(|| own.clone()));
        let result = is_linear.then_some((linear, temporal > 0 || !formula.is_boolean()))?;
        Some(self.0.entry((formula.id(), value)).or_insert(result).clone())
    }
}
