//! The option that chooses the notation of a table.

use super::args::choice;
use super::console::Console;
use crate::base::{Error, Result};
use crate::report::table::{Notation, Table};

const NOTATIONS: &[(&str, Notation, &str)] = &[
    ("text", Notation::Text, "For a terminal"),
    ("markdown", Notation::Markdown, "GitHub's Markdown"),
    ("csv", Notation::Csv, "Comma-separated values"),
    ("latex", Notation::Latex, "A tabular environment"),
];

#[derive(clap::Args)]
pub(super) struct TableArgs {
    /// Print the results as a table, in this notation
    #[arg(long, value_name = "NOTATION", value_parser = choice(NOTATIONS), help_heading = "Output")]
    table: Option<Notation>,
}

impl TableArgs {
    pub fn is_given(&self) -> bool {
        self.table.is_some()
    }

    pub fn notation(&self, console: &Console) -> Result<Notation> {
        if console.json && self.table.is_some() {
            return Err(Error::input("--table and --json cannot be used together"));
        }
        Ok(self.table.unwrap_or_default())
    }
}

impl Console {
    pub fn print_table(&self, table: &Table, notation: Notation) -> Result<()> {
        let text = table.render(notation, self.width);
        if notation != Notation::Text && !self.aside {
            return self.print_file(text);
        }
        self.print(text);
        Ok(())
    }
}
