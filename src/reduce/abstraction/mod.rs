//! Localisation (Kurshan 1994): a system with only some of its rules, in which the other variables are free. It has
//! every run of the system, and more. Where one of those is spurious, a SAT solver tells which rules to put back
//! (Clarke, Grumberg, Jha, Lu and Veith 2000; Chauhan and others 2002).

mod parts;
mod replay;

pub use parts::Parts;
pub use replay::{Letter, Replay, Replayed, Word};
