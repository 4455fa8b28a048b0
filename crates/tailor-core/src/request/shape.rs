//! How many nodes, tasks, CPUs and GPUs a request comes to, whichever options say so.

use super::{Gres, MemoryRequest, Options, Per};

/// The most that one node can give the job, where known.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Capacity {
    pub gpus: Option<u64>,
    pub cpus: Option<u64>,
    pub memory: Option<u64>,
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
    /// The scheduler has no say in the node count.
    pub nodes_are_settled: bool,
    /// The scheduler has no say in how many GPUs go with a task.
    pub gpus_per_task_are_settled: bool,
}

/// GPU counts by what they are per. Sockets are folded into nodes.
struct Gpus {
    job: u64,
    node: u64,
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
        Self { job, node: node.max(on_sockets), task }
    }

    fn on_a_node(&self, nodes: u64, tasks_per_node: u64) -> u64 {
        self.job.div_ceil(nodes).max(self.node).max(self.task.saturating_mul(tasks_per_node))
    }
}

/// `total / each` rounded up, or 0 if either is not known.
fn needed(total: impl Into<Option<u64>>, each: impl Into<Option<u64>>) -> u64 {
    match (total.into(), each.into()) {
        (Some(total), Some(each @ 1..)) => total.div_ceil(each),
        _ => 0,
    }
}

impl Shape {
    /// The shape that the options alone imply.
    pub fn stated(options: &Options) -> Self {
        Self::new(options, Capacity::default())
    }

    pub fn new(options: &Options, capacity: Capacity) -> Self {
        let gpus = Gpus::of(options, |_| true);
        let tasks =
            (options.ntasks).or(Some(needed(gpus.job, gpus.task)).filter(|&tasks| tasks > 0)).or(
                options.ntasks_per_gpu.filter(|_| gpus.job > 0).map(|n| n.saturating_mul(gpus.job)),
            );
        // From Slurm 23.02, a node count below the length of the list picks among its nodes.
        let least =
            (options.nodes.map(|range| range.min).or(options.named_nodes).unwrap_or(1).max(1))
                .max(needed(tasks, options.ntasks_per_node))
                .max(needed(gpus.job, gpus.node));
        let spreads = tasks.is_some() || gpus.job > 0;
        let most = [
            options.nodes.and_then(|range| range.max),
            tasks,
            (gpus.job > 0).then_some(gpus.job),
            (gpus.job > 0 && gpus.node > 0).then_some(least),
            tasks.and(options.ntasks_per_node).and(options.nodes.is_none().then_some(least)),
            (!spreads && options.nodes.is_none_or(|range| range.max.is_none())).then_some(least),
        ];
        let most = most.into_iter().flatten().min().unwrap_or(u64::MAX).max(least);

        let tight = Self::on(least, tasks, &gpus, options);
        let memory = match options.memory {
            Some(MemoryRequest::PerCpu(each)) => each.0.saturating_mul(tight.cpus),
            Some(MemoryRequest::PerGpu(each)) => each.0.saturating_mul(tight.gpus),
            _ => 0,
        };
        let mut nodes = needed(tight.gpus, capacity.gpus);
        if tasks.is_some() {
            // A task cannot straddle two nodes.
            let per_node =
                |total, room: Option<u64>| room.map(|r| r / needed(total, tight.tasks).max(1));
            nodes = (nodes.max(needed(tasks, per_node(tight.cpus, capacity.cpus))))
                .max(needed(tasks, per_node(memory, capacity.memory)));
        }
        let nodes = if spreads { nodes.clamp(least, most) } else { least };

        let settled = least == most;
        let tasks_per_node_settled =
            settled || tasks.is_none() || options.ntasks_per_node.is_some();
        let gpus_per_node_settled = gpus.node > 0 || gpus.job == 0 || most == 1;
        Self {
            nodes_are_settled: settled,
            gpus_per_task_are_settled: (tasks_per_node_settled && gpus_per_node_settled)
                || gpus.task > 0
                || options.ntasks_per_gpu.is_some(),
            ..if nodes == least { tight } else { Self::on(nodes, tasks, &gpus, options) }
        }
    }

    fn on(nodes: u64, tasks: Option<u64>, asked: &Gpus, options: &Options) -> Self {
        let on_gpus = options.ntasks_per_gpu.map(|each| each.saturating_mul(asked.node));
        let per_node = options.ntasks_per_node.or(on_gpus).unwrap_or(1);
        let tasks = tasks.unwrap_or(per_node.saturating_mul(nodes)).max(1);
        let tasks_per_node = tasks.div_ceil(nodes);

        let gpus = (asked.job.max(asked.node.saturating_mul(nodes)))
            .max(asked.task.saturating_mul(tasks))
            .max(needed(tasks, options.ntasks_per_gpu));
        let gpus_per_node = asked.on_a_node(nodes, tasks_per_node).max(gpus.div_ceil(nodes));

        let cpus_for = |tasks: u64, gpus: u64, nodes: u64| {
            let owners = if options.overcommit { nodes } else { tasks };
            (options.cpus_per_task.unwrap_or(1).saturating_mul(owners))
                .max(options.cpus_per_gpu.unwrap_or(0).saturating_mul(gpus))
                .max(options.cpus_per_node.unwrap_or(0).saturating_mul(nodes))
        };
        let cpus = cpus_for(tasks, gpus, nodes).max(options.cpus.unwrap_or(0));
        let cpus_per_node = cpus_for(tasks_per_node, gpus_per_node, 1).max(cpus.div_ceil(nodes));
        Self {
            nodes,
            tasks,
            tasks_per_node,
            gpus,
            gpus_per_node,
            cpus,
            cpus_per_node,
            ..Self::default()
        }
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
