use super::evidence::{MAX_RESOLVED, options, resolved};
use super::{Check, Found};
use crate::base::language::Language;
use crate::placement::Job;
use crate::request::Per;
use crate::script::Command;

pub static CHECK: Check = Check {
    name: "more-processes-than-gpus",
    is_named_only: false,
    explanation: |language| match language {
        Language::English => {
            "torchrun, accelerate or deepspeed is told to start more processes than the job has \
            GPUs, or the script names a GPU that the job will not have, as in `cuda:3` or \
            `CUDA_VISIBLE_DEVICES=3`. Such a job waits for its turn and then fails at once. The \
            check is silent on jobs that have no GPU or whole nodes, on commands in a branch or a \
            loop, and on numbers that the script works out."
        }
        Language::French => {
            "torchrun, accelerate ou deepspeed doit lancer plus de processus que le travail n'a de \
            GPU, ou le script désigne un GPU que le travail n'aura pas, comme `cuda:3` ou \
            `CUDA_VISIBLE_DEVICES=3`. Un tel travail attend son tour, puis échoue aussitôt. Rien \
            n'est signalé pour un travail sans GPU ou à nœuds entiers, une commande dans un test ou \
            une boucle, ou un nombre que le script calcule."
        }
    },
    mistakes: &[
        "#SBATCH -p gpu --gres=gpu:a100:1\ntorchrun --nproc_per_node=4 train.py",
        "#SBATCH -p gpu --gres=gpu:2 -N2\nN=4\nsrun torchrun --nproc-per-node ${N} t.py",
        "#SBATCH -p gpu -G1\ncd x && python -m torch.distributed.launch --nproc_per_node 2 t.py",
        "#SBATCH -p gpu --gres=gpu:2 -N2\naccelerate launch --num_processes 8 t.py",
        "#SBATCH -p gpu --gres=gpu:2\nuv run deepspeed --num_gpus=4 t.py",
        "#SBATCH -p gpu --gres=gpu:2\ndeepspeed --include localhost:2,3 t.py",
        "#SBATCH -p gpu --gres=gpu:1\nexport CUDA_VISIBLE_DEVICES=1\npython t.py",
        "#SBATCH -p gpu --gres=gpu:1\ndorado basecaller --device cuda:0,1 hac pod5",
    ],
    sound: &[
        "#SBATCH -p gpu --gres=gpu:a100:1\ntorchrun --nproc_per_node=1 train.py",
        "#SBATCH -p gpu --gres=gpu:2 -N2\naccelerate launch --num_processes 4 t.py",
        "#SBATCH -p gpu --gres=gpu:1\naccelerate launch --cpu --num_processes 4 t.py",
        "#SBATCH -p gpu --gres=gpu:1 --exclusive\ntorchrun --nproc_per_node=4 t.py",
        "#SBATCH -p gpu --gpus=5 -N2\ntorchrun --nproc_per_node=4 t.py",
        "#SBATCH -p gpu --gres=gpu:1\ntorchrun --nproc_per_node=gpu t.py --nproc_per_node=4",
        "#SBATCH -p gpu --gres=gpu:1\nN=4\nN=$SLURM_GPUS_ON_NODE\ntorchrun --nproc_per_node=$N t.py",
        "#SBATCH -p gpu --gres=gpu:1\n[ $1 = big ] && torchrun --nproc_per_node=4 t.py",
        "#SBATCH -p gpu --gres=gpu:1\necho torchrun --nproc_per_node=4 t.py",
        "#SBATCH -p gpu --gres=gpu:2\nCUDA_VISIBLE_DEVICES=1 python t.py --device cuda:0",
        "#SBATCH -p gpu --gres=gpu:1\nCUDA_VISIBLE_DEVICES=0,1,2,3 python t.py",
        "#SBATCH -p gpu --gres=gpu:1\napptainer exec docker://nvidia/cuda:12 ./t",
        "torchrun --nproc_per_node=4 t.py",
    ],
    test,
};

pub struct MoreProcessesThanGpus {
    pub line: u32,
    pub demand: Demand,
    /// The number of processes, or that of the GPU.
    pub asked: u64,
    /// The most that the job has, where `demand` counts them.
    pub gpus: u64,
}

