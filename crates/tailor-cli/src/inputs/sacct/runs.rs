//! How jobs ended and what they used: a job's line, then those of its steps.

use tailor_core::Minutes;
use tailor_core::cluster::past::{Ending, JobKey, Run};

use super::totals::{Size, Totals, mebibytes};
use super::{Row, Table, moment};

/// Without these a table tells nothing of runs.
const NEEDED: &[&str] = &["JobID", "User", "JobName", "State", "ReqTRES"];

/// Reads the runs out of sacct's output, one line at a time.
pub struct Runs<F> {
    /// The seconds below which Slurm has not measured a run. `None` if it measures none.
    long_enough: Option<u32>,
    table: Option<Table>,
    open: Option<Open>,
    take: F,
}

/// A job whose steps may not all have been read.
struct Open {
    id: String,
    job: JobKey,
    run: Run,
    steps: Vec<Step>,
}

struct Step {
    /// When it started and ended.
    span: Option<(u64, u64)>,
    /// The MiB of all its tasks, and of the largest.
    memory: Option<u64>,
    largest_task: u64,
    was_cancelled: bool,
    was_killed_by_the_kernel: bool,
    /// Whether srun's own option gave it less memory than the job has.
    has_own_limit: bool,
}

/// What sacct is asked for. The name comes last, where a line break in it cuts off nothing else.
pub const FORMAT: &str = "JobID,User,State,Start,End,ElapsedRaw,Timelimit,ReqTRES,AllocTRES,NTasks,\
                          TotalCPU,MaxRSS,TRESUsageInTot,JobName";

/// Slurm's default for `JobAcctGatherFrequency`.
pub const USUAL_SAMPLING: u32 = 30;

impl<F: FnMut(JobKey, Run)> Runs<F> {
    /// `take` gets each run. Slurm looked at running jobs every `sampling` seconds, if at all.
    pub fn new(sampling: Option<u32>, take: F) -> Self {
        let long_enough = sampling.map(|seconds| seconds.saturating_mul(2));
        Self { long_enough, table: None, open: None, take }
    }

    /// Whether the last header has the columns for it.
    pub fn has_table(&self) -> bool {
        self.table.is_some()
    }

    /// A line that cannot be read tells of no run.
    pub fn line(&mut self, line: &str) {
        match Table::needing(NEEDED, line) {
            Some(header) => self.table = header.ok(),
            None => self.row(line),
        }
    }

    /// The same for a line that is no header, whatever it looks like.
    pub fn row(&mut self, line: &str) {
        let Some(table) = &mut self.table else { return };
        let open = &mut self.open;
        let next = table.with_row(line, |row| {
            let Some((id, step)) = row.id.split_once('.') else { return Some(row.open()) };
            if let Some(open) = open.as_mut().filter(|open| open.id == id) {
                open.steps.push(row.step(step, &open.run));
            }
            None
        });
        if let Ok(Some(Some(next))) = next {
            self.close();
            self.open = next;
        }
    }

    /// Gives the last run too.
    pub fn finish(mut self) {
        self.close();
    }

    fn close(&mut self) {
        if let Some(open) = self.open.take() {
            (self.take)(open.job, open.summed_up(self.long_enough));
        }
    }
}

