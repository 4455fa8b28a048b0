//! The cluster file, as the plugin follows it.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use tailor_mock::{Slurmctld, UserDatabase};

use crate::{PLAIN_JOB, make_fifo};

const FILE: &str = "state/tailor.cluster.json";
const CLUSTER: &str = r#"{
    "version": 1,
    "a-key-of-a-later-release": true,
    "nodes": [{ "names": "n1", "partitions": ["main"], "cores": 8, "mem": 1000 }],
    "partitions": { "main": { "max-time": 60 } },
    "users": { "ada": { "uid": 2001, "default-account": "a", "associations": [{ "account": "a" }] } }
}"#;

fn start(rule: &str) -> Slurmctld {
    let mut slurmctld = Slurmctld::stopped();
    slurmctld.write_policy(&format!("version = 2\nsync = false\n[[rule]]\nid = 'r'\n{rule}\n"));
    fs::write(slurmctld.path(FILE), CLUSTER).unwrap();
    slurmctld.start();
    slurmctld
}

fn is_refused(slurmctld: &Slurmctld) -> bool {
    let mut job = slurmctld.job(PLAIN_JOB);
    job.set_number("user_id", 2001).set_number("time_limit", 61);
    slurmctld.submit(&mut job).code != 0
}

#[test]
fn the_default_account_needs_no_user_database() {
    let slurmctld = start("when.account = 'a'\nreject = 'no'");
    slurmctld.set_user_database(UserDatabase::Hanging);
    assert!(is_refused(&slurmctld));
    assert_eq!(slurmctld.user_lookups(), 0);
}

#[test]
fn a_stale_file_is_no_ground_for_a_refusal() {
    let slurmctld = start("require.runnable = true");
    let write_at = |time| File::open(slurmctld.path(FILE)).unwrap().set_modified(time).unwrap();
    assert!(is_refused(&slurmctld));

    write_at(SystemTime::now() - Duration::from_secs(121));
    slurmctld.wait_for_log(" s old", 1);
    assert!(!is_refused(&slurmctld));

    write_at(SystemTime::now());
    slurmctld.wait_for_log("is fresh again", 1);
    assert!(is_refused(&slurmctld));
    assert_eq!([" s old", "tailor: read "].map(|text| slurmctld.count_in_log(text)), [1, 1]);
}

#[test]
fn no_bad_file_replaces_a_good_one() {
    let slurmctld = start("when.account = 'a'\nreject = 'no'");
    let draft = slurmctld.path("state/draft");
    let bad_files: [&dyn Fn(); 4] = [
        &|| fs::write(&draft, &CLUSTER[..100]).unwrap(),
        &|| fs::write(&draft, r#"{"version": 2}"#).unwrap(),
        &|| File::create(&draft).unwrap().set_len(65 << 20).unwrap(),
        &|| make_fifo(&draft),
    ];
    for (make, count) in bad_files.into_iter().zip(1..) {
        make();
        fs::rename(&draft, slurmctld.path(FILE)).unwrap();
        slurmctld.wait_for_log("the last good cluster file stays in force", count);
        assert!(is_refused(&slurmctld));

        fs::write(&draft, CLUSTER.to_owned() + &"\n".repeat(count)).unwrap();
        fs::rename(&draft, slurmctld.path(FILE)).unwrap();
        slurmctld.wait_for_log("tailor: read ", count + 1);
    }
}
