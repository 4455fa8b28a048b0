//! What sbatch, srun, salloc and [`scontrol`] would send to the controller, worked out without them.
//!
//! Options from `#SBATCH` lines ([`header`]), `#PBS` and `#BSUB` lines ([`foreign`]), variables
//! ([`variables`]) and the command line pile up in [`given`]. For each component,
//! [`conflicts`] then weighs them against each other and [`fields`] derives the request.
//! Nothing here touches the process or the system.
#![forbid(unsafe_code)]

mod conflicts;
mod environment;
mod fields;
mod foreign;
mod getopt;
mod given;
mod gres;
mod header;
mod invocation;
mod layout;
mod options;
mod program;
mod refusal;
mod remarks;
pub mod scontrol;
mod submit;
#[cfg(test)]
mod tests;
mod values;
mod variables;

pub use header::{Directive, Header, Section};
pub use invocation::{Component, Environment, Invocation, NEWEST_RELEASE, Submission};
pub use options::{carries_over, spellings};
pub use program::Program;
pub use refusal::{Refusal, Remark};
pub use remarks::remarks;
