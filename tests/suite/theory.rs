//! The commands for research, as a user runs them.

use serde_json::json;

use crate::program::Sandbox;

#[test]
fn the_manuals_property_file_gives_what_it_expects() {
    let (sandbox, page) = (Sandbox::new(), include_str!("../../docs/logic.md"));
    sandbox.write("manual.itl", page.split("```itl").last().unwrap().split("```").next().unwrap());
    let (status, text) = sandbox.text("hscheck check kripke/scheduler.kripke manual.itl");
    assert_eq!(status, 0, "{text}");
}

#[test]
fn a_list_is_classified_past_its_bad_lines() {
    let sandbox = Sandbox::new();
    sandbox.write("list.txt", "\u{feff}<B>p\r\n\r\n# a remark\r\np & <Q>q\r\n<A>served(t.pc = 1)\r\nltl live: G F p");
    let (status, found) = sandbox.json("hscheck classify specs/scheduler.itl list.txt");
    let results = &found["results"].as_array().unwrap()[3..];
    assert_eq!((status, results.len()), (2, 4));
    assert_eq!((&results[0]["name"], &results[0]["fragment"]), (&json!("list.txt:1"), &json!("B")));
    assert_eq!((&results[1]["error"]["line"], &results[1]["error"]["column"]), (&json!(4), &json!(5)));
    assert_eq!((&results[2]["formula"], &results[2]["fragment"]), (&json!("<A>served(t.pc = 1)"), &json!("A ~A E")));
    assert_eq!((&results[3]["name"], &results[3]["upper"]), (&json!("live"), &json!("PSPACE")));
}

#[test]
fn a_formula_too_deep_to_check_is_still_classified() {
    let (status, found) = Sandbox::new().json("hscheck classify -f '<O>^100000 p'");
    let result = &found["results"][0];
    assert_eq!((status, &result["nest_be"], &result["plans"]), (0, &json!(100_001), &json!(["none"])));
}

#[test]
fn a_limit_keeps_the_finished_depths() {
    let line = "hscheck descriptors kripke/scheduler.kripke kripke/scheduler2.kripke --depth 3 --max-memory 60M";
    let (status, found) = Sandbox::new().json(line);
    assert_eq!((status, found["depths"].as_array().unwrap().len()), (3, 3));
    assert_eq!(
        (&found["depths"][1]["descriptors"], &found["depths"][2]["descriptors"]),
        (&json!(12_466), &json!(null))
    );
    assert!(found["depths"][2]["at_least"].as_u64().unwrap() > 12_466);
    assert_eq!(found["models"][1]["depths"][3]["descriptors"], 125);
}

#[test]
fn names_stay_text_in_plots_and_drawings() {
    let sandbox = Sandbox::new();
    sandbox.write("<a&b>.kripke", "init \"x\\\"y\"\n\"x\\\"y\" {p} -> \"x\\\"y\"");
    assert_eq!(sandbox.text("hscheck descriptors '<a&b>.kripke' --depth 2 -f '<B>p' --plot plot.svg").0, 0);
    let plot = sandbox.read("plot.svg");
    assert!(plot.contains("&lt;a&amp;b&gt;.kripke") && plot.contains("monitor states"), "{plot}");
    let (_, dot) = sandbox.text(r#"hscheck descriptors '<a&b>.kripke' --depth 1 --trace '"x\"y" "x\"y"' --dot"#);
    assert!(dot.contains(r#"1 [label="(x\"y)"]"#) && dot.contains("0 -> 1 [label=E"), "{dot}");
}

#[test]
fn questions_without_a_model_have_shortest_answers() {
    let sandbox = Sandbox::new();
    for (arguments, status, verdict, length) in [
        ("sat -f '<D><D>p'", 0, "satisfiable", Some(5)),
        ("sat -f '<B>true' --strict", 0, "satisfiable", Some(3)),
        ("sat -f 'p & <E>!p'", 1, "unsatisfiable", None),
        ("equiv --macros specs/two_states.itl -f returns -f 's & first(p) & last(p) & len > 1'", 0, "equivalent", None),
        ("equiv -f 'len > 3' -f 'len > 2'", 1, "different", Some(3)),
    ] {
        let (found_status, found) = sandbox.json(&format!("hscheck {arguments}"));
        let result = &found["results"][0];
        let found_length = result["witness"]["length"].as_u64().or(result["counterexample"]["length"].as_u64());
        assert_eq!((found_status, &result["verdict"], found_length), (status, &json!(verdict), length), "{arguments}");
    }
    assert_eq!(sandbox.json("hscheck equiv -f 'len > 3' -f 'len > 2'").1["results"][0]["holding"], 1);
    for refused in ["sat -f '<A>p'", "equiv -f p", "sat -f p -f q"] {
        assert_eq!(sandbox.json(&format!("hscheck {refused}")).0, 2, "{refused}");
    }
}
