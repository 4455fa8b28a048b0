//! How the hints from past runs compare with what the jobs went on to do.

use std::collections::BTreeMap;

use serde::Serialize;
use tailor_core::cluster::past::{Ending, Run};
use tailor_core::{Finding, Forecast, Memory, Policy};

use crate::output::Output;
use crate::table;

/// A score for each check of past runs that the policy has.
#[derive(Default, Serialize)]
pub struct Forecasts(BTreeMap<String, Score>);

#[derive(Default, Serialize)]
struct Score {
    spoke: u64,
    /// The jobs that ended as it said, or were measured within what it advised.
    borne_out: u64,
    /// The jobs that its advice would have killed.
    killed: u64,
    /// Of those borne out: what the failed runs held, or what the advice would have freed.
    gb_hours: f64,
    core_hours: f64,
}

impl Forecasts {
    pub fn of(policy: &Policy) -> Self {
        Self(policy.checks_of_the_past().map(|it| (it.name.to_owned(), Score::default())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `tasks` is how the job that got these findings went.
    pub fn add(&mut self, findings: &[Finding], tasks: &[Run]) {
        for (check, score) in &mut self.0 {
            let mut own = findings.iter().filter(|finding| finding.check.as_ref() == Some(check));
            if let Some(forecast) = own.find_map(|finding| finding.forecast) {
                score.add(forecast, tasks);
            }
        }
    }

    pub fn write(&self, out: &mut Output) {
        let headings = ["Past runs", "Spoke", "Borne out", "Would kill", "GB-hours", "Core-hours"];
        let rows = self.0.iter().map(|(check, it)| {
            let [spoke, borne_out, killed] =
                [it.spoke, it.borne_out, it.killed].map(|n| n.to_string());
            let [memory, cores] = [it.gb_hours, it.core_hours].map(|hours| format!("{hours:.1}"));
            [check.clone(), spoke, borne_out, killed, memory, cores]
        });
        writeln!(out);
        table::write(out, headings, 1, rows);
    }
}

impl Score {
    fn add(&mut self, forecast: Forecast, tasks: &[Run]) {
        self.spoke += 1;
        let is_killed = tasks.iter().any(|task| would_kill(forecast, task));
        let is_right = |task: &Run| match forecast {
            Forecast::Ends(ending) => task.ending == ending,
            Forecast::NeedsMemory(_) => task.ending == Ending::Measured,
            Forecast::NeedsCpus(cpus) => {
                task.ending == Ending::Measured && u64::from(task.busy) <= cpus * 125
            }
        };
        self.killed += u64::from(is_killed);
        let mut right = tasks.iter().filter(|task| !is_killed && is_right(task)).peekable();
        self.borne_out += u64::from(right.peek().is_some());
        for task in right {
            let (memory, cpus) = (u64::from(task.granted), u64::from(task.cpus));
            let (memory, cpus) = match forecast {
                Forecast::Ends(_) => (memory, cpus),
                Forecast::NeedsMemory(Memory(enough)) => (memory.saturating_sub(enough), 0),
                Forecast::NeedsCpus(enough) => (0, cpus.saturating_sub(enough)),
            };
            let hours = f64::from(task.elapsed) / 3600.0;
            self.gb_hours += hours * memory as f64 / Memory::G as f64;
            self.core_hours += hours * cpus as f64;
        }
    }
}

/// Whether the advice leaves it too little memory, or too few CPUs to do its work in time.
fn would_kill(forecast: Forecast, task: &Run) -> bool {
    match forecast {
        Forecast::Ends(_) => false,
        Forecast::NeedsMemory(Memory(enough)) => u64::from(task.peak) > enough,
        Forecast::NeedsCpus(cpus) => {
            let seconds = u64::from(task.elapsed) * u64::from(task.busy) / 100 / cpus.max(1);
            task.time_limit > 0 && seconds > u64::from(task.time_limit) * 60
        }
    }
}
