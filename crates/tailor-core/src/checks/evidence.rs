//! What several checks read in a script.

use crate::placement::Job;
use crate::script::{Command, Mark, ScriptText};

/// Programs that start several processes, or have a command run elsewhere.
#[rustfmt::skip]
const LAUNCHERS: &[&str] = &[
    "srun", "mpirun", "mpiexec", "mpprun", "orterun", "prun", "ibrun", "aprun", "jsrun", "charmrun",
    "ccc_mprun", "horovodrun", "torchrun", "torch.distributed", "accelerate", "deepspeed", "ray",
    "dask", "parallel", "xargs", "snakemake", "nextflow", "ssh", "pdsh",
];

/// Whether the script surely starts its programs one at a time, each as one process.
pub fn runs_one_process(job: &Job<'_>, script: ScriptText<'_>) -> bool {
    let may_launch = |command: Command<'_>| {
        // With no options of its own, srun starts as many copies as the job has tasks.
        let is_plain_srun = command.program() == "srun"
            && command.arguments().next().is_some_and(|word| !word.starts_with(['-', '$']));
        let is_harmless = |word: &str| word == "srun" && is_plain_srun && job.shape.tasks == 1;
        // What a variable or another script runs is out of sight.
        let is_sourced = matches!(command.program(), "source" | ".");
        let hides = |word: &str| word.ends_with(".sh") && !is_sourced;
        command.program().starts_with('$')
            || matches!(command.program(), "bash" | "sh")
            || command
                .words()
                .any(|word| hides(word) || (names_a_launcher(word) && !is_harmless(word)))
    };
    script.commands().is_some_and(|mut commands| !commands.any(may_launch))
        && script.marks().all(|(mark, _)| mark != Mark::Background)
}

/// It may be a quoted command line, or the value of a variable.
fn names_a_launcher(word: &str) -> bool {
    word.split([' ', '=', '/']).filter(|name| name.len() > 2).any(|name| {
        let goes_on = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_alphanumeric());
        LAUNCHERS.iter().any(|launcher| name.strip_prefix(launcher).is_some_and(goes_on))
    })
}

/// Each option among `words` with its value, which is joined by `=` or is the next word.
pub fn options<'a>(
    words: impl Iterator<Item = &'a str> + Clone,
) -> impl Iterator<Item = (&'a str, &'a str)> {
    let with_next = words.clone().zip(words.skip(1).chain([""]));
    let options = with_next.filter(|(word, _)| word.starts_with('-'));
    options.map(|(word, next)| word.split_once('=').unwrap_or((word, next)))
}

/// The name in `$NAME` or `${NAME}`.
pub fn variable(word: &str) -> Option<&str> {
    let name = word.strip_prefix('$')?;
    Some(name.strip_prefix('{').and_then(|name| name.strip_suffix('}')).unwrap_or(name))
}

/// `word`, or its value if it is a variable that the script sets once, whatever happens.
pub fn resolved<'a>(script: ScriptText<'a>, word: &'a str) -> Option<&'a str> {
    let Some(name) = variable(word) else { return Some(word) };
    let mut values = script.commands()?.flat_map(|command| {
        let own = command.assignments().filter(|(assigned, _)| *assigned == name);
        own.map(move |(_, value)| (value, command.is_conditional))
    });
    match (values.next(), values.next()) {
        (Some((value, false)), None) => Some(value),
        (None, _) => Some(word),
        _ => None,
    }
}

/// How many values a check follows with [`resolved`], which goes through the script for each.
pub const MAX_RESOLVED: usize = 4;
