//! `tailor explain`: the policy as a Markdown page for the site's users.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tailor_core::{Language, explain};

use crate::cluster_file::ClusterArg;
use crate::output::Output;
use crate::policy_file::{POLICY_HELP, PolicyFile};
use crate::status::{Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor explain > job-rules.md
  tailor explain --cluster live > job-rules.md
  tailor explain --language fr site.toml > regles.md";

/// Write the policy as a Markdown page for the site's users
///
/// The page shows the hardware, the share of each GPU type, and each rule in plain words. Rules in
/// audit mode or turned off are left out.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The language of the page [default: the policy's]
    #[arg(long, value_parser = languages())]
    language: Option<Language>,
    #[command(flatten)]
    cluster: ClusterArg,
    #[arg(help = POLICY_HELP, value_hint = clap::ValueHint::FilePath)]
    policy: Option<PathBuf>,
}

fn languages() -> impl TypedValueParser<Value = Language> {
    PossibleValuesParser::new(Language::ALL.map(Language::code))
        .try_map(|code| Language::from_code(&code).ok_or("unknown language"))
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let policy = PolicyFile::find(args.policy.as_deref())?.parse()?.on(args.cluster.load()?);
    args.cluster.remind(&policy);
    let language = args.language.or(policy.language.fixed());
    let (page, hidden) =
        explain(&policy, policy.cluster(None).site, language.unwrap_or(Language::English));
    writeln!(out, "{page}");
    if !hidden.is_empty() {
        let ids = hidden.join(", ");
        writeln!(
            Output::stderr(),
            "tailor: left out, being in audit mode or off, or about a hidden partition: {ids}"
        );
    }
    Ok(Status::Fine)
}
