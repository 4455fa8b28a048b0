//! The controller: its folders, its plugin, and the calls that it makes.

use std::ffi::{c_int, c_void};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard};
use std::{fs, ptr, thread};

use tailor_testkit::{Generation, wait_for};
use tempfile::TempDir;

use crate::allocator::{release, take_faults};
use crate::host::{HOST, LOG, USERS, USERS_CHANGED};
use crate::job::{bytes_at, duplicate};
use crate::native::Library;
use crate::{Call, Fault, MockJob, Recording, UserDatabase, lock};

type Submit = unsafe extern "C" fn(*mut c_void, u32, *mut *mut c_void) -> c_int;
type Modify = unsafe extern "C" fn(*mut c_void, *mut c_void, u32, *mut *mut c_void) -> c_int;

/// A mock controller. A plugin's state is global, so a second one waits for the first to end.
pub struct Slurmctld {
    plugin: Option<Plugin>,
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

struct Plugin {
    submit: Submit,
    modify: Modify,
    library: Library,
}

/// What a call returned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reply {
    /// 0, or the code of the refusal.
    pub code: i32,
    /// `*err_msg`
    pub message: Option<String>,
}

impl Reply {
    /// What a job that needs nothing gets.
    pub const SILENT: Self = Self { code: 0, message: None };

    /// The rule that each line ends with.
    pub fn rules(&self) -> Vec<&str> {
        let lines = self.message.iter().flat_map(|message| message.lines());
        lines.filter_map(|line| Some(line.strip_suffix(']')?.rsplit_once('[')?.1)).collect()
    }
}

impl Slurmctld {
    /// The uid of `SlurmUser`.
    pub const SLURM_USER: u32 = 64030;

    /// One with empty folders and no plugin yet. Its default partition is `main`.
    pub fn stopped() -> Self {
        static TURN: Mutex<()> = Mutex::new(());

        let _turn = lock(&TURN);
        let folder = TempDir::new().expect("a temporary folder");
        let slurmctld = Self { plugin: None, folder, _turn };
        for name in ["etc", "state"] {
            fs::create_dir(slurmctld.path(name)).expect("a new folder");
        }
        HOST.configure(&slurmctld.path("etc"), &slurmctld.path("state"));
        lock(&LOG).clear();
        *lock(&USERS) = (UserDatabase::Working, 0);
        slurmctld
    }

    /// A running one with this policy.
    #[track_caller]
    pub fn with_policy(text: &str) -> Self {
        let mut slurmctld = Self::stopped();
        slurmctld.write_policy(text);
        slurmctld.start();
        assert_eq!(slurmctld.count_in_log("tailor: loaded "), 1, "{:#?}", slurmctld.log());
        slurmctld
    }

    /// The series that it imitates: `(24, 11)`.
    pub fn release(&self) -> (u8, u8) {
        HOST.release
    }

    /// A path in its own folder, where `etc` holds slurm.conf and `state` is `StateSaveLocation`.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Replaces `etc/tailor.toml` in one step. `{folder}` in `text` stands for the own folder.
    pub fn write_policy(&self, text: &str) {
        let text = text.replace("{folder}", &self.folder.path().to_string_lossy());
        fs::write(self.path("etc/new"), text).expect("a new file");
        fs::rename(self.path("etc/new"), self.path("etc/tailor.toml")).expect("a rename");
    }

    /// Loads a fresh build of the plugin, optimized if this program is, and calls `init`.
    pub fn start(&mut self) {
        self.start_library(&Generation::current().library());
    }

    /// Loads this library and calls `init`.
    pub fn start_library(&mut self, path: &Path) {
        self.stop();
        let library = Library::open(path, libc::RTLD_LOCAL);
        // SAFETY: these are the types that slurmctld calls them with.
        unsafe {
            assert_eq!(library.symbol::<extern "C" fn() -> c_int>(c"init")(), 0, "init failed");
            let (submit, modify) = (library.symbol(c"job_submit"), library.symbol(c"job_modify"));
            self.plugin = Some(Plugin { submit, modify, library });
        }
    }

    /// Calls `fini` and unloads the plugin.
    pub fn stop(&mut self) {
        if let Some(plugin) = self.plugin.take() {
            // SAFETY: this is the type that slurmctld calls it with.
            unsafe { plugin.library.symbol::<extern "C" fn()>(c"fini")() };
        }
    }

