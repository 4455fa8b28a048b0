//! Sends the `log` crate's macros, and panics, to Slurm's own log.

use std::ffi::{CString, c_char};
use std::fmt::Write;
use std::panic::{self, PanicHookInfo};
use std::sync::{Mutex, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};
use tailor_core::is_plain;

use super::sys;

/// One of Slurm's log functions, which take a format as `printf` does.
type Printer = unsafe extern "C" fn(*const c_char, ...);

/// Takes over logging and panic reports. Both belong to this library's private copy of the Rust
/// runtime, so other plugins are not affected.
pub fn install() {
    if log::set_logger(&SlurmLog).is_ok() {
        log::set_max_level(LevelFilter::Trace);
        panic::set_hook(Box::new(report_panic));
    }
}

/// Writes `line` as it is to the job's own output. Only SPANK hooks have one.
pub fn tell_user(line: &str) {
    write(sys::slurm_spank_log, line.to_owned());
}

struct SlurmLog;

impl Log for SlurmLog {
    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &Record<'_>) {
        // Slurm gives plugins no warning level.
        let (print, label): (Printer, _) = match record.level() {
            Level::Error => (sys::slurm_error, ""),
            Level::Warn => (sys::slurm_info, "warning: "),
            Level::Info => (sys::slurm_info, ""),
            Level::Debug | Level::Trace => (sys::slurm_debug, ""),
        };
        let mut line = String::with_capacity(512);
        let _ = write!(line, "tailor: {label}{}", record.args());
        write(print, line);
    }

    fn flush(&self) {}
}

/// One call is one line, whatever text found its way into it.
fn write(print: Printer, mut line: String) {
    let breaks_line = |c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}');
    if !is_plain(&line) {
        line = line.replace(breaks_line, " ");
    }
    if let Ok(line) = CString::new(line) {
        // SAFETY: `line` is a C string that outlives the call, and Slurm's log is thread-safe.
        unsafe { print(c"%s".as_ptr(), line.as_ptr()) }
    }
}

/// Reports each faulty line of code once, however many jobs run into it.
fn report_panic(panic: &PanicHookInfo<'_>) {
    static REPORTED: Mutex<Vec<String>> = Mutex::new(Vec::new());

    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    let mut reported = REPORTED.lock().unwrap_or_else(PoisonError::into_inner);
    if !reported.contains(&place) {
        let payload = panic.payload();
        let cause = payload.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        log::error!("internal error at {place}, please report it: {cause:.200}");
        reported.push(place);
    }
}
