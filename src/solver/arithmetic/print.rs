//! Formulas as text: in SMT-LIB, and in the syntax of a state test.

use super::formula::{Formula, Node};
use super::int::Int;
use super::linear::{Linear, Variable};

/// How a variable is written. The name is printed as it is.
#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    pub name: String,
    pub sort: Sort,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Integer,
    /// 0 or 1.
    Boolean,
    /// The position of one of these. In SMT-LIB it stays a number.
    Enumeration(Vec<String>),
}

/// The symbol of each variable, free or bound.
type Symbols<'a> = &'a dyn Fn(Variable) -> Symbol;

impl Formula {
    pub fn to_smtlib(&self, symbols: Symbols<'_>) -> String {
        let apply = |operator: &str, parts: &[Self]| {
            format!("({operator} {})", Vec::from_iter(parts.iter().map(|it| it.to_smtlib(symbols))).join(" "))
        };
        if let Some((name, Sort::Boolean, truths)) = self.cases(symbols) {
            return match truths[..] {
                [false, true] => name,
                [true, false] => format!("(not {name})"),
                _ => truths[0].to_string(),
            };
        }
        match self.node() {
            Node::Constant(value) => value.to_string(),
            Node::NonNegative(term) | Node::Zero(term) => {
                let (left, relation, right) = self.comparison(term);
                format!("({relation} {} {})", left.to_smtlib(symbols), right.to_smtlib(symbols))
            }
            Node::Divides(divisor, term) => {
                let (sum, residue) = (term.clone().with_constant(0), (-term.constant()).mod_floor(divisor));
                format!("(= (mod {} {divisor}) {residue})", sum.to_smtlib(symbols))
            }
            Node::Not(_) => apply("not", self.node().parts()),
            Node::And(parts) => apply("and", parts),
            Node::Or(parts) => apply("or", parts),
            Node::Exists(bound, body) => {
                let declared = Vec::from_iter(bound.iter().map(|&it| symbols(it).declaration()));
                format!("(exists ({}) {})", declared.join(" "), body.to_smtlib(symbols))
            }
        }
    }

    pub fn to_test(&self, symbols: Symbols<'_>) -> String {
        match (self.cases(symbols), self.node()) {
            (Some((_, _, truths)), _) if truths.iter().all(|&it| it == truths[0]) => {
                Self::constant(truths[0]).to_test(symbols)
            }
            (Some((name, Sort::Enumeration(values), truths)), _) => {
                let having =
                    |truth| Vec::from_iter(values.iter().zip(&truths).filter(|it| *it.1 == truth).map(|it| &it.0[..]));
                match (&having(true)[..], &having(false)[..]) {
                    ([only], _) => format!("{name} = {only}"),
                    (_, [only]) => format!("{name} != {only}"),
                    (some, _) => {
                        format!("({})", Vec::from_iter(some.iter().map(|it| format!("{name} = {it}"))).join(" | "))
                    }
                }
            }
            (Some((name, _, truths)), _) => format!("{}{name}", if truths[0] { "!" } else { "" }),
            (_, Node::Constant(value)) => value.to_string().to_uppercase(),
            (_, Node::NonNegative(term) | Node::Zero(term)) => {
                let (left, relation, right) = self.comparison(term);
                format!("{} {relation} {}", left.to_test(symbols), right.to_test(symbols))
            }
            // The remainder has the sign of the dividend, so only 0 can be tested for.
            (_, Node::Divides(divisor, term)) => match term.to_test(symbols) {
                sum if sum.contains(' ') => format!("({sum}) mod {divisor} = 0"),
                sum => format!("{sum} mod {divisor} = 0"),
            },
            (_, Node::Not(part)) => match part.node() {
                Node::Zero(_) | Node::Divides(..) => part.to_test(symbols).replace(" = ", " != "),
                _ => format!("!({})", part.to_test(symbols)),
            },
            (_, Node::And(parts) | Node::Or(parts)) => {
                let operand = |part: &Self| match part.node() {
                    Node::And(_) | Node::Or(_) => format!("({})", part.to_test(symbols)),
                    _ => part.to_test(symbols),
                };
                Vec::from_iter(parts.iter().map(operand)).join(if matches!(self.node(), Node::And(_)) {
                    " & "
                } else {
                    " | "
                })
            }
            (_, Node::Exists(bound, body)) => {
                bound.iter().rfold(body.to_test(symbols), |body, &it| format!("exists({} : {body})", symbols(it).name))
            }
        }
    }

