//! A million past runs of 5,000 users, on a real slurmctld.

use std::fmt::Write;
use std::hint::black_box;
use std::thread;
use std::time::{Duration, Instant, UNIX_EPOCH};

use tailor_core::cluster::past::{Ending, JobKey, Ledger, Run};
use tailor_core::{Cluster as Known, Identity, JobFields, Policy, Request, evaluate};
use tailor_testkit::{Accounting, Cluster, Node, User};

use crate::samples::Samples;

const USERS: u32 = 5000;
const FILE: &str = "/var/spool/slurmctld/tailor.past-runs";
const POLICY: &str =
    "version = 2\nsync = false\n[[rule]]\nid = 'past'\nadvise = ['repeat-*', 'unused-*']\n";
const SACCT: &str =
    "#!/bin/sh\ncd /etc/slurm\ncase $* in *--jobs=*) cat answer;; *) cat ended;; esac\n";

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs()
}

/// Each user has 20 jobs, so that there are as many as are ever kept, with 10 runs each.
fn names(job: u32) -> (String, String) {
    let user = if job % USERS == 0 { "alice".to_owned() } else { format!("user{}", job % USERS) };
    (user, format!("analysis-{}.sh", char::from(b'a' + (job / USERS % 20) as u8)))
}

fn ledger() -> Ledger {
    let mut ledger = Ledger::default();
    ledger.until = now();
    for id in 0..1_000_000 {
        let (user, name) = names(id);
        let run = Run {
            id: 10_000_000 + id,
            ending: Ending::Measured,
            ended: ledger.until as u32 - 1_000_000 + id,
            elapsed: 20_000,
            time_limit: 1440,
            nodes: 1,
            cpus: 1,
            asked: 65_536,
            granted: 65_536,
            peak: 6000,
            busy: 100,
            is_array: false,
        };
        ledger.record(JobKey::new(&user, &name).unwrap(), run);
    }
    ledger
}

/// A job that hears nothing, with the past and without. Each is another user's, so caches are cold.
pub fn calls() {
    let (past, policy) = (ledger().past(), Policy::parse(POLICY.as_bytes()).unwrap());
    let jobs = Vec::from_iter((0..100_000).map(|n| {
        let (user, name) = names(n * 7919 % 100_000);
        let fields =
            JobFields { name: Some(name), mem_per_node: Some(9216), ..JobFields::default() };
        (Identity { user: Some(user), groups: None }, fields)
    }));
    let round = |past| {
        let (cluster, start) = (Known { past, ..policy.cluster(None) }, Instant::now());
        for (owner, fields) in &jobs {
            assert!(
                black_box(evaluate(&policy, &cluster, owner, &Request::new(fields)))
                    .findings
                    .is_empty()
            );
        }
        start.elapsed().as_secs_f64() * 1e6 / jobs.len() as f64
    };
    let extra = Samples::from_iter((0..21).map(|_| round(Some(&past)) - round(None)));
    println!("The four checks add {:.2} µs to a job", extra.median());
}

/// sacct is a script that prints 1,000 new runs; the rest is real.
pub fn cluster() {
    let mut answer = "JobID|User|State|End|ElapsedRaw|ReqTRES|MaxRSS|JobName\n".to_owned();
    let mut ended = String::new();
    for id in 1..=1000 {
        let ((user, name), end) = (names(id * 97), now());
        writeln!(ended, "{id}|{}|{end}", end - 600).unwrap();
        writeln!(answer, "{id}|{user}|COMPLETED|{end}|600|cpu=1,mem=64G||{name}").unwrap();
        writeln!(answer, "{id}.batch||COMPLETED|{end}|600||6000M|batch").unwrap();
    }
    let cluster = Cluster::builder()
        .node(Node::new("n1").memory_gib(128))
        .conf("JobAcctGatherType=jobacct_gather/linux")
        .accounting(Accounting::default())
        .file("answer", answer)
        .file("ended", ended)
        .executable("/usr/local/bin/sacct", SACCT)
        .policy(POLICY)
        .start();
    let as_root = |line: &str| cluster.sh(line).user(User::Root);
    let megabytes = |field: &str| {
        let line = as_root(&format!("grep {field} /proc/$(</run/slurmctld.pid)/status")).ok();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    };
    let said =
        || cluster.sh("sbatch --test-only -J analysis-t.sh --mem=64G --wrap=true").run().stderr;
    cluster.sync();
    assert!(!said().contains("--mem=9G"));
    let before = megabytes("VmRSS");

    let bytes = ledger().to_bytes();
    let seconds = Samples::from_iter((0..10).map(|_| {
        as_root(&format!("cat >{FILE}.new && mv {FILE}.new {FILE}")).stdin(&bytes).ok();
        let times = as_root("TIMEFORMAT='%U %S'; { time tailor sync; } 2>&1").ok();
        thread::sleep(Duration::from_secs(1));
        times.split_whitespace().map(|time| time.parse::<f64>().unwrap()).sum()
    }));
    assert!(said().contains("--mem=9G"), "{}", said());
    println!(
        "One sync: {:.2} s of CPU, for a file of {:.1} MB",
        seconds.median(),
        bytes.len() as f64 / 1e6
    );
    let [resident, peak] = ["VmRSS", "VmHWM"].map(|field| megabytes(field) - before);
    println!(
        "After 20 readings slurmctld has grown by {resident:.1} MB, and {peak:.1} MB at its peak"
    );
}
