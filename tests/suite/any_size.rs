//! `--set N=2..`, and its reports.

use serde_json::json;

use crate::program::Sandbox;

const CHECK: &str = "hscheck check kripke/timeshare.smv specs/timeshare.itl --set N=2..";

#[test]
fn each_report_has_the_size_of_each_result() {
    let sandbox = Sandbox::new();
    let (status, document) = sandbox.json(&format!("{CHECK} --junit r.xml --report r.html --itf r.itf.json"));
    let results =
        document["results"].as_array().unwrap().iter().map(|it| json!([it["name"], it["set"]["N"], it["verdict"]]));
    let expected =
        json!([["exclusive", "2..", "holds"], ["takes_turns", "2..", "holds"], ["no_starvation", 3, "fails"]]);
    assert_eq!((status, json!(Vec::from_iter(results))), (0, expected));
    assert_eq!(document["results"][2]["counterexample"]["states"][0].as_object().unwrap().len(), 3);
    for report in ["r.xml", "r.html"].map(|name| sandbox.read(name)) {
        assert!(report.contains("holds for all N &gt;= 2") && report.contains("fails with N = 3"), "{report}");
    }
    assert!(sandbox.read("r.itf.json").contains("p[2].phase"));
}

#[test]
fn a_model_outside_the_classes_is_told_the_line() {
    let (status, document) = Sandbox::new().json("hscheck info kripke/lock_fixed.smv --set N=2..");
    assert_eq!((status, &document["network"], &document["outside"]["line"]), (0, &json!(null), &json!(6)));
}

#[test]
fn what_cannot_be_done_for_all_sizes_is_refused() {
    let options = ["--table csv", "--depth 3", "--semantics all", "--plot p.svg", "--set N=3"];
    let others = [
        "hscheck convert kripke/timeshare.smv --set N=2.. -o t.smv",
        "hscheck info kripke/scheduler.kripke --set N=2..",
    ];
    for line in options.map(|option| format!("{CHECK} {option}")).into_iter().chain(others.map(String::from)) {
        assert_eq!(Sandbox::new().text(&line).0, 2, "{line}");
    }
}
