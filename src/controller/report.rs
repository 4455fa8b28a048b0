//! What Slurm and its log are told about a decision.

use std::ffi::c_int;
use std::fmt::Write;
use std::mem;

use tailor_core::vocabulary::Name;
use tailor_core::{
    Change, Decision, Event, Finding, JobFields, Level, Mode, Subject, Verdict, printable,
};

use crate::slurm::job::JobDesc;
use crate::slurm::{SUCCESS, sys};

/// The code whose text, which Slurm prints below our message, fits the refusal. For an update on
/// 22.05 that text is all that the user sees.
///
/// Clients resubmit on some codes, such as `EAGAIN` and `EINTR`; none of these is one.
pub fn error_code(decision: &Decision) -> c_int {
    if decision.verdict != Verdict::Rejected {
        return SUCCESS;
    }
    let code = match decision.refused_for() {
        Some(Subject::Constraint) => sys::ESLURM_INVALID_FEATURE,
        Some(Subject::Gres) => sys::ESLURM_INVALID_GRES,
        Some(Subject::Cpus) => sys::ESLURM_INVALID_CPU_COUNT,
        Some(Subject::Memory) => sys::ESLURM_INVALID_TASK_MEMORY,
        Some(Subject::Nodes) => sys::ESLURM_INVALID_NODE_COUNT,
        Some(Subject::Tasks) => sys::ESLURM_BAD_TASK_COUNT,
        Some(Subject::Time) => sys::ESLURM_INVALID_TIME_LIMIT,
        Some(Subject::Array) => sys::ESLURM_INVALID_ARRAY,
        Some(Subject::Name(Name::Partition)) => sys::ESLURM_INVALID_PARTITION_NAME,
        Some(Subject::Name(Name::Qos)) => sys::ESLURM_INVALID_QOS,
        Some(Subject::Name(Name::Account)) => sys::ESLURM_INVALID_ACCOUNT,
        Some(Subject::Name(Name::Licenses)) => sys::ESLURM_INVALID_LICENSES,
        Some(Subject::Name(Name::Reservation)) => sys::ESLURM_RESERVATION_INVALID,
        Some(Subject::Name(Name::Wckey)) => sys::ESLURM_INVALID_WCKEY,
        _ => return libc::EINVAL,
    };
    code as c_int
}

/// One line for a job that was changed or rejected, or that an audit rule would have.
pub fn log(event: Event, job: &JobDesc, fields: &JobFields, decision: &Decision) {
    let mut audited = decision.findings.iter().filter(|f| f.mode == Mode::Audit).peekable();
    let verdict = match decision.verdict {
        Verdict::Accepted if audited.peek().is_none() => return,
        Verdict::Accepted => "accepted",
        Verdict::Changed => "changed",
        Verdict::Rejected => "rejected",
    };

    let mut line = String::with_capacity(256);
    let _ = match event {
        Event::Submit => {
            let name = printable(fields.name.as_deref().unwrap_or_default());
            write!(line, "{verdict} job {name:?} of uid {}", job.owner())
        }
        Event::Update => {
            let id = printable(&String::from_utf8_lossy(job.id().unwrap_or_default()));
            write!(line, "{verdict} update of job {id:?} of uid {}", job.owner())
        }
    };

    let mut separator = ": ";
    let mut separate = |line: &mut String| line.push_str(mem::replace(&mut separator, "; "));
    for refusal in decision.messages.iter().filter(|message| message.level == Level::Error) {
        separate(&mut line);
        line.push_str(refusal.text.trim_start_matches("tailor: "));
    }
    for change in &decision.changes {
        separate(&mut line);
        describe(&mut line, change);
        line.extend([" [", &change.rule, "]"]);
    }
    for finding in audited {
        separate(&mut line);
        describe_audit(&mut line, finding);
    }
    log::info!("{line}");
}

fn describe(line: &mut String, Change { option, from, to, .. }: &Change) {
    match to {
        Some(to) => line.extend([option, "=", &printable(to)]),
        None => line.extend(["no ", option]),
    }
    if let Some(from) = from {
        line.extend([" (was ", &printable(from), ")"]);
    }
}

fn describe_audit(line: &mut String, Finding { rule, level, changes, .. }: &Finding) {
    line.push_str(match level {
        Level::Error => "audit: would refuse",
        Level::Hint => "audit: would hint",
        Level::Change => "audit: would set",
    });
    for (index, change) in changes.iter().enumerate() {
        line.push_str(if index == 0 { " " } else { ", " });
        describe(line, change);
    }
    line.extend([" [", rule, "]"]);
}
