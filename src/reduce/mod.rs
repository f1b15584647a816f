//! Smaller models with the same answers. A run that is found on one is lifted to the model itself before it is examined.

pub mod abstraction;
mod cone;
pub mod network;
mod pair;
mod reduction;
mod symmetry;
mod tableau;

pub use pair::Pair;
pub use reduction::Reduction;
pub use symmetry::{Family, Portrait, Swaps};
pub use tableau::Tableau;

use crate::base::Result;
use crate::logic::Needs;
use crate::model::{Dynamics, Form};

/// A smaller model on which the properties with these `needs` have the answers that they have on `model`, if there is one.
pub fn reduce(model: &dyn Dynamics, needs: &Needs) -> Result<Option<Box<dyn Reduction>>> {
    let Some(Form::System(system)) = model.form() else { return Ok(None) };
    Ok(cone::Cone::of(system, needs)?.map(|cone| Box::new(cone) as _))
}
