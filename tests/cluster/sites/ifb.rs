//! config/ifb.toml, and config/minimal.toml on the same hardware.

use super::shapes::{IFB, MINIMAL};
use super::{COUNT_TASKS, assert_corrected_once, assert_refused, finish, in_french};

#[test]
fn a_slice_runs_with_its_share_of_ram() {
    let job = IFB.sbatch("-p gpu --gres=gpu:3g.20gb:1", COUNT_TASKS);
    assert_eq!(
        job.submission.stderr,
        "sbatch: tailor: added --mem-per-gpu=125G: the RAM that comes with a 3g.20gb slice, \
         besides its 20 GB of GPU memory; for more, give either --mem-per-gpu or --mem yourself, \
         not both [mig-memory]\n"
    );
    assert_eq!(finish(&job).0.tres("mem"), Some("125G"));

    for (cluster, gpus, ram) in [
        (&IFB, "--gpus=1g.5gb:2", "70G"),
        (&IFB, "--gres=gpu:3g.20gb:1,gpu:7g.40gb:1", "375G"),
        (&IFB, "--gres=gpu:7g.40gb:1 --exclusive", "500G"),
        (&MINIMAL, "--gres=gpu:3g.20gb:1", "125G"),
    ] {
        let (info, tasks) = finish(&cluster.sbatch(&format!("-p gpu {gpus}"), COUNT_TASKS));
        assert_eq!((info.tres("mem"), tasks), (Some(ram), 1), "{info}");
        assert_corrected_once(cluster, &format!("-p gpu {gpus}"));
    }
}

#[test]
fn too_little_memory_is_kept_and_gets_one_hint() {
    let options = "-p gpu --gres=gpu:3g.20gb:1 --cpus-per-task=1 --mem=16GB";
    let job = IFB.sbatch(options, "module load dorado");
    let [hint] = job.submission.messages()[..] else { panic!("{}", job.submission) };
    assert!(hint.contains("--mem=125G") && hint.contains("RAM, not GPU memory"), "{hint}");
    assert_eq!(finish(&job).0.tres("mem"), Some("16G"));

    let french = in_french(&IFB, options, "true").concat();
    assert!(
        french.starts_with("tailor: conseil : ") && french.contains("RAM de l'ordinateur"),
        "{french}"
    );
}

#[test]
fn the_gpu_partition_needs_a_gpu_of_any_type() {
    assert_refused(&IFB, "-p gpu -c 4", &["gpu-required"]);
    for options in ["-p gpu --gres=gpu:l40s:1", "-p gpu --gres=gpu:1g.5gb:1 --mem=36G", "-c 16"] {
        let submission = IFB.sbatch(&format!("--hold {options}"), "true").submission;
        assert!(submission.success() && submission.stderr.is_empty(), "{submission}");
    }
}
