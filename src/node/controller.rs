//! Questions to slurmctld. Each is a round trip, so none is on the path of an ordinary step.
//!
//! Ask only from hooks that run as root in slurmstepd itself: in the others Slurm holds a lock
//! that authentication needs.

use std::ffi::{CString, c_char};

use super::request::{Booking, MemoryOption};
use crate::slurm::{mps_mark, sys};

/// A running job, as the controller knows it.
pub struct RunningJob {
    pub is_marked_for_mps: bool,
    /// The job's GRES on the node asked about, such as `gpu:a100:2(IDX:0-1)`.
    pub node_gres: String,
    pub request: Booking,
}

pub fn job(id: u32, node: &str) -> Option<RunningJob> {
    let (node, word) = (CString::new(node).ok()?, CString::new(mps_mark::WORD).ok()?);
    // SAFETY: the struct holds only numbers and booleans, for which zero is valid; the shim gets
    // two C strings and that struct.
    let job = unsafe {
        let mut job: sys::tailor_running_job = std::mem::zeroed();
        sys::tailor_load_job(id, node.as_ptr(), word.as_ptr(), &raw mut job).then_some(job)?
    };
    let per_cpu = job.pn_min_memory & sys::TAILOR_MEM_PER_CPU != 0;
    let amount = job.pn_min_memory & !sys::TAILOR_MEM_PER_CPU;
    let memory = match (job.states_memory, per_cpu) {
        (true, true) => Some(MemoryOption::PerCpu(amount)),
        (true, false) => Some(MemoryOption::PerNode(amount)),
        (false, _) => MemoryOption::from_mem_per_tres(&text(&job.mem_per_tres)),
    };
    let is_one_task = job.num_tasks <= 1 || job.num_tasks == sys::NO_VAL;
    let request = Booking {
        memory,
        cpus_of_single_task: (is_one_task && job.states_cpus_per_task).then_some(job.cpus_per_task),
        is_exclusive: u32::from(job.shared) == sys::JOB_SHARED_NONE,
        was_suspended: job.was_suspended,
    };
    let is_marked_for_mps = job.bitflags & mps_mark::FLAG != 0 || job.has_word;
    Some(RunningJob { is_marked_for_mps, node_gres: text(&job.node_gres), request })
}

/// The MiB that jobs can get on `node`.
pub fn node_memory(node: &str) -> Option<u64> {
    let node = CString::new(node).ok()?;
    // SAFETY: `node` is a C string that outlives the call.
    Some(unsafe { sys::tailor_node_memory(node.as_ptr()) }).filter(|memory| *memory > 0)
}

/// `ConstrainDevices=yes`, as slurmstepd read it. This one needs no round trip.
pub fn devices_are_confined() -> bool {
    // SAFETY: takes nothing, and only reads slurmstepd's configuration.
    unsafe { sys::tailor_devices_are_confined() }
}

fn text(field: &[c_char]) -> String {
    let bytes: Vec<u8> = field.iter().map(|c| c.to_ne_bytes()[0]).take_while(|b| *b != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
