//! Turns the items of a file into the properties and the fairness constraints of a [`Spec`].

use super::binder::{Binder, Context};
use super::limits::MAX_ITERATIONS;
use super::macros::Environment;
use crate::base::{Error, HashSet, Result};
use crate::logic::{Claim, Comparison, Doubts, Expect, Extremum, Property, Spec};
use crate::syntax::property::{Expectation, Item, Logic, Loop, Statement, StatementKind};

/// Why a property that can be read at one size cannot be read for all.
const BY_SIZE: &str = "the property is not the same formula at every size";

/// What has been read so far.
pub(super) struct Collector {
    pub spec: Spec,
    doubts: Doubts,
    names: HashSet<String>,
    unnamed: usize,
}

impl Collector {
    pub fn new(spec: Spec) -> Self {
        let names = spec.properties.iter().map(|property| property.name.clone()).collect();
        Self { spec, doubts: Doubts::default(), names, unnamed: 0 }
    }

    pub fn finish(mut self) -> Spec {
        self.spec.warnings.extend(self.doubts.into_warnings());
        self.spec
    }

    /// Notes the doubts about what was just read: `property`, or with none a fairness constraint.
    fn note_doubts(&mut self, binder: &mut Binder, property: Option<&str>) {
        let warnings = std::mem::take(&mut binder.warnings);
        self.doubts.add(property, warnings, binder.vocabulary.take_comparisons());
    }

    /// Adds the `items` of a text of so many `bytes`.
    pub fn add_text(&mut self, binder: &mut Binder, items: &[Item], bytes: usize) -> Result<()> {
        // A text that was refused, or a formula by itself, may have left some behind.
        binder.warnings.clear();
        binder.vocabulary.take_comparisons();
        binder.allow_for(bytes);
        self.add(binder, items, &Environment::default())
    }

    fn add(&mut self, binder: &mut Binder, items: &[Item], env: &Environment) -> Result<()> {
        for item in items {
            match item {
                Item::Macro(_) | Item::Include(..) => return Err(Error::internal("a file was not prepared")),
                Item::Fair(test) => {
                    let test = binder.constraint(test, env)?;
                    self.note_doubts(binder, None);
                    self.spec.fairness.justice.push(test);
                }
                Item::Statement(statement) => self.add_property(binder, statement, env)?,
                Item::Loop(repetition) => self.add_loop(binder, repetition, env)?,
            }
        }
        Ok(())
    }

    fn add_property(&mut self, binder: &mut Binder, statement: &Statement, env: &Environment) -> Result<()> {
        let name = self.name(binder, statement, env)?;
        let (claim, expect) = match Self::claim(binder, statement, env) {
            Err(Error::Input(_)) if binder.vocabulary.is_generic() => (Claim::Unsupported(BY_SIZE.into()), None),
            read => read?,
        };
        self.note_doubts(binder, Some(&name));
        let bindings = env.bindings().into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        self.spec.properties.push(Property { name, span: statement.span.clone(), claim, expect, bindings });
        Ok(())
    }

    fn claim(binder: &mut Binder, statement: &Statement, env: &Environment) -> Result<(Claim, Option<Expect>)> {
        let objective = statement.objective.as_ref().map(|ast| binder.objective(ast, env)).transpose()?;
        let mut bind = |ast, context| binder.whole(ast, env, statement.kind.logic(), context);
        let ast = &statement.formula;
        let claim = match statement.kind {
            StatementKind::Holds(Logic::Hs) => Claim::Hs(bind(ast, Context::Interval)?),
            StatementKind::Holds(Logic::Ltl) => Claim::Ltl(bind(ast, Context::Run)?),
            StatementKind::Holds(Logic::Ctl) => Claim::Ctl(bind(ast, Context::Tree)?),
            StatementKind::Holds(Logic::CtlStar) => Claim::CtlStar(bind(ast, Context::Tree)?),
            StatementKind::Possible => Claim::Possible(bind(ast, Context::Interval)?),
            StatementKind::Invariant => Claim::Invariant(binder.constraint(ast, env)?),
            kind @ (StatementKind::Max | StatementKind::Min) => {
                let extremum = if kind == StatementKind::Max { Extremum::Max } else { Extremum::Min };
                let objective = objective.expect("a bound has an objective");
                Claim::Bound { extremum, objective, when: bind(ast, Context::Interval)? }
            }
        };
        let is_time = matches!(&claim, Claim::Bound { objective, .. } if objective.is_time());
        let expect = statement.expect.as_ref().map(|it| Self::expect(binder, it, env, is_time)).transpose()?;
        Ok((claim, expect))
    }

    fn expect(binder: &mut Binder, expectation: &Expectation, env: &Environment, is_time: bool) -> Result<Expect> {
        let mut number = |ast| binder.rational(ast, env, is_time);
        Ok(match expectation {
            Expectation::Holds => Expect::Holds,
            Expectation::Fails => Expect::Fails,
            Expectation::Unbounded => Expect::Unbounded,
            Expectation::None => Expect::None,
            Expectation::Value(sign, limit) => {
                Expect::Value(Comparison::spelled(sign).expect("the parser reads no other comparison"), number(limit)?)
            }
            Expectation::Range(first, last) => match (number(first)?, number(last)?) {
                (least, most) if least <= most => Expect::Range(least, most),
                (least, most) => return Err(Error::at(&first.span, format!("no value is in {least}..{most}"))),
            },
        })
    }

    /// The property's own name with the values of the loops around it, or its keyword and a number.
    fn name(&mut self, binder: &mut Binder, statement: &Statement, env: &Environment) -> Result<String> {
        let values = Vec::from_iter(env.values().into_iter().map(|value| binder.vocabulary.label(value)));
        let values = if values.is_empty() { String::new() } else { format!("[{}]", values.join(",")) };
        binder.charge(values.len() / 8 + 8, &statement.head)?;
        loop {
            let name = match &statement.name {
                Some(name) => format!("{name}{values}"),
                None => {
                    self.unnamed += 1;
                    format!("{}-{}{values}", statement.kind.keyword(), self.unnamed)
                }
            };
            if self.names.insert(name.clone()) {
                return Ok(name);
            }
            if statement.name.is_some() {
                return Err(Error::at(&statement.head, format!("there is already a property named `{name}`")));
            }
        }
    }

    fn add_loop(&mut self, binder: &mut Binder, repetition: &Loop, env: &Environment) -> Result<()> {
        let Loop { variables, values, head, body } = repetition;
        if let Some(values) = binder.growing(values, env)? {
            return binder.any_members(variables, &values, env, &mut |binder, env| self.add(binder, body, env));
        }
        let count = |binder: &mut Binder, turns: u64| {
            binder.turns = binder.turns.saturating_add(turns);
            match binder.turns {
                0..=MAX_ITERATIONS => Ok(()),
                _ => Err(Error::at(head, format!("the loops take more than {MAX_ITERATIONS} turns in all"))),
            }
        };
        let mut is_used = false;
        binder.read_a_size = false;
        binder.each((variables, values), env, count, &mut |binder, env| {
            is_used = true;
            self.add(binder, body, env)
        })?;
        // An inner range, such as `j in i..2`, may well be empty for some `i`, and any loop for some size of the model.
        if is_used || env.outer.is_some() || binder.read_a_size {
            Ok(())
        } else {
            Err(Error::at(head, "this loop has no values to take"))
        }
    }
}
