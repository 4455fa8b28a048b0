//! A correction does no harm: not under Slurm's limits, not to steps, and not to nested jobs.

use std::collections::BTreeMap;
use std::sync::Arc;

use tailor_core::{JobFields, Policy, Release, Request, Site, evaluate};

use crate::{alice, decide_at, expect, expect_at, policy};

const CLUSTER: &str = r#"{
  "version": 1,
  "settings": { "select-type": "SELECT", "accounting-storage-enforce": ["associations", "limits", "qos"] },
  "nodes": [{
    "names": "g[1-3]", "partitions": ["gpu", "narrow", "thin", "rich", "brief", "split"],
    "sockets": 2, "cores": 32, "threads": 2, "mem": 262144, "gres": { "gpu:a100": 4 }
  }],
  "partitions": {
    "gpu": { "default": true, "def-mem-per-cpu": 1000 },
    "narrow": { "def-mem-per-cpu": 1000, "max-cpus-per-node": 8 },
    "split": { "def-mem-per-cpu": 1000, "max-cpus-per-socket": 7 },
    "thin": { "def-mem-per-cpu": 1000, "max-mem-per-node": 150000 },
    "rich": { "def-mem-per-cpu": 32768 },
    "brief": { "def-mem-per-cpu": 1000, "max-time": 30, "default-time": 10 }
  },
  "reservations": {
    "nodes": { "nodes": "g1", "users": ["alice"], "end": 9999999999, "cores-per-node": 32 },
    "cores": { "nodes": "g2", "users": ["alice"], "end": 9999999999, "cores-per-node": 8 }
  },
  "qos": {
    "normal": {},
    "cpu": { "limits": { "max-tres": { "cpu": 9 } } },
    "core": { "limits": { "max-tres": { "cpu": 2 } } },
    "mem": { "limits": { "max-tres": { "mem": 40960 } } },
    "wall": { "limits": { "max-wall": 60 } },
    "each": { "limits": { "max-tres-per-user": { "cpu": 8, "mem": 40960 } } }
  },
  "accounts": {
    "physics": { "grants": { "qos": ["normal", "cpu", "core", "mem", "wall", "each"] } },
    "small": { "parent": "physics", "grants": { "limits": { "max-tres": { "cpu": 4 } } } },
    "group": { "parent": "physics", "grants": { "limits": { "grp-tres": { "cpu": 12 } } } }
  },
  "users": { "alice": { "default-account": "physics", "associations": [
    { "account": "physics" }, { "account": "small" }, { "account": "group" }
  ] } }
}"#;

const CPUS: &str = "default.cpus-per-gpu = 'share'";
const CPUS_PER_TASK: &str = "default.cpus-per-task = 'share'";
const MEMORY: &str = "default.mem-per-gpu = 'share'";
const THREADS: &str = "default.multithread = false\nquiet = true";

fn on_cluster(version: u8, select_type: &str, rules: &[&str]) -> (Policy, Site) {
    let pool = "[[pool]]\nname = 'g'\ncores = 32\nthreads = 2\nmem = '256G'\ncards = 4\n";
    let rules = ('a'..).zip(rules).map(|(id, rule)| format!("[[rule]]\nid = '{id}'\n{rule}\n"));
    let text = format!("version = {version}\n{pool}{}", String::from_iter(rules));
    let policy = Policy::parse(text.as_bytes()).unwrap();
    let inventory = serde_json::from_str(&CLUSTER.replace("SELECT", select_type)).unwrap();
    let site = policy.site(Some(Arc::new(inventory)));
    (policy, site)
}

#[track_caller]
fn expect_under(select_type: &str, rules: &[&str], cases: &[(&str, &str)]) {
    for version in [1, 2] {
        let (policy, site) = on_cluster(version, select_type, rules);
        expect_at(&policy, &site, cases);
    }
}

#[track_caller]
fn expect_both(rules: &[&str], cases: &[(&str, &str)]) {
    expect_under("cons_tres", rules, cases);
}

