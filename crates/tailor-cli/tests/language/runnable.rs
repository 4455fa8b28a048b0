//! `require = { runnable = true }`: when it speaks, and what it says.

use std::sync::Arc;

use tailor_core::{
    Answer, Cluster, Inventory, JobFields, Mode, Policy, Release, Request, Site, Verdict, evaluate,
};

use crate::{alice, decide_at, expect_at};

const CLUSTER: &str = r#"{
  "version": 1,
  "settings": { "accounting-storage-enforce": ["associations", "limits", "qos"] },
  "nodes": [
    { "names": "c[1-4]", "partitions": ["fast", "long", "veiled", "theirs", "both"], "cores": 32, "mem": 131072, "features": ["intel"] },
    { "names": "b1", "partitions": ["long"], "cores": 8, "mem": 524288, "features": ["fat"] },
    { "names": "g[1-2]", "partitions": ["gpu", "both"], "cores": 64, "mem": 1048576, "gres": { "gpu:3g.20gb": 2 } }
  ],
  "partitions": {
    "fast": { "default": true, "max-time": 1440, "def-mem-per-cpu": 2048 },
    "long": { "max-time": 10080, "def-mem-per-cpu": 2048, "qos": "oflong" },
    "both": { "max-time": 60, "def-mem-per-cpu": 2048 },
    "gpu": { "def-mem-per-cpu": 2048 },
    "veiled": { "hidden": true, "max-time": 43200 },
    "theirs": { "allow-accounts": ["biology"] },
    "cloud": { "has-unknown-nodes": true, "max-time": 60, "allow-groups": ["staff"], "deny-qos": ["few"] }
  },
  "qos": {
    "normal": {},
    "few": { "limits": { "max-tres": { "cpu": 4 }, "max-submit-jobs": 10 } },
    "over": { "flags": ["PartitionTimeLimit", "OverPartQOS"], "limits": { "max-tres": { "node": 4 } } },
    "oflong": { "limits": { "max-tres": { "node": 2 } } },
    "secret": {}
  },
  "accounts": { "physics": { "grants": { "qos": ["normal", "few", "over"] } }, "biology": {} },
  "users": { "alice": { "default-account": "physics", "associations": [{ "account": "physics" }] } },
  "licenses": { "matlab": 4 }
}"#;

const WARN: &str = "require = { runnable = true }\nmode = 'warn'";
const ENFORCE: &str = "require = { runnable = true }";

fn inventory() -> Inventory {
    serde_json::from_str(CLUSTER).unwrap()
}

/// A policy of that version with these rules, whose ids are `a`, `b` and so on.
fn on(inventory: Inventory, version: u8, rules: &[&str]) -> (Policy, Site) {
    let rules = ('a'..).zip(rules).map(|(id, rule)| format!("[[rule]]\nid = '{id}'\n{rule}\n"));
    let text = format!("version = {version}\nlanguage = 'auto'\n{}", String::from_iter(rules));
    let policy = Policy::parse(text.as_bytes()).unwrap();
    let site = policy.site(Some(Arc::new(inventory)));
    (policy, site)
}

#[track_caller]
fn expect(rules: &[&str], cases: &[(&str, &str)]) {
    for version in [1, 2] {
        let (policy, site) = on(inventory(), version, rules);
        expect_at(&policy, &site, cases);
    }
}

fn said(rules: &[&str], command: &str) -> String {
    let (policy, site) = on(inventory(), 2, rules);
    let answer = decide_at(Release::new(24, 11), &policy, &site, command);
    Vec::from_iter(answer.messages.into_iter().map(|message| message.text)).join("\n")
}

