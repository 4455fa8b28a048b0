//! Living inside another program's process: its signals and its exit.

use std::mem::MaybeUninit;
use std::ptr;

/// Runs `work` with every signal blocked. A thread started meanwhile inherits that from its first
/// instruction, and so never takes a signal that slurmctld waits for.
pub fn with_signals_blocked<T>(work: impl FnOnce() -> T) -> T {
    struct Restore(libc::sigset_t);

    impl Drop for Restore {
        fn drop(&mut self) {
            // SAFETY: the set is the one that `pthread_sigmask` gave us.
            unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, ptr::null_mut()) };
        }
    }

    let (mut all, mut before) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
    // SAFETY: both sets are writable, and all zeroes is a valid set.
    let _restore = unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_SETMASK, all.as_ptr(), before.as_mut_ptr());
        Restore(before.assume_init())
    };
    work()
}

/// Has `handler` called when the process exits, and when a fork of it does.
pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: the library is linked with `nodelete`, so the handler stays mapped.
    unsafe { libc::atexit(handler) };
}
