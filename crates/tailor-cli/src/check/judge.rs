//! What the controller does around the plugin: one call for each component.

use std::time::UNIX_EPOCH;

use tailor_clients::{Component, Submission};
use tailor_core::cluster::past::Past;
use tailor_core::{
    Answer, Cluster, Decision, Identity, Policy, Request, Trace, Verdict, evaluate, trace,
};

/// What the controller would know of a request beyond the request itself.
#[derive(Default)]
pub struct Origin {
    pub owner: Identity,
    pub default_partition: Option<String>,
    /// When it is sent, in seconds since the Unix epoch.
    pub time: Option<u64>,
    /// The runs that its owner had behind them.
    pub past: Option<Past>,
}

pub fn now() -> Option<u64> {
    UNIX_EPOCH.elapsed().ok().map(|time| time.as_secs())
}

impl Origin {
    pub fn decide<'a>(&'a self, policy: &'a Policy, request: &'a Request<'a>) -> Decision<'a> {
        let cluster = Cluster {
            now: self.time,
            past: self.past.as_ref(),
            ..policy.cluster(self.default_partition.as_deref())
        };
        evaluate(policy, &cluster, &self.owner, request)
    }
}

/// The answer on each component, up to the first that is rejected.
pub fn judge(policy: &Policy, submission: &Submission, origin: &Origin) -> Vec<Answer> {
    let mut answers = each_component(policy, submission, origin, |decision, label| {
        let mut answer = Answer::from(decision);
        answer.messages.iter_mut().for_each(|message| message.text.insert_str(0, label));
        answer
    });
    let rejected = answers.iter().position(|answer| answer.verdict == Verdict::Rejected);
    answers.truncate(rejected.map_or(usize::MAX, |last| last + 1));
    answers
}

/// The decisions on a job's components as one.
pub fn merge(answers: Vec<Answer>) -> Answer {
    let merged = answers.into_iter().reduce(|mut all, next| {
        all.changes.extend(next.changes);
        all.messages.extend(next.messages);
        all.findings.extend(next.findings);
        all.unknown.extend(next.unknown);
        if next.verdict != Verdict::Accepted {
            all.verdict = next.verdict;
        }
        if all.verdict == Verdict::Rejected {
            all.changes.clear();
            all.unknown.clear();
        }
        all
    });
    merged.unwrap_or_default()
}

/// Why each rule did or did not apply to each component.
pub fn traces(policy: &Policy, submission: &Submission, origin: &Origin) -> Vec<Trace> {
    let labelled = |decision: Decision<'_>, label: &str| {
        let mut traces = trace(&decision);
        traces.iter_mut().for_each(|trace| trace.rule.insert_str(0, label));
        traces
    };
    each_component(policy, submission, origin, labelled).concat()
}

/// `tell` gets each decision, and what Slurm puts before each line about that component.
fn each_component<T>(
    policy: &Policy,
    submission: &Submission,
    origin: &Origin,
    tell: impl Fn(Decision<'_>, &str) -> T,
) -> Vec<T> {
    let mut script = submission.script.as_deref();
    let call = |Component { fields, env, .. }: &Component| {
        let label = fields.het_job_offset.map(|offset| format!("{offset}: ")).unwrap_or_default();
        let batch = (script.take(), env, &submission.shell);
        tell(origin.decide(policy, &Request::new(fields).with_batch(&batch)), &label)
    };
    submission.components.iter().map(call).collect()
}
