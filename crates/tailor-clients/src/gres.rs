//! The checks that a client makes on generic resources, and the counts that it infers from them.

use tailor_core::{JobFields, multiplier};

use crate::given::Given;
use crate::invocation::Invocation;
use crate::layout::narrow;
use crate::refusal::{Refusal, quoted};

/// The options that a refusal here may be about.
const OPTIONS: &[&str] = &[
    "gres",
    "gpus",
    "gpus-per-node",
    "gpus-per-socket",
    "gpus-per-task",
    "tres-per-task",
    "ntasks-per-gpu",
    "cpus-per-gpu",
    "mem-per-gpu",
];

/// What is asked of one resource of one type. A count that is not given is 0.
#[derive(Default)]
struct Demand<'a> {
    name: &'a str,
    kind: Option<&'a str>,
    per_job: u64,
    per_node: u64,
    per_socket: u64,
    per_task: u64,
    cpus_each: u64,
    /// The least that the whole job gets.
    total: u64,
}

impl Demand<'_> {
    fn is_counted(&self) -> bool {
        [self.per_job, self.per_node, self.per_socket, self.per_task] != [0; 4]
    }
}

/// The counts that the checks read and refine.
struct Counts {
    tasks: Option<u64>,
    min_nodes: Option<u64>,
    max_nodes: Option<u64>,
    tasks_per_node: Option<u64>,
    tasks_per_socket: Option<u64>,
    tasks_per_gpu: Option<u64>,
    sockets: Option<u64>,
    cpus_per_task: Option<u64>,
    min_cpus: Option<u64>,
}

