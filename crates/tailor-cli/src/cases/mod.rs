//! `tailor test`: a policy's own test cases.

mod file;
mod past;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use annotate_snippets::Level;
use tailor_core::vocabulary::mail;
use tailor_core::{Answer, Memory, Minutes};

use self::file::{Case, flattened};
use crate::cluster_file;
use crate::diagnostics::{Remark, refuse};
use crate::output::{self, Output, counted};
use crate::policy_file::{POLICY_HELP, PolicyFile};
use crate::source::Source;
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = r#"Examples:
  tailor test site.toml          Runs site.test.toml, whose cases look like this:

  [[case]]
  name = "a slice gets its share of RAM"
  command = "sbatch --gres=gpu:3g.20gb:1"
  verdict = "changed"
  options = { mem-per-gpu = "125G" }
  rules = ["mig-memory"]

Exit status:
  0  every case passes, and every rule is reached
  1  a case fails, or no case reaches some rule
  2  bad usage, a bad policy or a bad test file"#;

/// Run the cases in NAME.test.toml against the policy NAME.toml
///
/// A case has a name, a command (sbatch, srun, salloc or scontrol update) and a verdict. It may give
/// a script, user, groups and env, and expect options, rules, checks, and texts that the answer says.
/// An update may give `job`, the command that submitted its job, and `sender`.
/// `cluster = "FILE"`, above the first case, names the cluster file that they are judged on.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = POLICY_HELP, value_hint = clap::ValueHint::FilePath)]
    policy: Option<PathBuf>,
    /// The cases, if they are not beside the policy: a file or `-`
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    cases: Option<PathBuf>,
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let named = args.policy.as_deref().map(policy_meant);
    let policy_file = PolicyFile::find(named.as_deref())?;
    let policy = policy_file.parse()?;
    let source = match &args.cases {
        Some(path) => Source::read(path)?,
        None => policy_file.cases()?,
    };
    let file = file::parse(&source.bytes).map_err(|error| refuse(&source, vec![error]))?;
    let beside = args.cases.as_ref().or(policy_file.path.as_ref()).and_then(|path| path.parent());
    let cluster = file.cluster.as_ref().map(|name| beside.unwrap_or(Path::new("")).join(name));
    let policy = policy.on(cluster.as_deref().map(cluster_file::read).transpose()?);
    let cases = file::decide(file, &policy).map_err(|errors| refuse(&source, errors))?;
    if cases.is_empty() {
        let error = Error::new(format!("{} has no [[case]]", source.name));
        return Err(error.help("`tailor test --help` shows one"));
    }

    let mut failed = 0;
    let mut reached = BTreeSet::new();
    for (case, answer) in &cases {
        reached.extend(acting_rules(answer));
        if let Some(failure) = failure(case, answer) {
            failure.show(Level::ERROR, &source, out);
            failed += 1;
        }
    }
    // Without a cluster file, `runnable` is unknown in every case.
    let reachable = policy.active_rules().filter(|rule| cluster.is_some() || !rule.comes_last());
    let unreached: Vec<_> = reachable.filter(|rule| !reached.contains(rule.id.as_str())).collect();
    for rule in &unreached {
        let remark =
            Remark::new(rule.span.clone(), format!("no case reaches the rule `{}`", rule.id));
        remark.show(Level::WARNING, &policy_file.source, out);
    }

    let found = failed > 0 || !unreached.is_empty();
    let result =
        if found { out.paint(output::ERROR, "failed") } else { out.paint(output::GOOD, "ok") };
    let (cases, unreached) = (counted(cases.len(), "case"), counted(unreached.len(), "rule"));
    writeln!(out, "{result}: {cases}, {failed} failing; {unreached} not reached");
    Ok(Status::finding_if(found))
}

/// Naming the test file means the policy beside it.
fn policy_meant(path: &Path) -> PathBuf {
    let stem = path.to_str().and_then(|path| path.strip_suffix(".test.toml"));
    stem.map_or(path.to_owned(), |stem| format!("{stem}.toml").into())
}

