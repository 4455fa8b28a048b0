//! Where this machine's slurm.conf is, found without asking a controller.

use std::env;
use std::path::{Path, PathBuf};

/// Distributions' folders, the default of a build from source, and a configless node's cache.
const USUAL_FOLDERS: [&str; 4] =
    ["/etc/slurm", "/etc/slurm-llnl", "/usr/local/etc", "/run/slurm/conf"];

/// `SLURM_CONF`, else the slurm.conf of the Slurm on the `PATH`, else one in a usual place.
pub fn find() -> Option<PathBuf> {
    if let Some(path) = env::var_os("SLURM_CONF").filter(|path| !path.is_empty()) {
        return Some(path.into());
    }
    let own = install_prefix().map(|prefix| prefix.join("etc"));
    let folders = own.into_iter().chain(USUAL_FOLDERS.map(PathBuf::from));
    folders.map(|folder| folder.join("slurm.conf")).find(|path| path.exists())
}

/// The policy that a controller with this slurm.conf reads.
pub fn policy_beside(slurm_conf: &Path) -> PathBuf {
    slurm_conf.with_file_name("tailor.toml")
}

fn install_prefix() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let scontrol = env::split_paths(&path).find_map(|bin| bin.join("scontrol").canonicalize().ok());
    Some(scontrol?.parent()?.parent()?.to_owned())
}
