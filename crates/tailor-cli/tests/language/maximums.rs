//! A maximum is about the most that Slurm may grant.

use std::sync::Arc;

use tailor_core::{JobFields, Policy, Release, Request, Site, Verdict, evaluate};

use crate::{alice, decide, expect, expect_at, policy};

const CLUSTER: &str = r#"{
  "version": 1,
  "settings": { "allow-spec-resources-usage": true },
  "nodes": [{ "names": "g[1-9]", "partitions": ["gpu", "whole", "pair", "wide", "lean"],
              "sockets": 2, "cores": 32, "threads": 2, "mem": 256000, "gres": { "gpu:a100": 4 } }],
  "partitions": {
    "gpu": { "default": true },
    "whole": { "exclusive": true },
    "pair": { "max-nodes": 2 },
    "wide": { "min-nodes": 3 },
    "lean": { "max-mem-per-cpu": 1024 }
  }
}"#;

fn on(cluster: &str, version: u8, rule: &str) -> (Policy, Site) {
    let text = format!("version = {version}\n[[rule]]\nid = 'a'\n{rule}\n");
    let policy = Policy::parse(text.as_bytes()).unwrap();
    let site = policy.site(Some(Arc::new(serde_json::from_str(cluster).unwrap())));
    (policy, site)
}

#[track_caller]
fn expect_on_cluster(version: u8, rule: &str, cases: &[(&str, &str)]) {
    let (policy, site) = on(CLUSTER, version, rule);
    expect_at(&policy, &site, cases);
}

#[test]
fn every_way_to_state_a_maximum_caps_a_range() {
    for rule in [
        "limit.gpus.max = 4",
        "limit.gpus.max = 4\nclamp = true",
        "require.gpus = '<= 4'",
        "when.gpus = '> 4'\nreject = 'no'",
        "unless.gpus = '< 5'\nreject = 'no'",
        "when.gpus = '> 4'\nrequire.qos = true",
    ] {
        expect(
            &policy(&[rule]),
            &[
                ("-p big -N1-100 --gres=gpu:2", "nodes=1-2"),
                ("srun -p big -N1-100 --gres=gpu:4", "nodes=1"),
                ("-p big -N1-2 --gres=gpu:2", ""),
                ("-p big -n5 --spread-job --gres=gpu:2", ""),
                (
                    "-p big -C h100*3 --gres=gpu:3",
                    if rule.contains("clamp") { "gres=gpu:1" } else { "refused:a" },
                ),
            ],
        );
    }
    let text =
        &decide(&policy(&["limit.gpus.max = 4"]), "-p big -N1-9 --gres=gpu:2").messages[0].text;
    assert!(
        text.contains("on 9 nodes this job could get 18 GPUs, and the maximum is 4 GPUs"),
        "{text}"
    );
}

#[test]
fn what_comes_with_each_node_grows_with_the_nodes() {
    expect(&policy(&["limit.cpus.max = 4"]), &[("-N1-2 -n3 --mincpus=3", "nodes=1")]);

    let (policy, site) = on(CLUSTER, 2, "limit.ntasks.max = 2");
    let fields = JobFields { ntasks_per_node: Some(2), spread_job: true, ..JobFields::default() };
    let (request, alice) = (Request::new(&fields), alice());
    let decision = evaluate(&policy, &policy.cluster_at(&site, None), &alice, &request);
    assert_eq!(decision.rewrite(Release::new(26, 5)).unwrap().fields.max_nodes, Some(1));
}

#[test]
fn only_a_maximum_caps() {
    for rule in [
        "limit.ntasks-per-node.min = 2",
        "require.ntasks-per-node = '>= 2'",
        "when.nodes = '> 1'\nhint = 'many'",
        "limit.cpus.max = '8 * {gpus}'",
        "require.cpus = '<= 8 * {nodes}'",
    ] {
        expect(&policy(&[rule]), &[("-p big -N1-8 -n8 --gres=gpu:1", "")]);
    }
    for rule in ["limit.cpus.max = '8 * {gpus}'", "require.cpus = '<= 8 * {nodes}'"] {
        expect(&policy(&[rule]), &[("-p big -N1-8 -c8 --gres=gpu:1", "")]);
    }
    let warning = policy(&["limit.nodes.max = 2\nmode = 'warn'"]);
    expect(&warning, &[("-N1-4", "hint:a"), ("-n8", "")]);
}

#[test]
fn a_job_without_a_node_count_is_capped_in_silence() {
    let (policy, site) = on(CLUSTER, 2, "limit.nodes.max = 4");
    let written = |partition: &str, spread_job| {
        let partition = Some(partition.to_owned());
        let fields =
            JobFields { partition, num_tasks: Some(8), spread_job, ..JobFields::default() };
        let (request, alice) = (Request::new(&fields), alice());
        let decision = evaluate(&policy, &policy.cluster_at(&site, None), &alice, &request);
        assert_eq!((decision.verdict, decision.findings.len()), (Verdict::Accepted, 0));
        let fields = decision.rewrite(Release::new(24, 11))?.fields;
        Some((fields.min_nodes, fields.max_nodes, fields.use_min_nodes))
    };
    assert_eq!(written("gpu", false), Some((None, Some(4), true)));
    assert_eq!(written("gpu", true), Some((None, Some(4), false)));
    // A maximum above the partition's would leave the job pending.
    assert_eq!(written("pair", false), None);
    assert_eq!(written("gpu,pair", false), Some((None, Some(2), true)));
}

