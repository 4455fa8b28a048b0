//! Finds Slurm's headers, generates the bindings from them and compiles the C shim.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, panic};

/// Nothing but its number tells that a Slurm passes other arguments to `job_submit`.
const KNOWN_SERIES: &str = include_str!("slurm-series.txt");
const SYSTEM_INCLUDE_DIRS: [&str; 2] = ["/usr/local/include", "/usr/include"];
const HEADER_ADVICE: &str = "Install the headers of the Slurm that the cluster runs \
    (Debian, Ubuntu: libslurm-dev; SchedMD's debs: slurm-smd-dev; RPM: slurm-devel), \
    or set SLURM_INCLUDE_DIR to the folder that holds slurm/slurm.h.";

fn main() -> ExitCode {
    match build() {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            for line in problem.lines() {
                println!("cargo::error={line}");
            }
            ExitCode::FAILURE
        }
    }
}

fn build() -> Result<(), String> {
    println!("cargo::rerun-if-changed=c_shim");
    println!("cargo::rerun-if-env-changed=SLURM_INCLUDE_DIR");
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("cargo did not set OUT_DIR")?);

    let headers = find_headers()?;
    println!("cargo::rerun-if-changed={}", headers.display());
    println!("cargo::rustc-env=SLURM_SERIES={}", supported_series(&headers)?);

    check_mps_flag_is_free(&headers)?;

    let include_dir = isolate(&headers, &out_dir)?;
    generate_bindings(&include_dir, &out_dir)?;
    compile_shim(&include_dir)?;

    // A thread stuck on a dead disk outlives `fini`, so dlclose must leave our code mapped.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    Ok(())
}

/// The folder that holds `slurm.h`.
fn find_headers() -> Result<PathBuf, String> {
    let candidates = match env::var_os("SLURM_INCLUDE_DIR").filter(|dir| !dir.is_empty()) {
        Some(dir) => vec![PathBuf::from(dir)],
        None => SYSTEM_INCLUDE_DIRS.map(PathBuf::from).to_vec(),
    };
    let found = candidates.iter().map(|dir| dir.join("slurm")).find(|d| d.join("slurm.h").exists());
    found.and_then(|dir| dir.canonicalize().ok()).ok_or_else(|| {
        let searched: Vec<_> = candidates.iter().map(|dir| dir.display().to_string()).collect();
        format!("slurm/slurm.h is not in {}.\n{HEADER_ADVICE}", searched.join(" or "))
    })
}

/// The release series of the headers, such as `24.11`.
fn supported_series(headers: &Path) -> Result<String, String> {
    let place = headers.display();
    // Releases before 21.08 keep their number in slurm.h.
    let number = ["slurm_version.h", "slurm.h"]
        .iter()
        .find_map(|name| version_number(&fs::read_to_string(headers.join(name)).ok()?))
        .ok_or(format!(
            "The headers in {place} state no Slurm version, as in a source tree before ./configure.\n\
             {HEADER_ADVICE}"
        ))?;
    let [_, year, month, _patch] = number.to_be_bytes();
    let series = format!("{year}.{month:02}");
    let known: Vec<_> = KNOWN_SERIES.split_whitespace().collect();
    if !known.contains(&series.as_str()) {
        return Err(format!(
            "The headers in {place} are of Slurm {series}, which this slurm-tailor does not know: \
             it builds for {}.\nA later Slurm needs a later slurm-tailor. \
             If these are the wrong headers:\n{HEADER_ADVICE}",
            known.join(", ")
        ));
    }
    Ok(series)
}

fn version_number(header: &str) -> Option<u32> {
    header.lines().find_map(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["#define", "SLURM_VERSION_NUMBER", number, ..] => {
            u32::from_str_radix(number.strip_prefix("0x")?, 16).ok()
        }
        _ => None,
    })
}

/// The last bit of a job's flags marks it for MPS (src/slurm/mps_mark.rs). Slurm numbers its own from
/// the first, in one paragraph of slurm.h.
fn check_mps_flag_is_free(headers: &Path) -> Result<(), String> {
    let header = fs::read_to_string(headers.join("slurm.h")).unwrap_or_default();
    let job_flags = header.split("\n\n").find(|block| block.contains("#define JOB_NTASKS_SET"));
    if job_flags.is_some_and(|flags| flags.contains("SLURM_BIT(63)")) {
        return Err("This Slurm uses job flag 63, with which slurm-tailor marks MPS jobs.".into());
    }
    Ok(())
}

/// An include folder with Slurm's headers alone: their neighbours may be another system's libc.
fn isolate(headers: &Path, out_dir: &Path) -> Result<PathBuf, String> {
    let include_dir = out_dir.join("include");
    let link = include_dir.join("slurm");
    let _ = fs::remove_file(&link);
    fs::create_dir_all(&include_dir)
        .and_then(|()| std::os::unix::fs::symlink(headers, &link))
        .map_err(|error| format!("Cannot create {}: {error}", link.display()))?;
    Ok(include_dir)
}

fn generate_bindings(include_dir: &Path, out_dir: &Path) -> Result<(), String> {
    let builder = bindgen::builder()
        .header("c_shim/shim.h")
        .clang_arg(format!("-I{}", include_dir.display()))
        .allowlist_item("(tailor|TAILOR)_.*")
        .allowlist_type("job_desc_msg_t|slurm_conf_t|spank_item_t|slurm_err_t")
        .allowlist_function("spank_.*|slurm_(error|info|debug|spank_log)")
        .allowlist_function("slurm_(xrecalloc|xfree|get_extra_conf_path)")
        .allowlist_var("SLURM_VERSION_NUMBER|NICE_OFFSET|NO_VAL(8|16)?|JOB_SHARED_.*")
        .prepend_enum_name(false)
        .generate_comments(false)
        .formatter(bindgen::Formatter::None);

    // bindgen reports a missing libclang by panicking.
    panic::set_hook(Box::new(|_| {}));
    let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| builder.generate()));
    drop(panic::take_hook());

    let bindings = outcome.map_err(|cause| {
        format!(
            "Reading Slurm's headers needs libclang. Install it (Debian, Ubuntu: libclang-dev; \
             RPM: clang-devel), or set LIBCLANG_PATH to the folder that holds it.\n{}",
            cause.downcast_ref::<String>().map_or("", String::as_str)
        )
    })?;
    bindings
        .map_err(|error| format!("Cannot read Slurm's headers: {error}\n{HEADER_ADVICE}"))?
        .write_to_file(out_dir.join("bindings.rs"))
        .map_err(|error| format!("Cannot write the bindings: {error}"))
}

fn compile_shim(include_dir: &Path) -> Result<(), String> {
    cc::Build::new()
        .file("c_shim/shim.c")
        .include(include_dir)
        .warnings(true)
        .extra_warnings(true)
        // A newer compiler's new warning must not stop a site's release build.
        .warnings_into_errors(env::var("PROFILE").is_ok_and(|profile| profile == "debug"))
        .try_compile("tailor_shim")
        .map_err(|error| format!("Cannot compile the C shim; is a C compiler installed?\n{error}"))
}
