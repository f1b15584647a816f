//! The limits of the process: they end a job as `unknown`, and never the program.

use crate::program::Sandbox;

const SMALL: &str = "MODULE main VAR x : 0..5000; ASSIGN init(x) := 0; next(x) := (x + 1) mod 5000; INVARSPEC x < 5000";
const FREE: &str = "init a b\na {p} -> a b\nb {} -> a b\n";
/// Its monitor remembers the last 40 states.
const HOG: &str = "hs hog: <E>/p .{40}/ <-> (/.+ p .{40}/ | <B>/.{40} !p .* p p/ & /.{40} !p .* p p/ & <E>/p .{40}/);";

#[test]
#[cfg(target_os = "linux")]
fn a_limit_on_the_address_space_is_seen() {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", SMALL);
    for line in ["ulimit -v 400000; hscheck check m.smv", "ulimit -d 400000; hscheck check m.smv --backend symbolic"] {
        assert_eq!(sandbox.text(line).0, 0, "{line}");
    }
    sandbox.write("free.kripke", FREE);
    sandbox.write("hog.itl", HOG);
    let (status, text) = sandbox.text("ulimit -v 400000; hscheck check free.kripke hog.itl --engine automata");
    assert!(status == 3 && text.contains("the memory limit was reached"), "{text}");
}

#[test]
fn the_largest_job_gives_way_and_leaves_its_memory_to_the_others() {
    let sandbox = Sandbox::new();
    sandbox.write("free.kripke", FREE);
    sandbox.write("p.itl", format!("{HOG} hs modest: count(p) < 50000;"));
    for jobs in [1, 2] {
        let (_, document) =
            sandbox.json(&format!("hscheck check free.kripke p.itl --engine automata --max-memory 80M -j {jobs}"));
        assert_eq!([0, 1].map(|index| &document["results"][index]["verdict"]), ["unknown", "fails"]);
    }
}

#[test]
fn a_run_too_large_to_show_keeps_its_verdict() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "m.smv",
        SMALL.replace("ASSIGN", "a : array 0..4999 of boolean; ASSIGN").replace("x < 5000", "x < 4999"),
    );
    let (status, text) = sandbox.text("hscheck check m.smv --max-memory 100M");
    assert!(status == 1 && text.contains("is not shown: the memory limit was reached"), "{text}");
}
