//! A running cluster.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Stdio};

use crate::{Builder, Command, Generation, Job, JobInfo, User, as_root, checkout, poll, wait_for};

/// What the plugin logs when a policy comes into force.
const POLICY_LOADED: &str = "tailor: loaded ";
/// What it logs when a cluster file does.
const FILE_READ: &str = "tailor: read ";

/// A real slurmctld, its slurmds and munge. They end when this is dropped or the process dies, so
/// tests may share one in a `static LazyLock<Cluster>`.
#[derive(Debug)]
pub struct Cluster {
    /// Lives until its standard input is closed.
    keeper: Child,
    pub(crate) pid: String,
}

impl Cluster {
    /// The folder of slurm.conf, which relative paths start from.
    pub const CONF_DIR: &str = "/etc/slurm";
    /// The daemons' logs. slurmctld may create files here.
    pub const LOG_DIR: &str = "/var/log/slurm";

    /// The cluster file.
    pub const CLUSTER_FILE: &str = "/var/spool/slurmctld/tailor.cluster.json";

    /// Starts to describe a cluster.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn boot(generation: &Generation, site: &Path) -> Result<Self, String> {
        let mut keeper = as_root(checkout().join("scripts/cluster.sh"))
            .args(generation.prefix.iter().flat_map(|prefix| [Path::new("--prefix"), prefix]))
            .args([generation.root(), site])
            .args(["sh", "-c", "echo $CLUSTER_PID; read -r _"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run scripts/cluster.sh: {error}"))?;
        let stdout = BufReader::new(keeper.stdout.take().expect("stdout is a pipe"));
        match stdout.lines().next() {
            Some(Ok(pid)) => Ok(Self { keeper, pid }),
            _ => Err(String::from_utf8_lossy(
                &keeper.wait_with_output().expect("the script ends").stderr,
            )
            .into()),
        }
    }

    /// A program to run in the cluster.
    pub fn command(&self, program: &str) -> Command<'_> {
        Command::new(self, program)
    }

