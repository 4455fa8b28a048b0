//! What a rule could not find out.

pub(crate) use crate::engine::Doubt;

pub enum Unsure {
    /// The bare cause.
    Cause(Doubt),
    /// A refusal under `on-unknown = "reject"`, with what to do.
    About(Doubt),
}