#[test]
fn a_default_above_a_limit_is_lowered_or_left_out() {
    expect_both(
        &[CPUS],
        &[
            ("--gres=gpu:1", "cpus-per-gpu=16"),
            ("--gres=gpu:1 -q cpu", "cpus-per-gpu=8"),
            ("--gres=gpu:2 -q cpu", "cpus-per-gpu=4"),
            ("--gres=gpu:1 -A small", "cpus-per-gpu=4"),
            ("--gres=gpu:1 -p narrow", "cpus-per-gpu=8"),
            ("--gres=gpu:1 -p gpu,narrow", "cpus-per-gpu=8"),
            ("--gres=gpu:1 -p split", "cpus-per-gpu=12"),
            ("--gres=gpu:2 --reservation=nodes", "cpus-per-gpu=16"),
            ("--gres=gpu:1 --reservation=cores", "cpus-per-gpu=16"),
            ("--gres=gpu:2 --reservation=cores", ""),
            ("--gres=gpu:1 --reservation=newer-than-the-file", ""),
            // The CPUs bring memory with them.
            ("--gres=gpu:1 -q mem --mem-per-cpu=4G", "cpus-per-gpu=10"),
            ("--gres=gpu:1 -p rich", ""),
            // No more than the core that it gets anyway.
            ("--gres=gpu:1 -q core", ""),
            ("--gres=gpu:1 -q each", ""),
            ("--gres=gpu:1 -A group", ""),
        ],
    );
    expect_both(
        &[MEMORY],
        &[
            ("--gres=gpu:1 -q mem", "mem-per-gpu=40G"),
            ("--gres=gpu:1 -N1-2 -q mem", "mem-per-gpu=20G"),
            ("--gres=gpu:2 -q mem", "mem-per-gpu=20G"),
            ("--gres=gpu:1 -q each", ""),
            ("--gres=gpu:1 --exclusive", "mem=0"),
            ("--gres=gpu:1 --exclusive -p thin", "mem=150000M"),
            ("--gres=gpu:4 -p thin", "mem-per-gpu=37500M"),
        ],
    );
    expect_both(
        &["default.time = '4:00:00'"],
        &[
            ("-p brief", "time=00:30:00"),
            ("-q wall", ""),
            ("--deadline=now+1hour", ""),
            ("", "time=04:00:00"),
        ],
    );
    expect_both(
        &["default.reservation = 'cores'"],
        &[("-c16", "reservation=cores"), ("-c17", ""), ("--exclusive", "")],
    );
    expect_both(
        &["default.exclusive = true"],
        &[("--reservation=nodes", "exclusive=true"), ("--reservation=cores", "")],
    );
    expect_both(&[THREADS], &[("-c4", "multithread=false"), ("-c6 -q cpu", "")]);
}

#[test]
fn the_limits_are_those_of_where_the_job_ends_up() {
    let cases = [("--gres=gpu:1", "mem-per-gpu=40G qos=mem")];
    expect_both(&[MEMORY, "default.qos = 'mem'"], &cases);
    expect_both(&["default.qos = 'cpu'"], &[("-c32", "qos=cpu")]);
}

#[test]
fn a_default_is_spelt_as_the_select_type_takes_it() {
    // Under the second, every job has whole nodes.
    let spellings =
        [("cons_res", "cpus-per-task=16 mem=128G"), ("linear", "cpus-per-task=32 mem=0")];
    for (select_type, written) in spellings {
        let cases = [("--gres=gpu:2 -n2 -N1", written)];
        expect_under(select_type, &[CPUS, MEMORY], &cases);
        expect_under(select_type, &["default.gpus = 1"], &[("", "gres=gpu:1"), ("-N2", "")]);
    }
}

#[test]
fn a_forced_correction_that_would_stop_the_job_refuses_it_and_says_why() {
    let said = |rule, command| {
        let (policy, site) = on_cluster(2, "cons_tres", &[rule]);
        decide_at(Release::new(24, 11), &policy, &site, command).messages.remove(0).text
    };
    for (rule, command, why) in [
        ("set.mem = '64G'", "-q mem", "--mem=64G the job would exceed the limit of 40G of RAM"),
        ("set.partition = 'brief'", "-t 60", "the limit of 00:30:00 that the partition sets"),
        ("set.cpus-per-task = 16", "-p narrow", "could then never start"),
        ("limit.cpus.max = 4\nclamp = true", "-n1 -c8 << srun -c8 x", "an srun of the script"),
    ] {
        let text = said(rule, command);
        assert!(text.starts_with("tailor: refused") && text.contains(why), "{text}");
    }
    let lowered = said(MEMORY, "--gres=gpu:1 -q mem");
    assert!(lowered.contains("lowered to fit the limit of 40G of RAM that the QoS"), "{lowered}");
}

