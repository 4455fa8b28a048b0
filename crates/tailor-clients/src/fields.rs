//! From the options of one component to the fields that the controller receives.

use tailor_core::vocabulary::{Field, Unit, Value, Word};
use tailor_core::{Client, JobFields, Release, Sharing};

use crate::given::Given;
use crate::options::spellings;
use crate::program::Program;
use crate::refusal::Refusal;
use crate::values::{self, push_item};
use crate::{conflicts, gres, layout};

/// The request that the options describe. `name` is the job's unless they give one.
pub fn derive(given: &mut Given<'_>, name: &str) -> Result<JobFields, Refusal> {
    conflicts::settle(given)?;
    let invocation = given.invocation;
    let is_batch = invocation.program == Program::Sbatch;
    // salloc changes directory itself, and only once it has the allocation.
    let chdir = given.text("chdir").filter(|_| invocation.program != Program::Salloc);
    let work_dir = absolute(chdir.unwrap_or(invocation.cwd), invocation.cwd);
    let stream = |key| {
        let path = given.text(key).filter(|_| is_batch)?;
        Some(absolute(
            if path.eq_ignore_ascii_case("none") { "/dev/null" } else { path },
            &work_dir,
        ))
    };
    let memory = |key| given.text(key).and_then(values::mebibytes);
    let excluded = given.text("exclude").map(|list| layout::hosts_in(given, "exclude", list));
    let mut fields = JobFields {
        client: if is_batch { Client::Batch } else { Client::Interactive },
        bare_allocation: invocation.program == Program::Salloc,
        enforce_binding: (given.text("gres-flags").into_iter().flat_map(|flags| flags.split(',')))
            .any(|flag| flag.eq_ignore_ascii_case("enforce-binding")),
        ntasks_per_socket: given.count("ntasks-per-socket").and_then(layout::narrow),
        segment_size: given.count("segment").and_then(layout::narrow).filter(|&size| size > 0),
        features: given.string("constraint"),
        prefer: given.string("prefer"),
        array_inx: given.string("array"),
        mem_per_node: memory("mem"),
        mem_per_cpu: memory("mem-per-cpu"),
        time_limit: given.text("time").and_then(values::minutes),
        time_min: given.text("time-min").and_then(values::minutes),
        has_signal: given.has("signal"),
        has_deadline: given.has("deadline"),
        shared: match given.last_of(&["exclusive", "oversubscribe"]) {
            Some(("exclusive", whom)) => values::sharing(whom, invocation.release),
            other => other.map(|_| Sharing::Oversubscribe),
        },
        ..JobFields::default()
    };
    for field in Field::all() {
        field.set(&mut fields, plain_value(given, field));
    }
    // The client makes something else of these.
    fields.exc_nodes = excluded.transpose()?;
    fields.name = fields.name.or_else(|| (!name.is_empty()).then(|| name.to_owned()));
    (fields.std_out, fields.std_err) = (stream("output"), stream("error"));
    fields.work_dir = Some(work_dir);
    fields.mail_type.take_if(|events| events.is_empty());
    fields.alloc_node = invocation.host.map(str::to_owned);
    if let Some(resources) = given.text("resources") {
        push_item(&mut fields.licenses, resources);
    }

    write_gres(given, &mut fields);
    let cpus_per_task = write_per_task(given, &mut fields)?;
    layout::derive(given, cpus_per_task, &mut fields)?;
    // Another cluster may have other resources, so the client leaves them to its controller.
    if !given.has("clusters") {
        gres::validate(given, &mut fields)?;
    }
    if invocation.program != Program::Srun && given.has("hint") {
        given.exported_hint = given.string("hint");
    }
    Ok(fields)
}

fn plain_value(given: &Given<'_>, field: Field) -> Option<Value> {
    let key = field.key();
    if field.is_switch() {
        given.last_of(&spellings(key)).map(|(last, _)| Value::Switch(last == key))
    } else if field.is_text() {
        given.string(key).map(|text| field.normalized(text)).map(Value::Text)
    } else if field.unit() == Some(Unit::Memory) {
        Some(Value::Number(values::mebibytes(given.text(key)?)?.try_into().ok()?))
    } else {
        given.text(key).and_then(values::adjustment).map(Value::from)
    }
}

fn absolute(path: &str, folder: &str) -> String {
    if path.starts_with('/') { path.to_owned() } else { format!("{folder}/{path}") }
}

