//! Evaluation: the rules, top to bottom, each on the job as those above left it.

mod assign;
mod honour;
mod job;
mod limit;
mod matching;
mod measure;
mod placeholders;
mod trace;
mod truth;
mod update;
mod verbs;

pub(crate) use honour::Obstacle;
use job::Context;
pub(crate) use job::Job;
pub(crate) use limit::Breach;
pub(crate) use measure::UNBOUNDED;
pub use trace::{Trace, trace};
pub(crate) use truth::Truth;
pub use update::evaluate_update;
pub(crate) use verbs::{Act, Cause};
use verbs::{Outcome, Spared};

use crate::decision::{Change, Decision, Finding, Level, Verdict};
use crate::policy::{Policy, Rule, Subjects};
use crate::request::Request;
use crate::vocabulary::{Mode, Stance};
use crate::wording::{self, Line, Voice};

/// What `policy` makes of a submission.
pub fn evaluate(policy: &Policy, request: &Request<'_>) -> Decision {
    decide(&Context::new(policy, request))
}

/// The same decision without the rules' messages, for judging many jobs that nobody waits on.
pub fn evaluate_unworded(policy: &Policy, request: &Request<'_>) -> Decision {
    decide(&Context { is_worded: false, ..Context::new(policy, request) })
}

fn decide<'a>(context: &'a Context<'a>) -> Decision {
    let Context { policy, request, .. } = context;
    if is_exempt(context) {
        return Decision::default();
    }
    let mut decision = Pass::Real.run(context, |_, _, _| {});
    if policy.rules.iter().any(|rule| rule.mode == Mode::Audit) {
        let mut rehearsed = Pass::Rehearsal.run(context, |_, _, _| {}).findings;
        // An enforcing rule belongs here too if only an audited change sets it off.
        let is_real =
            |finding: &Finding| decision.findings.iter().any(|real| real.rule == finding.rule);
        let is_audited = |finding: &Finding| {
            policy.rules.iter().any(|rule| rule.id == finding.rule && rule.mode == Mode::Audit)
        };
        rehearsed.retain(|finding| {
            is_audited(finding) || (finding.level == Level::Error && !is_real(finding))
        });
        decision
            .findings
            .extend(rehearsed.into_iter().map(|finding| Finding { mode: Mode::Audit, ..finding }));
    }
    if !decision.messages.is_empty() && decision.verdict != Verdict::Rejected {
        let quiet = request.env("TAILOR_QUIET").unwrap_or_default();
        let silences = |rule: &str| quiet.split([',', ' ']).any(|id| id == "1" || id == rule);
        decision.messages.retain(|message| !silences(&message.rule));
    }
    decision
}

fn is_exempt<'a>(context: &'a Context<'a>) -> bool {
    context.policy.exempt.as_ref().is_some_and(|exempt| {
        context.job().selects(exempt, Stance::Must) == Truth::Yes
            && !hinges_on_unreadable(exempt, context.request)
    })
}

/// An unreadable field looks as if it was not given, which must not decide anything.
fn hinges_on_unreadable(part: &impl Subjects, request: &Request<'_>) -> bool {
    request.unreadable.iter().any(|field| part.subjects().contains(&field.subject))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// What happens to the job: audit rules are left out.
    Real,
    /// What would happen if audit rules were enforced. Nobody hears of it but the log.
    Rehearsal,
}

impl Pass {
    /// `observe` sees each rule that is tried, with the job as that rule found it.
    fn run<'a>(
        self,
        context: &'a Context<'a>,
        mut observe: impl FnMut(&'a Rule, &Job<'a>, Result<&Outcome<'a>, Spared>),
    ) -> Decision {
        let Context { policy, request, language, .. } = context;
        let mut decision = Decision::default();
        let idle_mode = if self == Self::Real { Mode::Audit } else { Mode::Warn };
        let rules = policy.rules.iter().filter(|rule| rule.mode != idle_mode);

        for field in &request.unreadable {
            let mut acting = rules
                .clone()
                .filter(|rule| rule.can_act() && matches!(rule.mode, Mode::Enforce | Mode::Audit));
            if acting.any(|rule| rule.subjects().contains(&field.subject)) {
                let reason = wording::unreadable(field, *language);
                decision.refuse(
                    Line::new(*language, Rule::UNREADABLE_ID).refusal(&reason),
                    Some(field.subject),
                );
            }
        }

        let mut job = context.job();
        let outcome = job.resolve_aliases();
        self.record(&mut decision, &mut job, Voice::ALIAS, outcome);
        for rule in rules.filter(|rule| !hinges_on_unreadable(*rule, request)) {
            let outcome = job.apply(rule);
            observe(rule, &job, outcome.as_ref().map_err(|spared| *spared));
            if let Ok(outcome) = outcome {
                self.record(&mut decision, &mut job, Voice::of(rule), outcome);
            }
        }
        if self == Self::Real {
            conclude(&mut decision, job);
        }
        decision
    }

    /// Lets `outcome` take effect as far as the rule's mode allows.
    fn record<'a>(
        self,
        decision: &mut Decision,
        job: &mut Job<'a>,
        voice: Voice<'_>,
        outcome: Outcome<'a>,
    ) {
        if self == Self::Real && job.context.is_worded {
            decision.messages.append(&mut voice.messages(job, &outcome.acts));
        }
        for act in outcome.acts {
            let level = match act {
                Act::Correct { .. } => Level::Change,
                Act::Refuse { .. } => Level::Error,
                Act::Hint(_) => Level::Hint,
            };
            let changes = match (self, level) {
                _ if voice.is_warning => decision.note(voice.id, Mode::Warn, Level::Hint),
                (Self::Rehearsal, _) => decision.note(voice.id, Mode::Audit, level),
                (Self::Real, Level::Error) => {
                    decision.reject(voice.id, act.subject());
                    continue;
                }
                (Self::Real, _) => {
                    decision.note(voice.id, Mode::Enforce, level);
                    &mut decision.changes
                }
            };
            if let Act::Correct { edits, .. } = act {
                Change::append(changes, voice.id, edits);
            }
        }
        if let Some(corrected) = outcome.corrected.filter(|_| !voice.is_warning) {
            *job = *corrected;
        }
    }
}

/// A refusal undoes everything else; otherwise the job is as the last rule left it.
fn conclude(decision: &mut Decision, job: Job<'_>) {
    if decision.verdict == Verdict::Rejected {
        decision.changes.clear();
        decision.messages.retain(|message| message.level == Level::Error);
        decision.messages.dedup();
        decision.findings.retain(|finding| finding.level == Level::Error);
        return;
    }
    let modules = job.arch_modules().filter(|_| job.context.request.has_batch_step());
    decision.arch_module = modules.and_then(|modules| modules.first().cloned());
    if !decision.changes.is_empty() {
        decision.verdict = Verdict::Changed;
        decision.corrected = Some(Box::new(job.options.into_owned()));
    }
}
