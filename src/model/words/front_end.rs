//! The names that formulas may use about words.

use std::sync::Arc;

use super::model::{Test, Words};
use super::rules::Rule;
use crate::base::{AtomId, Error, Instant, Result, Span};
use crate::logic::{Atom, Formula, Kind, Number, Spec, SpecReader, Vocabulary};
use crate::model::formats::Quoted;
use crate::model::{Dynamics, FrontEnd, Gauge, Value};
use crate::solver::automata::{Nfa, Regex, Symbol};
use crate::syntax::names::unquoted;
use crate::syntax::smv::{Expr, Infix, Op};

/// What PDAAAL's systems have beside their propositions.
const STATE: &str = "state";
const TOP: &str = "top";
const WEIGHT: &str = "weight";

impl Words {
    fn names(&self) -> impl Iterator<Item = &str> {
        let declared = self.atoms[..self.declared].iter().map(|(name, ..)| name);
        declared.chain(&self.system.rule_names).map(String::as_str)
    }

    /// The atom called `name`, which `test` makes if it is new.
    fn atom(&mut self, name: &str, test: impl FnOnce(&Self) -> Result<Test>) -> Result<Atom> {
        match self.by_name.get(name) {
            Some(&index) => Ok(self.atoms[index].1.clone()),
            None => test(self).map(|test| self.add_atom(name, test).clone()),
        }
    }

    /// The same for one that is shown as `text`, with no quotes.
    fn derived(&mut self, text: String, test: impl FnOnce(&Self) -> Result<Test>) -> Result<Atom> {
        self.atom(&text, test).map(|atom| Atom { text: text.into(), ..atom })
    }

    fn rules_that(&self, passes: impl Fn(&Rule) -> bool) -> Test {
        let rules = self.system.rules().into_iter().flat_map(|(_, rules)| rules.all());
        Test::Rule(Arc::new(rules.enumerate().filter(|(_, rule)| passes(rule)).map(|(index, _)| index).collect()))
    }

    /// `state = NAME` or `top = LABEL`, or with `!=`.
    fn comparison(&mut self, side: &str, operator: Infix, value: &Expr) -> Result<Atom> {
        let (symbols, controls) = (&self.system.symbols, self.system.controls);
        let name = value.as_name().map_or_else(|| value.to_string(), String::from);
        let (kind, range) =
            if side == STATE { ("control state", 0..controls) } else { ("label", controls..symbols.len()) };
        let Some(symbol) = range.clone().find(|&symbol| symbols[symbol] == name) else {
            let error = Error::at(value.span(), format!("the model has no {kind} `{name}`"));
            return Err(error.suggesting(&name, symbols[range].iter().map(String::as_str)));
        };
        let any = Regex::Letter((0..symbols.len() as Symbol).collect());
        let (letter, rest) = (Regex::Letter(vec![symbol as Symbol]), Regex::Repeat(any.clone().into(), 0, None));
        let words = Regex::Sequence(if side == STATE { vec![letter, rest] } else { vec![any, letter, rest] });
        let (all, is_equal) = (crate::solver::automata::Dfa::all(symbols.len()), operator == Infix::Equal);
        self.derived(format!("{side} {} {}", if is_equal { "=" } else { "!=" }, Quoted(&name)), |_| {
            let equal = Nfa::of(&words)?;
            Ok(Test::Word(Arc::new(if is_equal { equal } else { all.minus(&equal.determinised()?)?.to_nfa() })))
        })
    }

    /// `weight` compared with a number.
    fn weighing(&mut self, expr: &Expr, operator: Infix, limit: i64) -> Result<Atom> {
        let passes: fn(&i64, &i64) -> bool = match operator {
            Infix::Equal => i64::eq,
            Infix::Unequal => i64::ne,
            Infix::Less => i64::lt,
            Infix::AtMost => i64::le,
            Infix::Greater => i64::gt,
            Infix::AtLeast => i64::ge,
            _ => return Err(no_test(expr)),
        };
        self.refuse_unweighted(expr)?;
        self.derived(expr.to_string(), |it| Ok(it.rules_that(|rule| passes(&rule.weight.into(), &limit))))
    }

    fn refuse_unweighted(&self, expr: &Expr) -> Result<()> {
        if self.system.is_weighted {
            Ok(())
        } else {
            Err(Error::at(expr.span(), "the rules of this model have no weights"))
        }
    }
}

fn no_test(expr: &Expr) -> Error {
    Error::at(expr.span(), format!("`{expr}` is no test of a pushdown system"))
        .with_help("it has `initial`, `final`, `state = NAME`, `top = LABEL`, and `weight` compared with a number")
}

