//! `tailor validate`: a policy's errors and warnings.

use std::path::PathBuf;

use annotate_snippets::Level;

use crate::diagnostics::Remark;
use crate::output::{Output, counted};
use crate::policy_file::{POLICY_HELP, PolicyFile};
use crate::status::{Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor validate                The cluster's policy
  tailor validate draft.toml     A policy that is not installed yet

Exit status:
  0  valid
  1  valid, with warnings
  2  not valid";

/// Show a policy's errors and warnings
///
/// Every error is shown at once, with its place and a suggestion. A warning is about a rule that
/// can never apply, or rules in an order that defeats one.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = POLICY_HELP, value_hint = clap::ValueHint::FilePath)]
    policy: Option<PathBuf>,
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let file = PolicyFile::find(args.policy.as_deref())?;
    let policy = file.parse()?;
    let warnings = policy.warnings();
    let warning_count = warnings.len();
    for warning in warnings {
        Remark::from(warning).show(Level::WARNING, &file.source, &mut Output::stderr());
    }

    let (pools, rules) = (counted(policy.pools.len(), "pool"), counted(policy.rules.len(), "rule"));
    write!(out, "{} is valid: {pools}, {rules}", file.source.name);
    if warning_count > 0 {
        write!(out, ", {}", counted(warning_count, "warning"));
    }
    writeln!(out);
    Ok(Status::finding_if(warning_count > 0))
}
