use memchr::memmem;

use super::{Check, Found};
use crate::base::language::Language;
use crate::base::units::Memory;
use crate::placement::{Extreme, Job};
use crate::script::ScriptText;
use crate::vocabulary::Amount;

pub static CHECK: Check = Check {
    name: super::MEMORY_WITHOUT_UNIT,
    is_named_only: false,
    explanation: |language| match language {
        Language::English => {
            "The job's memory is 64M or less, so the G was surely forgotten: Slurm reads a bare \
            number as megabytes. The check is silent if the script spells out the M."
        }
        Language::French => {
            "La mémoire du travail ne dépasse pas 64M : le G a sûrement été oublié, et Slurm lit un \
            nombre seul comme des mégaoctets. Rien n'est signalé si le script écrit le M."
        }
    },
    mistakes: &[
        "#SBATCH --mem=16\n./analyse",
        "#SBATCH --mem 64\n./analyse",
        "#SBATCH --mem-per-cpu=4 -c 8\n./analyse",
        "#SBATCH -p gpu --gres=gpu:a100:1 --mem-per-gpu=32\n./analyse",
    ],
    sound: &[
        "#SBATCH --mem=16G\n./analyse",
        "#SBATCH --mem=65\n./analyse",
        "#SBATCH --mem=0\n./analyse",
        "#SBATCH --mem=10M\nhostname",
        "#SBATCH --mem-per-cpu 10mb\nhostname",
        "#SBATCH --mem-per-cpu=50 -c 32\n./analyse",
        "./analyse",
    ],
    test,
};

const MOST: Memory = Memory(64);

pub struct MemoryWithoutUnit {
    pub option: Amount,
    pub figure: u64,
}

fn test(job: &Job<'_>) -> Option<Found> {
    let asked = job.options.memory.filter(|&asked| job.request.options.memory == Some(asked))?;
    let figure = Some(asked.size().0).filter(|figure| (1..=MOST.0).contains(figure))?;
    let is_tiny = job.measure(Amount::Mem, Extreme::Largest)?.ceil() <= MOST.0;
    (is_tiny && !job.request.script_text().is_some_and(|script| spells_unit(script, figure)))
        .then_some(Found::MemoryWithoutUnit(MemoryWithoutUnit { option: asked.amount(), figure }))
}

fn spells_unit(script: ScriptText<'_>, figure: u64) -> bool {
    memmem::find_iter(script.bytes, b"--mem").take(16).any(|at| {
        let option = String::from_utf8_lossy(script.rest_of_line(at));
        let value = option.trim_start_matches(|c: char| !c.is_ascii_digit());
        value.strip_prefix(&figure.to_string()).is_some_and(|unit| unit.starts_with(['M', 'm']))
    })
}
