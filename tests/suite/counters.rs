//! Models with unbounded integers, as a user meets them.

use serde_json::{Value, json};

use crate::program::Sandbox;

/// Runs a `command` such as `check -f ...` on the `main` with that `body`.
fn run(body: &str, command: &str) -> (i32, Value) {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", format!("MODULE main\n{body}\n"));
    let (name, rest) = command.split_once(' ').unwrap_or((command, ""));
    sandbox.json(&format!("hscheck {name} m.smv {rest}"))
}

fn result(body: &str, property: &str) -> Value {
    let (_, mut report) = run(body, &format!("check -f '{property}'"));
    assert!(report["error"].is_null(), "{property}: {report}");
    report["results"][0].take()
}

const UP: &str = "VAR x : integer; ASSIGN init(x) := 0; next(x) := x + 3;";

#[test]
fn arithmetic_is_exact_and_rounds_as_on_ranges() {
    let body = "FROZENVAR x : integer; k : -2..3; w : unsigned word[4]; e : {7, none, 2}; INIT x = -7 & k != 0";
    for test in [
        "x / 2 = -3 & x mod 2 = -1 & x / -2 = 3 & x mod -4 = -3",
        "x / k * k + x mod k = x",
        "abs(x) = 7 & min(x, k) = x & max(x, 0) = 0",
        "2000000000 * 2000000000 * 4 + x = 15999999999999999993",
        "(x - 100000000000000000000) / 10000000000000000000 = -10",
        "e != 4294967303 + x & (e = -x <-> e = 7)",
        "toint(w + 0ud4_9) = (toint(w) + 9) mod 16 & toint(w & 0ud4_6) + toint(w | 0ud4_6) = toint(w) + 6",
        "x in -8..-7 & !(x in {-6, 7})",
    ] {
        assert_eq!(result(body, &format!("invariant: {test}"))["verdict"], "holds", "{test}");
        assert_eq!(result(body, &format!("invariant: !({test})"))["verdict"], "fails", "{test}");
    }
}

#[test]
fn what_is_not_linear_is_refused_with_its_place() {
    for (body, command, column, message) in [
        ("VAR x : integer; TRANS next(x) = x * (x + 1)", "info", 34, "a product of two unbounded terms"),
        ("VAR x : integer; INIT 6 mod x = 1", "info", 23, "an unbounded divisor"),
        ("VAR x : real;", "info", 9, "the type `real`"),
        ("VAR x : 0..3; INIT x = 3000000000", "info", 24, "an integer is at most"),
    ] {
        let (status, report) = run(body, command);
        assert_eq!((status, &report["error"]["line"], &report["error"]["column"]), (2, &json!(2), &json!(column)));
        assert!(report["error"]["message"].as_str().unwrap().starts_with(message), "{report}");
    }
}

#[test]
fn what_needs_a_finite_model_is_refused() {
    for command in ["check -f true --backend symbolic", "check -f true --backend sat", "descriptors --depth 1"] {
        assert_eq!(run(UP, command).0, 2, "{command}");
    }
    let sandbox = Sandbox::new();
    for format in ["smv", "dot", "aag"] {
        let (status, text) = sandbox.text(&format!("hscheck convert kripke/bakery.smv --to {format}"));
        assert!(status == 2 && text.contains("unbounded numbers"), "{text}");
    }
}

#[test]
fn a_fault_comes_with_its_value_and_its_run() {
    let body = format!("{UP} VAR n : 0..10; ASSIGN init(n) := 0; next(n) := x;");
    let (status, report) = run(&body, "check -f 'invariant: x >= 0'");
    assert_eq!((status, &report["error"]["message"]), (2, &json!("`n` is assigned 12, outside 0..10")));
    assert_eq!(report["error"]["run"]["length"], 5);
}

