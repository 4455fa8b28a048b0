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

use slurm::job::{Job, Reply};
use slurm::{RELEASE, SUCCESS, guard, sys};

#[unsafe(export_name = "plugin_name")]
static PLUGIN_NAME: [u8; 7] = *b"tailor\0";

/// With this type Slurm's loader ignores the patch number, so one build serves a whole series.
#[unsafe(export_name = "plugin_type")]
static PLUGIN_TYPE: [u8; 6] = *b"spank\0";

#[unsafe(export_name = "plugin_version")]
static PLUGIN_VERSION: u32 = sys::SLURM_VERSION_NUMBER;

const BUILD: &str =
    concat!("slurm-tailor ", env!("CARGO_PKG_VERSION"), " for Slurm ", env!("SLURM_SERIES"));

/// Lets `tailor doctor` and `strings` tell which Slurm a file was built for, without loading it.
#[unsafe(export_name = "tailor_build")]
static BUILD_MARKER: [u8; BUILD.len() + 1] = nul_terminated(BUILD);

const fn nul_terminated<const SIZE: usize>(text: &str) -> [u8; SIZE] {
    let mut bytes = [0; SIZE];
    let mut index = 0;
    while index < text.len() {
        bytes[index] = text.as_bytes()[index];
        index += 1;
    }
    bytes
}

/// Runs in every program that loads the library. It never fails: that would stop slurmctld.
#[unsafe(no_mangle)]
extern "C" fn init() -> c_int {
    guard(|| {
        slurm::log::install();
        controller::start();
    });
    SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn fini() {
    guard(controller::stop);
}

/// # Safety
/// Called as slurmctld calls it: see [`Job::from_ptr`] and [`Reply::from_ptr`].
#[unsafe(no_mangle)]
unsafe extern "C" fn job_submit(
    job: *mut sys::job_desc_msg_t,
    _sender: u32,
    err_msg: *mut *mut c_char,
) -> c_int {
    // SAFETY: slurmctld lends both to this call alone.
    let (job, reply) = unsafe { (Job::from_ptr(job), Reply::from_ptr(err_msg)) };
    guard(|| Some(controller::running()?.submit(job?, reply))).flatten().unwrap_or(SUCCESS)
}

/// # Safety
/// As for [`job_submit`], except that 22.05 passes no `err_msg`: it is then whatever the register
/// held, and is never followed.
#[unsafe(no_mangle)]
unsafe extern "C" fn job_modify(
    update: *mut sys::job_desc_msg_t,
    _job_record: *mut c_void,
    sender: u32,
    err_msg: *mut *mut c_char,
) -> c_int {
    let err_msg = if RELEASE.has_update_messages() { err_msg } else { ptr::null_mut() };
    // SAFETY: slurmctld lends both to this call alone.
    let (update, reply) = unsafe { (Job::from_ptr(update), Reply::from_ptr(err_msg)) };
    guard(|| Some(controller::running()?.modify(update?, sender, reply)))
        .flatten()
        .unwrap_or(SUCCESS)
}
