//! The SPANK half: starts MPS, explains out-of-memory kills and sums up what a job used. It also
//! repeats the controller's messages, and tells the controller of the user's shell.
//!
//! Each step has a slurmstepd of its own, in which a `Step` lives from the first hook to the
//! last. What must outlast a step is kept in the job's `Folder`, which the epilog removes.

mod arguments;
mod cgroup;
mod client;
mod controller;
mod folder;
mod hooks;
mod job;
mod mark;
mod mps;
mod oom;
mod request;
mod spank;
mod step;
mod summary;
mod wording;
