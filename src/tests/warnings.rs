//! Each warning is given where a pass may mislead, and only there.

use crate::checker::{self, Deadlock, Options, Semantics};
use crate::{Warning, WarningKind};

use crate::tests::case::Case;
use crate::tests::random::{self, ALL_RELATIONS, Shape, for_all};

const SCHEDULER: &str = include_str!("../../kripke/scheduler.kripke");

fn warnings(model: &str, properties: &str, options: &Options) -> Vec<Warning> {
    let case = Case::new(model, properties);
    checker::check(&case.model, &case.spec, options, |_| {}).unwrap().warnings
}

#[track_caller]
fn assert_warns(model: &str, property: &str, kind: WarningKind, words: &str) -> Warning {
    let mut found = warnings(model, property, &Options::default());
    assert!(found.len() == 1 && found[0].kind == kind && found[0].message.contains(words), "{property}: {found:?}");
    found.remove(0)
}

#[track_caller]
fn assert_quiet(model: &str, property: &str, options: &Options) {
    let found = warnings(model, property, &Options { full_vacuity: true, ..options.clone() });
    assert!(found.is_empty(), "{property}: {found:?}");
}

#[test]
fn a_premise_that_never_holds() {
    for property in [
        "hs a: everywhere(p1 & p2 -> some(p3));",
        "let then(f, g) = everywhere(f -> g); hs a: then(p1 & p2, some(p3));",
        "ltl a: G (p1 & p2 -> F p3);",
        "ctl a: AG (p1 & p2 -> AF p3);",
        "invariant a: p1 & p2 -> p3;",
    ] {
        assert_warns(SCHEDULER, property, WarningKind::Vacuous, "the premise `p1 & p2` never holds");
    }
    for property in
        ["hs a: everywhere(len >= 3 -> some(!p1));", "ltl a: G (p1 -> X X !p1);", "ctl a: AG (p1 -> AX AX !p1);"]
    {
        assert_quiet(SCHEDULER, property, &Options::default());
    }
}

#[test]
fn a_part_that_does_not_affect_the_verdict() {
    for (property, part) in [
        ("hs a: everywhere(len >= 3 -> some(!p1) | p2 & p3);", "`p2 & p3` (line 1, column 42)"),
        ("ctl a: AG (p1 -> EF p3);", "p1 (line 1, column 12)"),
        ("ltl a: F p1 | F p2 | F (p1 & p3);", "`F (p1 & p3)`"),
    ] {
        assert_warns(SCHEDULER, property, WarningKind::Vacuous, part);
    }
    assert_quiet(SCHEDULER, include_str!("../../specs/scheduler.itl"), &Options::default());
    assert_quiet(SCHEDULER, "hs a: everywhere(p1 & p2 | len < 5);", &Options::default());
}

#[test]
fn full_vacuity_lists_every_idle_part() {
    let full = Options { full_vacuity: true, ..Options::default() };
    assert_eq!(warnings(SCHEDULER, "ctl a: AG (p1 -> EF p3) & AG (p2 -> EF p3);", &full).len(), 2);
}

#[test]
fn the_search_for_vacuity_ends_on_any_formula_of_any_logic() {
    let full = Options { full_vacuity: true, ..Options::default() };
    assert_warns(SCHEDULER, "ctl a: EF (p1 & p2 | AX true);", WarningKind::Vacuous, "`p1 & p2`");
    let formulas = (random::ctl_and_star(3), random::ltl(3), random::guarded_hs(ALL_RELATIONS));
    for_all(200, (random::model(4, Shape::Total), formulas), |(model, ((ctl, star), ltl, hs))| {
        let either = |(kind, f)| format!("{kind} a_{kind}: ({f}) | !({f});\n{kind} b_{kind}: {f};\n");
        let properties = [("ctl", ctl), ("ctlstar", star), ("ltl", ltl), ("hs", hs)].map(either).concat();
        let properties = properties.replace("(p)", "(true)").replace("(q)", "(false)");
        let found = warnings(&model, &properties, &full);
        assert!(found.iter().all(|warning| !warning.message.contains("cut short")), "{properties}");
    });
}

#[test]
fn a_reachable_dead_end() {
    let model = "init a\na {p} -> a b\nb {}";
    let warning = assert_warns(model, "hs a: first(p);", WarningKind::DeadEnd, "dead end");
    assert_eq!(warning.run.unwrap().states.len(), 2);
    assert_quiet("init a\na {p} -> a\nb {}", "hs a: first(p);", &Options::default());
    assert_quiet(model, "ltl a: p;", &Options { deadlock: Deadlock::Loop, ..Options::default() });
}

