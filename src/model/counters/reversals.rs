//! The runs on which no counter, and no sum that is compared, turns more than so many times (Ibarra 1978).
//!
//! They are the runs of a larger graph, whose locations also tell which way each sum last went and how often it has
//! turned. So whatever works on a [`Control`] keeps to them, and the runs that it finds are the machine's own.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use super::control::{Control, Edge, Location};
use super::machine::Machine;
use crate::base::budget::{self, tuning};
use crate::base::{Error, Interner, Result, Stop};
use crate::solver::arithmetic::{Formula, Int, Linear, Node};

/// How often a sum may turn: rise when its last change was a fall, or the reverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Reversals {
    /// The most turns that count.
    #[serde(rename = "reversals")]
    pub most: u64,
    /// A turn from a value that is at most so far from zero does not count.
    pub band: Option<u64>,
}

impl FromStr for Reversals {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number =
            |text: &str| text.parse().map_err(|_| "expected R or R:B, whole numbers from 0, such as 3 or 3:10");
        let (most, band) = text.split_once(':').map_or((text, None), |(most, band)| (most, Some(band)));
        Ok(Self { most: number(most)?, band: band.map(number).transpose()? })
    }
}

impl fmt::Display for Reversals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at most {} {}", self.most, if self.most == 1 { "reversal" } else { "reversals" })?;
        self.band.map_or(Ok(()), |band| write!(f, " outside {}..{band}", -i128::from(band)))
    }
}

/// Which way a sum last went, and its turns so far.
type Phase = (Ordering, u64);

impl Machine {
    /// The sums of counters that `formula` compares, in their lowest terms. A next value counts as its counter.
    fn compared_sums<'a>(&'a self, formula: &'a Formula) -> impl Iterator<Item = Linear> + 'a {
        let comparisons = formula.atoms().filter(|atom| !matches!(atom.node(), Node::Divides(..)));
        comparisons.filter_map(|atom| {
            let terms = atom.node().term()?.terms().iter();
            let terms = terms.map(|(it, factor)| (self.previous(*it).unwrap_or(*it), factor.clone()));
            let sum = Linear::new(terms.filter(|term| self.is_current(term.0) && !self.sort(term.0).is_finite()), 0);
            let common = Some(sum.content()).filter(Int::is_positive)?;
            Some(sum.mapped(|factor| factor.div_floor(&common)).direction().0)
        })
    }
}

impl Reversals {
    /// The part of `control` that keeps to this limit, which also binds the sums that `tests` compare. For each of its
    /// locations, it also gives the values of the counters from which a step is cut off.
    pub(crate) fn restrict(
        self,
        machine: &Machine,
        control: &Control,
        tests: &[Formula],
    ) -> Result<(Control, Vec<Formula>)> {
        let effects = control.edges.iter().map(|edge| Some(Linear::new(edge.effect()?, 0))).collect::<Option<Vec<_>>>();
        let effects = effects
            .ok_or_else(|| Error::input("--reversals is for models that only add constants to their counters"))?;
        let guards = machine.rules.iter().map(|rule| &rule.guard);
        let mut sums = BTreeSet::from_iter(machine.counters().map(Linear::from));
        sums.extend(guards.chain(tests).flat_map(|formula| machine.compared_sums(formula)));
        let way = |sum: &Linear, effect: &Linear| {
            sum.value_by(|it| effect.coefficient(it).cloned().unwrap_or_default()).sign()
        };
        budget::tick(2 * sums.len() * effects.len())?;
        sums.retain(|sum| {
            [Ordering::Less, Ordering::Greater].iter().all(|&it| effects.iter().any(|effect| way(sum, effect) == it))
        });

        let starts =
            (0..control.locations.len()).filter(|&at| control.locations[at].initial.as_constant() != Some(false));
        let mut places = Interner::from_iter(starts.map(|at| (at, vec![(Ordering::Equal, 0); sums.len()])));
        let (starts, mut cuts) = (places.values().len(), Vec::new());
        let mut kept = Control { locations: Vec::new(), edges: Vec::new(), atoms: control.atoms.clone() };
        while let Some((at, phases)) = places.values().get(kept.locations.len()).cloned() {
            let (Location { values, initial, edges }, first) = (control.locations[at].clone(), kept.edges.len());
            let (from, mut cut) = (kept.locations.len(), Vec::new());
            for (edge, effect) in edges.map(|edge| (&control.edges[edge], &effects[edge])) {
                let mut cases = vec![(edge.guard.clone(), Vec::new())];
                for (sum, &phase) in sums.iter().zip(&phases) {
                    for (guard, before) in std::mem::take(&mut cases) {
                        budget::tick(20 + sums.len())?;
                        for (guard, phase) in self.cases(guard, sum, phase, way(sum, effect))? {
                            if phase.1 > self.most {
                                cut.push(guard);
                            } else {
                                cases.push((guard, [&before[..], &[phase]].concat()));
                            }
                        }
                    }
                }
                let copy = |(guard, phases)| Edge { from, to: places.intern((edge.to, phases)), guard, ..edge.clone() };
                kept.edges.extend(cases.into_iter().map(copy));
            }
            if kept.edges.len() > tuning().most_product_edges {
                return Err(Stop::GaveUp.into());
            }
            let initial = if from < starts { initial } else { Formula::constant(false) };
            kept.locations.push(Location { values, initial, edges: first..kept.edges.len() });
            cuts.push(Formula::any(cut));
        }
        Ok((kept, cuts))
    }

    /// `guard`, split by the phase that `sum` is in after a step that takes it that `way`.
    fn cases(self, guard: Formula, sum: &Linear, (last, turns): Phase, way: Ordering) -> Result<Vec<(Formula, Phase)>> {
        let is_turn = way.is_ne() && way == last.reverse();
        let Some(band) = self.band.map(Int::from).filter(|_| is_turn) else {
            return Ok(vec![(guard, (way.then(last), turns + u64::from(is_turn)))]);
        };
        let (is_low, is_high, mut cases) = (Formula::less(sum, -&band), Formula::greater(sum, band), Vec::new());
        for (zone, turns) in [(!&is_low & !&is_high, turns), (is_low, turns + 1), (is_high, turns + 1)] {
            let guard = &guard & zone;
            cases.extend((!guard.is_empty()?).then_some((guard, (way, turns))));
        }
        Ok(cases)
    }
}
