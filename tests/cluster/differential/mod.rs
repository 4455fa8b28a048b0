//! `tailor check` against the real clients and the plugin: the same requests go to both, and the
//! verdicts, the lines and the fields that reach the controller must be identical.
//!
//! `TAILOR_TEST_REQUESTS` names a file of further requests, one JSON object a line, and
//! `TAILOR_TEST_SEED` draws another generated sample. See docs/check.md.

mod bench;
mod generated;
mod request;

use std::collections::BTreeMap;
use std::{env, fs};

use bench::Bench;
use request::Specimen;
use tailor_cli::policy_file::SHIPPED;
use tailor_testkit::{Accounting, Cluster, Node, User};

const POLICY: &str = include_str!("policy.toml");

#[test]
fn odd_forms_are_judged_alike() {
    let requests = Specimen::parse_all(include_str!("odd-forms.jsonl"));
    let counts = Bench::start(POLICY).compare(&requests);
    println!("odd forms: {counts:?}");
    assert!(counts.refused_by_client >= 20 && counts.accepted >= 20, "{counts:?}");
}

#[test]
fn generated_requests_are_judged_alike() {
    let seed = env::var("TAILOR_TEST_SEED").map_or(1, |seed| seed.parse().expect("a number"));
    let counts = Bench::start(POLICY).compare(&generated::sample(seed, 200));
    println!("generated: {counts:?}");
    let kinds = [counts.accepted, counts.changed, counts.rejected, counts.refused_by_client];
    assert!(kinds.iter().all(|&count| count >= 5), "the sample is lopsided: {counts:?}");
}

/// The command asks Slurm as the user, and the plugin reads the file.
#[test]
fn requests_are_judged_alike_on_what_slurm_knows() {
    let accounting = Accounting::default()
        .qos("long", "MaxWall=1-0 MaxTRES=gres/gpu=8")
        .sacctmgr("modify account physics set MaxWall=600 GrpTRES=cpu=30,mem=400G")
        .account("optics", "Parent=physics")
        .member(User::Alice, "optics", "")
        .default_account(User::Alice, "optics");
    let cluster = Cluster::builder().conf("DefMemPerCPU=2000").accounting(accounting);
    let policy = POLICY.replace("version = 1", "version = 2") + include_str!("cluster-rules.toml");
    let mut requests = requests_of_sites();
    requests.extend(generated::sample(2, 60));
    let counts = Bench::start_in(cluster, &policy).compare(&requests);
    println!("version 2: {counts:?}");
    assert!(counts.changed >= 5 && counts.rejected >= 3, "the sample is lopsided: {counts:?}");
}

fn requests_of_sites() -> Vec<Specimen> {
    match env::var_os("TAILOR_TEST_REQUESTS") {
        Some(path) => Specimen::parse_all(&fs::read_to_string(path).expect("a file of requests")),
        None => Specimen::parse_all(include_str!("sites.jsonl")),
    }
}

/// Each request is judged by its site's shipped policies, or by the test's own if there is none.
#[test]
fn requests_of_sites_are_judged_alike() {
    let mut by_site: BTreeMap<String, Vec<Specimen>> = BTreeMap::new();
    for request in requests_of_sites() {
        by_site.entry(request.site.clone()).or_default().push(request);
    }
    for (site, requests) in by_site {
        for (name, policy) in policies_of(&site) {
            println!("{site} under {name}: {:?}", Bench::start(policy).compare(&requests));
        }
    }
}

#[test]
fn quiet_hides_the_same_lines() {
    let policy = "version = 1\n\
        [[rule]]\nid = 'notice'\ndefault = { time = '1:00:00' }\n\
        [[rule]]\nid = 'refusal'\nlimit = { time = { max = '2:00:00' } }";
    let cluster = Cluster::builder().node(Node::new("n1")).policy(policy).start();
    let cases: [(&str, &[&str]); 3] = [("", &["notice"]), ("-Q", &[]), ("-Q -t300", &["refusal"])];
    for (program, task) in [("sbatch", "--wrap=true"), ("srun", "true"), ("salloc", "true")] {
        for (options, rules) in cases {
            for command in [program, &format!("tailor check --as {program} --")] {
                let output = cluster.sh(&format!("{command} {options} {task} >&2")).run();
                assert_eq!(output.rules(), rules, "{output}");
            }
        }
    }
}

/// The name and text of `SITE.toml` and of each `SITE-CLUSTER.toml`.
fn policies_of(site: &str) -> Vec<(&'static str, &'static str)> {
    let is_of_site = |name: &str| name == site || name.starts_with(&format!("{site}-"));
    let shipped: Vec<_> = SHIPPED.iter().copied().filter(|(name, _)| is_of_site(name)).collect();
    if shipped.is_empty() { vec![("the test policy", POLICY)] } else { shipped }
}
