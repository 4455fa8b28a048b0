//! Why each rule did or did not apply, for an administrator trying a policy.

use super::topics::{doubts::Unsure, quantities::Measure};
use super::{describe, edits, hindrances, refusals};
use crate::base::language::Language::English;
use crate::base::truth::Truth;
use crate::engine::{Act, Cause, Decision, Outcome, Pass, Spared, passes, selects};
use crate::placement::{Extreme, Job};
use crate::policy::{Rule, Selector, Verb};
use crate::vocabulary::{Amount, Mode, Stance, Word};

/// What one rule made of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trace {
    /// The rule's id.
    pub rule: String,
    /// The explanation, in English.
    pub why: String,
}

/// One entry for each rule behind the decision on a submission, in order.
pub fn trace(&Decision { policy, is_exempt, ref job, .. }: &Decision<'_>) -> Vec<Trace> {
    let submitted = Job::new(job.cluster, job.submitter, job.request).into();
    let unseen = if is_exempt {
        "skipped: the job is exempt"
    } else {
        "skipped: it depends on a field that cannot be read"
    };
    let mut traces: Vec<_> = policy
        .rules
        .iter()
        .map(|rule| Trace { rule: rule.id.clone(), why: unseen.into() })
        .collect();
    for pass in [Pass::Real, Pass::Rehearsal].into_iter().filter(|_| !is_exempt) {
        pass.run(policy, &submitted, |rule, job, outcome| {
            let is_its_pass = (rule.mode == Mode::Audit) == (pass == Pass::Rehearsal);
            if let Some(trace) =
                traces.iter_mut().find(|trace| is_its_pass && trace.rule == rule.id)
            {
                trace.why = outcome.map_or_else(
                    |spared| why_spared(rule, job, spared),
                    |o| what_it_did(rule, job, o),
                );
            }
        });
    }
    traces
}

fn why_spared(rule: &Rule, job: &Job<'_>, spared: Spared) -> String {
    let culprits = |selector: &Option<Selector>, stance, truth| {
        let tests = selector.iter().flat_map(|selector| selector.tables.iter().flatten());
        let found = tests.filter(|test| passes(job, test, stance) == truth);
        Vec::from_iter(found.map(|test| describe::condition(job, &test.condition, English)))
            .join("; ")
    };
    let (why, culprits) = match spared {
        Spared::Off => return "skipped: its mode is off".into(),
        Spared::When(Truth::No) => ("`when` needs", culprits(&rule.when, Stance::May, Truth::No)),
        Spared::When(truth) => {
            ("`when` cannot tell if there is", culprits(&rule.when, Stance::May, truth))
        }
        Spared::Unless(Truth::Yes) => {
            ("`unless` holds with", culprits(&rule.unless, Stance::Must, Truth::Yes))
        }
        Spared::Unless(truth) => {
            ("`unless` cannot rule out", culprits(&rule.unless, Stance::Must, truth))
        }
    };
    format!("skipped: {why} {culprits}")
}

fn what_it_did(rule: &Rule, job: &Job<'_>, outcome: &Outcome<'_>) -> String {
    let acts = outcome.acts.iter().map(|act| match act {
        _ if act.is_silent() => {
            let cap = outcome.corrected.as_ref().map_or(0, |capped| capped.shape.most_nodes);
            format!(
                "kept it to {} at most, without a notice",
                English.say(Measure::Of(Amount::Nodes, cap))
            )
        }
        Act::Refuse { cause: Cause::Doubt(doubt), .. } => {
            format!("the request does not pass, as {}", English.say(Unsure::Cause(*doubt)))
        }
        _ if act.finds_it_stuck() => hindrances::reason(job, English),
        Act::Correct { edits, cause } => {
            let made = Vec::from_iter(edits.iter().map(edits::edit_in_full)).join(", ");
            let Cause::Lowered(_, ceiling) = cause else { return made };
            format!("{made}, lowered to fit {ceiling}")
        }
        Act::Refuse { .. } => "the request does not pass".into(),
        Act::Hint(_) => "gave its hint".into(),
        Act::Advise(found) => format!("{} spoke", found.check().name),
    });
    let skipped = outcome
        .skipped
        .iter()
        .map(|&obstacle| format!("left out, as {}", refusals::obstacle(obstacle, job, English)));
    let done: Vec<_> = acts.chain(skipped).collect();
    if !done.is_empty() {
        return format!("applied ({}): {}", rule.mode.key(), done.join("; "));
    }
    if let Some(doubt) = outcome.passed_in_doubt {
        return format!("passed in doubt: {}", English.say(Unsure::Cause(doubt)));
    }
    let why = match &rule.verb {
        Verb::Default(_) => "the request already says so, or gives a value of its own",
        Verb::Limit { bounds, .. }
            if bounds.iter().all(|b| job.measure(b.amount, Extreme::Smallest).is_none()) =>
        {
            "the amount was not given"
        }
        Verb::Limit { .. } => "the request is within the bounds that can be worked out",
        Verb::Require(_) if rule.comes_last() && job.cluster.inventory().is_none() => {
            "without a cluster file, it cannot be known whether the job can run"
        }
        Verb::Require(selector) if selects(job, selector, Stance::Must) == Truth::Unknown => {
            "it cannot be known whether it holds"
        }
        Verb::Advise(_) => "none of its checks found anything",
        _ => "it already holds",
    };
    format!("nothing to do: {why}")
}