/// The rules that had something to do; for a rejected job, those that refuse it.
fn acting_rules(answer: &Answer) -> BTreeSet<&str> {
    let findings = answer.findings.iter().filter(|finding| finding.counts_under(answer.verdict));
    findings.map(|finding| finding.rule.as_str()).collect()
}

/// The value that each changed option ends with.
fn final_options(answer: &Answer) -> BTreeMap<String, &str> {
    let changes = answer.changes.iter();
    changes
        .map(|change| (change.option.to_string(), change.to.as_deref().unwrap_or("false")))
        .collect()
}

/// An option as a case would write it.
fn written((name, value): (&String, &&str)) -> String {
    let is_bare = value.parse::<bool>().is_ok() || value.parse::<i64>().is_ok();
    if is_bare { format!("{name} = {value}") } else { format!("{name} = {value:?}") }
}

/// `128000M` is `125G`, and `"4"` is `4`.
fn is_same(option: &str, expected: &str, actual: &str) -> bool {
    expected == actual
        || ((option.starts_with("mem") || option == "tmp")
            && expected.parse::<Memory>().is_ok_and(|m| actual.parse() == Ok(m)))
        || (option == "time" && expected.parse::<Minutes>().is_ok_and(|m| actual.parse() == Ok(m)))
        || (option == "mail-type"
            && mail::bits(expected).is_some_and(|it| mail::list(it) == actual))
}

/// The first expectation that does not hold, with the whole of what happened.
fn failure(case: &Case, answer: &Answer) -> Option<Remark> {
    let (options, rules) = (final_options(answer), acting_rules(answer));
    let wrong_verdict = Some(&case.verdict).filter(|verdict| *verdict.get_ref() != answer.verdict);
    let wrong_options = case.options.as_ref().filter(|expected| {
        let expected = flattened(expected.get_ref());
        let holds = |(name, value): (&String, &String)| {
            options.get(name.as_str()).is_some_and(|actual| is_same(name, value, actual))
        };
        expected.len() != options.len() || !expected.iter().all(holds)
    });
    let wrong_rules = case.rules.as_ref().filter(|expected| {
        rules != expected.get_ref().iter().map(|id| id.get_ref().as_str()).collect()
    });
    let findings = answer.findings.iter().filter(|finding| finding.counts_under(answer.verdict));
    let checks = BTreeSet::from_iter(findings.filter_map(|finding| finding.check.clone()));
    let wrong_checks = case.checks.as_ref().filter(|expected| *expected.get_ref() != checks);
    let unsaid = case.says.as_ref().and_then(|says| {
        let is_said = |text: &str| answer.messages.iter().any(|line| line.text.contains(text));
        match says.get_ref().as_slice() {
            [] if !answer.messages.is_empty() => Some((says.span(), "the user is told something")),
            texts => (texts.iter().find(|text| !is_said(text.get_ref())))
                .map(|text| (text.span(), "the user is not told this")),
        }
    });
    let (span, what) = (wrong_verdict.map(|verdict| (verdict.span(), "the verdict differs")))
        .or(wrong_options.map(|options| (options.span(), "the options differ")))
        .or(wrong_rules.map(|rules| (rules.span(), "the rules differ")))
        .or(wrong_checks.map(|checks| (checks.span(), "the checks differ")))
        .or(unsaid)?;

    let options: Vec<_> = options.iter().map(written).collect();
    let mut outcome = format!(
        "the policy gives\nverdict = \"{}\"\noptions = {{ {} }}\nrules = {:?}",
        answer.verdict,
        options.join(", "),
        Vec::from_iter(rules)
    );
    if !checks.is_empty() {
        outcome += &format!("\nchecks = {:?}", Vec::from_iter(checks));
    }
    answer.messages.iter().for_each(|line| outcome += &format!("\n# {}", line.text));
    Some(Remark::new(span, format!("{}: {what}", case.name)).help(outcome.replace("{  }", "{}")))
}
