//! The programs that `convert --to mona` writes, run by MONA.

use crate::program::Sandbox;

const FORMULAS: [&str; 10] = [
    "[E](<E>^10 true -> <E><~A>p3)",
    "everywhere(len = 6 -> count(p1 | p2) >= 3)",
    "everywhere(len <= 4 -> count(p1) != 3)",
    "[D](p1 -> <L>p2 & <~L>none(p1))",
    "last(p1) -> [~B](first(!p1) & <A>(p2 | p3))",
    "len > 2 -> <O>(some(p2) <-> !all(p3))",
    "/. (p1{2} | p2{1,2} | p3+)* ()/",
    "!/.* (p1 p1 [p2 & !p3] p2){2,} p3?/",
    "[B]^2 [A](len < 3 | !p2)",
    "[A]<~A>(count(p2) < 1 & len > 2)",
];

#[test]
#[ignore = "needs MONA"]
fn mona_agrees_on_verdicts_and_on_shortest_lengths() {
    let sandbox = Sandbox::new();
    for (formula, strict) in FORMULAS.iter().flat_map(|formula| [(formula, ""), (formula, "--strict")]) {
        let job = format!("kripke/scheduler.kripke -f '{formula}' {strict}");
        let expected =
            sandbox.json(&format!("hscheck check {job}")).1["results"][0]["counterexample"]["length"].as_u64();
        for encoding in ["labels", "paths"] {
            let (_, said) =
                sandbox.text(&format!("hscheck convert {job} --encoding {encoding} -o p.mona && mona -q p.mona"));
            let last = said.split_once("satisfying").and_then(|(_, example)| example.split("\nlast = ").nth(1));
            let length = last.map(|last| last.lines().next().unwrap().parse::<u64>().unwrap() + 1);
            assert!(
                length == expected && said.contains("unsatisfiable") == length.is_none(),
                "{job}, {encoding}: {said}"
            );
        }
    }
}

#[test]
fn what_mona_cannot_express_is_refused() {
    for property in ["<~E>p1", "<~D>p1", "ltl: G p1"] {
        assert_eq!(
            Sandbox::new().text(&format!("hscheck convert kripke/scheduler.kripke --to mona -f '{property}'")).0,
            2
        );
    }
}
