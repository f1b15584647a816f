//! Searches that are not complete: to a depth, and by random runs.

use super::case::{Case, summary};
use super::random::{self, ALL_RELATIONS, for_all};
use super::smv;
use crate::base::budget;
use crate::base::tuning::Tuning;
use crate::checker::{Answer, Backend, Options};
use crate::logic::{Claim, Semantics};

/// A 30-bit counter that goes up by any amount to 3, or back to 0. No search finds all its states soon.
const CLIMBER: &str = "MODULE main\nVAR x : 0..1000000000;\nIVAR up : 0..3;\n\
    ASSIGN init(x) := 0; next(x) := up = 0 | x > 999999990 ? 0 : x + up;\n";

#[test]
fn a_search_to_a_depth_finds_just_the_runs_that_are_no_longer() {
    let cases = (smv::random::model(false), random::interval_properties(ALL_RELATIONS), 1..6_usize);
    let (mut found, mut unknown) = (0, 0);
    let tried = for_all(150, (cases, random::options(&[Semantics::State])), |((model, properties, depth), options)| {
        let mut case = Case::new(&model, &properties);
        case.spec.retain(|property| !property.name.starts_with("spec"));
        let Ok(whole) = case.report(&Options { backend: Backend::Explicit, ..options.clone() }) else { return };
        let bounded = case.report(&Options { depth: Some(depth), ..options }).unwrap();
        for (bounded, whole) in bounded.outcomes.iter().zip(&whole.outcomes) {
            let is_unknown = matches!(bounded.answer, Answer::Unknown(_));
            match summary(whole) {
                _ if matches!(whole.property.claim, Claim::Bound { .. }) => {
                    assert!(is_unknown || bounded.answer == whole.answer, "{bounded:?}{case}")
                }
                right @ (_, Some(length)) if length <= depth => {
                    found += 1;
                    assert_eq!(summary(bounded), right, "depth {depth}{case}");
                }
                (Answer::Unknown(_), _) => {}
                _ => {
                    unknown += 1;
                    assert!(is_unknown && bounded.known.none_up_to == Some(depth), "{bounded:?} at {depth}{case}");
                }
            }
        }
    });
    tried.assert_share(found, 50);
    tried.assert_share(unknown, 50);
}

#[test]
fn a_bound_that_is_searched_to_a_depth_has_the_best_run_so_far() {
    let case = Case::new(CLIMBER, "max peak expect <= 20: value(x); max stay: len when all(x < 9);");
    let outcomes = case.report(&Options { depth: Some(11), ..Options::default() }).unwrap().outcomes;
    assert_eq!((outcomes[0].known.at_least, outcomes[0].known.none_up_to), (Some(30.into()), None));
    assert_eq!(outcomes[0].evidence.as_ref().unwrap().run.states.len(), 11);
    assert!(outcomes[0].is_out_of_range() && outcomes[0].known.states >= Some(31));
    assert_eq!(outcomes[1].answer, Answer::Unbounded);
}

/// Random runs come first, and do not wait for a shortest.
static HASTY: Tuning = Tuning { shortest_patience: 0, shortest_odds: 0, least_aside: 1000, ..Tuning::TINY };

#[test]
fn random_runs_give_the_verdicts_of_a_whole_search() {
    let cases = (smv::random::model(false), random::interval_properties(ALL_RELATIONS));
    let tried = for_all(100, (cases, random::options(&[Semantics::State])), |((model, properties), options)| {
        let mut case = Case::new(&model, &properties);
        case.spec.retain(|property| !property.name.starts_with("spec"));
        let Ok(whole) = case.report(&Options { backend: Backend::Explicit, ..options.clone() }) else { return };
        for (hasty, whole) in
            budget::tuned(&HASTY, || case.report(&options)).unwrap().outcomes.iter().zip(&whole.outcomes)
        {
            let may_be_longer = hasty.evidence.as_ref().is_some_and(|evidence| evidence.may_be_longer);
            let (hasty, whole) = (summary(hasty), summary(whole));
            assert!(hasty == whole || may_be_longer && hasty.0 == whole.0 && hasty.1 > whole.1, "{hasty:?}{case}");
        }
    });
    tried.assert_reached(&["a random run"]);
}

#[test]
fn guided_runs_climb_where_plain_ones_would_fall_back() {
    const LATE: u64 = 1 << 40;
    static PATIENT: Tuning =
        Tuning { walk_work: Tuning::DEFAULT.walk_work, sat_delay: LATE, abstraction_delay: LATE, ..HASTY };
    // Twelve free words that all bear on the result leave too many states to list, and their product is too much for BDDs.
    let noise = String::from_iter((0..12).map(|it| format!("VAR n{it} : unsigned word[16];\n")));
    let product = Vec::from_iter((0..12).map(|it| format!("n{it}"))).join(" * ");
    let case = Case::new(&format!("{CLIMBER}{noise}"), &format!("invariant low: x < 150 | {product} = 0ud16_7;"));
    let mut options = Options::default();
    options.limits.timeout = Some(std::time::Duration::from_secs(60));
    let outcome = &budget::tuned(&PATIENT, || case.check(&options))[0];
    assert_eq!((&outcome.answer, &*outcome.engine), (&Answer::Fails, "random-runs"));
    assert!(outcome.evidence.as_ref().unwrap().may_be_longer);
}
