//! A system as a sequential circuit. A frame is a state, with the step that leaves it.
//!
//! A latch holds a digit of a variable's code. Assignments become functions and their choices inputs, since IC3
//! generalises far better over functions than over constraints. A system of Booleans that only assigns gets no gate,
//! latch or input besides its own.

use std::sync::Arc;

use super::definition::{Rule, System};
use super::functions::{Digits, Functions};
use crate::base::{HashMap, HashSet, Result, State};
use crate::solver::aig::Signal;
use crate::solver::blast::Blaster;
use crate::solver::circuit::{Circuit, Latch};
use crate::solver::expr::{Domain, NodeId, Op, VarId};

/// The circuit of a system whose initial rules have no fault, with the signals that say what it stands for.
pub struct SystemCircuit {
    system: Arc<System>,
    /// It starts in the initial states. It takes every step of the system, and others where [`Self::is_step`] is false.
    pub circuit: Circuit,
    /// The code of each variable in the frame's state.
    pub current: Vec<Digits>,
    /// The same in the state that the step leads to.
    pub next: Vec<Digits>,
    /// For a latch or an input that stands for a variable: how that is read, and which digit it is.
    digit_of: HashMap<Signal, (Op, usize)>,
    /// Where each rule of a step holds or fails. A dead end is a state where no choices make it true.
    pub passes: Signal,
    /// Where the step is faulty.
    pub faulty: Signal,
    /// Where the step is one of the system. If that only assigns, faulty steps count too, which saves a constraint.
    pub is_step: Signal,
    /// Where each atom holds.
    pub holds: Vec<Signal>,
    /// Where each atom goes wrong.
    pub fails: Vec<Signal>,
}

impl SystemCircuit {
    pub fn new(system: &Arc<System>) -> Result<Self> {
        let mut functions = Functions::new(system)?;
        let latches = current_values(system, &mut functions)?;
        let initial = initial_states(system, &mut functions, &latches)?;
        free_values(system, &mut functions, &latches)?;
        let [passes, faulty] = steps(system, &mut functions)?;
        let tests =
            system.atoms.iter().map(|it| Ok((functions.truth(it.test.holds)?, functions.truth(it.test.fails)?)));
        let (holds, fails) = tests.collect::<Result<_>>()?;

        let Functions { blaster: Blaster { gates: aig, codes: values, .. }, inputs, digit_of, .. } = functions;
        let digits = latches.iter().flat_map(|id| values.current[id.index()].iter().zip(&values.next[id.index()]));
        let latches = digits.map(|(&signal, &next)| Latch { signal, next, initial: None }).collect();
        let mut circuit = Circuit { aig, inputs, latches, constraints: Vec::new() };
        start_where(&mut circuit, initial);
        let is_step = if system.is_total() { passes } else { circuit.aig.and(passes, !faulty) };
        let (system, current, next) = (system.clone(), values.current, values.next);
        Ok(Self { system, circuit, current, next, digit_of, passes, faulty, is_step, holds, fails })
    }

    /// The inputs that choose the step. One that is a digit of a next value comes with that of the current value.
    pub fn choices(&self) -> impl Iterator<Item = (Signal, Option<Signal>)> {
        self.circuit.inputs.iter().filter_map(|&input| match self.digit_of.get(&input) {
            Some((Op::Current(_), _)) => None,
            Some(&(Op::Next(id), at)) => Some((input, Some(self.current[id.index()][at]))),
            _ => Some((input, None)),
        })
    }

    /// The name of a latch or an input that stands for a variable: `x` for a Boolean, and else `x.0` for its lowest digit.
    pub fn name(&self, signal: Signal) -> Option<String> {
        let &(op, at) = self.digit_of.get(&signal)?;
        let (variable, prefix) = match op {
            Op::Current(id) => (&self.system.variables[id.index()], ""),
            Op::Next(id) => (&self.system.variables[id.index()], "_next."),
            Op::Input(id) => (&self.system.inputs[id.index()], ""),
            _ => return None,
        };
        let digit = if variable.domain == Domain::Bool { String::new() } else { format!(".{at}") };
        Some(format!("{prefix}{}{digit}", variable.name))
    }

    /// The state whose variables have these `digits`, one after the other. They are arbitrary after a faulty step.
    pub fn state(&self, digits: &[bool]) -> State {
        let mut digits = digits.iter();
        let values = self.system.variables.iter().map(|variable| {
            let own = digits.by_ref().take(variable.domain.bits() as usize);
            let code: u64 = own.enumerate().map(|(at, &digit)| u64::from(digit) << at).sum();
            variable.domain.value(code.min(variable.domain.last_code()))
        });
        State::new(values.collect())
    }

    /// Signals that are all true just in `state`.
    pub fn literals(&self, state: &State) -> Vec<Signal> {
        let variables = self.system.variables.iter().zip(state.numbers()).zip(&self.current);
        let literals = variables.flat_map(|((variable, &value), digits)| {
            let code = variable.domain.code(value).unwrap_or_default();
            digits.iter().enumerate().map(move |(at, digit)| digit.negated_if(code >> at & 1 == 0))
        });
        literals.collect()
    }
}

