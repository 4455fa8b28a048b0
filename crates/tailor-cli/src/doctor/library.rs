//! The two copies of the library: where Slurm would find them, and what they were built for.

use std::fs;
use std::path::{Path, PathBuf};

use memchr::memmem;
use tailor_core::Release;

use crate::release;
use crate::slurm_conf::{self, SlurmConf, without_comment};

pub const JOB_SUBMIT: &str = "job_submit_tailor.so";
pub const SPANK: &str = "spank_tailor.so";

/// What a library says of itself. It is read as bytes: loading one of the wrong series is unsafe.
#[derive(Debug, PartialEq, Eq)]
pub struct Build {
    pub version: String,
    pub series: Release,
}

impl Build {
    /// Finds the text `slurm-tailor VERSION for Slurm YY.MM`.
    pub fn of(library: &[u8]) -> Option<Self> {
        memmem::find_iter(library, "slurm-tailor ").find_map(|start| {
            let text = library[start..].split(|byte| *byte == 0).next()?;
            match std::str::from_utf8(text).ok()?.split(' ').collect::<Vec<_>>()[..] {
                [_, version, "for", "Slurm", series] => {
                    Some(Self { version: version.to_owned(), series: release::parse(series)? })
                }
                _ => None,
            }
        })
    }
}

/// `PluginDir` as slurm.conf or the controller gives it, else the folder of Slurm's own plugins.
pub fn plugin_folders(file: &SlurmConf, controller: Option<&SlurmConf>) -> Vec<PathBuf> {
    match file.get("PluginDir").or_else(|| controller?.get("PluginDir")) {
        Some(folders) => folders.split(':').map(PathBuf::from).collect(),
        None => own_plugin_folder().into_iter().collect(),
    }
}

fn own_plugin_folder() -> Option<PathBuf> {
    let prefix = slurm_conf::install_prefix()?;
    let debian = format!("lib/{}-linux-gnu/slurm-wlm", std::env::consts::ARCH);
    let folders = ["lib64/slurm", "lib/slurm", &debian].map(|folder| prefix.join(folder));
    folders.into_iter().find(|folder| folder.join("select_cons_tres.so").exists())
}

/// The first `name` in `folders`, as Slurm searches. An absolute name stands for itself.
pub fn find(name: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    folders.iter().map(|folder| folder.join(name)).find(|path| path.exists())
}

/// Our line of plugstack.conf.
#[derive(Debug, PartialEq, Eq)]
pub struct PlugstackLine {
    pub file: PathBuf,
    pub required: bool,
    pub library: PathBuf,
    pub arguments: Vec<String>,
}

impl PlugstackLine {
    /// Searches `plugstack` and the files that it includes.
    pub fn find(plugstack: &Path) -> Option<Self> {
        const MAX_DEPTH: u32 = 8;
        Self::find_within(plugstack, MAX_DEPTH)
    }

    fn find_within(file: &Path, depth: u32) -> Option<Self> {
        let text = fs::read(file).ok()?;
        String::from_utf8_lossy(&text).lines().find_map(|line| {
            match without_comment(line).split_whitespace().collect::<Vec<_>>()[..] {
                ["include", pattern, ..] => {
                    let files = glob::glob(file.with_file_name("").join(pattern).to_str()?).ok()?;
                    files.flatten().find_map(|file| Self::find_within(&file, depth.checked_sub(1)?))
                }
                [need @ ("required" | "optional"), library, ref arguments @ ..]
                    if Path::new(library).ends_with(SPANK) =>
                {
                    Some(Self {
                        file: file.to_owned(),
                        required: need == "required",
                        library: library.into(),
                        arguments: arguments.iter().map(|&word| word.to_owned()).collect(),
                    })
                }
                _ => None,
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_build_among_other_mentions_of_the_name() {
        let library = b"\x7fELF slurm-tailor is \xff\0slurm-tailor 1.2.3 for Slurm 24.05\0";
        let build = Build { version: "1.2.3".to_owned(), series: Release::new(24, 5) };
        assert_eq!(Build::of(library), Some(build));
        assert_eq!(Build::of(b"slurm-tailor "), None);
    }

    #[test]
    fn follows_plugstack_includes_and_ignores_comments() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("plugstack.conf"), "# optional spank_tailor.so\ninclude *.conf\n").unwrap();
        assert_eq!(PlugstackLine::find(&path("plugstack.conf")), None);

        fs::write(path("a.conf"), "required /opt/spank_tailor.so mps=off\n").unwrap();
        let line = PlugstackLine::find(&path("plugstack.conf")).unwrap();
        assert_eq!((line.file, line.required), (path("a.conf"), true));
        assert_eq!(line.arguments, ["mps=off"]);
    }
}
