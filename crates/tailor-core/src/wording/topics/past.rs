//! The hints of the checks that read past runs. `remedy` is a whole clause, such as "use --mem=8G".
//!
//! Workflow managers take `job 12` in sbatch's output for the new job, so a past one is a run.

pub enum Lesson {
    RanOutOfMemory { run: u32, had: String, mend: String },
    TryMoreMemory { remedy: String },
    NoMoreMemory,
    TimedOut { run: u32, had: String, mend: String },
    TryMoreTime { time: String },
    NoMoreTime,
    UnusedMemory { runs: u8, peak: String, booked: String, remedy: String },
    UnusedCpus { runs: u8, busy: u64, booked: u64, remedy: String },
}
