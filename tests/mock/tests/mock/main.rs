//! The built plugin, driven through its C entry points by the mock controller.

#![allow(
    clippy::expect_used,
    clippy::panic,
    clippy::unwrap_used,
    reason = "helpers fail tests as the tests do"
)]

mod cluster_file;
mod decision_log;
mod entry_points;
mod harness;
mod metrics;
mod names;
mod reload;
mod replay;
mod write_back;

use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tailor_mock::Slurmctld;
use tailor_testkit::wait_for;

const POLICY: &str = include_str!("policy.toml");
const PLAIN_JOB: &str = "sbatch";
const MIG_JOB: &str = "sbatch --gres=gpu:3g.20gb:1";
const MPS_JOB: &str = "sbatch -C mps --gres=gpu:4 --ntasks-per-node=40";
const ENDLESS_JOB: &str = "sbatch -t 0";

/// A policy with a rule for each of `rules`, called `r1`, `r2` and so on.
fn policy_of(rules: &[&str]) -> String {
    let rules =
        rules.iter().zip(1..).map(|(rule, n)| format!("\n[[rule]]\nid = \"r{n}\"\n{rule}\n"));
    rules.fold("version = 1\n".to_owned(), |policy, rule| policy + &rule)
}

/// The records in a file of the controller's, once it has `count` whole lines.
fn records_in(slurmctld: &Slurmctld, file: &str, count: usize) -> Vec<Value> {
    let text = wait_for("the decision log", || {
        let text = std::fs::read_to_string(slurmctld.path(file)).ok()?;
        (text.matches('\n').count() >= count).then_some(text)
    });
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

fn make_fifo(path: &Path) {
    assert!(Command::new("mkfifo").arg(path).status().unwrap().success());
}
