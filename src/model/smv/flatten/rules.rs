//! Turns assignments and constraints into the rules of the initial states and of a step.

use super::flattener::{Flattener, Items, Placed};
use super::meaning::{Meaning, Members, ScopeId, Sort, Typed};
use crate::base::{Error, HashMap, Result, Span, budget};
use crate::model::system::{Domain, NodeId, Op, Rule, System, Test, VarId};
use crate::syntax::smv::{Expr, Item, Moment, Role};

/// `x := e`, `init(x) := e` or `next(x) := e` for one variable.
#[derive(Clone)]
struct Assignment<'a> {
    moment: Moment,
    process: usize,
    /// The choices. It fails where one of them is out of range.
    right: Typed<Members>,
    /// The place of the variable's name.
    span: &'a Span,
    /// See [`Rule::origin`].
    origin: usize,
}

/// The assignments so far.
struct Assignments<'a> {
    /// Those of each variable.
    of: Vec<Vec<Assignment<'a>>>,
    /// Where among those is the `next` of a process, or with none the other kind.
    places: HashMap<(VarId, Option<usize>), usize>,
}

/// The rule that assigns a variable, and the nodes that its right side is made of.
type Definition<'a> = Option<(Rule, Vec<NodeId>, &'a Span)>;

impl Flattener {
    pub(super) fn make_rules(&mut self, items: &Items) -> Result<()> {
        let mut assignments =
            Assignments { of: vec![Vec::new(); self.nodes.system.variables.len()], places: HashMap::default() };
        let (mut initial, mut step) = (Vec::new(), Vec::new());
        for &Placed { item, scope, ref indices } in items {
            self.at(indices, |this| this.read_declaration(item, scope, &mut assignments))?;
        }
        for &Placed { item, scope, ref indices } in items {
            self.at(indices, |this| this.read_rule(item, scope, &mut assignments, (&mut initial, &mut step)))?;
        }
        let definitions = self.definitions(&assignments.of, Moment::Initially, None)?;
        initial.splice(0..0, in_order(&self.nodes.system, &definitions, Op::Current)?);
        step.splice(0..0, self.step_assignments(&assignments.of)?);
        let system = self.nodes.edit();
        (system.initial, system.step) = (initial, step);
        Ok(())
    }

