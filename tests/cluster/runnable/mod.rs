//! `runnable`, with real Slurm as the judge.

mod clients;
mod oracle;
mod requests;

use tailor_testkit::{Accounting, Cluster, Node, User};

/// `can-run` stands first, and still judges the memory that the rule below it adds.
const POLICY: &str = r#"
version = 2

[[rule]]
id = "can-run"
require = { runnable = true }
mode = "warn"

[[rule]]
id = "gpu-memory"
when = { partition = "gpu", gpus = true }
default = { mem-per-gpu = "share" }
"#;

/// Unlike nodes, under every kind of limit.
fn site(enforce_part_limits: &str) -> Cluster {
    let accounting = Accounting::default()
        .qos("brief", "MaxWall=30 MaxTRES=cpu=6,mem=24G")
        .qos("strict", "Flags=DenyOnLimit MaxWall=90 MaxTRES=node=1 MaxTRESPerUser=gres/gpu=2")
        .qos("free", "Flags=PartitionTimeLimit,PartitionMaxNodes,OverPartQOS MaxTRES=cpu=24")
        .qos("shared", "GrpTRES=cpu=10 MaxTRESPerAccount=mem=40G MaxTRESMins=cpu=2000")
        .qos("double", "LimitFactor=2 MaxWall=300")
        .qos("ofcapped", "MaxTRES=cpu=4 MaxWall=240")
        .qos("ofgpu", "MinTRES=gres/gpu=1 MaxTRES=gres/gpu:a100=3")
        .sacctmgr("add qos secret")
        .account("school", "GrpTRES=node=2")
        .account("course", "Parent=school MaxWall=45 MaxTRES=cpu=4")
        .member(User::Alice, "course", "");
    let cluster = Cluster::builder()
        .node(Node::new("c1").cores(8).memory_gib(32).features("intel,ib"))
        .node(Node::new("c2").cores(8).memory_gib(32).features("intel,ib"))
        .node(Node::new("t1").cores(8).threads(2).memory_gib(16).features("amd"))
        .node(Node::new("b1").cores(4).memory_gib(128).features("amd,fat"))
        .node(Node::new("g1").cores(16).memory_gib(64).features("amd,ib").gres("gpu:a100:4"))
        .node(Node::new("g2").cores(8).memory_gib(96).features("intel").gres("gpu:v100:2,nvme:4"))
        .partition("fast", "Nodes=c1,c2,t1 MaxTime=120 MaxNodes=2")
        .partition("long", "Nodes=c1,c2,t1,b1 MaxTime=7-0 DefaultTime=60")
        .partition("gpu", "Nodes=g1,g2 MaxTime=1-0")
        .partition("mixed", "Nodes=c2,g1,g2 MaxTime=600 DefCpuPerGPU=3 MaxMemPerNode=49152")
        .partition("capped", "Nodes=c1,t1 MaxMemPerCPU=4096")
        .partition("whole", "Nodes=c1,c2,t1 MinNodes=2 OverSubscribe=EXCLUSIVE")
        .partition("bio", "Nodes=c1,b1 MaxCPUsPerNode=6")
        .partition("lab", "Nodes=b1 AllowGroups=biology")
        .partition("veiled", "Nodes=b1 Hidden=YES MaxTime=600")
        .conf("GresTypes=gpu,nvme\nLicenses=matlab:4,spice:2\nDefMemPerCPU=1024")
        .conf("SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0,bf_interval=1")
        .accounting(accounting)
        .conf(&format!("EnforcePartLimits={enforce_part_limits}"))
        .policy(POLICY)
        .start();
    // slurm.conf cannot name a QoS or an account before accounting has it.
    let reserve = "create reservation Licenses=spice:1 Flags=ANY_NODES StartTime=now Duration=30-0";
    for command in [
        "update PartitionName=gpu QOS=ofgpu DenyQos=brief",
        "update PartitionName=capped QOS=ofcapped",
        "update PartitionName=whole AllowQos=normal,free",
        "update PartitionName=bio AllowAccounts=biology,course",
        &format!("{reserve} ReservationName=ours Users=alice"),
        &format!("{reserve} ReservationName=theirs Users=bob"),
    ] {
        cluster.sh(&format!("scontrol {command}")).user(User::Root).ok();
    }
    cluster.sync();
    cluster
}
