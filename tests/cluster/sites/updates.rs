//! Real `scontrol update` under each shipped policy.

use tailor_testkit::{Cluster, Job, Output, User};

use super::shapes::{FIR, H100_SLICE, IFB, JEAN_ZAY, NARVAL, NIBI, RORQUAL};

fn held<'c>(cluster: &'c Cluster, options: &str) -> Job<'c> {
    // It stays pending when it is released.
    cluster.sbatch(&format!("--hold --begin=now+1day -t 2:00:00 {options}"), "true")
}

fn update(cluster: &Cluster, job: &Job<'_>, user: User, fields: &str) -> Output {
    cluster.sh(&format!("scontrol update JobId={} {fields}", job.id())).user(user).run()
}

/// The owner cannot change `fields`, because of `rule`.
#[track_caller]
fn assert_guarded(cluster: &Cluster, options: &str, fields: &str, rule: &str) {
    let job = held(cluster, options);
    let state = || {
        let info = job.info();
        let keys = "Partition Features Prefer Account QOS NumNodes NumTasks TresPerNode TresPerJob \
                    TresPerTask MinMemoryNode MinMemoryCPU OverSubscribe";
        Vec::from_iter(keys.split(' ').map(|key| info.get(key).map(str::to_owned)))
    };
    let (before, logged) = (state(), cluster.slurmctld_log().len());
    let output = update(cluster, &job, User::Alice, fields);
    assert!(!output.success(), "{output}");
    assert_eq!(state(), before, "{output}");
    // 22.05 tells the reason only to the log.
    let said = match cluster.release() {
        (..23, _) => cluster.slurmctld_log().split_off(logged),
        _ => output.stderr.clone(),
    };
    assert!(said.contains(rule), "{output}\n{said}");
}

#[test]
fn a_job_cannot_end_up_in_ifbs_gpu_partition_without_a_gpu() {
    for (options, fields) in [
        ("", "Partition=gpu"),
        ("", "Partition=fast,gpu"),
        // Slurm would set the partition, then fail on OverSubscribe before it came to the GPU.
        ("", "Partition=gpu Gres=gpu:1 OverSubscribe=YES"),
        ("-p gpu --gres=gpu:1g.5gb:1", "Gres=gpu:0"),
        ("-p gpu --gres=gpu:1g.5gb:1", "Gres="),
        ("-p gpu --gpus=1g.5gb:1", "TresPerJob="),
    ] {
        assert_guarded(&IFB, options, fields, "gpu-required");
    }
    let moved = update(&IFB, &held(&IFB, ""), User::Alice, "Partition=long");
    assert!(moved.success(), "{moved}");
}

#[test]
fn jean_zays_refusals_hold() {
    for (fields, rule) in [
        ("Features=mps", "mps-exclusive"),
        ("Prefer=mps", "mps-exclusive"),
        ("MinMemoryNode=64000", "memory-follows-cores"),
        ("MinMemoryNode=0", "memory-follows-cores"),
        ("MinMemoryCPU=4000", "memory-follows-cores"),
        ("Account=abc@a100", "account-hardware"),
        ("Partition=gpu_p6", "account-hardware"),
        ("QOS=qos_gpu_h100-t4", "qos-hardware"),
    ] {
        assert_guarded(&JEAN_ZAY, "-A abc@v100 --gres=gpu:1 -c 10", fields, rule);
    }
}

#[test]
fn the_alliances_refusals_hold() {
    for (cluster, slice) in
        [(&NARVAL, "a100_2g.10gb"), (&FIR, H100_SLICE), (&NIBI, H100_SLICE), (&RORQUAL, H100_SLICE)]
    {
        let gres = if cluster.release() < (23, 11) { "gres:gpu" } else { "gres/gpu" };
        let one = format!("--gres=gpu:{slice}:1");
        for (options, fields, rule) in [
            ("", "Gres=gpu:1", "gpu-type-required"),
            (&one, &format!("Gres=gpu:{slice}:2"), "one-mig-instance"),
            (&one, &format!("TresPerJob={gres}:{slice}:2"), "one-mig-instance"),
            (&one, "NumNodes=2", "one-mig-instance"),
            (&format!("--gpus-per-task={slice}:1 -n 1"), "NumTasks=2", "one-mig-instance"),
            (&format!("-A def-mig-exempt --gpus={slice}:2"), "Account=def-lab", "one-mig-instance"),
        ] {
            assert_guarded(cluster, options, fields, rule);
        }
    }
}

#[test]
fn administrators_pass_the_guard() {
    for user in [User::Root, User::Slurm] {
        let job = held(&IFB, "");
        let output = update(&IFB, &job, user, "Partition=gpu");
        assert!(output.success(), "{output}");
        assert_eq!(&job.info()["Partition"], "gpu");
    }
}
