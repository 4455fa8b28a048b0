//! What a policy makes of a request.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::Language;
use crate::policy::{Policy, Rule};
use crate::request::{Edit, Options, Request, Spelled};
use crate::vocabulary::{LanguageChoice, Mode, OnError, Subject};
use crate::wire::{Release, Rewrite};
use crate::wording::Line;

/// The variable that tells a batch job which architecture module suits its nodes.
const ARCH_MODULE_VARIABLE: &str = "TAILOR_ARCH_MODULE";

/// What becomes of a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It goes through as it is.
    #[default]
    Accepted,
    /// It goes through, corrected.
    Changed,
    /// It is refused, and left untouched.
    Rejected,
}

impl std::fmt::Display for Verdict {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// What kind of thing a rule has to say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A correction.
    Change,
    /// Advice.
    Hint,
    /// A refusal.
    Error,
}

/// One option that a rule added, changed or removed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The rule's id.
    pub rule: String,
    /// The option's name, without dashes.
    pub option: String,
    /// Its value before, if it was given.
    pub from: Option<String>,
    /// Its value after, unless it was removed.
    pub to: Option<String>,
}

impl Change {
    /// The argument for sbatch that states the new value, if there is one.
    pub fn flag(&self) -> Option<String> {
        Spelled::new(self.option.clone(), self.to.as_ref()?).flag()
    }

    /// Adds the changes that `edits` come to. Within an edit, removals come first.
    pub(crate) fn append(changes: &mut Vec<Self>, rule: &str, edits: Vec<Edit>) {
        let change = |option: Cow<'_, str>, from, to| Self {
            rule: rule.to_owned(),
            option: option.into_owned(),
            from,
            to,
        };
        for Edit { mut old, new } in edits {
            let start = changes.len();
            for Spelled { option, value } in new {
                let replaced = old.iter().position(|old| old.option == option);
                changes.push(change(option, replaced.map(|at| old.remove(at).value), Some(value)));
            }
            let removals = old.len();
            changes.extend(old.into_iter().map(|old| change(old.option, Some(old.value), None)));
            changes[start..].rotate_right(removals);
        }
    }
}

/// One line for the user.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Message {
    /// The rule's id.
    pub rule: String,
    /// What kind of line it is.
    pub level: Level,
    /// The whole line, from `tailor: ` to `[rule-id]`.
    pub text: String,
}

/// A rule that had something to do, whether or not the user was told.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// The rule's id.
    pub rule: String,
    /// How far it acted.
    pub mode: Mode,
    /// What it did or, in audit mode, would have done. A warning is always a hint.
    pub level: Level,
    /// The changes that it would have made in warn or audit mode.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

/// The outcome of [`evaluate`](crate::evaluate). It serializes as `tailor check --json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Decision {
    /// What becomes of the request.
    pub verdict: Verdict,
    /// The corrections, in order. A rejected request has none.
    pub changes: Vec<Change>,
    /// What the user is told.
    pub messages: Vec<Message>,
    /// What the logs are told.
    #[serde(skip)]
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub(crate) corrected: Option<Box<Options>>,
    #[serde(skip)]
    pub(crate) arch_module: Option<String>,
    #[serde(skip)]
    pub(crate) refused_for: Option<Subject>,
}

impl Decision {
    /// What `on-error` gives a job when the plugin itself has failed.
    pub fn internal_error(policy: &Policy) -> Self {
        let mut decision = Self::default();
        if policy.on_error == OnError::Reject {
            let is_french = policy.language == LanguageChoice::French;
            let language = if is_french { Language::French } else { Language::English };
            let reason = language.pick(
                "the request could not be checked, through no fault of yours; tell the administrators",
                "la demande n'a pas pu être vérifiée, et vous n'y êtes pour rien ; prévenez les administrateurs",
            );
            decision.refuse(Line::new(language, Rule::INTERNAL_ERROR_ID).refusal(reason), None);
        }
        decision
    }

    /// The part of the request at fault, if the first refusal is about one.
    pub fn refused_for(&self) -> Option<Subject> {
        self.refused_for
    }

    /// What to write into the job, in the spelling of `release`, if anything.
    pub fn rewrite(&self, request: &Request<'_>, release: Release) -> Option<Rewrite> {
        if self.corrected.is_none() && self.arch_module.is_none() {
            return None;
        }
        let mut rewrite =
            Rewrite::new(request, self.corrected.as_deref().unwrap_or(&request.options), release);
        if self.arch_module.is_some() {
            rewrite.set_variable(ARCH_MODULE_VARIABLE, self.arch_module.clone());
        }
        Some(rewrite)
    }

    pub(crate) fn reject(&mut self, rule: &str, subject: Option<Subject>) {
        if self.verdict != Verdict::Rejected {
            (self.verdict, self.refused_for) = (Verdict::Rejected, subject);
        }
        self.note(rule, Mode::Enforce, Level::Error);
    }

    /// Rejects the request with this line.
    pub(crate) fn refuse(&mut self, message: Message, subject: Option<Subject>) {
        self.reject(&message.rule, subject);
        self.messages.push(message);
    }

    /// Records a finding, once for each rule and level, and lends its list of changes.
    pub(crate) fn note(&mut self, rule: &str, mode: Mode, level: Level) -> &mut Vec<Change> {
        if !self.findings.last().is_some_and(|last| last.rule == rule && last.level == level) {
            self.findings.push(Finding { rule: rule.to_owned(), mode, level, changes: Vec::new() });
        }
        let last = self.findings.len() - 1;
        &mut self.findings[last].changes
    }
}
