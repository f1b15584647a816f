//! What the atoms say along a run of a counter system, as a few words that are each repeated.
//!
//! From turn to turn of a folded loop, a comparison changes at most twice, and a remainder goes round. So the turns
//! fall into a few stretches that each repeat one word, however many turns there are.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::base::{AtomId, Error, Fold, Result, Run, Stop, budget};
use crate::model::Dynamics;
use crate::model::counters::{Machine, Turns};
use crate::solver::arithmetic::{Formula, Int, Node};

/// The value of each atom at one position.
pub(super) type Letter = Vec<bool>;

/// A word, so many times. With no number, for ever.
pub(super) struct Repetition {
    pub word: Vec<Letter>,
    pub times: Option<Int>,
}

/// Reads the `atoms` off a `run`, whose `steps` have some values of atoms for all turns.
pub(super) struct Spelling<'a> {
    pub machine: &'a Arc<Machine>,
    pub run: &'a Run,
    pub steps: &'a [Vec<(AtomId, bool)>],
    pub atoms: &'a [AtomId],
}

impl Spelling<'_> {
    /// The run from its state at `first` on, which is in no fold but at its start. It gives up on an atom that reads
    /// an input which may differ from turn to turn.
    pub fn from(&self, first: usize) -> Result<Vec<Repetition>> {
        let (run, mut parts, mut next) = (self.run, Vec::new(), first);
        let written = |indices: std::ops::Range<usize>, times| {
            let letter = |index| {
                self.atoms.iter().map(|&atom| (self.machine as &dyn Dynamics).holds_in(atom, run, index)).collect()
            };
            Ok::<_, Error>(Repetition { word: indices.map(letter).collect::<Result<_>>()?, times })
        };
        for fold in run.folds.iter().filter(|fold| fold.end() > first) {
            if fold.start < first || run.loop_start.is_some_and(|start| start < fold.end()) {
                return Err(Stop::GaveUp.into());
            }
            parts.push(written(next..fold.start, Some(Int::ONE))?);
            self.turns(fold, &mut parts)?;
            if fold.turns.is_none() {
                return Ok(parts);
            }
            next = fold.end();
        }
        let turn = run.loop_start.unwrap_or(run.states.len());
        parts.push(written(next..turn, Some(Int::ONE))?);
        parts.extend(run.loop_start.map(|_| written(turn..run.states.len(), None)).transpose()?);
        Ok(parts)
    }

    fn turns(&self, fold: &Fold, parts: &mut Vec<Repetition>) -> Result<()> {
        let turns = Turns::new(self.machine, &self.run.states, fold);
        let turns = turns.ok_or_else(|| Error::internal("a loop was read before it was replayed"))?;
        let test = |place: usize, atom: AtomId| {
            let given = self.steps.get(fold.start + place).and_then(|all| all.iter().find(|it| it.0 == atom));
            let own = || self.machine.atom(atom).holds.substitute(|variable| turns.value(variable, place));
            given.map_or_else(own, |&(_, value)| Formula::constant(value))
        };
        let tests =
            Vec::from_iter((0..fold.length).map(|at| Vec::from_iter(self.atoms.iter().map(|&it| test(at, it)))));
        let (mut cuts, mut period) = (BTreeSet::from([Int::ZERO]), Int::ONE);
        for atom in tests.iter().flatten().flat_map(Formula::atoms) {
            match (atom.node(), atom.node().term().map(|term| (term.terms(), term.constant()))) {
                (_, Some((terms, _))) if terms.iter().any(|it| it.0 != turns.number()) => {
                    return Err(Stop::GaveUp.into());
                }
                (Node::Divides(divisor, _), _) => period = period.lcm(divisor),
                (_, Some(([(_, slope)], constant))) => {
                    let root = (-constant).div_floor(slope);
                    cuts.extend([&root + Int::ONE, root]);
                }
                _ => {}
            }
        }
        cuts.retain(|cut| !cut.is_negative() && turns.count.as_ref().is_none_or(|count| cut < count));
        let word = |first: &Int, count: &Int| {
            let mut word = Vec::new();
            for turn in (0..count.to_usize().ok_or(Stop::GaveUp)?).map(|offset| first + Int::from(offset)) {
                budget::tick(10 * fold.length * (1 + self.atoms.len()))?;
                word.extend(tests.iter().map(|tests| tests.iter().map(|it| it.holds_by(&|_| turn.clone())).collect()));
            }
            Ok::<_, Error>(word)
        };
        for (first, end) in cuts.iter().zip(cuts.iter().skip(1).map(Some).chain([turns.count.as_ref()])) {
            let count = end.map(|end| end - first);
            let times = count.as_ref().map(|count| count.div_floor(&period));
            if times.as_ref().is_none_or(Int::is_positive) {
                parts.push(Repetition { word: word(first, &period)?, times });
            }
            if let Some(count) = count {
                parts.push(Repetition { word: word(first, &count.mod_floor(&period))?, times: Some(Int::ONE) });
            }
        }
        Ok(())
    }
}
