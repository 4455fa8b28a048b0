//! Jobs that a correction once broke, each with what it must now get.

use std::thread;

use tailor_testkit::{Cluster, User};

use super::Pair;
use super::jobs::{Job, nested, step};
use super::sites::{INIT, JEAN_ZAY, Site};

/// Prints the CPUs and the memory that the job holds.
const SHOW: &str = "squeue -h -j $SLURM_JOB_ID -O tres-alloc:99 | grep -o 'cpu=.*,node'\n";

fn batch(options: &str, script: &str) -> Job {
    Job::batch(options, &format!("{SHOW}{script}"))
}

/// Each job must run without the policy, come to no harm with it, and then print its text.
fn check(site: &Site, conf: &str, cases: &[(Job, &str)]) {
    let cluster = site.start(conf);
    check_under(&cluster, &site.policy(&cluster), cases);
}

pub fn check_under(cluster: &Cluster, policy: &str, cases: &[(Job, &str)]) {
    let jobs = Vec::from_iter(cases.iter().map(|(job, _)| job.clone()));
    let pairs = Pair::run_all(cluster, policy, &jobs);
    let wrong = pairs.iter().zip(cases).filter_map(|(pair, (job, expected))| {
        let is_right = pair.with.has_run() && pair.with.0.contains(expected);
        pair.harm().or((!is_right).then(|| format!("{job}\n  no {expected:?} in {}", pair.with)))
    });
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn jean_zays_defaults_spare_nested_jobs_steps_and_ram() {
    let (gpu, bare) = ("-p gpu_p13 --gres=gpu:1", step("", "bare"));
    let whole = "-p gpu_p13 --gres=gpu:4 -N2 --ntasks-per-node=1 --exclusive";
    check(
        &JEAN_ZAY,
        "",
        &[
            (batch(gpu, &(bare.clone() + &nested("-p cpu_p1 -N2"))), "cpu=20,mem=10000M"),
            (batch(whole, &step("-n8 --ntasks-per-node=4", "own")), "@own"),
            (batch("-p gpu_p13 --gpus-per-task=1 -n4", &bare), "cpu=80,"),
            (batch(&format!("{gpu} -c1"), ""), "cpu=2,mem=2000M"),
        ],
    );
}

#[test]
fn inits_defaults_spare_steps_and_layouts() {
    let (gpu, two) = ("-p gpu --gres=gpu:a100:1", step("-c2", "two"));
    check(
        &INIT,
        "",
        &[
            (batch(gpu, "srun printenv SLURM_MEM_PER_GPU\n"), "cpu=16,mem=62G,node\n63488\n"),
            (batch("-p gpu --gpus-per-task=1 -n1", ""), "cpu=16,mem=62G"),
            (batch(gpu, &two), "cpu=2,mem=62G"),
            (Job::salloc(gpu, &two), "@two"),
            (batch("-p gpu --gres=gpu:4 -n4 --ntasks-per-core=1", ""), "cpu=8,"),
            (batch(&format!("{gpu} -n1 --hint=nomultithread"), ""), "cpu=16,mem=62G"),
        ],
    );
}

#[test]
fn defaults_are_lowered_to_slurms_limits() {
    let gpu = |options| batch(&format!("--gres=gpu:a100:1 {options}"), "");
    check(
        &INIT,
        "",
        &[
            (gpu("-p gpu -q memory"), "cpu=16,mem=30G"),
            (gpu("-p gpu -q cpus"), "cpu=8,mem=62G"),
            (gpu("-p gpu -q billing"), "cpu=12,mem=62G"),
            (gpu("-p billed -c4"), "cpu=4,mem=36"),
            (gpu("-p narrow"), "cpu=8,mem=62G"),
            (gpu("-p thin --exclusive"), "mem=100000M"),
            (gpu("-p gpu -q user -c2 --gres=gpu:2"), "cpu=2,mem=2000M"),
        ],
    );
}

#[test]
fn defaults_are_spelt_for_the_select_type() {
    let job = || batch("-p gpu --gres=gpu:1", &step("", "bare"));
    let cases = [
        ("SelectType=select/linear\nSelectTypeParameters=CR_Memory", "mem=250G"),
        ("SelectTypeParameters=CR_Core", "cpu=16,"),
    ];
    thread::scope(|scope| {
        for (conf, expected) in cases {
            scope.spawn(move || check(&INIT, conf, &[(job(), expected)]));
        }
    });
}

#[test]
fn defaults_fit_a_socket_a_reservation_of_cores_and_a_deadline() {
    let cluster = INIT.start("");
    let as_root = |line: &str| cluster.sh(line).user(User::Root).ok();
    let reserve = "scontrol create reservation Users=alice StartTime=now Duration=60 Nodes=g1";
    as_root(&format!("{reserve} ReservationName=few CoreCnt=4"));
    as_root(&format!("{reserve} ReservationName=many CoreCnt=12"));
    let gpu = |options| batch(&format!("--gres=gpu:a100:1 {options}"), "");
    let untimed = |options| {
        let show = "squeue -h -j $SLURM_JOB_ID -o limit=%l\n";
        Job::untimed(&format!("-p gpu {options}"), show)
    };
    let mut cases = vec![
        (gpu("-p gpu --reservation=few"), "cpu=2,"),
        (gpu("-p gpu --reservation=many"), "cpu=16,"),
        (untimed(""), "limit=4:00:00"),
        (untimed("--deadline=now+1hour"), "limit="),
    ];
    if cluster.release() >= (23, 2) {
        as_root("scontrol create PartitionName=sockets Nodes=g2 MaxCPUsPerSocket=5");
        cases.push((gpu("-p sockets"), "cpu=8,"));
    }
    let time = "[[rule]]\nid = 'time'\ndefault.time = '4:00:00'\n";
    check_under(&cluster, &(INIT.policy(&cluster) + time), &cases);
}
