//! config/alliance-*.toml.

use super::shapes::{FIR, H100_SLICE, NARVAL, NIBI, RORQUAL};
use super::{COUNT_TASKS, assert_corrected_once, assert_refused, finish, in_french};

#[test]
fn gpus_run_with_the_recommended_memory() {
    for (cluster, gpus, ram) in [
        (&NARVAL, "a100:4", "496G"),
        (&NARVAL, "a100_2g.10gb:1", "31G"),
        (&FIR, "h100:4", "1120G"),
        (&FIR, &format!("{H100_SLICE}:1"), "70G"),
        (&NIBI, "h100:8", "2000G"),
        (&NIBI, "h100_2.20:1", "62G"),
        (&RORQUAL, "h100_80gb:1", "124G"),
        (&RORQUAL, "h100_20gb:1", "31G"),
    ] {
        let options = format!("-t 1:00:00 --gpus={gpus}");
        let job = cluster.sbatch(&options, COUNT_TASKS);
        assert_eq!(job.submission.rules(), ["gpu-memory"], "{}", job.submission);
        let (info, tasks) = finish(&job);
        assert_eq!((info.tres("mem"), tasks), (Some(ram), 1), "{info}");
        assert_corrected_once(cluster, &options);
    }
}

#[test]
fn jobs_written_as_the_site_recommends_hear_nothing() {
    let script = "module load python\ntrue || pip install --no-index torch\nsrun echo task";
    for (cluster, options) in [
        (&NARVAL, "--gpus-per-node=a100:1 -c 12 --mem=124G"),
        (&FIR, "--gpus-per-node=h100:4 -c 48 --mem=0"),
        (&NIBI, "--gpus-per-node=h100_2g.20gb:1 -c 4 --mem=62G"),
        (&RORQUAL, "--partition=default -c 4 --mem-per-cpu=4G"),
    ] {
        let job = cluster.sbatch(&format!("-A def-lab -t 3:00:00 {options}"), script);
        assert_eq!(job.submission.stderr, "");
        assert_eq!(finish(&job).1, 1);
    }
}

#[test]
fn what_the_site_refuses_is_refused_all_at_once() {
    for (cluster, slice) in [
        (&NARVAL, "a100_2g.10gb"),
        (&FIR, H100_SLICE),
        (&NIBI, "h100_20gb"),
        (&RORQUAL, H100_SLICE),
    ] {
        assert_refused(cluster, "--gres=gpu:2", &["gpu-type-required", "time-required"]);
        let two_slices = format!("--gpus={slice}:2");
        assert_refused(
            cluster,
            &format!("{two_slices} -t 8-0"),
            &["one-mig-instance", "max-time", "can-run"],
        );
        let exempt = cluster.sbatch(&format!("-H -A def-mig-exempt {two_slices} -t 7-0"), "true");
        assert!(exempt.submission.success(), "{}", exempt.submission);
    }
}

#[test]
fn advice_follows_each_clusters_figures_and_network() {
    let options = "-t 60 --gpus=h100:1 -c 16 --mem=200G";
    let script = "git clone https://example.org/code.git";
    for (cluster, rules) in
        [(&FIR, &["extra-cores"][..]), (&RORQUAL, &["extra-memory", "no-internet"])]
    {
        let submission = cluster.sbatch(&format!("--hold {options}"), script).submission;
        assert!(submission.success(), "{submission}");
        assert_eq!(submission.rules(), rules, "{submission}");
    }
    let french = in_french(&RORQUAL, options, script);
    assert!(french[0].contains("124G") && french[0].contains("priorité"), "{french:?}");
}
