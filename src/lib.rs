//! The Slurm plugin: one library, installed as `job_submit_tailor.so` and as `spank_tailor.so`.
//!
//! Everything that Slurm's loader looks for is exported from Rust, because rustc's export list
//! would hide symbols defined in C.

mod node;
pub mod slurm;

use std::ffi::{c_char, c_int};

use slurm::sys;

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
    slurm::guard(slurm::log::install);
    slurm::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn job_submit(_: *mut sys::job_desc_msg_t, _: u32, _: *mut *mut c_char) -> c_int {
    slurm::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn job_modify() -> c_int {
    slurm::SUCCESS
}
