//! How the processes of a network meet, as read off its terms.
//!
//! That names its class, and tells an abstraction how much to keep. No proof rests on it: an abstraction that has kept
//! too little tries each answer.

use std::fmt;

use super::definition::Network;
use super::terms::{INFINITY, Term, TermId, times};
use crate::base::{Error, HashMap};
use crate::solver::expr::Op;

/// The greatest distance between cells, and the greatest count, that is told apart from those above it.
const MAX_NUMBER: i64 = 16;
/// How many forms of a term are kept.
const MAX_FORMS: usize = 32;

/// The class of a network.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Topology {
    /// The processes are alike, but for a few with fixed indices.
    #[default]
    Unordered,
    /// They have neighbours, or compare their indices.
    Line,
    /// They have neighbours modulo their number.
    Ring,
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unordered => "unordered",
            Self::Line => "line",
            Self::Ring => "ring",
        })
    }
}

/// What some terms ask about the cells.
#[derive(Default)]
pub struct Shape {
    pub topology: Topology,
    /// What puts them outside the classes, if anything does.
    pub outside: Option<Error>,
    /// How many of the first cells they tell apart by number.
    pub fixed: i64,
    /// They treat all gaps alike that have at least so many cells.
    pub gap: i64,
    /// They treat all values of a count alike that are at least so great. One that is not here is not compared.
    pub enough: HashMap<TermId, i64>,
    /// The same for all counts, and for the size.
    pub threshold: i64,
}

/// One kind of value of a term: multiples of a cell's number and of the size, perhaps counts, and a range.
#[derive(Clone, Copy, Default, PartialEq)]
struct Form {
    cell: i64,
    size: i64,
    has_count: bool,
    range: (i64, i64),
}

impl Form {
    const CELL: Self = Self { cell: 1, size: 0, has_count: false, range: (0, 0) };

    fn is_plain(&self) -> bool {
        self.cell == 0 && self.size == 0 && !self.has_count
    }

    fn plus(self, factor: i64, other: Self) -> Self {
        let (low, high) = times(factor, other.range);
        Self {
            cell: self.cell.saturating_add(factor.saturating_mul(other.cell)),
            size: self.size.saturating_add(factor.saturating_mul(other.size)),
            has_count: self.has_count || other.has_count,
            range: (super::terms::plus(self.range.0, low), super::terms::plus(self.range.1, high)),
        }
    }
}

struct Reader<'a> {
    network: &'a Network,
    shape: Shape,
    forms: HashMap<TermId, Vec<Form>>,
    /// The term that is being read.
    at: TermId,
}

impl Shape {
    /// That of the rules of `network`, together with `others` of its terms.
    pub fn of(network: &Network, others: impl IntoIterator<Item = TermId>) -> Self {
        let mut reader = Reader { network, shape: Self::default(), forms: HashMap::default(), at: TermId::FALSE };
        for id in network.terms.below(network.initial.terms().chain(network.step.terms()).chain(others)) {
            reader.at = id;
            let forms = reader.read(id);
            reader.forms.insert(id, forms);
        }
        for rules in [&network.initial, &network.step] {
            for (variable, &value) in network.variables.iter().zip(&rules.values) {
                reader.at = value;
                if variable.is_index() {
                    reader.use_as_index(value);
                } else if !reader.forms[&value].iter().all(Form::is_plain) {
                    reader.count_up_to(value, MAX_NUMBER / 4);
                    reader.refuse("an index, a count or the size is kept in a variable of a fixed range");
                }
            }
        }
        if let Some(value) = counter(network) {
            reader.at = value;
            reader.refuse("a variable counts up to the size; a `count` of the processes may do in its place");
        }
        reader.shape
    }
}

/// A sum with a variable that ranges up to the size, but never stands for a cell.
fn counter(network: &Network) -> Option<TermId> {
    let Network { terms, step, .. } = network;
    let is_read = |id: TermId, own| {
        terms.summands(id).0.iter().any(|it| matches!(terms[it.1], Term::Read { variable, .. } if variable == own))
    };
    let is_cell = |id: TermId| !terms.facts(id).free.is_empty() && terms.facts(id).high == INFINITY;
    let (all, mut indices) =
        (terms.below(step.terms()), network.state(false).filter(|it| it.1.is_index()).map(|it| it.0));
    let sum = |variable: usize| {
        let picks_a_cell = |&id: &TermId| match terms[id] {
            Term::Read { cell: Some(cell), .. } => is_read(cell, variable),
            Term::Equal([a, b]) | Term::Less([a, b]) => {
                is_read(a, variable) && is_cell(b) || is_read(b, variable) && is_cell(a)
            }
            _ => false,
        };
        all.iter()
            .find(|&&id| matches!(terms[id], Term::Sum(..)) && is_read(id, variable))
            .filter(|_| !all.iter().any(picks_a_cell))
            .copied()
    };
    indices.find_map(sum)
}

