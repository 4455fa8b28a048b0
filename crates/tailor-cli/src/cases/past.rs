//! The `past` of a case: earlier runs of its job, on one node.

use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use tailor_core::cluster::past::{Ending, JobKey, Past, Recent, Run};
use tailor_core::{Memory, Minutes};

/// One run, or several that are alike.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runs {
    ended: Ended,
    runs: Option<u8>,
    cpus: Option<u32>,
    #[serde(default, deserialize_with = "spelled")]
    mem: Option<Memory>,
    #[serde(default, deserialize_with = "spelled")]
    time: Option<Minutes>,
    #[serde(default, deserialize_with = "spelled")]
    peak: Option<Memory>,
    busy: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Ended {
    Completed,
    Failed,
    Timeout,
    OutOfMemory,
}

fn spelled<'de, D: Deserializer<'de>, T: FromStr>(from: D) -> Result<Option<T>, D::Error> {
    let wrong = |_| D::Error::custom("write this as for sbatch, as in \"8G\" or \"4:00:00\"");
    String::deserialize(from)?.parse().map(Some).map_err(wrong)
}

/// `earlier` are the runs of `job`, from the oldest.
pub fn of(job: JobKey, earlier: &[Runs]) -> Past {
    let (mut recent, mut past) = (Recent::default(), Past::default());
    let each = earlier.iter().flat_map(|runs| (0..runs.runs.unwrap_or(1)).map(move |_| runs));
    for (id, runs) in (1..).zip(each) {
        recent.record(runs.numbered(id));
    }
    past.learn(job, &recent);
    past
}

impl Runs {
    fn numbered(&self, id: u32) -> Run {
        let mib = |size: Option<Memory>| size.map_or(0, |it| it.0.try_into().unwrap_or(u32::MAX));
        Run {
            id,
            ended: id,
            ending: match self.ended {
                Ended::Completed => Ending::Measured,
                Ended::Failed => Ending::Failed,
                Ended::Timeout => Ending::TimedOut,
                Ended::OutOfMemory => Ending::OutOfMemory,
            },
            time_limit: self.time.map_or(0, |time| time.0),
            nodes: 1,
            cpus: self.cpus.unwrap_or(1),
            asked: mib(self.mem),
            granted: mib(self.mem),
            peak: mib(self.peak),
            busy: (self.busy.unwrap_or(0.0) * 100.0).ceil() as u32,
            ..Run::default()
        }
    }
}
