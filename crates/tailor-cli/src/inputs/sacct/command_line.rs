//! A job's `SubmitLine`, which has lost its quotes.
//!
//! In `srun --comment=a b -c 16 prog`, `b` looks like the program, and would hide `-c`. So a word
//! that ends the options is joined to the one before it for as long as that makes sense, and the
//! job's name, which is its program's unless one was given, tells which reading is right.

use tailor_clients::{Invocation, Program};
use tailor_core::JobFields;

/// The most words that are taken to be the rest of a quoted value.
const MAX_JOINS: usize = 64;

/// What a command line asks for.
pub struct Typed {
    pub fields: JobFields,
    /// Whether it could be read in no other way.
    pub is_certain: bool,
}

pub fn program(line: &str) -> Option<Program> {
    Program::named(file_name(line.split(' ').next()?))
}

/// The request of one `component`, or of the whole job.
pub fn read(line: &str, job_name: &str, component: Option<u32>) -> Option<Typed> {
    let program = program(line)?;
    let words = line.split_ascii_whitespace().skip(1).take_while(|w| !w.starts_with("--wrap"));
    let mut words = Vec::from_iter(words.map(str::to_owned));
    let first = fields(program, &words, component)?;
    let (mut reading, mut is_certain) = (first.clone(), true);
    let mut certain_reading = first;
    for _ in 0..MAX_JOINS {
        let invocation = Invocation::new(program, &words);
        let operand = invocation.operand();
        if operand.is_some_and(|operand| file_name(operand) == job_name) {
            return Some(Typed { fields: reading, is_certain: true });
        }
        let at = words.iter().position(|word| operand.is_some_and(|it| std::ptr::eq(it, &**word)));
        let Some(at @ 1..) = at.filter(|&at| words[at..].iter().any(|w| w.starts_with('-'))) else {
            break;
        };
        let tail = words.remove(at);
        words[at - 1] += &format!(" {tail}");
        let Some(joined) = fields(program, &words, component) else { break };
        reading = joined;
        if reading.name.as_deref() == Some(job_name) && certain_reading.name != reading.name {
            (certain_reading, is_certain) = (reading.clone(), true);
        } else {
            is_certain &= !asks_for_more(&reading, &certain_reading);
        }
    }
    Some(Typed { fields: certain_reading, is_certain })
}

fn fields(program: Program, words: &[String], component: Option<u32>) -> Option<JobFields> {
    let submission = Invocation::new(program, words).submit().ok()?;
    // Newer releases give the components of a pending job plain ids, which hide their order.
    let index = component.or((submission.components.len() == 1).then_some(0))? as usize;
    submission.components.into_iter().nth(index).map(|component| component.fields)
}

/// Whether the readings differ in something that the job's record can make up for.
fn asks_for_more(one: &JobFields, other: &JobFields) -> bool {
    let sizes = |job: &JobFields| {
        let counts = (job.min_cpus, job.cpus_per_task, job.min_nodes, job.time_limit);
        let memory = (job.mem_per_node, job.mem_per_cpu, job.mem_per_tres.clone());
        let names = [&job.partition, &job.qos, &job.account, &job.reservation];
        (counts, memory, job.cpus_per_tres.clone(), names.map(Option::is_some))
    };
    sizes(one) != sizes(other)
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
