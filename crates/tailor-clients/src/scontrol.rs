//! `scontrol update`, as far as a policy can see it.

use std::str::FromStr;

use tailor_core::{JobFields, Memory, Minutes, Sharing};

type Setter = fn(&mut JobFields, &str) -> Option<()>;

/// scontrol's keys for a job. Those that no policy sees set nothing.
const KEYS: &[(&str, Setter)] = &[
    ("Account", |job, value| put(&mut job.account, value)),
    ("Comment", |job, value| put(&mut job.comment, value)),
    ("CPUsPerTask", |job, value| put(&mut job.cpus_per_task, value)),
    ("CpusPerTres", |job, value| put(&mut job.cpus_per_tres, value)),
    ("Deadline", |_, _| Some(())),
    ("Dependency", |_, _| Some(())),
    ("ExcNodeList", |job, value| put(&mut job.exc_nodes, value)),
    ("Features", |job, value| put(&mut job.features, value)),
    ("Gres", gres),
    ("JobId", |_, _| Some(())),
    ("JobName", |job, value| put(&mut job.name, value)),
    ("Licenses", |job, value| put(&mut job.licenses, value)),
    ("MailType", |_, _| Some(())),
    ("MailUser", |_, _| Some(())),
    ("MemPerTres", |job, value| put(&mut job.mem_per_tres, value)),
    ("MinCPUsNode", |job, value| put(&mut job.pn_min_cpus, value)),
    ("MinMemoryCPU", |job, value| memory(&mut job.mem_per_cpu, value)),
    ("MinMemoryNode", |job, value| memory(&mut job.mem_per_node, value)),
    ("Nice", |job, value| put(&mut job.nice, value)),
    ("NumCPUs", |job, value| put(&mut job.min_cpus, value)),
    ("NumNodes", nodes),
    ("NumTasks", |job, value| put(&mut job.num_tasks, value)),
    ("OverSubscribe", sharing),
    ("Partition", |job, value| put(&mut job.partition, value)),
    ("Prefer", |job, value| put(&mut job.prefer, value)),
    ("Priority", priority),
    ("QOS", |job, value| put(&mut job.qos, value)),
    ("ReqNodeList", |job, value| put(&mut job.req_nodes, value)),
    ("ReqThreads", |job, value| put(&mut job.threads_per_core, value)),
    ("Requeue", requeue),
    ("ReservationName", |job, value| put(&mut job.reservation, value)),
    ("StartTime", |_, _| Some(())),
    ("StdErr", |job, value| put(&mut job.std_err, value)),
    ("StdOut", |job, value| put(&mut job.std_out, value)),
    ("TasksPerNode", |job, value| put(&mut job.ntasks_per_node, value)),
    ("TimeLimit", time_limit),
    ("TresPerJob", |job, value| put(&mut job.tres_per_job, value)),
    ("TresPerNode", |job, value| put(&mut job.tres_per_node, value)),
    ("TresPerSocket", |job, value| put(&mut job.tres_per_socket, value)),
    ("TresPerTask", |job, value| put(&mut job.tres_per_task, value)),
    ("WCKey", |job, value| put(&mut job.wckey, value)),
    ("WorkDir", |job, value| put(&mut job.work_dir, value)),
];

/// The fields that the words after `scontrol update` change.
pub fn update(words: &[String]) -> Result<JobFields, String> {
    let mut job = JobFields::default();
    for word in words {
        let (key, value) = word.split_once('=').ok_or(format!("`{word}` is not KEY=VALUE"))?;
        let (key, set) =
            KEYS.iter().find(|(name, _)| name.eq_ignore_ascii_case(key)).ok_or_else(|| {
                let names: Vec<_> = KEYS.iter().map(|(name, _)| *name).collect();
                format!("unknown key `{key}`; write one of these in full: {}", names.join(", "))
            })?;
        set(&mut job, value).ok_or(format!("`{value}` is not a value for {key}"))?;
    }
    Ok(job)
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

fn requeue(job: &mut JobFields, value: &str) -> Option<()> {
    job.requeue = Some(value.parse::<u16>().ok()? != 0);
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
