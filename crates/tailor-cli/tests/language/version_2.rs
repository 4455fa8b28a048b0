//! What rules see of the cluster from version 2 of the policy.

use std::sync::Arc;

use tailor_core::{Policy, Site};

use crate::expect_at;

const CLUSTER: &str = r#"{
  "version": 1,
  "settings": { "accounting-storage-enforce": ["associations", "limits", "qos"] },
  "nodes": [
    { "names": "c[1-4]", "partitions": ["short", "long", "longer", "secret"], "cores": 32, "mem": 128000 },
    { "names": "b1", "partitions": ["bigmem"], "cores": 64, "mem": 1024000 },
    { "names": "g[1-2]", "partitions": ["gpu"], "cores": 32, "mem": 262144, "gres": { "gpu:a100": 4, "shard": 16 } },
    { "names": "m1", "partitions": ["gpu"], "cores": 32, "mem": 262144, "gres": { "gpu:1g.6gb": 8 } }
  ],
  "partitions": {
    "short": { "default": true, "max-time": 240, "def-mem-per-cpu": 2000 },
    "long": { "max-time": 4320, "default-time": 60 },
    "longer": { "max-time": 10080 },
    "secret": { "hidden": true },
    "bigmem": { "max-time": 1440 },
    "gpu": { "def-mem-per-cpu": 1000 }
  },
  "qos": { "normal": {}, "class": { "limits": { "max-wall": 120 } } },
  "accounts": {
    "physics": { "grants": { "qos": ["normal"] } },
    "teaching": { "grants": { "qos": ["class", "normal"], "default-qos": "class" } }
  },
  "users": {
    "alice": { "default-account": "teaching", "associations": [{ "account": "physics" }, { "account": "teaching" }] }
  },
  "reservations": { "course": { "nodes": "g1", "partition": "gpu", "users": ["alice"] } }
}"#;

/// A policy of that version with these rules, whose ids are `a`, `b` and so on, on [`CLUSTER`].
pub fn on_cluster(version: u8, rules: &[&str]) -> (Policy, Site) {
    let rules = ('a'..).zip(rules).map(|(id, rule)| format!("[[rule]]\nid = '{id}'\n{rule}\n"));
    let text = format!("version = {version}\n{}", String::from_iter(rules));
    let policy = Policy::parse(text.as_bytes()).unwrap();
    let site = policy.site(Some(Arc::new(serde_json::from_str(CLUSTER).unwrap())));
    (policy, site)
}

#[track_caller]
pub fn expect(version: u8, rules: &[&str], cases: &[(&str, &str)]) {
    let (policy, site) = on_cluster(version, rules);
    expect_at(&policy, &site, cases);
}

#[test]
fn a_rule_is_not_dodged_by_leaving_out_the_account_or_the_qos() {
    for when in ["account = 'teaching'", "qos = 'class'"] {
        let rule = format!("when.{when}\nlimit.gpus.max = 1");
        expect(2, &[&rule], &[("-p gpu -G4", "refused:a"), ("-p gpu -G4 -A physics", "")]);
        expect(1, &[&rule], &[("-p gpu -G4", "")]);
    }
    expect(2, &["require.account = true"], &[("", "refused:a"), ("-A teaching", "")]);
}

#[test]
fn a_default_of_slurms_that_breaks_a_limit_is_written_over() {
    let cases = [
        ("-A physics", "time=03:00:00"),
        ("-A physics -p long", ""),
        ("", ""),
        ("-A physics -t 4:00:00", "refused:a"),
    ];
    expect(2, &["limit.time.max = '03:00:00'"], &cases);
    expect(
        2,
        &["limit.mem.max = '8G'"],
        &[("-c 8", "mem=8G"), ("-c 2", ""), ("-p long", "mem=8G")],
    );
    expect(1, &["limit.time.max = '03:00:00'"], &[("-A physics", "")]);
}

#[test]
fn named_excluded_and_reserved_nodes_narrow_the_share() {
    let cases = [
        ("-p gpu --gres=gpu:1", "mem-per-gpu=32G"),
        ("-p gpu --gres=gpu:1 -w g2", "mem-per-gpu=64G"),
        ("-p gpu --gres=gpu:1 -x m1", "mem-per-gpu=64G"),
        ("-p gpu --gres=gpu:1 -x g1", "mem-per-gpu=32G"),
        ("--gres=gpu:1 --reservation=course", "mem-per-gpu=64G"),
    ];
    expect(2, &["default.mem-per-gpu = 'share'"], &cases);
    expect(
        2,
        &["when.partition = 'gpu'\nrequire.gpus = true"],
        &[("--reservation=course", "refused:a")],
    );
}

#[test]
fn a_shard_is_a_part_of_a_gpu() {
    expect(2, &["require.gpus = true"], &[("-p gpu --gres=shard:1", "")]);
    expect(1, &["require.gpus = true"], &[("-p gpu --gres=shard:1", "refused:a")]);
    expect(2, &["default.mem-per-gpu = 'share'"], &[("-p gpu --gres=shard:2", "mem=32G")]);
    let cases = [
        ("-p gpu --gres=shard:1 -c 32 --mem=1G", "refused:a"),
        ("-p gpu --gres=shard:1 --mem=240G", "refused:a"),
        ("-p gpu --gres=shard:1 -c 2 --mem=16G", ""),
    ];
    expect(2, &["limit = { cpus-per-gpu.max = 'share', mem-per-gpu.max = 'share' }"], &cases);
}

#[test]
fn placeholders_give_the_clusters_figures() {
    let rule = "set.comment = '{partition.max-time} {qos.max-time} {partition.def-mem-per-cpu} {node.mem} {node.cpus} {node.gpus}'";
    let cases = [
        ("", "comment=04:00:00 02:00:00 2000M 125G 32 0"),
        ("-A physics -p gpu --gres=gpu:a100:1", "comment=UNLIMITED UNLIMITED 1000M 256G 32 4"),
    ];
    expect(2, &[rule], &cases);
    expect(
        1,
        &["default.time = '0.5 * {partition.max-time}'"],
        &[("-A physics -p long", "time=1-12:00:00")],
    );
}

#[test]
fn a_set_that_names_ntasks_changes_the_tasks_of_a_batch_job() {
    let cases = [
        ("-n2", "ntasks=4"),
        ("-n8 << srun prog", "ntasks=4"),
        ("srun -n4", ""),
        ("srun -n2", "refused:a"),
        ("-n4 : -n2", "refused:a"),
        ("-n8 << srun -n8 prog", "refused:a"),
        ("-N1 --ntasks-per-node=2", "refused:a"),
        ("-p gpu -G2 --ntasks-per-gpu=1", "refused:a"),
    ];
    expect(2, &["set.ntasks = 4"], &cases);
    expect(2, &["set.ntasks = '{gpus}'"], &[("-p gpu -N1 --gres=gpu:2", "ntasks=2")]);
    expect(1, &["set.ntasks = 4"], &[("-n2", "refused:a")]);
    expect(2, &["set.nodes = 2"], &[("-N1", "refused:a")]);
    expect(2, &["default.ntasks = 4"], &[("-N1", "")]);
}
