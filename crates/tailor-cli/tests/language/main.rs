//! The policy language, put to requests as the clients would send them.
#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod checks;
mod corrections;
mod facts;
mod harm;
mod maximums;
mod modes;
mod runnable;
mod selectors;
mod shares;
mod unknown;
mod updates;
mod values;
mod version_2;
mod wording;

use tailor_clients::{Invocation, Program};
use tailor_core::{Answer, Identity, Level, Policy, Release, Request, Site, evaluate};

/// The design's MIG node, a larger one with whole cards, and one without GPUs.
const POOLS: &str = r#"
    default-partition = "cpu"
    [[pool]]
    name = "mig"
    partitions = ["gpu"]
    features = ["a100"]
    cores = 32
    threads = 2
    mem = "500G"
    cards = 2
    vram = "40G"
    module = ["arch/a100", "cpuarch/amd"]
    aliases.half = "3g.20gb"
    [[pool]]
    name = "big"
    partitions = ["big"]
    features = ["h100"]
    gpu-types = ["h100"]
    cores = 96
    mem = "1200G"
    cards = 4
    module = "arch/h100"
    [[pool]]
    name = "cpu"
    partitions = ["cpu"]
    cores = 40
    mem = "160G"
"#;

fn parse(text: &str) -> Policy {
    Policy::parse(format!("version = 1\n{text}").as_bytes()).unwrap()
}

/// A policy with [`POOLS`] and these rules, whose ids are `a`, `b` and so on.
fn policy(rules: &[&str]) -> Policy {
    let rules = ('a'..).zip(rules).map(|(id, rule)| format!("[[rule]]\nid = '{id}'\n{rule}\n"));
    parse(&(POOLS.to_owned() + &String::from_iter(rules)))
}

fn alice() -> Identity {
    Identity { user: Some("alice".into()), groups: Some(vec!["physics".into(), "staff".into()]) }
}

/// The decision on the last component of `[VAR=x] [srun|salloc] OPTIONS [<< SCRIPT]`.
fn decide_on(release: Release, policy: &Policy, command: &str) -> Answer {
    decide_at(release, policy, &policy.site(None), command)
}

fn decide_at(release: Release, policy: &Policy, site: &Site, command: &str) -> Answer {
    let (line, body) = command.split_once(" << ").unwrap_or((command, "true"));
    let mut words = line.split_whitespace().peekable();
    let variables =
        std::iter::from_fn(|| words.next_if(|word| word.starts_with(char::is_uppercase)));
    let env = variables
        .filter_map(|word| word.split_once('='))
        .map(|(k, v)| (k.into(), v.into()))
        .collect();
    let program = words
        .next_if(|word| Program::named(word).is_some())
        .and_then(Program::named)
        .unwrap_or(Program::Sbatch);
    let args: Vec<_> =
        words.chain((program != Program::Sbatch).then_some("true")).map(str::to_owned).collect();
    let script = format!("#!/bin/bash\n{body}\n");
    let script = (program == Program::Sbatch).then_some(script.as_bytes());
    let invocation = Invocation {
        script,
        env: &env,
        release,
        cwd: "/home/alice",
        ..Invocation::new(program, &args)
    };
    let mut submission =
        invocation.submit().map_err(|refusal| format!("{command}: {refusal}")).unwrap();
    let component = submission.components.pop().unwrap();
    let script = submission.script.filter(|_| submission.components.is_empty());
    let batch = (script.as_deref(), &component.env);
    let request = Request::new(&component.fields).with_batch(&batch);
    evaluate(policy, &policy.cluster_at(site, None), &alice(), &request).into()
}

fn answer(policy: &Policy, request: &Request<'_>) -> Answer {
    evaluate(policy, &policy.cluster(None), &alice(), request).into()
}

fn decide(policy: &Policy, command: &str) -> Answer {
    decide_on(Release::new(24, 11), policy, command)
}

/// `option=value` for each change, then `hint:id` or `refused:id` for each such message.
fn summary(decision: &Answer) -> String {
    let changes =
        decision.changes.iter().map(|c| format!("{}={}", c.option, c.to.as_deref().unwrap_or("")));
    let messages = decision.messages.iter().filter_map(|message| match message.level {
        Level::Change => None,
        Level::Hint => Some(format!("hint:{}", message.rule)),
        Level::Error => Some(format!("refused:{}", message.rule)),
    });
    Vec::from_iter(changes.chain(messages)).join(" ")
}

/// Checks the [`summary`] of each command, as the clients of three generations send it.
#[track_caller]
fn expect(policy: &Policy, cases: &[(&str, &str)]) {
    expect_at(policy, &policy.site(None), cases);
}

#[track_caller]
fn expect_at(policy: &Policy, site: &Site, cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for release in [Release::new(22, 5), Release::new(24, 11), Release::new(26, 5)] {
        for (command, expected) in cases {
            let found = summary(&decide_at(release, policy, site, command));
            if found != *expected {
                wrong.push(format!("{command} on {release}: `{found}`, not `{expected}`"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
