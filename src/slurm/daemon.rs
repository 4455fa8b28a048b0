//! What only slurmctld has. Its symbols are looked up at run time, because linking to one would
//! keep the library from loading in sbatch.

use std::ffi::{CStr, CString, OsStr, c_char};
use std::marker::PhantomData;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::ptr::{self, NonNull};

use once_cell::sync::Lazy;

use super::alloc::{SlurmString, borrowed_bytes};
use super::sys;

/// The globals of the slurmctld that loaded us.
pub struct Slurmctld {
    default_partition: NonNull<*const c_char>,
    conf: NonNull<sys::slurm_conf_t>,
    validate_operator: unsafe extern "C" fn(libc::uid_t) -> bool,
}

// SAFETY: they point to globals that live as long as the process, and that are read only in `init`
// or through a `Locked`.
unsafe impl Send for Slurmctld {}
// SAFETY: as for `Send`.
unsafe impl Sync for Slurmctld {}

/// Where the controller's files are.
pub struct Paths {
    /// `tailor.toml`, beside slurm.conf.
    pub policy: PathBuf,
    pub slurm_conf: Option<PathBuf>,
    /// `StateSaveLocation`
    pub state_dir: Option<PathBuf>,
}

impl Slurmctld {
    /// `None` in every other program.
    pub fn find() -> Option<&'static Self> {
        static FOUND: Lazy<Option<Slurmctld>> = Lazy::new(|| {
            let default_partition = global(c"default_part_name")?;
            // SAFETY: that is its prototype in every series.
            let validate_operator = unsafe { function(c"validate_operator") }?;
            Some(Slurmctld { default_partition, conf: global(c"slurm_conf")?, validate_operator })
        });
        FOUND.as_ref()
    }

    /// # Safety
    /// The caller is `init`, during which nothing rereads the configuration.
    pub unsafe fn paths(&self) -> Paths {
        let path = |bytes: &[u8]| OsStr::from_bytes(bytes).into();
        // SAFETY: the first string is ours to free, and the caller vouches for the others.
        unsafe {
            let file =
                SlurmString::from_raw(sys::slurm_get_extra_conf_path(c"tailor.toml".as_ptr()));
            let conf = self.conf.as_ptr();
            Paths {
                policy: file.bytes().map(path).unwrap_or_default(),
                slurm_conf: borrowed_bytes((*conf).slurm_conf).map(path),
                state_dir: borrowed_bytes((*conf).state_save_location).map(path),
            }
        }
    }
}

/// Proof that this thread holds slurmctld's locks, and the only way to what they protect. It can
/// be neither copied nor sent, so a borrow of it ends with the call that slurmctld made.
pub struct Locked(&'static Slurmctld, PhantomData<*const ()>);

impl Locked {
    /// # Safety
    /// The caller is `job_submit` or `job_modify`, and drops the result before it returns.
    pub unsafe fn assume() -> Option<Self> {
        Some(Self(Slurmctld::find()?, PhantomData))
    }

    /// The default partition.
    pub fn default_partition(&self) -> Option<String> {
        // SAFETY: the global is null or a C string, and the lock on partitions keeps it so.
        let name = unsafe { borrowed_bytes(self.0.default_partition.read()) }?;
        Some(String::from_utf8_lossy(name).into_owned())
    }

    /// `AllowSpecResourcesUsage`, without which Slurm ignores `--core-spec` and `--thread-spec`.
    pub fn allows_spec_resources(&self) -> bool {
        // SAFETY: the struct's layout is fixed within a series, and the configuration is locked.
        let flags = unsafe { (*self.0.conf.as_ptr()).conf_flags };
        u64::from(flags) & sys::TAILOR_ALLOW_SPEC_RESOURCES != 0
    }

    /// The number of the association that a job of `uid` would get.
    pub fn association(&self, uid: u32, account: Option<&str>, partition: &str) -> Option<u32> {
        let (account, partition) =
            (account.map(CString::new).transpose().ok()?, CString::new(partition).ok()?);
        let account = account.as_deref().map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: the strings outlive the call, which only reads them. It takes the locks on
        // accounting, which come after those that the hooks run under.
        Some(unsafe { sys::tailor_association(uid, account, partition.as_ptr()) })
            .filter(|&id| id > 0)
    }

    /// Whether `uid` is root, `SlurmUser`, or an operator or administrator in Slurm's accounting.
    pub fn is_operator(&self, uid: u32) -> bool {
        // SAFETY: slurmctld calls it under the same locks, just before `job_modify`.
        unsafe { (self.0.validate_operator)(uid) }
    }
}

fn global<T>(name: &CStr) -> Option<NonNull<T>> {
    // SAFETY: `name` is a C string.
    NonNull::new(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }.cast())
}

/// One of slurmctld's own functions.
///
/// # Safety
/// `F` is the type of a pointer to that function.
pub(super) unsafe fn function<F: Copy>(name: &CStr) -> Option<F> {
    // SAFETY: the caller vouches for the type, and POSIX for the size of a function's address.
    global::<()>(name).map(|address| unsafe { std::mem::transmute_copy(&address) })
}
