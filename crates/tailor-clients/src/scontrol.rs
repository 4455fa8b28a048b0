//! `scontrol update`, as far as a policy can see it.

use std::str::FromStr;

use tailor_core::vocabulary::{Field, Value, Word};
use tailor_core::{JobFields, Memory, Minutes, Sharing};

type Setter = fn(&mut JobFields, &str) -> Option<()>;

/// The keys that no policy sees.
const UNSEEN: [&str; 6] = ["Deadline", "Dependency", "JobId", "MailType", "MailUser", "StartTime"];

/// The keys that are no plain option's.
const KEYS: &[(&str, Setter)] = &[
    ("CPUsPerTask", |job, value| put(&mut job.cpus_per_task, value)),
    ("CpusPerTres", |job, value| put(&mut job.cpus_per_tres, value)),
    ("Features", |job, value| put(&mut job.features, value)),
    ("Gres", gres),
    ("MemPerTres", |job, value| put(&mut job.mem_per_tres, value)),
    ("MinCPUsNode", |job, value| put(&mut job.pn_min_cpus, value)),
    ("MinMemoryCPU", |job, value| memory(&mut job.mem_per_cpu, value)),
    ("MinMemoryNode", |job, value| memory(&mut job.mem_per_node, value)),
    ("NumCPUs", |job, value| put(&mut job.min_cpus, value)),
    ("NumNodes", nodes),
    ("NumTasks", |job, value| put(&mut job.num_tasks, value)),
    ("OverSubscribe", sharing),
    ("Prefer", |job, value| put(&mut job.prefer, value)),
    ("Priority", priority),
    ("ReqThreads", |job, value| put(&mut job.threads_per_core, value)),
    ("TasksPerNode", |job, value| put(&mut job.ntasks_per_node, value)),
    ("TimeLimit", time_limit),
    ("TresPerJob", |job, value| put(&mut job.tres_per_job, value)),
    ("TresPerNode", |job, value| put(&mut job.tres_per_node, value)),
    ("TresPerSocket", |job, value| put(&mut job.tres_per_socket, value)),
    ("TresPerTask", |job, value| put(&mut job.tres_per_task, value)),
];

/// The fields that the words after `scontrol update` change.
pub fn update(words: &[String]) -> Result<JobFields, String> {
    let mut job = JobFields::default();
    for word in words {
        let (key, value) = word.split_once('=').ok_or(format!("`{word}` is not KEY=VALUE"))?;
        let is_meant = |name: &str| name.eq_ignore_ascii_case(key);
        let (key, done) = if let Some(field) = plain().find(|f| is_meant(f.about().scontrol)) {
            (field.about().scontrol, put_plain(&mut job, field, value))
        } else if let Some((key, set)) = KEYS.iter().find(|(name, _)| is_meant(name)) {
            (*key, set(&mut job, value))
        } else if UNSEEN.into_iter().any(is_meant) {
            continue;
        } else {
            return Err(format!("unknown key `{key}`; write one of these in full: {}", all_keys()));
        };
        done.ok_or(format!("`{value}` is not a value for {key}"))?;
    }
    Ok(job)
}

fn plain() -> impl Iterator<Item = Field> {
    Field::all().filter(|field| field.about().is_for_users)
}

fn all_keys() -> String {
    let others = KEYS.iter().map(|(name, _)| *name).chain(UNSEEN);
    let mut names: Vec<_> = plain().map(|field| field.about().scontrol).chain(others).collect();
    names.sort_by_key(|name| name.to_ascii_lowercase());
    names.join(", ")
}

fn put_plain(job: &mut JobFields, field: Field, text: &str) -> Option<()> {
    let value = match (field.is_text(), field.is_switch()) {
        (true, _) => Value::Text(text.to_owned()),
        (_, true) => Value::Switch(text.parse::<u16>().ok()? != 0),
        _ => Value::Number(text.parse().ok()?),
    };
    field.set(job, Some(value));
    Some(())
}

fn put<T: FromStr>(field: &mut Option<T>, value: &str) -> Option<()> {
    *field = Some(value.parse().ok()?);
    Some(())
}

fn memory(field: &mut Option<u64>, value: &str) -> Option<()> {
    *field = Some(value.parse::<Memory>().ok()?.0);
    Some(())
}

fn time_limit(job: &mut JobFields, value: &str) -> Option<()> {
    job.time_limit = Some(value.parse::<Minutes>().ok()?.0);
    Some(())
}

fn gres(job: &mut JobFields, value: &str) -> Option<()> {
    let items = value.split(',').filter(|item| !item.is_empty()).map(|item| format!("gres/{item}"));
    job.tres_per_node = Some(items.collect::<Vec<_>>().join(","));
    Some(())
}

fn nodes(job: &mut JobFields, value: &str) -> Option<()> {
    let (min, max) = value.split_once('-').unwrap_or((value, value));
    put(&mut job.min_nodes, min).and(put(&mut job.max_nodes, max))
}

/// Slurm resets the nice value on any priority but a hold.
fn priority(job: &mut JobFields, value: &str) -> Option<()> {
    let is_hold = value.parse::<u32>().ok()? == 0;
    job.nice = job.nice.or((!is_hold).then_some(0));
    Some(())
}

fn sharing(job: &mut JobFields, value: &str) -> Option<()> {
    job.shared = Some(match value.to_ascii_lowercase().as_str() {
        "yes" | "1" => Sharing::Oversubscribe,
        "no" | "0" => Sharing::Exclusive,
        _ => return None,
    });
    Some(())
}
