//! Confirms a claim on a run of a counter system that cannot be read state by state: it has loops that are not written
//! out, or the claim has an unbounded term or a quantifier. Such a run gets no explanation.

use std::sync::Arc;

use super::examiner::Examiner;
use super::letters::{Letter, Repetition, Spelling};
use super::periodic::Periodic;
use crate::base::{AtomId, Error, HashMap, Result, Run, State, budget};
use crate::engine::{Answer, Trail};
use crate::logic::core::Core;
use crate::logic::{Claim, Extremum, Formula, Measure, Needs, Objective};
use crate::model::counters::{Machine, Turns};
use crate::monitor::Observer;
use crate::solver::arithmetic::Int;

/// A replayed run, and the atoms that are read off it.
struct Reading<'a> {
    examiner: &'a Examiner<'a>,
    spelling: Spelling<'a>,
}

/// Fails with an internal error if `run`, which `trail` was replayed as, does not give `answer` to `claim`. What takes
/// more than the run to tell, or longer than an explanation may, is left unconfirmed.
pub(super) fn confirm(
    examiner: &Examiner,
    machine: &Arc<Machine>,
    (claim, answer): (&Claim, &Answer),
    (trail, run): (&Trail<State>, &Run),
) -> Result<()> {
    let needs = Needs::of(claim, examiner.method.semantics);
    let formulas = claim.formulas().into_iter().chain(examiner.fairness.tests().filter(|_| needs.infinite_runs));
    let atoms = &Needs::of_formulas(formulas, examiner.method.semantics).atoms();
    let reading = Reading { examiner, spelling: Spelling { machine, run, steps: &trail.steps, atoms } };
    let (first, last) = trail.interval.unwrap_or((0, run.states.len() - 1));
    let is_observable = needs.stays_inside() && needs.is_about_states() && !needs.is_irregular && !run.is_infinite();
    let shows = || match claim {
        _ if needs.binds => Ok(true),
        Claim::Invariant(test) => {
            Ok(!Periodic::frozen(examiner.model, run, trail.interval.map_or(last, |it| it.0)).truth(test)?.at(0))
        }
        Claim::Hs(_) | Claim::Possible(_) if is_observable => reading.is_sought(claim, 0),
        Claim::Ltl(formula) => reading.refutes(formula),
        Claim::Bound { extremum, objective, .. } => Ok(reading.attains(*extremum, objective, answer, (first, last))?
            && (!is_observable || reading.is_sought(claim, first)?)),
        _ => Ok(true),
    };
    let shows = budget::within(examiner.usual_allowance(run.states.len()), shows)?;
    Error::confirm(shows != Some(false), "a run does not show what it was found for")
}

