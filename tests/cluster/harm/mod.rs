//! A correction does no harm: each job runs on real slurmds with and without the policy, and must
//! be accepted, start, and run as many tasks in each step.
//!
//! `TAILOR_CASES` is the number of generated pairs, and `TAILOR_TEST_SEED` draws other ones.

mod jobs;
mod known;
mod sites;
mod surroundings;

use std::collections::BTreeMap;
use std::{env, thread};

use serde_json::Value;
use tailor_testkit::Cluster;

use self::jobs::{Job, Outcome};
use self::sites::{DECISION_LOG, SITES, Site};
use crate::dice::Dice;

/// A job needs its cluster to itself, so a site with more than these gets another.
const JOBS_PER_CLUSTER: usize = 28;

/// Each kind of default: the start of its option's name, and the fields that state it.
const DEFAULTS: [(&str, &[&str]); 3] = [
    ("cpus", &["cpus_per_task", "cpus_per_tres", "pn_min_cpus"]),
    ("mem", &["mem_per_node", "mem_per_cpu", "mem_per_tres"]),
    ("multithread", &["threads_per_core", "ntasks_per_core"]),
];

struct Pair {
    job: Job,
    without: Outcome,
    with: Outcome,
}

impl Pair {
    /// Runs each job on a cluster that has no policy yet, and then under `policy`.
    fn run_all(cluster: &Cluster, policy: &str, jobs: &[Job]) -> Vec<Self> {
        let without = Vec::from_iter(jobs.iter().map(|job| job.run(cluster)));
        cluster.set_policy(policy);
        let pair =
            |(job, without): (&Job, _)| Self { job: job.clone(), without, with: job.run(cluster) };
        jobs.iter().zip(without).map(pair).collect()
    }

    fn harm(&self) -> Option<String> {
        let Self { job, without, with } = self;
        (!with.is_as_good_as(without))
            .then(|| format!("{job}\n  without: {without}\n  with: {with}"))
    }
}

fn variable(name: &str, default: usize) -> usize {
    env::var(name).map_or(default, |text| text.parse().expect("a number"))
}

#[test]
fn generated_jobs_fare_no_worse_under_any_shipped_policy() {
    let (cases, seed) = (variable("TAILOR_CASES", 24), variable("TAILOR_TEST_SEED", 1));
    let weights: usize = SITES.iter().map(|site| site.weight).sum();
    let mut dice = Dice(seed as u64);
    let mut lanes = Vec::new();
    for site in &SITES {
        let count = (cases * site.weight).div_ceil(weights);
        let jobs = Vec::from_iter((0..count).map(|_| Job::draw(&mut dice, site)));
        let each = count.div_ceil(count.div_ceil(JOBS_PER_CLUSTER));
        lanes.extend(jobs.chunks(each).map(|jobs| (site, jobs.to_vec())));
    }
    let run = |(site, jobs): &(&'static Site, Vec<Job>)| {
        let cluster = site.start("");
        let pairs = Pair::run_all(&cluster, &site.policy(&cluster), jobs);
        for harm in pairs.iter().filter_map(Pair::harm) {
            println!("harm under {}: {harm}", site.policy);
        }
        (site.policy, pairs, cluster.try_read(DECISION_LOG).unwrap_or_default())
    };
    let results = thread::scope(|scope| {
        let running = Vec::from_iter(lanes.iter().map(|lane| scope.spawn(move || run(lane))));
        Vec::from_iter(running.into_iter().map(|lane| lane.join().unwrap()))
    });

    let pairs = || results.iter().flat_map(|(_, pairs, _)| pairs);
    let count = |test: fn(&Pair) -> bool| pairs().filter(|pair| test(pair)).count();
    let (ran, harmed) = (count(|it| it.without.has_run()), count(|it| it.harm().is_some()));
    println!(
        "{} pairs: {ran} ran without the policy, {} refused by a rule, {harmed} harmed",
        pairs().count(),
        count(|it| it.with.is_refused_by_rule()),
    );
    let shares = shares(results.iter().map(|(policy, _, log)| (*policy, log.as_str())));
    for ((policy, default), (given, open)) in shares.iter().filter(|(_, (given, _))| *given > 0) {
        println!("{policy}: {default} for {given} of the {open} GPU jobs that gave none");
    }
    assert_eq!(harmed, 0);
    assert!(2 * ran > pairs().count(), "too few jobs run to show anything");
    for (default, _) in DEFAULTS {
        let is_given = shares.iter().any(|((_, it), (given, _))| *it == default && *given > 0);
        assert!(is_given, "no job got a default of {default}: {shares:?}");
    }
}

/// For each policy and default, the accepted GPU jobs that got it, and those that left it open.
fn shares<'a>(
    logs: impl Iterator<Item = (&'a str, &'a str)>,
) -> BTreeMap<(&'a str, &'static str), (usize, usize)> {
    let mut shares = BTreeMap::<_, (usize, usize)>::new();
    for (policy, line) in logs.flat_map(|(policy, log)| log.lines().map(move |it| (policy, it))) {
        let record: Value = serde_json::from_str(line).unwrap();
        let (request, changes) = (&record["request"], record["changes"].as_array());
        let has_gpus = line.contains("gpu:") || request.get("ntasks_per_tres").is_some();
        let is_drawn = request["name"] == "drawn" && has_gpus && record["verdict"] != "rejected";
        let is_open = |fields: &[&str]| fields.iter().all(|field| request.get(field).is_none());
        for (default, _) in DEFAULTS.iter().filter(|(_, fields)| is_drawn && is_open(fields)) {
            let mut options = changes.into_iter().flatten().filter_map(|it| it["option"].as_str());
            let (given, open) = shares.entry((policy, *default)).or_default();
            *given += usize::from(options.any(|option| option.starts_with(default)));
            *open += 1;
        }
    }
    shares
}
