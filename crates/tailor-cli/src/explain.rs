//! `tailor explain`: the policy as a Markdown page for the site's users.

use std::env;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use tailor_core::vocabulary::Word;
use tailor_core::{
    Check, Language, Mode, Policy, closest, explain, explain_check, explain_rule, printable,
};

use crate::cluster_file::ClusterArg;
use crate::output::{self, Output};
use crate::policy_file::{POLICY_HELP, PolicyFile};
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = "\
Examples:
  tailor explain > job-rules.md
  tailor explain --cluster live > job-rules.md
  tailor explain --language fr site.toml > regles.md
  tailor explain --rule low-memory";

/// Write the policy as a Markdown page for the site's users
///
/// The page shows the hardware, the share of each GPU type, and each rule in plain words. Rules in
/// audit mode or turned off are left out.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The language of the page [default: the policy's, or your locale's]
    #[arg(long, value_parser = languages())]
    language: Option<Language>,
    /// Explain only this rule, or this built-in check
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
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
    let section = match (&args.rule, PolicyFile::find(args.policy.as_deref())) {
        (None, Ok(file)) => return write_page(args, &load(args, &file)?, out),
        (Some(id), Ok(file)) => section(args, Some(&load(args, &file)?), id)?,
        // A check is the same everywhere, so needs no policy.
        (Some(id), Err(error)) if args.policy.is_none() => {
            section(args, None, id).or(Err(error))?
        }
        (Some(_), Err(error)) => return Err(error),
        (None, Err(error)) => meant_as_id(args, error)?,
    };
    writeln!(out, "{section}");
    Ok(Status::Fine)
}

fn load(args: &Args, file: &PolicyFile) -> Result<Policy> {
    Ok(file.parse()?.on(args.cluster.load()?))
}

fn language(args: &Args, policy: Option<&Policy>) -> Language {
    let fixed = args.language.or_else(|| policy?.language.fixed());
    fixed.unwrap_or_else(|| Language::of_locale(|name| env::var(name).ok()))
}

/// The rule `id`, or else the check of that name.
fn section(args: &Args, policy: Option<&Policy>, id: &str) -> Result<String> {
    let (id, language) = (id.trim_matches(['[', ']', ' ']), language(args, policy));
    let rules = policy.iter().flat_map(|policy| {
        let site = policy.cluster(None).site;
        policy
            .rules
            .iter()
            .filter_map(move |rule| Some((rule, explain_rule(rule, site, language)?)))
    });
    if let Some((rule, section)) = rules.clone().find(|(rule, _)| rule.id == id) {
        if matches!(rule.mode, Mode::Audit | Mode::Off) {
            output::warn(format!("this rule touches no job, as its mode is {}", rule.mode.key()));
        }
        return Ok(section);
    }
    Check::named(id).map(|check| explain_check(check, language)).ok_or_else(|| {
        let ids = rules.map(|(rule, _)| rule.id.as_str());
        let known = Vec::from_iter(ids.chain(Check::ALL.iter().map(|check| check.name)));
        Error::new(format!("there is no rule or check `{}`", printable(id))).help(
            closest(id, known.iter().copied()).map_or_else(
                || format!("use one of {}", known.join(", ")),
                |id| format!("did you mean `{id}`?"),
            ),
        )
    })
}

/// Users type the id that ends a message where the policy goes. `error` says that it is none.
fn meant_as_id(args: &Args, error: Error) -> Result<String> {
    let word = args.policy.as_deref().and_then(Path::to_str);
    let Some(id) = word.filter(|word| !word.contains('/') && !word.ends_with(".toml")) else {
        return Err(error);
    };
    let policy = PolicyFile::find(None).and_then(|file| load(args, &file)).ok();
    section(args, policy.as_ref(), id).map_err(|_| {
        let other = format!("for a rule, type `tailor explain --rule {} POLICY`", printable(id));
        let help = Vec::from_iter(error.help.clone().into_iter().chain([other])).join("; ");
        error.help(help)
    })
}

fn write_page(args: &Args, policy: &Policy, out: &mut Output) -> Result<Status> {
    args.cluster.remind(policy);
    let (page, hidden) = explain(policy, policy.cluster(None).site, language(args, Some(policy)));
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
