//! Turns a term into a formula: substitutes macros and parameters, and binds the names that are left.

use super::macros::{Argument, Binding, Macro, Macros, Scope};
use super::{MAX_EXPANSION, MAX_NUMBER, MAX_REPETITIONS, comparison};
use crate::base::{Error, HashMap, Result, Span, budget};
use crate::logic::{Atom, Binary, Formula, Kind, Modality, Quantifier, Relation, Unary, Vocabulary, Which};
use crate::syntax::property::{Dialect, Form, Logic, MAX_NESTING, Term};

/// Text costs one unit of [`MAX_EXPANSION`] for so many bytes, which is about the size of an operator in memory.
const BYTES_PER_UNIT: usize = 64;

/// What a formula speaks of, which decides what it may contain.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Context {
    /// An interval.
    Interval,
    /// One state.
    State,
    /// One state, with the step that leaves it.
    Step,
    /// A run, with its steps.
    Run,
    /// The tree of runs from a state.
    Tree,
}

pub(super) struct Binder<'v> {
    pub vocabulary: &'v mut dyn Vocabulary,
    pub macros: Macros,
    pub dialect: Dialect,
    logic: Logic,
    /// What is left of [`MAX_EXPANSION`].
    allowance: usize,
    depth: usize,
    /// The greatest depth so far.
    deepest: usize,
    /// The body and its height for each call in this formula, so that equal calls share one.
    calls: HashMap<(String, Context), (Formula, usize)>,
}

impl<'v> Binder<'v> {
    pub fn new(vocabulary: &'v mut dyn Vocabulary, macros: Macros) -> Self {
        let dialect = if vocabulary.is_smv() { Dialect::Smv } else { Dialect::Plain };
        let calls = HashMap::default();
        Self { vocabulary, macros, dialect, logic: Logic::Hs, allowance: 0, depth: 0, deepest: 0, calls }
    }

    /// Starts on a new text.
    pub fn allow_for(&mut self, text: &Span) {
        self.allowance = MAX_EXPANSION + 4 * text.bytes.len();
    }

    pub fn charge(&mut self, units: usize, span: &Span) -> Result<()> {
        budget::tick(8 * units)?;
        let too_large = || Error::at(span, format!("macros and loops expand to more than {MAX_EXPANSION} operators"));
        self.allowance = self.allowance.checked_sub(units).ok_or_else(too_large)?;
        Ok(())
    }

