//! A report for tests to amend.

use crate::base::Source;
use crate::checker::{Answer, Options, Outcome, Report};
use crate::logic::{OpenVocabulary, Spec, SpecReader};

/// The report in which the one property, on line 2 of `specs/door.itl`, has this `answer`.
pub(crate) fn report_of(answer: Answer) -> Report {
    let (mut vocabulary, options) = (OpenVocabulary::default(), Options::default());
    let mut reader = SpecReader::new(&mut vocabulary, Spec::default());
    reader.read_file(&Source::new("specs/door.itl", "\nltl opens: F ajar;")).unwrap();
    let outcome = Outcome::new(&reader.finish().properties[0], answer, &options, options.backend);
    Report { outcomes: vec![outcome], ..Report::default() }
}
