//! Searches over a model and over its product with an automaton, explicit and symbolic. Knows no formula.

pub mod explicit;
mod lasso;
mod product;
mod refuter;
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
pub use space::{FairSets, Guarded, SetwiseSpace, Space};
pub use weights::{Heaviest, Rounds, Weight, Weights, heaviest_states};
pub use window::Windowed;
