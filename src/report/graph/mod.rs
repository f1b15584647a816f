//! Pictures of a model's graph.

mod layout;
mod scene;
mod svg;

pub(crate) use scene::Scene;
pub(crate) use svg::picture;
