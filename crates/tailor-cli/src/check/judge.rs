//! What the controller does around the plugin: one call for each component.

use std::borrow::Cow;

use tailor_clients::{Component, Submission};
use tailor_core::{
    Decision, Origin, Policy, Request, StatedOrigin, Trace, Verdict, evaluate, trace,
};

/// The decision on each component, up to the first that is rejected.
///
/// `origin` gives the user and the default partition. The script and the environment are those of
/// the submission.
pub fn judge(policy: &Policy, submission: &Submission, origin: &StatedOrigin) -> Vec<Decision> {
    let mut decisions = Vec::with_capacity(submission.components.len());
    for call in calls(submission, origin) {
        let mut decision = evaluate(policy, &call.request());
        for message in &mut decision.messages {
            call.label(&mut message.text);
        }
        let is_rejected = decision.verdict == Verdict::Rejected;
        decisions.push(decision);
        if is_rejected {
            break;
        }
    }
    decisions
}

/// The decisions on a job's components as one.
pub fn merge(decisions: Vec<Decision>) -> Decision {
    let merged = decisions.into_iter().reduce(|mut all, next| {
        all.changes.extend(next.changes);
        all.messages.extend(next.messages);
        all.findings.extend(next.findings);
        if next.verdict != Verdict::Accepted {
            all.verdict = next.verdict;
        }
        if all.verdict == Verdict::Rejected {
            all.changes.clear();
        }
        all
    });
    merged.unwrap_or_default()
}

/// Why each rule did or did not apply to each component.
pub fn traces(policy: &Policy, submission: &Submission, origin: &StatedOrigin) -> Vec<Trace> {
    let of_call = |call: Call<'_>| {
        let mut traces = trace(policy, &call.request());
        traces.iter_mut().for_each(|trace| call.label(&mut trace.rule));
        traces
    };
    calls(submission, origin).flat_map(of_call).collect()
}

fn calls<'a>(
    submission: &'a Submission,
    stated: &'a StatedOrigin,
) -> impl Iterator<Item = Call<'a>> {
    let mut script = submission.script.as_deref();
    submission.components.iter().map(move |component| Call {
        component,
        script: script.take(),
        stated,
    })
}

/// What one call of the plugin can see.
struct Call<'a> {
    component: &'a Component,
    script: Option<&'a [u8]>,
    stated: &'a StatedOrigin,
}

impl Call<'_> {
    fn request(&self) -> Request<'_> {
        Request::new(&self.component.fields, self)
    }

    /// Slurm starts each line about a heterogeneous job with the component's number.
    fn label(&self, line: &mut String) {
        if let Some(offset) = self.component.fields.het_job_offset {
            line.insert_str(0, &format!("{offset}: "));
        }
    }
}

impl Origin for Call<'_> {
    fn user(&self) -> Option<Cow<'_, str>> {
        self.stated.user()
    }

    fn groups(&self) -> Option<Cow<'_, [String]>> {
        self.stated.groups()
    }

    fn script(&self) -> Option<&[u8]> {
        self.script
    }

    fn env(&self, name: &str) -> Option<Cow<'_, str>> {
        self.component.env.get(name).map(Cow::from)
    }

    fn default_partition(&self) -> Option<Cow<'_, str>> {
        self.stated.default_partition()
    }
}
