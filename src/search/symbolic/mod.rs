//! The symbolic backend: sets of states as BDDs.
