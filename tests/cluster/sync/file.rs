//! What `tailor sync` writes is what Slurm was told.

use serde_json::{Value, json};
use tailor_testkit::{Accounting, Cluster, Node, User};

use super::as_root;

#[test]
fn the_file_holds_the_cluster() {
    let accounting = Accounting::default()
        .qos("short", "MaxWall=10 Flags=DenyOnLimit MaxTRES=mem=1536M MaxTRESPerUser=gres/gpu=2")
        .sacctmgr("modify account physics set MaxWall=2-0 GrpTRES=cpu=50 MaxTRES=cpu=20")
        .account("optics", "Parent=physics QOS=short")
        .member(User::Bob, "optics", "Partition=gpu MaxTRES=mem=3T");
    let gpu_node =
        |name| Node::new(name).sockets(2).threads(2).features("b,a").gres("gpu:a100:4,shard:16");
    let cluster = Cluster::builder()
        .node(gpu_node("g1").without_slurmd())
        .node(gpu_node("g2").without_slurmd())
        .conf("GresTypes=gpu,shard\nLicenses=matlab:5\nDefMemPerCPU=500\nEnforcePartLimits=ALL")
        .conf("SuspendTime=600\nSuspendProgram=/bin/true\nResumeProgram=/bin/true")
        .conf("NodeName=f1 CPUs=4 RealMemory=100 State=FUTURE")
        .conf("NodeName=c1 CPUs=4 RealMemory=200 State=CLOUD")
        .partition("later", "Nodes=f1 MaxTime=1-0 DefaultTime=30 OverSubscribe=EXCLUSIVE")
        .partition("cloud", "Nodes=c1 State=DOWN")
        .partition(
            "gpu",
            "Nodes=g[1-2] Hidden=YES DefMemPerNode=9 DefCpuPerGPU=2 AllowGroups=gpu-users",
        )
        .accounting(accounting)
        .without_plugin()
        .start();
    let reserve =
        "ReservationName=R StartTime=2036-01-01 Duration=60 Nodes=g1 Users=bob Partition=gpu";
    as_root(&cluster, &format!("TZ=UTC scontrol create reservation {reserve}"));
    let file: Value = serde_json::from_str(&as_root(&cluster, "tailor sync --output -")).unwrap();

    let kind =
        |names: &str| file["nodes"].as_array().unwrap().iter().find(|it| it["names"] == names);
    assert_eq!(
        kind("g[1-2]"),
        Some(&json!({
            "names": "g[1-2]", "partitions": ["gpu"], "sockets": 2, "cores": 8, "threads": 2,
            "mem": 65536, "tmp": 0, "features": ["a", "b"], "gres": { "gpu:a100": 4, "shard": 16 },
        }))
    );
    assert_eq!(kind("f1").unwrap()["mem"], 100);
    let hides_cloud_nodes = cluster.release() < (23, 2);
    assert_eq!(kind("c1").is_none(), hides_cloud_nodes);
    assert_eq!(file["partitions"]["cloud"]["has-unknown-nodes"] == true, hides_cloud_nodes);

    for (place, expected) in [
        ("/settings/enforce-part-limits", json!("ALL")),
        ("/settings/select-type", json!("cons_tres")),
        ("/settings/slurm-user", json!("slurm")),
        ("/settings/accounting-storage-enforce", json!(["associations", "limits", "qos"])),
        (
            "/partitions/later",
            json!({
                "default": true, "exclusive": true, "max-time": 1440, "default-time": 30,
                "def-mem-per-cpu": 500,
            }),
        ),
        (
            "/partitions/gpu",
            json!({
                "hidden": true, "def-mem-per-node": 9, "def-cpu-per-gpu": 2,
                "allow-groups": ["gpu-users"],
            }),
        ),
        ("/partitions/cloud/state", json!("DOWN")),
        (
            "/qos/short",
            json!({
                "flags": ["DenyOnLimit"],
                "limits": {
                    "max-wall": 10, "max-tres": { "mem": 1536 },
                    "max-tres-per-user": { "gres/gpu": 2 },
                },
            }),
        ),
        (
            "/accounts/physics/grants/limits",
            json!({ "max-wall": 2880, "max-tres": { "cpu": 20 }, "grp-tres": { "cpu": 50 } }),
        ),
        ("/accounts/optics", json!({ "parent": "physics", "grants": { "qos": ["short"] } })),
        ("/users/alice/uid", json!(User::Alice.uid())),
        ("/users/bob/default-account", json!("biology")),
        ("/users/olivia/admin-level", json!("Operator")),
        ("/reservations/R/start", json!(2_082_758_400)),
        ("/reservations/R/partition", json!("gpu")),
        ("/reservations/R/cores-per-node", json!(8)),
        ("/licenses", json!({ "matlab": 5 })),
    ] {
        assert_eq!(file.pointer(place), Some(&expected), "{place}");
    }
    assert!(file["users"]["carol"]["coordinates"].as_array().unwrap().contains(&json!("physics")));
    let held = file["users"]["bob"]["associations"].as_array().unwrap();
    let own = held.iter().find(|it| it["account"] == "optics").unwrap();
    assert_eq!(own["partition"], "gpu");
    assert_eq!(own["grants"], json!({ "limits": { "max-tres": { "mem": 3 << 20 } } }));
}
