//! A model checker for Halpern and Shoham's interval temporal logic (HS), and for LTL, CTL and CTL*.
//!
//! Read a [`Model`], read properties against it, [`check`] them, and look at each [`Outcome`]:
//!
//! ```
//! use hscheck::{Answer, Format, Model, Options, Source};
//!
//! let text = "init idle\n idle {} -> idle work\n work {busy} -> work idle";
//! let mut model = Model::parse(Source::new("server.kripke", text), Format::Kripke)?;
//! let properties = Source::new("server.itl", "hs brief: everywhere(busy -> len <= 2);");
//! let spec = hscheck::read_properties(&mut model, &properties)?;
//!
//! let report = hscheck::check(&model, &spec, &Options::default(), |_| {})?;
//! let outcome = &report.outcomes[0];
//! assert_eq!(outcome.answer, Answer::Fails);
//! let run = &outcome.evidence.as_ref().unwrap().run;
//! let names: Vec<_> = run.states.iter().map(|state| model.describe(state).to_string()).collect();
//! assert_eq!(names, ["idle", "work", "work", "work"]);
//! # Ok::<(), hscheck::Error>(())
//! ```
//!
//! [`Kripke::builder`] makes a model in code. The library does no I/O: a file is `Source::new(name, text)`.
//! The items on this page, and the types that they mention, are the interface that releases keep.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod base;
#[doc(hidden)]
pub mod checker;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod evidence;
#[doc(hidden)]
pub mod logic;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod monitor;
mod procedure;
mod reduce;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod search;
#[doc(hidden)]
pub mod solver;
#[doc(hidden)]
pub mod syntax;
#[cfg(test)]
mod tests;

#[doc(inline)]
pub use {
    base::budget::memory::CountingAllocator,
    base::{Diagnostic, Error, Limits, Position, Result, Run, Source, Span, State, Stop, Warning, WarningKind},
    checker::{
        Answer, Backend, Deadlock, Engine, Info, Known, Options, Outcome, Report, Semantics, Unchecked, check, eval,
        info, satisfy,
    },
    evidence::{Evidence, Explanation, Row},
    logic::{Atom, Claim, Expect, Formula, Property, Spec, SpecReader},
    model::{Builder, Description, Format, Kripke, Model, Value},
};

/// The properties that `model` states itself, then those of the `.itl` text `source`.
/// [`SpecReader`] reads several files, and single formulas.
pub fn read_properties(model: &mut Model, source: &Source) -> Result<Spec> {
    let own = model.own_spec();
    let mut reader = model.reader(own);
    reader.read_file(source)?;
    Ok(reader.finish())
}
