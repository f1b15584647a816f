//! `hscheck completions` and `hscheck man`, both made from the definitions of the arguments.

use std::io::{self, Write};

use clap_complete::{Generator, Shell};

use super::console::Console;
use super::status::{Failure, Status};

/// Print the script that completes hscheck's arguments in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hscheck completions bash > ~/.local/share/bash-completion/completions/hscheck")]
pub(super) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, program: clap::Command, console: &Console) -> Result<Status, Failure> {
        let mut script = Vec::new();
        self.shell.generate(&built(program), &mut script);
        console.print_file(String::from_utf8_lossy(&script))?;
        Ok(Status::Ok)
    }
}

/// Print the manual page
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hscheck man | man -l -")]
pub(super) struct Man;

impl Man {
    pub fn run(self, program: clap::Command, console: &Console) -> Result<Status, Failure> {
        let mut page = Vec::new();
        write_page(&mut page, &built(program)).expect("writing to memory does not fail");
        console.print_file(String::from_utf8_lossy(&page))?;
        Ok(Status::Ok)
    }
}

fn built(program: clap::Command) -> clap::Command {
    let mut program = program.bin_name("hscheck").disable_help_subcommand(true);
    program.build();
    program
}

/// One page for the whole program, with a section for each command.
fn write_page(page: &mut Vec<u8>, program: &clap::Command) -> io::Result<()> {
    let whole = clap_mangen::Man::new(program.clone());
    whole.render_title(page)?;
    whole.render_name_section(page)?;
    whole.render_synopsis_section(page)?;
    write_verbatim(page, "DESCRIPTION", program)?;
    for command in program.get_subcommands() {
        let (own, mut sections) = (clap_mangen::Man::new(command.clone()), Vec::new());
        own.render_synopsis_section(&mut sections)?;
        own.render_options_section(&mut sections)?;
        write_verbatim(page, &format!("hscheck {}", command.get_name()), command)?;
        page.write_all(String::from_utf8_lossy(&sections).replace("\n.SH ", "\n.SS ").as_bytes())?;
    }
    Ok(())
}

/// A section with what a command is for and its examples, whose lines stay as they are.
fn write_verbatim(page: &mut Vec<u8>, heading: &str, command: &clap::Command) -> io::Result<()> {
    use clap_mangen::roff::{Roff, roman};
    let mut roff = Roff::new();
    roff.control("SH", [heading]).text(command.get_about().map(|about| roman(format!("{about}."))).as_slice());
    roff.control("PP", []).control("nf", []);
    roff.text(command.get_after_help().map(|examples| roman(examples.to_string())).as_slice());
    roff.control("fi", []).to_writer(page)
}
