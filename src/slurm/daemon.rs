//! What only slurmctld has. Its symbols are looked up at run time, because linking to one would
//! keep the library from loading in sbatch.

use std::ffi::{CStr, OsStr, c_char, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::NonNull;

use super::alloc::{SlurmString, borrowed_bytes};
use super::sys;

/// The globals of the slurmctld that loaded us.
pub struct Slurmctld {
    default_partition: NonNull<*const c_char>,
    conf: NonNull<c_void>,
}

// SAFETY: both point to globals that live as long as the process and that we only read, either in
// `init` or under the locks that slurmctld holds around `job_submit` and `job_modify`.
unsafe impl Send for Slurmctld {}
// SAFETY: as for `Send`.
unsafe impl Sync for Slurmctld {}

impl Slurmctld {
    /// `None` in every other program.
    pub fn find() -> Option<Self> {
        let default_partition = global(c"default_part_name")?.cast();
        Some(Self { default_partition, conf: global(c"slurm_conf")? })
    }

    /// The default partition. Only for use within `job_submit` and `job_modify`.
    pub fn default_partition(&self) -> Option<String> {
        // SAFETY: the global is null or a C string, and the caller's partition lock keeps it so.
        let name = unsafe { borrowed_bytes(self.default_partition.read()) }?;
        Some(String::from_utf8_lossy(name).into_owned())
    }

    /// Whether `uid` is root or `SlurmUser`.
    pub fn is_administrator(&self, uid: u32) -> bool {
        // SAFETY: `conf` is a `slurm_conf_t`, whose layout is fixed within a series.
        uid == 0 || uid == unsafe { sys::tailor_slurm_user_id(self.conf.as_ptr()) }
    }

    /// `StateSaveLocation`. Only for use within `init`.
    pub fn state_dir(&self) -> Option<PathBuf> {
        // SAFETY: `conf` is a `slurm_conf_t`, and nothing rereads it while plugins load.
        unsafe { borrowed_bytes(sys::tailor_state_save_location(self.conf.as_ptr())) }.map(path)
    }

    /// Where a file called `name` would lie beside slurm.conf.
    pub fn beside_slurm_conf(&self, name: &CStr) -> Option<PathBuf> {
        // SAFETY: `name` is a C string, and the result is ours to free.
        unsafe { SlurmString::from_raw(sys::tailor_conf_path(name.as_ptr())) }.bytes().map(path)
    }
}

fn global(name: &CStr) -> Option<NonNull<c_void>> {
    // SAFETY: `name` is a C string.
    NonNull::new(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) })
}

fn path(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}
