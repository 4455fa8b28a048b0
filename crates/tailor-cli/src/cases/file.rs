//! The format of `NAME.test.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;
use tailor_clients::{Invocation, Program, Submission, scontrol};
use tailor_core::cluster::past::{JobKey, Past};
use tailor_core::policy::Rule;
use tailor_core::{Answer, Identity, JobFields, Policy, Request, Verdict, closest};
use toml::Spanned;

use super::past;
use crate::check;
use crate::diagnostics::Remark;

/// What a word processor puts for a space or a quote.
const LOOKALIKES: [char; 5] = ['\u{a0}', '\u{202f}', '“', '‘', '«'];

const ONLY_SBATCH: &str = "only sbatch takes a script";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// The cluster file, from the folder of this one.
    pub cluster: Option<PathBuf>,
    #[serde(default)]
    case: Vec<Case>,
}

/// One `[[case]]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: Spanned<String>,
    command: Spanned<String>,
    script: Option<Spanned<String>>,
    job: Option<Spanned<String>>,
    sender: Option<Spanned<String>>,
    user: Option<String>,
    #[serde(rename = "submit-host")]
    submit_host: Option<String>,
    groups: Option<Vec<String>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    past: Option<Spanned<Vec<past::Runs>>>,
    pub verdict: Spanned<Verdict>,
    pub options: Option<Spanned<Options>>,
    pub rules: Option<Spanned<Vec<Spanned<String>>>>,
    pub checks: Option<Spanned<BTreeSet<String>>>,
    pub says: Option<Spanned<Vec<Spanned<String>>>>,
}

/// The options that a case expects to be changed.
type Options = BTreeMap<String, OptionValue>;

/// The value that an option ends with.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string, an integer, true or false")]
pub enum OptionValue {
    Flag(bool),
    Number(i64),
    Text(String),
    /// What TOML makes of `env.NAME = "value"`.
    Group(Options),
}

/// Each case with the policy's answer, or else everything that is wrong with the file.
pub fn decide(file: File, policy: &Policy) -> Result<Vec<(Case, Answer)>, Vec<Remark>> {
    let mut errors = Vec::new();
    let mut names = BTreeSet::new();
    let mut decided = Vec::new();
    for case in file.case {
        if !names.insert(case.name.get_ref().clone()) {
            errors.push(Remark::new(case.name.span(), "an earlier case has this name"));
        }
        errors.extend(case.unknown_rules(policy));
        match case.decide(policy) {
            Ok(answer) => decided.push((case, answer)),
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok(decided) } else { Err(errors) }
}

pub fn parse(bytes: &[u8]) -> Result<File, Remark> {
    let text = std::str::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        Remark::new(at..at + 1, "this is not UTF-8").help("save the file as UTF-8")
    })?;
    toml::from_str(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let is_pasted = text.get(span.start..).is_some_and(|rest| rest.starts_with(LOOKALIKES));
        let help = is_pasted.then(|| "use plain spaces and straight quotes".to_owned());
        Remark { help, ..Remark::new(span, error.message()) }
    })
}

impl Case {
    fn unknown_rules(&self, policy: &Policy) -> Vec<Remark> {
        let ids = || policy.rules.iter().map(|rule| rule.id.as_str()).chain(Rule::RESERVED_IDS);
        let listed = self.rules.iter().flat_map(Spanned::get_ref);
        let unknown = listed.filter(|id| !ids().any(|known| known == id.get_ref()));
        unknown
            .map(|id| Remark {
                help: closest(id.get_ref(), ids()).map(|id| format!("did you mean `{id}`?")),
                ..Remark::new(id.span(), format!("the policy has no rule `{id}`"))
            })
            .collect()
    }

    fn decide(&self, policy: &Policy) -> Result<Answer, Remark> {
        let owner = Identity { user: self.user.clone(), groups: self.groups.clone() };
        let origin =
            check::Origin { owner, default_partition: None, time: check::now(), past: None };
        let words = words(&self.command)?;
        let ["scontrol", "update", ..] = Vec::from_iter(words.iter().map(String::as_str))[..]
        else {
            if let Some(key) = self.job.as_ref().or(self.sender.as_ref()) {
                return Err(Remark::new(
                    key.span(),
                    "only scontrol update takes a job or a sender",
                ));
            }
            let job = self.submit(&self.command)?;
            let origin = check::Origin { past: self.past(&job)?, ..origin };
            return Ok(check::merge(check::judge(policy, &job, &origin)));
        };
        let fields =
            scontrol::update(&words[2..]).map_err(|why| Remark::new(self.command.span(), why))?;
        let job = match (&self.job, &self.script) {
            (Some(command), _) => Some(self.stored(command, policy, &origin)?),
            (None, Some(script)) => return Err(Remark::new(script.span(), ONLY_SBATCH)),
            (None, None) => None,
        };
        let name = self.sender.as_ref().map(|name| name.get_ref().clone());
        if name.as_deref().is_some_and(|name| is_operator(name, policy)) {
            return Ok(Answer::default());
        }
        let (sender, batch) = (Identity { user: name, groups: None }, (None, &self.env));
        let request =
            Request::update(&fields, job.as_ref()).with_batch(&batch).with_sender(&sender);
        Ok(origin.decide(policy, &request).into())
    }

