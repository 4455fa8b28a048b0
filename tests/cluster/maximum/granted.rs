//! What a running job was given, from `scontrol -d show job`.

use tailor_core::hosts;

use super::cases::Case;

#[derive(Debug)]
pub struct Granted {
    nodes: Vec<OnNode>,
    tasks: Vec<u64>,
}

#[derive(Debug, Clone)]
struct OnNode {
    threads: u64,
    cpus: u64,
    mib: u64,
    gpus: u64,
}

impl Granted {
    pub fn parse(text: &str) -> Self {
        let mut nodes = Vec::new();
        for line in text.lines().filter(|line| line.contains("CPU_IDs=")) {
            let value = |key| line.split(' ').find_map(|word| word.strip_prefix(key)).unwrap_or("");
            let cpus = hosts::expand(&format!("cpu[{}]", value("CPU_IDs="))).unwrap().len() as u64;
            // As in `gpu:a100:2(IDX:0-1)`.
            let gpus = value("GRES=").split('(').next().and_then(|gres| gres.rsplit(':').next());
            let gpus = gpus.and_then(|count| count.parse().ok()).unwrap_or(0);
            for name in hosts::expand(value("Nodes=")).unwrap() {
                let threads = if name.starts_with('a') { 2 } else { 1 };
                nodes.push(OnNode { threads, cpus, mib: value("Mem=").parse().unwrap(), gpus });
            }
        }
        assert!(!nodes.is_empty(), "no allocation in\n{text}");
        // As in `2(x3),1`.
        let tasks = text.lines().find_map(|line| line.strip_prefix("Tasks=")).unwrap().split(',');
        let tasks = tasks.flat_map(|item| {
            let (count, times) = item.trim_end_matches(')').split_once("(x").unwrap_or((item, "1"));
            vec![count.parse().unwrap(); times.parse().unwrap()]
        });
        Self { nodes, tasks: tasks.collect() }
    }

    pub fn exceeds(&self, case: &Case) -> bool {
        let sum = |of: &dyn Fn(&OnNode) -> u64| self.nodes.iter().map(of).sum::<u64>();
        let any = |of: &dyn Fn(&OnNode) -> bool| self.nodes.iter().any(of);
        // The threads that only fill up a core do not count.
        let uses_cores = ["nomultithread", "per-core=1"].iter().any(|it| case.options.contains(it));
        let cpus = sum(&|node| match uses_cores {
            true => node.cpus / node.threads,
            false => node.cpus + 1 - node.threads,
        });
        let (gpus, most) = (sum(&|node| node.gpus), case.most);
        // Without a task count, this variable tells how many would fit.
        let states_tasks = ["'-n", "--ntasks-per-node"].iter().any(|it| case.options.contains(it));
        let tasks = if states_tasks { self.tasks.clone() } else { vec![1; self.nodes.len()] };
        match case.amount {
            "nodes" => self.nodes.len() as u64 > most,
            "gpus" => gpus > most,
            "gpus-per-node" => any(&|node| node.gpus > most),
            "cpus" => cpus > most,
            "cpus-per-gpu" => gpus > 0 && cpus > most * gpus,
            "ntasks" => tasks.iter().sum::<u64>() > most,
            "ntasks-per-node" => tasks.iter().any(|&tasks| tasks > most),
            "mem" => any(&|node| node.mib > most << 10),
            "mem-per-gpu" => gpus > 0 && sum(&|node| node.mib) > (most << 10) * gpus,
            other => panic!("no measure for {other}"),
        }
    }
}
