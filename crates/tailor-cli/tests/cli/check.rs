use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::sandbox::{Run, Sandbox, saved_on_windows};

const POLICY: &str = r##"
version = 1

[[rule]]
id = "short"
when = { partition = "short" }
limit = { time = { max = "1:00:00" }, cpus-per-task = { max = 8 } }
clamp = true

[[rule]]
id = "whole"
when = { constraint = "mps" }
set = { exclusive = true }

[[rule]]
id = "gpu-memory"
when = { gpus = true }
set = { mem-per-gpu = "10G" }

[[rule]]
id = "plain"
when = { qos = "plain" }
set = { comment = "say \"#1\"", reservation = false, wckey = false }

[[rule]]
id = "closed"
when = { qos = "closed", user = "bob" }
reject = "not for {user}"
"##;

fn with_script(header: &str) -> Sandbox {
    Sandbox::new().file("tailor.toml", POLICY).file("slurm.conf", "").file("job.sh", script(header))
}

fn script(header: &str) -> String {
    format!("#!/bin/bash\n{header}\n\n./run\n")
}

/// Adds a stand-in for a program of the system.
fn with_program(sandbox: Sandbox, name: &str, body: &str) -> Sandbox {
    let path = format!("bin/{name}");
    let sandbox = sandbox.file(&path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(sandbox.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
    sandbox
}

#[test]
fn a_job_that_needs_nothing_prints_nothing() {
    let run = with_script("#SBATCH -n 2").run("check job.sh").exits(0);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", ""));
}

#[test]
fn the_lines_are_those_of_the_json_and_remarks_stay_apart() {
    let sandbox = with_script("#SBATCH -G 1\n #SBATCH -n 2");
    let json = sandbox.run("check --json job.sh").exits(0).json();
    let change = json!({"rule": "gpu-memory", "option": "mem-per-gpu", "from": null, "to": "10G"});
    assert_eq!((&json["verdict"], &json["changes"]), (&json!("changed"), &json!([change])));

    let line = format!("{}\n", json["messages"][0]["text"].as_str().unwrap());
    let run = sandbox.run("check job.sh").exits(0);
    assert_eq!(run.stdout, line);
    assert_eq!(run.stderr, "job.sh:3: warning: ignored: #SBATCH must start its line\n");
    for args in ["check -", "check -- job.sh argument", "check -- -G1", "check -- -G1 --wrap=a"] {
        assert_eq!(sandbox.run_with(args, "job.sh").exits(0).stdout, line, "{args}");
    }
    assert_eq!(Run::of(sandbox.command("check -- -n1").env("SBATCH_GPUS", "1")).stdout, line);
}

#[test]
fn the_user_is_the_one_named() {
    let sandbox = with_script("#SBATCH --qos=closed");
    let run = sandbox.run("check --user bob job.sh").exits(1);
    assert_eq!(run.stdout, "tailor: refused: not for bob [closed]\n");
    sandbox.run("check --user alice job.sh").exits(0);
}

#[test]
fn a_file_that_sbatch_would_refuse_is_rejected_with_its_line() {
    let sandbox = with_script("").file("job.sh", saved_on_windows(&script("")));
    let run = sandbox.run("check --json job.sh").exits(1);
    assert_eq!(run.json(), json!({"verdict": "rejected", "changes": [], "messages": []}));
    assert!(run.stderr.starts_with("job.sh:1: error: sbatch would refuse this: "), "{run:?}");
}

#[test]
fn slurm_conf_and_the_installed_release_are_heeded() {
    let conf = "GresTypes=gpu\nPartitionName=short Default=YES\nPartitionName=long Default=NO";
    let sandbox = with_script("").file("slurm.conf", conf);
    assert!(sandbox.run("check -- -t 90").exits(0).stdout.ends_with("[short]\n"));
    sandbox.run("check -- --gres=gpus:1").exits(1);
    sandbox.run("check --policy tailor.toml -- --gres=gpus:1").exits(0);

    sandbox.run("check -- --segment=1").exits(0);
    let sandbox = with_program(sandbox, "sinfo", "echo slurm-wlm 22.05.8");
    assert!(sandbox.run("check -- --segment=1").exits(1).stderr.ends_with("in sbatch 22.05\n"));
}

#[test]
fn verbose_has_a_line_for_each_rule() {
    let sandbox = with_script("#SBATCH -n 2");
    let run = sandbox.run("check -v job.sh").exits(0);
    let rules: Vec<_> = run.stdout.lines().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(rules, ["short", "whole", "gpu-memory", "plain", "closed"]);
    assert_eq!(sandbox.run("check -v --json job.sh").stderr, run.stdout);
}

#[test]
fn bad_usage_says_what_is_wrong() {
    let sandbox = with_script("");
    sandbox.run("check gone.sh").fails_with("cannot read gone.sh");
    sandbox.run("check --as srun job.sh").fails_with("srun takes no batch script");
    sandbox.run("check job.sh -- --exclusive user").fails_with("`user` is not an option");
    sandbox.run("check --policy - -").fails_with("both come on standard input");
    sandbox.run("check --fix -- -n1").fails_with("--fix needs a script");
}

#[test]
fn fix_changes_only_what_needs_it() {
    for (before, after) in [
        ("# a\n#SBATCH -n 2 # b", "# a\n#SBATCH -n 2 # b"),
        ("#SBATCH -G1 # a\n# b", "#SBATCH -G1 # a\n#SBATCH --mem-per-gpu=10G\n# b"),
        ("#SBATCH -p short -t 2-0 -n1 -c16  # a", "#SBATCH -p short -t 01:00:00 -n1 -c8  # a"),
        ("#SBATCH --time='90' -p short", "#SBATCH --time=01:00:00 -p short"),
        ("#SBATCH -t 80\n#SBATCH -pshort -t90", "#SBATCH -pshort -t01:00:00"),
        ("#SBATCH --mem 4G # a\n#SBATCH -G1", "#SBATCH --mem-per-gpu=10G # a\n#SBATCH -G1"),
        ("#SBATCH -C mps -s", "#SBATCH -C mps --exclusive"),
        ("#SBATCH -C mps --exclusive=user", "#SBATCH -C mps --exclusive"),
        (
            "#SBATCH -q plain\n#SBATCH --wckey=a # a\n#SBATCH --reservation r",
            "#SBATCH -q plain\n#SBATCH # a\n#SBATCH --comment=\"say \\\"#1\\\"\"",
        ),
        (
            "#SBATCH -G1\n#SBATCH hetjob\n#SBATCH -C mps",
            "#SBATCH -G1\n#SBATCH --mem-per-gpu=10G\n#SBATCH hetjob\n#SBATCH -C mps\n#SBATCH --exclusive",
        ),
    ] {
        let run = with_script(before).run("check --fix job.sh").exits(0);
        assert_eq!(run.stdout, script(after));
        assert_eq!(with_script(after).run("check job.sh").exits(0).stdout, "", "{after}");
    }
}

#[test]
fn fix_keeps_the_time_to_wait_for_switches() {
    let policy = "version = 1\n[[rule]]\nid = 'one'\nset.switches = 1";
    let sandbox = with_script("#SBATCH --switches=2@10:00").file("one.toml", policy);
    let run = sandbox.run("check --policy one.toml --fix job.sh").exits(0);
    assert_eq!(run.stdout, script("#SBATCH --switches=1@10:00"));
}

#[test]
fn fix_keeps_the_bytes_of_the_script() {
    let sandbox = with_script("").file("job.sh", b"#!/bin/sh\n# caf\xe9\n#SBATCH -G1");
    let fixed = sandbox.command("check --fix job.sh").output().unwrap().stdout;
    assert_eq!(fixed, b"#!/bin/sh\n# caf\xe9\n#SBATCH -G1\n#SBATCH --mem-per-gpu=10G\n");
}

#[test]
fn fix_prints_the_script_unchanged_when_no_directive_would_do() {
    for (header, options, code, why) in [
        ("#SBATCH -p short", "-t 90", 0, "--time=01:00:00 is left to the controller"),
        (
            "#SBATCH -p short -t 90\n#SBATCH hetjob",
            "",
            0,
            "--time=01:00:00 is left to the controller",
        ),
        ("#SBATCH -G1", "--mem=1G", 0, "the script is unchanged"),
        ("#SBATCH -G1 -q closed", "", 1, "[closed]"),
        ("#SBATCH -G1 –n 2", "", 1, "en dash"),
    ] {
        let run = with_script(header).run(&format!("check --user bob --fix job.sh -- {options}"));
        assert!(run.stderr.contains(why), "{run:?}");
        assert_eq!(run.exits(code).stdout, script(header));
    }
}

#[test]
fn quiet_hides_notices_but_no_refusal_and_no_json() {
    let sandbox = with_script("#SBATCH -C mps");
    let notice = sandbox.run("check job.sh").exits(0).stdout;
    assert!(notice.starts_with("tailor: added --exclusive"), "{notice}");
    for command in [
        "check job.sh -- -Q",
        "check --as srun -- --quiet -C mps",
        "check --as salloc -- -Q -C mps : -C mps",
    ] {
        let run = sandbox.run(command).exits(0);
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", ""), "{command}");
    }
    let json = |options| sandbox.run(&format!("check --json job.sh {options}")).exits(0).stdout;
    assert_eq!(json("-- -Q"), json(""));

    let refused = sandbox.run("check --user bob job.sh -- -Q -q closed").exits(1);
    assert_eq!(refused.stdout, "tailor: refused: not for bob [closed]\n");
    // sbatch sets its verbosity before it reads the script.
    let directive = with_script("#SBATCH -C mps\n#SBATCH -Q");
    assert_eq!(directive.run("check job.sh").exits(0).stdout, notice);
}
