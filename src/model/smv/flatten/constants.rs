//! The constants of `main`: which definitions they are, and their replacement by settings.

use std::ops::RangeInclusive;

use super::flattener::{Flattener, Member};
use super::meaning::{Meaning, ScopeId, Sort, Typed};
use crate::base::{Error, HashMap, HashSet, Result};
use crate::model::description::Value;
use crate::model::smv::setting::Setting;
use crate::model::system::{MAX_INTEGER, NodeId};
use crate::syntax::smv::{Expr, Item, Module, Op};

const CONSTANTS: &str =
    "a constant is a `DEFINE` of `main` that is `TRUE`, `FALSE`, or an integer made of numbers and other constants";

impl Flattener {
    /// Finds the constants among the definitions of `main`, and gives them the values of `settings`.
    pub(super) fn declare_constants(&mut self, main: &Module, settings: &[Setting]) -> Result<()> {
        // The settings are yet to be put in, so no value that is worked out here may stay.
        let mut unset = self.clone();
        for (name, body) in closed_definitions(main) {
            if let Meaning::One(typed) = unset.force(ScopeId::default(), name, body.span())?
                && (typed.sort == Sort::Int || matches!(body.op(), Op::Bool(_)))
            {
                self.constants.insert(name.into());
            }
        }
        let mut seen = HashSet::default();
        for setting in settings {
            if !seen.insert(&setting.name) {
                return Err(Error::input(format!("`{}` is set twice", setting.name)));
            }
            self.set_constant(setting)?;
        }
        Ok(())
    }

    fn set_constant(&mut self, Setting { name, value }: &Setting) -> Result<()> {
        let body = match self.scopes[0].members.get_mut(&**name) {
            Some(Member::Waiting(body, ..)) if self.constants.contains(&**name) => body,
            Some(_) => {
                return Err(Error::input(format!("`{name}` cannot be set: it is no constant")).with_help(CONSTANTS));
            }
            None => {
                let error = Error::input(format!("the model has no constant `{name}`")).with_help(CONSTANTS);
                return Err(error.suggesting(name, self.constants.iter().map(|name| &**name)));
            }
        };
        let refuse =
            |wanted: &str| Error::at(body.span(), format!("`{name}` is {wanted}, and cannot be set to {value}"));
        let op = match (body.op(), value) {
            (Op::Bool(_), &Value::Bool(value)) => Op::Bool(value),
            (Op::Bool(_), _) => return Err(refuse("`TRUE` or `FALSE`")),
            (_, &Value::Integer(value)) if (-MAX_INTEGER..=MAX_INTEGER).contains(&value) => Op::Int(value),
            (_, Value::Integer(value)) if self.is_exact => {
                let size =
                    Expr::new(Op::Literal(value.unsigned_abs().to_string().into()), Vec::new(), body.span().clone());
                *body = if *value < 0 { Expr::new(Op::Negate, vec![size], body.span().clone()) } else { size };
                return Ok(());
            }
            (_, Value::Integer(_)) => return Err(refuse(&format!("an integer within ±{MAX_INTEGER}"))),
            _ => return Err(refuse("an integer")),
        };
        *body = Expr::new(op, Vec::new(), body.span().clone());
        Ok(())
    }

    /// See [`Vocabulary::constant`](crate::logic::Vocabulary::constant).
    pub fn fixed_integer(&mut self, expr: &Expr, scope: ScopeId) -> Result<Option<i64>> {
        Ok(match self.meaning(expr, scope)? {
            Some(Meaning::One(Typed { value, fails: NodeId::FALSE, sort: Sort::Int, .. })) => {
                self.nodes.value_of(value)
            }
            _ => None,
        })
    }

    /// The indices of `expr`, if it is an array.
    pub fn indices_of(&mut self, expr: &Expr, scope: ScopeId) -> Result<Option<RangeInclusive<i64>>> {
        Ok(match self.meaning(expr, scope)? {
            Some(Meaning::Array(low, elements)) => Some(low..=low + elements.len() as i64 - 1),
            Some(Meaning::Instance(array)) => self.scopes[array.index()].indices(),
            _ => None,
        })
    }

    /// What `expr` stands for, unless it has a name that is not the model's.
    fn meaning(&mut self, expr: &Expr, scope: ScopeId) -> Result<Option<Meaning>> {
        let is_known = expr.names().into_iter().all(|name| name == "self" || self.declares(name, scope));
        is_known.then(|| self.evaluate(expr, scope)).transpose()
    }
}

/// The definitions of `module` that name only each other, each after those that it names.
fn closed_definitions(module: &Module) -> Vec<(&str, &Expr)> {
    let definitions = Vec::from_iter(module.items.iter().filter_map(|item| match item {
        Item::Define(name, body) => Some((name.as_name()?, body)),
        _ => None,
    }));
    let (mut users, mut missing) = (HashMap::<&str, Vec<usize>>::default(), Vec::new());
    for (index, (_, body)) in definitions.iter().enumerate() {
        let names = body.names();
        missing.push(names.len());
        names.into_iter().for_each(|name| users.entry(name).or_default().push(index));
    }
    let mut ready = Vec::from_iter((0..definitions.len()).rev().filter(|&index| missing[index] == 0));
    let mut closed = Vec::new();
    while let Some(index) = ready.pop() {
        closed.push(definitions[index]);
        for user in users.remove(definitions[index].0).unwrap_or_default() {
            missing[user] -= 1;
            ready.extend((missing[user] == 0).then_some(user));
        }
    }
    closed
}
