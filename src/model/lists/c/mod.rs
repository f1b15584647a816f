//! Reads C. It lowers what `main` can reach, with each call written out, and refuses by name whatever of that lies
//! outside the class. The rest only has to parse, as a preprocessed file starts with hundreds of declarations.

mod calls;
mod declarations;
mod expressions;
mod library;
mod lowering;
mod operators;
mod order;
mod parse;
mod statements;
mod types;

use std::sync::Arc;

use self::lowering::Lowering;
use super::program::{Instruction, Program};
use crate::base::{Error, Result, Source, Stamp, with_deep_stack};
use crate::syntax::preprocessor::{Dialect, no_files, preprocess};

pub fn read(source: &Source) -> Result<Arc<Program>> {
    let source = &preprocess(source, Dialect::C, &mut no_files)?;
    let stack = parse::stack_for(source)?;
    let read = || {
        let (unit, survey) = parse::unit(source)?;
        let mut lowering = Lowering::new(source, survey);
        lowering.file(&unit)?;
        let no_main = || Error::at(&source.span(0..0), "this file defines no function `main`, where a run would start");
        let (main, start) = (*lowering.functions.get("main").ok_or_else(no_main)?, lowering.target());
        lowering.place(start);
        lowering.inline(main, None, main.node.declarator.span)?;
        lowering.emit(Instruction::Exit);
        // Only now is it known which globals are used.
        let entry = lowering.code.len();
        lowering.initialise_statics()?;
        lowering.emit(Instruction::Jump(start));
        let main = lowering.span(main.node.declarator.span);
        let (code, variables, layouts, labels) = lowering.finish();
        let program = Program { code, entry, variables, layouts, labels, main, stamp: Stamp::fresh() };
        program.start().map(|_| Arc::new(program))
    };
    with_deep_stack(|| stacker::maybe_grow(stack, stack, read))
}
