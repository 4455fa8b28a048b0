//! Running a program as the job's user from a process that is root's.

use std::ffi::c_int;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use nix::sys::signal::{SigSet, Signal, killpg};
use nix::sys::stat::{Mode, umask};
use nix::unistd::{Gid, Pid, setgroups, setresgid, setresuid, setsid};

const EXEC_PATIENCE_S: libc::time_t = 5;

pub struct User {
    pub uid: libc::uid_t,
    pub gid: libc::gid_t,
    pub groups: Vec<libc::gid_t>,
}

/// Starts `command` as `user` for good, in a session of its own and in `cgroups` (their open
/// `cgroup.procs`), with none of our descriptors or blocked signals.
pub fn spawn_as(user: &User, mut command: Command, cgroups: Vec<File>) -> io::Result<Child> {
    if user.uid == 0 {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let (uid, gid) = (user.uid.into(), user.gid.into());
    let groups: Vec<_> = user.groups.iter().copied().map(Gid::from_raw).collect();
    let descriptors: Vec<c_int> = numbered_entries("/proc/self/fd")?.filter(|fd| *fd > 2).collect();
    let become_user = move || {
        die_unless_exec_within(EXEC_PATIENCE_S)?;
        for mut cgroup in &cgroups {
            cgroup.write_all(b"0")?;
        }
        for descriptor in &descriptors {
            // SAFETY: a system call on numbers, which only fails for one that was closed since.
            unsafe { libc::fcntl(*descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
        SigSet::empty().thread_set_mask()?;
        umask(Mode::S_IRWXG | Mode::S_IRWXO);
        setsid()?;
        setgroups(&groups)?;
        setresgid(gid, gid, gid)?;
        Ok(setresuid(uid, uid, uid)?)
    };
    // SAFETY: between fork and exec the closure neither allocates nor takes a lock.
    unsafe { command.current_dir("/").pre_exec(become_user) }.spawn()
}

/// `spawn` waits for the child's exec without limit, and the user can stop the child once it is
/// theirs. This timer kills even a stopped process, and exec deletes it.
fn die_unless_exec_within(seconds: libc::time_t) -> io::Result<()> {
    // SAFETY: zero is valid for these C structs, and each call gets pointers to live locals. The
    // calls are made directly because some C libraries allocate in their wrappers.
    let is_armed = unsafe {
        let mut event: libc::sigevent = mem::zeroed();
        event.sigev_notify = libc::SIGEV_SIGNAL;
        event.sigev_signo = libc::SIGKILL;
        let mut delay: libc::itimerspec = mem::zeroed();
        delay.it_value.tv_sec = seconds;
        let (mut timer, no_old): (c_int, *mut libc::itimerspec) = (0, ptr::null_mut());
        let clock = libc::CLOCK_MONOTONIC;
        libc::syscall(libc::SYS_timer_create, clock, &raw mut event, &raw mut timer) == 0
            && libc::syscall(libc::SYS_timer_settime, timer, 0, &raw const delay, no_old) == 0
    };
    if is_armed { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// How a child of [`spawn_as`] ended, or `None` if it had to be killed after `patience`.
pub fn finish(mut child: Child, patience: Duration) -> Option<ExitStatus> {
    let status = poll(patience, || child.try_wait().ok().flatten());
    if status.is_none() {
        // It leads a process group, whose number stays ours until it is reaped.
        let _ = killpg(Pid::from_raw(child.id() as libc::pid_t), Signal::SIGKILL);
        // A process stuck in a driver does not even die, so this wait is bounded too.
        poll(Duration::from_secs(1), || child.try_wait().ok().flatten());
    }
    status
}

/// Repeats `attempt`, less and less often, until it gives something or `patience` runs out.
pub fn poll<T>(patience: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let result = attempt();
        if result.is_some() || start.elapsed() >= patience {
            return result;
        }
        thread::sleep(
            (start.elapsed() / 4).clamp(Duration::from_millis(1), Duration::from_millis(200)),
        );
    }
}

/// The entries of a folder of `/proc` whose names are numbers.
pub fn numbered_entries(folder: &str) -> io::Result<impl Iterator<Item = c_int>> {
    Ok(fs::read_dir(folder)?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::process::ExitStatusExt;

    use super::*;

    #[test]
    fn a_child_that_is_stopped_before_its_exec_does_not_hang_the_spawn() {
        let stop = || {
            die_unless_exec_within(1)?;
            Ok(nix::sys::signal::raise(Signal::SIGSTOP)?)
        };
        // SAFETY: the closure neither allocates nor takes a lock.
        let status = unsafe { Command::new("true").pre_exec(stop).status() }.unwrap();
        assert_eq!(status.signal(), Some(libc::SIGKILL));
    }
}
