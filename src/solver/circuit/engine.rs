//! BMC or IC3 on one encoded circuit, up to a proof or a run that is as short as is worth making it.

use std::sync::Arc;

use super::bmc::Bmc;
use super::cnf::Cnf;
use super::ic3::{Answer, Ic3};
use super::trace::Trace;
use crate::base::Result;
use crate::base::budget::{Ticks, tuning};
use crate::solver::sat::Lit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Finds shortest runs, and proves only what merging equal signals does.
    Bmc,
    /// Finds runs and proofs.
    Ic3,
}

pub enum Engine {
    Bmc(Bmc),
    Ic3(Ic3),
    /// IC3 has found `trace`, and BMC looks for a shorter one. The search had spent `found_at` by then.
    Shortening {
        bmc: Bmc,
        trace: Trace,
        found_at: Ticks,
    },
}

pub enum Finding {
    Reached {
        trace: Trace,
        is_shortest: bool,
    },
    /// The cubes of latches that an inductive invariant rules out.
    Proved(Vec<Vec<Lit>>),
}

impl Engine {
    /// It is known that no run of at most `clear` frames ends in `bad`.
    pub fn new(method: Method, cnf: Arc<Cnf>, bad: Lit, clear: usize) -> Result<Self> {
        Ok(match method {
            Method::Bmc => Self::Bmc(Bmc::new(cnf, bad, clear, Vec::new())),
            Method::Ic3 => Self::Ic3(Ic3::new(cnf, bad)?),
        })
    }

    /// No run of at most so many frames ends in the bad signal.
    pub fn clear(&self) -> usize {
        match self {
            Self::Bmc(bmc) | Self::Shortening { bmc, .. } => bmc.clear,
            Self::Ic3(ic3) => ic3.clear(),
        }
    }

    /// The run that it is shortening, if it has got that far.
    pub fn trace(&self) -> Option<&Trace> {
        if let Self::Shortening { trace, .. } = self { Some(trace) } else { None }
    }

    /// Works until the clock reads `deadline`, for a search that has `spent` so much.
    pub fn advance(&mut self, deadline: Ticks, spent: Ticks) -> Result<Option<Finding>> {
        Ok(match self {
            Self::Bmc(bmc) => {
                bmc.advance(usize::MAX, deadline)?.map(|trace| Finding::Reached { trace, is_shortest: true })
            }
            Self::Ic3(ic3) => match ic3.advance(deadline)? {
                None => None,
                Some(Answer::Proved(cubes)) => Some(Finding::Proved(cubes)),
                Some(Answer::Reached(trace)) => {
                    *self = Self::Shortening { bmc: ic3.as_bmc(), trace, found_at: spent };
                    None
                }
            },
            Self::Shortening { bmc, trace, found_at } => {
                if let Some(shorter) = bmc.advance(trace.inputs.len() - 1, deadline)? {
                    *trace = shorter;
                }
                let (lengths_left, so_far) = ((trace.inputs.len() - 1 - bmc.clear) as Ticks, spent - *found_at);
                // Once it is slow, a length takes about as long as all before it.
                let is_hopeless = so_far >= tuning().least_shortening
                    && so_far * lengths_left >= *found_at * tuning().shortening_factor;
                let is_shortest = lengths_left == 0;
                (is_shortest || is_hopeless).then(|| Finding::Reached { trace: trace.clone(), is_shortest })
            }
        })
    }
}
