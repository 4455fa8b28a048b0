//! A decision, with the lines that tell the user of it.

use serde::Serialize;

use super::line::{Line, Message};
use crate::base::language::Language;
use crate::engine::{Change, Decision, Finding, Level, Verdict};
use crate::policy::{Policy, Rule};
use crate::vocabulary::{LanguageChoice, Mode, OnError, Subject};

/// A worded [`Decision`]. It serializes as `tailor check --json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[expect(missing_docs, reason = "fields without a comment are the decision's")]
pub struct Answer {
    pub verdict: Verdict,
    pub changes: Vec<Change>,
    /// What the user is told.
    pub messages: Vec<Message>,
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub refused_for: Option<Subject>,
}

impl From<Decision<'_>> for Answer {
    fn from(decision: Decision<'_>) -> Self {
        let messages = if decision.deeds.is_empty() { Vec::new() } else { lines(&decision) };
        let Decision { verdict, changes, findings, refused_for, .. } = decision;
        Self { verdict, changes, messages, findings, refused_for }
    }
}

fn lines(Decision { verdict, policy, deeds, job, .. }: &Decision<'_>) -> Vec<Message> {
    let request = job.request;
    let language = language(policy, || Language::of_locale(|name| request.env(name)));
    let quiet = request.env("TAILOR_QUIET").unwrap_or_default();
    let is_heard = |line: &Message| match verdict {
        Verdict::Rejected => line.level == Level::Error,
        _ => !quiet.split([',', ' ']).any(|id| id == "1" || id == line.rule),
    };
    let mut lines = Vec::new();
    for line in
        deeds.iter().flat_map(|deed| super::messages(deed, language, request.update.is_some()))
    {
        if is_heard(&line) && !lines.contains(&line) {
            lines.push(line);
        }
    }
    lines
}

fn language(policy: &Policy, of_user: impl FnOnce() -> Language) -> Language {
    match policy.language {
        LanguageChoice::English => Language::English,
        LanguageChoice::French => Language::French,
        LanguageChoice::Auto => of_user(),
    }
}

impl Answer {
    /// What `on-error` gives a job when the plugin itself has failed.
    pub fn internal_error(policy: &Policy) -> Self {
        if policy.on_error == OnError::Accept {
            return Self::default();
        }
        let language = language(policy, || Language::English);
        let reason = language.pick(
            "the request could not be checked, through no fault of yours; tell the administrators",
            "la demande n'a pas pu être vérifiée, et vous n'y êtes pour rien ; prévenez les administrateurs",
        );
        let (rule, mode) = (Rule::INTERNAL_ERROR_ID.to_owned(), Mode::Enforce);
        Self {
            verdict: Verdict::Rejected,
            messages: vec![Line::new(language, &rule).refusal(reason)],
            findings: vec![Finding { rule, mode, level: Level::Error, changes: Vec::new() }],
            ..Self::default()
        }
    }
}
