//! Why a marked job has no daemon.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    ControllerSilent,
    NoGpu,
    Root,
    NotInstalled(PathBuf),
    Hung {
        seconds: u64,
    },
    /// In the control program's words, or the system's.
    Error(String),
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Error(error.to_string())
    }
}
