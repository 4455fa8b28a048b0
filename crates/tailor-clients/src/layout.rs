//! The counts of nodes, tasks and CPUs that a client works out from its options.

use tailor_core::{JobFields, hosts};

use crate::given::Given;
use crate::program::Program;
use crate::refusal::{Refusal, quoted};
use crate::values;

/// Nodes and tasks, while they are being reconciled.
struct Layout {
    nodes_set: bool,
    min_nodes: u32,
    /// 0 if it is open.
    max_nodes: u32,
    tasks_set: bool,
    tasks: u32,
    tasks_per_node: Option<u32>,
    /// Sockets per node, cores per socket and threads per core.
    topology: [Option<u32>; 3],
    tasks_per_core: Option<u32>,
    /// Sorted, each once.
    hosts: Vec<String>,
}

/// Fills in the size of the job. `cpus_per_task` is what `-c` or its equivalent says.
pub fn derive(
    given: &Given<'_>,
    cpus_per_task: Option<u32>,
    fields: &mut JobFields,
) -> Result<(), Refusal> {
    let invocation = given.invocation;
    let listed = listed_hosts(given)?;
    let arbitrary = given.text("distribution").is_some_and(values::is_arbitrary)
        || (!listed.is_empty() && given.last_of(&["nodelist", "nodefile"]).is_none());
    if arbitrary && (listed.is_empty() || (given.is_typed("nodes") && invocation.since(23, 11))) {
        let message = "an arbitrary distribution needs --nodelist, and excludes --nodes";
        return Err(given.refusal(&["distribution"], message));
    }

    let mut layout = Layout::new(given, listed.clone());
    layout.apply_hint(given)?;
    if arbitrary && invocation.program == Program::Srun {
        layout.one_task_per_listed_host(listed.len());
    }
    layout.reconcile(given);
    if arbitrary {
        let repeats_count = invocation.since(23, 2);
        layout.one_task_per_listed_host(if repeats_count {
            listed.len()
        } else {
            layout.hosts.len()
        });
    }
    if let (Some(tasks), Some(threads)) = (layout.tasks_per_core, layout.topology[2]) {
        if tasks > threads && invocation.since(23, 2) {
            let message = "--ntasks-per-core exceeds --threads-per-core";
            return Err(given.refusal(&["ntasks-per-core", "threads-per-core"], message));
        }
    }

    let hosts = if arbitrary && invocation.since(23, 11) { &listed } else { &layout.hosts };
    fields.req_nodes = Some(hosts).filter(|hosts| !hosts.is_empty()).map(|h| hosts::compress(h));
    layout.write(given, cpus_per_task, fields);
    Ok(())
}

/// The hosts that the job asks for, as they were listed.
fn listed_hosts(given: &Given<'_>) -> Result<Vec<String>, Refusal> {
    let from_variable = || Some(("nodefile", given.invocation.env.get("SLURM_HOSTFILE")?.as_str()));
    let Some((key, value)) = given.last_of(&["nodelist", "nodefile"]).or_else(from_variable) else {
        return Ok(Vec::new());
    };
    let list = hosts_in(given, key, value)?;
    hosts::expand(&list)
        .ok_or_else(|| given.refusal(&[key], format!("{} is not a list of hosts", quoted(&list))))
}

/// The value of an option that lists hosts, or names a file that does.
pub fn hosts_in(given: &Given<'_>, key: &str, value: &str) -> Result<String, Refusal> {
    if key != "nodefile" && !value.contains('/') {
        return Ok(value.to_owned());
    }
    let text = (given.invocation.read_file)(value).ok_or_else(|| {
        given.refusal(&[key], format!("the file of hosts {} cannot be read", quoted(value)))
    })?;
    let lines = text.lines().filter_map(|line| line.split('#').next());
    let list = lines.collect::<Vec<_>>().join(",");
    Ok(hosts::expand(&list).map_or(list, |hosts| hosts::compress(&hosts)))
}

/// A count as it arrives in a 16-bit field.
pub fn narrow(count: impl Into<u64>) -> Option<u16> {
    const UNSET: u16 = 0xfffe;
    u16::try_from(count.into() & 0xffff).ok().filter(|&count| count != UNSET)
}

fn length(count: usize) -> u32 {
    u32::try_from(count).unwrap_or(u32::MAX)
}

impl Layout {
    fn new(given: &Given<'_>, mut hosts: Vec<String>) -> Self {
        let release = given.invocation.release;
        let nodes = given.text("nodes").and_then(|text| values::node_range(text, release));
        let (min_nodes, max_nodes) = nodes.unwrap_or((1, 0));
        let mut index = 0..;
        let topology = ["sockets-per-node", "cores-per-socket", "threads-per-core"].map(|key| {
            let index = index.next()?;
            match given.last_of(&[key, "extra-node-info"])? {
                ("extra-node-info", all) => values::topology(all)?[index],
                (_, count) => values::count(count),
            }
        });
        hosts::sort_unique(&mut hosts);
        Self {
            nodes_set: nodes.is_some(),
            min_nodes,
            max_nodes,
            tasks_set: given.has("ntasks"),
            tasks: given.count("ntasks").unwrap_or(1),
            tasks_per_node: given.count("ntasks-per-node"),
            topology,
            tasks_per_core: given.count("ntasks-per-core"),
            hosts,
        }
    }

