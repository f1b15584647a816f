//! The parts of a formula that holds which do not affect that.
//!
//! A part that occurs with one polarity is idle when the formula still holds with the worst constant in its place.
//! Then so are all its own parts, so it is enough to try the leaves, and to climb from those that are idle.

use crate::base::{Result, budget};
use crate::logic::{Formula, Kind, Quantifier, Unary};

/// Macros may unfold to exponentially many occurrences. Those past this many, the innermost, are not tried.
const MOST_OCCURRENCES: usize = 100_000;

/// A part that does not affect the verdict.
pub(crate) enum Idle {
    /// The premise of an implication is false wherever it is tested.
    Premise(Formula),
    /// The formula holds even with this constant in place of the part.
    Part(Formula, bool),
}

/// One place where a subformula stands.
struct Occurrence<'a> {
    formula: &'a Formula,
    /// The occurrence that it is a part of, and which part.
    parent: Option<(usize, usize)>,
    /// Whether making it true can only help.
    positive: bool,
    /// Whether it must hold wherever it is tested, so that nothing else can make up for it.
    required: bool,
    /// Whether it is in a macro's body, which is written for many uses and may have parts that this one does not need.
    in_macro: bool,
    /// Whether it has a choice above it, or a modality, which may lead nowhere.
    may_be_idle: bool,
    is_reported: bool,
}

/// The parts of `formula` that have one polarity each, with whether it is the opposite of its own.
fn monotone_parts(formula: &Formula) -> Vec<(&Formula, bool)> {
    match formula.kind() {
        Kind::Not(part) => vec![(part, true)],
        Kind::Implies(premise, conclusion) => vec![(premise, true), (conclusion, false)],
        Kind::Iff(..) | Kind::States(..) | Kind::Count(..) | Kind::Regex(_) => Vec::new(),
        _ => formula.parts().into_iter().map(|part| (part, false)).collect(),
    }
}

/// `formula` with `part` as its part number `index`.
fn with_part(formula: &Formula, index: usize, part: Formula) -> Formula {
    let mut kind = formula.kind().clone();
    match &mut kind {
        Kind::And(parts) | Kind::Or(parts) => parts[index] = part,
        Kind::Implies(left, right) | Kind::Binary(_, left, right) => *(if index == 0 { left } else { right }) = part,
        Kind::Not(only)
        | Kind::Macro(_, only)
        | Kind::Modal(_, only)
        | Kind::Everywhere(only)
        | Kind::Unary(_, only)
        | Kind::Paths(_, only) => *only = part,
        _ => unreachable!("only monotone parts are replaced"),
    }
    Formula::new(kind, formula.span().clone())
}

fn occurrences(formula: &Formula) -> Result<Vec<Occurrence<'_>>> {
    let (positive, required, in_macro, may_be_idle, is_reported) = (true, true, false, false, false);
    let mut found = vec![Occurrence { formula, parent: None, positive, required, in_macro, may_be_idle, is_reported }];
    let mut next = 0;
    while let Some(&Occurrence { formula, positive, required, in_macro, may_be_idle, .. }) = found.get(next) {
        let (kind, parts) = (formula.kind(), monotone_parts(formula));
        budget::tick(4 + 4 * parts.len())?;
        let demands = match kind {
            Kind::And(_) | Kind::Macro(..) | Kind::Everywhere(_) | Kind::Unary(Unary::Globally | Unary::Next, _) => {
                true
            }
            Kind::Modal(modality, _) => modality.quantifier == Quantifier::Forall,
            Kind::Paths(quantifier, _) => *quantifier == Quantifier::Forall,
            _ => false,
        };
        let may_be_idle = may_be_idle || parts.len() > 1 || matches!(kind, Kind::Modal(..));
        let room = MOST_OCCURRENCES - found.len();
        found.extend(parts.into_iter().take(room).enumerate().map(|(index, (formula, opposite))| Occurrence {
            formula,
            parent: Some((next, index)),
            positive: positive != opposite,
            required: required && demands,
            in_macro: in_macro || matches!(kind, Kind::Macro(..)),
            may_be_idle,
            is_reported,
        }));
        next += 1;
    }
    Ok(found)
}

/// Whether a constant may take the place of an occurrence. What stands right under a path quantifier is half an operator.
fn stands_alone(all: &[Occurrence], index: usize) -> bool {
    all[index].parent.is_some_and(|(parent, _)| !matches!(all[parent].formula.kind(), Kind::Paths(..)))
}

/// Calls `report` with each outermost idle part of `formula`, which holds, for as long as that asks for more.
/// `holds` decides a variant of the formula. Premises come first, as they matter most.
pub(crate) fn search(
    formula: &Formula,
    mut holds: impl FnMut(Formula) -> Result<bool>,
    mut report: impl FnMut(Idle) -> bool,
) -> Result<()> {
    let mut all = occurrences(formula)?;
    let is_constant = |formula: &Formula| matches!(formula.kind(), Kind::Const(_));
    let is_leaf = |formula: &Formula| {
        matches!(formula.kind(), Kind::Macro(..)) || monotone_parts(formula).iter().all(|part| is_constant(part.0))
    };
    let implication = |it: &Occurrence| {
        let (parent, _) = it.parent.filter(|&(_, index)| index == 1)?;
        Some(parent).filter(|&parent| all[parent].required && matches!(all[parent].formula.kind(), Kind::Implies(..)))
    };
    let candidates = all
        .iter()
        .enumerate()
        .filter(|&(index, it)| it.may_be_idle && !is_constant(it.formula) && stands_alone(&all, index));
    let conclusions = candidates.clone().filter_map(|(index, it)| Some((index, Some(implication(it)?))));
    let leaves = candidates.filter(|(_, it)| !it.in_macro && is_leaf(it.formula) && implication(it).is_none());
    for (mut index, implication) in Vec::from_iter(conclusions.chain(leaves.map(|(index, _)| (index, None)))) {
        let above = |index| std::iter::successors(Some(index), |&index: &usize| Some(all[index].parent?.0));
        let mut is_idle = |index: usize| {
            let worst = Formula::new(Kind::Const(!all[index].positive), all[index].formula.span().clone());
            let replace = |part, (parent, index): (usize, usize)| with_part(all[parent].formula, index, part);
            let width = |index: usize| all[index].formula.parts().len();
            budget::tick(above(index).map(|index| 10 + 10 * width(index)).sum())?;
            holds(above(index).filter_map(|index| all[index].parent).fold(worst, replace))
        };
        if above(index).any(|index| all[index].is_reported) || !is_idle(index)? {
            continue;
        }
        let idle = if let Some(implication) = implication {
            index = implication;
            Idle::Premise(all[index].formula.parts()[0].clone())
        } else {
            for wider in above(index).skip(1).filter(|&index| stands_alone(&all, index)) {
                if !is_idle(wider)? {
                    break;
                }
                index = wider;
            }
            Idle::Part(all[index].formula.clone(), !all[index].positive)
        };
        all[index].is_reported = true;
        if !report(idle) {
            break;
        }
    }
    Ok(())
}
