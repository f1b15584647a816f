//! A model that is written as plain SMV means what it meant.

use proptest::prelude::*;

use super::{answers, networks, parse, random};
use crate::base::budget::{MILLISECOND, Ticks};
use crate::base::{Error, Result};
use crate::checker::{self, Answer, Deadlock, Options};
use crate::tests::random::for_all;

fn written(text: &str) -> Result<String> {
    let (plain, is_sound) = checker::to_smv(&parse(text)?, true, Ticks::MAX, &Options::default())?;
    assert!(is_sound, "{text}");
    Ok(plain)
}

/// The numbers of states and of steps, and the answers.
fn view(text: &str) -> Result<(String, Vec<Answer>)> {
    let (model, options) = (parse(text)?, Options { deadlock: Deadlock::Prune, ..Options::default() });
    let info = checker::info(&model, &options)?;
    Ok((format!("{} {}", info.states, info.transitions), answers(&model, &options)?))
}

#[test]
fn random_models_keep_their_states_and_answers() {
    let (mut compared, mut refused) = (0, 0);
    let networks = any::<(u64, bool)>().prop_map(|(seed, is_careless)| networks::model(seed, is_careless));
    let tried = for_all(80, prop_oneof![networks, random::model(false)], |text| {
        let model = parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        match (checker::to_smv(&model, true, Ticks::MAX, &Options::default()), view(&text)) {
            (Ok((plain, _)), original) => {
                assert_eq!(view(&plain).ok(), original.ok(), "{text}\n{plain}");
                compared += 1;
            }
            (Err(Error::Input(error)), _) if error.message.contains("no initial") => {}
            (Err(Error::Input(error)), _) if error.message.contains("is outside") => refused += 1,
            (Err(error), _) => panic!("{error}\n{text}"),
        }
    });
    tried.assert_share(compared, 60);
    tried.assert_share(refused, 1);
}

#[test]
fn names_stay_unless_nusmv_cannot_read_them() {
    let text = r#"MODULE m VAR count : {"a b", a_b}; ASSIGN next(count) := count; INVARSPEC NAME s := count = a_b
        MODULE n VAR x : boolean; MODULE main VAR t : array 0..0 of process m; u : array -1..-1 of n;"#;
    let plain = written(text).unwrap();
    for line in ["{main, t_0};", "t_0_count : {a_b_2, a_b};", "u[-1].x : boolean;", "NAME s_t_0 := t_0_count = a_b"] {
        assert!(plain.contains(line), "{line}\n{plain}");
    }
}

#[test]
fn a_spec_of_intervals_keeps_its_atoms_whole() {
    let text = "MODULE main VAR x : 0..2; ASSIGN init(x) := 0; next(x) := (x + 1) mod 3;
        HSSPEC everywhere(len = 2 & all(x < 2) -> x in {0, 1})";
    assert_eq!(view(&written(text).unwrap()).unwrap().1, [Answer::Holds]);
}

#[test]
fn a_measure_is_written_from_its_terms() {
    let plain = written("MODULE main VAR x : 1..2; HSSPEC sum(x) - 2 * count(x = 1) <= len + 3").unwrap();
    let measure = "0 * len + 1 * sum(1 + 1 * toint(_0)) - 2 * count(_1) - 1 * len - 3 <= 0";
    assert!(plain.contains(measure) && plain.contains("_1 := x = 1;") && parse(&plain).is_ok(), "{plain}");
}

#[test]
fn a_fault_that_a_run_reaches_is_not_hidden() {
    let counter = "MODULE main VAR x : 0..3; q : array 0..1 of boolean; ASSIGN init(x) := 0;";
    assert!(written(&format!("{counter} next(x) := x = 2 ? 0 : x + 1;")).is_ok());
    for rest in ["next(x) := x + 1;", "INVARSPEC q[x]"] {
        assert!(written(&format!("{counter} {rest}")).unwrap_err().to_string().contains("outside"), "{rest}");
    }
}

#[test]
fn the_search_for_a_fault_ends() {
    let model = parse("MODULE main VAR x : 0..1000000000; ASSIGN init(x) := 0; next(x) := x + 1;").unwrap();
    let (plain, is_sound) = checker::to_smv(&model, true, 20 * MILLISECOND, &Options::default()).unwrap();
    assert!(!is_sound && plain.contains("TRANS"), "{plain}");
}
