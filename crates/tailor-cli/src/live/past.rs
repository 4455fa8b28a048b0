//! Asks sacct for the runs that have ended.

use std::cmp::Reverse;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use tailor_core::cluster::past::{Ledger, Past};

use super::run;
use crate::inputs::sacct::runs::{FORMAT, Runs, USUAL_SAMPLING};
use crate::slurm_conf::SlurmConf;
use crate::status::Result;

/// How far each question reaches back into the last, as an end takes a moment to be recorded.
const OVERLAP: u64 = 120;
/// After a pause this long, what was missed is fetched as on a first run.
const LONGEST_PAUSE: u64 = 900;
/// The seconds that one question on earlier runs covers, at first and at most.
const SLICES: (u64, u64) = (600, 6 * 3600);
/// The next slice is longer only after one in which fewer jobs ended than this.
const QUIET_SLICE: usize = 2000;
/// How many jobs one question names.
const BATCH: usize = 1000;
/// After this long, earlier runs are left to the next sync.
const PATIENCE: Duration = Duration::from_secs(2);

/// Whether Slurm keeps a record of jobs.
pub fn is_recorded(conf: &SlurmConf) -> bool {
    conf.get("AccountingStorageType") == Some("accounting_storage/slurmdbd")
}

/// Every how many seconds Slurm measures running jobs, if it does.
pub fn sampling(conf: &SlurmConf) -> Option<u32> {
    conf.get("JobAcctGatherType").filter(|kind| !kind.ends_with("none") && *kind != "(null)")?;
    let mut items = conf.get("JobAcctGatherFrequency").unwrap_or_default().split(',');
    let stated = items.find_map(|item| item.trim_start_matches("task=").parse().ok());
    Some(stated.unwrap_or(USUAL_SAMPLING)).filter(|&seconds| seconds > 0)
}

/// Adds what has ended since the last time.
pub fn catch_up(conf: &SlurmConf, ledger: &mut Ledger, now: u64) -> Result<()> {
    let is_recent = now.checked_sub(ledger.until).is_some_and(|pause| pause <= LONGEST_PAUSE);
    let from = if is_recent { ledger.until } else { now }.saturating_sub(OVERLAP);
    for batch in ended(from, now)?.chunks(BATCH) {
        fetch(conf, batch, ledger)?;
    }
    ledger.since = if is_recent { ledger.since } else { from };
    ledger.until = now;
    Ok(())
}

/// Adds some of the runs from before the ledger began, the latest first.
pub fn reach_back(conf: &SlurmConf, ledger: &mut Ledger) -> Result<()> {
    let (start, (mut slice, longest)) = (Instant::now(), SLICES);
    let oldest = ledger.until.saturating_sub(Ledger::MAX_AGE);
    while ledger.since > oldest && start.elapsed() < PATIENCE {
        let from = ledger.since.saturating_sub(slice).max(oldest);
        let jobs = ended(from, ledger.since)?;
        for batch in jobs.chunks(BATCH) {
            let reached = fetch(conf, batch, ledger)?;
            if reached < ledger.since && start.elapsed() >= PATIENCE {
                ledger.since = reached;
                return Ok(());
            }
        }
        if jobs.len() < QUIET_SLICE {
            slice = longest.min(slice * 2);
        }
        ledger.since = from;
    }
    Ok(())
}

/// One user's past, without a file.
pub fn of_user(conf: &SlurmConf, user: String, now: u64) -> Result<Past> {
    let mut ledger = Ledger::default();
    if is_recorded(conf) {
        let from = now.saturating_sub(Ledger::MAX_AGE);
        record(conf, &[&format!("--user={user}")], (from, now), &mut ledger)?;
    }
    Ok(ledger.past())
}

/// A job or an array's task.
struct Ended {
    id: String,
    start: u64,
    end: u64,
}

/// The jobs that ended between two times, the latest first.
fn ended(from: u64, to: u64) -> Result<Vec<Ended>> {
    let options = ["--allusers", "--allocations", "--noheader", "--format=JobID,Start,End"];
    let job = |line: &str| {
        let mut cells = line.split('|');
        let (id, start, end) = (cells.next()?, cells.next()?, cells.next()?.parse().ok()?);
        // Not a heterogeneous job, nor a range of tasks that never started.
        let is_plain = id.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
        is_plain.then(|| Ended { id: id.to_owned(), start: start.parse().unwrap_or(end), end })
    };
    let mut jobs = Vec::from_iter(sacct(&options, (from, to))?.lines().filter_map(job));
    jobs.sort_by_key(|job| Reverse(job.end));
    Ok(jobs)
}

/// Records these jobs, and gives the earliest of their ends.
///
/// sacct leaves out the steps that were over before the period, and with them their memory and CPU
/// time. So the period has to cover each job from its start.
fn fetch(conf: &SlurmConf, jobs: &[Ended], ledger: &mut Ledger) -> Result<u64> {
    let ends = jobs.iter().map(|job| job.end);
    let from = jobs.iter().map(|job| job.start.min(job.end)).min().unwrap_or_default();
    let period = (from, ends.clone().max().unwrap_or_default());
    let ids = Vec::from_iter(jobs.iter().map(|job| job.id.as_str())).join(",");
    record(conf, &["--allusers", &format!("--jobs={ids}")], period, ledger)?;
    Ok(ends.min().unwrap_or_default())
}

fn record(conf: &SlurmConf, which: &[&str], period: (u64, u64), ledger: &mut Ledger) -> Result<()> {
    let (delimiter, format) =
        (format!("--delimiter={}", fresh_delimiter()), format!("--format={FORMAT}"));
    let answer = sacct(&[which, &["--noconvert", &delimiter, &format]].concat(), period)?;
    let mut runs = Runs::new(sampling(conf), |job, run| ledger.record(job, run));
    let mut lines = answer.lines();
    runs.line(lines.next().unwrap_or_default());
    // A later line that looks like a header is part of a job's name.
    lines.for_each(|line| runs.row(line));
    runs.finish();
    Ok(())
}

/// What sacct says of the jobs that ended within a period.
fn sacct(options: &[&str], (from, to): (u64, u64)) -> Result<String> {
    let (from, to) = (format!("--starttime=uts{from}"), format!("--endtime=uts{to}"));
    let states = "--state=COMPLETED,FAILED,TIMEOUT,OUT_OF_MEMORY";
    run("sacct", &[options, &["--local", "--parsable2", states, &from, &to]].concat())
}

/// sacct prints a job's name as it is, so one that held the delimiter could pass for other lines.
fn fresh_delimiter() -> String {
    let bits = RandomState::new().hash_one(0);
    let marks = (0..16).map(|place| ['|', '~', '^', '#'][(bits >> (2 * place) & 3) as usize]);
    format!("<{}>", String::from_iter(marks))
}
