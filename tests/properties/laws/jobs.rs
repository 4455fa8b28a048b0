//! Requests as users type them, in the words of the policy that will judge them.

use tailor_clients::Program;
use tailor_core::policy::{Condition, Pattern};
use tailor_core::vocabulary::{Field, Name};
use tailor_core::{Glob, Policy};

use super::{Dice, Trial, policies};

pub const SCRIPTS: [&str; 5] = [
    "#!/bin/bash\nsrun ./solver\n",
    "#!/bin/bash\nmodule purge\nmodule load cuda\nmpirun ./solver\n",
    "#!/bin/bash\nmodule load arch/a100\nmodule load cuda\nsrun -n 2 ./solver\n",
    "#!/bin/bash\nsource env.sh\nmodule load $WHAT\n",
    "#!/usr/bin/env python3\nprint()\n",
];

/// The names that a request may hold.
pub struct Vocabulary(Vec<(Name, String)>);

impl Vocabulary {
    /// For the policies of [`policies::draw`].
    pub fn generated() -> Self {
        let words = |&(name, words): &(Name, &'static [&'static str])| {
            words.iter().map(move |&word| (name, word.to_owned()))
        };
        Self(policies::NAMES.iter().flat_map(words).collect())
    }

    /// Every name that the policy's pools and selectors mention.
    pub fn of(policy: &Policy) -> Self {
        let mut words = Vec::new();
        let mut add = |name, glob: &Glob| words.push((name, glob.as_str().replace(['*', '?'], "")));
        for pool in &policy.pools {
            pool.partitions.iter().for_each(|glob| add(Name::Field(Field::Partition), glob));
            pool.features.iter().for_each(|glob| add(Name::Constraint, glob));
            pool.gpu_types.iter().for_each(|glob| add(Name::GpuType, glob));
            pool.aliases.iter().for_each(|(alias, _)| add(Name::GpuType, &Glob::new(alias)));
        }
        let selectors = policy.rules.iter().flat_map(|rule| rule.selectors());
        for test in selectors.flat_map(|selector| selector.tables.iter().flatten()) {
            let Condition::Matches(name, patterns) = &test.condition else { continue };
            for pattern in patterns.include.iter().chain(&patterns.except) {
                if let Pattern::Fixed(glob) = pattern {
                    add(*name, glob);
                }
            }
        }
        words.retain(|(_, word)| !word.is_empty() && !word.contains(' '));
        Self(words)
    }

    fn pick(&self, dice: &mut Dice<'_>, wanted: Name) -> &str {
        let words = self.0.iter().filter(|(name, _)| *name == wanted);
        let words: Vec<_> = words.map(|(_, word)| word.as_str()).collect();
        if words.is_empty() { "other" } else { dice.pick(&words) }
    }

    /// One name, or sometimes two.
    fn list(&self, dice: &mut Dice<'_>, name: Name, separators: &[&str]) -> String {
        let first = self.pick(dice, name);
        match dice.one_in(4) {
            true => [first, self.pick(dice, name)].join(dice.pick(separators)),
            false => first.to_owned(),
        }
    }
}

/// A request, unless its client would refuse it.
pub fn draw(dice: &mut Dice<'_>, words: &Vocabulary) -> Option<Trial> {
    let mut options = Vec::new();
    let mut maybe = |odds, option: &dyn Fn(&mut Dice<'_>) -> String| {
        if dice.one_in(odds) {
            options.push(option(dice));
        }
    };
    let count = |dice: &mut Dice<'_>| dice.pick(&[1, 2, 3, 4, 8, 40, 2, 1, 4, 16, 200, 60_000]);
    let gpus = |dice: &mut Dice<'_>| match dice.one_in(2) {
        true => format!("{}:{}", words.pick(dice, Name::GpuType), dice.pick(&[1, 2, 4, 8])),
        false => dice.pick(&[1, 2, 4, 6, 0, 9]).to_string(),
    };

    maybe(2, &|dice| format!("-p {}", words.list(dice, Name::Field(Field::Partition), &[","])));
    maybe(2, &|dice| format!("-C {}", words.list(dice, Name::Constraint, &["&", "|"])));
    maybe(12, &|dice| format!("--prefer={}", words.pick(dice, Name::Constraint)));
    maybe(4, &|dice| format!("--qos={}", words.pick(dice, Name::Field(Field::Qos))));
    maybe(2, &|dice| format!("--account={}", words.pick(dice, Name::Field(Field::Account))));
    maybe(1, &|dice| match dice.below(12) {
        0..3 => String::new(),
        3..7 => format!("--gres=gpu:{}", gpus(dice)),
        7 => format!("--gpus={}", gpus(dice)),
        8 => format!("--gpus-per-node={}", gpus(dice)),
        9 => format!("--gpus-per-task={} -n {}", gpus(dice), count(dice)),
        10 => format!("--gres=gpu:{},gpu:{}", gpus(dice), gpus(dice)),
        _ => dice.pick(&["--gres=mps:50", "--ntasks-per-gpu=2 -n 4", "--gres=gpu:1,tmp:2"]).into(),
    });
    maybe(2, &|dice| {
        let size = dice.pick(&["4G", "100", "30G", "125G", "0", "2T", "1537M"]);
        format!("--{}={size}", dice.pick(&["mem", "mem", "mem-per-cpu", "mem-per-gpu"]))
    });
    maybe(2, &|dice| {
        let option = dice.pick(&["cpus-per-task", "cpus-per-task", "cpus-per-gpu", "mincpus"]);
        format!("--{option}={}", count(dice))
    });
    maybe(3, &|dice| format!("-N {}", dice.pick(&["1", "2", "1-4", "3", "64"])));
    maybe(4, &|dice| format!("--ntasks={}", count(dice)));
    maybe(4, &|dice| format!("--ntasks-per-node={}", count(dice)));
    maybe(2, &|dice| format!("-t {}", dice.pick(&["10", "2:00:00", "20:00:00", "5-0", "0"])));
    maybe(6, &|dice| dice.pick(&["--exclusive", "--exclusive=user", "--oversubscribe"]).into());
    maybe(4, &|dice| {
        dice.pick(&["--hint=nomultithread", "--hint=multithread", "--threads-per-core=2"]).into()
    });
    maybe(4, &|dice| {
        let hosts = ["-w n[1-2]", "-x n1", "-L matlab:2", "--reservation=course", "--overcommit"];
        let others = ["-J run", "--comment=why", "--no-requeue", "--nice=5", "-a 1-50", ": -n 1"];
        dice.pick(&[&hosts[..], &others].concat()).into()
    });

    let program = dice.pick(&[Program::Sbatch, Program::Sbatch, Program::Sbatch, Program::Srun]);
    Trial::typed(program, &options.join(" "), dice.pick(&SCRIPTS), dice.pick(&Trial::RELEASES))
}
