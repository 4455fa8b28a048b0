//! config/jean-zay.toml.

use super::shapes::JEAN_ZAY;
use super::{COUNT_TASKS, assert_corrected_once, assert_refused, finish, in_french};

const NO_ARCH_MODULE: &str = "\n\n\n\n\n\n\nmodule purge\nmodule load pytorch-gpu\nsrun echo task";

#[test]
fn jobs_written_as_the_site_recommends_are_routed_in_silence() {
    for (options, module, partition, tasks) in [
        ("-A abc@cpu --qos=qos_cpu-dev -n 4", "", "cpu_p1", 4),
        ("-A abc@v100 -C v100-32g --gres=gpu:1 -n 1 -c 10", "", "gpu_p13", 1),
        ("-A abc@v100 -C mps --exclusive --gres=gpu:4 --ntasks-per-node=4 -c 10", "", "gpu_p13", 4),
        ("-A abc@v100 -p gpu_p2 --gres=gpu:2 --ntasks-per-node=2 -c 3", "", "gpu_p2", 2),
        ("-A abc@a100 -C a100 --gres=gpu:1 -n 1 -c 8", "arch/a100", "gpu_p5", 1),
        ("-A abc@h100 -C h100 --gres=gpu:2 --ntasks-per-node=2 -c 24", "arch/h100", "gpu_p6", 2),
    ] {
        let script = format!(
            "module purge\nmodule load {module} pytorch-gpu\n\
             srun sh -c 'test $PYTHONUNBUFFERED = 1 && echo task'"
        );
        let job = JEAN_ZAY.sbatch(&format!("{options} --hint=nomultithread -t 10"), &script);
        assert_eq!(job.submission.stderr, "", "{options}");
        let (info, started) = finish(&job);
        assert_eq!((&info["Partition"], started), (partition, tasks), "{options}");
    }
}

#[test]
fn mps_takes_the_node_and_keeps_the_task_count() {
    let job = JEAN_ZAY.sbatch("-C mps --gres=gpu:4 --ntasks-per-node=40", COUNT_TASKS);
    assert_eq!(
        job.submission.stderr,
        "sbatch: tailor: added --exclusive: MPS needs the whole node, and the whole node is billed \
         [mps-exclusive]\n"
    );
    let (info, tasks) = finish(&job);
    assert_eq!((&info["NumCPUs"], tasks), ("80", 40));

    for (options, expected) in [("-C mps -c 10", 1), ("-C mps", 1), ("-C 'mps&h100' -N1 -n 2", 2)] {
        let job = JEAN_ZAY.sbatch(&format!("--gres=gpu:1 {options}"), COUNT_TASKS);
        let (info, tasks) = finish(&job);
        assert_eq!(tasks, expected, "{}\n{info}", job.submission);
    }
}

#[test]
fn a_missing_arch_module_gets_one_hint() {
    let options = "-C a100 --gres=gpu:1 -c 8";
    let job = JEAN_ZAY.sbatch(options, NO_ARCH_MODULE);
    assert_eq!(
        job.submission.stderr,
        "sbatch: tailor: hint: add `module load arch/a100` after line 9 (`module purge`), \
         before the other modules [arch-module]\n"
    );
    assert_eq!(finish(&job).1, 1);
    assert_eq!(
        in_french(&JEAN_ZAY, options, NO_ARCH_MODULE),
        ["tailor: conseil : ajoutez `module load arch/a100` après la ligne 9 (`module purge`), \
          avant les autres modules [arch-module]"]
    );
}

#[test]
fn no_correction_takes_more_cores_than_come_with_the_gpus() {
    for (options, cores, expected_tasks) in [
        ("--gres=gpu:1", 10, 1),
        ("--gres=gpu:1 -c 10", 10, 1),
        ("--gres=gpu:1 -c 20", 10, 1),
        ("--gres=gpu:1 -N 1 -n 20", 10, 20),
        ("--gres=gpu:1 -p gpu_p2", 3, 1),
        ("--gres=gpu:2 -C a100 --ntasks-per-node=2", 16, 2),
        ("--gres=gpu:1 -C h100 --ntasks-per-node=5", 20, 5),
        ("-c 20", 10, 1),
    ] {
        let job = JEAN_ZAY.sbatch(options, COUNT_TASKS);
        let (info, tasks) = finish(&job);
        let threads = (2 * cores).to_string();
        assert_eq!((&info["NumCPUs"], tasks), (&*threads, expected_tasks), "{}", job.submission);
    }
    let step = JEAN_ZAY.sh("srun --gres=gpu:1 printenv SLURM_CPUS_ON_NODE").ok();
    assert_eq!(step, "20\n");
}

#[test]
fn a_script_that_sizes_its_own_steps_still_can() {
    for (options, step, expected) in [
        ("--gres=gpu:2", "-n 2", 2),
        ("--gres=gpu:4 --exclusive", "--ntasks=80", 80),
        ("--gres=gpu:1 -n 2 -N 1", "--threads-per-core=2", 2),
    ] {
        let job = JEAN_ZAY.sbatch(options, &format!("srun {step} echo task"));
        assert_eq!(finish(&job).1, expected, "{}", job.submission);
    }
}

#[test]
fn a_corrected_request_needs_no_more_correction() {
    for options in ["--gres=gpu:1", "-C h100 --gres=gpu:2 -c 8", "-C mps --gres=gpu:4 -c 10"] {
        assert_corrected_once(&JEAN_ZAY, options);
    }
}

#[test]
fn what_the_site_refuses_is_refused() {
    for memory in ["--mem=0", "--mem=8G", "--mem-per-cpu=2G", "--mem-per-gpu=8G"] {
        assert_refused(&JEAN_ZAY, &format!("--gres=gpu:1 {memory}"), &["memory-follows-cores"]);
    }
    assert_refused(&JEAN_ZAY, "--gres=gpu:8", &["four-gpu-nodes", "can-run"]);
    assert_refused(&JEAN_ZAY, "-p gpu_p2 --gres=gpu:9", &["eight-gpu-nodes", "can-run"]);
    let v100_hours = "-C a100 --gres=gpu:1 -A abc@v100 --qos=qos_gpu-t3";
    assert_refused(&JEAN_ZAY, v100_hours, &["account-hardware", "qos-hardware"]);
    let french = in_french(&JEAN_ZAY, "--mem=8G", "true").concat();
    assert!(french.starts_with("tailor: refus : ") && french.contains("retirez --mem"), "{french}");
}

#[test]
fn a_choice_of_gpus_is_left_to_the_user() {
    // Slurm itself refuses the first: the default partition has no GPU.
    assert_refused(&JEAN_ZAY, "-C 'a100|h100' --gres=gpu:1", &["can-run"]);
    let job = JEAN_ZAY.sbatch("-C 'a100|h100' -p gpu_p5,gpu_p6 --gres=gpu:1", COUNT_TASKS);
    assert_eq!(&finish(&job).0["NumCPUs"], "16");
}

#[test]
fn only_prepost_has_internet_access() {
    for (options, rules) in [("-p prepost", &[][..]), ("", &["no-internet"])] {
        let job = JEAN_ZAY.sbatch(&format!("--hold {options}"), "pip install torch");
        assert!(job.submission.success(), "{}", job.submission);
        assert_eq!(job.submission.rules(), rules);
    }
}
