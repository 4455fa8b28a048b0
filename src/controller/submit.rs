//! The path of a job: read it, judge it, write it back, and tell those concerned.

use std::ffi::c_int;
use std::time::{Instant, SystemTime, UNIX_EPOCH};

use tailor_core::{Answer, Event, JobFields, Policy, Record, Request, evaluate};

use super::in_force::Current;
use super::origin::JobOrigin;
use super::{Controller, report};
use crate::slurm::daemon::Locked;
use crate::slurm::job::{JobDesc, Reply};
use crate::slurm::stored::{JobRecord, StoredJob};
use crate::slurm::{RELEASE, SUCCESS, guard};

/// What an update has that a submission has not.
struct Sent {
    sender: u32,
    job: Option<Box<JobFields>>,
}

impl Controller {
    /// Judges a new job, corrects it, and returns Slurm's code for the verdict.
    pub fn submit(&self, locked: &Locked, job: &mut JobDesc, reply: Reply<'_>) -> c_int {
        let Some(current) = self.in_force.get() else { return SUCCESS };
        let policy = current.policy();
        let mut fields = job.submitted_fields();
        fields.core_spec.take_if(|_| !locked.allows_spec_resources());
        let answer =
            self.counted(policy, Event::Submit, || self.correct(locked, &current, job, &fields));
        let repeated = answer.messages.iter().filter(|_| policy.repeat_in_output);
        job.repeat_in_output(repeated.map(|message| message.text.as_str()));
        job.forget_shell();
        self.conclude(locked, policy, None, job, fields, answer, reply)
    }

    /// Judges `scontrol update` of `record` by the user `sender`.
    pub fn modify(
        &self,
        locked: &Locked,
        update: &mut JobDesc,
        record: Option<JobRecord<'_>>,
        sender: u32,
        reply: Reply<'_>,
    ) -> c_int {
        let Some(current) = self.in_force.get() else { return SUCCESS };
        if locked.is_operator(sender) {
            return SUCCESS;
        }
        let (policy, mut fields) = (current.policy(), update.updated_fields(now()));
        let mut sent = Sent { sender, job: None };
        let answer = self.counted(policy, Event::Update, || {
            panic_on_request(&fields);
            if !policy.bears_on_update(&fields) {
                return Some(Answer::default());
            }
            let stored = record.and_then(|record| record.copy());
            sent.job = stored.as_ref().map(|stored| Box::new(stored.fields()));
            if let Some(job) = &sent.job {
                let whole = fields.with_leftovers(job, RELEASE);
                update.complete(&fields, &whole);
                fields = whole;
            }
            let desc = stored.as_ref().map_or(&*update, StoredJob::desc);
            let owner = JobOrigin::new(self, locked, desc);
            let sender = JobOrigin::of_user(self, locked, desc, sender);
            let request = Request::update(&fields, sent.job.as_deref());
            let request = request.with_batch(&owner).with_sender(&sender);
            let default_partition = locked.default_partition();
            let cluster = current.cluster(default_partition.as_deref());
            let decision = evaluate(policy, &cluster, &owner, &request);
            let max_nodes = decision.node_cap.and_then(|cap| cap.try_into().ok());
            let answer = Answer::from(decision);
            drop(request);
            if max_nodes.is_some() {
                update.complete(&fields, &JobFields { max_nodes, ..fields.clone() });
            }
            Some(answer)
        });
        // Holding an array would otherwise fill the decision log with a line for each task.
        if answer.findings.is_empty() && answer.unknown.is_empty() {
            return SUCCESS;
        }
        self.conclude(locked, policy, Some(sent), update, fields, answer, reply)
    }

    /// What `judge` answers, or else what `on-error` says.
    fn counted(
        &self,
        policy: &Policy,
        event: Event,
        judge: impl FnOnce() -> Option<Answer>,
    ) -> Answer {
        let start = policy.metrics.as_ref().map(|_| Instant::now());
        let answer = guard(judge).flatten().unwrap_or_else(|| Answer::internal_error(policy));
        if let Some(start) = start {
            self.metrics.count(event, &answer, start.elapsed());
        }
        answer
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
            if current.policy().sync && cluster.lacks_a_name(&origin, &request) {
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
        sent: Option<Sent>,
        job: &JobDesc,
        fields: JobFields,
        answer: Answer,
        mut reply: Reply<'_>,
    ) -> c_int {
        let code = report::error_code(&answer);
        // The verdict stands, whatever becomes of its reports.
        guard(|| {
            reply.append(answer.messages.iter().map(|message| message.text.as_str()));
            report::log(sent.as_ref().map(|sent| sent.sender), job, &fields, &answer);
            if let Some(path) = &policy.decision_log {
                self.decision_log.record(path, record(locked, sent, job, fields, answer));
            }
        });
        code
    }
}

fn record(
    locked: &Locked,
    sent: Option<Sent>,
    job: &JobDesc,
    request: JobFields,
    answer: Answer,
) -> Record {
    Record {
        version: Record::VERSION,
        time: now(),
        event: if sent.is_some() { Event::Update } else { Event::Submit },
        uid: job.owner(),
        user: None,
        sender_uid: sent.as_ref().map(|sent| sent.sender),
        sender: None,
        job_id: sent.as_ref().and(job.id()).map(|id| String::from_utf8_lossy(id).into_owned()),
        job: sent.and_then(|sent| sent.job),
        default_partition: locked.default_partition(),
        request,
        verdict: answer.verdict,
        changes: answer.changes,
        findings: answer.findings,
        unknown: answer.unknown,
    }
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs())
}

/// Lets the tests of `on-error` cause a panic. Release builds have no such thing.
fn panic_on_request(fields: &JobFields) {
    debug_assert!(fields.comment.as_deref() != Some("tailor-test-panic"), "injected by a test");
}
