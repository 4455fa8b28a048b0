//! What doctor and init make of accounting, limits and the cluster file.

use std::sync::LazyLock;

use serde_json::Value;
use tailor_testkit::{Accounting, Builder, Cluster, Node, User};

use super::as_root;

const SHARE: &str = "[[rule]]\nid = 'ram'\nwhen.gpus = true\ndefault.mem-per-gpu = 'share'\n";

fn builder() -> Builder {
    let node = |name| Node::new(name).cores(32).memory_gib(512).without_slurmd();
    let accounting = Accounting::default()
        .qos("small", "MaxTRES=mem=100G")
        .account("course", "MaxTRES=mem=50G")
        .member(User::Bob, "course", "");
    Cluster::builder()
        .node(node("c1"))
        .node(node("g1").gres("gpu:a100:4"))
        .node(node("m1").gres("gpu:rtx_pro_6000_1g.24gb:8"))
        .node(node("s1").memory_gib(777))
        .partition("main", "Nodes=c1,g1,m1")
        .partition("short", "Nodes=c1 MaxTime=30")
        .partition("secret", "Nodes=s1 Hidden=YES")
        .conf("DefMemPerCPU=1000\nLicenses=matlab:2")
        .accounting(accounting)
        .policy(format!("version = 2\nsync-seconds = 1\n{SHARE}"))
}

static SITE: LazyLock<Cluster> = LazyLock::new(|| {
    let cluster = builder().start();
    let reserve = "scontrol create reservation ReservationName=class Users=bob Nodes=c1 \
                   StartTime=now+1day Duration=60 Flags=IGNORE_JOBS";
    cluster.sh(reserve).user(User::Root).ok();
    cluster
});

/// `level: text` for each finding on `subject`, from the JSON.
#[track_caller]
fn findings(cluster: &Cluster, draft: Option<&str>, subject: &str) -> Vec<String> {
    let line = format!("tailor doctor --json {}", draft.map_or("", |_| "--policy -"));
    let output = cluster.sh(&line).user(User::Root).stdin(draft.unwrap_or_default()).run();
    let json: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    let all = json["findings"].as_array().unwrap();
    let mut problems = all.iter().filter(|found| found["level"] == "problem");
    assert_eq!(output.code, Some(problems.clone().next().map_or(0, |_| 1)), "{output}");
    assert!(problems.all(|found| found["fix"].is_string()), "{output}");
    let line = |found: &Value| ["level", "text"].map(|key| found[key].as_str().unwrap()).join(": ");
    all.iter().filter(|found| found["subject"] == subject).map(line).collect()
}

#[track_caller]
fn assert_says(found: &[String], level: &str, parts: &[&str]) {
    let says = |line: &String| line.starts_with(level) && parts.iter().all(|it| line.contains(it));
    assert!(found.iter().any(says), "no {level} with {parts:?} in {found:#?}");
}

#[test]
fn every_kind_of_name_is_checked() {
    let kinds = [
        ("qos", "small", "QoS"),
        ("account", "course", "account"),
        ("reservation", "class", "reservation"),
        ("licenses", "matlab", "licence"),
        ("user", "bob", "user"),
        ("group", "physics", "group"),
        ("partition", "secret", "partition"),
        ("gpu-type", "a100", "GPU type"),
        ("gres", "gpu:a100", "resource"),
        ("nodelist", "g1", "node"),
    ];
    let policy = |typo: &str| {
        let rules = kinds.map(|(key, name, _)| {
            format!("[[rule]]\nid = '{key}'\nwhen.{key} = '{name}{typo}'\nlimit.nodes.max = 1\n")
        });
        let written = format!(
            "add.licenses = 'matlab{typo}:2'\n[[rule]]\nid = 'b'\ndefault.account = 'Course{typo}'"
        );
        format!("version = 2\n{}[[rule]]\nid = 'a'\n{written}", rules.concat())
    };
    assert_eq!(
        findings(&SITE, Some(&policy("")), "names"),
        ["ok: every name in the policy exists"]
    );
    let found = findings(&SITE, Some(&policy("x")), "names");
    assert_eq!(found.len(), kinds.len() + 2, "{found:#?}");
    for (key, name, noun) in kinds {
        assert_says(&found, "problem", &[&format!("rule {key} names the {noun} {name}x,")]);
    }
}

