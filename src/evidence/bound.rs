//! Confirming the witness of a bound: it is measured again on the model itself, by the definitions.

use num_rational::Ratio;

use super::beyond::{Beyond, Rereading};
use super::examiner::Examiner;
use super::periodic::Periodic;
use super::reread::reread;
use super::tree::Explained;
use super::types::Interval;
use crate::base::{Error, Result, Run, State, budget};
use crate::engine::{Answer, Trail};
use crate::logic::{Claim, Extremum, Gain, Objective};

/// Confirms that the interval of `trail` gives `answer` to `claim`. On a lasso, that is after one more turn.
pub(super) fn confirm(
    examiner: &Examiner,
    claim: &Claim,
    answer: &Answer,
    trail: &Trail<State>,
    run: &Run,
    beyond: Option<&mut dyn Beyond>,
) -> Result<Option<Explained>> {
    let (Claim::Bound { extremum, objective, when }, Some((start, _))) = (claim, trail.interval) else {
        return Err(Error::internal("the witness of a bound has no interval"));
    };
    let pumped = pumped(trail);
    let run = if trail.loop_start.is_some() { &examiner.run(&pumped)? } else { run };
    let (mut values, end) = (Periodic::new(examiner.model, run), pumped.states.len() - 1);
    // The dividend and any divisor: of the interval, or what a turn adds to them.
    let mut amounts = Vec::new();
    if let Objective::Value(number) = objective {
        amounts.push(total(&mut values, &number.gains(), (end, end))?);
    }
    for measure in objective.measures() {
        let mut of = |interval| total(&mut values, &measure.gains(), interval);
        amounts.push(match trail.loop_start {
            Some(turn) => of((turn, trail.states.len()))? - of((turn, turn))?,
            None => of((start, end))? + i128::from(measure.constant),
        });
    }
    let is_endless = trail.loop_start.is_some_and(|turn| start <= turn);
    let fits = match (answer, amounts[0], amounts.get(1).copied()) {
        (Answer::Unbounded, gain, None | Some(0)) => {
            is_endless && if *extremum == Extremum::Max { gain > 0 } else { gain < 0 }
        }
        (Answer::Value(bound), dividend, divisor @ (None | Some(1..))) => {
            let (above, below) = bound.value.into_raw();
            let is_apt = if bound.attained { trail.loop_start.is_none() } else { is_endless && divisor.is_some() };
            is_apt && Ratio::new(dividend, divisor.unwrap_or(1)) == Ratio::new(above.into(), below.into())
        }
        _ => false,
    };
    Error::confirm(fits, "the witness of a bound does not attain it")?;
    let (states, explain) = (&pumped.states[..], trail.loop_start.is_none());
    let rereading = Rereading { claim, formula: when, states, run, interval: (start, end), explain, narrowing: None };
    let (holds, explained) = reread(examiner, &rereading, beyond)?;
    Error::confirm(holds, "the witness of a bound does not satisfy its formula").map(|()| explained)
}

/// The path that takes one more turn round any loop of `trail`, and then its exit.
fn pumped(trail: &Trail<State>) -> Trail<State> {
    let Some(turn) = trail.loop_start else { return trail.clone() };
    let states = [&trail.states[..], &trail.states[turn..], &trail.states[turn..=turn], &trail.exit].concat();
    let once = trail.steps.iter().take(trail.states.len());
    Trail { steps: once.chain(trail.steps.iter().skip(turn)).cloned().collect(), ..states.into() }
}

/// What `gains` add up to on an interval of the run of `values`.
fn total(values: &mut Periodic, gains: &[Gain], (start, end): Interval) -> Result<i128> {
    gains.iter().try_fold(0, |total, gain| {
        budget::tick(1 + end - start)?;
        let truth = gain.test.map(|test| values.truth(test)).transpose()?;
        let passing = (start..end + usize::from(!gain.on_step)).filter(|&at| truth.as_ref().is_none_or(|it| it.at(at)));
        Ok(total + i128::from(gain.weight) * passing.count() as i128)
    })
}
