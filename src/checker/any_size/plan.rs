//! Reads a model and its properties for all sizes, and works out what can be proved.

use super::families::Family;
use super::proofs::Prover;
use super::sizes::{Models, Reader};
use crate::base::{Error, Result, Source};
use crate::checker::options::Options;
use crate::logic::{Fairness, Spec, Vocabulary};
use crate::model::smv::Generic;
use crate::reduce::network::Query;

/// How the properties are read: with the model of one size, and against other names after the model's own specs.
pub(crate) struct Readers<'a> {
    pub sized: Reader<'a>,
    pub generic: &'a dyn Fn(&mut dyn Vocabulary, Spec) -> Result<Spec>,
}

pub(super) struct Plan {
    /// None if the model has no meaning for all sizes.
    pub prover: Option<Prover>,
    /// Each with the query of each of its generic properties, or why it is only searched.
    pub families: Vec<(Family, Result<Vec<Query>, String>)>,
    /// The note on a model that is outside the classes.
    pub outside: Option<String>,
}

/// The message of an error in the input, with its place.
fn reason(error: Error) -> Result<String> {
    let Error::Input(diagnostic) = error else { return Err(error) };
    let span = diagnostic.span.as_ref().filter(|span| !span.source.is_argument());
    let place = span.map(|span| format!(" ({}:{})", span.file(), span.position().line));
    Ok(diagnostic.message + &place.unwrap_or_default())
}

impl Plan {
    pub fn new(source: &Source, models: &mut Models, readers: &Readers, options: &Options) -> Result<Self> {
        let (name, least, first) = (models.name, models.least, models.at(models.least)?.1);
        let mut generic = Generic::parse(source, name, least, &models.settings(Some(least)))?;
        let outside = generic.topology().err().map(reason).transpose()?;
        let outside = outside.map(|reason| format!("the model is no unordered network, line or ring: {reason}"));
        let own = std::mem::take(&mut generic.spec);
        let (mut all, fairness) = match (readers.generic)(&mut generic, own).and_then(|spec| spec.unrolled()) {
            Ok(spec) => (Family::all(spec.properties), spec.fairness),
            Err(error) if first.properties.is_empty() => return Err(error),
            Err(error) => (Family::unread(&first.properties, &reason(error)?), Fairness::default()),
        };
        if !first.properties.iter().all(|property| all.iter().any(|family| family.has(property))) {
            all = Family::unread(&first.properties, "the properties are not the same at every size");
        } else if all.is_empty() {
            return Err(Error::input("there is nothing to check"));
        }
        let (mut network, mut families) = (generic.into_network(), Vec::new());
        for family in all {
            let query = |property| match &mut network {
                Some(network) => Query::new(network, property, &fairness, (options.semantics, options.strict)),
                None => Err(Error::input("the model is outside the classes")),
            };
            let queries = family.generic.iter().map(query).collect::<Result<_>>();
            families.push((family, queries.map_or_else(|error| reason(error).map(Err), |it| Ok(Ok(it)))?));
        }
        let mut prover = network.map(Prover::new);
        // What a loop repeats may have a mistake, and not be repeated at all at the least size. The search will find that.
        let queries = families.iter().flat_map(|it| it.1.iter().flatten()).chain(prover.iter().map(|it| &it.bare));
        match queries.map(|query| query.shape.gap + 1).max().map(|spare| models.at(least + spare)) {
            Some(Err(Error::Input(_))) => prover = None,
            read => drop(read.transpose()?),
        }
        Ok(Self { prover, families, outside })
    }
}
