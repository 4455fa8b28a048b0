//! Settings and limits that the generated jobs do not meet, each with a default that they rule out.

use tailor_testkit::{Accounting, Cluster, Node, User};

use super::jobs::{Job, step};
use super::known::check_under;

/// A job calls on a default by its comment.
const DEFAULTS: [(&str, &str); 6] = [
    ("cpus", "cpus-per-gpu = 'share'"),
    ("threads", "cpus-per-task = 'share', multithread = false"),
    ("time", "time = '4:00:00'"),
    ("nodes", "nodes = 1"),
    ("mem", "mem = '100G'"),
    ("gpus", "gpus = 1"),
];

fn policy() -> String {
    let rule = |(id, default)| {
        format!("[[rule]]\nid = '{id}'\nwhen.comment = '{id}'\ndefault = {{ {default} }}\n")
    };
    let forced = "[[rule]]\nid = 'forced'\nwhen.comment = 'forced'\nset.gpus = 2\n";
    format!("version = 2\n{forced}{}", DEFAULTS.map(rule).concat())
}

/// It prints what it holds, as `cpu=2,mem=2000M,node=1,… for 30:00`.
fn job(default: &str, options: &str, script: &str) -> Job {
    let show = "echo $(squeue -h -j $SLURM_JOB_ID -O tres-alloc:99) for $(squeue -h -j $SLURM_JOB_ID -o %l)";
    Job::untimed(&format!("--comment={default} {options}"), &format!("{show}\n{script}"))
}

fn node(name: &str, gpus: u32) -> Node {
    Node::new(name)
        .sockets(2)
        .cores(32)
        .threads(2)
        .memory_gib(250)
        .gres(&format!("gpu:a100:{gpus}"))
}

#[test]
fn defaults_keep_within_budgets_and_limits_that_are_not_known() {
    let accounting = Accounting::default()
        .enforce("associations,limits,qos,safe")
        .qos("running", "GrpTRESRunMins=cpu=200")
        .qos("own", "")
        .qos("budget", "GrpTRESMins=cpu=200")
        .qos("rich", "GrpTRESMins=cpu=1000000 GrpTRESRunMins=cpu=1000000")
        .qos("wall", "GrpWall=120")
        .qos("scaled", "MaxWall=60 Flags=UsageFactorSafe")
        .qos("nine,also", "MaxTRESPerJob=cpu=9")
        .qos("part", "MaxTRESPerJob=cpu=5");
    let cluster = (Cluster::builder().node(node("g1", 4)).node(node("g2", 4)))
        .partition("gpu", "Nodes=g[1-2] DefaultTime=30")
        .conf("DefMemPerCPU=1000")
        .accounting(accounting)
        .executable("/usr/local/bin/trial", include_str!("trial.sh"))
        .start();
    let gpu = |options| job("cpus", &format!("--gres=gpu:1 {options}"), "");
    let mut cases = vec![
        (gpu("-q running"), "cpu=2,"),
        (gpu("-q budget"), "cpu=2,"),
        (gpu("-q rich"), "cpu=16,"),
        (job("time", "-q running", ""), "for 30:00"),
        (job("time", "-q wall", ""), "for 30:00"),
        (job("time", "-q scaled", ""), "for 30:00"),
        (job("time", "-q rich", ""), "for 4:00:00"),
    ];
    if cluster.release() >= (24, 11) {
        cluster.sacctmgr("modify qos own set MaxTRESRunMinsPerUser=cpu=200");
        cluster.sacctmgr("modify qos part set Flags=Relative");
        let newer = [("-q own", "cpu=2,"), ("-q part", "cpu=2,"), ("-q nine,also", "cpu=8,")];
        cases.extend(newer.map(|(options, expected)| (gpu(options), expected)));
    }
    // Some jobs with GPUs that are spread end 24.11's slurmctld, without any plugin.
    if cluster.release() != (24, 11) {
        cases.push((gpu("-q nine -n2 --spread-job"), "node=2"));
    }
    check_under(&cluster, &policy(), &cases);
}

#[test]
fn defaults_suit_sockets_steps_and_floating_reservations() {
    let gres = "NodeName=g1 Name=gpu Type=a100 File=/dev/null,/dev/zero Cores=0-15\n\
                NodeName=g1 Name=gpu Type=a100 File=/dev/random,/dev/urandom Cores=16-31\n\
                NodeName=g2 Name=gpu Type=a100 File=/dev/null,/dev/zero,/dev/random,/dev/urandom Cores=0-15\n";
    let cluster = (Cluster::builder().node(node("g1", 4)).node(node("g2", 4)))
        .node(Node::new("c1"))
        .partition("both", "Nodes=g[1-2]")
        .partition("even", "Nodes=g1")
        .partition("lopsided", "Nodes=g2")
        .partition("sockets", "Nodes=g1 SelectTypeParameters=CR_Socket_Memory")
        .partition("eight", "Nodes=g1 DefCpuPerGPU=8")
        .partition("floating", "Nodes=c1 DefaultTime=30")
        .conf("DefMemPerCPU=100")
        .file("gres.conf", gres)
        .executable("/usr/local/bin/trial", include_str!("trial.sh"))
        .start();
    let reserve = "scontrol create reservation Users=bob StartTime=now+60minutes Duration=600 \
                   Nodes=c1 Flags=TIME_FLOAT";
    cluster.sh(reserve).user(User::Root).ok();
    let side_by_side = format!(
        "srun -n1 --exact sh -c 'touch first; until rm second; do sleep 0.1; done' 2>/dev/null &\n\
         until rm first; do sleep 0.1; done 2>/dev/null\n{}touch second\nwait\n",
        step("-n1 --exact", "second")
    );
    let cases = [
        (job("cpus", "-p even --gpus=4", ""), "cpu=64,"),
        (job("cpus", "-p lopsided --gpus=2", ""), "cpu=32,"),
        (job("cpus", "-p lopsided --gpus=4", ""), "cpu=2,"),
        (job("cpus", "-p lopsided --gpus-per-task=1 -n4", ""), "cpu=4,"),
        (job("cpus", "-p lopsided --gres=gpu:4", ""), "cpu=64,"),
        (job("threads", "-p sockets --gres=gpu:1", &step("-c2", "two")), "@two"),
        (job("nodes", "-n40 --ntasks-per-core=1", ""), "node=2"),
        (job("mem", "-n4", &side_by_side), "@second"),
        (job("mem", "-n4", &step("", "bare")), "mem=100G"),
        (job("gpus", "-p eight", &step("-c2", "two")), "cpu=2,"),
        (job("gpus", "-p eight", &step("", "bare")), "cpu=8,"),
        (job("gpus", "-n2 --spread-job", &step("-N2", "spread")), "@spread"),
        (job("forced", "-n2 --spread-job", "echo GPUs $SLURM_JOB_GPUS\n"), "GPUs 0"),
        (job("time", "-p floating", ""), "for 30:00"),
    ];
    check_under(&cluster, &policy(), &cases);
}
