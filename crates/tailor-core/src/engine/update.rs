//! `scontrol update`: each rule is tried on the job before and after, and objects to what is new.

use std::rc::Rc;

use super::act::{Act, Cause, Level};
use super::captures::bind;
use super::decision::{Author, Decision, Deed, Finding};
use super::matching::selects;
use super::verbs::{self, Outcome};
use super::worse::is_worse;
use super::{is_exempt, unreadable_for};
use crate::base::truth::Truth;
use crate::cluster::Cluster;
use crate::placement::Job;
use crate::policy::{Policy, Rule, Selector};
use crate::request::{Options, Request, Stage, Submitter, Update};
use crate::vocabulary::{Fact, Mode, Name, Stance, Subject};

/// What `policy` makes of `update`, which `whole` holds. It changes nothing that was asked for.
pub(super) fn judge<'a>(
    policy: &'a Policy,
    whole: Rc<Job<'a>>,
    update: &'a Update<'a>,
) -> Decision<'a> {
    let place = |cluster, request| {
        let job = Job::new(cluster, whole.submitter, request);
        verbs::resolve_aliases(&job).corrected.unwrap_or_else(|| Rc::new(job))
    };
    // A job that is not known may be in any partition.
    let anywhere = Cluster { default_partition: None, ..whole.cluster };
    let before = update.before.as_ref().map(|request| place(whole.cluster, request));
    let mut after =
        Vec::from_iter(update.after.iter().map(|request| place(whole.cluster, request)));
    let unseen = Vec::from_iter(update.unseen.iter().map(|request| place(anywhere, request)));
    let throttle = after.first().and_then(|job| job.options.array_throttle).map(|_| Subject::Array);
    let subjects = Vec::from_iter(
        update.unseen.iter().filter_map(|part| part.stage.subject()).chain(throttle),
    );

    let judge = Judge { policy, sender: update.sender };
    let mut decision = Decision::new(policy, Rc::clone(&whole));
    let rules = Vec::from_iter(policy.rules_for_update(&subjects, !unseen.is_empty()));
    if let Some((before, whole)) = before.as_ref().zip(after.first()).filter(|_| update.can_cap) {
        let cap = rules.iter().filter_map(|rule| judge.cap(rule, before, whole)).min();
        decision.node_cap = cap.filter(|&cap| Some(cap) != update.ignored_cap);
    }
    if let node_cap @ Some(_) = decision.node_cap {
        for job in &mut after {
            *job = Rc::new(job.with(Options { node_cap, ..Options::clone(&job.options) }));
        }
    }
    for rule in rules {
        let deed = match &before {
            Some(before) if !rule.freezes_by_doubt() => {
                after.iter().find_map(|job| judge.against(rule, before, job))
            }
            // A guess is no ground for advice, nor for an audit.
            None if rule.mode != Mode::Enforce => None,
            _ => unseen.iter().find_map(|job| judge.unseen(rule, &bind(job, rule))),
        };
        match deed {
            Some(_) if rule.mode == Mode::Audit => decision.findings.push(Finding::audit(rule)),
            Some(deed) => decision.record(deed),
            None if after.first().is_some_and(|job| judge.passes_in_doubt(rule, job)) => {
                decision.unknown.push(rule.id.clone());
            }
            None => {}
        }
    }
    decision.settled()
}

struct Judge<'a> {
    policy: &'a Policy,
    sender: Option<&'a dyn Submitter>,
}

