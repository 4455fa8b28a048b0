//! Running a program from slurmctld, which must neither fork nor hand anything on.

use std::ffi::{CString, OsString, c_int};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use std::time::Duration;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawn};
use nix::sys::signal::{SigSet, Signal, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::{Pid, geteuid, getpid, pipe2};

use super::process::{numbered_entries, poll};

/// Descriptors beyond the highest in use, which other threads may open during the spawn.
const SPARE_DESCRIPTORS: c_int = 64;
const MOST_ERROR_BYTES: u64 = 4096;

/// A child that leads a process group. Dropping it kills the group.
pub struct Spawned {
    pid: Option<Pid>,
    stderr: File,
}

impl Spawned {
    /// Starts `program` with `variables` alone, no blocked signal and none of our descriptors.
    /// Copying slurmctld's page tables, as `fork` does, would stall its other threads.
    pub fn start(program: &Path, args: &[OsString], variables: &[OsString]) -> io::Result<Self> {
        let c_strings = |words: &[OsString]| -> Result<Vec<_>, _> {
            words.iter().map(|word| CString::new(word.clone().into_vec())).collect()
        };
        let args = c_strings(&[&[program.into()], args].concat())?;
        let (stderr, childs_stderr) = pipe2(OFlag::O_CLOEXEC)?;
        fcntl(&stderr, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        let null = File::options().read(true).write(true).open("/dev/null")?;

        let mut actions = PosixSpawnFileActions::init()?;
        actions.add_dup2(childs_stderr.as_raw_fd(), libc::STDERR_FILENO)?;
        actions.add_dup2(null.as_raw_fd(), libc::STDIN_FILENO)?;
        actions.add_dup2(null.as_raw_fd(), libc::STDOUT_FILENO)?;
        let highest = numbered_entries("/proc/self/fd")?.max().unwrap_or_default();
        for descriptor in libc::STDERR_FILENO + 1..=highest + SPARE_DESCRIPTORS {
            // It fails only for a number above the limit, which cannot be open.
            let _ = actions.add_close(descriptor);
        }

        let mut attributes = PosixSpawnAttr::init()?;
        attributes.set_sigmask(&SigSet::empty())?;
        attributes.set_sigdefault(&SigSet::all())?;
        attributes.set_flags(
            PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK
                | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF
                | PosixSpawnFlags::POSIX_SPAWN_SETPGROUP,
        )?;
        let pid = posix_spawn(program, &actions, &attributes, &args, &c_strings(variables)?)?;
        Ok(Self { pid: Some(pid), stderr: stderr.into() })
    }

    /// `None` while it runs. A failure is its first line on standard error, or else how it ended.
    pub fn outcome(&mut self) -> Option<Result<(), String>> {
        let ending = match waitpid(self.pid?, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::StillAlive) => return None,
            Ok(WaitStatus::Exited(_, 0)) => None,
            Ok(WaitStatus::Exited(_, status)) => Some(format!("exit status {status}")),
            Ok(WaitStatus::Signaled(_, signal, _)) => Some(format!("killed by {signal}")),
            // Another part of the daemon has reaped it.
            Ok(_) | Err(_) => None,
        };
        self.pid = None;
        let mut said = Vec::new();
        let _ = self.stderr.by_ref().take(MOST_ERROR_BYTES).read_to_end(&mut said);
        let said = String::from_utf8_lossy(&said);
        let line = said.lines().find(|line| !line.trim().is_empty());
        Some(ending.map_or(Ok(()), |ending| Err(line.map_or(ending, str::to_owned))))
    }
}

impl Drop for Spawned {
    fn drop(&mut self) {
        if let Some(pid) = self.pid {
            end(pid);
        }
    }
}

/// Ends our children called `name`. From 23.11 a reconfigure executes slurmctld anew, and the
/// child of that moment would stay as a zombie.
pub fn end_forgotten(name: &str) {
    let is_ours = |pid: &c_int| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        let after_name = stat.strip_prefix(&format!("{pid} ({name}) ")).unwrap_or_default();
        after_name.split(' ').nth(1) == Some(&getpid().to_string())
    };
    numbered_entries("/proc")
        .into_iter()
        .flatten()
        .filter(is_ours)
        .map(Pid::from_raw)
        .for_each(end);
}

/// The number of a child's group stays ours until the child is reaped.
fn end(child: Pid) {
    let _ = killpg(child, Signal::SIGKILL);
    // One that is stuck on a disk does not even die.
    poll(Duration::from_secs(1), || {
        (waitpid(child, Some(WaitPidFlag::WNOHANG)) != Ok(WaitStatus::StillAlive)).then_some(())
    });
}

/// Fails unless only root and we can change what `path` names.
pub fn check_trusted(path: &Path) -> Result<(), String> {
    match tailor_users::open_to_others(path, geteuid().as_raw()) {
        Ok(None) => Ok(()),
        Ok(Some(part)) => {
            Err(format!("others than root and SlurmUser may write to {}", part.display()))
        }
        Err(error) => Err(format!("{}: {error}", path.display())),
    }
}
