//! Finding a step's cgroups and reading their counters.
//!
//! The job's folder is `job_41` or, from Slurm 26.05, named after its SLUID, and the folders above
//! it vary with the release and the cgroup version. What holds everywhere is that slurmstepd sits
//! in or below `JOB/step_*`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

const MIB: u64 = 1 << 20;

/// The folders of a step: each holds the step's own, and its parent is the job's.
#[derive(Debug, PartialEq, Eq)]
pub enum StepCgroup {
    /// One folder for each controller, of which Slurm creates those that it uses.
    V1(Vec<PathBuf>),
    V2(PathBuf),
}

impl StepCgroup {
    /// `None` if Slurm does not put steps in cgroups.
    pub fn of_this_process() -> Option<Self> {
        let membership = fs::read_to_string("/proc/self/cgroup").ok()?;
        let mounts =
            || Some(String::from_utf8_lossy(&fs::read("/proc/self/mountinfo").ok()?).into());
        Self::locate(&membership, mounts)
    }

    fn locate(membership: &str, mountinfo: impl FnOnce() -> Option<String>) -> Option<Self> {
        let (is_v2, step) = membership.lines().find_map(|line| {
            let (_, rest) = line.split_once(':')?;
            let (controllers, path) = rest.split_once(':')?;
            let is_step = |folder: &&Path| has_name(folder, "step_");
            Some((controllers.is_empty(), Path::new(path).ancestors().find(is_step)?))
        })?;
        let mountinfo = mountinfo()?;
        let mut folders = mountinfo.lines().filter_map(|line| {
            let (mount, source) = line.split_once(" - ")?;
            let mut fields = mount.split(' ').skip(3);
            let (root, point) = (fields.next()?, fields.next()?);
            let is_wanted = source.starts_with(if is_v2 { "cgroup2 " } else { "cgroup " });
            is_wanted.then_some(Path::new(point).join(step.strip_prefix(root).ok()?))
        });
        if is_v2 { folders.next().map(Self::V2) } else { Some(Self::V1(folders.collect())) }
    }

    /// Whether the kernel killed a process of this step, seen as task number `task` ends.
    pub fn step_saw_oom_kill(&self, task: u32) -> bool {
        match self {
            Self::V2(step) => is_counted(&step.join("memory.events"), "oom_kill"),
            // A kill counts only in the victim's own folder.
            Self::V1(steps) => steps.iter().any(|step| {
                is_counted(&step.join("memory.oom_control"), "oom_kill")
                    || is_counted(&step.join(format!("task_{task}/memory.oom_control")), "oom_kill")
            }),
        }
    }

    /// For the batch step: whether the kernel killed a process of the job. Under v1, steps take
    /// their count with them, so only the script's own is left.
    pub fn job_saw_oom_kill(&self) -> bool {
        match self {
            Self::V2(step) => is_counted(&job(step).join("memory.events"), "oom_kill"),
            Self::V1(_) => self.step_saw_oom_kill(0),
        }
    }

    pub fn step_hit_limit(&self) -> bool {
        self.hit_limit(|step| step)
    }

    pub fn job_hit_limit(&self) -> bool {
        self.hit_limit(job)
    }

    fn hit_limit(&self, level: fn(&Path) -> &Path) -> bool {
        match self {
            Self::V2(step) => is_counted(&level(step).join("memory.events"), "oom"),
            // v1 has no such event, and some kernels leave its failure counts at zero.
            Self::V1(steps) => steps.iter().map(|step| level(step)).any(|folder| {
                let peak = number(&folder.join("memory.max_usage_in_bytes"));
                let limit = number(&folder.join("memory.limit_in_bytes"));
                peak.zip(limit).is_some_and(|(peak, limit)| peak >= limit - limit / 20)
            }),
        }
    }

    /// In MiB. v2 keeps it from Linux 5.19.
    pub fn job_peak(&self) -> Option<u64> {
        let bytes = match self {
            Self::V2(step) => number(&job(step).join("memory.peak")),
            Self::V1(steps) => job_number(steps, "memory.max_usage_in_bytes"),
        };
        bytes.map(|bytes| bytes.div_ceil(MIB))
    }

    /// v1 keeps it only under `jobacct_gather/cgroup`.
    pub fn job_cpu_time(&self) -> Option<Duration> {
        match self {
            Self::V2(step) => {
                counter(&job(step).join("cpu.stat"), "usage_usec").map(Duration::from_micros)
            }
            Self::V1(steps) => job_number(steps, "cpuacct.usage").map(Duration::from_nanos),
        }
    }

