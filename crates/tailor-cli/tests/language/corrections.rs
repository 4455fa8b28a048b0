//! `default`, `set`, `add` and `clamp`: made, skipped or refused.

use crate::{decide, expect, policy};

#[test]
fn exclusive_never_multiplies_tasks() {
    expect(
        &policy(&["set = { exclusive = true }"]),
        &[
            ("", "exclusive=true"),
            ("--exclusive", ""),
            ("--exclusive=user", "exclusive=true"),
            ("--oversubscribe", "exclusive=true"),
            ("-c10", "exclusive=true ntasks=1"),
            ("-c10 -N3", "exclusive=true ntasks=3"),
            ("-c10 -N1-3", "exclusive=true ntasks-per-node=1"),
            ("-c10 -n2", "exclusive=true"),
            ("srun -c10 -n2", "exclusive=true"),
            ("srun -c10", "refused:a"),
            ("-n1 : -c10", "refused:a"),
        ],
    );
}

#[test]
fn a_default_fills_each_option_that_is_missing() {
    expect(
        &policy(&["default = { time = '1:00:00', mem = '4G', qos = 'normal', env.A = '1' }"]),
        &[
            ("", "time=01:00:00 mem=4G qos=normal env.A=1"),
            ("A=2 -t5 --mem-per-cpu=1G -q long", ""),
            ("srun -t5", "mem=4G qos=normal"),
        ],
    );
}

#[test]
fn a_default_that_would_break_the_job_is_skipped() {
    for (default, command) in [
        ("mem = '200G'", "-p cpu"),
        ("time = '1:00:00'", "--time-min=2:00:00"),
        ("mem-per-cpu = '5G'", "-p cpu --exclusive"),
        ("cpus-per-task = 8", "-p cpu -N1 -n6"),
        ("multithread = false", "-p gpu -c40"),
        ("constraint = 'h100'", "-p gpu"),
        ("ntasks = 4", ""),
        ("nodes = 2", ""),
        ("nodes = 2", "-n1"),
        ("gpus = 1", "--gres=mps:50"),
        ("cpus-per-gpu = 2", "--gres=gpu:1 -n4 -N1"),
        ("account = '{comment}'", ""),
        ("mem-per-gpu = '1G'", ""),
    ] {
        expect(&policy(&[&format!("default = {{ {default} }}")]), &[(command, "")]);
    }
}

#[test]
fn set_forces_or_removes() {
    for (set, command, expected) in [
        ("mem-per-gpu = '8G'", "--gres=gpu:1 --mem=4G", "mem= mem-per-gpu=8G"),
        ("mem-per-gpu = '8G'", "--gres=gpu:1 --mem=8G", ""),
        ("mem = '8G'", "srun --gres=gpu:1 --mem-per-gpu=4G", "refused:a"),
        ("mem = false", "--mem-per-cpu=1G", "mem-per-cpu="),
        ("mem-per-cpu = false", "--mem=1G", ""),
        ("cpus-per-task = 4", "srun -c8", "refused:a"),
        ("cpus-per-task = 4", "-G1 --cpus-per-gpu=8 -n1", "cpus-per-gpu= cpus-per-task=4"),
        ("cpus-per-task = 70000", "", "refused:a"),
        ("constraint = 'a'", "-C b --prefer=c", "prefer= constraint=a"),
        ("gpu-type = 'a100'", "srun --gres=gpu:2", "gres=gpu:a100:2"),
        ("gpu-type = 'a100'", "--gpus-per-node=v100:2", "gpus-per-node=a100:2"),
        ("gpu-type = 'a100'", "srun -G v100:2", "refused:a"),
        ("gpu-type = 'a100'", "", ""),
        ("gpus = false", "--gres=gpu:1 --mem-per-gpu=1G", "gres= mem-per-gpu="),
        ("gpus = 1", "--gres=gpu:a:1,gpu:b:1", "refused:a"),
        ("gres = 'tmp:10'", "--gres=gpu:1,tmp:5", "gres=gpu:1,tmp:10"),
        ("ntasks = 2", "-n4", "refused:a"),
        ("nodes = 1", "-N2 -n4", "nodes=1"),
        ("multithread = false", "--threads-per-core=2", "refused:a"),
        ("exclusive = false", "--exclusive", "exclusive="),
        ("requeue = false, nice = 10", "", "requeue=false nice=10"),
        ("account = '{user}', comment = '{qos}/{gpus}'", "", "account=alice comment=/0"),
        ("account = 'abc'", "-A ABC", ""),
        ("env.A = false", "A=secret", "env.A="),
        ("env.A = '1', output = 'o'", "srun", ""),
        ("time = '1:00:00', cpus-per-task = 4", "srun -c8", "refused:a"),
    ] {
        expect(&policy(&[&format!("set = {{ {set} }}")]), &[(command, expected)]);
    }
}

