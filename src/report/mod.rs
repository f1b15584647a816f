//! Results as text, JSON, JUnit, HTML and SVG.

pub(crate) mod graph;
pub(crate) mod html;
pub(crate) mod itf;
pub(crate) mod json;
pub(crate) mod junit;
mod markup;
pub(crate) mod mona;
pub(crate) mod style;
pub(crate) mod text;
pub(crate) mod view;
