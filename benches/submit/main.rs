//! What a submission costs: inside the plugin, and on a real slurmctld beside Lua and no plugin.
//!
//! Arguments: `calls` or `cluster` for one half, `quick` for a short run whose figures mean little,
//! `runnable` for the cost of that flag alone, `past` for a million past runs,
//! `profile` for a fixed number of calls to count with callgrind, `large` for a large cluster.

#![allow(clippy::unwrap_used, clippy::expect_used, reason = "a benchmark that cannot run stops")]

mod calls;
mod chart;
mod cluster;
mod large;
mod past;
mod rival;
mod samples;
#[path = "../../tests/limits/worst.rs"]
mod worst;

use std::env;

/// The 2 KB script of every job.
const SCRIPT: &str = include_str!("job.sbatch");

/// A login shell's hundred variables.
fn environment() -> impl Iterator<Item = String> {
    let stems = ["SLURM_SITE", "LMOD", "LD", "XDG", "PATH", "SSH", "TERM", "PY", "MODULE", "HOME"];
    let filler = (0..99).map(move |n| format!("{}_{n}=/usr/local/share/{n}", stems[n % 10]));
    filler.chain(["LANG=en_US.UTF-8".into()])
}

fn main() {
    let has = |word: &str| env::args().any(|argument| argument == word);
    if has("profile") {
        return calls::profile();
    }
    if has("past") {
        past::calls();
        return past::cluster();
    }
    if has("runnable") {
        return large::runnable(has("quick"));
    }
    let [calls, cluster]: [fn(bool); 2] =
        if has("large") { [large::calls, large::cluster] } else { [calls::run, cluster::run] };
    if !has("cluster") {
        calls(has("quick"));
        large::runnable(has("quick"));
    }
    if !has("calls") {
        cluster(has("quick"));
    }
}