    /// Checks a definition, and notes that a frozen variable keeps its value.
    fn read_declaration<'a>(
        &mut self,
        item: &'a Item,
        scope: ScopeId,
        assignments: &mut Assignments<'a>,
    ) -> Result<()> {
        match item {
            Item::Define(name, _) => {
                if let Meaning::One(typed) = self.evaluate(name, scope)? {
                    let name = self.numbered(name, scope)?;
                    self.definitions.push((name, scope, typed));
                }
            }
            Item::Variable(Role::Frozen, name, _) => {
                let value = self.evaluate(name, scope)?;
                let origin = self.origin(name.span());
                self.assign((Moment::Next, None, origin), (&value, name), (&value, name), assignments)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// Notes an assignment, and adds a constraint to the rules.
    fn read_rule<'a>(
        &mut self,
        item: &'a Item,
        scope: ScopeId,
        assignments: &mut Assignments<'a>,
        (initial, step): (&mut Vec<Rule>, &mut Vec<Rule>),
    ) -> Result<()> {
        match item {
            Item::Assign(moment, left, right, span) => {
                let (target, value) = (self.evaluate(left, scope)?, self.evaluate(right, scope)?);
                if let Meaning::One(target) = &target {
                    self.refuse_numeral(target.sort, right, scope)?;
                }
                let origin = self.origin(span);
                self.assign((*moment, Some(scope), origin), (&target, left), (&value, right), assignments)?;
            }
            Item::Constraint(moment, expr, span) => {
                let typed = self.boolean(expr, scope)?;
                let always = *moment == Moment::Always;
                let rule = Rule { test: typed.test(), assigns: None, value: None, always, origin: self.origin(span) };
                if *moment != Moment::Next {
                    typed.uses.forbid(expr.span(), if always { "`INVAR`" } else { "`INIT`" })?;
                    initial.push(rule);
                }
                if *moment != Moment::Initially {
                    let shifted = |id| if always { self.shift_node(id) } else { id };
                    let [holds, fails] = [typed.value, typed.fails].map(shifted);
                    step.push(Rule { test: Test { holds, fails }, ..rule });
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn origin(&mut self, span: &Span) -> usize {
        let origins = &mut self.nodes.edit().origins;
        origins.push(span.clone());
        origins.len() - 1
    }

    /// Notes an assignment that is made in a scope, or else by `FROZENVAR`.
    fn assign<'a>(
        &mut self,
        how @ (moment, scope, origin): (Moment, Option<ScopeId>, usize),
        (target, left): (&Meaning, &'a Expr),
        (value, right): (&Meaning, &Expr),
        assignments: &mut Assignments<'a>,
    ) -> Result<()> {
        let refuse = |message: String| Err(Error::at(left.span(), message));
        let variable = match (target, value) {
            (Meaning::Array(low, targets), Meaning::Array(start, values))
                if (low, targets.len()) == (start, values.len()) =>
            {
                let mut pairs = targets.iter().zip(values.iter());
                return pairs.try_for_each(|(to, from)| self.assign(how, (to, left), (from, right), assignments));
            }
            (Meaning::One(typed), _) => match self.nodes.node(typed.value).op {
                Op::Current(variable) if typed.fails == NodeId::FALSE => variable,
                Op::Current(_) => return refuse(format!("`{left}` has an index that can be out of range")),
                Op::Input(_) => return refuse(format!("`{left}` is an input, and cannot be assigned")),
                _ => return refuse(format!("`{left}` is not one state variable, and cannot be assigned")),
            },
            _ => return refuse(format!("`{left}` is {target}, and cannot be assigned {value}")),
        };
        let set = self.members(value.clone(), right.span())?;
        if moment != Moment::Next {
            let place = if moment == Moment::Always { "an assignment without `next`" } else { "an initial value" };
            set.uses.forbid(right.span(), place)?;
        }
        let process = scope.map_or(EVERY_PROCESS, |scope| self.scopes[scope.index()].process);
        let name = &self.nodes.system.variables[variable.index()].name;
        let (all, key) =
            (&mut assignments.of[variable.index()], (variable, (moment == Moment::Next).then_some(process)));
        // One that excludes others of another kind is the first.
        for earlier in all.first().into_iter().chain(assignments.places.insert(key, all.len()).map(|place| &all[place]))
        {
            let line = || earlier.span.position().line;
            match (earlier.moment, moment) {
                (_, Moment::Next | Moment::Always) if earlier.process == EVERY_PROCESS => {
                    return refuse(format!("`{name}` is frozen, so only `init({name})` can be assigned"));
                }
                (Moment::Initially, Moment::Next) | (Moment::Next, Moment::Initially) => {}
                (Moment::Next, Moment::Next) if earlier.process != process => {}
                _ => {
                    let help = match (earlier.moment, moment) {
                        (Moment::Always, _) | (_, Moment::Always) if earlier.moment != moment => in_every_state(name),
                        _ => "join the two with `case`, or for a choice with `{a, b}`".into(),
                    };
                    let message = format!("`{name}` is assigned twice: here, and on line {}", line());
                    return Err(Error::at(left.span(), message).with_help(help));
                }
            }
        }
        let right = self.checked(variable, set, right.span())?;
        all.push(Assignment { moment, process, right, span: left.span(), origin });
        Ok(())
    }

    /// `set`, which fails where it has a value that `variable` cannot take.
    fn checked(&mut self, variable: VarId, set: Typed<Members>, span: &Span) -> Result<Typed<Members>> {
        let declared = self.nodes.system.variables[variable.index()].clone();
        Sort::of(&declared.domain).meet(set.sort, span)?;
        let (domain, mut done) = (&declared.domain, Default::default());
        let stray = set.value.any(self, &mut |this, members| {
            let member = match (members, domain) {
                (&Members::One(member), _) => member,
                (&Members::Range(low, high), Domain::Range(least, _)) => {
                    this.nodes.scalar(if low < *least { low } else { high })
                }
                (Members::Range(..), Domain::Integer) => return Ok(NodeId::FALSE),
                (&Members::Range(low, high), _) => {
                    this.nodes.scalar((low..high).find(|&value| domain.code(value).is_none()).unwrap_or(high))
                }
                _ => unreachable!("only single values and ranges are asked about"),
            };
            let inside = this.nodes.lies_in(member, domain, &mut done);
            let outside = this.nodes.not(inside);
            let message = || match domain {
                Domain::Range(low, high) => format!("`{}` is assigned {{}}, outside {low}..{high}", declared.name),
                _ => format!("`{}` is assigned {{}}, which is not among its values", declared.name),
            };
            Ok(this.fault(outside, Some(member), span, message))
        })?;
        Ok(Typed { fails: self.nodes.or([set.fails, stray]), ..set })
    }

    fn step_assignments(&mut self, assignments: &[Vec<Assignment>]) -> Result<Vec<Rule>> {
        let definitions = self.definitions(assignments, Moment::Next, None)?;
        match in_order(&self.nodes.system, &definitions, Op::Next) {
            Err(Error::Input(_)) if !self.processes.is_empty() => {}
            ordered => return ordered,
        }
        // A cycle is harmless if no one process closes it, but then no order suits them all.
        for process in 0..self.processes.len() {
            let own = self.definitions(assignments, Moment::Next, Some(process))?;
            in_order(&self.nodes.system, &own, Op::Next)?;
        }
        Ok(definitions.into_iter().flatten().map(|(rule, ..)| Rule { assigns: None, value: None, ..rule }).collect())
    }

    /// How each variable is assigned at `moment`, by all processes or `only` by one.
    fn definitions<'a>(
        &mut self,
        assignments: &[Vec<Assignment<'a>>],
        moment: Moment,
        only: Option<usize>,
    ) -> Result<Vec<Definition<'a>>> {
        let applies = |it: &&Assignment| {
            it.moment == Moment::Always || it.moment == moment && only.is_none_or(|process| process == it.process)
        };
        let define = |(variable, all): (usize, &Vec<Assignment<'a>>)| {
            let chosen: Vec<_> = all.iter().filter(applies).collect();
            let Some(first) = chosen.first() else { return Ok(None) };
            let (variable, mut right) = (VarId::new(variable), Meaning::Set(first.right.clone()));
            if moment == Moment::Next && first.moment == Moment::Always {
                right = self.shift(&right, first.span)?;
            } else if moment == Moment::Next && !self.processes.is_empty() && first.process != EVERY_PROCESS {
                let branch = |it: &&Assignment<'a>| (self.running(it.process), Meaning::Set(it.right.clone()), it.span);
                let mut branches: Vec<_> = chosen.iter().map(branch).collect();
                let kept = Typed::plain(self.nodes.variable(Op::Current(variable)), first.right.sort);
                branches.push((Typed::plain(NodeId::TRUE, Sort::Bool), Meaning::One(kept), first.span));
                right = self.choose(&branches, NodeId::FALSE)?;
            }
            let right = self.members(right, first.span)?;
            let target = self.nodes.variable(if moment == Moment::Next { Op::Next } else { Op::Current }(variable));
            let test = Test { holds: right.value.contain(target, &mut self.nodes)?, fails: right.fails };
            let value = if let Members::One(value) = right.value { Some(value) } else { None };
            let mut parts = vec![right.fails];
            right.value.map(&mut |id| *parts.push_mut(id))?;
            let always = first.moment == Moment::Always;
            let rule = Rule { test, assigns: Some(variable), value, always, origin: first.origin };
            Ok(Some((rule, parts, first.span)))
        };
        assignments.iter().enumerate().map(define).collect()
    }
}

/// The advice to someone who may have taken `x := e` for the assignment of a program.
fn in_every_state(name: &str) -> String {
    format!("`{name} := e` is an equation that holds in every state; for a step, write `next({name}) := e`")
}

/// The process of what holds whichever process moves.
const EVERY_PROCESS: usize = usize::MAX;

/// The rules, each after those of the variables that it reads through `read`.
fn in_order(system: &System, definitions: &[Definition], read: fn(VarId) -> Op) -> Result<Vec<Rule>> {
    #[derive(Clone, Copy)]
    enum Step {
        Visit(NodeId),
        Close(NodeId),
        Enter(usize),
        Leave(usize),
    }
    let (mut ordered, mut is_closed) = (Vec::new(), vec![false; system.nodes.len()]);
    let (mut is_entered, mut is_left) = (vec![false; definitions.len()], vec![false; definitions.len()]);
    let mut steps: Vec<_> = (0..definitions.len()).rev().map(Step::Enter).collect();
    while let Some(step) = steps.pop() {
        budget::tick(1)?;
        match step {
            Step::Visit(id) if !is_closed[id.index()] => {
                let node = system.node(id);
                steps.push(Step::Close(id));
                steps.extend(node.operands.iter().copied().map(Step::Visit));
                if let Op::Current(variable) | Op::Next(variable) = node.op
                    && node.op == read(variable)
                {
                    steps.push(Step::Enter(variable.index()));
                }
            }
            Step::Close(id) => is_closed[id.index()] = true,
            Step::Enter(variable) if !is_left[variable] => {
                let Some((rule, parts, span)) = &definitions[variable] else { continue };
                if std::mem::replace(&mut is_entered[variable], true) {
                    let name = &system.variables[variable].name;
                    let help = match read(VarId::new(variable)) {
                        _ if rule.always => in_every_state(name),
                        Op::Next(_) => format!("on the right of `:=`, the value before the step is plain `{name}`"),
                        _ => "an initial value has no earlier one to be made from; for a choice, write `{a, b}`".into(),
                    };
                    let message = format!("the value of `{name}` depends on itself within one state");
                    return Err(Error::at(span, message).with_help(help));
                }
                steps.push(Step::Leave(variable));
                steps.extend(parts.iter().copied().map(Step::Visit));
            }
            Step::Leave(variable) => {
                is_left[variable] = true;
                ordered.extend(definitions[variable].as_ref().map(|(rule, ..)| *rule));
            }
            Step::Visit(_) | Step::Enter(_) => {}
        }
    }
    Ok(ordered)
}
