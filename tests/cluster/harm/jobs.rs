//! Seeded jobs, and what comes of one.

use std::collections::BTreeMap;
use std::fmt;

use tailor_testkit::Cluster;

use super::sites::{ACCOUNTS, PARTITIONS, QOS, Site};
use crate::dice::Dice;

/// `@` stands for the GPU type.
#[rustfmt::skip]
const GPUS: &[&str] = &[
    "--gres=gpu:@1", "--gres=gpu:@1", "--gres=gpu:@1", "--gres=gpu:@2", "--gres=gpu:@4",
    "--gpus=@1", "--gpus=@3", "--gpus=@6", "--gpus-per-node=@1", "--gpus-per-node=@2",
    "--gpus-per-task=@1 -n1", "--gpus-per-task=@1 -n4", "--gpus-per-task=@1 -n6",
    "--gpus-per-task=@1 --gpus=@2", "--gpus-per-socket=@1 --sockets-per-node=2",
    "--gpus=@2 --ntasks-per-gpu=2", "--gres=gpu:@1 --ntasks-per-gpu=2", "-n4 --ntasks-per-gpu=2",
];
#[rustfmt::skip]
const LAYOUTS: &[&str] = &[
    "-n1", "-n2", "-n4", "-n3 -N1", "-N1", "-N2", "-N1-2", "-n3 -N2", "--ntasks-per-node=2",
    "-N2 --ntasks-per-node=1", "-N2 --ntasks-per-node=2",
];
const CPUS: &[&str] = &["-c1", "-c2", "-c3", "-c4", "--cpus-per-gpu=4", "--mincpus=4"];
#[rustfmt::skip]
const THREADS: &[&str] = &[
    "--hint=nomultithread", "--hint=nomultithread", "--hint=multithread", "--threads-per-core=1",
    "--ntasks-per-core=1", "--ntasks-per-socket=2", "--cores-per-socket=2",
    "--gres-flags=enforce-binding", "--overcommit", "--distribution=cyclic",
];
const MEMORY: &[&str] = &["--mem=8G", "--mem-per-cpu=2G", "--mem-per-cpu=6G", "--mem-per-gpu=8G"];
#[rustfmt::skip]
const STEPS: &[&str] = &[
    "-n1", "-n2", "-n4", "-c1", "-c2", "-n1 -c2", "-n2 -c1", "-N1", "-N1 -n1 --exact",
    "--ntasks-per-node=2", "-n8 --ntasks-per-node=4", "-n1 --gres=gpu:1", "--gres=none",
    "--gpus-per-task=1", "--mem=1G", "--mem-per-cpu=500M", "--hint=nomultithread",
    "--threads-per-core=2", "--cpu-bind=none --overlap", "--ntasks=$SLURM_NTASKS",
    "--cpus-per-task=$SLURM_CPUS_PER_TASK",
];
const NESTED: &[&str] = &["", "-N2", "-n3", "-c2", "--ntasks-per-node=2", "--mem-per-cpu=500M"];

/// A command line, and the script that it may run as `job.sh`. Each task of a step prints the
/// step's name, which starts with `@`.
#[derive(Debug, Clone)]
pub struct Job {
    line: String,
    script: String,
}

/// A step that finds no room waits, since another may end. Here none will.
pub fn step(options: &str, name: &str) -> String {
    format!("srun --immediate=6 {options} echo @{name}\n")
}

const SBATCH: &str = "sbatch --quiet --output=out --open-mode=append";

pub fn nested(options: &str) -> String {
    format!("{SBATCH} --hold -t10 {options} --wrap 'echo @nested; {}'\n", step("", "nested-step"))
}

impl Job {
    pub fn batch(options: &str, script: &str) -> Self {
        Self::untimed(&format!("-t30 {options}"), script)
    }

    pub fn untimed(options: &str, script: &str) -> Self {
        Self::new(format!("{SBATCH} -J drawn {options} job.sh"), script)
    }

    pub fn salloc(options: &str, script: &str) -> Self {
        Self::new(format!("salloc --immediate -J drawn -t30 {options} ./job.sh"), script)
    }

