//! The formulas of LTL that only a finite run can refute, and such runs as a formula of HS.

use super::{Core, Hs, Move, Test};
use crate::base::{HashMap, Result, budget};
use crate::logic::{Formula, Kind, Unary};

impl Core {
    /// The traces that refute an LTL formula however they go on, if it only speaks of states, by `X` and `G`.
    /// Every infinite run on which the formula is false starts with one.
    pub fn refutations(&mut self, formula: &Formula) -> Result<Option<Hs>> {
        self.showing(formula, false, &mut HashMap::default())
    }

    /// The traces that show that `formula` has `value` in their first state.
    fn showing(
        &mut self,
        formula: &Formula,
        value: bool,
        known: &mut HashMap<(usize, bool), Hs>,
    ) -> Result<Option<Hs>> {
        if let Some(&traces) = known.get(&(formula.id(), value)) {
            return Ok(Some(traces));
        }
        budget::tick(10)?;
        let is_sometime = matches!(
            (formula.kind(), value),
            (Kind::Unary(Unary::Finally, _), true) | (Kind::Unary(Unary::Globally, _), false)
        );
        let test = if is_sometime { formula.parts()[0] } else { formula };
        if test.is_state_test() {
            let passes = (!test.is_on_step()).then(|| self.lower_test(test)).transpose()?;
            let passes = passes.map(|passes| passes.negated_if(!value));
            return Ok(passes.map(|passes| if is_sometime { self.at_least(passes, 1) } else { self.first(passes) }));
        }
        let is_negated = |index| matches!((formula.kind(), index), (Kind::Not(_) | Kind::Implies(..), 0));
        let parts = formula.parts().into_iter().enumerate();
        let parts = parts.map(|(index, part)| self.showing(part, value != is_negated(index), known));
        let Some(parts) = parts.collect::<Result<Option<Vec<_>>>>()? else { return Ok(None) };
        let traces = match (formula.kind(), value) {
            (Kind::Not(_) | Kind::Macro(..), _) => parts[0],
            (Kind::And(_), true) | (Kind::Or(_) | Kind::Implies(..), false) => self.and(parts),
            (Kind::And(_) | Kind::Or(_) | Kind::Implies(..), _) => self.or(parts),
            (Kind::Unary(Unary::Next, _), _) => {
                let at_most_two = !self.at_least(Test::TRUE, 3);
                let one_step = self.long(at_most_two);
                self.chop(one_step, parts[0])
            }
            _ if is_sometime => {
                let later = self.diamond(Move::ToSuffix, parts[0]);
                self.or([parts[0], later])
            }
            _ => return Ok(None),
        };
        known.insert((formula.id(), value), traces);
        Ok(Some(traces))
    }
}
