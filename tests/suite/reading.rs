//! What the program says while it reads models and properties.

use crate::program::Sandbox;

const MODEL: &str = "MODULE main VAR n : 0..3; p : boolean; q : boolean;\n";

#[test]
fn a_simulation_names_them_too() {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", format!("{MODEL}INIT p\nINIT q\nINVAR !p"));
    let (status, text) = sandbox.text("hscheck simulate m.smv");
    assert!(status == 2 && text.contains("`INIT p` (line 2), `INVAR !p` (line 4)"), "{text}");
}

#[test]
fn a_warning_is_left_out_with_its_property() {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", "MODULE main VAR n : 0..3; FAIRNESS n < 5\nSPEC n < 6 SPEC n < 2\n-- @ HSSPEC false\n");
    let kinds = |options: &str| {
        let (_, document) = sandbox.json(&format!("hscheck check m.smv {options}"));
        Vec::from_iter(
            document["warnings"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap().to_owned()),
        )
    };
    assert_eq!(kinds(""), ["unread-spec", "constant-comparison", "constant-comparison"]);
    assert_eq!(kinds("--only spec2"), ["unread-spec", "constant-comparison"]);
    assert_eq!(kinds("-f 'ctl: n < 2'"), ["constant-comparison"]);
}