    fn apply_hint(&mut self, given: &Given<'_>) -> Result<(), Refusal> {
        for hint in given.text("hint").iter().flat_map(|hints| hints.split(',')) {
            let [sockets, cores, _] = self.topology;
            self.topology = match hint.to_ascii_lowercase().as_str() {
                "compute_bound" => [None, None, Some(1)],
                "memory_bound" => [sockets, Some(1), Some(1)],
                "nomultithread" => [sockets, cores, Some(1)],
                "multithread" => {
                    self.tasks_per_core = Some(JobFields::ANY_TASKS_PER_CORE.into());
                    [sockets, cores, None]
                }
                _ => {
                    let hints = "compute_bound, memory_bound, multithread or nomultithread";
                    let message = format!("--hint takes {hints}, not {}", quoted(hint));
                    return Err(given.refusal(&["hint"], message));
                }
            };
        }
        Ok(())
    }

    fn set_tasks(&mut self, tasks: u32) {
        (self.tasks, self.tasks_set) = (tasks, true);
    }

    fn has_fixed_nodes(&self) -> bool {
        self.max_nodes == 0 || self.min_nodes == self.max_nodes
    }

    /// The tasks that `--ntasks-per-node` implies, if nothing says how many there are.
    fn implied_tasks(&self) -> Option<u32> {
        let per_node = self.tasks_per_node.filter(|_| !self.tasks_set)?;
        Some(per_node.saturating_mul(self.min_nodes))
    }

    fn one_task_per_listed_host(&mut self, listed: usize) {
        if !self.tasks_set {
            self.set_tasks(length(listed));
        }
        if !self.nodes_set {
            let count = length(self.hosts.len());
            (self.nodes_set, self.min_nodes, self.max_nodes) = (true, count, count);
        }
    }

    fn reconcile(&mut self, given: &Given<'_>) {
        let invocation = given.invocation;
        let is_srun = invocation.program == Program::Srun;
        let is_oldest = !invocation.since(23, 2);

        let hosts_give_nodes = !self.hosts.is_empty() && (!self.nodes_set || is_oldest);
        if hosts_give_nodes {
            self.min_nodes = self.min_nodes.max(length(self.hosts.len()));
            self.nodes_set = true;
        }
        if is_oldest
            && !is_srun
            && (self.has_fixed_nodes() || invocation.program == Program::Salloc)
        {
            self.implied_tasks().into_iter().for_each(|tasks| self.set_tasks(tasks));
        }

        let has_shape = self.nodes_set || given.has("extra-node-info");
        let per_node_decides = self.tasks_per_node.is_some() && !is_oldest;
        if has_shape && self.has_fixed_nodes() && !self.tasks_set && !per_node_decides {
            self.tasks = self.min_nodes.max(1);
            let given = self.topology.iter().flatten();
            if given.clone().count() >= if is_srun { 3 } else { 1 } {
                self.set_tasks(given.fold(self.tasks, |tasks, &count| tasks.saturating_mul(count)));
            }
        } else if self.nodes_set && self.tasks_set {
            self.max_nodes = self.max_nodes.min(self.tasks);
            if self.tasks < self.min_nodes {
                (self.min_nodes, self.max_nodes) = (self.tasks, self.tasks);
                if hosts_give_nodes && (is_oldest || is_srun) {
                    self.hosts.truncate(self.tasks as usize);
                }
            }
            if is_srun && self.tasks_per_node.is_some() {
                let inherited = |key| given.has(key) && !given.is_typed(key);
                if !is_oldest && inherited("ntasks") && !inherited("nodes") {
                    self.tasks_set = false;
                } else if !invocation.since(24, 5) {
                    let even = self.tasks.checked_div(self.min_nodes);
                    self.tasks_per_node.take_if(|count| even.is_some_and(|even| even != *count));
                }
            }
        }
        if is_srun {
            self.implied_tasks().into_iter().for_each(|tasks| self.set_tasks(tasks));
        }
    }

    fn write(&self, given: &Given<'_>, cpus_per_task: Option<u32>, fields: &mut JobFields) {
        let invocation = given.invocation;
        let implied = self.implied_tasks().filter(|_| self.has_fixed_nodes());
        let tasks = implied.unwrap_or(self.tasks);
        fields.overcommit = given.has("overcommit");
        fields.min_cpus = Some(match cpus_per_task {
            _ if fields.overcommit => self.min_nodes.max(1),
            Some(cpus) => tasks.saturating_mul(cpus),
            None if self.nodes_set && self.min_nodes == 0 => 0,
            None => tasks,
        });
        fields.cpus_set = cpus_per_task.is_some();
        fields.cpus_per_task = cpus_per_task.and_then(narrow);
        fields.pn_min_cpus = given.count("mincpus").max(cpus_per_task).and_then(narrow);
        fields.ntasks_set = self.tasks_set;
        fields.num_tasks = self.tasks_set.then_some(self.tasks);
        if self.nodes_set {
            fields.min_nodes = Some(self.min_nodes);
            fields.max_nodes = Some(self.max_nodes).filter(|&most| most > 0);
        } else if self.tasks_set && invocation.since(23, 11) {
            fields.min_nodes = self.tasks_per_node.map(|per_node| self.tasks.div_ceil(per_node));
        }
        fields.ntasks_per_node = self.tasks_per_node.and_then(narrow);
        fields.ntasks_per_tres = given.count("ntasks-per-gpu").and_then(narrow);
        fields.ntasks_per_core = self.tasks_per_core.and_then(narrow);
        fields.sockets_per_node = self.topology[0].and_then(narrow);
        fields.spread_job = given.has("spread-job");
        fields.use_min_nodes = given.has("use-min-nodes");
        fields.core_spec = given.last_of(&["core-spec", "thread-spec"]).and_then(|(key, count)| {
            let unit = if key == "thread-spec" { JobFields::THREAD_SPEC } else { 0 };
            Some(count.parse::<u16>().ok()? | unit)
        });
        fields.cores_per_socket = self.topology[1].and_then(narrow);
        fields.threads_per_core = self.topology[2].and_then(narrow);
    }
}
