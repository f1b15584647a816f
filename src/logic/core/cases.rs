//! Taking a formula apart into what a monitor can follow, and what is better left to a search for heavy paths.
//!
//! A comparison *pulls both ways* if one state can raise its sum and another lower it. No finite automaton follows
//! that, unless a conjunct bounds the length. And a monitor that counts through a long window multiplies the model by it.

use std::ops::RangeInclusive;

use super::{Core, Hs, HsNode, Move, Pattern, Sum, Test};
use crate::base::{HashMap, HashSet, Result, budget};

/// The lengths that an interval may have. It has no end if that is `usize::MAX`.
pub type Window = RangeInclusive<usize>;

/// The window of all lengths.
pub const ANY_LENGTH: Window = 1..=usize::MAX;

/// One way for a trace to satisfy a formula.
#[derive(Clone, Debug)]
pub struct Case {
    /// What holds on the whole trace, if that is a way.
    pub whole: Option<Hs>,
    /// The same formula, if it is a way that it holds on a proper suffix.
    pub suffix: Option<Hs>,
    /// That formula in parts, unless a monitor does well on it.
    pub weighing: Option<Weighing>,
}

/// The intervals that satisfy a regular formula, have a length in a window, and have a sum that reaches a number.
#[derive(Clone, Debug)]
pub struct Weighing {
    /// The formula.
    pub when: Hs,
    /// The window, which is long or else [`ANY_LENGTH`].
    pub window: Window,
    /// The sum.
    pub sum: Sum,
    /// The number.
    pub least: i128,
}

/// What makes the monitor of a formula infinite.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Growth {
    Nothing,
    /// A comparison on the trace or a part of it, so a bound on the length would help.
    Length,
    /// A comparison beyond the trace.
    Beyond,
}

/// Takes formulas of one store apart.
pub struct Cases<'a> {
    core: &'a mut Core,
    /// The comparisons that pull both ways.
    two_way: &'a HashSet<Hs>,
    known: HashMap<Hs, Growth>,
}

impl<'a> Cases<'a> {
    /// `two_way` has the unsigned comparisons of `core` that pull both ways on the model.
    pub fn new(core: &'a mut Core, two_way: &'a HashSet<Hs>) -> Self {
        Self { core, two_way, known: HashMap::default() }
    }

    /// Whether `formula` has a finite monitor.
    pub fn is_regular(&mut self, formula: Hs) -> bool {
        self.growth(formula) == Growth::Nothing
    }

    /// The ways to satisfy `formula`, unless one of them is neither regular nor a [`Weighing`].
    pub fn of(&mut self, formula: Hs) -> Result<Option<Vec<Case>>> {
        let (mut cases, mut places) = (Vec::<Case>::new(), HashMap::default());
        let (long, mut pending) = (self.core.long(Hs::TRUE), vec![(formula, false)]);
        while let Some((formula, is_on_suffix)) = pending.pop() {
            let conjuncts = self.conjuncts(formula);
            budget::tick(10 + conjuncts.len())?;
            let alone = Vec::from_iter(conjuncts.iter().copied().filter(|&part| part != long));
            if let (&[only], false) = (&alone[..], is_on_suffix)
                && let (&HsNode::Diamond(Move::ToSuffix, inner), false) = (self.core.node(only), only.is_negated())
            {
                pending.push((inner, true));
            } else if let Some(choice) = self.choice(formula, &alone) {
                for denied in self.core.parts(choice).0 {
                    let parts = conjuncts.iter().map(|&part| if part == choice { !denied } else { part });
                    pending.push((self.core.and(parts), is_on_suffix));
                }
            } else {
                let place = *places.entry(formula).or_insert(cases.len());
                if place == cases.len() {
                    let weighing = self.weighing(formula);
                    if weighing.is_none() && !self.is_regular(formula) {
                        return Ok(None);
                    }
                    cases.push(Case { whole: None, suffix: None, weighing });
                }
                *(if is_on_suffix { &mut cases[place].suffix } else { &mut cases[place].whole }) = Some(formula);
            }
        }
        Ok(Some(cases))
    }

    /// The window of `formula` and the rest of it, if that is long and the rest is regular. Else all of it.
    pub fn without_window(&mut self, formula: Hs) -> (Window, Hs) {
        let (window, rest) = self.window(formula);
        let rest = self.core.and(rest);
        if is_long(&window) && self.is_regular(rest) { (window, rest) } else { (ANY_LENGTH, formula) }
    }

    fn conjuncts(&self, formula: Hs) -> Vec<Hs> {
        match self.core.node(formula) {
            HsNode::And(parts) if !formula.is_negated() => parts.to_vec(),
            _ => vec![formula],
        }
    }

