//! How a condition from a file is shown in results.

use crate::model::counters::{Machine, Sort as Values};
use crate::solver::arithmetic::{Formula, Sort, Symbol, Variable};

/// A condition with more parts than this would fill the screen.
const MOST_PARTS: usize = 40;

/// `condition` as a state test, or `otherwise` if it is long.
pub fn shown(machine: &Machine, condition: &Formula, otherwise: &str) -> String {
    let is_long = |part: &Formula| part.node().parts().len() > MOST_PARTS;
    if condition.walk(|part| !is_long(part)).enumerate().any(|(seen, part)| seen > MOST_PARTS || is_long(part)) {
        return otherwise.into();
    }
    condition.to_test(&|variable: Variable| Symbol {
        name: machine.variables[variable.index()].name.clone(),
        sort: match machine.sort(variable) {
            Values::Enumeration(values) => Sort::Enumeration(values.iter().map(ToString::to_string).collect()),
            _ => Sort::Integer,
        },
    })
}
