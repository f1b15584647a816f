//! Each SMV model in `kripke/` gives what its property file in `specs/` expects, with no warning.

use std::path::Path;

use crate::base::Source;
use crate::checker::{self, Options};
use crate::logic::Spec;

#[test]
fn every_model_gives_what_is_expected() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = root.join("kripke").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "smv")).collect();
    assert!(paths.len() >= 14);
    for path in paths {
        let mut model = super::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let properties = root.join("specs").join(path.file_name().unwrap()).with_extension("itl");
        let mut reader = model.reader(Spec::default());
        reader.read_file(&Source::new("spec", std::fs::read_to_string(properties).unwrap())).unwrap();
        let spec = reader.finish();
        let report = checker::check(&model, &spec, &Options::default(), |_| {}).unwrap();
        let is_expected = |outcome: &checker::Outcome| outcome.property.expect.is_some() && outcome.is_ok();
        assert!(report.outcomes.iter().all(is_expected) && report.warnings.is_empty(), "{path:?}: {report:?}");
    }
}
