//! One job, said in different ways.

use tailor_clients::Program;

use super::jobs::SCRIPTS;
use super::{Dice, Trial};

/// Two requests for the same resources, each sent to a release of its own.
pub fn two_of_one_job(dice: &mut Dice<'_>) -> [Trial; 2] {
    let (nodes, tasks, gpus_per_task) = (1 + dice.below(3), 1 + dice.below(2), 1 + dice.below(2));
    let (cpus_per_gpu, gib_per_cpu) = (dice.pick(&[1, 2, 8, 20]), dice.pick(&[1, 4, 30]));
    let (kind, hours) = (dice.pick(&["", "a100:", "3g.20gb:"]), dice.pick(&[1, 2, 24, 100]));
    let (a, b) = (dice.pick(&["gpu", "cpu"]), dice.pick(&["gpu", "big"]));
    let (x, y) = (dice.pick(&["a100", "mps"]), dice.pick(&["v100", "mps"]));
    let gpus = tasks * gpus_per_task;
    let gib = gib_per_cpu * cpus_per_gpu * gpus;
    let (script, is_either) = (dice.pick(&SCRIPTS), dice.one_in(2));

    let mut aspects = vec![
        vec![format!("-N {nodes}"), format!("--nodes={nodes}-{nodes}")],
        vec![
            format!("--gres=gpu:{kind}{gpus}"),
            format!("--gpus-per-node={kind}{gpus}"),
            format!("--gpus-per-task={kind}{gpus_per_task}"),
        ],
        vec![
            format!("--ntasks-per-node={tasks}"),
            format!("--ntasks-per-node={tasks} --ntasks={}", tasks * nodes),
        ],
        vec![
            format!("--cpus-per-task={}", cpus_per_gpu * gpus_per_task),
            format!("--cpus-per-gpu={cpus_per_gpu}"),
        ],
    ];
    // Over several nodes, a total leaves the split to the scheduler.
    aspects[1].extend((nodes == 1).then(|| format!("--gpus={kind}{gpus}")));
    aspects[2].extend((nodes == 1 || tasks == 1).then(|| format!("--ntasks={}", tasks * nodes)));
    if dice.one_in(2) {
        aspects.push(vec!["--hint=nomultithread".into(), "--threads-per-core=1".into()]);
    }
    let optional = [
        vec![
            format!("--mem={gib}G"),
            format!("--mem={}", gib << 10),
            format!("--mem-per-cpu={gib_per_cpu}G"),
            format!("--mem-per-gpu={}G", gib_per_cpu * cpus_per_gpu),
        ],
        vec![format!("-t {}", hours * 60), format!("-t {hours}:00:00"), format!("-t 0-{hours}")],
        vec![format!("-p {a},{b}"), format!("-p {b},{a}")],
        match is_either {
            true => vec![format!("-C {x}|{y}"), format!("-C {y}|{x}"), format!("-C [{x}|{y}]")],
            false => vec![format!("-C {x}&{y}"), format!("-C {y},{x}"), format!("-C ({x}&{y})")],
        },
        vec!["--qos=long".into(), "--qos=LONG".into()],
        vec!["-x n[1-2]".into(), "-x n2,n1".into()],
        vec!["-a 1-3".into(), "-a 1,2,3".into(), "-a 0-4:2".into()],
    ];
    aspects.extend(optional.into_iter().filter(|_| dice.one_in(2)));

    [(); 2].map(|()| {
        let options: Vec<_> = aspects.iter().map(|ways| dice.pick(ways)).collect();
        let (options, release) = (options.join(" "), dice.pick(&Trial::RELEASES));
        Trial::typed(Program::Sbatch, &options, script, release)
            .unwrap_or_else(|| panic!("sbatch {release} refuses {options}"))
    })
}
