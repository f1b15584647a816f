//! Runs in the Informal Trace Format of Apalache and Quint.

use std::fmt::{self, Display, from_fn};

use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::json::Object;
use crate::base::Run;
use crate::model::{Description, Model, Value};

/// What the description of a trace has before the name of its property.
pub(super) const DESCRIPTION: &str = "a counterexample to ";
/// Every trace starts with this.
pub(crate) const SIGNATURE: &str = r##"{"#meta":{"description":"a counterexample to "##;
/// The variable that has the name of a listed state. The other, `labels`, has the set of its propositions.
pub(super) const STATE: &str = "state";
/// The variable that holds the symbols of a word.
pub(super) const WORD: &str = "word";

/// `run`, a counterexample to the property called `name`, as an ITF trace on one line.
pub(crate) fn trace<'a>(model: &'a Model, run: &'a Run, source: &str, name: String) -> impl Display + use<'a> {
    #[derive(Serialize)]
    struct Trace<'a> {
        #[serde(rename = "#meta")]
        meta: Json,
        vars: Vec<&'a str>,
        states: ItfStates<'a>,
        #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
        loop_start: Option<usize>,
    }
    let states = ItfStates { model, run };
    let trace = Trace {
        meta: json!({"description": DESCRIPTION.to_owned() + &name, "format": "ITF", "source": source}),
        vars: states.variables(0).into_iter().map(|(name, _)| name).collect(),
        states,
        loop_start: run.loop_start,
    };
    from_fn(move |f| writeln!(f, "{}", serde_json::to_string(&trace).map_err(|_| fmt::Error)?))
}

struct ItfStates<'a> {
    model: &'a Model,
    run: &'a Run,
}

impl<'a> ItfStates<'a> {
    fn variables(&self, index: usize) -> Vec<(&'a str, Json)> {
        let state = &self.run.states[index];
        match self.model.describe(state) {
            Description::Name(name) => {
                vec![(STATE, name.into()), ("labels", json!({"#set": self.model.labels(state)}))]
            }
            Description::Word(symbols) => vec![(WORD, symbols.into())],
            Description::Variables(variables) => variables.into_iter().map(entry).collect(),
        }
    }
}

impl Serialize for ItfStates<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.run.states.len()).map(|index| {
            // Every state must have every variable and the last has no inputs, so they go with the notes on the state.
            let mut meta = json!({"index": index});
            if !self.run.folds.is_empty() || !self.run.calls.is_empty() {
                meta["time"] = json!({"#bigint": self.run.time(index).to_string()});
            }
            if let Some(fold) = self.run.folds.iter().find(|fold| fold.start == index) {
                meta["starts"] = super::view::turns(self.run, fold).into();
            }
            if let Some(call) = self.run.call_after(index) {
                meta["then"] = super::view::call(call).into();
            }
            if let Some(inputs) = self.run.inputs.get(index).filter(|inputs| !inputs.is_empty()) {
                meta["inputs"] = self.model.describe_inputs(inputs).into_iter().map(entry).collect();
            }
            Object([("#meta", meta)].into_iter().chain(self.variables(index)).collect())
        }))
    }
}

fn entry((name, value): (&str, Value)) -> (&str, Json) {
    match value {
        Value::Bool(value) => (name, value.into()),
        Value::Integer(_) | Value::Large(_) => (name, json!({"#bigint": value.to_string()})),
        Value::Text(text) => (name, text.into()),
    }
}
