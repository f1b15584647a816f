//! What `classify` found, as a table and as JSON.

use serde::Serialize;

use super::table::{Align, Table};
use crate::logic::{Classification, Property};

/// One property, or one line of a list that could not be read.
#[derive(Serialize)]
pub(crate) struct Entry {
    name: String,
    #[serde(flatten)]
    classified: Option<Classified>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<BadLine>,
}

#[derive(Serialize)]
struct Classified {
    kind: &'static str,
    formula: String,
    fragment: String,
    nest_be: Option<u64>,
    lower: String,
    upper: String,
    plans: Vec<&'static str>,
    reasons: Vec<String>,
    notes: Vec<&'static str>,
}

/// Why a line could not be read.
#[derive(Serialize)]
pub(crate) struct BadLine {
    pub message: String,
    pub file: String,
    pub line: usize,
    pub column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
}

impl Entry {
    pub fn classified(property: &Property, place: Option<Classification>, plans: Vec<&'static str>) -> Self {
        let claim = &property.claim;
        let classified = place.map(|Classification { fragment, nest_be, lower, upper, reasons, notes }| Classified {
            kind: claim.keyword(),
            formula: claim.to_string(),
            fragment,
            nest_be,
            lower: lower.to_string(),
            upper: upper.to_string(),
            plans,
            reasons,
            notes,
        });
        Self { name: property.name.clone(), classified, error: None }
    }

    pub fn unread(name: String, error: BadLine) -> Self {
        Self { name, classified: None, error: Some(error) }
    }

    fn cells(&self) -> Vec<String> {
        let mut cells = vec![self.name.clone()];
        if let Some(Classified { formula, fragment, nest_be, lower, upper, plans, reasons, notes, .. }) =
            &self.classified
        {
            let nest_be = nest_be.map_or_else(String::new, |depth| depth.to_string());
            cells.extend([formula.clone(), fragment.clone(), nest_be, lower.clone(), upper.clone()]);
            cells.extend([reasons.join("; "), plans.join(", "), notes.join("; ")]);
        }
        cells.resize(COLUMNS.len(), String::new());
        if let Some(BadLine { message, column, .. }) = &self.error {
            cells[COLUMNS.len() - 1] = format!("error at column {column}: {message}");
        }
        cells
    }
}

const COLUMNS: [(&str, Align); 9] = [
    ("name", Align::Left),
    ("formula", Align::Below),
    ("fragment", Align::Left),
    ("NestBE", Align::Right),
    ("lower", Align::Left),
    ("upper", Align::Left),
    ("why", Align::Below),
    ("plans", Align::Below),
    ("note", Align::Below),
];

pub(crate) fn table(entries: &[Entry]) -> Table {
    Table { rows: entries.iter().map(Entry::cells).collect(), ..Table::new(COLUMNS) }
}

pub(crate) fn json(entries: &[Entry]) -> impl Serialize {
    super::json::Object(vec![("results", entries)])
}
