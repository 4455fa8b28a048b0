//! The time of one `tailor check`, and the time and memory of replaying a million jobs.
//!
//! Each figure is of the whole process, under a short shipped policy and a long one.

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use tailor_clients::{Invocation, Program};
use tailor_core::{Event, Record, Verdict};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const JOBS: usize = 1_000_000;
const USERS: usize = 2_000;
const CHECKS: usize = 200;

/// Taken in turn. Most of them give some shipped policy work to do.
const REQUESTS: [&str; 7] = [
    "-p gpu --gres=gpu:3g.20gb:1",
    "-p gpu --gres=gpu:1g.5gb:2 --mem=4G -t 2:00:00",
    "-C mps --gres=gpu:4 --ntasks-per-node=40 -A abc@v100",
    "-C a100 --gres=gpu:1 -c 8 -A abc@a100 -t 20:00:00",
    "-C h100 -N 4 --ntasks-per-node=4 --gres=gpu:4 -c 24 --hint=nomultithread",
    "-n 128 --mem-per-cpu=2G -t 1-00:00:00",
    "-c 4 --mem=16G -a 0-99",
];

const SCRIPT: &str = "#!/bin/bash\n#SBATCH -C a100 --gres=gpu:1\n#SBATCH -c 8 -t 2:00:00\n\n\
                      module purge\nmodule load pytorch\nsrun python train.py\n";

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let [script, log, sacct] =
        ["job.sh", "log.jsonl", "sacct.txt"].map(|name| folder.path().join(name));
    fs::write(&script, SCRIPT)?;
    write_log(&log)?;
    write_sacct(&sacct)?;

    for policy in ["ifb", "jean-zay"] {
        let mut times = (0..CHECKS).map(|_| check(policy, &script)).collect::<Result<Vec<_>>>()?;
        times.sort();
        let (median, p99) = (times[CHECKS / 2], times[CHECKS * 99 / 100]);
        println!("{policy}: check: median {median:.1?}, 99th percentile {p99:.1?}");
        for (name, input) in [("logged", &log), ("sacct", &sacct)] {
            let (time, peak_kib) = replay(policy, input)?;
            println!(
                "{policy}: replay of {JOBS} {name} jobs: {time:.1?}, {} MiB",
                peak_kib.div_ceil(1024)
            );
        }
    }
    Ok(())
}

fn tailor(subcommand: &str, policy: &str, input: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tailor"));
    command.args([subcommand, "--policy", policy]).arg(input).stdout(Stdio::null());
    command
}

fn check(policy: &str, script: &Path) -> Result<Duration> {
    let start = Instant::now();
    let status = tailor("check", policy, script).stderr(Stdio::null()).status()?;
    matches!(status.code(), Some(0 | 1)).then(|| start.elapsed()).ok_or("check failed".into())
}

/// The time, and the peak of resident memory in KiB.
fn replay(policy: &str, input: &Path) -> Result<(Duration, u64)> {
    let start = Instant::now();
    let mut child = tailor("replay", policy, input).stderr(Stdio::piped()).spawn()?;
    let mut peak = 0;
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
        let high_water = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = high_water
            .and_then(|kib| kib.trim_end_matches("kB").trim().parse().ok())
            .unwrap_or(peak);
        thread::sleep(Duration::from_millis(10));
    }
    let (time, output) = (start.elapsed(), child.wait_with_output()?);
    output
        .status
        .success()
        .then_some((time, peak))
        .ok_or(String::from_utf8_lossy(&output.stderr).into())
}

fn write_log(path: &Path) -> Result<()> {
    let fields = |options: &str| {
        let args: Vec<_> = options.split(' ').map(str::to_owned).collect();
        Ok(Invocation::new(Program::Sbatch, &args).submit()?.components.remove(0).fields)
    };
    let requests = REQUESTS.into_iter().map(fields).collect::<Result<Vec<_>>>()?;
    let mut file = BufWriter::new(File::create(path)?);
    for (job, request) in (0..JOBS).zip(requests.iter().cycle()) {
        let record = Record {
            version: Record::VERSION,
            time: 1_800_000_000 + job as u64,
            event: Event::Submit,
            uid: u32::try_from(job % USERS)?,
            user: Some(format!("user{}", job % USERS)),
            sender_uid: None,
            sender: None,
            job_id: None,
            job: None,
            default_partition: None,
            request: request.clone(),
            verdict: Verdict::Accepted,
            changes: Vec::new(),
            findings: Vec::new(),
            unknown: Vec::new(),
        };
        writeln!(file, "{}", serde_json::to_string(&record)?)?;
    }
    Ok(file.flush()?)
}

fn write_sacct(path: &Path) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(
        file,
        "JobID|User|Account|Partition|QOS|Reservation|Timelimit|ReqTRES|Constraints|JobName|SubmitLine"
    )?;
    for (job, options) in (1..=JOBS).zip(REQUESTS.iter().cycle()) {
        let (user, tres) = (job % USERS, "billing=8,cpu=8,mem=16384M,node=1");
        writeln!(
            file,
            "{job}|user{user}|abc||normal||02:00:00|{tres}||job.sh|sbatch {options} job.sh"
        )?;
    }
    Ok(file.flush()?)
}