impl Vocabulary for Words {
    fn proposition(&mut self, name: &str, span: &Span) -> Result<Atom> {
        self.atom(name, |it| match it.system.rule_names.iter().position(|known| known == name) {
            Some(index) => Ok(it.rules_that(|rule| rule.name == Some(index as u32))),
            None => {
                let error = Error::at(span, format!("the model has no proposition `{name}`"));
                let is_symbol = it.system.controls == 0 && it.system.symbols.iter().any(|symbol| symbol == name);
                let help = format!("that is a symbol; a line such as `prop p = /.* {} .*/` tests for it", Quoted(name));
                Err(error.suggesting(name, it.names()).with_any_help(is_symbol.then_some(help)))
            }
        })
    }

    fn declares(&self, name: &str) -> bool {
        self.names().any(|known| known == name) || self.is_smv() && [STATE, TOP, WEIGHT].contains(&name)
    }

    fn is_smv(&self) -> bool {
        self.system.controls > 0
    }

    fn reads_next(&self) -> bool {
        false
    }

    fn expression(&mut self, expr: &Expr) -> Result<Atom> {
        match (expr.op(), expr.operands()) {
            (Op::Name(name), _) if !self.is_smv() || ![STATE, TOP, WEIGHT].contains(&&**name) => {
                self.proposition(name, expr.span())
            }
            _ if !self.is_smv() => self.proposition(&expr.as_operand().to_string(), expr.span()),
            (&Op::Infix(operator), [left, right]) => match (left.as_name(), operator, right.op()) {
                (Some(side @ (STATE | TOP)), Infix::Equal | Infix::Unequal, _) => {
                    self.comparison(side, operator, right)
                }
                (Some(WEIGHT), _, &Op::Int(limit)) => self.weighing(expr, operator, limit),
                _ => Err(no_test(expr)),
            },
            _ => Err(no_test(expr)),
        }
    }

    fn number(&mut self, expr: &Expr) -> Result<Number> {
        if !self.is_smv() || expr.as_name() != Some(WEIGHT) {
            return Err(Error::at(
                expr.span(),
                "the only number of a model of words is the `weight` in PDAAAL's format",
            )
            .with_help("`count(b)` adds up the states or steps that pass a test"));
        }
        self.refuse_unweighted(expr)?;
        let rules = self.system.rules().into_iter().flat_map(|(_, rules)| rules.all());
        // It has a digit even if all weights are 0, so that it speaks of steps.
        let digits = rules.fold(1, |digits, rule| digits | rule.weight);
        let digit = |value: u32| {
            let test = |it: &Self| Ok(it.rules_that(|rule| rule.weight & value != 0));
            let atom = self.derived(format!("{WEIGHT} / {value} mod 2 = 1"), test)?;
            Ok((value.into(), Formula::new(Kind::Atom(atom), expr.span().clone())))
        };
        let bits = (0..u32::BITS).map(|place| 1 << place).filter(|value| digits & value != 0).map(digit);
        Ok(Number::new(WEIGHT, 0, bits.collect::<Result<_>>()?))
    }
}

impl FrontEnd for Words {
    fn dynamics(&self) -> &dyn Dynamics {
        self
    }

    fn copy(&self) -> Box<dyn FrontEnd> {
        Box::new(self.clone())
    }

    fn state_names(&self) -> (&'static str, Vec<&str>) {
        ("propositions", self.atoms[..self.declared].iter().map(|(name, ..)| name.as_str()).collect())
    }

    fn input_names(&self) -> Vec<&str> {
        let is_named = !self.system.rule_names.is_empty();
        is_named.then_some("rule").into_iter().chain(self.system.is_weighted.then_some(WEIGHT)).collect()
    }

    fn gauges(&self, span: &Span) -> Result<Vec<Gauge>> {
        let mut copy = self.clone();
        let atom = if self.is_smv() {
            let expr = SpecReader::new(&mut copy, Spec::default()).read_expression(span)?;
            copy.expression(&expr)?
        } else {
            copy.proposition(&unquoted(span.text()), span)?
        };
        let (test, on_step) = (copy.test(atom.id).clone(), atom.on_step);
        let read = move |at: Instant| (!on_step || at.step.is_some()).then(|| Value::Bool(test.holds(at)));
        Ok(vec![Gauge { label: atom.text.to_string(), read: Arc::new(read) }])
    }

    fn labels(&mut self) -> Vec<(String, AtomId)> {
        self.atoms[..self.declared].iter().map(|(name, atom, _)| (name.clone(), atom.id)).collect()
    }

    fn own_spec(&self) -> Spec {
        self.spec.clone()
    }
}
