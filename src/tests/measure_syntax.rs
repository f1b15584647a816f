//! What measures, chop and tests of steps are read as, against a real model.

use crate::base::{Result, Source};
use crate::logic::{Claim, Expect, Kind, Objective, Property, Rational, Spec};
use crate::model::{Format, Model};

const SMV: &str = "MODULE main IVAR go : boolean; VAR x : -3..9; p : boolean; q : boolean; DEFINE N := 4;";
const LISTED: &str = "init s\ns {p, q} -> s";
const MACROS: &str = "let gap(a, b) = count(a) - count(b); let K = 2; let share = count(p) / len; let is(b) = b;";

fn read(model: &mut Model, text: &str) -> Result<Property> {
    let mut reader = model.reader(Spec::default());
    reader.read_file(&Source::new("macros.itl", MACROS))?;
    reader.read_argument(&Source::argument(text))?;
    Ok(reader.finish().properties.remove(0))
}

fn smv() -> Model {
    Model::parse(Source::new("m.smv", SMV), Format::Smv).unwrap()
}

fn listed() -> Model {
    Model::parse(Source::new("m.kripke", LISTED), Format::Kripke).unwrap()
}

#[test]
fn comparisons_move_all_to_the_left() {
    for (text, constant, weights) in [
        ("5 * count(p) <= len + 5", -5, &[5, -1][..]),
        ("gap(p, q) > -K", 2, &[1, -1]),
        ("(len - 1) * K ≥ 2 * -(count(is(p) ∧ q) + 3)", 4, &[2, 2]),
        ("len >= -1", 1, &[1]),
    ] {
        for mut model in [smv(), listed()] {
            let claim = read(&mut model, text).unwrap().claim;
            let Kind::Compare(measure, _) = claim.formulas()[0].kind() else { panic!("{text} gave {claim:?}") };
            assert_eq!(measure.constant, constant, "{text}");
            assert_eq!(Vec::from_iter(measure.gains().iter().map(|gain| gain.weight)), weights, "{text}");
        }
    }
}

#[test]
fn properties_are_shown_so_that_they_read_back() {
    let shared = [
        ("3 <= len & K + 1 > count(p)", "len >= 3 & count(p) < 3"),
        ("len = 2 * K + 7 / 2 - 5 mod 3", "len = 5"),
        ("count(p) -  count(q)<=K", "count(p) - count(q) <= K"),
        ("(p & q ⌢ len = 2 ⌢ q) | chop(p, !q)", "chop(p & q, len = 2, q) | chop(p, !q)"),
        ("<B>^(K + 1) /p{K,2 * K}/", "<B>^3 /p{2,4}/"),
        ("none(rose(p) | fell(q)) & count(changed(p)) < 2", "none(rose(p) | fell(q)) & count(changed(p)) < 2"),
        ("max: share", "count(p) / len when true"),
        ("min: (len - count(p)) / count(q) when q", "(len - count(p)) / count(q) when q"),
        ("max: gap(p, q) when len <= 3", "count(p) - count(q) when len <= 3"),
        ("ltl: G (rose(p) -> next(q))", "G (rose(p) -> next(q))"),
    ];
    let own = [("len <= N * N - 1 & x < N", "len <= 15 & x < N"), ("max: value(x + 1)", "value(x + 1) when true")];
    let cases = shared.iter().flat_map(|case| [(case, smv()), (case, listed())]);
    for ((text, expected), mut model) in cases.chain(own.iter().map(|case| (case, smv()))) {
        let claim = read(&mut model, text).unwrap_or_else(|error| panic!("{text}: {error}")).claim;
        let shown = claim.to_string();
        assert_eq!(shown, *expected);
        assert_eq!(read(&mut model, &format!("{}: {shown}", claim.keyword())).unwrap().claim.to_string(), shown);
    }
}

