//! The evidence from a log as JSON.

use serde_json::{Value, json};

use crate::evidence::{Evidence, Excerpt, Stretch};

/// Many readers of JSON round greater integers.
pub(super) const MAX_EXACT: u64 = 1 << 53;

/// A number, or past 2^53 a string of digits.
fn exact(number: u64) -> Value {
    if number <= MAX_EXACT { number.into() } else { number.to_string().into() }
}

/// The keys that say where `stretch` is. A line that is not known is `null`.
pub(crate) fn stretch(stretch: &Stretch) -> Vec<(&'static str, Value)> {
    let Stretch { key, interval, lines, times } = stretch;
    let mut keys = Vec::from_iter(key.as_ref().map(|key| ("key", key.as_str().into())));
    keys.push(("interval", json!([exact(interval.0), exact(interval.1)])));
    keys.extend((lines.1 > 0).then(|| ("lines", json!([(lines.0 > 0).then_some(lines.0), lines.1]))));
    keys.extend(times.as_ref().map(|times| ("times", json!(times))));
    keys
}

/// The keys of a counterexample or a witness.
pub(super) fn evidence(evidence: &Evidence, excerpt: &Excerpt) -> Vec<(&'static str, Value)> {
    let states = excerpt.rows.iter().map(|row| Value::from_iter(row.cells.iter().cloned()));
    let shown = excerpt.rows.iter().map(|row| {
        json!({"line": row.line, "interval": [exact(row.states.start), exact(row.states.end - 1)], "time": row.time})
    });
    let atoms = evidence.rows.iter().map(|row| json!({"label": row.label, "values": row.values}));
    let mut keys = vec![("states", states.collect()), ("length", exact(excerpt.length))];
    keys.extend(stretch(&excerpt.stretch));
    keys.extend([("shown", shown.collect()), ("rows", atoms.collect())]);
    keys
}
