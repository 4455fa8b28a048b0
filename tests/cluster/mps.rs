//! MPS on real slurmd, with a stand-in for NVIDIA's control program. Jobs named `mps` are marked.

use std::collections::BTreeSet;

use tailor_testkit::{Builder, Cluster, Node, User, wait_for};

const CONTROL: &str = "/usr/bin/nvidia-cuda-mps-control";

fn site(spank_arguments: &str) -> Builder {
    Cluster::builder()
        .node(Node::new("n1").features("mps").gres("gpu:4"))
        .node(Node::new("n2").features("mps").gres("gpu:4"))
        .conf("DefMemPerCPU=100\nKillWait=1")
        // Only backfilling starts a heterogeneous job.
        .conf("SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1")
        .policy_file("tests/mps/policy.toml")
        .copy("tests/mps/client.sh", "/usr/bin/client")
        .spank(spank_arguments)
}

fn site_with_mps() -> Builder {
    site("").copy("tests/mps/control.sh", CONTROL)
}

/// What the clients printed, as `NODE USER GPUS`, once checked that each node had one daemon.
#[track_caller]
fn clients(output: &str) -> Vec<String> {
    let mut daemons = BTreeSet::new();
    let mut lines: Vec<_> = output
        .lines()
        .map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
            [node, pid, user, gpus] if pid.parse::<u32>().is_ok() => {
                daemons.insert((node, pid));
                format!("{node} {user} {gpus}")
            }
            _ => line.to_owned(),
        })
        .collect();
    let nodes: BTreeSet<_> = daemons.iter().map(|(node, _)| node).collect();
    assert_eq!(nodes.len(), daemons.len(), "several daemons on a node:\n{output}");
    lines.sort();
    lines
}

/// Waits until no job is queued and the nodes are idle, by when their epilogs have run.
#[track_caller]
fn assert_nothing_is_left(cluster: &Cluster) {
    wait_for("idle nodes", || {
        (cluster.sh("squeue -h; sinfo -ho %t").ok() == "idle\n").then_some(())
    });
    // `sleep 600` is the stand-in's. A job's own child can outlive it here, for want of cgroups.
    let left =
        "ls -A /run/slurm-tailor; grep -lsa 'cuda-mp[s]\\|^sleep.60[0]' /proc/[0-9]*/cmdline";
    assert_eq!(cluster.sh(left).user(User::Root).run().stdout, "");
}

/// How many times the controller has been asked about a job, by the nodes or by `Job::info`.
fn questions_asked(cluster: &Cluster) -> u32 {
    let statistics = cluster.command("sdiag").ok();
    let line = statistics.lines().find(|line| line.contains("REQUEST_JOB_INFO_SINGLE"));
    let count = line.and_then(|line| line.split_once("count:")?.1.split_whitespace().next());
    count.map_or(0, |count| count.parse().unwrap())
}

