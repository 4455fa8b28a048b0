//! One node of each kind that a site has. Nodes on which no test runs a job have no slurmd.

use std::sync::LazyLock;

use tailor_testkit::{Accounting, Builder, Cluster, Node, User};

pub const H100_SLICE: &str = "nvidia_h100_80gb_hbm3_2g.20gb";

fn site(policy: &str) -> Builder {
    // The scripts of these tests name modules and load none.
    Cluster::builder()
        .policy_file(format!("config/{policy}.toml"))
        .executable("/usr/local/bin/module", "#!/bin/sh\n")
}

/// Slurm would let alice use each of these, so only the policy can refuse one.
fn with_accounts(names: &str) -> Accounting {
    Accounting::default().account(names, "").member(User::Alice, names, "")
}

fn two_threads(name: &str, cores: u32, gib: u64) -> Node {
    Node::new(name).cores(cores).threads(2).memory_gib(gib)
}

fn mig_site(policy: &str) -> Cluster {
    site(policy)
        .node(two_threads("cpu1", 28, 250).without_slurmd())
        .node(two_threads("gpu1", 31, 500).gres("gpu:1g.5gb:14"))
        .node(two_threads("gpu2", 31, 500).gres("gpu:3g.20gb:2,gpu:7g.40gb:1"))
        .node(two_threads("gpu3", 31, 500).gres("gpu:l40s:2").without_slurmd())
        .partition("fast", "Nodes=cpu1 MaxTime=1-0")
        .partition("long", "Nodes=cpu1 MaxTime=30-0")
        .partition("gpu", "Nodes=gpu[1-3] MaxTime=3-0")
        .conf("DefMemPerCPU=2048")
        .accounting(Accounting::default())
        .start()
}

pub static IFB: LazyLock<Cluster> = LazyLock::new(|| mig_site("ifb"));
pub static MINIMAL: LazyLock<Cluster> = LazyLock::new(|| mig_site("minimal"));

pub static JEAN_ZAY: LazyLock<Cluster> = LazyLock::new(|| {
    let accounting = with_accounts("abc@cpu,abc@v100,xyz@v100,abc@a100,abc@h100")
        .qos("qos_cpu-dev,qos_gpu-t3,qos_gpu_h100-t4", "");
    site("jean-zay")
        .accounting(accounting)
        .node(two_threads("cpu1", 40, 156))
        .node(two_threads("p13", 40, 156).features("v100,v100-32g,mps").gres("gpu:4"))
        .node(two_threads("p2s", 24, 360).features("v100,v100-32g,mps").gres("gpu:8"))
        .node(two_threads("p5", 64, 468).features("a100,mps").gres("gpu:8"))
        .node(two_threads("p6", 96, 468).features("h100,mps").gres("gpu:4"))
        .node(two_threads("pp1", 48, 2880).gres("gpu:1").without_slurmd())
        .partition("cpu_p1", "Nodes=cpu1")
        .partition("gpu_p13", "Nodes=p13")
        .partition("gpu_p2", "Nodes=p2s")
        .partition("gpu_p5", "Nodes=p5")
        .partition("gpu_p6", "Nodes=p6")
        .partition("prepost", "Nodes=pp1")
        .conf("DefMemPerCPU=1900")
        .start()
});

pub static MARBEC: LazyLock<Cluster> = LazyLock::new(|| {
    site("marbec")
        .node(two_threads("server", 80, 1500).gres("gpu:a40:3").without_slurmd())
        .partition("cpu", "Nodes=server")
        .partition("gpu", "Nodes=server")
        .conf("DefMemPerCPU=2000")
        .accounting(Accounting::default())
        .start()
});

fn alliance(name: &str, cores: u32, mib: u64, cards: &str, slice: &str) -> Cluster {
    let node = |name| Node::new(name).cores(cores).memory_mib(mib);
    site(&format!("alliance-{name}"))
        .node(node("whole").gres(&format!("gpu:{cards}")))
        .node(node("sliced").gres(&format!("gpu:{slice}:4")))
        .partition("all", "Nodes=ALL MaxTime=7-0")
        .conf("DefMemPerCPU=256")
        .accounting(with_accounts("def-lab,def-mig-exempt"))
        .start()
}

pub static NARVAL: LazyLock<Cluster> =
    LazyLock::new(|| alliance("narval", 48, 510_000, "a100:4", "a100_2g.10gb"));
pub static FIR: LazyLock<Cluster> =
    LazyLock::new(|| alliance("fir", 48, 1_152_000, "h100:4", H100_SLICE));
pub static NIBI: LazyLock<Cluster> =
    LazyLock::new(|| alliance("nibi", 112, 2_048_000, "h100:8", H100_SLICE));
pub static RORQUAL: LazyLock<Cluster> =
    LazyLock::new(|| alliance("rorqual", 64, 510_000, "h100:4", H100_SLICE));