    fn new(line: String, script: &str) -> Self {
        Self { line, script: format!("#!/bin/bash\necho @started\n{script}exit 0\n") }
    }

    pub fn draw(dice: &mut Dice, site: &Site) -> Self {
        let mut options = vec![dice.pick(GPUS).replace('@', dice.pick(site.gpu_types))];
        let has_tasks = options[0].contains("task");
        // Jean Zay refuses every memory option.
        let memory = if site.policy == "jean-zay" { 40 } else { 5 };
        let drawn = [(if has_tasks { 8 } else { 2 }, LAYOUTS), (5, CPUS), (5, THREADS)];
        for (chances, choices) in drawn.into_iter().chain([(memory, MEMORY), (8, &["--exclusive"])])
        {
            options.extend(dice.one_in(chances).then(|| dice.pick(choices).to_owned()));
        }
        let partition = if dice.one_in(4) { dice.pick(&PARTITIONS).0 } else { site.gpu_partition };
        options.push(format!("-p {partition}"));
        options.extend(dice.one_in(4).then(|| format!("-q {}", dice.pick(&QOS).0)));
        options.extend(dice.one_in(8).then(|| format!("-A {}", dice.pick(&ACCOUNTS).0)));
        let options = options.join(" ");

        let mut script = step("", "bare");
        if dice.one_in(2) {
            script += &step(dice.pick(STEPS), "sized");
        }
        if dice.one_in(5) {
            let gpu = format!("-p {} --gres=gpu:{}1", site.gpu_partition, site.gpu_types[0]);
            let place = if dice.one_in(3) { gpu } else { format!("-p {}", site.cpu_partition) };
            script += &nested(&format!("{place} {}", dice.pick(NESTED)));
        }
        let side = format!("-p {} -n1 -t30", site.cpu_partition);
        let both = || step("--het-group=0", "first") + &step("--het-group=1", "second");
        match dice.below(16) {
            0 | 1 => Self::new(format!("srun --immediate -J drawn -t30 {options} echo @task"), ""),
            2 | 3 => Self::salloc(&options, &script),
            4 => Self::batch(&format!("--array=1-2%1 {options}"), &script),
            5 => Self::batch(&format!("{options} : -J side {side}"), &both()),
            6 if dice.one_in(2) => {
                Self::batch(&format!("{side} : -J drawn -t30 {options}"), &both())
            }
            _ => Self::batch(&options, &script),
        }
    }

    pub fn run(&self, cluster: &Cluster) -> Outcome {
        Outcome(cluster.command("trial").arg(&self.line).stdin(&self.script).run().stdout)
    }
}

impl fmt::Display for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.script.lines().filter(|line| line.starts_with('s'));
        write!(
            f,
            "{}\n    {}",
            self.line.replace(SBATCH, "sbatch"),
            Vec::from_iter(steps).join("; ")
        )
    }
}

/// All that the client and the jobs wrote.
pub struct Outcome(pub String);

impl Outcome {
    /// How often the job was `@accepted` and `@started`, and how many tasks each step ran.
    pub fn counts(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        for mark in self.0.lines().filter(|line| line.starts_with('@')) {
            *counts.entry(mark).or_default() += 1;
        }
        counts
    }

    pub fn has_run(&self) -> bool {
        ["@started", "@task"].iter().any(|mark| self.counts().contains_key(mark))
    }

    /// Whether a rule of the site's refused the job, or the one that it submits.
    pub fn is_refused_by_rule(&self) -> bool {
        self.0.contains("tailor: refused")
    }

    /// Whether all that happened `without` the policy happened here too.
    pub fn is_as_good_as(&self, without: &Self) -> bool {
        let (counts, is_excused) = (self.counts(), self.is_refused_by_rule());
        without.counts().into_iter().all(|(mark, count)| {
            let may_be_missing = is_excused && (mark.starts_with("@nested") || !self.has_run());
            counts.get(mark).map_or(may_be_missing, |&found| found == count)
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let said = Vec::from_iter(self.0.lines().filter(|line| !line.starts_with('@')));
        write!(f, "{:?} {said:?}", self.counts())
    }
}
