//! The `tailor` command.

fn main() -> std::process::ExitCode {
    tailor_cli::main()
}
