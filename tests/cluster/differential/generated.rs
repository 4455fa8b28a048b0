//! Seeded requests: random options, in random spellings, given in each way that a client takes.

use super::request::Specimen;
use crate::dice::Dice;

/// An option, its letter, the end of its variable's name, one chance in how many, and its values.
/// An empty value makes a flag.
const OPTIONS: &[(&str, &str, &str, u64, &[&str])] = &[
    ("account", "A", "ACCOUNT", 6, &["lab", "Physics"]),
    ("array", "a", "ARRAY_INX", 15, &["1-9:2%2", "0-999"]),
    ("chdir", "D", "", 15, &["/tmp", ".."]),
    ("constraint", "C", "CONSTRAINT", 3, &["a100", "mps", "a100|h100", "h100&mps", "[a100|h100]"]),
    ("cores-per-socket", "", "", 25, &["2"]),
    ("cpus-per-gpu", "", "CPUS_PER_GPU", 12, &["2", "40"]),
    ("cpus-per-task", "c", "CPUS_PER_TASK", 3, &["1", "4", "10", "48"]),
    ("distribution", "m", "DISTRIBUTION", 25, &["cyclic", "block:block", "*:fcyclic,pack"]),
    ("exclude", "x", "", 20, &["n[3-4]"]),
    ("exclusive", "", "EXCLUSIVE", 8, &["", "", "user", "topo"]),
    ("export", "", "EXPORT", 12, &["NONE", "ALL,TAILOR_QUIET=1", "LANG"]),
    ("extra-node-info", "B", "", 30, &["2:2", "1:4:2", "*:*:1"]),
    ("gpus", "G", "GPUS", 7, &["2", "4", "6", "3g.20gb:2", "0"]),
    ("gpus-per-node", "", "GPUS_PER_NODE", 7, &["1", "2", "8", "1g.5gb:2"]),
    ("gpus-per-socket", "", "GPUS_PER_SOCKET", 30, &["1"]),
    ("gpus-per-task", "", "GPUS_PER_TASK", 10, &["1", "2", "3g.20gb:1", "a100:1,h100:1"]),
    ("gres", "", "GRES", 2, GRES),
    ("hint", "", "HINT", 6, &["nomultithread", "multithread", "compute_bound", "memory_bound"]),
    ("job-name", "J", "JOB_NAME", 8, &["test", "two words", "é#1"]),
    ("licenses", "L", "", 20, &["matlab:2"]),
    ("mem", "", "MEM_PER_NODE", 4, &["4G", "16gb", "32000", "0", "600G", "1500k"]),
    ("mem-per-cpu", "", "MEM_PER_CPU", 10, &["1G", "4000M"]),
    ("mem-per-gpu", "", "MEM_PER_GPU", 12, &["8G", "200G"]),
    ("mincpus", "", "", 25, &["6"]),
    ("nice", "", "", 25, &["", "50"]),
    ("no-requeue", "", "NO_REQUEUE", 25, &[""]),
    ("nodelist", "w", "", 15, &["n1", "n2,n1", "n[1-3],m07,n2"]),
    ("nodes", "N", "JOB_NUM_NODES", 3, &["1", "1", "2", "2-4", "1,2,4"]),
    ("ntasks", "n", "NTASKS", 3, &["1", "2", "4", "8"]),
    ("ntasks-per-core", "", "NTASKS_PER_CORE", 25, &["1", "2"]),
    ("ntasks-per-gpu", "", "NTASKS_PER_GPU", 15, &["1", "2"]),
    ("ntasks-per-node", "", "NTASKS_PER_NODE", 5, &["1", "2", "4"]),
    ("output", "o", "OUTPUT", 15, &["%x.out", "/tmp/out", "none"]),
    ("overcommit", "O", "OVERCOMMIT", 25, &[""]),
    ("oversubscribe", "s", "", 20, &[""]),
    ("partition", "p", "PARTITION", 4, &["gpu", "big", "gpu,big", "cpu"]),
    ("prefer", "", "", 20, &["mps", "h100"]),
    ("qos", "q", "QOS", 10, &["dev", "long"]),
    ("sockets-per-node", "", "", 20, &["1", "2"]),
    ("threads-per-core", "", "THREADS_PER_CORE", 20, &["1", "2"]),
    ("time", "t", "TIMELIMIT", 3, &["10", "1:30", "20:00:00", "3-0", "0"]),
    ("tres-per-task", "", "TRES_PER_TASK", 30, &["cpu=2", "gres/gpu=1", "cpu=2,gres/gpu:1"]),
];

const GRES: &[&str] = &[
    "gpu",
    "gpu:1",
    "gpu:2",
    "gpu:0",
    "gpu:a100:2",
    "gpu:1g.5gb:1",
    "gpu:3g.20gb:1",
    "gpu:3g.20gb:1,gpu:1g.5gb:2",
    "gpu:2,tmpdisk:1G",
    "shard:2",
    "none",
];

const BODIES: &[&str] = &[
    "",
    "module purge\nmodule load python",
    "module purge\nmodule load arch/a100 python",
    "module load python\nsource env.sh",
    "ml arch/h100",
    "mpirun ./solver",
];

const VARIABLES: &[(&str, &str)] = &[
    ("LANG", "fr_FR.UTF-8"),
    ("LOADEDMODULES", "gcc:arch/a100"),
    ("TAILOR_QUIET", "mig-memory,arch-module"),
];

pub fn sample(seed: u64, size: usize) -> Vec<Specimen> {
    let mut dice = Dice(seed);
    (0..size).map(|_| request(&mut dice)).collect()
}

fn request(dice: &mut Dice) -> Specimen {
    let (program, prefix) = match dice.below(8) {
        0 => ("srun", "SLURM_"),
        1 => ("salloc", "SALLOC_"),
        _ => ("sbatch", "SBATCH_"),
    };
    let mut request = Specimen { program: Some(program.to_owned()), ..Specimen::default() };
    let components = if dice.one_in(10) { 2 } else { 1 };
    for component in 0..components {
        let separated_in_script = program == "sbatch" && !dice.one_in(3);
        if component > 0 {
            let list = if separated_in_script { &mut request.args } else { &mut request.options };
            list.push(":".to_owned());
        }
        for &(name, letter, variable, chances, values) in OPTIONS {
            let is_for_batch = ["array", "export", "no-requeue", "output"].contains(&name);
            if !dice.one_in(chances * components) || (is_for_batch && program != "sbatch") {
                continue;
            }
            let value = dice.pick(values);
            let words = spell(dice, name, letter, value);
            match dice.below(10) {
                0 if !variable.is_empty() => {
                    request.env.insert(format!("{prefix}{variable}"), value.to_owned());
                }
                3.. if program == "sbatch" => request.args.extend(words),
                _ => request.options.extend(words),
            }
        }
    }
    dice.pick(BODIES).clone_into(&mut request.lines);
    for &(name, value) in VARIABLES.iter().filter(|_| dice.one_in(6)) {
        request.env.insert(name.to_owned(), value.to_owned());
    }
    request
}

fn spell(dice: &mut Dice, name: &str, letter: &str, value: &str) -> Vec<String> {
    let is_optional = matches!(name, "exclusive" | "nice");
    let name = if dice.one_in(20) { &name[..name.len() - 1] } else { name };
    let is_short = !letter.is_empty() && dice.one_in(2);
    let option = if is_short { format!("-{letter}") } else { format!("--{name}") };
    match value {
        "" => vec![option],
        _ if !is_optional && dice.one_in(3) => vec![option, value.to_owned()],
        _ => vec![format!("{option}{}{value}", if is_short { "" } else { "=" })],
    }
}
