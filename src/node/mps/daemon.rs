//! Starting and stopping the control daemon. Every wait is bounded, and every program runs as the
//! job's user.

use std::env;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::node::cgroup::{self, StepCgroup};
use crate::node::folder::Folder;
use crate::os::process::{self, User};

pub const CONTROL: &str = "nvidia-cuda-mps-control";
pub const PIPE_VARIABLE: &str = "CUDA_MPS_PIPE_DIRECTORY";
pub const LOG_VARIABLE: &str = "CUDA_MPS_LOG_DIRECTORY";

const START_PATIENCE: Duration = Duration::from_secs(10);
const STOP_PATIENCE: Duration = Duration::from_secs(5);

const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// Marks the daemon and the servers that it starts. Its pid file would not do: the user can
/// write there.
const TAG_VARIABLE: &str = "TAILOR_MPS_DAEMON";

// Notes in the job's folder.
const PROGRAM: &str = "mps-program";
const CGROUPS: &str = "mps-cgroups";
const PIDS: &str = "mps-pids";
const OUTPUT: &str = "mps-output";

/// Why a marked job has no daemon.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    ControllerSilent,
    NoGpu,
    /// NVIDIA wants a daemon for each MIG slice.
    SeveralSlices,
    /// Devices are not confined, and the job's GPUs are not the node's first.
    SharedNode,
    Root,
    NotInstalled(PathBuf),
    Hung {
        seconds: u64,
    },
    /// In the control program's words, or the system's.
    Error(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Error(error.to_string())
    }
}

pub fn pipe_folder(folder: &Folder) -> PathBuf {
    folder.path().join("pipe")
}

pub fn log_folder(folder: &Folder) -> PathBuf {
    folder.path().join("log")
}

/// Ends the job's daemon, if it ever had one, and empties the folders that its user was lent.
pub fn stop(folder: &Folder, owner: &User) {
    let Some(program) = folder.read(PROGRAM) else { return };
    let daemon = Daemon { folder, owner };
    daemon.tell(Path::new(&program), "quit");
    if !daemon.kill() {
        log::error!("the MPS daemon of {} does not die", folder.path().display());
    }
    for cgroup in folder.read(CGROUPS).unwrap_or_default().lines() {
        // A killed process takes a moment to leave.
        process::poll(Duration::from_secs(1), || cgroup::release(Path::new(cgroup)).then_some(()));
    }
    daemon.empty_folders();
}

pub struct Daemon<'a> {
    pub folder: &'a Folder,
    pub owner: &'a User,
}

