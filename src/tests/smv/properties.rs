//! Properties that are read against an SMV model.

use proptest::prelude::*;

use crate::base::{Error, Result, Source, WarningKind};
use crate::checker::{self, Answer, Backend, Options, Report};
use crate::tests::random::{filled, for_all, nested};

use super::parse;

/// `n` goes round 0, 1, 2. `yes` and `no` have no element 2.
const RING: &str = "MODULE main IVAR go : boolean;
    VAR n : 0..2; yes : array 0..1 of boolean; no : array 0..1 of boolean;
    ASSIGN init(n) := 0; next(n) := (n + 1) mod 3; yes[0] := TRUE; yes[1] := TRUE; no[0] := FALSE; no[1] := FALSE;";

fn report(model: &str, properties: &str, options: &Options) -> Result<Report> {
    let mut model = parse(model)?;
    let spec = crate::read_properties(&mut model, &Source::new("p.itl", properties))?;
    let mut report = checker::check(&model, &spec, options, |_| {})?;
    report.error.take().map_or(Ok(report), Err)
}

/// The answer to the one property, or none for a fault, which both backends must give.
fn answer(model: &str, properties: &str) -> Option<Answer> {
    let [explicit, symbolic] = [Backend::Explicit, Backend::Symbolic].map(|backend| {
        match report(model, properties, &Options { backend, ..Options::default() }) {
            Ok(mut report) => Some(report.outcomes.remove(0).answer),
            Err(Error::Input(fault)) if fault.run.is_some() => None,
            Err(error) => panic!("{properties}: {error}"),
        }
    });
    assert_eq!(explicit, symbolic, "{properties}");
    explicit
}

#[test]
fn guards_guard_in_every_kind_of_property() {
    use Answer::*;
    for (properties, expected) in [
        ("invariant: n < 2 -> yes[n];", Holds),
        ("invariant: n < 2 -> no[n];", Fails),
        ("invariant: go & n < 2 -> yes[n];", Holds),
        ("invariant: next(n) != 0 -> yes[n];", Holds),
        ("ltl: G F (n != 0 & 6 / n = 3);", Holds),
        ("ltl: G (n < 2 -> yes[n] & X n > 0);", Holds),
        ("ctl: AG (n < 2 & EX true -> yes[n]);", Holds),
        ("ctlstar: E G F (yes[n] & !(n = 2));", Holds),
        ("hs: all(n = 2 | yes[n]) & none(n < 2 & no[n]) & first(n < 2 -> yes[n]) & last(n < 2 -> !no[n]);", Holds),
        ("hs: /[n < 2 -> yes[n]]+/;", Holds),
        ("max: count(n < 2 & yes[n]) when len = 6;", Answer::count(4)),
        ("fair n < 2 & yes[n]; ltl: G F n = 0;", Holds),
        ("let low = n < 2; let at(a) = a[n]; let when(c, f) = c -> f; invariant: when(low, at(yes));", Holds),
        ("hs: everywhere(n < 2 -> yes[n]);", Holds),
        ("hs: everywhere(none(n = 2) -> [B]some(yes[n]));", Holds),
        ("max: len when n != 0 & 6 / n > 0;", Answer::count(2)),
    ] {
        assert_eq!(answer(RING, properties), Some(expected), "{properties}");
    }
    assert_eq!(answer(&format!("{RING} LTLSPEC G (n < 2 -> yes[n] & X n > 0)"), ""), Some(Holds));
}

#[test]
fn a_fault_that_no_guard_excuses_is_an_error() {
    for properties in [
        "invariant: n > 0 -> yes[n];",
        "invariant: go -> yes[n];",
        "invariant: yes[n] | !no[n];",
        "invariant: n < 2 <-> yes[n];",
        "ltl: G (n < 2 -> X yes[n]);",
        "let here = yes[n]; invariant: (n < 2 -> here) & here;",
        "hs: everywhere(n = 2 | yes[n]);",
        "hs: everywhere(n < 2 -> <A>yes[n]);",
    ] {
        assert_eq!(answer(RING, properties), None, "{properties}");
    }
}

#[test]
fn a_state_test_means_what_it_does_in_the_model() {
    let atom = prop::sample::select(&["n < 2", "n = 2", "n != 0", "yes[n]", "no[n]", "6 / n > 0", "TRUE"]);
    let shapes = &["($f & $g)", "($f | $g)", "($f -> $g)", "($g -> $f)", "($f xor $g)"];
    let tests = nested(2, atom.prop_map(String::from).boxed(), |f, g| {
        (prop::sample::select(&["", "!"]), filled(shapes, f, g)).prop_map(|(sign, test)| format!("{sign}{test}"))
    });
    let (mut sound, mut faulty) = (0, 0);
    let tried = for_all(200, tests, |test| {
        let own = answer(&format!("{RING} CTLSPEC AG {test}"), "");
        assert_eq!(answer(RING, &format!("ctl: AG {test};")), own, "{test}");
        *if own.is_some() { &mut sound } else { &mut faulty } += 1;
    });
    tried.assert_share(sound.min(faulty), 20);
}

#[test]
fn a_guard_is_needed_and_still_a_premise() {
    let vacuous = |properties| {
        let report = report(RING, properties, &Options { full_vacuity: true, ..Options::default() }).unwrap();
        Vec::from_iter(report.warnings.into_iter().filter(|it| it.kind == WarningKind::Vacuous).map(|it| it.message))
    };
    assert_eq!(vacuous("invariant: n < 2 -> yes[n]; invariant: n < 2 -> !no[n];"), [""; 0]);
    assert!(vacuous("invariant: no[0] -> yes[n];")[0].starts_with("the premise no[0] never holds"));
}

