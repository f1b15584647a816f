//! SMV models, from their text to verdicts.

mod abstraction;
mod any_size;
mod backends;
mod gallery;
mod generator;
mod messages;
mod networks;
mod nusmv;
mod plain;
mod properties;
pub mod random;
mod reader;
mod sizes;
mod symmetry;
mod tableau;

use crate::base::{Result, Source};
use crate::checker::{self, Answer, Options};
use crate::model::{Format, Model};

fn parse(text: &str) -> Result<Model> {
    Model::parse(Source::new("m.smv", text), Format::Smv)
}

/// The answers to the model's own specs.
fn answers(model: &Model, options: &Options) -> Result<Vec<Answer>> {
    let report = checker::check(model, &model.own_spec(), options, |_| {})?;
    report.error.map_or(Ok(()), Err)?;
    Ok(report.outcomes.into_iter().map(|outcome| outcome.answer).collect())
}
