//! Which variables may yet be read.

use fixedbitset::FixedBitSet;

use super::program::{Expr, Instruction, Program};
use crate::base::{Result, budget};

pub(super) struct Liveness {
    /// For each variable whose address is only used to read and write it, the instructions from which a read may follow.
    /// They count from the start of its lifetime.
    live: Vec<Option<FixedBitSet>>,
}

/// The instructions that read each variable, and whether its address escapes.
struct Uses(Vec<(Vec<usize>, bool)>);

impl Uses {
    fn value(&mut self, expr: &Expr, at: usize) {
        match expr {
            Expr::Address(variable) => self.0[*variable].1 = true,
            Expr::Load(address, _) => self.place(address, at).into_iter().for_each(|it| self.0[it].0.push(at)),
            _ => expr.operands().into_iter().for_each(|operand| self.value(operand, at)),
        }
    }

    /// The variable that `address` lies in, if it names one.
    fn place(&mut self, address: &Expr, at: usize) -> Option<usize> {
        match address {
            Expr::Address(variable) => Some(*variable),
            Expr::Part { whole, .. } => self.place(whole, at),
            Expr::Element { start, index, .. } => {
                self.value(index, at);
                self.place(start, at)
            }
            _ => {
                self.value(address, at);
                None
            }
        }
    }
}

impl Liveness {
    pub fn of(program: &Program) -> Result<Self> {
        let size = program.code.len();
        let (mut uses, mut before) =
            (Uses(vec![Default::default(); program.variables.len()]), vec![Vec::new(); size + 1]);
        for (at, instruction) in program.code.iter().enumerate() {
            budget::tick(20)?;
            match instruction {
                Instruction::Store(address, value) => {
                    uses.place(address, at);
                    uses.value(value, at);
                }
                Instruction::Clear(address) => _ = uses.place(address, at),
                Instruction::Free(expr) | Instruction::Evaluate(expr) | Instruction::Branch(expr, _) => {
                    uses.value(expr, at)
                }
                _ => {}
            }
            match instruction {
                Instruction::Branch(_, targets) => targets.iter().for_each(|&target| before[target].push(at)),
                Instruction::Jump(target) => before[*target].push(at),
                Instruction::Fail | Instruction::Exit => {}
                _ => before[at + 1].push(at),
            }
        }
        let mut all = Vec::new();
        for (variable, (mut open, escapes)) in uses.0.into_iter().enumerate() {
            let lifetime = &program.variables[variable].lifetime;
            let mut live = FixedBitSet::with_capacity(lifetime.end.min(size).saturating_sub(lifetime.start));
            let overwrites =
                |at: usize| matches!(program.code[at], Instruction::Store(Expr::Address(it), _) if it == variable);
            while let Some(at) = open.pop() {
                budget::tick(2)?;
                if lifetime.contains(&at) && !live.put(at - lifetime.start) {
                    open.extend(before[at].iter().filter(|&&earlier| !overwrites(earlier)));
                }
            }
            all.push((!escapes).then_some(live));
        }
        Ok(Self { live: all })
    }

    /// Whether `variable`, which exists at that instruction, may be read before it is set again.
    pub fn is_live(&self, program: &Program, variable: usize, at: usize) -> bool {
        self.live[variable].as_ref().is_none_or(|live| live.contains(at - program.variables[variable].lifetime.start))
    }
}
