//! The Slurm plugin: one library, installed as `job_submit_tailor.so` and as `spank_tailor.so`.
//!
//! Everything that Slurm's loader looks for is exported from Rust, because rustc's export list
//! would hide symbols defined in C.

mod controller;
mod node;
mod os;
mod slurm;

use std::ffi::{c_char, c_int, c_void};
use std::ptr;

use slurm::daemon::{Locked, Slurmctld};
use slurm::job::{JobDesc, Reply};
use slurm::stored::JobRecord;
use slurm::{RELEASE, SUCCESS, guard, sys};

#[unsafe(export_name = "plugin_name")]
static PLUGIN_NAME: [u8; 7] = *b"tailor\0";

/// With this type Slurm's loader ignores the patch number, so one build serves a whole series.
#[unsafe(export_name = "plugin_type")]
static PLUGIN_TYPE: [u8; 6] = *b"spank\0";

#[unsafe(export_name = "plugin_version")]
static PLUGIN_VERSION: u32 = sys::SLURM_VERSION_NUMBER;

const BUILD: &str =
    concat!("slurm-tailor ", env!("CARGO_PKG_VERSION"), " for Slurm ", env!("SLURM_SERIES"), "\0");

/// Lets `tailor doctor` and `strings` tell which Slurm a file was built for, without loading it.
#[unsafe(export_name = "tailor_build")]
static BUILD_MARKER: [u8; BUILD.len()] = *BUILD.as_bytes().first_chunk().unwrap();

/// Runs in every program that loads the library. It never fails: that would stop slurmctld.
#[unsafe(no_mangle)]
extern "C" fn init() -> c_int {
    guard(|| {
        slurm::log::install();
        if let Some(slurmctld) = Slurmctld::find() {
            // SAFETY: this is `init`.
            controller::start(unsafe { slurmctld.paths() });
        }
    });
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn fini() {
    guard(controller::stop);
}

/// # Safety
/// Called as slurmctld calls it: see [`JobDesc::from_ptr`] and [`Reply::from_ptr`].
#[unsafe(no_mangle)]
unsafe extern "C" fn job_submit(
    job: *mut sys::job_desc_msg_t,
    _sender: u32,
    err_msg: *mut *mut c_char,
) -> c_int {
    // SAFETY: slurmctld holds its locks, and lends both pointers to this call alone.
    let (locked, job, reply) =
        unsafe { (Locked::assume(), JobDesc::from_ptr(job), Reply::from_ptr(err_msg)) };
    guard(|| Some(controller::running()?.submit(&locked?, job?, reply)))
        .flatten()
        .unwrap_or(SUCCESS)
}

/// # Safety
/// As for [`job_submit`], except that 22.05 passes no `err_msg`: it is then whatever the register
/// held, and is never followed.
#[unsafe(no_mangle)]
unsafe extern "C" fn job_modify(
    update: *mut sys::job_desc_msg_t,
    record: *mut c_void,
    sender: u32,
    err_msg: *mut *mut c_char,
) -> c_int {
    let err_msg = if RELEASE.has_update_messages() { err_msg } else { ptr::null_mut() };
    // SAFETY: slurmctld holds its locks, and lends both pointers to this call alone.
    let (locked, update, reply) =
        unsafe { (Locked::assume(), JobDesc::from_ptr(update), Reply::from_ptr(err_msg)) };
    let Some(locked) = locked else { return SUCCESS };
    // SAFETY: it is the record of the job to update.
    let record = unsafe { JobRecord::from_ptr(&locked, record) };
    guard(|| Some(controller::running()?.modify(&locked, update?, record, sender, reply)))
        .flatten()
        .unwrap_or(SUCCESS)
}