    /// For a literal about one variable that is no number: its name, its sort, and the truth at each of its values.
    fn cases(&self, symbols: Symbols<'_>) -> Option<(String, Sort, Vec<bool>)> {
        let atom = if let Node::Not(atom) = self.node() { atom } else { self };
        let [(variable, _)] = atom.node().term()?.terms() else { return None };
        let Symbol { name, sort } = symbols(*variable);
        let count = match &sort {
            Sort::Integer => return None,
            Sort::Boolean => 2,
            Sort::Enumeration(values) => values.len(),
        };
        Some((name, sort, (0..count).map(|value| self.holds_by(&|_| value.into())).collect()))
    }

    /// The two sides of an equation or inequality about `term`, with no negative coefficient.
    fn comparison(&self, term: &Linear) -> (Linear, &'static str, Linear) {
        let relation = match self.node() {
            Node::Zero(_) => "=",
            _ if term.leads_negative() => "<=",
            _ => ">=",
        };
        let term = if term.leads_negative() { -term } else { term.clone() };
        let left = Linear::new(term.terms().iter().filter(|part| part.1.is_positive()).cloned(), 0);
        let right = &left - term;
        (left, relation, right)
    }
}

impl Symbol {
    /// As SMT-LIB declares a parameter.
    pub fn declaration(&self) -> String {
        format!("({} {})", self.name, if self.sort == Sort::Boolean { "Bool" } else { "Int" })
    }
}

impl Linear {
    pub fn to_smtlib(&self, symbols: Symbols<'_>) -> String {
        let number = |value: &Int| if value.is_negative() { format!("(- {})", -value) } else { value.to_string() };
        let multiple = |(variable, factor): &(Variable, Int)| {
            let Symbol { name, sort } = symbols(*variable);
            let value = if sort == Sort::Boolean { format!("(ite {name} 1 0)") } else { name };
            if factor.is_one() { value } else { format!("(* {} {value})", number(factor)) }
        };
        let mut parts = Vec::from_iter(self.terms().iter().map(multiple));
        if parts.is_empty() || !self.constant().is_zero() {
            parts.push(number(self.constant()));
        }
        if parts.len() == 1 { parts.remove(0) } else { format!("(+ {})", parts.join(" ")) }
    }

    pub fn to_test(&self, symbols: Symbols<'_>) -> String {
        let multiple = |(variable, factor): &(Variable, Int)| {
            let Symbol { name, sort } = symbols(*variable);
            let value = match sort {
                Sort::Integer => name,
                Sort::Boolean => format!("toint({name})"),
                Sort::Enumeration(values) => {
                    let cases = values.iter().enumerate().map(|(at, value)| format!("{name} in {{{value}}} : {at}; "));
                    format!("case {}esac", String::from_iter(cases))
                }
            };
            (factor.is_negative(), if factor.is_unit() { value } else { format!("{} * {value}", factor.abs()) })
        };
        let constant = self.constant();
        let last = (self.terms().is_empty() || !constant.is_zero())
            .then(|| (constant.is_negative(), constant.abs().to_string()));
        self.terms().iter().map(multiple).chain(last).fold(String::new(), |text, (is_negative, part)| {
            let sign = if text.is_empty() { ["", "-"] } else { [" + ", " - "] }[usize::from(is_negative)];
            text + sign + &part
        })
    }
}
