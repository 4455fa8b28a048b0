//! What to ask for next, given what a run used. Memory is in MiB.
//!
//! The nodes and the checks of past runs both advise by these, so that they agree.

const SMALLEST_MEMORY_SAVING: u64 = 1024;
const SMALLEST_CPU_SAVING: u64 = 2;

/// After a run was killed at `limit`. Nobody knows how much more it needed.
pub fn after_a_kill(limit: u64) -> u64 {
    limit.saturating_mul(2)
}

/// Half as much again as `peak`.
pub fn enough_memory(peak: u64) -> u64 {
    round_up(peak.saturating_add(peak / 2))
}

/// Enough memory, if that is at most half of what is `booked` and saves something worth saying.
pub fn less_memory(peak: u64, booked: u64) -> Option<u64> {
    let enough = enough_memory(peak);
    (enough <= booked / 2 && booked - enough >= SMALLEST_MEMORY_SAVING).then_some(enough)
}

/// The same for CPUs, of which `busy` were in use on average.
pub fn fewer_cpus(busy: f64, booked: u64) -> Option<u64> {
    let enough = ((busy * 1.25).round() as u64).max(1);
    (enough <= booked / 2 && booked - enough >= SMALLEST_CPU_SAVING).then_some(enough)
}

/// A figure that a person would type: hundreds of M, then whole G.
pub fn round_up(memory: u64) -> u64 {
    let unit = if memory <= 900 { 100 } else { 1024 };
    memory.max(1).div_ceil(unit).saturating_mul(unit)
}
