//! Property files that compute: sets, loops, comprehensions, and the shorthands of LTL.

use crate::base::{Result, Source};
use crate::checker::{Answer, Options, check};
use crate::logic::{Kind, Spec};
use crate::model::{Format, Model};

/// Three counters that go round in 2, 3 and 4 steps.
const SMV: &str = "
MODULE counter(period)
VAR x : 0..period - 1;
DEFINE zero := x = 0; deadline := period;
ASSIGN init(x) := 0; next(x) := (x + 1) mod period;
MODULE main
DEFINE N := 3;
VAR t : array i in 0..N - 1 of counter(i + 2);";
const LISTED: &str = "init a\na {p} -> b\nb {q} -> c\nc {W, GF} -> a";

fn read(model: &str, file: &str) -> Result<(Model, Spec)> {
    let mut model = Model::parse(Source::new("model", model), if model == SMV { Format::Smv } else { Format::Kripke })?;
    let mut reader = model.reader(Spec::default());
    reader.read_file(&Source::new("p.itl", file))?;
    let spec = reader.finish();
    Ok((model, spec))
}

/// The names of the properties, once each has been found to give what it was to.
fn checked(model: &str, file: &str) -> Vec<String> {
    let (model, spec) = read(model, file).unwrap_or_else(|error| panic!("{error}"));
    let report = check(&model, &spec, &Options::default(), |_| {}).unwrap();
    for outcome in &report.outcomes {
        assert!(
            outcome.is_ok() && outcome.answer != Answer::NoValue,
            "{} is {:?}",
            outcome.property.claim,
            outcome.answer
        );
    }
    spec.properties.into_iter().map(|property| property.name).collect()
}

#[test]
fn loops_range_over_arrays_sets_and_tuples() {
    let file = "
        let slow = {t[1], t[2]}; let last = (t[N - 1], 3);
        for a in t { max lap expect = a.deadline - 1: len when none(a.zero); }
        for a, b in slow distinct { possible both: a.zero & b.x = 0; }
        for (a, n) in {(t[0], 1), last} { max run expect = n: len when none(a.zero) }
        for i in N - 2..N - 1 { for j in 0..i - 1 { invariant apart: t[j].deadline < t[i].deadline; } }
        for i in N..N - 1 { hs never: false; }";
    let expected = "lap[t[0]] lap[t[1]] lap[t[2]] both[t[1],t[2]] both[t[2],t[1]] run[t[0],1] run[t[N - 1],3] \
        apart[1,0] apart[2,0] apart[2,1]";
    assert_eq!(checked(SMV, file).join(" "), expected);
    let spec = read(SMV, file).unwrap().1;
    assert_eq!(spec.properties[5].bindings, [("a".into(), "t[0]".into()), ("n".into(), "1".into())]);
}

#[test]
fn comprehensions_stand_in_formulas_and_in_expressions() {
    checked(
        SMV,
        "let slow = {t[1], t[2]}; let at(a, n) = a.x = n; let both(f) = f & f;
        hs: forall(a in t : everywhere(len = a.deadline -> some(a.zero)));
        hs expect fails: exists(a in slow : a.zero | a.x = 1);
        hs: all(exists(a in slow : at(a, 0)) | forall(i in 1..2 : t[i].x > 0));
        invariant: count(a in slow : at(a, 0)) + toint(t[0].zero) = count(i in 0..N - 1 : t[i].zero);
        invariant: max(a in t : a.x) <= sum(a in t : a.x) & min(a in slow : a.deadline) = 3;
        invariant: forall(a, b in t distinct : a.deadline != b.deadline) & !exists(i in 1..0 : true);
        ltl: forall(i in 0..N - 1 : i > 0 -> G F t[i - 1].zero);
        max expect = sum(a in t : a.deadline): len when len <= 9;
        for i in 0..0 { possible expect fails: both(forall(i in 0..2 : t[i].zero)) & !both(forall(j in 0..2 : t[i].zero)); }",
    );
    checked(
        LISTED,
        "let ps = {p, q, W}; invariant: forall(a, b in ps distinct : !(a & b)) & exists(i in 0..2 : i = 2);",
    );
}