#[test]
fn add_keeps_what_was_there() {
    for (add, command, expected) in [
        ("constraint = 'x'", "-C a|b", "constraint=a|b&x"),
        ("constraint = 'x'", "--prefer=a", "constraint=x prefer=a&x"),
        ("constraint = 'x'", "-C x&a", ""),
        ("partition = 'big'", "", "partition=cpu,big"),
        ("partition = ['gpu', 'big']", "-p big", "partition=big,gpu"),
        ("licenses = 'scratch:1'", "-L scratch:4", ""),
        ("licenses = 'scratch:1'", "-L matlab", "licenses=matlab,scratch:1"),
        ("exclude = 'n[1-2]'", "-w n2", "refused:a"),
        ("partition = 'big'", "--reservation=course", ""),
        ("exclude = 'n02'", "-x n[01-03]", ""),
        ("exclude = 'g[1,2]'", "-x n1", "exclude=n1,g[1,2]"),
    ] {
        expect(&policy(&[&format!("add = {{ {add} }}")]), &[(command, expected)]);
    }
}

#[test]
fn clamp_uses_the_users_own_spelling() {
    for (limit, command, expected) in [
        ("mem = { max = '64G' }", "-c8 --mem-per-cpu=16G", "mem-per-cpu=8G"),
        ("mem = { max = '64G' }", "--mem=0", "mem=64G"),
        ("mem = { min = '1G' }", "-c3 --mem-per-cpu=1M", "mem-per-cpu=342M"),
        (
            "mem-per-gpu = { min = '25% share' }",
            "-p gpu --gres=gpu:3g.20gb:2 --mem=1G",
            "mem=64000M",
        ),
        ("cpus-per-gpu = { max = 8 }", "--gres=gpu:2 -N1 -n4 -c16", "cpus-per-task=4"),
        ("cpus = { max = 16 }", "-G2 --cpus-per-gpu=16", "cpus-per-gpu=8"),
        ("cpus = { max = 16 }", "-n32", "refused:a"),
        ("cpus = { max = 16 }", "srun -c32", "refused:a"),
        ("gpus = { max = 4 }", "-N2 --gres=gpu:a100:4", "gres=gpu:a100:2"),
        ("gpus = { max = 1 }", "-N2 --gres=gpu:4", "refused:a"),
        ("gpus = { max = 2 }", "-n2 --gpus-per-task=2", "refused:a"),
        ("gpus = { min = 1 }", "", "gpus=1"),
        ("time = { max = '1-00:00:00' }", "srun -t0", "time=1-00:00:00"),
        ("time = { max = '1:00:00' }", "-t 180 --time-min=120", "time=01:00:00 time-min=01:00:00"),
        ("nodes = { max = 2 }", "-N4 -n160", "refused:a"),
        ("nodes = { max = 2 }", "-N4 -n80", "nodes=2"),
        ("cpus-per-task = { min = 64 }", "", "refused:a"),
        ("array-size = { max = 10 }", "-a 1-11", "refused:a"),
    ] {
        expect(&policy(&[&format!("limit = {{ {limit} }}\nclamp = true")]), &[(command, expected)]);
    }
}

#[test]
fn a_range_of_nodes_keeps_the_end_that_is_within_bounds() {
    let clamp = |ends| policy(&[&format!("limit = {{ nodes = {{ {ends} }} }}\nclamp = true")]);
    expect(
        &clamp("min = 3"),
        &[
            ("-N2-4 -n8", "nodes=3-4"),
            ("-N2-3 -n8", "nodes=3"),
            ("-N1-2 -n8", "nodes=3"),
            ("-N2 -n8", "nodes=3"),
            ("-N3-4 -n8", ""),
        ],
    );
    expect(&clamp("max = 3"), &[("-N4-8 -n8", "nodes=3"), ("-N2-4 -n8", "nodes=2-3")]);
    expect(&clamp("min = 2, max = 3"), &[("-N1-8 -n8", "nodes=2-3")]);

    let refusal = &decide(&policy(&["limit = { nodes = { min = 3 } }"]), "-N2-4").messages[0].text;
    assert!(refusal.contains("--nodes=3-4"), "{refusal}");
}

#[test]
fn an_alias_is_refused_where_steps_would_keep_it() {
    expect(
        &policy(&[]),
        &[("-G half:1", "gpus=3g.20gb:1"), ("srun -G half:1", "refused:gpu-alias")],
    );
}
