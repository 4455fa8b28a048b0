//! A decision, with the lines that tell the user of it.

use serde::Serialize;

use super::line::{Line, Message};
use super::memory;
use super::topics::refusals::Refusal;
use crate::base::language::Language;
use crate::checks;
use crate::engine::{Act, Change, Decision, Finding, Level, Verdict};
use crate::policy::{Policy, Rule};
use crate::vocabulary::{Mode, OnError, Subject};

/// A worded [`Decision`]. It serializes as `tailor check --json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[expect(missing_docs, reason = "fields without a comment are the decision's")]
pub struct Answer {
    pub verdict: Verdict,
    pub changes: Vec<Change>,
    /// What the user is told.
    pub messages: Vec<Message>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown: Vec<String>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub refused_for: Option<Subject>,
}

impl From<Decision<'_>> for Answer {
    fn from(decision: Decision<'_>) -> Self {
        let messages = if decision.deeds.is_empty() { Vec::new() } else { lines(&decision) };
        let Decision { verdict, changes, findings, unknown, refused_for, .. } = decision;
        Self { verdict, changes, messages, unknown, findings, refused_for }
    }
}

fn lines(Decision { verdict, policy, deeds, remedies, job, .. }: &Decision<'_>) -> Vec<Message> {
    let request = job.request;
    let language = policy
        .language
        .fixed()
        .unwrap_or_else(|| Language::of_locale(|name| request.env_or_shell(name)));
    let quiet = request.env_or_shell("TAILOR_QUIET").unwrap_or_default();
    let is_muted = |rule: &str| quiet.split([',', ' ']).any(|id| id == "1" || id == rule);
    // Slurm prints every line as an error when it refuses a job, so the cause must stand alone.
    let stuck = deeds.iter().find(|deed| deed.finds_it_stuck()).map(|deed| deed.author.id());
    // A rule's minimum gives the figure to type, and a guess at a forgotten G would give another.
    let is_short = |act: &Act<'_>| act.cause().and_then(memory::shortfall).is_some();
    let has_a_figure =
        || deeds.iter().any(|deed| !is_muted(deed.author.id()) && deed.acts.iter().any(is_short));
    let is_heard = |line: &Message| match stuck.filter(|rule| !is_muted(rule)) {
        _ if line.level == Level::Error => true,
        Some(rule) => line.rule == rule,
        None if line.check == Some(checks::MEMORY_WITHOUT_UNIT) && has_a_figure() => false,
        None => {
            *verdict != Verdict::Rejected
                && !is_muted(&line.rule)
                && !line.check.is_some_and(is_muted)
        }
    };
    let mut lines = Vec::new();
    for line in deeds.iter().flat_map(|deed| super::messages(deed, remedies, language)) {
        if is_heard(&line) && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

impl Answer {
    /// What `on-error` gives a job when the plugin itself has failed.
    pub fn internal_error(policy: &Policy) -> Self {
        if policy.on_error == OnError::Accept {
            return Self::default();
        }
        let language = policy.language.fixed().unwrap_or(Language::English);
        let reason = language.say(Refusal::InternalError);
        let (rule, mode) = (Rule::INTERNAL_ERROR_ID.to_owned(), Mode::Enforce);
        Self {
            verdict: Verdict::Rejected,
            messages: vec![Line { language, id: &rule, url: None }.refusal(&reason)],
            findings: vec![Finding {
                forecast: None,
                rule,
                check: None,
                mode,
                level: Level::Error,
                changes: Vec::new(),
            }],
            ..Self::default()
        }
    }
}
