//! AIGER: what a file means, on every backend; files that are written read back; and faulty ones are refused.

use std::collections::BTreeMap;

use crate::model::aiger::{Aiger, Section};
use crate::solver::circuit::Circuit;
use crate::solver::circuit::tests::{random_circuit, shortest_lasso, shortest_run};
use crate::{Answer, Backend, Error, Model, Options, Outcome, Source, Spec};

fn outcomes(model: &Model, spec: &Spec, backend: Backend) -> Vec<Outcome> {
    let report = crate::check(model, spec, &Options { backend, ..Options::default() }, |_| ()).unwrap();
    assert!(report.error.is_none(), "{:?}", report.error);
    report.outcomes
}

/// Each of a file's own properties and then of `properties`, with the states of its counterexample if it fails.
fn verdicts(file: &str, properties: &str) -> Vec<String> {
    let mut model = Model::parse_aiger("m.aag", file.as_bytes()).unwrap();
    let spec = model.own_spec();
    let mut reader = model.reader(spec);
    reader.read_file(&Source::new("p", properties)).unwrap();
    let spec = reader.finish();
    let verdict = |outcome: Outcome| match (outcome.answer, outcome.evidence) {
        (Answer::Fails, Some(evidence)) => format!("{} {}", outcome.property.name, evidence.run.states.len()),
        (answer, _) => format!("{} {answer:?}", outcome.property.name),
    };
    outcomes(&model, &spec, Backend::Auto).into_iter().map(verdict).collect()
}