    /// Does `work` one level deeper.
    pub fn nested<T>(&mut self, span: &Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.charge(1, span)?;
        self.reach(1, span)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn reach(&mut self, height: usize, span: &Span) -> Result<()> {
        self.deepest = self.deepest.max(self.depth + height);
        if self.deepest > MAX_NESTING {
            return Err(Error::at(span, format!("with its macros expanded, this nests more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    pub fn argument<'a>(&mut self, term: &'a Term, scope: &'a Scope<'a>) -> Result<Argument<'a>> {
        Argument::new(term, scope, |bytes| self.charge(1 + bytes / BYTES_PER_UNIT, &term.span))
    }

    /// The formula of a property or a constraint.
    pub fn whole(&mut self, term: &Term, scope: &Scope, logic: Logic, context: Context) -> Result<Formula> {
        (self.logic, self.deepest) = (logic, 0);
        let formula = self.formula(term, scope, context);
        (self.logic, self.calls) = (Logic::Hs, HashMap::default());
        formula
    }

    pub fn formula(&mut self, term: &Term, scope: &Scope, context: Context) -> Result<Formula> {
        let term = term.ungrouped();
        self.nested(&term.span, |it| match &term.form {
            Form::Name(name) if let Some(argument) = scope.get(name) => {
                it.formula(argument.term, argument.scope, context)
            }
            _ => it.kind(term, scope, context).map(|kind| Formula::new(kind, term.span.clone())),
        })
    }

    fn kind(&mut self, term: &Term, scope: &Scope, context: Context) -> Result<Kind> {
        let is_smv_test = self.dialect == Dialect::Smv && context != Context::Interval;
        let mut part = |index: usize| self.formula(&term.parts[index], scope, context);
        Ok(match &term.form {
            Form::Const(value) => Kind::Const(*value),
            Form::Not => Kind::Not(part(0)?),
            Form::And => Kind::And((0..term.parts.len()).map(part).collect::<Result<_>>()?),
            Form::Or => Kind::Or((0..term.parts.len()).map(part).collect::<Result<_>>()?),
            Form::Implies => Kind::Implies(part(0)?, part(1)?),
            Form::Iff => Kind::Iff(part(0)?, part(1)?),
            Form::Xor => self.nested(&term.span, |it| {
                let mut part = |index: usize| it.formula(&term.parts[index], scope, context);
                Ok(Kind::Not(Formula::new(Kind::Iff(part(0)?, part(1)?), term.span.clone())))
            })?,
            Form::Temporal(letter) if matches!(context, Context::Run | Context::Tree) => {
                let letter = letter.to_string();
                match (Unary::spelled(&letter), Binary::spelled(&letter), Quantifier::spelled(&letter)) {
                    (Some(operator), ..) => Kind::Unary(operator, part(0)?),
                    (_, Some(operator), _) => Kind::Binary(operator, part(0)?, part(1)?),
                    (.., quantifier) => Kind::Paths(quantifier.expect("the parser reads no other letter"), part(0)?),
                }
            }
            Form::Name(name) | Form::Call(name) if let Some(definition) = self.macros.get(name) => {
                self.call(&definition, term, scope, context)?
            }
            Form::Name(_) | Form::Quoted(_) | Form::Call(_) | Form::Smv(_) | Form::Conditional => {
                Kind::Atom(self.atom(term, scope, context)?)
            }
            Form::Count(_) if is_smv_test => Kind::Atom(self.atom(term, scope, context)?),
            Form::Len(_) if is_smv_test && self.vocabulary.declares("len") => {
                Kind::Atom(self.atom(term, scope, context)?)
            }
            _ if context == Context::Interval => self.interval_kind(term, scope)?,
            _ => return Err(self.misplaced(term, context)),
        })
    }

    /// The operators that only HS has.
    fn interval_kind(&mut self, term: &Term, scope: &Scope) -> Result<Kind> {
        Ok(match (&term.form, &term.parts[..]) {
            (&Form::Modal { is_box, letter, inverse }, [times @ .., operand]) => {
                let quantifier = if is_box { Quantifier::Forall } else { Quantifier::Exists };
                let relation = Relation::spelled(&letter.to_string()).expect("the parser reads no other letter");
                let times = times.first().map_or(Ok(1), |times| self.natural(times, scope, MAX_REPETITIONS))?;
                let operand = self.formula(operand, scope, Context::Interval)?;
                Kind::Modal(Modality { quantifier, relation, inverse, times }, operand)
            }
            (Form::Sugar(word), [operand]) => match Which::spelled(word) {
                Some(which) => Kind::States(which, self.formula(operand, scope, Context::State)?),
                None => Kind::Everywhere(self.formula(operand, scope, Context::Interval)?),
            },
            (Form::Len(sign), [limit]) => Kind::Len(comparison(sign), self.natural(limit, scope, MAX_NUMBER)?),
            (Form::Count(sign), [test, limit]) => {
                let test = self.formula(test, scope, Context::State)?;
                Kind::Count(test, comparison(sign), self.natural(limit, scope, MAX_NUMBER)?)
            }
            (Form::Count(_), _) => return Err(super::smv::misplaced_count(&term.span)),
            (Form::Regex, [regex]) => Kind::Regex(self.regex(regex, scope)?.0),
            _ => return Err(self.misplaced(term, Context::Interval)),
        })
    }

    pub fn misplaced(&self, term: &Term, context: Context) -> Error {
        let what = match &term.form {
            Form::Modal { .. } => "a modality".into(),
            Form::Sugar(word) => format!("`{word}`"),
            Form::Len(_) => "`len`".into(),
            Form::Count(_) => "`count`".into(),
            Form::Temporal(letter) => format!("`{letter}`"),
            _ => "a regex".into(),
        };
        match context {
            Context::State | Context::Step => Error::at(&term.span, format!("{what} cannot stand in a state test"))
                .with_help("a state test is a Boolean formula about one state"),
            _ => Error::at(&term.span, format!("{what} cannot stand in `{}` properties", self.logic.keyword()))
                .with_help("modalities, regexes and sugar speak of intervals, as `hs` properties do"),
        }
    }

    fn atom(&mut self, term: &Term, scope: &Scope, context: Context) -> Result<Atom> {
        let atom = match (&term.form, self.dialect) {
            (Form::Name(name) | Form::Quoted(name), Dialect::Plain) => self.vocabulary.proposition(name, &term.span),
            (Form::Call(name), Dialect::Plain) => Err(self.no_macro(name, term)),
            _ => self.smv_atom(term, scope, context),
        };
        let atom = atom.map_err(|error| match &term.form {
            Form::Name(name) => error.suggesting(name, self.macros.names()),
            _ => error,
        })?;
        if atom.on_step && !matches!(context, Context::Step | Context::Run) {
            return Err(Error::at(&term.span, format!("`{}` speaks of a step, not of a state", atom.text))
                .with_help("only `ltl`, `invariant` and `fair` may name inputs, `running` and `next`"));
        }
        Ok(atom)
    }

    pub fn no_macro(&self, name: &str, term: &Term) -> Error {
        let error = Error::at(&term.span, format!("there is no macro `{name}`"));
        let sugar = ["all", "some", "none", "first", "last", "count", "everywhere"];
        match Logic::hint(name) {
            Some(hint) => error.with_help(hint),
            None => error.suggesting(name, self.macros.names().chain(sugar)),
        }
    }

    fn call(&mut self, definition: &Macro, term: &Term, scope: &Scope, context: Context) -> Result<Kind> {
        self.inside(definition, term, scope, |it, body, inner| {
            let (name, values) = (definition.name.text(), inner.values());
            let key = (if values.is_empty() { name.into() } else { format!("{name}({})", values.join(", ")) }, context);
            if let Some((body, height)) = it.calls.get(&key).cloned() {
                it.reach(height, &term.span)?;
                return Ok(Kind::Macro(key.0, body));
            }
            let outside = std::mem::replace(&mut it.deepest, it.depth);
            let body = it.formula(body, inner, context)?;
            it.calls.insert(key.clone(), (body.clone(), it.deepest - it.depth));
            it.deepest = it.deepest.max(outside);
            Ok(Kind::Macro(key.0, body))
        })
    }

    /// Gives `work` the body of a macro, and the scope in which the arguments of `call` are its parameters.
    pub fn inside<T>(
        &mut self,
        definition: &Macro,
        call: &Term,
        scope: &Scope,
        work: impl FnOnce(&mut Self, &Term, &Scope) -> Result<T>,
    ) -> Result<T> {
        let (name, wanted, given) = (definition.name.text(), definition.parameters.len(), call.parts.len());
        if wanted != given {
            let message =
                format!("`{name}` takes {wanted} argument{}, not {given}", if wanted == 1 { "" } else { "s" });
            let error = Error::at(&call.span, message);
            return Err(if given == 0 { error.with_help("in a regex, a call goes in brackets") } else { error });
        }
        let arguments = call.parts.iter().map(|part| self.argument(part, scope)).collect::<Result<Vec<_>>>()?;
        let bindings = definition.parameters.iter().zip(&arguments);
        let bindings = bindings.map(|(name, argument)| Binding { name: name.text(), argument }).collect();
        work(self, definition.body(self.dialect, self.logic)?, &Scope { bindings, outer: None })
    }

    /// A number from 0 to `most`.
    pub fn natural(&mut self, term: &Term, scope: &Scope, most: u32) -> Result<u32> {
        let number = u32::try_from(self.integer(term, scope)?).ok().filter(|&number| number <= most);
        number.ok_or_else(|| Error::at(&term.span, format!("this number must be from 0 to {most}")))
    }

    pub fn integer(&mut self, term: &Term, scope: &Scope) -> Result<i64> {
        let term = term.ungrouped();
        let is_number = |word: &str| word.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        self.nested(&term.span, |it| match &term.form {
            Form::Name(name) if let Some(argument) = scope.get(name) => it.integer(argument.term, argument.scope),
            Form::Name(name) | Form::Call(name) if let Some(definition) = it.macros.get(name) => {
                it.inside(&definition, term, scope, Self::integer)
            }
            Form::Name(word) if is_number(word) => {
                let number = word.parse().ok().filter(|number: &i64| number.unsigned_abs() <= MAX_NUMBER.into());
                number.ok_or_else(|| Error::at(&term.span, format!("a number is at most {MAX_NUMBER}")))
            }
            _ => Err(Error::at(&term.span, format!("expected a number, found `{}`", term.span.text()))
                .suggesting(term.span.text(), it.macros.names())),
        })
    }
}