    /// A line for bash to run in the cluster.
    pub fn sh(&self, line: &str) -> Command<'_> {
        self.command("bash").args(["-c", line])
    }

    /// Submits `script` with `options`, which the shell splits. A script without `#!` is bash's.
    pub fn sbatch(&self, options: &str, script: &str) -> Job<'_> {
        let interpreter = if script.starts_with("#!") { "" } else { "#!/bin/bash\n" };
        self.sh(&format!("sbatch {options}")).stdin(format!("{interpreter}{script}\n")).submit()
    }

    /// `scontrol show job`: a record for each component of a hetjob, or each started array task.
    #[track_caller]
    pub fn jobs(&self, id: u32) -> Vec<JobInfo> {
        JobInfo::parse_all(&self.command("scontrol").args(["show", "job", &id.to_string()]).ok())
    }

    /// The record of one job.
    #[track_caller]
    pub fn job(&self, id: u32) -> JobInfo {
        let own = self.jobs(id).into_iter().find(|job| job.get("JobId") == Some(&id.to_string()));
        own.expect("scontrol shows the job")
    }

    /// The series that it runs: `(24, 11)`.
    pub fn release(&self) -> (u8, u8) {
        let version = self.command("sinfo").arg("--version").ok();
        let mut numbers = version.split([' ', '.']).filter_map(|part| part.parse().ok());
        numbers.next().zip(numbers.next()).expect("sinfo prints a version")
    }

    /// A file's text, if there is such a file.
    pub fn try_read(&self, path: &str) -> Option<String> {
        let output =
            self.command("cat").arg(Path::new(Self::CONF_DIR).join(path)).user(User::Root).run();
        output.success().then_some(output.stdout)
    }

    /// A file's text.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        match self.try_read(path) {
            Some(text) => text,
            None => panic!("the cluster has no file {path}"),
        }
    }

    /// Replaces a file in one step, with one that belongs to root and that all can read.
    #[track_caller]
    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let replace = self.sh(r#"umask 022 && cat >"$0.new" && mv "$0.new" "$0""#);
        replace.arg(Path::new(Self::CONF_DIR).join(path)).user(User::Root).stdin(bytes).ok();
    }

    /// All that slurmctld has logged, over every restart.
    pub fn slurmctld_log(&self) -> String {
        self.read(&format!("{}/slurmctld.log", Self::LOG_DIR))
    }

    /// All that a node's slurmd and its steps have logged.
    pub fn slurmd_log(&self, node: &str) -> String {
        self.read(&format!("{}/slurmd-{node}.log", Self::LOG_DIR))
    }

    /// Waits until `count` lines of slurmctld's log hold `text`, and gives the last of them.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str, count: usize) -> String {
        let line = poll(|| {
            self.slurmctld_log()
                .lines()
                .filter(|line| line.contains(text))
                .nth(count - 1)
                .map(Into::into)
        });
        match line {
            Some(line) => line,
            None => {
                panic!("slurmctld never logged {text:?} {count} times:\n{}", self.slurmctld_log())
            }
        }
    }

    /// Replaces tailor.toml with a good policy, and waits until it is in force.
    #[track_caller]
    pub fn set_policy(&self, text: &str) {
        if self.try_read("tailor.toml").as_deref() == Some(text) {
            return;
        }
        let loads = self.slurmctld_log().matches(POLICY_LOADED).count();
        self.write("tailor.toml", text);
        self.wait_for_log(POLICY_LOADED, loads + 1);
        self.sync_for(text);
    }

    /// Writes the cluster file now, under any policy, and waits until the plugin has read it.
    #[track_caller]
    pub fn sync(&self) {
        // The plugin logs only a file that differs, and blank lines at its end make it so.
        let script = r#"
            for own in $(grep -ls "^[0-9]* (tailor) . $(</run/slurmctld.pid) " /proc/*/stat); do
                while [[ -e $own ]]; do sleep 0.02; done
            done
            tailor sync --output "$0.test" || exit
            yes '' | head -n $(($1 + 1)) >>"$0.test"
            stat --format=%s "$0.test"
            mv "$0.test" "$0""#;
        let reads = self.slurmctld_log().matches(FILE_READ).count();
        let size =
            self.sh(script).args([Self::CLUSTER_FILE, &reads.to_string()]).user(User::Root).ok();
        let size = format!(" {} bytes", size.trim());
        wait_for("the plugin to read the cluster file", || {
            let log = self.slurmctld_log();
            let mut since = log.lines().filter(|line| line.contains(FILE_READ)).skip(reads);
            // A sync of the plugin's own, which is later still, may have replaced it unread.
            let is_replaced = || !self.read(Self::CLUSTER_FILE).ends_with("\n\n");
            let is_read = since.any(|line| line.ends_with(&size))
                || is_replaced() && {
                    std::thread::sleep(std::time::Duration::from_secs(1));
                    true
                };
            is_read.then_some(())
        });
    }

    /// Spares a test of a version 2 policy the race with the first sync, unless it has a `sync` key.
    pub(crate) fn sync_for(&self, policy: &str) {
        let has = |start| policy.lines().any(|line| line.trim_start().starts_with(start));
        if has("version = 2") && !has("sync") {
            self.sync();
        }
    }

    /// Stops slurmctld as an administrator would, and waits for its end.
    #[track_caller]
    pub fn stop_slurmctld(&self) {
        self.command("cluster-init").arg("stop-slurmctld").user(User::Root).ok();
    }

    /// Starts slurmctld again, after the words of `wrapper`, such as `valgrind` or `env A=b`.
    #[track_caller]
    pub fn start_slurmctld(&self, wrapper: &[&str]) {
        self.command("cluster-init").arg("start-slurmctld").args(wrapper).user(User::Root).ok();
    }

    /// Stops slurmctld and starts it again.
    #[track_caller]
    pub fn restart_slurmctld(&self) {
        self.stop_slurmctld();
        self.start_slurmctld(&[]);
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first.
        let _ = self.keeper.wait();
    }
}
