//! Writes AIGER.

use super::file::{Aiger, Section};
use crate::solver::aig::Signal;

impl Aiger {
    /// The file, with the gates in binary (`.aig`) or as text (`.aag`). Gates that nothing reads are left out.
    pub fn write(&self, is_binary: bool) -> Vec<u8> {
        let circuit = &self.circuit;
        let [inputs, latches, outputs, bad, constraints, _, fairness] = Section::ALL.map(|it| self.signals(it));
        let (conditions, justice) = ([&outputs[..], &bad, &constraints].concat(), self.justice.concat());
        let next = circuit.latches.iter().map(|latch| &latch.next);
        let cone = circuit.aig.cone(next.chain(&conditions).chain(&justice).chain(&fairness).copied());
        let gates = Vec::from_iter(circuit.aig.gates().filter(|&(node, _)| cone[node]));
        // Node 0 is true, and literal 0 is false.
        let mut literals = vec![1; circuit.aig.size()];
        let nodes = inputs.iter().chain(&latches).map(|it| it.index()).chain(gates.iter().map(|gate| gate.0));
        nodes.zip(1..).for_each(|(node, variable)| literals[node] = 2 * variable);
        let literal = |signal: Signal| literals[signal.index()] ^ usize::from(signal.is_negated());

        let mut file = Vec::from(if is_binary { "aig " } else { "aag " });
        let mut header = vec![inputs.len() + latches.len() + gates.len(), inputs.len(), latches.len(), outputs.len()];
        header.extend([gates.len(), bad.len(), constraints.len(), self.justice.len(), fairness.len()]);
        // The header of version 1.0 has five numbers, and older readers take no more.
        while header.len() > 5 && header.pop_if(|count| *count == 0).is_some() {}
        push_line(&mut file, header);
        inputs.iter().filter(|_| !is_binary).for_each(|&input| push_line(&mut file, [literal(input)]));
        for latch in &circuit.latches {
            let reset = latch.initial.map_or(literal(latch.signal), usize::from);
            let numbers = [(!is_binary).then(|| literal(latch.signal)), Some(literal(latch.next))];
            push_line(&mut file, numbers.into_iter().flatten().chain((reset != 0).then_some(reset)));
        }
        let sizes = self.justice.iter().map(Vec::len);
        let lines = conditions.into_iter().map(literal).chain(sizes);
        lines.chain(justice.into_iter().chain(fairness).map(literal)).for_each(|it| push_line(&mut file, [it]));
        for (node, operands) in gates {
            let [a, b] = operands.map(literal);
            let (gate, first, second) = (literals[node], a.max(b), a.min(b));
            if is_binary {
                [gate - first, first - second].into_iter().for_each(|difference| push_packed(&mut file, difference));
            } else {
                push_line(&mut file, [gate, first, second]);
            }
        }
        for ((section, position), name) in &self.symbols {
            file.extend(format!("{}{position} {name}\n", section.letter()).bytes());
        }
        file
    }
}

fn push_line(file: &mut Vec<u8>, numbers: impl IntoIterator<Item = usize>) {
    file.extend(Vec::from_iter(numbers.into_iter().map(|number| number.to_string())).join(" ").bytes());
    file.push(b'\n');
}

fn push_packed(file: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        file.push(number as u8 | 0x80);
        number >>= 7;
    }
    file.push(number as u8);
}
