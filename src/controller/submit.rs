//! The path of a job: read it, judge it, write it back, and tell those concerned.

use std::ffi::c_int;
use std::time::{SystemTime, UNIX_EPOCH};

use tailor_core::{Answer, Event, JobFields, Policy, Record, Request, Verdict, evaluate};

use super::in_force::Current;
use super::origin::JobOrigin;
use super::{Controller, report};
use crate::slurm::daemon::Locked;
use crate::slurm::job::{JobDesc, Reply};
use crate::slurm::{RELEASE, SUCCESS, guard};

impl Controller {
    /// Judges a new job, corrects it, and returns Slurm's code for the verdict.
    pub fn submit(&self, locked: &Locked, job: &mut JobDesc, reply: Reply<'_>) -> c_int {
        let Some(current) = self.in_force.get() else { return SUCCESS };
        let policy = current.policy();
        let fields = job.submitted_fields();
        let answer = guard(|| self.correct(locked, &current, job, &fields)).flatten();
        self.conclude(locked, policy, Event::Submit, job, fields, answer, reply)
    }

    /// Judges `scontrol update` by the user `sender`. An update is never corrected.
    pub fn modify(&self, locked: &Locked, job: &JobDesc, sender: u32, reply: Reply<'_>) -> c_int {
        let Some(current) = self.in_force.get() else { return SUCCESS };
        if locked.is_administrator(sender) {
            return SUCCESS;
        }
        let policy = current.policy();
        let fields = job.updated_fields();
        let answer = guard(|| {
            panic_on_request(&fields);
            let origin = JobOrigin::new(self, locked, job);
            let request = Request::update(&fields).with_batch(&origin);
            Answer::from(evaluate(policy, &current.cluster(None), &origin, &request))
        });
        // Holding an array would otherwise fill the decision log with a line for each task.
        if answer.as_ref().is_some_and(|d| d.verdict != Verdict::Rejected && d.findings.is_empty())
        {
            return SUCCESS;
        }
        self.conclude(locked, policy, Event::Update, job, fields, answer, reply)
    }

    /// `None` for an internal error. The job is written last, so that it is then untouched.
    fn correct(
        &self,
        locked: &Locked,
        current: &Current,
        job: &mut JobDesc,
        fields: &JobFields,
    ) -> Option<Answer> {
        let (answer, rewrite) = {
            let (origin, default_partition) =
                (JobOrigin::new(self, locked, job), locked.default_partition());
            let request = Request::new(fields).with_batch(&origin);
            let cluster = current.cluster(default_partition.as_deref());
            if cluster.lacks_a_name(&origin, &request) {
                self.refresh.make();
            }
            let decision = evaluate(current.policy(), &cluster, &origin, &request);
            let rewrite = decision.rewrite(RELEASE);
            (Answer::from(decision), rewrite)
        };
        panic_on_request(fields);
        if let Some(rewrite) = rewrite {
            job.apply(fields, &rewrite)
                .inspect_err(|field| log::error!("Slurm's {field} cannot hold the corrected value"))
                .ok()?;
        }
        Some(answer)
    }

    #[expect(clippy::too_many_arguments, reason = "all that is known of one call")]
    fn conclude(
        &self,
        locked: &Locked,
        policy: &Policy,
        event: Event,
        job: &JobDesc,
        fields: JobFields,
        answer: Option<Answer>,
        mut reply: Reply<'_>,
    ) -> c_int {
        let answer = answer.unwrap_or_else(|| Answer::internal_error(policy));
        let code = report::error_code(&answer);
        // The verdict stands, whatever becomes of its reports.
        guard(|| {
            reply.append(answer.messages.iter().map(|message| message.text.as_str()));
            report::log(event, job, &fields, &answer);
            if let Some(path) = &policy.decision_log {
                self.decision_log.record(path, record(locked, event, job, fields, answer));
            }
        });
        code
    }
}

fn record(
    locked: &Locked,
    event: Event,
    job: &JobDesc,
    request: JobFields,
    answer: Answer,
) -> Record {
    Record {
        version: Record::VERSION,
        time: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs()),
        event,
        uid: job.owner(),
        user: None,
        default_partition: locked.default_partition(),
        request,
        verdict: answer.verdict,
        changes: answer.changes,
        findings: answer.findings,
    }
}

/// Lets the tests of `on-error` cause a panic. Release builds have no such thing.
fn panic_on_request(fields: &JobFields) {
    debug_assert!(fields.comment.as_deref() != Some("tailor-test-panic"), "injected by a test");
}
