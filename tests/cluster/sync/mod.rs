//! The plugin knows the cluster through `tailor sync`.

mod changes;
mod child;
mod defaults;
mod file;

use serde_json::Value;
use tailor_testkit::{Cluster, User, wait_for};

const HEAD: &str = "version = 2\nsync-seconds = 1\n";
const ONE_GPU_IN_PHYSICS: &str =
    "[[rule]]\nid = 'one-gpu'\nwhen = { account = 'physics' }\nlimit.gpus.max = 1\n";

#[track_caller]
fn as_root(cluster: &Cluster, line: &str) -> String {
    cluster.sh(line).user(User::Root).ok()
}

/// The plugin's lines for a job of alice's, which is not queued.
fn said(cluster: &Cluster, options: &str) -> String {
    cluster.sh(&format!("sbatch --test-only {options} --wrap=true")).run().messages().join("\n")
}

#[track_caller]
fn wait_until_said(cluster: &Cluster, options: &str, text: &str) {
    let what = format!("{options} to hear {text}");
    wait_for(&what, || said(cluster, options).contains(text).then_some(()));
}

/// The cluster file, once `is_ready` holds for it.
#[track_caller]
fn file_with(cluster: &Cluster, is_ready: impl Fn(&Value) -> bool) -> Value {
    wait_for("the cluster file", || {
        serde_json::from_str(&cluster.try_read(Cluster::CLUSTER_FILE)?).ok().filter(&is_ready)
    })
}

fn count_in_log(cluster: &Cluster, text: &str) -> usize {
    cluster.slurmctld_log().matches(text).count()
}
