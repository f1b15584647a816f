//! Runs in the Informal Trace Format of Apalache and Quint.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::json::Object;
use crate::base::Run;
use crate::model::{Description, Model, Value};

/// `run` as an ITF trace. A listed state has two variables: its name, and the set of its propositions.
pub(crate) fn trace<'a>(model: &'a Model, run: &'a Run, source: &str, description: &str) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Trace<'a> {
        #[serde(rename = "#meta")]
        meta: Json,
        vars: Vec<&'a str>,
        states: Vec<Object<'a, Json>>,
        #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
        loop_start: Option<usize>,
    }
    let entries = |variables: Vec<(&'a str, Value)>| {
        variables.into_iter().map(|(name, value)| match value {
            Value::Bool(value) => (name, value.into()),
            Value::Integer(value) => (name, json!({"#bigint": value.to_string()})),
            Value::Text(text) => (name, text.into()),
        })
    };
    let state = |(index, state): (usize, _)| {
        // Every state must have every variable and the last has no inputs, so they go with the notes on the state.
        let mut meta = json!({"index": index});
        if let Some(inputs) = run.inputs.get(index).filter(|inputs| !inputs.is_empty()) {
            meta["inputs"] = entries(model.describe_inputs(inputs)).collect();
        }
        let mut object = vec![("#meta", meta)];
        match model.describe(state) {
            Description::Name(name) => {
                object.extend([("state", name.into()), ("labels", json!({"#set": model.labels(state)}))])
            }
            Description::Variables(variables) => object.extend(entries(variables)),
        }
        Object(object)
    };
    let states: Vec<_> = run.states.iter().enumerate().map(state).collect();
    Trace {
        meta: json!({
            "format": "ITF",
            "source": source,
            "description": description,
        }),
        vars: states.first().map(|first| first.0[1..].iter().map(|&(name, _)| name).collect()).unwrap_or_default(),
        states,
        loop_start: run.loop_start,
    }
}
