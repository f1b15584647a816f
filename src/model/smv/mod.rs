//! SMV models: flattening to one typed transition system, and listing its states.

pub mod system;