#[test]
fn gives_the_cause_and_the_smallest_change_in_each_language() {
    let commands = [
        "-t 2-0",
        "--gres=gpu:3g.20gb:1 -t 2:00:00",
        "--gres=gpu:3g.20G:1 -t 2:00:00",
        "-p gpu --gres=gpu:3g.20G:1",
        "-p GPU --gres=gpu:3g.20gb:1",
        "-p gpu --gres=gpu:3g.20gb:4",
        "-p gpu --gres=gpu:3g.20gb:1 --mem=1500G",
        "-p gpu --gpus=5",
        "-p long -c 16 --mem=256G",
        "-p long -C intel&fat",
        "-p long -N 3 -t 2-0",
        "-N 1 -n 40",
        "-N 5",
        "-C itnel",
        "-L matlab:9",
        "-w g1",
        "-p theirs",
        "-q few -c 8",
        "-q few --array=1-50",
        "-A phisics",
        "srun -t 9-0 --mem=2000G",
        "-n 1 : -n 1 -t 2-0",
    ];
    let lines = commands.map(|command| {
        let french = said(&[WARN], &format!("LANG=fr_FR.UTF-8 {command}"));
        format!("$ {command}\n{}\n{french}\n", said(&[WARN], command))
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn lets_pass_what_only_looks_impossible() {
    let commands = [
        "-t 2-0 -q over",
        "-t 2-0 --time-min=60",
        "-p long -N 3 -q over",
        "-p fast,long --mem=256G",
        "-p fast,long -t 2-0",
        "-p long -N 2 -n 40",
        "-p long -C [intel*1&fat*1] -N 2",
        "-n 100",
        "-N 1 -n 100 --overcommit",
        "--prefer=fat",
        "-p gpu --gpus=4",
        "-p cloud --mem=9000G",
        "-p veiled -t 20-0",
    ];
    expect(&[ENFORCE], &commands.map(|command| (command, "")));
}

#[test]
fn a_default_time_from_a_qos_may_be_too_long_for_the_partition() {
    for (has_budget, outcome) in [(false, "refused:a"), (true, "")] {
        let mut inventory = inventory();
        let limits = &mut inventory.qos.get_mut("few").unwrap().limits;
        limits.max_wall = Some(120);
        limits.grp_tres_mins.extend(has_budget.then(|| ("cpu".to_owned(), 1_000_000)));
        let (policy, site) = on(inventory, 2, &[ENFORCE]);
        expect_at(&policy, &site, &[("-p both -q few", outcome), ("-p both -q few -t 60", "")]);
    }
}

#[test]
fn refuses_for_a_figure_but_only_hints_at_a_name() {
    let cases = [
        ("-t 2-0", "refused:a"),
        ("-p cloud -t 2-0", "refused:a"),
        ("-p theirs", "refused:a"),
        ("-p new", "hint:a"),
        ("-q new", "hint:a"),
        ("-A new", "hint:a"),
        ("-L new", "hint:a"),
        ("--reservation=new", "hint:a"),
        ("-p gpu --gpus=new:1", "hint:a"),
    ];
    expect(&[ENFORCE], &cases);
}

#[test]
fn judges_the_job_as_the_rules_below_it_leave_it() {
    let route = "when = { time = '> 1-00:00:00' }\ndefault = { partition = 'long' }";
    expect(&[ENFORCE, route], &[("-t 2-0", "partition=long"), ("-t 9-0", "refused:a")]);
    expect(&[ENFORCE, "default.qos = 'few'"], &[("-c 2", "qos=few"), ("-c 8", "refused:a")]);
}

#[test]
fn a_remedy_passes_the_policy_and_keeps_a_cpu_job_off_gpu_nodes() {
    let closed = "when = { partition = 'long' }\nreject = 'closed'";
    let no_qos = "require = { qos = false }";
    assert!(said(&[WARN, closed, no_qos], "-t 2-0").ends_with("; use --time=1-00:00:00 [a]"));
    assert!(said(&[WARN], "-t 10 --mem=900G").ends_with("; use --mem=128G [a]"));
    assert!(said(&[WARN], "-p both --mem=2000G").ends_with("; use --mem=128G [a]"));
}

#[test]
fn a_remedy_is_never_a_request_that_some_release_refuses() {
    let mut inventory = inventory();
    inventory.partitions.get_mut("gpu").unwrap().def_cpu_per_gpu = Some(3);
    let (policy, site) = on(inventory, 2, &[WARN]);
    for (gpus, has_remedy) in [("--gpus=2", true), ("--gpus-per-task=1", false)] {
        let command = format!("-p gpu -n2 {gpus} --cpus-per-gpu=4 --mem=2000G");
        let said = &decide_at(Release::new(22, 5), &policy, &site, &command).messages[0].text;
        assert_eq!(said.contains("use --mem=1024G"), has_remedy, "{said}");
    }
}

#[test]
fn a_stuck_job_hears_nothing_else_but_refusals() {
    let rules = [WARN, "hint = 'hello'", "default = { comment = 'x' }", "limit.cpus.max = 8"];
    let rules_heard = |command| {
        let lines = said(&rules, command);
        String::from_iter(lines.lines().filter_map(|line| line.chars().nth_back(1)))
    };
    assert_eq!(rules_heard("-t 10"), "bc");
    assert_eq!(rules_heard("-t 9-0"), "a");
    assert_eq!(rules_heard("-t 9-0 -c 9"), "da");
    assert_eq!(rules_heard("TAILOR_QUIET=a -t 9-0"), "bc");
}

#[test]
fn what_is_hidden_or_foreign_reads_as_if_it_did_not_exist() {
    for (option, real, invented) in
        [("-t 40-0 -p", "veiled", "xyzzy"), ("-q", "secret", "xyzzy"), ("-A", "biology", "xyzzy")]
    {
        let [of_real, of_invented] =
            [real, invented].map(|name| said(&[ENFORCE], &format!("{option} {name}")));
        assert_eq!(of_real.replace(real, invented), of_invented);
    }
    for command in ["-t 20-0", "-p veild", "-p thiers", "-q secrett", "-A biolog"] {
        let heard = said(&[WARN], command);
        let leaks = ["veiled", "theirs", "=secret", "biology"].iter().any(|it| heard.contains(it));
        assert!(!heard.is_empty() && !leaks, "{command}: {heard}");
    }
    assert!(!said(&[WARN, "default.partition = 'theirs'"], "-t 10").contains("theirs"));
}

#[test]
fn is_unknown_in_any_doubt() {
    let fields = JobFields { time_limit: Some(99_999), ..JobFields::default() };
    let verdict = |policy: &Policy, cluster: Cluster<'_>| {
        Answer::from(evaluate(policy, &cluster, &alice(), &Request::new(&fields))).verdict
    };
    let (policy, site) = on(inventory(), 2, &[ENFORCE]);
    let fresh = policy.cluster_at(&site, None);
    assert_eq!(verdict(&policy, fresh), Verdict::Rejected);
    assert_eq!(verdict(&policy, Cluster { is_stale: true, ..fresh }), Verdict::Accepted);
    assert_eq!(verdict(&policy, policy.cluster(Some("fast"))), Verdict::Accepted);

    let mut federated = inventory();
    federated.settings.federated = true;
    let (policy, site) = on(federated, 2, &[ENFORCE]);
    assert_eq!(verdict(&policy, policy.cluster_at(&site, None)), Verdict::Accepted);
}

#[test]
fn an_audit_is_silent_and_leaves_the_other_messages() {
    let audit = format!("{ENFORCE}\nmode = 'audit'");
    let (policy, site) = on(inventory(), 2, &[&audit, "hint = 'hello'"]);
    let answer = decide_at(Release::new(24, 11), &policy, &site, "-t 2-0");
    assert_eq!(crate::summary(&answer), "hint:b");
    assert!(answer.findings.iter().any(|found| found.rule == "a" && found.mode == Mode::Audit));
}

#[test]
fn stands_only_under_require_and_only_as_true() {
    for rule in [
        "require = { runnable = false }",
        "when = { runnable = true }\nhint = 'x'",
        "unless = { runnable = true }\nhint = 'x'",
    ] {
        let text = format!("version = 2\n[[rule]]\nid = 'a'\n{rule}");
        let errors = format!("{:?}", Policy::parse(text.as_bytes()).unwrap_err());
        assert!(errors.contains("`runnable` can only be required"), "{errors}");
    }
    expect(
        &["require = { runnable = true, time = true }"],
        &[
            ("-t 10", ""),
            ("-t 9-0", "refused:a"),
            ("-p new", "refused:a"),
            ("-p new -t 1", "hint:a"),
        ],
    );
}
