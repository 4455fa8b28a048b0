//! The arithmetic of shares, on any hardware.

use tailor_clients::Program;
use tailor_core::vocabulary::Resource;

use super::{Dice, Trial, policies};

/// Neither one GPU's share nor all that a `default` gives a job on a node.
pub fn shares_never_exceed_the_node(dice: &mut Dice<'_>) -> bool {
    let mut up_to = |most| 1 + dice.below(most) as u64;
    let (cores, threads, cards, vram) = (up_to(256), up_to(4), up_to(16), up_to(200));
    let (mib, slices) = (up_to(256) * up_to(256) * up_to(64), up_to(8));
    let (kind, gpus, tasks) = (format!("{}g.{}gb", up_to(8), up_to(200)), up_to(8), up_to(4));
    let kind = dice.pick(&[&kind[..], "a100", &format!("1c.{kind}")]).to_owned();
    let basis = dice.pick(&["larger", "compute", "memory"]);
    let memory = dice.pick(&["mem", "mem-per-gpu", "mem-per-cpu"]);
    let cpus = dice.pick(&["cpus-per-task", "cpus-per-gpu"]);
    let text = format!(
        r#"version = 1
        pool = [{{ name = "p", cores = {cores}, threads = {threads}, mem = "{mib}M", cards = {cards}, vram = "{vram}G", mig-slices = {slices}, mig-share = "{basis}" }}]
        rule = [{{ id = "cpus", default.{cpus} = "share" }}, {{ id = "mem", default.{memory} = "share" }}]"#
    );
    let policy = policies::parse(&text);
    for (resource, total) in [(Resource::Memory, mib), (Resource::Cpus, cores)] {
        let share = policy.pools[0].share(&kind, resource);
        assert!(share.is_some_and(|share| (1..=total).contains(&share)), "{kind}\n{text}");
    }

    if tasks > cores * threads {
        return false;
    }
    let options = format!("-N 1 --gres=gpu:{kind}:{gpus} --ntasks-per-node={tasks}");
    let release = dice.pick(&Trial::RELEASES);
    let trial = Trial::typed(Program::Sbatch, &options, "#!/bin/sh\n", release).expect("valid");
    let Some(given) = trial.judge(&policy).1.map(|rewrite| rewrite.fields) else { return false };
    let for_gpus = |field: &Option<String>| -> Option<u64> {
        Some(field.as_ref()?.rsplit_once(':')?.1.parse::<u64>().ok()? * gpus)
    };
    let cpus = given.cpus_per_task.map(|each| u64::from(each) * tasks);
    let cpus = cpus.or(for_gpus(&given.cpus_per_tres)).unwrap_or(tasks);
    let memory = given.mem_per_node.or(given.mem_per_cpu.map(|each| each * cpus));
    let memory = memory.or(for_gpus(&given.mem_per_tres)).unwrap_or(0);
    assert!(cpus <= cores * threads && memory <= mib, "{text}\n{trial}\n{given:?}");
    true
}
