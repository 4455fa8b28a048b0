//! What `make demo` and `make demo-shell` show.

use std::io::Write;
use std::process::{Command, Stdio};

use tailor_testkit::checkout;

#[cfg(test)]
fn demo(arguments: &[&str], typed: &str) -> String {
    let mut demo = Command::new(checkout().join("scripts/demo.sh"));
    let mut child =
        demo.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{shown}");
    assert!(shown.ends_with("The cluster is gone.\n"), "{shown}");
    shown
}

#[test]
fn the_tour_shows_each_correction_as_command_message_and_allocation() {
    let shown = demo(&[], "");
    let scenes: Vec<Vec<&str>> =
        shown.split("\n$ ").skip(1).map(|scene| scene.lines().collect()).collect();
    let expected = [
        (
            "--gres=gpu:3g.20gb:1",
            "added --mem-per-gpu=125G",
            "[mig-memory]",
            "mem=125G gres=gpu:3g.20gb:1",
        ),
        ("-C mps", "added --exclusive", "[mps-exclusive]", "gres=gpu:4 exclusive"),
        (
            "-C a100",
            "hint: add `module load arch/a100`",
            "[arch-module]",
            "cpus=8 mem=16G gres=gpu:1",
        ),
        ("--qos=course", "added --mem-per-gpu=100G", "[mig-memory]", "mem=100G gres=gpu:3g.20gb:1"),
        ("--time=2-0", "hint: this job can never start", "[can-run]", "PartitionTimeLimit"),
    ];
    assert_eq!(scenes.len(), expected.len(), "{shown}");
    for (lines, (option, message, rule, outcome)) in scenes.iter().zip(expected) {
        assert!(lines[0].starts_with("sbatch ") && lines[0].contains(option), "{shown}");
        assert!(
            lines[1].starts_with(&format!("sbatch: tailor: {message}")) && lines[1].ends_with(rule),
            "{shown}"
        );
        assert!(lines[2].starts_with("Submitted batch job "), "{shown}");
        assert!(lines[3].ends_with(outcome), "{shown}");
    }
}

#[test]
fn the_shell_submits_jobs_as_an_ordinary_user() {
    let shown = demo(&["--shell"], "srun -p gpu --gres=gpu:3g.20gb:1 id </dev/null\nexit\n");
    assert!(shown.contains("srun: tailor: added --mem-per-gpu=125G"), "{shown}");
    assert!(shown.contains("uid=2001(alice)"), "{shown}");
}
