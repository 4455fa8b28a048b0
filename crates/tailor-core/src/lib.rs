//! The pure core of slurm-tailor.
#![forbid(unsafe_code)]

mod origin;
mod script;
mod wire;

pub use origin::{Origin, StatedOrigin};
pub use script::Script;
pub use wire::{Client, JobFields, Release, Sharing};
