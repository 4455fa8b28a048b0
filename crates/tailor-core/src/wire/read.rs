//! From Slurm's strings to typed options, in the spellings of every release.

use std::borrow::Cow;
use std::sync::Arc;

use crate::base::text::printable;
use crate::base::units::{BadSpelling, Minutes, number};
use crate::request::{
    Constraint, Gres, MemoryRequest, NodeRange, Options, Per, Request, Shape, Stage, Threads,
    Unreadable, array_size, array_throttle,
};
use crate::vocabulary::{Field, JobFields, Kind, Name, Subject, Value, Word};

/// The longest field. Slurm itself refuses most beyond 1024 bytes, paths and arrays beyond 4096.
const MAX_FIELD_BYTES: usize = 8 * 1024;
/// The longest list of hosts.
const MAX_LIST_BYTES: usize = 1024 * 1024;
/// The most generic resources in one field.
const MAX_GRES_ITEMS: usize = 64;

#[derive(Default)]
struct Reader {
    unreadable: Vec<Unreadable>,
}

impl Reader {
    /// Parses a field that is set and not empty, and notes a failure.
    fn field<'t, T>(
        &mut self,
        (subject, option): (Subject, &'static str),
        text: Option<&'t str>,
        parse: impl FnOnce(&'t str) -> Result<T, BadSpelling>,
    ) -> Option<T> {
        let text = text.filter(|text| !text.is_empty())?;
        let fits = match subject {
            Subject::Field(field) if field.about().kind == Kind::Hosts => {
                text.len() <= MAX_LIST_BYTES
            }
            Subject::Gres if text.split(',').count() > MAX_GRES_ITEMS => false,
            _ => text.len() <= MAX_FIELD_BYTES,
        };
        let parsed = fits.then(|| parse(text).ok()).flatten();
        if parsed.is_none() {
            let text = fits.then(|| printable(text));
            self.unreadable.push(Unreadable { subject, option, text });
        }
        parsed
    }
}

/// The request that `fields` spell.
pub(super) fn request(fields: Cow<'_, JobFields>) -> Request<'_> {
    fn count(field: Option<impl Into<u64>>) -> Option<u64> {
        field.map(Into::into).filter(|&count| count > 0)
    }
    let mut reader = Reader::default();
    let mut constraint = |option, text: &Option<String>| {
        reader
            .field((Subject::Constraint, option), text.as_deref(), Constraint::parse)
            .map(Arc::new)
    };
    // Slurm gives as many nodes as it can up to a maximum, unless it is told to use few.
    let max_nodes = count(fields.max_nodes);
    let min_nodes = fields.min_nodes.or(max_nodes.and((!fields.use_min_nodes).then_some(1)));
    let mut options = Options {
        constraint: constraint("constraint", &fields.features),
        prefer: constraint("prefer", &fields.prefer),
        array_size: reader.field(
            (Subject::Array, "array"),
            fields.array_inx.as_deref(),
            array_size,
        ),
        array_throttle: fields.array_inx.as_deref().and_then(|spec| array_throttle(spec).1),
        cpus_per_task: count(fields.cpus_per_task),
        overcommit: fields.overcommit,
        nodes: min_nodes.map(|min| NodeRange { min: min.into(), max: max_nodes }),
        node_cap: max_nodes.filter(|_| min_nodes.is_none()),
        spread_job: fields.spread_job,
        core_spec: fields.core_spec,
        sockets_per_node: count(fields.sockets_per_node),
        ntasks: count(fields.num_tasks),
        ntasks_per_node: count(fields.ntasks_per_node),
        ntasks_per_gpu: count(fields.ntasks_per_tres),
        time: fields
            .time_limit
            .map(|time| if time == 0 { Minutes::UNLIMITED } else { Minutes(time) }),
        time_min: fields.time_min.map(Minutes),
        sharing: fields.shared,
        threads: (fields.threads_per_core.filter(|&threads| threads > 0).map(Threads::PerCore))
            .or(fields.ntasks_per_core.filter(|&tasks| tasks > 1).map(|_| Threads::All)),
        ..Options::default()
    };

    for (field, value) in Field::all().filter_map(|field| Some((field, field.get(&fields)?))) {
        let place = (Subject::Field(field), field.key());
        let is_bad = matches!(&value, Value::Text(text)
            if reader.field(place, Some(text), |text| field.check(text)).is_none());
        options.set(field, (!is_bad).then_some(value));
    }
    // Without a node count, Slurm takes one from the list.
    let nodelist =
        reader.unreadable.iter().find(|field| field.subject == Subject::Field(Field::Nodelist));
    let nodes = nodelist
        .filter(|_| fields.max_nodes.is_none())
        .map(|list| Unreadable { subject: Subject::Nodes, ..list.clone() });
    reader.unreadable.extend(nodes);
    for (per, text) in fields.tres() {
        let option = if per == Per::Node { Name::Gres.key() } else { per.gpu_option().word() };
        let items = reader.field((Subject::Gres, option), text, |text| tres_items(per, text));
        for item in items.into_iter().flatten() {
            match item {
                Tres::Gres(item) => options.put_gres(item),
                Tres::Cpus(cpus) if per == Per::Task => {
                    options.cpus_per_task = options.cpus_per_task.or(count(Some(cpus)))
                }
                Tres::License(name) => options.task_licenses.push(name),
                Tres::Cpus(_) | Tres::Other => {}
            }
        }
    }

    let mut per_gpu =
        |field, text: &Option<String>| reader.field(field, text.as_deref(), per_gpu)?;
    options.cpus_per_gpu = count(per_gpu((Subject::Cpus, "cpus-per-gpu"), &fields.cpus_per_tres));
    let mem_per_gpu = per_gpu((Subject::Memory, "mem-per-gpu"), &fields.mem_per_tres);
    // Slurm ignores memory per GPU beside either of the others.
    options.memory =
        (fields.mem_per_node.map(|mib| MemoryRequest::new(MemoryRequest::PerNode, mib)))
            .or(fields.mem_per_cpu.map(|mib| MemoryRequest::new(MemoryRequest::PerCpu, mib)))
            .or(mem_per_gpu.map(|mib| MemoryRequest::new(MemoryRequest::PerGpu, mib)));

    drop_derived_counts(&mut options);
    let implied = Shape::stated(&options);
    // What the tasks fill on few nodes, they may not fill on more.
    let widest = if options.ntasks_per_node.is_some() { implied.nodes } else { implied.most_nodes };
    let on_any_node = implied.cpus_per_node.min(Shape::on(&options, widest).cpus_per_node);
    options.cpus_per_node = count(fields.pn_min_cpus).filter(|&cpus| cpus > on_any_node);
    let implied = if options.cpus_per_node.is_some() { Shape::stated(&options) } else { implied };
    options.cpus = count(fields.min_cpus).filter(|&cpus| cpus > implied.cpus);
    let (unreadable, script) = (reader.unreadable, Default::default());
    Request {
        fields,
        options,
        unreadable,
        batch: None,
        update: None,
        stage: Stage::Submitted,
        changes: Vec::new(),
        inherited: Vec::new(),
        script,
    }
}

/// Clients work out nodes or tasks from `--ntasks-per-node`, each release in its own way.
fn drop_derived_counts(options: &mut Options) {
    let (Some(tasks), Some(per_node)) = (options.ntasks, options.ntasks_per_node) else { return };
    let derived = NodeRange { min: tasks.div_ceil(per_node), max: None };
    options.nodes = options.nodes.filter(|&nodes| nodes != derived);
    let nodes = options.nodes.map_or(1, |range| range.min);
    // Each task of a job that is spread may get a node.
    options.ntasks = Some(tasks).filter(|&tasks| tasks != nodes * per_node || options.spread_job);
}

pub(super) enum Tres {
    Gres(Gres),
    Cpus(u64),
    License(String),
    /// An empty item, or a kind that no rule can see.
    Other,
}

pub(super) fn tres_item(per: Per, item: &str) -> Result<Tres, BadSpelling> {
    let gres = item.strip_prefix("gres/").or(item.strip_prefix("gres:"));
    let cpus = item.strip_prefix("cpu=").or(item.strip_prefix("cpu:"));
    match (gres, cpus) {
        (Some("" | "gpu:"), _) => Ok(Tres::Other),
        (Some(gres), _) => Gres::parse(per, gres).map(Tres::Gres),
        // Slurm looks for the word anywhere in the field, so it might see a resource here.
        _ if item.contains("gres") => Err(BadSpelling),
        (_, Some(cpus)) => number(cpus).map(Tres::Cpus).ok_or(BadSpelling),
        _ if item.starts_with("license/") => Ok(Tres::License(item["license/".len()..].to_owned())),
        _ if item.is_empty() || item.contains('/') => Ok(Tres::Other),
        _ => Gres::parse(per, item).map(Tres::Gres),
    }
}

fn tres_items(per: Per, text: &str) -> Result<Vec<Tres>, BadSpelling> {
    text.split(',').map(|item| tres_item(per, item)).collect()
}

/// The value of `mem_per_tres` or `cpus_per_tres`; the largest, if it differs by type.
fn per_gpu(text: &str) -> Result<Option<u64>, BadSpelling> {
    let values = tres_items(Per::Job, text)?.into_iter().filter_map(|item| match item {
        Tres::Gres(item) if item.is_gpu() => Some(item.count),
        _ => None,
    });
    Ok(values.max())
}
