//! Real workflow managers on real clusters: the settings of docs/workflow-managers.md.

#![allow(clippy::unwrap_used, reason = "helpers fail tests as the tests do")]

use std::fs;

use tailor_testkit::{Accounting, Builder, Cluster, Command, Node, checkout, tools};

/// A shipped policy that also repeats its messages, and the managers in `/opt/workflows`.
fn site(policy: &str) -> Builder {
    let policy = fs::read_to_string(checkout().join("config").join(policy)).unwrap();
    Cluster::builder()
        .policy(format!("repeat-in-output = true\n{policy}"))
        .spank("")
        .accounting(Accounting::default())
        .conf("DefMemPerCPU=1000")
        .copy(tools("workflows"), "/opt/workflows")
}

fn python(cluster: &Cluster) -> Command<'_> {
    cluster.command("/opt/workflows/bin/python")
}

/// Runs one job, and prints what it wrote to its standard error.
fn submitit<'c>(cluster: &'c Cluster, parameters: &str) -> Command<'c> {
    python(cluster).arg("-c").arg(format!(
        "import submitit\n\
         executor = submitit.AutoExecutor(folder='submitit')\n\
         executor.update_parameters({parameters})\n\
         job = executor.submit(pow, 2, 3)\n\
         assert job.result() == 8\n\
         print(job.stderr())"
    ))
}

/// Runs a workflow of one rule, which writes its partition in `done`.
fn snakemake<'c>(cluster: &'c Cluster, resources: &str, options: &str) -> Command<'c> {
    let rule = format!(
        "rule work:\n  output: 'done'\n  resources: runtime=5, {resources}\n  \
         shell: 'printenv SLURM_JOB_PARTITION >done'\n"
    );
    cluster.write("/home/alice/Snakefile", rule);
    let always = "-m snakemake --executor slurm --jobs 1 --scheduler greedy --slurm-no-account \
        --slurm-keep-successful-logs --slurm-init-seconds-before-status-checks 1 \
        --seconds-between-status-checks 1";
    python(cluster).args(always.split(' ').chain(options.split_whitespace()))
}

#[test]
fn the_low_memory_hint_heads_the_log_of_submitit_and_snakemake() {
    let cluster = site("ifb.toml")
        .node(Node::new("cpu"))
        .node(Node::new("mig").cores(31).threads(2).memory_gib(500).gres("gpu:3g.20gb:4"))
        .partition("fast", "Nodes=cpu")
        .partition("gpu", "Nodes=mig")
        .start();
    let assert_hint_heads = |log: &str| {
        let first = log.lines().next().unwrap_or_default();
        assert!(first.starts_with("tailor: hint: ") && first.ends_with("[low-memory]"), "{log}");
        assert_eq!(log.matches("[low-memory]").count(), 1, "{log}");
    };

    let run =
        submitit(&cluster, "slurm_partition='gpu', slurm_gres='gpu:3g.20gb:1', mem_gb=16").run();
    assert!(run.success() && run.messages().is_empty(), "{run}");
    assert_hint_heads(&run.stdout);

    let resources = "slurm_partition='gpu', gres='gpu:3g.20gb:1', mem_mb=16000";
    let run = snakemake(&cluster, resources, "").run();
    assert!(run.success() && run.messages().is_empty(), "{run}");
    assert_hint_heads(&cluster.sh("cat .snakemake/slurm_logs/rule_work/*.log").ok());
}

#[test]
fn each_manager_has_a_setting_that_passes_jean_zay() {
    let cluster = site("jean-zay.toml")
        .node(Node::new("cpu").cores(40).threads(2).memory_gib(156))
        .node(Node::new("p5").cores(64).threads(2).memory_gib(468).features("a100").gres("gpu:8"))
        .partition("cpu_p1", "Nodes=cpu")
        .partition("gpu_p5", "Nodes=p5")
        .start();
    let assert_refused = |command: Command<'_>| {
        let run = command.run();
        assert!(!run.success() && run.stderr.contains("[memory-follows-cores]"), "{run}");
    };

    let resources = "constraint='a100', gpu=1, mem_mb=16000";
    assert_refused(snakemake(&cluster, resources, ""));
    snakemake(&cluster, resources, "--set-resources work:mem_mb=0").ok();
    assert_eq!(cluster.read("/home/alice/done"), "gpu_p5\n");

    let parameters = "slurm_constraint='a100', gpus_per_node=1, cpus_per_task=8";
    assert_refused(submitit(&cluster, &format!("{parameters}, mem_gb=16")));
    submitit(&cluster, parameters).ok();

    let dask = |setting: &str| {
        let program = format!(
            "from dask_jobqueue.slurm import SLURMJob\n\
             print(SLURMJob('tcp://head:8786', cores=4, memory='15GB', {setting}).job_script())"
        );
        cluster.sh("sbatch --hold").stdin(python(&cluster).arg("-c").arg(program).ok())
    };
    assert_refused(dask(""));
    dask("job_directives_skip=['--mem']").ok();
}
