//! `hscheck refines`: its statuses, its JSON and its options.

use serde_json::json;

use crate::program::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let counter = "MODULE main DEFINE N := 2; VAR n : 0..3; DEFINE low := n < 2; ASSIGN init(n) := 0;";
    sandbox.write("ring.smv", format!("{counter} next(n) := (n + 1) mod N;"));
    sandbox.write("stops.smv", format!("{counter} TRANS n = 0 & next(n) = 1"));
    sandbox.write("overflows.smv", format!("{counter} next(n) := n + 1;"));
    sandbox.write("low.kripke", "init s\ns {low} -> s");
    sandbox
}

#[test]
fn each_answer_has_its_status_and_its_keys() {
    let sandbox = sandbox();
    for (arguments, expected, pointer, value) in [
        ("ring.smv low.kripke", 0, "/results/0/shared", json!(["low"])),
        ("stops.smv ring.smv --ignore N", 0, "/results/0/dead_end/length", json!(2)),
        ("ring.smv low.kripke --set N=3", 1, "/results/0/unmatched", json!({"low": false})),
        ("ring.smv stops.smv", 1, "/results/0/counterexample/length", json!(3)),
        ("low.kripke overflows.smv", 2, "/error/run/states/3", json!({"n": 3})),
        ("ring.smv low.kripke --set M=3", 2, "/error/message", json!("neither model has a constant `M`")),
        ("ring.smv low.kripke --timeout 0", 3, "/error/message", json!("the time limit was reached")),
    ] {
        let (status, document) = sandbox.json(&format!("hscheck refines {arguments}"));
        assert_eq!((status, document.pointer(pointer)), (expected, Some(&value)), "{arguments}: {document}");
    }
}

#[test]
fn a_pass_with_a_dead_end_claims_nothing_about_infinite_runs() {
    let (status, text) = sandbox().text("hscheck refines stops.smv ring.smv");
    assert!(status == 0 && text.contains("dead end") && !text.contains("LTL"), "{text}");
}
