//! Monitors: automata that read a trace state by state, built only as far as a search takes them.