#[test]
fn a_pass_that_rests_on_homogeneity() {
    let model = "init a\na {} -> b\nb {c1} -> c\nc {c1 c2 error} -> a";
    for (property, cure) in [
        ("hs a: !error;", "write `all(!error)` for `!error`, or make it an `invariant`"),
        ("hs a: !(c1 & c2);", "write `all(!(c1 & c2))` for `!(c1 & c2)`"),
        ("hs a: first(!c1) & (!error | len > 3);", "write `all(!error)` for `!error`"),
    ] {
        let warning = assert_warns(model, property, WarningKind::Homogeneity, cure);
        assert_eq!(warning.run.unwrap().states.len(), 3);
    }
    let found = warnings(SCHEDULER, "hs a: !(p1 & p2);", &Options::default());
    assert!(found.iter().all(|warning| warning.kind != WarningKind::Homogeneity));
    assert_quiet(model, "hs a: none(error);", &Options::default());
}

#[test]
fn any_answer_that_changes_state_by_state_is_given_both_ways() {
    let model = "init a\na {ready runs} -> b\nb {ready x} -> c\nc {ready y} -> a";
    for (property, written, read, cure) in [
        ("max a: len when ready & !runs;", "is unbounded", "is 2", "`all(ready & !runs)` for `ready & !runs`"),
        ("max a: len when x | y;", "is 1", "is 2", "`all(x | y)` for `x | y`"),
        ("min a: len when len > 2 & !runs;", "is 3", "has no value", "`all(!runs)` for `!runs`"),
        ("possible a: len = 2 & (x | len > 5 | y);", "fails", "holds", "`all(x | y)` for `x | y`"),
        ("let idle = !runs; hs a: everywhere(len = 3 -> idle);", "holds", "fails", "`all(idle)` for `idle`"),
        ("hs a: everywhere(!runs -> len <= 2);", "fails", "holds", "`all(!runs)` for `!runs`"),
    ] {
        let both = format!(
            "it {written}, since a proposition must hold throughout an interval; read state by state it {read}"
        );
        assert_warns(model, property, WarningKind::Homogeneity, &format!("{both}: write {cure}"));
    }
    for property in ["max a: len when all(ready & !runs);", "max a: len when ready & x;", "min a: len when !runs;"] {
        assert_quiet(model, property, &Options::default());
    }
}

#[test]
fn a_premise_inside_a_conclusion() {
    let property = "ltl a: G (p1 -> X G (p2 & p3 -> X p1));";
    assert_warns(SCHEDULER, property, WarningKind::Vacuous, "the premise `p2 & p3` never holds");
}

#[test]
fn a_bound_over_no_interval() {
    for property in ["max a: len when first(p1 & p2);", "min a expect none: len when p1 & len = 3;"] {
        assert_warns(SCHEDULER, property, WarningKind::Vacuous, "no interval qualifies");
    }
}

#[test]
fn fairness_that_hides_states() {
    let model = "init a\na {idle} -> b\nb {} -> a c\nc {crashed} -> c";
    for property in ["ctl a: AG !crashed;", "ltl a: G !crashed;"] {
        let warning =
            assert_warns(model, &format!("fair idle; {property}"), WarningKind::Unfair, "no fair run goes on");
        assert_eq!(warning.run.unwrap().states.len(), 3);
    }
    assert_warns("init a c\na {idle} -> a\nc {} -> c", "fair idle; ctl a: idle;", WarningKind::Unfair, "initial state");
    assert_quiet(model, "fair idle | crashed; ctl a: EF crashed;", &Options::default());
    assert_quiet(model, "fair idle; invariant a: true;", &Options::default());
    // What only a dead end removes is not the doing of fairness.
    let prune = Options { deadlock: Deadlock::Prune, ..Options::default() };
    assert_quiet("init a\na {idle} -> a b\nb {}", "fair idle; ctl a: AG idle;", &prune);
}

#[test]
fn a_box_that_misses_the_start() {
    let model = "init a\na {error} -> b\nb {} -> b";
    let warning = assert_warns(model, "hs a: [E]none(error);", WarningKind::MissesStart, "`everywhere`");
    assert_eq!(warning.run.unwrap().states.len(), 1);
    assert_quiet(SCHEDULER, "hs a: [E]none(p1 & p2);", &Options::default());
}

#[test]
fn unreachable_states_in_the_past() {
    let model = "init a\na {p} -> a\nlost {} -> a";
    assert_warns(model, "hs a: <~A>some(!p);", WarningKind::Unreachable, "the state lost");
    assert_quiet(model, "hs a: <A>p;", &Options::default());
    assert_quiet(model, "hs a: [~A]p;", &Options { semantics: Semantics::Tree, ..Options::default() });
}

#[test]
fn a_proposition_that_is_never_true() {
    assert_warns("props p error\ninit a\na {p} -> a", "hs a: p;", WarningKind::NeverTrue, "`error`");
    assert_quiet("props p\ninit a\na {p} -> a", "hs a: p;", &Options::default());
}
