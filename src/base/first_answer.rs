//! A race for one answer.

use super::budget::{self, Moment, Stop, Stoppable, Ticks};
use super::error::{Error, Result};

/// What `attempt` gives for the one of `entrants` that answers with the fewest ticks: see [`budget::race`].
/// An error in the input is an answer, and no answer hides an internal error.
pub fn first_answer<E: Send, T: Send>(entrants: Vec<(Ticks, E)>, attempt: impl Fn(E) -> Result<T> + Sync) -> Result<T> {
    let finish =
        budget::race(entrants, &Moment::default(), attempt, |result| !matches!(result, Err(Error::Stopped(_))));
    // An entrant that gave up says less about why there is no answer than one that met a limit.
    let rank = |(place, result): &(usize, Result<T>)| match result {
        Err(Error::Internal(_)) => 0,
        _ if finish.winner.is_some_and(|(winner, _)| winner == *place) => 1,
        Err(error) if error.stop() != Some(Stop::GaveUp) => 2,
        _ => 3,
    };
    let results = finish.results.into_iter().enumerate().filter_map(|(place, result)| Some((place, result?)));
    results.min_by_key(rank).map_or(Err(Stop::GaveUp.into()), |(_, result)| result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_answer_hides_an_internal_error_and_no_giving_up_hides_a_limit() {
        let race = |first: Error, second: Result<()>| first_answer(vec![(0, Err(first)), (0, second)], |result| result);
        assert!(matches!(race(Error::internal("a test"), Ok(())), Err(Error::Internal(_))));
        assert!(matches!(race(Stop::GaveUp.into(), Ok(())), Ok(())));
        assert!(matches!(race(Stop::GaveUp.into(), Err(Stop::Timeout.into())), Err(Error::Stopped(Stop::Timeout))));
        assert!(matches!(race(Stop::GaveUp.into(), Err(Error::input("a test"))), Err(Error::Input(_))));
    }
}
