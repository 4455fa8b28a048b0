//! The cases: each option filled, raised and lowered, and the clients for which that can work.

use crate::probe::Client::{self, Array, HetFirst, HetSecond, Salloc, Sbatch, Srun};

const ALL: &[Client] = &Client::ALL;
const NOT_LATER_COMPONENT: &[Client] = &[Sbatch, Srun, Salloc, Array, HetFirst];
const NOT_HETJOB: &[Client] = &[Sbatch, Srun, Salloc, Array];
const BATCH: &[Client] = &[Sbatch, Array, HetFirst, HetSecond];
/// The requests whose environment and files the batch script gets.
const WITH_SCRIPT: &[Client] = &[Sbatch, Array, HetFirst];
/// The requests whose `SLURM_*` variables, from which srun builds steps, can be corrected too.
const PLAIN_BATCH: &[Client] = &[Sbatch, Array];
/// The requests whose steps can be read beforehand.
const KNOWN_STEPS: &[Client] = &[Sbatch, Srun, Array, HetFirst];
const NONE: &[Client] = &[];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Works,
    Skipped,
    Refused,
}

#[derive(Debug)]
pub struct Case {
    /// What the rule does.
    pub verb: &'static str,
    /// What the user typed.
    pub asked: &'static str,
    /// What the user could have typed to the same effect.
    pub as_if: &'static str,
    works_for: &'static [Client],
    moot_for: &'static [Client],
}

impl Case {
    /// Names the clients for which the option means nothing, so that even `set` lets them pass.
    const fn moot_for(self, moot_for: &'static [Client]) -> Self {
        Self { moot_for, ..self }
    }

    pub fn outcome(&self, client: Client) -> Effect {
        if self.works_for.contains(&client) {
            Effect::Works
        } else if self.verb.starts_with("default") || self.moot_for.contains(&client) {
            Effect::Skipped
        } else {
            Effect::Refused
        }
    }
}