#[test]
fn a_test_that_goes_wrong_has_no_verdict() {
    let body = format!("{UP} FROZENVAR q : array 0..5 of 0..1;");
    for property in ["invariant: q[x] >= 0", "ltl: G q[next(x)] >= 0"] {
        let (status, report) = run(&body, &format!("check -f '{property}'"));
        assert_eq!((status, &report["error"]["message"]), (2, &json!("the index 6 is outside 0..5")));
        assert_ne!(report["results"][0]["verdict"], "holds");
    }
}

#[test]
fn a_long_run_is_folded_and_has_its_whole_length() {
    let run = &result(UP, "invariant: x < 300000000000000000000")["counterexample"];
    assert_eq!(run["length"], "100000000000000000001");
    assert_eq!(run["states"].as_array().unwrap().last(), Some(&json!({"x": "300000000000000000000"})));
    assert_eq!(run["folds"][0]["steps"], 1);
}

#[test]
fn finitely_many_states_are_a_finite_model() {
    let body = "VAR x : integer; ASSIGN init(x) := 1; next(x) := x < 10000000000000000000000 ? 1000 * x : 1;";
    assert_eq!(result(body, "max: value(x)")["value"], "1000000000000000000000000");
    assert_eq!(result(body, "min: value(x) when <A>(len = 3 & last(x = 1000))")["value"], "1000000000000000000000000");
    assert_eq!(result(body, "ctl: AG EF x = 1000")["verdict"], "holds");
    let (_, info) = run(body, "info");
    assert_eq!(
        [&info["states"], &info["bounded"], &info["decidable_as"]],
        [&json!(9), &json!(true), &json!(["finite"])]
    );
}

#[test]
fn info_names_the_classes() {
    let (_, info) = run(UP, "info");
    assert_eq!([&info["states"], &info["bounded"]], [&json!("infinite"), &json!(false)]);
    assert_eq!(info["decidable_as"], json!(["transfer", "vass", "flat", "one-counter", "additive"]));
    let (_, info) = run("IVAR d : -1..1; VAR x : integer; INIT x = 0 TRANS next(x) = x + d", "info");
    assert_eq!(info["decidable_as"], json!(["one-counter", "additive"]));
}

#[test]
fn a_search_of_some_successors_proves_nothing() {
    let body = "VAR x : integer; INIT x = 0 TRANS x = 0 & next(x) > 0";
    let (_, report) = run(body, "check -f 'invariant: x != 1000000007' --backend explicit --timeout 1");
    assert_eq!(report["results"][0]["verdict"], "unknown");
    assert_eq!(result(body, "invariant: x != 1000000007")["verdict"], "fails");
}

#[test]
fn a_simulation_is_read_back() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.text("hscheck simulate kripke/token_bucket.smv --steps 9 --json > run.json").0, 0);
    let (status, text) =
        sandbox.text("hscheck eval kripke/token_bucket.smv --trace run.json -f 'len = 10 & all(size >= 1)'");
    assert_eq!(status, 0, "{text}");
}

#[test]
fn an_invariant_is_proved_among_more_locations_than_can_be_listed() {
    let body = "VAR wish : array 0..29 of boolean; calm : boolean; a : integer; b : integer;
        DEFINE moves := wish[1] & wish[29] & a > 0;
        ASSIGN init(calm) := TRUE; next(calm) := calm & !wish[0];
        init(a) := 5; next(a) := moves ? a - 1 : a;
        init(b) := 0; next(b) := moves ? b + 1 : wish[0] ? 7 : b;";
    assert_eq!(result(body, "invariant: calm -> b <= 5")["verdict"], "holds");
}

