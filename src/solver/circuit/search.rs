//! One engine at work on one signal, from the circuit as it was given to an answer that has been checked on it.

use std::sync::Arc;

use super::bmc::Bmc;
use super::certificate::Invariant;
use super::cnf::Cnf;
use super::ic3::{Answer, Ic3};
use super::netlist::Circuit;
use super::reduction::{Leaders, Reduction, unmerged};
use super::sweep::Sweep;
use super::trace::Trace;
use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::solver::aig::Signal;
use crate::solver::sat::{Lit, Solver};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Finds shortest runs, and proves only what merging equal signals does.
    Bmc,
    /// Finds runs and proofs.
    Ic3,
}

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
pub struct Search {
    circuit: Arc<Circuit>,
    bad: Signal,
    method: Method,
    clear: usize,
    /// The work so far.
    spent: Ticks,
    stage: Stage,
}

enum Stage {
    Unstarted,
    Searching(Box<Searching>),
    /// BMC looks for a shorter run than `trace`, until the work so far is `limit`.
    Shortening {
        problem: Box<Problem>,
        bmc: Box<Bmc>,
        trace: Trace,
        limit: Ticks,
    },
    Checking(Invariant),
    Done(Progress),
}

/// What an engine works on.
struct Problem {
    reduction: Reduction,
    cnf: Arc<Cnf>,
    bad: Lit,
}

enum Engine {
    Bmc(Bmc),
    Ic3(Ic3),
}

/// An engine, which takes turns with a sweep until that is done.
struct Searching {
    problem: Problem,
    engine: Engine,
    sweep: Option<Sweep>,
    is_swept: bool,
    /// The work of the engine, and of the sweep.
    work: [Ticks; 2],
}

impl Search {
    /// It does no work yet.
    pub fn new(circuit: Arc<Circuit>, bad: Signal, method: Method) -> Self {
        Self { circuit, bad, method, clear: 0, spent: 0, stage: Stage::Unstarted }
    }

    /// No run of at most so many frames ends with the signal true.
    pub fn clear(&self) -> usize {
        self.clear
    }

    /// Does about `work` ticks more.
    pub fn advance(&mut self, work: Ticks) -> Result<Progress> {
        let deadline = budget::clock().saturating_add(work.max(1));
        loop {
            let now = budget::clock();
            match &self.stage {
                Stage::Done(progress) => return Ok(progress.clone()),
                _ if now >= deadline => return Ok(Progress::Open),
                _ => {}
            }
            let next = self.step(deadline.min(now + tuning().circuit_turn.max(self.spent / 8)));
            self.spent += budget::clock() - now;
            if let Some(next) = next? {
                self.stage = next;
            }
        }
    }

