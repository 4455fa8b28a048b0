//! `--cluster`, and the manual's cluster file.

use crate::sandbox::{Sandbox, saved_on_windows};

const MANUAL: &str = include_str!("../../../../docs/cluster.md");
const CHECK: &str = "check --policy site.toml --user ada";
const TWO_GPUS: &str = "-- --gres=gpu:2";

/// The manual's cluster file, policy and test file.
fn examples() -> [&'static str; 3] {
    let blocks = MANUAL.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    let files = blocks.filter(|(language, _)| *language != "sh").map(|(_, text)| text);
    Vec::from_iter(files).try_into().unwrap()
}

fn sandbox() -> Sandbox {
    let [cluster, policy, _] = examples();
    Sandbox::new().file("cluster.json", cluster).file("site.toml", policy)
}

#[test]
fn the_manuals_example_passes_from_any_folder_however_it_is_saved() {
    for save in [str::to_owned, saved_on_windows] {
        let [cluster, policy, cases] = examples().map(save);
        let sandbox = Sandbox::new().file("a/cluster.json", cluster).file("a/site.toml", policy);
        let run = sandbox.file("a/site.test.toml", cases).run("test a/site.toml").exits(0);
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn check_knows_only_the_cluster_that_is_named() {
    let sandbox = sandbox();
    let named = sandbox.run(&format!("{CHECK} --cluster cluster.json {TWO_GPUS}")).exits(1);
    assert!(named.stdout.contains("[one-gpu-in-class]"), "{named:?}");
    sandbox.run_with(&format!("{CHECK} --cluster - {TWO_GPUS}"), "cluster.json").exits(1);
    for option in ["", "--cluster none"] {
        assert_eq!(sandbox.run(&format!("{CHECK} {option} {TWO_GPUS}")).exits(0).stderr, "");
    }
    sandbox.run(&format!("{CHECK} --cluster live {TWO_GPUS}")).fails_with("cannot run scontrol");
    sandbox.run(&format!("{CHECK} --cluster - -")).fails_with("only once");
}

#[test]
fn under_the_clusters_own_policy_check_asks_slurm_or_says_that_it_cannot() {
    for (head, option, asks) in [
        ("version = 2", "", true),
        ("version = 2\nsync = false", "", true),
        ("version = 1\nsync = true", "", true),
        ("version = 1", "", false),
        ("version = 2", "--cluster none", false),
    ] {
        let sandbox = Sandbox::new().file("slurm.conf", "").file("tailor.toml", head);
        let run = sandbox.run(&format!("check {option} {TWO_GPUS}")).exits(0);
        assert_eq!(run.stderr.contains("going on without the cluster"), asks, "{head}: {run:?}");
    }
}

#[test]
fn replay_and_explain_take_a_cluster() {
    let policy = "version = 2\n[[rule]]\nid = 'ram'\ndefault = { mem-per-gpu = 'share' }\n";
    let sandbox = sandbox()
        .file("site.toml", policy)
        .file("job.sh", "#!/bin/sh\n#SBATCH --gres=gpu:1\ntrue\n");
    for (command, sign) in [
        ("replay --json --policy site.toml job.sh", r#""changed":1"#),
        ("explain site.toml", "64G"),
    ] {
        for (option, is_known) in [("", false), ("--cluster cluster.json", true)] {
            let run = sandbox.run(&format!("{command} {option}")).exits(0);
            assert_eq!(run.stdout.contains(sign), is_known, "{run:?}");
        }
    }
}

#[test]
fn a_slip_in_a_cluster_file_is_named() {
    let run = |right: &str, wrong: &str| {
        let sandbox = sandbox().file("cluster.json", examples()[0].replacen(right, wrong, 1));
        sandbox.run("explain site.toml --cluster cluster.json")
    };
    run("max-time", "maxtime").fails_with("there is no key `partitions.gpu.maxtime`");
    run("\"limits\":", "\"limit\":").fails_with("there is no key `qos.normal.limit`");
    run("262144", "\"256G\"").fails_with("expected a whole number at line 5");
    run("\"version\": 1", "\"version\": 9").fails_with("of version 9");
    assert!(run("[\"gpu\"]", "[\"GPU\"]").exits(0).stderr.contains("the partition `GPU`"));
    sandbox().run("explain site.toml --cluster typo").fails_with("cannot read typo");
}

#[test]
fn without_slurm_sync_says_so_and_keeps_the_file() {
    let sandbox = sandbox();
    sandbox.run("sync --output cluster.json").fails_with("cannot run scontrol");
    assert_eq!(std::fs::read_to_string(sandbox.path("cluster.json")).unwrap(), examples()[0]);
}
