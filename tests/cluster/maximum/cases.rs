//! Seeded cases: a maximum, a request that may walk past it, and perhaps an update.

use crate::dice::Dice;

/// Each amount with bounds for it. Memory is in GiB.
const AMOUNTS: &[(&str, &[u64])] = &[
    ("gpus", &[1, 2, 4, 6]),
    ("gpus", &[2, 3, 4, 8]),
    ("gpus-per-node", &[1, 2, 3]),
    ("nodes", &[1, 2]),
    ("cpus", &[4, 8, 12, 24]),
    ("cpus-per-gpu", &[2, 4, 6]),
    ("ntasks", &[2, 4, 8]),
    ("ntasks-per-node", &[2, 4, 6]),
    ("mem", &[5, 12, 24, 50]),
    ("mem-per-gpu", &[5, 12, 24]),
];

const NODES: &[&str] = &["", "", "", "-N1", "-N2", "-N1-2", "-N1-100", "-N2-4", "--spread-job"];
const TASKS: &[&str] = &[
    "",
    "",
    "-n1",
    "-n2",
    "-n3",
    "-n5",
    "-n8",
    "-n20",
    "--ntasks-per-node=2",
    "-n4 --ntasks-per-node=2",
];
const GPUS: &[&str] = &[
    "--gres=gpu:1",
    "--gres=gpu:1",
    "--gres=gpu:2",
    "--gres=gpu:a100:2",
    "--gpus=2",
    "--gpus=3",
    "--gpus=5",
    "--gpus-per-task=1",
    "--gpus-per-socket=1 --sockets-per-node=1",
    "--gpus-per-socket=a100:2 --sockets-per-node=1",
    "--gres=gpu:1 --cpus-per-gpu=3",
    "--gpus=3 --cpus-per-gpu=2",
    "--gres=gpu:1 -C a100*2",
    "--gres=gpu:1 -C [a100*1&v100*1]",
    "--gres=gpu:1 -w a1,a2",
];
const CPUS: &[&str] = &["", "", "", "-c2", "-c3", "--mincpus=3"];
const MEMORY: &[&str] = &[
    "--mem=4G",
    "--mem=10G",
    "--mem=0",
    "--mem-per-cpu=1G",
    "--mem-per-cpu=3G",
    "--mem-per-cpu=5G",
];
const LAYOUTS: &[&str] =
    &["", "", "", "", "", "--hint=nomultithread", "--ntasks-per-core=1", "--overcommit"];
/// Version 1 counts the GPUs and CPUs that such a job asks for, not those that it gets.
const WHOLE_NODES: &[&str] = &["--exclusive", "-S1", "-p whole"];
const UPDATES: &[&str] = &[
    "NumNodes=1-4",
    "NumNodes=2",
    "NumNodes=1-1",
    "Features=a100*3",
    "Features=a100",
    "Gres=gpu:1",
    "Gres=gpu:4",
    "NumTasks=6",
    "NumCPUs=20",
    "CPUsPerTask=4",
    "MinCPUsNode=6",
    "TasksPerNode=4",
    "MinMemoryCPU=4096",
    "MinMemoryNode=0",
    "Partition=gpu",
    "ReqNodeList=a1,a2,a3",
    "TresPerJob=gres:gpu:6",
];

#[derive(Debug, Clone)]
pub struct Case {
    pub number: usize,
    pub amount: &'static str,
    pub most: u64,
    pub verb: &'static str,
    pub options: String,
    pub update: Option<String>,
}

impl Case {
    pub fn draw(dice: &mut Dice, number: usize, version: usize) -> Self {
        let (amount, bounds) = dice.pick(AMOUNTS);
        let mut options = Vec::from([NODES, TASKS, LAYOUTS].map(|choices| dice.pick(choices)));
        let has_gpus = amount.contains("gpu") || dice.one_in(2);
        let elsewhere: &[_] =
            if version == 1 { &["-p cpu"] } else { &["-p cpu", "-p lean", "-p pair"] };
        options.push(dice.pick(if has_gpus { GPUS } else { elsewhere }));
        if !options.concat().contains("--cpus-per-gpu") {
            options.push(dice.pick(CPUS));
        }
        // Version 1 does not see Slurm's default.
        if (version == 1 && amount.starts_with("mem")) || dice.one_in(2) {
            let is_per_gpu = has_gpus && dice.one_in(4);
            options.push(if is_per_gpu { "--mem-per-gpu=6G" } else { dice.pick(MEMORY) });
        }
        if version == 2 && dice.one_in(6) {
            options.push(dice.pick(WHOLE_NODES));
        }
        let quoted =
            |words: &str| String::from_iter(words.split_whitespace().map(|it| format!("'{it}' ")));
        let (most, verb) =
            (dice.pick(bounds), dice.pick(&["limit", "limit", "clamp", "require", "reject"]));
        let update = dice.one_in(2).then(|| quoted(dice.pick(UPDATES)));
        // slurmctld 24.11 itself crashes when it spreads a job that has a total of GPUs.
        let has_total =
            |text: &str| ["gpus=", "per-task", "PerJob"].iter().any(|it| text.contains(it));
        if has_total(&options.concat()) || update.as_deref().is_some_and(has_total) {
            options.retain(|option| *option != "--spread-job");
        }
        Self { number, amount, most, verb, options: quoted(&options.join(" ")), update }
    }

    pub fn clamps(&self) -> bool {
        self.verb == "clamp"
    }

    /// The rule that holds this case alone to its maximum.
    pub fn rule(&self, prefix: &str) -> String {
        let Self { number, amount, most, .. } = self;
        let is_memory = amount.starts_with("mem");
        let figure = if is_memory { format!("{most}G") } else { most.to_string() };
        let max = if is_memory { format!("'{figure}'") } else { figure.clone() };
        let verb = match self.verb {
            "require" => format!("require.{amount} = '<= {figure}'"),
            "reject" => format!("when.{amount} = '> {figure}'\nreject = 'too much'"),
            _ => format!("limit.{amount}.max = {max}\nclamp = {}", self.clamps()),
        };
        format!("[[rule]]\nid = 'r{number}'\nwhen.job-name = '{prefix}{number}'\n{verb}\n")
    }
}