#[test]
fn a_bounded_net_gets_the_same_answers_from_each_backend() {
    let sandbox = Sandbox::new();
    let rules = "free >= 1, idle >= 1 -> free' = free - 1, idle' = idle - 1, busy' = busy + 1;
        busy >= 1 -> busy' = busy - 1, idle' = idle + 1, free' = free + 1;";
    sandbox.write(
        "n.spec",
        format!("vars idle busy free rules {rules} init idle = 5, busy = 0, free = 3 target busy >= 4"),
    );
    sandbox.write("p.itl", "invariant: busy < 4; hs: count(busy = 3) < 2; ltl: G F busy = 0;");
    for backend in ["explicit", "symbolic", "sat"] {
        let (_, report) = sandbox.json(&format!("hscheck check n.spec p.itl --backend {backend}"));
        let results = report["results"].as_array().unwrap_or_else(|| panic!("{report}"));
        let verdicts = Vec::from_iter(results.iter().rev().take(3).map(|result| &result["verdict"]));
        assert_eq!(verdicts, ["fails", "fails", "holds"], "{backend}");
    }
}

#[test]
fn no_answer_rests_on_a_model_that_is_cut_short_at_a_far_fault() {
    let body = "VAR x : integer; c : 0..3;
        ASSIGN init(x) := 0; next(x) := x + 1; init(c) := 0; next(c) := x = 1000000000000 ? 7 : 0;";
    for options in [
        "-f 'possible: last(x = 2000000000000)'",
        "-f 'max expect unbounded: value(x)'",
        "-f 'invariant: x >= 0' -f 'invariant: x < 5'",
        "-f 'invariant: x >= 0'",
        "-f 'ltl: G x >= 0'",
        "-f 'ltl: G x >= 0' --deadlock prune",
    ] {
        let (status, report) = run(body, &format!("check {options}"));
        assert_eq!((status, &report["results"]), (2, &Value::Null), "{options}: {report}");
        assert!(report["error"]["message"].as_str().unwrap().contains("is assigned 7"), "{options}: {report}");
    }
}

#[test]
fn the_run_to_a_faulty_test_keeps_its_folded_loop() {
    let body = format!("VAR q : array 0..2 of boolean; {UP}");
    let (status, report) = run(&body, "check -f 'invariant: q[x / 100] | !q[x / 100]'");
    assert_eq!((status, &report["error"]["run"]["length"]), (2, &json!(101)), "{report}");
}

#[test]
fn a_later_value_has_no_meaning_at_a_dead_end_even_with_no_step_at_all() {
    let command = "check -f 'ltl: !G next(next(x)) >= x' --deadlock loop";
    let (status, report) = run("VAR x : integer; INIT x >= 0 TRANS FALSE", command);
    assert!(status == 2 && report["error"]["message"].as_str().unwrap().contains("no value on a loop"), "{report}");
}

#[test]
fn the_trace_semantics_is_decided_where_every_run_goes_on() {
    let (_, report) = run(UP, "check -f 'all(x < 5)' -f 'all(x >= 0)' --semantics trace");
    let results = [0, 1].map(|at| json!([report["results"][at]["verdict"], report["results"][at]["semantics"]]));
    assert_eq!(results, [json!(["fails", "trace"]), json!(["holds", "trace"])]);
}

#[test]
fn a_setting_and_what_is_expected_have_64_bits() {
    let body = "DEFINE N := 3; VAR x : integer; ASSIGN init(x) := 0; next(x) := x < N ? x + 1 : x;";
    let (status, report) = run(body, "check -f 'max expect = 1000000000000: value(x)' --set N=1000000000000");
    assert_eq!(status, 0, "{report}");
}

#[test]
fn a_folded_run_is_not_taken_for_a_path() {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", format!("MODULE main\n{UP}\n"));
    sandbox.write("run.json", sandbox.json("hscheck check m.smv -f 'invariant: x < 3000000'").1.to_string());
    let (status, text) = sandbox.text("hscheck eval m.smv --trace run.json -f 'all(x >= 0)'");
    assert!(status == 2 && text.contains("folded"), "{text}");
}

#[test]
fn a_counter_may_be_natural_only_on_the_way_to_a_goal() {
    let body = "VAR b : boolean; x : integer; INIT !b & x = 3 TRANS next(b) & next(x) = (b ? x - 1 : x + 2)";
    assert_eq!(result(body, "invariant: b | x >= -1")["verdict"], "holds");
}
