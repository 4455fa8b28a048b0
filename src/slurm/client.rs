//! What sbatch, srun and salloc tell the controller of their user's shell.
//!
//! srun and salloc send no environment, and sbatch may send only part of it. So the SPANK half puts
//! [`tailor_core::SHELL_VARIABLES`] in the request's SPANK environment, which any user can fill.

/// Stands before each variable's own name.
pub const PREFIX: &str = "TAILOR_SHELL_";

/// Under this further prefix, sbatch copies the SPANK environment into the job's.
pub const COPY_PREFIX: &str = "SLURM_SPANK_";

/// A longer value is neither sent nor read.
pub const MAX_BYTES: usize = 16 << 10;
