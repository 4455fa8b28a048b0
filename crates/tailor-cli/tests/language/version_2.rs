//! What rules see of the cluster from version 2 of the policy.

use std::sync::Arc;

use tailor_core::{Policy, Release, Site};

use crate::{decide_at, expect_at};

const CLUSTER: &str = r#"{
  "version": 1,
  "settings": { "accounting-storage-enforce": ["associations", "limits", "qos"] },
  "nodes": [
    { "names": "c[1-4]", "partitions": ["short", "long", "longer", "secret"], "cores": 32, "mem": 128000, "tmp": 0 },
    { "names": "b1", "partitions": ["bigmem"], "cores": 64, "mem": 1024000, "tmp": 512000 },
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
    expect(1, &[rule], &cases);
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

#[test]
fn a_bound_written_over_slurms_default_suits_every_partition_and_component() {
    let cases = [
        ("-A physics -p short,longer", "time=04:00:00"),
        ("-A physics -p longer", "time=1-00:00:00"),
    ];
    expect(2, &["limit.time.max = '1-00:00:00'"], &cases);
    expect(2, &["limit.mem.max = '8G'"], &[("-c 1 : -c 8", "mem-per-cpu=1G")]);
}

#[test]
fn a_default_that_names_what_the_cluster_may_lack_is_skipped() {
    for default in [
        "licenses = 'none'",
        "reservation = 'none'",
        "cores-per-socket = 64",
        "threads-per-core = 4",
    ] {
        expect(2, &[&format!("default.{default}")], &[("", "")]);
    }
    expect(2, &["default.tmp = '20G'"], &[("", ""), ("-p bigmem", "tmp=20G")]);
}

#[test]
fn a_choice_leaves_a_reservations_partition_and_a_list_that_can_run() {
    let cases = [
        ("--reservation=course", ""),
        ("-A physics -p short,long -t 1-0", ""),
        ("-A physics -p short,long -t 5-0", "refused:a"),
    ];
    expect(2, &["choose.partition.first = ['short', 'long', 'longer']"], &cases);
    let guarded = "choose.partition.first = ['short', { value = 'bigmem', when.mem = '> 200G' }]";
    expect(2, &[guarded], &[("-p short,bigmem --mem=1G", "refused:a")]);
}

#[test]
fn a_cap_never_cuts_into_the_named_nodes() {
    let cases = [("-N 1-3 -w c[1-3]", "refused:a"), ("-N 2-4 -w c[1-2]", "nodes=2")];
    expect(2, &["limit.nodes.max = 2"], &cases);
}

#[test]
fn a_path_does_not_climb_out_of_the_folder_that_a_rule_names() {
    let cases = [("-o /scratch/../etc/out", "refused:a"), ("-o ../../scratch/out", "")];
    expect(2, &["require.output = '/scratch/*'"], &cases);
    let cases = [("-D /scratch/../home", "refused:a"), ("-D /home/../scratch/a..b", "")];
    expect(2, &["require.chdir = '/scratch/*'"], &cases);
}

#[test]
fn messages_say_what_to_type_for_shards_whole_nodes_and_forgotten_units() {
    let low = "limit.mem.min = '50% share'\nmode = 'warn'";
    let cases: [(&[&str], &str); 6] = [
        (&["default = { mem-per-gpu = 'share' }"], "-p gpu --gres=shard:2"),
        (&["default = { cpus-per-gpu = 'share' }"], "-p gpu --gres=shard:2"),
        (&["limit.cpus.max = 16"], "--exclusive"),
        (&["limit.nodes.max = 2"], "-w c[1-3]"),
        (&[low, "advise = ['*']"], "-p gpu --gres=gpu:a100:1 --mem=16"),
        (&["require.runnable = true"], "--tmp=2T"),
    ];
    let lines = cases.map(|(rules, command)| {
        let (policy, site) = on_cluster(2, rules);
        let answer = decide_at(Release::new(24, 11), &policy, &site, command);
        let said = Vec::from_iter(answer.messages.into_iter().map(|message| message.text));
        format!("$ {command}\n{}\n", said.join("\n"))
    });
    insta::assert_snapshot!(lines.join("\n"));
}
