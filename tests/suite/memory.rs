//! The program counts its own memory, so only there does a limit stop a job at many different points.

use crate::program::Sandbox;

const MODEL: &str = "MODULE main VAR a : 0..250; b : 0..240; turn : boolean;
    ASSIGN init(a) := 0; init(b) := 0;
    next(a) := turn ? (a + b + 1) mod 251 : a; next(b) := turn ? b : (b + 1) mod 241;";

const PROPERTIES: &str = "
    invariant near expect fails: b < 3;
    invariant far expect fails: !(a = 77 & b = 240);
    hs slow: everywhere(first(b = 0) & last(b = 9) -> len >= 10);
    ctl home: AG EF (a = 0 & b = 0);
    ltl stays expect fails: G F b = 1;
    min climb expect = 10: len when first(b = 0) & last(b = 9);";

#[test]
fn a_memory_limit_gives_the_right_answer_or_none() {
    let sandbox = Sandbox::new();
    sandbox.write("m.smv", MODEL);
    sandbox.write("m.itl", PROPERTIES);
    for backend in ["auto", "explicit", "symbolic"] {
        let mut statuses = Vec::new();
        for kilobytes in std::iter::successors(Some(300), |it| Some(it * 2)).take(12) {
            let line = format!("hscheck check m.smv m.itl --backend {backend} --max-memory {kilobytes}K");
            let (status, document) = sandbox.json(&line);
            // A wrong answer would be status 1.
            assert!(matches!(status, 0 | 3), "{line}: {document}");
            statuses.push(status);
            if status == 0 {
                break;
            }
        }
        assert!(matches!(statuses[..], [3, 3, .., 0]), "{backend}: {statuses:?}");
    }
}
