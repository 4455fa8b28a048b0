//! Options that exclude each other: a typed one beats a variable, and two of a rank are refused.

use super::settings::Settings;
use super::{Program, Refusal};

const MEMORY: [&str; 3] = ["mem", "mem-per-cpu", "mem-per-gpu"];

/// Drops the options that lose to another.
pub fn settle(settings: &mut Settings<'_>) -> Result<(), Refusal> {
    let invocation = settings.invocation;
    if settings.has("ntasks-per-gpu") {
        for other in ["gpus-per-task", "gpus-per-socket", "ntasks-per-node"] {
            refuse_if(settings.has(other), settings, ["ntasks-per-gpu", other])?;
        }
        let per_task = settings.has("tres-per-task") && invocation.since(23, 11);
        refuse_if(per_task, settings, ["ntasks-per-gpu", "tres-per-task"])?;
    }
    keep_one(settings, &MEMORY)?;
    refuse_both_typed(settings, ["core-spec", "thread-spec"])?;
    refuse_if(settings.has("quiet") && settings.has("verbose"), settings, ["quiet", "verbose"])?;
    if invocation.since(23, 2) {
        refuse_both_typed(settings, ["exclusive", "oversubscribe"])?;
    }
    if invocation.since(23, 11) {
        keep_one(settings, &["cpus-per-task", "cpus-per-gpu"])?;
    }
    if invocation.since(26, 5) && settings.has("gpus-per-node") {
        let mut items = settings.text("gres").unwrap_or_default().split(',');
        let gpu_in_gres = items.any(|item| item.trim_start_matches("gres/").starts_with("gpu"));
        refuse_if(gpu_in_gres, settings, ["gres", "gpus-per-node"])?;
    }
    if invocation.program == Program::Srun {
        refuse_both_typed(settings, ["exclusive", "overlap"])?;
        for stream in ["input", "output", "error"] {
            refuse_both_typed(settings, ["pty", stream])?;
        }
    }
    settle_hint(settings);
    Ok(())
}

fn refuse_if(clash: bool, settings: &Settings<'_>, pair: [&str; 2]) -> Result<(), Refusal> {
    let [one, other] = pair;
    if clash {
        return Err(settings.refusal(&pair, format!("--{one} and --{other} exclude each other")));
    }
    Ok(())
}

fn refuse_both_typed(settings: &Settings<'_>, pair: [&str; 2]) -> Result<(), Refusal> {
    refuse_if(pair.iter().all(|key| settings.is_typed(key)), settings, pair)
}

fn keep_one(settings: &mut Settings<'_>, keys: &[&str]) -> Result<(), Refusal> {
    if keys.iter().any(|key| settings.is_typed(key)) {
        for key in keys {
            if !settings.is_typed(key) {
                settings.unset(key);
            }
        }
    }
    let mut given = keys.iter().filter(|key| settings.has(key));
    match (given.next(), given.next()) {
        (Some(one), Some(other)) => refuse_if(true, settings, [one, other]),
        _ => Ok(()),
    }
}

/// `--hint` silently yields to the options that say the same more precisely.
fn settle_hint(settings: &mut Settings<'_>) {
    if !settings.has("hint") {
        return;
    }
    let mut rivals = vec!["ntasks-per-core", "threads-per-core", "extra-node-info"];
    if settings.text("cpu-bind").is_some_and(|binding| !matches!(binding, "v" | "verbose")) {
        rivals.push("cpu-bind");
    }
    let topology = ["cores-per-socket", "sockets-per-node"];
    if settings.invocation.since(25, 11) {
        rivals.extend(topology);
    }
    if settings.is_typed("hint") && !rivals.iter().any(|key| settings.is_typed(key)) {
        // Clearing -B clears what it stands for, whichever option gave that.
        rivals.into_iter().chain(topology).for_each(|key| settings.unset(key));
    } else if rivals.iter().any(|key| settings.has(key)) {
        settings.unset("hint");
    }
}