    /// Works until `deadline`, and gives the next stage if it gets there.
    fn step(&mut self, deadline: Ticks) -> Result<Option<Stage>> {
        let circuit = &*self.circuit;
        Ok(match &mut self.stage {
            Stage::Unstarted => Some(self.start(unmerged(circuit), false)?),
            Stage::Searching(searching)
                if !searching.is_swept && searching.work[1] * 4 < searching.work[0] * 4 as u64 =>
            {
                match searching.sweep(deadline)? {
                    Some(leaders) => Some(self.start(leaders, true)?),
                    None => None,
                }
            }
            Stage::Searching(searching) => {
                let start = budget::clock();
                let answer = match &mut searching.engine {
                    Engine::Bmc(bmc) => bmc.advance(usize::MAX, deadline).map(|it| it.map(Answer::Reached)),
                    Engine::Ic3(ic3) => ic3.advance(deadline),
                };
                searching.work[0] += budget::clock() - start;
                self.clear = self.clear.max(match &searching.engine {
                    Engine::Bmc(bmc) => bmc.clear,
                    Engine::Ic3(ic3) => ic3.clear(),
                });
                match answer? {
                    None => None,
                    Some(Answer::Proved(cubes)) => Some(Stage::Checking(searching.problem.invariant(&cubes))),
                    Some(Answer::Reached(trace)) => {
                        let Stage::Searching(searching) = std::mem::replace(&mut self.stage, Stage::Unstarted) else {
                            unreachable!()
                        };
                        let problem = Box::new(searching.problem);
                        let bmc = Box::new(Bmc::new(problem.cnf.clone(), problem.bad, self.clear));
                        let limit = tuning().least_shortening.max(self.spent * tuning().shortening_factor);
                        Some(Stage::Shortening { problem, bmc, trace, limit })
                    }
                }
            }
            Stage::Shortening { problem, bmc, trace, limit } => {
                if let Some(shorter) = bmc.advance(trace.inputs.len() - 1, deadline)? {
                    *trace = shorter;
                }
                self.clear = bmc.clear;
                let is_shortest = self.clear + 1 >= trace.inputs.len();
                if !is_shortest && self.spent < *limit {
                    return Ok(None);
                }
                let trace = problem.reduction.lift(circuit, trace);
                trace.check(circuit, self.bad)?;
                Some(Stage::Done(Progress::Reached { trace, is_shortest }))
            }
            Stage::Checking(invariant) => {
                invariant.check(circuit, self.bad)?;
                Some(Stage::Done(Progress::Proved))
            }
            Stage::Done(_) => None,
        })
    }

    fn start(&self, leaders: Leaders, is_swept: bool) -> Result<Stage> {
        let reduction = Reduction::new(&self.circuit, self.bad, leaders)?;
        if reduction.bad == Signal::FALSE {
            return Ok(Stage::Checking(Invariant { leaders: reduction.leaders, excluded: Vec::new() }));
        }
        let cnf = Arc::new(Cnf::new(&reduction.circuit, &[reduction.bad])?);
        let bad = cnf.literal(reduction.bad);
        let engine = match self.method {
            Method::Bmc => Engine::Bmc(Bmc::new(cnf.clone(), bad, self.clear)),
            Method::Ic3 => Engine::Ic3(Ic3::new(cnf.clone(), bad)?),
        };
        let problem = Problem { reduction, cnf, bad };
        Ok(Stage::Searching(Box::new(Searching { problem, engine, sweep: None, is_swept, work: [0; 2] })))
    }
}

impl Searching {
    /// Gives the sweep a turn. If it ends with a circuit that is worth a new start: the leaders in the original.
    fn sweep(&mut self, deadline: Ticks) -> Result<Option<Leaders>> {
        let (reduction, start) = (&self.problem.reduction, budget::clock());
        let sweep = match &mut self.sweep {
            Some(sweep) => sweep,
            none => none.insert(Sweep::new(&reduction.circuit)?),
        };
        let found = sweep.advance(&reduction.circuit, deadline)?;
        self.work[1] += budget::clock() - start;
        let merges_bad = sweep.leader(reduction.bad) == Signal::FALSE;
        if sweep.prospect() * 20 < reduction.circuit.aig.size()
            && !(merges_bad && (found.is_some() || sweep.prospect() > 0))
        {
            (self.sweep, self.is_swept) = (None, true);
            return Ok(None);
        }
        Ok(found.map(|found| {
            let mut leaders = reduction.leaders.clone();
            for (node, leader) in found.into_iter().enumerate() {
                leaders[reduction.origin(Signal::new(node)).index()] = reduction.origin(leader);
            }
            leaders
        }))
    }
}

impl Problem {
    /// The invariant of the original that rules out `cubes`.
    fn invariant(&self, cubes: &[Vec<Lit>]) -> Invariant {
        let origin = |literal: &Lit| {
            let latch = self.reduction.circuit.latches[literal.index() - Solver::RESERVED];
            self.reduction.origin(latch.signal.negated_if(literal.is_negated()))
        };
        let excluded = cubes.iter().map(|cube| cube.iter().map(origin).collect()).collect();
        Invariant { leaders: self.reduction.leaders.clone(), excluded }
    }
}
