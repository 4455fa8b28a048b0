//! What Slurm and its log are told about a decision.

use std::ffi::c_int;
use std::fmt::Write;
use std::mem;

use tailor_core::vocabulary::Field;
use tailor_core::{Answer, Change, Finding, JobFields, Level, Mode, Subject, Verdict, printable};

use crate::slurm::job::JobDesc;
use crate::slurm::{SUCCESS, sys};

/// The code whose text, which Slurm prints below our message, fits the refusal. For an update on
/// 22.05 that text is all that the user sees.
///
/// Clients resubmit on some codes, such as `EAGAIN` and `EINTR`; none of these is one.
pub fn error_code(answer: &Answer) -> c_int {
    if answer.verdict != Verdict::Rejected {
        return SUCCESS;
    }
    let fitting = CODES.iter().find(|(subject, _)| answer.refused_for == Some(*subject));
    fitting.map_or(libc::EINVAL, |&(_, code)| code as c_int)
}

const CODES: &[(Subject, u32)] = &[
    (Subject::Constraint, sys::ESLURM_INVALID_FEATURE),
    (Subject::Gres, sys::ESLURM_INVALID_GRES),
    (Subject::Cpus, sys::ESLURM_INVALID_CPU_COUNT),
    (Subject::Memory, sys::ESLURM_INVALID_TASK_MEMORY),
    (Subject::Nodes, sys::ESLURM_INVALID_NODE_COUNT),
    (Subject::Tasks, sys::ESLURM_BAD_TASK_COUNT),
    (Subject::Time, sys::ESLURM_INVALID_TIME_LIMIT),
    (Subject::Array, sys::ESLURM_INVALID_ARRAY),
    (Subject::Field(Field::Partition), sys::ESLURM_INVALID_PARTITION_NAME),
    (Subject::Field(Field::Qos), sys::ESLURM_INVALID_QOS),
    (Subject::Field(Field::Account), sys::ESLURM_INVALID_ACCOUNT),
    (Subject::Field(Field::Licenses), sys::ESLURM_INVALID_LICENSES),
    (Subject::Field(Field::Reservation), sys::ESLURM_RESERVATION_INVALID),
    (Subject::Field(Field::Wckey), sys::ESLURM_INVALID_WCKEY),
];

/// One line for a job that was changed or rejected, or that an audit rule would have.
/// An update has a `sender`.
pub fn log(sender: Option<u32>, job: &JobDesc, fields: &JobFields, answer: &Answer) {
    let mut audited = answer.findings.iter().filter(|f| f.mode == Mode::Audit).peekable();
    let verdict = match answer.verdict {
        Verdict::Accepted if audited.peek().is_none() => return,
        Verdict::Accepted => "accepted",
        Verdict::Changed => "changed",
        Verdict::Rejected => "rejected",
    };

    let mut line = String::with_capacity(256);
    let _ = match sender {
        None => {
            let name = printable(fields.name.as_deref().unwrap_or_default());
            write!(line, "{verdict} job {name:?} of uid {}", job.owner())
        }
        Some(sender) => {
            let id = printable(&String::from_utf8_lossy(job.id().unwrap_or_default()));
            let by = (sender != job.owner()).then(|| format!(", sent by uid {sender}"));
            write!(
                line,
                "{verdict} update of job {id:?} of uid {}{}",
                job.owner(),
                by.unwrap_or_default()
            )
        }
    };

    let mut separator = ": ";
    let mut separate = |line: &mut String| line.push_str(mem::replace(&mut separator, "; "));
    for refusal in answer.messages.iter().filter(|message| message.level == Level::Error) {
        separate(&mut line);
        line.push_str(refusal.text.trim_start_matches("tailor: "));
    }
    for change in &answer.changes {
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
    let _ = match to {
        Some(to) => write!(line, "{option}={}", printable(to)),
        None => write!(line, "no {option}"),
    };
    if let Some(from) = from {
        line.extend([" (was ", &printable(from), ")"]);
    }
}

fn describe_audit(line: &mut String, Finding { rule, check, level, changes, .. }: &Finding) {
    line.push_str(match level {
        Level::Error => "audit: would refuse",
        Level::Hint => "audit: would hint",
        Level::Change => "audit: would set",
    });
    line.extend(check.iter().flat_map(|check| [" ", check]));
    for (index, change) in changes.iter().enumerate() {
        line.push_str(if index == 0 { " " } else { ", " });
        describe(line, change);
    }
    line.extend([" [", rule, "]"]);
}
