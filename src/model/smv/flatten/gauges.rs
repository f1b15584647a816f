//! Expressions of any type, to be read off a finished run.

use std::sync::Arc;

use super::flattener::Flattener;
use super::meaning::{Meaning, ScopeId, Sort, Typed, Uses};
use crate::base::{Error, Instant, Result};
use crate::model::system::{Domain, Op, VarId};
use crate::model::watch::{Gauge, with_owners};
use crate::syntax::smv::Expr;

impl Flattener {
    /// A gauge for `expr`, which is shown as `label`; for an array or an instance, one for each part.
    pub fn gauges(mut self, expr: &Expr, label: &str) -> Result<Vec<Gauge>> {
        let mut found = Vec::new();
        self.parts(&self.twins.restore(expr), label.into(), &mut found)?;
        let gauge = |(label, Typed { value, fails, sort, uses })| {
            let (system, counters) = (self.nodes.system.clone(), self.counters.clone());
            let read = move |at: Instant| {
                let is_due = uses == Uses::default() || at.step.is_some();
                if let Some(counters) = counters.as_ref().filter(|_| is_due) {
                    return counters
                        .value(&system, value, fails, |it| counters.machine.value_at(it, at).unwrap_or_default());
                }
                let value = is_due.then(|| system.value_at(value, fails, at))??;
                Some(match sort {
                    Sort::Bool => system.show(&Domain::Bool, value),
                    Sort::Word(word) => system.show(&Domain::Word(word), value),
                    _ => system.scalar(value),
                })
            };
            Gauge { label, read: Arc::new(read) }
        };
        Ok(found.into_iter().map(gauge).collect())
    }

    fn parts(&mut self, expr: &Expr, label: String, found: &mut Vec<(String, Typed)>) -> Result<()> {
        let main = ScopeId::default();
        if let Some(indices) = self.indices_of(expr, main)? {
            let mut elements = indices.map(|index| expr.clone().element(index, expr.span()));
            return elements.try_for_each(|element| self.parts(&element, element.shown(), found));
        }
        match self.evaluate(expr, main)? {
            Meaning::Instance(instance) => {
                let (path, system) = (self.path(instance).map(Expr::shown), self.nodes.system.clone());
                let before = found.len();
                for (index, variable) in system.variables.iter().enumerate() {
                    if path.as_ref().is_none_or(|path| with_owners(&variable.name).any(|owner| owner == path)) {
                        let read = self.nodes.variable(Op::Current(VarId::new(index)));
                        found.push((variable.name.clone(), Typed::plain(read, Sort::of(&variable.domain))));
                    }
                }
                if found.len() == before {
                    return Err(Error::at(expr.span(), format!("the instance `{label}` has no variables to show")));
                }
            }
            value => found.push((label, self.one(value, expr.span())?)),
        }
        Ok(())
    }
}
