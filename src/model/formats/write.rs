//! Writes a Kripke structure so that it reads back as the same one.

use std::fmt::{self, Display, Formatter, from_fn};

use super::format::Format;
use super::json;
use super::native::Quoted;
use crate::base::{Error, Result, StateId};
use crate::model::{Kripke, Listing};
use crate::syntax::names::quote;

/// HOA spells out each proposition at each state. Past this many, the file would run to gigabytes.
const MAX_HOA_LITERALS: usize = 250_000_000;

impl Kripke {
    /// Its text in `format`. Refuses a format that would lose something.
    pub fn written(&self, format: Format) -> Result<impl Display> {
        let refuse = |reason: String| Err(Error::input(reason).with_help("JSON can hold any Kripke structure"));
        let write: fn(&Self, &mut Formatter) -> fmt::Result = match format {
            Format::Json => write_json,
            Format::Hoa => write_hoa,
            Format::Kripke => write_native,
            Format::Dot => write_dot,
            _ => {
                return refuse(format!("{format} is read, but not written"));
            }
        };
        if matches!(format, Format::Kripke | Format::Dot) && !self.fair_sets().is_empty() {
            let error = Error::input(format!("{format} has no place for the model's fairness constraints"));
            return Err(error.with_help("HOA and JSON have; --drop-fairness leaves the constraints out"));
        }
        let breaks: &[char] = match format {
            Format::Json => &[],
            Format::Hoa => &['\r'],
            _ => &['\n', '\r'],
        };
        let mut names = self.propositions().chain(self.states().map(|state| self.name(state)));
        if let Some(name) = names.find(|name| name.contains(breaks)) {
            return refuse(format!("{format} cannot hold the line break in the name {name:?}"));
        }
        if format == Format::Hoa && self.states().len() * self.propositions().len() > MAX_HOA_LITERALS {
            return refuse(format!("HOA lists each proposition at each state, and these are over {MAX_HOA_LITERALS}"));
        }
        Ok(from_fn(move |f| write(self, f)))
    }

    fn names_of(
        &self,
        states: impl IntoIterator<Item = StateId, IntoIter: Clone>,
    ) -> impl Iterator<Item = &str> + Clone {
        states.into_iter().map(|state| self.name(state))
    }

    fn successors(&self, state: StateId) -> impl Iterator<Item = StateId> + Clone {
        self.graph().successors(state).iter().copied()
    }
}

/// Shows `items` with `separator` between them.
pub(crate) fn joined(items: impl Iterator<Item: Display> + Clone, separator: &str) -> impl Display {
    from_fn(move |f| {
        for (index, item) in items.clone().enumerate() {
            f.write_str(if index == 0 { "" } else { separator })?;
            item.fmt(f)?;
        }
        Ok(())
    })
}

fn name_list<'a>(names: impl Iterator<Item = &'a str> + Clone) -> impl Display {
    joined(names.map(Quoted), " ")
}

fn write_native(model: &Kripke, f: &mut Formatter) -> fmt::Result {
    if model.propositions().len() > 0 {
        writeln!(f, "props {}", name_list(model.propositions()))?;
    }
    writeln!(f, "init {}", name_list(model.names_of(model.initial().iter().copied())))?;
    for state in model.states() {
        let arrow = if model.graph().successors(state).is_empty() { "" } else { " -> " };
        let (labels, successors) =
            (name_list(model.label_names(state)), name_list(model.names_of(model.successors(state))));
        writeln!(f, "{} {{{labels}}}{arrow}{successors}", Quoted(model.name(state)))?;
    }
    Ok(())
}

fn write_json(model: &Kripke, f: &mut Formatter) -> fmt::Result {
    fn string(text: &str) -> impl Display {
        from_fn(move |f| f.write_str(&serde_json::to_string(text).map_err(|_| fmt::Error)?))
    }
    fn list<'a>(names: impl Iterator<Item = &'a str> + Clone) -> impl Display {
        from_fn(move |f| write!(f, "[{}]", joined(names.clone().map(string), ", ")))
    }
    writeln!(f, "{{\n  \"format\": {},\n  \"propositions\": {},", json::VERSION, list(model.propositions()))?;
    writeln!(f, "  \"initial\": {},", list(model.names_of(model.initial().iter().copied())))?;
    if !model.fair_sets().is_empty() {
        let sets =
            model.fair_sets().iter().map(|set| list(model.names_of(model.states().filter(|state| set[state.index()]))));
        writeln!(f, "  \"fair\": [{}],", joined(sets, ", "))?;
    }
    let entry = |state| {
        from_fn(move |f| {
            let (name, labels) = (string(model.name(state)), list(model.label_names(state)));
            let successors = list(model.names_of(model.successors(state)));
            write!(f, "    {{\"name\": {name}, \"labels\": {labels}, \"successors\": {successors}}}")
        })
    };
    writeln!(f, "  \"states\": [\n{}\n  ]\n}}", joined(model.states().map(entry), ",\n"))
}

fn write_hoa(model: &Kripke, f: &mut Formatter) -> fmt::Result {
    let (propositions, sets) = (model.propositions().len(), model.fair_sets().len());
    writeln!(f, "HOA: v1\nStates: {}", model.states().len())?;
    model.initial().iter().try_for_each(|state| writeln!(f, "Start: {}", state.index()))?;
    write!(f, "AP: {propositions}")?;
    model.propositions().try_for_each(|name| write!(f, " {}", quote(name)))?;
    match sets {
        0 => writeln!(f, "\nacc-name: all\nAcceptance: 0 t")?,
        _ => writeln!(f, "\nAcceptance: {sets} {}", joined((0..sets).map(|set| format!("Inf({set})")), "&"))?,
    }
    writeln!(f, "properties: state-labels explicit-labels state-acc\n--BODY--")?;
    for state in model.states() {
        f.write_str(if propositions == 0 { "State: [t" } else { "State: [" })?;
        let mut labels = model.labels(state).iter().peekable();
        for number in 0..propositions {
            let not = if labels.next_if(|label| label.index() == number).is_some() { "" } else { "!" };
            write!(f, "{}{not}{number}", if number == 0 { "" } else { "&" })?;
        }
        write!(f, "] {} {}", state.index(), quote(model.name(state)))?;
        let marks = (0..sets).filter(|&set| model.fair_sets()[set][state.index()]);
        if marks.clone().next().is_some() {
            write!(f, " {{{}}}", joined(marks, " "))?;
        }
        writeln!(f, "\n{}", joined(model.successors(state).map(StateId::index), " "))?;
    }
    writeln!(f, "--END--")
}

fn write_dot(model: &Kripke, f: &mut Formatter) -> fmt::Result {
    writeln!(f, "digraph model {{\n  props={};", quote(&name_list(model.propositions()).to_string()))?;
    writeln!(f, "  node [shape=box, style=rounded];")?;
    for state in model.states() {
        let (name, props) = (model.name(state), name_list(model.label_names(state)).to_string());
        let init = if model.initial().binary_search(&state).is_ok() { ", init=true, peripheries=2" } else { "" };
        // Graphviz reads entities in a label.
        let label = format!("{name} {{{props}}}").replace('&', "&amp;");
        let [name, props, label] = [name, &props, &label].map(quote);
        writeln!(f, "  {name} [props={props}, label={label}{init}];")?;
    }
    for (source, target) in model.graph().edges() {
        writeln!(f, "  {} -> {};", quote(model.name(source)), quote(model.name(target)))?;
    }
    writeln!(f, "}}")
}