impl Reader<'_> {
    fn refuse(&mut self, reason: &str) {
        let span = self.network.terms.span(self.at);
        self.shape.outside.get_or_insert_with(|| span.map_or(Error::input(reason), |span| Error::at(span, reason)));
    }

    /// `number`, unless it is too great to be told apart.
    fn small(&mut self, number: i64) -> i64 {
        if number > MAX_NUMBER {
            self.refuse(&format!("an index, a count or the size is compared with a number above {MAX_NUMBER}"));
        }
        if number > MAX_NUMBER { 0 } else { number }
    }

    fn read(&mut self, id: TermId) -> Vec<Form> {
        let terms = &self.network.terms;
        let plain = vec![Form { range: (terms.facts(id).low, terms.facts(id).high), ..Form::default() }];
        let mut forms = match terms[id] {
            Term::Fault => Vec::new(),
            Term::Size => vec![Form { size: 1, ..Form::default() }],
            Term::Bound(_) | Term::Named(_) => vec![Form::CELL],
            Term::Count(..) => vec![Form { has_count: true, ..Form::default() }],
            Term::Read { variable, cell, .. } => {
                cell.into_iter().for_each(|cell| self.use_as_index(cell));
                if self.network.variables[variable].is_index() { vec![Form::CELL] } else { plain }
            }
            Term::Ite([_, then, otherwise]) => [&self.forms[&then][..], &self.forms[&otherwise]].concat(),
            Term::Union(ref parts) => parts.iter().flat_map(|part| self.forms[part].clone()).collect(),
            Term::Between([low, high]) if terms.facts(id).high == INFINITY => {
                self.forms[&low].clone().into_iter().for_each(|low| self.relate(Form::CELL, low, true));
                self.forms[&high].clone().into_iter().for_each(|high| self.relate(high, Form::CELL, true));
                vec![Form::CELL]
            }
            Term::Sum(ref parts, constant) => {
                let start = vec![Form { range: (constant, constant), ..Form::default() }];
                parts.iter().fold(start, |sums, (factor, part)| {
                    let more = |sum: &Form| Vec::from_iter(self.forms[part].iter().map(|it| sum.plus(*factor, *it)));
                    sums.iter().flat_map(more).take(MAX_FORMS).collect()
                })
            }
            Term::Apply(Op::Remainder, [dividend, TermId::SIZE])
                if !self.forms[&dividend].iter().any(|it| it.has_count) =>
            {
                let forms = Vec::from_iter(self.forms[&dividend].iter().map(|&form| Form { size: 0, ..form }));
                forms.iter().for_each(|&form| self.relate(form, Form::CELL, false));
                self.shape.topology = Topology::Ring;
                forms
            }
            Term::Apply(_, operands) if operands.iter().any(|it| !self.forms[it].iter().all(Form::is_plain)) => {
                self.refuse("an index, a count or the size is multiplied or divided");
                plain
            }
            Term::Equal([left, right]) | Term::Less([left, right]) => {
                let is_order = matches!(terms[id], Term::Less(_));
                for a in self.forms[&left].clone() {
                    for b in self.forms[&right].clone() {
                        self.relate(a, b, is_order);
                        let (low, high) = b.plus(-1, a).range;
                        self.count_up_to(left, high + i64::from(!is_order));
                        self.count_up_to(right, 1 - low);
                    }
                }
                plain
            }
            _ => plain,
        };
        forms.dedup();
        forms.truncate(MAX_FORMS);
        forms
    }

    fn use_as_index(&mut self, id: TermId) {
        self.forms[&id].clone().into_iter().for_each(|form| self.relate(form, Form::CELL, false));
    }

    /// Notes that the counts in the number `id` matter up to `enough`.
    fn count_up_to(&mut self, id: TermId, enough: i64) {
        if !self.forms[&id].iter().any(|form| form.has_count) || self.shape.enough.get(&id) >= Some(&enough) {
            return;
        }
        let enough = self.small(enough);
        self.shape.enough.insert(id, enough);
        self.shape.threshold = self.shape.threshold.max(enough);
        if !matches!(self.network.terms[id], Term::Count(..)) {
            self.network.terms[id].parts().into_iter().for_each(|part| self.count_up_to(part, enough));
        }
    }

    /// Notes that `left` is compared with `right`, by `<` if `is_order`, and else by `=`.
    fn relate(&mut self, left: Form, right: Form, is_order: bool) {
        // A cell's number is compared with what is left, which is from `low` to `high`.
        let is_turned = left.cell < right.cell;
        let rest = if is_turned { left.plus(-1, right) } else { right.plus(-1, left) };
        let (low, high) =
            (rest.range.0 + i64::from(is_turned && is_order), rest.range.1 + i64::from(is_turned && is_order));
        let gap = match (left.cell.min(right.cell), left.cell.max(right.cell), rest.size) {
            _ if left.is_plain() && right.is_plain() => return,
            _ if left.has_count && right.has_count => return self.refuse("two counts are compared"),
            (0, 0, 0) => return,
            _ if rest.has_count => return self.refuse("a count is compared with an index or with the size"),
            (0, 0, _) => {
                return self.shape.threshold = self.shape.threshold.max(self.small(low.abs().max(high.abs()) + 1));
            }
            (0, 1, 0) => {
                self.shape.fixed = self.shape.fixed.max(self.small(high + i64::from(!is_order)));
                return self.shape.gap = self.shape.gap.max(self.shape.fixed);
            }
            (0, 1, 1) if low >= 0 => return,
            (0, 1, 1) => -low,
            (1, 1, 0) if !is_order && (low, high) == (0, 0) => return,
            (1, 1, 0) => (high - i64::from(is_order)).max(-low),
            _ => return self.refuse("an index is computed from more than one other, or from the size"),
        };
        self.shape.gap = self.shape.gap.max(self.small(gap));
        self.shape.topology = self.shape.topology.max(Topology::Line);
    }
}
