//! Neither a limit nor the number of threads changes an answer.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::select;

use super::case::{Case, summary};
use super::random::{self, ALL_RELATIONS, ALL_SEMANTICS, Shape, for_all};
use super::smv;
use crate::base::{Error, Limits, Result, Stop, budget};
use crate::checker::{Answer, Backend, Known, Options, Outcome, Report};

/// A model of either form, perhaps with faults, its properties, and how to check them.
fn cases() -> impl Strategy<Value = ((String, String), Options)> {
    let listed = (random::model(6, Shape::Any), random::properties());
    let system = (smv::random::any_model(), random::interval_properties(ALL_RELATIONS));
    let backend = select(&[Backend::Auto, Backend::Auto, Backend::Explicit, Backend::Symbolic]);
    let options =
        (random::options(ALL_SEMANTICS), backend).prop_map(|(options, backend)| Options { backend, ..options });
    (prop_oneof![1 => listed, 2 => system], options)
}

/// Whether nothing casts doubt on the answers.
fn is_settled(report: &Report) -> bool {
    report.error.is_none() && report.unverified.is_none()
}

/// Checks what a job gave that may have been stopped, and gives how many answers it has.
fn answers_in(stopped: Result<Report>, whole: &Result<Report>, case: &Case) -> usize {
    let (stopped, whole) = match (stopped, whole) {
        (Err(Error::Stopped(_)), _) => return 0,
        (Err(error @ Error::Internal(_)), _) => panic!("{error}{case}"),
        (Err(error), whole) => {
            assert!(!whole.as_ref().is_ok_and(is_settled), "{error}{case}");
            return 0;
        }
        (Ok(stopped), whole) => (stopped, whole.as_ref().ok()),
    };
    assert!(stopped.error.is_none() || !whole.is_some_and(is_settled), "{:?}{case}", stopped.error);
    let is_known = |outcome: &Outcome| !matches!(outcome.answer, Answer::Unknown(_));
    let known = stopped.outcomes.iter().filter(|outcome| is_known(outcome)).count();
    let Some(whole) = whole else {
        assert!(known == 0 || !is_settled(&stopped), "a fault is missed{case}");
        return known;
    };
    for (early, late) in stopped.outcomes.iter().zip(&whole.outcomes).filter(|(_, late)| is_known(late)) {
        let (name, (answer, length), right) = (&early.property.name, summary(early), summary(late));
        let is_shortest = early.evidence.as_ref().is_some_and(|evidence| !evidence.may_be_longer);
        let is_right = answer == right.0 && (!is_shortest || length == right.1);
        assert!(is_right || !is_known(early), "{name} gets {answer:?} by {length:?}{case}");
        assert!(right.1.is_none() || early.known.none_up_to < right.1, "{name}: {:?}{case}", early.known);
        if let Answer::Value(bound) = late.answer {
            let Known { at_least, at_most, .. } = early.known;
            let is_between = at_least <= Some(bound.value) && at_most.is_none_or(|most| most >= bound.value);
            assert!(is_between, "{name}: {:?}{case}", early.known);
        }
    }
    known
}

#[test]
fn a_job_that_is_stopped_anywhere_gives_no_wrong_answer() {
    let mut partial = 0;
    let tried = for_all(100, (cases(), 100..200_u64), |(((model, properties), options), mut work)| {
        let case = Case::new(&model, &properties);
        let (start, whole) = (budget::clock(), case.report(&options));
        let (race, all) = (budget::clock() - start, answers_in(whole.clone(), &whole, &case));
        loop {
            let stopped = budget::within(work, || case.report(&options)).and_then(|it| it.ok_or(Stop::GaveUp.into()));
            let known = answers_in(stopped, &whole, &case);
            partial += usize::from(0 < known && known < all);
            if known >= all && work > race {
                break;
            }
            work *= 2;
        }
    });
    tried.assert_share(partial, 100);
}

#[test]
fn a_job_with_next_to_no_time_or_memory_gives_no_wrong_answer() {
    let time = (0..3000_u64).prop_map(|it| Limits { timeout: Some(Duration::from_micros(it)), ..Limits::default() });
    let limits = prop_oneof![4 => time, 1 => Just(Limits { max_memory: Some(1), ..Limits::default() })];
    let mut cut_short = 0;
    let tried = for_all(100, (cases(), limits), |(((model, properties), options), limits)| {
        let case = Case::new(&model, &properties);
        let whole = case.report(&options);
        let known = answers_in(case.report(&Options { limits, ..options }), &whole, &case);
        cut_short += usize::from(known < answers_in(whole.clone(), &whole, &case));
    });
    tried.assert_share(cut_short, 5);
}

#[test]
fn the_number_of_jobs_changes_nothing_in_a_report() {
    let tried = for_all(150, cases(), |((model, properties), options)| {
        let case = Case::new(&model, &properties);
        let [one, two, eight] = [1, 2, 8].map(|jobs| {
            let mut report = case.report(&Options { jobs: Some(jobs), ..options.clone() });
            report.iter_mut().flat_map(|it| &mut it.outcomes).for_each(|outcome| outcome.time = Duration::ZERO);
            assert!(!matches!(report, Err(Error::Internal(_))), "{report:?}{case}");
            format!("{report:?}")
        });
        for other in [two, eight] {
            let same = one.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
            let near = |text: &str| String::from_iter(text.chars().skip(same.saturating_sub(200)).take(400));
            assert!(one == other, "{}\nagainst\n{}{case}", near(&one), near(&other));
        }
    });
    tried.assert_reached(&["a late entrant wins", "a run in a part", "a backward search", "parallel listing"]);
}
