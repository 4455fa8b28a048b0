//! `replay` on runs with their usage.

use serde_json::json;

use crate::sandbox::{Sandbox, saved_on_windows};

const POLICY: &str =
    "version = 1\n[[rule]]\nid = 'past'\nmode = 'audit'\nadvise = ['repeat-*', 'unused-*']\n";

/// Jobs of an hour on 4 CPUs and 16G, one of which is busy. They are listed latest first.
fn sacct() -> String {
    let steady = (0..6).map(|n| ("count", 2 * n, "COMPLETED", "2G"));
    let jobs = steady.chain([
        ("count", 12, "COMPLETED", "5G"),
        ("align", 0, "OUT_OF_MEMORY", "1G"),
        // Sent before the first had ended.
        ("align", 0, "OUT_OF_MEMORY", "1G"),
        ("align", 2, "OUT_OF_MEMORY", "1G"),
        ("align", 4, "COMPLETED", "15G"),
        ("chain", 0, "TIMEOUT", "9G"),
        ("chain", 2, "TIMEOUT", "9G"),
        ("chain", 4, "TIMEOUT", "9G"),
    ]);
    let lines = (1..).zip(jobs).map(|(id, (name, hour, state, peak))| {
        let times = format!("2026-12-01T{hour:02}:00:00|2026-12-01T{:02}:00:00|01:00:00", hour + 1);
        format!(
            "|{id}|{name}|{state}|{times}|01:00:00|alice|a|p|q||04:00:00|cpu=4,mem=16G||sbatch j.sh\n\
             {peak}|{id}.batch|batch|{state}|{times}|01:00:00|||||||||\n"
        )
    });
    let header = "MaxRSS|JobID|JobName|State|Submit|End|Elapsed|TotalCPU|User|Account|Partition|QOS|\
                  Reservation|Timelimit|ReqTRES|Constraints|SubmitLine\n";
    header.to_owned() + &String::from_iter(Vec::from_iter(lines).into_iter().rev())
}

#[test]
fn each_job_sees_the_runs_that_had_ended_and_is_compared_with_its_own() {
    let sandbox = Sandbox::new().file("p.toml", POLICY).file("jobs", saved_on_windows(&sacct()));
    let score = |spoke, borne_out, killed, gb_hours: f64, core_hours: f64| json!({ "spoke": spoke, "borne_out": borne_out, "killed": killed, "gb_hours": gb_hours, "core_hours": core_hours });
    assert_eq!(
        sandbox.run_with("replay --policy p.toml --json -", "jobs").exits(0).json()["past_runs"],
        json!({
            "repeat-out-of-memory": score(2, 1, 0, 16.0, 4.0),
            "repeat-timeout": score(1, 1, 0, 16.0, 4.0),
            "unused-memory": score(2, 1, 1, 13.0, 0.0),
            "unused-cpus": score(2, 2, 0, 0.0, 6.0),
        })
    );
    let table = sandbox.run("replay --policy p.toml --since 2026-12-01T11:00 jobs").stdout;
    let row = ["unused-memory", "1", "0", "1", "0.0", "0.0"];
    assert!(table.lines().any(|line| line.split_whitespace().eq(row)), "{table}");
}

#[test]
fn replay_says_when_the_input_has_no_runs() {
    let sandbox =
        Sandbox::new().file("p.toml", POLICY).file("jobs", include_str!("../data/sacct.txt"));
    let said = sandbox.run("replay --policy p.toml jobs").stdout;
    assert!(said.contains("The checks of past runs need sacct's steps"), "{said}");
}
