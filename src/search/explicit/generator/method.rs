//! The two ways to carry out a plan, and which is in use.
//!
//! Remembering the solutions of parts is quickest where they read few bits, and columns are where they read many. How
//! many of those vary shows only as the states are listed, so the way that costs more keeps a small share of the work.

use super::memo::Memo;
use super::plan::StepPlan;
use super::program::Program;
use crate::base::Result;
use crate::base::budget::{self, Ticks, tuning};
use crate::model::system::Builder;

#[derive(Default)]
pub(super) struct Method {
    pub memo: Memo,
    /// One for each case, unless some has none. They are made once the work so far pays for that.
    programs: Option<Option<Vec<Program>>>,
    is_by_columns: bool,
    /// For the memo and for the columns: the work so far, and that for a thousand states when it was last used.
    spent: [Ticks; 2],
    rates: [Ticks; 2],
}

impl Method {
    /// The programs, if they are to be used.
    pub fn programs(&self) -> Option<&[Program]> {
        self.programs.as_ref()?.as_deref().filter(|_| self.is_by_columns)
    }

    /// About how many states the way in use expands with so much `work`.
    pub fn states_for(&self, work: Ticks) -> usize {
        let own = self.rates[usize::from(self.is_by_columns)];
        (1000 * work / if own == 0 { self.rates[0] } else { own }.max(1)) as usize
    }

    /// Notes that so many `states` took so much `work`, and chooses the way for the next.
    pub fn account(&mut self, plan: &StepPlan, work: Ticks, states: usize) -> Result<()> {
        let used = usize::from(self.is_by_columns);
        self.spent[used] += work;
        self.rates[used] = 1 + 1000 * work / states as Ticks;
        if self.programs.is_none() && self.spent[0] > tuning().column_delay * (100 + plan.system.nodes.len() as Ticks) {
            self.programs = Some(budget::within(self.spent[0].max(tuning().least_share), || compile(plan))?.flatten());
        }
        let cheaper = usize::from(self.rates[1] < self.rates[0]);
        let is_other_due = self.spent[1 - cheaper] * tuning().dearer_way_share < self.spent[cheaper];
        self.is_by_columns = matches!(self.programs, Some(Some(_))) && (cheaper == 1) != is_other_due;
        Ok(())
    }
}

fn compile(plan: &StepPlan) -> Result<Option<Vec<Program>>> {
    budget::tick(10 * plan.system.nodes.len())?;
    let mut nodes = Builder::new(plan.system.clone());
    let cases = plan.cases.iter().map(|case| {
        let parts = &plan.parts[case.parts.clone()];
        let written = Vec::from_iter(parts.iter().flat_map(|part| part.writes.iter().copied()));
        Program::new(&mut nodes, &plan.packing, &Vec::from_iter(parts.iter().flat_map(|part| part.tests())), &written)
    });
    cases.collect()
}