    fn past(&self, job: &Submission) -> Result<Option<Past>, Remark> {
        let Some(runs) = &self.past else { return Ok(None) };
        let key =
            || JobKey::new(self.user.as_ref()?, job.components.first()?.fields.name.as_ref()?);
        let key = key().ok_or_else(|| {
            Remark::new(runs.span(), "only a job with an owner and a name of its own has a past")
                .help("give `user`, and a --job-name")
        })?;
        Ok(Some(past::of(key, runs.get_ref())))
    }

    fn submit(&self, command: &Spanned<String>) -> Result<Submission, Remark> {
        let wrong = |message: String| Remark::new(command.span(), message);
        let words = words(command)?;
        let (name, args) = words.split_first().map_or(("", &[][..]), |(name, args)| (name, args));
        if let Some(script) = self.script.as_ref().filter(|_| name != "sbatch") {
            return Err(Remark::new(script.span(), ONLY_SBATCH));
        }
        let is_job = self.job.as_ref().is_some_and(|job| job.span() == command.span());
        let program = Program::named(name).ok_or_else(|| {
            wrong(match is_job {
                true => "the job must come from sbatch, srun or salloc".to_owned(),
                false => "the command must be sbatch, srun, salloc or scontrol update".to_owned(),
            })
        })?;

        // The line endings are those of the test file, not a choice of the case.
        let script = self.script.as_ref().map(|script| script.get_ref().replace("\r\n", "\n"));
        let script = script.as_deref().map(str::as_bytes);
        let invocation = Invocation {
            script,
            host: self.submit_host.as_deref(),
            env: &self.env,
            ..Invocation::new(program, args)
        };
        invocation.submit().map_err(|why| wrong(format!("{name} refuses this: {why}")))
    }

    /// What Slurm holds of the job that `command` submits: its first component, as corrected.
    /// A job that the policy would refuse is taken to be older than the policy.
    fn stored(
        &self,
        command: &Spanned<String>,
        policy: &Policy,
        origin: &check::Origin,
    ) -> Result<JobFields, Remark> {
        let Submission { script, mut components, .. } = self.submit(command)?;
        let first = components.swap_remove(0);
        let batch = (script.as_deref(), &first.env);
        let request = Request::new(&first.fields).with_batch(&batch);
        let decision = origin.decide(policy, &request);
        let rewrite = decision.rewrite(Invocation::new(Program::Sbatch, &[]).release);
        let mut job = rewrite.map_or_else(|| first.fields.clone(), |rewrite| rewrite.fields);
        job.partition = job.partition.or(policy.cluster(None).default_partition.map(str::to_owned));
        let (account, qos) = decision.account_and_qos();
        job.account = job.account.or(account.map(str::to_owned));
        job.qos = job.qos.or(qos.map(str::to_owned));
        Ok(job)
    }
}

/// Whether the controller would leave this user's updates unjudged.
fn is_operator(name: &str, policy: &Policy) -> bool {
    let user = policy.cluster(None).inventory().and_then(|cluster| cluster.users.get(name));
    name == "root" || user.is_some_and(|user| user.admin_level.is_some())
}

fn words(command: &Spanned<String>) -> Result<Vec<String>, Remark> {
    shlex::split(command.get_ref())
        .ok_or_else(|| Remark::new(command.span(), "a quote is not closed"))
}

/// Each option under its full name, such as `env.NAME`, with its value as a decision spells it.
pub fn flattened(options: &Options) -> BTreeMap<String, String> {
    let entries = |(name, value): (&String, &OptionValue)| match value {
        OptionValue::Flag(flag) => vec![(name.clone(), flag.to_string())],
        OptionValue::Number(number) => vec![(name.clone(), number.to_string())],
        OptionValue::Text(text) => vec![(name.clone(), text.clone())],
        OptionValue::Group(group) => flattened(group)
            .into_iter()
            .map(|(key, text)| (format!("{name}.{key}"), text))
            .collect(),
    };
    options.iter().flat_map(entries).collect()
}
