//! Every shipped property file against its model, and the cases in `tests/data/cases.json` through every engine.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Answer, Backend, Engine, Format, Model, Options, Semantics, Source};

use crate::tests::case::Case;

fn files(folder: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn source(path: &Path) -> Source {
    Source::new(path.display().to_string(), fs::read_to_string(path).unwrap())
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

#[test]
fn shipped_examples_give_what_they_expect_without_warnings() {
    check_gallery(".");
}

#[test]
fn examples_that_were_saved_in_format_1_still_check() {
    check_gallery("tests/data/format-1");
}

/// Checks each file in `specs` against its model in `kripke`.
fn check_gallery(root: &str) {
    let (models, mut used) = (files(&format!("{root}/kripke")), Vec::new());
    for properties in files(&format!("{root}/specs")) {
        let fitting = models.iter().filter(|model| stem(&properties).starts_with(stem(model)));
        let path = fitting.max_by_key(|model| stem(model).len()).unwrap();
        let mut model = match crate::LogFormat::of_path(path) {
            Some(format) => Model::read_log("log", fs::File::open(path).unwrap(), format, &Default::default()).unwrap(),
            None => Model::parse(source(path), Format::of_path(path).unwrap()).unwrap(),
        };
        let spec = crate::read_properties(&mut model, &source(&properties)).unwrap();
        let report = crate::check(&model, &spec, &Options::default(), |_| {}).unwrap();
        for outcome in &report.outcomes {
            assert!(outcome.is_ok(), "{properties:?}: {} is {:?}", outcome.property.name, outcome.answer);
        }
        assert!(report.warnings.is_empty(), "{properties:?}: {:?}", report.warnings);
        used.push(path);
    }
    assert!(models.iter().all(|model| used.contains(&model)), "a model has no properties");
}

/// One model, with properties and their answers under each semantics that has them.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    about: String,
    model: String,
    #[serde(default)]
    strict: bool,
    properties: String,
    state: Vec<String>,
    tree: Option<Vec<String>>,
    trace: Option<Vec<String>>,
}

#[test]
fn known_cases_have_their_answers_on_every_engine_and_backend() {
    let cases: Vec<Known> = serde_json::from_str(include_str!("../../tests/data/cases.json")).unwrap();
    for known in cases {
        let case = Case::new(&known.model.replace("; ", "\n"), &known.properties);
        let rows =
            [(Semantics::State, Some(known.state)), (Semantics::Tree, known.tree), (Semantics::Trace, known.trace)];
        for (semantics, expected) in rows.into_iter().filter_map(|(semantics, row)| Some((semantics, row?))) {
            let mut ways = vec![
                (Engine::Auto, Backend::Explicit),
                (Engine::Automata, Backend::Explicit),
                (Engine::Auto, Backend::Symbolic),
            ];
            if semantics == Semantics::State
                && !["/", "max ", "min ", "len ", "^"].iter().any(|part| known.properties.contains(part))
            {
                ways.push((Engine::Descriptor, Backend::Auto));
            }
            for (engine, backend) in ways {
                let options = Options { semantics, engine, backend, strict: known.strict, ..Options::default() };
                let shown = case.check(&options).into_iter().map(|outcome| match (outcome.answer, outcome.evidence) {
                    (Answer::Fails, Some(evidence)) if evidence.run.loop_start.is_none() => {
                        format!("fails in {}", evidence.run.states.len())
                    }
                    (Answer::Value(value), _) => value.to_string(),
                    (answer, _) => format!("{answer:?}").to_lowercase(),
                });
                assert_eq!(Vec::from_iter(shown), expected, "{}: {options:?}", known.about);
            }
        }
    }
}

#[test]
fn a_chain_of_a_million_states_is_ordinary() {
    const STATES: usize = 1_000_000;
    let steps: String = (1..STATES).map(|state| format!("s{} {{}} -> s{state}\n", state - 1)).collect();
    let model = format!("init s0\n{steps}s{0} {{end}} -> s{0}\n", STATES - 1);
    let case = Case::new(
        &model,
        "hs a: <A>last(end); max b: len when none(end); ctl c: AF end; ltl d: F end; hs e: none(end);",
    );
    let outcomes = case.check(&Options::default());
    let answers: Vec<_> = outcomes.iter().map(|outcome| outcome.answer.clone()).collect();
    assert_eq!(answers, [Answer::Holds, Answer::count(STATES - 1), Answer::Holds, Answer::Holds, Answer::Fails]);
    assert_eq!(outcomes[4].evidence.as_ref().unwrap().run.states.len(), STATES);
}

#[test]
fn a_regex_may_have_hundreds_of_letters() {
    const LETTERS: usize = 300;
    let model: String = (0..LETTERS).map(|i| format!("s{i} {{p{i}}} -> s{}\n", (i + 1) % LETTERS)).collect();
    let letters: Vec<_> = (0..LETTERS).map(|i| format!("p{i}")).collect();
    let properties = format!(
        "hs a: !/{}/; hs b: /({})+/; hs c: /({})+/;",
        letters.join(" "),
        letters.join(" | "),
        letters[..257].join(" | ")
    );
    let outcomes = Case::new(&format!("init s0\n{model}"), &properties).check(&Options::default());
    let lengths: Vec<_> =
        outcomes.into_iter().map(|outcome| outcome.evidence.map(|found| found.run.states.len())).collect();
    assert_eq!(lengths, [Some(LETTERS), None, Some(258)]);
}

#[test]
fn bounds_on_a_large_model_do_not_depend_on_where_its_cycles_are() {
    const STATES: usize = 60_000;
    let steps: String = (1..STATES).map(|state| format!("s{} {{}} -> s{state}\n", state - 1)).collect();
    let model = format!("init near\nnear {{near}} -> near s0\n{steps}s{0} {{far}} -> s{0}\n", STATES - 1);
    let case = Case::new(
        &model,
        "max a: count(near) when true; max b: count(far) when true; max c: len when none(near | far);",
    );
    let answers = Vec::from_iter(case.check(&Options::default()).into_iter().map(|outcome| outcome.answer));
    assert_eq!(answers, [Answer::Unbounded, Answer::Unbounded, Answer::count(STATES - 1)]);
}

#[test]
fn a_window_of_known_length_keeps_its_monitor_small() {
    let model = "init a\na {start} -> b c\nb {p} -> b c\nc {} -> b c\n";
    let ends = (2..14).map(|length| format!("<E>(len = {length} & first(p))")).collect::<Vec<_>>().join(" & ");
    let case = Case::new(model, &format!("hs f: !((len = 40 -> {ends}) & len > 41);"));
    let outcome = case.check(&Options { engine: Engine::Automata, ..Options::default() }).remove(0);
    assert_eq!(outcome.evidence.unwrap().run.states.len(), 42);
    assert!(outcome.monitor_states < 2000, "{}", outcome.monitor_states);
}
