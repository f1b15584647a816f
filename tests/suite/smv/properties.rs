//! Properties that are read against an SMV model.

use hscheck::base::{Error, Result, Source, WarningKind};
use hscheck::checker::{self, Answer, Backend, Options, Report};

use super::parse;

/// `n` goes round 0, 1, 2. `yes` and `no` have no element 2.
const RING: &str = "MODULE main IVAR go : boolean;
    VAR n : 0..2; yes : array 0..1 of boolean; no : array 0..1 of boolean;
    ASSIGN init(n) := 0; next(n) := (n + 1) mod 3; yes[0] := TRUE; yes[1] := TRUE; no[0] := FALSE; no[1] := FALSE;";

fn report(model: &str, properties: &str, options: &Options) -> Result<Report> {
    let mut model = parse(model)?;
    let spec = hscheck::read_properties(&mut model, &Source::new("p.itl", properties))?;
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
        ("max: count(n < 2 & yes[n]) when len = 6;", Value(4)),
        ("fair n < 2 & yes[n]; ltl: G F n = 0;", Holds),
        ("let low = n < 2; let at(a) = a[n]; let when(c, f) = c -> f; invariant: when(low, at(yes));", Holds),
        ("hs: everywhere(n < 2 -> yes[n]);", Holds),
        ("hs: everywhere(none(n = 2) -> [B]some(yes[n]));", Holds),
        ("max: len when n != 0 & 6 / n > 0;", Value(2)),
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
    fn test(rng: &mut fastrand::Rng, depth: u32) -> String {
        let atoms = ["n < 2", "n = 2", "n != 0", "yes[n]", "no[n]", "6 / n > 0", "TRUE"];
        if depth == 0 {
            return rng.choice(atoms).unwrap().into();
        }
        let [left, right] = [depth - 1, rng.u32(..depth)].map(|depth| test(rng, depth));
        let (sign, connective) = (rng.choice(["", "!"]), rng.choice(["&", "|", "->", "->", "xor"]));
        format!("{}({left} {} {right})", sign.unwrap(), connective.unwrap())
    }
    let (mut rng, mut faults) = (fastrand::Rng::with_seed(0), 0);
    for _ in 0..200 {
        let test = test(&mut rng, 2);
        let own = answer(&format!("{RING} CTLSPEC AG {test}"), "");
        assert_eq!(answer(RING, &format!("ctl: AG {test};")), own, "{test}");
        faults += usize::from(own.is_none());
    }
    assert!((40..160).contains(&faults), "{faults}");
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
