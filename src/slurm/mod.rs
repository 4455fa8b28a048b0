//! Safe access to Slurm: its allocator, its log and its structs.

pub mod alloc;
pub mod client;
pub mod daemon;
pub mod environment;
pub mod fields;
pub mod job;
pub mod log;
pub mod mps_mark;
pub mod repeat;
pub mod stored;

use std::ffi::c_int;
use std::panic::{self, AssertUnwindSafe};

use tailor_core::Release;

/// What bindgen made of `c_shim/shim.h`.
#[allow(warnings, missing_docs, clippy::all, clippy::undocumented_unsafe_blocks)]
pub mod sys {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

/// The series that this library was built for, and the only one that will load it.
pub const RELEASE: Release = Release::from_version_number(sys::SLURM_VERSION_NUMBER);

/// `SLURM_SUCCESS`
pub const SUCCESS: c_int = 0;

/// Runs `work`, and gives `None` if it panics. Every entry point goes through here, since a
/// panic that reached C would abort the daemon. The panic hook has logged the cause by then.
pub fn guard<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}