#[test]
fn a_sum_of_measures_is_a_measure() {
    for text in ["sum(a in t : count(a.zero)) <= len", "2 * len >= sum(i in 0..N - 1 : i * count(t[i].zero))"] {
        let spec = read(SMV, &format!("hs: {text};")).unwrap().1;
        let formula = spec.properties[0].claim.formulas()[0];
        assert!(matches!(formula.kind(), Kind::Compare(measure, _) if measure.terms.len() == 4), "{text}");
        assert_eq!(formula.to_string(), text);
    }
}

#[test]
fn ltl_has_weak_until_joined_letters_and_bounds() {
    checked(
        LISTED,
        "let K = 2; let FG(f) = X f;
        ltl: (p | q) W W; ltl: (p | q | W) W false; ltl expect fails: p W W; ltl: q V !W; ltl expect fails: W V p;
        ltl: XX (W) & XG !(p & q) & GXF(p) & FG(q) & !GF;
        ltl: G (p -> F[1,K] W & G[1,2] !p & !F[0,1] W); ltl expect fails: G[0,K] !W;
        ltl: G (W -> O[K,K] p) & H[1,5] false & !O[1,5] true; ltl: G (rose(q) <-> p) & G (fell(q) <-> next(W));",
    );
    checked(SMV, "ltl: GF (t[0].x + 1) = 2 & G F[0,N] t[2].zero; ltl expect fails: G F[0,N - 1] t[2].zero;");
}

#[test]
fn a_large_bound_is_read_whole_and_refused_only_when_written_out() {
    let (model, spec) = read(LISTED, "ltl: F[0,1000000000] p;").unwrap();
    assert!(matches!(spec.properties[0].claim.formulas()[0].kind(), Kind::Bounded(_, (0, 1_000_000_000), _)));
    let error = check(&model, &spec, &Options::default(), |_| {}).unwrap_err();
    assert_eq!(error.to_string(), "p.itl:1:6: a bound is at most 10000");
}

#[test]
fn the_new_words_stay_free_for_names() {
    let file =
        "let sum(a, b) = a | b; let chop(a) = a; let forall(a) = a; let rose = p; let value = 2; let include = q;
        hs: first(sum(rose, include)) & chop(forall(len > 0)); for len in 1..1 { hs: len >= len & count(p) >= len; }
        max expect = value: len when none(p);";
    assert_eq!(checked(LISTED, file).len(), 3);
    checked(SMV, "let some_of = {0, 1}; let exists(b) = b; invariant: exists(t[0].x in 0..1) & t[0].x in some_of;");
}

#[test]
fn faults_are_refused_at_their_place_with_the_values_of_the_loops() {
    let nested = format!("hs: {}1{};", "count(x in {".repeat(40), "})".repeat(40));
    for (file, expected) in [
        ("for i in 0..2 { hs: len < 6 / (1 - i); }", "1:27: division by zero, where `i` is `1`"),
        ("hs: forall(a in t : a.y);", "where `a` is `t[0]`"),
        ("for (a, b) in {(1, 2), 3} { hs: true; }", "1:24: expected a tuple of 2"),
        ("for a in N { hs: true; }", "1:10: expected a set, a range or an array"),
        ("hs: all(t[0].zero, t[1].zero);", "1:9: expected one formula"),
        ("hs: forall(i in 0..999999999 : true);", "1:5: this takes more than 250000 turns"),
        ("hs: forall(i in 0..9999 : forall(j in 0..9999 : true));", "expand to more than"),
        ("invariant: min(a in {1} : max(i, j in {a} distinct : i)) = 0;", "no value to take the `max` of"),
        ("ltl: F[2,1] true;", "1:8: no number of steps"),
        ("ctlstar: F[1,2] true;", "in an `ltl` property take bounds"),
        ("include \"other.itl\";", "1:9: no file can be included"),
        (&nested, "expected a formula"),
    ] {
        let found = read(SMV, file).unwrap_err().to_string();
        assert!(found.contains(expected), "{file} gave {found}");
    }
    assert!(read(LISTED, "ltl: GF p;").unwrap_err().to_string().contains("`GF` is a name here"));
}