/// Refuses resources that contradict each other, and fills in what follows from them.
pub fn validate(given: &Given<'_>, fields: &mut JobFields) -> Result<(), Refusal> {
    let mut counts = Counts {
        tasks: fields.num_tasks.map(u64::from),
        min_nodes: fields.min_nodes.map(u64::from),
        max_nodes: fields.max_nodes.map(u64::from),
        tasks_per_node: fields.ntasks_per_node.map(u64::from),
        tasks_per_socket: given.count("ntasks-per-socket").map(u64::from),
        tasks_per_gpu: fields.ntasks_per_tres.map(u64::from).filter(|&count| count > 0),
        sockets: fields.sockets_per_node.map(u64::from),
        cpus_per_task: fields.cpus_per_task.map(u64::from),
        min_cpus: fields.min_cpus.map(u64::from),
    };
    counts.refine(fields, given.invocation).map_err(|why| given.refusal(OPTIONS, why))?;
    let wide = |count: Option<u64>| count.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
    fields.num_tasks = wide(counts.tasks);
    fields.min_nodes = wide(counts.min_nodes);
    fields.max_nodes = wide(counts.max_nodes);
    fields.min_cpus = wide(counts.min_cpus);
    fields.ntasks_per_node = counts.tasks_per_node.and_then(narrow);
    fields.cpus_per_task = counts.cpus_per_task.and_then(narrow);
    Ok(())
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

/// Sets `count` to `whole / part`, which must be exact and agree with what `count` was.
fn infer(count: &mut Option<u64>, whole: u64, part: u64, what: [&str; 3]) -> Result<(), String> {
    let [whole_is, part_is, count_is] = what;
    if whole == 0 || part == 0 {
        return Ok(());
    }
    if whole % part != 0 {
        return Err(format!(
            "the GPUs {whole_is} ({whole}) are not a multiple of those {part_is} ({part})"
        ));
    }
    let inferred = whole / part;
    match count.replace(inferred) {
        Some(stated) if stated != inferred => Err(format!(
            "{whole} GPUs {whole_is} and {part} {part_is} make {inferred} {count_is}, not {stated}"
        )),
        _ => Ok(()),
    }
}

impl Counts {
    fn refine(&mut self, fields: &JobFields, invocation: &Invocation<'_>) -> Result<(), String> {
        let per_task = fields.tres_per_task.is_some() || self.tasks_per_gpu.is_some();
        if per_task && self.tasks.is_none() && self.min_nodes == self.max_nodes {
            let one = self.cpus_per_task.is_none().then_some(1);
            let per_node = self.tasks_per_gpu.or(self.tasks_per_node).or(one);
            self.tasks = self.min_nodes.zip(per_node).map(|(nodes, each)| nodes * each);
        }
        let mut demands = self.demands(fields, invocation)?;
        if let Some(per_gpu) = self.tasks_per_gpu {
            self.share_out_tasks(per_gpu, &mut demands)?;
        }
        if demands.is_empty() {
            return Ok(());
        }

        let gpus = || demands.iter().filter(|demand| demand.name == "gpu");
        let has_gpus = gpus().any(Demand::is_counted) || self.tasks_per_gpu.is_some();
        require(has_gpus || fields.mem_per_tres.is_none(), "--mem-per-gpu needs a GPU")?;
        let cpus_need_gpus = fields.cpus_per_tres.is_some() && invocation.since(23, 2);
        require(has_gpus || !cpus_need_gpus, "--cpus-per-gpu needs a GPU")?;
        let is_shared = demands.iter().any(|demand| matches!(demand.name, "mps" | "shard"));
        require(!is_shared || gpus().next().is_none(), "mps and shard exclude whole GPUs")?;
        for demand in &demands {
            self.check(demand)?;
            let mut same = demands.iter().filter(|other| other.name == demand.name);
            let mixed = demand.kind.is_none() && same.any(|other| other.kind.is_some());
            require(!mixed || !demand.is_counted(), "give a type to all GPUs, or to none")?;
        }

        if invocation.since(24, 5) {
            let each = gpus().map(|demand| demand.cpus_each).max().unwrap_or(0);
            self.min_cpus = self.min_cpus.max(Some(each.saturating_mul(total(&demands))));
        }
        if invocation.since(25, 5) {
            let cpus = self.cpus_per_task.zip(self.tasks);
            self.min_cpus = self.min_cpus.max(cpus.map(|(each, tasks)| each.saturating_mul(tasks)));
        }
        Ok(())
    }

    fn demands<'a>(
        &self,
        fields: &'a JobFields,
        invocation: &Invocation<'_>,
    ) -> Result<Vec<Demand<'a>>, String> {
        type Slot = for<'d> fn(&'d mut Demand<'_>) -> Option<&'d mut u64>;
        let sockets = match (self.min_nodes, self.sockets, self.tasks.zip(self.tasks_per_socket)) {
            (Some(nodes), Some(sockets), _) => nodes * sockets,
            (_, _, Some((tasks, per_socket))) => tasks.div_ceil(per_socket),
            (_, sockets, _) => sockets.filter(|_| invocation.since(23, 11)).unwrap_or(1),
        };
        let lists: [(&Option<String>, Slot, u64); 6] = [
            (&fields.cpus_per_tres, |demand| Some(&mut demand.cpus_each), 0),
            (&fields.tres_per_job, |demand| Some(&mut demand.per_job), 1),
            (&fields.tres_per_node, |d| Some(&mut d.per_node), self.min_nodes.unwrap_or(1)),
            (&fields.tres_per_socket, |demand| Some(&mut demand.per_socket), sockets),
            (&fields.tres_per_task, |demand| Some(&mut demand.per_task), self.tasks.unwrap_or(1)),
            (&fields.mem_per_tres, |_| None, 0),
        ];
        let mut demands: Vec<Demand<'a>> = Vec::new();
        for (list, slot, times) in lists {
            let items = list.iter().flat_map(|list| list.split(','));
            for item in items.filter_map(|item| item.strip_prefix(invocation.release.gres_prefix()))
            {
                let Some((name, kind, count)) = parse_item(item, invocation)? else { continue };
                let known = demands.iter().position(|d| (d.name, d.kind) == (name, kind));
                let index = known.unwrap_or_else(|| {
                    demands.push(Demand { name, kind, ..Demand::default() });
                    demands.len() - 1
                });
                require(index < 256, "too many kinds of generic resources")?;
                let demand = &mut demands[index];
                demand.total = demand.total.max(count.saturating_mul(times));
                slot(demand).into_iter().for_each(|slot| *slot = count);
            }
        }
        Ok(demands)
    }

    /// `--ntasks-per-gpu` gives the tasks from the GPUs, or else the GPUs from the tasks.
    fn share_out_tasks(
        &mut self,
        per_gpu: u64,
        demands: &mut Vec<Demand<'_>>,
    ) -> Result<(), String> {
        if demands.iter().any(|demand| demand.name == "gpu" && demand.is_counted()) {
            self.tasks = Some(total(demands).saturating_mul(per_gpu));
            return Ok(());
        }
        let gpus = self.tasks.ok_or("--ntasks-per-gpu needs GPUs, tasks or nodes")? / per_gpu;
        match demands.iter_mut().find(|demand| demand.name == "gpu") {
            Some(demand) => (demand.per_job, demand.total) = (gpus, gpus),
            None if gpus == 0 => {}
            None => demands.push(Demand {
                name: "gpu",
                per_job: gpus,
                total: gpus,
                ..Demand::default()
            }),
        }
        Ok(())
    }

    fn check(&mut self, demand: &Demand<'_>) -> Result<(), String> {
        let Demand { mut per_job, per_node, per_socket, per_task, cpus_each, .. } = *demand;
        let fits = |part, whole| whole == 0 || part <= whole;
        require(
            fits(per_node.max(per_socket).max(per_task), per_job)
                && fits(per_socket.max(per_task), per_node),
            "more GPUs are asked for a part of the job than for the whole",
        )?;
        let has_sockets = per_socket == 0 || self.sockets.is_some();
        require(has_sockets, "--gpus-per-socket needs --sockets-per-node")?;
        let one_cpu_option = cpus_each == 0 || self.cpus_per_task.is_none();
        require(one_cpu_option, "--cpus-per-task and --cpus-per-gpu exclude each other")?;

        let mut nodes = None;
        infer(&mut nodes, per_job, per_node, ["in all", "per node", "nodes"])?;
        if let Some(count) = nodes {
            if !(self.min_nodes.unwrap_or(0)..=self.max_nodes.unwrap_or(u64::MAX)).contains(&count)
            {
                return Err(format!(
                    "{per_job} GPUs in all and {per_node} per node do not fit the number of nodes"
                ));
            }
            (self.min_nodes, self.max_nodes) = (nodes, nodes);
        }
        infer(&mut self.sockets, per_node, per_socket, ["per node", "per socket", "sockets"])?;
        let even = self.tasks.zip(self.tasks_per_gpu).is_none_or(|(tasks, each)| tasks % each == 0);
        require(even, "--ntasks must be a multiple of --ntasks-per-gpu")?;

        infer(&mut self.tasks, per_job, per_task, ["in all", "per task", "tasks"])?;
        if per_task > 0 && per_job == 0 {
            let tasks = self.tasks.ok_or("--gpus-per-task needs --ntasks or --gpus")?;
            per_job = tasks.saturating_mul(per_task);
        }
        let what = ["per node", "per task", "tasks per node"];
        infer(&mut self.tasks_per_node, per_node, per_task, what)?;
        let what = ["per socket", "per task", "tasks per socket"];
        infer(&mut self.tasks_per_socket, per_socket, per_task, what)?;
        if cpus_each > 0 && per_task > 0 {
            self.cpus_per_task = Some(cpus_each.saturating_mul(per_task));
        }
        if per_job > 0 {
            require(self.min_nodes <= Some(per_job), "there are fewer GPUs than nodes")?;
            self.max_nodes = self.max_nodes.min(Some(per_job));
        }
        Ok(())
    }
}