impl Reading<'_> {
    fn value(&self, letter: &Letter, atom: AtomId) -> bool {
        self.spelling.atoms.iter().zip(letter).any(|(&own, &value)| own == atom && value)
    }

    /// Whether the finite run, from its state at `first`, is a trace that `claim` looks for.
    fn is_sought(&self, claim: &Claim, first: usize) -> Result<bool> {
        let mut core = Core::new(self.examiner.method.strict);
        let mut observer = core.sought(claim).and_then(|sought| Observer::new(core, sought))?;
        let mut terms = vec![observer.start()];
        for Repetition { word, times } in self.spelling.from(first)? {
            let letters = word.iter().map(|letter| observer.letter(|atom| Ok(self.value(letter, atom))));
            let letters = letters.collect::<Result<Vec<_>>>()?;
            // Once the observer is where it was before, whole rounds of turns change nothing.
            let (mut left, mut seen) = (times.unwrap_or_default(), HashMap::<_, Int>::default());
            while left.is_positive() {
                if let Some(before) = seen.insert(terms.clone(), left.clone()) {
                    left = (&left - Int::ONE).mod_floor(&(before - &left)) + Int::ONE;
                    seen.clear();
                }
                for &letter in &letters {
                    budget::tick(10 * (1 + terms.len()))?;
                    terms =
                        terms.iter().map(|&term| observer.moves(term, letter)).collect::<Result<Vec<_>>>()?.concat();
                    terms.sort_unstable();
                    terms.dedup();
                }
                left -= Int::ONE;
            }
        }
        Ok(terms.into_iter().any(|term| observer.accepts(term)))
    }

    /// The truth of formulas on `letters`, of which the last `period` repeat.
    fn on(&self, letters: &[&Letter], period: usize) -> Periodic<'_> {
        let row = |(index, &atom): (usize, &AtomId)| (atom, letters.iter().map(|letter| letter[index]).collect());
        let rows = self.spelling.atoms.iter().enumerate().map(row);
        Periodic::of_atoms(self.examiner.model, self.spelling.run, (letters.len(), period), rows)
    }

    /// Whether the infinite run is fair, and `formula` false on it.
    fn refutes(&self, formula: &Formula) -> Result<bool> {
        // LTL cannot count the repetitions of a word past twice its depth (Demri, Dhar and Sangnier 2015).
        let (parts, enough) = (self.spelling.from(0)?, 2 * formula.subformulas().len() + 5);
        let Some(Repetition { word: turn, times: None }) = parts.last() else { return Ok(false) };
        let times = |part: &Repetition| part.times.as_ref().map_or(1, |it| it.to_usize().unwrap_or(enough).min(enough));
        let letters = Vec::from_iter(parts.iter().flat_map(|it| std::iter::repeat_n(&it.word, times(it)).flatten()));
        let (mut values, fairness) = (self.on(&letters, turn.len()), self.examiner.fairness);
        let in_turn = letters.len() - turn.len()..letters.len();
        Ok(values.is_fair(fairness, in_turn)? && !values.truth(formula)?.at(0))
    }

    /// Whether `answer` is what the run gives to `objective`, on the interval from `first` to its `last` state.
    fn attains(
        &self,
        extremum: Extremum,
        objective: &Objective,
        answer: &Answer,
        (first, last): (usize, usize),
    ) -> Result<bool> {
        let Spelling { machine, run, .. } = self.spelling;
        let endless = run.folds.last().filter(|fold| fold.turns.is_none());
        Ok(match (objective, endless) {
            (Objective::Value(number), None) if let (Some(term), None) = (number.exact, run.loop_start) => {
                Answer::integer(&machine.number_at(term, run.instant(last))?) == *answer
            }
            (Objective::Value(number), Some(fold))
                if let Some(Some(term)) = number.exact.map(|it| &machine.numbers[it].linear) =>
            {
                let sign = if extremum == Extremum::Max { Int::ONE } else { -Int::ONE };
                let grows = |turns: &Turns, place| {
                    let term = term.substitute(|variable| turns.value(variable, place));
                    term.coefficient(turns.number()).is_some_and(|slope| (slope * &sign).is_positive())
                };
                let turns = Turns::new(machine, &run.states, fold);
                *answer == Answer::Unbounded && turns.is_some_and(|it| (0..fold.length).any(|place| grows(&it, place)))
            }
            (Objective::Measure(measure), _) if !run.is_infinite() => {
                self.total(measure, first)?.is_none_or(|total| Answer::integer(&total) == *answer)
            }
            _ => true,
        })
    }

    /// What `measure` is on the finite run from its state at `first`, unless it sums an unbounded term.
    fn total(&self, measure: &Measure, first: usize) -> Result<Option<Int>> {
        let (mut total, parts, gains) = (Int::from(measure.constant), self.spelling.from(first)?, measure.gains());
        if gains.iter().any(|gain| gain.is_unbounded) {
            return Ok(None);
        }
        for (index, Repetition { word, times }) in parts.iter().enumerate().filter(|it| !it.1.word.is_empty()) {
            let letters = Vec::from_iter(word);
            let mut values = self.on(&letters, 1);
            for gain in &gains {
                let truth = gain.test.map(|test| values.truth(test)).transpose()?;
                // The last state of the run has no step.
                let places = 0..word.len() - usize::from(gain.on_step && index + 1 == parts.len());
                let passing = places.filter(|&place| truth.as_ref().is_none_or(|it| it.at(place))).count();
                total += Int::from(gain.weight) * Int::from(passing) * times.clone().unwrap_or_default();
            }
        }
        Ok(Some(total))
    }
}
