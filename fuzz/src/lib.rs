//! What each fuzz target asks of a reader: no panic, errors that point into the text, and output that reads back.

use hscheck::internals::{Aiger, Classification, Exploration, Listing, MILLISECOND, SmvModel, within};
use hscheck::{Error, Format, Kripke, Limits, LogFormat, LogOptions, Model, OpenVocabulary, Result, Source, Spec, Stop};

/// A short text may ask for much work. It is cut short, so a timeout means a loop that never looks at its budget.
const WORK: u64 = 20 * MILLISECOND;

fn attempt<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    let mut limits = Limits::default();
    limits.max_memory = Some(1 << 30);
    let result = limits.enforce(|| within(WORK, job)?.ok_or(Stop::GaveUp.into()));
    match &result {
        Err(Error::Internal(message)) => panic!("internal error: {message}"),
        // Both slice the text, which panics if a span is out of place.
        Err(Error::Input(diagnostic)) => drop(diagnostic.span.as_ref().map(|span| (span.text(), span.position()))),
        _ => {}
    }
    result
}

/// Runs `read` on a text that the program wrote itself, which may not be refused.
fn read_back<T>(text: &str, read: impl FnOnce(Source) -> Result<T>) -> Option<T> {
    match attempt(|| read(Source::new("written", text))) {
        Err(error @ Error::Input(_)) => panic!("{error}, in:\n{text}"),
        result => result.ok(),
    }
}

/// Reads a model, and then what each writer makes of it.
pub fn model(text: &str, format: Format) {
    let Ok(model) = attempt(|| Model::parse(Source::new("model", text), format)) else { return };
    let Some(kripke) = model.kripke() else { return };
    let shape = |model: &Kripke| {
        let labels: usize = model.states().map(|state| model.label_names(state).count()).sum();
        (model.graph().states(), model.graph().edge_count(), model.initial().len(), labels)
    };
    for format in [Format::Kripke, Format::Json, Format::Hoa, Format::Dot] {
        let Ok(written) = kripke.written(format).map(|written| written.to_string()) else { continue };
        if let Some(again) = read_back(&written, |source| Model::parse(source, format)) {
            assert_eq!(again.kripke().map(|again| shape(again)), Some(shape(kripke)), "{written}");
        }
    }
}

/// Checks a circuit, and reads what the writer makes of it.
pub fn circuit(bytes: &[u8]) {
    _ = attempt(|| {
        let model = Model::parse_aiger("circuit", bytes)?;
        hscheck::check(&model, &model.own_spec(), &hscheck::Options::default(), |_| ())
    });
    let Ok((file, _)) = attempt(|| Aiger::read("circuit", bytes)) else { return };
    for written in [false, true].map(|is_binary| file.write(is_binary)) {
        let (again, _) = Aiger::read("written", &written).expect("what is written is read");
        assert_eq!(again.write(false), file.write(false));
    }
}

/// Reads the text as a property file and as one property, in both dialects, and then each claim as it is printed.
pub fn properties(text: &str) {
    for vocabulary in [OpenVocabulary::default, OpenVocabulary::smv] {
        let read = |file: &str, argument: Option<Source>| {
            let mut vocabulary = vocabulary();
            let mut reader = vocabulary.reader(Spec::default());
            reader.read_file(&Source::new("file", file))?;
            argument.iter().try_for_each(|source| reader.read_argument(source))?;
            Ok(reader.finish().properties)
        };
        for (file, argument) in [(text, None), ("", Some(Source::new("-f", text)))] {
            let Ok(properties) = attempt(|| read(file, argument)) else { continue };
            for claim in properties.iter().take(4).map(|property| &property.claim) {
                let printed = format!("{}: {claim}", claim.keyword());
                let Some(again) = read_back(&printed, |source| read(file, Some(source))) else { continue };
                let again = &again.last().expect("one property was added").claim;
                assert_eq!(again.to_string(), claim.to_string());
                assert_eq!(Classification::of(again, false), Classification::of(claim, false));
            }
        }
    }
}

/// Reads a variable order for a small model.
pub fn order(text: &str) {
    const MODEL: &str = "MODULE cell VAR on : boolean; MODULE main IVAR key : 0..2; \
                         VAR x : 0..7; one : 1..1; a : cell; q : array 0..1 of {idle, busy}; w : unsigned word[3];";
    let model = SmvModel::parse(&Source::new("model", MODEL)).expect("the model is right");
    _ = attempt(|| Exploration::new(model.system(), Some(&Source::new("order", text))));
}

/// Checks `properties` on a log, and shows its rows.
pub fn log(bytes: &[u8], format: LogFormat, reading: &LogOptions, properties: &str) {
    _ = attempt(|| {
        let mut model = Model::read_log("log", std::io::Cursor::new(bytes.to_vec()), format, reading)?;
        let spec = hscheck::read_properties(&mut model, &Source::new("properties", properties))?;
        let mut options = hscheck::Options::default();
        options.all_violations = true;
        hscheck::check(&model, &spec, &options, |_| ())?.error.map_or(Ok(()), Err)
    });
}

/// Reads a model that states its own properties, with any more in XML, and checks it, so that each run and invariant
/// is confirmed.
pub fn checked(text: &str, format: Format, contest: Option<&str>) {
    _ = attempt(|| {
        let mut model = Model::parse(Source::new("model", text), format)?;
        let mut spec = model.own_spec();
        contest.iter().try_for_each(|text| model.read_contest(&Source::new("properties", *text), &mut spec))?;
        hscheck::check(&model, &spec, &hscheck::Options::default(), |_| ())?.error.map_or(Ok(()), Err)
    });
}

/// Reads a model of words and checks it, so that each run is confirmed. Its reachable words must read back.
pub fn words(text: &str, format: Format) {
    let options = hscheck::Options::default();
    let Ok(mut model) = attempt(|| Model::parse(Source::new("model", text), format)) else { return };
    _ = attempt(|| {
        let spec = hscheck::read_properties(&mut model, &Source::new("properties", "max longest: len; hs short: len < 4;"))?;
        hscheck::check(&model, &spec, &options, |_| ())?.error.map_or(Ok(()), Err)
    });
    if let Ok(regex) = attempt(|| hscheck::reachable_words(&model, &options)?.to_regex(&options.limits))
        && regex.len() < 1000
        && !regex.contains(['\n', '\r', '.'])
    {
        read_back(&format!("rewrite prefix\ninit {regex}\n"), |source| Model::parse(source, Format::Rules));
    }
}

/// Reads timelines and looks for a plan. Each complaint is about the file, and none about the system that it lowers to.
pub fn timelines(text: &str) {
    let checked = attempt(|| {
        let model = Model::parse(Source::new("model", text), Format::Timelines)?;
        hscheck::check(&model, &model.own_spec(), &hscheck::Options::default(), |_| ())
    });
    if let Err(error @ Error::Input(_)) = checked {
        assert!(error.to_string().starts_with("model:"), "{error}");
    }
}
