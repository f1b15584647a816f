//! Searches over a model and over its product with an automaton, explicit, symbolic and by saturation. Knows no formula.

pub mod explicit;
mod lasso;
mod product;
pub mod pushdown;
mod refuter;
mod set_letters;
mod setwise;
mod setwise_weighted;
mod space;
pub mod symbolic;
pub mod symmetry;
pub mod threads;
mod weights;
mod window;

pub use lasso::{Lasso, path};
pub use product::{Listed, Marks, Product, Reader, Searchable};
pub use refuter::Refuter;
pub use space::{FairSets, Guarded, Leap, SetwiseSpace, Space};
pub use weights::{Heaviest, Rounds, Weight, Weights, heaviest_states};
pub use window::Windowed;
