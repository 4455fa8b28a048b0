use tailor_core::Policy;
use tailor_core::vocabulary::{MigShare, Resource};

use super::*;

const CONFIG: &str =
    "ClusterName = test\nSelectTypeParameters = CR_CORE_MEMORY\nDefMemPerCPU = 2000";

fn node(name: &str, mib: u64, gres: &str, partitions: &str) -> String {
    format!(
        "NodeName={name} CoresPerSocket=16 CPUTot=64 Sockets=2 RealMemory={mib} Gres={gres} \
         AvailableFeatures=x86,{name} Partitions={partitions}\n"
    )
}

fn init(nodes: &[String], partitions: &str) -> (String, Policy) {
    let text = policy(&Cluster::parse(CONFIG, &nodes.concat(), partitions), None).unwrap();
    let policy = parse(&text).unwrap();
    assert_eq!(policy.warnings(), [], "{text}");
    (text, policy)
}

#[test]
fn describes_a_mixed_cluster() {
    let nodes = [
        node("m1", 515_000, "gpu:1g.5gb:7,gpu:3g.20gb:2", "gpu"),
        node("m2", 514_000, "gpu:3g.20gb:2,gpu:1g.5gb:7", "gpu"),
        node("v1", 192_000, "gpu:v100:4(S:0-1)", "gpu,capped"),
        node("c1", 64_000, "(null)", "cpu"),
        node("spare", 1000, "(null)", ""),
    ];
    let partitions = "PartitionName=cpu Default=YES\nPartitionName=capped MaxMemPerCPU=1000\n\
                      PartitionName=gpu JobDefaults=DefCpuPerGPU=4";
    insta::assert_snapshot!(init(&nodes, partitions).0);
}

#[test]
fn works_out_cards_from_their_slices() {
    for (gres, cards, vram_g, basis) in [
        ("gpu:1g.5gb:14", 2, 40, MigShare::Larger),
        ("gpu:3g.20gb:8", 4, 40, MigShare::Larger),
        ("gpu:a100:1,gpu:nvidia_a100_7g.80gb:1", 2, 80, MigShare::Larger),
        ("gpu:1g.18gb:2,gpu:2g.35gb:1,gpu:3g.71gb:1", 1, 142, MigShare::Memory),
        ("gpu:a30_1g.6gb:8", 2, 24, MigShare::Larger),
    ] {
        let (_, policy) = init(&[node("n", 512_000, gres, "p")], "PartitionName=p");
        let pool = &policy.pools[0];
        assert_eq!(
            (pool.cards, pool.vram.map(|v| v.0 >> 10), pool.mig_share),
            (Some(cards), Some(vram_g), basis),
            "{gres}"
        );
    }
}

#[test]
fn nodes_that_differ_much_in_memory_are_two_pools() {
    let nodes = [node("a", 192_000, "gpu:4", "p"), node("b", 384_000, "gpu:4", "p")];
    let (_, policy) = init(&nodes, "PartitionName=p");
    let pools: Vec<_> =
        policy.pools.iter().map(|p| (p.name.as_str(), p.share("", Resource::Memory))).collect();
    assert_eq!(pools, [("gpu", Some(46 << 10)), ("gpu-2", Some(93 << 10))]);
}

#[test]
fn a_cluster_without_gpus_still_gets_a_rule() {
    let (_, policy) = init(&[node("c", 64_000, "(null)", "p")], "PartitionName=p");
    assert_eq!(
        policy.rules.iter().map(|rule| rule.id.as_str()).collect::<Vec<_>>(),
        ["time-limit"]
    );
}