#[test]
fn the_bits_of_a_number_add_up_to_it() {
    let mut model = smv();
    for (text, value) in [("x", (|x| x) as fn(i64) -> i64), ("7 - 3 * x", |x| 7 - 3 * x), ("N", |_| 4)] {
        let claim = read(&mut model, &format!("max: value({text})")).unwrap().claim;
        let Claim::Bound { objective: Objective::Value(number), .. } = claim else { panic!("{claim:?}") };
        for x in -3..=9 {
            let state = model.state_with(&[("x", x.to_string()), ("p", "TRUE".into()), ("q", "TRUE".into())]).unwrap();
            let run = vec![state].into();
            let set = number.bits.iter().filter(|(_, bit)| {
                matches!(bit.kind(), Kind::Atom(atom) if model.dynamics().holds_in(atom.id, &run, 0).unwrap())
            });
            assert_eq!(number.offset + set.map(|(weight, _)| weight).sum::<i64>(), value(x), "{text} at {x}");
        }
    }
}

#[test]
fn a_term_that_names_a_step_ranges_over_steps() {
    let claim =
        read(&mut smv(), "max: len + count(go & p) + count(rose(p)) + count(p) + sum(toint(next(p)))").unwrap().claim;
    let Claim::Bound { objective: Objective::Measure(measure), .. } = claim else { panic!("{claim:?}") };
    let on_step = Vec::from_iter(measure.gains().iter().map(|gain| gain.on_step));
    assert_eq!(on_step, [false, true, true, false, true, true]);
}

#[test]
fn expectations_are_exact() {
    let expect = |text: &str| read(&mut smv(), &format!("min expect {text}: share")).unwrap().expect.unwrap();
    assert_eq!(expect("-1/3..0.250"), Expect::Range(Rational::new(-1, 3), Rational::new(1, 4)));
    assert_eq!(expect(">= 1 / N + K").to_string(), ">= 9/4");
}

#[test]
fn what_is_no_measure_is_refused_at_its_place() {
    for (text, expected) in [
        ("len * len < 4", "1:1: a measure can only be multiplied"),
        ("count(p) / len >= 1", "1:1: a measure can only be multiplied"),
        ("count(p) >= 1/3 * len", "1:13: a measure can only be multiplied"),
        ("len < 0.5", "1:7: only `expect`"),
        ("len < 1 / (K - 2)", "1:7: division by zero"),
        ("len < 100000 * 100000", "1:7: a number, or a part of a fraction, is at most"),
        ("count(p) < x", "1:12: expected a number or a measure"),
        ("count(p) + 1", "1:1: expected a formula"),
        ("max: len / 2", "1:12: a measure can be divided only"),
        ("max: value(x) + 1", "1:6: expected a number or a measure"),
        ("max: value(next(x))", "1:6: `value` speaks of a state"),
        ("max: sum(p)", "1:10: expected an integer"),
        ("count(!x = 1) < 2", "1:7: `!` before a comparison"),
        ("count(p -> q <-> p) < 2", "1:14: `->` beside"),
        ("chop(p)", "1:1: `chop` takes two"),
        ("(p -> q ⌢ p)", "1:2: an arrow beside"),
        ("p ⌢ q", "1:3: expected an operator"),
        ("all(chop(p, q))", "1:5: `chop` cannot stand in a state test"),
        ("rose(p)", "1:1: `rose(p)` speaks of a step"),
        ("first(fell(p))", "1:7: `fell(p)` speaks of a step"),
        ("/[go]/", "1:3: `go` speaks of a step"),
    ] {
        let found = read(&mut smv(), text).unwrap_err().to_string();
        assert!(found.starts_with(&format!("-f:{expected}")), "{text} gave {found}");
    }
    for (text, expected) in [("max: sum(p)", "only an SMV model"), ("invariant: rose(p)", "only on an SMV model")] {
        assert!(read(&mut listed(), text).unwrap_err().to_string().contains(expected), "{text}");
    }
}
