//! Counts of decisions, in all, per rule and per user. Memory grows with users, not with jobs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Serialize, Serializer};
use tailor_core::vocabulary::Word;
use tailor_core::{Event, Finding, Level, Mode, Policy, Verdict, printable};

use crate::output::{Output, counted};
use crate::table;

/// Requests by what became of them.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Verdicts {
    pub total: u64,
    pub accepted: u64,
    pub changed: u64,
    pub rejected: u64,
}

impl Verdicts {
    pub fn add(&mut self, verdict: Verdict) {
        self.total += 1;
        *match verdict {
            Verdict::Accepted => &mut self.accepted,
            Verdict::Changed => &mut self.changed,
            Verdict::Rejected => &mut self.rejected,
        } += 1;
    }

    fn write(&self, noun: &str, out: &mut Output) {
        let Self { total, accepted, changed, rejected } = self;
        let total = counted(*total, noun);
        writeln!(out, "{total}: {accepted} accepted, {changed} changed, {rejected} rejected");
    }
}

/// What one rule did in one mode; in audit mode, what it would have done.
#[derive(Debug, Serialize)]
pub struct RuleCount {
    pub rule: String,
    mode: Mode,
    changes: u64,
    hints: u64,
    refusals: u64,
    #[serde(serialize_with = "count")]
    users: BTreeSet<String>,
    /// The hints of each built-in check.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    checks: BTreeMap<String, u64>,
}

fn count<S: Serializer>(users: &BTreeSet<String>, serializer: S) -> Result<S::Ok, S::Error> {
    users.len().serialize(serializer)
}

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub jobs: Verdicts,
    pub updates: Verdicts,
    pub rules: Vec<RuleCount>,
}

impl Tally {
    /// A tally that lists the rules of `policy` in its order, even if they never act.
    pub fn of(policy: &Policy) -> Self {
        let mut tally = Self::default();
        for rule in &policy.rules {
            tally.rule(&rule.id, rule.mode);
        }
        tally
    }

    pub fn add(
        &mut self,
        event: Event,
        user: Option<&str>,
        verdict: Verdict,
        findings: &[Finding],
    ) {
        match event {
            Event::Submit => self.jobs.add(verdict),
            Event::Update => self.updates.add(verdict),
        }
        for (index, finding) in findings.iter().enumerate() {
            if let Some(check) =
                finding.check.as_ref().filter(|_| !findings[..index].contains(finding))
            {
                *self.rule(&finding.rule, finding.mode).checks.entry(check.clone()).or_default() +=
                    1;
            }
            // Each component of a heterogeneous job has its own findings.
            if findings[..index].iter().any(|f| f.level == finding.level && f.rule == finding.rule)
            {
                continue;
            }
            let count = self.rule(&finding.rule, finding.mode);
            *match finding.level {
                Level::Change => &mut count.changes,
                Level::Hint => &mut count.hints,
                Level::Error => &mut count.refusals,
            } += 1;
            if let Some(user) = user.filter(|user| !count.users.contains(*user)) {
                count.users.insert(user.to_owned());
            }
        }
    }

    fn rule(&mut self, rule: &str, mode: Mode) -> &mut RuleCount {
        let known = self.rules.iter().position(|count| count.mode == mode && count.rule == rule);
        let index = known.unwrap_or_else(|| {
            let (rule, users, checks) = (rule.to_owned(), BTreeSet::new(), BTreeMap::new());
            self.rules.push(RuleCount {
                rule,
                mode,
                changes: 0,
                hints: 0,
                refusals: 0,
                users,
                checks,
            });
            self.rules.len() - 1
        });
        &mut self.rules[index]
    }

    /// Puts the busiest rule first.
    pub fn sort_rules(&mut self) {
        self.rules
            .sort_by_key(|count| std::cmp::Reverse(count.changes + count.hints + count.refusals));
    }

    pub fn write(&self, out: &mut Output) {
        self.jobs.write("job", out);
        if self.updates.total > 0 {
            self.updates.write("update", out);
        }
        if self.rules.is_empty() {
            return;
        }
        writeln!(out);
        let rows = self.rules.iter().flat_map(|count| {
            let [changes, hints, refusals, users] =
                [count.changes, count.hints, count.refusals, count.users.len() as u64]
                    .map(|n| n.to_string());
            let mode = count.mode.key().to_owned();
            let checks = count.checks.iter().map(|(check, hints)| {
                let (check, hints) = (format!("  {}", printable(check)), hints.to_string());
                [check.as_str(), "", "", hints.as_str(), "", ""].map(str::to_owned)
            });
            [[printable(&count.rule), mode, changes, hints, refusals, users]]
                .into_iter()
                .chain(checks)
        });
        table::write(out, ["RULE", "MODE", "CHANGES", "HINTS", "REFUSALS", "USERS"], 2, rows);
        if self.rules.iter().any(|count| count.mode == Mode::Audit) {
            writeln!(
                out,
                "A rule in audit mode touches no job: its row is what enforcing it would do."
            );
        }
    }
}
