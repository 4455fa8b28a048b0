//! config/marbec.toml.

use super::in_french;
use super::shapes::MARBEC;

#[test]
fn large_requests_get_advice_and_stay_as_they_are() {
    for (options, rules, cpus) in [
        ("-c 16 --mem=64G --gres=gpu:1", &[][..], "16"),
        ("-c 32 --mem=128G", &["many-cpus", "high-memory"], "32"),
        ("-c 2 --mem=0 --gres=gpu:3", &["very-high-memory", "many-gpus"], "2"),
        ("-c 32 --mem=300G -J spawner-jupyterhub", &[], "32"),
    ] {
        let job = MARBEC.sbatch(&format!("--hold -p gpu {options}"), "true");
        assert_eq!(job.submission.rules(), rules, "{}", job.submission);
        let mut on_memory = job.submission.messages().into_iter().filter(|it| it.contains("RAM"));
        assert!(on_memory.all(|line| line.contains("reportseff")), "{}", job.submission);
        assert_eq!(&job.info()["CPUs/Task"], cpus);
    }
    let french = in_french(&MARBEC, "-c 32", "true").concat();
    assert!(french.starts_with("tailor: conseil : 32 CPU ne servent"), "{french}");
}
