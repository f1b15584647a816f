//! The library, as a program outside the crate sees it.

use hscheck::{Answer, Format, Model, OpenVocabulary, Options, Source};

#[test]
fn the_free_functions_borrow_a_model() -> hscheck::Result<()> {
    let text = "init idle\n idle {} -> idle work\n work {busy} -> work idle";
    let mut model = Model::parse(Source::new("server.kripke", text), Format::Kripke)?;
    let properties = Source::new("server.itl", "hs brief: everywhere(busy -> len <= 2);");
    let spec = hscheck::read_properties(&mut model, &properties)?;

    let report = hscheck::check(&model, &spec, &Options::default(), |_| {})?;
    let outcome = &report.outcomes[0];
    assert_eq!(outcome.answer, Answer::Fails);
    let run = &outcome.evidence.as_ref().unwrap().run;
    let names: Vec<_> = run.states.iter().map(|state| model.describe(state).to_string()).collect();
    assert_eq!(names, ["idle", "work", "work", "work"]);

    let on_a_prefix = hscheck::eval(&model, &spec, &run.states[..3], &Options::default())?;
    assert_eq!(on_a_prefix.outcomes[0].answer, Answer::Holds);
    assert_eq!(hscheck::info(&model, &Options::default())?.transitions, hscheck::BigUint::from(4_u8));
    Ok(())
}

#[test]
fn formulas_that_were_read_apart_are_not_compared() {
    let read = |text| OpenVocabulary::default().formula(&Source::new("formula", text)).unwrap();
    let error = hscheck::distinguish(&read("p"), &read("q"), &Options::default()).unwrap_err();
    assert_eq!(error.to_string(), "formula:1:1: `q` was read against other names");
}
