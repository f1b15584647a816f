//! C programs, through the program.

use serde_json::json;

use crate::program::Sandbox;

const LEAK: &str = "#include <stdlib.h>\r\n#include \"cell.h\"\r\nint main(void) {\r\n  struct cell *p = NEW;\r\n  if (p->key<0 && \"<b>\") p = NULL;\r\n  free(p);\r\n}\r\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("leak.c", format!("\u{feff}{LEAK}"));
    sandbox.write(
        "cell.h",
        b"/* caf\xe9 */ struct cell { int key; struct cell *next; };\n#define NEW malloc(sizeof(struct cell))",
    );
    sandbox
}

#[test]
fn a_counterexample_has_its_violation_its_lines_and_its_heaps() {
    let (status, document) = sandbox().json("hscheck check leak.c");
    let [safety, assertions] = &document["results"].as_array().unwrap()[..] else { panic!("{document}") };
    assert_eq!((status, &safety["violation"], &assertions["verdict"]), (1, &json!("valid-memtrack"), &json!("holds")));
    let states = &safety["counterexample"]["states"];
    assert_eq!(states[0], json!({"line": 4, "statement": "struct cell *p = NEW;", "heap": "", "event": ""}));
    assert_eq!(states[1]["heap"], "p → [ ] → ?");
    assert_eq!(states[3], json!({"line": 6, "statement": "free(p);", "heap": "p → NULL", "event": "a cell is lost"}));
    assert!(document["notes"][0].as_str().unwrap().contains("unbounded"));
}

#[test]
fn the_report_draws_the_heap_and_keeps_the_code_as_text() {
    let sandbox = sandbox();
    assert_eq!(sandbox.text("hscheck check leak.c --report r.html").0, 1);
    let page = sandbox.read("r.html");
    assert!(page.contains("class=\"cell\"") && page.contains("&lt;b&gt;"), "{page}");
}
