//! The metrics file, as Prometheus reads it.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use tailor_mock::Slurmctld;
use tailor_testkit::{checkout, wait_for};

use crate::{ENDLESS_JOB, PLAIN_JOB};

const POLICY: &str = r#"version = 1
metrics = "{folder}/tailor.prom"
decision-log = "{folder}/missing/decisions.jsonl"

[[rule]]
id = "one-day"
limit.time.max = "1-00:00:00"
"#;

#[test]
fn the_file_counts_decisions_and_tells_of_faults() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let path = slurmctld.path("tailor.prom");
    let wait_for_lines = |wanted: &[&str]| {
        let has_all = |text: &String| wanted.iter().all(|line| text.lines().any(|it| it == *line));
        wait_for("the metrics", || fs::read_to_string(&path).ok().filter(has_all))
    };
    wait_for_lines(&["tailor_policy_current 1", r#"tailor_unknown_total{rule="one-day"} 0"#]);

    for command in [PLAIN_JOB, PLAIN_JOB, ENDLESS_JOB] {
        slurmctld.submit(slurmctld.job(command).set_text("name", "secret"));
    }
    slurmctld.write_policy("version = 1\n[[rule]\n");
    fs::write(slurmctld.path("state/tailor.cluster.json"), r#"{"version": 1}"#).unwrap();
    let text = wait_for_lines(&[
        r#"tailor_jobs_total{verdict="accepted"} 2"#,
        r#"tailor_jobs_total{verdict="rejected"} 1"#,
        r#"tailor_findings_total{rule="one-day",mode="enforce",level="error"} 1"#,
        r#"tailor_unknown_total{rule="one-day"} 2"#,
        "tailor_evaluation_seconds_count 3",
        "tailor_policy_current 0",
        "tailor_log_dropped_total 3",
    ]);
    assert!(text.contains("\ntailor_cluster_age_seconds ") && !text.contains("secret"), "{text}");
    assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o644);
    passes(Command::new("promtool").args(["check", "metrics"]).stdin(File::open(&path).unwrap()));
}

#[test]
fn the_example_alerts_are_valid() {
    let alerts = checkout().join("packaging/alerts.yml");
    passes(Command::new("promtool").args(["check", "rules"]).arg(alerts));
}

#[track_caller]
fn passes(promtool: &mut Command) {
    let output = promtool.output().expect("promtool, which scripts/setup.sh installs");
    assert!(output.status.success(), "{output:?}");
}
