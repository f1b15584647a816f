//! Quantifiers over the integers, `freeze` and nested `next`, as they are read and on finite models.

use proptest::prelude::*;
use proptest::sample::select;

use super::case::Case;
use super::random::{self, for_all};
use crate::base::Source;
use crate::checker::{self, Answer, Options};
use crate::model::{Format, Model};

const MODEL: &str = "MODULE main
VAR x : 0..99; mode : {a, b, c}; q : array 0..2 of boolean; far : 0..1000000000;
ASSIGN init(x) := 0; next(x) := x < 6 ? x + 2 : {0, 99};
  init(mode) := a; next(mode) := case mode = a : b; mode = b : c; TRUE : a; esac;
  q[0] := TRUE; q[1] := mode = a; q[2] := FALSE;
  init(far) := 5; next(far) := far = 5 ? 999999999 : 5;
DEFINE even := exists(z : x = 2 * z);
";

fn holds(model: &str, properties: &str) -> bool {
    Case::new(model, properties).check(&Options::default())[0].answer == Answer::Holds
}

#[test]
fn each_form_has_its_meaning_and_reads_back() {
    for (property, is_true) in [
        ("invariant: even | x = 99", true),
        ("invariant: even", false),
        ("invariant: exists(z : x = 0)", false),
        ("invariant: forall(z : exists(u : z < x))", false),
        ("invariant: exists(z : forall(u : z = x))", true),
        ("invariant: exists(z : x = 0 | FALSE & x = z)", false),
        ("invariant: forall(z : exists(u : z + x = 2 * u | z + x = 2 * u + 1))", true),
        ("invariant: exists(z : z >= 1 & z < 3 & q[z]) <-> mode = a", true),
        ("invariant: exists(z : (z > 0 ? a : b) = mode)", false),
        ("invariant: freeze(y = x + 1 : y > x)", true),
        ("ltl: exists(y : G x <= y)", true),
        ("ltl: exists(y : y < 99 & G x <= y)", false),
        ("ltl: G freeze(y = far : X far != y & X X far = y)", true),
        ("ltl: G freeze(now = mode : X X X mode = now)", true),
        ("ltl: G freeze(y = x : X F x = y)", false),
        ("ltl: G (x = 0 -> next(next(x)) = x + 4)", true),
        ("ltl: G (x = 4 -> next(next(x)) = 0)", false),
        ("ltl: G next(next(next(mode))) = mode", true),
        ("ltl: G next(next(q[1])) = q[1]", false),
        ("ltl: forall(z : z >= 0 & z < 1 -> G q[z])", true),
        ("ltl: forall(u : exists(v : v > u & v mod 3 = 1 & G x != v))", true),
        // Each run ends in 99 or never has it, but no one value will do for both kinds.
        ("ltl: exists(y : G F x = y)", true),
        ("ctl: exists(y : AG AF x = y)", false),
        ("ctlstar: E exists(y : F (x = y & X G x = y))", true),
        ("hs: forall(z : everywhere(first(x = z & x < 6) & len = 2 -> last(x = z + 2)))", true),
        ("hs: exists(z : all(x = 2 * z))", false),
        ("hs: none(x = 99) -> all(exists(z : x = 2 * z))", true),
        ("possible: exists(z : first(x = z) & last(x = z + 93))", true),
    ] {
        let claim = &Case::new(MODEL, &format!("{property};")).spec.properties[0].claim;
        for text in [format!("{property};"), format!("{}: {claim};", claim.keyword())] {
            assert_eq!(holds(MODEL, &text), is_true, "{text}");
        }
    }
}

#[test]
fn the_specs_of_an_smv_file_have_them_too() {
    for (spec, is_true) in [
        ("LTLSPEC G freeze(y = x : X F x = y)", false),
        ("LTLSPEC G freeze(now = mode : X X X mode = now)", true),
        ("LTLSPEC forall(y : G (x = y & y < 4 -> next(next(x)) = y + 4))", true),
        ("CTLSPEC exists(y : AG x <= y & EF x = y)", true),
        ("INVARSPEC forall(z : x != 4 * z + 1)", true),
    ] {
        assert_eq!(holds(&format!("{MODEL}{spec}\n"), ""), is_true, "{spec}");
    }
}

