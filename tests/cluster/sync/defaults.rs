//! Rules see what Slurm really fills in, and the nodes on which it really puts the job.

use std::sync::LazyLock;

use tailor_core::{Memory, Minutes};
use tailor_testkit::{Accounting, Cluster, JobInfo, Node, User, wait_for};

use super::{as_root, said};

const POLICY: &str = "version = 2
[[rule]]
id = 'seen'
when = { comment = 'tell' }
hint = 'seen <{partition} {account} {qos} {time} {mem}>'
[[rule]]
id = 'ram'
when = { job-name = 'share' }
default.mem-per-gpu = 'share'
[[rule]]
id = 'needs-gpu'
when = { partition = 'gpu' }
require = { gpus = true }
[[rule]]
id = 'fair'
when = { partition = 'gpu' }
limit.mem.max = 'share'
";

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    let accounting = Accounting::default()
        .qos("short", "MaxWall=10")
        .qos("long", "MaxWall=500")
        .qos("beyond", "MaxWall=500 Flags=PartitionTimeLimit")
        .qos("shared", "MaxWall=50 GrpWall=25")
        .qos("over", "MaxWall=40 Flags=OverPartQOS")
        .account("course", "QOS=short")
        .member(User::Bob, "course", "")
        .default_account(User::Bob, "course")
        .sacctmgr("modify user carol set MaxWall=45")
        .member(User::Olivia, "support", "Partition=timed DefaultQOS=long");
    let node = |name| Node::new(name).cores(32).memory_gib(256);
    let cluster = Cluster::builder()
        .node(node("c1"))
        .node(node("g1").gres("gpu:a100:4,shard:16").without_slurmd())
        .node(node("m1").gres("gpu:a100_1g.5gb:28").without_slurmd())
        .conf("GresTypes=gpu,shard")
        .partition("plain", "Nodes=c1 DefMemPerCPU=100")
        .partition("capped", "Nodes=c1 MaxTime=60 MaxMemPerCPU=300 DefMemPerCPU=200")
        .partition("timed", "Nodes=c1 MaxTime=60 DefaultTime=30 DefMemPerNode=700")
        .partition("ruled", "Nodes=c1 MaxMemPerCPU=9000")
        .partition("gpu", "Nodes=g1,m1 DefMemPerCPU=100")
        .accounting(accounting)
        .policy(POLICY)
        .start();
    as_root(&cluster, "scontrol update PartitionName=ruled QOS=short");
    let reserve = "ReservationName=R StartTime=now+1day Duration=600 Users=alice Flags=IGNORE_JOBS";
    as_root(&cluster, &format!("scontrol create reservation {reserve} Nodes=g1 Partition=gpu"));
    cluster.sync();
    cluster
});

#[test]
fn the_account_qos_time_and_memory_are_those_that_the_job_gets() {
    let others = [User::Bob, User::Carol, User::Olivia].map(|user| (user, ""));
    let qos = ["", "-q short", "-q long", "-q beyond", "-q shared", "-q over"];
    let senders = qos.map(|qos| (User::Alice, qos)).into_iter().chain(others);
    let jobs = Vec::from_iter(senders.flat_map(|(user, qos)| {
        ["", "-p capped", "-p timed", "-p ruled"].map(|partition| {
            let options = format!("--comment=tell -c2 {partition} {qos}");
            let check = CLUSTER.sh(&format!("tailor check -- {options}")).user(user).run();
            (
                CLUSTER
                    .sh(&format!("sbatch {options} -o /dev/null --wrap=true"))
                    .user(user)
                    .submit(),
                check,
            )
        })
    }));
    let mut differences = Vec::new();
    for (job, check) in jobs {
        // Slurm's own default may keep a job waiting for ever.
        let is_settled =
            |info: &JobInfo| &info["JobState"] == "COMPLETED" || info["Reason"].contains("Limit");
        let info = wait_for("the job's end", || Some(job.info()).filter(is_settled));
        let lines = job.submission.messages();
        // Slurm shows no limit as a year, while the job is in its backfill scheduler's hands.
        let time: Minutes = info["TimeLimit"].replace("365-00:00:00", "UNLIMITED").parse().unwrap();
        let mem: Memory = info.tres("mem").unwrap().parse().unwrap();
        let real =
            format!("<{} {} {} {time} {mem}>", &info["Partition"], &info["Account"], &info["QOS"]);
        if !lines.concat().contains(&real) || check.stdout.trim() != lines.concat() {
            differences.push(format!("{real}\n{lines:?}\n{}", check.stdout));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn a_reservation_brings_its_partition_and_its_nodes() {
    assert!(said(&CLUSTER, "--reservation=R").contains("[needs-gpu]"));
    let job = CLUSTER.sbatch("--hold -J share -t5 --reservation=R --gres=gpu:1", "true");
    assert!(job.submission.stderr.contains("--mem-per-gpu=64G"), "{}", job.submission);
    assert_eq!(&job.info()["Partition"], "gpu");
}

#[test]
fn named_and_excluded_nodes_narrow_the_share() {
    for (options, share) in [("", "9G"), ("-w g1", "64G"), ("-x m1", "64G"), ("-w m1", "9G")] {
        let lines = said(&CLUSTER, &format!("-J share -p gpu --gres=gpu:1 {options}"));
        assert!(lines.contains(&format!("--mem-per-gpu={share}")), "{options}: {lines}");
    }
}

#[test]
fn a_shard_is_a_fraction_of_a_gpu() {
    assert_eq!(said(&CLUSTER, "-p gpu --gres=shard:1 --mem=16G"), "");
    assert!(said(&CLUSTER, "-p gpu --gres=shard:1 --mem=17G").contains("[fair]"));
}
