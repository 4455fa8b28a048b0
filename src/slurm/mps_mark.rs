//! How a node learns that a rule gave a job `mps-daemon = true`.
//!
//! Nothing that `job_submit` writes travels to the nodes with an srun or salloc job: neither its
//! environment nor, without `PrologFlags=Alloc`, its SPANK environment. So the mark is a spare bit
//! of the job's flags, which the controller keeps and no user sees, and a node asks for it once
//! per job. A variable spares unmarked batch jobs even that.
//!
//! Users can forge the flag and the variable, and gain a daemon that they could have started themselves.

/// In `bitflags`, which Slurm fills from the bottom. build.rs checks that it is still free.
pub const FLAG: u64 = 1 << 63;

/// In the `AdminComment` of a heterogeneous job's component, beside the flag: when such a job
/// fails to start, backfill keeps only the low 32 bits of its flags, and Slurm uses all of those.
pub const WORD: &str = "tailor:mps";

/// Its prefix carries it through `--export=NONE`.
pub const VARIABLE: &str = "SLURM_TAILOR_MPS";

/// The value of [`VARIABLE`] in a marked batch job.
pub const ASK: &str = "1";
