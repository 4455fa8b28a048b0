//! A job as Slurm spells it, and the translation to and from typed options.

mod fields;
mod release;

pub use fields::{Client, JobFields, Sharing};
pub use release::Release;
