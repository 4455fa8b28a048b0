//! `arch-module`, judged by real Lmod and Environment Modules on generated scripts.

#![allow(clippy::expect_used, clippy::unwrap_used, reason = "helpers fail tests as the tests do")]

mod tools;

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use tailor_core::{Answer, Identity, JobFields, Policy, Request, evaluate};
use tools::{Builds, Run, Site};

/// What users type at their prompt before they submit, in this order.
const AT_THE_PROMPT: &[&str] =
    &["module load gcc", "module load arch/h100", "module load arch/a100", "module load python"];

const IN_SCRIPTS: &[&str] = &[
    "module purge",
    "module pu",
    "ml purge",
    "module --force purge",
    "module load arch/a100",
    "module add arch/a100 python",
    "module try-load arch/a100",
    "ml arch/a100",
    "module load cpuarch/amd",
    "module load arch/h100",
    "module swap arch/a100",
    "module sw arch/h100 arch/a100",
    "module switch arch/a100 arch/h100",
    "module unload arch/a100",
    "module rm arch/h100",
    "module --force unload arch",
    "ml -arch",
    "module load python",
    "module lo python/3",
    "ml gcc",
    "module unload python",
    "module -w 200 avail",
    "source \"$MODULESHOME/init/bash\"",
];

/// Whether a job on A100 nodes gets the hint.
fn is_hinted(script: &str, env: &BTreeMap<String, String>, is_sticky: bool) -> bool {
    let policy = format!(
        r#"version = 1
        pool = [
          {{ name = "a", features = "a100", module = ["arch/a100", "cpuarch/amd"], sticky-module = {is_sticky} }},
          {{ name = "h", features = "h100", module = "arch/h100", sticky-module = {is_sticky} }},
        ]
        rule = [{{ id = "arch", require = {{ arch-module = true }}, mode = "warn" }}]"#
    );
    let policy = Policy::parse(policy.as_bytes()).unwrap();
    let fields = JobFields { features: Some("a100".into()), ..JobFields::default() };
    let (site, batch, owner) =
        (policy.site(None), (Some(script.as_bytes()), env), Identity::default());
    let request = Request::new(&fields).with_batch(&batch);
    let decision = evaluate(&policy, &policy.cluster_at(&site, None), &owner, &request);
    !Answer::from(decision).messages.is_empty()
}

/// Runs a case with both tools, and says in what the hint is wrong, if it is.
fn mistake(site: &Site, prompt: &[&str], lines: &[&str]) -> (Option<String>, [Builds; 2]) {
    let script = format!("#!/bin/bash\n{}\nreport\n", lines.join("\n"));
    let runs = site.run(&prompt.join("\n"), &script);
    let builds = runs.each_ref().map(|run| run.builds);
    let hinted = |env: &BTreeMap<_, _>| is_hinted(&script, env, site.is_sticky);
    let is_unfair = |Run { env, builds }: &Run| {
        let mut any_tool = env.clone();
        any_tool.retain(|name, _| name == "LOADEDMODULES");
        // What was loaded at the prompt of one tool says nothing of the other.
        let alike = runs.iter().all(|run| run.env.get("LOADEDMODULES") == env.get("LOADEDMODULES"));
        let all_wrong = runs.iter().all(|run| run.builds == Builds::Wrong);
        match builds {
            Builds::Right => hinted(env) || hinted(&any_tool),
            Builds::Wrong if prompt.is_empty() && !hinted(env) => true,
            Builds::Wrong => all_wrong && alike && !hinted(&any_tool),
            Builds::None => false,
        }
    };
    let unfair = Vec::from_iter(runs.iter().filter(|run| is_unfair(run)));
    let report = format!("sticky {}: {prompt:?}, then {lines:?}: {unfair:?}", site.is_sticky);
    ((!unfair.is_empty()).then_some(report), builds)
}

#[test]
fn the_hint_comes_when_the_build_is_wrong_and_never_when_it_is_right() {
    let count = std::env::var("TAILOR_CASES").map_or(30, |count| count.parse().unwrap());
    let sites = [Site::new(false), Site::new(true)];
    let lines = prop::collection::vec(select(IN_SCRIPTS), 0..4);
    let last = select(&["module load python", "module load arch/a100 python", "true"][..]);
    let cases = (subsequence(AT_THE_PROMPT, 0..=2), lines, last, prop::bool::weighted(0.3));
    let (mut runner, mut mistakes, mut seen) = (TestRunner::deterministic(), vec![], vec![]);
    for _ in 0..count {
        let (prompt, mut lines, last, is_sticky) = cases.new_tree(&mut runner).unwrap().current();
        lines.push(last);
        let (mistake, builds) = mistake(&sites[usize::from(is_sticky)], &prompt, &lines);
        mistakes.extend(mistake);
        seen.push(builds);
    }
    let both = |builds| seen.iter().filter(|pair| **pair == [builds; 2]).count();
    let (right, wrong) = (both(Builds::Right), both(Builds::Wrong));
    println!("{count} scripts: right with both tools {right}, wrong with both {wrong}");
    assert!(mistakes.is_empty(), "{}", mistakes.join("\n"));
    assert!(right.min(wrong) * 10 >= count, "too few of one kind to show anything");
}

#[test]
fn what_only_one_tool_understands_gets_no_hint() {
    let site = Site::new(false);
    for (line, lmod_understands) in [
        ("module tryload arch/a100 python", true),
        ("ml sl; ml -w 200 avail; ml arch/a100 python", true),
        ("module load python; module load arch/a100", true),
        ("module load arch@a100 python@3", false),
        ("module load arch @a100 python", false),
    ] {
        let script = format!("#!/bin/bash\n{line}\nreport\n");
        let run = &site.run("", &script)[usize::from(!lmod_understands)];
        assert_eq!(run.builds, Builds::Right, "{line}");
        assert!(!is_hinted(&script, &run.env, false), "{line}");
        assert!(!is_hinted(&script, &BTreeMap::new(), false), "{line}");
    }
}
