//! What the SPANK half does in sbatch, srun and salloc.

use tailor_core::SHELL_VARIABLES;

use super::spank::Spank;
use crate::slurm::client::{MAX_BYTES, PREFIX};

/// Runs as the user, once for each component of the job.
pub fn describe_shell(spank: &Spank) {
    for name in SHELL_VARIABLES {
        if let Some(value) = std::env::var_os(name).filter(|value| value.len() <= MAX_BYTES) {
            spank.send_var(&format!("{PREFIX}{name}"), &value);
        }
    }
}
