//! The policy numbers: they decide how long a check takes and which counterexample it gives, never its answer.
//!
//! Amounts of work are in ticks. Tests shrink the thresholds, so that small random cases reach the code for large inputs.

/// Ticks in about a millisecond.
pub const MILLISECOND: u64 = 100_000;

/// One value for each policy number. [`budget::tuning`](super::budget::tuning) gives those in force.
#[derive(Debug)]
pub struct Tuning {
    /// The shortest round of a race. Threads meet after each, which takes some tens of microseconds.
    pub shortest_round: u64,
    /// A round is this share of the race so far, so an entrant learns that much late that its work is not wanted.
    pub rounds_per_race: u64,

    /// The work that listing the states has to itself. Most small models need no more, and so never build a BDD.
    pub symbolic_delay: u64,
    /// The work before a search backwards joins. It pays only where the reachable states are hard to find.
    pub backward_delay: u64,
    /// The work on finding states before the first look at those found.
    pub first_slice: u64,
    /// Each slice of work is this many times the one before, so that all looks cost little more than the last.
    pub slice_growth: u64,
    /// The least work for one question in one slice.
    pub least_share: u64,
    /// About what it takes to list a state of a simple model and look at it. BDDs that have found all the states
    /// leave the listing in the race while that many ticks for each are within `listing_odds` times their own work.
    pub ticks_per_listed_state: u64,
    /// See `ticks_per_listed_state`. Each property costs less on a list, so that may take longer to make.
    pub listing_odds: u64,
    /// The work for showing, from the types alone, that one rule cannot go wrong.
    pub type_proof: u64,
    /// The work for a chunk of states that one thread expands.
    pub chunk_work: u64,

    /// From this many edges, one search of a space takes long enough to be worth a thread.
    pub large_space: usize,
    /// A subformula that properties share is answered beforehand if that takes at most so many passes over the edges.
    pub sharing_passes: u64,
    /// The same as work, where the states are not listed.
    pub sharing_work: u64,
    /// The first plan has this many passes over the model to itself. A monitor of modest size takes fewer.
    pub plan_passes: u64,
    /// The least work before the second plan joins, before the later ones do, and before the plain one does behind
    /// better ones. Each further plan slows the others down, so the less likely it is to win, the later it comes.
    pub plan_delays: [u64; 3],
    /// From this many tests that can each change once, a search has more states than a SAT solver needs steps.
    pub many_tests: usize,
    /// From this many turns between `B` and `E`, unminimised monitors are hopeless.
    pub deep_nesting: usize,
    /// After this many subformulas too large to minimise, the rest are likely to be built on those.
    pub failed_minimisations: usize,
    /// With up to this many letters, a monitor keeps a row of steps for each term, and else a hash table.
    pub dense_letters: usize,

    /// By default, a search for a warning gets this much work, and a share of what the check took. A person does not
    /// notice it, and it is enough for the models that one writes by hand.
    pub warning_work: u64,
    /// That share, as a divisor.
    pub warning_share: u64,
    /// The further work for the intervals that `[E]` misses, which are about as hard to check as the property.
    pub missed_start_work: u64,
    /// The work that an explanation may take whatever the check took.
    pub explanation_work: u64,
    /// What it may take besides, for each state of its run.
    pub explanation_per_state: u64,
}

impl Tuning {
    /// The numbers for real use.
    pub const DEFAULT: Self = Self {
        shortest_round: MILLISECOND / 2,
        rounds_per_race: 4,
        symbolic_delay: MILLISECOND,
        backward_delay: 500 * MILLISECOND,
        first_slice: 10 * MILLISECOND,
        slice_growth: 8,
        least_share: MILLISECOND,
        ticks_per_listed_state: 100,
        listing_odds: 4,
        type_proof: 5 * MILLISECOND,
        chunk_work: MILLISECOND / 4,
        large_space: 100_000,
        sharing_passes: 200,
        sharing_work: 1000 * MILLISECOND,
        plan_passes: 50,
        plan_delays: [MILLISECOND / 2, 15 * MILLISECOND, 60 * MILLISECOND],
        many_tests: 12,
        deep_nesting: 4,
        failed_minimisations: 4,
        dense_letters: 32,
        warning_work: MILLISECOND,
        warning_share: 40,
        missed_start_work: 9 * MILLISECOND,
        explanation_work: 10 * MILLISECOND,
        explanation_per_state: 500,
    };

    /// Numbers under which a model of a few states counts as large.
    #[cfg(test)]
    pub const TINY: Self = Self {
        shortest_round: 200,
        symbolic_delay: 0,
        backward_delay: 0,
        first_slice: 20,
        slice_growth: 2,
        least_share: 2000,
        chunk_work: 10,
        large_space: 0,
        plan_passes: 0,
        plan_delays: [0; 3],
        many_tests: 1,
        deep_nesting: 2,
        dense_letters: 1,
        ..Self::DEFAULT
    };

    /// The length of the next round of a race that has taken `elapsed` so far.
    pub fn round_length(&self, elapsed: u64) -> u64 {
        self.shortest_round.max(elapsed / self.rounds_per_race)
    }
}
