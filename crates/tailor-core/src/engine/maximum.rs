//! Holds a rule's maximum against all that Slurm may grant, by capping the job's node count.

use std::rc::Rc;

use super::act::{Act, Cause};
use super::limit::breach;
use super::matching::selects;
use super::values;
use super::verbs::{Outcome, Spared, is_concerned};
use crate::base::truth::Truth;
use crate::placement::Job;
use crate::policy::{Bounds, Condition, Limit, Rule, Selector, Verb};
use crate::request::{NodeRange, Options, Stage};
use crate::vocabulary::{Mode, Stance};

/// More nodes than a cluster has.
const ANY_NODES: u64 = 1 << 16;

/// What `apply` makes of the job, followed by the cap that keeps it within the rule.
pub(super) fn held<'a>(
    job: &Job<'a>,
    rule: &'a Rule,
    apply: impl Fn(&Job<'a>) -> Result<Outcome<'a>, Spared>,
) -> Result<Outcome<'a>, Spared> {
    let outcome = held_within_range(job, rule, apply);
    let job = match &outcome {
        Ok(outcome) if outcome.refuses() => None,
        Ok(outcome) => Some(outcome.corrected.as_deref().unwrap_or(job)),
        Err(_) => Some(job),
    };
    let Some((cause, job)) = job.and_then(|job| capped_if_spread(job, rule)) else {
        return outcome;
    };
    let mut outcome = outcome.unwrap_or_default();
    outcome.acts.push(Act::Correct { cause, edits: Vec::new() });
    outcome.corrected = Some(Rc::new(job));
    Ok(outcome)
}

/// Slurm may spread a job beyond its own most nodes, but not beyond a cap. No update can add one
/// that holds, so the job gets it as soon as some node count would break the rule.
fn capped_if_spread<'a>(job: &Job<'a>, rule: &'a Rule) -> Option<(Cause<'a>, Job<'a>)> {
    let is_open = job.options.spread_job && job.options.node_cap.is_none();
    let is_submitted = job.request.stage == Stage::Submitted;
    if !(is_open && is_submitted && rule.is_enforcing() && weighs_amounts(rule)) {
        return None;
    }
    let cause = objection(&job.on_up_to(ANY_NODES), rule)?;
    let options = match job.options.nodes.and_then(|range| range.max) {
        node_cap @ Some(_) => Options { node_cap, ..Options::clone(&job.options) },
        None => capped(job, job.most_nodes(), rule.mode),
    };
    Some((cause, job.with(options)))
}

fn held_within_range<'a>(
    job: &Job<'a>,
    rule: &'a Rule,
    apply: impl Fn(&Job<'a>) -> Result<Outcome<'a>, Spared>,
) -> Result<Outcome<'a>, Spared> {
    let as_asked = apply(job);
    let is_refused = as_asked.as_ref().is_ok_and(Outcome::refuses);
    if is_refused || !weighs_amounts(rule) || objection(job.largest(), rule).is_none() {
        return as_asked;
    }
    let mut outcome = match as_asked {
        Ok(clamped) if !clamped.acts.is_empty() => clamped,
        _ => apply(job.as_granted()).unwrap_or_default(),
    };
    if outcome.refuses() {
        return Ok(outcome);
    }
    let job = outcome.corrected.as_deref().unwrap_or(job);
    let refused =
        |cause| Ok(Outcome { acts: vec![Act::refusal(cause, None)], ..Outcome::default() });
    if let Some(cause) = objection(job.as_granted(), rule) {
        return refused(cause);
    }
    if let Some(cause) = objection(job.largest(), rule) {
        let most = most_nodes_within(job, rule);
        // Slurm gives a job all the nodes that it names if its range allows, and may insist on it.
        if job.options.named_nodes.is_some_and(|named| most < named && named <= job.most_nodes()) {
            return refused(cause);
        }
        let capped = capped(job, most, rule.mode);
        outcome.acts.push(Act::Correct { cause, edits: job.request.edits(&job.options, &capped) });
        outcome.corrected = Some(Rc::new(job.with(capped)));
    }
    Ok(outcome)
}

/// Whether the size of an allocation can make the rule refuse it.
fn weighs_amounts(rule: &Rule) -> bool {
    let compares = || {
        (rule.selectors().flat_map(Selector::conditions))
            .any(|condition| matches!(condition, Condition::Compare(..) | Condition::Computed(..)))
    };
    rule.mode != Mode::Off
        && match &rule.verb {
            Verb::Limit { bounds, .. } => bounds.iter().any(|it| it.max.is_some()) || compares(),
            Verb::Require(_) | Verb::Reject(_) => compares(),
            Verb::Default(_) | Verb::Set(_) | Verb::Add(_) | Verb::Choose(_) => false,
            Verb::Hint(_) | Verb::Advise(_) => false,
        }
}

/// Why the rule would not let the job through as it stands.
fn objection<'a>(job: &Job<'a>, rule: &'a Rule) -> Option<Cause<'a>> {
    is_concerned(job, rule).ok()?;
    match &rule.verb {
        Verb::Limit { bounds, .. } => {
            // A bound that is worked out from the job may grow with the allocation.
            let above = |limit: &Limit| {
                let mut each = job.allocations(limit.amount);
                each.find_map(|one| breach(one, Bounds { min: None, ..values::bounds(one, limit) }))
            };
            bounds.iter().find_map(above).map(Cause::Breach)
        }
        Verb::Require(selector) => {
            (selects(job, selector, Stance::Must) == Truth::No).then_some(Cause::Unmet(selector))
        }
        Verb::Reject(text) => Some(Cause::Text(text)),
        Verb::Default(_) | Verb::Set(_) | Verb::Add(_) | Verb::Choose(_) => None,
        Verb::Hint(_) | Verb::Advise(_) => None,
    }
}

/// By bisection, for a job that passes on its fewest nodes and not on its most.
fn most_nodes_within<'a>(job: &Job<'a>, rule: &'a Rule) -> u64 {
    let (mut passing, mut failing) = (job.fewest_nodes(), job.most_nodes());
    while failing.saturating_sub(passing) > 1 {
        let middle = passing.midpoint(failing);
        match objection(&job.on_up_to(middle), rule) {
            None => passing = middle,
            Some(_) => failing = middle,
        }
    }
    passing
}

/// Any count within a range might have been granted, so steps follow this even under srun.
fn capped(job: &Job<'_>, nodes: u64, mode: Mode) -> Options {
    let mut options = Options::clone(&job.options);
    match &mut options.nodes {
        Some(range) if job.states_most_nodes() => range.max = Some(nodes),
        // An update is not corrected, so its sender has to be told of the range.
        range if job.request.stage != Stage::Submitted && mode != Mode::Warn => {
            *range = Some(NodeRange { min: job.shape.nodes, max: Some(nodes) });
        }
        _ => {
            // Slurm does not start a job whose maximum is above its partition's.
            let terms = job.terms().unwrap_or_default().iter();
            let allowed = terms.filter_map(|terms| terms.partition.max_nodes);
            let usable = allowed.filter(|&most| most >= job.fewest_nodes());
            options.node_cap = Some(usable.fold(nodes, u64::min));
        }
    }
    options
}