fn complaint(file: &[u8]) -> String {
    match Model::parse_aiger("m", file) {
        Err(error @ Error::Input(_)) => error.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn random_files_mean_on_every_backend_what_brute_force_says() {
    let mut failures = [0; 2];
    for seed in 0..120 {
        let (circuit, [first, second, third]) = random_circuit(seed);
        // Fairness that no run meets is an error.
        let fairness = Vec::from_iter(shortest_lasso(&circuit, &[!third]).map(|_| !third));
        let justice = Vec::from_iter(shortest_lasso(&circuit, &fairness).map(|_| vec![first, !second]));
        let lassos = Vec::from_iter(justice.iter().map(|it| shortest_lasso(&circuit, &[&it[..], &fairness].concat())));
        let runs = [first, second].map(|bad| shortest_run(&circuit, bad));
        let file = Aiger { circuit, bad: vec![first, second], justice, fairness, ..Aiger::default() };
        let model = Model::parse_aiger("m", &file.write(seed % 2 == 0)).unwrap();
        for backend in [Backend::Explicit, Backend::Symbolic, Backend::Sat] {
            let outcomes = outcomes(&model, &model.own_spec(), backend);
            for (outcome, expected) in outcomes.iter().zip(runs.iter().chain(&lassos)) {
                let expected = if expected.is_some() { Answer::Fails } else { Answer::Holds };
                assert_eq!(outcome.answer, expected, "seed {seed}, {backend:?}, {}", outcome.property.name);
            }
            let lengths = outcomes[..2].iter().map(|it| it.evidence.as_ref().map(|it| it.run.states.len()));
            assert_eq!(Vec::from_iter(lengths), runs, "seed {seed}, {backend:?}");
        }
        failures[0] += runs.iter().flatten().count();
        failures[1] += lassos.iter().flatten().count();
    }
    assert!((60..200).contains(&failures[0]) && failures[1] > 10, "{failures:?}");
}

#[test]
fn what_is_written_reads_back_in_both_forms() {
    for seed in 0..200 {
        let (circuit, [a, b, c]) = random_circuit(seed);
        let symbols = BTreeMap::from([((Section::Latches, 0), "é x[0]".into()), ((Section::Justice, 1), "c".into())]);
        let justice = vec![vec![], vec![a, c]];
        let file = Aiger { circuit, outputs: vec![a], bad: vec![!b], justice, fairness: vec![c], symbols };
        let [text, binary] = [false, true].map(|is_binary| file.write(is_binary));
        for written in [&text, &binary] {
            let (again, _) = Aiger::read("m", written).unwrap();
            assert_eq!([&again.write(false), &again.write(true)], [&text, &binary], "seed {seed}");
        }
    }
}

#[test]
fn a_binary_gate_is_two_differences_of_seven_bits_to_a_byte() {
    let file = b"aig 71 70 0 1 1\n142\n\x02\x89\x01i69 last\ncany\x00\xff";
    let text = String::from_utf8(Aiger::read("m", file).unwrap().0.write(false)).unwrap();
    assert!(text.ends_with("\n140\n142\n142 140 3\ni69 last\n"), "{text}");
    assert_eq!(Aiger::read("m", text.as_bytes()).unwrap().0.write(true), file[..file.len() - 6]);
}

#[test]
fn outputs_are_bad_only_where_nothing_else_is() {
    // A latch that follows the input, and one that stays at 0.
    let latches = "2\n4 2\n6 6\n";
    assert_eq!(verdicts(&format!("aag 3 1 2 2 0\n{latches}4\n6\no1 stuck\n"), ""), ["o0 2", "stuck Holds"]);
    assert_eq!(verdicts(&format!("aag 3 1 2 1 0 1\r\n{latches}4\n6\n"), "invariant off: !o0;"), ["b0 Holds", "off 2"]);
    assert_eq!(verdicts("aag 2 0 2 0 0 3\n2 2 1\n4 4 4\n3\n4\n5\n", ""), ["b0 Holds", "b1 1", "b2 1"]);
}

#[test]
fn the_failing_frame_has_its_inputs_and_meets_the_constraints() {
    // Bad is the latch and the input, and the gates are out of order.
    let model = Model::parse_aiger("m", b"aag 9 1 1 1 2\n2\n4 1\n18\n18 6 6\n6 2 4\n").unwrap();
    let run = outcomes(&model, &model.own_spec(), Backend::Auto).remove(0).evidence.unwrap().run;
    assert_eq!((run.states.len(), run.inputs.len(), &*run.inputs[1].0), (2, 2, &[1][..]));
    let at_depth = |depth| {
        let options = Options { depth: Some(depth), ..Options::default() };
        let outcome = crate::check(&model, &model.own_spec(), &options, |_| ()).unwrap().outcomes.remove(0);
        (outcome.answer == Answer::Fails, outcome.known.none_up_to)
    };
    assert_eq!([1, 2].map(at_depth), [(false, Some(1)), (true, None)]);
    // With `next`, the state that follows is shown too.
    assert_eq!(verdicts("aag 1 0 1 0 0\n2 3\n", "invariant a: next(l0);"), ["a 3"]);
    // The latch becomes 1 in the second frame. A constraint that fails there excuses that, and one that fails later not.
    assert_eq!(verdicts("aag 2 0 2 0 0 1 1\n2 1\n4 2\n2\n3\n", ""), ["b0 Holds"]);
    assert_eq!(verdicts("aag 2 0 2 0 0 1 1\n2 1\n4 2\n2\n5\n", ""), ["b0 2"]);
}

#[test]
fn formulas_use_the_names_that_yosys_writes() {
    let file = "aag 4 1 3 1 0 1\n2\n4 2\n6 4\n8 9\n4\n0\ni0 req\nl0 gnt[0] u.out\nl1 gnt[1]\nl2 !odd\no0 gnt[0]\n";
    let properties = "ltl a: G (req -> X gnt[0]); invariant b: u.out <-> l0; invariant c: odd; hs d: none(gnt[1]);";
    assert_eq!(verdicts(file, properties), ["b0 Holds", "a Holds", "b Holds", "c 2", "d 3"]);
    let properties = r#"invariant a: next(gnt[1]) = "gnt[0]"; invariant b: (gnt[0] xor gnt[1]) = 0;
        for i in 0..1 { invariant c: !(odd ? gnt[i] : FALSE); } hs d: count(rose(gnt[1])) <= 1;"#;
    assert_eq!(verdicts(file, properties), ["b0 Holds", "a Holds", "b 2", "c[0] 3", "c[1] 3", "d 5"]);

    let mut model = Model::parse_aiger("m", b"aag 3 0 3 0 0\n2 2\n4 4\n6 6\nl0 x\nl1 x\nl2 l0\n").unwrap();
    assert_eq!(model.0.state_names().1, ["l0_", "l1", "l0"]);
    assert!(crate::read_properties(&mut model, &Source::new("p", "invariant a: l0_ | l1 | l0;")).is_ok());
    let mut complaint = |text| crate::read_properties(&mut model, &Source::new("p", text)).unwrap_err().to_string();
    assert_eq!(complaint("invariant a: x;"), "p:1:14: the circuit has several signals called `x`");
    assert_eq!(complaint("invariant a: l0 < l1;"), "p:1:14: a circuit has only Boolean signals");
}

#[test]
fn faulty_files_are_refused_with_the_place() {
    let cases: &[(&[u8], &str)] = &[
        (b"", "m:1:1: expected `aag` or `aig`, found the end of the file"),
        (b"aag 1 1 0 0\n", "m:1:12: expected the number of gates, found the end of the line"),
        (b"aag 0 0 0 0 0 0 0 0 0 0\n", "m:1:22: expected the end of the line, found a blank"),
        (b"aag 4294967296 0 0 0 0\n", "m:1:5: this number does not fit in 32 bits"),
        (b"aig 4000000000 4000000000 0 0 0\n", "m:1:16: a circuit may have at most 1048576 inputs"),
        (b"aig 4000000000 0 0 0 4000000000\n", "expected a gate, found the end of the file, at byte 32 of `m`"),
        (b"aag 0 0 0 0 0 0 0 1\n4000000000\n", "m:3:1: expected a literal, found the end of the file"),
        (b"aig 2 1 0 0 0\n", "m:1:5: this does not fit the 1 inputs"),
        (b"aag 1 1 0 0 0\n3\n", "m:2:1: a negated literal cannot be defined"),
        (b"aag 2 1 1 0 0\n2\n2 2\n", "m:3:1: this literal is already defined"),
        (b"aag 2 1 1 0 0\n2\n4 2 2\n", "m:3:5: this latch starts at 0, at 1, or with its own literal 4"),
        (b"aag 1 1 0 1 0\n2\n4\n", "m:3:1: by the header, no literal is above 3"),
        (b"aag 2 1 0 1 0\n2\n4\n", "m:3:1: no input, latch or gate defines this literal"),
        (b"aag 2 0 0 0 2\n2 4 1\n4 1 3\n", "m:3:5: a gate depends on itself"),
        (b"aag 1 1 0 1 0\n2\n2", "m:3:2: expected the end of the line, found the end of the file"),
        (b"aig 1 0 0 0 1\n\x00\x00", "a gate depends on itself, at byte 14 of `m`"),
        (b"aig 1 0 0 0 1\n\x01\x02", "a gate has an operand below 0, at byte 15 of `m`"),
        (b"aig 1 0 0 0 1\n\xff\xff\xff\xff\x7f", "this number does not fit in 32 bits, at byte 14 of `m`"),
        (b"aag 1 1 0 0 0\n2\ni1 x\n", "m:3:2: the circuit has no `i1` to name"),
        (b"aag 1 1 0 0 0\n2\ni0 x\ni0 y\n", "m:4:2: `i0` already has a name"),
        (b"aag 1 1 0 0 0\n2\ni0 \xff\n", "m:3:4: this name is not UTF-8 text"),
        (b"aag 1 1 0 0 0\n2\n4 2 2\n", "m:3:1: expected a symbol, a comment or the end of the file, found `4`"),
    ];
    for (file, expected) in cases {
        assert!(complaint(file).starts_with(expected), "{}", complaint(file));
    }
}

#[test]
fn damaged_files_never_panic() {
    let (random, mut refused) = (&mut fastrand::Rng::with_seed(0), 0);
    for seed in 0..3000 {
        let (circuit, [a, b, _]) = random_circuit(seed);
        let symbols = BTreeMap::from([((Section::Latches, 0), "x".into())]);
        let mut file =
            Aiger { circuit, bad: vec![a], justice: vec![vec![b]], symbols, ..Aiger::default() }.write(random.bool());
        let at = random.usize(..file.len());
        match random.u8(..4) {
            0 => file.truncate(at),
            1 => file[at] = random.u8(..),
            _ => file.insert(at, random.choice(*b"0129 \r\nc").unwrap()),
        }
        refused += usize::from(Model::parse_aiger("m", &file).is_err_and(|error| !error.to_string().is_empty()));
    }
    assert!((2000..3000).contains(&refused), "{refused}");
}

#[test]
fn deep_circuits_are_checked_up_to_a_limit() {
    let chain = |depth: usize| {
        let mut circuit = Circuit::default();
        let latches = [(); 2].map(|()| circuit.latch(Some(true)));
        let last = (0..depth).fold(latches[1], |last, level| !circuit.aig.and(last, latches[level % 2]));
        Aiger { circuit, bad: vec![last], ..Aiger::default() }.write(true)
    };
    let model = Model::parse_aiger("m", &chain(100_000)).unwrap();
    assert_eq!(outcomes(&model, &model.own_spec(), Backend::Auto)[0].answer, Answer::Fails);
    assert_eq!(complaint(&chain(100_001)), "m:1:1: this circuit is more than 100000 gates deep");
}
