//! The decision log, on disks good and bad.

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};
use tailor_mock::{Reply, Slurmctld};
use tailor_testkit::wait_for;

use crate::{ENDLESS_JOB, MPS_JOB, PLAIN_JOB, POLICY, make_fifo, records_in};

const LOG: &str = "decisions.jsonl";
const FAULT: &str = "error: tailor: decision log ";

fn submit_named(slurmctld: &Slurmctld, name: &str) {
    assert_eq!(slurmctld.submit(slurmctld.job(PLAIN_JOB).set_text("name", name)), Reply::SILENT);
}

fn names_in(slurmctld: &Slurmctld, file: &str, count: usize) -> Vec<Value> {
    records_in(slurmctld, file, count).iter().map(|r| r["request"]["name"].clone()).collect()
}

#[test]
fn a_line_holds_the_request_and_the_decision_and_no_secret() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let mut job = slurmctld.job(MPS_JOB);
    job.set_text("script", "#!/bin/sh\nlogin secret\n").push("environment", "TOKEN=secret");
    slurmctld.submit(&mut job);
    slurmctld.submit(&mut slurmctld.job(ENDLESS_JOB));
    slurmctld.modify(&mut slurmctld.job("scontrol hold 1"), 2001);
    slurmctld.modify(&mut slurmctld.job("scontrol update JobId=1 Features=mps"), 2001);

    let records = records_in(&slurmctld, LOG, 3);
    let summary =
        |r: &Value| json!([r["event"], r["verdict"], r["findings"][0]["rule"], r["user"]]);
    assert_eq!(
        records.iter().map(summary).collect::<Value>(),
        json!([
            ["submit", "changed", "mps-exclusive", "user2001"],
            ["submit", "rejected", "two-days", "user2001"],
            ["update", "rejected", "mps-exclusive", "user2001"],
        ])
    );
    assert_eq!(records[0]["request"]["shared"], Value::Null, "the request is the one that came");
    assert_eq!(records[0]["default_partition"], "main");
    assert!(!records[0].to_string().contains("secret"));
    assert_eq!(fs::metadata(slurmctld.path(LOG)).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_users_text_can_neither_forge_a_line_nor_fill_the_disk() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let name = "a\"}\n{\r\x1b\x7f\u{85}\u{9b}\u{2028}";
    let mut job = slurmctld.job(PLAIN_JOB);
    slurmctld.submit(job.set_text("name", name).set_text("comment", "€".repeat(1 << 20)));

    assert_eq!(names_in(&slurmctld, LOG, 1), [name]);
    let text = fs::read_to_string(slurmctld.path(LOG)).unwrap();
    assert!(text.len() < 10_000);
    assert!(!text.trim_end().contains(|c: char| c.is_control() || c == '\u{2028}'));
}

#[test]
fn rotation_by_rename_or_by_truncation_needs_no_signal() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    submit_named(&slurmctld, "first");
    records_in(&slurmctld, LOG, 1);

    fs::rename(slurmctld.path(LOG), slurmctld.path("rotated")).unwrap();
    submit_named(&slurmctld, "second");
    assert_eq!(names_in(&slurmctld, LOG, 1), ["second"]);
    assert_eq!(names_in(&slurmctld, "rotated", 1), ["first"]);

    File::create(slurmctld.path(LOG)).unwrap();
    submit_named(&slurmctld, "third");
    assert_eq!(names_in(&slurmctld, LOG, 1), ["third"]);
}

#[test]
fn a_torn_last_line_does_not_spoil_the_next_record() {
    let mut slurmctld = Slurmctld::with_policy(POLICY);
    fs::write(slurmctld.path(LOG), "{\"version\":1,\"ti").unwrap();
    submit_named(&slurmctld, "next");
    slurmctld.stop();

    let text = fs::read_to_string(slurmctld.path(LOG)).unwrap();
    let (_torn, next) = text.split_once('\n').unwrap();
    assert_eq!(serde_json::from_str::<Value>(next).unwrap()["request"]["name"], "next");
}

#[test]
fn a_full_disk_is_logged_once_and_every_line_is_accounted_for() {
    let mut slurmctld = Slurmctld::with_policy(POLICY);
    symlink("/dev/full", slurmctld.path(LOG)).unwrap();
    (0..50).for_each(|_| submit_named(&slurmctld, "during"));
    assert!(slurmctld.wait_for_log(FAULT, 1).contains("No space left on device"));

    fs::remove_file(slurmctld.path(LOG)).unwrap();
    submit_named(&slurmctld, "after");
    slurmctld.stop();
    assert_eq!(dropped(&slurmctld) + records_in(&slurmctld, LOG, 1).len(), 51);
    assert_eq!(slurmctld.count_in_log(FAULT), 1);
}

/// Opening a FIFO that nobody reads hangs, as a dead NFS server does.
#[test]
fn a_hanging_disk_stalls_no_job_and_costs_bounded_memory() {
    let slurmctld = Slurmctld::with_policy(POLICY);
    make_fifo(&slurmctld.path(LOG));
    let long_name = "n".repeat(4000);
    (0..3000).for_each(|_| submit_named(&slurmctld, &long_name));
    assert!(slurmctld.wait_for_log(FAULT, 1).contains("too slow"));

    let rest = 3000 - release_writer(&slurmctld) - dropped(&slurmctld);
    assert_eq!(records_in(&slurmctld, LOG, rest).len(), rest);
    assert_eq!(slurmctld.count_in_log(FAULT), 1);
}

#[test]
fn a_hanging_disk_does_not_hang_fini() {
    let mut slurmctld = Slurmctld::with_policy(POLICY);
    make_fifo(&slurmctld.path(LOG));
    submit_named(&slurmctld, "stuck");
    slurmctld.stop();
    assert_eq!(slurmctld.count_in_log("thread tailor-log is still waiting for I/O"), 1);
    // The thread runs on after dlclose.
    assert_eq!(release_writer(&slurmctld), 1);
}

/// Puts a plain file in the FIFO's place, and counts the lines of the write that was waiting.
fn release_writer(slurmctld: &Slurmctld) -> usize {
    let mut fifo = File::open(slurmctld.path(LOG)).unwrap();
    File::create(slurmctld.path("plain")).unwrap();
    fs::rename(slurmctld.path("plain"), slurmctld.path(LOG)).unwrap();
    let mut lines = String::new();
    fifo.read_to_string(&mut lines).unwrap();
    lines.lines().count()
}

fn dropped(slurmctld: &Slurmctld) -> usize {
    wait_for("the count of dropped lines", || {
        slurmctld.log().iter().find_map(|line| line.split_once("lines dropped: ")?.1.parse().ok())
    })
}