#[test]
fn a_macro_captures_no_variable_and_the_words_stay_free_as_names() {
    let twice = "let twice(e) = exists(z : e = 2 * z); let odd(e) = exists(z : e = 2 * z) = FALSE;";
    assert!(!holds(MODEL, &format!("{twice} invariant: forall(z : twice(z));")));
    assert!(holds(MODEL, &format!("{twice} invariant: forall(z : odd(2 * z + 1) & twice(z + z));")));
    assert!(holds(MODEL, "let is(e) = x = e; ltl: exists(z : F is(z) & z = 4) & exists(z : G !is(z) & z = 5);"));
    assert!(holds("init s\ns {exists forall freeze} -> s\n", "ltl: G (exists & forall & freeze);"));
    assert!(holds(MODEL, "let freeze(test) = test; invariant: freeze(x = x);"));
}

#[test]
fn what_has_no_meaning_is_refused_where_it_stands() {
    for (model, property, message) in [
        (MODEL, "hs: <B>exists(z : x = z);", "must stand around the whole formula"),
        (MODEL, "hs: freeze(y = x : x = y);", "cannot stand on an interval"),
        (MODEL, "invariant: exists(z : z * z = x);", "not linear"),
        (MODEL, "hs: exists(z : sum(x + z) > 3);", "cannot stand in `sum`"),
        (MODEL, "hs: exists(z : count(even) = z);", "expected a number or a measure, found `z`"),
        (MODEL, "ctl: AG next(next(x)) > x;", "cannot use `next`"),
        (MODEL, "ltl: forall(z : F (x + z) mod 1000003 = 0);", "more than 100000 cases"),
        ("init s\ns {p} -> s\n", "ltl: exists(z : G p);", "only SMV models and counter systems"),
    ] {
        let format = if model == MODEL { Format::Smv } else { Format::Kripke };
        let mut model = Model::parse(Source::new("model", model), format).unwrap();
        let error = checker::read_properties(&mut model, &Source::new("properties", property)).unwrap_err();
        assert!(error.to_string().contains(message), "{property} gives {error}");
    }
    let report = Case::new(MODEL, "invariant: forall(z : q[z] | x >= 0 & z < 7);").report(&Options::default());
    assert!(report.and_then(|it| it.error.map_or(Ok(()), Err)).is_err_and(|it| it.to_string().contains("goes wrong")));
}

#[test]
fn a_value_that_is_never_taken_is_no_idle_premise() {
    let case = Case::new(MODEL, "ltl: forall(z : z < 6 -> G (x = z -> X x = z + 2));");
    assert!(case.report(&Options::default()).is_ok_and(|it| it.warnings.is_empty() && it.outcomes[0].is_ok()));
}

/// The ranges have a value of each kind for the tests below: the outer one by its size, and the inner one by the outer.
#[test]
fn the_values_that_are_tried_stand_for_all() {
    let model = "MODULE main\nVAR x : 0..3;\nASSIGN init(x) := 0; next(x) := x < 2 ? {x + 1, 3} : 1;\n";
    let tests = ["(x = u)", "(2 * v = u + x)", "(v > u + x)", "(v <= x)", "((u + v + x) mod 2 = 0)", "(u - v != 1)"];
    let test = || select(tests.to_vec()).prop_map(String::from).boxed();
    let body = random::filled(&["EF $f & AG $g", "E[$f U AX $g]", "AG ($f -> EX $g)", "EG $f | $g"], test(), test());
    let (word, mut holding) = (|| select(&["exists", "forall"]), 0);
    let tried = for_all(30, (word(), word(), body), |(outer, inner, body)| {
        let is_true = holds(model, &format!("ctl: {outer}(u : EX {inner}(v : {body}));"));
        let listed = format!("ctl: {outer}(u in -9..12 : EX {inner}(v in -14..19 : {body}));");
        assert_eq!(is_true, holds(model, &listed), "{listed}");
        holding += usize::from(is_true);
    });
    tried.assert_share(holding, 10);
}

#[test]
fn a_counter_system_that_is_not_flat_has_them_on_its_listed_states() {
    let model = |step| format!("MODULE main\nVAR x : integer;\nINIT x = 1\nTRANS next(x) = 1 | next(x) = {step}\n");
    let (finite, infinite) = (model("(x < 8000000000000 ? 1000 * x : 1)"), model("2 * x"));
    for (model, property, is_true) in [
        (&finite, "ltl: exists(y : G x <= y);", true),
        (&finite, "ltl: G freeze(y = x : X F x = y);", false),
        (&finite, "ltl: G next(next(x)) <= 1000000 * x;", true),
        (&finite, "ctl: AG freeze(y = x : EX EF x = y);", true),
        (&finite, "hs: exists(z : all(x = 1 | x = z));", false),
        (&infinite, "ltl: G freeze(y = x : X X x != 2 * y);", false),
        (&infinite, "hs: exists(z : all(x <= 4 | x = z));", false),
    ] {
        assert_eq!(holds(model, property), is_true, "{property}");
    }
}
