//! The circuits that `convert` writes, read back and decided by ABC.

use crate::program::Sandbox;

/// It starts anywhere below 3, and has a dead end at 6.
const MODEL: &str =
    "MODULE main\nVAR n : 0..6; on : boolean;\nINIT n < 3\nTRANS n < 6 & (next(n) = n + 1 | next(n) = 0)\n";

/// Each with whether it holds.
const PROPERTIES: [(&str, bool); 7] = [
    ("invariant: n < 6", false),
    ("invariant: n = 6 -> !on", false),
    ("invariant: next(n) <= n + 1", true),
    ("first(n = 0)", false),
    ("everywhere(all(n > 0) -> len <= 6)", true),
    ("everywhere(all(n > 0) -> count(on) <= 5)", false),
    ("!/.* [n = 2] [n = 4]/", true),
];

/// Writes each property with the model to `c.aig`, and asks `holds` about that.
fn assert_verdicts(holds: impl Fn(&Sandbox) -> bool) {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", MODEL);
    for (property, expected) in PROPERTIES {
        assert_eq!(sandbox.text(&format!("hscheck convert m.smv -f '{property}' -o c.aig")), (0, String::new()));
        assert_eq!(holds(&sandbox), expected, "{property}");
    }
}

#[test]
fn a_written_circuit_reads_back_with_the_same_verdict() {
    assert_verdicts(|sandbox| sandbox.json("hscheck check c.aig").1["results"][0]["verdict"] == "holds");
}

#[test]
#[ignore = "needs ABC"]
fn abc_gives_the_same_verdict() {
    assert_verdicts(|sandbox| sandbox.text("berkeley-abc -c 'read c.aig; pdr'").1.contains("Property proved"));
}

#[test]
fn what_no_circuit_can_say_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", MODEL);
    for property in ["ctl wanted: AG EF on", "max wanted: len when on", "hs wanted: <A>on"] {
        sandbox.write("p.itl", format!("invariant fine: n < 7;\n{property};\n"));
        let (status, said) = sandbox.text("hscheck convert m.smv p.itl -o c.aag");
        assert!(status == 2 && said.contains("`wanted` cannot be written as AIGER"), "{said}");
        assert!(!sandbox.path("c.aag").exists());
    }
}
