//! A test with bound variables, as Presburger formulas over those and over its largest terms that have none.

use super::counters::placed;
use crate::base::{BoundId, Error, HashMap, HashSet, Result, Span};
use crate::model::counters::{Reading, Translation};
use crate::model::system::{Builder, Domain, FIRST_SYMBOL, MAX_INTEGER, NodeId, Op, System, Test, Type};
use crate::solver::arithmetic::{Formula, Int, Linear, Node, Variable};

/// A bound variable has the number of its level, and the terms follow.
#[derive(Clone, Debug)]
pub(super) struct Skeleton {
    pub holds: Formula,
    pub fails: Formula,
    /// The node where it fails, which tells why, if that has no bound variable.
    pub faults: Option<NodeId>,
    pub span: Span,
    levels: usize,
    /// The node of each variable: an integer, or a Boolean.
    nodes: Vec<NodeId>,
}

/// The values of the variable that `op` reads, if some are symbols.
fn symbols(system: &System, op: Op) -> Option<&[i64]> {
    match system.domain(op)? {
        Domain::Enum(values) if values.last() >= Some(&FIRST_SYMBOL) => Some(values),
        _ => None,
    }
}

/// How many levels of bound variables `test` has, and its largest parts without one that arithmetic can stand in for.
fn terms(system: &System, test: Test) -> Result<(usize, Vec<NodeId>)> {
    let (mut below, mut open, mut levels) = (system.below([test.holds, test.fails])?, HashSet::default(), 0);
    below.sort_unstable();
    for (id, node) in below.into_iter().map(|id| (id, system.node(id))) {
        if let Op::Bound(level) = node.op {
            levels = levels.max(level.index() + 1);
        } else if !node.operands.iter().any(|operand| open.contains(operand)) {
            continue;
        }
        open.insert(id);
    }
    let (mut ahead, mut seen, mut terms) = (vec![test.fails, test.holds], HashSet::default(), Vec::new());
    while let Some((id, node)) = ahead.pop().map(|id| (id, system.node(id))) {
        let is_plain = match node.ty {
            Type::Bool | Type::Word(_) => true,
            Type::Scalar(_, high) => high < FIRST_SYMBOL,
            Type::Integer => false,
        };
        match node.op {
            _ if !seen.insert(id) => {}
            Op::Const(_) | Op::Fault(_) => {}
            _ if !open.contains(&id) && (is_plain || node.operands.is_empty()) => terms.push(id),
            _ => ahead.extend(node.operands.iter().rev()),
        }
    }
    Ok((levels, terms))
}

impl Skeleton {
    /// That of `test`, which was written at `span`.
    pub fn of(builder: &mut Builder, test: Test, span: &Span) -> Result<Self> {
        let (system, (levels, terms)) = (&*builder.system, terms(&builder.system, test)?);
        let variables = HashMap::from_iter(terms.iter().zip(levels..).map(|(&id, index)| (id, Variable::new(index))));
        let read = move |id: NodeId| match (system.node(id).op, variables.get(&id).copied().map(Linear::from)) {
            (Op::Bound(level), _) => Some(Reading::Term(Variable::new(level.index()).into())),
            (op, Some(term)) if let Some(values) = symbols(system, op) => Some(Reading::Position(term, values)),
            (_, term) => term.map(Reading::Term),
        };
        let mut translation = Translation::new(system, Variable::new(levels + terms.len()), read);
        let [holds, fails] = [test.holds, test.fails].map(|id| translation.formula(id).map_err(|it| placed(it, span)));
        drop(translation);
        let faults = terms.contains(&test.fails).then_some(test.fails);
        let bound = |level| builder.intern(Op::Bound(BoundId::new(level)), &[], Type::Integer);
        let mut nodes = Vec::from_iter((0..levels).map(bound));
        nodes.extend(terms.into_iter().map(|term| as_number(builder, term)));
        Ok(Self { holds: holds?, fails: fails?, faults, span: span.clone(), levels, nodes })
    }

    /// The bound variable of `level`, unless the test does not use it: its number may then be that of a term.
    pub fn bound(&self, level: BoundId) -> Option<Variable> {
        (level.index() < self.levels).then(|| Variable::new(level.index()))
    }

    /// The node that `variable` stands for, unless it is a bound one.
    pub fn term(&self, variable: Variable) -> Option<NodeId> {
        (variable.index() >= self.levels).then(|| self.nodes[variable.index()])
    }

    /// The node of a `formula` over its variables. Unless `is_exact`, it must fit a finite system once none is bound.
    pub fn node(&self, builder: &mut Builder, formula: &Formula, is_exact: bool) -> Result<NodeId> {
        let formula = formula.rewrite(|part| self.by_types(builder, part).map(Formula::constant));
        let node = builder.formula(&formula, &|variable| self.nodes[variable.index()])?;
        let is_closed = formula.variables().iter().all(|&variable| self.term(variable).is_some());
        if is_closed
            && !is_exact
            && builder.system.below([node])?.iter().any(|&id| builder.node(id).ty == Type::Integer)
        {
            let message = format!("this comes to integers past ±{MAX_INTEGER}, which a finite model does not have");
            return Err(Error::at(&self.span, message));
        }
        Ok(node)
    }

    /// The truth of a comparison, if the types of its terms settle it.
    fn by_types(&self, builder: &Builder, atom: &Formula) -> Option<bool> {
        let (Node::NonNegative(term) | Node::Zero(term)) = atom.node() else { return None };
        let (mut least, mut most) = (term.constant().clone(), term.constant().clone());
        for (variable, factor) in term.terms() {
            let ends = match builder.node(self.nodes[variable.index()]).ty {
                Type::Bool => [0, 1],
                Type::Scalar(low, high) => [low, high],
                _ => return None,
            };
            let [one, other] = ends.map(|end| factor * Int::from(end));
            (least, most) = (least + one.clone().min(other.clone()), most + one.max(other));
        }
        match atom.node() {
            _ if most.is_negative() => Some(false),
            Node::Zero(_) => least.is_positive().then_some(false),
            _ => (!least.is_negative()).then_some(true),
        }
    }
}

/// A Boolean or an integer as it is, a word as its number, and a symbolic variable as the position of its value.
fn as_number(builder: &mut Builder, term: NodeId) -> NodeId {
    if let Type::Word(word) = builder.node(term).ty {
        let (low, high) = word.bounds();
        let fits = -low <= MAX_INTEGER.into() && high <= MAX_INTEGER.into();
        return builder.cast(term, if fits { Type::Scalar(low as i64, high as i64) } else { Type::Integer });
    }
    let Some(values) = symbols(&builder.system, builder.node(term).op).map(<[_]>::to_vec) else { return term };
    (0..).zip(values).fold(builder.scalar(0), |earlier, (position, value)| {
        let (is_it, position) = (builder.with_constant(Op::Equal, term, value), builder.scalar(position));
        builder.ite(is_it, position, earlier)
    })
}