const fn case(
    verb: &'static str,
    asked: &'static str,
    as_if: &'static str,
    works_for: &'static [Client],
) -> Case {
    Case { verb, asked, as_if, works_for, moot_for: NONE }
}

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    // Memory
    case("default = { mem = '4G' }", "-n2 -N1", "-n2 -N1 --mem=4G", NOT_HETJOB),
    case("set = { mem = '4G' }", "-n2 -N1 --mem=2G", "-n2 -N1 --mem=4G", ALL),
    case("set = { mem = '4G' }", "-n2 -N1 --mem=8G", "-n2 -N1 --mem=4G", ALL),
    case("set = { mem = '4G' }", "-n2 -N1 --mem-per-cpu=3G", "-n2 -N1 --mem=4G", NOT_HETJOB),
    case("set = { mem = '4G' }", "--gres=gpu:2 --mem-per-gpu=8G", "--gres=gpu:2 --mem=4G", PLAIN_BATCH),
    case("set = { mem = false }", "-n2 -N1 --mem=8G", "-n2 -N1", NOT_HETJOB),
    case("default = { mem-per-cpu = '2G' }", "-n2 -N1", "-n2 -N1 --mem-per-cpu=2G", NOT_HETJOB),
    case("set = { mem-per-cpu = '2G' }", "-n2 -N1 --mem-per-cpu=1G", "-n2 -N1 --mem-per-cpu=2G", ALL),
    case("set = { mem-per-cpu = '2G' }", "-n2 -N1 --mem-per-cpu=3G", "-n2 -N1 --mem-per-cpu=2G", ALL),
    case("default = { mem-per-gpu = '4G' }", "--gres=gpu:2", "--gres=gpu:2 --mem-per-gpu=4G", NOT_LATER_COMPONENT),
    case("default = { mem-per-gpu = '4G' }", "-n2 -N1", "", NONE),
    case("set = { mem-per-gpu = '4G' }", "--gres=gpu:2 --mem-per-gpu=2G", "--gres=gpu:2 --mem-per-gpu=4G", PLAIN_BATCH),
    case("set = { mem-per-gpu = '4G' }", "--gres=gpu:2 --mem-per-gpu=8G", "--gres=gpu:2 --mem-per-gpu=4G", PLAIN_BATCH),
    case("set = { mem-per-gpu = '4G' }", "--gres=gpu:2 --mem=16G", "--gres=gpu:2 --mem-per-gpu=4G", NOT_LATER_COMPONENT),
    case("limit = { mem = { max = '4G' } }\nclamp = true", "-n2 -N1 --mem-per-cpu=3G", "-n2 -N1 --mem-per-cpu=2G", ALL),

    // CPUs
    case("default = { cpus-per-task = 4 }", "-n2 -N1", "-n2 -N1 -c4", KNOWN_STEPS),
    case("default = { cpus-per-task = 4 }", "--gres=gpu:2", "--gres=gpu:2 -n1 -c4", KNOWN_STEPS),
    case("default = { cpus-per-task = 4 }", "-N2 --ntasks-per-node=2", "-N2 --ntasks-per-node=2 -c4", KNOWN_STEPS),
    case("default = { cpus-per-task = 4 }", "-n2 -N1 --gpus-per-task=1", "-n2 -N1 --gpus-per-task=1 -c4", KNOWN_STEPS),
    case("set = { cpus-per-task = 4 }", "-n2 -N1 -c2", "-n2 -N1 -c4", PLAIN_BATCH),
    case("set = { cpus-per-task = 4 }", "-n2 -N1 -c8", "-n2 -N1 -c4", PLAIN_BATCH),
    case("set = { cpus-per-task = 4 }", "-c2", "-c4", PLAIN_BATCH),
    case("set = { cpus-per-task = 4 }", "--gres=gpu:2 --cpus-per-gpu=4", "--gres=gpu:2 -c4", PLAIN_BATCH),
    case("set = { cpus-per-task = false }", "-n2 -N1 -c8", "-n2 -N1", PLAIN_BATCH),
    case("default = { cpus-per-gpu = 4 }", "--gres=gpu:2", "--gres=gpu:2 --cpus-per-gpu=4", KNOWN_STEPS),
    case("set = { cpus-per-gpu = 4 }", "--gres=gpu:2 --cpus-per-gpu=2", "--gres=gpu:2 --cpus-per-gpu=4", PLAIN_BATCH),
    case("set = { cpus-per-gpu = 4 }", "--gres=gpu:2 --cpus-per-gpu=8", "--gres=gpu:2 --cpus-per-gpu=4", PLAIN_BATCH),
    case("set = { cpus-per-gpu = 4 }", "--gres=gpu:2 -c2", "--gres=gpu:2 --cpus-per-gpu=4", PLAIN_BATCH),
    case("limit = { cpus = { max = 8 } }\nclamp = true", "-n2 -N1 -c8", "-n2 -N1 -c4", PLAIN_BATCH),

    // GPUs
    case("default = { gpus = 2 }", "-n2 -N1", "-n2 -N1 --gpus=2", ALL),
    case("set = { gpus = 2 }", "-n2 -N1 --gpus=1", "-n2 -N1 --gpus=2", PLAIN_BATCH),
    case("set = { gpus = 2 }", "-n2 -N1 --gpus=4", "-n2 -N1 --gpus=2", PLAIN_BATCH),
    case("default = { gpus-per-node = 2 }", "-n2 -N1", "-n2 -N1 --gpus-per-node=2", ALL),
    case("set = { gpus-per-node = 2 }", "--gpus-per-node=1", "--gpus-per-node=2", PLAIN_BATCH),
    case("set = { gpus-per-node = 2 }", "--gpus-per-node=4", "--gpus-per-node=2", PLAIN_BATCH),
    case("set = { gpus-per-node = 2 }", "--gres=gpu:4", "--gres=gpu:2", PLAIN_BATCH),
    case("limit = { gpus = { max = 2 } }\nclamp = true", "-n2 -N1 --gpus-per-task=2", "", NONE),
    case("default = { gpu-type = 'v100' }", "-p other --gres=gpu:2", "-p other --gres=gpu:v100:2", ALL),
    case("default = { gpu-type = 'v100' }", "-p other -N1 --gpus=2", "-p other -N1 --gpus=v100:2", ALL),
    case("set = { gpu-type = 'v100' }", "-p other -N1 --gpus=a100:2", "-p other -N1 --gpus=v100:2", PLAIN_BATCH),
    case("set = { gpu-type = 'v100' }", "-p other -n2 --gpus-per-task=a100:1", "-p other -n2 --gpus-per-task=v100:1", PLAIN_BATCH),
    case("default = { gres = 'gpu:2' }", "-n2 -N1", "-n2 -N1 --gres=gpu:2", ALL),
    case("set = { gres = 'gpu:2' }", "--gres=gpu:1", "--gres=gpu:2", PLAIN_BATCH),
    case("set = { gres = 'gpu:2' }", "--gres=gpu:4", "--gres=gpu:2", PLAIN_BATCH),

    // Nodes and tasks. In version 1, no correction changes how many tasks run.
    case("default = { nodes = 2 }", "-n4", "-n4 -N2", KNOWN_STEPS),
    case("set = { nodes = 2 }", "-n4 -N1", "-n4 -N2", PLAIN_BATCH),
    case("set = { nodes = 2 }", "-n4 -N3", "-n4 -N2", PLAIN_BATCH),
    case("limit = { nodes = { min = 2 } }\nclamp = true", "-n4 -N1-3", "-n4 -N2-3", PLAIN_BATCH),
    case("limit = { nodes = { max = 2 } }\nclamp = true", "-n4 -N3-4", "-n4 -N2", PLAIN_BATCH),
    case("default = { ntasks = 4 }", "-N1", "", NONE),
    case("set = { ntasks = 4 }", "-n2 -N1", "", NONE),
    case("set = { ntasks = 4 }", "-n8 -N1", "", NONE),
    case("default = { ntasks-per-node = 2 }", "-N2", "", NONE),
    case("set = { ntasks-per-node = 2 }", "-N2 --ntasks-per-node=1", "", NONE),
    case("set = { ntasks-per-node = 2 }", "-N2 --ntasks-per-node=4", "", NONE),
    case("set = { ntasks-per-node = 2 }", "-n4", "-n4 --ntasks-per-node=2", PLAIN_BATCH),
    case("set = { ntasks-per-node = 2 }", "-n4 --ntasks-per-node=1", "-n4 --ntasks-per-node=2", PLAIN_BATCH),
    case("set = { ntasks-per-node = 2 }", "-n8 --ntasks-per-node=4", "-n8 --ntasks-per-node=2", PLAIN_BATCH),

    // Time
    case("default = { time = '1:00:00' }", "-N1", "-N1 -t60", ALL),
    case("set = { time = '1:00:00' }", "-N1 -t30", "-N1 -t60", ALL),
    case("set = { time = '1:00:00' }", "-N1 -t90", "-N1 -t60", ALL),

    // Switches
    case("set = { exclusive = true }", "--gres=gpu:2", "--gres=gpu:2 --exclusive", ALL),
    case("set = { exclusive = true }", "-n2 -N1 -c4", "-n2 -N1 -c4 --exclusive", ALL),
    case("set = { exclusive = true }", "-c4", "-c4 -n1 --exclusive", PLAIN_BATCH),
    case("set = { exclusive = false }", "-n2 -N1 --exclusive", "-n2 -N1", ALL),
    case("default = { multithread = false }", "-n2 -N1 -c4", "-n2 -N1 -c4 --threads-per-core=1", KNOWN_STEPS),
    case("set = { multithread = false }", "-n2 -N1 -c4 --threads-per-core=2", "", NONE),
    case("set = { multithread = true }", "-n2 -N1 -c4 --hint=nomultithread", "", NONE),
    case("default = { nice = 10 }", "-N1", "-N1 --nice=10", ALL),
    case("set = { nice = 10 }", "-N1 --nice=5", "-N1 --nice=10", ALL),
    case("set = { nice = 10 }", "-N1 --nice=20", "-N1 --nice=10", ALL),
    case("default = { requeue = false }", "-N1", "-N1 --no-requeue", BATCH),

    // Names and lists
    case("default = { partition = 'other', constraint = 'fast' }", "-N1", "-N1 -p other -C fast", ALL),
    case("set = { partition = 'other', constraint = 'fast' }", "-N1 -p main -C big", "-N1 -p other -C fast", ALL),
    case("add = { constraint = 'big' }", "-N1 -C fast", "-N1 -C 'fast&big'", ALL),
    case("default = { licenses = 'matlab:2' }", "-N1", "-N1 -L matlab:2", NOT_LATER_COMPONENT),
    case("add = { licenses = 'ansys:2' }", "-N1", "-N1 -L ansys:2", NOT_LATER_COMPONENT).moot_for(&[HetSecond]),
    case("add = { partition = 'other' }", "-N1 -p side -C fast", "-N1 -p side,other -C fast", ALL),
    case("default = { reservation = 'course' }", "-p other", "-p other --reservation=course", ALL),
    case("default = { account = 'b', wckey = 'b', comment = 'b' }", "-N1", "-N1 -A b --wckey=b --comment=b", ALL),
    case("set = { account = 'b', wckey = 'b', comment = 'b' }", "-N1 -A a --wckey=a --comment=a", "-N1 -A b --wckey=b --comment=b", ALL),
    case("default = { qos = 'b' }", "-N1", "-N1 -q b", ALL),
    case("set = { qos = 'b' }", "-N1 -q a", "-N1 -q b", ALL),
    case("set = { job-name = 'renamed' }", "-N1", "-N1 -J renamed", ALL),
    case("default = { nodelist = 'a2' }", "-N1", "-N1 -w a2", ALL),
    case("set = { nodelist = 'a2' }", "-N1 -w a1", "-N1 -w a2", PLAIN_BATCH),
    case("default = { exclude = 'a1' }", "-N1", "-N1 -x a1", ALL),
    case("add = { exclude = 'a2' }", "-N1 -x a1", "-N1 -x a1,a2", ALL),

    // What only a batch script has
    case("set = { chdir = '/tmp' }", "-N1", "-N1 -D /tmp", WITH_SCRIPT).moot_for(&[HetSecond]),
    case("default = { output = '/tmp/out', error = '/tmp/err' }", "-N1", "-N1 -o /tmp/out -e /tmp/err", WITH_SCRIPT),
    case("default = { env.SITE = 'b' }", "-N1", "-N1 --export=ALL,SITE=b", WITH_SCRIPT),
    case("set = { env.SITE = 'b' }", "-N1", "-N1 --export=ALL,SITE=b", WITH_SCRIPT).moot_for(&[Srun, Salloc, HetSecond]),

    // Mail, disk, topology, dependencies and counts
    case("default = { mail-type = 'END,fail', mail-user = '{user}@site' }", "", "--mail-type=END,FAIL --mail-user=alice@site", ALL),
    case("set = { mail-type = 'FAIL' }", "--mail-type=ALL", "--mail-type=FAIL", ALL),
    case("set = { mail-type = false }", "--mail-type=ALL", "", ALL),
    case("default = { tmp = '1G' }", "", "--tmp=1G", ALL),
    case("set = { tmp = '1G' }", "--tmp=2G", "--tmp=1G", ALL),
    case("default = { switches = 1 }", "", "--switches=1", ALL),
    case("set = { switches = 1 }", "--switches=2@1", "--switches=1@1", ALL),
    case("default = { cores-per-socket = 2 }", "-n2 -N1", "-n2 -N1 --cores-per-socket=2", ALL),
    case("default = { cpus-per-node = 4 }", "-n2 -N1", "-n2 -N1 --mincpus=4", KNOWN_STEPS),
    case("default = { threads-per-core = 1 }", "-n2 -N1 --mem=2G", "-n2 -N1 --mem=2G --threads-per-core=1", KNOWN_STEPS),
    case("default = { license-count.matlab = 2 }", "-N1", "-N1 -L matlab:2", NOT_LATER_COMPONENT),
    case("set = { licenses = 'matlab:5,ansys:1', license-count.matlab = 2 }", "-N1", "-N1 -L matlab:2,ansys:1", NOT_LATER_COMPONENT).moot_for(&[HetSecond]),
    case("set = { dependency = false }", "--dependency=afterany:999999", "", ALL),
    case("default = { array-throttle = 1 }", "", "--array=1%1", &[Array]),
];
