//! How many nodes, tasks, CPUs and GPUs a request comes to, whichever options say so.

use super::{Gres, MemoryRequest, Options, Per};

/// The most that one node can give the job, where known.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Capacity {
    pub gpus: Option<u64>,
    pub cpus: Option<u64>,
    pub memory: Option<u64>,
    pub sockets: Option<u64>,
}

/// A request laid out on the fewest nodes that can hold it. Counts saturate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Shape {
    pub nodes: u64,
    pub tasks: u64,
    pub tasks_per_node: u64,
    pub gpus: u64,
    pub gpus_per_node: u64,
    pub cpus: u64,
    pub cpus_per_node: u64,
    /// The most nodes that Slurm may lay it out on.
    pub most_nodes: u64,
    /// The scheduler has no say in the node count.
    pub nodes_are_settled: bool,
    /// The scheduler has no say in how many GPUs go with a task.
    pub gpus_per_task_are_settled: bool,
}

/// GPU counts by what they are per. `node` includes those on the sockets asked for.
struct Gpus {
    job: u64,
    node: u64,
    socket: u64,
    task: u64,
}

impl Gpus {
    fn of(options: &Options, counts: impl Fn(&Gres) -> bool) -> Self {
        let [mut job, mut node, mut socket, mut task] = [0_u64; 4];
        for item in options.gpus().filter(|item| counts(item)) {
            let sum = match item.per {
                Per::Job => &mut job,
                Per::Node => &mut node,
                Per::Socket => &mut socket,
                Per::Task => &mut task,
            };
            *sum = sum.saturating_add(item.count);
        }
        let on_sockets = socket.saturating_mul(options.sockets_per_node.unwrap_or(1));
        Self { job, node: node.max(on_sockets), socket, task }
    }

    fn on_a_node(&self, nodes: u64, tasks_per_node: u64) -> u64 {
        self.job.div_ceil(nodes).max(self.node).max(self.task.saturating_mul(tasks_per_node))
    }
}

/// How many of `each` it takes to hold `total`, if both are known and above zero.
fn needed(total: Option<u64>, each: Option<u64>) -> Option<u64> {
    Some(positive(total?)?.div_ceil(positive(each?)?))
}

fn positive(count: u64) -> Option<u64> {
    (count > 0).then_some(count)
}

/// A request whose node count is yet to be chosen.
struct Demand<'a> {
    options: &'a Options,
    gpus: Gpus,
    /// The task count, unless it follows from the node count.
    tasks: Option<u64>,
}

impl<'a> Demand<'a> {
    fn of(options: &'a Options) -> Self {
        let gpus = Gpus::of(options, |_| true);
        let from_gpus_per_task = needed(Some(gpus.job), Some(gpus.task));
        let from_tasks_per_gpu = || positive(options.ntasks_per_gpu?.saturating_mul(gpus.job));
        let tasks = options.ntasks.or(from_gpus_per_task).or_else(from_tasks_per_gpu);
        Self { options, gpus, tasks }
    }

    /// Whether it states a total, which Slurm spreads over as many nodes as it takes.
    fn spreads(&self) -> bool {
        self.tasks.is_some() || self.gpus.job > 0 || self.options.cpus.is_some()
    }

    fn nodes_for_gpus(&self) -> Option<u64> {
        needed(Some(self.gpus.job), Some(self.gpus.node))
    }

    fn fewest_nodes(&self) -> u64 {
        // From Slurm 23.02, a node count below the length of the list picks among its nodes.
        let stated = self.options.nodes.map(|range| range.min).or(self.options.named_nodes);
        let for_tasks = needed(self.tasks, self.options.ntasks_per_node);
        let features = self.options.constraint.iter().chain(&self.options.prefer);
        let counted = features.filter_map(|features| features.counted_nodes()).max();
        stated.max(for_tasks).max(self.nodes_for_gpus()).max(counted).unwrap_or(1).max(1)
    }

