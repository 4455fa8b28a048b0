//! The Rust side of `c/host.c`, which stays loaded for the life of the process.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::sync::{Condvar, LazyLock, Mutex};

use tempfile::TempDir;

use crate::native::{Library, c_path, compile};
use crate::{Slurmctld, allocator, lock};

/// Older lines are forgotten, so that a million calls take no more memory than a thousand.
const LOG_LINES_KEPT: usize = 1000;

pub(crate) static HOST: LazyLock<Host> = LazyLock::new(Host::load);
pub(crate) static LOG: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());
/// The database's state, and how often it was asked.
pub(crate) static USERS: Mutex<(UserDatabase, usize)> = Mutex::new((UserDatabase::Working, 0));
pub(crate) static USERS_CHANGED: Condvar = Condvar::new();

/// How the user database behaves. User N is `userN`, in the groups `groupN` and `group100`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UserDatabase {
    /// It answers at once.
    Working,
    /// It answers when it is given another state.
    Hanging,
    /// It answers with an I/O error.
    Failing,
    /// It knows nobody.
    Empty,
}

/// `enum kind` of `c/fields.h`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(C)]
#[allow(dead_code, reason = "C makes these")]
pub(crate) enum Kind {
    Number,
    Text,
    List,
}

/// `struct field` of `c/fields.h`, after its name.
#[derive(Debug, Clone, Copy)]
#[repr(C)]
pub(crate) struct Field {
    pub kind: Kind,
    pub offset: usize,
    pub size: usize,
    pub count_offset: usize,
}

#[repr(C)]
struct NamedField(*const c_char, Field);

#[repr(C)]
struct Callbacks {
    resize: extern "C" fn(&mut *mut c_void, usize),
    release: extern "C" fn(&mut *mut c_void),
    log: unsafe extern "C" fn(*const c_char, *const c_char),
    find_user: extern "C" fn(u32) -> c_int,
}

pub(crate) struct Host {
    library: Library,
    pub fields: BTreeMap<String, Field>,
    pub job_size: usize,
    pub release: (u8, u8),
}

impl Host {
    fn load() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let path = compile("host", folder.path(), &["-Wl,-soname,libnss_mock.so.2"]);
        let library = Library::open(&path, libc::RTLD_GLOBAL);
        let callbacks =
            Callbacks { resize: allocator::resize, release: allocator::release, log, find_user };
        // SAFETY: the types are those of host.c, whose table ends with a null name.
        unsafe {
            library.symbol::<extern "C" fn(&Callbacks)>(c"mock_connect")(&callbacks);
            let table = *library.symbol::<&*const NamedField>(c"mock_fields");
            let fields = (0..)
                .map(|index| &*table.add(index))
                .take_while(|NamedField(name, _)| !name.is_null())
                .map(|NamedField(name, field)| {
                    (CStr::from_ptr(*name).to_string_lossy().into(), *field)
                })
                .collect();
            let job_size = *library.symbol::<&usize>(c"mock_job_size");
            let [_, year, month, _] = library.symbol::<&u32>(c"mock_version").to_be_bytes();
            Self { library, fields, job_size, release: (year, month) }
        }
    }

    pub fn configure(&self, conf_dir: &Path, state_dir: &Path) {
        type Configure = unsafe extern "C" fn(*const c_char, *const c_char, *const c_char, u32);
        // SAFETY: the type is that of host.c, which copies the strings.
        unsafe {
            self.library.symbol::<Configure>(c"mock_configure")(
                c_path(conf_dir).as_ptr(),
                c_path(state_dir).as_ptr(),
                c"main".as_ptr(),
                Slurmctld::SLURM_USER,
            );
        }
    }
}

unsafe extern "C" fn log(level: *const c_char, line: *const c_char) {
    // SAFETY: host.c passes two C strings.
    let parts = [level, line].map(|part| unsafe { CStr::from_ptr(part) }.to_string_lossy());
    let mut log = lock(&LOG);
    if log.len() == LOG_LINES_KEPT {
        log.pop_front();
    }
    log.push_back(parts.concat());
}

extern "C" fn find_user(_uid: u32) -> c_int {
    let mut users = lock(&USERS);
    users.1 += 1;
    let users = USERS_CHANGED.wait_while(users, |(state, _)| *state == UserDatabase::Hanging);
    match users.map_or(UserDatabase::Failing, |users| users.0) {
        UserDatabase::Working | UserDatabase::Hanging => 0,
        UserDatabase::Failing => libc::EIO,
        UserDatabase::Empty => libc::ENOENT,
    }
}
