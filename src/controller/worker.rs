//! Background threads that slurmctld neither notices nor has to wait for.

use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Instant;

use nix::sys::signal::{SigSet, SigmaskHow};

use crate::os::process::poll;
use crate::slurm::guard;

/// A running thread. Its owner tells it to end, then calls [`Worker::wait_until`].
pub struct Worker(JoinHandle<()>);

impl Worker {
    /// Calls `step` until it returns false. A step that panics does not end the thread.
    pub fn spawn(name: &str, step: impl FnMut() -> bool + Send + 'static) -> Option<Self> {
        Self::spawn_after(name, || step)
    }

    /// The same for the step that `prepare` gives. It runs on the new thread, before this returns.
    pub fn spawn_after<Step: FnMut() -> bool>(
        name: &str,
        prepare: impl FnOnce() -> Step + Send + 'static,
    ) -> Option<Self> {
        let (thread, (preparing, prepared)) =
            (thread::Builder::new().name(name.to_owned()), mpsc::channel::<()>());
        // The thread inherits this mask, and so never takes a signal that slurmctld waits for.
        let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK);
        let thread = thread.spawn(move || {
            let Some(mut step) = guard(prepare) else { return };
            drop(preparing);
            while guard(&mut step) != Some(false) {}
        });
        let _ = mask.and_then(|mask| mask.thread_set_mask());
        let _ = prepared.recv();
        thread
            .inspect_err(|error| log::error!("cannot start thread {name}: {error}"))
            .ok()
            .map(Self)
    }

    /// Joins the thread, or leaves it behind if a disk or a directory server still holds it.
    pub fn wait_until(self, deadline: Instant) {
        let patience = deadline.saturating_duration_since(Instant::now());
        if poll(patience, || self.0.is_finished().then_some(())).is_none() {
            let name = self.0.thread().name().unwrap_or_default();
            return log::warn!("thread {name} is still waiting for I/O; going on without it");
        }
        drop(self.0.join());
    }
}

/// Locks `mutex` even after a panic: none of our locks covers an update that could be left halfway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