    /// The disjunction among the `conjuncts` of `formula` to take apart next. No other is then worth that, so the
    /// cases do not multiply.
    fn choice(&mut self, formula: Hs, conjuncts: &[Hs]) -> Option<Hs> {
        let mut candidates = conjuncts.to_vec();
        if !self.is_regular(formula) {
            candidates.retain(|&part| !self.is_regular(part));
        } else if candidates.len() > 1 {
            let is_about_sums = |part: Hs| {
                let parts = self.conjuncts(part.positive());
                parts.into_iter().all(|part| self.comparison(part).is_some())
            };
            candidates.retain(|&part| is_about_sums(part));
        }
        let is_disjunction = |part: &Hs| part.is_negated() && matches!(self.core.node(*part), HsNode::And(_));
        candidates.pop().filter(|only| candidates.is_empty() && is_disjunction(only))
    }

    /// The sum and the number that it must reach, if `formula` is a comparison whose monitor counts.
    fn comparison(&self, formula: Hs) -> Option<(Sum, i128)> {
        let (sum, least) = match *self.core.node(formula) {
            HsNode::Reaches(ref sum, least) if least != 1 || sum.is_mixed() => (sum.clone(), least),
            HsNode::AtLeast(test, count @ 2..) if test != Test::TRUE => {
                (Sum { states: vec![(1, test)], ..Sum::default() }, count.into())
            }
            _ => return None,
        };
        Some(if formula.is_negated() { (sum.negated(), 1 - least) } else { (sum, least) })
    }

    /// The lengths that the conjuncts of `formula` allow, and its other conjuncts.
    fn window(&self, formula: Hs) -> (Window, Vec<Hs>) {
        let ((mut least, mut most), mut rest) = (ANY_LENGTH.into_inner(), Vec::new());
        for part in self.conjuncts(formula) {
            match *self.core.node(part) {
                HsNode::AtLeast(Test::TRUE, length) if part.is_negated() => most = most.min(length as usize - 1),
                HsNode::AtLeast(Test::TRUE, length) => least = least.max(length as usize),
                _ => rest.push(part),
            }
        }
        (least..=most, rest)
    }

    fn weighing(&mut self, formula: Hs) -> Option<Weighing> {
        let (mut window, mut rest) = self.window(formula);
        if !is_long(&window) && self.is_regular(formula) {
            return None;
        } else if !is_long(&window) {
            (window, rest) = (ANY_LENGTH, self.conjuncts(formula));
        }
        // The comparison that would cost a monitor the most.
        let cost = |&part: &Hs| Some((self.two_way.contains(&part.positive()), self.comparison(part)?.1.abs(), part));
        let chosen = rest.iter().filter_map(cost).max().map(|(.., part)| part);
        let (sum, least) = chosen.and_then(|part| self.comparison(part)).unwrap_or_default();
        let when = self.core.and(rest.into_iter().filter(|&part| Some(part) != chosen));
        // An upper bound alone costs a search nothing, as a shorter interval stands for the longer ones.
        let is_needed = chosen.is_some() || is_long(&(*window.start()..=usize::MAX));
        (is_needed && self.is_regular(when)).then_some(Weighing { when, window, sum, least })
    }

    fn growth(&mut self, formula: Hs) -> Growth {
        let formula = formula.positive();
        if self.two_way.is_empty() {
            return Growth::Nothing;
        } else if let Some(&known) = self.known.get(&formula) {
            return known;
        }
        let (parts, tests) = self.core.parts(formula);
        let inner = parts.into_iter().map(|part| self.growth(part)).max().unwrap_or(Growth::Nothing);
        let growth = match (self.core.node(formula), inner) {
            _ if self.two_way.contains(&formula) => Growth::Length,
            (HsNode::Diamond(Move::ExtendLeft | Move::ExtendRight, _), Growth::Length) => Growth::Beyond,
            (HsNode::And(_), Growth::Length) if self.is_bounded(formula) => Growth::Nothing,
            _ => match self.core.side_formulas(tests).into_iter().all(|(_, side)| self.is_regular(side)) {
                true => inner,
                false => Growth::Beyond,
            },
        };
        self.known.insert(formula, growth);
        growth
    }

    /// Whether `formula` plainly bounds the length. A monitor sees at least as much.
    fn is_bounded(&self, formula: Hs) -> bool {
        match (self.core.node(formula), formula.is_negated()) {
            (HsNode::AtLeast(Test::TRUE, _), true) => true,
            (HsNode::And(parts), false) => parts.iter().any(|&part| self.is_bounded(part)),
            (HsNode::And(parts), true) => parts.iter().all(|&part| self.is_bounded(!part)),
            (HsNode::Matches(pattern), false) => is_finite(pattern),
            _ => false,
        }
    }
}

fn is_finite(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Letter(_) => true,
        Pattern::Sequence(parts) | Pattern::Choice(parts) => parts.iter().all(is_finite),
        Pattern::Repeat(part, _, most) => most.is_some() && is_finite(part),
    }
}

fn is_long(window: &Window) -> bool {
    let counted = if *window.end() == usize::MAX { window.start() } else { window.end() };
    !window.is_empty() && *counted >= budget::tuning().long_window
}
