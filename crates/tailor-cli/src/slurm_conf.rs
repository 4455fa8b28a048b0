//! This machine's slurm.conf, found and read without asking a controller.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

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

/// The folder under which the Slurm on the `PATH` is installed.
pub fn install_prefix() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let scontrol = env::split_paths(&path).find_map(|bin| bin.join("scontrol").canonicalize().ok());
    Some(scontrol?.parent()?.parent()?.to_owned())
}

/// Slurm's settings, by names in any case.
#[derive(Debug, Default)]
pub struct SlurmConf(BTreeMap<String, String>);

impl SlurmConf {
    /// Ends a chain of `Include` lines that loops.
    const MAX_DEPTH: u32 = 8;
    /// No setting of Slurm's has a space in its name.
    const DEFAULT_PARTITION: &str = "default partition";

    /// The settings in slurm.conf and the files that it includes: those of the next start.
    pub fn of_file(slurm_conf: &Path) -> io::Result<Self> {
        let mut settings = Self::default();
        settings.read(slurm_conf, slurm_conf, 0)?;
        Ok(settings)
    }

    /// The settings that `scontrol show config` printed.
    pub fn of_controller(config: &str) -> Self {
        let mut settings = Self::default();
        // Plugins' own sections follow the main one, and repeat some of its names.
        for (key, value) in config.lines().rev().filter_map(|line| line.split_once('=')) {
            settings.set(key, value);
        }
        settings
    }

    /// The value of `key`, unless it is unset.
    pub fn get(&self, key: &str) -> Option<&str> {
        let value = self.0.get(&key.to_ascii_lowercase())?;
        Some(value.as_str()).filter(|value| !matches!(*value, "" | "(null)"))
    }

    /// The partition that slurm.conf marks as the default.
    pub fn default_partition(&self) -> Option<&str> {
        self.get(Self::DEFAULT_PARTITION)
    }

    fn set(&mut self, key: &str, value: &str) {
        if key.eq_ignore_ascii_case("Default")
            && ["yes", "up", "true", "1"].contains(&value.to_lowercase().as_str())
        {
            // This line began with the partition's name.
            let name = self.get("PartitionName").unwrap_or_default().to_owned();
            self.0.insert(Self::DEFAULT_PARTITION.to_owned(), name);
        }
        self.0.insert(key.trim().to_ascii_lowercase(), value.trim().trim_matches('"').to_owned());
    }

    fn read(&mut self, path: &Path, slurm_conf: &Path, depth: u32) -> io::Result<()> {
        let text = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        let mut line = String::new();
        for part in text.lines().map(without_comment) {
            line += part.strip_suffix('\\').unwrap_or(part);
            if part.ends_with('\\') {
                continue;
            }
            let joined = std::mem::take(&mut line);
            let joined = joined.split('=').map(str::trim).collect::<Vec<_>>().join("=");
            let words: Vec<_> = joined.split_whitespace().collect();
            match words[..] {
                [include, file] if include.eq_ignore_ascii_case("include") => {
                    // Slurm keeps a cluster's name in lower case.
                    let cluster = self.get("ClusterName").unwrap_or_default().to_lowercase();
                    let file = file.replace("%c", &cluster);
                    if depth < Self::MAX_DEPTH {
                        let file = slurm_conf.with_file_name("").join(file);
                        self.read(&file, slurm_conf, depth + 1).map_err(|error| {
                            io::Error::new(error.kind(), format!("{}: {error}", file.display()))
                        })?;
                    }
                }
                _ => (words.iter().filter_map(|word| word.split_once('=')))
                    .for_each(|(key, value)| self.set(key, value)),
            }
        }
        Ok(())
    }
}

/// A line of one of Slurm's files, up to its `#`.
pub fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_includes_and_continued_lines_in_any_case() {
        let folder = tempfile::tempdir().unwrap();
        let conf = folder.path().join("slurm.conf");
        let main =
            "ClusterName=C1\r\n#PluginDir=/no\nslurmuser = \"slurm\" # why\nINCLUDE %c.conf\n";
        fs::write(&conf, main).unwrap();
        fs::write(
            folder.path().join("c1.conf"),
            "JobSubmitPlugins=lua,\\\ntailor\ninclude c1.conf",
        )
        .unwrap();

        let settings = SlurmConf::of_file(&conf).unwrap();
        assert_eq!(settings.get("SlurmUser"), Some("slurm"));
        assert_eq!(settings.get("JobSubmitPlugins"), Some("lua,tailor"));
        assert_eq!(settings.get("PluginDir"), None);
    }
}
