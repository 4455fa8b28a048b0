//! Commands run inside a cluster.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::process::{self, Stdio};
use std::{fmt, thread};

use crate::{Cluster, PATIENCE};

/// An account of the cluster.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum User {
    /// `alice`, uid 2001, in the groups `physics` and `gpu-users`. Commands run as her by default.
    Alice,
    /// `bob`, uid 2002, in the group `biology`.
    Bob,
    /// `carol`, uid 2004. With accounting, she is the coordinator of alice's account.
    Carol,
    /// `olivia`, uid 2005. With accounting, she is an operator.
    Olivia,
    /// `slurm`, uid 64030: the `SlurmUser`, as which slurmctld runs.
    Slurm,
    /// `root`.
    Root,
}

impl User {
    /// The login name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Alice => "alice",
            Self::Bob => "bob",
            Self::Carol => "carol",
            Self::Olivia => "olivia",
            Self::Slurm => "slurm",
            Self::Root => "root",
        }
    }

    /// The user's number, which is also that of the user's first group.
    pub fn uid(self) -> u32 {
        match self {
            Self::Alice => 2001,
            Self::Bob => 2002,
            Self::Carol => 2004,
            Self::Olivia => 2005,
            Self::Slurm => 64030,
            Self::Root => 0,
        }
    }

    /// Where the user's commands start.
    pub fn home(self) -> &'static str {
        match self {
            Self::Alice => "/home/alice",
            Self::Bob => "/home/bob",
            Self::Carol => "/home/carol",
            Self::Olivia => "/home/olivia",
            Self::Slurm | Self::Root => "/tmp",
        }
    }
}

/// A command to run in a cluster, with a clean environment, in its user's home.
#[derive(Debug, Clone)]
#[must_use]
pub struct Command<'c> {
    pub(crate) cluster: &'c Cluster,
    words: Vec<OsString>,
    user: User,
    env: Vec<OsString>,
    stdin: Vec<u8>,
}

impl<'c> Command<'c> {
    pub(crate) fn new(cluster: &'c Cluster, program: &str) -> Self {
        Self {
            cluster,
            words: vec![program.into()],
            user: User::Alice,
            env: Vec::new(),
            stdin: Vec::new(),
        }
    }

    /// Adds an argument.
    pub fn arg(self, argument: impl AsRef<OsStr>) -> Self {
        self.args([argument])
    }

    /// Adds arguments.
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.words.extend(arguments.into_iter().map(|argument| argument.as_ref().to_owned()));
        self
    }

    /// Who runs it.
    pub fn user(self, user: User) -> Self {
        Self { user, ..self }
    }

    /// Sets a variable.
    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push([name.as_ref(), value.as_ref()].join(OsStr::new("=")));
        self
    }

    /// What it reads.
    pub fn stdin(self, bytes: impl AsRef<[u8]>) -> Self {
        Self { stdin: bytes.as_ref().into(), ..self }
    }

    /// Runs it to its end. One that hangs is stopped, with status 124.
    pub fn run(self) -> Output {
        let mut child = self.launcher(PATIENCE.as_secs()).spawn().expect("nsenter runs");
        let mut stdin = child.stdin.take().expect("stdin is a pipe");
        let bytes = &self.stdin;
        let output = thread::scope(|scope| {
            // A command need not read its input.
            scope.spawn(move || drop(stdin.write_all(bytes)));
            child.wait_with_output().expect("the command ends")
        });
        Output {
            command: self.words.join(OsStr::new(" ")).to_string_lossy().into(),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    /// Runs it, panics unless it succeeds, and gives its standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        let output = self.run();
        assert!(output.success(), "{output}");
        output.stdout
    }

    /// For a command that runs long or in the background: three pipes, and no time limit.
    pub fn into_std(self) -> process::Command {
        self.launcher(0)
    }

    fn launcher(&self, time_limit_s: u64) -> process::Command {
        let (name, uid, home) = (self.user.name(), self.user.uid().to_string(), self.user.home());
        let mut command = as_root("nsenter");
        command
            .args([
                "--target",
                &self.cluster.pid,
                "--mount",
                "--uts",
                "--ipc",
                "--net",
                "--pid",
                "--root",
                "--wd",
            ])
            .args(["/usr/bin/setpriv", "--reuid", &uid, "--regid", &uid, "--init-groups"])
            .args(["/usr/bin/env", "--ignore-environment", "--chdir", home])
            .args([format!("HOME={home}"), format!("USER={name}"), format!("LOGNAME={name}")])
            .arg("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin")
            .arg(format!("SLURM_CONF={}/slurm.conf", Cluster::CONF_DIR))
            .args(&self.env)
            .args(["/usr/bin/timeout", "--kill-after=5", &time_limit_s.to_string()])
            .args(&self.words)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }
}

/// A command of this machine that runs as root, through sudo if need be.
pub fn as_root(program: impl AsRef<OsStr>) -> process::Command {
    if std::fs::metadata("/proc/self").is_ok_and(|own| own.uid() == 0) {
        return process::Command::new(program);
    }
    let mut sudo = process::Command::new("sudo");
    sudo.arg(program);
    sudo
}

/// How a command ended. `Display` shows all of it, for an assertion's message.
#[derive(Debug, Clone)]
pub struct Output {
    command: String,
    /// The exit status, unless a signal ended it.
    pub code: Option<i32>,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Whether it exited with 0.
    pub fn success(&self) -> bool {
        self.code == Some(0)
    }

    /// The plugin's lines, each from `tailor: ` on, without what the client puts before.
    pub fn messages(&self) -> Vec<&str> {
        self.stderr
            .lines()
            .filter_map(|line| line.find("tailor: ").map(|start| &line[start..]))
            .collect()
    }

    /// The rule that each of the plugin's lines ends with.
    pub fn rules(&self) -> Vec<&str> {
        self.messages()
            .into_iter()
            .filter_map(|line| Some(line.strip_suffix(']')?.rsplit_once('[')?.1))
            .collect()
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "$ {}\n{}{}(exit status {:?})", self.command, self.stdout, self.stderr, self.code)
    }
}