#[test]
fn a_clamp_keeps_whole_segments() {
    let policy = policy(&["limit.nodes.max = 6\nclamp = true"]);
    let verdict = |segment| {
        let command = format!("-N8 -n48 --segment={segment}");
        crate::summary(&crate::decide(&policy, &command))
    };
    assert_eq!([verdict(4), verdict(2)], ["refused:a", "nodes=6"]);
}

#[test]
fn a_set_is_all_or_none() {
    let policy = policy(&["set = { account = '{comment}', qos = 'low' }"]);
    expect(&policy, &[("", ""), ("--comment=lab", "qos=low account=lab")]);
}

#[test]
fn cpus_are_added_only_where_every_step_keeps_its_tasks() {
    let harmless = [
        "true",
        "srun -u --mpi=pmix --kill-on-bad-exit=1 python train.py",
        "source ~/.bashrc; source venv/bin/activate; $PYTHON train.py",
        "echo srun; export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK; srun x",
        "srun -n $SLURM_NTASKS -c \"${SLURM_CPUS_PER_TASK}\" x",
        "sbatch -N2 --wrap 'srun true'",
    ];
    for script in harmless {
        let command = format!("--gres=gpu:1 << {script}");
        expect_both(&[CPUS], &[(&command, "cpus-per-gpu=16")]);
        expect_both(&[CPUS_PER_TASK], &[(&command, "cpus-per-task=16 ntasks=1")]);
    }
    let doubtful = [
        "srun -c1 x",
        "srun -n $SLURM_CPUS_ON_NODE x",
        "srun $OPTIONS x",
        "srun --ntasks-per-core=1 x",
        "srun --mem-per-cpu=1G x",
        "mpirun x",
        "timeout 60 srun -c2 x",
        "RUN='srun -c2'; $RUN x",
        "bash -c 'srun -c2 x'",
        "SLURM_CPUS_PER_TASK=1 srun x",
        "source steps.sh",
        "\"$@\"",
        "salloc -N2 srun x",
        "sbatch -M other x.sh",
    ];
    for script in doubtful {
        for rule in [CPUS, CPUS_PER_TASK] {
            expect_both(&[rule], &[(&format!("--gres=gpu:1 << {script}"), "")]);
        }
    }
    expect_both(
        &[CPUS],
        &[
            ("--gres=gpu:1 << srun -c2 x", ""),
            ("--gres=gpu:1 -n1 << srun -c2 x", "cpus-per-gpu=16"),
            ("--gres=gpu:2 -n2 -N1 << mpirun x", "cpus-per-gpu=16"),
            ("--gres=gpu:4 << srun -n4 x", "cpus-per-gpu=16"),
            ("SLURM_CPUS_PER_TASK=1 --gres=gpu:1 << srun x", ""),
            ("srun --gres=gpu:1", "cpus-per-gpu=16"),
            ("salloc --gres=gpu:1", ""),
        ],
    );
    let whole = "--gres=gpu:4 -N2 --ntasks-per-node=1 --exclusive";
    let own_steps = format!("{whole} << srun -n8 --ntasks-per-node=4 x");
    for rule in [CPUS, CPUS_PER_TASK, THREADS] {
        expect_both(&[rule], &[(&own_steps, "")]);
    }
    expect_both(&[CPUS], &[(&format!("{whole} << srun x"), "cpus-per-task=64")]);
    let set = ["set.cpus-per-gpu = 'share'"];
    expect_both(&set, &[("--gres=gpu:4 --exclusive << srun -n4 x", "")]);
}