/// What a word of the script asks of the job's GPUs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// This option gives the number of processes on each node.
    OnEachNode(&'static str),
    /// This option gives their number in all.
    InAll(&'static str),
    /// This variable or option gives the numbers of GPUs.
    Numbers(&'static str),
    /// `cuda:N`
    Device,
}

const VISIBLE: &str = "CUDA_VISIBLE_DEVICES";

fn test(job: &Job<'_>) -> Option<Found> {
    let script = job.options.has_gpus().then(|| job.request.script_text())??;
    let words = ["--nproc", "--num_", "--num-", "localhost:", "cuda:", "CUDA_VISIBLE_DEVICES="];
    words.into_iter().find(|word| script.mentions(word))?;
    let (on_a_node, in_all) = most_gpus(job)?;
    let commands = script.commands()?.filter(|it| !it.is_conditional && !it.only_quotes());
    let demands = commands.flat_map(|command| demands(command).map(move |it| (command, it)));
    let mut variables = 0;
    for (command, (demand, value)) in demands {
        variables += usize::from(value.starts_with('$'));
        let Some(value) = (variables <= MAX_RESOLVED).then(|| resolved(script, value))? else {
            continue;
        };
        let numbers = value.split(',').map_while(|number| number.parse::<u64>().ok());
        let (excess, gpus) = match demand {
            Demand::OnEachNode(_) => (numbers.max().filter(|&n| n > on_a_node), on_a_node),
            Demand::InAll(_) => (numbers.max().filter(|&n| n > in_all), in_all),
            // CUDA keeps the GPUs that come before the first one that is missing.
            Demand::Numbers(VISIBLE) => (numbers.take(1).find(|&n| n >= on_a_node), on_a_node),
            Demand::Numbers(_) | Demand::Device => {
                (numbers.max().filter(|&n| n >= on_a_node), on_a_node)
            }
        };
        if let Some(asked) = excess {
            let found =
                MoreProcessesThanGpus { line: script.line(command.offset), demand, asked, gpus };
            return Some(Found::MoreProcessesThanGpus(found));
        }
    }
    None
}

/// The most GPUs that the job may get on one node, and in all.
fn most_gpus(job: &Job<'_>) -> Option<(u64, u64)> {
    let (options, shape) = (&job.options, &job.shape);
    let gets_whole_nodes = options.is_exclusive()
        || job.terms().is_some_and(|all| all.iter().any(|terms| terms.partition.exclusive));
    if gets_whole_nodes || job.request.fields.het_job_offset.is_some() {
        return None;
    }
    let in_all = if shape.nodes_are_settled { shape.gpus } else { u64::MAX };
    Some(match options.gpus().next()?.per {
        per if options.gpus().any(|gpu| gpu.per != per) => return None,
        Per::Node => (shape.gpus_per_node, in_all),
        Per::Task if options.ntasks_per_node.is_some() => (shape.gpus_per_node, in_all),
        Per::Task | Per::Job => (shape.gpus, shape.gpus),
        Per::Socket => return None,
    })
}

/// Each demand of a command, with its value.
fn demands(command: Command<'_>) -> impl Iterator<Item = (Demand, &str)> {
    let visible = command.assignments().filter(|(name, _)| *name == VISIBLE);
    let devices = command.arguments().filter_map(|word| {
        word.rsplit('=').next()?.strip_prefix("cuda:").map(|numbers| (Demand::Device, numbers))
    });
    let visible = visible.map(|(_, value)| (Demand::Numbers(VISIBLE), value));
    launched(command).into_iter().chain(visible).chain(devices)
}

fn launched(command: Command<'_>) -> Option<(Demand, &str)> {
    use Demand::{InAll, Numbers, OnEachNode};
    let mut words = command.words();
    let known: &[Demand] = words.find_map(|word| match word.rsplit('/').next()? {
        "torchrun" | "torch.distributed.run" | "torch.distributed.launch" => Some(
            &[
                OnEachNode("--nproc_per_node"),
                OnEachNode("--nproc-per-node"),
                OnEachNode("--nproc"),
            ][..],
        ),
        "accelerate" => Some(&[InAll("--num_processes"), InAll("--num-processes")]),
        "deepspeed" => Some(&[OnEachNode("--num_gpus"), Numbers("--include")]),
        _ => None,
    })?;
    // What follows the program's name is the program's own.
    let own = words.take_while(|word| !word.ends_with(".py"));
    own.clone().all(|word| word != "--cpu").then_some(())?;
    options(own).find_map(|(option, value)| {
        let is_it = |it: &&Demand| matches!(it, OnEachNode(name) | InAll(name) | Numbers(name) if *name == option);
        Some((*known.iter().find(is_it)?, value.strip_prefix("localhost:").unwrap_or(value)))
    })
}
