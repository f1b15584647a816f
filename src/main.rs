//! The `hscheck` program.

#[global_allocator]
static ALLOCATOR: hscheck::CountingAllocator = hscheck::CountingAllocator;

fn main() -> std::process::ExitCode {
    hscheck::run_program()
}
