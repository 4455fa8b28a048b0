//! `scontrol update`, as far as a policy can see it.

use std::str::FromStr;

use tailor_core::vocabulary::{Field, Unit, Value, Word};
use tailor_core::{JobFields, Memory, Minutes, Sharing};

type Setter = fn(&mut JobFields, &str) -> Option<()>;

/// The keys that a policy sees only in `changes`, with their names there.
const OTHERS: [(&str, &str); 3] =
    [("Deadline", "deadline"), ("StartTime", "begin"), ("StdIn", "input")];

/// The keys that are no plain option's.
const KEYS: &[(&str, Setter)] = &[
    ("ArrayTaskThrottle", throttle),
    ("CPUsPerTask", |job, value| put(&mut job.cpus_per_task, value)),
    ("CpusPerTres", |job, value| put(&mut job.cpus_per_tres, value)),
    ("EndTime", end_time),
    ("Features", |job, value| put(&mut job.features, value)),
    ("Gres", gres),
    ("JobId", |_, _| Some(())),
    ("MemPerTres", |job, value| put(&mut job.mem_per_tres, value)),
    ("MinCPUsNode", |job, value| put(&mut job.pn_min_cpus, value)),
    ("MinMemoryCPU", |job, value| memory(&mut job.mem_per_cpu, value)),
    ("MinMemoryNode", |job, value| memory(&mut job.mem_per_node, value)),
    ("Name", |job, value| put(&mut job.name, value)),
    ("NumCPUs", |job, value| put(&mut job.min_cpus, value)),
    ("NumNodes", nodes),
    ("NumTasks", |job, value| put(&mut job.num_tasks, value)),
    ("OverSubscribe", sharing),
    ("Prefer", |job, value| put(&mut job.prefer, value)),
    ("Priority", priority),
    ("ReqThreads", |job, value| put(&mut job.threads_per_core, value)),
    ("TasksPerNode", |job, value| put(&mut job.ntasks_per_node, value)),
    ("TimeLimit", |job, value| minutes(&mut job.time_limit, value)),
    ("TimeMin", |job, value| minutes(&mut job.time_min, value)),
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
        } else if let Some((_, option)) = OTHERS.into_iter().find(|(name, _)| is_meant(name)) {
            job.other_options.push(option.to_owned());
            continue;
        } else {
            return Err(format!("unknown key `{key}`; write one of these in full: {}", all_keys()));
        };
        done.ok_or(format!("`{value}` is not a value for {key}"))?;
    }
    Ok(job)
}

fn plain() -> impl Iterator<Item = Field> {
    Field::all().filter(|field| field.about().is_for_users && !field.about().scontrol.is_empty())
}

fn all_keys() -> String {
    let others = KEYS.iter().map(|(name, _)| *name).chain(OTHERS.map(|(name, _)| name));
    let mut names: Vec<_> = plain().map(|field| field.about().scontrol).chain(others).collect();
    names.sort_by_key(|name| name.to_ascii_lowercase());
    names.join(", ")
}

fn put_plain(job: &mut JobFields, field: Field, text: &str) -> Option<()> {
    let value = match (field.is_text(), field.is_switch()) {
        (true, _) => Value::Text(field.normalized(text.to_owned())),
        (_, true) => Value::Switch(text.parse::<u16>().ok()? != 0),
        _ if field.unit() == Some(Unit::Memory) => {
            Value::Number(text.parse::<Memory>().ok()?.0.try_into().ok()?)
        }
        // After the `@` comes how long to wait for them.
        _ if field == Field::Switches => Value::Number(text.split('@').next()?.parse().ok()?),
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

fn minutes(field: &mut Option<u32>, value: &str) -> Option<()> {
    *field = Some(value.parse::<Minutes>().ok()?.0);
    Some(())
}

/// `now+20hours`. Any other end would mean something else each time a test is run.
fn end_time(job: &mut JobFields, value: &str) -> Option<()> {
    const UNITS: [(&str, u32); 5] =
        [("seconds", 1), ("minutes", 60), ("hours", 3600), ("days", 86_400), ("weeks", 604_800)];
    let value = value.to_ascii_lowercase();
    let offset = value.strip_prefix("now+")?;
    let count = offset.trim_end_matches(char::is_alphabetic);
    let (_, seconds) =
        UNITS.into_iter().find(|(unit, _)| unit.starts_with(&offset[count.len()..]))?;
    job.time_limit = Some(count.parse::<u32>().ok()?.checked_mul(seconds)?.div_ceil(60).max(1));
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

fn throttle(job: &mut JobFields, value: &str) -> Option<()> {
    job.other_options.push("array".to_owned());
    put(&mut job.array_inx, value)
}

/// Slurm resets the nice value on any priority but a hold.
fn priority(job: &mut JobFields, value: &str) -> Option<()> {
    let is_hold = value.parse::<u32>().ok()? == 0;
    job.nice = job.nice.or((!is_hold).then_some(0));
    job.other_options.extend((!is_hold).then(|| "priority".to_owned()));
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
