//! Counts and examples per rule, and what the input could not tell.

use std::collections::BTreeMap;

use serde::Serialize;
use tailor_core::policy::{Condition, Rule, Selector};
use tailor_core::vocabulary::{Field, Flag, Name, Subject};
use tailor_core::{Change, Level, Policy};

use super::forecasts::Forecasts;
use super::hindsight::Hindsight;
use super::job::{Label, Replayed, subject_if_given};
use super::treatment::Treatment;
use crate::inputs::{Entry, Skipped};
use crate::output::{HEADING, Output, counted};
use crate::tally::Tally;

const EXAMPLES_PER_RULE: usize = 3;

#[derive(Default, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    tally: Tally,
    examples: BTreeMap<String, Vec<Example>>,
    #[serde(skip_serializing_if = "Forecasts::is_empty")]
    past_runs: Forecasts,
    notes: Vec<String>,
    skipped: Skipped,
    #[serde(skip)]
    gaps: Gaps,
}

/// How many jobs lack something that a rule may read.
#[derive(Default)]
struct Gaps {
    from_totals: u64,
    without_script: u64,
    without_user: u64,
    without_past: u64,
}

#[derive(Serialize)]
struct Example {
    #[serde(flatten)]
    label: Label,
    level: Level,
    changes: Vec<Change>,
    #[serde(skip)]
    effect: String,
}

impl Summary {
    pub fn new(policy: &Policy, hindsight: &Hindsight) -> Self {
        let past_runs =
            if hindsight.is_empty() { Forecasts::default() } else { Forecasts::of(policy) };
        Self { tally: Tally::of(policy), past_runs, ..Self::default() }
    }

    pub fn add(&mut self, job: &Replayed, treatment: &Treatment, hindsight: &Hindsight) {
        if treatment.findings.iter().any(|finding| finding.forecast.is_some()) {
            self.past_runs.add(&treatment.findings, job.outcome(hindsight).unwrap_or_default());
        }
        if let Entry::Accounted(job) = &job.entry {
            self.gaps.without_past += u64::from(job.time.is_none() || hindsight.is_empty());
        }
        self.tally.add(job.event(), job.owner().as_deref(), treatment.verdict, &treatment.findings);
        match &job.entry {
            Entry::Script(_) => self.gaps.without_user += 1,
            Entry::Logged(_) => self.gaps.without_script += 1,
            Entry::Accounted(job) => {
                self.gaps.without_script += 1;
                self.gaps.from_totals += u64::from(job.from_totals);
            }
        }
        for finding in &treatment.findings {
            if self.examples.get(&finding.rule).is_some_and(|all| all.len() >= EXAMPLES_PER_RULE) {
                continue;
            }
            self.examples.entry(finding.rule.clone()).or_default().push(Example {
                label: job.label(),
                level: finding.level,
                changes: treatment.changes_of(finding).cloned().collect(),
                effect: treatment.effect(finding),
            });
        }
    }

    pub fn finish(&mut self, policy: &Policy, skipped: Skipped) {
        self.skipped = skipped;
        if self.gaps.from_totals > 0 {
            self.notes.push(format!(
                "sacct keeps no #SBATCH lines, so for {} the totals in accounting stand in for them. \
                 Slurm's defaults then look like the user's choices: `default` rules are undercounted.",
                counted(self.gaps.from_totals, "job")
            ));
        }
        if self.gaps.without_past > 0 && policy.reads_past() {
            let note = "The checks of past runs need sacct's steps, and its columns Submit, State, End \
                        and those of usage: see `tailor replay --help`.";
            self.notes.push(note.to_owned());
        }
        let blind = [
            (
                self.gaps.without_script,
                "Only a script shows its commands and modules",
                reads_script as fn(&_) -> _,
            ),
            (
                self.gaps.from_totals,
                "Accounting does not tell which options were given",
                reads_given,
            ),
            (self.gaps.without_user, "A script has no owner", reads_owner),
        ];
        for (_, why, reads) in blind.into_iter().filter(|(jobs, ..)| *jobs > 0) {
            let is_blind =
                |rule: &&Rule| rule.selectors().flat_map(Selector::conditions).any(reads);
            let ids: Vec<_> =
                policy.active_rules().filter(is_blind).map(|r| r.id.as_str()).collect();
            if !ids.is_empty() {
                self.notes
                    .push(format!("{why}, so these rules may count wrongly: {}.", ids.join(", ")));
            }
        }
    }

    pub fn write(&self, out: &mut Output) {
        self.tally.write(out);
        if !self.past_runs.is_empty() {
            self.past_runs.write(out);
        }
        for rule in self.tally.rules.iter().map(|count| &count.rule) {
            let Some(examples) = self.examples.get(rule) else { continue };
            writeln!(out, "\n{}", out.paint(HEADING, format_args!("Examples for {rule}")));
            for Example { label, effect, .. } in examples {
                writeln!(out, "  {label} => {effect}");
            }
        }
        for note in &self.notes {
            writeln!(out, "\nNote: {note}");
        }
    }
}

fn reads_script(condition: &Condition) -> bool {
    matches!(condition.name(), Some(Name::Runs | Name::Loads))
        || matches!(condition, Condition::Flag(Flag::ArchModule, _))
}

/// Whether it asks if an option was given that Slurm fills in by itself.
fn reads_given(condition: &Condition) -> bool {
    subject_if_given(condition).is_some_and(|subject| match subject {
        Subject::Field(field) => [Field::Partition, Field::Qos, Field::Account].contains(&field),
        amount => amount != Subject::Gres,
    })
}

fn reads_owner(condition: &Condition) -> bool {
    matches!(condition.name(), Some(Name::User | Name::Group))
}
