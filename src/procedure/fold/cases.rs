//! Formulas that only count states and test the two ends of an interval, as a few cases.

use super::search::{Opaque, Search};
use super::weights::Weights;
use crate::base::budget::tuning;
use crate::logic::core::{Hs, HsNode, Move, Test};

/// One thing that an interval must be.
#[derive(Clone, Debug)]
pub enum Condition {
    First(Test),
    Last(Test),
    /// At least so many states pass the test; or if the flag is not set, fewer.
    Count(Test, i64, bool),
    Above(Weights<Test>, i128),
}

/// Conditions that must all hold.
pub type Case = Vec<Condition>;

/// The cases in which `formula` holds, unless it asks for more than a case can say, or they are many.
pub fn cases(search: &Search, formula: Hs) -> Option<Vec<Case>> {
    cases_within(search, formula, &mut (tuning().log_cases * tuning().log_cases * 4))
}

fn cases_within(search: &Search, formula: Hs, work: &mut usize) -> Option<Vec<Case>> {
    *work = work.checked_sub(1)?;
    let (holds, one) = (!formula.is_negated(), |condition| vec![vec![condition]]);
    let mut part = |part| cases_within(search, part, work);
    let found = match *search.core.node(formula) {
        HsNode::True => Vec::from_iter(holds.then(Vec::new)),
        HsNode::First(test) => one(Condition::First(test.negated_if(!holds))),
        HsNode::Last(test) => one(Condition::Last(test.negated_if(!holds))),
        HsNode::And(ref parts) if holds => {
            parts.iter().try_fold(vec![Vec::new()], |all, &next| both(&all, &part(next)?))?
        }
        HsNode::And(ref parts) => parts.iter().map(|&next| part(!next)).collect::<Option<Vec<_>>>()?.concat(),
        HsNode::Iff(a, b) => {
            let b = b.negated_if(!holds);
            [both(&part(a)?, &part(b)?)?, both(&part(!a)?, &part(!b)?)?].concat()
        }
        // Some proper suffix has so many if the longest does, and that lacks only the first state.
        HsNode::Diamond(to @ (Move::ToSuffix | Move::ToPrefix), inner) if !inner.is_negated() => {
            let Opaque::AtLeast(test, least) = search.comparison(inner)? else { return None };
            let end = if to == Move::ToSuffix { Condition::First } else { Condition::Last };
            let case = |passes: bool| {
                vec![end(test.negated_if(!passes)), Condition::Count(test, least.saturating_add(passes.into()), holds)]
            };
            vec![case(true), case(false)]
        }
        _ => one(match search.comparison(formula)? {
            Opaque::AtLeast(test, least) => Condition::Count(test, least, holds),
            Opaque::Above(weights, floor) if holds => Condition::Above(weights, floor),
            Opaque::Above(weights, floor) => Condition::Above(weights.negated(), -floor - 1),
        }),
    };
    (found.len() <= tuning().log_cases).then_some(found)
}

fn both(left: &[Case], right: &[Case]) -> Option<Vec<Case>> {
    let joined = left.iter().flat_map(|left| right.iter().map(move |right| [&left[..], right].concat()));
    (left.len() * right.len() <= tuning().log_cases).then(|| joined.collect())
}
