//! Users who never see sbatch's lines, and clients that send no environment.

use std::sync::LazyLock;

use tailor_testkit::{Cluster, Node};

const POLICY: &str = r#"
version = 1
language = "auto"
repeat-in-output = true
pool = [
  { name = "a100", features = ["a100"], module = "arch/a100" },
  { name = "h100", features = ["h100"], module = "arch/h100" },
]
rule = [
  { id = "time", when = { job-name = "told" }, default = { time = "00:10:00" }, message = "why" },
  { id = "hello", when = { job-name = "told" }, hint = { en = "100%s hello", fr = "bonjour" } },
  { id = "arch-module", when = { constraint = true }, require = { arch-module = true } },
]
"#;

static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| {
    Cluster::builder()
        .node(Node::new("n1").cores(16).features("a100"))
        .node(Node::new("n2").cores(16).features("h100"))
        .conf("DefMemPerCPU=10")
        // Only backfilling starts a heterogeneous job.
        .conf("SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1")
        .policy(POLICY)
        .spank("")
        .start()
});

#[test]
fn messages_head_the_standard_error_once_and_leave_nothing_behind() {
    for (name, export) in [("all", "ALL"), ("none", "NONE")] {
        let line = format!("LANG=C sbatch -J told --export={export} -e {name}.err");
        let script = "#!/bin/sh\necho own >&2; srun -n1 /usr/bin/env | grep TAILOR_[MS]\n";
        let job = CLUSTER.sh(&line).stdin(script).submit();
        assert_eq!(job.output(), "");
        assert_eq!(job.submission.rules(), ["time", "hello"]);
        let expected = job.submission.messages().join("\n") + "\nown\n";
        assert_eq!(CLUSTER.read(&format!("/home/alice/{name}.err")), expected);
    }
}

#[test]
fn a_job_repeats_only_its_own_messages() {
    let parent =
        CLUSTER.sbatch("-J told", "sbatch --wait -J child -o child.out --wrap 'echo child'");
    assert!(parent.output().contains("[hello]"));
    assert_eq!(CLUSTER.read("/home/alice/child.out"), "child\n");

    // As from a parent on a node without the plugin.
    let inherited = CLUSTER.sh("SLURM_TAILOR_MESSAGES=stale sbatch --wrap true").submit();
    assert_eq!(inherited.output(), "");
    assert_eq!(CLUSTER.sh("TAILOR_QUIET=1 sbatch -J told --wrap true").submit().output(), "");
}

#[test]
fn nothing_is_repeated_unless_the_policy_says_so() {
    let policy = POLICY.replace("repeat-in-output = true", "");
    let cluster = Cluster::builder().policy(policy).spank("").start();
    let job = cluster.sbatch("-J told", "true");
    assert_eq!((job.submission.rules(), &*job.output()), (vec!["time", "hello"], ""));
}

/// What the client prints, once checked that the job is accepted and that `tailor check` agrees.
#[track_caller]
fn heard(variables: &str, client: &str, arguments: &str) -> Vec<String> {
    let real = CLUSTER.sh(&format!("{variables} {client} {arguments}")).run();
    assert!(real.success(), "{real}");
    let check = format!("{variables} tailor check --as {client} -- {arguments} 2>&1");
    let check = CLUSTER.sh(&check).ok();
    let foretold = check.lines().filter_map(|line| Some(&line[line.find("tailor: ")?..]));
    assert_eq!(Vec::from_iter(foretold), real.messages(), "{real}");
    real.messages().into_iter().map(str::to_owned).collect()
}

#[test]
fn every_client_follows_the_shells_locale_and_quiet_switch() {
    for (client, arguments) in [
        ("srun", "-J told -t1 true"),
        ("salloc", "-J told -t1 true"),
        ("sbatch", "-J told -t1 --export=NONE --wrap true"),
    ] {
        let heard = |variables| heard(variables, client, arguments);
        assert_eq!(heard("LANG=fr_FR.UTF-8"), ["tailor: conseil : bonjour [hello]"]);
        assert_eq!(heard("LANG=fr_FR.UTF-8 LC_ALL=C"), ["tailor: hint: 100%s hello [hello]"]);
        assert_eq!(heard("TAILOR_QUIET=hello"), [""; 0]);
    }
}

#[test]
fn each_component_of_a_heterogeneous_job_does() {
    for (client, command) in [("srun", "true"), ("salloc", "true"), ("sbatch", "--wrap true")] {
        let line = format!("LC_ALL=fr {client} -J told -t1 -w n1 : -J told -t1 -w n2 {command}");
        let output = CLUSTER.sh(&line).run();
        assert!(output.success(), "{output}");
        assert_eq!(output.messages(), ["tailor: conseil : bonjour [hello]"; 2], "{output}");
    }
}

#[test]
fn a_client_inside_an_allocation_does_not_pass_on_the_outer_shell() {
    let inner = "env -u TAILOR_QUIET -u SLURM_JOB_ID -u SLURM_JOBID srun -J told -t1 true";
    let output = CLUSTER.sh(&format!("TAILOR_QUIET=1 salloc -J told {inner}")).run();
    assert_eq!(output.rules(), ["hello"], "{output}");
}

#[test]
fn srun_and_salloc_are_reminded_only_without_the_right_module_and_never_refused() {
    for client in ["srun", "salloc"] {
        let heard =
            |loaded| heard(&format!("LOADEDMODULES={loaded}"), client, "-C a100 true").concat();
        assert_eq!(heard("site/1:arch/a100:python/3"), "");
        assert!(heard("arch/h100:python/3").contains("your shell has `arch/h100` loaded"));
        assert!(heard("python/3").contains("your shell has `python/3` loaded"));
        assert!(heard("").contains("run `module load arch/a100` before loading other modules"));
    }
}

#[test]
fn a_batch_job_is_not_blamed_for_modules_that_it_does_not_inherit() {
    let sbatch = "LOADEDMODULES=arch/h100 sbatch -C a100 --wrap true --export";
    assert_eq!(CLUSTER.sh(&format!("{sbatch}=ALL")).run().rules(), ["arch-module"]);
    assert_eq!(CLUSTER.sh(&format!("{sbatch}=NONE")).run().rules(), [""; 0]);
}
