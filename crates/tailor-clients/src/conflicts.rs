//! Options that exclude each other: a typed one beats a variable, and two of a rank are refused.

use crate::given::Given;
use crate::program::Program;
use crate::refusal::Refusal;

const MEMORY: [&str; 3] = ["mem", "mem-per-cpu", "mem-per-gpu"];

/// Drops the options that lose to another.
pub fn settle(given: &mut Given<'_>) -> Result<(), Refusal> {
    let invocation = given.invocation;
    if given.has("ntasks-per-gpu") {
        for other in ["gpus-per-task", "gpus-per-socket", "ntasks-per-node"] {
            refuse_if(given.has(other), given, ["ntasks-per-gpu", other])?;
        }
        let per_task = given.has("tres-per-task") && invocation.since(23, 11);
        refuse_if(per_task, given, ["ntasks-per-gpu", "tres-per-task"])?;
    }
    keep_one(given, &MEMORY)?;
    refuse_both_typed(given, ["core-spec", "thread-spec"])?;
    refuse_if(given.has("quiet") && given.has("verbose"), given, ["quiet", "verbose"])?;
    if invocation.since(23, 2) {
        refuse_both_typed(given, ["exclusive", "oversubscribe"])?;
    }
    if invocation.since(23, 11) {
        keep_one(given, &["cpus-per-task", "cpus-per-gpu"])?;
    }
    if invocation.since(26, 5) && given.has("gpus-per-node") {
        let mut items = given.text("gres").unwrap_or_default().split(',');
        let gpu_in_gres = items.any(|item| item.trim_start_matches("gres/").starts_with("gpu"));
        refuse_if(gpu_in_gres, given, ["gres", "gpus-per-node"])?;
    }
    if invocation.program == Program::Srun {
        refuse_both_typed(given, ["exclusive", "overlap"])?;
        for stream in ["input", "output", "error"] {
            refuse_both_typed(given, ["pty", stream])?;
        }
    }
    settle_hint(given);
    Ok(())
}

fn refuse_if(clash: bool, given: &Given<'_>, pair: [&str; 2]) -> Result<(), Refusal> {
    let [one, other] = pair;
    if clash {
        return Err(given.refusal(&pair, format!("--{one} and --{other} exclude each other")));
    }
    Ok(())
}

fn refuse_both_typed(given: &Given<'_>, pair: [&str; 2]) -> Result<(), Refusal> {
    refuse_if(pair.iter().all(|key| given.is_typed(key)), given, pair)
}

fn keep_one(given: &mut Given<'_>, keys: &[&str]) -> Result<(), Refusal> {
    if keys.iter().any(|key| given.is_typed(key)) {
        for key in keys {
            if !given.is_typed(key) {
                given.unset(key);
            }
        }
    }
    let mut left = keys.iter().filter(|key| given.has(key));
    match (left.next(), left.next()) {
        (Some(one), Some(other)) => refuse_if(true, given, [one, other]),
        _ => Ok(()),
    }
}

/// `--hint` silently yields to the options that say the same more precisely.
fn settle_hint(given: &mut Given<'_>) {
    if !given.has("hint") {
        return;
    }
    let mut rivals = vec!["ntasks-per-core", "threads-per-core", "extra-node-info"];
    if given.text("cpu-bind").is_some_and(|binding| !matches!(binding, "v" | "verbose")) {
        rivals.push("cpu-bind");
    }
    let topology = ["cores-per-socket", "sockets-per-node"];
    if given.invocation.since(25, 11) {
        rivals.extend(topology);
    }
    if given.is_typed("hint") && !rivals.iter().any(|key| given.is_typed(key)) {
        // Clearing -B clears what it stands for, whichever option gave that.
        rivals.into_iter().chain(topology).for_each(|key| given.unset(key));
    } else if rivals.iter().any(|key| given.has(key)) {
        given.unset("hint");
    }
}
