//! Kripke structures as JSON.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::{Error, Result, Source, budget};
use crate::model::{Builder, Kripke};

/// The version of the layout.
pub(super) const VERSION: u64 = 1;

pub(super) fn read(source: &Source, start: &[String]) -> Result<Kripke> {
    let mut builder = Builder::default();
    let mut json = serde_json::Deserializer::from_str(source.text());
    if let Err(error) = json.deserialize_map(Document(&mut builder)).and_then(|()| json.end()) {
        budget::poll()?;
        return Err(located(source, &error));
    }
    builder.finish(start, |name| {
        let written = serde_json::to_string(name).ok()?;
        source.text().find(&written).map(|at| source.span(at..at + written.len()))
    })
}

/// A JSON error, with its place in `source`.
pub(crate) fn located(source: &Source, error: &serde_json::Error) -> Error {
    let text = source.text();
    let line: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary(line + error.column().saturating_sub(1));
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(message, _)| message);
    Error::at(&source.span(at..text.ceil_char_boundary(at + 1)), message)
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Format,
    Propositions,
    Initial,
    States,
    Fair,
}

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Name<'a>(#[serde(borrow)] Cow<'a, str>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a state with `name`, `labels` and `successors`")]
struct StateEntry<'a> {
    #[serde(borrow)]
    name: Name<'a>,
    #[serde(default, borrow)]
    labels: Vec<Name<'a>>,
    #[serde(default, borrow)]
    successors: Vec<Name<'a>>,
}

/// Feeds the builder as it reads, so that the document is never held as a tree.
struct Document<'a>(&'a mut Builder);

impl<'de> Visitor<'de> for Document<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object with `format`, `initial` and `states`")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (builder, mut version) = (self.0, None);
        while let Some(field) = map.next_key()? {
            match field {
                Field::Format => {
                    if *version.insert(map.next_value::<u64>()?) != VERSION {
                        return Err(de::Error::custom(format!("only `\"format\": {VERSION}` is supported")));
                    }
                }
                Field::Propositions => {
                    map.next_value::<Vec<Name>>()?.iter().for_each(|name| _ = builder.proposition(&name.0))
                }
                Field::Initial => map.next_value::<Vec<Name>>()?.iter().for_each(|name| _ = builder.initial(&name.0)),
                Field::States => map.next_value_seed(States(builder))?,
                Field::Fair => {
                    for set in map.next_value::<Vec<Vec<Name>>>()? {
                        builder.fair_set(set.iter().map(|name| &*name.0));
                    }
                }
            }
        }
        version.map(drop).ok_or_else(|| de::Error::missing_field("format"))
    }
}

struct States<'a>(&'a mut Builder);

impl<'de> DeserializeSeed<'de> for States<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for States<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of states")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut states: A) -> Result<(), A::Error> {
        while let Some(StateEntry { name, labels, successors }) = states.next_element()? {
            budget::tick(20 + 5 * successors.len()).map_err(de::Error::custom)?;
            self.0.state(&name.0, labels.iter().map(|label| &*label.0)).map_err(de::Error::custom)?;
            let source = self.0.key(&name.0);
            successors.iter().for_each(|target| self.0.edge_from(source, &target.0));
        }
        Ok(())
    }
}
