//! `tailor replay`: what a policy would have done to past jobs.

mod forecasts;
mod hindsight;
mod job;
mod pipeline;
mod summary;
mod treatment;

use std::ops::ControlFlow;
use std::path::PathBuf;

use serde::Serialize;
use tailor_core::Policy;

use self::hindsight::Hindsight;
use self::job::{Label, Replayed};
use self::pipeline::Jobs;
use self::summary::Summary;
use self::treatment::Treatment;
use crate::cluster_file::ClusterArg;
use crate::inputs::{self, Copies, Period, sacct};
use crate::output::{Output, counted};
use crate::policy_file::{PolicyArg, PolicyFile};
use crate::source;
use crate::status::{Error, Result, Status};

const EXAMPLES: &str = concat!(
    "\
Examples:
  tailor replay --policy new.toml                         The decision log, under a new policy
  tailor replay --policy new.toml --against tailor.toml   The jobs that it would treat differently
  tailor replay --since 7d                                The last week's jobs
  tailor replay --policy jean-zay scripts/                A folder of batch scripts

  ",
    sacct::command!(),
    " |
    tailor replay --policy new.toml -

  For the checks of past runs, leave out --allocations, and add these columns before JobName:
    State,Start,End,ElapsedRaw,AllocTRES,NTasks,TotalCPU,MaxRSS,TRESUsageInTot

Exit status:
  0  every job was read, and with --against none differs
  1  some lines were skipped, or some outcomes differ
  2  bad usage, a bad policy, or nothing could be read"
);

/// Show what a policy would have done to past jobs
///
/// The decision log holds each request exactly, but not its script. sacct holds the command line
/// and the job's totals, but not its #SBATCH lines. The summary says what could not be known.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    policy: PolicyArg,
    #[command(flatten)]
    cluster: ClusterArg,
    /// List the jobs whose outcome differs under this older policy
    #[arg(long, value_name = "OLD", value_hint = clap::ValueHint::FilePath)]
    against: Option<PathBuf>,
    #[command(flatten)]
    period: Period,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Decision logs, sacct's output, scripts, folders of scripts, or `-` [default: the policy's decision-log]
    #[arg(value_name = "INPUT", value_hint = clap::ValueHint::AnyPath)]
    inputs: Vec<PathBuf>,
}

/// A job that two policies treat differently.
#[derive(Serialize)]
struct Difference {
    #[serde(flatten)]
    label: Label,
    old: Treatment,
    new: Treatment,
}

pub fn run(args: &Args, out: &mut Output) -> Result<Status> {
    let paths = args
        .inputs
        .iter()
        .chain(&args.policy.policy)
        .chain(&args.against)
        .chain(args.cluster.path());
    if paths.filter(|path| source::is_stdin(path)).count() > 1 {
        return Err(Error::new("standard input can be read only once, and `-` is named twice"));
    }
    let policy = args.policy.load()?;
    args.cluster.remind(&policy);
    let inventory = args.cluster.load()?;
    let policy = policy.on(inventory.clone());
    let old =
        args.against.as_deref().map(|old| PolicyFile::find(Some(old))?.parse()).transpose()?;
    let old = old.map(|old| old.on(inventory));
    let inputs = match args.inputs.as_slice() {
        [] => vec![inputs::decision_log(policy.decision_log.as_deref())?],
        named => named.to_vec(),
    };

    // sacct lists jobs by number, and a run may end long after later ones have begun.
    let (copies, hindsight) = if old.iter().chain([&policy]).any(Policy::reads_past) {
        let copies = Copies::of(&inputs)?;
        let hindsight = Hindsight::read(&inputs, &copies)?;
        (copies, hindsight)
    } else {
        Default::default()
    };

    let progress = inputs::progress(&inputs);
    let needs_names = old.iter().chain([&policy]).any(Policy::needs_names);
    let mut summary = Summary::new(&policy, &hindsight);
    let mut listing = Listing { json: args.json, count: 0 };
    let judge = |job: &Replayed| {
        let new = job.treatment(&policy);
        (
            old.as_ref().map(|old| job.treatment(old)).filter(|old| !old.is_same_for_the_job(&new)),
            new,
        )
    };
    let skipped = pipeline::run(
        &Jobs {
            inputs: &inputs,
            copies: &copies,
            period: args.period,
            hindsight: &hindsight,
            needs_names,
        },
        &progress,
        judge,
        |job, (differing, new)| {
            summary.add(job, &new, &hindsight);
            if let Some(old) = differing {
                progress.suspend(|| listing.add(&Difference { label: job.label(), old, new }, out));
            }
            if out.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        },
    )?;
    skipped.warn();

    let status = Status::finding_if(skipped.count > 0 || listing.count > 0);
    summary.finish(&policy, skipped);
    match (old.is_some(), args.json) {
        (false, true) => out.json(&summary),
        (false, false) => summary.write(out),
        (true, _) => listing.finish(&summary, out),
    }
    Ok(status)
}

/// Differences are written as they are found, since there may be millions.
struct Listing {
    json: bool,
    count: u64,
}

impl Listing {
    const JSON_START: &str = "{\"differences\":[\n";

    fn add(&mut self, difference: &Difference, out: &mut Output) {
        let Difference { label, old, new } = difference;
        let text = if self.json {
            let before = if self.count == 0 { Self::JSON_START } else { ",\n" };
            before.to_owned() + &serde_json::to_string(difference).unwrap_or_default()
        } else {
            format!("{label}\n  old: {old}\n  new: {new}\n")
        };
        out.bytes(text.as_bytes());
        self.count += 1;
    }

    fn finish(self, summary: &Summary, out: &mut Output) {
        if self.json {
            // The summary's fields go on in the object that the differences began.
            let fields = serde_json::to_string(summary).unwrap_or_default();
            let before = if self.count == 0 { Self::JSON_START } else { "\n" };
            return writeln!(out, "{before}],{}", fields.strip_prefix('{').unwrap_or("}"));
        }
        let gap = if self.count == 0 { "" } else { "\n" };
        writeln!(
            out,
            "{gap}The outcome differs for {}. Under the new policy:\n",
            counted(self.count, "request")
        );
        summary.write(out);
    }
}