fn total(demands: &[Demand<'_>]) -> u64 {
    let gpus = demands.iter().filter(|demand| demand.name == "gpu");
    gpus.fold(0, |sum, demand| sum.saturating_add(demand.total))
}

/// The name, type and count of a resource.
type Item<'a> = (&'a str, Option<&'a str>, u64);

/// Reads `name[:type][:count]`, unless it asks for nothing.
fn parse_item<'a>(item: &'a str, invocation: &Invocation<'_>) -> Result<Option<Item<'a>>, String> {
    let malformed = || format!("{} is not a resource; write NAME[:TYPE]:COUNT", quoted(item));
    let assigned = item.rsplit_once('=').filter(|_| invocation.since(23, 11));
    let (resource, count) = match (assigned, item.rsplit_once(':')) {
        (Some((resource, count)), _) => (resource, amount(count).ok_or_else(malformed)?),
        (None, Some((resource, last))) => match amount(last) {
            Some(count) => (resource, count),
            None if last.is_empty() || resource.contains(':') => return Err(malformed()),
            None => (item, 1),
        },
        (None, None) => (item, 1),
    };
    let (name, kind) = resource.split_once(':').map_or((resource, None), |(n, k)| (n, Some(k)));
    let is_number = amount(name).is_some();
    if item.is_empty() || count == 0 || (is_number && invocation.since(23, 11)) {
        return Ok(None);
    }
    if is_number
        || (kind.is_some_and(|k| k.is_empty() || k.contains(':')) && !invocation.since(23, 11))
    {
        return Err(malformed());
    }
    if invocation.gres_types.is_some_and(|types| !types.iter().any(|known| known == name)) {
        return Err(format!("this cluster has no generic resource {}", quoted(name)));
    }
    Ok(Some((name, kind, count)))
}

/// A count, which may end in a multiplier such as `k`, `kib` or `kb`.
fn amount(text: &str) -> Option<u64> {
    let (number, unit) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some(number.parse::<u64>().ok()?.saturating_mul(multiplier(unit)?))
}