const TYPED: &str = "MODULE main VAR n : 0..3; a : {red, green}; b : {on, off}; even : {0, 2}; w : word[2]; one : 1..1;
    DEFINE size := 4; mode := n = 9 ? red : off; light := n = 0 ? red : off;";

/// The property and the text of each warning of that kind from reading.
fn doubts(model: &str, properties: &str, kind: WarningKind) -> Vec<String> {
    let spec = crate::read_properties(&mut parse(model).unwrap(), &Source::new("p.itl", properties)).unwrap();
    let found = spec.warnings.into_iter().filter(|it| it.kind == kind);
    found.map(|it| format!("{}: {}", it.property.unwrap_or_default(), it.span.unwrap().text())).collect()
}

#[test]
fn a_comparison_that_the_types_settle_is_a_warning() {
    let settled = |model: &str, properties: &str| doubts(model, properties, WarningKind::ConstantComparison);
    for test in [
        "n != 7",
        "n < size",
        "n + 1 > 0",
        "a != on",
        "a = b",
        "even = 1",
        "next(a) = on",
        "light = green",
        "a in {on, off}",
        "n in 5..6",
        "w >= 0ud2_0",
        "w <= 0ud2_3",
    ] {
        assert_eq!(settled(TYPED, &format!("invariant p: n = 1 | {test};")), [format!("p: {test}")]);
        assert_eq!(settled(&format!("{TYPED} LTLSPEC G (n = 1 | {test})"), ""), [format!("spec1: {test}")]);
    }
    for test in ["n != 3", "size > 2", "one = 1", "mode = off", "n = n", "a = light", "a in {red, on}", "w > 0ud2_0"] {
        assert_eq!(settled(TYPED, &format!("invariant: {test};")), [""; 0], "{test}");
    }
    assert_eq!(settled(TYPED, "for i in 0..3 { invariant: n <= i; } let is(v) = n = v; hs: is(1) | is(4);"), [""; 0]);
    assert_eq!(settled(TYPED, "fair n < 9; for i in 4..5 { hs p: n < i; }"), [": n < 9", "p[4]: n < i", "p[5]: n < i"]);
    let cells = "MODULE cell(k) VAR x : 0..3; SPEC x < k HSSPEC x < 2 * k MODULE main VAR a : cell(2); b : cell(4);";
    assert_eq!(settled(cells, ""), ["spec2[a]: x < 2 * k", "spec2[b]: x < 2 * k"]);
    let spec = parse(&format!("{TYPED} SPEC a != on")).unwrap().own_spec();
    assert_eq!(spec.warnings[0].message, "`a != on` is always true, as `a` is in {red, green}");
}

#[test]
fn what_looks_like_a_spec_and_is_not_checked_is_a_warning() {
    let unread = |text: &str| doubts(&format!("MODULE main VAR x : boolean;\n{text}"), "", WarningKind::UnreadSpec);
    for comment in [
        "-- @ HSSPEC x",
        "--@ hsspec x",
        "---@HSSPEC x",
        "/--@ HSSPEC x --/",
        "--@ HSPEC x",
        "--@ HS SPEC x",
        "--@ HSSPECx",
        "--@@ HSSPEC x",
        "--@ LTLSPEC G x",
        "-- @SPEC x",
    ] {
        assert_eq!(unread(comment), [format!(": {comment}")]);
    }
    assert_eq!(unread("--@ HSSPEC x\n\n--@ & !x"), [": --@ & !x"]);
    assert_eq!(unread("MODULE outer VAR i : inner; SPEC TRUE MODULE inner\n--@ HSSPEC false"), [": TRUE", ": false"]);
    for text in
        ["-- HSSPEC x", "-- --@ HSSPEC x", "--@ spec of the door", "--@ HSSPEC x\n--@ & x", "ISA m MODULE m SPEC x"]
    {
        assert_eq!(unread(text), [""; 0], "{text}");
    }
}

#[test]
fn a_model_has_the_last_word_on_the_notation_of_the_papers() {
    let model = "MODULE main VAR ff : boolean; ASSIGN ff := TRUE;";
    assert_eq!(answer(model, "hs: ff & tt & !False;"), Some(Answer::Holds));
    assert_eq!(answer(model, "hs: len = 1 | /ff + ff/;"), Some(Answer::Holds));
    assert_eq!(doubts(model, "hs p: /ff + ff/; hs q: /ff+ ff/;", WarningKind::Notation), ["p: ff +"]);
    assert_eq!(doubts(&format!("{model} HSSPEC /ff+ff/"), "", WarningKind::Notation), ["spec1: ff+"]);
}

#[test]
fn a_bound_meets_the_expectations_that_are_true_of_it() {
    let expectations = ["<= 2", "< 2", ">= 2", "> 2", "= 2", "!= 2", "2..3", "0..1", "none", "unbounded"];
    for (keyword, when, expected) in [
        ("max", "n < 2", vec!["<= 2", ">= 2", "= 2", "2..3"]),
        ("max", "true", vec![">= 2", "> 2", "!= 2", "unbounded"]),
        ("max", "no[0]", vec!["<= 2", "< 2", "none"]),
        ("min", "no[0]", vec![">= 2", "> 2", "none"]),
    ] {
        let properties = expectations.map(|it| format!("{keyword} expect {it}: len when {when};")).concat();
        let outcomes = report(RING, &properties, &Options::default()).unwrap().outcomes;
        let met = outcomes.iter().filter(|it| it.is_ok()).map(|it| it.property.expect.unwrap().to_string());
        assert_eq!(Vec::from_iter(met), expected, "{keyword} when {when}");
    }
}
