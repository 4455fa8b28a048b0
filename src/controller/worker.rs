//! Background threads that slurmctld neither notices nor has to wait for.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::os::process::with_signals_blocked;
use crate::slurm::guard;

/// A running thread. Its owner tells it to end, then calls [`Worker::wait_until`].
pub struct Worker(JoinHandle<()>);

impl Worker {
    /// Calls `step` until it returns false. A step that panics does not end the thread.
    pub fn spawn(name: &str, mut step: impl FnMut() -> bool + Send + 'static) -> Option<Self> {
        let thread = thread::Builder::new().name(name.to_owned());
        with_signals_blocked(|| thread.spawn(move || while guard(&mut step) != Some(false) {}))
            .inspect_err(|error| log::error!("cannot start thread {name}: {error}"))
            .ok()
            .map(Self)
    }

    /// Joins the thread, or leaves it behind if a disk or a directory server still holds it.
    pub fn wait_until(self, deadline: Instant) {
        while !self.0.is_finished() {
            if Instant::now() >= deadline {
                let name = self.0.thread().name().unwrap_or_default();
                return log::warn!("thread {name} is still waiting for I/O; going on without it");
            }
            thread::sleep(Duration::from_millis(1));
        }
        drop(self.0.join());
    }
}

/// Locks `mutex` even after a panic: none of our locks covers an update that could be left halfway.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
