//! Formulas that imply another, and are cheaper to follow. A trace that satisfies one is evidence for the other.

use super::{Core, Hs, HsNode, Move, Test, TestNode};
use crate::base::{HashMap, Result, budget};

/// How a formula is made stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Narrowing {
    /// The suffix that it asks for at the top starts at this position.
    Suffix(usize),
    /// A comparison with weights of both signs helps only on intervals of up to so many states. That makes it regular.
    Horizon(u32),
}

impl Core {
    /// A formula that implies `formula`.
    pub fn narrowed(&mut self, formula: Hs, narrowing: Narrowing) -> Result<Hs> {
        self.narrow(formula, narrowing, &mut HashMap::default())
    }

    fn narrow(&mut self, formula: Hs, narrowing: Narrowing, known: &mut HashMap<Hs, Hs>) -> Result<Hs> {
        if let Some(&narrowed) = known.get(&formula) {
            return Ok(narrowed);
        }
        budget::tick(10)?;
        // Under a negation, a part must get weaker.
        let (is_negated, long) = (formula.is_negated(), self.long(Hs::TRUE));
        let mut part = |core: &mut Self, part: Hs| {
            core.narrow(part.negated_if(is_negated), narrowing, known).map(|part| part.negated_if(is_negated))
        };
        let unsigned = match (self.node(formula).clone(), narrowing) {
            // Beside a conjunct, but for that of `--strict`, a suffix is not at the top.
            (HsNode::And(parts), Narrowing::Suffix(_))
                if !is_negated && parts.iter().filter(|&&it| it != long).count() > 1 =>
            {
                formula
            }
            (HsNode::And(parts), _) => {
                let parts = parts.iter().map(|&it| part(self, it)).collect::<Result<Vec<_>>>()?;
                self.and(parts)
            }
            (HsNode::Diamond(Move::ToSuffix, _), Narrowing::Suffix(0)) if !is_negated => Hs::FALSE,
            (HsNode::Diamond(Move::ToSuffix, suffix), Narrowing::Suffix(start)) if !is_negated => {
                let lengths =
                    [self.at_least(Test::TRUE, start as u32 + 1), !self.at_least(Test::TRUE, start as u32 + 2)];
                let up_to_start = self.and(lengths);
                self.chop(up_to_start, suffix)
            }
            (_, Narrowing::Suffix(_)) => formula.positive(),
            (HsNode::Reaches(sum, _), Narrowing::Horizon(horizon)) if sum.is_mixed() => {
                let short = !self.at_least(Test::TRUE, horizon + 1);
                self.and([formula, short]).negated_if(is_negated)
            }
            (HsNode::Iff(a, b), _) => {
                let both = [self.or([!a, b]), self.or([a, !b])];
                let both = self.and(both);
                part(self, both)?
            }
            (HsNode::Diamond(to, inner), _) => part(self, inner).map(|inner| self.diamond(to, inner))?,
            (HsNode::Chop(before, after), _) => {
                let (before, after) = (part(self, before)?, part(self, after)?);
                self.chop(before, after)
            }
            (node @ (HsNode::First(test) | HsNode::Last(test)), _) => {
                let test = match *self.test_node(test) {
                    TestNode::Starts(side) => part(self, side).map(|side| self.starts(side))?,
                    TestNode::Ends(side) => part(self, side).map(|side| self.ends(side))?,
                    _ => test,
                };
                if let HsNode::First(_) = node { self.first(test) } else { self.last(test) }
            }
            _ => formula.positive(),
        };
        known.insert(formula, unsigned.negated_if(is_negated));
        Ok(unsigned.negated_if(is_negated))
    }
}
