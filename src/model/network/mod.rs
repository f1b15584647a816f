//! Networks: models with any number of processes, in which that number is a symbol.
//!
//! The processes stand in a row of *cells*, numbered from 0. A cell has the elements with its index of all the arrays
//! that grow with the size. Each other variable is shared. All cells take each step at once, and an input tells which
//! process moves, so the meaning at each size is that of a [`System`](crate::model::system::System).

mod definition;
mod shape;
mod terms;

pub use definition::{Network, Rules, Sort, Variable};
pub use shape::{Shape, Topology};
pub use terms::{BinderId, INFINITY, OWN, Term, TermId, Terms, plus, times};
