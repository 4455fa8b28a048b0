//! `tailor report`

use serde_json::json;

use crate::sandbox::{POLICY, Sandbox, saved_on_windows};

pub const LOG: &str = include_str!("../data/decisions.jsonl");

#[test]
fn counts_per_rule_and_per_user() {
    let run = Sandbox::new().file("log", LOG).run("report log").exits(0);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn json_has_the_same_counts() {
    let report = Sandbox::new()
        .file("log", saved_on_windows(LOG))
        .run_with("report --json -", "log")
        .exits(0)
        .json();
    assert_eq!(report["jobs"], json!({ "total": 5, "accepted": 2, "changed": 2, "rejected": 1 }));
    assert_eq!(
        (&report["from"], &report["updates"]["rejected"]),
        (&json!(1_798_000_000), &json!(1))
    );
    assert_eq!(
        report["rules"][0],
        json!({ "rule": "mig-memory", "mode": "enforce", "changes": 2, "hints": 0, "refusals": 0, "users": 1 })
    );
    assert_eq!(
        (&report["users"][0]["user"], &report["users"][0]["concerned"]),
        (&json!("alice"), &json!(2))
    );
}

#[test]
fn reads_the_log_of_the_clusters_policy() {
    let sandbox = Sandbox::new().file("log", LOG).file("tailor.toml", POLICY);
    sandbox.run("report").fails_with("the policy has no decision-log");
    let policy = format!("decision-log = {:?}\n{POLICY}", sandbox.path("log"));
    assert_eq!(sandbox.file("tailor.toml", policy).run("report --json").json()["jobs"]["total"], 5);
}

#[test]
fn names_bad_lines_and_goes_on() {
    let newer = LOG.lines().next().unwrap().replace("\"version\":1", "\"version\":2");
    let log = format!("{}\n\n{LOG}{{}}\n{newer}\n{}", &LOG[..50], "junk\n".repeat(30));
    let run = Sandbox::new().file("log", log).run("report --json log").exits(1);
    assert_eq!(
        (&run.json()["jobs"]["total"], &run.json()["skipped"]["count"]),
        (&json!(5), &json!(33))
    );
    for said in [
        "log:1: skipped: the line is cut short",
        "log:9: skipped: missing field",
        "log:10: skipped: version 2",
        "13 more",
    ] {
        assert!(run.stderr.contains(said), "{said} is not in:\n{}", run.stderr);
    }
}

#[test]
fn says_why_an_input_is_of_no_use() {
    let report = |bytes: &[u8]| Sandbox::new().file("log", bytes).run("report log");
    report(b"\x1f\x8b\x08").fails_with("zcat");
    report(LOG.replace('\n', "\r").as_bytes()).fails_with("lines end in CR alone");
    report(b"[2026-01-01] slurmctld started\n").fails_with("no job could be read");
    report(include_bytes!("../data/sacct.txt")).fails_with("not a decision log");
    assert!(report(b"").exits(0).stdout.starts_with("0 jobs"));
}

#[test]
fn users_text_cannot_steer_the_terminal() {
    let log = LOG.replace("alice", "a\\u001b[2J\\nb").replace("1798000300", &u64::MAX.to_string());
    let sandbox = Sandbox::new().file("log", log.replace("\"mps\"", "\"\\u001b[2J\""));
    for args in ["report log", "replay --policy site.toml log"] {
        assert!(!sandbox.run(args).exits(0).stdout.contains('\x1b'), "{args}");
    }
}

#[test]
fn filters_by_time_user_and_rule() {
    let sandbox = Sandbox::new().file("log", LOG);
    let report = |filter| sandbox.run(&format!("report --json {filter} log")).exits(0).json();
    for (filter, jobs, updates) in [
        ("--since 2026-12-23", 5, 1),
        ("--until 2026-12-23", 0, 0),
        ("--until 2026-12-23T04:26:41Z", 1, 0),
        ("--since 2026-12-23T04:27 --until 2026-12-24", 4, 1),
        ("--since 100years", 5, 1),
        ("--user alice", 2, 0),
        ("--user alice,2003", 3, 0),
        ("--rule max-time", 1, 1),
        ("--rule max-time --user alice", 0, 0),
    ] {
        let report = report(filter);
        assert_eq!(
            [&report["jobs"]["total"], &report["updates"]["total"]],
            [jobs, updates],
            "{filter}"
        );
    }
    assert_eq!(report("--rule mig-memory")["rules"].as_array().unwrap().len(), 1);
    sandbox.run("report --since 01/02/2026 log").fails_with("as in 2026-12-01");
    sandbox.run("report --since 1d --until 2d log").fails_with("must be earlier");
}

#[test]
fn a_mistake_in_the_policy_stops_neither_report_nor_check() {
    let sandbox = Sandbox::new().file("log", LOG);
    let good = format!("decision-log = {:?}\n{POLICY}", sandbox.path("log"));
    let conf = format!("StateSaveLocation={}", sandbox.path("state").display());
    let sandbox = sandbox.file("slurm.conf", conf).file("tailor.toml", format!("{good}[[rule"));
    let check = "check -- -p gpu --gres=gpu:3g.20gb:1";

    // As for a user, who cannot read the plugin's copy.
    assert_eq!(sandbox.run("report --json").exits(0).json()["jobs"]["total"], 5);
    let blind = sandbox.run(check).exits(0);
    assert!(blind.stdout.is_empty() && blind.stderr.contains("sbatch --test-only"), "{blind:?}");
    sandbox.run("check -- --time=soon").exits(1);

    let sandbox = sandbox.file("state/tailor.last-good.toml", good);
    for (args, said) in [("report", "5 jobs"), (check, "[mig-memory]")] {
        let run = sandbox.run(args).exits(0);
        assert!(run.stdout.contains(said) && run.stderr.contains("last-good.toml"), "{run:?}");
    }
}