impl Row<'_> {
    /// A job that was cancelled, or lost its node, says nothing of its request.
    fn open(&self) -> Option<Open> {
        let ending = match self.state.to_ascii_uppercase().as_str() {
            "COMPLETED" => Ending::Unmeasured,
            "FAILED" => Ending::Failed,
            "TIMEOUT" => Ending::TimedOut,
            "OUT_OF_MEMORY" => Ending::OutOfMemory,
            _ => return None,
        };
        let asked = Totals::parse(self.tres)?.size();
        let granted = self.granted().unwrap_or(asked);
        let elapsed = self.seconds()?;
        let after_start = || moment(self.start).or(moment(self.submitted))?.checked_add(elapsed);
        let cpu_time = centiseconds(self.cpu_time).unwrap_or(0);
        let (number, task) = self.id.split_once('_').unzip();
        let run = Run {
            // The id of a heterogeneous job's component is no number.
            id: number.unwrap_or(self.id).parse().ok()?,
            is_array: task.is_some(),
            ending,
            ended: moment(self.end).or_else(after_start)?.try_into().ok()?,
            elapsed: small(elapsed),
            time_limit: self.time_limit.parse().map_or(0, |Minutes(minutes)| minutes),
            nodes: small(granted.nodes),
            cpus: small(asked.cpus),
            asked: small(asked.mem_mib.unwrap_or(0)),
            granted: small(granted.mem_mib.or(asked.mem_mib).unwrap_or(0)),
            peak: small(used(self.max_rss).unwrap_or(0)),
            busy: small(cpu_time.div_ceil(elapsed.max(1))),
        };
        let job = JobKey::new(self.user, self.name)?;
        Some(Open { id: self.id.to_owned(), job, run, steps: Vec::new() })
    }

    fn step(&self, name: &str, run: &Run) -> Step {
        let largest_task = used(self.max_rss);
        let has_one_task = matches!(name, "batch" | "extern") || run.cpus == 1;
        let tasks = self.tasks.parse().ok().or(has_one_task.then_some(1_u64));
        let total = self.usage.split(',').find_map(|item| used(item.strip_prefix("mem=")?));
        let state = self.state.to_ascii_uppercase();
        let is_smaller = |size: Size| {
            let on_a_node = run.granted.checked_div(run.nodes).unwrap_or(0);
            size.mem_mib.is_some_and(|mib| mib > 0 && mib / size.nodes < on_a_node.into())
        };
        Step {
            span: moment(self.start).zip(moment(self.end)),
            memory: total.or_else(|| largest_task?.checked_mul(tasks?)),
            largest_task: largest_task.unwrap_or(0),
            was_cancelled: state.starts_with("CANCELLED"),
            was_killed_by_the_kernel: state == "OUT_OF_MEMORY",
            has_own_limit: self.granted().is_some_and(is_smaller),
        }
    }

    fn granted(&self) -> Option<Size> {
        Some(Totals::parse(self.granted).filter(|_| !self.granted.is_empty())?.size())
    }

    fn seconds(&self) -> Option<u64> {
        (self.elapsed_raw.parse().ok())
            .or_else(|| Some(centiseconds(self.elapsed)? / 100))
            .or_else(|| moment(self.end)?.checked_sub(moment(self.start)?))
    }
}

impl Open {
    fn summed_up(&self, long_enough: Option<u32>) -> Run {
        let (mut run, steps) = (self.run, &self.steps);
        run.peak = run.peak.max(small(peak(steps)));
        let is_long = |seconds| long_enough.is_some_and(|least| seconds >= u64::from(least));
        let was_seen = |step: &Step| {
            step.memory.is_some()
                || step.span.is_some_and(|(start, end)| !is_long(end.saturating_sub(start)))
        };
        let on_a_node = u64::from(run.granted.checked_div(run.nodes).unwrap_or(0));
        // `OverMemoryKill` leaves no other trace.
        let went_over = run.granted > 0
            && steps.iter().any(|step| step.was_cancelled)
            && (run.peak >= run.granted || steps.iter().any(|step| step.largest_task >= on_a_node));
        let mut killed = steps.iter().filter(|step| step.was_killed_by_the_kernel).peekable();
        let is_a_step_killed = killed.peek().is_some();
        let hit_jobs_limit = killed.any(|step| !step.has_own_limit);
        run.ending = match run.ending {
            Ending::Failed if went_over || hit_jobs_limit => Ending::OutOfMemory,
            // More memory for the job would not help that step.
            Ending::OutOfMemory if is_a_step_killed && !hit_jobs_limit => Ending::Failed,
            Ending::Unmeasured if is_a_step_killed => Ending::Failed,
            Ending::Unmeasured
                if is_long(run.elapsed.into()) && run.peak > 0 && steps.iter().all(was_seen) =>
            {
                Ending::Measured
            }
            ending => ending,
        };
        if run.ending == Ending::OutOfMemory || is_a_step_killed {
            // Slurm seldom looks at the moment of a kill.
            run.peak = run.peak.max(run.granted);
        }
        run
    }
}

