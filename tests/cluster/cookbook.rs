//! docs/cookbook.md is its own test: each recipe's policy, commands and output come from the page.

use tailor_testkit::{Builder, Cluster, Node, Output, User};

const PAGE: &str = include_str!("../../docs/cookbook.md");
const REFUSAL: &str = "tailor: refused: ";

/// The cluster that the page's first section describes.
fn example_cluster(runs_jobs: bool) -> Builder {
    let node = |name, cores, gib| Node::new(name).cores(cores).memory_gib(gib);
    let cpu1 = node("cpu1", 16, 64).features("cpu,ib");
    Cluster::builder()
        .node(if runs_jobs { cpu1 } else { cpu1.without_slurmd() })
        .node(node("cpu2", 16, 64).features("cpu,eth").without_slurmd())
        .node(node("big1", 16, 512).without_slurmd())
        .node(node("gpu1", 32, 256).gres("gpu:a100:4,shard:16").without_slurmd())
        .node(node("gpu2", 16, 128).gres("gpu:v100:4").without_slurmd())
        .node(node("mig1", 16, 128).gres("gpu:1g.5gb:7,gpu:3g.20gb:2").without_slurmd())
        .partition("cpu", "Nodes=cpu1,cpu2")
        .partition("long", "Nodes=cpu1,cpu2")
        .partition("interactive", "Nodes=cpu1")
        .partition("bigmem", "Nodes=big1")
        .partition("gpu", "Nodes=gpu1,gpu2")
        .partition("mig", "Nodes=mig1")
        .conf("GresTypes=gpu,shard\nLicenses=matlab:4\nDefMemPerCPU=1024")
        .file("/opt/job.sh", "#!/bin/sh\n")
}

pub fn block<'a>(section: &'a str, language: &str) -> Option<&'a str> {
    section.split_once(&format!("```{language}\n"))?.1.split("```").next()
}

/// Who types what, if `line` is a prompt.
fn prompt(line: &str) -> Option<(User, &str)> {
    let (name, command) = line.split_once("$ ")?;
    let mut users = [User::Alice, User::Bob, User::Root].into_iter();
    Some((users.find(|user| name.is_empty() || user.name() == name)?, command))
}

/// What the page shows of a command's output.
fn shown(output: &Output) -> Vec<&str> {
    let ours = output.stderr.lines().filter(|line| line.contains("tailor: "));
    ours.chain(output.stdout.lines()).collect()
}

fn replay(cluster: &Cluster, session: &str) {
    let mut lines = session.lines().peekable();
    while let Some(line) = lines.next() {
        let (user, command) = prompt(line).expect("a prompt");
        let mut expected =
            Vec::from_iter(std::iter::from_fn(|| lines.next_if(|line| prompt(line).is_none())));
        let is_refused = expected.iter().any(|line| line.contains(REFUSAL));
        let output = cluster.sh(&format!("cp /opt/job.sh . && {command}")).user(user).run();
        // 22.05 gives the reason for refusing an update only to the log.
        if command.starts_with("scontrol update") && cluster.release() < (23, 2) {
            for line in expected.drain(..) {
                let (_, reason) = line.split_once(REFUSAL).expect("a refusal");
                let log = cluster.slurmctld_log();
                assert!(log.contains(reason), "{reason}\n{log}");
            }
        }
        assert_eq!(shown(&output), expected, "\n{output}");
        assert_eq!(output.success(), !is_refused, "\n{output}");
    }
}

#[test]
fn every_recipe_does_what_the_page_shows() {
    let mut sections = PAGE.split("\n## ").skip(1);
    let pools = block(sections.next().unwrap(), "toml").expect("the example cluster's pools");
    let recipes = Vec::from_iter(sections.filter(|section| !section.starts_with("Out of scope")));
    assert!(recipes.len() > 20, "only {} recipes were found", recipes.len());
    for recipe in recipes {
        let Some((rules, session)) = block(recipe, "toml").zip(block(recipe, "console")) else {
            panic!("this recipe lacks a policy or an example:\n{recipe}");
        };
        let policy = format!("version = 1\n{rules}\n{pools}");
        let cluster = example_cluster(session.contains("$ srun")).policy(policy).start();
        let validation = cluster.sh("tailor validate").run();
        assert!(validation.success() && validation.stderr.is_empty(), "{validation}");
        replay(&cluster, session);
    }
}
