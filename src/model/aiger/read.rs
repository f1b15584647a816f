//! Reads AIGER. Nothing is allocated for a count in the header, so one that the file does not bear out costs nothing.

use std::collections::BTreeMap;

use super::file::{Aiger, Section};
use super::scanner::{Number, Scanner};
use crate::base::{HashMap, Result, Source, Span, budget};
use crate::solver::aig::Signal;
use crate::solver::circuit::Circuit;

/// How many inputs a circuit may have, and how many latches. The inputs of a binary file take no room in it.
const MAX_VARIABLES: usize = 1 << 20;

/// Where the items of a file were written.
pub struct Places {
    source: Source,
    /// By section, a number of each item's line.
    items: [Vec<Number>; 7],
}

impl Places {
    pub fn of(&self, section: Section, position: usize) -> Span {
        let Number { start, end, .. } = self.items[section as usize][position];
        self.source.span(start..end)
    }

    pub fn header(&self) -> Span {
        self.source.span(0.."aig".len())
    }
}

/// What a variable of the file is.
#[derive(Clone, Copy)]
enum Definition {
    Built(Signal),
    /// A gate that is yet to be built, by its position.
    Gate(usize),
    /// A gate whose operands are being built.
    Open,
}

struct Reader<'a> {
    scanner: Scanner<'a>,
    is_binary: bool,
    greatest_variable: usize,
    /// What the header announces, by section.
    counts: [usize; 7],
    definitions: HashMap<usize, Definition>,
    /// The literal of each gate, and its operands.
    gates: Vec<[Number; 3]>,
    circuit: Circuit,
}

impl Aiger {
    /// Reads a file of either kind, which its first word tells. `name` appears in messages.
    pub fn read(name: &str, bytes: &[u8]) -> Result<(Self, Places)> {
        let (mut reader, gates) = Reader::at_header(Scanner::new(name, bytes))?;
        let mut items = <[Vec<Number>; 7]>::default();
        for section in Section::ALL.into_iter().filter(|&section| section != Section::Fairness) {
            let lines = (0..reader.counts[section as usize]).map(|_| reader.item(section));
            items[section as usize] = lines.collect::<Result<_>>()?;
        }
        let justice = items[Section::Justice as usize].iter().map(|size| reader.literal_lines(size.value));
        let justice = justice.collect::<Result<Vec<_>>>()?;
        items[Section::Fairness as usize] = reader.literal_lines(reader.counts[Section::Fairness as usize])?;
        reader.read_gates(gates)?;
        let symbols = reader.symbols()?;

        reader.signals(&Vec::from_iter(reader.gates.iter().map(|gate| gate[0])))?;
        let mut signals = |section: Section| reader.signals(&items[section as usize]);
        let (next, outputs, bad) = (signals(Section::Latches)?, signals(Section::Outputs)?, signals(Section::Bad)?);
        let (constraints, fairness) = (signals(Section::Constraints)?, signals(Section::Fairness)?);
        let justice = justice.iter().map(|literals| reader.signals(literals)).collect::<Result<_>>()?;
        let mut circuit = Circuit { constraints, ..reader.circuit };
        circuit.latches.iter_mut().zip(next).for_each(|(latch, next)| latch.next = next);
        let places = Places { source: reader.scanner.source(), items };
        Ok((Self { circuit, outputs, bad, justice, fairness, symbols }, places))
    }
}

