//! One engine at work on one signal, from the circuit as it was given to an answer that has been checked on it.

use std::sync::Arc;

use super::certificate::Invariant;
use super::cnf::Cnf;
use super::engine::{Engine, Finding, Method};
use super::netlist::Circuit;
use super::reduction::{Leaders, Reduction, unmerged};
use super::sweep::Sweep;
use super::trace::Trace;
use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::solver::aig::Signal;
use crate::solver::sat::Lit;

/// Where a search stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Open,
    /// The signal is true in the last frame of the trace.
    Reached {
        trace: Trace,
        is_shortest: bool,
    },
    /// No run makes it true.
    Proved,
}

/// A search for a run in which a signal becomes true. After a `Stop` it can go on.
///
/// Its engine takes turns with a sweep for equal signals, which costs more than an easy question does, and starts anew
/// on the smaller circuit if the sweep finds enough.
pub struct Search {
    circuit: Arc<Circuit>,
    bad: Signal,
    method: Method,
    clear: usize,
    /// The work so far, and how much of it was the sweep's.
    spent: Ticks,
    swept: Ticks,
    stage: Stage,
}

enum Stage {
    /// The engine is to start, with the equalities that the sweep has proved if it is done.
    Starting(Option<Leaders>),
    Searching(Box<Searching>),
    Checking(Invariant),
    Replaying {
        trace: Trace,
        is_shortest: bool,
    },
    Done(Progress),
}

struct Searching {
    reduction: Reduction,
    cnf: Arc<Cnf>,
    engine: Engine,
    wants_sweep: bool,
    sweep: Option<Sweep>,
}

impl Search {
    /// It does no work yet.
    pub fn new(circuit: Arc<Circuit>, bad: Signal, method: Method) -> Self {
        Self { circuit, bad, method, clear: 0, spent: 0, swept: 0, stage: Stage::Starting(None) }
    }

    /// No run of at most so many frames ends with the signal true.
    pub fn clear(&self) -> usize {
        self.clear
    }

    /// Does about `work` ticks more.
    pub fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let deadline = budget::clock().saturating_add(work.max(1));
        loop {
            let start = budget::clock();
            match &self.stage {
                Stage::Done(progress) => return Ok(progress.clone()),
                _ if start >= deadline => return Ok(Progress::Open),
                _ => {}
            }
            let next = self.take_turn(deadline.min(start + tuning().circuit_turn.max(self.spent / 8)));
            self.spent += budget::clock() - start;
            if let Some(next) = next? {
                self.stage = next;
            }
        }
    }

    /// Works until `deadline`, and gives the next stage if it gets there.
    fn take_turn(&mut self, deadline: Ticks) -> Result<Option<Stage>> {
        let sweep_is_due = self.swept * tuning().sweep_share[self.method as usize] < self.spent;
        Ok(match &mut self.stage {
            Stage::Starting(leaders) => {
                let leaders = leaders.clone();
                Some(self.start(leaders)?)
            }
            Stage::Searching(searching)
                if sweep_is_due && searching.wants_sweep && searching.engine.trace().is_none() =>
            {
                let start = budget::clock();
                let leaders = searching.sweep(deadline);
                self.swept += budget::clock() - start;
                leaders?.map(|leaders| Stage::Starting(Some(leaders)))
            }
            Stage::Searching(searching) => {
                let finding = searching.engine.advance(deadline, self.spent);
                self.clear = self.clear.max(searching.engine.clear());
                finding?.map(|finding| match finding {
                    Finding::Proved(cubes) => Stage::Checking(searching.invariant(&cubes)),
                    Finding::Reached { trace, is_shortest } => {
                        Stage::Replaying { trace: searching.reduction.lift(&self.circuit, &trace), is_shortest }
                    }
                })
            }
            Stage::Checking(invariant) => {
                invariant.check(&self.circuit, self.bad)?;
                Some(Stage::Done(Progress::Proved))
            }
            Stage::Replaying { trace, is_shortest } => {
                trace.check(&self.circuit, self.bad)?;
                Some(Stage::Done(Progress::Reached { trace: std::mem::take(trace), is_shortest: *is_shortest }))
            }
            Stage::Done(_) => None,
        })
    }

    fn start(&self, leaders: Option<Leaders>) -> Result<Stage> {
        let wants_sweep = leaders.is_none();
        let reduction = Reduction::new(&self.circuit, self.bad, leaders.unwrap_or_else(|| unmerged(&self.circuit)))?;
        if reduction.bad == Signal::FALSE {
            return Ok(Stage::Checking(Invariant { leaders: reduction.leaders, excluded: Vec::new() }));
        }
        let cnf = Arc::new(Cnf::new(&reduction.circuit, &[reduction.bad])?);
        let engine = Engine::new(self.method, cnf.clone(), cnf.literal(reduction.bad), self.clear)?;
        Ok(Stage::Searching(Box::new(Searching { reduction, cnf, engine, wants_sweep, sweep: None })))
    }
}

impl Searching {
    /// Gives the sweep a turn. If that ends it with enough for a new start: the leaders of the original's nodes.
    fn sweep(&mut self, deadline: Ticks) -> Result<Option<Leaders>> {
        let Reduction { circuit, bad, .. } = &self.reduction;
        let sweep = match &mut self.sweep {
            Some(sweep) => sweep,
            none => none.insert(Sweep::new(circuit)?),
        };
        let proved = sweep.advance(circuit, deadline)?.map(|leaders| self.reduction.lift_leaders(leaders));
        let classes = sweep.classes();
        if classes.merged() * tuning().worthwhile_merging < circuit.aig.size()
            && bad.under(&classes.leaders) != Signal::FALSE
        {
            (self.sweep, self.wants_sweep) = (None, false);
            return Ok(None);
        }
        Ok(proved)
    }

    /// The invariant of the original that rules out `cubes`.
    fn invariant(&self, cubes: &[Vec<Lit>]) -> Invariant {
        let origin = |&literal: &Lit| {
            let latch = self.reduction.circuit.latches[self.cnf.latch_position(literal).expect("cubes are of latches")];
            self.reduction.origin(latch.signal.negated_if(literal.is_negated()))
        };
        let excluded = cubes.iter().map(|cube| cube.iter().map(origin).collect()).collect();
        Invariant { leaders: self.reduction.leaders.clone(), excluded }
    }
}
