//! How a command ends: with an exit status, or with an error.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::base::Error;
use crate::checker::Report;
use crate::model::Model;
use crate::report::view::Grade;

/// The exit status. Of two, the greater prevails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Ok,
    Unknown,
    NotOk,
    BadInput,
    Internal,
}

impl Status {
    /// The status that the worst part of `report` calls for.
    pub fn of(report: &Report) -> Self {
        let results = report.outcomes.iter().map(|outcome| match Grade::of(outcome) {
            Grade::Ok => Self::Ok,
            Grade::Unknown => Self::Unknown,
            Grade::NotOk => Self::NotOk,
        });
        let unverified = report.unverified.as_ref().map(|_| Self::Unknown);
        results.chain(unverified).chain(report.error.as_ref().map(Self::of_error)).max().unwrap_or(Self::Ok)
    }

    pub fn of_error(error: &Error) -> Self {
        match error {
            Error::Input(_) => Self::BadInput,
            Error::Stopped(_) => Self::Unknown,
            Error::Internal(_) => Self::Internal,
        }
    }

    pub fn code(self) -> u8 {
        match self {
            Self::Ok => 0,
            Self::NotOk => 1,
            Self::BadInput => 2,
            Self::Unknown => 3,
            Self::Internal => 4,
        }
    }
}

/// An error, with the model that its run belongs to.
pub(super) struct Failure {
    pub error: Error,
    pub model: Option<Box<Model>>,
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { error: error.into(), model: None }
    }
}

/// Runs `job`, and makes an internal error of a panic.
pub(super) fn catching_panics<T, E: From<Error>>(job: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| Err(Error::internal("the program panicked").into()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checker::Answer;
    use crate::report::sample::report_of;

    #[test]
    fn the_worst_part_of_a_report_gives_the_status() {
        let (bad_input, internal) = (Some(Error::input("a dead end")), Some(Error::internal("a wrong run")));
        for (answer, unverified, error, code) in [
            (Answer::Holds, false, None, 0),
            (Answer::Holds, true, None, 3),
            (Answer::Fails, true, None, 1),
            (Answer::Fails, true, bad_input, 2),
            (Answer::Fails, false, internal, 4),
        ] {
            let report = Report { unverified: unverified.then(|| "no time".into()), error, ..report_of(answer) };
            assert_eq!(Status::of(&report).code(), code);
        }
    }

    #[test]
    fn a_panic_is_an_internal_error() {
        let result: Result<(), Error> = catching_panics(|| panic!("on purpose"));
        assert_eq!(Status::of_error(&result.unwrap_err()).code(), 4);
    }
}