/// A list of GPU counts such as `a100:2,v100:1`, with each item named in full.
fn gpu_items(list: &str, release: Release) -> Option<String> {
    let mut items = None;
    for item in list.split(',').filter(|item| !item.is_empty()) {
        push_item(&mut items, &[release.gres_prefix(), "gpu:", item].concat());
    }
    items
}

fn write_gres(given: &Given<'_>, fields: &mut JobFields) {
    let release = given.invocation.release;
    let prefix = release.gres_prefix();
    let gpus = |key| gpu_items(given.text(key)?, release);
    fields.tres_per_job = gpus("gpus");
    fields.tres_per_node = gpus("gpus-per-node");
    fields.tres_per_socket = gpus("gpus-per-socket");
    let list = given.text("gres").filter(|list| !list.eq_ignore_ascii_case("none"));
    for item in list.iter().flat_map(|list| list.split(',')) {
        let item = item.strip_prefix(prefix).unwrap_or(item);
        push_item(&mut fields.tres_per_node, &[prefix, item].concat());
    }
    let memory = given.text("mem-per-gpu").and_then(values::mebibytes);
    fields.mem_per_tres = memory.map(|mebibytes| format!("{prefix}gpu:{mebibytes}"));
    fields.cpus_per_tres = given.count("cpus-per-gpu").map(|cpus| format!("{prefix}gpu:{cpus}"));
}

/// Merges `--tres-per-task`, `--gpus-per-task` and `-c`, and returns the CPUs per task.
fn write_per_task(given: &Given<'_>, fields: &mut JobFields) -> Result<Option<u32>, Refusal> {
    let release = given.invocation.release;
    let gpus = given.text("gpus-per-task").unwrap_or_default();
    let cpus = given.count("cpus-per-task");
    let stated = given.text("tres-per-task").unwrap_or_default();
    if !release.has_cpus_in_tres_per_task() {
        fields.tres_per_task = gpu_items(gpus, release);
        if !stated.is_empty() {
            push_item(&mut fields.tres_per_task, stated);
        }
        return Ok(cpus);
    }

    let stated = stated.split(',').filter(|item| !item.is_empty());
    let mut items: Vec<_> = stated.map(|item| item.replacen("gres:", "gres/", 1)).collect();
    if items.iter().any(|item| !["cpu", "gres/", "license"].iter().any(|k| item.starts_with(k))) {
        let message = "--tres-per-task takes only cpu, gres/NAME and license/NAME";
        return Err(given.refusal(&["tres-per-task"], message));
    }
    // Slurm 23.11 reads `cpu:2` alone. It sends `cpu=2` as it is, unless -c gives another count.
    let ignores_cpus =
        release.per_task_separator() == ':' && !items.iter().any(|item| item.starts_with("cpu:"));
    let mut merge = |key: &str, name: &str, count: i64| {
        let item = format!("{name}{}{count}", release.per_task_separator());
        match items.iter_mut().find(|item| item.starts_with(name)) {
            Some(old) if ignores_cpus && *old == format!("cpu={count}") => {}
            Some(old) if ignores_cpus && name == "cpu" => *old = item,
            Some(_) if given.is_typed(key) && given.is_typed("tres-per-task") => {
                let message = format!("--{key} and --tres-per-task both give {name}");
                return Err(given.refusal(&[key, "tres-per-task"], message));
            }
            Some(old) if given.is_typed(key) => *old = item,
            None if count != 0 => items.insert(0, item),
            _ => {}
        }
        Ok(())
    };
    let types = if given.invocation.since(25, 5) { usize::MAX } else { 1 };
    for item in gpus.split(',').filter(|item| !item.is_empty()).take(types) {
        let (name, count) = match item.split_once([':', '=']) {
            Some((kind, count)) => (format!("gres/gpu:{kind}"), count),
            None => ("gres/gpu".to_owned(), item),
        };
        merge("gpus-per-task", &name, values::leading_number(count).map_or(0, |(count, _)| count))?;
    }
    if let Some(cpus) = cpus {
        merge("cpus-per-task", "cpu", cpus.into())?;
    }
    fields.tres_per_task = Some(items.join(",")).filter(|list| !list.is_empty());
    if ignores_cpus {
        return Ok(cpus);
    }

    let Some(count) = items.iter().find_map(|item| item.strip_prefix("cpu")) else {
        return Ok(None);
    };
    let count = count.get(1..).and_then(values::count);
    count.map(Some).ok_or_else(|| given.refusal(&["tres-per-task"], "cpu needs a count above 0"))
}