    fn most_nodes(&self, fewest: u64) -> u64 {
        let Options { nodes, ntasks_per_node, spread_job, .. } = self.options;
        let stated = nodes.and_then(|range| range.max);
        // Slurm spreads a job over as many nodes as it would have had tasks.
        let spread = ntasks_per_node
            .filter(|_| *spread_job && stated.is_none() && self.tasks.is_none())
            .map(|each| each.saturating_mul(fewest));
        let stated = stated.or(spread.map(|most| most.min(self.options.node_cap.unwrap_or(most))));
        let is_fixed = self.nodes_for_gpus().is_some()
            || (nodes.is_none()
                && self.tasks.is_some()
                && ntasks_per_node.is_some()
                && !spread_job)
            || (stated.is_none() && !self.spreads());
        // Each node has at least one task or CPU, and one of the job's GPUs.
        let ceilings = [
            stated.or(self.options.node_cap),
            self.tasks.or(self.options.cpus.filter(|_| stated.is_none())),
            positive(self.gpus.job).or(needed(self.tasks, self.options.ntasks_per_gpu)),
        ];
        let ceiling = ceilings.into_iter().flatten().min().unwrap_or(u64::MAX);
        if is_fixed { fewest } else { ceiling.max(fewest) }
    }

    /// How many nodes of that capacity the totals of `shape` take.
    fn nodes_to_hold(&self, shape: &Shape, capacity: Capacity) -> Option<u64> {
        let memory = match self.options.memory {
            Some(MemoryRequest::PerCpu(each)) => each.0.saturating_mul(shape.cpus),
            Some(MemoryRequest::PerGpu(each)) => each.0.saturating_mul(shape.gpus),
            Some(MemoryRequest::WholeNode | MemoryRequest::PerNode(_)) | None => 0,
        };
        // A task cannot straddle two nodes.
        let for_tasks = |total: u64, room: Option<u64>| {
            needed(self.tasks, Some(room? / total.div_ceil(shape.tasks).max(1)))
        };
        needed(Some(shape.gpus), capacity.gpus)
            .max(for_tasks(shape.cpus, capacity.cpus))
            .max(for_tasks(memory, capacity.memory))
    }

    /// Laid out evenly.
    fn on(&self, nodes: u64) -> Shape {
        let Self { options, gpus: asked, .. } = self;
        let on_gpus = options.ntasks_per_gpu.map(|each| each.saturating_mul(asked.node));
        let per_node = options.ntasks_per_node.or(on_gpus).unwrap_or(1);
        let tasks = self.tasks.unwrap_or(per_node.saturating_mul(nodes)).max(1);
        let tasks_per_node = tasks.div_ceil(nodes);

        let gpus = (asked.job.max(asked.node.saturating_mul(nodes)))
            .max(asked.task.saturating_mul(tasks))
            .max(needed(Some(tasks), options.ntasks_per_gpu).unwrap_or(0));
        let gpus_per_node = asked.on_a_node(nodes, tasks_per_node).max(gpus.div_ceil(nodes));

        let cpus = self.cpus_for(tasks, gpus, nodes).max(options.cpus.unwrap_or(0));
        let cpus_per_node =
            self.cpus_for(tasks_per_node, gpus_per_node, 1).max(cpus.div_ceil(nodes));
        let totals = Shape { nodes, tasks, gpus, cpus, ..Shape::default() };
        Shape { tasks_per_node, gpus_per_node, cpus_per_node, ..totals }
    }

    fn cpus_for(&self, tasks: u64, gpus: u64, nodes: u64) -> u64 {
        let options = self.options;
        let owners = if options.overcommit { nodes } else { tasks };
        (options.cpus_per_task.unwrap_or(1).saturating_mul(owners))
            .max(options.cpus_per_gpu.unwrap_or(0).saturating_mul(gpus))
            .max(options.cpus_per_node.unwrap_or(0).saturating_mul(nodes))
    }

