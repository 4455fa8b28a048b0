//! `tailor report`: counts from the decision log.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use serde::Serialize;
use tailor_core::{Event, Record, printable};

use crate::in_force;
use crate::inputs::{self, Entry, Period, Skipped};
use crate::output::{Output, counted};
use crate::status::{Error, Result, Status};
use crate::table;
use crate::tally::{Tally, Verdicts};

const USERS_SHOWN: usize = 20;

const EXAMPLES: &str = "\
Examples:
  tailor report                                           The cluster's decision log
  tailor report --since 7d --rule gpu-memory              Whom one rule concerned last week
  zcat -f /var/log/slurm/tailor.jsonl* | tailor report -  With its rotated files
  tailor report --json | jq '.users[0]'                   The user whom rules concern most

Exit status:
  0  every line was read
  1  some lines were skipped
  2  bad usage, or nothing could be read";

/// Sum up a decision log, per rule and per user
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print JSON, with every user
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    period: Period,
    /// Only this user's jobs, by name or number; several with commas
    #[arg(long, value_delimiter = ',', value_hint = clap::ValueHint::Username)]
    user: Vec<String>,
    /// Only what this rule did, and the jobs that it concerned; several with commas
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    rule: Vec<String>,
    /// Decision logs, or `-` [default: the decision-log of the cluster's policy]
    #[arg(value_name = "LOG", value_hint = clap::ValueHint::FilePath)]
    logs: Vec<PathBuf>,
}

#[derive(Default, Serialize)]
struct Report {
    /// The first and last decisions' times, in seconds since the Unix epoch.
    from: Option<u64>,
    to: Option<u64>,
    #[serde(flatten)]
    tally: Tally,
    /// For each rule, the requests that it let pass only because something was not known.
    unknown: BTreeMap<String, u64>,
    users: Vec<UserCount>,
    skipped: Skipped,
}

#[derive(Default, Serialize)]
struct UserCount {
    user: String,
    jobs: Verdicts,
    /// The jobs with which some rule, in any mode, had something to do.
    concerned: u64,
}

impl Args {
    /// What `--user` and `--rule` leave of a decision.
    fn narrowed(&self, mut record: Record) -> Option<Record> {
        let is_owner =
            |user: &String| record.user.as_ref() == Some(user) || user.parse() == Ok(record.uid);
        let is_owned = self.user.is_empty() || self.user.iter().any(is_owner);
        record.findings.retain(|found| self.rule.is_empty() || self.rule.contains(&found.rule));
        record.unknown.retain(|rule| self.rule.is_empty() || self.rule.contains(rule));
        let is_concerned = !record.findings.is_empty() || !record.unknown.is_empty();
        (is_owned && (self.rule.is_empty() || is_concerned)).then_some(record)
    }
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let logs = match args.logs.as_slice() {
        [] => vec![inputs::decision_log(in_force::decision_log()?.as_deref())?],
        named => named.to_vec(),
    };
    let mut report = Report::default();
    let mut users = BTreeMap::new();
    report.skipped = inputs::read(
        &logs,
        &inputs::Copies::default(),
        args.period,
        &inputs::progress(&logs),
        &mut |place, entry| {
            let Entry::Logged(record) = entry else {
                let error = Error::new(format!("{place}: this is not a decision log"));
                return Err(error.help("`tailor replay` reads sacct's output and scripts"));
            };
            if let Some(record) = args.narrowed(record) {
                report.add(record, &mut users);
            }
            Ok(ControlFlow::Continue(()))
        },
    )?;
    report.skipped.warn();
    report.tally.sort_rules();
    report.users = users.into_iter().map(|(user, count)| UserCount { user, ..count }).collect();
    report.users.sort_by_key(|count| Reverse(count.concerned));

    if args.json {
        out.json(&report)
    } else {
        report.write(out)
    }
    Ok(Status::finding_if(report.skipped.count > 0))
}

impl Report {
    fn add(&mut self, record: Record, users: &mut BTreeMap<String, UserCount>) {
        self.from = Some(self.from.map_or(record.time, |from| from.min(record.time)));
        self.to = self.to.max(Some(record.time));
        let user = record.user.unwrap_or_else(|| record.uid.to_string());
        self.tally.add(record.event, Some(&user), record.verdict, &record.findings);
        for rule in record.unknown {
            *self.unknown.entry(rule).or_default() += 1;
        }
        if record.event == Event::Submit {
            let count = users.entry(user).or_default();
            count.jobs.add(record.verdict);
            count.concerned += u64::from(!record.findings.is_empty());
        }
    }

    fn write(&self, out: &mut Output) {
        if let Some((from, to)) = self.from.zip(self.to) {
            writeln!(out, "From {} to {}", date(from), date(to));
        }
        self.tally.write(out);
        for (rule, &count) in &self.unknown {
            let (rule, requests) = (printable(rule), counted(count, "request"));
            writeln!(out, "{rule} let {requests} pass because something was unknown.");
        }
        if self.users.is_empty() {
            return;
        }
        writeln!(out);
        let rows =
            self.users.iter().take(USERS_SHOWN).map(|UserCount { user, jobs, concerned }| {
                let [total, concerned, changed, rejected] =
                    [jobs.total, *concerned, jobs.changed, jobs.rejected]
                        .map(|count| count.to_string());
                [printable(user), total, concerned, changed, rejected]
            });
        table::write(out, ["USER", "JOBS", "CONCERNED", "CHANGED", "REJECTED"], 1, rows);
        if let Some(more @ 1..) = self.users.len().checked_sub(USERS_SHOWN) {
            writeln!(out, "--json lists {}.", counted(more, "more user"));
        }
    }
}

fn date(seconds: u64) -> humantime::Rfc3339Timestamp {
    const END_OF_YEAR_9999: u64 = 253_402_300_799;
    humantime::format_rfc3339_seconds(
        UNIX_EPOCH + Duration::from_secs(seconds.min(END_OF_YEAR_9999)),
    )
}
