//! The policies of config/, each on a cluster shaped like its site.

mod alliance;
mod everyday;
mod ifb;
mod jean_zay;
mod marbec;
mod shapes;
mod updates;

use serde_json::Value;
use tailor_testkit::{Cluster, Job, JobInfo};

const FRENCH: &str = "LANG=fr_FR.UTF-8";
/// Prints one line for each task that a bare srun starts.
const COUNT_TASKS: &str = "srun echo task";

/// Runs a job to a good end, and gives its record and how many tasks it started.
#[track_caller]
fn finish(job: &Job<'_>) -> (JobInfo, usize) {
    let (output, info) = (job.output(), job.info());
    assert_eq!(&info["JobState"], "COMPLETED", "{}\n{output}", job.submission);
    (info, output.lines().filter(|line| *line == "task").count())
}

/// Expects a refusal by exactly these rules.
#[track_caller]
fn assert_refused(cluster: &Cluster, options: &str, rules: &[&str]) {
    let submission = cluster.sbatch(options, "true").submission;
    assert!(!submission.success(), "{submission}");
    assert_eq!(submission.rules(), rules, "{submission}");
}

/// The plugin's lines for a held job from a French session.
fn in_french(cluster: &Cluster, options: &str, script: &str) -> Vec<String> {
    let line = format!("{FRENCH} sbatch --hold {options}");
    let submission = cluster.sh(&line).stdin(format!("#!/bin/bash\n{script}\n")).run();
    submission.messages().into_iter().map(str::to_owned).collect()
}

/// Writes the corrections into a script, which must then get the same job with nothing to correct.
#[track_caller]
fn assert_corrected_once(cluster: &Cluster, options: &str) {
    let script = format!("#!/bin/bash\n#SBATCH --hold {options}\ntrue\n");
    let fixed = cluster.sh("tailor check --fix -").stdin(&script).ok();
    assert_ne!(fixed, script);

    let decision = cluster.sh("PYTHONUNBUFFERED=1 tailor check --json -").stdin(&fixed).ok();
    let decision: Value = serde_json::from_str(&decision).unwrap();
    // No option of sbatch asks for the daemon.
    let mut changes = decision["changes"].as_array().unwrap().iter();
    assert!(changes.all(|change| change["option"] == "mps-daemon"), "{fixed}{decision}");

    let [first, second] = [script, fixed].map(|script| cluster.sbatch("", &script));
    // `--fix` applies no hint.
    let rules = second.submission.rules();
    assert!(rules.iter().all(|rule| *rule == "advice"), "{}", second.submission);
    let (first, second) = (first.info(), second.info());
    for key in ["Partition", "CPUs/Task", "ReqB:S:C:T", "OverSubscribe", "MemPerTres"] {
        assert_eq!(first.get(key), second.get(key), "{key} in\n{first}\n{second}");
    }
}
