//! Finding a policy: a path, standard input, a shipped policy's name, or the cluster's own.

use std::fs;
use std::path::{Path, PathBuf};

use tailor_core::{Diagnostic, Policy};

use crate::diagnostics::{Remark, refuse};
use crate::slurm_conf;
use crate::source::{self, Source};
use crate::status::{Error, Result};

/// The name and text of each policy in `config/`.
pub const SHIPPED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/policies.rs"));
const SHIPPED_CASES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));

/// The help of every argument that names a policy.
pub const POLICY_HELP: &str =
    "The policy: a file, `-`, or a shipped policy's name [default: tailor.toml beside slurm.conf]";

/// The `--policy` option.
#[derive(Debug, clap::Args)]
pub struct PolicyArg {
    /// As the user named it.
    #[arg(long, help = POLICY_HELP, value_name = "POLICY", value_hint = clap::ValueHint::FilePath)]
    pub policy: Option<PathBuf>,
}

impl PolicyArg {
    /// Finds and parses the policy.
    pub fn load(&self) -> Result<Policy> {
        PolicyFile::find(self.policy.as_deref())?.parse()
    }
}

/// The text of a policy, not yet parsed.
#[derive(Debug)]
pub struct PolicyFile {
    /// Its name and bytes.
    pub source: Source,
    /// Where it is, unless it is shipped or came on standard input.
    pub path: Option<PathBuf>,
}

impl PolicyFile {
    /// Reads the policy that the user `named`, or else the cluster's.
    ///
    /// A file wins over a shipped policy of the same name.
    pub fn find(named: Option<&Path>) -> Result<Self> {
        let Some(named) = named else { return Self::of_cluster() };
        let shipped = SHIPPED.iter().find(|(name, _)| named.as_os_str().eq_ignore_ascii_case(name));
        if let Some((name, text)) = shipped.filter(|_| !named.is_file()) {
            let source = Source { name: format!("{name}.toml"), bytes: text.as_bytes().to_vec() };
            return Ok(Self { source, path: None });
        }
        let meant_as_name = named.extension().is_none() && named.components().count() == 1;
        Self::read(named).map_err(|e| if meant_as_name { e.help(shipped_names()) } else { e })
    }

    /// The policy. Its errors, if it has any, are shown on standard error.
    pub fn parse(&self) -> Result<Policy> {
        self.load()
            .map_err(|errors| refuse(&self.source, errors.into_iter().map(Remark::from).collect()))
    }

    /// The policy, or its errors.
    pub fn load(&self) -> Result<Policy, Vec<Diagnostic>> {
        let path = self.path.as_deref().unwrap_or(Path::new(""));
        Policy::parse_with(&self.source.bytes, &|list| {
            fs::read_to_string(path.with_file_name(list))
        })
    }

    /// `NAME.test.toml` beside `NAME.toml`.
    pub fn cases(&self) -> Result<Source> {
        if let Some(path) = &self.path {
            let help = "write the cases there, or name them with --cases";
            return Source::read(&path.with_extension("test.toml"))
                .map_err(|error| error.help(help));
        }
        let stem = self.source.name.strip_suffix(".toml");
        let (name, text) =
            SHIPPED_CASES.iter().find(|(name, _)| Some(*name) == stem).ok_or_else(|| {
                Error::new(format!("{} has no cases beside it", self.source.name))
                    .help("name them with --cases")
            })?;
        Ok(Source { name: format!("{name}.test.toml"), bytes: text.as_bytes().to_vec() })
    }

    fn of_cluster() -> Result<Self> {
        let help = || format!("name a policy file, or set SLURM_CONF; {}", shipped_names());
        let slurm_conf = slurm_conf::find().ok_or_else(|| {
            Error::new("no policy was named, and this machine has no slurm.conf").help(help())
        })?;
        Self::read(&slurm_conf::policy_beside(&slurm_conf)).map_err(|error| error.help(help()))
    }

    fn read(path: &Path) -> Result<Self> {
        let source = Source::read(path)?;
        Ok(Self { source, path: (!source::is_stdin(path)).then(|| path.to_owned()) })
    }
}

fn shipped_names() -> String {
    let names: Vec<_> = SHIPPED.iter().map(|(name, _)| *name).collect();
    format!("the shipped policies are {}", names.join(", "))
}
