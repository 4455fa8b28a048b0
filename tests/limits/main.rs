//! The limits that docs/reliability.md states, through the C entry points and under caps on memory
//! and CPU time. What sbatch is willing to send is also tried in `tests/cluster/limits.rs`.

#![allow(clippy::unwrap_used, reason = "helpers fail tests as the tests do")]

mod worst;

use std::process::{self, Command};

use tailor_mock::Slurmctld;

/// The kernel ends the tests if they pass either cap, however loaded the machine is.
fn capped_controller(policy: &str) -> Slurmctld {
    // Starting builds the plugin, which the caps are not for.
    tailor_testkit::Generation::current().library();
    let caps = [&format!("--pid={}", process::id()), "--data=268435456", "--cpu=60"];
    assert!(Command::new("prlimit").args(caps).status().unwrap().success());
    Slurmctld::with_policy(&format!("on-error = 'reject'\n{policy}"))
}

#[test]
fn a_field_is_read_up_to_its_limit_and_refused_by_name_past_it() {
    let slurmctld = capped_controller(worst::POLICY);
    for worst::Field { what, name, value, refused_as } in worst::fields() {
        let mut job = slurmctld.job("sbatch");
        let reply = slurmctld.submit(job.set_text("features", "mps").set_text(name, &value));
        let message = reply.message.as_deref().unwrap_or_default();
        assert!(message.len() < 2000, "{what}: {} bytes", message.len());
        assert_eq!(
            reply.rules().contains(&"invalid-request"),
            refused_as.is_some(),
            "{what}: {message}"
        );
        assert!(
            refused_as.is_none_or(|option| reply.code != 0 && message.contains(option)),
            "{what}"
        );
        slurmctld.modify(slurmctld.job("scontrol hold 1").set_text(name, &value), 2001);
        assert_eq!(slurmctld.count_in_log("internal error"), 0, "{what}");
    }
    assert!(slurmctld.log().iter().all(|line| line.len() < 2000));
}

#[test]
fn a_field_that_no_rule_depends_on_is_left_to_slurm() {
    let slurmctld = capped_controller("version = 1\nrule = [{ id = 'r', default.time = '1:00' }]");
    for worst::Field { what, name, value, .. } in worst::fields() {
        let mut job = slurmctld.job("sbatch");
        assert_eq!(slurmctld.submit(job.set_text(name, &value)).rules(), ["r"], "{what}");
        assert!(job.text(name) == Some(&value), "{what}");
    }
}

#[test]
fn no_script_is_refused_for_its_size_or_shape() {
    let policy = "version = 1\nrule = [{ id = 'r', require.runs = 'never*in*sight' }]";
    let slurmctld = capped_controller(policy);
    assert_eq!(slurmctld.submit(&mut slurmctld.job("sbatch")).rules(), ["r"]);
    for (shape, script) in worst::scripts() {
        let reply = slurmctld.submit(slurmctld.job("sbatch").set_text("script", script));
        assert_eq!(reply, tailor_mock::Reply::SILENT, "{shape}");
    }
}