/// The most that steps which ran side by side can have used. One without times ran beside all.
fn peak(steps: &[Step]) -> u64 {
    let mut events = Vec::from_iter(steps.iter().flat_map(|step| {
        let (start, end) = step.span.unwrap_or((0, u64::MAX));
        let memory = i128::from(step.memory.unwrap_or(0).max(step.largest_task));
        [(start, memory), (end.max(start.saturating_add(1)), -memory)]
    }));
    events.sort_unstable();
    let in_use = events.iter().scan(0, |sum, (_, change)| {
        *sum += change;
        Some(*sum)
    });
    in_use.max().unwrap_or(0).try_into().unwrap_or(u64::MAX)
}

/// MiB from a figure of usage, where a bare number is bytes.
fn used(size: &str) -> Option<u64> {
    size.parse().map(|bytes: u64| bytes.div_ceil(1 << 20)).ok().or_else(|| mebibytes(size))
}

/// From `[days-][hours:]minutes:seconds[.fraction]`, rounded up.
fn centiseconds(time: &str) -> Option<u64> {
    let (days, clock) = time.split_once('-').unwrap_or(("0", time));
    let parts = clock.rsplit(':').zip([1.0, 60.0, 3600.0]).chain([(days, 86_400.0)]);
    let seconds: Option<f64> =
        parts.map(|(part, unit)| Some(part.parse::<f64>().ok()? * unit)).sum();
    Some((seconds? * 100.0).ceil() as u64)
}

fn small(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The ending and peak of an hour's job with 1000M. Steps are `state start end memory [tres]`.
    fn read(state: &str, steps: &[&str]) -> Option<(Ending, u32)> {
        let mut found = None;
        let mut runs =
            Runs::new(Some(USUAL_SAMPLING), |_, run: Run| found = Some((run.ending, run.peak)));
        runs.line("JobID|User|State|Start|End|ReqTRES|AllocTRES|NTasks|MaxRSS|JobName");
        runs.line(&format!("7|alice|{state}|0|3600|cpu=2,mem=1000M||||align"));
        for (number, step) in steps.iter().enumerate() {
            let [state, start, end, memory, tres] =
                std::array::from_fn(|n| step.split(' ').nth(n).unwrap_or(""));
            runs.line(&format!("7.{number}||{state}|{start}|{end}||{tres}|2|{memory}|step"));
        }
        runs.finish();
        found
    }

    #[test]
    fn steps_add_up_only_while_they_run_side_by_side() {
        let steps =
            ["COMPLETED 0 3600 10M", "COMPLETED 0 900 102400K", "COMPLETED 900 3600 209715200"];
        assert_eq!(read("COMPLETED", &steps), Some((Ending::Measured, 420)));
        assert_eq!(read("COMPLETED", &[steps[0], "COMPLETED 5 6"]), Some((Ending::Measured, 20)));
        assert_eq!(
            read("COMPLETED", &[steps[0], "COMPLETED 5 600"]),
            Some((Ending::Unmeasured, 20))
        );
        assert_eq!(read("COMPLETED", &[]), Some((Ending::Unmeasured, 0)));
        assert_eq!(read("CANCELLED by 0", &steps), None);
    }

    #[test]
    fn a_kill_for_memory_is_told_from_other_ends() {
        for (state, step, ending) in [
            ("OUT_OF_MEMORY", "OUT_OF_MEMORY 0 9 1M", Ending::OutOfMemory),
            ("FAILED", "OUT_OF_MEMORY 0 9 1M mem=1000M", Ending::OutOfMemory),
            ("FAILED", "CANCELLED 0 9 600M", Ending::OutOfMemory),
            ("FAILED", "CANCELLED 0 9 100M", Ending::Failed),
            ("FAILED", "FAILED 0 9 600M", Ending::Failed),
            ("TIMEOUT", "CANCELLED 0 9 600M", Ending::TimedOut),
            ("OUT_OF_MEMORY", "OUT_OF_MEMORY 0 9 1M mem=100M", Ending::Failed),
            ("COMPLETED", "OUT_OF_MEMORY 0 9 1M", Ending::Failed),
        ] {
            assert_eq!(read(state, &[step]).unwrap().0, ending, "{state}, {step}");
        }
    }

    #[test]
    fn times_are_read_in_each_of_sacct_s_forms() {
        let times = ["00:00.003", "02:01.500", "01:00:00", "2-00:00:01", ""].map(centiseconds);
        assert_eq!(times, [Some(1), Some(12_150), Some(360_000), Some(17_280_100), None]);
    }
}
