//! One of the clusters that are compared, with its clients.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use tailor_testkit::{Builder, Cluster, Generation, Node, User, checkout};

use crate::{SCRIPT, environment};

pub const CLIENTS: usize = 8;

pub struct Rival {
    clients: Vec<Client>,
    pub cluster: Cluster,
}

impl Rival {
    /// A cluster with this `JobSubmitPlugins`, or none.
    pub fn start(plugin: Option<&str>, client: &Path) -> Self {
        Self::start_in(plugin, client, |cluster| cluster)
    }

    /// The same, with more in it.
    pub fn start_in(
        plugin: Option<&str>,
        client: &Path,
        more: impl Fn(Builder) -> Builder,
    ) -> Self {
        let node = |name| Node::new(name).without_slurmd();
        let cluster = Cluster::builder()
            .node(node("mig").cores(32).memory_gib(500).features("a100").gres("gpu:3g.20gb:4"))
            .node(node("a100").cores(32).memory_gib(500).features("a100").gres("gpu:a100:2"))
            .node(node("v100").cores(40).memory_gib(156).features("v100,mps").gres("gpu:v100:4"))
            // Slurm's own pace of scheduling, in place of the tests' eager one.
            .conf("SchedulerParameters=sched_interval=60\nMaxJobCount=100000")
            .conf(&plugin.map(|name| format!("JobSubmitPlugins={name}")).unwrap_or_default())
            .without_plugin()
            .policy(include_str!("policy.toml"))
            .file("job_submit.lua", include_str!("job_submit.lua"))
            .copy(client, "/usr/local/bin/client");
        let cluster = more(cluster).start();
        let clients = (0..CLIENTS).map(|_| Client::start(&cluster)).collect();
        let mut rival = Self { clients, cluster };
        rival.assert_corrections(plugin.is_some());
        rival
    }

    /// A plugin that does nothing would be fast.
    fn assert_corrections(&mut self, expected: bool) {
        self.clients[0].ask(3);
        self.clients[0].milliseconds();
        let memory = self.cluster.job(1).get("MemPerTres").is_some_and(|m| m.ends_with(":128000"));
        let exclusive = self.cluster.sh("squeue -h -j 2 -o %h").ok().trim() == "NO";
        let hint = self.cluster.sbatch("-H -C a100 --gres=gpu:a100:1", SCRIPT).submission.stderr;
        assert_eq!([memory, exclusive, hint.contains("module load arch/a100")], [expected; 3]);
    }

    /// The milliseconds that one submission takes.
    pub fn round_trip(&mut self) -> f64 {
        self.clients[0].ask(1);
        self.clients[0].milliseconds()
    }

    /// The milliseconds that a user waits for sbatch, with the job that is dearest to correct.
    pub fn sbatch(&mut self) -> f64 {
        let timed = "start=${EPOCHREALTIME/.}; sbatch --hold --gres=gpu:3g.20gb:1 >&2 && \
                     echo $((${EPOCHREALTIME/.} - start))";
        self.cluster.sh(timed).stdin(SCRIPT).ok().trim().parse::<f64>().unwrap() / 1e3
    }

    /// Has all clients submit `jobs` between them, and gives the jobs per second.
    pub fn burst(&mut self, jobs: usize) -> f64 {
        let start = Instant::now();
        self.clients.iter_mut().for_each(|client| client.ask(jobs / CLIENTS));
        for client in &mut self.clients {
            client.milliseconds();
        }
        jobs as f64 / start.elapsed().as_secs_f64()
    }

    /// slurmctld's resident memory in MB.
    pub fn resident(&self) -> f64 {
        let status = self.cluster.sh("grep VmRSS /proc/$(</run/slurmctld.pid)/status");
        let line = status.user(User::Root).ok();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}

/// Builds `client.c` for the Slurm under test.
pub fn compile_client(folder: &Path) -> PathBuf {
    let (root, client) = (Generation::current().root(), folder.join("client"));
    // Slurm's headers alone: the C library's must stay those of the compiler.
    std::os::unix::fs::symlink(root.join("usr/include/slurm"), folder.join("slurm")).unwrap();
    let libslurm = format!("usr/lib/{}-linux-gnu/libslurm.so", std::env::consts::ARCH);
    let status = Command::new("cc")
        .args(["-O2", "-Wall", "-Wextra", "-Werror", "-Wl,--allow-shlib-undefined", "-I"])
        .args([folder, &checkout().join("benches/submit/client.c"), &root.join(libslurm)])
        .arg("-o")
        .arg(&client)
        .status();
    assert!(status.unwrap().success());
    client
}

struct Client {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Client {
    fn start(cluster: &Cluster) -> Self {
        let prefix = if cluster.release() < (23, 11) { "gres:" } else { "gres/" };
        let command = cluster.command("client").args([SCRIPT, prefix]).args(environment());
        let mut process = command.into_std().stderr(Stdio::inherit()).spawn().unwrap();
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    fn ask(&mut self, jobs: usize) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{jobs}").unwrap();
    }

    fn milliseconds(&mut self) -> f64 {
        let mut answer = String::new();
        self.answers.read_line(&mut answer).unwrap();
        answer.trim().parse::<f64>().expect("the submission succeeds") / 1e3
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.process.wait();
    }
}