    /// Stops, and gives the plugin's misuses of Slurm's allocator instead of failing the test.
    pub fn finish(mut self) -> Vec<Fault> {
        self.stop();
        take_faults()
    }

    /// The plugin's misuses of Slurm's allocator since the last call, without stopping.
    pub fn take_faults(&mut self) -> Vec<Fault> {
        take_faults()
    }

    /// The request that `command` makes, as recorded from the nearest series.
    #[track_caller]
    pub fn job(&self, command: &str) -> MockJob<'_> {
        static NEAREST: LazyLock<Recording> = LazyLock::new(|| {
            let mut all = Recording::committed().into_iter();
            all.rfind(|recording| recording.release <= HOST.release).expect("a recording")
        });
        self.job_of(&NEAREST.calls(command)[0])
    }

    /// The request of a recorded call.
    pub fn job_of(&self, call: &Call) -> MockJob<'_> {
        MockJob::from_call(call)
    }

    /// Calls `job_submit` as the job's owner.
    pub fn submit(&self, job: &mut MockJob<'_>) -> Reply {
        self.submit_after(job, None)
    }

    /// Calls `job_submit` after a plugin that left this message.
    pub fn submit_after(&self, job: &mut MockJob<'_>, earlier: Option<&str>) -> Reply {
        let (submit, owner) = (self.plugin().submit, job.number("user_id") as u32);
        // SAFETY: the arguments are as slurmctld passes them.
        call(earlier, |err_msg| unsafe { submit(job.desc, owner, err_msg) })
    }

    /// Calls `job_modify` as the user `sender`.
    pub fn modify(&self, update: &mut MockJob<'_>, sender: u32) -> Reply {
        let modify = self.plugin().modify;
        call(None, |err_msg| {
            // 22.05 has no such argument, and following this stand-in for a stray value crashes.
            let err_msg = if self.release() < (23, 2) { ptr::dangling_mut() } else { err_msg };
            // SAFETY: the arguments are as slurmctld passes them; the job's record is opaque.
            unsafe { modify(update.desc, ptr::dangling_mut(), sender, err_msg) }
        })
    }

    /// The latest lines of its log.
    pub fn log(&self) -> Vec<String> {
        lock(&LOG).iter().cloned().collect()
    }

    /// The same lines, which it then forgets.
    pub fn take_log(&self) -> Vec<String> {
        lock(&LOG).drain(..).collect()
    }

    /// How many of them hold `text`.
    pub fn count_in_log(&self, text: &str) -> usize {
        lock(&LOG).iter().filter(|line| line.contains(text)).count()
    }

    /// Waits until `count` of them hold `text`, and gives the last of those.
    #[track_caller]
    pub fn wait_for_log(&self, text: &str, count: usize) -> String {
        wait_for(text, || lock(&LOG).iter().filter(|l| l.contains(text)).nth(count - 1).cloned())
    }

    /// Changes how the user database behaves.
    pub fn set_user_database(&self, state: UserDatabase) {
        lock(&USERS).0 = state;
        USERS_CHANGED.notify_all();
    }

    /// How often the user database was asked about a user.
    pub fn user_lookups(&self) -> usize {
        lock(&USERS).1
    }

    fn plugin(&self) -> &Plugin {
        self.plugin.as_ref().expect("the controller is running")
    }
}

fn call(earlier: Option<&str>, entry: impl FnOnce(*mut *mut c_void) -> c_int) -> Reply {
    let mut err_msg = earlier.map_or(ptr::null_mut(), |text| duplicate(text.as_bytes()));
    let code = entry(&mut err_msg);
    // SAFETY: it is null or a C string, and is copied before it is freed.
    let message = unsafe { bytes_at(err_msg) }.map(|text| String::from_utf8_lossy(text).into());
    release(&mut err_msg);
    Reply { code, message }
}

impl Drop for Slurmctld {
    fn drop(&mut self) {
        self.set_user_database(UserDatabase::Working);
        self.stop();
        let faults = take_faults();
        if thread::panicking() {
            eprintln!("slurmctld's log: {:#?}", self.log());
        } else {
            assert_eq!(faults, [], "the plugin misused Slurm's allocator");
        }
    }
}
