//! What a `.timelines` file says.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::{Result, Span, budget};

/// A least and perhaps a greatest number of ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bounds {
    pub least: u32,
    pub most: Option<u32>,
}

impl Bounds {
    pub const ZERO: Self = Self::up_to(0);
    pub const POSITIVE: Self = Self { least: 1, most: None };

    pub const fn up_to(most: u32) -> Self {
        Self { least: 0, most: Some(most) }
    }

    pub fn shifted(self, by: i32) -> Self {
        let shift = |ticks: u32| ticks.saturating_add_signed(by);
        Self { least: shift(self.least), most: self.most.map(shift) }
    }
}

/// Timelines and their rules.
#[derive(Clone, Debug)]
pub struct Domain {
    pub timelines: Vec<Timeline>,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Debug)]
pub struct Timeline {
    pub name: Span,
    pub values: Vec<Value>,
    /// The values that it may start with, and those that it may end with.
    pub first: Vec<usize>,
    pub last: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub name: Span,
    pub duration: Bounds,
    pub successors: Vec<usize>,
}

/// A value of a timeline, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Activity {
    pub timeline: usize,
    pub value: usize,
}

/// Each stretch of the trigger needs a stretch of one of the alternatives, in the relation that goes with it.
#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Span,
    pub trigger: Activity,
    pub alternatives: Vec<(Relation, Activity)>,
}

/// How the trigger's stretch lies to the one that it needs, which is its target.
#[derive(Clone, Copy, Debug)]
pub enum Relation {
    /// It ends so long before the target starts.
    Before(Bounds),
    /// It starts so long after the target ends.
    After(Bounds),
    /// The two have so many ticks in common, at least one.
    Sharing { start: Lead, shared: Bounds, end: Lead },
}

/// Which of the two stretches starts or ends first, and by how much.
#[derive(Clone, Copy, Debug)]
pub enum Lead {
    Trigger(Bounds),
    Target(Bounds),
}

impl Timeline {
    /// Whether a value may follow itself, so that values alone do not tell its stretches apart.
    pub fn repeats(&self) -> bool {
        self.values.iter().enumerate().any(|(index, value)| value.successors.contains(&index))
    }

    /// The fewest ticks from the end of a stretch of `value` to the end of another, or else the greatest number.
    pub fn spacing(&self, value: usize) -> Result<u32> {
        let (mut open, mut is_done) = (BinaryHeap::from([(Reverse(0u32), value)]), vec![false; self.values.len()]);
        while let Some((Reverse(ticks), ended)) = open.pop() {
            if ended == value && ticks > 0 {
                return Ok(ticks);
            } else if !std::mem::replace(&mut is_done[ended], true) {
                let successors = &self.values[ended].successors;
                budget::tick(4 + 4 * successors.len())?;
                let after = |&next: &usize| (Reverse(ticks.saturating_add(self.values[next].duration.least)), next);
                open.extend(successors.iter().map(after));
            }
        }
        Ok(u32::MAX)
    }
}
