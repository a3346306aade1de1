//! The `minerguard` program.

fn main() -> std::process::ExitCode {
    minerguard::commands::main()
}
