//! Whatever becomes of `tailor sync`, slurmctld and its jobs do not suffer.

use tailor_testkit::{Cluster, Node, wait_for};

use super::{HEAD, as_root, count_in_log, said, wait_until_said};

const PROGRAM: &str = "/usr/local/bin/tailor";
const RULE: &str = "[[rule]]\nid = 'ram'\ndefault.mem-per-gpu = 'share'\n";
const SHARE: &str = "--mem-per-gpu=16G";

fn start(head: &str) -> Cluster {
    let node = Node::new("g1").gres("gpu:4").without_slurmd();
    let cluster = Cluster::builder()
        .node(node)
        .conf("DefMemPerCPU=100")
        .policy(format!("{head}{RULE}"))
        .start();
    as_root(&cluster, &format!("cp {PROGRAM} /usr/local/bin/real"));
    cluster
}

/// Puts a script in the program's place.
fn install(cluster: &Cluster, script: &str) {
    cluster.write("/tmp/script", format!("#!/bin/bash\n{script}\n"));
    as_root(cluster, &format!("install /tmp/script {PROGRAM}.new && mv {PROGRAM}.new {PROGRAM}"));
}

/// The `stat` lines of the script and of what it started, zombies included.
fn processes(cluster: &Cluster) -> Vec<String> {
    let stats = as_root(cluster, r"grep -hsE '\((tailor|tail)\)' /proc/[0-9]*/stat || true");
    stats.lines().map(str::to_owned).collect()
}

#[test]
fn each_trouble_is_logged_once_and_the_last_good_file_stays() {
    let cluster = start(HEAD);
    wait_until_said(&cluster, "-G1", SHARE);
    let counted = |script: &str| install(&cluster, &format!("echo >>/tmp/runs\n{script}"));
    let runs = || cluster.try_read("/tmp/runs").unwrap_or_default().len();
    let troubles: [(&dyn Fn(), &str, bool); 5] = [
        (&|| counted("kill -SEGV $$"), "failed: killed by SIGSEGV", true),
        (&|| counted("echo $'no\\e[1m way' >&2; exit 3"), "failed: no [1m way", true),
        (&|| _ = as_root(&cluster, &format!("rm {PROGRAM}")), "nor installed", false),
        (&|| _ = as_root(&cluster, "chmod o+w /usr/local"), "may write to /usr/local;", false),
        (&|| install(&cluster, "tail -f /dev/null; :"), "no end within 15 s", false),
    ];
    for ((cause, line, is_counted), earlier) in troubles.into_iter().zip(0..) {
        let before = runs();
        cause();
        cluster.wait_for_log(line, 1);
        wait_for("more runs", || (!is_counted || runs() >= before + 2).then_some(()));
        assert!(said(&cluster, "-G1").contains(SHARE), "{line}");
        assert_eq!(
            count_in_log(&cluster, "error: tailor"),
            earlier + 1,
            "{}",
            cluster.slurmctld_log()
        );

        install(&cluster, r#"exec real "$@""#);
        as_root(
            &cluster,
            "chmod o-w /usr/local; kill $(grep -ls '^tail$' /proc/*/comm | cut -d/ -f3); :",
        );
        cluster.wait_for_log("`tailor sync` works again", earlier + 1);
    }
    cluster.wait_for_log("s old; until it is refreshed", 1);

    let before = runs();
    counted(r#"echo "{ rubbish $RANDOM" >"$3""#);
    wait_for("more runs", || (runs() >= before + 3).then_some(()));
    assert!(said(&cluster, "-G1").contains(SHARE));
    assert_eq!(count_in_log(&cluster, "the last good cluster file stays in force"), 1);
}

#[test]
fn the_child_inherits_nothing_and_none_is_left_behind() {
    let cluster = start(HEAD);
    install(&cluster, "tail -f /dev/null; :");
    let hanging = |but: &[String]| {
        let is_new =
            |line: &String| !but.iter().any(|old| old.split(' ').next() == line.split(' ').next());
        wait_for("a new child, alone", || {
            let found = processes(&cluster);
            (found.len() == 2 && found.iter().all(is_new)).then_some(found)
        })
    };
    let first = hanging(&[]);
    as_root(&cluster, "scontrol reconfigure");
    if cluster.release() < (23, 11) {
        // The plugin stays, and so does its child.
        as_root(&cluster, "kill $(grep -ls '^tail$' /proc/*/comm | cut -d/ -f3)");
    }
    let second = hanging(&first);

    let grandchild = second.iter().find_map(|line| line.split_once(" (tail) ")).unwrap().0;
    let look = |line: &str| as_root(&cluster, &format!("cd /proc/{grandchild} && {line}"));
    // tail itself opens /dev/null, and perhaps inotify.
    let inherited = look("readlink fd/* | grep -v -e /dev/null -e inotify");
    assert!(inherited.starts_with("pipe:") && inherited.lines().count() == 1, "{inherited}");
    assert_eq!(look("grep ^SigBlk status"), "SigBlk:\t0000000000000000\n");
    assert_eq!(look("grep -z ^SLURM environ"), "SLURM_CONF=/etc/slurm/slurm.conf\0");
    assert_eq!(look("stat --format=%U ."), "slurm\n");

    cluster.stop_slurmctld();
    wait_for("the child's end", || processes(&cluster).is_empty().then_some(()));
}

#[test]
fn version_1_starts_nothing_but_reads_a_file_that_the_site_writes() {
    let cluster = start("version = 1\n");
    assert_eq!(cluster.try_read(Cluster::CLUSTER_FILE), None);
    as_root(&cluster, "tailor sync");
    let stat = format!("stat --format='%U %a' {}", Cluster::CLUSTER_FILE);
    assert_eq!(as_root(&cluster, &stat), "slurm 600\n");
    cluster.wait_for_log("tailor: read ", 1);

    as_root(&cluster, &format!("rm {}", Cluster::CLUSTER_FILE));
    cluster.wait_for_log("is gone", 1);
    cluster.set_policy(&format!("version = 1\nsync = true\n{RULE}"));
    cluster.wait_for_log("tailor: read ", 2);
    assert_eq!(as_root(&cluster, &stat), "slurm 600\n");
}

#[test]
fn the_draft_of_a_killed_child_is_removed_and_that_of_another_controller_is_not() {
    let cluster = start("version = 1\n");
    let drafts = "cd /var/spool/slurmctld && touch tailor.draft-new && \
                  touch --date='-1 hour' tailor.draft-old other && tailor sync && ls other *draft*";
    assert_eq!(as_root(&cluster, drafts), "other\ntailor.draft-new\n");
}
