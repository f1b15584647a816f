//! Agreement with NuSMV on random models. Run it with `NUSMV=path cargo test nusmv -- --ignored`.

use std::process::Command;

use proptest::prelude::*;

use crate::base::Error;
use crate::base::budget::Ticks;
use crate::checker::{self, Answer, Deadlock, Options};
use crate::tests::random::for_all;

use super::{answers, networks, parse, random};

/// The number of reachable states, then the answers to CTL, `COMPUTE`, LTL and the invariants. None if NuSMV refuses.
fn their_view(program: &str, text: &str) -> Option<(String, Vec<Answer>)> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let output = Command::new(program).args(["-dcx", "-r"]).arg(file.path()).output().unwrap();
    let output = String::from_utf8_lossy(&output.stdout);
    let answer = |line: &str| match line.rsplit_once("  is ")?.1 {
        "true" => Some(Answer::Holds),
        "false" => Some(Answer::Fails),
        "infinity" => Some(Answer::Unbounded),
        "undefined" => Some(Answer::NoValue),
        number => number.parse().ok().map(Answer::count),
    };
    let verdicts = output.lines().filter_map(answer).collect();
    Some((output.split_once("reachable states: ")?.1.split(' ').next()?.into(), verdicts))
}

#[test]
#[ignore = "needs NuSMV, named by the variable NUSMV"]
fn agrees_on_random_models() {
    let program = std::env::var("NUSMV").expect("NUSMV names the program");
    let options = Options { deadlock: Deadlock::Prune, ..Options::default() };
    let mut compared = 0;
    let tried = for_all(2500, random::model(false), |mut text| {
        // NuSMV's delays cannot be trusted where there are dead ends.
        if checker::info(&parse(&text).unwrap(), &options).is_ok_and(|info| info.dead_ends > 0_u8.into()) {
            text = text.replace("COMPUTE", "--");
        }
        let model = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let ours =
            checker::info(&model, &options).and_then(|info| Ok((info.states.to_string(), answers(&model, &options)?)));
        match (ours, their_view(&program, &text)) {
            // NuSMV lets everything pass where there is nothing to check.
            (Err(Error::Input(error)), _)
                if ["no initial", "no fair", "no infinite"].iter().any(|it| error.message.contains(it)) => {}
            // It also refuses some faults that no run reaches.
            (Ok(_), None) => {}
            (Ok(ours), Some(theirs)) if ours == theirs => compared += 1,
            (ours, theirs) => panic!("{ours:?}\nagainst {theirs:?}\n{text}"),
        }
    });
    tried.assert_share(compared, 80);
}

#[test]
#[ignore = "needs NuSMV, named by the variable NUSMV"]
fn reads_converted_models_and_agrees() {
    let program = std::env::var("NUSMV").expect("NUSMV names the program");
    let (options, mut compared) = (Options { deadlock: Deadlock::Prune, ..Options::default() }, 0);
    let networks = any::<u64>().prop_map(|seed| networks::model(seed, false));
    let tried = for_all(400, prop_oneof![networks, random::model(false)], |text| {
        // NuSMV's delays cannot be trusted where there are dead ends.
        let model = parse(&text.replace("COMPUTE", "--")).unwrap();
        let (Ok(info), Ok(answers)) = (checker::info(&model, &options), answers(&model, &options)) else { return };
        // NuSMV lets everything pass where there is no fair run.
        if answers.iter().any(|answer| matches!(answer, Answer::Unknown(_))) {
            return;
        }
        let (plain, _) = checker::to_smv(&model, true, Ticks::MAX, &options).unwrap();
        let specs = model.own_spec().properties;
        let of_kind = |kind| specs.iter().zip(&answers).filter(move |(spec, _)| spec.claim.keyword() == kind);
        let answers = ["ctl", "ltl", "invariant"].into_iter().flat_map(of_kind).map(|(_, answer)| answer.clone());
        let theirs = their_view(&program, &plain);
        // NuSMV 2.5 divides by each constant that a `case` may give, whatever guards it.
        if theirs.is_none() && plain.contains(" != 0 ? _") {
            return;
        }
        assert_eq!(theirs, Some((info.states.to_string(), answers.collect())), "{text}\n{plain}");
        compared += 1;
    });
    tried.assert_share(compared, 75);
}
