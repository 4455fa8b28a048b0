//! Requests that reach the controller by a less travelled route.

use tailor_testkit::Cluster;

const POLICY: &str = "
    version = 1
    [[rule]]
    id = 'memory'
    unless = { hetjob = true }
    default = { mem = '3G' }
    [[rule]]
    id = 'be-nice'
    set = { nice = 50 }
    [[rule]]
    id = 'short'
    limit = { time = { max = '1:00:00' } }
    clamp = true
";

#[test]
fn a_scrontab_entry_is_an_ordinary_batch_job_where_there_is_scrontab() {
    let cluster = Cluster::builder().conf("ScronParameters=enable").policy(POLICY).start();
    // Debian packages scrontab with its newer Slurms only.
    let expected = if cluster.release() > (22, 5) { (Some(0), "3G") } else { (Some(127), "") };
    let output = cluster.sh("echo '0 0 1 1 * true' > entries && scrontab entries").run();
    let memory = cluster.sh("squeue --noheader --format=%m").ok();
    assert_eq!((output.code, memory.trim()), expected, "{output}");
}

#[test]
fn a_new_priority_does_not_undo_nice() {
    let cluster = Cluster::builder().policy(POLICY).start();
    let job = cluster.sbatch("--begin=now+1hour", "true");
    let update = cluster.sh(&format!("scontrol update JobId={} Priority=1", job.id())).run();
    assert!(!update.success(), "{update}");
    assert_eq!(&job.info()["Nice"], "50");
}

#[test]
fn the_least_time_comes_down_with_the_limit() {
    let cluster = Cluster::builder().policy(POLICY).start();
    let info = cluster.sbatch("--hold --time=180 --time-min=120", "true").info();
    assert_eq!([&info["TimeLimit"], &info["TimeMin"]], ["01:00:00"; 2]);
}