impl Daemon<'_> {
    /// False before the first start, and after a crash or a `quit` from the job.
    pub fn is_running(&self) -> bool {
        self.folder.read(PIDS).is_some_and(|pids| {
            // One that we could not recognize has to be taken on trust.
            pids.is_empty() || pids.lines().flat_map(str::parse).any(|pid| self.is_tagged(pid))
        })
    }

    pub fn start(&self, program: &Path, environment: &[(&str, String)]) -> Result<(), Failure> {
        let program = find(program).ok_or_else(|| Failure::NotInstalled(program.into()))?;
        // First, so that the epilog cleans up even if this task is killed half-way.
        self.folder.write(PROGRAM, &program.to_string_lossy())?;
        self.folder.lend(&pipe_folder(self.folder), self.owner)?;
        self.folder.lend(&log_folder(self.folder), self.owner)?;

        // A file, because the daemon would keep a pipe open for ever.
        let output = self.folder.open(OUTPUT)?;
        let mut command = self.control(&program);
        command.arg("-d").envs(environment.iter().cloned());
        command.stdout(output.try_clone()?).stderr(output);
        let child = process::spawn_as(self.owner, command, self.open_cgroups()?)?;

        let failure = match process::finish(child, START_PATIENCE) {
            None => Failure::Hung { seconds: START_PATIENCE.as_secs() },
            // It also fails if the job has put a daemon of its own in our folder, which is as good.
            Some(status) if status.success() || self.tell(&program, "get_server_list") => {
                let pids: String = self.processes().iter().map(|pid| format!("{pid}\n")).collect();
                return Ok(self.folder.write(PIDS, &pids)?);
            }
            Some(status) => Failure::Error(self.first_words().unwrap_or(status.to_string())),
        };
        self.kill();
        Err(failure)
    }

    /// Under the job's limits but outside the step's cgroup, where it would die with the step.
    fn open_cgroups(&self) -> io::Result<Vec<File>> {
        let folders = StepCgroup::of_this_process().map(|step| step.outside_steps());
        let folders = folders.unwrap_or_default();
        let list: String = folders.iter().map(|folder| format!("{}\n", folder.display())).collect();
        self.folder.write(CGROUPS, &list)?;
        let open = |folder: &PathBuf| {
            fs::create_dir_all(folder)?;
            OpenOptions::new().write(true).open(folder.join("cgroup.procs"))
        };
        folders.iter().map(open).collect()
    }

    fn first_words(&self) -> Option<String> {
        let mut output = Vec::new();
        let file = File::open(self.folder.path().join(OUTPUT)).ok()?;
        file.take(1024).read_to_end(&mut output).ok()?;
        let output = String::from_utf8_lossy(&output);
        output.lines().map(str::trim).find(|line| !line.is_empty()).map(String::from)
    }

    /// Whether a daemon took the command.
    fn tell(&self, program: &Path, line: &str) -> bool {
        let mut command = self.control(program);
        // Written before the program starts: a pipe that it closed would raise SIGPIPE here.
        let name = "mps-command";
        let input = self.folder.open(name).and_then(|mut file| writeln!(file, "{line}"));
        let Ok(input) = input.and_then(|()| File::open(self.folder.path().join(name))) else {
            return false;
        };
        command.stdin(input);
        self.run(command)
    }

    /// Whether all of its processes are gone.
    fn kill(&self) -> bool {
        let attempt = || {
            let left = self.processes();
            left.iter().for_each(|pid| _ = kill(Pid::from_raw(*pid), Signal::SIGKILL));
            left.is_empty().then_some(())
        };
        process::poll(STOP_PATIENCE, attempt).is_some()
    }

    /// As the user, so that no link or mount in there can lead anywhere they could not go.
    fn empty_folders(&self) {
        let mut command = self.command(Path::new("/bin/sh"));
        command.args([
            "-c",
            r#"chmod -R u+rwX -- "$@"; find "$@" -xdev -mindepth 1 -delete"#,
            "sh",
        ]);
        command.args([pipe_folder(self.folder), log_folder(self.folder)]);
        self.run(command);
    }

    fn run(&self, command: Command) -> bool {
        let child = process::spawn_as(self.owner, command, Vec::new());
        child.is_ok_and(|child| process::finish(child, STOP_PATIENCE).is_some_and(|s| s.success()))
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", SYSTEM_PATH);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn control(&self, program: &Path) -> Command {
        let mut command = self.command(program);
        // The daemon looks for nvidia-cuda-mps-server, which is installed beside it.
        let beside = program.parent().unwrap_or(program).display();
        command.env("PATH", format!("{beside}:{SYSTEM_PATH}"));
        command.env(PIPE_VARIABLE, pipe_folder(self.folder));
        command.env(LOG_VARIABLE, log_folder(self.folder));
        command.env(TAG_VARIABLE, self.folder.path());
        command
    }

    fn processes(&self) -> Vec<libc::pid_t> {
        let pids = process::numbered_entries("/proc").into_iter().flatten();
        pids.filter(|pid| self.is_tagged(*pid)).collect()
    }

    /// Anyone can copy the tag, so it counts only on the owner's processes.
    fn is_tagged(&self, pid: libc::pid_t) -> bool {
        let read = |file| fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default();
        let owner = format!("Uid:\t{}\t", self.owner.uid);
        let tag = [TAG_VARIABLE.as_bytes(), self.folder.path().as_os_str().as_bytes()].join(&b'=');
        read("status").split(|byte| *byte == b'\n').any(|line| line.starts_with(owner.as_bytes()))
            && read("environ").split(|byte| *byte == 0).any(|variable| variable == tag)
    }
}

/// A bare name is looked for on slurmd's path and the system's, never on the job's.
fn find(program: &Path) -> Option<PathBuf> {
    let own_path = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&own_path).chain(env::split_paths(SYSTEM_PATH));
    folders.map(|folder| folder.join(program)).find(|path| path.is_absolute() && path.is_file())
}
