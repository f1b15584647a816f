//! When to collect garbage and to sift, and how large the cache gets. No result depends on these.

use crate::base::budget::MILLISECOND;

/// The first collection comes at this many nodes. Fewer take only a few megabytes, and many are used again.
pub const FIRST_COLLECTION: usize = 1 << 18;
/// Each later one comes when the nodes have grown by this factor, which keeps its cost to a constant for each new node.
pub const GROWTH_BETWEEN_COLLECTIONS: usize = 3;

/// Sifting starts at this many live nodes: smaller diagrams are quick in any order.
pub const FEWEST_NODES_TO_SIFT: usize = 20_000;
/// Until the operations have taken [`LONG_JOB`] ticks it waits for this many, as the job may end before it pays.
pub const FEWEST_NODES_TO_SIFT_EARLY: usize = 150_000;
/// What counts as a job that will go on for a while.
pub const LONG_JOB: u64 = 280 * MILLISECOND;
/// A block is moved no further once the diagrams are larger than at its best place by one part in this many.
pub const SIFTING_SLACK: usize = 8;
/// Sifting is worthwhile if it saves one node in this many.
pub const WORTHWHILE_SAVING: usize = 20;
/// How often in a row the share of work for sifting is halved when it is not worthwhile. Some share must remain, for
/// later diagrams may gain more.
pub const MOST_HALVINGS: u32 = 3;

/// Up to this many entries the cache grows with the work done, however few the nodes: it takes only 2 MB.
pub const ROOMY_CACHE: u64 = 1 << 17;
/// Beyond that it has an entry for this many nodes. A larger one saves fewer steps than its slower reads cost.
pub const NODES_PER_CACHE_ENTRY: usize = 2;
/// More entries than this miss the processor's caches too often to pay.
pub const LARGEST_CACHE: usize = 1 << 22;
