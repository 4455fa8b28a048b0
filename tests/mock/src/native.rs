//! Compiling and loading C.

use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tailor_testkit::Generation;

/// Builds `c/NAME.c` against the headers of the Slurm under test, into a library in `folder`.
pub fn compile(name: &str, folder: &Path, flags: &[&str]) -> PathBuf {
    // Slurm's headers alone: the C library's must stay those of the compiler.
    let headers = Generation::current().include_dir().join("slurm");
    symlink(headers, folder.join("slurm")).expect("a link to Slurm's headers");
    let library = folder.join(format!("{name}.so"));
    let output = Command::new("cc")
        .args(["-shared", "-fPIC", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-I"])
        .arg(folder)
        .args(flags)
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("c/{name}.c")))
        .arg("-o")
        .arg(&library)
        .output()
        .expect("a C compiler");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    library
}

pub(crate) fn c_path(path: &Path) -> CString {
    CString::new(path.as_os_str().as_bytes()).expect("a path has no NUL")
}

/// A library from `dlopen`.
pub(crate) struct Library(*mut c_void);

// SAFETY: the loader's handles may be used from any thread.
unsafe impl Send for Library {}
// SAFETY: as for `Send`.
unsafe impl Sync for Library {}

impl Library {
    pub fn open(path: &Path, flags: c_int) -> Self {
        // SAFETY: the path is a C string, and names a library of this project.
        let handle = unsafe { libc::dlopen(c_path(path).as_ptr(), libc::RTLD_NOW | flags) };
        // SAFETY: after a failure `dlerror` returns a C string.
        assert!(!handle.is_null(), "{:?}", unsafe { CStr::from_ptr(libc::dlerror()) });
        Self(handle)
    }

    /// # Safety
    /// `T` is the function's type, or a pointer to the variable's, and does not outlive `self`.
    pub unsafe fn symbol<T: Copy>(&self, name: &CStr) -> T {
        // SAFETY: the handle is open and `name` is a C string.
        let address = unsafe { libc::dlsym(self.0, name.as_ptr()) };
        assert!(!address.is_null(), "the library does not export {name:?}");
        // SAFETY: the caller vouches for the type.
        unsafe { std::mem::transmute_copy(&address) }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and its symbols are no longer in use.
        unsafe { libc::dlclose(self.0) };
    }
}
