//! A safe view of the handle that Slurm passes to a hook.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::ptr;

use crate::os::process::User;
use crate::slurm::alloc::{borrowed_array, borrowed_bytes};
use crate::slurm::{repeat, sys};

const SUCCESS: sys::spank_err_t = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StepKind {
    Batch,
    /// The shell of `salloc` under `LaunchParameters=use_interactive_step`.
    Interactive,
    /// The step without tasks of `PrologFlags=Contain`.
    Extern,
    Srun,
}

pub struct Spank(sys::spank_t);

/// Reads an item into the type that spank.h gives for it.
macro_rules! item {
    ($spank:expr, $item:ident as $type:ty) => {{
        let mut value: $type = 0;
        // SAFETY: the handle is valid, and spank.h documents this item as one pointer to this type.
        let status = unsafe { sys::spank_get_item($spank.0, sys::$item, &raw mut value) };
        (status == SUCCESS).then_some(value)
    }};
}

impl Spank {
    /// # Safety
    /// `handle` is the running hook's, and the result does not outlive the hook.
    pub unsafe fn new(handle: sys::spank_t) -> Self {
        Self(handle)
    }

    pub fn job_id(&self) -> Option<u32> {
        item!(self, S_JOB_ID as u32)
    }

    pub fn step_kind(&self) -> Option<StepKind> {
        Some(match item!(self, S_JOB_STEPID as u32)? {
            sys::TAILOR_BATCH_STEP => StepKind::Batch,
            sys::TAILOR_INTERACTIVE_STEP => StepKind::Interactive,
            sys::TAILOR_EXTERN_STEP => StepKind::Extern,
            _ => StepKind::Srun,
        })
    }

    /// The job's MiB on this node, if Slurm books memory.
    pub fn job_memory(&self) -> Option<u64> {
        item!(self, S_JOB_ALLOC_MEM as u64).filter(|memory| *memory > 0)
    }

    /// The step's MiB on this node, if Slurm books memory.
    pub fn step_memory(&self) -> Option<u64> {
        item!(self, S_STEP_ALLOC_MEM as u64).filter(|memory| *memory > 0)
    }

    /// The step's CPUs on this node; for the batch script, the job's.
    pub fn step_cpus(&self) -> u16 {
        item!(self, S_JOB_NCPUS as u16).unwrap_or(1).max(1)
    }

    /// The task's rank among the step's tasks on this node.
    pub fn task_index(&self) -> Option<u32> {
        item!(self, S_TASK_ID as c_int)?.try_into().ok()
    }

    pub fn task_succeeded(&self) -> bool {
        item!(self, S_TASK_EXIT_STATUS as c_int) == Some(0)
    }

    /// The job's user. The epilog is not told the supplementary groups.
    pub fn owner(&self) -> Option<User> {
        let (mut list, mut count): (*const libc::gid_t, c_int) = (ptr::null(), 0);
        // SAFETY: the handle is valid, and this item fills a pointer and the length behind it.
        let groups = unsafe {
            sys::spank_get_item(
                self.0,
                sys::S_JOB_SUPPLEMENTARY_GIDS,
                &raw mut list,
                &raw mut count,
            );
            borrowed_array(list, count).to_vec()
        };
        let uid = item!(self, S_JOB_UID as libc::uid_t)?;
        Some(User { uid, gid: item!(self, S_JOB_GID as libc::gid_t)?, groups })
    }

    /// What the step runs; for the batch step, the node's copy of the script.
    pub fn command(&self) -> Vec<OsString> {
        let (mut count, mut words): (c_int, *const *const c_char) = (0, ptr::null());
        // SAFETY: the handle is valid, and this item fills a count and that many strings.
        unsafe {
            sys::spank_get_item(self.0, sys::S_JOB_ARGV, &raw mut count, &raw mut words);
            strings(count, words)
        }
    }

    /// A variable of the step's environment, where the user may have put anything.
    pub fn var(&self, name: &str) -> Option<String> {
        const SIZE: u16 = repeat::MAX_BYTES;
        let name = CString::new(name).ok()?;
        let mut buffer = [0_u8; SIZE as usize];
        // SAFETY: the handle is valid, `name` is a C string, and Slurm writes at most SIZE bytes.
        let status = unsafe {
            sys::spank_getenv(self.0, name.as_ptr(), buffer.as_mut_ptr().cast(), SIZE.into())
        };
        let value = CStr::from_bytes_until_nul(&buffer).ok().filter(|_| status == SUCCESS)?;
        Some(value.to_string_lossy().into_owned())
    }

    pub fn set_var(&self, name: &str, value: impl AsRef<OsStr>) {
        if let (Ok(name), Ok(value)) = (CString::new(name), CString::new(value.as_ref().as_bytes()))
        {
            // SAFETY: the handle is valid, and Slurm copies both C strings.
            unsafe { sys::spank_setenv(self.0, name.as_ptr(), value.as_ptr(), 1) };
        }
    }

    /// In a client: adds a variable to the request's SPANK environment.
    pub fn send_var(&self, name: &str, value: &OsStr) {
        if let (Ok(name), Ok(value)) = (CString::new(name), CString::new(value.as_bytes())) {
            // SAFETY: the handle is valid, and Slurm copies both C strings.
            unsafe { sys::spank_job_control_setenv(self.0, name.as_ptr(), value.as_ptr(), 1) };
        }
    }

    pub fn remove_var(&self, name: &str) {
        if let Ok(name) = CString::new(name) {
            // SAFETY: the handle is valid and `name` is a C string.
            unsafe { sys::spank_unsetenv(self.0, name.as_ptr()) };
        }
    }
}

/// # Safety
/// `list` is null or holds `count` pointers, each null or to a C string.
pub unsafe fn strings(count: c_int, list: *const *const c_char) -> Vec<OsString> {
    // SAFETY: the caller vouches for the array and its strings, which are copied at once.
    let texts =
        unsafe { borrowed_array(list, count).iter().filter_map(|text| borrowed_bytes(*text)) };
    texts.map(|text| OsStr::from_bytes(text).into()).collect()
}
