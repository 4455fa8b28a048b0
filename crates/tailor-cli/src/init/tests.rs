use serde_json::{Value, json};
use tailor_core::Policy;
use tailor_core::vocabulary::MigShare;

use super::*;

fn node(names: &str, partition: &str, gres: Value) -> Value {
    json!({ "names": names, "partitions": [partition], "cores": 32, "mem": 512_000, "gres": gres })
}

fn init(nodes: &[Value], partitions: Value) -> (String, Policy) {
    let settings = json!({ "select-type-parameters": ["CR_CORE_MEMORY"] });
    let file = json!({ "settings": settings, "nodes": nodes, "partitions": partitions });
    let text = policy("test", serde_json::from_value(file).unwrap(), None).unwrap();
    let policy = parse(&text).unwrap();
    assert_eq!(policy.warnings(), [], "{text}");
    (text, policy)
}

#[test]
fn describes_a_mixed_cluster() {
    let nodes = [
        node("m[1-2]", "gpu", json!({ "gpu:1g.5gb": 7, "gpu:3g.20gb": 2 })),
        node("r1", "gpu", json!({ "gpu:rtx_pro_6000_1g.24gb": 8 })),
        node("v1", "old", json!({ "gpu:v100": 4 })),
        node("c1", "cpu", json!({})),
    ];
    let partitions = json!({
        "cpu": {},
        "gpu": { "def-mem-per-cpu": 2000 },
        "old": { "def-mem-per-cpu": 2000, "def-cpu-per-gpu": 4 },
    });
    let (text, policy) = init(&nodes, partitions);
    assert!(policy.pools.is_empty());
    insta::assert_snapshot!(text);
}

#[test]
fn slices_whose_usual_shares_would_not_fit_get_a_pool() {
    let layout = json!({ "gpu:1g.18gb": 2, "gpu:2g.35gb": 1, "gpu:3g.71gb": 1 });
    let (_, policy) = init(&[node("n", "p", layout)], json!({ "p": {} }));
    let pools = Vec::from_iter(policy.pools.iter().map(|it| (it.mig_share, it.mem, it.cards)));
    assert_eq!(pools, [(MigShare::Memory, None, None)]);
}

#[test]
fn only_a_cluster_that_may_have_gpus_gets_rules_for_them() {
    for has_unknown_nodes in [false, true] {
        let partitions = json!({ "p": { "has-unknown-nodes": has_unknown_nodes } });
        let (_, policy) = init(&[node("c", "p", json!({}))], partitions);
        assert_eq!(policy.rules.iter().any(|rule| rule.id == "gpu-memory"), has_unknown_nodes);
    }
}
