//! The `hscheck` program.

fn main() -> std::process::ExitCode {
    hscheck::cli::main()
}