fn serves_every_client(cluster: &Cluster) {
    let batch = cluster.sbatch(
        "-J mps -N2 --ntasks-per-node=2 --gres=gpu:2 --export=NONE",
        "client; srun --export=NONE /usr/bin/client",
    );
    let (n1, n2) = ("n1 alice 0,1", "n2 alice 0,1");
    assert_eq!(clients(&batch.output()), [n1, n1, n1, n2, n2]);
    assert_eq!(batch.info().get("AdminComment"), None);
    assert_nothing_is_left(cluster);

    assert_eq!(clients(&cluster.sh("srun -J mps -N2 --gres=gpu:2 client").ok()), [n1, n2]);
    assert_nothing_is_left(cluster);

    let steps = "for _ in 1 2 3; do srun --overlap client & done; wait; srun client";
    let salloc = cluster.sh(r#"salloc -J mps -N2 --gres=gpu:2 sh -c "$0""#).arg(steps);
    assert_eq!(clients(&salloc.ok()), [n1, n1, n1, n1, n2, n2, n2, n2]);
    assert_nothing_is_left(cluster);
}

#[test]
fn sbatch_srun_and_salloc_get_one_daemon_on_each_node() {
    serves_every_client(&site_with_mps().start());
}

#[test]
fn they_do_under_prolog_flags_alloc_too() {
    serves_every_client(&site_with_mps().conf("PrologFlags=Alloc").start());
}

#[test]
fn the_mps_constraint_of_jean_zay_gives_mps() {
    let cluster = Cluster::builder()
        .node(Node::new("n1").cores(40).memory_gib(156).features("mps,v100").gres("gpu:4"))
        .partition("gpu_p13", "Nodes=n1")
        .policy_file("config/jean-zay.toml")
        .copy("tests/mps/control.sh", "/opt/nvidia/control")
        .copy("tests/mps/client.sh", "/usr/bin/client")
        .spank("mps=/opt/nvidia/control")
        .start();
    let job = cluster.sbatch("-C mps --gres=gpu:4 -n2", "srun client");
    assert_eq!(clients(&job.output()), ["n1 alice 0,1,2,3"; 2]);
    assert_nothing_is_left(&cluster);
}

#[test]
fn a_daemon_has_its_own_jobs_gpus_and_nothing_of_roots() {
    let cluster = site_with_mps().start();
    let neighbour = "sbatch -J mps -w n1 --gres=gpu:2 --wrap 'client; sleep 600'";
    let neighbour = cluster.sh(neighbour).user(User::Bob).submit();
    let path = neighbour.wait_for_state("RUNNING")["StdOut"].to_owned();
    let served = wait_for("bob's client", || cluster.try_read(&path).filter(|o| o.ends_with('\n')));
    assert_eq!(clients(&served), ["n1 bob 0,1"]);

    // A daemon would number GPUs 2 and 3 as bob's are numbered on the node.
    let beside = cluster
        .sh("srun -J mps -w n1 --gres=gpu:2 sh -c 'client; echo $CUDA_VISIBLE_DEVICES'")
        .run();
    assert_eq!(beside.stdout, "n1 no-mps\n2,3\n");
    assert!(
        matches!(beside.messages()[..], [line] if line.ends_with("--exclusive [mps]")),
        "{beside}"
    );

    // The step that starts the daemon has only one of the job's GPUs.
    let steps = "srun -n1 --exact --gres=gpu:1 client; srun -n1 client";
    let salloc = cluster.sh(r#"salloc -J mps -w n2 --gres=gpu:2 sh -c "$0""#).arg(steps);
    assert_eq!(clients(&salloc.ok()), ["n2 alice 0", "n2 alice 0,1"]);

    let (id, pid) = (neighbour.id(), served.split(' ').nth(1).unwrap());
    let as_root = |line: String| cluster.sh(&line).user(User::Root).ok();
    assert_eq!(
        as_root(format!("grep -E '^(Uid|Gid|Groups|CapPrm)' /proc/{pid}/status | xargs")),
        "Uid: 2002 2002 2002 2002 Gid: 2002 2002 2002 2002 Groups: 2002 CapPrm: 0000000000000000\n"
    );
    let folder = format!("/run/slurm-tailor/{id}.n1");
    assert_eq!(
        as_root(format!("stat -c '%U %a' {folder} {folder}/pipe {folder}/log")),
        "root 711\nbob 700\nbob 700\n"
    );
    assert_eq!(
        as_root(format!("readlink /proc/{pid}/fd/* | sort -u")),
        format!("/dev/null\n{folder}/mps-output\n{folder}/pipe/control\n{CONTROL}\n")
    );
    neighbour.cancel();
    assert_nothing_is_left(&cluster);
}

#[test]
fn the_daemon_goes_however_the_job_ends() {
    let cluster = site_with_mps().start();
    for (end, state) in [("scancel", "CANCELLED"), ("scancel --full --signal=KILL", "CANCELLED")] {
        let job = cluster
            .sbatch("-J mps -N2 -G2", &format!("srun client; {end} $SLURM_JOB_ID; sleep 300"));
        assert_eq!(&job.wait()["JobState"], state);
        assert_eq!(job.output().matches(" alice ").count(), 2, "{}", job.output());
        assert_nothing_is_left(&cluster);
    }
    let killed = cluster.sbatch("-J mps -G1", "client; kill -KILL $$");
    assert_eq!(clients(&killed.output()), ["n1 alice 0"]);
    assert_nothing_is_left(&cluster);

    assert!(cluster.sh("salloc -J mps -N2 -G2 true").run().success());
    assert_nothing_is_left(&cluster);
}

#[test]
fn the_daemon_goes_at_the_time_limit() {
    let cluster = site_with_mps().start();
    let job = cluster.sbatch("-J mps -G1 -t 10", "client >served; sleep 300");
    wait_for("the client", || {
        cluster.try_read("/home/alice/served").filter(|o| o.contains("alice"))
    });
    cluster.sh(&format!("scontrol update JobId={} EndTime=now+1", job.id())).user(User::Root).ok();
    assert_eq!(&job.wait()["JobState"], "TIMEOUT");
    assert_nothing_is_left(&cluster);
}

#[test]
fn a_frozen_daemon_and_a_messy_folder_are_cleaned_up_without_following_links() {
    let cluster = site_with_mps().start();
    cluster.write("/home/keep", "root's");
    let job = cluster.sbatch(
        "-J mps -G1",
        "set -e; mkdir mine; echo hers >mine/keep; cd $CUDA_MPS_PIPE_DIRECTORY
         kill -STOP $(cat *.pid)
         ln -s /home root-link; ln -s ~/mine own-link; mkdir -p a/b; chmod 0 a/b a
         cd $CUDA_MPS_LOG_DIRECTORY; chmod 0 .",
    );
    assert_eq!(&job.wait()["JobState"], "COMPLETED", "{}", job.output());
    assert_nothing_is_left(&cluster);
    assert_eq!(cluster.read("/home/keep"), "root's");
    assert_eq!(cluster.read("/home/alice/mine/keep"), "hers\n");
}

#[test]
fn a_daemon_that_the_job_stopped_is_started_again_for_the_next_step() {
    let cluster = site_with_mps().start();
    let script = "set -e; echo quit | nvidia-cuda-mps-control; client; srun client";
    assert_eq!(
        clients(&cluster.sbatch("-J mps -G1", script).output()),
        ["n1 alice 0", "n1 no-mps"]
    );
    assert_nothing_is_left(&cluster);
}

#[test]
fn a_job_that_manages_mps_itself_keeps_working() {
    const OWN: &str = "set -e; nvidia-cuda-mps-control -d; client; \
        echo ${CUDA_MPS_PIPE_DIRECTORY:-default}; echo quit | nvidia-cuda-mps-control";
    let cluster =
        site_with_mps().executable("/usr/bin/own.sh", format!("#!/bin/sh\n{OWN}")).start();
    let run = |script: &str| {
        let output = cluster.sbatch("-J mps -w n1 -G1", script).output();
        assert_nothing_is_left(&cluster);
        clients(&output)
    };
    for script in [OWN, ". /usr/bin/own.sh", "srun /usr/bin/own.sh", &format!("srun sh -c '{OWN}'")]
    {
        assert_eq!(run(script), ["default", "n1 alice 0"], "{script}");
    }
    assert_eq!(
        run("export CUDA_MPS_PIPE_DIRECTORY=/tmp/own; srun own.sh"),
        ["/tmp/own", "n1 alice 0"]
    );

    let settings = "mkdir logs; CUDA_MPS_LOG_DIRECTORY=~/logs CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25 \
        srun -J mps -w n1 -G1 sh -c 'client; echo $CUDA_MPS_ACTIVE_THREAD_PERCENTAGE'; ls logs/control.log";
    assert_eq!(clients(&cluster.sh(settings).ok()), ["25", "logs/control.log", "n1 alice 0"]);
}

#[test]
fn other_jobs_get_no_daemon_and_cost_the_controller_next_to_nothing() {
    let cluster = site_with_mps().start();
    cluster.sbatch("-N2 --gres=gpu:1 -o plain.out", "srun client");
    assert_nothing_is_left(&cluster);
    assert_eq!(clients(&cluster.read("/home/alice/plain.out")), ["n1 no-mps", "n2 no-mps"]);
    assert_eq!(cluster.sh("srun -w n1 client").ok(), "n1 no-mps\n");
    assert_eq!(questions_asked(&cluster), 0);

    let steps = cluster.sh("salloc -w n1 -G1 sh -c 'srun client; srun client; srun client'");
    assert_eq!(steps.ok(), "n1 no-mps\n".repeat(3));
    assert_eq!(questions_asked(&cluster), 1);

    // A job submitted from a marked one inherits its variables.
    let child = "sbatch -J child -w n2 -G1 -o child.out --wrap 'client; env | grep slurm-tailor'";
    let parent = cluster.sbatch("-J mps -w n1 -G1", child).output();
    assert!(parent.starts_with("Submitted"), "{parent}");
    assert_nothing_is_left(&cluster);
    assert_eq!(cluster.read("/home/alice/child.out"), "n2 no-mps\n");
}

#[test]
fn array_tasks_and_heterogeneous_components_are_marked_one_by_one() {
    let cluster = site_with_mps().start();
    cluster.sbatch("-J mps -w n1 -G1 --array=0-1%1 -o array-%a", "client").wait();
    for task in 0..2 {
        let output = cluster.read(&format!("/home/alice/array-{task}"));
        assert!(output.contains(" alice "), "{output}");
    }
    assert_nothing_is_left(&cluster);
    let job = cluster.sbatch("-J plain -w n1 -G1 : -J mps -w n2 -G1", "srun client : client");
    assert_eq!(clients(&job.output()), ["n1 no-mps", "n2 alice 0"]);
    assert_nothing_is_left(&cluster);
}

#[test]
fn a_heterogeneous_job_keeps_its_mark_when_its_high_flags_are_lost() {
    // What backfill does to a heterogeneous job whose start fails, which no test can bring about.
    const LOSES_FLAGS: &str = "function slurm_job_submit(job) job.bitflags = 0; return 0 end
        function slurm_job_modify() return 0 end";
    let site = site_with_mps().conf("JobSubmitPlugins=tailor,lua");
    let cluster = site.file("job_submit.lua", LOSES_FLAGS).start();
    assert_eq!(cluster.sbatch("-J mps -w n1 -G1", "client").output(), "n1 no-mps\n");
    let job = cluster.sbatch("-J mps -w n1 -G1 : -J mps -w n2 -G1", "srun client : client");
    assert_eq!(clients(&job.output()), ["n1 alice 0", "n2 alice 0"]);
}

#[test]
fn several_slices_get_no_daemon_and_one_does() {
    let sliced = Node::new("n3").gres("gpu:3g.20gb:2");
    let cluster = site_with_mps().node(sliced).start();
    assert_eq!(
        cluster.sbatch("-J mps --gres=gpu:3g.20gb:2", "client; srun client").output(),
        "tailor: running without MPS: one daemon cannot serve several MIG slices; ask for one slice \
         on each node, or for whole GPUs [mps]\nn3 no-mps\nn3 no-mps\n"
    );
    assert_nothing_is_left(&cluster);
    let one = cluster.sbatch("-J mps --gres=gpu:3g.20gb:1", "client");
    assert_eq!(clients(&one.output()), ["n3 alice 0"]);
}

#[test]
fn containers_are_told_to_mount_this_nodes_pipe_beside_the_users_own_mounts() {
    let cluster = site_with_mps().start();
    let job = cluster
        .sh("sbatch -J mps -N2 --gres=gpu:1 --wrap 'srun -N1 -n1 -w n2 printenv APPTAINER_MOUNT SINGULARITY_MOUNT'")
        .env("SINGULARITY_MOUNT", "type=bind,src=/opt,dst=/data")
        .submit();
    let pipe = format!("/run/slurm-tailor/{}.n2/pipe", job.id());
    let mounts = format!("type=bind,src=/opt,dst=/data\ntype=bind,src={pipe},dst={pipe}\n");
    assert_eq!(job.output(), mounts.repeat(2));
}

/// The job runs all the same, hears why once, and leaves its node in service.
#[track_caller]
fn assert_runs_without_mps(cluster: &Cluster, cause: &str) {
    let job = cluster.sbatch("-J mps -w n1 -G1 -n2", "srun client");
    assert_eq!(
        job.output(),
        format!("tailor: running without MPS: {cause} [mps]\nn1 no-mps\nn1 no-mps\n")
    );
    assert_eq!(&job.info()["JobState"], "COMPLETED");
    assert_nothing_is_left(cluster);
}

#[test]
fn a_missing_or_failing_control_program_is_explained() {
    let cluster = site("").start();
    assert_runs_without_mps(&cluster, "nvidia-cuda-mps-control is not installed on this node");

    let step = cluster.sh("srun -J mps -w n1 -G1 -n4 true").env("LANG", "fr_FR.UTF-8").run();
    assert!(step.success() && step.stdout.is_empty(), "{step}");
    assert_eq!(
        step.messages(),
        [
            "tailor: exécution sans MPS : nvidia-cuda-mps-control n'est pas installé sur ce nœud [mps]"
        ]
    );

    cluster.write(CONTROL, "#!/bin/sh\necho no driver >&2; exit 1");
    assert_runs_without_mps(&cluster, "its daemon did not start (Permission denied (os error 13))");
    cluster.command("chmod").args(["755", CONTROL]).user(User::Root).ok();
    assert_runs_without_mps(&cluster, "its daemon did not start (no driver)");
}

#[test]
fn a_hung_control_program_is_given_up_on() {
    let cluster = site("").executable(CONTROL, "#!/bin/sh\nsetsid sleep 600 & sleep 600").start();
    assert_runs_without_mps(&cluster, "its daemon did not start within 10 s");
}

#[test]
fn root_and_jobs_without_gpus_get_no_daemon() {
    let cluster = site_with_mps().start();
    let root = cluster.sh("srun -J mps -w n1 -G1 client").user(User::Root).run();
    assert_eq!(root.stdout, "n1 no-mps\n");
    assert_eq!(
        root.messages(),
        ["tailor: running without MPS: its daemon is never run as root [mps]"]
    );
    assert_eq!(
        cluster.sbatch("-J mps -w n1", "client").output(),
        "tailor: running without MPS: no GPU is allocated on this node [mps]\nn1 no-mps\n"
    );
    assert_nothing_is_left(&cluster);
}

#[test]
fn mps_can_be_turned_off_and_a_typo_is_only_logged() {
    let cluster =
        site("mps=off summary=on oom=maybe").copy("tests/mps/control.sh", CONTROL).start();
    // Without cgroups there is no summary either.
    assert_eq!(cluster.sbatch("-J mps -w n1 -G1", "client").output(), "n1 no-mps\n");
    let fault = "tailor: plugstack.conf: ignoring `oom=maybe`: expected oom=on or oom=off";
    assert!(cluster.slurmd_log("n1").contains(fault), "{}", cluster.slurmd_log("n1"));
}
