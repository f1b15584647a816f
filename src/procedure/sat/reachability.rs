//! Whether a signal of a circuit can become true, by engines that take turns.

use std::sync::Arc;
use std::task::Poll;

use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::solver::aig::Signal;
use crate::solver::circuit::{Circuit, Method, Progress, Search, Trace};

/// For a question that may go either way, and that nothing else is at work on.
pub const BOTH: &[Method] = &[Method::Bmc, Method::Ic3];

/// What results call `method`.
pub fn name(method: Method) -> &'static str {
    match method {
        Method::Bmc => "bmc",
        Method::Ic3 => "ic3",
    }
}

/// A run to the signal, which is true in no earlier frame.
pub struct Hit {
    circuit: Arc<Circuit>,
    pub trace: Trace,
    pub is_shortest: bool,
}

impl Hit {
    /// For each frame, the values of `signals`.
    pub fn values(&self, signals: &[Signal]) -> Result<Vec<Vec<bool>>> {
        self.trace.values(&self.circuit, signals)
    }

    /// The frames in which `signal` is true.
    pub fn frames_with(&self, signal: Signal) -> Result<Vec<usize>> {
        let values = self.values(&[signal])?;
        Ok((0..values.len()).filter(|&frame| values[frame][0]).collect())
    }

    /// The same run as another trace has it.
    pub fn retraced(&self, circuit: &Arc<Circuit>, trace: Trace) -> Self {
        Self { circuit: circuit.clone(), trace, is_shortest: self.is_shortest }
    }
}

/// One such question. It keeps its answer, so a task that has paused can ask again from the top.
pub struct Reachability {
    circuit: Arc<Circuit>,
    target: Signal,
    /// Each with the work that it has had.
    searches: Vec<(Ticks, Method, Search)>,
    answer: Option<Option<Arc<Hit>>>,
    /// The one that had the last turn.
    pub method: Method,
    /// No run to the signal has up to so many frames.
    pub clear: usize,
}

impl Reachability {
    pub fn new(circuit: Circuit, target: Signal, methods: &[Method]) -> Self {
        let circuit = Arc::new(circuit);
        let searches =
            methods.iter().map(|&method| (0, method, Search::new(circuit.clone(), target, method))).collect();
        let answer = (target == Signal::FALSE).then_some(None);
        Self { circuit, target, searches, answer, method: methods[0], clear: 0 }
    }

    /// The run, or none if it is proved that there is none. It is pending if the clock has passed `end` before that.
    pub fn poll(&mut self, end: Ticks) -> Poll<Result<Option<Arc<Hit>>>> {
        loop {
            let (start, is_alone) = (budget::clock(), self.searches.len() == 1);
            let behind = self.searches.iter_mut().min_by_key(|(work, ..)| *work).filter(|_| start < end);
            let (None, Some((work, method, search))) = (&self.answer, behind) else {
                return self.answer.clone().map_or(Poll::Pending, |answer| Poll::Ready(Ok(answer)));
            };
            let turn = if is_alone { Ticks::MAX } else { tuning().shortest_turn.max(*work / 2) };
            let progress = search.advance(turn.min(end - start));
            budget::tick(1)?;
            (*work, self.method) = (*work + (budget::clock() - start), *method);
            self.clear = self.clear.max(search.clear());
            self.answer = match progress? {
                Progress::Open => continue,
                Progress::Proved => Some(None),
                Progress::Reached { trace, is_shortest } => {
                    let mut hit = Hit { circuit: self.circuit.clone(), trace, is_shortest };
                    let first = hit.frames_with(self.target)?.first().copied();
                    first.into_iter().for_each(|first| hit.trace.inputs.truncate(first + 1));
                    Some(Some(Arc::new(hit)))
                }
            };
            self.searches.clear();
        }
    }
}
