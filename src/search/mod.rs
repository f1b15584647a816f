//! Searches over a model and over its product with an automaton, explicit and symbolic. Knows no formula.

pub mod explicit;
mod lasso;
mod product;
mod refuter;
mod setwise;
mod space;
pub mod symbolic;

pub use lasso::{Lasso, path};
pub use product::{Listed, Marks, Product, Reader, Searchable};
pub use refuter::Refuter;
pub use space::{FairSets, Guarded, SetwiseSpace, Space};
