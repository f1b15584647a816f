//! Writes the bounded temporal operators out, for the engines that know only single steps.

use super::formula::{Binary, Formula, Kind, Unary};
use super::property::{Claim, Spec};
use crate::base::{Error, HashMap, Result, Span, budget, with_deep_stack};

/// How many steps a bounded operator may look ahead or back, where it is written out.
pub const MAX_BOUND: u64 = 10_000;

impl Spec {
    /// The same with no [`Kind::Bounded`]. Each is shown as before.
    pub(crate) fn unrolled(&self) -> Result<Self> {
        let mut spec = self.clone();
        for property in &mut spec.properties {
            if let Claim::Ltl(formula) = &mut property.claim
                && formula.subformulas().iter().any(|part| matches!(part.kind(), Kind::Bounded(..)))
            {
                *formula = with_deep_stack(|| unrolled(formula, &mut HashMap::default()))?;
            }
        }
        Ok(spec)
    }
}

fn unrolled(formula: &Formula, done: &mut HashMap<usize, Formula>) -> Result<Formula> {
    if let Some(known) = done.get(&formula.id()) {
        return Ok(known.clone());
    }
    formula.parts().into_iter().try_for_each(|part| unrolled(part, done).map(drop))?;
    let make = |kind| Formula::new(kind, formula.span().clone());
    let result = match formula.kind() {
        Kind::Bounded(operator, steps, goal) => {
            let (goal, step) = (&done[&goal.id()], |unary, later| make(Kind::Unary(unary, later)));
            make(Kind::Macro(formula.to_string(), unroll(Ok(*operator), *steps, (goal, goal), formula.span(), step)?))
        }
        _ => formula.map_parts(|part| done[&part.id()].clone()),
    };
    done.insert(formula.id(), result.clone());
    Ok(result)
}

/// A bounded operator as nested steps. As in NuSMV, until and since ask `before` from the very first state.
pub fn unroll(
    op: Result<Unary, Binary>,
    (first, last): (u64, u64),
    (before, goal): (&Formula, &Formula),
    span: &Span,
    step: impl Fn(Unary, Formula) -> Formula,
) -> Result<Formula> {
    if last > MAX_BOUND {
        return Err(Error::at(span, format!("a bound is at most {MAX_BOUND}")));
    }
    budget::tick(20 * last as usize)?;
    let (direction, join): (_, fn(_) -> _) = match op {
        Ok(Unary::Globally) => (Unary::Next, Kind::And),
        Ok(Unary::Historically) => (Unary::WeakYesterday, Kind::And),
        Ok(Unary::Once) | Err(Binary::Since) => (Unary::Yesterday, Kind::Or),
        _ => (Unary::Next, Kind::Or),
    };
    Ok((0..last).rev().fold(goal.clone(), |later, now| {
        let mut formula = step(direction, later);
        if op.is_err() {
            formula = Formula::new(Kind::And(vec![before.clone(), formula]), span.clone());
        }
        if now < first { formula } else { Formula::new(join(vec![goal.clone(), formula]), span.clone()) }
    }))
}
