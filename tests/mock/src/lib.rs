//! A mock slurmctld: it loads the built plugin with `dlopen`, lends it an allocator, a log and a
//! user database, and calls its C entry points with requests recorded from real Slurm.
//!
//! ```no_run
//! use tailor_mock::Slurmctld;
//!
//! let slurmctld = Slurmctld::with_policy(include_str!("../tests/mock/policy.toml"));
//! let mut job = slurmctld.job("sbatch -C mps --gres=gpu:4 --ntasks-per-node=40");
//! assert_eq!(slurmctld.submit(&mut job).rules(), ["mps-exclusive"]);
//! assert_eq!(job.number("shared"), 0);
//! ```
//!
//! Dropping a [`Slurmctld`] fails the test if the plugin leaked Slurm's memory, freed it twice, or
//! stored memory of its own in a request. The mock is compiled at run time against the headers of
//! the Slurm that `TAILOR_TEST_SUITE` names, and shares no code with the plugin.

#![expect(
    clippy::panic,
    clippy::expect_used,
    reason = "a harness that cannot do its work fails the test"
)]

mod allocator;
mod host;
mod job;
mod native;
mod recording;
mod slurmctld;

pub use allocator::Fault;
pub use host::UserDatabase;
pub use job::MockJob;
pub use native::compile;
pub use recording::{Call, Recording};
pub use slurmctld::{Reply, Slurmctld};

use std::sync::{Mutex, MutexGuard, PoisonError};

/// One failed test must not fail the others.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
