//! The job that an update is for. Its record is private to slurmctld, which can copy it into a
//! public `job_desc_msg_t`.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::{self, NonNull};

use tailor_core::{Client, JobFields};

use super::daemon::{Locked, function};
use super::job::JobDesc;
use super::sys::{self, job_desc_msg_t};

type CopyRecord = unsafe extern "C" fn(*mut c_void) -> *mut job_desc_msg_t;
type FreeCopy = unsafe extern "C" fn(*mut job_desc_msg_t);

/// A `job_record_t`, for as long as slurmctld's locks are held.
pub struct JobRecord<'a>(NonNull<c_void>, PhantomData<&'a Locked>);

impl<'a> JobRecord<'a> {
    /// # Safety
    /// `record` is null, or the one that `job_modify` was given.
    pub unsafe fn from_ptr(_: &'a Locked, record: *mut c_void) -> Option<Self> {
        Some(Self(NonNull::new(record)?, PhantomData))
    }

    /// A copy of the job. Slurm reads the job's environment from its disk for each.
    pub fn copy(&self) -> Option<StoredJob> {
        // SAFETY: these are their prototypes in every series.
        let (copy, free) = unsafe {
            (
                function::<CopyRecord>(c"copy_job_record_to_job_desc")?,
                function(c"slurm_free_job_desc_msg")?,
            )
        };
        // SAFETY: the jobs are locked, and no job that has lost its details reaches `job_modify`.
        Some(StoredJob { desc: NonNull::new(unsafe { copy(self.0.as_ptr()) })?, free })
    }
}

/// Slurm's copy of a job, which is ours to free.
pub struct StoredJob {
    desc: NonNull<job_desc_msg_t>,
    free: FreeCopy,
}

impl StoredJob {
    /// The copy as a request, for its environment.
    pub fn desc(&self) -> &JobDesc {
        // SAFETY: `JobDesc` is a transparent wrapper, and a shared borrow frees and changes nothing.
        unsafe { self.desc.cast().as_ref() }
    }

    /// The job's fields, with `None` again where Slurm has put its own value for "not given".
    pub fn fields(&self) -> JobFields {
        // SAFETY: the copy is ours, and its strings are null or C strings.
        let (desc, job) = unsafe { (self.desc.as_ref(), super::fields::read(self.desc.as_ref())) };
        let has_flag = |flag: u64| desc.bitflags & flag != 0;
        let has_memory = has_flag(sys::TAILOR_JOB_MEM_SET);
        // From 26.05 Slurm fills in the task count, and raises it when an update adds tasks.
        let implicit_max_nodes = has_flag(sys::TAILOR_IMPLICIT_MAX_NODES);
        let max_nodes = job.max_nodes.filter(|_| !implicit_max_nodes);
        // With this flag, a maximum is the plugin's silent cap.
        let states_nodes = max_nodes.is_some() && !job.use_min_nodes;
        let is_batch = !desc.script_buf.is_null() || desc.env_size > 0;
        JobFields {
            client: if is_batch { Client::Batch } else { Client::Interactive },
            mem_per_node: job.mem_per_node.filter(|_| has_memory),
            mem_per_cpu: job.mem_per_cpu.filter(|_| has_memory),
            cpus_per_task: job.cpus_per_task.filter(|&cpus| cpus > 1 || job.cpus_set),
            min_nodes: job.min_nodes.filter(|&nodes| nodes > 1 || states_nodes),
            max_nodes,
            implicit_max_nodes,
            num_tasks: job.num_tasks.filter(|&tasks| tasks > 0),
            ntasks_per_node: job.ntasks_per_node.filter(|&tasks| tasks > 0),
            ntasks_per_core: job.ntasks_per_core.filter(|&n| n != JobFields::ANY_TASKS_PER_CORE),
            time_min: job.time_min.filter(|&minutes| minutes > 0),
            pn_min_tmp_disk: job.pn_min_tmp_disk.filter(|&mib| mib > 0),
            mail_type: job.mail_type.clone().filter(|events| !events.is_empty()),
            // The copy leaves these at zero.
            het_job_offset: None,
            ntasks_per_tres: None,
            req_switch: None,
            ..job
        }
    }
}

impl Drop for StoredJob {
    fn drop(&mut self) {
        // SAFETY: the copy is ours. Unlike a request's, its variables all lie in one block, which
        // starts at the first. Slurm would free each and abort, so they are taken out beforehand.
        unsafe {
            let desc = self.desc.as_mut();
            if !desc.environment.is_null() {
                sys::slurm_xfree(desc.environment.cast());
                sys::slurm_xfree(ptr::from_mut(&mut desc.environment).cast());
            }
            desc.env_size = 0;
            // Before 26.05 Slurm forgets to free this one.
            sys::slurm_xfree(ptr::from_mut(&mut desc.prefer).cast());
            (self.free)(desc);
        }
    }
}