#[test]
fn says_which_corrections_slurms_limits_cut() {
    let time = |verb| format!("[[rule]]\nid = 'hours'\n{verb}.time = '4:00:00'\n");
    let cuts = |head, rules: &str| findings(&SITE, Some(&format!("{head}\n{rules}")), "limits");

    let found = cuts("version = 2", SHARE);
    assert_says(&found, "note", &["--mem-per-gpu=128G", "-q small", "added --mem-per-gpu=100G"]);
    assert_says(&found, "note", &["bob's", "-A course", "added --mem-per-gpu=50G"]);
    assert_says(&cuts("version = 2", &time("default")), "note", &["--time=04:00:00", "-p short"]);
    assert_says(&cuts("version = 2", &time("set")), "problem", &["-p short", "is refused"]);
    let fitting = cuts("version = 2", &SHARE.replace("share", "2G"));
    assert_eq!(fitting, ["ok: Slurm's limits cut no correction"]);
}

#[test]
fn version_1_is_told_of_the_gpus_that_no_share_covers() {
    let pools = "pool = [\n{ name = 'cpu', partitions = ['main'], cores = 32, mem = '512G' },\n\
        { name = 'a100', gpu-types = ['a100'], cores = 32, mem = '512G', cards = 4 }]\n\
        rule = [{ id = 'most', limit = { mem-per-gpu = { max = 'share' } } }]";
    let found =
        |version, subject| findings(&SITE, Some(&format!("version = {version}\n{pools}")), subject);
    assert_says(
        &found(1, "shares"),
        "problem",
        &["no pool describes the GPUs of m1, in main", "most"],
    );
    assert_says(&found(2, "shares"), "ok", &[]);
    assert_says(&found(1, "pools"), "ok", &[]);
}

#[test]
fn init_states_no_hardware_and_explain_no_hidden_partition() {
    let policy = SITE.sh("tailor init").user(User::Root).ok().replace("default-mode =", "# ");
    assert!(
        !policy.contains("\n[[pool]]") && policy.contains("m1 come to 2 cards of 96G"),
        "{policy}"
    );
    let run = |line| SITE.sh(line).user(User::Root).stdin(&policy).ok();
    let check = run("tailor check --cluster live --policy - -- --gres=gpu:rtx_pro_6000_1g.24gb:1");
    assert!(check.contains("--mem-per-gpu=64G"), "{check}");
    let page = run("tailor explain --cluster live -");
    assert!(page.contains("| `m1` | `rtx_pro_6000_1g.24gb` | 64G |"), "{page}");
    assert!(!page.contains("secret") && !page.contains("777G"), "{page}");
}

#[test]
fn follows_the_state_of_the_cluster_file() {
    let cluster = builder().start();
    let state = || findings(&cluster, None, "cluster");
    assert_says(&state(), "ok", &["the plugin can start /usr/local/bin/tailor sync"]);
    assert_says(&state(), "ok", &[Cluster::CLUSTER_FILE, "old"]);

    cluster.set_policy("version = 1\n[[rule]]\nid = 'hours'\ndefault.time = '4:00:00'");
    let edit = |command: &str| {
        let idle = "while pgrep -u slurm -x tailor; do sleep 0.1; done";
        as_root(&cluster, &format!("{idle}; {command} {}", Cluster::CLUSTER_FILE));
    };
    edit("touch -d '1 hour ago'");
    assert_says(&state(), "problem", &["is 1h", "no job is told"]);
    edit("echo rubbish >");
    assert_says(&state(), "problem", &["is of no use"]);
    edit("rm");
    assert_says(&state(), "note", &["there is no cluster file"]);
    assert_says(&findings(&cluster, None, "limits"), "problem", &["-p short", "may never start"]);

    let moved = "mv /usr/local/bin/tailor /opt; echo version = 2 | /opt/tailor doctor --policy -";
    super::assert_finds(&as_root(&cluster, moved), "neither on slurmctld's PATH nor installed");
}

#[test]
fn nodes_that_are_off_or_yet_to_come_are_not_said_to_be_missing() {
    let node = |name, state, gres| {
        format!(
            "NodeName={name} NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000 State={state} Gres=gpu:{gres}:2\n"
        )
    };
    let cluster = Cluster::builder()
        .node(Node::new("g1").gres("gpu:a100:1").without_slurmd())
        .conf(&(node("f1", "FUTURE", "b200") + &node("k1", "CLOUD", "t4")))
        .conf("SuspendProgram=/bin/true\nResumeProgram=/bin/true\nSuspendTime=600")
        .conf("PartitionName=later Nodes=f1,k1")
        .partition("main", "Nodes=g1")
        .policy(format!("version = 2\n{SHARE}"))
        .start();
    let policy = "version = 2\npool = [{ name = 'new', gpu-types = ['b200', 't4'], vram = '16G' }]";
    for subject in ["names", "pools"] {
        let found = findings(&cluster, Some(policy), subject);
        assert!(
            !found.is_empty() && found.iter().all(|it| !it.starts_with("problem")),
            "{found:#?}"
        );
    }
}
