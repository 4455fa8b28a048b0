//! The text of a policy that is being written.

use tailor_core::Policy;

use crate::status::{Error, Result};

/// Starts each comment about something that Slurm does not know.
pub const MARK: &str = "CHECK:";

pub fn parse(text: &str) -> Result<Policy> {
    Policy::parse(text.as_bytes()).map_err(|errors| {
        let errors: Vec<_> = errors.iter().map(|error| error.message.as_str()).collect();
        Error::new(format!("a policy cannot describe this cluster: {}", errors.join("; ")))
    })
}

/// A TOML string, whose escapes include all of JSON's that are written here.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    format!("[{}]", names.into_iter().map(quoted).collect::<Vec<_>>().join(", "))
}
