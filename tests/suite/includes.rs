//! Property files that include others, and loops on the command line.

use std::fs;

use serde_json::json;

use crate::program::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("lib")).unwrap();
    sandbox.write("m.kripke", "init a\na {p} -> b\nb {q} -> a");
    sandbox.write("main.itl", "let K = 2; hs first: p | short;\ninclude \"lib/a.itl\"; include \"lib/../lib/a.itl\";");
    sandbox.write("lib/a.itl", "include \"b.txt\"; include \"../main.itl\";\nhs second: first(p);");
    sandbox.write("lib/b.txt", "let short = len >= K;");
    sandbox
}

#[test]
fn a_file_is_found_beside_the_one_that_names_it_and_read_once() {
    for files in ["main.itl", "main.itl lib/a.itl"] {
        let (status, document) = sandbox().json(&format!("hscheck check m.kripke {files}"));
        let results = document["results"].as_array().unwrap();
        let places = Vec::from_iter(results.iter().map(|it| json!([it["name"], it["file"], it["line"]])));
        assert_eq!((status, places), (0, vec![json!(["first", "main.itl", 1]), json!(["second", "lib/a.itl", 2])]));
    }
    assert_eq!(sandbox().text("hscheck classify main.itl").0, 0);
}

#[test]
fn an_included_file_is_an_input() {
    let sandbox = sandbox();
    let (status, text) = sandbox.text("hscheck check m.kripke main.itl --junit lib/b.txt");
    assert!(status == 2 && text.contains("which is an input"), "{text}");
    assert_eq!(sandbox.read("lib/b.txt"), "let short = len >= K;");
}

#[test]
fn what_cannot_be_included_is_refused_at_its_line() {
    let sandbox = sandbox();
    sandbox.write("bad.itl", "\ninclude \"lib\";");
    for (line, expected) in [("bad.itl", "there is no file `lib`"), ("- < bad.itl", "only a regular file")] {
        let (status, document) = sandbox.json(&format!("hscheck check m.kripke {line}"));
        assert!(document["error"]["message"].as_str().unwrap().starts_with(expected), "{document}");
        assert_eq!((status, &document["error"]["line"]), (2, &json!(2)));
    }
}

#[test]
fn a_loop_on_the_command_line_gives_its_bindings() {
    let formula = "for (a, n) in {(p, 1), (q, 2)} { max turn: len when a & len <= n }";
    let (status, document) = sandbox().json(&format!("hscheck check m.kripke -f '{formula}' -f true"));
    let bindings = Vec::from_iter(document["results"].as_array().unwrap().iter().map(|it| it["bindings"].clone()));
    assert_eq!((status, bindings), (0, vec![json!({"a": "p", "n": 1}), json!({"a": "q", "n": 2}), json!({})]));
}

#[test]
fn a_model_includes_files_beside_it_and_they_are_inputs() {
    let sandbox = sandbox();
    sandbox.write("m.smv", "MODULE main\n#include \"lib/x.h\"\nINVARSPEC x < N");
    sandbox.write("lib/x.h", "#include \"n.h\"\nVAR x : 0..N-1;\nINVARSPEC x = 0");
    sandbox.write("lib/n.h", "#define N 2");
    let (status, document) = sandbox.json("hscheck check m.smv");
    let results = document["results"].as_array().unwrap();
    let places = Vec::from_iter(results.iter().map(|it| json!([it["verdict"], it["file"], it["line"]])));
    assert_eq!((status, places), (1, vec![json!(["fails", "lib/x.h", 3]), json!(["holds", "m.smv", 3])]));
    let (status, text) = sandbox.text("hscheck check m.smv --junit lib/n.h");
    assert!(status == 2 && text.contains("which is an input"), "{text}");
}
