//! Jobs that really time out, are killed or idle, and what their next submission hears.

use std::time::UNIX_EPOCH;

use tailor_core::cluster::past::Ledger;
use tailor_testkit::{Accounting, Cluster, Job, Node, User, wait_for};

const POLICY: &str = "version = 2\nsync-seconds = 3\n\
                      [[rule]]\nid = 'past'\nadvise = ['repeat-*', 'unused-*']\n";
const FILE: &str = "/var/spool/slurmctld/tailor.past-runs";

/// A script that holds this many MiB, for this many seconds.
fn holding(mib: u32, seconds: u32) -> String {
    format!("{{ head -c {mib}M /dev/zero; sleep {seconds}; }} | tail -c {mib}M >/dev/null")
}

fn said_to(cluster: &Cluster, user: User, options: &str) -> String {
    let sbatch = cluster.sh(&format!("sbatch --test-only {options} --wrap=true"));
    sbatch.user(user).run().messages().join("\n")
}

#[track_caller]
fn hint(cluster: &Cluster, options: &str, text: &str) -> String {
    wait_for(&format!("{options} to hear {text}"), || {
        Some(said_to(cluster, User::Alice, options)).filter(|said| said.contains(text))
    })
}

#[test]
fn no_job_dies_twice_for_the_same_reason() {
    let cluster = Cluster::builder()
        .node(Node::new("n1").cores(32).memory_gib(32))
        .partition("main", "Nodes=ALL DefMemPerCPU=50")
        .conf("JobAcctGatherType=jobacct_gather/linux\nJobAcctGatherFrequency=task=2")
        .conf("JobAcctGatherParams=OverMemoryKill")
        .accounting(Accounting::default().qos("small", "MaxTRES=mem=90M"))
        .policy(POLICY)
        .start();
    // Slurm's shortest limit is a minute, which passes while the others run.
    let slow = cluster.sbatch("-J simulate -t 1", "sleep 600");
    let killed = cluster.sbatch("-J align1 --mem=60M", &holding(100, 100));
    let array = cluster.sbatch(
        "-J map --array=0-1 --mem-per-cpu=60M",
        &format!("((SLURM_ARRAY_TASK_ID)) || exit 0; {}", holding(100, 100)),
    );
    let idle: [Job; 5] =
        [(); 5].map(|()| cluster.sbatch("-J count -c 4 --mem=1500M", &holding(150, 12)));
    // A name that would be a line of bob's, were the delimiter the manual's.
    let forged = "x\n9<|>bob<|>OUT_OF_MEMORY<|>1<|>2000000000<|>9<|>1<|>cpu=1,mem=60M<|><|><|><|><|><|>align";
    cluster.sbatch(&format!("-J '{forged}'"), "true");

    let said = hint(&cluster, "-J align2 --mem=60M", "use --mem=120M");
    assert!(said.contains(&format!("(number {})", killed.id())), "{said}");
    hint(&cluster, "-J align2 --mem=60M --qos=small", "use --mem=90M");
    let said = hint(&cluster, "-J map --mem-per-cpu=60M", "use --mem-per-cpu=120M");
    assert!(said.contains(&format!("(number {})", array.id())), "{said}");

    idle.iter().for_each(|job| assert_eq!(&job.wait()["JobState"], "COMPLETED"));
    hint(&cluster, "-J count -c 4 --mem=1500M", "use --mem=300M");
    hint(&cluster, "-J count -c 4 --mem=1500M", "use --cpus-per-task=1");
    let followed = cluster.sbatch("-J recount -c 1 --mem=300M", &holding(150, 5));
    assert_eq!(&followed.wait()["JobState"], "COMPLETED");

    let check = "tailor check -- -J align3 --mem=60M --wrap=true";
    assert!(cluster.sh(check).ok().contains("use --mem=120M"));
    assert_eq!(cluster.sh(check).user(User::Bob).ok(), "");
    assert_eq!(cluster.sh(&check.replace(" -- ", " --user alice -- ")).user(User::Bob).ok(), "");

    let as_root = |line: &str| cluster.sh(line).user(User::Root).run().stdout;
    assert_eq!(as_root(&format!("stat --format='%U %a' {FILE}")), "slurm 600\n");
    let doctor = as_root("tailor doctor");
    assert!(doctor.contains(&format!("{FILE} holds the runs of")), "{doctor}");
    as_root(&format!("echo damaged >{FILE}"));
    wait_for("a new file", || {
        (as_root(&format!("head -c 12 {FILE}")) == "slurm-tailor").then_some(())
    });
    hint(&cluster, "-J align --mem=60M", "use --mem=120M");

    assert_eq!(&slow.wait()["JobState"], "TIMEOUT");
    hint(&cluster, "-J simulate -t 1", "--time=00:02:00");
    for (user, options) in [
        (User::Alice, "-J simulate -t 2"),
        (User::Alice, "-J simulate -t 1 --signal=USR1@30"),
        (User::Alice, "-J align --mem=61M"),
        (User::Alice, "-J count -c 4 --mem=2000M"),
        (User::Alice, "-J other -t 1 --mem=60M"),
        (User::Alice, "-J other -c 4 --mem=1500M"),
        (User::Bob, "-J simulate -t 1"),
        (User::Bob, "-J align --mem=60M"),
        (User::Bob, "-J count -c 4 --mem=1500M"),
    ] {
        assert_eq!(said_to(&cluster, user, options), "", "{user:?}: {options}");
    }

    // The manual's command, on what Slurm really recorded.
    std::thread::sleep(std::time::Duration::from_secs(1));
    cluster.sbatch("-J align2 --mem=60M", &holding(100, 100)).sacct("State");
    let manual = include_str!("../../docs/past-runs.md");
    let sacct = manual.split("```sh\n").nth(1).unwrap();
    let sacct = sacct.split(" |\n").next().unwrap().replace("--allusers", "--name=align1,align2");
    let replay = as_root(&format!("{sacct} | tailor replay --json -"));
    let replay: serde_json::Value = serde_json::from_str(&replay).unwrap();
    let score = &replay["past_runs"]["repeat-out-of-memory"];
    assert_eq!([&score["spoke"], &score["borne_out"]], [1, 1], "{replay}");
}

