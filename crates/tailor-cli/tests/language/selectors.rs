//! Each fact, and what holds of a job with alternatives or with secrets.

use crate::{decide, policy};

#[derive(Debug, PartialEq)]
enum Holds {
    Yes,
    /// For some of the places where the job may land.
    May,
    Unknown,
    No,
}
use Holds::{May, No, Unknown, Yes};

/// `when` needs a known "may", and `require` refuses on a known "not must".
fn holds(selector: &str, command: &str) -> Holds {
    let speaks = |rule: String| !decide(&policy(&[&rule]), command).messages.is_empty();
    match (
        speaks(format!("when = {{ {selector} }}\nhint = 'x'")),
        speaks(format!("require = {{ {selector} }}")),
    ) {
        (true, false) => Yes,
        (true, true) => May,
        (false, false) => Unknown,
        (false, true) => No,
    }
}

#[track_caller]
fn expect(cases: &[(&str, &str, Holds)]) {
    let judged = cases
        .iter()
        .map(|(selector, command, wanted)| (selector, command, wanted, holds(selector, command)));
    let wrong: Vec<_> = judged.filter(|(_, _, wanted, found)| *wanted != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn names() {
    expect(&[
        ("partition = 'cpu'", "", Yes),
        ("partition = true", "", No),
        ("partition = 'cpu'", "--reservation=course", Unknown),
        ("licenses = 'matlab'", "-n1 --tres-per-task=license/matlab:1", Yes),
        ("partition = 'gpu'", "-p gpu,big", May),
        ("partition = ['gpu', 'b*']", "-p gpu,big", Yes),
        ("partition = ['!gpu']", "-p big", Yes),
        ("must = { partition = 'gpu' }", "-p gpu,big", No),
        ("may = { partition = 'gpu' }", "-p gpu,big", Yes),
        ("pool = 'big'", "-p gpu,big -C h100&mps", Yes),
        ("pool = 'big'", "-p gpu,big -C a100 --prefer=h100", May),
        ("pool = 'big'", "-p gpu,big --gres=gpu:v100:1", No),
        ("pool = true", "-p elsewhere", No),
        ("account = '*@A100'", "-A ABC@a100", Yes),
        ("account = '*@a100'", "", Unknown),
        ("qos = 'dev'", "-q DEV", Yes),
        ("wckey = 'k*'", "--wckey=key", Yes),
        ("user = 'alice'", "", Yes),
        ("group = 'staff'", "", Yes),
        ("group = ['*', '!staff']", "", No),
        ("constraint = 'mps'", "-C gmps", No),
        ("constraint = 'mps'", "-C a|b&mps", Yes),
        ("constraint = 'mps'", "-C a&mps|b", May),
        ("constraint = 'mps'", "--prefer=mps", May),
        ("constraint = 'mps'", "-C mps --prefer=a", May),
        ("constraint = ['a', 'b']", "-C [a|b]", Yes),
        ("gpu-type = '*100'", "--gpus=a100:2", Yes),
        ("gpu-type = 'a100'", "--gres=gpu:a100:1,gpu:v100:1", May),
        ("gpu-type = true", "--gres=gpu:2", No),
        ("gres = 'shard'", "--gres=shard:a100:2", Yes),
        ("gres = 'gpu:a*'", "-G a100:1", Yes),
        ("licenses = 'matlab'", "-L stata,matlab:2", Yes),
        ("reservation = 'course'", "", No),
        ("nodelist = 'n03'", "-w n[01-04]", Yes),
        ("exclude = 'n0?'", "-x n[10-14]", No),
        ("job-name = '*jupyterhub'", "-J spawner-jupyterhub", Yes),
        ("comment = 'a,b'", "--comment=a,b", Yes),
        ("chdir = '/home/{user}'", "", Yes),
        ("comment = '{job-name}'", "-J * --comment=x", No),
        ("comment = '{account}'", "--comment=x", Unknown),
    ]);
}

#[test]
fn amounts() {
    expect(&[
        ("gpus = 4", "--gres=gpu:2 -N2", Yes),
        ("gpus = 4", "--gpus-per-task=2 -n2", Yes),
        ("gpus = 2", "--ntasks-per-gpu=2 -n4", Yes),
        ("gpus = false", "--gres=gpu:a100:0", Yes),
        ("gpus = 0", "", Yes),
        ("gpus-per-node = 3", "-p big -G 6", May),
        ("gpus-per-node = '<= 4'", "-p big -G 6 -N1", No),
        ("cpus = 12", "-n3 -c4", Yes),
        ("cpus = 8", "-G2 --cpus-per-gpu=4", Yes),
        ("cpus = 6", "-N2 --mincpus=3", Yes),
        ("cpus-per-task = 1", "", Yes),
        ("cpus-per-gpu = '> 1'", "--gres=gpu:2 -c3", Yes),
        ("cpus-per-gpu = '> 1'", "-c3", Unknown),
        ("cpus-per-gpu = '> share'", "-p big --gres=gpu:1 -c25", Yes),
        ("mem = true", "--mem-per-gpu=1G -G1", Yes),
        ("mem = '32G'", "-c4 --mem-per-cpu=8G", Yes),
        ("mem = '160G'", "-n400 --mem-per-cpu=4G", Yes),
        ("mem = '> 600G'", "-p gpu,big --mem=0", May),
        ("mem = '> 9T'", "-p elsewhere --mem=0", Yes),
        ("mem = '< 1G'", "", Unknown),
        ("mem-per-cpu = '2G'", "-c4 --mem=8G", Yes),
        ("mem-per-gpu = '!= 4G'", "--gres=gpu:2 --mem=8G", No),
        ("nodes = 3", "-n100", Yes),
        ("nodes = 2", "-N2-4", May),
        ("nodes = 2", "-w a,b", Yes),
        ("ntasks = 6", "-N2 --ntasks-per-node=3", Yes),
        ("ntasks-per-node = '>= 3'", "-N2 -n5", Yes),
        ("time = '> 365-00:00:00'", "-t 0", Yes),
        ("time = '> 01:00:00'", "", Unknown),
        ("array-size = 5", "-a 1-9:2%2", Yes),
        ("array-size = true", "", No),
    ]);
}

#[test]
fn flags() {
    expect(&[
        ("mig = true", "-G nvidia_a100_3g.39gb:1", Yes),
        ("mig = true", "-p gpu --gres=gpu:1", No),
        ("exclusive = true", "--exclusive=user", No),
        ("interactive = true", "salloc", Yes),
        ("multithread = false", "--threads-per-core=1", Yes),
        ("requeue = false", "--no-requeue", Yes),
        ("requeue = false", "", Unknown),
        ("hetjob = true", "-n1 : -n2", Yes),
    ]);
}

#[test]
fn scripts() {
    expect(&[
        ("runs = 'mpirun *'", " << time /opt/bin/mpirun a.out", Yes),
        ("runs = 'mpirun *'", " << # mpirun a.out", No),
        ("runs = 'mpirun *'", " << . site.sh", Unknown),
        ("runs = 'mpirun *'", "srun", Unknown),
        ("runs = ['pip install *', '!*--no-index*']", " << pip install --no-index x", No),
        ("loads = 'cuda*'", " << ml gcc cuda/12", Yes),
        ("loads = true", " << true", No),
        ("arch-module = true", "-p gpu << module purge; module load cpuarch/amd gcc", Yes),
        ("arch-module = true", "LOADEDMODULES=arch/a100 -p gpu << module load gcc", Yes),
        (
            "arch-module = true",
            "LOADEDMODULES=arch/a100 -p gpu << module purge; module load gcc",
            No,
        ),
        ("arch-module = true", "-p gpu << module load arch/h100 gcc", No),
        ("arch-module = true", "-p gpu << true", Yes),
        ("arch-module = true", "-p cpu << module load gcc", Yes),
        ("arch-module = true", "-p gpu,big << module load gcc", Unknown),
    ]);
}

#[test]
fn doubt_exempts_from_a_refusal_never_and_from_advice_always() {
    let rules = [
        "unless = { account = 'vip' }\nreject = 'no'",
        "unless = { account = 'vip' }\nhint = 'hm'",
    ];
    crate::expect(&policy(&rules[..1]), &[("", "refused:a"), ("-A vip", "")]);
    crate::expect(&policy(&rules[1..]), &[("", ""), ("-A other", "hint:a")]);
}

#[test]
fn a_host_list_too_long_for_the_plugin_still_gets_past_the_client() {
    let command = "-w n[1-70000]";
    crate::expect(&policy(&["when = { qos = 'a' }\nreject = 'x'"]), &[(command, "")]);
    crate::expect(
        &policy(&["when = { nodelist = 'n1' }\nreject = 'x'"]),
        &[(command, "refused:invalid-request")],
    );
}
