use super::rerun::{self, Beside};
use super::{Check, Found};
use crate::base::language::Language;
use crate::base::sizing;
use crate::base::units::Memory;
use crate::cluster::past::Ending;
use crate::placement::Job;
use crate::request::{Edit, MemoryRequest};

pub static CHECK: Check = Check {
    name: "repeat-out-of-memory",
    is_named_only: true,
    explanation: |language| match language {
        Language::English => {
            "The last run of this job was killed for lack of memory, and this one asks for no \
            more. A run is of this job if it has the same owner and name, digits aside. The hint \
            doubles the memory, within what the nodes and Slurm's limits allow; nobody knows \
            whether that is enough."
        }
        Language::French => {
            "La dernière exécution de ce travail a été arrêtée faute de mémoire, et celle-ci n'en \
            demande pas davantage. Il s'agit du même travail si le propriétaire et le nom, chiffres \
            mis à part, sont les mêmes. Le conseil double la mémoire, dans la mesure où les nœuds \
            et les limites de Slurm le permettent ; rien ne dit que cela suffira."
        }
    },
    mistakes: &[
        "#SBATCH --job-name=align -c 4 --mem=8G\n./align  # was killed with 8G last time",
        "#SBATCH -J align2 -c 4 --mem-per-cpu=2G\n./align",
        "#SBATCH -J align --mem=4G\n./align",
        "#SBATCH -J assemble --mem=100G\n./assemble",
        "#SBATCH -J index --mem=0\n./index",
    ],
    sound: &[
        "#SBATCH --job-name=align -c 4 --mem=16G\n./align",
        "#SBATCH -J align -c 8 --mem-per-cpu=2G\n./align",
        "#SBATCH -J align -c 2 --mem-per-cpu=4G\n./align",
        "#SBATCH -J align -N 2 --mem=8G\n./align",
        "#SBATCH -J realign -c 4 --mem=8G\n./align",
        "#SBATCH -J index -p gpu --mem=0\n./index",
    ],
    test,
};

pub struct RepeatOutOfMemory {
    pub run: u32,
    /// What the run had on a node.
    pub had: Memory,
    /// Empty if the job can have no more.
    pub remedy: Vec<Edit>,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let run = Some(rerun::history(job)?.last).filter(|run| run.ending == Ending::OutOfMemory)?;
    let memory = Beside::new(job, rerun::memory(job)?, &run)?;
    if !memory.is_no_more(&run) || !rerun::could_run(job) {
        return None;
    }
    let had = u64::from(run.granted).checked_div(run.nodes.into())?;
    // As on the nodes: the user's own option, or else --mem.
    let (spelling, floor, wanted): (fn(_) -> _, _, _) = match job.options.memory {
        Some(MemoryRequest::PerCpu(_)) => {
            let floor = memory.then.max(u64::from(run.asked) / memory.count);
            (memory.spelling, floor, sizing::after_a_kill(floor))
        }
        Some(_) => (memory.spelling, memory.then, sizing::after_a_kill(memory.then)),
        None => (MemoryRequest::PerNode, had, sizing::after_a_kill(had)),
    };
    let with = |mib| rerun::changed(job, |options| options.memory = Some(spelling(Memory(mib))));
    // The user has no option to replace where a rule has filled one in.
    let typed = rerun::changed(job, |options| options.memory = job.request.options.memory);
    let remedy = rerun::most_allowed(job, floor, wanted, with).map(|most| {
        let round = Some(Memory(most).whole_g().0).filter(|&round| most < wanted && round > floor);
        job.request.edits(&typed, &with(round.unwrap_or(most)))
    });
    let (had, remedy) = (Memory(had), remedy.unwrap_or_default());
    Some(Found::RepeatOutOfMemory(RepeatOutOfMemory { run: run.id, had, remedy }))
}