impl<'a> Judge<'a> {
    /// What `rule` objects to in `after` that it did not, or less, in `before`.
    fn against(
        &self,
        rule: &'a Rule,
        before: &Rc<Job<'a>>,
        after: &Rc<Job<'a>>,
    ) -> Option<Deed<'a>> {
        let (before, after) = (&bind(before, rule), &bind(after, rule));
        if self.is_exempt(after)
            || (rule.mode == Mode::Warn && after.request.stage == Stage::Halfway)
        {
            return None;
        }
        if let Some(deed) = unreadable(rule, after) {
            return Some(deed);
        }
        let objections = |job: &Job<'a>| {
            verbs::apply(job, rule).map_or_else(|_| Vec::new(), |outcome| objections(rule, outcome))
        };
        let old = if self.is_exempt(before) { Vec::new() } else { objections(before) };
        let mut acts = objections(after);
        acts.retain(|act| is_worse(rule, (before, &old), (after, act)));
        deed(rule, after, acts)
    }

    /// The silent cap that `rule` would put on the node count of `after`, were it submitted.
    fn cap(&self, rule: &'a Rule, before: &Rc<Job<'a>>, after: &Rc<Job<'a>>) -> Option<u64> {
        if !rule.is_enforcing() || after.states_most_nodes() {
            return None;
        }
        self.against(rule, before, after)?;
        let range = verbs::apply(&bind(after, rule), rule).ok()?.corrected?.options.nodes?;
        // Slurm prefers the most nodes that a job allows, and no update can tell it otherwise.
        range.max.filter(|&most| most == after.shape.nodes || after.request.fields.use_min_nodes)
    }

    /// What `rule` may object to in a job that kept it, and of which only `part` is known.
    fn unseen(&self, rule: &'a Rule, part: &Rc<Job<'a>>) -> Option<Deed<'a>> {
        let (request, subject) = (part.request, part.request.stage.subject());
        let is_touched = |fact: &Fact| {
            *fact == Fact::Name(Name::Changes) || subject.is_some_and(|s| fact.is_spelled_by(s))
        };
        let selects_anew = rule.scope.iter().chain(&self.policy.exempt_scope).any(is_touched);
        let acts_anew = rule.operands.iter().any(is_touched);
        if !selects_anew && !acts_anew {
            return None;
        }
        if let Some(deed) = unreadable(rule, part) {
            return Some(deed);
        }
        let truth = |selector: &Option<Selector>, stance, otherwise| {
            selector.as_ref().map_or(otherwise, |selector| selects(part, selector, stance))
        };
        let (when, unless) = (
            truth(&rule.when, Stance::May, Truth::Yes),
            truth(&rule.unless, Stance::Must, Truth::No),
        );
        // GPUs in another field may keep the rule in force, and then these count too.
        let may_mislead = selects_anew && acts_anew && part.options.has_gpus();
        if ((when == Truth::No || unless == Truth::Yes) && !may_mislead) || self.is_exempt(part) {
            return None;
        }
        let mut acts = objections(rule, verbs::perform(part.largest(), rule));
        // What the update leaves alone still holds, unless it is one of several ways to pass.
        let all_count = selects_anew || rule.required().is_some_and(|ways| ways.tables.len() > 1);
        let is_open = |fact: &Fact| !request.tells(*fact) && (all_count || is_touched(fact));
        let is_met =
            rule.required().is_some_and(|it| selects(part, it, Stance::Must) == Truth::Yes);
        if acts.is_empty() && !is_met && rule.operands.iter().any(is_open) {
            acts.push(Act::refusal(Cause::Unseen(subject), None));
        }
        deed(rule, part, acts)
    }

    fn passes_in_doubt(&self, rule: &'a Rule, job: &Job<'a>) -> bool {
        !self.is_exempt(job) && verbs::apply(job, rule).is_ok_and(|it| it.passed_in_doubt.is_some())
    }

    fn is_exempt(&self, job: &Job<'a>) -> bool {
        let as_sender = |sender| Job::new(job.cluster, sender, job.request);
        is_exempt(self.policy, job)
            || self.sender.is_some_and(|sender| is_exempt(self.policy, &as_sender(sender)))
    }
}

/// An update is never corrected, so what an enforcing rule would correct, it refuses.
fn objections<'a>(rule: &Rule, outcome: Outcome<'a>) -> Vec<Act<'a>> {
    let objection = |act| {
        let (cause, remedy) = match act {
            Act::Hint(_) | Act::Advise(_) => return None,
            Act::Correct { .. } if rule.mode == Mode::Warn => return Some(act),
            Act::Correct { cause, edits } => (cause, edits),
            Act::Refuse { cause, remedy, .. } => (cause, remedy),
        };
        let cause = if let Cause::Clamp(breach) = cause { Cause::Breach(breach) } else { cause };
        Some(Act::Refuse { cause, remedy, obstacle: None })
    };
    outcome.acts.into_iter().filter_map(objection).collect()
}

fn deed<'a>(rule: &'a Rule, job: &Rc<Job<'a>>, acts: Vec<Act<'a>>) -> Option<Deed<'a>> {
    (!acts.is_empty()).then(|| Deed { author: Author::Rule(rule), job: Rc::clone(job), acts })
}

/// The plugin's own refusal, if `rule` reads a field that cannot be parsed.
fn unreadable<'a>(rule: &Rule, job: &Rc<Job<'a>>) -> Option<Deed<'a>> {
    let request: &'a Request<'a> = job.request;
    let field = unreadable_for(rule.facts(), request).filter(|_| rule.mode != Mode::Warn)?;
    let acts = vec![Act::refusal(Cause::Unreadable(field), None)];
    Some(Deed { author: Author::Plugin(Rule::UNREADABLE_ID), job: Rc::clone(job), acts })
}

impl Stage {
    fn subject(self) -> Option<Subject> {
        if let Self::Unseen(subject) = self { subject } else { None }
    }
}

impl Finding {
    fn audit(rule: &Rule) -> Self {
        Self {
            forecast: None,
            rule: rule.id.clone(),
            check: None,
            mode: Mode::Audit,
            level: Level::Error,
            changes: Vec::new(),
        }
    }
}