    /// `even`, with as much on one node as the other nodes can spare and that node can hold.
    fn uneven(&self, even: Shape, capacity: Capacity) -> Shape {
        let Self { options, gpus: asked, .. } = self;
        let fullest = |total: u64, evenly: u64, room: Option<u64>| {
            total.saturating_sub(even.nodes - 1).min(room.unwrap_or(u64::MAX)).max(evenly)
        };
        let fitting = |room: Option<u64>, each: u64| room?.checked_div(each);
        let (mut tasks, mut gpus) = (even.tasks_per_node, even.gpus_per_node);

        if asked.node == 0 {
            let room = [capacity.gpus, fitting(capacity.cpus, options.cpus_per_gpu.unwrap_or(0))];
            gpus = fullest(even.gpus, gpus, room.into_iter().flatten().min());
        }
        if self.tasks.is_some() {
            let cpus = capacity.cpus.filter(|_| !options.overcommit);
            let room = [
                options.ntasks_per_node,
                options.ntasks_per_gpu.map(|each| each.saturating_mul(gpus)),
                fitting(Some(gpus), asked.task),
                fitting(cpus, options.cpus_per_task.unwrap_or(1)),
            ];
            tasks = fullest(even.tasks, tasks, room.into_iter().flatten().min());
        }
        if asked.task > 0 {
            gpus = gpus.min(asked.task.saturating_mul(tasks)).max(even.gpus_per_node);
        }
        let of_total = fullest(options.cpus.unwrap_or(0), even.cpus_per_node, capacity.cpus);
        let cpus_per_node = self.cpus_for(tasks, gpus, 1).max(of_total);
        Shape { tasks_per_node: tasks, gpus_per_node: gpus, cpus_per_node, ..even }
    }
}

impl Shape {
    /// The shape that the options alone imply.
    pub fn stated(options: &Options) -> Self {
        Self::new(options, Capacity::default())
    }

    /// The shape on exactly that many nodes.
    pub fn on(options: &Options, nodes: u64) -> Self {
        Demand::of(options).on(nodes.max(1))
    }

    /// The most nodes that the options allow.
    pub fn most_nodes(options: &Options) -> u64 {
        let demand = Demand::of(options);
        demand.most_nodes(demand.fewest_nodes())
    }

    pub fn new(options: &Options, capacity: Capacity) -> Self {
        let demand = Demand::of(options);
        let fewest = demand.fewest_nodes();
        let most = demand.most_nodes(fewest);
        let mut shape = demand.on(fewest);
        let to_hold = demand.nodes_to_hold(&shape, capacity);
        if let Some(nodes) = to_hold.filter(|&nodes| nodes > fewest && demand.spreads()) {
            shape = demand.on(nodes.min(most));
        }

        let Demand { gpus, tasks, .. } = demand;
        let knows_tasks_per_node =
            fewest == most || tasks.is_none() || options.ntasks_per_node.is_some();
        let knows_gpus_per_node = gpus.node > 0 || gpus.job == 0 || most == 1;
        let ties_gpus_to_tasks = gpus.task > 0 || options.ntasks_per_gpu.is_some();
        shape.most_nodes = most;
        shape.nodes_are_settled = fewest == most;
        shape.gpus_per_task_are_settled =
            ties_gpus_to_tasks || (knows_tasks_per_node && knows_gpus_per_node);
        shape
    }

    /// The most that the same request can come to on `nodes` nodes: laid out evenly, and with the
    /// amounts per node of its fullest one.
    pub fn at_most(self, options: &Options, capacity: Capacity, nodes: u64) -> [Self; 2] {
        let mut demand = Demand::of(options);
        // `--sockets-per-node` is a minimum: each socket on which the job has a CPU brings GPUs.
        let cpus = demand.uneven(demand.on(nodes), capacity).cpus_per_node;
        let cpus = if options.is_exclusive() { capacity.cpus.unwrap_or(cpus) } else { cpus };
        let on_sockets =
            demand.gpus.socket.saturating_mul(capacity.sockets.unwrap_or(cpus).min(cpus));
        demand.gpus.node = demand.gpus.node.max(on_sockets.min(capacity.gpus.unwrap_or(u64::MAX)));

        let Self { most_nodes, nodes_are_settled, gpus_per_task_are_settled, .. } = self;
        let even =
            Self { most_nodes, nodes_are_settled, gpus_per_task_are_settled, ..demand.on(nodes) };
        [even, demand.uneven(even, capacity)]
    }

    /// How many GPUs of each type are on one node.
    pub fn gpus_by_kind<'a>(&self, options: &'a Options) -> Vec<(Option<&'a str>, u64)> {
        let kinds = options.gpu_kinds();
        let is_alone = kinds.len() == 1;
        let count = |kind: Option<&str>| {
            let asked = Gpus::of(options, |item| item.kind.as_deref() == kind);
            if is_alone {
                self.gpus_per_node
            } else {
                asked.on_a_node(self.nodes, self.tasks_per_node)
            }
        };
        kinds.into_iter().map(|kind| (kind, count(kind))).collect()
    }
}
