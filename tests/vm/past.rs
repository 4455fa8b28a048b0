//! A real kill by the kernel, through accounting, to the next submission.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::{Generation, run, site};

const POLICY: &str =
    "version = 2\nsync = false\nsync-seconds = 600\n[[rule]]\nid = 'past'\nadvise = 'repeat-*'\n";

const SCRIPT: &str = r#"#!/bin/bash
cd /home/alice || exit
as_alice() { setpriv --reuid=2001 --regid=2001 --clear-groups "$@"; }
again() { as_alice sbatch --test-only --job-name=align --wrap=true "$@" 2>&1; }

as_alice sbatch --quiet --job-name=align --output=killed.out -w n1 --mem=60M --wrap='tail /dev/zero'
for _ in $(seq 60); do
    tailor sync && sleep 1 && again --mem=60M | grep -q tailor && break
done
echo '== state'; sacct --allusers --allocations --noheader --parsable2 --format=State
echo '== killed'; cat killed.out
echo '== same'; again --mem=60M
echo '== raised'; again --mem=120M
"#;

#[test]
fn a_job_that_the_kernel_killed_hears_at_its_next_submission_what_its_node_said() {
    let site = site("AccountingStorageType=accounting_storage/slurmdbd\n");
    let path = |path| site.path().join(path);
    fs::copy(Generation::current().tailor(), path("usr/local/bin/tailor")).unwrap();
    fs::write(path("etc/slurm/tailor.toml"), POLICY).unwrap();
    fs::write(path("usr/local/bin/past.sh"), SCRIPT).unwrap();
    fs::set_permissions(path("usr/local/bin/past.sh"), fs::Permissions::from_mode(0o755)).unwrap();

    let outputs = run(site.path(), "v2", "past.sh");
    assert_eq!(outputs["state"], "OUT_OF_MEMORY\n");
    assert!(outputs["killed"].contains("try --mem=120M [oom]"), "{}", outputs["killed"]);
    assert!(outputs["same"].contains("use --mem=120M"), "{}", outputs["same"]);
    assert!(!outputs["raised"].contains("tailor"), "{}", outputs["raised"]);
}