#[test]
fn a_job_is_not_spread_where_slurm_would_pass_its_most_nodes() {
    let written = |rule, nodes: Option<u32>, release| {
        let (policy, site) = on(CLUSTER, 2, rule);
        let spread = JobFields { num_tasks: Some(8), spread_job: true, ..JobFields::default() };
        let fields = JobFields { min_nodes: nodes, max_nodes: nodes, ..spread };
        let (request, alice) = (Request::new(&fields), alice());
        let decision = evaluate(&policy, &policy.cluster_at(&site, None), &alice, &request);
        assert_eq!((decision.verdict, decision.findings.len()), (Verdict::Accepted, 0));
        let fields = decision.rewrite(release).map_or_else(|| fields.clone(), |it| it.fields);
        (fields.max_nodes, fields.spread_job, fields.use_min_nodes)
    };
    let (old, new) = (Release::new(24, 11), Release::new(25, 5));
    for rule in ["limit.nodes.max = 2", "when.nodes = '> 2'\nreject = 'no'"] {
        for nodes in [None, Some(2)] {
            assert_eq!(written(rule, nodes, old), (Some(2), true, false));
            assert_eq!(written(rule, nodes, new), (Some(2), false, false));
        }
    }
    for rule in ["limit.ntasks.max = 8", "limit.nodes.max = 2\nmode = 'audit'"] {
        assert_eq!(written(rule, Some(2), new), (Some(2), true, false));
    }
}

#[test]
fn what_no_cap_settles_is_refused() {
    let per_socket = "--gpus-per-socket=a100:2 --sockets-per-node=1";
    expect_on_cluster(
        2,
        "limit.gpus.max = 2",
        &[
            (&format!("{per_socket} -n40"), "refused:a"),
            (&format!("{per_socket} -n1"), ""),
            ("-p wide --gres=gpu:1", "refused:a"),
        ],
    );
    expect_on_cluster(
        2,
        "limit.mem.max = '130G'",
        &[
            ("--mem-per-cpu=100G", "refused:a"),
            ("--mem-per-cpu=100G --hint=nomultithread", ""),
            ("--mem-per-cpu=65G", ""),
            ("-N2 -n8 --mem-per-cpu=30G", "refused:a"),
            ("-N2 --ntasks-per-node=4 --mem-per-cpu=30G", ""),
            ("-N2 -n128 --mem-per-cpu=2G", ""),
        ],
    );
    let clamp = "limit.mem.max = '130G'\nclamp = true";
    expect_on_cluster(2, clamp, &[("--mem-per-cpu=100G", "mem-per-cpu=65G")]);
    expect_on_cluster(
        2,
        "limit.cpus.max = 3",
        &[("-c3", ""), ("-p lean --mem=3G", ""), ("-p lean --mem=4G", "refused:a")],
    );
    let refusal = decide(&policy(&["limit.gpus-per-node.max = 3"]), "-p big -N2 -G6");
    assert!(refusal.messages[0].text.contains("use --gres=gpu:3"), "{:?}", refusal.messages);
}

#[test]
fn older_slurm_loads_one_node_with_tasks_that_get_cpus_for_memory() {
    let job = "-N2 --ntasks-per-node=2 --mem-per-cpu=2G --hint=nomultithread";
    for (version, outcome) in [("22.05.8", "refused:a"), ("24.11.5", "")] {
        let setting = format!(r#""settings": {{ "slurm-version": "{version}","#);
        let cluster = CLUSTER.replace(r#""settings": {"#, &setting);
        // Three tasks on one node, and one on the other.
        for (rule, outcome) in [
            ("limit.mem.max = '5G'", outcome),
            ("limit.mem.max = '6G'", ""),
            ("limit.ntasks-per-node.max = 2", outcome),
            ("limit.ntasks-per-node.max = 3", ""),
        ] {
            let (policy, site) = on(&cluster, 2, rule);
            expect_at(&policy, &site, &[(&format!("-p lean {job}"), outcome), (job, "")]);
        }
    }
}

#[test]
fn version_2_counts_the_whole_node() {
    for (version, outcome) in [(1, ""), (2, "refused:a")] {
        let ways = ["--exclusive", "-S1", "--thread-spec=1", "-p whole"];
        let commands = ways.map(|way| format!("{way} --gres=gpu:1"));
        let cases = commands.each_ref().map(|command| (command.as_str(), outcome));
        expect_on_cluster(version, "limit.gpus.max = 2", &cases);
        expect_on_cluster(version, "limit.cpus.max = 32", &cases);
    }
}

#[test]
fn specialized_cores_make_a_job_exclusive_where_slurm_allows_them() {
    let rule = "require.exclusive = false";
    expect_on_cluster(1, rule, &[("-S1", "refused:a"), ("-p whole", "")]);
    expect_on_cluster(1, "set.exclusive = false", &[("--thread-spec=2", "thread-spec=")]);
    let (policy, site) = on(r#"{ "version": 1 }"#, 1, rule);
    expect_at(&policy, &site, &[("-S1", "")]);
}

#[test]
fn amounts_are_those_that_slurm_takes() {
    let verdict = |rule, fields: JobFields| {
        let policy = policy(&[rule]);
        let site = policy.site(None);
        evaluate(&policy, &policy.cluster_at(&site, None), &alice(), &Request::new(&fields)).verdict
    };
    let per_job = JobFields { tres_per_job: Some("cpu=32".into()), ..JobFields::default() };
    assert_eq!(verdict("limit.cpus.max = 1", per_job), Verdict::Accepted);
    let up_to_five = JobFields { max_nodes: Some(5), ..JobFields::default() };
    assert_eq!(verdict("limit.nodes.max = 2", up_to_five), Verdict::Changed);
    expect(&policy(&["set.mem = '160G'"]), &[("--mem=0", "mem=160G"), ("--mem=160G", "")]);
}
