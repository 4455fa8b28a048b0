//! Lets a program in an Apptainer or Singularity container reach the daemon. They bind `/tmp` by
//! default, but not `/run`.

use std::path::Path;

use crate::node::folder::ROOT;
use crate::node::spank::Spank;

/// Each holds one mount a line. Scripts often overwrite the `_BIND` variables, and seldom these.
/// Apptainer reads the first that is set, and warns unless both are the same.
const VARIABLES: [&str; 2] = ["APPTAINER_MOUNT", "SINGULARITY_MOUNT"];

/// Adds `folder` to the user's own mounts.
pub fn mount(spank: &Spank, folder: &Path) {
    let folder = folder.display();
    let ours = format!("type=bind,src={folder},dst={folder}");
    let theirs = VARIABLES.into_iter().find_map(|name| spank.var(name).filter(|v| !v.is_empty()));
    let mounts = Vec::from_iter(theirs.into_iter().chain([ours])).join("\n");
    for name in VARIABLES {
        spank.set_var(name, &mounts);
    }
}

/// A container does not start if the source of a mount is missing.
pub fn forget_inherited_mounts(spank: &Spank) {
    for name in VARIABLES {
        let Some(mounts) = spank.var(name).filter(|mounts| mounts.contains(ROOT)) else { continue };
        match Vec::from_iter(mounts.lines().filter(|mount| !mount.contains(ROOT))).join("\n") {
            theirs if theirs.is_empty() => spank.remove_var(name),
            theirs => spank.set_var(name, theirs),
        }
    }
}