#[test]
fn a_request_that_binds_its_cpus_keeps_them() {
    for options in [
        "--gres=gpu:4 -n4 --ntasks-per-core=1",
        "--gres=gpu:1 --ntasks-per-core=1",
        "--gres=gpu:4 -n4 --ntasks-per-socket=2",
        "--gres=gpu:4 -n4 --gres-flags=enforce-binding",
        "--gpus-per-socket=1 --sockets-per-node=2",
        "--gres=gpu:4 -n8 --overcommit",
    ] {
        expect_both(&[THREADS, CPUS], &[(options, "")]);
    }
    expect_both(&[CPUS], &[("--gres=gpu:1 -n1 --hint=nomultithread", "cpus-per-task=8")]);
    expect_both(&[CPUS], &[("--gpus-per-task=1 -n1", "cpus-per-task=16")]);
    expect_both(&[CPUS, MEMORY], &[("-n1 --ntasks-per-gpu=2", "")]);
    let cases = [
        ("--gpus-per-task=1 -n4 -c2", ""),
        ("--mincpus=4", ""),
        ("--gres=gpu:1 --cpus-per-gpu=4", ""),
    ];
    expect_both(&[THREADS], &cases);
}

#[test]
fn a_quiet_default_of_threads_never_lowers_ram() {
    expect_both(
        &[THREADS, CPUS_PER_TASK],
        &[
            ("--gres=gpu:1", "multithread=false cpus-per-task=8 ntasks=1"),
            ("--gres=gpu:1 -c1", ""),
            ("--gres=gpu:1 -c3", ""),
            ("--gres=gpu:1 -c4", "multithread=false"),
            ("--gres=gpu:1 -c3 --mem=8G", "multithread=false"),
            ("--gres=gpu:1 -n2 -N1 -c4 --exclusive", ""),
            // The CPUs that would have made up for it are left out.
            ("--gres=gpu:1 -q each", ""),
        ],
    );
}

type Variables = BTreeMap<String, String>;

/// The environment with which a batch job runs.
fn rewritten(policy: &Policy, fields: &JobFields, script: &str, mut env: Variables) -> Variables {
    let (owner, batch) = (alice(), (Some(script.as_bytes()), &env));
    let request = Request::new(fields).with_batch(&batch);
    let decision = evaluate(policy, &policy.cluster(None), &owner, &request);
    let changes = decision.rewrite(Release::new(22, 5)).map(|it| it.env).unwrap_or_default();
    drop(decision);
    for (name, value) in changes {
        match value {
            Some(value) => env.insert(name, value),
            None => env.remove(&name),
        };
    }
    env
}

#[test]
fn a_nested_job_loses_what_was_added_to_its_parent() {
    let policy = policy(&["when.gpus = true\n\
        default = { cpus-per-task = 4, mem-per-gpu = '8G', env.A = 'x;y', env.B = 'x' }"]);
    let gpu = JobFields { tres_per_node: Some("gres:gpu:1".into()), ..JobFields::default() };
    let mut parent = rewritten(&policy, &gpu, "srun x", Variables::new());
    assert_eq!((&*parent["SLURM_MEM_PER_GPU"], &*parent["SRUN_CPUS_PER_TASK"]), ("8192", "4"));
    assert_eq!(rewritten(&policy, &gpu, "srun x", parent.clone()), parent);

    // What Slurm and the script add on the way.
    let added = [("SLURM_NPROCS", "1"), ("SLURM_JOB_ID", "7"), ("SLURM_MEM_PER_NODE", "9")];
    parent.extend(added.into_iter().chain([("B", "own")]).map(|(k, v)| (k.into(), v.into())));
    let names =
        |fields| Vec::from_iter(rewritten(&policy, &fields, "", parent.clone()).into_keys());
    assert_eq!(names(JobFields::default()), ["B", "SLURM_JOB_ID"]);
    let typed = JobFields { cpus_per_task: Some(4), ..JobFields::default() };
    assert_eq!(names(typed), ["B", "SLURM_CPUS_PER_TASK", "SLURM_JOB_ID"]);

    let without_gpus = rewritten(&policy, &gpu, "srun --gres=none x", Variables::new());
    assert_eq!(without_gpus.get("SLURM_MEM_PER_GPU"), None);
}