impl<'a> Reader<'a> {
    /// Reads the header, and gives the number of gates too.
    fn at_header(mut scanner: Scanner<'a>) -> Result<(Self, usize)> {
        let is_binary = scanner.eat("aig");
        if !is_binary && !scanner.eat("aag") {
            return Err(scanner.expected("`aag` or `aig`"));
        }
        let greatest = scanner.next_number("the greatest variable")?;
        let inputs = scanner.next_number("the number of inputs")?;
        let latches = scanner.next_number("the number of latches")?;
        let outputs = scanner.next_number("the number of outputs")?;
        let gates = scanner.next_number("the number of gates")?.value;
        let mut counts = [inputs.value, latches.value, outputs.value, 0, 0, 0, 0];
        for count in &mut counts[Section::Bad as usize..] {
            *count = scanner.optional_number("a number of properties or constraints")?.unwrap_or_default().value;
        }
        scanner.end_line()?;
        if let Some(count) = [inputs, latches].into_iter().find(|count| count.value > MAX_VARIABLES) {
            let message = format!("a circuit may have at most {MAX_VARIABLES} inputs, and as many latches");
            return Err(scanner.error_at(count, message));
        }
        let defined = gates.saturating_add(inputs.value + latches.value);
        if greatest.value < defined || is_binary && greatest.value > defined {
            let message = format!("this does not fit the {defined} inputs, latches and gates that follow it");
            return Err(scanner.error_at(greatest, message));
        }
        let definitions = HashMap::from_iter([(0, Definition::Built(Signal::FALSE))]);
        let (greatest_variable, circuit) = (greatest.value, Circuit::default());
        Ok((Self { scanner, is_binary, greatest_variable, counts, definitions, gates: Vec::new(), circuit }, gates))
    }

    fn in_range(&self, literal: Number) -> Result<Number> {
        if literal.value / 2 > self.greatest_variable {
            let message = format!("by the header, no literal is above {}", 2 * self.greatest_variable as u64 + 1);
            return Err(self.scanner.error_at(literal, message));
        }
        Ok(literal)
    }

    /// The literal that the next input, latch or gate defines. A binary file leaves it out.
    fn new_literal(&mut self, what: &str) -> Result<Number> {
        budget::tick(10)?;
        if self.is_binary {
            return Ok(Number { value: 2 * self.definitions.len(), start: self.scanner.at, end: self.scanner.at });
        }
        let literal = self.scanner.number(what)?;
        let complaint = match literal.value {
            0 | 1 => "a constant cannot be defined",
            value if value % 2 == 1 => "a negated literal cannot be defined",
            value if self.definitions.contains_key(&(value / 2)) => "this literal is already defined",
            _ => return self.in_range(literal),
        };
        Err(self.scanner.error_at(literal, complaint))
    }

    /// Reads the line of one item. Gives its literal, a latch's next value, or the size of a justice property.
    fn item(&mut self, section: Section) -> Result<Number> {
        let number = match section {
            Section::Inputs => {
                let literal = self.new_literal("an input")?;
                self.definitions.insert(literal.value / 2, Definition::Built(self.circuit.input()));
                literal
            }
            Section::Latches => self.latch()?,
            Section::Justice => self.scanner.number("the size of a justice property")?,
            _ => self.scanner.number("a literal")?,
        };
        if section != Section::Inputs || !self.is_binary {
            self.scanner.end_line()?;
        }
        budget::tick(5)?;
        Ok(number)
    }

    fn latch(&mut self) -> Result<Number> {
        let literal = self.new_literal("a latch")?;
        let read = if self.is_binary { Scanner::number } else { Scanner::next_number };
        let next = read(&mut self.scanner, "the next value of a latch")?;
        let reset = self.scanner.optional_number("the initial value of a latch")?.unwrap_or_default();
        if reset.value > 1 && reset.value != literal.value {
            let message = format!("this latch starts at 0, at 1, or with its own literal {} at either", literal.value);
            return Err(self.scanner.error_at(reset, message));
        }
        let signal = self.circuit.latch((reset.value <= 1).then_some(reset.value == 1));
        self.definitions.insert(literal.value / 2, Definition::Built(signal));
        Ok(next)
    }

    fn literal_lines(&mut self, count: usize) -> Result<Vec<Number>> {
        (0..count).map(|_| self.item(Section::Fairness)).collect()
    }