    /// Where a process belongs to the job, with its limits and devices, but to none of its steps.
    /// v2 allows no process beside a child folder, so there it is a folder that must be made.
    pub fn outside_steps(&self) -> Vec<PathBuf> {
        match self {
            Self::V2(step) => vec![job(step).join(OWN_FOLDER)],
            Self::V1(steps) => {
                steps.iter().map(|step| job(step).to_owned()).filter(|job| job.is_dir()).collect()
            }
        }
    }
}

const OWN_FOLDER: &str = "tailor_mps";

/// Removes an emptied folder of [`StepCgroup::outside_steps`], and the job's, which Slurm had to
/// leave because of it. The kernel refuses if anything else still uses them.
pub fn release(folder: &Path) -> bool {
    let is_gone = fs::remove_dir(folder).is_ok() || !folder.exists();
    if has_name(folder, OWN_FOLDER) {
        let _ = fs::remove_dir(job(folder));
    }
    is_gone
}

fn has_name(folder: &Path, prefix: &str) -> bool {
    folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(prefix.as_bytes()))
}

fn job(step: &Path) -> &Path {
    step.parent().unwrap_or(step)
}

fn job_number(steps: &[PathBuf], file: &str) -> Option<u64> {
    steps.iter().find_map(|step| number(&job(step).join(file)))
}

fn number(file: &Path) -> Option<u64> {
    fs::read_to_string(file).ok()?.trim().parse().ok()
}

fn counter(file: &Path, key: &str) -> Option<u64> {
    let text = fs::read_to_string(file).ok()?;
    text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(' ')?.parse().ok())
}

fn is_counted(file: &Path, key: &str) -> bool {
    counter(file, key).is_some_and(|count| count > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIFIED: &str = "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n";
    const HYBRID: &str = "\
        29 23 0:25 / /sys/fs/cgroup ro - tmpfs tmpfs ro\n\
        30 29 0:26 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n\
        31 29 0:27 / /sys/fs/cgroup/memory rw shared:9 - cgroup cgroup rw,memory\n\
        32 29 0:28 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n";

    fn locate(membership: &str, mountinfo: &str) -> Option<StepCgroup> {
        StepCgroup::locate(membership, || Some(mountinfo.into()))
    }

    #[test]
    fn finds_the_v2_folder_under_every_releases_name() {
        for step in [
            "system.slice/slurmstepd.scope/job_41/step_batch",
            "system.slice/n1_slurmstepd.scope/job_41/step_0",
            "system.slice/slurmstepd.scope/s8FJ3YXN1WZ400/step_interactive",
        ] {
            // A task may already have been moved when it looks.
            for leaf in ["slurm", "user/task_0", "user/task_special"] {
                let expected = StepCgroup::V2(Path::new("/sys/fs/cgroup").join(step));
                assert_eq!(locate(&format!("0::/{step}/{leaf}\n"), UNIFIED), Some(expected));
            }
        }
    }

    #[test]
    fn one_v1_controller_shows_the_way_in_the_others() {
        let membership =
            "3:cpu,cpuacct:/\n2:memory:/slurm/uid_7/job_41/step_0\n0::/slurmd.service\n";
        let folders = ["memory", "cpu,cpuacct"]
            .map(|name| format!("/sys/fs/cgroup/{name}/slurm/uid_7/job_41/step_0").into());
        assert_eq!(locate(membership, HYBRID), Some(StepCgroup::V1(folders.into())));
    }

    #[test]
    fn a_container_mounts_only_its_own_branch() {
        let mount = "30 23 0:26 /pod /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n";
        let expected = StepCgroup::V2("/sys/fs/cgroup/job_41/step_0".into());
        assert_eq!(locate("0::/pod/job_41/step_0/slurm\n", mount), Some(expected));
    }

    #[test]
    fn finds_nothing_without_cgroups() {
        assert_eq!(locate("0::/system.slice/slurmd.service\n", UNIFIED), None);
        assert_eq!(locate("0::/job_41/step_0/slurm\n", ""), None);
        assert_eq!(locate("", HYBRID), None);
    }

    #[test]
    fn missing_counters_read_as_unknown() {
        let missing = PathBuf::from("/nonexistent/job_41/step_0");
        for cgroup in [StepCgroup::V1(vec![missing.clone()]), StepCgroup::V2(missing)] {
            assert!(!cgroup.job_saw_oom_kill() && !cgroup.job_hit_limit());
            assert_eq!((cgroup.job_peak(), cgroup.job_cpu_time()), (None, None));
        }
    }
}
