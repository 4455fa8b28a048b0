//! The format of `NAME.test.toml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Deserialize;
use tailor_clients::{Invocation, Program, scontrol};
use tailor_core::policy::Rule;
use tailor_core::{Answer, Identity, Policy, Request, Verdict, closest};
use toml::Spanned;

use crate::check;
use crate::diagnostics::Remark;

/// What a word processor puts for a space or a quote.
const LOOKALIKES: [char; 5] = ['\u{a0}', '\u{202f}', '“', '‘', '«'];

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
    user: Option<String>,
    groups: Option<Vec<String>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
    pub verdict: Spanned<Verdict>,
    pub options: Option<Spanned<Options>>,
    pub rules: Option<Spanned<Vec<Spanned<String>>>>,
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
        let origin = check::Origin { owner, default_partition: None, time: check::now() };
        let wrong = |message: String| Remark::new(self.command.span(), message);
        let words = shlex::split(self.command.get_ref())
            .ok_or_else(|| wrong("a quote is not closed".to_owned()))?;
        let (name, args) = words.split_first().map_or(("", &[][..]), |(name, args)| (name, args));
        if let Some(script) = self.script.as_ref().filter(|_| name != "sbatch") {
            return Err(Remark::new(script.span(), "only sbatch takes a script"));
        }
        if name == "scontrol" && args.first().is_some_and(|verb| verb == "update") {
            let fields = scontrol::update(&args[1..]).map_err(wrong)?;
            return Ok(origin.decide(policy, &Request::update(&fields)).into());
        }
        let program = Program::named(name).ok_or_else(|| {
            wrong("the command must be sbatch, srun, salloc or scontrol update".to_owned())
        })?;

        // The line endings are those of the test file, not a choice of the case.
        let script = self.script.as_ref().map(|script| script.get_ref().replace("\r\n", "\n"));
        let script = script.as_deref().map(str::as_bytes);
        let invocation = Invocation { script, env: &self.env, ..Invocation::new(program, args) };
        let job =
            invocation.submit().map_err(|why| wrong(format!("{name} refuses this: {why}")))?;
        Ok(check::merge(check::judge(policy, &job, &origin)))
    }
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
