//! Batch jobs, and what scontrol says of them.

use std::fmt;

use crate::{Cluster, Command, Output, User, poll};

const FINAL_STATES: [&str; 6] =
    ["COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "OUT_OF_MEMORY", "NODE_FAIL"];

/// A submission by sbatch, accepted or not.
#[derive(Debug)]
pub struct Job<'c> {
    pub(crate) cluster: &'c Cluster,
    /// What sbatch said.
    pub submission: Output,
}

impl<'c> Command<'c> {
    /// Runs a command that ends by printing what sbatch prints.
    pub fn submit(self) -> Job<'c> {
        Job { cluster: self.cluster, submission: self.run() }
    }
}

impl Job<'_> {
    /// Its number. This and all that follows panic if the job was refused.
    #[track_caller]
    pub fn id(&self) -> u32 {
        let last_word = self.submission.stdout.split_whitespace().last();
        match last_word.and_then(|word| word.parse().ok()) {
            Some(id) => id,
            None => panic!("no job was submitted:\n{}", self.submission),
        }
    }

    /// Its record now.
    #[track_caller]
    pub fn info(&self) -> JobInfo {
        self.cluster.job(self.id())
    }

    /// Waits until it has a `JobState`, such as `RUNNING`.
    #[track_caller]
    pub fn wait_for_state(&self, state: &str) -> JobInfo {
        self.wait_until(|job| &job["JobState"] == state)
    }

    /// Waits until it pends for a `Reason`, such as `QOSMaxWallDurationPerJobLimit`.
    #[track_caller]
    pub fn wait_for_reason(&self, reason: &str) -> JobInfo {
        self.wait_until(|job| &job["Reason"] == reason)
    }

    /// Waits until it has ended, well or not, with all its tasks or components.
    #[track_caller]
    pub fn wait(&self) -> JobInfo {
        self.wait_until(|job| FINAL_STATES.contains(&&job["JobState"]))
    }

    /// Waits for its end, and gives what it wrote.
    #[track_caller]
    pub fn output(&self) -> String {
        self.cluster.read(&self.wait()["StdOut"])
    }

    /// Cancels it, and waits for its end.
    #[track_caller]
    pub fn cancel(&self) -> JobInfo {
        self.cluster.command("scancel").arg(self.id().to_string()).user(User::Root).ok();
        self.wait()
    }

    #[track_caller]
    fn wait_until(&self, is_wanted: impl Fn(&JobInfo) -> bool) -> JobInfo {
        let id = self.id();
        let reached = poll(|| self.cluster.jobs(id).iter().all(&is_wanted).then_some(()));
        let info = self.info();
        assert!(reached.is_some(), "gave up waiting for\n{}\n{info}", self.submission);
        info
    }
}

/// One record of `scontrol show job`. Indexing it by a key that it lacks panics.
#[derive(Debug, Clone)]
pub struct JobInfo(String);

impl JobInfo {
    /// The records in what `scontrol show job` printed.
    pub fn parse_all(text: &str) -> Vec<Self> {
        let records =
            text.split("\n\n").map(str::trim).filter(|record| record.starts_with("JobId="));
        records.map(|record| Self(record.into())).collect()
    }

    /// The value of a key, such as `NumCPUs`, up to the next key or the end of its line.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.lines().flat_map(fields).find_map(|field| field.strip_prefix(key)?.strip_prefix('='))
    }

    /// How much of `cpu`, `mem`, `node` or `gres/gpu` it was given, or asks for while it waits.
    pub fn tres(&self, name: &str) -> Option<&str> {
        // 22.05 has one list, later releases have two.
        let mut lists =
            ["TRES", "AllocTRES", "ReqTRES"].into_iter().filter_map(|key| self.get(key));
        let list = lists.find(|list| list.contains('='))?;
        list.split(',').find_map(|item| item.strip_prefix(name)?.strip_prefix('='))
    }
}

/// Splits a line before each word that looks like `Key=`.
fn fields(line: &str) -> impl Iterator<Item = &str> {
    let starts_field = |text: &str| {
        text.starts_with(|c: char| c.is_ascii_uppercase())
            && text.split(' ').next().is_some_and(|word| word.contains('='))
    };
    let mut rest = Some(line.trim());
    std::iter::from_fn(move || {
        let text = rest?;
        let end =
            text.match_indices(' ').map(|(at, _)| at).find(|&at| starts_field(&text[at + 1..]));
        rest = end.map(|at| &text[at + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim_end())
    })
}

impl std::ops::Index<&str> for JobInfo {
    type Output = str;

    #[track_caller]
    fn index(&self, key: &str) -> &str {
        match self.get(key) {
            Some(value) => value,
            None => panic!("no {key} in\n{self}"),
        }
    }
}

impl fmt::Display for JobInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
