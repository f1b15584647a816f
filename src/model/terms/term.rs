//! Terms as flat lists: each symbol, and then its arguments. So nothing recurses, however deep a term is.

use crate::base::{Result, State, budget};

/// One place in a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// A symbol, by its number.
    Symbol(usize),
    /// A variable. Those of a rule or a pattern are numbered from 0, as they first occur.
    Variable(usize),
}

impl Node {
    /// How many variables `term` has.
    pub fn variables(term: &[Self]) -> usize {
        let above = |node: &Self| if let Self::Variable(variable) = node { variable + 1 } else { 0 };
        term.iter().map(above).max().unwrap_or(0)
    }

    /// The term that `state` is.
    pub(super) fn term(state: &State) -> Vec<Self> {
        state.numbers().iter().map(|&symbol| Self::Symbol(symbol as usize)).collect()
    }

    /// The state that a `term` with no variable is.
    pub fn state(term: &[Self]) -> State {
        State::new(term.iter().map(|&(Self::Symbol(number) | Self::Variable(number))| number as i64).collect())
    }
}

/// The symbols, by number.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// Their names.
    pub names: Vec<String>,
    /// How many arguments each takes.
    pub arities: Vec<usize>,
}

impl Signature {
    fn arity(&self, node: Node) -> usize {
        if let Node::Symbol(symbol) = node { self.arities[symbol] } else { 0 }
    }

    /// The value of `term`, where `value` gives that of a node from those of its arguments.
    pub fn fold<T>(&self, term: &[Node], mut value: impl FnMut(Node, Vec<T>) -> Result<T>) -> Result<T> {
        let mut stack = Vec::new();
        for &node in term.iter().rev() {
            budget::tick(2)?;
            let arguments = stack.drain(stack.len() - self.arity(node)..).rev().collect();
            stack.push(value(node, arguments)?);
        }
        Ok(stack.swap_remove(0))
    }

    /// For each place in `term`, the length of the subterm that starts there.
    pub(super) fn lengths(&self, term: &[Node]) -> Vec<usize> {
        let mut lengths = vec![1; term.len()];
        for at in (0..term.len()).rev() {
            lengths[at] = (0..self.arity(term[at])).fold(1, |length, _| length + lengths[at + length]);
        }
        lengths
    }

    /// Whether `numbers` are one whole term.
    pub(super) fn is_term(&self, numbers: &[i64]) -> bool {
        let missing_after = |missing: usize, &symbol: &i64| {
            missing.checked_sub(1)?.checked_add(*self.arities.get(usize::try_from(symbol).ok()?)?)
        };
        numbers.iter().try_fold(1, missing_after) == Some(0)
    }

    /// A term with no variable, as it is written.
    pub(super) fn text(&self, state: &State) -> String {
        let (mut text, mut missing) = (String::new(), Vec::new());
        for &symbol in state.numbers() {
            text.push_str(&self.names[symbol as usize]);
            if let arity @ 1.. = self.arities[symbol as usize] {
                text.push('(');
                missing.push(arity);
                continue;
            }
            while missing.pop_if(|missing| *missing == 1).is_some() {
                text.push(')');
            }
            if let Some(missing) = missing.last_mut() {
                *missing -= 1;
                text.push(',');
            }
        }
        text
    }
}

/// What the variables of `pattern` stand for, if it matches the term at the start of `term`, which has those `lengths`.
pub(super) fn matched<'a>(pattern: &[Node], term: &'a [Node], lengths: &[usize]) -> Option<Vec<&'a [Node]>> {
    let (mut values, mut at) = (Vec::new(), 0);
    for &node in pattern {
        let Node::Variable(variable) = node else {
            at += (node == term[at]).then_some(1)?;
            continue;
        };
        let value = &term[at..][..lengths[at]];
        values.extend((variable == values.len()).then_some(value));
        at += (values[variable] == value).then_some(value.len())?;
    }
    Some(values)
}