    fn read_gates(&mut self, count: usize) -> Result<()> {
        self.scanner.binary_start = self.is_binary.then_some(self.scanner.at);
        for position in 0..count {
            let literal = self.new_literal("a gate")?;
            let first = self.operand(literal)?;
            let second = self.operand(first)?;
            if !self.is_binary {
                self.scanner.end_line()?;
            }
            self.definitions.insert(literal.value / 2, Definition::Gate(position));
            self.gates.push([literal, first, second]);
        }
        Ok(())
    }

    /// In a binary file it is given by how much less it is than `previous`.
    fn operand(&mut self, previous: Number) -> Result<Number> {
        if !self.is_binary {
            return self.scanner.next_number("an operand");
        }
        let difference = self.scanner.packed_number()?;
        let value = previous.value.checked_sub(difference.value);
        let value = value.ok_or_else(|| self.scanner.error_at(difference, "a gate has an operand below 0"))?;
        Ok(Number { value, ..difference })
    }

    /// Reads the symbol table, which ends with the file or where a comment starts.
    fn symbols(&mut self) -> Result<BTreeMap<(Section, usize), String>> {
        let (scanner, mut symbols) = (&mut self.scanner, BTreeMap::new());
        // ABC puts data of its own right after the `c` of the comment.
        while !matches!(scanner.rest(), [] | [b'c'] | [b'c', ..b'0' | b':'.., ..]) {
            budget::tick(20)?;
            let is_next = |section: &Section| char::from(scanner.rest()[0]) == section.letter();
            let section = Section::ALL.into_iter().find(is_next);
            let section = section.ok_or_else(|| scanner.expected("a symbol, a comment or the end of the file"))?;
            scanner.at += 1;
            let position = scanner.number("a position")?;
            let item = || format!("`{}{}`", section.letter(), position.value);
            if position.value >= self.counts[section as usize] {
                return Err(scanner.error_at(position, format!("the circuit has no {} to name", item())));
            } else if !scanner.eat(" ") {
                return Err(scanner.expected("a name"));
            } else if symbols.insert((section, position.value), scanner.name()?.into()).is_some() {
                return Err(scanner.error_at(position, format!("{} already has a name", item())));
            }
            scanner.end_line()?;
        }
        Ok(symbols)
    }

    fn signals(&mut self, literals: &[Number]) -> Result<Vec<Signal>> {
        literals.iter().map(|&literal| self.signal(literal)).collect()
    }

    fn built(&self, literal: Number) -> Option<Signal> {
        match self.definitions.get(&(literal.value / 2))? {
            Definition::Built(signal) => Some(signal.negated_if(literal.value % 2 == 1)),
            Definition::Gate(_) | Definition::Open => None,
        }
    }

    /// Builds the gates that `wanted` reads, which a text file may have in any order.
    fn signal(&mut self, wanted: Number) -> Result<Signal> {
        let (mut literal, mut readers) = (wanted, Vec::new());
        loop {
            budget::tick(8)?;
            let variable = self.in_range(literal)?.value / 2;
            let position = match self.definitions.get(&variable) {
                None => return Err(self.scanner.error_at(literal, "no input, latch or gate defines this literal")),
                Some(Definition::Open) => return Err(self.scanner.error_at(literal, "a gate depends on itself")),
                Some(&Definition::Gate(position)) => position,
                Some(Definition::Built(signal)) => match readers.pop() {
                    Some(position) => position,
                    None => return Ok(signal.negated_if(wanted.value % 2 == 1)),
                },
            };
            let [gate, first, second] = self.gates[position];
            let definition;
            (definition, literal) = match (self.built(first), self.built(second)) {
                (Some(first), Some(second)) => (Definition::Built(self.circuit.aig.and(first, second)), gate),
                (built, _) => {
                    readers.push(position);
                    (Definition::Open, if built.is_none() { first } else { second })
                }
            };
            self.definitions.insert(gate.value / 2, definition);
        }
    }
}
