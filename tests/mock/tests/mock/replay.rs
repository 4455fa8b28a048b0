//! Requests recorded from each generation of Slurm, and what the plugin must read in them.

use serde_json::Value;
use tailor_mock::{Recording, Slurmctld};

use crate::{ENDLESS_JOB, MIG_JOB, MPS_JOB, PLAIN_JOB, POLICY, records_in};

/// A command; fields that the plugin must read, with `G` for `gres:gpu` or `gres/gpu`; and the
/// rules of `policy.toml` that speak.
const SUBMISSIONS: &[(&str, &str, &[&str])] = &[
    (
        PLAIN_JOB,
        r#"{"client": "batch", "min_cpus": 1, "work_dir": "/home/alice", "partition": null,
            "mem_per_node": null, "mem_per_cpu": null, "time_limit": null, "shared": null,
            "nice": null, "requeue": null, "overcommit": null, "het_job_offset": null}"#,
        &[],
    ),
    ("srun true", r#"{"client": "interactive", "name": "true"}"#, &[]),
    ("salloc true", r#"{"client": "interactive"}"#, &[]),
    (MIG_JOB, r#"{"tres_per_node": "G:3g.20gb:1"}"#, &["mig-memory"]),
    ("srun --gres=gpu:3g.20gb:1 true", r#"{"tres_per_node": "G:3g.20gb:1"}"#, &["mig-memory"]),
    ("salloc -G 1g.5gb:2 true", r#"{"tres_per_job": "G:1g.5gb:2"}"#, &["mig-memory"]),
    ("sbatch --gpus-per-node=7g.40gb:1", r#"{"tres_per_node": "G:7g.40gb:1"}"#, &["mig-memory"]),
    ("sbatch -n2 --gpus-per-task=3g.20gb:1", r#"{"num_tasks": 2}"#, &["mig-memory"]),
    (
        "sbatch --sockets-per-node=1 --gpus-per-socket=3g.20gb:1",
        r#"{"tres_per_socket": "G:3g.20gb:1", "sockets_per_node": 1}"#,
        &["mig-memory"],
    ),
    ("sbatch -n4 --ntasks-per-gpu=2", r#"{"ntasks_per_tres": 2, "tres_per_job": null}"#, &[]),
    ("sbatch --gres=gpu:3g.20gb:1 --mem=4G", r#"{"mem_per_node": 4096, "mem_per_cpu": null}"#, &[]),
    ("sbatch --mem=0", r#"{"mem_per_node": 0}"#, &[]),
    ("srun --mem-per-cpu=1G true", r#"{"mem_per_cpu": 1024, "mem_per_node": null}"#, &[]),
    (
        "sbatch -G1 --mem-per-gpu=8G --cpus-per-gpu=4",
        r#"{"mem_per_tres": "G:8192", "cpus_per_tres": "G:4", "mem_per_node": null}"#,
        &[],
    ),
    (
        "sbatch -c4 -n3",
        r#"{"cpus_per_task": 4, "cpus_set": true, "pn_min_cpus": 4, "min_cpus": 12,
            "num_tasks": 3, "ntasks_set": true}"#,
        &[],
    ),
    (MPS_JOB, r#"{"features": "mps", "ntasks_per_node": 40}"#, &["mps-exclusive"]),
    ("srun --prefer=mps -G1 true", r#"{"prefer": "mps"}"#, &["mps-exclusive"]),
    ("sbatch -C mps --exclusive", r#"{"shared": "exclusive"}"#, &[]),
    ("sbatch -C mps --exclusive=user", r#"{"shared": "user"}"#, &["mps-exclusive"]),
    ("sbatch --exclusive=mcs", r#"{"shared": "mcs"}"#, &[]),
    (
        "sbatch --oversubscribe --overcommit",
        r#"{"shared": "oversubscribe", "overcommit": true}"#,
        &[],
    ),
    ("sbatch --hint=nomultithread", r#"{"threads_per_core": 1}"#, &[]),
    ("sbatch --hint=multithread", r#"{"ntasks_per_core": 65535}"#, &[]),
    ("sbatch -N2-4 -t 1:30", r#"{"min_nodes": 2, "max_nodes": 4, "time_limit": 2}"#, &[]),
    (ENDLESS_JOB, r#"{"time_limit": 4294967295}"#, &["two-days"]),
    ("sbatch --nice=50 --no-requeue", r#"{"nice": 50, "requeue": false}"#, &[]),
    ("sbatch -a 1-9:2%2 --requeue", r#"{"array_inx": "1-9:2%2", "requeue": true}"#, &[]),
    (
        "sbatch -p a,b -q fast -A lab -L ansys:2 --reservation=course -w n1 -x n2",
        r#"{"partition": "a,b", "qos": "fast", "account": "lab", "licenses": "ansys:2",
            "reservation": "course", "req_nodes": "n1", "exc_nodes": "n2"}"#,
        &[],
    ),
    (
        "sbatch -J été --comment=hi --wckey=key -D /tmp -o /tmp/out -e /tmp/err",
        r#"{"name": "été", "comment": "hi", "wckey": "key", "work_dir": "/tmp",
            "std_out": "/tmp/out", "std_err": "/tmp/err"}"#,
        &[],
    ),
    // Of a hetjob, the last component is replayed. Only the first can be given memory.
    ("sbatch -n1 : --gres=gpu:3g.20gb:1", r#"{"client": "batch", "het_job_offset": 1}"#, &[]),
    ("salloc -n1 : -n2 true", r#"{"client": "interactive", "het_job_offset": 1}"#, &[]),
];

/// A command, and whether `policy.toml` lets a user do that.
const UPDATES: &[(&str, bool)] = &[
    ("scontrol hold 1", true),
    ("scontrol release 1", true),
    ("scontrol update JobId=1 Name=renamed", true),
    ("scontrol update JobId=1 TimeLimit=10", true),
    ("scontrol update JobId=1 TimeLimit=3-0", false),
    ("scontrol update JobId=1 Features=a100", true),
    ("scontrol update JobId=1 Features=mps", false),
];

#[test]
fn every_generation_is_read_and_judged_alike() {
    let recordings = Recording::committed();
    assert!(recordings.len() >= 3);
    recordings.iter().for_each(replay);
}

/// `make record` runs this with `TAILOR_RECORD` set, on each generation.
#[test]
fn the_recording_is_what_real_slurm_sends() {
    let submissions = SUBMISSIONS.iter().map(|(command, ..)| *command);
    let commands: Vec<_> = submissions.chain(UPDATES.iter().map(|(command, _)| *command)).collect();
    let fresh = Recording::make(&commands);
    if std::env::var_os("TAILOR_RECORD").is_some() {
        std::fs::write(fresh.path(), &fresh.text).unwrap();
    }
    replay(&fresh);

    // Debian's testing suite may have moved on to a series that nobody has recorded yet.
    if let Some(kept) = Recording::committed().iter().find(|kept| kept.release == fresh.release) {
        for (kept, fresh) in kept.text.split("\n$ ").zip(fresh.text.split("\n$ ")) {
            assert_eq!(kept, fresh, "run `make record`");
        }
        assert_eq!(kept.text.len(), fresh.text.len(), "run `make record`");
    }
}

fn replay(recording: &Recording) {
    let slurmctld = Slurmctld::with_policy(POLICY);
    let release = recording.release;
    let job_of = |command| slurmctld.job_of(recording.calls(command).last().unwrap());

    for (command, _, rules) in SUBMISSIONS {
        assert_eq!(slurmctld.submit(&mut job_of(command)).rules(), *rules, "{command} {release:?}");
    }
    let gpu = if release < (23, 11) { "\"gres:gpu:" } else { "\"gres/gpu:" };
    let records = records_in(&slurmctld, "decisions.jsonl", SUBMISSIONS.len());
    for ((command, fields, _), record) in SUBMISSIONS.iter().zip(records) {
        let fields: Value = serde_json::from_str(&fields.replace("\"G:", gpu)).unwrap();
        for (name, value) in fields.as_object().unwrap() {
            assert_eq!(&record["request"][name], value, "{name} of {command} {release:?}");
        }
    }

    for (command, is_allowed) in UPDATES {
        let reply = slurmctld.modify(&mut job_of(command), 2001);
        assert_eq!(reply.code == 0, *is_allowed, "{command} {release:?}: {reply:?}");
    }
}
