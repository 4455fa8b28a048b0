//! Evaluation: the rules, top to bottom, each on the job as those above left it.

mod act;
mod assign;
mod captures;
mod ceiling;
mod choose;
mod decision;
mod default;
mod doubt;
mod honour;
mod limit;
mod matching;
mod maximum;
mod name_filter;
mod placeholders;
mod record;
mod remedy;
mod room;
mod steps;
mod update;
mod values;
mod verbs;
mod worse;

use std::rc::Rc;

pub use act::Level;
pub(crate) use act::{Act, Cause};
pub use ceiling::{Ceiling, LimitOwner};
pub(crate) use choose::{Chosen, choose, last_resort};
pub(crate) use decision::{Author, Deed};
pub use decision::{Change, Cut, Decision, Finding, Verdict};
pub(crate) use doubt::Doubt;
pub(crate) use honour::Obstacle;
pub(crate) use limit::{Breach, Side};
pub(crate) use matching::{passes, selects};
pub(crate) use placeholders::placeholder;
pub use record::{Event, Record};
pub(crate) use values::quantity;
pub(crate) use verbs::{Outcome, Spared};

use crate::base::truth::Truth;
use crate::cluster::Cluster;
use crate::placement::Job;
use crate::policy::{Policy, Rule};
use crate::request::{Request, Submitter, Unreadable};
use crate::vocabulary::{Fact, Mode, Stance};

/// What `policy` makes of a submission or an update.
pub fn evaluate<'a>(
    policy: &'a Policy,
    cluster: &Cluster<'a>,
    submitter: &'a dyn Submitter,
    request: &'a Request<'a>,
) -> Decision<'a> {
    let job = Rc::new(Job::new(*cluster, submitter, request));
    if let Some(update) = &request.update {
        return update::judge(policy, job, update);
    }
    if is_exempt(policy, &job) {
        return Decision { is_exempt: true, ..Decision::new(policy, job) };
    }
    let mut decision = Pass::Real.run(policy, &job, |_, _, _| {});
    if decision.deeds.iter().any(Deed::finds_it_stuck) {
        decision.remedies = remedy::remedies(policy, &job, &decision.job);
    }
    if policy.rules.iter().any(|rule| rule.mode == Mode::Audit) {
        let rehearsal = Pass::Rehearsal.run(policy, &job, |_, _, _| {});
        // An enforcing rule belongs here too if only an audited change sets it off.
        let is_real = |id: &str| decision.findings.iter().any(|real| real.rule == id);
        let is_audited =
            |id: &str| policy.rules.iter().any(|rule| rule.id == id && rule.mode == Mode::Audit);
        if decision.verdict != Verdict::Rejected {
            decision.unknown.extend(rehearsal.unknown.into_iter().filter(|id| is_audited(id)));
        }
        let mut audit = rehearsal.findings;
        audit.retain(|found| {
            is_audited(&found.rule) || (found.level == Level::Error && !is_real(&found.rule))
        });
        decision
            .findings
            .extend(audit.into_iter().map(|found| Finding { mode: Mode::Audit, ..found }));
    }
    decision
}

fn is_exempt(policy: &Policy, job: &Job<'_>) -> bool {
    policy.exempt.as_ref().is_some_and(|exempt| {
        selects(job, exempt, Stance::Must) == Truth::Yes
            && unreadable_for(policy.exempt_scope.iter(), job.request).is_none()
    })
}

/// An unreadable field that one of `facts` needs. It looks as if it was not given, which must not
/// decide anything.
fn unreadable_for<'r, 'f>(
    facts: impl Iterator<Item = &'f Fact> + Clone,
    request: &'r Request<'_>,
) -> Option<&'r Unreadable> {
    request.unreadable.iter().find(|field| facts.clone().any(|f| f.is_spelled_by(field.subject)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// What happens to the job: audit rules are left out.
    Real,
    /// What would happen if audit rules were enforced. Nobody hears of it but the log.
    Rehearsal,
}

impl Pass {
    /// `observe` sees each rule that is tried, with the job as that rule found it.
    pub fn run<'a>(
        self,
        policy: &'a Policy,
        submitted: &Rc<Job<'a>>,
        mut observe: impl FnMut(&'a Rule, &Job<'a>, Result<&Outcome<'a>, Spared>),
    ) -> Decision<'a> {
        let decision = self.run_once(policy, submitted, &mut observe);
        let Some(hindsight) = default::hindsight(submitted, &decision) else { return decision };
        let mut wiser = submitted.with(submitted.options.clone().into_owned());
        wiser.hindsight = hindsight;
        self.run_once(policy, &Rc::new(wiser), observe)
    }

    fn run_once<'a>(
        self,
        policy: &'a Policy,
        submitted: &Rc<Job<'a>>,
        mut observe: impl FnMut(&'a Rule, &Job<'a>, Result<&Outcome<'a>, Spared>),
    ) -> Decision<'a> {
        let request = submitted.request;
        let mut decision = Decision::new(policy, Rc::clone(submitted));
        let idle_mode = if self == Self::Real { Mode::Audit } else { Mode::Warn };
        let rules = policy.rules.iter().filter(|rule| rule.mode != idle_mode);

        for field in &request.unreadable {
            let mut acting = rules
                .clone()
                .filter(|rule| rule.can_act() && matches!(rule.mode, Mode::Enforce | Mode::Audit));
            if acting.any(|rule| rule.facts().any(|fact| fact.is_spelled_by(field.subject))) {
                let acts = vec![Act::refusal(Cause::Unreadable(field), None)];
                decision.take(
                    Author::Plugin(Rule::UNREADABLE_ID),
                    Outcome { acts, ..Outcome::default() },
                );
            }
        }
        decision.take(Author::Plugin(Rule::ALIAS_ID), verbs::resolve_aliases(&decision.job));
        let last = rules.clone().filter(|rule| rule.comes_last());
        let rules = rules.filter(|rule| !rule.comes_last()).chain(last);
        for rule in rules.filter(|rule| unreadable_for(rule.facts(), request).is_none()) {
            decision.job = captures::bind(&decision.job, rule);
            let outcome = verbs::apply(&decision.job, rule);
            observe(rule, &decision.job, outcome.as_ref().map_err(|spared| *spared));
            if let Ok(outcome) = outcome {
                decision.take(Author::Rule(rule), outcome);
            }
        }
        if self == Self::Real { decision.settled() } else { decision }
    }
}
