//! The option that chooses the notation of a table.

use super::Console;
use super::args::choice;
use crate::base::{Error, Result};
use crate::report::table::{Layout, Table};

const LAYOUTS: &[(&str, Layout, &str)] = &[
    ("text", Layout::Text, "For a terminal"),
    ("markdown", Layout::Markdown, "GitHub's Markdown"),
    ("csv", Layout::Csv, "Comma-separated values"),
    ("latex", Layout::Latex, "A tabular environment"),
];

#[derive(clap::Args)]
pub(super) struct TableArgs {
    /// The notation of the table [default: text]
    #[arg(long, value_name = "NOTATION", value_parser = choice(LAYOUTS), help_heading = "Output")]
    table: Option<Layout>,
}

impl TableArgs {
    pub fn layout(&self, console: &Console) -> Result<Layout> {
        if console.json && self.table.is_some() {
            return Err(Error::input("--table and --json cannot be used together"));
        }
        Ok(self.table.unwrap_or_default())
    }
}

impl Console {
    pub fn print_table(&self, table: &Table, layout: Layout) {
        let text = table.render(layout, self.width);
        if layout == Layout::Text { self.print(text) } else { self.print_file(text) }
    }
}
