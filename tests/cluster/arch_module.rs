//! `config/jean-zay.toml`: the hint on `arch/a100` and `arch/h100` comes exactly when deserved.

use tailor_testkit::Output;

use crate::mps_exclusive::JEAN_ZAY;
use crate::probe::{Client, probe};

const A100: &str = "-C a100 --gres=gpu:1 -c8 --hint=nomultithread";
const H100: &str = "-C h100 --gres=gpu:1 -c24 --hint=nomultithread";

fn hints(output: &Output) -> Vec<&str> {
    output.messages().into_iter().filter(|line| line.ends_with("[arch-module]")).collect()
}

#[test]
fn the_hint_names_the_module_and_the_line_and_the_job_runs() {
    for (options, module) in [(A100, "arch/a100"), (H100, "arch/h100")] {
        let job = JEAN_ZAY
            .sbatch(options, "module purge\nmodule load pytorch-gpu\nprintenv TAILOR_ARCH_MODULE");
        let hint = format!(
            "tailor: hint: add `module load {module}` after line 2 (`module purge`), before the other modules [arch-module]"
        );
        assert_eq!(hints(&job.submission), [hint]);
        assert_eq!(job.output(), format!("{module}\n"));
    }
}

#[test]
fn only_scripts_that_deserve_the_hint_get_it() {
    for (script, is_deserved) in [
        ("module purge\n#module load arch/a100\nmodule load cuda", true),
        ("module load arch/a100\nmodule purge\nmodule load cuda", true),
        ("module purge; module load arch/h100 && module load cuda", true),
        ("module purge\necho 'module load arch/a100'\nml cuda", true),
        ("module purge\ncat <<END\nmodule load arch/a100\nEND\nmodule load cuda", true),
        ("module purge\nmodule load arch/a100\nmodule load cuda", false),
        ("module purge && ml \\\n  arch/a100 cuda", false),
        ("module purge\nmodule load cpuarch/amd pytorch-gpu", false),
        ("module purge\nsource ~/modules.sh\nmodule load cuda", false),
        ("srun ./static-program", false),
        ("#!/usr/bin/env python3\nprint('module load cuda')", false),
    ] {
        let job = JEAN_ZAY.sbatch(&format!("--test-only {A100}"), script);
        assert!(job.submission.success(), "{}", job.submission);
        assert_eq!(
            hints(&job.submission).len(),
            usize::from(is_deserved),
            "{script}\n{}",
            job.submission
        );
    }
}

#[test]
fn a_module_loaded_before_submitting_counts_until_a_purge() {
    for (script, hint_count) in [("module load cuda", 0), ("module purge\nmodule load cuda", 1)] {
        let sbatch =
            JEAN_ZAY.sh(&format!("sbatch --test-only {A100}")).env("LOADEDMODULES", "arch/a100");
        let output = sbatch.stdin(format!("#!/bin/bash\n{script}\n")).run();
        assert_eq!((output.code, hints(&output).len()), (Some(0), hint_count), "{output}");
    }
}

#[test]
fn srun_and_salloc_get_one_reminder_and_run() {
    for client in [Client::Srun, Client::Salloc] {
        let seen = probe(&JEAN_ZAY, client, &format!("{A100} -n1"));
        assert!(
            matches!(hints(&seen.output)[..], [line] if line.contains("module load arch/a100")),
            "{seen}"
        );
        assert_eq!((&seen.job()["Partition"], seen.tasks()), ("gpu_p5", 1), "{seen}");
    }
}
