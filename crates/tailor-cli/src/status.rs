//! How a subcommand ends.

use std::fmt;
use std::process::ExitCode;

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    /// The job is accepted, or all is well.
    Fine = 0,
    /// The job is rejected, or there is a finding.
    Finding = 1,
    /// Bad usage or a bad policy.
    Unusable = 2,
}

impl Status {
    /// [`Status::Finding`] if `found`, else [`Status::Fine`].
    pub fn finding_if(found: bool) -> Self {
        if found { Self::Finding } else { Self::Fine }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}

/// Why a subcommand could not do its job. It ends with [`Status::Unusable`].
#[derive(Debug)]
pub struct Error {
    message: String,
    pub(crate) help: Option<String>,
}

/// The result of anything that can end a subcommand.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// An error that names its cause in `message`.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None }
    }

    /// Adds what to do about it.
    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
