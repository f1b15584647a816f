//! The fairness of the cells that a crowd does not tell apart (Pnueli, Xu and Zuck 2002).
//!
//! Each fair run, at any size, meets two constraints for each local state. There are only so many cells, so if they
//! leave it again and again, they enter it again and again. And if from some step on it is never empty and no cell
//! leaves it, one cell stays there for ever, and meets its own fairness constraints there.

use super::moves::Move;
use super::query::Query;
use super::scene::Cell;
use super::structure::Abstracted;
use crate::base::Interner;

/// The local states that have been met. After the atoms, a label has some bits for each, as far as they fit: that a cell
/// surely leaves it, that one may enter it, and for each constraint that it has cells which all stay and do not meet that.
#[derive(Default)]
pub struct Progress(Interner<Cell>);

/// The first bit of the local state with that `number`, if it has bits.
fn first_bit(number: usize, query: &Query) -> Option<usize> {
    let width = 2 + query.justice_of_each.len();
    Some(query.atoms.len() + number * width).filter(|first| query.is_about_runs && first + width <= u64::BITS as usize)
}

impl Progress {
    /// Those bits for `step`.
    pub(super) fn label(&mut self, step: &Move, query: &Query) -> u64 {
        let (all_owed, mut owed, mut paid, mut label) = (!(u64::MAX << query.justice_of_each.len()), 0, 0, 0);
        for flow in step.flows.iter().filter(|_| query.is_about_runs) {
            let mut placed =
                |cell: &Cell, bits: u64| first_bit(self.0.intern(cell.clone()), query).map_or(0, |first| bits << first);
            let (has_cells, mut elsewhere) =
                (flow.amount.least > 0, flow.targets.iter().filter(|&target| *target != flow.from));
            label |= elsewhere.clone().fold(0, |label, target| label | placed(target, 2));
            label |= placed(&flow.from, (has_cells && !flow.targets.contains(&flow.from)).into());
            owed |= placed(&flow.from, if has_cells { all_owed << 2 } else { 0 });
            paid |= placed(&flow.from, elsewhere.next().map_or(flow.fair, |_| all_owed) << 2);
        }
        label | owed & !paid
    }

    /// `abstracted` with the constraints.
    pub(super) fn added_to(&self, mut abstracted: Abstracted, query: &Query) -> Abstracted {
        for first in (0..self.0.values().len()).filter_map(|number| first_bit(number, query)) {
            let fairness = &mut abstracted.fairness;
            fairness.compassion.extend(query.literal(first, true).zip(query.literal(first + 1, true)));
            fairness
                .justice
                .extend((0..query.justice_of_each.len()).filter_map(|it| query.literal(first + 2 + it, false)));
        }
        abstracted
    }
}
