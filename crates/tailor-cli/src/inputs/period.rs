//! `--since` and `--until`.

use std::time::{SystemTime, UNIX_EPOCH};

/// The time in which jobs count.
#[derive(Debug, Clone, Copy, clap::Args)]
pub struct Period {
    /// Only jobs from this time on: 2026-12-01 or 2026-12-01T08:00 in UTC, or an age such as 7d
    #[arg(long, value_name = "TIME", value_parser = moment)]
    since: Option<u64>,
    /// Only jobs before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<u64>,
}

impl Period {
    /// Whether it holds a job of this time, unless that hangs on a time that is not known.
    pub fn holds(self, time: Option<u64>) -> Option<bool> {
        let is_late_enough = self.since.map_or(Some(true), |since| Some(time? >= since))?;
        Some(is_late_enough && self.until.map_or(Some(true), |until| Some(time? < until))?)
    }

    pub fn is_empty(self) -> bool {
        self.since.zip(self.until).is_some_and(|(since, until)| since >= until)
    }
}

fn moment(text: &str) -> Result<u64, &'static str> {
    let ago = || {
        let age = humantime::parse_duration(text.strip_prefix("now-").unwrap_or(text)).ok()?;
        Some(seconds(SystemTime::now())?.saturating_sub(age.as_secs()))
    };
    timestamp(text)
        .or_else(ago)
        .ok_or("write a time in UTC, as in 2026-12-01 or 2026-12-01T08:00, or an age such as 7d")
}

/// Seconds since the Unix epoch, from a date in UTC with as much of a time as it has.
pub fn timestamp(text: &str) -> Option<u64> {
    let text = text.strip_suffix('Z').unwrap_or(text);
    let missing = "0000-00-00T00:00:00".get(text.len()..).filter(|rest| rest.len() % 3 == 0)?;
    seconds(humantime::parse_rfc3339_weak(&format!("{text}{missing}")).ok()?)
}

fn seconds(time: SystemTime) -> Option<u64> {
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
}