/// Gives each variable its current digits, and tells which are latches. The others are defined by an equation that
/// holds in every state, or are free in every state and so as good as inputs.
fn current_values(system: &System, functions: &mut Functions) -> Result<Vec<VarId>> {
    let mut is_latch = vec![false; system.variables.len()];
    let read_ahead = system.nodes.iter().filter_map(|node| if let Op::Next(id) = node.op { Some(id) } else { None });
    let assigned = system.initial.iter().chain(&system.step).filter_map(|rule| rule.assigns);
    read_ahead.chain(assigned).for_each(|id| is_latch[id.index()] = true);
    for (index, _) in is_latch.iter().enumerate().filter(|(_, is_latch)| !**is_latch) {
        functions.leave_free(Op::Current(VarId::new(index)))?;
    }
    let equations = system.initial.iter().filter(|rule| rule.always).filter_map(|rule| rule.assigns.zip(rule.value));
    equations.clone().for_each(|(id, _)| is_latch[id.index()] = false);
    let latches = Vec::from_iter((0..is_latch.len()).filter(|&index| is_latch[index]).map(VarId::new));
    latches.iter().for_each(|&id| functions.remember(id));
    for (id, value) in equations {
        let digits = functions.code(value, &system.variables[id.index()].domain)?;
        functions.define(Op::Current(id), digits);
    }
    Ok(latches)
}

/// Signals that are all true just in the initial states.
fn initial_states(system: &System, functions: &mut Functions, latches: &[VarId]) -> Result<Vec<Signal>> {
    let mut parts = latches.iter().map(|&id| functions.valid(Op::Current(id))).collect::<Result<Vec<_>>>()?;
    for rule in &system.initial {
        parts.push(!functions.truth(rule.test.fails)?);
        if !(rule.always && rule.value.is_some()) {
            parts.push(functions.truth(rule.test.holds)?);
        }
    }
    Ok(parts)
}

/// Makes inputs for the next values that no rule assigns, and for the system's own.
fn free_values(system: &System, functions: &mut Functions, latches: &[VarId]) -> Result<()> {
    let mut is_free = vec![false; system.variables.len()];
    let assigned = |rules: &[Rule]| Vec::from_iter(rules.iter().filter_map(|rule| rule.assigns));
    latches.iter().chain(&assigned(&system.initial)).for_each(|id| is_free[id.index()] = true);
    assigned(&system.step).into_iter().for_each(|id| is_free[id.index()] = false);
    let next = (0..is_free.len()).filter(|&index| is_free[index]).map(VarId::new).map(Op::Next);
    next.chain((0..system.inputs.len()).map(VarId::new).map(Op::Input)).try_for_each(|op| functions.leave_free(op))
}

/// Gives each assigned variable its next digits. Tells where each rule holds or fails, and where the step is faulty.
fn steps(system: &System, functions: &mut Functions) -> Result<[Signal; 2]> {
    let (mut passes, mut faulty, is_total) = (Signal::TRUE, Signal::FALSE, system.is_total());
    for rule in &system.step {
        let (fails, mut is_met) = (functions.truth(rule.test.fails)?, false);
        if let Some(id) = rule.assigns {
            let domain = &system.variables[id.index()].domain;
            let chosen = match rule.value {
                Some(value) => Some(functions.code(value, domain)?),
                None => functions.member(rule.test.holds, id)?,
            };
            is_met = chosen.is_some();
            let mut digits = chosen.map_or_else(|| functions.any_code(domain), Ok)?;
            // An assignment that fails allows any value, and a constraint may pass with just one of them.
            if !is_total && rule.test.fails != NodeId::FALSE {
                let any = functions.any_code(domain)?;
                digits = functions.either(fails, &any, &digits);
            }
            functions.define(Op::Next(id), digits);
        }
        let holds = if is_met { Signal::TRUE } else { functions.truth(rule.test.holds)? };
        let aig = functions.aig();
        let (is_first_fault, is_passed) = (aig.and(passes, fails), aig.or(holds, fails));
        (faulty, passes) = (aig.or(faulty, is_first_fault), aig.and(passes, is_passed));
    }
    Ok([passes, if is_total { faulty } else { functions.aig().and(passes, faulty) }])
}

/// Lets `circuit` start where all of `parts` are true: by the first values of its latches, as far as they can say that.
fn start_where(circuit: &mut Circuit, mut parts: Vec<Signal>) {
    let (mut conjuncts, mut seen) = (Vec::new(), HashSet::default());
    while let Some(part) = parts.pop() {
        match circuit.aig.operands(part.index()) {
            _ if !seen.insert(part) => {}
            Some(operands) if !part.is_negated() => parts.extend(operands),
            _ => conjuncts.push(part),
        }
    }
    let mut known = vec![None; circuit.aig.size()];
    for (conjunct, position) in
        Vec::from_iter(conjuncts.iter().filter_map(|&it| Some((it, circuit.latch_position(it)?))))
    {
        known[conjunct.index()] = Some(!conjunct.is_negated());
        circuit.latches[position].initial = known[conjunct.index()];
    }
    known[Signal::TRUE.index()] = Some(true);
    let value = |known: &[Option<bool>], signal: Signal| known[signal.index()].map(|it| it != signal.is_negated());
    for (node, operands) in circuit.aig.gates() {
        known[node] = match operands.map(|operand| value(&known, operand)) {
            [Some(false), _] | [_, Some(false)] => Some(false),
            [a, b] => a.and(b),
        };
    }
    conjuncts.retain(|&conjunct| value(&known, conjunct) != Some(true));
    if !conjuncts.is_empty() {
        let (is_first, rest) = (circuit.first_frame(), circuit.aig.conjunction(conjuncts));
        let constraint = circuit.aig.or(!is_first, rest);
        circuit.constraints.push(constraint);
    }
}
