//! Asks sacct for the runs that have ended.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

use tailor_core::cluster::past::{Ledger, Past};

use super::{Whose, run};
use crate::inputs::sacct::runs::{FORMAT, Runs, USUAL_SAMPLING};
use crate::slurm_conf::SlurmConf;
use crate::status::Result;

/// How far each question reaches back into the last, as an end takes a moment to be recorded.
const OVERLAP: u64 = 120;
/// After a pause this long, what was missed is fetched as on a first run.
const LONGEST_PAUSE: u64 = 900;
/// The seconds that one question on earlier runs covers, at first and at most.
const SLICES: (u64, u64) = (600, 24 * 3600);
/// The next slice is longer only after an answer of fewer lines than this.
const SMALL_ANSWER: usize = 5000;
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
    ask(conf, &Whose::Everyone, from, now, ledger)?;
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
        if ask(conf, &Whose::Everyone, from, ledger.since, ledger)? < SMALL_ANSWER {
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
        ask(conf, &Whose::Only(user), now.saturating_sub(Ledger::MAX_AGE), now, &mut ledger)?;
    }
    Ok(ledger.past())
}

/// Records the runs that ended between two times, and gives the length of the answer in lines.
fn ask(conf: &SlurmConf, whose: &Whose, from: u64, to: u64, ledger: &mut Ledger) -> Result<usize> {
    let whose = match whose {
        Whose::Everyone => "--allusers".to_owned(),
        Whose::Only(user) => format!("--user={user}"),
    };
    let answer = run(
        "sacct",
        &[
            &whose,
            "--local",
            "--state=COMPLETED,FAILED,TIMEOUT,OUT_OF_MEMORY",
            &format!("--starttime=uts{from}"),
            &format!("--endtime=uts{to}"),
            "--noconvert",
            "--parsable2",
            &format!("--delimiter={}", fresh_delimiter()),
            &format!("--format={FORMAT}"),
        ],
    )?;
    let mut runs = Runs::new(sampling(conf), |job, run| ledger.record(job, run));
    let lines = answer.lines().inspect(|line| runs.line(line)).count();
    runs.finish();
    Ok(lines)
}

/// sacct prints a job's name as it is, so one that held the delimiter could pass for other lines.
fn fresh_delimiter() -> String {
    let bits = RandomState::new().hash_one(0);
    let marks = (0..16).map(|place| ['|', '~', '^', '#'][(bits >> (2 * place) & 3) as usize]);
    format!("<{}>", String::from_iter(marks))
}