#[test]
fn nothing_is_gathered_unasked_and_doctor_says_why_a_check_is_silent() {
    let doctor = |cluster: &Cluster| cluster.sh("tailor doctor").user(User::Root).run().stdout;
    let cluster = Cluster::builder().accounting(Accounting::default());
    let cluster = cluster.policy("version = 2\n[[rule]]\nid = 'a'\nadvise = '*'\n").start();
    cluster.sh("tailor sync").user(User::Root).ok();
    assert_eq!(cluster.try_read(FILE), None);

    cluster.set_policy(&POLICY.replace("sync-seconds = 3", "sync = false"));
    cluster.sh("tailor sync").user(User::Root).ok();
    let said = doctor(&cluster);
    assert!(said.contains("holds the runs of 0 jobs"), "{said}");
    assert!(
        said.contains("jobs use, so these checks are silent: unused-memory, unused-cpus"),
        "{said}"
    );

    let said = doctor(&Cluster::builder().policy(POLICY).start());
    assert!(said.contains("no accounting, so these checks are silent: repeat-out"), "{said}");
}

/// A cluster whose file of past runs only the test refreshes.
fn synced_by_hand() -> Cluster {
    Cluster::builder()
        .node(Node::new("n1").cores(32).memory_gib(32))
        .partition("main", "Nodes=ALL DefMemPerCPU=50")
        .conf("JobAcctGatherType=jobacct_gather/linux\nJobAcctGatherFrequency=task=2")
        .accounting(Accounting::default())
        .policy(POLICY.replace("sync-seconds = 3", "sync = false"))
        .start()
}

/// Has the next sync go back from `since`, ten minutes at first.
fn start_anew(cluster: &Cluster, since: u64) {
    let mut ledger = Ledger::default();
    (ledger.since, ledger.until) = (since, UNIX_EPOCH.elapsed().unwrap().as_secs());
    cluster.sh(&format!("cat >{FILE}")).user(User::Root).stdin(ledger.to_bytes()).ok();
}

#[test]
fn a_step_counts_however_long_before_its_job_it_ended() {
    let cluster = synced_by_hand();
    let script = format!("srun bash -c '{}'; sleep 10", holding(150, 12));
    for job in [(); 5].map(|()| cluster.sbatch("-J count --mem=1500M", &script)) {
        assert_eq!(&job.wait()["JobState"], "COMPLETED");
    }
    let first_end = wait_for("five recorded ends", || {
        let ends = cluster.sh("SLURM_TIME_FORMAT=%s sacct -X --noheader --format=End").ok();
        let ends = Vec::from_iter(ends.split_whitespace().flat_map(str::parse::<u64>));
        ends.iter().copied().min().filter(|_| ends.len() == 5)
    });
    // So a period starts after the large steps have ended, and before their jobs have.
    start_anew(&cluster, first_end - 1 + 600);
    cluster.sh("tailor sync").user(User::Root).ok();
    let said = hint(&cluster, "-J count --mem=1500M", "use --mem=");
    assert!(said.contains("use --mem=300M"), "{said}");
}

#[test]
fn a_name_that_looks_like_a_header_neither_adds_a_run_nor_hides_one() {
    let cluster = synced_by_hand();
    let name = "x\nJobID|User|State|End|ElapsedRaw|ReqTRES|JobName\n\
                9|bob|OUT_OF_MEMORY|2000000000|9|cpu=1,mem=60M,node=1|align";
    for name in [name, "first", "second"] {
        cluster.sbatch(&format!("-J '{name}'"), "true").wait();
    }
    wait_for("three jobs in the file", || {
        let doctor = cluster.sh("tailor sync; tailor doctor").user(User::Root).run().stdout;
        doctor.contains("holds the runs of 3 jobs").then_some(())
    });
    assert_eq!(said_to(&cluster, User::Bob, "-J align --mem=60M"), "");
}

#[test]
fn a_busy_past_is_fetched_over_several_syncs() {
    // Ten jobs ended in each of the 300 seconds before `since`, and a batch is slow to come.
    let since = UNIX_EPOCH.elapsed().unwrap().as_secs() - 3600;
    let sacct = format!(
        r#"#!/bin/bash
        [[ $* =~ --jobs=([^ ]*) ]] && {{ tr , '\n' <<<${{BASH_REMATCH[1]}} >>/tmp/asked; exec sleep 2; }}
        [[ $* =~ --starttime=uts([0-9]+).*--endtime=uts([0-9]+) ]]
        for id in {{1..3000}}; do
            ((end = {since} - id / 10, BASH_REMATCH[1] <= end && end <= BASH_REMATCH[2])) && echo "$id|1|$end"
        done; :"#
    );
    let cluster = Cluster::builder()
        .accounting(Accounting::default())
        .executable("/usr/local/bin/sacct", sacct)
        .policy(POLICY.replace("sync-seconds = 3", "sync = false"))
        .start();
    start_anew(&cluster, since);
    let asked = [(); 4].map(|()| {
        let count = "tailor sync && sort -u /tmp/asked | wc -l";
        cluster.sh(count).user(User::Root).ok().trim().parse::<u32>().unwrap()
    });
    // Each goes on from the second at which the last one stopped.
    assert_eq!(asked, [1000, 1999, 2989, 3000]);
}
