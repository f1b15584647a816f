//! Making the gates of a graph again, over other variables.

use crate::base::Result;
use crate::solver::aig::{Aig, Signal};
use crate::solver::gates::Gates;

/// Makes `roots` again in `gates`, with what `variable` gives for each of theirs. Tells what each signal became.
pub fn copy<G: Gates, V: FnMut(&mut G, Signal) -> G::Signal>(
    source: &Aig,
    roots: &[Signal],
    gates: &mut G,
    mut variable: V,
) -> Result<impl Fn(&G, Signal) -> G::Signal + use<G, V>> {
    let image = |images: &[G::Signal], gates: &G, signal: Signal| {
        if signal.is_negated() { gates.not(&images[signal.index()]) } else { images[signal.index()].clone() }
    };
    let mut images = vec![gates.constant(true); source.size()];
    for node in source.cone(roots.iter().copied()).ones().filter(|&node| node != Signal::TRUE.index()) {
        images[node] = match source.operands(node) {
            Some(operands) => gates.all(&operands.map(|operand| image(&images, gates, operand)))?,
            None => variable(gates, Signal::new(node)),
        };
    }
    Ok(move |gates: &G, signal| image(&images, gates, signal))
}
