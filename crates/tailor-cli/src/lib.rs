//! The `tailor` command: try a policy before it touches a user.
//!
//! Each subcommand is a module with an `Args` type and a `run` function.
#![forbid(unsafe_code)]

mod cases;
mod check;
mod cluster_file;
mod diagnostics;
mod doctor;
mod explain;
mod generate;
mod in_force;
mod init;
mod inputs;
mod live;
pub mod output;
pub mod policy_file;
mod release;
mod replay;
mod report;
mod schema;
pub mod slurm_conf;
pub mod source;
pub mod status;
mod sync;
mod table;
mod tally;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use output::Output;
use status::{Result, Status};

const AFTER_HELP: &str = "\
Examples:
  tailor check job.sh                      What this cluster would do with a job
  tailor check --policy jean-zay job.sh    The same under a shipped policy
  tailor init > tailor.toml                A first policy for this cluster
  tailor replay decisions.jsonl            What the policy would have done to past jobs

Exit status:
  0  accepted, or all is well
  1  rejected, or there is a finding
  2  bad usage, or a bad policy";

/// Try a slurm-tailor policy before it touches a user
#[derive(Parser)]
#[command(name = "tailor", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Check(check::Args),
    Validate(validate::Args),
    Test(cases::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Replay(replay::Args),
    Report(report::Args),
    Explain(explain::Args),
    Sync(sync::Args),
    Generate(generate::Args),
}

impl Command {
    fn run(&self, out: &mut Output) -> Result<Status> {
        match self {
            Self::Check(args) => check::run(args, out),
            Self::Validate(args) => validate::run(args, out),
            Self::Test(args) => cases::run(args, out),
            Self::Init(args) => init::run(args, out),
            Self::Doctor(args) => doctor::run(args, out),
            Self::Replay(args) => replay::run(args, out),
            Self::Report(args) => report::run(args, out),
            Self::Explain(args) => explain::run(args, out),
            Self::Sync(args) => sync::run(args, out),
            Self::Generate(args) => generate::run(args, Cli::command(), out),
        }
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    let mut out = Output::stdout();
    let outcome = command.run(&mut out);
    let written = out.finish();
    match outcome.and_then(|status| written.map(|()| status)) {
        Ok(status) => status.into(),
        Err(error) => {
            output::fail(&error);
            Status::Unusable.into()
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn every_subcommand_has_examples() {
        let cli = super::Cli::command();
        cli.clone().debug_assert();
        for command in cli.get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.starts_with("Examples:\n"), "{}", command.get_name());
        }
    }
}
