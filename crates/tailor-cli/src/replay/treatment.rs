//! What a policy does to one job.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;
use tailor_core::vocabulary::Key;
use tailor_core::{Change, Decision, Finding, Level, Mode, Verdict, printable};

/// A decision without its wording, under the names of the decision log.
#[derive(Debug, Serialize)]
pub struct Treatment {
    pub verdict: Verdict,
    pub changes: Vec<Change>,
    pub findings: Vec<Finding>,
}

impl From<Decision<'_>> for Treatment {
    fn from(Decision { verdict, changes, findings, .. }: Decision<'_>) -> Self {
        Self { verdict, changes, findings }
    }
}

impl Treatment {
    /// Whether the job ends with the same options, refusals and hints, and the same audit.
    ///
    /// Which rule made a change does not matter.
    pub fn is_same_for_the_job(&self, other: &Self) -> bool {
        self.verdict == other.verdict
            && final_values(&self.changes) == final_values(&other.changes)
            && self.audited_values() == other.audited_values()
            && self.remarks() == other.remarks()
    }

    /// The rules that refuse the job, or would.
    pub fn refusals(&self) -> impl Iterator<Item = &str> {
        self.findings.iter().filter(|f| f.level == Level::Error).map(|f| f.rule.as_str())
    }

    fn effective(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| finding.counts_under(self.verdict))
    }

    fn audited_values(&self) -> BTreeMap<&Key, Option<&str>> {
        final_values(self.effective().filter(|f| f.mode == Mode::Audit).flat_map(|f| &f.changes))
    }

    fn remarks(&self) -> BTreeSet<(&str, Option<&str>, Level, bool)> {
        let remarks = self.effective().filter(|finding| finding.level != Level::Change);
        remarks
            .map(|f| (f.rule.as_str(), f.check.as_deref(), f.level, f.mode == Mode::Audit))
            .collect()
    }

    /// The changes that the rule of `finding` made, or would have made.
    pub fn changes_of<'a>(&'a self, finding: &'a Finding) -> impl Iterator<Item = &'a Change> {
        self.changes.iter().filter(|change| change.rule == finding.rule).chain(&finding.changes)
    }

    /// `--mem=8G`, `would refuse`.
    pub fn effect(&self, finding: &Finding) -> String {
        let changes = self.changes_of(finding).map(spelled);
        let changes = Vec::from_iter(changes.chain(finding.check.clone()));
        let effect = match finding.level {
            Level::Change if changes.is_empty() => "change".to_owned(),
            Level::Change => changes.join(" "),
            Level::Hint if changes.is_empty() => "hint".to_owned(),
            Level::Hint => format!("hint {}", changes.join(" ")),
            Level::Error => "refusal".to_owned(),
        };
        if finding.mode == Mode::Audit { format!("audit: {effect}") } else { effect }
    }
}

fn final_values<'a>(
    changes: impl IntoIterator<Item = &'a Change>,
) -> BTreeMap<&'a Key, Option<&'a str>> {
    changes.into_iter().map(|change| (&change.option, change.to.as_deref())).collect()
}

fn spelled(change: &Change) -> String {
    printable(&change.flag().unwrap_or_else(|| match &change.to {
        Some(value) => format!("{}={value}", change.option),
        None => format!("no {}", change.option),
    }))
}

impl fmt::Display for Treatment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.verdict)?;
        self.effective()
            .try_for_each(|finding| write!(f, "; {} [{}]", self.effect(finding), finding.rule))
    }
}
